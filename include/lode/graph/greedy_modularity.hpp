// Bottom-up communities: always merge the two linked ones that gain most modularity (Clauset,
// Newman and Moore 2004).
//
// A heap holds an upper bound on each community's best gain, made exact only when it comes to the
// top. The heavier end answers for a link, so a growing community disturbs one entry and not one
// for each neighbour. A merge costs a scan of its links, so the worst case is O(nodes * edges).
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/graph/community_tree.hpp>
#include <lode/graph/detail/network.hpp>
#include <lode/graph/detail/pair_table.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <queue>
#include <vector>

namespace lode::inline LODE_ISA {

namespace detail {

class Agglomeration {
 public:
  Agglomeration(const Adjacency& rows, const Objective& objective, double modularity)
      : objective_(&objective),
        masses_(objective.node_masses()),
        groups_(rows.nodes()),
        numbers_(checked("edges", Integer(rows.arcs() / 2), 0)),
        links_(1),
        modularity_(modularity) {
    for (Node node = 0; node < rows.nodes(); ++node) {
      rows.for_each_arc(node, [&](Node target, double weight) {
        if (target > node || weight == 0) return;
        std::uint32_t& number = numbers_[{node, target}];
        if (number == 0) {
          number = static_cast<std::uint32_t>(links_.size());
          links_.emplace_back(node, target, 0);
          groups_[node].owned.push_back(number);
          for (const Node end : {node, target}) groups_[end].links.push_back(number);
        }
        links_[number].weight += weight;
      });
    }
    for (const WeightedEdge& link : std::span(links_).subspan(1)) raise(link.from, gain_of(link));
  }

  /// Merges until no two communities are linked.
  void merge_linked() {
    while (!heap_.empty()) {
      const auto [bound, owner] = heap_.top();
      heap_.pop();
      if (bound != groups_[owner].bound) continue;
      groups_[owner].bound = none;
      const std::uint32_t best = best_link(owner);
      if (best == 0) continue;
      const double gain = gain_of(links_[best]);
      if (!heap_.empty() && gain < heap_.top().first) {
        raise(owner, gain);
      } else {
        merge(links_[best], gain);
      }
    }
  }

  /// Merges the components that are left, the lightest first.
  void merge_unlinked() {
    std::vector<Node> left;
    for (Node node = 0; node < groups_.size(); ++node) {
      if (!groups_[node].merged) left.push_back(node);
    }
    std::ranges::sort(left, {}, [&](Node group) { return std::pair(size_of(group), group); });
    for (std::size_t i = 1; i < left.size(); ++i) {
      record(left[0], left[i], gain_of({left[0], left[i], 0}));
    }
  }

  std::vector<CommunityMerge> merges;

 private:
  static constexpr double none = std::numeric_limits<double>::lowest();

  struct Group {
    std::vector<std::uint32_t> links;
    std::vector<std::uint32_t> owned;  ///< The links that are `from` it.
    double bound = none;
    bool merged = false;
  };

  [[nodiscard]] double size_of(Node group) const { return masses_[group].out + masses_[group].in; }
  [[nodiscard]] double gain_of(const WeightedEdge& link) const {
    return link.weight - objective_->expected(masses_[link.from], masses_[link.to]);
  }

  void raise(Node group, double gain) {
    if (gain > groups_[group].bound) heap_.emplace(groups_[group].bound = gain, group);
  }

  /// Also drops dead links, and hands over those whose other end has become the heavier.
  std::uint32_t best_link(Node owner) {
    std::uint32_t best = 0;
    double best_gain = none;
    std::erase_if(groups_[owner].owned, [&, size = size_of(owner)](std::uint32_t number) {
      WeightedEdge& link = links_[number];
      if (link.weight == 0) return true;
      const double gain = gain_of(link);
      if (size_of(link.to) > size) {
        std::swap(link.from, link.to);
        groups_[link.from].owned.push_back(number);
        raise(link.from, gain);
        return true;
      }
      if (gain > best_gain) {
        best = number;
        best_gain = gain;
      }
      return false;
    });
    return best;
  }

  void record(Node kept, Node gone, double gain) {
    masses_.add(kept, masses_[gone]);
    merges.push_back({kept, gone, modularity_ += objective_->share(gain)});
  }

  void merge(WeightedEdge& joining, double gain) {
    Node kept = joining.from;
    Node gone = joining.to;
    if (groups_[kept].links.size() < groups_[gone].links.size()) std::swap(kept, gone);
    joining.weight = 0;
    numbers_.erase({kept, gone});
    record(kept, gone, gain);
    const Group old = std::exchange(groups_[gone], {.links = {}, .owned = {}, .merged = true});
    groups_[kept].owned.insert(groups_[kept].owned.end(), old.owned.begin(), old.owned.end());
    for (const std::uint32_t number : old.links) {
      WeightedEdge& link = links_[number];
      if (link.weight == 0) continue;
      numbers_.erase({link.from, link.to});
      (link.from == gone ? link.from : link.to) = kept;
      std::uint32_t& parallel = numbers_[{link.from, link.to}];
      if (parallel == 0) {
        groups_[kept].links.push_back(parallel = number);
      } else {
        links_[parallel].weight += std::exchange(link.weight, 0);
        raise(links_[parallel].from, gain_of(links_[parallel]));
      }
    }
    raise(kept, gain);
  }

  const Objective* objective_;
  Masses masses_;
  std::vector<Group> groups_;
  PairTable numbers_;
  std::vector<WeightedEdge> links_;  ///< Numbered from 1. A dead one has weight 0.
  std::priority_queue<std::pair<double, Node>> heap_;
  double modularity_;
};

}  // namespace detail

/// The leaves are single nodes. The chosen level is the best whose communities are all connected.
inline CommunityTree greedy_modularity(const Graph& graph, const ModularityOptions& options = {}) {
  using namespace detail;
  require_memory("the merging", 100 * static_cast<double>(graph.node_count() + graph.edge_count()));
  const Objective objective(graph, options);
  const Links links(graph, 1);
  std::vector<Node> nodes(graph.node_count());
  std::ranges::iota(nodes, 0);
  Communities leaves{to_partition(std::move(nodes)),
                     objective.modularity(links.loop_weight(), objective.node_masses())};

  Agglomeration run(links.rows(), objective, leaves.modularity);
  run.merge_linked();
  const auto best = std::ranges::max_element(run.merges, {}, &CommunityMerge::modularity);
  const bool gains = best != run.merges.end() && best->modularity > leaves.modularity;
  const auto made = static_cast<std::size_t>(gains ? best - run.merges.begin() + 1 : 0);
  run.merge_unlinked();
  return tree_at_level(std::move(leaves), std::move(run.merges), graph.node_count() - made);
}

}  // namespace lode::inline LODE_ISA
