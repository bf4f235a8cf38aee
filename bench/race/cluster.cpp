#include <lode/cluster/gaussian_mixture.hpp>
#include <lode/cluster/minibatch_kmeans.hpp>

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

/// `shape` is rows, columns, whether column-major, and the bytes of a value.
template <class Run>
double with_matrix(const void* values, const std::int64_t* shape, const Run& run) {
  const auto in_order = [&](const auto* first) {
    return shape[2] == 0 ? run(lode::as_matrix(first, shape[0], shape[1]))
                         : run(lode::as_matrix(first, shape[1], shape[0]).transpose());
  };
  return shape[3] == 4 ? in_order(static_cast<const float*>(values))
                       : in_order(static_cast<const double*>(values));
}

}  // namespace

LODE_RACE_ENTRY kmeans(const void* values, const std::int64_t* shape, std::int64_t clusters,
                       std::int64_t task, std::int64_t seed) {
  return with_matrix(values, shape,
                     [&](const auto& data) { return run_task(data, clusters, task, seed); });
}

/// The mean log-likelihood, after a task as for k-means. Steps start from the first rows.
LODE_RACE_ENTRY mixture(const void* values, const std::int64_t* shape, std::int64_t components,
                        std::int64_t covariance, std::int64_t task) {
  const auto kind = static_cast<lode::Covariance>(covariance);
  return with_matrix(values, shape, [&](const auto& data) {
    const auto rows = static_cast<double>(data.rows());
    if (task == default_call) {
      return lode::fit_gaussian_mixture(data, {components, kind}).log_likelihoods.back() / rows;
    }
    const lode::GaussianMixture start(Eigen::VectorXd::Ones(components), data.topRows(components),
                                      {Eigen::MatrixXd::Identity(data.cols(), data.cols())},
                                      {kind});
    if (task == predict) return start.log_likelihood(data) / rows;
    return lode::fit_gaussian_mixture_from(data, start, {.max_iterations = 20, .tolerance = 0})
               .log_likelihoods.back() /
           rows;
  });
}
