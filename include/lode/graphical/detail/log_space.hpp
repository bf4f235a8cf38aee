// Probabilities as logarithms. A large finite number stands for log 0, so that no NaN can arise and
// a user's -ffast-math does no harm.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/simd_math.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

namespace lode::inline LODE_ISA::detail {

inline constexpr double log_of_zero = -1e300;

inline bool is_log_of_zero(double value) { return value < log_of_zero / 10; }

inline double log_or_floor(double probability) {
  return probability > 0 ? std::log(probability) : log_of_zero;
}

/// As users see it, with minus infinity for log 0.
inline double shown_log(double value) {
  return is_log_of_zero(value) ? -infinity<double>() : value;
}

/// Turns logarithms, of which one is not log 0, into probabilities that sum to 1. Returns the
/// logarithm of what they summed to.
inline double to_distribution(std::span<double> values) {
  const double largest = std::ranges::max(values);
  double total = 0;
  for (double& value : values) total += value = std::exp(value - largest);
  for (double& value : values) value /= total;
  return largest + std::log(total);
}

}  // namespace lode::inline LODE_ISA::detail
