// The sparse form of HyperLogLog: the occupied registers of a sketch of precision 26, in an
// open-addressed table (Heule, Nunkesser and Hall 2013).
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/hash.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// What a sketch keeps of one hash, laid out as in Apache DataSketches: the slot is the hash's low
/// 26 bits, and the rank above it is one more than the leading zeros of its last 64-bit word.
/// Neither depends on the precision, so folding a sketch equals building it smaller.
struct Coupon {
  static constexpr unsigned slot_bits = 26;
  static constexpr std::uint32_t slot_mask = (1U << slot_bits) - 1;
  static constexpr std::uint8_t highest_rank = 63;

  static std::uint8_t rank_of(std::uint64_t word) {
    return static_cast<std::uint8_t>(std::countl_zero(word | 2U) + 1);
  }
  static Coupon of(Hash128 hash) {
    return {std::uint32_t{rank_of(hash.high)} << slot_bits |
            (static_cast<std::uint32_t>(hash.low) & slot_mask)};
  }

  [[nodiscard]] std::uint32_t slot() const { return bits & slot_mask; }
  [[nodiscard]] std::uint8_t rank() const { return static_cast<std::uint8_t>(bits >> slot_bits); }

  std::uint32_t bits = 0;
};

class SparseRegisters {
 public:
  [[nodiscard]] std::size_t size() const { return table_.empty() ? 0 : size_; }
  [[nodiscard]] std::size_t heap_bytes() const { return table_.capacity() * sizeof(Coupon); }

  /// Returns false, and changes nothing, if the coupon needs a new slot and `limit` are in use.
  bool raise(Coupon coupon, std::size_t limit) {
    if (table_.empty()) grow();
    Coupon* entry = &find(coupon);
    if (entry->bits == 0) {
      if (size_ >= limit) return false;
      if (4 * (size_ + 1) > 3 * table_.size()) {
        grow();
        entry = &find(coupon);
      }
      ++size_;
    }
    entry->bits = std::max(entry->bits, coupon.bits);
    return true;
  }

  /// Visits in a scattered order: in table order, copying to another table would be quadratic.
  template <class Visit>
  void for_each(Visit visit) const {
    const std::size_t stride = table_.size() * 618 / 1000 | 1U;
    for (std::size_t i = 0; i < table_.size(); ++i) {
      const Coupon entry = table_[i * stride & (table_.size() - 1)];
      if (entry.bits != 0) visit(entry);
    }
  }

  [[nodiscard]] std::vector<std::uint32_t> sorted_bits() const {
    std::vector<std::uint32_t> sorted;
    sorted.reserve(size());
    for_each([&](Coupon coupon) { sorted.push_back(coupon.bits); });
    std::ranges::sort(sorted);
    return sorted;
  }

 private:
  Coupon& find(Coupon coupon) {
    const std::size_t mask = table_.size() - 1;
    std::size_t i = coupon.slot() & mask;
    while (table_[i].bits != 0 && table_[i].slot() != coupon.slot()) i = (i + 1) & mask;
    return table_[i];
  }

  [[gnu::noinline]] void grow() {
    size_ = size();
    std::vector<Coupon> old(std::max<std::size_t>(8, 2 * table_.size()));
    old.swap(table_);
    for (const Coupon entry : old) {
      if (entry.bits != 0) find(entry) = entry;
    }
  }

  std::vector<Coupon> table_;
  std::size_t size_ = 0;
};

}  // namespace lode::inline LODE_ISA::detail
