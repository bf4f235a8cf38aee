// Gives each distinct name a number, from 0 in order of first appearance.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/xxhash.hpp>
#include <lode/graph/edge.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class NameTable {
 public:
  [[nodiscard]] std::size_t size() const { return names_.size(); }
  std::vector<std::string>& names() { return names_; }

  Node number_of(std::string_view name) {
    const auto hash = static_cast<std::uint32_t>(xxh3(name, 0));
    for (std::size_t slot = hash;; ++slot) {
      Slot& entry = slots_[slot & (slots_.size() - 1)];
      if (entry.number == 0) return add(name, entry = {hash, to_node(size() + 1)});
      if (entry.hash == hash && names_[entry.number - 1] == name) return entry.number - 1;
    }
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    Node number = 0;  ///< From 1.
  };

  [[gnu::noinline]] Node add(std::string_view name, Slot added) {
    names_.emplace_back(name);
    if (2 * size() > slots_.size()) {
      for (const Slot entry : std::exchange(slots_, Buffer<Slot>(2 * slots_.size()))) {
        if (entry.number == 0) continue;
        std::size_t slot = entry.hash;
        while (slots_[slot & (slots_.size() - 1)].number != 0) ++slot;
        slots_[slot & (slots_.size() - 1)] = entry;
      }
    }
    return added.number - 1;
  }

  Buffer<Slot> slots_ = Buffer<Slot>(64);
  std::vector<std::string> names_;
};

}  // namespace lode::inline LODE_ISA::detail
