// The levels of a KLL sketch. Level h is sorted, and each of its values stands for 2^h inputs.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/hash.hpp>
#include <lode/core/memo.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/serial.hpp>
#include <lode/sketch/detail/kll_ranks.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// As in Apache DataSketches: k (2/3)^depth to the nearest integer, and at least 8.
inline std::size_t kll_capacity(std::size_t k, std::size_t depth) {
  return std::max<std::size_t>(
      8, static_cast<std::size_t>(std::llround(static_cast<double>(k) * std::pow(2.0 / 3, depth))));
}

template <Real T>
class KllLevels {
 public:
  /// Values usually arrive this many at a time.
  static constexpr std::size_t block_size = 256;

  KllLevels(std::size_t k, std::uint64_t seed) : k_(k), coin_(seed) { set_height(1); }

  [[nodiscard]] std::size_t k() const { return k_; }
  [[nodiscard]] std::size_t height() const { return levels_.size(); }
  [[nodiscard]] std::span<const T> level(std::size_t h) const { return levels_[h]; }
  /// A compaction at level h moves any rank by 0 or, with a fair sign, by 2^h. This sums the
  /// squares.
  [[nodiscard]] double rank_variance() const { return rank_variance_; }

  [[nodiscard]] std::size_t heap_bytes() const {
    std::size_t bytes = levels_.capacity() * (sizeof(Level) + sizeof(std::size_t));
    for (const Level& values : levels_) bytes += values.capacity() * sizeof(T);
    return bytes + (ranks_.known() ? ranks_.known()->heap_bytes() : 0);
  }

  [[nodiscard]] const KllRanks<T>& ranks() const {
    return ranks_.recall_or([&] { return KllRanks<T>(levels_); });
  }

  /// `compress` must follow.
  void add_sorted(std::size_t h, std::span<const T> values) {
    if (h >= height()) set_height(h + 1);
    ranks_.forget();
    retained_ += values.size();
    merge_into(levels_[h], values.data(), values.size(), 1);
  }

  void add_levels(const KllLevels& other) {
    k_ = std::min(k_, other.k_);
    set_height(std::max(height(), other.height()));
    for (std::size_t h = 0; h < other.height(); ++h) add_sorted(h, other.levels_[h]);
    rank_variance_ += other.rank_variance_;
  }

  /// Halves the lowest full level for as long as the sketch as a whole is over its capacity.
  void compress() {
    for (std::size_t h = 0; retained_ > total_capacity_;) {
      if (levels_[h].size() < capacities_[h]) {
        ++h;
      } else if (h + 1 == height()) {
        set_height(h + 2);
        halve(std::exchange(h, 0));
      } else {
        halve(h);
      }
    }
  }

  bool operator==(const KllLevels& other) const {
    return k_ == other.k_ && coin_ == other.coin_ && rank_variance_ == other.rank_variance_ &&
           levels_ == other.levels_;
  }

  void write(ByteWriter& out) const {
    out.put(static_cast<std::uint16_t>(k_));
    out.put(coin_);
    out.put(rank_variance_);
    out.put(static_cast<std::uint8_t>(height()));
    for (const Level& values : levels_) out.put_counted<T>(values);
  }

  static KllLevels read(ByteReader& in) {
    const auto k = in.get_within<std::uint16_t>("k", 8, 65'535);
    KllLevels loaded(k, in.get<std::uint64_t>());
    loaded.rank_variance_ = checked_non_negative("saved variance", in.get<double>());
    const std::size_t height = in.get_within<std::uint8_t>("height", 1, 63);
    for (std::size_t h = 0; h < height; ++h) {
      const std::vector<T> values = in.get_counted<T>();
      if (std::ranges::any_of(values, is_nan<T>) || !std::ranges::is_sorted(values)) {
        fail("the saved level ", h, " is not in order");
      }
      loaded.add_sorted(h, values);
    }
    return loaded;
  }

 private:
  using Level = Buffer<T>;

  void set_height(std::size_t height) {
    levels_.resize(height);
    capacities_.resize(height);
    total_capacity_ = 0;
    for (std::size_t h = 0; h < height; ++h) {
      total_capacity_ += capacities_[h] = kll_capacity(k_, height - 1 - h);
    }
  }

  /// Promotes every other value. If their number is odd, the smallest stays.
  void halve(std::size_t h) {
    ranks_.forget();
    Level& values = levels_[h];
    const std::size_t odd = values.size() % 2;
    const std::size_t half = values.size() / 2;
    // The coin takes in the data, or shards with one seed would all err in the same direction.
    coin_ = lode::hash(values[half], Xxh3(coin_));
    merge_into(levels_[h + 1], &values[odd + (coin_ & 1U)], half, 2);
    values.resize(odd);
    // The lowest levels fill again with the next block. The others rarely, so they give up their
    // memory.
    if (values.capacity() > 32 + (block_size >> h)) values.shrink_to_fit();
    retained_ -= half;
    const auto weight = static_cast<double>(std::uint64_t{1} << h);
    rank_variance_ += weight * weight;
  }

  /// Merges from the back, in place and without branches on the values.
  static void merge_into(Level& target, const T* source, std::size_t count, std::size_t stride) {
    std::size_t own = target.size();
    target.reserve(round_up(own + count, 16));
    target.resize(own + count);
    T* const values = target.data();
    while (own > 0 && count > 0) {
      const T ours = values[own - 1];
      const T theirs = source[(count - 1) * stride];
      const auto take_ours = static_cast<std::size_t>(theirs < ours);
      values[own + count - 1] = std::max(ours, theirs);
      own -= take_ours;
      count -= 1 - take_ours;
    }
    for (std::size_t i = 0; i < count; ++i) values[i] = source[i * stride];
  }

  std::size_t k_;
  std::uint64_t coin_;
  double rank_variance_ = 0;
  std::vector<Level> levels_;
  std::vector<std::size_t> capacities_;
  std::size_t total_capacity_ = 0;
  std::size_t retained_ = 0;
  Memo<KllRanks<T>> ranks_;
};

}  // namespace lode::inline LODE_ISA::detail
