// Exact k-means of a row stream that is read again for each step, in memory that does not grow with
// the rows. A step is the Lloyd step of each batch, merged.
#pragma once

#include <lode/cluster/kmeans.hpp>
#include <lode/core/config.hpp>
#include <lode/linalg/detail/row_shard.hpp>
#include <lode/linalg/row_stream.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace lode::inline LODE_ISA {
namespace detail {

template <Real Scalar>
KMeans<Scalar> descend_shard(const RowShard<Scalar>& shard, Matrix<Scalar> start,
                             const LloydOptions& options) {
  require_centers_fit(shard.count, shard.columns, start.rows(), start.cols());
  require_kmeans_shape(shard.count, shard.columns, start.rows());
  require_sizable("data", shard.magnitude);
  shard.team.require_alike("the starting centers",
                           {reinterpret_cast<const char*>(start.data()),
                            static_cast<std::size_t>(start.size()) * sizeof(Scalar)});
  const auto for_each_streamed = [&](const Matrix<Scalar>& centers, const auto& visit) {
    if (!shard.is_streamed()) return;
    shard.for_each_batch([&](Rows<Scalar> rows, std::size_t before) {
      visit(Lloyd<Scalar>({rows, {}, checked_magnitude("data", rows, options.threads, before)},
                          centers, options.threads));
    });
  };
  const OtherRows<Scalar> others{
      shard.team.largest("streaming", shard.is_streamed() ? 1 : 0) > 0,
      [&](const Matrix<Scalar>& centers, ClusterSums& sums) {
        for_each_streamed(centers, [&](const Lloyd<Scalar>& batch) { sums.merge(batch.sums()); });
        shard.team.merge("the clusters' sums", sums, ClusterSums::read);
      },
      [&](const Matrix<Scalar>& centers, FarRows& far) {
        for_each_streamed(
            centers, [&](const Lloyd<Scalar>& batch) { far.merge(batch.farthest_rows(far.most)); });
        shard.team.merge("the farthest rows", far, FarRows::read);
      }};
  return descend<Scalar>({shard.held, {}, shard.magnitude}, std::move(start), /*swap_moves=*/false,
                         IterationMonitor(options), options.threads, &others);
}

template <Real Scalar>
KMeans<Scalar> fit_shard(const RowShard<Scalar>& shard, const KMeansOptions& options) {
  KMeansOptions quietly = options;
  quietly.progress = {};
  const std::size_t clusters = checked("clusters", options.clusters, 1, most_clusters);
  const Matrix<Scalar> sample = shard.sample(clusters, options.seed);
  const Matrix<Scalar> found = best_of_restarts(rows_in_place(sample), {}, quietly).centers;
  // If the sample had too few distinct rows, the copies are empty clusters, and are refilled.
  Matrix<Scalar> start = found.row(0).replicate(options.clusters, 1);
  start.topRows(found.rows()) = found;
  return descend_shard(
      shard, std::move(start),
      {options.max_iterations, options.tolerance, options.threads, options.progress});
}

}  // namespace detail

/// Starts from a fit to a sample, to which `restarts` and `swap_moves` apply. The result has no
/// labels.
template <class Stream, class Scalar = typename std::remove_cvref_t<Stream>::Scalar>
  requires RewindableRowStream<std::remove_cvref_t<Stream>>
KMeans<Scalar> fit_kmeans(Stream&& stream, const KMeansOptions& options = {}) {
  return detail::fit_shard(detail::RowShard<Scalar>(stream, {}, false), options);
}

template <class Stream, DenseMatrix Centers,
          class Scalar = typename std::remove_cvref_t<Stream>::Scalar>
  requires RewindableRowStream<std::remove_cvref_t<Stream>>
KMeans<Scalar> fit_kmeans_from(Stream&& stream, const Centers& centers,
                               const LloydOptions& options = {}) {
  return detail::descend_shard<Scalar>({stream, {}, false}, centers.template cast<Scalar>(),
                                       options);
}

}  // namespace lode::inline LODE_ISA
