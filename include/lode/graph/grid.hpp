// The square lattice, as the pixels of an image or the sites of a magnet.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graph/graph.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA {

struct GridOptions {
  bool periodic = false;  ///< Whether sides of more than two nodes wrap around.
  Integer threads = 0;
};

/// Node `i * columns + j` is joined to the nodes above, below and beside it.
inline Graph grid_graph(Integer rows, Integer columns, const GridOptions& options = {}) {
  const std::size_t down = detail::checked("rows", rows, 0);
  const std::size_t across = detail::checked("columns", columns, 0);
  const std::size_t nodes = detail::checked("the number of nodes", Integer(down * across), 0);
  detail::require_graph_memory(nodes, 4 * static_cast<double>(nodes), /*weighted=*/false);
  std::vector<Edge> edges;
  edges.reserve(2 * nodes);
  for (std::size_t i = 0; i < down && across > 0; ++i) {
    for (std::size_t j = 0, v = i * across; j < across; ++j, ++v) {
      if (j + 1 < across) edges.emplace_back(v, v + 1);
      if (i + 1 < down) edges.emplace_back(v, v + across);
      if (options.periodic && j == 0 && across > 2) edges.emplace_back(v, v + across - 1);
      if (options.periodic && i == 0 && down > 2) edges.emplace_back(v, v + nodes - across);
    }
  }
  return Graph::undirected(nodes, edges, {.threads = options.threads});
}

}  // namespace lode::inline LODE_ISA
