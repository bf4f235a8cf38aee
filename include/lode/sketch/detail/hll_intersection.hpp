// The size of an intersection by inclusion and exclusion over the 2^s - 1 unions of s sketches.
//
// The errors of the terms mostly cancel. What remains comes from pairs of keys that share a
// register: both in the intersection, or one in the rest of the smallest set and one outside it.
// The variance below counts those pairs. It is exact for two sets, and errs high for more.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/estimate.hpp>
#include <lode/sketch/detail/hll_estimator.hpp>
#include <lode/sketch/detail/hll_registers.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// The alternating sum over the unions of `base` with each non-empty subset of `rest`.
inline double inclusion_exclusion(const HllRegisters& base,
                                  std::span<const HllRegisters* const> rest, int hash_bits) {
  double total = 0;
  for (std::size_t i = 0; i < rest.size(); ++i) {
    HllRegisters joined = base;
    joined.merge(*rest[i]);
    total += estimate_count(joined.tally(hash_bits)) -
             inclusion_exclusion(joined, rest.subspan(i + 1), hash_bits);
  }
  return total;
}

inline Estimate estimate_intersection(std::span<const HllRegisters* const> sets, int hash_bits,
                                      double confidence) {
  checked("the number of sketches", Integer(sets.size()), 2, 16);
  HllRegisters all = *sets.front();
  Estimate smallest = estimate_with_bounds(all.tally(hash_bits), confidence);
  for (const HllRegisters* set : sets.subspan(1)) {
    all.merge(*set);
    const Estimate size = estimate_with_bounds(set->tally(hash_bits), confidence);
    smallest.value = std::min(smallest.value, size.value);
    smallest.upper = std::min(smallest.upper, size.upper);
  }
  if (smallest.value == 0) return {};

  // Every term takes the union's precision and form, or their errors would not cancel.
  HllRegisters nothing(all.precision());
  if (!all.is_sparse()) nothing.make_dense();
  const double value = inclusion_exclusion(nothing, sets, hash_bits);

  const RegisterTally tally = all.tally(hash_bits);
  const double union_size = estimate_count(tally);
  if (likely_exact(union_size, tally.registers, confidence)) {
    const double exact = std::clamp(std::round(value), 0.0, smallest.value);
    return {exact, exact, exact};
  }
  const double common = std::clamp(value, 0.0, smallest.value);
  const double only_inside = smallest.value - common;
  const double outside = std::max(union_size - smallest.value, 0.0);
  const double pairs = common * common + 2 * only_inside * outside * (1 + common / union_size);
  const double variance = relative_variance(union_size, tally.registers) * pairs;
  const double z = normal_half_width(confidence);
  // The second term covers the skew when only a few registers tell the sets apart.
  const double reach = z * std::sqrt(variance) + z * z * union_size / tally.registers;
  return {common, std::clamp(std::floor(value - reach), 0.0, smallest.value),
          std::min(std::ceil(std::max(value, 0.0) + reach), smallest.upper)};
}

}  // namespace lode::inline LODE_ISA::detail
