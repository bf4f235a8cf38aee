// Triangles and clustering coefficients, in O(edges^1.5) time at worst.
// Directions, weights, loops and repeats are ignored.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/graph/detail/triangle_finder.hpp>
#include <lode/graph/graph.hpp>
#include <lode/graph/transform.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA {

struct TriangleOptions {
  Integer threads = 0;
};

struct Triangles {
  std::uint64_t count = 0;
  std::vector<std::uint64_t> at_node = {};
  /// The share of a node's pairs of neighbours that are joined, or 0 if it has no pair.
  std::vector<double> clustering = {};
  double mean_clustering = 0;  ///< Over all nodes.
  double transitivity = 0;     ///< The share of all paths of two edges that a third one closes.
};

inline Triangles triangles(const Graph& graph, const TriangleOptions& options = {}) {
  using namespace detail;
  const std::size_t nodes = graph.node_count();
  Triangles result{.at_node = std::vector<std::uint64_t>(nodes),
                   .clustering = std::vector<double>(nodes)};
  const Graph simple = as_undirected(graph, {true, true, options.threads});
  const Adjacency oriented = oriented_by_degree(GraphRows::out(simple), options.threads);
  const NodeBlocks blocks(oriented, options.threads, 1U << 12U);
  std::vector<TriangleFinder> finders(blocks.threads());
  // A triangle is counted on the two arcs of its first node, which no other thread touches.
  Buffer<std::uint32_t> on_arc(oriented.arcs(), 0);
  blocks.for_each_node([&](Node node, std::size_t worker) {
    finders[worker].for_each_at(oriented, node, [&](std::size_t ab, std::size_t, std::size_t ac) {
      ++on_arc[ab];
      ++on_arc[ac];
    });
  });
  double paths = 0;
  for (Node node = 0; node < nodes; ++node) {
    std::uint64_t twice = 0;
    for (std::size_t arc = oriented.offsets[node]; arc < oriented.offsets[node + 1]; ++arc) {
      twice += on_arc[arc];
      if (on_arc[arc] > 0) result.at_node[oriented.targets[arc]] += on_arc[arc];
    }
    result.at_node[node] += twice / 2;
    result.count += twice / 2;
  }
  for (Node node = 0; node < nodes; ++node) {
    const auto degree = static_cast<double>(GraphRows::out(simple).degree(node));
    const double pairs = degree * (degree - 1) / 2;
    if (pairs > 0) result.clustering[node] = static_cast<double>(result.at_node[node]) / pairs;
    result.mean_clustering += result.clustering[node] / static_cast<double>(nodes);
    paths += pairs;
  }
  if (paths > 0) result.transitivity = 3 * static_cast<double>(result.count) / paths;
  return result;
}

}  // namespace lode::inline LODE_ISA
