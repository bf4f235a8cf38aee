// Elementary functions in SIMD lanes, to a few units in the last place, for arguments known to be
// tame. xsimd's own also handle every special case, which costs time, and in xsimd 8 do not compile
// at -O0 for AVX-512.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/simd.hpp>

#include <bit>
#include <cstdint>
#include <numbers>

namespace lode::inline LODE_ISA::simd {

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

/// For x from -700 to 700. The relative error grows to |x| units in the last place.
[[gnu::always_inline]] inline Batch<double> exp(Batch<double> x) {
  using Reals = Batch<double>;
  using Words = Batch<std::uint64_t>;
  const Reals k = xsimd::nearbyint(x * Reals(std::numbers::log2e));
  const Reals rest = xsimd::fnma(k, Reals(std::numbers::ln2), x);
  Reals series(1);
  LODE_UNROLL
  for (int n = 13; n > 0; --n) series = xsimd::fma(rest * Reals(1.0 / n), series, Reals(1));
  return series * std::bit_cast<Reals>(std::bit_cast<Words>(k + Reals(0x1p52 + 1023)) << 52);
}

}  // namespace lode::inline LODE_ISA::simd
