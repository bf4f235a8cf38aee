// Connected and strong components, in time linear in the edges and without recursion.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/union_find.hpp>
#include <lode/graph/graph.hpp>
#include <lode/graph/partition.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace lode::inline LODE_ISA {

namespace detail {

/// Two arcs of each node usually find the giant component, whose other arcs can then be skipped
/// (Sutton, Ben-Nun and Barak 2018). Each node gets the lowest node of its component.
inline std::vector<Node> component_roots(const Adjacency& out, const Adjacency& in,
                                         bool across_zero_weights) {
  const auto nodes = static_cast<Node>(out.nodes());
  UnionFind sets(nodes);
  const auto join = [&](const Adjacency& rows, Node node, std::size_t most) {
    const std::size_t first = rows.offsets[node];
    for (std::size_t arc = first; arc < first + std::min(rows.degree(node), most); ++arc) {
      if (across_zero_weights || rows.weight(arc) > 0) sets.unite(node, rows.targets[arc]);
    }
  };
  for (Node node = 0; node < nodes; ++node) join(out, node, 2);
  std::vector<Node> roots(nodes);
  Node giant = 0;
  for (Node node = 0, lead = 0; node < nodes; ++node) {
    roots[node] = sets.root(node);
    if (out.degree(node) == 0) continue;
    if (lead == 0) giant = roots[node];
    lead += roots[node] == giant ? 1 : ~0U;
  }
  for (Node node = 0; node < nodes; ++node) {
    if (roots[node] == giant) continue;
    join(out, node, out.arcs());
    if (&in != &out) join(in, node, in.arcs());
  }
  for (Node node = 0; node < nodes; ++node) roots[node] = sets.root(node);
  return roots;
}

/// Tarjan's method with one number a node (Pearce 2016). While a node is open, its number is the
/// earliest visit that it reaches; then it is its component's, counted down from the top.
inline std::vector<Node> strong_labels(const Adjacency& rows) {
  struct Visit {
    Node node;
    Node order;
    std::uint64_t arc;
  };
  const auto nodes = static_cast<Node>(rows.nodes());
  std::vector<Node> numbers(nodes, 0);
  std::vector<Visit> path;
  std::vector<Node> open;
  Node component = no_node;
  const auto enter = [&](Node node) {
    open.push_back(node);
    numbers[node] = static_cast<Node>(open.size());
    path.push_back({node, numbers[node], rows.offsets[node]});
  };
  for (Node start = 0; start < nodes; ++start) {
    if (numbers[start] == 0) enter(start);
    while (!path.empty()) {
      auto& [node, order, arc] = path.back();
      const std::size_t end = rows.offsets[node + 1];
      for (; arc < end && numbers[rows.targets[arc]] != 0; ++arc) {
        numbers[node] = std::min(numbers[node], numbers[rows.targets[arc]]);
      }
      if (arc < end) {
        enter(rows.targets[arc]);
        continue;
      }
      if (numbers[node] == order) {
        for (; open.size() >= order; open.pop_back()) numbers[open.back()] = component;
        --component;
      }
      path.pop_back();
    }
  }
  for (Node& number : numbers) number = no_node - number;
  return numbers;
}

inline Partition weighted_pieces(const Adjacency& rows) {
  return to_partition(component_roots(rows, rows, /*across_zero_weights=*/false));
}

}  // namespace detail

/// Directions are ignored.
inline Partition connected_components(const Graph& graph) {
  using namespace detail;
  return to_partition(
      component_roots(GraphRows::out(graph), GraphRows::in(graph), /*across_zero_weights=*/true));
}

/// The largest groups in which every node can reach every other along the arcs.
inline Partition strong_components(const Graph& graph) {
  if (!graph.is_directed()) return connected_components(graph);
  return detail::to_partition(detail::strong_labels(detail::GraphRows::out(graph)));
}

}  // namespace lode::inline LODE_ISA
