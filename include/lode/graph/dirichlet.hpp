// The Dirichlet problem on an undirected graph: given f at some nodes, find it at the others so
// that the sum over a node's edges of weight * (f(node) - f(neighbour)) is its source.
//
// With no source, each free value is the weighted mean of its neighbours'. Solving once for each
// label propagates labels (Zhu, Ghahramani and Lafferty 2003). A solve takes nearly linear time.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/graph/detail/laplacian_solver.hpp>
#include <lode/graph/graph.hpp>
#include <lode/linalg/matrix.hpp>
#include <lode/linalg/vector.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA {

struct DirichletOptions {
  Numbers source = {};  ///< One for each node, for Poisson's equation. Empty: Laplace's.
  Integer max_iterations = 10'000;
  double tolerance = 1e-10;
  Integer threads = 0;
  ProgressCallback progress = {};
};

struct DirichletSolution {
  std::vector<double> values = {};
  std::vector<Node> floating = {};  ///< Nodes with no path to a fixed one. Each piece has mean 0.
  Convergence convergence = {};
};

struct PropagationOptions {
  Integer max_iterations = 10'000;
  double tolerance = 1e-8;
  Integer threads = 0;
  ProgressCallback progress = {};
};

struct PropagatedLabels {
  std::vector<int> labels = {};   ///< The likeliest, or -1 with no path to a labelled node.
  std::vector<int> classes = {};  ///< The distinct labels, in order.
  /// For each node and class, the chance that a random walk meets that class first.
  Matrix<double> probabilities = {};
  Convergence convergence = {};  ///< Of the slowest class.
};

namespace detail {

inline LaplacianSolver dirichlet_solver(const Graph& graph, const Integers& nodes,
                                        std::size_t values, Integer threads) {
  if (graph.is_directed()) {
    fail("the graph is directed; expected an undirected one, such as as_undirected gives");
  }
  if (values != nodes.size()) {
    fail("there are ", nodes.size(), " nodes and ", values, " values; expected one for each");
  }
  std::vector<std::uint8_t> fixed(graph.node_count());
  for (const std::int64_t node : nodes) {
    if (std::exchange(fixed[checked_node("a fixed node", node, graph)], 1) == 1) {
      fail("node ", node, " is listed twice; expected distinct nodes");
    }
  }
  return {GraphRows::out(graph), std::move(fixed), threads};
}

inline void require_balanced(const LaplacianSolver& solver, std::span<const double> source) {
  std::vector<double> sums(solver.pieces().count());
  std::vector<double> sizes(sums.size());
  for (std::size_t node = 0; node < source.size(); ++node) {
    sums[solver.piece_of(node)] += source[node];
    sizes[solver.piece_of(node)] += std::abs(source[node]);
  }
  for (std::size_t node = 0; node < source.size(); ++node) {
    const std::size_t piece = solver.piece_of(node);
    if (solver.floats(node) && std::abs(sums[piece]) > 1e-9 * sizes[piece]) {
      fail("the component of node ", node, " has no fixed node, and its source sums to ",
           sums[piece], "; expected 0, or there is no solution");
    }
  }
}

}  // namespace detail

/// f is `values[i]` at `nodes[i]`.
inline DirichletSolution solve_dirichlet(const Graph& graph, const Integers& nodes,
                                         const Numbers& values,
                                         const DirichletOptions& options = {}) {
  using namespace detail;
  LaplacianSolver solver = dirichlet_solver(graph, nodes, values.size(), options.threads);
  require_values("values", values, nodes.size());
  if (!options.source.empty()) require_values("source", options.source, graph.node_count());
  require_balanced(solver, options.source);
  std::vector<double> known(graph.node_count());
  for (std::size_t i = 0; i < nodes.size(); ++i) known.begin()[nodes[i]] = values[i];

  Solution solution = solver.solve(known, options.source, options);
  DirichletSolution result{std::move(solution.values), {}, solution.convergence};
  for (Node node = 0; node < graph.node_count(); ++node) {
    if (solver.floats(node)) result.floating.push_back(node);
  }
  return result;
}

/// `nodes[i]` has `labels[i]`, which is 0 or more.
inline PropagatedLabels propagate_labels(const Graph& graph, const Integers& nodes,
                                         const Integers& labels,
                                         const PropagationOptions& options = {}) {
  using namespace detail;
  LaplacianSolver solver = dirichlet_solver(graph, nodes, labels.size(), options.threads);
  PropagatedLabels result{.labels = std::vector<int>(graph.node_count(), -1),
                          .convergence = IterationMonitor(options).solved_at_once()};
  std::vector<int>& classes = result.classes;
  for (const std::int64_t label : labels) {
    classes.push_back(static_cast<int>(checked("a label", label, 0)));
  }
  std::ranges::sort(classes);
  classes.erase(std::ranges::unique(classes).begin(), classes.end());
  require_memory("the probabilities", 8 * static_cast<double>(classes.size() * graph.node_count()));
  result.probabilities.setZero(signed_size(graph.node_count()), std::ssize(classes));

  std::vector<double> known(graph.node_count());
  for (Eigen::Index j = 0; j < std::ssize(classes); ++j) {
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      known.begin()[nodes[i]] = labels[i] == classes.begin()[j] ? 1 : 0;
    }
    const Solution solution = solver.solve(known, {}, options);
    result.probabilities.col(j) = as_vector(std::span(solution.values)).cwiseMax(0).cwiseMin(1);
    const bool cancelled = solution.convergence.reason == StopReason::cancelled;
    const auto trouble = [](const Convergence& c) { return std::pair(!c.converged, c.iterations); };
    if (cancelled || trouble(solution.convergence) > trouble(result.convergence)) {
      result.convergence = solution.convergence;
    }
    if (cancelled) break;
  }
  for (std::size_t node = 0; node < graph.node_count(); ++node) {
    if (solver.floats(node)) continue;
    const std::span row(row_of(result.probabilities, node), classes.size());
    result.labels[node] = classes.begin()[std::ranges::max_element(row) - row.begin()];
  }
  return result;
}

}  // namespace lode::inline LODE_ISA
