// The types of integer options, and the checks that options pass at the door.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <string_view>

namespace lode::inline LODE_ISA {

/// An integer option. It takes `int` and `size_t` alike where braces would forbid narrowing.
class Integer {
 public:
  template <std::integral T>
  constexpr Integer(T value) : value_(static_cast<std::int64_t>(value)) {
    if (value > 0 && value_ < 0) value_ = std::numeric_limits<std::int64_t>::max();
  }

  constexpr operator std::int64_t() const { return value_; }

 private:
  std::int64_t value_;
};

/// A seed: any integer, taken as its 64-bit two's complement.
class Seed {
 public:
  template <std::integral T>
  constexpr Seed(T value) : bits_(static_cast<std::uint64_t>(value)) {}

  constexpr operator std::uint64_t() const { return bits_; }

 private:
  std::uint64_t bits_;
};

/// The scalar types that lode computes in.
template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

namespace detail {

/// The signed integer that is as wide as `T`.
template <Real T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

/// Hides bits from the optimiser, which under -ffast-math would assume that they are not NaN's.
template <std::integral Bits>
[[gnu::always_inline]] inline Bits opaque(Bits bits) {
#if __FINITE_MATH_ONLY__
  asm("" : "+r"(bits));
#endif
  return bits;
}

/// These bits order magnitudes as the numbers do, with infinity and then NaN on top.
template <Real T>
BitsOf<T> magnitude_bits(T value) {
  return opaque(std::bit_cast<BitsOf<T>>(value)) & std::numeric_limits<BitsOf<T>>::max();
}

template <Real T>
bool is_finite(T value) {
  return magnitude_bits(value) <= magnitude_bits(std::numeric_limits<T>::max());
}

template <Real T>
bool is_nan(T value) {
  return magnitude_bits(value) > magnitude_bits(std::numeric_limits<T>::max()) + 1;
}

/// Made from its bits, so that it survives a user's -ffast-math.
template <Real T>
T infinity() {
  return std::bit_cast<T>(opaque(magnitude_bits(std::numeric_limits<T>::max()) + 1));
}

/// Weighted sums of squares of values up to this stay finite in double.
inline constexpr double largest_value = 1e100;

template <Real Scalar>
bool is_usable(Scalar value) {
  return magnitude_bits(double{value}) <= magnitude_bits(largest_value);
}

/// Methods that rescale their data by a power of two can bring up magnitudes from this on.
inline constexpr double least_rescalable = 1e-301;

/// Refuses data so small throughout that its squares would pass for those of zeros.
inline void require_sizable(std::string_view name, double magnitude,
                            double least = 1 / largest_value) {
  if (magnitude > 0 && magnitude < least) {
    fail("the largest magnitude in ", name, " is ", magnitude, "; expected 0 or at least ", least);
  }
}

inline constexpr std::int64_t largest_total = std::numeric_limits<std::int64_t>::max();
inline constexpr std::int64_t largest_count = std::numeric_limits<std::int32_t>::max();

inline std::size_t checked(std::string_view name, std::int64_t value, std::int64_t lowest,
                           std::int64_t highest = largest_count) {
  if (value < lowest || value > highest) {
    fail(name, " is ", value, "; expected an integer from ", lowest, " to ", highest);
  }
  return static_cast<std::size_t>(value);
}

/// A computed size as an option, capped so that the option's own check refuses a huge one.
inline Integer to_integer(double size) { return static_cast<std::int64_t>(std::min(size, 1e18)); }

/// Whether `To` has this very number. Infinities and NaN pass between floating-point types.
template <class To, class From>
bool holds_exactly(From value) {
  using Limits = std::numeric_limits<To>;
  const auto wide = static_cast<long double>(value);
  if (!is_finite(static_cast<double>(value))) return std::floating_point<To>;
  return wide >= static_cast<long double>(Limits::lowest()) &&
         wide <= static_cast<long double>(Limits::max()) &&
         static_cast<long double>(static_cast<To>(value)) == wide;
}

/// Converts a label or key, which must not become another one.
template <class To, class From>
To exactly(std::string_view name, const From& value) {
  if constexpr (!std::same_as<To, From>) {
    if (!holds_exactly<To>(value)) {
      fail(name, " is ", +value, "; expected one that the type of the others can hold");
    }
  }
  return static_cast<To>(value);
}

inline constexpr const char* beyond_float = " is too large for float";

/// Whether a finite number would become infinite as `Scalar`.
template <Real Scalar>
bool overflows(double value) {
  return sizeof(Scalar) < sizeof value && std::abs(value) > std::numeric_limits<Scalar>::max() &&
         is_finite(value);
}

template <Real Scalar, class Stored>
Scalar narrowed(Stored value) {
  if constexpr (std::same_as<Stored, double>) {
    if (overflows<Scalar>(value)) fail(value, beyond_float);
  }
  return static_cast<Scalar>(value);
}

inline void require_fitted(bool fitted) {
  if (!fitted) fail("the model is empty; expected a fitted one");
}

/// Summaries can be combined only if they were made alike.
template <class T>
void require_same(std::string_view setting, const T& ours, const T& theirs) {
  if (ours != theirs) {
    fail("the sketches have ", setting, ' ', ours, " and ", theirs, "; expected the same");
  }
}

/// `total + count`, refusing a sum that a signed 64-bit counter cannot hold.
inline std::uint64_t checked_total(std::uint64_t total, std::uint64_t count) {
  if (count >= largest_total || total >= largest_total - count) {
    fail("the total count would be ", total, " + ", count, "; expected less than ", largest_total);
  }
  return total + count;
}

inline double checked_non_negative(std::string_view name, double value) {
  if (!is_finite(value) || value < 0) {
    fail(name, " is ", value, "; expected a finite number, 0 or more");
  }
  return value;
}

inline double checked_positive(std::string_view name, double value) {
  if (!is_usable(value) || value < 1 / largest_value) {
    fail(name, " is ", value, "; expected a positive number from 1e-100 to 1e100");
  }
  return value;
}

inline double checked_probability(std::string_view name, double value) {
  if (!is_finite(value) || value < 0 || value > 1) {
    fail(name, " is ", value, "; expected a number from 0 to 1");
  }
  return value;
}

inline double checked_fraction(std::string_view name, double value) {
  if (!is_finite(value) || value <= 0 || value >= 1) {
    fail(name, " is ", value, "; expected a number above 0 and below 1");
  }
  return value;
}

}  // namespace detail
}  // namespace lode::inline LODE_ISA
