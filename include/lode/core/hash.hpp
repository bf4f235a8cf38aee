// Keys and hashers. Hashes are permanent, because saved sketches depend on them.
//
// A key is first reduced to one of three forms, and the hasher sees that form:
//   std::uint64_t     an integer or enumeration of any width, as its 64-bit two's complement
//   double            a floating-point number, with one zero and one NaN
//   std::string_view  the bytes of a string; for a tuple, the hashes of its members in a row
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/simd.hpp>
#include <lode/core/simd_words.hpp>
#include <lode/core/xxhash.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace lode::inline LODE_ISA {

/// Specialise this to make your own type a key. `static auto of(const T&)` returns another key
/// that identifies it, such as a `std::tie` of its fields.
template <class T>
struct KeyOf {};

struct Hash128 {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  bool operator==(const Hash128&) const = default;
};

namespace detail {

template <class T, class... Choices>
concept OneOf = (std::same_as<T, Choices> || ...);

template <class T>
concept CustomKey = requires(const T& key) { KeyOf<T>::of(key); };

template <class T>
concept IntegerKey = (std::integral<T> || std::is_enum_v<T>) && sizeof(T) <= 8;

template <class T>
concept Character = OneOf<std::remove_cv_t<T>, char, wchar_t, char8_t, char16_t, char32_t>;

template <class T>
concept CString =
    std::is_pointer_v<std::decay_t<T>> && Character<std::remove_pointer_t<std::decay_t<T>>>;

template <class T>
concept CharacterArray = std::ranges::contiguous_range<const T> &&
                         (Character<std::ranges::range_value_t<const T>> ||
                          std::same_as<std::ranges::range_value_t<const T>, std::byte>);

template <class T>
concept StringKey = CString<T> || CharacterArray<T> ||
                    (std::is_class_v<T> && std::convertible_to<const T&, std::string_view>);

template <class T>
consteval bool is_hashable() {
  if constexpr (CustomKey<T>) {
    return is_hashable<std::remove_cvref_t<decltype(KeyOf<T>::of(std::declval<const T&>()))>>();
  } else if constexpr (IntegerKey<T> || std::floating_point<T> || StringKey<T>) {
    return true;
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return (is_hashable<std::remove_cvref_t<std::tuple_element_t<I, T>>>() && ...);
    }(std::make_index_sequence<std::tuple_size_v<T>>{});
  } else {
    return false;
  }
}

template <class T>
concept HashValue = OneOf<T, std::uint64_t, Hash128>;

template <IntegerKey T>
constexpr std::uint64_t canonical(T key) {
  if constexpr (std::same_as<T, char>) {
    return static_cast<unsigned char>(key);  // Whether char is signed depends on the platform.
  } else {
    return static_cast<std::uint64_t>(key);
  }
}

inline constexpr std::int64_t infinity_bits = 0x7FF0'0000'0000'0000;
inline constexpr std::int64_t quiet_nan_bits = 0x7FF8'0000'0000'0000;

template <std::floating_point T>
double canonical(T key) {
  const auto value = static_cast<double>(key);
  const std::int64_t magnitude = magnitude_bits(value);
  const std::int64_t bits = magnitude == 0 ? 0 : std::bit_cast<std::int64_t>(value);
  return std::bit_cast<double>(opaque(magnitude > infinity_bits ? quiet_nan_bits : bits));
}

template <StringKey T>
std::string_view canonical(const T& key) {
  if constexpr (std::is_array_v<T> && CString<T>) {
    const std::basic_string_view whole(key, std::size(key));
    return canonical(whole.substr(0, whole.find(std::remove_extent_t<T>{})));
  } else if constexpr (CString<T>) {
    if (key == nullptr) fail("key is a null pointer; expected a string");
    return canonical(std::basic_string_view(key));
  } else if constexpr (CharacterArray<T>) {
    const auto* first = std::ranges::data(key);
    return {reinterpret_cast<const char*>(first), std::ranges::size(key) * sizeof *first};
  } else {
    return key;
  }
}

}  // namespace detail

template <class T>
concept Hashable = detail::is_hashable<std::remove_cvref_t<T>>();

/// A seeded hash function of the three forms of key, giving 64 or 128 bits. Its `name` is written
/// into saved sketches.
template <class H>
concept Hasher =
    std::copyable<H> && std::constructible_from<H, std::uint64_t> &&
    requires(const H hasher, std::uint64_t integer, double real, std::string_view text) {
      { H::name } -> std::convertible_to<std::string_view>;
      { hasher.seed() } -> std::same_as<std::uint64_t>;
      { hasher(integer) } -> detail::HashValue;
      { hasher(real) } -> std::same_as<decltype(hasher(integer))>;
      { hasher(text) } -> std::same_as<decltype(hasher(integer))>;
    };

template <Hasher H>
using HashOf = std::invoke_result_t<const H&, std::uint64_t>;

/// The default hasher: 64-bit XXH3 of the key's little-endian bytes.
class Xxh3 {
 public:
  static constexpr std::string_view name = "xxh3";

  explicit Xxh3(std::uint64_t seed = 0) : seed_(seed) {}

  [[nodiscard]] std::uint64_t seed() const { return seed_; }

  [[gnu::always_inline]] std::uint64_t operator()(std::string_view bytes) const {
    return detail::xxh3(bytes, seed_);
  }
  [[gnu::flatten]] std::uint64_t operator()(std::uint64_t key) const {
    return XXH3_64bits_withSeed(&key, sizeof key, seed_);
  }
  std::uint64_t operator()(double key) const { return (*this)(std::bit_cast<std::uint64_t>(key)); }

  /// The same hashes for a batch of integers: the specification's case of 4 to 8 bytes.
  [[nodiscard, gnu::always_inline]] simd::Batch<std::uint64_t> in_lanes(
      simd::Batch<std::uint64_t> keys) const {
    using Words = simd::Batch<std::uint64_t>;
    constexpr std::uint64_t secret = 0xC73A'B174'C5EC'D5A2;
    constexpr std::uint64_t prime = 0x9FB2'1C65'1E98'DF25;
    const std::uint64_t mirrored = std::byteswap(static_cast<std::uint32_t>(seed_));
    Words state = simd::rotate_left(keys, 32) ^ Words(secret - (seed_ ^ mirrored << 32U));
    state = state ^ simd::rotate_left(state, 49) ^ simd::rotate_left(state, 24);
    state = simd::multiply(state, prime);
    state = simd::multiply(state ^ ((state >> 35) + Words(sizeof(std::uint64_t))), prime);
    return state ^ (state >> 28);
  }

 private:
  std::uint64_t seed_;
};

namespace detail {

inline std::uint64_t low_word(std::uint64_t hash) { return hash; }
inline std::uint64_t low_word(Hash128 hash) { return hash.low; }

struct WideProduct {
  std::uint64_t low;
  std::uint64_t high;
};

/// For a random `a`, the high word is uniform below `b`, and the low word is random still.
[[gnu::always_inline]] inline WideProduct multiply_wide(std::uint64_t a, std::uint64_t b) {
  const __uint128_t product = __uint128_t{a} * b;
  return {static_cast<std::uint64_t>(product), static_cast<std::uint64_t>(product >> 64U)};
}

/// Further hashes of a key from its first, at one multiplication each. Saved sketches depend on it.
[[gnu::always_inline]] inline std::uint64_t rehash(std::uint64_t hash, std::uint64_t round) {
  const std::uint64_t state = hash + round * 0x9E37'79B9'7F4A'7C15;
  const WideProduct product = multiply_wide(state, state ^ 0xD1B5'4A32'D192'ED03);
  return product.low ^ product.high;
}

}  // namespace detail

template <Hashable Key, Hasher H = Xxh3>
[[gnu::always_inline]] inline HashOf<H> hash(const Key& key, const H& hasher = H{0}) {
  if constexpr (detail::CustomKey<Key>) {
    return lode::hash(KeyOf<Key>::of(key), hasher);
  } else if constexpr (requires { detail::canonical(key); }) {
    return hasher(detail::canonical(key));
  } else {
    const auto members = std::apply(
        [&](const auto&... member) {
          return std::array<HashOf<H>, sizeof...(member)>{lode::hash(member, hasher)...};
        },
        key);
    return hasher(std::string_view(reinterpret_cast<const char*>(members.data()),
                                   members.size() * sizeof(HashOf<H>)));
  }
}

}  // namespace lode::inline LODE_ISA
