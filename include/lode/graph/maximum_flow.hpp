// The maximum flow between two nodes, and the minimum cut that equals it. Weights are capacities.
//
// The cut comes from search forests or, where those are slow, the pseudoflow algorithm, so the cost
// is O(n m log n) at worst. A second run returns any stranded excess to the source. A capacity far
// above the cut is lowered first, since rounding at its size would swamp the flows that matter.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/magnitude.hpp>
#include <lode/graph/detail/cut_solver.hpp>
#include <lode/graph/graph.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct FlowOptions {
  Integer threads = 0;
};

struct MinimumCut {
  double value = 0;
  /// For each node. Of the minimum cuts, this is the one with the largest source side.
  std::vector<bool> source_side = {};
};

struct MaximumFlow : MinimumCut {
  /// In the order of `for_each_edge`. One that runs against an undirected edge is negative.
  std::vector<double> flows = {};
};

namespace detail {

class FlowProblem {
 public:
  FlowProblem(const Graph& graph, Integer source, Integer sink, Integer threads)
      : graph_(&graph),
        out_(&GraphRows::out(graph)),
        in_(&GraphRows::in(graph)),
        source_(checked_node("source", source, graph)),
        sink_(checked_node("sink", sink, graph)),
        threads_(threads),
        solver_(network(), threads) {
    while (cut() > 0 && std::min(largest_, ceiling_) > 1e4 * found_.value) {
      ceiling_ = 2 * found_.value;
      solver_.network = network();
    }
  }

  [[nodiscard]] const MinimumCut& minimum_cut() const { return found_; }

  MaximumFlow maximum_flow() && {
    MaximumFlow all{found_};
    all.flows.reserve(graph_->edge_count());
    if (found_.value == 0) {
      all.flows.resize(graph_->edge_count());
      return all;
    }
    std::vector<double> sent = terminal_capacities(*out_, source_);
    std::vector<double> taken = terminal_capacities(*in_, sink_);
    Buffer<double>& excess = solver_.network.excess;
    for (Node v = 0; v < excess.size(); ++v) {
      const double left = excess[v];
      taken[v] += std::min(left, 0.0);
      excess[v] = std::max(left, 0.0) - sent[v];
    }
    if (std::ranges::max(excess) > 0) solver_.solve();
    for (Node v = 0; v < excess.size(); ++v) sent[v] = std::max(-excess[v], 0.0);
    for (Node v = 0; v < excess.size(); ++v) share_out(v, sent, taken, all.flows);
    return all;
  }

 private:
  [[nodiscard]] double capacity(const Adjacency& rows, std::size_t arc) const {
    return std::min(rows.weight(arc), ceiling_);
  }
  [[nodiscard]] bool is_terminal(Node v) const { return v == source_ || v == sink_; }

  [[nodiscard]] std::vector<double> terminal_capacities(const Adjacency& rows,
                                                        Node terminal) const {
    std::vector<double> totals(rows.nodes());
    for (std::size_t arc = rows.offsets[terminal]; arc < rows.offsets[terminal + 1]; ++arc) {
      if (!is_terminal(rows.targets[arc])) totals[rows.targets[arc]] += capacity(rows, arc);
    }
    return totals;
  }

  /// One pair of arcs for each pair of inner nodes that are joined in any way.
  [[nodiscard]] FlowNetwork network() const {
    if (source_ == sink_) fail("source and sink are both ", source_, "; expected two nodes");
    const auto room = [&](std::size_t v) {
      return out_->offsets[v] + (graph_->is_directed() ? in_->offsets[v] : 0);
    };
    FlowNetwork network(out_->nodes(), threads_, room, [&](Node v, auto add) {
      if (is_terminal(v)) return;
      const std::span<const Node> incoming =
          graph_->is_directed() ? in_->row(v) : std::span<const Node>();
      auto tail = incoming.begin();
      Node latest = v;
      const auto add_once = [&](Node head, double total) {
        if (std::exchange(latest, head) != head && head != v && !is_terminal(head)) {
          add(head, total);
        }
      };
      const std::size_t end = out_->offsets[v + 1];
      for (std::size_t arc = out_->offsets[v]; arc < end;) {
        const Node head = out_->targets[arc];
        for (; tail != incoming.end() && *tail <= head; ++tail) {
          if (*tail < head) add_once(*tail, 0);
        }
        double total = capacity(*out_, arc++);
        while (arc < end && out_->targets[arc] == head) total += capacity(*out_, arc++);
        add_once(head, total);
      }
      for (; tail != incoming.end(); ++tail) add_once(*tail, 0);
    });
    out_->for_each_arc(
        source_, [&](Node v, double weight) { network.excess[v] += std::min(weight, ceiling_); });
    in_->for_each_arc(
        sink_, [&](Node v, double weight) { network.excess[v] -= std::min(weight, ceiling_); });
    network.excess[source_] = 0;
    network.excess[sink_] = -1;
    return network;
  }

  double cut() {
    solver_.solve();
    const Blocks blocks = flow_blocks(out_->nodes());
    std::vector<double> values(blocks.count());
    std::vector<double> heaviest(blocks.count());
    found_.source_side.resize(out_->nodes());
    // Blocks start on whole words of those bits.
    parallel_for(blocks.count(), choose_threads(threads_, blocks.count()),
                 [&](std::size_t b, std::size_t /*worker*/) {
                   double value = 0;
                   for (auto v = static_cast<Node>(blocks[b].first); v < blocks[b].end(); ++v) {
                     const bool inside = solver_.on_source_side(v);
                     found_.source_side[v] = inside;
                     if (!inside) continue;
                     out_->for_each_arc(v, [&](Node head, double weight) {
                       value += weight * (solver_.on_source_side(head) ? 0 : 1);
                     });
                   }
                   values[b] = value;
                   const std::size_t first = out_->offsets[blocks[b].first];
                   if (out_->weighted) {
                     heaviest[b] = largest_magnitude<double>(
                         {out_->weights.data() + first, out_->offsets[blocks[b].end()] - first});
                   }
                 });
    largest_ = std::ranges::max(heaviest);
    return found_.value = std::accumulate(values.begin(), values.end(), 0.0);
  }

  /// Appends the flows of the edges that start at a node. Repeated edges fill in turn.
  void share_out(Node v, std::vector<double>& sent, std::vector<double>& taken,
                 std::vector<double>& flows) {
    const bool directed = graph_->is_directed();
    const FlowArc* inner = solver_.network.arcs_of(v).data();
    const std::size_t end = out_->offsets[v + 1];
    for (std::size_t first = out_->offsets[v], last = first; first < end; first = last) {
      const Node head = out_->targets[first];
      double total = 0;
      for (; last < end && out_->targets[last] == head; ++last) total += capacity(*out_, last);
      if (!directed && head <= v) {
        if (head == v) flows.resize(flows.size() + (last - first) / 2);
        continue;
      }
      const auto from_terminals = [&](Node from, Node to) {
        if (from == source_ && to == sink_) return total;
        return (from == source_ ? sent[to] : 0) + (to == sink_ ? taken[from] : 0);
      };
      double net = 0;
      if (is_terminal(v) || is_terminal(head)) {
        net = head == v ? 0 : from_terminals(v, head) - (directed ? 0 : from_terminals(head, v));
      } else if (head != v) {
        while (inner->head != head) ++inner;
        net = total - inner->residual;
      }
      for (std::size_t arc = first; arc < last; ++arc) {
        flows.push_back(
            std::clamp(net, directed ? 0 : -capacity(*out_, arc), capacity(*out_, arc)));
        net -= flows.back();
      }
    }
  }

  const Graph* graph_;
  const Adjacency* out_;
  const Adjacency* in_;
  Node source_;
  Node sink_;
  double ceiling_ = largest_value;
  double largest_ = 1;
  Integer threads_;
  CutSolver solver_;
  MinimumCut found_;
};

}  // namespace detail

inline MinimumCut minimum_cut(const Graph& graph, Integer source, Integer sink,
                              const FlowOptions& options = {}) {
  return detail::FlowProblem(graph, source, sink, options.threads).minimum_cut();
}

inline MaximumFlow maximum_flow(const Graph& graph, Integer source, Integer sink,
                                const FlowOptions& options = {}) {
  return detail::FlowProblem(graph, source, sink, options.threads).maximum_flow();
}

}  // namespace lode::inline LODE_ISA
