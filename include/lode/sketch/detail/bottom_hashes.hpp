// The smallest hashes that occurred often enough. Rarer ones below them are kept with their counts,
// so that the result is the same in any order and after any merges.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/serial.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class BottomHashes {
 public:
  BottomHashes(std::size_t size, std::uint32_t min_copies) : size_(size), min_copies_(min_copies) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::uint32_t min_copies() const { return min_copies_; }
  /// No larger hash can be among the smallest.
  [[nodiscard]] std::uint64_t limit() const { return limit_; }
  [[nodiscard]] std::size_t heap_bytes() const {
    return 8 * (hashes_.capacity() + pending_.capacity()) + 4 * copies_.capacity();
  }

  void add(std::span<const std::uint64_t> hashes) {
    pending_.insert(pending_.end(), hashes.begin(), hashes.end());
    if (pending_.size() >= std::max(size_, hashes_.size()) / 2) settle();
  }

  /// Makes later reads cheap, if that costs little beside the `work` just done.
  void settle_after(std::size_t work) {
    if (work >= 4 * hashes_.size()) settle();
  }

  void merge(const BottomHashes& other) {
    size_ = std::min(size_, other.size_);
    absorb(other.hashes_, [&](std::size_t i) { return other.copies_[i]; });
    add(other.pending_);
    settle();
  }

  /// The smallest hashes, ascending.
  [[nodiscard]] std::vector<std::uint64_t> smallest() const {
    if (!pending_.empty()) return settled().smallest();
    if (min_copies_ == 1) return hashes_;
    std::vector<std::uint64_t> frequent;
    for (std::size_t i = 0; i < hashes_.size(); ++i) {
      if (copies_[i] == min_copies_) frequent.push_back(hashes_[i]);
    }
    return frequent;
  }

  bool operator==(const BottomHashes& other) const {
    if (!pending_.empty() || !other.pending_.empty()) return settled() == other.settled();
    return size_ == other.size_ && min_copies_ == other.min_copies_ && hashes_ == other.hashes_ &&
           copies_ == other.copies_;
  }

  void write(ByteWriter& out) const {
    if (!pending_.empty()) return settled().write(out);
    out.put_counted<std::uint64_t>(hashes_);
    if (min_copies_ > 1) out.put_all<std::uint32_t>(copies_);
  }

  void read(ByteReader& in) {
    const auto hashes = in.get_counted<std::uint64_t>();
    const auto copies = in.get_all<std::uint32_t>(min_copies_ > 1 ? hashes.size() : 0);
    if (!std::ranges::is_sorted(hashes)) fail("the saved hashes are not in order");
    absorb(hashes, [&](std::size_t i) { return copies.empty() ? 1 : copies[i]; });
  }

 private:
  [[nodiscard]] BottomHashes settled() const {
    BottomHashes copy = *this;
    copy.settle();
    return copy;
  }

  void settle() {
    if (pending_.empty()) return;
    sort_uniform(pending_);
    absorb(pending_, [](std::size_t) { return 1U; });
    pending_.clear();
  }

  /// Hashes are spread evenly, so one pass into buckets by value leaves little to sort.
  static void sort_uniform(std::vector<std::uint64_t>& hashes) {
    const std::size_t buckets = std::bit_ceil(hashes.size() + 1);
    const int shift =
        std::max(0, std::countl_zero(buckets - 1) - std::countl_zero(std::ranges::max(hashes)));
    std::vector<std::size_t> ends(buckets + 1);
    for (const std::uint64_t hash : hashes) ++ends[(hash >> shift) + 1];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<std::uint64_t> sorted(hashes.size());
    for (const std::uint64_t hash : hashes) sorted[ends[hash >> shift]++] = hash;
    for (std::size_t i = 1; i < sorted.size(); ++i) {
      if (sorted[i] >= sorted[i - 1]) continue;
      const std::size_t bucket = sorted[i] >> shift;
      std::sort(sorted.data() + (bucket == 0 ? 0 : ends[bucket - 1]), sorted.data() + ends[bucket]);
    }
    hashes.swap(sorted);
  }

  template <class CopiesAt>
  void absorb(std::span<const std::uint64_t> ascending, CopiesAt copies_at) {
    std::vector<std::uint64_t> hashes;
    std::vector<std::uint32_t> copies;
    hashes.reserve(min_copies_ == 1 ? std::min(size_, hashes_.size() + ascending.size())
                                    : hashes_.size() + ascending.size());
    copies.reserve(hashes.capacity());
    std::size_t frequent = 0;
    for (std::size_t ours = 0, theirs = 0;
         frequent < size_ && (ours < hashes_.size() || theirs < ascending.size());) {
      const bool from_ours = theirs == ascending.size() ||
                             (ours < hashes_.size() && hashes_[ours] <= ascending[theirs]);
      const std::uint64_t hash = from_ours ? hashes_[ours] : ascending[theirs];
      std::uint64_t count = from_ours ? copies_[ours++] : 0;
      for (; theirs < ascending.size() && ascending[theirs] == hash; ++theirs) {
        count += copies_at(theirs);
      }
      hashes.push_back(hash);
      copies.push_back(static_cast<std::uint32_t>(std::min<std::uint64_t>(count, min_copies_)));
      frequent += count >= min_copies_ ? 1 : 0;
    }
    if (frequent == size_) limit_ = hashes.back();
    hashes_ = std::move(hashes);
    copies_ = std::move(copies);
  }

  std::size_t size_;
  std::uint32_t min_copies_;
  std::uint64_t limit_ = ~std::uint64_t{0};
  std::vector<std::uint64_t> hashes_;
  std::vector<std::uint32_t> copies_;  ///< Counted up to `min_copies_`.
  std::vector<std::uint64_t> pending_;
};

}  // namespace lode::inline LODE_ISA::detail
