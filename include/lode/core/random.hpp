// One counter-based generator and its distributions, the same under every standard library.
//
// Draw i is a mix of seed + i * gamma: SplitMix64 (Steele, Lea and Flood 2014). Parallel work takes
// one stream a block, so that its draws do not depend on the number of threads.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/error.hpp>

#include <cmath>
#include <cstdint>
#include <iterator>

namespace lode::inline LODE_ISA {

class Random {
 public:
  explicit constexpr Random(Seed seed = 0, std::uint64_t stream = 0)
      : counter_(seed + mix(stream)) {}

  /// 64 random bits.
  constexpr std::uint64_t bits() { return mix(counter_ += gamma); }

  /// Uniform on [0, 1).
  constexpr double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }

  /// Uniform on 0, ..., bound - 1, without bias (Lemire 2019).
  std::uint64_t below(std::uint64_t bound) {
    if (bound == 0) detail::fail("bound is 0; expected 1 or more");
    while (true) {
      const __uint128_t product = __uint128_t{bits()} * bound;
      const auto fraction = static_cast<std::uint64_t>(product);
      if (fraction >= bound || fraction >= -bound % bound) {
        return static_cast<std::uint64_t>(product >> 64U);
      }
    }
  }

  /// Standard normal, by Marsaglia's polar method.
  double normal() {
    while (true) {
      const double x = 2 * uniform() - 1;
      const double y = 2 * uniform() - 1;
      const double square = x * x + y * y;
      if (square > 0 && square < 1) return x * std::sqrt(-2 * std::log(square) / square);
    }
  }

  template <std::ranges::random_access_range Items>
  void shuffle(Items&& items) {
    const auto first = std::ranges::begin(items);
    for (auto left = std::ranges::distance(items); left > 1; --left) {
      const auto chosen = static_cast<decltype(left)>(below(static_cast<std::uint64_t>(left)));
      std::ranges::iter_swap(first + (left - 1), first + chosen);
    }
  }

 private:
  static constexpr std::uint64_t gamma = 0x9E37'79B9'7F4A'7C15;

  static constexpr std::uint64_t mix(std::uint64_t word) {
    word = (word ^ word >> 30U) * 0xBF58'476D'1CE4'E5B9;
    word = (word ^ word >> 27U) * 0x94D0'49BB'1331'11EB;
    return word ^ word >> 31U;
  }

  std::uint64_t counter_;
};

}  // namespace lode::inline LODE_ISA
