// Neighbours, linkage, diffusion maps and silhouettes, on row-major doubles.
#include <lode/cluster/diffusion_map.hpp>
#include <lode/cluster/linkage.hpp>
#include <lode/cluster/silhouette.hpp>
#include <lode/cluster/spectral_clustering.hpp>
#include <lode/linalg/neighbors.hpp>

#include "entry.hpp"

namespace {

double total_height(const lode::Dendrogram& tree) { return tree.matrix().col(2).sum(); }

}  // namespace

LODE_RACE_ENTRY neighbors(const double* values, std::int64_t rows, std::int64_t columns,
                          std::int64_t count) {
  return lode::nearest_neighbors(lode::as_matrix(values, rows, columns), count).distances.sum();
}

LODE_RACE_ENTRY float_neighbors(const float* values, std::int64_t rows, std::int64_t columns,
                                std::int64_t count) {
  return lode::nearest_neighbors(lode::as_matrix(values, rows, columns), count)
      .distances.cast<double>()
      .sum();
}

LODE_RACE_ENTRY linkage(const double* values, std::int64_t rows, std::int64_t columns,
                        std::int64_t method) {
  return total_height(
      lode::linkage(lode::as_matrix(values, rows, columns), {static_cast<lode::Linkage>(method)}));
}

LODE_RACE_ENTRY condensed_linkage(const double* distances, std::int64_t count,
                                  std::int64_t method) {
  return total_height(lode::linkage_from_distances(
      std::span(distances, static_cast<std::size_t>(count)), {static_cast<lode::Linkage>(method)}));
}

LODE_RACE_ENTRY diffusion_map(const double* values, std::int64_t rows, std::int64_t columns,
                              double* coordinates) {
  const lode::DiffusionMap map = lode::fit_diffusion_map(lode::as_matrix(values, rows, columns));
  std::copy_n(map.eigenvectors.data(), map.eigenvectors.size(), coordinates);
  return map.convergence.residual;
}

LODE_RACE_ENTRY spectral(const double* values, std::int64_t rows, std::int64_t columns,
                         std::int64_t clusters, int* labels) {
  const auto found =
      lode::spectral_clustering(lode::as_matrix(values, rows, columns), {.clusters = clusters});
  std::ranges::copy(found.labels, labels);
  return found.convergence.residual;
}

LODE_RACE_ENTRY silhouette(const double* values, std::int64_t rows, std::int64_t columns,
                           const int* labels) {
  return lode::silhouette(lode::as_matrix(values, rows, columns),
                          std::span(labels, static_cast<std::size_t>(rows)))
      .mean;
}
