// MurmurHash3_x64_128 (Appleby 2011), for sketches that must match those of other tools.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/hash.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

namespace lode::inline LODE_ISA {

namespace detail {

inline constexpr std::uint64_t murmur3_last_factor = 0xC4CE'B9FE'1A85'EC53;

/// Hashes `length` bytes that `word_at(i)` gives eight at a time, padded with zeros, as far as the
/// last multiplication. A word is a std::uint64_t, or interleaved vectors of them for several keys.
template <class Word, class WordAt>
[[gnu::always_inline]] inline void start_murmur3(WordAt word_at, std::size_t length,
                                                 std::uint64_t seed, Word& low, Word& high) {
  constexpr std::uint64_t first_factor = 0x87C3'7B91'1142'53D5;
  constexpr std::uint64_t second_factor = 0x4CF5'AD43'2745'937F;
  const auto rotated = [](Word word, unsigned bits) { return word << bits | word >> (64 - bits); };
  const auto times_five = [](Word word) { return (word << 2U) + word; };
  const auto mixed = [](Word word) {
    word = (word ^ word >> 33U) * 0xFF51'AFD7'ED55'8CCD;
    return word ^ word >> 33U;
  };
  low = high = Word{} + seed;
  _Pragma("GCC unroll 2") for (std::size_t done = 0; done < length; done += 16) {
    const bool whole_block = done + 16 <= length;
    low = low ^ rotated(word_at(done / 8) * first_factor, 31) * second_factor;
    if (whole_block) low = times_five(rotated(low, 27) + high) + 0x52DC'E729;
    if (done + 8 < length) {
      high = high ^ rotated(word_at(done / 8 + 1) * second_factor, 33) * first_factor;
    }
    if (whole_block) high = times_five(rotated(high, 31) + low) + 0x3849'5AB5;
  }
  low = (low ^ length) + (high ^ length);
  high = mixed((high ^ length) + low);
  low = mixed(low);
}

/// This leaves `low` within 2^32 of (low + high) * `murmur3_last_factor`.
template <class Word>
[[gnu::always_inline]] inline void finish_murmur3(Word& low, Word& high) {
  low = low * murmur3_last_factor;
  high = high * murmur3_last_factor;
  high = high ^ high >> 33U;
  low = (low ^ low >> 33U) + high;
  high = high + low;
}

}  // namespace detail

class Murmur3 {
 public:
  static constexpr std::string_view name = "murmur3";

  explicit Murmur3(std::uint64_t seed = 0) : seed_(seed) {}

  [[nodiscard]] std::uint64_t seed() const { return seed_; }

  Hash128 operator()(std::string_view bytes) const {
    const auto word_at = [bytes](std::size_t i) {
      std::uint64_t word = 0;
      bytes.copy(reinterpret_cast<char*>(&word), sizeof word, 8 * i);
      return word;
    };
    Hash128 hash;
    detail::start_murmur3(word_at, bytes.size(), seed_, hash.low, hash.high);
    detail::finish_murmur3(hash.low, hash.high);
    return hash;
  }
  Hash128 operator()(std::uint64_t key) const {
    return (*this)(std::string_view(reinterpret_cast<const char*>(&key), sizeof key));
  }
  Hash128 operator()(double key) const { return (*this)(std::bit_cast<std::uint64_t>(key)); }

 private:
  std::uint64_t seed_;
};

}  // namespace lode::inline LODE_ISA
