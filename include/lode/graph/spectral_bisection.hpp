// Top-down communities: cut in two whichever community gains most modularity by it, until none
// gains.
//
// A community that falls apart is split into its components at once, so those that are chosen are
// connected. A cut costs up to 200 products with the community's own edges.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/graph/community_tree.hpp>
#include <lode/graph/components.hpp>
#include <lode/graph/detail/bisection.hpp>
#include <lode/graph/detail/network.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

struct BisectionOptions {
  double resolution = 1;
  NullModel null_model = NullModel::configuration;
  /// Cutting goes on, at a loss, until there are this many for `cut` to reach.
  Integer leaves = 0;
  Seed seed = 0;
  Integer threads = 0;
};

namespace detail {

class TopDown {
 public:
  TopDown(const Adjacency& rows, const Objective& objective, const BisectionOptions& options,
          double modularity)
      : rows_(&rows),
        objective_(&objective),
        options_(&options),
        labels_(rows.nodes(), 0),
        places_(rows.nodes()),
        modularity_(modularity) {
    std::vector<Node> all(rows.nodes());
    std::ranges::iota(all, 0);
    if (!all.empty()) open_components(all);
  }

  [[nodiscard]] std::size_t count() const { return labels_.empty() ? 0 : splits_.size() + 1; }
  [[nodiscard]] bool can_gain() const {
    return !plans_.empty() && objective_->share(plans_.front().gain) > 1e-12;
  }

  void cut_best() {
    std::ranges::pop_heap(plans_, {}, &Plan::gain);
    const Plan plan = std::move(plans_.back());
    plans_.pop_back();
    split_off(plan.sides[1], plan.sides[0][0], plan.gain);
    for (const std::vector<Node>& side : plan.sides) open_components(side);
  }

  CommunityTree tree(std::size_t communities) {
    return tree_at_level({to_partition(labels_), modularity_}, {splits_.rbegin(), splits_.rend()},
                         communities);
  }

 private:
  struct Plan {
    double gain;
    std::array<std::vector<Node>, 2> sides = {};
  };

  [[nodiscard]] Mass mass_of(std::span<const Node> nodes) const {
    Mass sum;
    for (const Node node : nodes) sum = sum + objective_->node_masses()[node];
    return sum;
  }

  Adjacency links_within(std::span<const Node> community) {
    for (Node place = 0; place < community.size(); ++place) places_[community[place]] = place;
    Adjacency within{.weighted = rows_->weighted, .offsets = {0}};
    for (const Node node : community) {
      rows_->for_each_arc(node, [&](Node target, double weight) {
        if (labels_[target] != labels_[node] || weight == 0) return;
        within.targets.push_back(places_[target]);
        if (within.weighted) within.weights.push_back(weight);
      });
      within.offsets.push_back(within.targets.size());
    }
    within.allocate_arcs(within.arcs());
    return within;
  }

  void split_off(std::span<const Node> part, Node one_that_stays, double gain) {
    splits_.push_back({one_that_stays, part[0], modularity_});
    for (const Node node : part) labels_[node] = static_cast<Node>(splits_.size());
    modularity_ += objective_->share(gain);
  }

  void open_components(std::span<const Node> community) {
    const Adjacency within = links_within(community);
    const Partition pieces =
        to_partition(component_roots(within, within, /*across_zero_weights=*/true));
    if (pieces.count() == 1) return plan(community, within);
    std::vector<std::vector<Node>> members(pieces.count());
    for (std::size_t i = 0; i < community.size(); ++i) {
      members.begin()[pieces.labels[i]].push_back(community[i]);
    }
    Mass rest = mass_of(community);
    for (const std::vector<Node>& piece : members) {
      rest = rest - mass_of(piece);
      if (&piece != &members.back()) {
        split_off(piece, members.back()[0], objective_->expected(mass_of(piece), rest));
      }
      plan(piece, links_within(piece));
    }
  }

  void plan(std::span<const Node> community, const Adjacency& within) {
    if (community.size() < 2) return;
    std::vector<Mass> masses(community.size());
    for (std::size_t i = 0; i < masses.size(); ++i) {
      masses[i] = objective_->node_masses()[community[i]];
    }
    const Bisection bisection(within, masses, *objective_, options_->seed, options_->threads);
    Plan& added = plans_.emplace_back(Plan{bisection.gain()});
    for (std::size_t i = 0; i < masses.size(); ++i) {
      added.sides[bisection.sides()[i]].push_back(community[i]);
    }
    std::ranges::push_heap(plans_, {}, &Plan::gain);
  }

  const Adjacency* rows_;
  const Objective* objective_;
  const BisectionOptions* options_;
  std::vector<Node> labels_;
  std::vector<Node> places_;
  std::vector<Plan> plans_;
  std::vector<CommunityMerge> splits_;
  double modularity_;
};

}  // namespace detail

inline CommunityTree spectral_bisection(const Graph& graph, const BisectionOptions& options = {}) {
  using namespace detail;
  const std::size_t leaves = checked("leaves", options.leaves, 0, Integer(graph.node_count()));
  const Objective objective(graph, options);
  const Links links(graph, options.threads);
  TopDown run(links.rows(), objective, options,
              modularity(graph, std::vector<int>(graph.node_count()),
                         {options.resolution, options.null_model}));
  while (run.can_gain()) run.cut_best();
  const std::size_t chosen = run.count();
  while (run.count() < leaves) run.cut_best();
  return run.tree(chosen);
}

}  // namespace lode::inline LODE_ISA
