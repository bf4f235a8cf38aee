// FrequentItems finds the commonest items of a stream, with certain lower and upper counts.
//
// It counts up to `capacity` items. When full, it drops those at or below the median count, which
// becomes the most that any absent item can have. That never exceeds 2 / (capacity + 2) of the
// total, however sketches are merged. Inserting is O(1), amortised. Misra and Gries (1982), with
// the batch removal of Anderson et al., "A high-performance algorithm for identifying frequent
// items" (2017).
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/estimate.hpp>
#include <lode/core/hash.hpp>
#include <lode/core/hash_blocks.hpp>
#include <lode/core/save.hpp>
#include <lode/core/stream.hpp>
#include <lode/sketch/detail/item_table.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace lode::inline LODE_ISA {

struct FrequentItemsOptions {
  Integer capacity = 1024;  ///< From 2, which is enough for `majority`. Odd ones are rounded up.
};

template <class Item>
struct ItemCount {
  Item item;
  Estimate count;  ///< The value is the weight that was really seen, which is the lower bound.

  bool operator==(const ItemCount&) const = default;
};

namespace detail {

/// Numbers are saved at their widest, so that programs need not know the type that counted them.
template <class Item>
using SavedItem =
    std::conditional_t<std::floating_point<Item>, double,
                       std::conditional_t<std::is_signed_v<Item>, std::int64_t, std::uint64_t>>;

template <class Item>
concept SavableItem = std::same_as<Item, std::string> || Number<Item>;

}  // namespace detail

/// Items are kept, so they cannot be views: for text use std::string, which takes views as keys.
template <Hashable Item>
  requires std::regular<Item> && (!std::same_as<Item, bool>) && (!std::is_pointer_v<Item>) &&
           (!std::ranges::borrowed_range<Item>)
class FrequentItems {
 public:
  /// Strings are looked up without a copy.
  using Key = std::conditional_t<std::same_as<Item, std::string>, std::string_view, Item>;

  FrequentItems() : FrequentItems(FrequentItemsOptions{}) {}

  explicit FrequentItems(const FrequentItemsOptions& options)
      : capacity_(
            detail::round_up(detail::checked("capacity", options.capacity, 2, most_items), 2)) {}

  /// No count is uncertain by more than `epsilon` of the total.
  static FrequentItems with_error(double epsilon) {
    return FrequentItems({.capacity = detail::to_integer(
                              std::ceil(2 / detail::checked_fraction("epsilon", epsilon)))});
  }

  [[gnu::always_inline]] void insert(const Key& key, Integer weight = 1) {
    const std::uint64_t amount = detail::checked("weight", weight, 0, detail::largest_total);
    total_ = detail::checked_total(total_, amount);
    tally(key, amount, mostly_known());
  }

  template <KeyStream Keys>
    requires std::convertible_to<std::ranges::range_reference_t<Keys>, Key>
  void insert_all(Keys&& keys) {
    if constexpr (std::ranges::sized_range<Keys>) {
      detail::checked_total(total_, std::ranges::size(keys));
    }
    if constexpr (std::ranges::contiguous_range<Keys> && std::ranges::sized_range<Keys> &&
                  detail::OneOf<std::ranges::range_value_t<Keys>, Item, Key>) {
      const std::span all(std::ranges::data(keys), std::ranges::size(keys));
      for (const auto block : all | std::views::chunk(detail::hash_block_size)) {
        insert_block(std::span(block));
      }
    } else {
      for (auto&& key : keys) {
        if constexpr (std::integral<Key> && Number<std::ranges::range_value_t<Keys>>) {
          insert(detail::exactly<Key, std::ranges::range_value_t<Keys>>("a key", key));
        } else {
          insert(static_cast<Key>(key));
        }
      }
    }
  }

  /// Makes this the sketch of both streams, at the lower of the two capacities.
  void merge(const FrequentItems& other) {
    if (&other == this) return merge(FrequentItems(other));
    const std::uint64_t total = detail::checked_total(total_, other.total_);
    table_.set_room(table_.size() + other.table_.size());
    // Each side's bound on absent items counts for every item, and is taken back where it is known.
    for (std::size_t entry = 1; entry <= table_.size(); ++entry) {
      table_.tally(entry).upper += other.max_error_;
      table_.tally(entry).unseen += other.max_error_;
    }
    max_error_ += other.max_error_;
    for (std::size_t entry = 1; entry <= other.table_.size(); ++entry) {
      const auto& theirs = other.table_.tally(entry);
      const Item& item = other.table_.item(entry);
      table_.add(&item, std::span(&theirs.hash, 1), theirs.upper - other.max_error_, max_error_);
      table_.tally(table_.find(item, theirs.hash)).unseen -= other.max_error_ - theirs.unseen;
    }
    total_ = total;
    capacity_ = std::min(capacity_, other.capacity_);
    if (table_.size() >= capacity_) purge();
    if (table_.room() > capacity_) table_.set_room(capacity_);
  }

  [[nodiscard]] Estimate estimate(const Key& key) const {
    const std::size_t entry = table_.find(key, lode::hash(key, detail::TableHasher()));
    return entry == 0 ? Estimate{0, 0, static_cast<double>(max_error_)} : count_of(entry);
  }

  /// The `count` items with the highest lower bounds, highest first.
  [[nodiscard]] std::vector<ItemCount<Item>> top(Integer count) const {
    std::vector<ItemCount<Item>> all = with_upper_above(0);
    all.resize(std::min(all.size(), detail::checked("count", count, 0, detail::largest_total)));
    return all;
  }

  /// Every item that may be more than `share` of the total, highest first. None is missed; a share
  /// too small for the sketch to promise that is an error.
  [[nodiscard]] std::vector<ItemCount<Item>> above(double share) const {
    const double threshold =
        detail::checked_non_negative("share", share) * static_cast<double>(total_);
    if (threshold < static_cast<double>(max_error_)) {
      detail::fail("share is ", share, "; expected at least ",
                   static_cast<double>(max_error_) / static_cast<double>(total_),
                   ", or a larger capacity");
    }
    return with_upper_above(threshold);
  }

  /// The only item that may be more than half of the total. Its lower bound says if that is
  /// certain.
  [[nodiscard]] std::optional<ItemCount<Item>> majority() const {
    const auto candidates = with_upper_above(static_cast<double>(total_) / 2);
    return candidates.empty() ? std::nullopt : std::optional(candidates.front());
  }

  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] std::uint64_t total() const { return total_; }
  /// The widest gap between bounds, and the most that an absent item can have.
  [[nodiscard]] std::uint64_t max_error() const { return max_error_; }
  [[nodiscard]] bool empty() const { return total_ == 0; }
  /// Without what the items themselves allocate.
  [[nodiscard]] std::size_t memory_bytes() const { return sizeof *this + table_.heap_bytes(); }

  bool operator==(const FrequentItems& other) const {
    return capacity_ == other.capacity_ && total_ == other.total_ &&
           max_error_ == other.max_error_ && with_upper_above(0) == other.with_upper_above(0);
  }

  static SavedType saved_type()
    requires detail::SavableItem<Item>
  {
    const char* const integer = std::is_signed_v<Item> ? "int64" : "uint64";
    const char* const number = std::floating_point<Item> ? "float64" : integer;
    return {.kind = "frequent-items", .label = Number<Item> ? number : "string"};
  }

  void write(ByteWriter& out) const
    requires detail::SavableItem<Item>
  {
    for (const std::uint64_t field :
         {std::uint64_t{capacity_}, total_, max_error_, std::uint64_t{table_.size()}}) {
      out.put(field);
    }
    for (std::size_t entry = 1; entry <= table_.size(); ++entry) {
      if constexpr (Number<Item>) {
        out.put<detail::SavedItem<Item>>(table_.item(entry));
      } else {
        out.put_counted<char>(table_.item(entry));
      }
      out.put(table_.tally(entry).upper);
      out.put(table_.tally(entry).unseen);
    }
  }

  static FrequentItems read(ByteReader& in, std::uint16_t /*version*/)
    requires detail::SavableItem<Item>
  {
    FrequentItems sketch({.capacity = in.get<std::uint64_t>()});
    const auto total = in.get_within<std::int64_t>("total", 0, detail::largest_total - 1);
    const auto max_error = in.get_within<std::int64_t>("error", 0, total);
    for (auto left = in.get_within<std::uint64_t>("item count", 0, Integer(sketch.capacity_ - 1));
         left > 0; --left) {
      const Item item = read_item(in);
      const auto upper = in.get_within<std::uint64_t>("count", max_error + 1, total);
      sketch.max_error_ = in.get_within<std::uint64_t>("error", 0, max_error);
      if (sketch.estimate(item).lower > 0)
        detail::fail("the saved data is damaged: it lists an item twice");
      sketch.insert(item, upper - sketch.max_error_);
    }
    sketch.total_ = static_cast<std::uint64_t>(total);
    sketch.max_error_ = static_cast<std::uint64_t>(max_error);
    return sketch;
  }

 private:
  static constexpr std::int64_t most_items = 1 << 28;

  static Item read_item(ByteReader& in) {
    if constexpr (Number<Item>) {
      const auto saved = in.get<detail::SavedItem<Item>>();
      const auto item = static_cast<Item>(saved);
      if (lode::hash(detail::SavedItem<Item>{item}) != lode::hash(saved)) {
        detail::fail("the saved item ", saved, " does not fit the item type");
      }
      return item;
    } else {
      return in.get_text();
    }
  }

  /// Whether few keys have been new. Each rise in the error made room for half the capacity or
  /// more.
  [[nodiscard]] bool mostly_known() const { return max_error_ * capacity_ < total_ / 8; }

  /// A branch on whether the key is known pays only if that is `likely`.
  [[gnu::always_inline]] void tally(const Key& key, std::uint64_t weight, bool likely) {
    const std::uint64_t hash = lode::hash(key, detail::TableHasher());
    if (const std::size_t entry = likely ? table_.find(key, hash) : 0; entry != 0) {
      table_.tally(entry).upper += weight;
    } else if (weight > 0) {
      add(&key, std::span(&hash, 1), weight);
    }
  }

  template <class AnyKey>
  void insert_block(std::span<AnyKey> keys) {
    total_ += keys.size();
    if (mostly_known()) {
      for (const AnyKey& key : keys) tally(key, 1, /*likely=*/true);
      return;
    }
    std::array<std::uint64_t, detail::hash_block_size> hashes;
    detail::hash_each(std::span<const AnyKey>(keys), detail::TableHasher(), hashes.data());
    add(keys.data(), std::span(hashes).first(keys.size()), 1);
  }

  template <class AnyKey>
  [[gnu::always_inline]] void add(const AnyKey* keys, std::span<const std::uint64_t> hashes,
                                  std::uint64_t weight) {
    while (!hashes.empty()) {
      if (table_.size() == table_.room()) {
        table_.set_room(std::min(capacity_, 16 + 4 * table_.size()));
      }
      const std::size_t taken = table_.add(keys, hashes, weight, max_error_);
      keys += taken;
      hashes = hashes.subspan(taken);
      if (table_.size() == capacity_) [[unlikely]] {
        purge();
      }
    }
  }

  /// Keeps at most half the capacity. More than that many items then pay for the rise in the error.
  [[gnu::noinline]] void purge() {
    const std::size_t survivors = capacity_ / 2;
    std::size_t above_one = 0;
    for (std::size_t entry = 1; entry <= table_.size(); ++entry) {
      above_one += table_.tally(entry).upper > max_error_ + 1 ? 1U : 0U;
    }
    if (above_one <= survivors) {
      ++max_error_;
    } else {
      std::vector<std::uint64_t> uppers(table_.size());
      for (std::size_t i = 0; i < uppers.size(); ++i) uppers[i] = table_.tally(i + 1).upper;
      std::ranges::nth_element(uppers, uppers.begin() + static_cast<std::ptrdiff_t>(survivors),
                               std::greater{});
      max_error_ = uppers[survivors];
    }
    table_.keep_above(max_error_);
  }

  [[nodiscard]] Estimate count_of(std::size_t entry) const {
    const auto seen = static_cast<double>(table_.tally(entry).upper - table_.tally(entry).unseen);
    return {seen, seen, static_cast<double>(table_.tally(entry).upper)};
  }

  /// Ties are in the order in which the items came in.
  [[nodiscard]] std::vector<ItemCount<Item>> with_upper_above(double threshold) const {
    std::vector<std::pair<double, std::size_t>> order;
    for (std::size_t entry = 1; entry <= table_.size(); ++entry) {
      if (count_of(entry).upper > threshold) order.emplace_back(-count_of(entry).lower, entry);
    }
    std::ranges::sort(order);
    std::vector<ItemCount<Item>> items;
    items.reserve(order.size());
    for (const auto& [minus_count, entry] : order) {
      items.push_back({table_.item(entry), count_of(entry)});
    }
    return items;
  }

  std::size_t capacity_;
  std::uint64_t total_ = 0;
  std::uint64_t max_error_ = 0;
  detail::ItemTable<Item> table_;
};

}  // namespace lode::inline LODE_ISA
