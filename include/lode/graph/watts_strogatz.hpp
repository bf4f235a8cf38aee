// The small-world model of Watts and Strogatz: a ring lattice with some edges moved at random.
// The time is linear in the edges.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/random.hpp>
#include <lode/graph/detail/pair_table.hpp>
#include <lode/graph/graph.hpp>
#include <lode/graph/random_options.hpp>

#include <cstddef>
#include <vector>

namespace lode::inline LODE_ISA {

/// Each node starts joined to its `degree` nearest on a ring. With probability `rewiring`, the
/// clockwise end of an edge then moves to a random node, making no loop or repeat.
inline Graph watts_strogatz(Integer nodes, Integer degree, double rewiring,
                            const RandomGraphOptions& options = {}) {
  using namespace detail;
  const std::size_t count = checked("nodes", nodes, 1);
  const std::size_t reach = checked("degree", degree, 0, nodes - 1) / 2;
  if (degree % 2 != 0) fail("degree is ", +degree, "; expected an even number");
  checked_probability("rewiring", rewiring);
  require_graph_memory(count, (2 + 2 * rewiring) * static_cast<double>(count * reach));

  Random random(options.seed);
  Buffer<Edge> edges(count * reach);
  std::vector<std::size_t> moving;
  for (std::size_t node = 0, i = 0; node < count; ++node) {
    for (std::size_t next = node + 1; next <= node + reach; ++next, ++i) {
      edges[i] = {node, next < count ? next : next - count};
      if (random.uniform() < rewiring) moving.push_back(i);
    }
  }
  const auto on_ring = [&](Node from, Node to) {
    const std::size_t steps = to > from ? to - from : to + count - from;
    return steps <= reach && edges[from * reach + steps - 1].to == to;
  };
  PairTable shortcuts(moving.size());
  std::vector<Node> degrees(count, static_cast<Node>(degree));
  for (const std::size_t i : moving) {
    const Node from = edges[i].from;
    if (degrees[from] + 1 == count) continue;
    Node to = from;
    while (to == from || on_ring(from, to) || on_ring(to, from) || shortcuts[{from, to}]++ > 0) {
      to = static_cast<Node>(random.below(count));
    }
    --degrees[std::exchange(edges[i].to, to)];
    ++degrees[to];
  }
  return build_graph(edges_in_memory(count, {edges}, /*weighted=*/false), options.directed,
                     {.threads = options.threads});
}

}  // namespace lode::inline LODE_ISA
