// LshIndex finds the MinHash sketches that resemble a query, and groups near-duplicates.
//
// The slots are cut into bands, and sketches that agree on a whole band are candidates. Each is
// then scored on all slots. A query costs O(slots) for each candidate, whatever the size of the
// index. Indyk and Motwani (1998); Leskovec, Rajaraman and Ullman, "Mining of massive datasets",
// chapter 3.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/estimate.hpp>
#include <lode/core/hash.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/save.hpp>
#include <lode/core/simd.hpp>
#include <lode/core/union_find.hpp>
#include <lode/sketch/detail/band_table.hpp>
#include <lode/sketch/minhash.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct LshOptions {
  double threshold = 0.8;  ///< The Jaccard similarity that makes a match.
  /// The most often that a pair at the threshold may share no band.
  double miss_probability = 0.01;
  Integer slots = 128;  ///< As in the sketches.
  Seed seed = 0;        ///< As in the sketches.
};

struct LshMatch {
  std::size_t id = 0;
  Estimate similarity;
};

template <Hasher H>
class BasicLshIndex {
 public:
  BasicLshIndex() : BasicLshIndex(LshOptions{}) {}

  /// Takes the longest bands that are missed rarely enough, as those give the fewest false
  /// candidates.
  explicit BasicLshIndex(const LshOptions& options)
      : BasicLshIndex(options.threshold, options.slots, options.seed) {
    detail::checked_fraction("miss_probability", options.miss_probability);
    for (band_slots_ = slots_; miss_probability(threshold_) > options.miss_probability;
         --band_slots_) {
      if (band_slots_ == 1) {
        detail::fail("a pair at threshold ", threshold_, " is missed with probability ",
                     miss_probability(threshold_), " or more; expected more slots than ", slots_);
      }
    }
    tables_.resize(bands());
  }

  /// Returns the sketch's id: 0, 1, 2, ... An empty sketch gets one too, and matches nothing.
  std::size_t insert(const BasicMinHash<H>& sketch) {
    append(signature_of(sketch));
    return size() - 1;
  }

  template <std::ranges::forward_range Sketches>
    requires std::same_as<std::ranges::range_value_t<Sketches>, BasicMinHash<H>>
  void insert_all(const Sketches& sketches) {
    for (const BasicMinHash<H>& sketch : sketches) {
      require_comparable(sketch.seed(), sketch.slots());
    }
    for (const BasicMinHash<H>& sketch : sketches) insert(sketch);
  }

  /// Appends the other index's sketches, whose ids then follow this one's.
  void merge(const BasicLshIndex& other) {
    require_comparable(other.seed_, other.slots_);
    for (std::size_t id = 0, count = other.size(); id < count; ++id) {
      append({other.signature(id).begin(), other.signature(id).end()});
    }
  }

  /// The sketches whose estimated similarity reaches the threshold, the most similar first.
  [[nodiscard]] std::vector<LshMatch> query(const BasicMinHash<H>& sketch,
                                            double confidence = default_confidence) const {
    const Signature wanted = signature_of(sketch);
    std::vector<std::uint32_t> candidates;
    for (std::size_t band = 0; band < bands(); ++band) {
      tables_[band].for_each_with(band_key(wanted, band),
                                  [&](std::uint32_t id) { candidates.push_back(id); });
    }
    std::ranges::sort(candidates);
    candidates.erase(std::ranges::unique(candidates).begin(), candidates.end());
    std::vector<LshMatch> matches;
    for (const std::uint32_t id : candidates) {
      const std::size_t equal = equal_slots(wanted, signature(id));
      if (reaches_threshold(equal)) {
        matches.push_back({id, detail::estimate_share(equal, slots_, confidence)});
      }
    }
    std::ranges::sort(matches, {}, [](const LshMatch& match) {
      return std::pair(-match.similarity.value, match.id);
    });
    return matches;
  }

  [[nodiscard]] Estimate similarity(Integer a, Integer b,
                                    double confidence = default_confidence) const {
    const auto first = signature(detail::checked("id", a, 0, Integer(size()) - 1));
    const auto second = signature(detail::checked("id", b, 0, Integer(size()) - 1));
    if (first[0] == 0 && second[0] == 0) return detail::estimate_share(0, 0, confidence);
    return first[0] == 0 || second[0] == 0
               ? Estimate{}
               : detail::estimate_share(equal_slots(first, second), slots_, confidence);
  }

  /// For each id, the lowest id that a chain of matches connects it to.
  [[nodiscard]] std::vector<std::size_t> groups() const {
    detail::UnionFind sets(size());
    std::vector<bool> is_copy(size());
    for (const detail::BandTable& table : tables_) {
      table.for_each_bucket(
          [&](std::span<const std::uint32_t> ids) { join_matches(ids, sets, is_copy); });
    }
    std::vector<std::size_t> lowest(size());
    for (std::uint32_t id = 0; id < lowest.size(); ++id) lowest[id] = sets.root(id);
    return lowest;
  }

  /// How often a pair of this similarity shares no band.
  [[nodiscard]] double miss_probability(double similarity) const {
    return std::pow(1 - std::pow(similarity, band_slots_), bands());
  }

  [[nodiscard]] std::size_t size() const { return signatures_.size() / slots_; }
  [[nodiscard]] bool empty() const { return signatures_.empty(); }
  [[nodiscard]] std::size_t bands() const { return slots_ / band_slots_; }
  [[nodiscard]] std::size_t band_slots() const { return band_slots_; }
  [[nodiscard]] double threshold() const { return threshold_; }

  [[nodiscard]] std::size_t memory_bytes() const {
    std::size_t bytes = sizeof *this + 2 * signatures_.capacity();
    for (const detail::BandTable& table : tables_) bytes += table.heap_bytes();
    return bytes;
  }

  static SavedType saved_type() { return {.kind = "lsh-index", .hasher = std::string(H::name)}; }

  void write(ByteWriter& out) const {
    out.put(threshold_);
    for (const std::uint64_t field :
         {std::uint64_t{slots_}, seed_, std::uint64_t{band_slots_}, std::uint64_t{size()}}) {
      out.put(field);
    }
    out.put_all<std::uint16_t>(signatures_);
  }

  static BasicLshIndex read(ByteReader& in, std::uint16_t /*version*/) {
    BasicLshIndex index{in.get<double>(), in.get<std::uint64_t>(), in.get<std::uint64_t>()};
    index.band_slots_ = in.get_within<std::uint64_t>("band length", 1, Integer(index.slots_));
    index.tables_.resize(index.bands());
    for (auto left = in.get<std::uint64_t>(); left > 0; --left) {
      index.append(in.get_all<std::uint16_t>(index.slots_));
    }
    return index;
  }

 private:
  /// 16 bits of each slot. Only that of an empty sketch starts with 0.
  using Signature = std::vector<std::uint16_t>;
  using SignatureView = std::span<const std::uint16_t>;

  BasicLshIndex(double threshold, Integer slots, std::uint64_t seed)
      : threshold_(threshold == 1 ? 1 : detail::checked_fraction("threshold", threshold)),
        slots_(detail::checked("slots", slots, 2, 16'384)),
        seed_(seed) {}

  void require_comparable(std::uint64_t seed, std::size_t slots) const {
    detail::require_same("seeds", seed_, seed);
    detail::require_same("slot counts", slots_, slots);
  }

  [[nodiscard]] SignatureView signature(std::size_t id) const {
    return {&signatures_[id * slots_], slots_};
  }

  [[nodiscard]] Signature signature_of(const BasicMinHash<H>& sketch) const {
    require_comparable(sketch.seed(), sketch.slots());
    Signature bits(slots_);
    if (sketch.empty()) return bits;
    std::ranges::transform(sketch.minima(), bits.begin(), [](std::uint64_t minimum) {
      return static_cast<std::uint16_t>(minimum);
    });
    bits[0] |= 1U;
    return bits;
  }

  [[nodiscard]] std::uint32_t band_key(SignatureView bits, std::size_t band) const {
    if (bits[0] == 0) return detail::BandTable::no_key;
    return static_cast<std::uint32_t>(
               lode::hash(std::as_bytes(bits.subspan(band * band_slots_, band_slots_)))) |
           1U << 31U;
  }

  void append(const Signature& bits) {
    detail::checked("the number of sketches", Integer(size() + 1), 1);
    signatures_.resize(signatures_.size() + slots_);
    std::ranges::copy(bits, signatures_.end() - std::ssize(bits));
    for (std::size_t band = 0; band < bands(); ++band) tables_[band].prefetch(band_key(bits, band));
    for (std::size_t band = 0; band < bands(); ++band) tables_[band].append(band_key(bits, band));
  }

  static std::size_t equal_slots(SignatureView a, SignatureView b) {
    using Batch = simd::Batch<std::uint16_t>;
    Batch in_lanes(0);
    std::size_t i = 0;
    for (; i + Batch::size <= a.size(); i += Batch::size) {
      in_lanes += simd::select(simd::load(&a[i]) == simd::load(&b[i]), Batch(1), Batch(0));
    }
    std::uint16_t equal = 0;
    for (const std::uint16_t count : simd::to_array(in_lanes)) {
      equal = static_cast<std::uint16_t>(equal + count);
    }
    for (; i < a.size(); ++i) equal = static_cast<std::uint16_t>(equal + (a[i] == b[i] ? 1 : 0));
    return equal;
  }

  [[nodiscard]] bool reaches_threshold(std::size_t equal) const {
    return static_cast<double>(equal) / static_cast<double>(slots_) >= threshold_;
  }

  /// A member is compared with each other set in the bucket up to its first match there, and exact
  /// copies drop out. Its effort is capped, or text with a shared template would take quadratic
  /// time.
  void join_matches(std::span<const std::uint32_t> bucket, detail::UnionFind& sets,
                    std::vector<bool>& is_copy) const {
    std::vector<std::vector<std::uint32_t>> seen;
    for (const std::uint32_t id : bucket) {
      std::vector<std::uint32_t>* own = nullptr;
      int effort = 0;
      const auto is_in = [&](const std::vector<std::uint32_t>& set) {
        if (sets.root(set[0]) == sets.root(id)) return true;
        for (auto other = set.rbegin(); other != set.rend() && ++effort <= most_comparisons;
             ++other) {
          const std::size_t equal = equal_slots(signature(id), signature(*other));
          if (equal == slots_) is_copy[id] = true;
          if (reaches_threshold(equal)) return true;
        }
        return false;
      };
      for (auto set = seen.rbegin();
           set != seen.rend() && !is_copy[id] && ++effort <= most_comparisons; ++set) {
        if (!is_in(*set)) continue;
        sets.unite(set->front(), id);
        own = &*set;
      }
      if (!is_copy[id]) (own == nullptr ? seen.emplace_back() : *own).push_back(id);
    }
  }

  static constexpr int most_comparisons = 128;

  double threshold_;
  std::size_t slots_;
  std::uint64_t seed_;
  std::size_t band_slots_ = 1;
  detail::Buffer<std::uint16_t> signatures_;
  std::vector<detail::BandTable> tables_;
};

using LshIndex = BasicLshIndex<Xxh3>;

}  // namespace lode::inline LODE_ISA
