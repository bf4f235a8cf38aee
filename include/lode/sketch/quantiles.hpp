// QuantileSketch answers quantiles and ranks of a stream of numbers, from about 3k of them.
//
// Values are sorted a block at a time. A full level passes every other value up, at twice the
// weight. Ranks are exact until that first happens, and then within about 2 / k of the total.
// Inserting is O(log k), amortised. Karnin, Lang and Liberty, "Optimal quantile approximation in
// streams" (2016).
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/estimate.hpp>
#include <lode/core/magnitude.hpp>
#include <lode/core/memo.hpp>
#include <lode/core/save.hpp>
#include <lode/core/simd.hpp>
#include <lode/core/sorting_network.hpp>
#include <lode/sketch/detail/kll_levels.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct QuantileSketchOptions {
  Integer k = 200;  ///< From 8 to 65,535.
  Seed seed = 0;    ///< Sketches with different seeds can be merged.
};

template <class R>
concept NumberStream = std::ranges::input_range<R> && Number<std::ranges::range_value_t<R>>;

template <Real T = double>
class QuantileSketch {
 public:
  QuantileSketch() : QuantileSketch(QuantileSketchOptions{}) {}

  explicit QuantileSketch(const QuantileSketchOptions& options)
      : levels_(detail::checked("k", options.k, 8, 65'535), options.seed) {}

  /// A rank is within `epsilon` of the total, 99 times in 100.
  static QuantileSketch with_error(double epsilon, Seed seed = 0) {
    const double k = std::ceil(2.7 / detail::checked_fraction("epsilon", epsilon));
    return QuantileSketch({.k = detail::to_integer(std::max(k, 8.0)), .seed = seed});
  }

  /// Infinities are values like any other. NaN is an error.
  [[gnu::always_inline]] void insert(T value) {
    require_number(value);
    count_ = detail::checked_total(count_, 1);
    sorted_pending_.forget();
    pending_.push_back(value);
    if (pending_.size() == block_size) flush();
  }

  void insert(T value, Integer weight) {
    require_number(value);
    std::uint64_t rest = detail::checked("weight", weight, 0, detail::largest_total);
    count_ = detail::checked_total(count_, rest);
    if (rest > 0) widen(value, value);
    for (; rest != 0; rest &= rest - 1) {
      levels_.add_sorted(static_cast<std::size_t>(std::countr_zero(rest)), std::span(&value, 1));
    }
    levels_.compress();
  }

  /// Gives the same sketch as inserting the values one by one.
  template <NumberStream Values>
  void insert_all(Values&& values) {
    if constexpr (std::ranges::contiguous_range<Values> &&
                  std::same_as<std::ranges::range_value_t<Values>, T>) {
      std::span<const T> rest(std::ranges::data(values), std::ranges::size(values));
      require_number(detail::largest_magnitude(rest));
      count_ = detail::checked_total(count_, rest.size());
      sorted_pending_.forget();
      while (!rest.empty()) {
        const std::size_t had = pending_.size();
        const std::size_t taken = std::min(rest.size(), block_size - had);
        pending_.resize(had + taken);
        std::copy_n(rest.data(), taken, &pending_[had]);
        rest = rest.subspan(taken);
        if (pending_.size() == block_size) flush();
      }
    } else {
      QuantileSketch updated = *this;
      for (const auto value : values) updated.insert(static_cast<T>(value));
      *this = std::move(updated);
    }
  }

  /// Makes this the sketch of both streams, at the lower k.
  void merge(const QuantileSketch& other) {
    if (&other == this) return merge(QuantileSketch(other));
    const std::uint64_t total = detail::checked_total(count_, other.count_);
    widen(other.lowest_, other.highest_);
    levels_.add_levels(other.levels_);
    insert_all(other.pending_);
    levels_.compress();
    count_ = total;
  }

  /// The smallest value that at least this share of the stream does not exceed.
  [[nodiscard]] T quantile(double share) const {
    require_values();
    detail::checked_probability("share", share);
    if (share == 0 || share == 1) return share == 0 ? min() : max();
    // The product may round to either side of a whole rank.
    auto rank = static_cast<std::uint64_t>(share * static_cast<double>(count_));
    if (share_of(rank) < share) ++rank;
    return levels_.ranks().value_at(std::min(rank, count_), pending_in_order());
  }

  template <NumberStream Shares>
  [[nodiscard]] std::vector<T> quantiles(Shares&& shares) const {
    require_values();
    std::vector<T> values;
    if constexpr (std::ranges::sized_range<Shares>) values.reserve(std::ranges::size(shares));
    for (const auto share : shares) values.push_back(quantile(share));
    return values;
  }

  [[nodiscard]] Estimate quantile_estimate(double share,
                                           double confidence = default_confidence) const {
    const double error = rank_error(confidence);
    return {quantile(share), quantile(std::max(share - error, 0.0)),
            quantile(std::min(share + error, 1.0))};
  }

  /// The share of the stream that is at most `value`.
  [[nodiscard]] Estimate rank(T value, double confidence = default_confidence) const {
    const double share = share_up_to(value);
    const bool certain = (share == 0 && value < min()) || (share == 1 && value >= max());
    const double error = certain ? 0 : rank_error(confidence);
    return {share, std::max(share - error, 0.0), std::min(share + error, 1.0)};
  }

  /// The rank of each of the ascending `edges`, and then 1.
  template <NumberStream Edges>
  [[nodiscard]] std::vector<double> cdf(Edges&& edges) const {
    require_values();
    std::vector<double> shares;
    T previous = std::numeric_limits<T>::lowest();
    for (const auto given : edges) {
      const auto edge = static_cast<T>(given);
      if (!shares.empty() && edge < previous) {
        detail::fail("edges has ", edge, " after ", previous, "; expected ascending values");
      }
      shares.push_back(share_up_to(previous = edge));
    }
    shares.push_back(1);
    return shares;
  }

  /// The shares up to the first edge, between each two, and above the last. Bins hold their upper
  /// edge.
  template <NumberStream Edges>
  [[nodiscard]] std::vector<double> histogram(Edges&& edges) const {
    std::vector<double> shares = cdf(edges);
    for (std::size_t i = shares.size() - 1; i > 0; --i) shares[i] -= shares[i - 1];
    return shares;
  }

  /// How far off one rank may be, as a share of the total. 0 while the sketch is exact.
  [[nodiscard]] double rank_error(double confidence = default_confidence) const {
    return detail::normal_half_width(confidence) * std::sqrt(levels_.rank_variance()) /
           static_cast<double>(std::max<std::uint64_t>(count_, 1));
  }

  [[nodiscard]] T min() const { return extreme(lowest_, simd::Minimum{}); }
  [[nodiscard]] T max() const { return extreme(highest_, simd::Maximum{}); }
  [[nodiscard]] std::size_t k() const { return levels_.k(); }
  [[nodiscard]] std::uint64_t total() const { return count_; }
  [[nodiscard]] bool empty() const { return count_ == 0; }
  [[nodiscard]] std::size_t memory_bytes() const {
    const auto* const sorted = sorted_pending_.known();
    return sizeof *this + (pending_.capacity() + (sorted ? sorted->capacity() : 0)) * sizeof(T) +
           levels_.heap_bytes();
  }

  bool operator==(const QuantileSketch&) const = default;

  static SavedType saved_type() { return {.kind = "kll", .scalar = detail::scalar_name<T>}; }

  void write(ByteWriter& out) const {
    levels_.write(out);
    out.put(lowest_);
    out.put(highest_);
    out.put_counted<T>(pending_);
  }

  static QuantileSketch read(ByteReader& in, std::uint16_t /*version*/) {
    QuantileSketch sketch;
    sketch.levels_ = detail::KllLevels<T>::read(in);
    for (std::size_t h = 0; h < sketch.levels_.height(); ++h) {
      const std::size_t size =
          detail::checked("saved level size", Integer(sketch.levels_.level(h).size()), 0,
                          detail::largest_total >> h);
      sketch.count_ = detail::checked_total(sketch.count_, size << h);
    }
    require_number(sketch.lowest_ = in.get<T>());
    require_number(sketch.highest_ = in.get<T>());
    sketch.insert_all(in.get_counted<T>());
    return sketch;
  }

 private:
  static constexpr std::size_t block_size = detail::KllLevels<T>::block_size;

  static void require_number(T value) {
    if (detail::is_nan(value)) detail::fail("a value is NaN; expected a number");
  }

  void require_values() const {
    if (empty()) detail::fail("the sketch is empty; expected at least one value");
  }

  void widen(T low, T high) {
    lowest_ = std::min(lowest_, low);
    highest_ = std::max(highest_, high);
  }

  template <class Extreme>
  [[nodiscard]] T extreme(T of_levels, Extreme pick) const {
    require_values();
    return pending_.empty() ? of_levels : pick(of_levels, simd::extreme_of<T>(pending_, pick));
  }

  [[gnu::noinline]] void flush() {
    detail::sort_block<T>(pending_);
    widen(pending_.front(), pending_.back());
    levels_.add_sorted(0, pending_);
    levels_.compress();
    pending_.clear();
  }

  [[nodiscard]] double share_up_to(T value) const {
    require_values();
    require_number(value);
    const auto weight = static_cast<std::uint64_t>(
        std::ranges::count_if(pending_, [&](T other) { return other <= value; }));
    return share_of(weight + levels_.ranks().weight_up_to(value));
  }

  [[nodiscard]] double share_of(std::uint64_t weight) const {
    return static_cast<double>(weight) / static_cast<double>(count_);
  }

  [[nodiscard]] std::span<const T> pending_in_order() const {
    return sorted_pending_.recall_or([&] {
      detail::Buffer<T> block(std::bit_ceil(std::max(pending_.size(), simd::lanes<T>)),
                              detail::infinity<T>());
      std::ranges::copy(pending_, block.begin());
      detail::sort_block<T>(block);
      block.resize(pending_.size());
      return block;
    });
  }

  detail::KllLevels<T> levels_;
  detail::Buffer<T> pending_;  ///< The unsorted start of the next block.
  detail::Memo<detail::Buffer<T>> sorted_pending_;
  std::uint64_t count_ = 0;
  T lowest_ = detail::infinity<T>();  ///< Of all but the pending values.
  T highest_ = -detail::infinity<T>();
};

}  // namespace lode::inline LODE_ISA
