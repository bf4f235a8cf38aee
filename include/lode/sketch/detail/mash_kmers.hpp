// Hashes canonical k-mers as Mash does, by MurmurHash3 of their letters, in SIMD lanes.
//
// Nothing needs to roll: one unaligned load of the text gives eight letters for each of the k-mers
// that start eight bases apart, and one of its reverse complement does the same for the other
// strand.
#pragma once

#include <lode/core/bits.hpp>
#include <lode/core/config.hpp>
#include <lode/core/interleaved.hpp>
#include <lode/core/murmur3.hpp>
#include <lode/core/shuffle.hpp>
#include <lode/core/simd.hpp>
#include <lode/sketch/detail/kmers.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

namespace lode::inline LODE_ISA::detail {

class MashScanner {
 public:
  /// Mash keeps 32 bits of the hash when there are no more k-mers than that.
  static constexpr int hash_bits(std::size_t k) { return k <= 16 ? 32 : 64; }

  KmerScan scan(std::string_view bases, std::size_t k, const Murmur3& hasher, std::uint64_t limit) {
    write_strands(bases);
    kept_ = hashes_.data();
    std::size_t valid = 0;
    for (std::size_t start = 0; start + k <= bases.size();) {
      const std::size_t end = first_unknown(start);
      if (end >= start + k) {
        const std::size_t count = end - start - k + 1;
        valid += count;
        // The hash is faster when the length is a constant, so the usual one is.
        k == 21 ? hash_run(start, count, std::integral_constant<std::size_t, 21>{}, hasher.seed(),
                           limit)
                : hash_run(start, count, k, hasher.seed(), limit);
      }
      start = end + 1;
    }
    return {{hashes_.data(), kept_}, valid};
  }

 private:
  using Bytes = simd::Batch<std::uint8_t>;
  using Hashes = simd::Interleaved<8>;
  static constexpr std::size_t margin = 192;
  static constexpr std::size_t strand_bytes = margin + kmers_a_scan + margin;

  /// Upper case, with 0 for any other letter and around the text. Base i of the forward strand
  /// pairs with base `strand_bytes` - 1 - i of the reverse one.
  void write_strands(std::string_view bases) {
    const std::size_t end = round_up(margin + bases.size(), 64) + 128;
    std::fill_n(&forward_[margin - 64], 64, 0);
    std::fill(&forward_[margin + bases.size()], forward_.data() + end, 0);
    std::memcpy(&forward_[margin], bases.data(), bases.size());
    for (std::size_t i = margin - 64; i < end; i += Bytes::size) {
      const Bytes upper = simd::load(&forward_[i]) & Bytes(0xDF);
      const auto is_a_or_t = (upper == Bytes('A')) | (upper == Bytes('T'));
      const auto is_c_or_g = (upper == Bytes('C')) | (upper == Bytes('G'));
      simd::select(is_a_or_t | is_c_or_g, upper, Bytes(0)).store_unaligned(&forward_[i]);
      const Bytes complement = upper ^ simd::select(is_a_or_t, Bytes('A' ^ 'T'), Bytes('C' ^ 'G'));
      simd::swap_lanes<Bytes::size - 1>(complement)
          .store_unaligned(&reverse_[strand_bytes - i - Bytes::size]);
    }
  }

  [[nodiscard]] std::size_t first_unknown(std::size_t from) const {
    for (;; from += 64) {
      const std::uint64_t found =
          simd::find_bytes(reinterpret_cast<const char*>(&forward_[margin + from]), 0);
      if (found != 0) return from + static_cast<std::size_t>(std::countr_zero(found));
    }
  }

  static KmerWords words_at(const std::uint8_t* letters) {
    return std::bit_cast<KmerWords>(simd::load(letters));
  }

  static KmerWords reverse_at(const std::uint8_t* letters) {
    return simd::swap_lanes<KmerWords::size - 1>(words_at(letters));
  }

  /// The two strands of the k-mers at `position`, `position` + 8, ...
  [[nodiscard]] std::array<const std::uint8_t*, 2> strands(std::size_t position,
                                                           std::size_t k) const {
    return {&forward_[margin + position],
            &reverse_[strand_bytes - margin - position - k - (Bytes::size - 8)]};
  }

  /// Which of those k-mers are canonical as they stand.
  [[nodiscard]] simd::Mask<std::uint64_t> is_forward_first(std::size_t position,
                                                           std::size_t k) const {
    const auto [forward, reverse] = strands(position, k);
    // A strand's last letters, as a little-endian number, are the complement of the other's first.
    auto forward_first = KmerWords(0) != KmerWords(0);
    auto tied = !forward_first;
    for (std::size_t done = 0; done < k && simd::to_bits(tied) != 0; done += 8) {
      const KmerWords in_kmer(~std::uint64_t{0} << 8 * (8 - std::min<std::size_t>(k - done, 8)));
      const KmerWords ours = words_at(forward + k - done - 8) & in_kmer;
      const KmerWords theirs = reverse_at(reverse + k - done - 8) & in_kmer;
      forward_first = forward_first | (tied & simd::exceeds(theirs, ours));
      tied = tied & (theirs == ours);
    }
    return forward_first;
  }

  /// Part i has the canonical k-mers at `position` + i, `position` + i + 8, ...
  [[nodiscard]] Hashes hash_batches(std::size_t position, std::size_t k, std::uint64_t seed) const {
    std::array<simd::Mask<std::uint64_t>, 8> forward_first;
    LODE_UNROLL
    for (std::size_t i = 0; i < 8; ++i) forward_first[i] = is_forward_first(position + i, k);
    const auto eight_letters = [&](std::size_t word) {
      return Hashes::of([&](std::size_t i) {
        const auto [forward, reverse] = strands(position + i, k);
        const KmerWords letters = simd::select(forward_first[i], words_at(forward + 8 * word),
                                               reverse_at(reverse + 8 * word));
        return simd::to_builtin(letters) &
               ~std::uint64_t{0} >> 8 * (8 - std::min<std::size_t>(k - 8 * word, 8));
      });
    };
    Hashes low;
    Hashes high;
    murmur3(eight_letters, k, seed, low, high);
    return Hashes::of(
        [&](std::size_t i) { return low[i] & ~std::uint64_t{0} >> (64 - hash_bits(k)); });
  }

  template <class Length>
  [[gnu::flatten, gnu::noinline]] void hash_run(std::size_t start, std::size_t count,
                                                const Length k, std::uint64_t seed,
                                                std::uint64_t limit) {
    std::uint64_t* kept = kept_;
    for (std::size_t group = 0; group < count; group += Bytes::size) {
      const Hashes hashes = hash_batches(start + group, k, seed);
      auto all_large = KmerWords(0) == KmerWords(0);
      LODE_UNROLL
      for (std::size_t offset = 0; offset < 8; ++offset) {
        all_large = all_large &
                    simd::exceeds(simd::to_batch<std::uint64_t>(hashes[offset]), KmerWords(limit));
      }
      if (simd::count(all_large) == KmerWords::size) [[likely]]
        continue;
      for (std::size_t offset = 0; offset < std::min<std::size_t>(8, count - group); ++offset) {
        const KmerWords batch = simd::to_batch<std::uint64_t>(hashes[offset]);
        const std::size_t lanes_in_run =
            std::min(KmerWords::size, divide_up(count - group - offset, 8));
        kept = simd::compress(kept, batch, simd::at_most(batch, limit) & low_bits(lanes_in_run));
      }
    }
    kept_ = kept;
  }

  std::array<std::uint8_t, strand_bytes> forward_;
  std::array<std::uint8_t, strand_bytes> reverse_;
  std::array<std::uint64_t, kmers_a_scan + KmerWords::size> hashes_;
  std::uint64_t* kept_;
};

}  // namespace lode::inline LODE_ISA::detail
