// R-MAT, or Kronecker, graphs: each edge descends into one quadrant of the adjacency matrix after
// another (Chakrabarti, Zhan and Faloutsos 2004).
//
// An alias table takes five levels in one draw, after Huebschle-Schneider and Sanders (2020).
#pragma once

#include <lode/core/alias_table.hpp>
#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/random.hpp>
#include <lode/graph/graph.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace lode::inline LODE_ISA {

struct RmatOptions {
  double a = 0.57;  ///< Top left. The defaults are those of Graph500.
  double b = 0.19;  ///< Top right.
  double c = 0.19;  ///< Bottom left. The bottom right has what is left of 1.
  bool directed = false;
  bool simple = true;   ///< Whether loops and repeats are removed, which leaves fewer edges.
  bool shuffle = true;  ///< Whether nodes are renumbered, so that a number says nothing of degree.
  Seed seed = 0;
  Integer threads = 0;
};

/// A graph on 2^`scale` nodes, from `edges` independent draws.
inline Graph rmat(Integer scale, Integer edges, const RmatOptions& options = {}) {
  using namespace detail;
  constexpr unsigned levels = 5;
  const std::size_t bits = checked("scale", scale, 0, 30);
  const std::size_t nodes = std::size_t{1} << bits;
  const Blocks blocks{checked("edges", edges, 0, largest_total), edges_a_block};
  const double three = checked_probability("a", options.a) + checked_probability("b", options.b) +
                       checked_probability("c", options.c);
  if (three > 1 + 1e-12) fail("a + b + c is ", three, "; expected at most 1");
  require_graph_memory(nodes, static_cast<double>(blocks.items));

  const std::array quadrants{options.a, options.b, options.c, std::max(0.0, 1 - three)};
  std::vector<double> paths(1U << 2 * levels, 1);
  for (std::size_t path = 0; path < paths.size(); ++path) {
    for (unsigned level = 0; level < levels; ++level) {
      paths[path] *= quadrants[2 * (path >> (levels + level) & 1U) + (path >> level & 1U)];
    }
  }
  std::vector<AliasEntry> table(paths.size());
  AliasBuilder().build(paths, table.data());
  Buffer<Node> numbers(nodes);
  std::ranges::iota(numbers, 0);
  if (options.shuffle) Random(options.seed).shuffle(numbers);

  const auto read = [&](std::size_t block, EdgeBuffer& buffer) -> EdgeBlock {
    Random random(options.seed, block + 1);
    buffer.edges.resize(blocks[block].size);
    for (Edge& edge : buffer.edges) {
      Node from = 0;
      Node to = 0;
      for (std::size_t done = 0; done < bits; done += levels) {
        const std::uint32_t path = draw_alias(table, random.bits());
        from = from << levels | path >> levels;
        to = to << levels | path % (1U << levels);
      }
      edge = {from & static_cast<Node>(nodes - 1), to & static_cast<Node>(nodes - 1)};
    }
    for (Edge& edge : buffer.edges) edge = {numbers[edge.from], numbers[edge.to]};
    return buffer;
  };
  return build_graph({nodes, static_cast<double>(blocks.items), blocks.count(), read},
                     options.directed, {options.simple, options.simple, options.threads});
}

}  // namespace lode::inline LODE_ISA
