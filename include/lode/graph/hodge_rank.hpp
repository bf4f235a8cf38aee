// HodgeRank: the scores whose differences best fit pairwise margins, in weighted least squares, and
// an account of what they cannot explain (Jiang, Lim, Yao and Ye 2011).
//
// The margins are a flow on the graph of compared pairs. It is the sum of three orthogonal parts:
// the gradient of the scores, a curl that goes round triangles, and a harmonic part that goes round
// longer cycles alone. Scores cost one Laplacian solve; the rest also lists the triangles.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/graph/comparison.hpp>
#include <lode/graph/detail/curl_projection.hpp>
#include <lode/graph/detail/edge_flow.hpp>
#include <lode/graph/detail/laplacian_solver.hpp>
#include <lode/graph/graph.hpp>
#include <lode/graph/partition.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

struct HodgeOptions {
  bool decompose = true;  ///< Otherwise triangles are skipped, and the residual is not split.
  Integer worst_triangles = 10;
  Integer max_iterations = 10'000;
  double tolerance = 1e-10;
  Integer threads = 0;
  ProgressCallback progress = {};
};

/// All comparisons of one pair. `margin` is the weighted mean lead of `first`, the lower item.
struct PairFlow : Comparison {
  double gradient = 0;  ///< The score of `first` less that of `second`.
  double curl = 0;
  double harmonic = 0;
};

/// The first item leads the second, the second the third and the third the first, by `sum` in all.
struct InconsistentTriangle {
  std::array<Node, 3> items = {};
  double sum = 0;
};

struct HodgeRanking {
  std::vector<double> scores = {};  ///< Mean 0 in each component, and comparable only within one.
  Partition components = {};
  std::vector<PairFlow> pairs = {};
  /// Shares of the flow's weighted sum of squares. A flow of zeros is all gradient.
  double gradient_share = 1;
  double curl_share = 0;
  double harmonic_share = 0;
  std::vector<InconsistentTriangle> triangles = {};  ///< The worst first.
  Convergence convergence = {};
};

namespace detail {

inline std::vector<InconsistentTriangle> worst_triangles(const PairTriangles& triangles,
                                                         const PairFlows& flows,
                                                         std::span<const double> flow,
                                                         std::size_t count, double negligible) {
  const auto worse = [](const InconsistentTriangle& a, const InconsistentTriangle& b) {
    return std::pair(-a.sum, a.items) < std::pair(-b.sum, b.items);
  };
  std::vector<InconsistentTriangle> worst;
  if (count == 0) return worst;
  double least = negligible;
  triangles.for_each([&](const PairTriangle& pairs) {
    const double sum = sum_around(pairs, flow);
    if (std::abs(sum) <= least) return;
    const Comparison& last = flows[pairs[1]];
    worst.push_back({{flows[pairs[0]].first, last.first, last.second}, std::abs(sum)});
    if (sum < 0) std::swap(worst.back().items[1], worst.back().items[2]);
    std::ranges::push_heap(worst, worse);
    if (worst.size() <= count) return;
    std::ranges::pop_heap(worst, worse);
    worst.pop_back();
    least = worst.front().sum;
  });
  std::ranges::sort_heap(worst, worse);
  return worst;
}

inline void split_residual(const Adjacency& rows, const PairFlows& flows,
                           const HodgeOptions& options, HodgeRanking& result) {
  std::vector<double> margins(flows.size());
  std::ranges::transform(flows, margins.begin(), &Comparison::margin);
  const double negligible = 1e-12 * largest_magnitude<double>(margins);
  const PairTriangles triangles(rows, flows, options.threads);
  result.triangles = worst_triangles(triangles, flows, margins,
                                     static_cast<std::size_t>(options.worst_triangles), negligible);
  const Solution curl = CurlProjection(triangles, flows)
                            .project(margins, 1e3 * negligible,
                                     {.max_iterations = options.max_iterations,
                                      .tolerance = options.tolerance,
                                      .threads = options.threads,
                                      .progress = options.progress});
  for (std::size_t i = 0; i < flows.size(); ++i) {
    PairFlow& pair = result.pairs[i];
    pair.curl = curl.values[i];
    pair.harmonic = pair.margin - pair.gradient - pair.curl;
  }
  const int iterations = result.convergence.iterations + curl.convergence.iterations;
  if (result.convergence.converged) result.convergence = curl.convergence;
  result.convergence.iterations = iterations;
}

inline HodgeRanking rank_flows(std::size_t items, const PairFlows& flows,
                               const HodgeOptions& options) {
  checked("worst_triangles", options.worst_triangles, 0);
  checked("pairs", Integer(flows.size()), 0);
  EdgeBuffer edges;
  std::vector<double> net(items);
  for (const auto& [first, second, margin, weight] : flows) {
    edges.edges.emplace_back(first, second);
    edges.weights.push_back(weight);
    net[first] += weight * margin;
    net[second] -= weight * margin;
  }
  const Adjacency rows = RowBuilder::build(edges_in_memory(items, edges, /*weighted=*/true),
                                           /*both_ways=*/true, options.threads);
  LaplacianSolver solver(rows, std::vector<std::uint8_t>(items), options.threads);
  Solution scores = solver.solve(std::vector<double>(items), net, options);
  HodgeRanking result{.scores = std::move(scores.values),
                      .components = solver.pieces(),
                      .convergence = scores.convergence};
  result.pairs.reserve(flows.size());
  for (const Comparison& pair : flows) {
    result.pairs.push_back({pair, result.scores[pair.first] - result.scores[pair.second]});
  }
  if (options.decompose && scores.convergence.reason != StopReason::cancelled) {
    split_residual(rows, flows, options, result);
  }
  const auto energy = [&](auto part) {
    long double sum = 0;
    for (const PairFlow& pair : result.pairs) {
      sum += 1.0L * pair.weight * (pair.*part) * (pair.*part);
    }
    return sum;
  };
  if (const long double whole = energy(&PairFlow::margin); whole > 0) {
    result.gradient_share = static_cast<double>(energy(&PairFlow::gradient) / whole);
    result.curl_share = static_cast<double>(energy(&PairFlow::curl) / whole);
    result.harmonic_share = static_cast<double>(energy(&PairFlow::harmonic) / whole);
  }
  return result;
}

}  // namespace detail

/// A pair may be compared many times, in either order.
inline HodgeRanking hodge_rank(Integer items, const std::vector<Comparison>& comparisons,
                               const HodgeOptions& options = {}) {
  const std::size_t count = detail::checked("items", items, 0);
  detail::require_memory("the ranking", 100 * static_cast<double>(count));
  return detail::rank_flows(count, detail::combine_comparisons(count, comparisons), options);
}

/// Only differences within one rater's ratings count, so harsh and kind raters agree. Several
/// ratings of an item by one rater are averaged.
inline HodgeRanking hodge_rank_ratings(Integer items, const std::vector<Rating>& ratings,
                                       const HodgeOptions& options = {}) {
  const std::size_t count = detail::checked("items", items, 0);
  detail::require_memory("the ranking", 100 * static_cast<double>(count));
  return detail::rank_flows(count, detail::combine_ratings(count, ratings), options);
}

}  // namespace lode::inline LODE_ISA
