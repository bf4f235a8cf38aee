// Solves L f = source at the free nodes of an undirected graph, given f at the fixed ones.
//
// Conjugate gradients with a diagonal preconditioner suit well-connected graphs. Where they would
// be slow, as on meshes or under very unequal weights, an approximate Cholesky factor takes over.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/graph/components.hpp>
#include <lode/graph/detail/approximate_cholesky.hpp>
#include <lode/graph/detail/row_sums.hpp>
#include <lode/graph/partition.hpp>
#include <lode/linalg/conjugate_gradients.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class LaplacianSolver {
 public:
  LaplacianSolver(const Adjacency& rows, std::vector<std::uint8_t> fixed, Integer threads)
      : rows_(&rows),
        blocks_(rows, threads),
        pieces_(weighted_pieces(rows)),
        floating_(pieces_.count(), true),
        fixed_(std::move(fixed)),
        inverse_diagonal_(rows.nodes()) {
    std::vector<Node> anchors(pieces_.count(), no_node);
    for (Node node = 0; node < rows.nodes(); ++node) {
      Node& anchor = anchors[piece_of(node)];
      if (anchor == no_node || rows.strength(node) > rows.strength(anchor)) anchor = node;
      if (fixed_[node] != 0) floating_[piece_of(node)] = false;
    }
    for (std::size_t piece = 0; piece < anchors.size(); ++piece) {
      if (floating_[piece]) fixed_[anchors[piece]] = 1;
    }
    blocks_.for_each_node([&](Node node, std::size_t /*worker*/) {
      double diagonal = 0;
      rows.for_each_arc(node, [&](Node to, double weight) { diagonal += to == node ? 0 : weight; });
      inverse_diagonal_[node] = fixed_[node] != 0 ? 0 : 1 / diagonal;
    });
  }

  /// The components, through edges of positive weight.
  [[nodiscard]] const Partition& pieces() const { return pieces_; }
  [[nodiscard]] std::size_t piece_of(std::size_t node) const {
    return static_cast<std::size_t>(pieces_.labels[node]);
  }
  /// Whether the node's piece has no fixed node. There the solution has mean 0.
  [[nodiscard]] bool floats(std::size_t node) const { return floating_[piece_of(node)]; }

  /// `values` holds f at the fixed nodes, and 0 elsewhere.
  template <class Options>
  Solution solve(std::span<const double> values, std::span<const double> source,
                 const Options& options) {
    std::vector<double> right_side(values.size());
    apply(values, right_side);
    for (std::size_t node = 0; node < values.size(); ++node) {
      right_side[node] =
          fixed_[node] != 0 ? 0 : (source.empty() ? 0 : source[node]) - right_side[node];
    }
    Solution solution = solve_free(right_side, {.max_iterations = options.max_iterations,
                                                .tolerance = options.tolerance,
                                                .threads = options.threads,
                                                .progress = options.progress});
    std::vector<double> sums(pieces_.count());
    for (std::size_t node = 0; node < values.size(); ++node) {
      solution.values[node] += values[node];
      if (floats(node)) sums[piece_of(node)] += solution.values[node];
    }
    for (std::size_t node = 0; node < values.size(); ++node) {
      const std::size_t piece = piece_of(node);
      solution.values[node] -= sums[piece] / static_cast<double>(pieces_.sizes[piece]);
    }
    return solution;
  }

  [[nodiscard]] std::size_t size() const { return rows_->nodes(); }

  /// Sums weighted differences, since a degree less a sum would round light edges away.
  void apply(std::span<const double> x, std::span<double> y) const {
    with_weights(*rows_, [&](auto weights) {
      blocks_.for_each_node([&](Node node, std::size_t /*worker*/) {
        const auto difference = [&, own = x[node]](Node target) { return own - x[target]; };
        y[node] = fixed_[node] != 0 ? 0 : row_sum(*rows_, weights, node, x.data(), difference);
      });
    });
  }

 private:
  /// A small residual says little about a cluster that hangs by a much lighter edge. There is none
  /// if the edges that matter to the nodes around them already join each piece.
  [[nodiscard]] bool hides_bottlenecks() const {
    if (!rows_->weighted) return false;
    std::vector<double> heaviest(size());
    for (Node node = 0; node < size(); ++node) {
      heaviest[node] = largest_magnitude(rows_->row_weights(node));
    }
    const auto overall = largest_magnitude<double>(heaviest);
    UnionFind sets(size());
    for (Node node = 0; node < size(); ++node) {
      if (heaviest[node] > 0 && heaviest[node] < 1e-6 * overall) return true;
      rows_->for_each_arc(node, [&](Node target, double weight) {
        if (weight > 1e-3 * std::max(heaviest[node], heaviest[target]) ||
            (weight > 0 && rows_->degree(node) == 1)) {
          sets.unite(node, target);
        }
      });
    }
    std::size_t clusters = 0;
    for (Node node = 0; node < size(); ++node) clusters += sets.root(node) == node ? 1U : 0U;
    return clusters > pieces_.count();
  }

  Solution solve_free(std::span<const double> right_side, SolverOptions options) {
    int spent = 0;
    if (!factor_ && !hides_bottlenecks()) {
      bool slow = false;
      SolverOptions trial = options;
      trial.progress = [&](const Progress& state) {
        if (options.progress && !options.progress(state)) return false;
        constexpr double affordable = 400;
        slow = state.iteration >= 40 && state.iteration < state.max_iterations &&
               std::pow(state.residual, affordable / state.iteration) >
                   std::max(options.tolerance, 1e-16);
        return !slow;
      };
      const auto scale = [&](std::span<const double> x, std::span<double> y) {
        blocks_.for_each_node(
            [&](Node node, std::size_t) { y[node] = inverse_diagonal_[node] * x[node]; });
      };
      Solution solution = solve_by_gradients(*this, as_operator(size(), scale), right_side, trial);
      if (!slow) return solution;
      spent = solution.convergence.iterations;
    }
    if (!factor_) factor_.emplace(*rows_, fixed_);
    options.max_iterations = options.max_iterations - spent;
    Solution solution = solve_by_gradients(*this, *factor_, right_side, options);
    solution.convergence.iterations += spent;
    return solution;
  }

  const Adjacency* rows_;
  NodeBlocks blocks_;
  Partition pieces_;
  std::vector<bool> floating_;
  std::vector<std::uint8_t> fixed_;
  Buffer<double> inverse_diagonal_;
  std::optional<ApproximateCholesky> factor_;
};

}  // namespace lode::inline LODE_ISA::detail
