// MinHash gives the overlap of two sets: the share of their slots with the same least hash.
//
// In each round a key throws one dart at a random slot, and earlier rounds beat later ones. Rounds
// stop once no slot could improve, so n keys cost O(n + slots log slots), and the variance is at
// most that of one hash a slot, on small sets too. Dahlgaard, Knudsen and Thorup, "Fast similarity
// sketching" (2017).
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
#include <lode/core/stream.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace lode::inline LODE_ISA {

struct MinHashOptions {
  Integer slots = 128;  ///< From 2 to 16,384.
  Seed seed = 0;
};

template <Hasher H>
class BasicMinHash {
 public:
  BasicMinHash() : BasicMinHash(MinHashOptions{}) {}

  explicit BasicMinHash(const MinHashOptions& options)
      : hasher_(options.seed),
        minima_(detail::checked("slots", options.slots, 2, 16'384), unfilled),
        last_round_(2 * slots() - 1) {}

  /// The standard error of a Jaccard similarity is at most `error`.
  static BasicMinHash with_error(double error, Seed seed = 0) {
    const double slots = std::ceil(0.25 / std::pow(detail::checked_fraction("error", error), 2));
    return BasicMinHash({.slots = detail::to_integer(std::max(slots, 2.0)), .seed = seed});
  }

  template <Hashable Key>
  [[gnu::always_inline]] void insert(const Key& key) {
    const HashOf<H> hash = lode::hash(key, hasher_);
    throw_darts(std::span(&hash, 1));
  }

  /// Gives the same sketch as inserting the keys one by one, and on small sets much faster.
  template <KeyStream Keys>
  void insert_all(Keys&& keys) {
    detail::for_each_hash_block(keys, hasher_, [&](std::span<const HashOf<H>> hashes) {
      if (!hashes.empty()) throw_darts(hashes);
    });
  }

  /// Makes this the sketch of the union.
  void merge(const BasicMinHash& other) {
    require_comparable(other);
    simd::combine<std::uint64_t>(minima_, other.minima_, simd::Minimum{});
  }

  /// The number of distinct keys, with a relative standard error of about 1 / sqrt(slots).
  [[nodiscard]] Estimate estimate(double confidence = default_confidence) const {
    // Counted in rounds, a slot's minimum is exponential with rate keys / slots, until the random
    // rounds end.
    const auto random_rounds = static_cast<double>(slots());
    double waited = 0;
    double hits = 0;
    for (const std::uint64_t minimum : minima_) {
      const double rounds = std::ldexp(static_cast<double>(minimum) + 0.5, -round_shift);
      waited += std::min(rounds, random_rounds);
      hits += rounds < random_rounds ? 1 : 0;
    }
    if (empty()) return detail::estimate_count_around(0, 0, 0, confidence);
    return detail::estimate_count_around((hits - 1) * random_rounds / waited,
                                         1 / std::max(hits - 1, 1.0), 1, confidence);
  }

  void require_comparable(const BasicMinHash& other) const {
    detail::require_same("seeds", seed(), other.seed());
    detail::require_same("slot counts", slots(), other.slots());
  }

  [[nodiscard]] std::size_t slots() const { return minima_.size(); }
  [[nodiscard]] std::span<const std::uint64_t> minima() const { return minima_; }
  [[nodiscard]] std::uint64_t seed() const { return hasher_.seed(); }
  [[nodiscard]] bool empty() const { return minima_[0] == unfilled; }
  [[nodiscard]] std::size_t memory_bytes() const { return sizeof *this + 8 * slots(); }

  bool operator==(const BasicMinHash& other) const {
    return seed() == other.seed() && minima_ == other.minima_;
  }

  static SavedType saved_type() { return {.kind = "minhash", .hasher = std::string(H::name)}; }

  void write(ByteWriter& out) const {
    out.put(seed());
    out.put_counted<std::uint64_t>(minima_);
  }

  static BasicMinHash read(ByteReader& in, std::uint16_t /*version*/) {
    const auto seed = in.get<std::uint64_t>();
    const auto minima = in.get_counted<std::uint64_t>();
    BasicMinHash sketch({.slots = minima.size(), .seed = seed});
    std::ranges::copy(minima, sketch.minima_.begin());
    return sketch;
  }

 private:
  /// A minimum is its round, above a random fraction.
  static constexpr int round_shift = 48;
  static constexpr std::uint64_t unfilled = ~std::uint64_t{0};

  [[gnu::always_inline]] void throw_darts(std::span<const HashOf<H>> hashes) {
    std::uint64_t* const minima = minima_.data();
    const std::size_t count = slots();
    for (std::size_t round = 0; round <= last_round_; ++round) {
      for (const HashOf<H> hash : hashes) {
        const auto [fraction, random_slot] =
            detail::multiply_wide(detail::rehash(detail::low_word(hash), round), count);
        // After as many random rounds as slots, one round for each slot makes sure that all are
        // filled.
        const std::size_t slot = round < count ? random_slot : round - count;
        minima[slot] =
            std::min(minima[slot], round << round_shift | fraction >> (64 - round_shift));
      }
      if (last_round_ == 0) return;
      darts_since_scan_ += hashes.size();
      if (darts_since_scan_ >= count) {
        darts_since_scan_ = 0;
        last_round_ = std::min(
            last_round_, simd::extreme_of<std::uint64_t>(minima_, simd::Maximum{}) >> round_shift);
      }
    }
  }

  H hasher_;
  std::vector<std::uint64_t> minima_;
  std::uint64_t last_round_;  ///< No slot's minimum is from a later round.
  std::size_t darts_since_scan_ = 0;
};

using MinHash = BasicMinHash<Xxh3>;

namespace detail {

/// Of the slots whose least key in the union is in `a`: how many there are, and how many have it in
/// `b` too.
struct SlotComparison {
  std::size_t in_first = 0;
  std::size_t in_both = 0;
};

template <Hasher H>
SlotComparison compare_slots(const BasicMinHash<H>& a, const BasicMinHash<H>& b) {
  using Words = simd::Batch<std::uint64_t>;
  a.require_comparable(b);
  const std::span<const std::uint64_t> first = a.minima();
  const std::span<const std::uint64_t> second = b.minima();
  SlotComparison counts;
  std::size_t i = 0;
  for (; i + Words::size <= first.size(); i += Words::size) {
    counts.in_first += simd::count(simd::load(&first[i]) <= simd::load(&second[i]));
    counts.in_both += simd::count(simd::load(&first[i]) == simd::load(&second[i]));
  }
  for (; i < first.size(); ++i) {
    counts.in_first += first[i] <= second[i] ? 1U : 0U;
    counts.in_both += first[i] == second[i] ? 1U : 0U;
  }
  return counts;
}

}  // namespace detail

/// |A and B| / |A or B|. Two empty sets have none, which is an error.
template <Hasher H>
Estimate jaccard(const BasicMinHash<H>& a, const BasicMinHash<H>& b,
                 double confidence = default_confidence) {
  const std::size_t matches = detail::compare_slots(a, b).in_both;
  if (a.empty() && b.empty()) {
    detail::fail("both sketches are empty; expected a key in at least one");
  }
  return a.empty() || b.empty() ? Estimate{}
                                : detail::estimate_share(matches, a.slots(), confidence);
}

/// |A and B| / |A|. The bounds widen, up to 0 and 1, as A gets much smaller than B.
template <Hasher H>
Estimate containment(const BasicMinHash<H>& a, const BasicMinHash<H>& b,
                     double confidence = default_confidence) {
  const detail::SlotComparison counts = detail::compare_slots(a, b);
  if (a.empty()) detail::fail("the first sketch is empty; expected a key in it");
  return b.empty() ? Estimate{}
                   : detail::estimate_share(counts.in_both, counts.in_first, confidence);
}

}  // namespace lode::inline LODE_ISA
