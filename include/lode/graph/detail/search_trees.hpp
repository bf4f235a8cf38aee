// Augmenting paths between two forests, grown from the excesses and from the deficits and mended
// after each path (Boykov and Kolmogorov 2004). This is the fastest method where paths are short,
// as in images, but it has no polynomial bound, so each run has a budget.
//
// Runs over separate ranges of nodes share nothing, and leave forests that a run over all the nodes
// can go on from (Liu and Sun 2010).
#pragma once

#include <lode/core/config.hpp>
#include <lode/graph/detail/flow_network.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

enum class Side : std::uint8_t { neither, source, sink };

struct SearchForests {
  struct Link {
    Node parent;        ///< Itself for a root, and `no_node` for an orphan.
    std::uint32_t arc;  ///< To the parent.
    std::uint32_t depth;
    std::uint32_t time;  ///< At which the depth was right.
  };

  explicit SearchForests(std::size_t nodes) : links(nodes), sides(nodes), queued(nodes) {}

  Buffer<Link> links;
  Buffer<Side> sides;
  Buffer<std::uint8_t> queued;
};

class ForestSearch {
 public:
  ForestSearch(FlowNetwork& network, SearchForests& forests, IndexRange range,
               std::uint32_t time = 0)
      : network_(&network),
        arcs_(network.arcs.data()),
        excess_(network.excess.data()),
        links_(forests.links.data()),
        sides_(forests.sides.data()),
        queued_(forests.queued.data()),
        first_(static_cast<Node>(range.first)),
        size_(static_cast<Node>(range.size)),
        time_(time) {}

  /// Cancels what neighbours can, and makes a root of each node that has anything left. Returns the
  /// nodes with an arc out of the range.
  std::vector<Node> plant() {
    std::vector<Node> border;
    for (Node v = first_; v < first_ + size_; ++v) {
      const std::span<FlowArc> arcs = network_->arcs_of(v);
      if (!arcs.empty() && !(holds(arcs.front().head) && holds(arcs.back().head))) {
        border.push_back(v);
      }
      if (excess_[v] <= 0) continue;
      for (FlowArc& arc : arcs) {
        if (!holds(arc.head) || excess_[arc.head] >= 0) continue;
        const double amount = std::min({excess_[v], -excess_[arc.head], arc.residual});
        network_->push(arc, amount);
        excess_[v] -= amount;
        excess_[arc.head] += amount;
      }
    }
    for (Node v = first_; v < first_ + size_; ++v) {
      sides_[v] = static_cast<Side>((excess_[v] > 0 ? 1 : 0) + (excess_[v] < 0 ? 2 : 0));
      links_[v] = {v, 0, 0, 0};
      queued_[v] = 0;
    }
    for (Node v = first_; v < first_ + size_; ++v) {
      if (sides_[v] == Side::neither) continue;
      bool exposed = false;
      for (const FlowArc& arc : network_->arcs_of(v)) {
        exposed |= holds(arc.head) && sides_[arc.head] != sides_[v];
      }
      if (exposed) wake(v);
    }
    return border;
  }

  void wake(Node v) {
    if (std::exchange(queued_[v], 1) == 0) waiting_.push_back(v);
  }

  /// False if the work, counted in arcs, passes the budget.
  bool run(std::size_t budget) {
    std::vector<Node> present;
    while (!waiting_.empty()) {
      std::swap(present, waiting_);
      waiting_.clear();
      for (const Node v : present) {
        queued_[v] = 0;
        if (sides_[v] == Side::source) grow<Side::source>(v, budget);
        if (sides_[v] == Side::sink) grow<Side::sink>(v, budget);
        if (work_ > budget) return false;
      }
    }
    return true;
  }

  [[nodiscard]] std::uint32_t time() const { return time_; }

 private:
  [[nodiscard]] bool holds(Node v) const { return v - first_ < size_; }

  /// Of an arc from a parent to its child, the one of the pair that flow would take.
  template <Side Own>
  [[nodiscard]] FlowArc& downhill(FlowArc& arc) const {
    return Own == Side::source ? arc : arcs_[arc.mate];
  }

  /// The same, of an arc from a child to its parent.
  template <Side Own>
  [[nodiscard]] FlowArc& uphill(FlowArc& arc) const {
    return Own == Side::source ? arcs_[arc.mate] : arc;
  }

  /// Takes in the free neighbours, and sends flow to those in the other forest.
  template <Side Own>
  void grow(Node v, std::size_t budget) {
    const std::span<FlowArc> arcs = network_->arcs_of(v);
    work_ += arcs.size();
    for (FlowArc& arc : arcs) {
      const Node other = arc.head;
      while (holds(other) && sides_[other] != Own && downhill<Own>(arc).residual > 0) {
        if (sides_[other] == Side::neither) {
          sides_[other] = Own;
          links_[other] = {v, arc.mate, links_[v].depth + 1, links_[v].time};
          wake(other);
          break;
        }
        Own == Side::source ? augment(v, arc, other) : augment(other, arcs_[arc.mate], v);
        if (sides_[v] != Own || ++work_ > budget) return;
      }
    }
  }

  void augment(Node from, FlowArc& bridge, Node to) {
    const double amount =
        std::min({bridge.residual, narrowest<Side::source>(from), narrowest<Side::sink>(to)});
    network_->push(bridge, amount);
    ++time_;
    send<Side::source>(from, amount);
    send<Side::sink>(to, amount);
  }

  template <Side Own>
  double narrowest(Node v) {
    double least = largest_value * largest_value;
    for (; links_[v].parent != v; v = links_[v].parent, ++work_) {
      least = std::min(least, uphill<Own>(arcs_[links_[v].arc]).residual);
    }
    return std::min(least, std::abs(excess_[v]));
  }

  /// Along the path from the root, and then finds parents for the nodes that this cut off.
  template <Side Own>
  void send(Node v, double amount) {
    const auto orphan = [&](Node lost) {
      links_[lost].parent = no_node;
      orphans_.push_back(lost);
    };
    for (Node parent = links_[v].parent; parent != v; parent = links_[v = parent].parent) {
      FlowArc& arc = uphill<Own>(arcs_[links_[v].arc]);
      network_->push(arc, amount);
      if (arc.residual == 0) orphan(v);
    }
    excess_[v] += Own == Side::source ? -amount : amount;
    if (excess_[v] == 0) orphan(v);
    std::ranges::reverse(orphans_);
    for (std::size_t next = 0; next < orphans_.size();) {
      const Node lost = orphans_[next++];
      if (adopt<Own>(lost)) continue;
      sides_[lost] = Side::neither;
      for (FlowArc& arc : network_->arcs_of(lost)) {
        if (!holds(arc.head) || sides_[arc.head] != Own) continue;
        if (uphill<Own>(arc).residual > 0) wake(arc.head);
        if (links_[arc.head].parent == lost) orphan(arc.head);
      }
    }
    orphans_.clear();
  }

  /// By the neighbour nearest to a root, if any leads to one.
  template <Side Own>
  bool adopt(Node v) {
    SearchForests::Link best{no_node, 0, no_node, time_};
    const FlowNetwork::Row row = network_->rows[v];
    for (std::uint32_t a = row.first; a < row.end; ++a) {
      const Node other = arcs_[a].head;
      if (!holds(other) || sides_[other] != Own || uphill<Own>(arcs_[a]).residual == 0) continue;
      const std::uint32_t depth = depth_of(other);
      if (depth < best.depth) best = {other, a, depth, time_};
      if (depth == 0) break;
    }
    work_ += row.end - row.first;
    if (best.parent == no_node) return false;
    ++best.depth;
    links_[v] = best;
    return true;
  }

  /// `no_node` below an orphan. Otherwise the nodes on the way remember theirs.
  std::uint32_t depth_of(Node start) {
    std::uint32_t steps = 0;
    Node v = start;
    for (; links_[v].parent != v && (links_[v].time != time_ || links_[v].parent == no_node);
         ++steps, ++work_) {
      v = links_[v].parent;
      if (v == no_node) return no_node;
    }
    const std::uint32_t depth = steps + links_[v].depth;
    v = start;
    for (std::uint32_t i = 0; i < steps; ++i, v = links_[v].parent) {
      links_[v].time = time_;
      links_[v].depth = depth - i;
    }
    return depth;
  }

  FlowNetwork* network_;
  FlowArc* arcs_;
  double* excess_;
  SearchForests::Link* links_;
  Side* sides_;
  std::uint8_t* queued_;
  Node first_;
  Node size_;
  std::uint32_t time_;
  std::size_t work_ = 0;
  std::vector<Node> waiting_;
  std::vector<Node> orphans_;
};

}  // namespace lode::inline LODE_ISA::detail
