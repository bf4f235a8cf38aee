// A flow problem as the solvers see it. Arcs from the source and to the sink start full, which
// leaves each other node an excess or a deficit; the task is to cancel as much of these as
// possible.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/parallel.hpp>
#include <lode/graph/edge.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace lode::inline LODE_ISA::detail {

struct FlowArc {
  Node head;
  std::uint32_t mate;  ///< The arc the other way.
  double residual;
};

/// Runs of nodes that are worth a task each. They depend on the size alone.
inline Blocks flow_blocks(std::size_t nodes) {
  return {nodes, round_up(divide_up(nodes + 1,
                                    std::bit_floor(std::clamp<std::size_t>(nodes >> 14U, 1, 8))),
                          64)};
}

struct FlowNetwork {
  struct Row {
    std::uint32_t first;
    std::uint32_t end;
  };

  /// `list(node, add)` calls `add(head, capacity)` with heads that ascend, are not the node, and
  /// list it in turn. `room(node)` is at least the number of arcs of all earlier nodes, as is its
  /// growth from node to node.
  template <class Room, class List>
  FlowNetwork(std::size_t nodes, Integer threads, const Room& room, const List& list)
      : rows(nodes), excess(nodes) {
    require_memory("the flow", 16 * static_cast<double>(room(nodes) + 5 * nodes));
    arcs.resize(
        checked("the number of arcs, both ways", Integer(room(nodes)), 0, ~std::uint32_t{0} - 2));
    Buffer<std::uint32_t> next(nodes);
    const Blocks blocks = flow_blocks(nodes);
    parallel_for(blocks.count(), choose_threads(threads, blocks.count()),
                 [&](std::size_t b, std::size_t /*worker*/) {
                   auto count = static_cast<std::uint32_t>(room(blocks[b].first));
                   for (auto v = static_cast<Node>(blocks[b].first); v < blocks[b].end(); ++v) {
                     next[v] = count;
                     list(v, [&, to = arcs.data()](Node head, double capacity) {
                       to[count++] = {head, 0, capacity};
                     });
                     rows[v] = {next[v], count};
                     excess[v] = 0;
                   }
                 });
    for (Node v = 0; v < nodes; ++v) {
      for (FlowArc& arc : arcs_of(v)) arc.mate = next[arc.head]++;
      arc_count += arcs_of(v).size();
    }
  }

  [[nodiscard]] std::size_t size() const { return rows.size(); }
  std::span<FlowArc> arcs_of(Node v) {
    return {arcs.data() + rows[v].first, arcs.data() + rows[v].end};
  }

  void push(FlowArc& arc, double amount) {
    arc.residual -= amount;
    arcs[arc.mate].residual += amount;
  }

  Buffer<Row> rows;
  Buffer<FlowArc> arcs;
  Buffer<double> excess;
  std::size_t arc_count = 0;
};

}  // namespace lode::inline LODE_ISA::detail
