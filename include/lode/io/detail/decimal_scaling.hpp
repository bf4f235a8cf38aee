// Rounds digits x 10^power correctly to double, in one division or multiplication: of exact doubles
// (Clinger 1990), or else by the leading 64 bits of the power of ten (Lemire 2021).
#pragma once

#include <lode/core/config.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace lode::inline LODE_ISA::detail {

/// 1, -1, 10, -10, and so on.
inline constexpr auto exact_powers_of_ten = [] {
  std::array<double, 46> powers{1, -1};
  for (std::size_t i = 2; i < powers.size(); ++i) powers[i] = 10 * powers[i - 2];
  return powers;
}();

/// Less than 2 above `bits`, times 2^`exponent`. The top bit is set.
struct PowerOfTen {
  std::uint64_t bits;
  int exponent;
};

inline constexpr int farthest_power = 120;

inline constexpr auto powers_of_ten = [] {
  std::array<PowerOfTen, 2 * farthest_power + 1> powers{};
  for (const int step : {-1, 1}) {
    // The top four bits stay clear, so that a product with 10 fits.
    __uint128_t bits = __uint128_t{1} << 123U;
    int exponent = -123;
    for (int at = farthest_power; at >= 0 && at <= 2 * farthest_power; at += step) {
      powers[static_cast<std::size_t>(at)] = {static_cast<std::uint64_t>(bits >> 60U),
                                              exponent + 60};
      bits = step > 0 ? bits * 10 : bits / 10;
      for (; bits >> 124U != 0; bits >>= 1U) ++exponent;
      for (; bits >> 123U == 0; bits <<= 1U) --exponent;
    }
  }
  return powers;
}();

/// False if the power is too far out, or the number too near a tie to tell.
[[gnu::always_inline]] inline bool scale_by_ten(std::uint64_t sign_bit, std::uint64_t digits,
                                                int power, double& value) {
  if (digits < std::uint64_t{1} << 53U && power <= 0 && power >= -22) [[likely]] {
    value = static_cast<double>(static_cast<std::int64_t>(digits)) /
            exact_powers_of_ten[2 * static_cast<std::size_t>(-power) + sign_bit];
    return true;
  }
  const auto place = static_cast<unsigned>(power + farthest_power);
  if (digits == 0 || place >= powers_of_ten.size()) return false;
  const PowerOfTen ten = powers_of_ten[place];
  const int shift = std::countl_zero(digits);
  // The true product is less than 3 above this, which has 63 or 64 bits.
  const auto product = static_cast<std::uint64_t>(__uint128_t{digits << shift} * ten.bits >> 64U);
  const int spare = 10 + static_cast<int>(product >> 63U);
  const std::uint64_t half = std::uint64_t{1} << (spare - 1);
  if (half - (product & (2 * half - 1)) <= 3) return false;
  const std::uint64_t significand = ((product >> (spare - 1)) + 1) >> 1U;
  // The significand's leading bit adds 1 to this, or 2 if rounding has carried.
  const int exponent = 1074 + 64 + ten.exponent + spare - shift;
  value = std::bit_cast<double>((static_cast<std::uint64_t>(exponent) << 52U) + significand +
                                (sign_bit << 63U));
  return true;
}

}  // namespace lode::inline LODE_ISA::detail
