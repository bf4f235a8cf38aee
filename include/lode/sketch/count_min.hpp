// Count-Min answers how often any key occurred, and never too low.
//
// A key adds to one counter in each of `depth` rows, and its estimate is the least of them. That is
// too high by more than e / width of the total with probability at most exp(-depth). Inserting is
// O(depth). Cormode and Muthukrishnan, "An improved data stream summary" (2005).
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/estimate.hpp>
#include <lode/core/hash.hpp>
#include <lode/core/hash_blocks.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/random.hpp>
#include <lode/core/save.hpp>
#include <lode/core/stream.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numbers>
#include <span>
#include <string>
#include <vector>

namespace lode::inline LODE_ISA {

struct CountMinOptions {
  Integer width = 4096;
  Integer depth = 5;  ///< At most 32.
  Seed seed = 0;
};

template <Hasher H>
class BasicCountMin {
 public:
  BasicCountMin() : BasicCountMin(CountMinOptions{}) {}

  explicit BasicCountMin(const CountMinOptions& options)
      : hasher_(options.seed),
        width_(detail::checked("width", options.width, 1)),
        factors_(detail::checked("depth", options.depth, 1, 32)) {
    detail::require_memory("the counters", 8 * static_cast<double>(width_ * depth()));
    counters_.assign(width_ * depth(), 0);
    Random random;
    for (std::uint64_t& factor : factors_) factor = random.bits() | 1U;
  }

  /// A count is too high by more than `epsilon` of the total with probability at most `delta`.
  static BasicCountMin with_error(double epsilon, double delta = 0.01, Seed seed = 0) {
    const double width = std::ceil(std::numbers::e / detail::checked_fraction("epsilon", epsilon));
    const double depth = std::ceil(-std::log(detail::checked_fraction("delta", delta)));
    return BasicCountMin(
        {.width = detail::to_integer(width), .depth = detail::to_integer(depth), .seed = seed});
  }

  /// `count` may not be negative; CountSketch takes deletions.
  template <Hashable Key>
  [[gnu::always_inline]] void insert(const Key& key, Integer count = 1) {
    const std::uint64_t weight = detail::checked("count", count, 0, detail::largest_total);
    total_ = detail::checked_total(total_, weight);
    const HashOf<H> hash = lode::hash(key, hasher_);
    add(std::span(&hash, 1), weight);
  }

  template <KeyStream Keys>
  void insert_all(Keys&& keys) {
    if constexpr (std::ranges::sized_range<Keys>) {
      detail::checked_total(total_, std::ranges::size(keys));
    }
    // A long block uses each row many times while it is in the nearest cache.
    detail::for_each_hash_block<8 * detail::hash_block_size>(
        keys, hasher_, [&](std::span<const HashOf<H>> hashes) {
          total_ = detail::checked_total(total_, hashes.size());
          add(hashes, 1);
        });
  }

  void merge(const BasicCountMin& other) {
    detail::require_same("seeds", seed(), other.seed());
    detail::require_same("widths", width_, other.width_);
    detail::require_same("depths", depth(), other.depth());
    total_ = detail::checked_total(total_, other.total_);
    simd::combine<std::uint64_t>(counters_, other.counters_, std::plus{});
  }

  /// The value is also a certain upper bound.
  template <Hashable Key>
  [[nodiscard]] Estimate estimate(const Key& key, double confidence = default_confidence) const {
    const double odds = detail::checked_fraction("confidence", confidence) / (1 - confidence);
    const std::size_t decoys = detail::round_up(static_cast<std::size_t>(std::ceil(odds)), 8);
    const std::uint64_t hash = detail::low_word(lode::hash(key, hasher_));
    const auto least = static_cast<double>(least_counter(hash));
    const double mean_noise = static_cast<double>(total_) / static_cast<double>(width_);
    // Too narrow a sketch has no room for decoys, and falls back on Markov's inequality.
    const double noise =
        decoys < width_ / 2
            ? static_cast<double>(worst_decoy(hash, decoys))
            : std::floor(mean_noise * std::pow(1 - confidence, -1 / static_cast<double>(depth())));
    return {least, std::max(least - noise, 0.0), least};
  }

  /// The value of `estimate` alone, as an exact integer.
  template <Hashable Key>
  [[nodiscard]] std::uint64_t count(const Key& key) const {
    return least_counter(detail::low_word(lode::hash(key, hasher_)));
  }

  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] std::size_t depth() const { return factors_.size(); }
  [[nodiscard]] std::uint64_t seed() const { return hasher_.seed(); }
  [[nodiscard]] std::uint64_t total() const { return total_; }
  [[nodiscard]] bool empty() const { return total_ == 0; }
  [[nodiscard]] std::size_t memory_bytes() const {
    return sizeof *this + 8 * (counters_.size() + depth());
  }

  bool operator==(const BasicCountMin& other) const {
    return seed() == other.seed() && width_ == other.width_ && counters_ == other.counters_;
  }

  static SavedType saved_type() { return {.kind = "count-min", .hasher = std::string(H::name)}; }

  void write(ByteWriter& out) const {
    for (const std::uint64_t field : {seed(), std::uint64_t{width_}, std::uint64_t{depth()}}) {
      out.put(field);
    }
    out.put_all<std::uint64_t>(counters_);
  }

  static BasicCountMin read(ByteReader& in, std::uint16_t /*version*/) {
    const auto seed = in.get<std::uint64_t>();
    const auto width = in.get_within<std::uint64_t>("width", 1, detail::largest_count);
    const auto depth = in.get_within<std::uint64_t>("depth", 1, 32);
    BasicCountMin sketch({.width = 1, .depth = depth, .seed = seed});
    sketch.width_ = width;
    sketch.counters_ = in.get_all<std::uint64_t, detail::Buffer<std::uint64_t>>(width * depth);
    for (std::size_t j = 0; j < width; ++j) {
      sketch.total_ = detail::checked_total(sketch.total_, sketch.counters_[j]);
    }
    return sketch;
  }

 private:
  static std::size_t column(std::uint64_t hash, std::uint64_t factor, std::size_t width) {
    return detail::multiply_wide(hash * factor, width).high;
  }

  [[gnu::always_inline]] void add(std::span<const HashOf<H>> hashes, std::uint64_t weight) {
    const std::size_t width = width_;
    const auto add_at = [&](auto column_of) __attribute__((always_inline)) {
      std::uint64_t* row = counters_.data();
      for (const std::uint64_t factor : factors_) {
        LODE_UNROLL
        for (const HashOf<H> hash : hashes)
          row[column_of(detail::low_word(hash), factor)] += weight;
        row += width;
      }
    };
    // Multiplications are the limit, and for a power of two a shift gives the same column.
    if (hashes.size() > 1 && width > 1 && std::has_single_bit(width)) {
      add_at([shift = std::countl_zero(width - 1)](std::uint64_t hash, std::uint64_t factor) {
        return hash * factor >> shift;
      });
    } else {
      add_at([width](std::uint64_t hash, std::uint64_t factor) {
        return column(hash, factor, width);
      });
    }
  }

  [[nodiscard]] std::uint64_t least_counter(std::uint64_t hash) const {
    std::uint64_t least = total_;
    for (std::size_t row = 0; row < depth(); ++row) {
      least = std::min(least, counters_[row * width_ + column(hash, factors_[row], width_)]);
    }
    return least;
  }

  /// The counters beside a key's own are those of absent keys, and their noise is distributed like
  /// its own (Ting 2018). The worst of n such decoys bounds it with probability n / (n + 1).
  [[nodiscard]] std::uint64_t worst_decoy(std::uint64_t hash, std::size_t decoys) const {
    using Counts = simd::Batch<std::uint64_t>;
    Counts worst(0);
    for (std::size_t offset = 1; offset <= decoys; offset += Counts::size) {
      Counts least(total_);
      for (std::size_t row = 0; row < depth(); ++row) {
        // In the right half of a row, the decoys lie to the left.
        const std::size_t own = column(hash, factors_[row], width_);
        const std::size_t first = own < width_ / 2 ? own + offset : own + offset - decoys - 1;
        least = xsimd::min(least, simd::load(&counters_[row * width_ + first]));
      }
      worst = xsimd::max(worst, least);
    }
    return std::ranges::max(simd::to_array(worst));
  }

  H hasher_;
  std::size_t width_;
  std::vector<std::uint64_t> factors_;
  detail::Buffer<std::uint64_t> counters_;
  std::uint64_t total_ = 0;  ///< No counter exceeds it, so none can wrap.
};

using CountMin = BasicCountMin<Xxh3>;

}  // namespace lode::inline LODE_ISA
