// The model of Barabasi and Albert: each new node joins distinct older ones, chosen in proportion
// to their degrees.
//
// To choose by degree is to copy a random end of an earlier edge (Batagelj and Brandes 2005). Which
// end is known before the edge is, so it is prefetched. The time is linear in the edges.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/hash.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/random.hpp>
#include <lode/graph/graph.hpp>
#include <lode/graph/random_options.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA {

/// Starts from a star on `edges_per_node` + 1 nodes. Arcs, if directed, lead from new nodes to old.
inline Graph preferential_attachment(Integer nodes, Integer edges_per_node,
                                     const RandomGraphOptions& options = {}) {
  using namespace detail;
  const std::size_t count = checked("nodes", nodes, 2);
  const std::size_t each = checked("edges_per_node", edges_per_node, 1, nodes - 1);
  const std::size_t edges = (count - each) * each;
  require_graph_memory(count, static_cast<double>(edges));

  // Node v owns `each` targets from v * each. Half of all draws mean the owner instead, whose
  // number is written in the place of the target that is being chosen.
  Buffer<Node> targets(count * each);
  std::iota(&targets[each * each], &targets[each * each] + each, 0);
  Random random(options.seed);
  const auto draw = [&](std::size_t node, Node& spare) -> const Node* {
    const std::uint64_t bits = random.bits();
    const auto [rest, older] = multiply_wide(bits, node - each);
    spare = static_cast<Node>(each + older);
    const Node* const target = &targets[spare * each + multiply_wide(rest, each).high];
    return std::array<const Node*, 2>{target, &spare}[bits & 1U];
  };
  const std::size_t batch = divide_up(256, each);
  std::vector<const Node*> drawn(batch * each);
  std::vector<std::uint8_t> taken(count);
  for (std::size_t first = each + 1; first < count; first += batch) {
    const std::size_t end = std::min(count, first + batch);
    const Node** next = drawn.data();
    for (std::size_t node = first; node < end; ++node) {
      for (Node& target : std::span(&targets[node * each], each)) {
        __builtin_prefetch(*next++ = draw(node, target));
      }
    }
    next = drawn.data();
    for (std::size_t node = first; node < end; ++node) {
      const std::span chosen(&targets[node * each], each);
      for (Node& target : chosen) {
        target = **next++;
        while (taken[target] != 0) target = *draw(node, target);
        taken[target] = 1;
      }
      for (const Node target : chosen) taken[target] = 0;
    }
  }

  const Blocks blocks{count - each, divide_up(edges_a_block, each)};
  const auto read = [&](std::size_t block, EdgeBuffer& buffer) -> EdgeBlock {
    buffer.edges.resize(blocks[block].size * each);
    Edge* next = buffer.edges.data();
    for (auto node = static_cast<Node>(each + blocks[block].first);
         node < each + blocks[block].end(); ++node) {
      for (const Node target : std::span(&targets[node * each], each)) *next++ = {node, target};
    }
    return buffer;
  };
  return build_graph({count, static_cast<double>(edges), blocks.count(), read}, options.directed,
                     {.threads = options.threads});
}

}  // namespace lode::inline LODE_ISA
