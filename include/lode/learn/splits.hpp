// Seeded divisions of the rows into those to train on and those to test on.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/random.hpp>
#include <lode/learn/labels.hpp>
#include <lode/linalg/samples.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <vector>

namespace lode::inline LODE_ISA {

/// Row numbers, ascending.
struct Split {
  bool operator==(const Split&) const = default;

  std::vector<std::uint32_t> train = {};
  std::vector<std::uint32_t> test = {};
};

struct SplitOptions {
  double test_share = 0.2;
  Seed seed = 0;
};

struct FoldOptions {
  Integer folds = 5;
  Seed seed = 0;
};

namespace detail {

/// The rows, class by class and at random within each. Any even pattern over this order gives each
/// class its share, to within one row.
inline std::vector<std::uint32_t> dealing_order(RowList codes, Seed seed) {
  std::vector<std::uint32_t> order =
      row_numbers(checked("the number of rows", Integer(codes.size()), 2));
  Random(seed).shuffle(order);
  std::vector<std::vector<std::uint32_t>> classes(std::ranges::max(codes) + std::size_t{1});
  for (const std::uint32_t row : order) classes[codes[row]].push_back(row);
  std::ranges::copy(classes | std::views::join, order.begin());
  return order;
}

template <class IsTest>
Split deal(RowList order, IsTest is_test) {
  std::vector<bool> tested(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) tested[order[i]] = is_test(i);
  Split split;
  for (std::uint32_t row = 0; row < order.size(); ++row) {
    (tested[row] ? split.test : split.train).push_back(row);
  }
  return split;
}

inline Split split_codes(RowList codes, const SplitOptions& options) {
  const std::vector<std::uint32_t> order = dealing_order(codes, options.seed);
  const std::size_t rows = order.size();
  const auto rounded =
      std::llround(checked_fraction("test_share", options.test_share) * static_cast<double>(rows));
  const std::size_t tests = std::clamp<std::size_t>(static_cast<std::size_t>(rounded), 1, rows - 1);
  return deal(order, [&](std::size_t i) { return (i * tests + rows / 2) % rows + tests >= rows; });
}

inline std::vector<Split> fold_codes(RowList codes, const FoldOptions& options) {
  const std::vector<std::uint32_t> order = dealing_order(codes, options.seed);
  const std::size_t count = checked("folds", options.folds, 2, Integer(order.size()));
  require_memory("the folds", 4 * static_cast<double>(count * order.size()));
  std::vector<Split> folds(count);
  for (std::size_t fold = 0; fold < count; ++fold) {
    folds[fold] = deal(order, [&](std::size_t i) { return i % count == fold; });
  }
  return folds;
}

}  // namespace detail

inline Split random_split(Integer rows, const SplitOptions& options = {}) {
  return detail::split_codes(std::vector<std::uint32_t>(detail::checked("rows", rows, 2)), options);
}

/// Each class keeps its share on both sides.
template <LabelVector Labels>
Split stratified_split(const Labels& labels, const SplitOptions& options = {}) {
  return detail::split_codes(detail::label_codes(labels), options);
}

inline std::vector<Split> random_folds(Integer rows, const FoldOptions& options = {}) {
  return detail::fold_codes(std::vector<std::uint32_t>(detail::checked("rows", rows, 2)), options);
}

template <LabelVector Labels>
std::vector<Split> stratified_folds(const Labels& labels, const FoldOptions& options = {}) {
  return detail::fold_codes(detail::label_codes(labels), options);
}

/// A matrix, dense or sparse, or a vector or range with a member for each sample.
template <class T>
concept Splittable =
    SampleMatrix<T> || NumberVector<T> || std::ranges::random_access_range<const T>;

/// A copy of some rows or members.
template <Splittable Data>
auto take_rows(const Data& data, std::span<const std::uint32_t> rows) {
  using namespace detail;
  const auto check = [&](std::ptrdiff_t count) {
    for (const std::uint32_t row : rows) checked("a row", row, 0, count - 1);
  };
  if constexpr (SparseMatrix<Data>) {
    check(data.rows());
    return samples_of<typename Data::Scalar>(data, 1).sparse_rows(rows).matrix(
        static_cast<std::size_t>(data.cols()));
  } else if constexpr (EigenDense<Data>) {
    using Scalar = typename Data::Scalar;
    if constexpr (NumberVector<Data>) {
      const auto taken = take_rows(label_list(data), rows);
      return Eigen::VectorX<Scalar>(
          Eigen::Map<const Eigen::VectorX<Scalar>>(taken.data(), std::ssize(taken)));
    } else {
      check(data.rows());
      Matrix<Scalar> taken(std::ssize(rows), data.cols());
      for (Eigen::Index i = 0; const std::uint32_t row : rows) taken.row(i++) = data.row(row);
      return taken;
    }
  } else {
    check(std::ranges::distance(data));
    std::vector<std::ranges::range_value_t<const Data>> taken;
    taken.reserve(rows.size());
    for (const std::uint32_t row : rows) taken.push_back(std::ranges::begin(data)[row]);
    return taken;
  }
}

}  // namespace lode::inline LODE_ISA
