// Persistent homology of the Vietoris-Rips filtration, in which a simplex enters at the length of
// its longest edge.
//
// No simplex is listed unless it is critical (detail/edge_link.hpp), and those are paired by lazy
// cohomology (detail/annotations.hpp). On points near a surface of few dimensions, the time is
// about the number of edges times the size of their links.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/graph/graph.hpp>
#include <lode/linalg/detail/given_distances.hpp>
#include <lode/linalg/neighbors.hpp>
#include <lode/linalg/own_metric.hpp>
#include <lode/linalg/sparse_matrix.hpp>
#include <lode/topology/barcode.hpp>
#include <lode/topology/detail/rips_filtration.hpp>
#include <lode/topology/landmarks.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <ranges>
#include <tuple>
#include <vector>

namespace lode::inline LODE_ISA {

struct RipsOptions {
  Integer max_dimension = 1;
  double threshold = std::numeric_limits<double>::max();  ///< Longer edges are left out.
  Integer modulus = 2;                                    ///< The prime p of Z/p.
  bool cycles = false;
  Metric metric = Metric::euclidean;  ///< Between points.
  Integer landmarks = 0;              ///< Use only this many points, spread out. 0: all.
  double memory_limit = 0;            ///< In bytes. 0: most of the machine's.
  Integer threads = 0;
};

struct RipsBarcode : Barcode<> {
  std::size_t edges = 0;
  /// The threshold or, if less, the radius past which nothing is left to happen.
  double radius = 0;
  Landmarks landmarks = {};
  /// With landmarks and a true metric, the bottleneck distance to the whole cloud's bars is at most
  /// this.
  double error_bound = 0;
};

namespace detail {

inline bool is_distance(double value) { return !is_nan(value) && value >= 0; }

/// Holds the options, which it checks before any work.
class RipsProblem {
 public:
  using EdgeFinder = std::function<Buffer<WeightedEdge>(double radius, const MemoryAllowance&)>;

  explicit RipsProblem(const RipsOptions& options)
      : options_(options),
        field_(options.modulus),
        allowance_(options.memory_limit),
        dimension_(checked("max_dimension", options.max_dimension, 0, 1000)),
        landmarks_(checked("landmarks", options.landmarks, 0)) {
    if (!is_distance(options.threshold))
      fail("threshold is ", options.threshold, "; expected 0 or more");
    if (!is_finite(options.threshold)) options_.threshold = no_threshold;
  }

  /// `find_few` may find the edges faster where they are a small share of the pairs.
  [[nodiscard]] RipsBarcode solve(const DistanceRows& rows, const EdgeFinder& find_few = {}) const {
    if (landmarks_ == 0 || landmarks_ >= rows.size) return solve_whole(rows, find_few);
    Landmarks chosen = choose_landmarks(rows, landmarks_, options_.threads);
    std::vector<Node> points = chosen.points;
    std::ranges::sort(points);
    RipsBarcode barcode = solve_whole(
        rows_from_pairs(
            points.size(),
            [&](std::size_t i, std::size_t j) { return rows.between(points[i], points[j]); },
            8 * rows.cost),
        {});
    const auto rename = [&](Simplex simplex) {
      for (Node& vertex : simplex) vertex = points[vertex];
      return simplex;
    };
    for (Bar& bar : barcode.dimensions | std::views::join) {
      bar.birth_simplex = rename(bar.birth_simplex);
      bar.death_simplex = rename(bar.death_simplex);
      for (const auto& [simplex, coefficient] : std::exchange(bar.cycle, {}))
        bar.cycle.add(rename(simplex), coefficient);
    }
    barcode.error_bound = 2 * chosen.radius;
    barcode.landmarks = std::move(chosen);
    return barcode;
  }

  /// Of an edge that is given twice, the shorter counts.
  [[nodiscard]] RipsBarcode solve(std::size_t points, Buffer<WeightedEdge> edges) const {
    if (landmarks_ != 0)
      fail("landmarks is ", landmarks_,
           "; expected 0, as a sparse graph lacks the distances to choose them");
    allowance_.require("points", 200 * static_cast<double>(points));
    for (auto& [from, to, length] : edges) {
      checked("an edge's end", std::max(from, to), 0, signed_size(points) - 1);
      length = checked_distance_or_infinity(length, from, to);
      if (from < to) std::swap(from, to);
    }
    std::ranges::sort(edges, {}, [](const WeightedEdge& edge) {
      return std::tuple(edge.from, edge.to, edge.weight);
    });
    edges.erase(std::ranges::unique(
                    edges, {}, [](const WeightedEdge& edge) { return Edge(edge.from, edge.to); })
                    .begin(),
                edges.end());
    std::erase_if(edges, [](const WeightedEdge& edge) {
      return edge.from == edge.to || !is_finite(edge.weight);
    });
    const bool cut = std::erase_if(edges, [&](const WeightedEdge& edge) {
                       return edge.weight > options_.threshold;
                     }) > 0;
    allowance_.require_edges(edges.size());
    return finish(points, std::move(edges), options_.threshold, cut);
  }

 private:
  static constexpr double no_threshold = std::numeric_limits<double>::max();

  [[nodiscard]] RipsBarcode solve_whole(const DistanceRows& rows,
                                        const EdgeFinder& find_few) const {
    const double above = std::nextafter(options_.threshold, no_threshold);
    const double enclosing = enclosing_radius(rows, above);
    const double radius = std::min(enclosing, options_.threshold);
    const double share = rows.size > 2048 ? share_within(rows, radius) : 0.5;
    if (rows.size > 2048)
      allowance_.require_edges(
          static_cast<std::size_t>(0.3 * share * static_cast<double>(rows.size * rows.size)));
    return finish(rows.size,
                  find_few && share < 0.01
                      ? find_few(radius, allowance_)
                      : edges_within(rows, radius, options_.threads, allowance_),
                  radius, enclosing > options_.threshold);
  }

  [[nodiscard]] RipsBarcode finish(std::size_t points, Buffer<WeightedEdge> edges, double radius,
                                   bool cut) const {
    const std::size_t count = edges.size();
    RipsBarcode barcode{RipsFiltration(points, std::move(edges), dimension_, options_.threads)
                            .barcode(field_, options_.cycles, allowance_),
                        count, radius};
    for (Bar& bar : barcode.dimensions | std::views::join | std::views::drop(1))
      bar.alive_at_threshold = cut && !bar.is_finite();
    return barcode;
  }

  RipsOptions options_;
  PrimeField field_;
  MemoryAllowance allowance_;
  std::size_t dimension_;
  std::size_t landmarks_;
};

inline Buffer<WeightedEdge> edges_by_tree(const Matrix<double>& points, double radius,
                                          const RipsOptions& options,
                                          const MemoryAllowance& allowance) {
  const NeighborIndex index(points, {options.metric, options.threads});
  return edges_by_blocks(
      {index.size(), std::max<std::size_t>(index.size() / 16, 1024)}, 1, allowance,
      [&](IndexRange rows, Buffer<WeightedEdge>& edges) {
        const auto queries = points.middleRows(signed_size(rows.first), signed_size(rows.size));
        for (std::size_t point = rows.first;
             const auto& list : index.within(queries, radius, {options.threads})) {
          for (const auto [other, distance] : list) {
            if (other < signed_size(point)) edges.emplace_back(point, other, distance);
          }
          ++point;
        }
      });
}

}  // namespace detail

/// Each row is a point.
template <DenseMatrix Data>
RipsBarcode rips_persistence(const Data& points, const RipsOptions& options = {}) {
  using namespace detail;
  const RipsProblem problem(options);
  const RowMajorInput<typename Data::Scalar> input(points, options.threads);
  return problem.solve(rows_from_points(input.rows(), options.metric, options.threads),
                       [&](double radius, const MemoryAllowance& allowance) {
                         return edges_by_tree(points.template cast<double>(), radius, options,
                                              allowance);
                       });
}

/// The items are a range, or the rows of a matrix. `metric` is called from several threads.
template <class Items, MetricFor<Items> Measure>
RipsBarcode rips_persistence(const Items& items, const Measure& metric,
                             const RipsOptions& options = {}) {
  using namespace detail;
  const MeasuredItems measured(items, metric);
  return RipsProblem(options).solve(rows_from_pairs(
      measured.size(),
      [&](std::size_t i, std::size_t j) {
        return checked_distance_or_infinity(measured(j, i), i, j);
      },
      32));
}

/// From a symmetric matrix, or from a vector of its upper triangle row by row, as SciPy's `pdist`.
/// An infinite distance is no edge.
template <DenseRows Given = std::initializer_list<double>>
RipsBarcode rips_persistence_from_distances(const Given& distances,
                                            const RipsOptions& options = {}) {
  using namespace detail;
  const GivenDistances<ScalarOf<Given>, /*Lenient=*/true> given(distances, options.threads);
  return RipsProblem(options).solve(rows_from_pairs(given.size(), std::cref(given), 2));
}

/// From a range of `WeightedEdge`, or of tuples like it. A length of 0 is an edge like any other.
template <EdgeRange Edges = std::initializer_list<WeightedEdge>>
  requires requires(std::ranges::range_value_t<Edges> edge) { detail::to_edge(edge).weight; }
RipsBarcode rips_persistence_from_edges(Integer points, Edges&& edges,
                                        const RipsOptions& options = {}) {
  using namespace detail;
  Buffer<WeightedEdge> all;
  for (const auto& edge : edges) all.push_back(to_edge(edge));
  return RipsProblem(options).solve(checked("points", points, 1), std::move(all));
}

/// The stored entries, of either triangle or both, are the edges.
template <SparseMatrix Sparse>
RipsBarcode rips_persistence_from_distances(const Sparse& distances,
                                            const RipsOptions& options = {}) {
  return rips_persistence_from_edges(distances.rows(), detail::square_entries(distances), options);
}

/// The weights are lengths, and directions are ignored.
inline RipsBarcode rips_persistence(const Graph& graph, const RipsOptions& options = {}) {
  std::vector<WeightedEdge> edges;
  graph.for_each_edge([&](WeightedEdge edge) { edges.push_back(edge); });
  return rips_persistence_from_edges(graph.node_count(), edges, options);
}

}  // namespace lode::inline LODE_ISA
