// Gives each distinct name a number, from 0 in order of first appearance.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/xxhash.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class NameTable {
 public:
  [[nodiscard]] std::size_t size() const { return names_.size(); }
  std::vector<std::string>& names() { return names_; }

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  /// Adds the name if it is new.
  std::uint32_t number_of(std::string_view name) {
    const auto hash = static_cast<std::uint32_t>(xxh3(name, 0));
    Slot& entry = slots_[slot_of(name, hash)];
    if (entry.number != 0) return entry.number - 1;
    return add(name, entry = {hash, static_cast<std::uint32_t>(
                                        checked("the number of names", Integer(size() + 1), 1))});
  }

  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view name) const {
    const std::uint32_t number =
        slots_[slot_of(name, static_cast<std::uint32_t>(xxh3(name, 0)))].number;
    return number == 0 ? std::nullopt : std::optional(number - 1);
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t number = 0;  ///< From 1.
  };

  [[nodiscard]] std::size_t slot_of(std::string_view name, std::uint32_t hash) const {
    for (std::size_t slot = hash;; ++slot) {
      slot &= slots_.size() - 1;
      const Slot entry = slots_[slot];
      if (entry.number == 0 || (entry.hash == hash && names_[entry.number - 1] == name)) {
        return slot;
      }
    }
  }

  [[gnu::noinline]] std::uint32_t add(std::string_view name, Slot added) {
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
