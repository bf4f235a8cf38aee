#include <lode/cluster.hpp>

#include "entry.hpp"

namespace {

enum Task : std::uint8_t { twenty_steps, default_call, minibatch, predict };

template <class Dense>
double run_task(const Dense& data, std::int64_t clusters, std::int64_t task, std::int64_t seed) {
  using Scalar = typename Dense::Scalar;
  if (task == twenty_steps) {
    return lode::fit_kmeans_from(data, data.topRows(clusters),
                                 {.max_iterations = 20, .tolerance = 0})
        .inertia;
  }
  if (task == default_call) {
    return lode::fit_kmeans(data, {.clusters = clusters, .seed = seed}).inertia;
  }
  if (task == predict) {
    const std::vector<int> labels =
        lode::KMeans<Scalar>{.centers = data.topRows(clusters)}.predict(data);
    return static_cast<double>(std::ranges::count(labels, 0));
  }
  lode::MatrixRows stream(lode::as_matrix(data.data(), data.rows(), data.cols()));
  return lode::fit_minibatch_kmeans(stream, {.clusters = clusters, .seed = seed}).inertia;
}

template <class Scalar>
double run_task(const void* values, const std::int64_t* shape, std::int64_t clusters,
                std::int64_t task, std::int64_t seed) {
  const auto* first = static_cast<const Scalar*>(values);
  if (shape[2] == 0) {
    return run_task(lode::as_matrix(first, shape[0], shape[1]), clusters, task, seed);
  }
  return run_task(lode::as_matrix(first, shape[1], shape[0]).transpose(), clusters, task, seed);
}

}  // namespace

/// `shape` is rows, columns, whether column-major, and the bytes of a value.
LODE_RACE_ENTRY kmeans(const void* values, const std::int64_t* shape, std::int64_t clusters,
                       std::int64_t task, std::int64_t seed) {
  return (shape[3] == 4 ? run_task<float>(values, shape, clusters, task, seed)
                        : run_task<double>(values, shape, clusters, task, seed));
}
