// Shrinking coefficients towards 0, and the rules that choose by how much.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/simd.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <ranges>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

enum class Shrinkage : std::uint8_t {
  soft,  ///< Every value moves towards 0 by the threshold.
  hard,  ///< Values within the threshold become 0, and the rest stay.
};

enum class ThresholdRule : std::uint8_t {
  bayes,      ///< Each band's own, from its variance (Chang, Yu and Vetterli 2000).
  sure,       ///< Each band's own, of least estimated risk (Donoho and Johnstone 1995).
  universal,  ///< sqrt(2 log n) deviations, which noise alone hardly reaches.
};

template <std::ranges::contiguous_range Values, Real Scalar = std::ranges::range_value_t<Values>>
void shrink(Values&& values, double threshold, Shrinkage shrinkage = Shrinkage::soft) {
  const auto limit = static_cast<Scalar>(std::min<double>(
      detail::checked_non_negative("threshold", threshold), std::numeric_limits<Scalar>::max()));
  const auto shrunk = [&]<class T>(T value, T /*same*/) {
    const T within = simd::Minimum()(simd::Maximum()(value, T(-limit)), T(limit));
    if (shrinkage == Shrinkage::soft) return value - within;
    if constexpr (Real<T>) {
      return value == within ? T(0) : value;
    } else {
      return simd::select(value == within, T(0), value);
    }
  };
  simd::combine<Scalar>(values, values, shrunk);
}

namespace detail {

/// The deviation of Gaussian noise, from the median magnitude of up to 65,536 evenly spread values.
template <Real Scalar>
double median_deviation(std::span<const Scalar> values) {
  const std::size_t step = divide_up(values.size(), std::size_t{1} << 16U) | 1U;
  std::vector<Scalar> magnitudes(divide_up(values.size(), step));
  for (std::size_t i = 0; i < magnitudes.size(); ++i) magnitudes[i] = std::abs(values[i * step]);
  const auto middle = magnitudes.begin() + std::ssize(magnitudes) / 2;
  std::ranges::nth_element(magnitudes, middle);
  return *middle / 0.6744897501960817;
}

inline double universal_threshold(std::size_t count) {
  return std::sqrt(2 * std::log(static_cast<double>(count)));
}

/// The mean square, in units of the noise. A value counts as 5 at most: beyond that it passes any
/// threshold, and a few spikes would hide how much of the rest is noise.
template <Real Scalar>
double relative_power(std::span<const Scalar> band, double noise) {
  simd::Batch<double> in_lanes(0);
  const simd::Batch<double> unit(noise);
  for (std::size_t i = 0; i < band.size(); i += simd::lanes<double>) {
    const std::size_t left = band.size() - i;
    const auto values = (left >= simd::lanes<double> ? simd::load_as<double>(&band[i])
                                                     : simd::load_first(&band[i], left)) /
                        unit;
    in_lanes += xsimd::min(values * values, simd::Batch<double>(25));
  }
  return simd::sum(in_lanes) / static_cast<double>(band.size());
}

/// Minimises Stein's estimate of the risk over a grid of thresholds, from a histogram.
template <Real Scalar>
double least_risk_threshold(std::span<const Scalar> band, double noise) {
  const std::size_t bins = std::min<std::size_t>(1024, 4 * band.size());
  const double width = universal_threshold(band.size() + 1) / static_cast<double>(bins);
  std::vector<std::pair<double, double>> counts_and_squares(bins + 1);
  for (const double value : band) {
    const double place = std::min(std::abs(value) / noise / width, static_cast<double>(bins));
    auto& [count, squares] = counts_and_squares[static_cast<std::size_t>(place)];
    count += 1;
    squares += place * place;
  }
  auto above = static_cast<double>(band.size());
  double below_risk = 0;
  std::pair best(0.0, 0.0);
  for (double edge = 1; const auto& [count, squares] : std::span(counts_and_squares).first(bins)) {
    above -= count;
    below_risk += squares * width * width - 2 * count;
    const double threshold = edge++ * width;
    best = std::min(best, {below_risk + above * threshold * threshold, threshold});
  }
  return best.second;
}

/// In units of the noise, for soft shrinkage of one band of a transform of `samples` values.
template <Real Scalar>
double rule_threshold(ThresholdRule rule, std::span<const Scalar> band, double noise,
                      std::size_t samples) {
  const double most = universal_threshold(samples);
  if (rule == ThresholdRule::universal) return most;
  const double signal_power = relative_power(band, noise) - 1;
  if (rule == ThresholdRule::bayes)
    return signal_power * most * most > 1 ? 1 / std::sqrt(signal_power) : most;
  const auto count = static_cast<double>(band.size());
  const bool sparse = signal_power <= std::pow(std::log2(count), 1.5) / std::sqrt(count);
  return sparse ? universal_threshold(band.size()) : least_risk_threshold(band, noise);
}

}  // namespace detail
}  // namespace lode::inline LODE_ISA
