// k-means: the k centres with the least weighted sum of squared distances from rows to their
// nearest centre, as far as local search finds them.
//
// Greedy k-means++ picks a start (Arthur and Vassilvitskii 2007), exact Lloyd steps descend, and
// swap moves trade a crowded centre for one in a cluster that needs two. A step over n rows of d
// columns costs O(n k d) at most, and far less as the centres settle. Extra memory is O(n).
#pragma once

#include <lode/cluster/detail/descent.hpp>
#include <lode/cluster/detail/seeding.hpp>
#include <lode/cluster/kmeans_model.hpp>
#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/core/error.hpp>
#include <lode/core/random.hpp>
#include <lode/linalg/detail/rows.hpp>
#include <lode/linalg/matrix.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct KMeansOptions {
  Integer clusters = 8;
  Integer restarts = 1;  ///< Runs from different starts; the one with the least inertia wins.
  bool swap_moves = true;
  Integer max_iterations = 300;  ///< Lloyd steps in each run, those after swap moves included.
  double tolerance = 1e-4;  ///< On the centres' squared shifts, relative to the data's variance.
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

struct LloydOptions {
  Integer max_iterations = 300;
  double tolerance = 1e-4;
  Integer threads = 0;
  ProgressCallback progress = {};
};

namespace detail {

inline void require_kmeans_shape(std::size_t rows, std::size_t columns, std::int64_t clusters) {
  checked("clusters", clusters, 1, most_clusters);
  if (columns == 0 || std::cmp_less(rows, clusters)) {
    fail("data is ", rows, " x ", columns, " and clusters is ", clusters,
         "; expected at least one column, and at least one row (sample) a cluster");
  }
}

inline void require_centers_fit(std::size_t rows, std::size_t columns, Eigen::Index centers,
                                Eigen::Index center_columns) {
  if (std::cmp_equal(center_columns, columns)) return;
  fail("data is ", rows, " x ", columns, " and centers is ", centers, " x ", center_columns,
       "; expected the same number of columns");
}

template <Real Scalar>
WeightedRows<Scalar> checked_kmeans_data(Rows<Scalar> rows, std::span<const double> weights,
                                         std::int64_t clusters, Integer threads) {
  require_kmeans_shape(rows.count, rows.columns, clusters);
  const double magnitude = checked_magnitude("data", rows, threads);
  require_sizable("data", magnitude);
  if (!weights.empty() && std::ranges::max(weights) < 1 / largest_value) {
    fail("the largest of the weights is ", std::ranges::max(weights), "; expected at least ",
         1 / largest_value);
  }
  return {rows, weights, magnitude};
}

template <Real Scalar>
KMeans<Scalar> best_of_restarts(Rows<Scalar> rows, std::span<const double> weights,
                                const KMeansOptions& options) {
  const std::size_t restarts = checked("restarts", options.restarts, 1);
  const WeightedRows<Scalar> data =
      checked_kmeans_data(rows, weights, options.clusters, options.threads);
  const auto run = [&](std::size_t restart) {
    const IterationMonitor monitor(options, static_cast<int>(restart));
    Random random(options.seed, restart);
    Matrix<Scalar> start =
        Seeding<Scalar>(data, static_cast<std::size_t>(options.clusters), options.threads)
            .choose_centers(random);
    KMeans<Scalar> model =
        descend(data, std::move(start), options.swap_moves, monitor, options.threads);
    const double merit = -model.inertia;
    return Scored<KMeans<Scalar>>{std::move(model), merit};
  };
  return best_of_runs(restarts, run).model;
}

template <Real Scalar, DenseMatrix Centers>
KMeans<Scalar> descend_from(Rows<Scalar> rows, std::span<const double> weights,
                            const Centers& centers, const LloydOptions& options) {
  require_centers_fit(rows.count, rows.columns, centers.rows(), centers.cols());
  const IterationMonitor monitor(options);
  const WeightedRows<Scalar> data =
      checked_kmeans_data(rows, weights, centers.rows(), options.threads);
  return descend<Scalar>(data, centers.template cast<Scalar>(), /*swap_moves=*/false, monitor,
                         options.threads);
}

}  // namespace detail

template <DenseMatrix Data, class Scalar = typename Data::Scalar>
KMeans<Scalar> fit_kmeans(const Data& data, const KMeansOptions& options = {}) {
  const detail::RowMajorInput<Scalar> input(data, options.threads);
  return detail::best_of_restarts(input.rows(), {}, options);
}

/// A row of weight w counts as w copies. One of weight 0 is labelled, and changes nothing else.
template <DenseMatrix Data, NumberVector Weights, class Scalar = typename Data::Scalar>
KMeans<Scalar> fit_kmeans(const Data& data, const Weights& weights,
                          const KMeansOptions& options = {}) {
  const detail::RowMajorInput<Scalar> input(data, options.threads);
  return detail::best_of_restarts(input.rows(),
                                  detail::checked_weights(weights, input.rows().count), options);
}

/// Plain Lloyd steps from the caller's centres. This also resumes a fit that hit its cap.
template <DenseMatrix Data, DenseMatrix Centers, class Scalar = typename Data::Scalar>
KMeans<Scalar> fit_kmeans_from(const Data& data, const Centers& centers,
                               const LloydOptions& options = {}) {
  const detail::RowMajorInput<Scalar> input(data, options.threads);
  return detail::descend_from(input.rows(), {}, centers, options);
}

template <DenseMatrix Data, DenseMatrix Centers, NumberVector Weights,
          class Scalar = typename Data::Scalar>
KMeans<Scalar> fit_kmeans_from(const Data& data, const Centers& centers, const Weights& weights,
                               const LloydOptions& options = {}) {
  const detail::RowMajorInput<Scalar> input(data, options.threads);
  return detail::descend_from(input.rows(), detail::checked_weights(weights, input.rows().count),
                              centers, options);
}

}  // namespace lode::inline LODE_ISA
