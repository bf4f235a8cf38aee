// A hash table of a fixed size from unordered pairs of nodes to numbers, with linear probing.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/hash.hpp>
#include <lode/core/memory.hpp>
#include <lode/graph/edge.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace lode::inline LODE_ISA::detail {

class PairTable {
 public:
  explicit PairTable(std::size_t most_pairs)
      : slots_(2 * most_pairs + 2, Slot{{no_node, no_node}, 0}) {}

  /// The number of a pair, or 0 if it is absent.
  [[nodiscard]] std::uint32_t find(Edge pair) const { return slots_[locate(ordered(pair))].value; }

  /// The same, after adding the pair if need be.
  std::uint32_t& operator[](Edge pair) {
    Slot& slot = slots_[locate(ordered(pair))];
    slot.pair = ordered(pair);
    return slot.value;
  }

  void erase(Edge pair) {
    std::size_t hole = locate(ordered(pair));
    for (std::size_t slot = after(hole); slots_[slot].pair.from != no_node; slot = after(slot)) {
      const std::size_t start = home(slots_[slot].pair);
      if (slot - start >= slot - hole) slots_[std::exchange(hole, slot)] = slots_[slot];
    }
    slots_[hole] = {{no_node, no_node}, 0};
  }

  void prefetch(Edge pair) const { __builtin_prefetch(&slots_[home(ordered(pair))]); }

 private:
  struct Slot {
    Edge pair;
    std::uint32_t value;
  };

  static Edge ordered(Edge pair) {
    return {std::min(pair.from, pair.to), std::max(pair.from, pair.to)};
  }
  [[nodiscard]] std::size_t home(Edge pair) const {
    return multiply_wide(rehash(std::bit_cast<std::uint64_t>(pair), 1), slots_.size()).high;
  }
  [[nodiscard]] std::size_t after(std::size_t slot) const {
    return slot + 1 == slots_.size() ? 0 : slot + 1;
  }
  [[nodiscard]] std::size_t locate(Edge pair) const {
    std::size_t slot = home(pair);
    while (slots_[slot].pair != pair && slots_[slot].pair.from != no_node) slot = after(slot);
    return slot;
  }

  Buffer<Slot> slots_;
};

}  // namespace lode::inline LODE_ISA::detail
