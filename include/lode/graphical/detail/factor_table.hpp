// A table with an entry for each joint state of some variables. The last variable changes fastest.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/graph/edge.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

using Scope = std::vector<Node>;
/// The number of states of each variable.
using StateCounts = std::span<const std::size_t>;

struct FactorTable {
  bool operator==(const FactorTable&) const = default;

  Scope scope = {};
  Buffer<double> values = {};
};

/// In double, which cannot overflow to something small.
inline double joint_states(std::span<const Node> scope, StateCounts sizes) {
  double count = 1;
  for (const Node variable : scope) {
    count = std::min(count * static_cast<double>(sizes[variable]), 1e300);
  }
  return count;
}

inline std::size_t entry_count(std::span<const Node> scope, StateCounts sizes) {
  return static_cast<std::size_t>(joint_states(scope, sizes));
}

/// How far apart a table holds the states of a variable, or 0 if it does not depend on that one.
inline std::size_t stride_in(std::span<const Node> scope, Node variable, StateCounts sizes) {
  std::size_t stride = 1;
  for (std::size_t i = scope.size(); i > 0; stride *= sizes[scope[--i]]) {
    if (scope[i - 1] == variable) return stride;
  }
  return 0;
}

/// The entry for a state of every variable. A negative state counts as the first.
inline std::size_t entry_at(std::span<const Node> scope, const int* states, StateCounts sizes) {
  std::size_t entry = 0;
  for (const Node variable : scope) {
    entry = entry * sizes[variable] + static_cast<std::size_t>(std::max(states[variable], 0));
  }
  return entry;
}

/// Sets the states of the scope's variables to those of an entry.
inline void write_states(std::span<const Node> scope, std::size_t entry, StateCounts sizes,
                         int* states) {
  for (std::size_t i = scope.size(); i > 0; entry /= sizes[scope[--i]]) {
    states[scope[i - 1]] = static_cast<int>(entry % sizes[scope[i - 1]]);
  }
}

/// For each joint state of `walked` in order, appends its place in a table over `scope`.
inline void append_offsets(std::span<const Node> walked, std::span<const Node> scope,
                           StateCounts sizes, Buffer<std::uint32_t>& offsets) {
  const std::size_t first = offsets.size();
  offsets.resize(first + entry_count(walked, sizes));
  std::uint32_t* const to = &offsets[first];
  to[0] = 0;
  std::size_t filled = 1;
  for (std::size_t i = walked.size(); i > 0; filled *= sizes[walked[--i]]) {
    const auto stride = static_cast<std::uint32_t>(stride_in(scope, walked[i - 1], sizes));
    for (std::uint32_t state = 1; state < sizes[walked[i - 1]]; ++state) {
      for (std::size_t k = 0; k < filled; ++k) to[state * filled + k] = to[k] + state * stride;
    }
  }
}

/// The table over some of its variables, in their order, from the entry `first` on.
inline FactorTable rearranged(const FactorTable& table, Scope scope, StateCounts sizes,
                              std::size_t first = 0) {
  if (scope == table.scope) return table;
  Buffer<std::uint32_t> offsets;
  append_offsets(scope, table.scope, sizes, offsets);
  FactorTable part{std::move(scope), Buffer<double>(offsets.size())};
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    part.values[i] = table.values[first + offsets[i]];
  }
  return part;
}

}  // namespace lode::inline LODE_ISA::detail
