// The count behind a set of HyperLogLog registers, and its error.
//
// The estimator is the improved raw estimator of Ertl, "New cardinality estimation algorithms for
// HyperLogLog sketches" (2017). It has no tables and no switch between ranges.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/estimate.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lode::inline LODE_ISA::detail {

/// All that the estimator needs to know about the registers.
struct RegisterTally {
  double registers = 0;
  double empty = 0;
  double saturated = 0;  ///< Registers whose rank is above `rank_bits`.
  double power_sum = 0;  ///< The sum of 2^-rank over all the others.
  int rank_bits = 0;     ///< The hash bits that decide a rank, independently of the slot.
  int highest_rank = 0;
};

/// What empty registers add to the power sum, for each register, when their share is `share` < 1.
inline double empty_register_term(double share) {
  double total = share;
  double weight = 1;
  for (double power = share * share; power * weight > total * 1e-17; power *= power) {
    total += power * weight;
    weight *= 2;
  }
  return total;
}

/// The same for saturated registers, when `share` > 0 are not saturated.
inline double saturated_register_term(double share) {
  double total = 1 - share;
  double weight = 1;
  for (double root = share; root < 1 - 1e-9;) {
    root = std::sqrt(root);
    weight /= 2;
    total -= (1 - root) * (1 - root) * weight;
  }
  return total / 3;
}

/// The estimator's relative variance times the number of registers, once all are well filled.
inline constexpr double full_variance_factor = 3 * std::numbers::ln2 - 1;

/// Joins the two known limits of that factor: 1/2 at a load of no keys a register, as in linear
/// counting, and full_variance_factor - 1/load at a high one.
inline double relative_variance(double count, double registers) {
  const double load = count / registers;
  return (full_variance_factor - 1 / (load + 1 / (full_variance_factor - 0.5))) / registers;
}

inline double estimate_count(const RegisterTally& tally) {
  const double m = tally.registers;
  if (tally.empty == m) return 0;
  double sum = m * empty_register_term(tally.empty / m) + tally.power_sum;
  if (tally.saturated > 0) {
    const double unsaturated = std::max(m - tally.saturated, 0.5) / m;
    sum += std::ldexp(m * saturated_register_term(unsaturated), -tally.rank_bits);
  }
  const double raw = m * m / (2 * std::numbers::ln2 * sum);
  // The reciprocal of a mean is too high by its relative variance, which matters for few registers.
  return std::max(raw / (1 + relative_variance(raw, m)), m - tally.empty);
}

/// Whether keys so rarely share a register that `count` is exact with the given confidence.
inline bool likely_exact(double count, double registers, double confidence) {
  return count * (count - 1) / (2 * registers) < (1 - confidence) / 2;
}

inline Estimate estimate_with_bounds(const RegisterTally& tally, double confidence) {
  checked_fraction("confidence", confidence);
  const double occupied = tally.registers - tally.empty;
  if (likely_exact(occupied, tally.registers, confidence)) return {occupied, occupied, occupied};
  const double count = estimate_count(tally);
  return estimate_count_around(count, relative_variance(count, tally.registers), occupied,
                               confidence);
}

}  // namespace lode::inline LODE_ISA::detail
