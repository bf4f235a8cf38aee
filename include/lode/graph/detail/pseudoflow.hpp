// Minimum cuts by the highest-label pseudoflow algorithm (Hochbaum 2008), in O(n m log n).
//
// A tree with an excess hangs itself from a node with a lower label and pushes towards that one's
// root, splitting where an arc fills. Labels are reset to true distances whenever the work since
// the last reset exceeds its cost.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graph/detail/flow_network.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class Pseudoflow {
 public:
  explicit Pseudoflow(FlowNetwork& network)
      : network_(&network),
        arcs_(network.arcs.data()),
        excess_(network.excess.data()),
        labels_(network.size()),
        nodes_(network.size()),
        queue_(network.size() + 1) {}

  void solve() {
    for (measure_distances(); plant_trees(); measure_distances()) {
      for (std::size_t work = 0; work < 2 * network_->arc_count + 8 * size();) {
        const Node root = take_highest();
        if (root == no_node) break;
        work += labels_[root] > 0 && counts_[labels_[root] - 1] == 0 ? retire(root) : search(root);
      }
    }
  }

  /// After `solve`.
  [[nodiscard]] bool reaches_deficit(Node v) const { return labels_[v] != cut_off; }

 private:
  static constexpr std::uint32_t cut_off = ~std::uint32_t{0} - 1;

  struct alignas(32) TreeNode {
    Node parent;
    std::uint32_t parent_arc;
    Node first_child;
    Node next;  ///< Among its siblings or, for a root, in its bucket.
    Node previous;
    Node next_child;  ///< To be searched.
    std::uint32_t next_arc;
  };

  [[nodiscard]] std::size_t size() const { return labels_.size(); }

  /// To the nearest deficit, along arcs that are not full.
  void measure_distances() {
    std::size_t end = 0;
    for (Node v = 0; v < size(); ++v) {
      labels_[v] = excess_[v] < 0 ? 0 : cut_off;
      queue_[end] = v;
      end += excess_[v] < 0 ? 1U : 0U;
    }
    for (std::size_t i = 0; i < end; ++i) {
      const std::uint32_t label = labels_[queue_[i]] + 1;
      for (const FlowArc& arc : network_->arcs_of(queue_[i])) {
        if (labels_[arc.head] != cut_off || arcs_[arc.mate].residual == 0) continue;
        labels_[arc.head] = label;
        queue_[end++] = arc.head;
      }
    }
    highest_ = end == 0 ? 0 : labels_[queue_[end - 1]];
  }

  /// Makes each node a tree. False if no excess can reach a deficit.
  bool plant_trees() {
    counts_.assign(highest_ + 2, 0);
    buckets_.assign(highest_ + 2, no_node);
    bool any = false;
    for (Node v = static_cast<Node>(size()); v-- > 0;) {
      if (labels_[v] == cut_off) continue;
      nodes_[v] = {no_node, 0, no_node, no_node, no_node, no_node, network_->rows[v].first};
      ++counts_[labels_[v]];
      if (excess_[v] > 0) enlist(v);
      any = any || excess_[v] > 0;
    }
    return any;
  }

  void enlist(Node root) {
    nodes_[root].next = std::exchange(buckets_[labels_[root]], root);
    highest_ = std::max(highest_, labels_[root]);
  }

  Node take_highest() {
    while (highest_ > 0 && buckets_[highest_] == no_node) --highest_;
    const Node root = buckets_[highest_];
    if (root != no_node) buckets_[highest_] = nodes_[root].next;
    return root;
  }

  void attach(Node child, Node parent, std::uint32_t arc) {
    TreeNode& own = nodes_[child];
    own.parent = parent;
    own.parent_arc = arc;
    own.previous = no_node;
    own.next = std::exchange(nodes_[parent].first_child, child);
    if (own.next != no_node) nodes_[own.next].previous = child;
  }

  void detach(Node child) {
    TreeNode& own = nodes_[child];
    (own.previous == no_node ? nodes_[own.parent].first_child : nodes_[own.previous].next) =
        own.next;
    if (own.next != no_node) nodes_[own.next].previous = own.previous;
    own.parent = no_node;
  }

  /// No node has the label below, so this tree can reach no deficit. Returns the work.
  std::size_t retire(Node root) {
    std::size_t end = 0;
    queue_[end++] = root;
    for (std::size_t i = 0; i < end; ++i) {
      --counts_[std::exchange(labels_[queue_[i]], cut_off)];
      for (Node child = nodes_[queue_[i]].first_child; child != no_node;
           child = nodes_[child].next) {
        queue_[end++] = child;
      }
    }
    return end;
  }

  /// Looks through the nodes that share the root's label for an arc down, and raises those that
  /// have none. Returns the work.
  std::size_t search(Node root) {
    const std::uint32_t label = labels_[root];
    if (label + 1 == counts_.size()) {
      counts_.push_back(0);
      buckets_.push_back(no_node);
    }
    std::size_t work = 0;
    nodes_[root].next_child = nodes_[root].first_child;
    for (Node v = root; v != no_node;) {
      TreeNode& own = nodes_[v];
      std::uint32_t a = own.next_arc;
      const std::uint32_t end = network_->rows[v].end;
      while (a < end && (labels_[arcs_[a].head] != label - 1 || arcs_[a].residual == 0)) ++a;
      work += 2 + a - std::exchange(own.next_arc, a);
      if (a < end) {
        hang(v, a);
        return work + push(root);
      }
      while (own.next_child != no_node && labels_[own.next_child] != label) {
        own.next_child = nodes_[own.next_child].next;
      }
      if (own.next_child != no_node) {
        v = own.next_child;
        nodes_[v].next_child = nodes_[v].first_child;
        continue;
      }
      --counts_[label];
      ++counts_[++labels_[v]];
      own.next_arc = network_->rows[v].first;
      v = own.parent;
    }
    enlist(root);
    return work;
  }

  /// Turns the tree over, so that `v` is on top, and hangs that from the arc's head.
  void hang(Node v, std::uint32_t arc) {
    for (Node above = arcs_[arc].head;;) {
      const TreeNode was = nodes_[v];
      if (was.parent != no_node) detach(v);
      attach(v, above, arc);
      if (was.parent == no_node) return;
      above = std::exchange(v, was.parent);
      arc = arcs_[was.parent_arc].mate;
    }
  }

  /// Returns the work.
  std::size_t push(Node v) {
    std::size_t work = 0;
    double amount = std::exchange(excess_[v], 0);
    for (Node parent = nodes_[v].parent; parent != no_node;
         parent = nodes_[v = parent].parent, ++work) {
      FlowArc& arc = arcs_[nodes_[v].parent_arc];
      if (arc.residual < amount) {
        excess_[v] = amount - arc.residual;
        amount = arc.residual;
        detach(v);
        enlist(v);
        if (amount == 0) return work;
      }
      network_->push(arc, amount);
    }
    const bool was_listed = excess_[v] > 0;
    excess_[v] += amount;
    if (excess_[v] > 0 && !was_listed) enlist(v);
    return work;
  }

  FlowNetwork* network_;
  FlowArc* arcs_;
  double* excess_;
  Buffer<std::uint32_t> labels_;
  Buffer<TreeNode> nodes_;
  Buffer<Node> queue_;
  std::vector<std::uint32_t> counts_;  ///< Of the nodes with each label.
  std::vector<Node> buckets_;          ///< Of the roots with an excess, by label.
  std::uint32_t highest_ = 0;
};

}  // namespace lode::inline LODE_ISA::detail
