// An estimated quantity with its confidence interval.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>

#include <cmath>
#include <numbers>

namespace lode::inline LODE_ISA {

/// The truth lies in [lower, upper] with the confidence that was asked for.
struct Estimate {
  double value = 0;
  double lower = 0;
  double upper = 0;

  bool operator==(const Estimate&) const = default;
};

inline constexpr double default_confidence = 0.95;

namespace detail {

/// The z for which a standard normal variable lies in [-z, z] with probability `confidence`.
inline double normal_half_width(double confidence) {
  const double tail = 1 - checked_fraction("confidence", confidence);
  if (confidence == default_confidence) return 1.959963984540054;
  // Newton's method on log erfc, which is concave, descends to the root from above.
  double x = std::sqrt(-std::log(tail));
  for (int step = 0; step < 6; ++step) {
    const double outside = std::erfc(x);
    x += std::log(outside / tail) * outside * std::exp(x * x) / (2 * std::numbers::inv_sqrtpi);
  }
  return x * std::numbers::sqrt2;
}

}  // namespace detail
}  // namespace lode::inline LODE_ISA
