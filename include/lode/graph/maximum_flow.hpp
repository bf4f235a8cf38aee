// The maximum flow between two nodes, and the minimum cut that equals it. Weights are capacities.
//
// The cut comes from the pseudoflow algorithm. A second run returns the excesses to the source,
// which leaves a flow. A capacity far above the cut is lowered first, since rounding at its size
// would swamp the flows that matter.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graph/detail/pseudoflow.hpp>
#include <lode/graph/graph.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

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
  FlowProblem(const Graph& graph, Integer source, Integer sink)
      : graph_(&graph),
        out_(&GraphRows::out(graph)),
        in_(&GraphRows::in(graph)),
        source_(checked_node("source", source, graph)),
        sink_(checked_node("sink", sink, graph)),
        solver_(network()) {
    while (cut() > 0 && std::min(largest_, ceiling_) > 1e4 * found_.value) {
      ceiling_ = 2 * found_.value;
      solver_ = network();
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
    for (Node v = 0; v < solver_.size(); ++v) {
      const double left = solver_.excess(v);
      taken[v] += std::min(left, 0.0);
      solver_.excess(v) = std::max(left, 0.0) - sent[v];
    }
    solver_.solve();
    for (Node v = 0; v < solver_.size(); ++v) sent[v] = std::max(-solver_.excess(v), 0.0);
    for (Node v = 0; v < solver_.size(); ++v) share_out(v, sent, taken, all.flows);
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
  Pseudoflow network() {
    if (source_ == sink_) fail("source and sink are both ", source_, "; expected two nodes");
    const std::size_t most =
        checked("the number of arcs", Integer(out_->arcs()), 0) * (graph_->is_directed() ? 2 : 1);
    require_memory("the flow", 16 * static_cast<double>(most + 4 * out_->nodes()));
    Buffer<std::uint32_t> offsets(out_->nodes() + 1);
    Buffer<Pseudoflow::Arc> arcs(most);
    std::uint32_t count = offsets[0] = 0;
    for (Node v = 0; v < out_->nodes(); offsets[++v] = count) {
      std::size_t a = out_->offsets[v];
      std::size_t b = in_->offsets[v];
      const auto next_of = [v](const Adjacency& rows, std::size_t arc) {
        return arc < rows.offsets[v + 1] ? rows.targets[arc] : no_node;
      };
      for (Node head = 0;
           !is_terminal(v) && (head = std::min(next_of(*out_, a), next_of(*in_, b))) != no_node;) {
        double total = 0;
        while (next_of(*out_, a) == head) total += capacity(*out_, a++);
        while (next_of(*in_, b) == head) ++b;
        if (head != v && !is_terminal(head)) arcs[count++] = {head, 0, total};
      }
    }
    arcs.resize(count);
    Pseudoflow solver(std::move(offsets), std::move(arcs));
    out_->for_each_arc(
        source_, [&](Node v, double weight) { solver.excess(v) += std::min(weight, ceiling_); });
    in_->for_each_arc(
        sink_, [&](Node v, double weight) { solver.excess(v) -= std::min(weight, ceiling_); });
    solver.excess(source_) = 0;
    solver.excess(sink_) = -1;
    return solver;
  }

  double cut() {
    solver_.solve();
    found_ = {0, std::vector<bool>(solver_.size())};
    for (Node v = 0; v < solver_.size(); ++v) {
      if (!solver_.on_source_side(v)) continue;
      found_.source_side[v] = true;
      out_->for_each_arc(v, [&](Node head, double weight) {
        found_.value += solver_.on_source_side(head) ? 0 : weight;
      });
    }
    if (!out_->weights.empty()) largest_ = simd::extreme_of<double>(out_->weights, simd::Maximum());
    return found_.value;
  }

  /// Appends the flows of the edges that start at a node. Repeated edges fill in turn.
  void share_out(Node v, std::vector<double>& sent, std::vector<double>& taken,
                 std::vector<double>& flows) {
    const bool directed = graph_->is_directed();
    const Pseudoflow::Arc* inner = solver_.arcs(v).data();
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
  Pseudoflow solver_;
  MinimumCut found_;
};

}  // namespace detail

inline MinimumCut minimum_cut(const Graph& graph, Integer source, Integer sink) {
  return detail::FlowProblem(graph, source, sink).minimum_cut();
}

inline MaximumFlow maximum_flow(const Graph& graph, Integer source, Integer sink) {
  return detail::FlowProblem(graph, source, sink).maximum_flow();
}

}  // namespace lode::inline LODE_ISA
