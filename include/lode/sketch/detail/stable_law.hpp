// The symmetric p-stable law: a sum of its draws times x_i is one draw times the p-norm of x.
//
// With theta uniform on (-pi/2, pi/2) and w exponential, sin(p theta) / cos(theta)^(1/p) times
// (cos((1 - p) theta) / w)^((1 - p) / p) is such a draw (Chambers, Mallows and Stuck 1976).
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/estimate.hpp>
#include <lode/core/hash.hpp>
#include <lode/core/simd.hpp>
#include <lode/core/simd_math.hpp>

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>

namespace lode::inline LODE_ISA::detail {

class StableLaw {
 public:
  using Batch = simd::Batch<double>;
  /// Draws are cut off at e to this power, so that sums of them stay finite.
  static constexpr double largest_log = 400;

  explicit StableLaw(double p) : p_(p) {}

  [[nodiscard]] double p() const { return p_; }

  /// One draw for each of the counters, which are all different.
  [[nodiscard, gnu::always_inline]] Batch draw(simd::Batch<std::uint64_t> counters) const {
    const Batch right_angle(std::numbers::pi / 2);
    const Batch signed_theta = (uniform(counters, 1) - Batch(0.5)) * Batch(std::numbers::pi);
    const Batch theta = xsimd::abs(signed_theta);
    const Batch sin_p = xsimd::copysign(
        simd::sin(right_angle - xsimd::abs(right_angle - Batch(p_) * theta)), signed_theta);
    const Batch cos = simd::sin(right_angle - theta);
    if (p_ == 1) return sin_p / cos;
    const Batch cos_rest_over_w =
        simd::sin(right_angle - Batch(std::abs(1 - p_)) * theta) / -simd::log(uniform(counters, 2));
    const Batch log_size =
        Batch((1 - p_) / p_) * simd::log(cos_rest_over_w) - simd::log(cos) * Batch(1 / p_);
    return sin_p * simd::exp(xsimd::clip(log_size, Batch(-largest_log), Batch(largest_log)));
  }

  /// The logarithm of the magnitude that this share of the draws does not exceed.
  [[nodiscard]] double log_quantile(double share) const {
    if (p_ == 1) return std::log(std::tan(share * std::numbers::pi / 2));
    // Given theta, the share follows from the law of w. The midpoint rule then averages over theta.
    constexpr std::size_t steps = 1024;
    const double power = (1 - p_) / p_;
    std::array<double, steps> log_factors{};
    for (std::size_t i = 0; i < steps; ++i) {
      const double theta = (static_cast<double>(i) + 0.5) / steps * std::numbers::pi / 2;
      log_factors[i] = std::log(std::sin(p_ * theta)) - std::log(std::cos(theta)) / p_ +
                       power * std::log(std::cos((1 - p_) * theta));
    }
    return bisect(
        -8 / p_, 8 / p_,
        [&](double log_size) {
          Batch w_above(0);
          for (std::size_t i = 0; i < steps; i += Batch::size) {
            const Batch log_w = (simd::load(&log_factors[i]) - Batch(log_size)) / Batch(power);
            w_above += simd::exp(-simd::exp(xsimd::clip(log_w, Batch(-600), Batch(6))));
          }
          return (p_ < 1 ? simd::sum(w_above) / steps : 1 - simd::sum(w_above) / steps) >= share;
        },
        30);
  }

 private:
  /// Strictly between 0 and 1.
  [[gnu::always_inline]] static Batch uniform(simd::Batch<std::uint64_t> counters,
                                              std::uint64_t seed) {
    using Words = simd::Batch<std::uint64_t>;
    const Words bits = (Xxh3(seed << 40U).in_lanes(counters) >> 12) |
                       Words(std::bit_cast<std::uint64_t>(1.0) | 1U);
    return std::bit_cast<Batch>(bits) - Batch(1);
  }

  double p_;
};

}  // namespace lode::inline LODE_ISA::detail
