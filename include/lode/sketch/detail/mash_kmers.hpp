// Hashes canonical k-mers as Mash does, by MurmurHash3 of their letters, in SIMD lanes.
//
// Nothing needs to roll: one unaligned load of the text gives eight letters for each of the k-mers
// that start eight bases apart, and one of its complement, with each eight bytes reversed, does the
// same for the other strand.
#pragma once

#include <lode/core/bits.hpp>
#include <lode/core/config.hpp>
#include <lode/core/interleaved.hpp>
#include <lode/core/murmur3.hpp>
#include <lode/core/simd.hpp>
#include <lode/core/simd_words.hpp>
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
  static constexpr std::size_t hash_bits(std::size_t k) { return k <= 16 ? 32 : 64; }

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
  using Signed = simd::Builtin<std::int64_t>;
  /// Part i has the k-mers at a position + i, + i + 8, ...
  static constexpr std::size_t parts = simd::register_count / 4;
  using Hashes = simd::Interleaved<parts>;
  static constexpr std::size_t margin = 192;
  static constexpr std::size_t strand_bytes = margin + kmers_a_scan + margin;

  /// Upper case, with 0 for any other letter and around the text.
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
      complement.store_unaligned(&complement_[i]);
    }
  }

  [[nodiscard]] std::size_t first_unknown(std::size_t from) const {
    for (;; from += 64) {
      const std::uint64_t found =
          simd::find_bytes(reinterpret_cast<const char*>(&forward_[margin + from]), 0);
      if (found != 0) return from + static_cast<std::size_t>(std::countr_zero(found));
    }
  }

  static Hashes::Words words_at(const std::uint8_t* letters) {
    return std::bit_cast<Hashes::Words>(simd::load(letters));
  }

  static Hashes::Words backwards_at(const std::uint8_t* letters) {
    return simd::to_builtin(simd::swap_bytes(simd::to_batch<std::uint64_t>(words_at(letters))));
  }

  static bool any_of(Signed flags) {
    return simd::to_bits(std::bit_cast<simd::Batch<std::int64_t>>(flags) <
                         simd::Batch<std::int64_t>(0)) != 0;
  }

  /// All ones for the k-mers that are canonical as they stand. Strands that agree to half way are
  /// equal, so 16 letters decide.
  [[nodiscard]] Hashes is_forward_first(std::size_t position, std::size_t k) const {
    const auto both_strands = [&](std::size_t i, std::size_t done) {
      return std::array{std::bit_cast<Signed>(backwards_at(&forward_[position + i + done])),
                        std::bit_cast<Signed>(words_at(&complement_[position + i + k - done - 8]))};
    };
    Signed ties{};
    const Hashes by_eight = Hashes::of([&](std::size_t i) {
      const auto [ours, theirs] = both_strands(i, 0);
      ties |= ours == theirs;
      return std::bit_cast<Hashes::Words>(ours < theirs);
    });
    if (k <= 16 || !any_of(ties)) [[likely]]
      return by_eight;
    return by_eight | Hashes::of([&](std::size_t i) {
             const auto [ours, theirs] = both_strands(i, 0);
             const auto [our_next, their_next] = both_strands(i, 8);
             return std::bit_cast<Hashes::Words>((ours == theirs) & (our_next < their_next));
           });
  }

  void start_hashes(std::size_t position, std::size_t k, std::uint64_t seed, Hashes& low,
                    Hashes& high) const {
    const Hashes forward_first = is_forward_first(position, k);
    const auto eight_letters = [&](std::size_t word) {
      return Hashes::of([&](std::size_t i) {
        const auto ours = words_at(&forward_[position + i + 8 * word]);
        const auto theirs = backwards_at(&complement_[position + i + k - 8 * word - 8]);
        return (std::bit_cast<Signed>(forward_first[i]) < 0 ? ours : theirs) &
               low_bits(8 * (k - 8 * word));
      });
    };
    start_murmur3(eight_letters, k, seed, low, high);
  }

  /// False if no finished hash could be within the limit, which must be far below 2^64.
  static bool may_be_within(const Hashes& low, const Hashes& high, std::uint64_t limit) {
    constexpr std::uint64_t slack = std::uint64_t{1} << 32U;
    constexpr std::uint64_t sign = std::uint64_t{1} << 63U;
    const Hashes rough = (low + high) * murmur3_last_factor + (sign + slack);
    Signed small{};
    LODE_UNROLL
    for (std::size_t i = 0; i < parts; ++i) {
      small |=
          std::bit_cast<Signed>(rough[i]) < static_cast<std::int64_t>(sign + limit + 2 * slack);
    }
    return any_of(small);
  }

  template <class Length>
  LODE_SCHEDULE [[gnu::flatten, gnu::noinline]] void hash_run(std::size_t start, std::size_t count,
                                                              const Length k, std::uint64_t seed,
                                                              std::uint64_t limit) {
    std::uint64_t* kept = kept_;
    const bool most_fail = hash_bits(k) == 64 && limit >> 58U == 0;
    for (std::size_t first = 0; first < count;
         first += parts + (first % 8 + parts == 8 ? Bytes::size - 8 : 0)) {
      Hashes low;
      Hashes high;
      start_hashes(margin + start + first, k, seed, low, high);
      if (most_fail && !may_be_within(low, high, limit)) [[likely]]
        continue;
      finish_murmur3(low, high);
      LODE_UNROLL
      for (std::size_t i = 0; i < parts; ++i) {
        const KmerWords hashes = simd::to_batch<std::uint64_t>(low[i] & low_bits(hash_bits(k)));
        const std::size_t in_run = divide_up(count - std::min(count, first + i), 8);
        kept = simd::compress(kept, hashes, simd::at_most(hashes, limit) & low_bits(in_run));
      }
    }
    kept_ = kept;
  }

  std::array<std::uint8_t, strand_bytes> forward_;
  std::array<std::uint8_t, strand_bytes> complement_;
  std::array<std::uint64_t, kmers_a_scan + KmerWords::size> hashes_;
  std::uint64_t* kept_;
};

}  // namespace lode::inline LODE_ISA::detail
