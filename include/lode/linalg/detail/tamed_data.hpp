// Data made ready to factorise: checked, finite, and of a size whose squares stay in range. Most
// data needs one pass and no copy.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/simd.hpp>
#include <lode/core/team.hpp>
#include <lode/linalg/detail/moments.hpp>
#include <lode/linalg/samples.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <vector>

namespace lode::inline LODE_ISA::detail {

struct EntryRules {
  bool non_negative = false;
  bool may_miss = false;                    ///< Whether NaN marks a missing entry.
  std::span<const std::size_t> shape = {};  ///< For positions, if the rows are a tensor's.
};

/// The position of an entry in C order, as in "(2, 0, 5)".
inline std::string position_in(std::span<const std::size_t> shape, std::size_t place) {
  std::string text = ")";
  for (std::size_t mode = shape.size(); mode-- > 0; place /= shape[mode]) {
    text = concat(mode == 0 ? "(" : ", ", place % shape[mode], text);
  }
  return text;
}

/// The data times `scale`, with 0 for NaN. A sparse copy leaves out the zeros.
template <Real Scalar>
Samples<Scalar> scaled_copy(const Samples<Scalar>& data, double scale, bool as_sparse) {
  const auto tame = [&](Scalar x) { return is_nan(x) ? 0 : static_cast<Scalar>(x * scale); };
  if (as_sparse) {
    SparseBuilder<Scalar> copy;
    copy.indices.reserve(data.sparse() ? data.entries() : 0);
    copy.values.reserve(copy.indices.capacity());
    for (std::size_t row = 0; row < data.count; ++row, copy.end_row()) {
      data.for_each_entry(row, [&](std::size_t column, Scalar value) {
        if (tame(value) != 0) copy.add(column, tame(value));
      });
    }
    return Samples<Scalar>::owning(std::move(copy), data.columns);
  }
  Matrix<Scalar> copy(data.count, data.columns);
  prefer_huge_pages(copy.data(), data.entries() * sizeof(Scalar));
  for (std::size_t row = 0; row < data.count; ++row) {
    std::ranges::transform(data.stored(row), row_of(copy, row), tame);
  }
  return Samples<Scalar>::owning(std::move(copy));
}

/// Where the rows are split between the members of a team, the team and their number in all.
struct SharedRows {
  Team team = {};
  double count = 0;
};

/// The totals and the scale are those of the whole team.
template <Real Scalar>
class TamedData {
 public:
  TamedData(Samples<Scalar> given, EntryRules rules, Integer threads, SharedRows shared = {})
      : values(std::move(given)),
        team(std::move(shared.team)),
        rows(team.is_alone() ? static_cast<double>(values.count) : shared.count),
        work(team.sum("the number of entries",
                      static_cast<double>(values.entries()) * (values.sparse() ? 2 : 1))) {
    constexpr double reach = sizeof(Scalar) == 4 ? 0x1p48 : 0x1p200;
    const bool any_negative = add_up(threads);
    if (is_finite(squares) && squares > 1 / reach && squares < reach * size() &&
        !(rules.non_negative && any_negative)) {
      return;
    }
    const double largest = team.largest("the magnitude", check_each(rules));
    require_sizable("data", largest, least_rescalable);
    scale = largest == 0 ? 1 : std::ldexp(1.0, -std::ilogb(largest));
    if (largest > 0 || !missing.empty()) values = scaled_copy(values, scale, values.sparse());
    add_up(threads);
  }

  [[nodiscard]] double size() const { return rows * static_cast<double>(values.columns); }
  [[nodiscard]] double mean() const {
    return sum / std::max(size() - static_cast<double>(missing.size()), 1.0);
  }

  Samples<Scalar> values;  ///< The data times `scale`, with 0 for what is missing.
  Team team;
  double rows;
  double work;                            ///< Of a product with a vector.
  double scale = 1;                       ///< A power of two.
  std::vector<std::size_t> missing = {};  ///< Ascending places, in C order.
  double sum = 0;
  double squares = 0;
  double own_squares = 0;  ///< Of this member's rows alone.

 private:
  static void add_run(std::span<const Scalar> run, double* totals) {
    using Batch = simd::Batch<double>;
    struct Sums {
      void add(Batch x) {
        sum += x;
        squares = xsimd::fma(x, x, squares);
        lowest = xsimd::min(lowest, x);
      }
      Batch sum = Batch(0.0);
      Batch squares = Batch(0.0);
      Batch lowest = Batch(0.0);
    };
    std::array<Sums, 2> chains;
    std::size_t i = 0;
    for (; i + 2 * Batch::size <= run.size(); i += 2 * Batch::size) {
      chains[0].add(simd::load_as<double>(&run[i]));
      chains[1].add(simd::load_as<double>(&run[i + Batch::size]));
    }
    for (; i < run.size(); i += Batch::size) {
      chains[0].add(simd::load_first(&run[i], std::min(Batch::size, run.size() - i)));
    }
    totals[0] += simd::sum(chains[0].sum + chains[1].sum);
    totals[1] += simd::sum(chains[0].squares + chains[1].squares);
    totals[2] += simd::sum(chains[0].lowest + chains[1].lowest);
  }

  /// Returns whether an entry is negative.
  bool add_up(Integer threads) {
    const bool one_run = values.sparse() || values.stride == values.columns;
    const Scalar* const first = values.values + (values.sparse() ? values.starts[0] : 0);
    Eigen::VectorXd totals =
        sum_over_blocks(one_run ? values.entries() : values.count, one_run ? 1 : values.columns, 3,
                        threads, [&](IndexRange range, double* own) {
                          if (one_run) return add_run({first + range.first, range.size}, own);
                          for (std::size_t i = range.first; i < range.end(); ++i)
                            add_run(values.stored(i), own);
                        });
    own_squares = totals[1];
    team.fold("the totals of the data", entries_of(totals));
    sum = totals[0];
    squares = totals[1];
    return totals[2] < 0;
  }

  /// Returns the largest magnitude.
  double check_each(EntryRules rules) {
    const std::array matrix_shape{values.count, values.columns};
    double largest = 0;
    for (std::size_t row = 0; row < values.count; ++row) {
      values.for_each_entry(row, [&](std::size_t column, Scalar value) {
        const std::size_t place = row * values.columns + column;
        if (rules.may_miss && is_nan(value)) return missing.push_back(place);
        if (!is_usable(value) || (rules.non_negative && value < 0)) {
          fail("data", position_in(rules.shape.empty() ? matrix_shape : rules.shape, place), " is ",
               value, "; expected a number from ", rules.non_negative ? 0 : -largest_value, " to ",
               largest_value, is_nan(value) ? ", since this method takes no missing entries" : "");
        }
        largest = std::max<double>(largest, std::abs(value));
      });
    }
    return largest;
  }
};

template <Real Scalar>
void require_some_observed(const TamedData<Scalar>& data) {
  if (static_cast<double>(data.missing.size()) == data.size())
    fail("every entry is NaN; expected some numbers");
}

/// A result in the data's own units, which `Scalar` must be able to hold.
template <Real Scalar>
Scalar unscaled(double value, double scale) {
  value /= scale;
  if (std::abs(value) > std::numeric_limits<Scalar>::max()) {
    fail("the result holds ", value, ", which is too large for float; expected data in double");
  }
  return static_cast<Scalar>(value);
}

}  // namespace lode::inline LODE_ISA::detail
