// Low-energy labellings of any pairwise field by simulated annealing (Kirkpatrick, Gelatt and
// Vecchi 1983), and communities as those of a Potts model (Reichardt and Bornholdt 2006).
//
// The temperature falls geometrically, one Gibbs sweep at a time, and sweeps at 0 finish. The
// result is a local minimum, and the more sweeps the likelier a global one.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/core/union_find.hpp>
#include <lode/graph/modularity.hpp>
#include <lode/graphical/field_sampler.hpp>
#include <lode/graphical/spin_models.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct AnnealingOptions {
  Integer sweeps = 1000;
  Integer restarts = 8;  ///< Independent runs, in parallel; the lowest energy wins.
  /// The first temperature and the last. By default, from the couplings.
  std::optional<double> hot = {};
  std::optional<double> cold = {};
  Seed seed = 0;
  Integer threads = 0;
};

struct SpinCommunityOptions {
  Integer labels = 25;
  double resolution = 1;
  AnnealingOptions annealing = {};
};

namespace detail {

/// Above where order sets in, and below the cost of breaking a usual edge.
inline std::pair<double, double> temperature_range(const PairwiseField& field,
                                                   const AnnealingOptions& options) {
  double total = 0;
  double squares = 0;
  const double farthest = field.distances().size() == 0 ? 1 : field.distances().maxCoeff();
  for (const double coupling : field.edges().weights) {
    total += std::abs(coupling);
    squares += coupling * coupling;
  }
  const auto nodes = static_cast<double>(std::max<std::size_t>(field.node_count(), 1));
  const double usual = total / static_cast<double>(std::max<std::size_t>(field.edges().arcs(), 1));
  const auto tamed = [](double value) { return std::clamp(value, 1e-100, 1e100); };
  const double hot = options.hot.value_or(
      std::max(tamed(farthest * std::sqrt(squares / nodes)), options.cold.value_or(0)));
  const double cold =
      options.cold.value_or(std::min(tamed(usual * field.distance(0, 1) / 10), hot));
  if (checked_positive("hot", hot) < checked_positive("cold", cold)) {
    fail("hot is ", hot, "; expected at least cold, ", cold);
  }
  return {hot, std::max(cold, options.cold ? 0 : hot / 1e4)};
}

inline Labelling anneal_with_masses(const PairwiseField& field, const Numbers& masses,
                                    const AnnealingOptions& options) {
  const std::size_t sweeps = checked("sweeps", options.sweeps, 1);
  const std::pair<double, double> range = temperature_range(field, options);
  std::vector<Labelling> runs(checked("restarts", options.restarts, 1, 1'000'000));
  parallel_for(runs.size(), choose_threads(options.threads, runs.size()),
               [&](std::size_t run, std::size_t /*worker*/) {
                 FieldSampler sampler(field, {.seed = Random(options.seed, run).bits()});
                 if (!masses.empty()) sampler.repel(masses);
                 for (std::size_t i = 0; i < sweeps; ++i) {
                   const double share = static_cast<double>(i) /
                                        static_cast<double>(std::max<std::size_t>(sweeps - 1, 1));
                   sampler.sweep(std::max(range.first * std::pow(range.second / range.first, share),
                                          range.second));
                 }
                 // Rounding can make equal energies seem to fall for ever.
                 for (std::size_t left = field.node_count() + 1; left > 0; --left) {
                   const double before = sampler.energy();
                   sampler.sweep(0);
                   if (sampler.energy() >= before) break;
                 }
                 runs[run] = {sampler.labels(), sampler.energy()};
               });
  return field.labelling(std::move(std::ranges::min_element(runs, {}, &Labelling::energy)->labels));
}

}  // namespace detail

inline Labelling anneal(const PairwiseField& field, const AnnealingOptions& options = {}) {
  return detail::anneal_with_masses(field, {}, options);
}

/// Of an undirected graph. The energy is minus the modularity, in other units. Nodes of one label
/// that are not connected become separate communities. `leiden` is far faster on large graphs.
inline Communities spin_glass_communities(const Graph& graph,
                                          const SpinCommunityOptions& options = {}) {
  using namespace detail;
  if (graph.is_directed()) fail("the graph is directed; expected an undirected one");
  const double total = 2 * total_coupling(graph, {});
  const double scale =
      total > 0 ? std::sqrt(checked_non_negative("resolution", options.resolution) / total) : 0;
  Numbers masses;
  for (Node v = 0; v < graph.node_count(); ++v) {
    masses.push_back(scale * GraphRows::out(graph).strength(v));
  }
  const std::vector<int> spins =
      anneal_with_masses(potts_model(graph, {options.labels}), masses, options.annealing).labels;
  UnionFind pieces(graph.node_count());
  graph.for_each_edge([&](WeightedEdge edge) {
    if (spins[edge.from] == spins[edge.to]) pieces.unite(edge.from, edge.to);
  });
  std::vector<Node> roots(graph.node_count());
  for (Node v = 0; v < roots.size(); ++v) roots[v] = pieces.root(v);
  Communities found{to_partition(std::move(roots))};
  found.modularity = modularity(graph, found.labels, {.resolution = options.resolution});
  return found;
}

}  // namespace lode::inline LODE_ISA
