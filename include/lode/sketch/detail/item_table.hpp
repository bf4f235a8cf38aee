// The items that FrequentItems holds: dense arrays, found through a sparse table of their indices.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/hash.hpp>
#include <lode/core/memory.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// Table hashes are never saved, and each insert waits for one, so numbers take fewer steps than
/// XXH3's. Each step is one to one.
class TableHasher {
 public:
  static constexpr std::string_view name = "table";

  explicit TableHasher(std::uint64_t /*seed*/ = 0) {}

  [[nodiscard]] static std::uint64_t seed() { return 0; }

  std::uint64_t operator()(std::uint64_t key) const {
    key *= 0x9E37'79B9'7F4A'7C15;
    return std::rotl((key ^ key >> 32U) * 0xD6E8'FEB8'6659'FD93, 32);
  }
  std::uint64_t operator()(double key) const { return (*this)(std::bit_cast<std::uint64_t>(key)); }
  std::uint64_t operator()(std::string_view text) const { return Xxh3()(text); }
};

template <class Item>
class ItemTable {
 public:
  struct Tally {
    std::uint64_t hash = 0;
    std::uint64_t upper = 0;   ///< The weight seen since the item came in, plus `unseen`.
    std::uint64_t unseen = 0;  ///< The most that it can have had before that.
  };

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t room() const { return tallies_.empty() ? 0 : tallies_.size() - 1; }
  /// Entries are numbered from 1, as 0 marks an empty slot.
  [[nodiscard]] const Item& item(std::size_t entry) const { return items_[entry]; }
  [[nodiscard]] const Tally& tally(std::size_t entry) const { return tallies_[entry]; }
  Tally& tally(std::size_t entry) { return tallies_[entry]; }

  [[nodiscard]] std::size_t heap_bytes() const {
    return slots_.capacity() * sizeof(std::uint32_t) + tallies_.capacity() * sizeof(Tally) +
           items_.capacity() * sizeof(Item);
  }

  /// `entries` is at least `size()`.
  [[gnu::noinline]] void set_room(std::size_t entries) {
    items_.resize(entries + 1);
    tallies_.resize(entries + 1);
    slots_.resize(std::bit_ceil(8 * entries));
    reindex();
  }

  /// The entry of an item, or 0.
  template <class Key>
  [[nodiscard]] std::size_t find(const Key& key, std::uint64_t hash) const {
    if (slots_.empty()) return 0;
    for (std::size_t slot = hash;; ++slot) {
      const std::uint32_t entry = slots_[slot & (slots_.size() - 1)];
      if (entry == 0 || (tallies_[entry].hash == hash && same(items_[entry], key))) return entry;
    }
  }

  /// Adds `weight` to keys[0], keys[1], ... until they end or the table is full, and returns how
  /// many it took. A new item comes in with `unseen`.
  template <class Key>
  [[gnu::always_inline]] std::size_t add(const Key* keys, std::span<const std::uint64_t> hashes,
                                         std::uint64_t weight, std::uint64_t unseen) {
    std::uint32_t* const slots = slots_.data();
    Tally* const tallies = tallies_.data();
    Item* const items = items_.data();
    const std::size_t mask = slots_.size() - 1;
    const std::size_t end = tallies_.size();
    std::size_t next = size_ + 1;
    std::size_t i = 0;
    for (; i < hashes.size() && next < end; ++i) {
      const std::uint64_t hash = hashes[i];
      // Whether an item is new cannot be predicted, so the next entry is made ready either way.
      tallies[next] = {hash, unseen, unseen};
      if constexpr (is_number) items[next] = static_cast<Item>(keys[i]);
      for (std::size_t slot = hash & mask;; slot = (slot + 1) & mask) {
        const std::size_t is_new = slots[slot] == 0 ? 1 : 0;
        const std::size_t entry = slots[slot] | (next & -is_new);
        if (tallies[entry].hash != hash) [[unlikely]] {
          continue;
        }
        if constexpr (!is_number) {
          if (is_new == 1) {
            items[entry] = keys[i];
          } else if (!same(items[entry], keys[i])) {
            continue;
          }
        }
        slots[slot] = static_cast<std::uint32_t>(entry);
        tallies[entry].upper += weight;
        next += is_new;
        break;
      }
    }
    size_ = next - 1;
    return i;
  }

  void keep_above(std::uint64_t threshold) {
    std::size_t kept = 1;
    for (std::size_t entry = 1; entry <= size_; ++entry) {
      const bool keep = tallies_[entry].upper > threshold;
      tallies_[kept] = tallies_[entry];
      if (is_number || (keep && kept != entry)) items_[kept] = std::move(items_[entry]);
      kept += keep ? 1 : 0;
    }
    size_ = kept - 1;
    reindex();
  }

 private:
  /// Distinct numbers have distinct hashes, so theirs need no second look.
  static constexpr bool is_number = std::is_arithmetic_v<Item>;

  template <class Key>
  static bool same([[maybe_unused]] const Item& item, [[maybe_unused]] const Key& key) {
    if constexpr (is_number) {
      return true;
    } else {
      return item == key;
    }
  }

  void reindex() {
    std::ranges::fill(slots_, 0);
    const std::size_t mask = slots_.size() - 1;
    for (std::uint32_t entry = 1; entry <= size_; ++entry) {
      std::size_t slot = tallies_[entry].hash & mask;
      while (slots_[slot] != 0) slot = (slot + 1) & mask;
      slots_[slot] = entry;
    }
  }

  Buffer<std::uint32_t> slots_;
  std::vector<Tally> tallies_;
  std::vector<Item> items_;
  std::size_t size_ = 0;
};

}  // namespace lode::inline LODE_ISA::detail
