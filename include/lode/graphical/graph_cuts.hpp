// Labellings of least energy by minimum cuts, for fields whose neighbours tend to agree.
//
// With two labels one cut is exact (Greig, Porteous and Seheult 1989). With more, each cut lets any
// nodes switch to one label, until no label helps: alpha-expansion (Boykov, Veksler and Zabih
// 2001). For Potts distances, the energy above each node's least cost is then at most twice the
// best.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/graph/detail/cut_solver.hpp>
#include <lode/graphical/pairwise_field.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct ExpansionOptions {
  Integers start = {};          ///< A label for each node. Empty: its cheapest.
  Integer max_iterations = 50;  ///< Rounds through all the labels.
  double tolerance = 1e-12;     ///< On a round's gain in energy, as a share of all gains so far.
  Integer threads = 0;
  ProgressCallback progress = {};
};

struct ExpandedLabelling : Labelling {
  Convergence convergence = {};
};

namespace detail {

/// With the rows' weights as capacities, times `scale`.
inline CutSolver cut_solver(const Adjacency& rows, double scale, Integer threads) {
  const auto list = [&](Node v, auto add) {
    rows.for_each_arc(v, [&](Node head, double weight) { add(head, scale * weight); });
  };
  return {FlowNetwork(
              rows.nodes(), threads, [&](std::size_t v) { return rows.offsets[v]; }, list),
          threads};
}

inline void require_attractive(const PairwiseField& field) {
  for (const double coupling : field.edges().weights) {
    if (coupling < 0) {
      fail("a coupling is negative, so the energy is not submodular; anneal instead");
    }
  }
}

inline void require_metric(const Matrix<double>& distances) {
  for (Eigen::Index a = 0; a < distances.rows(); ++a) {
    for (Eigen::Index b = 0; b < a; ++b) {
      if ((distances.row(a) + distances.row(b)).minCoeff() >= distances(a, b) * (1 - 1e-12)) {
        continue;
      }
      fail("the distance between labels ", b, " and ", a,
           " breaks the triangle inequality; anneal instead");
    }
  }
}

/// The source side takes the label.
inline Labelling expanded(const PairwiseField& field, std::vector<int> labels, int label,
                          CutSolver& solver) {
  const Adjacency& edges = field.edges();
  for (Node v = 0; v < labels.size(); ++v) {
    double gain = field.costs()(v, labels[v]) - field.costs()(v, label);
    const double if_other_moves = field.distance(labels[v], label);
    const double* coupling = edges.row_weights(v).data();
    for (FlowArc& arc : solver.network.arcs_of(v)) {
      const double now = field.distance(labels[v], labels[arc.head]);
      const double if_this_moves = field.distance(labels[arc.head], label);
      const double half = *coupling++ / 2;
      arc.residual = half * std::max(if_this_moves + if_other_moves - now, 0.0);
      gain += half * (now + if_other_moves - if_this_moves);
    }
    solver.network.excess[v] = gain;
  }
  solver.solve();
  for (Node v = 0; v < labels.size(); ++v) {
    labels[v] = solver.on_source_side(v) ? label : labels[v];
  }
  return field.labelling(std::move(labels));
}

}  // namespace detail

/// The least energy of a field with two labels and no negative coupling. Ties go to label 1.
inline Labelling graph_cut(const PairwiseField& field, const PredictOptions& options = {}) {
  if (field.label_count() != 2) {
    detail::fail("the field has ", field.label_count(),
                 " labels; expected 2, or use alpha_expansion");
  }
  detail::require_attractive(field);
  detail::CutSolver solver =
      detail::cut_solver(field.edges(), field.distance(0, 1), options.threads);
  for (Node v = 0; v < field.node_count(); ++v) {
    solver.network.excess[v] = field.costs()(v, 0) - field.costs()(v, 1);
  }
  solver.solve();
  std::vector<int> labels(field.node_count());
  for (Node v = 0; v < labels.size(); ++v) labels[v] = solver.on_source_side(v) ? 1 : 0;
  return field.labelling(std::move(labels));
}

/// The distances must obey the triangle inequality, and no coupling may be negative.
inline ExpandedLabelling alpha_expansion(const PairwiseField& field,
                                         const ExpansionOptions& options = {}) {
  detail::require_attractive(field);
  detail::require_metric(field.distances());
  detail::IterationMonitor monitor(options);
  std::vector<int> cheapest(field.node_count());
  for (Node v = 0; v < cheapest.size(); ++v) field.costs().row(v).minCoeff(&cheapest[v]);
  Labelling best = field.labelling(options.start.empty() ? std::move(cheapest)
                                                         : field.checked_labels(options.start));
  detail::CutSolver solver = detail::cut_solver(field.edges(), 0, options.threads);
  std::size_t in_vain = 0;
  for (const double first = best.energy; monitor.running();) {
    const double before = best.energy;
    for (int label = 0; label < field.costs().cols() && in_vain < field.label_count();
         ++label, ++in_vain) {
      Labelling tried = detail::expanded(field, best.labels, label, solver);
      if (tried.energy >= best.energy) continue;
      best = std::move(tried);
      in_vain = 0;
    }
    monitor.record(best.energy == before ? 0 : (before - best.energy) / (first - best.energy));
  }
  return {std::move(best), monitor.convergence()};
}

/// A model of two-state variables, with positive factors of at most two, as the field whose energy
/// is minus the logarithm of its weight.
inline PairwiseField binary_field(const DiscreteModel& model) {
  if (std::ranges::any_of(model.variables().sizes(), [](std::size_t size) { return size != 2; })) {
    detail::fail("a variable does not have 2 states; expected only binary ones");
  }
  Matrix<double> costs = Matrix<double>::Zero(detail::signed_size(model.variable_count()), 2);
  std::vector<WeightedEdge> links;
  FieldOptions options;
  for (const auto& [scope, values] : model.tables()->factors) {
    if (scope.size() > 2 || std::ranges::min(values) == 0) {
      detail::fail(
          "a factor has a zero or more than 2 variables; expected positive, pairwise ones");
    }
    const auto energy = [&own = values](std::size_t entry) { return -std::log(own[entry]); };
    options.offset += energy(0);
    if (scope.size() == 1) costs(scope[0], 1) += energy(1) - energy(0);
    if (scope.size() < 2) continue;
    double coupling = (energy(1) + energy(2) - energy(0) - energy(3)) / 2;
    if (std::abs(coupling) <
        1e-15 * (1 + std::abs(energy(0)) + std::abs(energy(1)) + std::abs(energy(3)))) {
      coupling = 0;
    }
    costs(scope[0], 1) += energy(2) - energy(0) - coupling;
    costs(scope[1], 1) += energy(1) - energy(0) - coupling;
    links.emplace_back(std::min(scope[0], scope[1]), std::max(scope[0], scope[1]), coupling);
  }
  std::ranges::sort(links, {},
                    [](WeightedEdge link) { return std::tuple(link.from, link.to, link.weight); });
  std::vector<Edge> edges;
  for (const WeightedEdge link : links) {
    if (edges.empty() || edges.back() != Edge(link.from, link.to)) {
      edges.emplace_back(link.from, link.to);
      options.couplings.push_back(0);
    }
    options.couplings.back() += link.weight;
  }
  return {Graph::undirected(model.variable_count(), edges), costs, options};
}

}  // namespace lode::inline LODE_ISA
