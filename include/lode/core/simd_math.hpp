// Elementary functions in SIMD lanes, to a few units in the last place, for arguments known to be
// tame. xsimd's own also handle every special case, which costs time, and in xsimd 8 do not compile
// at -O0 for AVX-512.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/simd.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>

namespace lode::inline LODE_ISA::simd {

/// The terms of the sum of x^n / (Step n)!, for |x| up to `reach`. The next three are folded into
/// them by Chebyshev's polynomials, which spreads the error evenly and makes it far smaller. The
/// result takes x / `scale`.
template <class T, std::size_t Degree, std::size_t Step>
consteval std::array<T, Degree + 1> economised_series(double reach, double scale = 1) {
  std::array<double, Degree + 4> terms{1};
  double factorial = 1;
  for (std::size_t n = 1; n < terms.size() * Step; ++n) {
    factorial *= static_cast<double>(n);
    if (n % Step == 0) terms[n / Step] = 1 / factorial;
  }
  // Each polynomial is multiplied by x, so that the sum at 0 stays exact.
  for (std::size_t order = Degree + 2; order >= Degree; --order) {
    double term = terms[order + 1];
    for (std::size_t k = 1; 2 * k <= order; ++k) {
      const std::size_t power = order - 2 * k;
      term *= -reach * reach * static_cast<double>((power + 2) * (power + 1)) /
              static_cast<double>(4 * k * (order - k));
      terms[power + 1] -= term;
    }
  }
  std::array<T, Degree + 1> kept{};
  double power = 1;
  for (std::size_t n = 0; n <= Degree; ++n, power *= scale)
    kept[n] = static_cast<T>(terms[n] * power);
  return kept;
}

/// Terms are joined in pairs first, so that half as many steps wait for each other.
template <class T, std::size_t Count>
  requires(Count % 2 == 0)
[[gnu::always_inline]] inline Batch<T> polynomial(const std::array<T, Count>& terms, Batch<T> x) {
  const auto pair = [&](std::size_t n) __attribute__((always_inline)) {
    return xsimd::fma(Batch<T>(terms[n + 1]), x, Batch<T>(terms[n]));
  };
  const Batch<T> square = x * x;
  Batch<T> total = pair(Count - 2);
  LODE_UNROLL
  for (std::size_t n = Count - 2; n > 0; n -= 2) total = xsimd::fma(total, square, pair(n - 2));
  return total;
}

/// For angles from 0 to pi/2.
[[gnu::always_inline]] inline Batch<double> sin(Batch<double> angle) {
  using Reals = Batch<double>;
  const Reals square = angle * angle;
  Reals series(1);
  LODE_UNROLL
  for (int n = 20; n > 0; n -= 2) {
    series = xsimd::fnma(square * Reals(1.0 / (n * (n + 1))), series, Reals(1));
  }
  return angle * series;
}

/// For positive, normal numbers.
[[gnu::always_inline]] inline Batch<double> log(Batch<double> x) {
  using Reals = Batch<double>;
  using Words = Batch<std::uint64_t>;
  // x is 2^k m with m from sqrt(1/2) to sqrt(2), and log m is 2 atanh((m - 1) / (m + 1)).
  constexpr auto one = std::bit_cast<std::uint64_t>(1.0);
  constexpr auto root_half = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  const Words biased_k = (std::bit_cast<Words>(x) + Words(one - root_half)) >> 52;
  const auto m = std::bit_cast<Reals>(std::bit_cast<Words>(x) - (biased_k << 52) + Words(one));
  const Reals k = std::bit_cast<Reals>(biased_k | Words(std::bit_cast<std::uint64_t>(0x1p52))) -
                  Reals(0x1p52 + 1023);
  const Reals ratio = (m - Reals(1)) / (m + Reals(1));
  const Reals square = ratio * ratio;
  Reals series(0);
  LODE_UNROLL
  for (int n = 19; n > 0; n -= 2) series = xsimd::fma(series, square, Reals(2.0 / n));
  return xsimd::fma(k, Reals(std::numbers::ln2), ratio * series);
}

/// 2^(whole + rest / Unit), for a rest of at most half a unit.
template <double Unit, std::floating_point T>
[[gnu::always_inline]] inline Batch<T> power_of_two(Batch<T> whole, Batch<T> rest) {
  using Limits = std::numeric_limits<T>;
  using Words = Batch<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;
  const Batch<T> biased = whole + Batch<T>(1 / Limits::epsilon() + (Limits::max_exponent - 1));
  static constexpr auto terms =
      economised_series<T, (sizeof(T) == 4 ? 5 : 11), 1>(0.3466, std::numbers::ln2 / Unit);
  return polynomial(terms, rest) *
         std::bit_cast<Batch<T>>(std::bit_cast<Words>(biased) << (Limits::digits - 1));
}

/// For x from -700 to 700, or -87 to 87 in float. The relative error grows to |x| units in the last
/// place.
template <std::floating_point T>
[[gnu::always_inline]] inline Batch<T> exp(Batch<T> x) {
  const Batch<T> whole = xsimd::nearbyint(x * Batch<T>(std::numbers::log2e_v<T>));
  return power_of_two<std::numbers::ln2>(whole,
                                         xsimd::fnma(whole, Batch<T>(std::numbers::ln2_v<T>), x));
}

/// exp(x) for any finite x, with x taken as at most 0. Results so small that their products might
/// be subnormal are 0.
template <std::floating_point T>
[[gnu::always_inline]] inline Batch<T> decay(Batch<T> x) {
  const Batch<T> lowest(T{sizeof(T) == 4 ? -60 : -200});
  const Batch<T> zero(T{0});
  return select(x > lowest, exp(xsimd::min(x, zero)), zero);
}

/// 2^-|x|, and 0 where `decay` would be. It takes fewer steps.
template <std::floating_point T>
[[gnu::always_inline]] inline Batch<T> binary_decay(Batch<T> x) {
  const Batch<T> negative = -xsimd::abs(x);
  const Batch<T> whole = xsimd::nearbyint(negative);
  return keep_where(negative > Batch<T>(T{sizeof(T) == 4 ? -86 : -288}),
                    power_of_two<1.0>(whole, negative - whole));
}

/// cos(2 pi turns).
template <std::floating_point T>
[[gnu::always_inline]] inline Batch<T> cos_turns(Batch<T> turns) {
  const Batch<T> half_angle = (turns - xsimd::nearbyint(turns)) * Batch<T>(std::numbers::pi_v<T>);
  static constexpr auto terms = economised_series<T, (sizeof(T) == 4 ? 5 : 9), 2>(2.468);
  const Batch<T> half = polynomial(terms, -(half_angle * half_angle));
  return xsimd::fms(half + half, half, Batch<T>(T{1}));
}

}  // namespace lode::inline LODE_ISA::simd
