// A Bloom filter says whether a key was inserted: "no" for certain, and "yes" wrongly at a set
// rate.
//
// A key sets one bit in each of the eight words of a cache line, in one SIMD operation. At low
// rates it does so in several lines. Putze, Sanders and Singler, "Cache-, hash- and space-efficient
// Bloom filters" (2007).
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/estimate.hpp>
#include <lode/core/hash.hpp>
#include <lode/core/hash_blocks.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/save.hpp>
#include <lode/core/simd.hpp>
#include <lode/core/simd_words.hpp>
#include <lode/core/stream.hpp>
#include <lode/sketch/detail/bloom_sizing.hpp>

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace lode::inline LODE_ISA {

struct BloomFilterOptions {
  Integer capacity = 1'000'000;  ///< The distinct keys up to which the rate holds.
  double false_positive_rate = 0.01;
  Seed seed = 0;
};

template <Hasher H>
class BasicBloomFilter {
 public:
  BasicBloomFilter() : BasicBloomFilter(BloomFilterOptions{}) {}

  explicit BasicBloomFilter(const BloomFilterOptions& options)
      : hasher_(options.seed),
        shape_(detail::bloom_shape(
            static_cast<double>(
                detail::checked("capacity", options.capacity, 1, std::int64_t{1} << 48)),
            detail::checked_fraction("false_positive_rate", options.false_positive_rate))) {
    detail::require_memory("the filter", 64 * static_cast<double>(shape_.blocks));
    words_.assign(block_words * shape_.blocks, 0);
  }

  template <Hashable Key>
  [[gnu::always_inline]] void insert(const Key& key) {
    const HashOf<H> hash = lode::hash(key, hasher_);
    set_bits(std::span(&hash, 1));
  }

  template <KeyStream Keys>
  void insert_all(Keys&& keys) {
    detail::for_each_hash_block(keys, hasher_,
                                [&](std::span<const HashOf<H>> hashes) { set_bits(hashes); });
  }

  template <Hashable Key>
  [[nodiscard, gnu::always_inline]] bool contains(const Key& key) const {
    const HashOf<H> hash = lode::hash(key, hasher_);
    std::uint8_t found = 1;
    test_bits(std::span(&hash, 1), &found);
    return found != 0;
  }

  /// 1 or 0 for each key, as `contains` would answer.
  template <KeyStream Keys>
  [[nodiscard]] std::vector<std::uint8_t> contains_each(Keys&& keys) const {
    std::vector<std::uint8_t> found;
    if constexpr (std::ranges::sized_range<Keys>) found.reserve(std::ranges::size(keys));
    detail::for_each_hash_block(keys, hasher_, [&](std::span<const HashOf<H>> hashes) {
      found.resize(found.size() + hashes.size(), 1);
      test_bits(hashes, found.data() + found.size() - hashes.size());
    });
    return found;
  }

  /// Makes this the filter of both sets. Its capacity is for their union.
  void merge(const BasicBloomFilter& other) {
    detail::require_same("seeds", seed(), other.seed());
    detail::require_same("sizes in bits", bits(), other.bits());
    detail::require_same("bits a key", bits_a_key(), other.bits_a_key());
    simd::combine<std::uint64_t>(words_, other.words_, std::bit_or{});
  }

  /// The rate of false positives now, from the bits that are set.
  [[nodiscard]] double false_positive_rate() const {
    double passing = 0;
    for (std::size_t first = 0; first < words_.size(); first += block_words) {
      double chance = 1;
      for (std::size_t i = 0; i < block_words; ++i) {
        chance *= std::popcount(words_[first + i]) / 64.0;
      }
      passing += chance;
    }
    return std::pow(passing / static_cast<double>(shape_.blocks), shape_.probes);
  }

  /// The number of distinct keys, from the bits that are clear.
  [[nodiscard]] Estimate estimate(double confidence = default_confidence) const {
    std::size_t set = 0;
    for (const std::uint64_t word : words_) set += static_cast<std::size_t>(std::popcount(word));
    const auto all = static_cast<double>(bits());
    const double load = -std::log1p(-std::min(static_cast<double>(set), all - 0.5) / all);
    const double count = -load / std::log1p(-static_cast<double>(block_words) / all) /
                         static_cast<double>(shape_.probes);
    // Linear counting's variance, and a term for the uneven loads of the blocks.
    const double variance =
        set == 0 ? 0 : ((std::expm1(load) - load) / (load * load) + 1.0 / 16) / all;
    Estimate keys = detail::estimate_count_around(
        count, variance, std::ceil(static_cast<double>(set) / static_cast<double>(bits_a_key())),
        confidence);
    if (set == bits()) keys.upper = 0x1p64;
    return keys;
  }

  [[nodiscard]] std::size_t bits() const { return 64 * words_.size(); }
  [[nodiscard]] std::size_t bits_a_key() const { return block_words * shape_.probes; }
  [[nodiscard]] std::uint64_t seed() const { return hasher_.seed(); }
  [[nodiscard]] bool empty() const {
    return simd::extreme_of<std::uint64_t>(words_, simd::Maximum{}) == 0;
  }
  [[nodiscard]] std::size_t memory_bytes() const { return sizeof *this + 8 * words_.size(); }

  bool operator==(const BasicBloomFilter& other) const {
    return seed() == other.seed() && shape_ == other.shape_ && words_ == other.words_;
  }

  static SavedType saved_type() { return {.kind = "bloom-filter", .hasher = std::string(H::name)}; }

  void write(ByteWriter& out) const {
    for (const std::uint64_t field :
         {seed(), std::uint64_t{shape_.blocks}, std::uint64_t{shape_.probes}}) {
      out.put(field);
    }
    out.put_all<std::uint64_t>(words_);
  }

  static BasicBloomFilter read(ByteReader& in, std::uint16_t /*version*/) {
    return BasicBloomFilter(in);
  }

 private:
  using Words = simd::Batch<std::uint64_t>;
  static constexpr std::size_t block_words = 8;

  explicit BasicBloomFilter(ByteReader& in)
      : hasher_(in.get<std::uint64_t>()),
        shape_{in.get_within<std::uint64_t>("block count", 1, std::int64_t{1} << 56),
               in.get_within<std::uint64_t>("probe count", 1, detail::most_bloom_probes)},
        words_(
            in.get_all<std::uint64_t, detail::Buffer<std::uint64_t>>(block_words * shape_.blocks)) {
  }

  /// Calls `visit(key, word, masks)` on each batch of words of each block of each key.
  template <class Visit>
  [[gnu::always_inline]] void for_each_probe(std::span<const HashOf<H>> hashes, Visit visit) const {
    static constexpr std::array<std::uint64_t, block_words> fields{16, 22, 28, 34, 40, 46, 52, 58};
    const BloomShape shape = shape_;
    const std::uint64_t* const words = words_.data();
    std::array<std::size_t, detail::hash_block_size> firsts;
    std::array<std::uint64_t, detail::hash_block_size> patterns;
    for (std::size_t probe = 0; probe < shape.probes; ++probe) {
      for (std::size_t i = 0; i < hashes.size(); ++i) {
        const std::uint64_t own = detail::low_word(hashes[i]);
        const std::uint64_t hash = probe == 0 ? own : detail::rehash(own, probe);
        firsts[i] = block_words * detail::multiply_wide(hash, shape.blocks).high;
        patterns[i] = hash * 0x9E37'79B9'7F4A'7C15;
        if (hashes.size() > 1) __builtin_prefetch(words + firsts[i], 0, 2);
      }
      for (std::size_t i = 0; i < hashes.size(); ++i) {
        const Words pattern(patterns[i]);
        LODE_UNROLL
        for (std::size_t word = 0; word < block_words; word += Words::size) {
          visit(i, firsts[i] + word,
                simd::shift_left(
                    Words(1), simd::shift_right(pattern, simd::load(&fields[word])) & Words(63)));
        }
      }
    }
  }

  [[gnu::always_inline]] void set_bits(std::span<const HashOf<H>> hashes) {
    for_each_probe(hashes, [words = words_.data()](std::size_t, std::size_t word, Words masks) {
      (simd::load(words + word) | masks).store_unaligned(words + word);
    });
  }

  [[gnu::always_inline]] void test_bits(std::span<const HashOf<H>> hashes,
                                        std::uint8_t* found) const {
    for_each_probe(
        hashes, [found, words = words_.data()](std::size_t key, std::size_t word, Words masks) {
          const bool all_set = simd::to_bits((simd::load(words + word) & masks) == Words(0)) == 0;
          found[key] &= static_cast<std::uint8_t>(all_set);
        });
  }

  using BloomShape = detail::BloomShape;

  H hasher_;
  BloomShape shape_;
  detail::Buffer<std::uint64_t> words_;
};

using BloomFilter = BasicBloomFilter<Xxh3>;

}  // namespace lode::inline LODE_ISA
