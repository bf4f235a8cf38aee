// Graphs made from other graphs, in time linear in the edges.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/graph/detail/adjacency.hpp>
#include <lode/graph/graph.hpp>

#include <cstddef>
#include <ranges>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

namespace detail {

/// Walks a node's two sorted rows together. Calls `visit(target, weight, ends)`, where `ends` is 2
/// if an arc out and an arc in match in target and weight, and 1 for an arc with no such partner.
template <class Visit>
void for_each_link(const Adjacency& out, const Adjacency& in, Node node, Visit visit) {
  const auto arc_at = [node](const Adjacency& rows, std::size_t arc) {
    return arc < rows.offsets[node + 1] ? std::pair(rows.targets[arc], rows.weight(arc))
                                        : std::pair(no_node, 0.0);
  };
  std::size_t i = out.offsets[node];
  std::size_t j = in.offsets[node];
  while (i < out.offsets[node + 1] || j < in.offsets[node + 1]) {
    const auto leaving = arc_at(out, i);
    const auto arriving = arc_at(in, j);
    const auto [target, weight] = std::min(leaving, arriving);
    i += leaving <= arriving ? 1U : 0U;
    j += arriving <= leaving ? 1U : 0U;
    visit(target, weight, leaving == arriving ? 2 : 1);
  }
}

}  // namespace detail

/// Forgets directions. Two opposite arcs of the same weight become one edge.
inline Graph as_undirected(const Graph& graph, const GraphOptions& options = {}) {
  using detail::GraphRows;
  const detail::Adjacency& out = GraphRows::out(graph);
  if (!graph.is_directed()) return GraphRows::adopt(out, /*directed=*/false, options);
  const auto list = [&](Node node, auto add) {
    detail::for_each_link(out, GraphRows::in(graph), node,
                          [&](Node target, double weight, int /*ends*/) {
                            add(target, weight);
                            if (target == node) add(target, weight);
                          });
  };
  return GraphRows::adopt(detail::derive_rows(out, out.weighted, options.threads, list),
                          /*directed=*/false, options);
}

/// The edges among `nodes`, which are distinct. Node i of the result is `nodes[i]`.
template <std::ranges::input_range Nodes = std::initializer_list<Node>>
  requires std::integral<std::ranges::range_value_t<Nodes>>
Graph subgraph(const Graph& graph, Nodes&& nodes, const GraphOptions& options = {}) {
  std::vector<Node> numbers(graph.node_count(), detail::no_node);
  Node count = 0;
  for (const auto node : nodes) {
    if (std::exchange(numbers[detail::checked_node("node", node, graph)], count++) !=
        detail::no_node) {
      detail::fail("node ", +node, " is listed twice; expected distinct nodes");
    }
  }
  detail::EdgeBuffer kept;
  graph.for_each_edge([&](WeightedEdge edge) {
    if (numbers[edge.from] == detail::no_node || numbers[edge.to] == detail::no_node) return;
    kept.edges.emplace_back(numbers[edge.from], numbers[edge.to]);
    if (graph.is_weighted()) kept.weights.push_back(edge.weight);
  });
  return detail::build_graph(detail::edges_in_memory(count, kept, graph.is_weighted()),
                             graph.is_directed(), options);
}

}  // namespace lode::inline LODE_ISA
