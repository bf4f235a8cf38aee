// An estimated quantity with its confidence interval.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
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

/// The share behind `hits` in `trials`, by Wilson's interval with a continuity correction.
/// With no trials it is unknown: from 0 to 1.
inline Estimate estimate_share(std::size_t hits, std::size_t trials, double confidence) {
  const double z = normal_half_width(confidence);
  if (trials == 0) return {0, 0, 1};
  const auto n = static_cast<double>(trials);
  const auto bound = [&](double side) {
    const double x = static_cast<double>(hits) + side / 2;
    return (x + z * z / 2 + side * z * std::sqrt(x * (n - x) / n + z * z / 4)) / (n + z * z);
  };
  return {static_cast<double>(hits) / n, hits == 0 ? 0 : bound(-1), hits == trials ? 1 : bound(1)};
}

/// A count whose logarithm has about this variance. It is known to be at least `least`.
inline Estimate estimate_count_around(double count, double relative_variance, double least,
                                      double confidence) {
  const double spread = std::exp(normal_half_width(confidence) * std::sqrt(relative_variance));
  count = std::max(count, least);
  return {count, std::max(std::floor(count / spread), least), std::ceil(count * spread)};
}

inline double log_factorial(std::size_t n) {
  if (n < 16) return n < 2 ? 0 : std::log(static_cast<double>(n)) + log_factorial(n - 1);
  const auto x = static_cast<double>(n);
  return x * std::log(x) - x + std::log(2 * std::numbers::pi * x) / 2 +
         (1 - 1 / (30 * x * x)) / (12 * x);
}

/// The probability of at least `hits` successes in `trials`.
inline double binomial_tail(std::size_t hits, std::size_t trials, double chance) {
  if (hits == 0 || chance >= 1) return 1;
  if (hits > trials || chance <= 0) return 0;
  const auto n = static_cast<double>(trials);
  auto x = static_cast<double>(hits);
  // The terms must fall from the first, so a tail that holds the mode is taken from the other side.
  if (x < (n + 1) * chance - 1) return 1 - binomial_tail(trials - hits + 1, trials, 1 - chance);
  double term =
      std::exp(log_factorial(trials) - log_factorial(hits) - log_factorial(trials - hits) +
               x * std::log(chance) + (n - x) * std::log1p(-chance));
  double total = 0;
  for (; term > total * 1e-17; ++x) {
    total += term;
    term *= (n - x) / (x + 1) * chance / (1 - chance);
  }
  return std::min(total, 1.0);
}

/// The point in [low, high] at which `is_past` turns true.
template <class IsPast>
double bisect(double low, double high, IsPast is_past, int steps = 40) {
  for (; steps > 0; --steps) (is_past((low + high) / 2) ? high : low) = (low + high) / 2;
  return high;
}

}  // namespace detail
}  // namespace lode::inline LODE_ISA
