// Communities of high modularity by the Leiden method (Traag, Waltman and van Eck 2019). Every
// community is connected, and a node with no edges is one by itself.
//
// Nodes move between communities, each community is refined into connected parts, and the parts
// become the nodes of the next level. An iteration takes time about linear in the edges.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/core/random.hpp>
#include <lode/graph/detail/local_moving.hpp>
#include <lode/graph/detail/network.hpp>
#include <lode/graph/modularity.hpp>
#include <lode/graph/partition.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

struct LeidenOptions {
  double resolution = 1;
  NullModel null_model = NullModel::configuration;
  Integer restarts = 0;  ///< Independent runs, of which the best wins. 0: on small graphs, up to
                         ///< four until two agree.
  Integer max_iterations = 2;  ///< Each further one costs about half the first, and gains less.
  double tolerance = 1e-4;     ///< On the modularity that an iteration gains.
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

namespace detail {

struct LeidenLevel {
  bool operator==(const LeidenLevel&) const = default;

  std::vector<Node> parents;  ///< For each group of the level below.
  double modularity;
};

inline std::vector<Node> flatten(std::span<const LeidenLevel> levels) {
  std::vector<Node> labels = levels.back().parents;
  for (auto level = levels.rbegin() + 1; level != levels.rend(); ++level) {
    std::vector<Node> finer = level->parents;
    for (Node& label : finer) label = labels[label];
    labels = std::move(finer);
  }
  return labels;
}

}  // namespace detail

class LeidenCommunities : public Communities {
 public:
  LeidenCommunities() = default;
  LeidenCommunities(std::vector<detail::LeidenLevel> levels, Convergence how)
      : convergence(how), levels_(std::move(levels)) {
    static_cast<Communities&>(*this) = level(level_count() - 1);
  }

  [[nodiscard]] std::size_t level_count() const { return levels_.size(); }

  /// Level 0 is the finest and the last is the result. Each merges groups of the one before.
  [[nodiscard]] Communities level(Integer index) const {
    const std::size_t last = detail::checked("level", index, 0, std::ssize(levels_) - 1);
    return {detail::to_partition(detail::flatten(std::span(levels_).first(last + 1))),
            levels_[last].modularity};
  }

  Convergence convergence;

 private:
  std::vector<detail::LeidenLevel> levels_;
};

namespace detail {

template <class Weights>
class Leiden {
  using Weight = typename Network<Weights>::Weight;

 public:
  Leiden(const Links& links, Weights weights, const Objective& objective,
         const LeidenOptions& options)
      : base_{links.rows().offsets.data(), links.rows().offsets.data() + 1,
              links.rows().targets.data(), weights,
              &objective.node_masses(),    links.rows().arcs()},
        loops_(links.loop_weight()),
        objective_(&objective),
        options_(&options),
        tallies_(choose_threads(options.threads, base_.arcs >> 15U)) {
    for (Tally<Weight>& tally : tallies_) tally.sums.assign(base_.nodes(), 0);
  }

  LeidenCommunities run(int restart) {
    random_ = Random(options_->seed, static_cast<std::uint64_t>(restart));
    IterationMonitor monitor(*options_, restart);
    std::vector<Node> labels(base_.nodes());
    std::ranges::iota(labels, 0);
    std::vector<LeidenLevel> best{{labels, objective_->modularity(loops_, *base_.masses)}};
    while (monitor.running()) {
      labels = flatten(best);
      const double moved =
          move_nodes(base_, labels, /*from_singles=*/monitor.convergence().iterations == 0);
      // Where so many nodes are content, their groups are too.
      const bool content = monitor.convergence().iterations > 0 && base_.arcs > 1U << 20U &&
                           moved < options_->tolerance;
      std::vector<LeidenLevel> levels = content ? std::vector<LeidenLevel>() : build_levels(labels);
      const double gain = levels.empty() ? 0 : levels.back().modularity - best.back().modularity;
      if (gain > 0) best = std::move(levels);
      monitor.record(std::max(gain, 0.0));
    }
    return {std::move(best), monitor.convergence()};
  }

 private:
  std::vector<LeidenLevel> build_levels(std::vector<Node>& labels) {
    std::vector<LeidenLevel> levels;
    double inside = loops_;
    for (auto coarse = coarsen(base_, labels, levels); coarse;
         coarse = coarsen(coarse->network(), labels, levels)) {
      inside += coarse->absorbed();
      levels.back().modularity = objective_->modularity(inside, *coarse->network().masses);
      move_nodes(coarse->network(), labels);
    }
    return levels;
  }

  /// Random within windows, whose labels and rows stay in cache.
  std::vector<Node> visiting_order(std::size_t nodes) {
    std::vector<Node> order(nodes);
    std::ranges::iota(order, 0);
    const Blocks windows{nodes, 1U << 16U};
    for (std::size_t i = 0; i < windows.count(); ++i) {
      random_.shuffle(std::span(order).subspan(windows[i].first, windows[i].size));
    }
    return order;
  }

  std::span<Tally<Weight>> tallies_for(std::size_t arcs) {
    return std::span(tallies_).first(arcs < 1U << 16U ? 1 : tallies_.size());
  }

  /// Returns the modularity gained.
  template <class Level>
  double move_nodes(const Level& network, std::span<Node> labels, bool from_singles = false) {
    const std::vector<Node> order = visiting_order(network.nodes());
    LocalMoving moving(network, *objective_, labels, tallies_for(network.arcs));
    // On a small graph, or with few neighbours each, telling them of a move costs little.
    int hasty_sweeps = 0;
    if (from_singles && network.arcs > 1U << 20U) {
      hasty_sweeps = network.arcs < 10 * network.nodes() ? 1 : 2;
    }
    double total = 0;
    for (int sweep = 0; sweep < 100; ++sweep) {
      const double gain = moving.sweep(order, /*hasty=*/sweep < hasty_sweeps);
      total += gain;
      if (gain <= std::max(options_->tolerance, 1e-12)) break;
    }
    return total;
  }

  /// Adds a level, and turns `labels` into those of its nodes. Returns nothing if no two nodes gain
  /// by joining.
  template <class Level>
  std::optional<Aggregate<Weight>> coarsen(const Level& network, std::vector<Node>& labels,
                                           std::vector<LeidenLevel>& levels) {
    const std::span tallies = tallies_for(network.arcs);
    std::vector<Node> parts = refine(network, *objective_, labels, random_.bits(), tallies);
    if (labels.size() == parts.size()) return std::nullopt;
    levels.push_back({std::move(parts), 0});
    return Aggregate<Weight>(network, levels.back().parents, labels.size(), tallies);
  }

  Network<Weights> base_;
  double loops_;
  const Objective* objective_;
  const LeidenOptions* options_;
  std::vector<Tally<Weight>> tallies_;
  Random random_;
};

}  // namespace detail

inline LeidenCommunities leiden(const Graph& graph, const LeidenOptions& options = {}) {
  using namespace detail;
  const Objective objective(graph, options);
  Links links(graph, options.threads);
  std::size_t restarts = checked("restarts", options.restarts, 0);
  if (restarts == 0) restarts = std::clamp<std::size_t>(2000 / (links.rows().arcs() + 1), 1, 4);
  return with_weights(links.rows(), [&](auto weights) {
    Leiden search(links, weights, objective, options);
    const auto run = [&](std::size_t restart) {
      Scored<LeidenCommunities> found{search.run(static_cast<int>(restart))};
      found.merit = found.model.modularity;
      return found;
    };
    return best_of_runs(restarts, run, /*agreement=*/options.restarts == 0 ? 1e-12 : 0).model;
  });
}

}  // namespace lode::inline LODE_ISA
