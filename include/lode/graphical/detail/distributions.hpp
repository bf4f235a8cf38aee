// Rows of probabilities: checking them, learning them from counts, and drawing from them.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/random.hpp>
#include <lode/core/simd.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>

namespace lode::inline LODE_ISA::detail {

inline double sum_of(std::span<const double> values) {
  constexpr std::size_t lanes = simd::lanes<double>;
  const std::size_t whole = values.size() - values.size() % lanes;
  simd::Batch<double> totals(0.0);
  for (std::size_t i = 0; i < whole; i += lanes) totals += simd::load(&values[i]);
  return std::accumulate(values.begin() + static_cast<std::ptrdiff_t>(whole), values.end(),
                         whole == 0 ? 0 : simd::sum(totals));
}

inline void divide_by_sum(std::span<double> values) {
  const double total = sum_of(values);
  for (double& value : values) value /= total;
}

/// Scales a row that sums to about 1, as rounded figures do, and refuses any other. A row that is
/// already exact keeps its bits. `name()` words the row for a message.
template <class Name>
void make_distribution(std::span<double> row, const Name& name) {
  for (const double value : row) {
    if (!is_usable(value) || value < 0) fail(name(), " holds ", value, "; expected a probability");
  }
  const double total = sum_of(row);
  if (std::abs(total - 1) > 0.0201) fail(name(), " sums to ", total, "; expected 1");
  if (std::abs(total - 1) > 4e-16 * static_cast<double>(row.size())) divide_by_sum(row);
}

/// An expected count below this is no evidence to learn from.
inline constexpr double least_count = 1e-10;

/// Sets the row in proportion to `count(i)` plus the pseudocount. Zeros stay zero, and a row with
/// no counts stays as it is. What has any count keeps a probability that no sum in double would
/// notice, from which EM can recover and which does not underflow.
template <class Count>
void reestimate(std::span<double> row, double pseudocount, const Count& count) {
  double total = 0;
  for (std::size_t i = 0; i < row.size(); ++i) total += row[i] > 0 ? count(i) + pseudocount : 0;
  if (total < least_count) return;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const double own = row[i] > 0 ? count(i) + pseudocount : 0;
    row[i] = own > 0 ? std::max(own / total, 1e-30) : 0;
  }
}

/// An index, in proportion to weights that sum to `total`. Never one of weight 0.
inline std::size_t draw_index(std::span<const double> weights, Random& random, double total = 1) {
  double left = random.uniform() * total;
  std::size_t chosen = 0;
  for (std::size_t i = 0; i < weights.size() && left >= 0; ++i) {
    if (weights[i] > 0) chosen = i;
    left -= weights[i];
  }
  return chosen;
}

}  // namespace lode::inline LODE_ISA::detail
