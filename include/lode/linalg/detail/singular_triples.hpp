// The largest singular values of a matrix, from the eigenvectors of A' A or A A', whichever is
// smaller. One more product gives the other side's vectors, and values that are not squared.
#pragma once

#include <lode/core/config.hpp>
#include <lode/linalg/detail/block_lanczos.hpp>
#include <lode/linalg/detail/data_products.hpp>
#include <lode/linalg/detail/leading_sign.hpp>
#include <lode/linalg/svd_options.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

namespace lode::inline LODE_ISA::detail {

struct BlockOperator {
  [[nodiscard]] bool is_wide() const { return rows < columns; }
  [[nodiscard]] std::size_t short_side() const { return std::min(rows, columns); }

  std::size_t rows = 0;
  std::size_t columns = 0;
  double entries = 0;
  std::function<Padded<double>(const Padded<double>&, bool transposed)> times = {};
  std::function<Padded<double>()> short_gram = {};  ///< Only where it can be formed directly.
};

struct Triples {
  Padded<double> left;
  std::vector<double> values;
  Padded<double> right;  ///< The largest entry of each column is positive.
  Convergence convergence;
};

inline std::pair<LeadingPairs, Convergence> short_side_pairs(const BlockOperator& a,
                                                             const SvdOptions& options) {
  const std::size_t size = a.short_side();
  const std::size_t rank = checked("rank", options.rank, 1, Integer(size));
  BlockProblem problem{size, rank, {}, 2 * a.entries, options.seed, options.threads};
  // Forming the Gram matrix takes as long as size / 4 products with a vector.
  if (!a.short_gram || size > 12 * rank + 200) {
    problem.multiply = [&](const Padded<double>& x) {
      return a.times(a.times(x, a.is_wide()), !a.is_wide());
    };
    return leading_pairs(problem, options);
  }
  const Padded<double> gram = a.short_gram();
  if (BlockLanczos::is_small(size, rank)) {
    return {dense_pairs(gram, size, rank), IterationMonitor(options).solved_at_once()};
  }
  problem.work = static_cast<double>(size * size);
  problem.multiply = [&](const Padded<double>& x) { return times(gram, x, options.threads); };
  return leading_pairs(problem, options);
}

/// Unless `left_wanted`, the left vectors may be empty.
inline Triples singular_triples(const BlockOperator& a, const SvdOptions& options,
                                bool left_wanted = true) {
  auto [pairs, convergence] = short_side_pairs(a, options);
  Triples found{{}, std::move(pairs.values), std::move(pairs.vectors), convergence};
  for (double& value : found.values) value = std::sqrt(std::max(value, 0.0));
  // Squaring leaves small values few digits, and the product gives those back.
  if (left_wanted || a.is_wide() || found.values.back() < 1e-3 * found.values.front()) {
    found.left = a.times(found.right, a.is_wide());
    const Padded<double> gram = gram_of(found.left, options.threads);
    for (std::size_t j = 0; j < gram.rows(); ++j) {
      found.values[j] = std::sqrt(gram[j][j]);
      if (j > 0) found.values[j] = std::min(found.values[j], found.values[j - 1]);
    }
    Random random(options.seed, 1);
    if (!orthonormalise_once(found.left, gram, false, random, options.threads)) {
      orthonormalise(found.left, random, options.threads);
    }
    if (a.is_wide()) std::swap(found.left, found.right);
  }
  std::vector<double> signs(found.values.size());
  for (std::size_t j = 0; j < signs.size(); ++j) {
    signs[j] = leading_sign(found.right.matrix().col(signed_size(j)));
  }
  found.left.scale_columns(signs);
  found.right.scale_columns(signs);
  return found;
}

/// Column j of the data counts as (x - means[j]) * scales[j]. Both may be empty.
struct ColumnFrame {
  std::vector<double> means = {};
  std::vector<double> scales = {};
};

template <Real Scalar>
Padded<double> framed_product(DataProducts<Scalar>& data, const ColumnFrame& frame,
                              const Padded<double>& thin, bool transposed) {
  if (frame.means.empty()) return data.times(thin, transposed);
  Eigen::RowVectorXd shifts = Eigen::RowVectorXd::Zero(signed_size(thin.columns()));
  Padded<double> product = transposed ? data.times(thin, true) : thin;
  if (transposed) {
    for (const auto& row : thin.each_row()) shifts += row;
  }
  for (std::size_t j = 0; j < product.rows(); ++j) {
    auto row = product.matrix().row(signed_size(j));
    if (transposed) row -= frame.means[j] * shifts;
    row *= frame.scales[j];
    if (!transposed) shifts += frame.means[j] * row;
  }
  if (transposed) return product;
  product = data.times(product, false);
  product.matrix().rowwise() -= shifts;
  return product;
}

template <Real Scalar>
Padded<double> framed_short_gram(Rows<Scalar> data, ColumnFrame frame, Integer threads) {
  frame.means.resize(data.columns, 0);
  frame.scales.resize(data.columns, 1);
  const bool wide = data.count < data.columns;
  const auto copy = [&](IndexRange rows, IndexRange columns, Strided<Scalar> to) {
    const double* const means = &frame.means[columns.first];
    const double* const scales = &frame.scales[columns.first];
    for (std::size_t i = 0; i < rows.size; ++i) {
      const Scalar* const from = data[rows.first + i] + columns.first;
      for (std::size_t j = 0; j < columns.size; ++j) {
        to[i][j * to.step] = static_cast<Scalar>((from[j] - means[j]) * scales[j]);
      }
    }
  };
  return gram_of<Scalar>(std::max(data.count, data.columns), std::min(data.count, data.columns),
                         threads, [&](IndexRange range, Strided<Scalar> block) {
                           wide ? copy({0, data.count}, range, block.transposed())
                                : copy(range, {0, data.columns}, {block.values, block.stride, 1});
                         });
}

/// `data` must outlive the result.
template <Real Scalar>
BlockOperator operator_of(DataProducts<Scalar>& data, const ColumnFrame& frame = {}) {
  const Samples<Scalar>& values = data.data();
  BlockOperator a{values.count, values.columns,
                  static_cast<double>(values.entries() * (values.sparse() ? 4 : 1)),
                  [&data, frame](const Padded<double>& thin, bool transposed) {
                    return framed_product(data, frame, thin, transposed);
                  }};
  if (!values.sparse()) {
    a.short_gram = [&data, frame] {
      return framed_short_gram<Scalar>(data.data(), frame, data.threads());
    };
  }
  return a;
}

}  // namespace lode::inline LODE_ISA::detail
