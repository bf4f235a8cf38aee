// Hashes the canonical k-mers of a DNA sequence, in SIMD lanes.
//
// Each lane rolls along its own stretch, keeping the k-mer and its reverse complement at two bits a
// base. The canonical one is the smaller, which is also the first in the alphabet.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/hash.hpp>
#include <lode/core/hash_blocks.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/simd.hpp>
#include <lode/core/simd_words.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace lode::inline LODE_ISA::detail {

using KmerWords = simd::Batch<std::uint64_t>;

/// A, C, G and T in either case become 0 to 3, and any other byte 4. A whole batch must fit at
/// `codes`.
inline void encode_bases(std::string_view bases, std::uint8_t* codes) {
  using Bytes = simd::Batch<std::uint8_t>;
  const auto encode = [](const void* from, std::uint8_t* to) {
    const Bytes upper = simd::load(static_cast<const std::uint8_t*>(from)) & Bytes(0xDF);
    Bytes code(4);
    std::uint8_t next = 0;
    for (const std::uint8_t letter : std::array<std::uint8_t, 4>{'A', 'C', 'G', 'T'}) {
      code = simd::select(upper == Bytes(letter), Bytes(next++), code);
    }
    code.store_unaligned(to);
  };
  std::size_t i = 0;
  for (; i + Bytes::size <= bases.size(); i += Bytes::size) encode(&bases[i], codes + i);
  std::array<char, Bytes::size> rest{};
  bases.copy(rest.data(), rest.size(), i);
  encode(rest.data(), codes + i);
}

template <Hasher H>
[[gnu::always_inline]] inline KmerWords hash_packed(KmerWords kmers, const H& hasher) {
  if constexpr (HashedInLanes<std::uint64_t, H>) {
    return hasher.in_lanes(kmers);
  } else {
    auto words = simd::to_array(kmers);
    for (std::uint64_t& word : words) word = low_word(hasher(word));
    return simd::load(words.data());
  }
}

/// A scan takes from 1 to this many k-mers.
inline constexpr std::size_t kmers_a_scan = 4096;

struct KmerScan {
  std::span<const std::uint64_t> hashes;  ///< Those at most the limit.
  std::size_t valid = 0;                  ///< The k-mers of A, C, G and T alone.
};

class RollingScanner {
 public:
  static constexpr std::size_t hash_bits(std::size_t /*k*/) { return 64; }

  template <Hasher H>
  [[gnu::flatten]] KmerScan scan(std::string_view bases, std::size_t k, const H hasher,
                                 std::uint64_t limit) {
    const std::size_t stretch = divide_up(bases.size() - k + 1, KmerWords::size);
    encode_bases(bases, codes_.data());
    std::fill_n(&codes_[bases.size()], padding, 4);

    const KmerWords base_bits(3);
    const KmerWords kmer_bits(~std::uint64_t{0} >> (64 - 2 * k));
    const KmerWords last_k(~std::uint64_t{0} >> (64 - k));
    const KmerWords first_base(2 * k - 2);
    KmerWords forward(0);
    KmerWords reverse(0);
    KmerWords unknown = last_k;  // One bit for each of the last k bases that was not A, C, G or T.
    KmerWords codes(0);
    std::uint64_t* kept = hashes_.data();
    std::size_t valid = 0;
    for (std::size_t step = 0; step < stretch + k - 1; ++step, codes = codes >> 8) {
      if (step % 8 == 0) codes = next_eight(step, stretch);
      forward = (forward << 2 | (codes & base_bits)) & kmer_bits;
      reverse = reverse >> 2 | simd::shift_left(~codes & base_bits, first_base);
      unknown = (unknown << 1 | (codes >> 2 & KmerWords(1))) & last_k;
      if (step + 1 < k) continue;
      const KmerWords hashes =
          hash_packed(simd::select(simd::exceeds(forward, reverse), reverse, forward), hasher);
      const std::uint64_t whole = simd::to_bits(unknown == KmerWords(0));
      valid += static_cast<std::size_t>(std::popcount(whole));
      if (const std::uint64_t chosen = whole & simd::at_most(hashes, limit)) {
        kept = simd::compress(kept, hashes, chosen);
      }
    }
    return {{hashes_.data(), kept}, valid};
  }

 private:
  static constexpr std::size_t padding = 64;

  [[nodiscard, gnu::always_inline]] KmerWords next_eight(std::size_t step,
                                                         std::size_t stretch) const {
    return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
      const auto word_at = [&](std::size_t i) {
        std::uint64_t word = 0;
        std::memcpy(&word, &codes_[i], sizeof word);
        return word;
      };
      return simd::to_batch<std::uint64_t>(
          simd::Builtin<std::uint64_t>{word_at(Lane * stretch + step)...});
    }(std::make_index_sequence<KmerWords::size>{});
  }

  std::array<std::uint8_t, kmers_a_scan + 32 + padding> codes_;
  std::array<std::uint64_t, kmers_a_scan + KmerWords::size> hashes_;
};

}  // namespace lode::inline LODE_ISA::detail
