// Spectral clustering: k-means on the directions of the rows of the walk's k leading eigenvectors
// (Ng, Jordan and Weiss 2002), which seeks a low normalised cut. It costs as a diffusion map does.
#pragma once

#include <lode/cluster/detail/diffusion_walk.hpp>
#include <lode/cluster/detail/point_affinity.hpp>
#include <lode/cluster/kmeans.hpp>
#include <lode/core/config.hpp>
#include <lode/graph/detail/network.hpp>
#include <lode/graph/graph.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct SpectralOptions {
  Integer clusters = 2;
  Integer neighbors = 15;  ///< 0: all pairs.
  double bandwidth = 0;    ///< 0: for each point, from the distance to its seventh neighbour.
  Metric metric = Metric::euclidean;
  Integer max_iterations = 1000;
  double tolerance = 1e-4;  ///< On the estimated error of an eigenvector.
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

struct GraphSpectralOptions {
  Integer clusters = 2;
  Integer max_iterations = 1000;
  double tolerance = 1e-4;
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

/// As a `Partition`, it is the clusters.
struct SpectralClusters : Partition {
  /// The least of the normalised Laplacian, one for each cluster.
  std::vector<double> eigenvalues = {};
  /// Of the graph. Where there are more than clusters, the smallest share the last.
  std::size_t components = 0;
  /// Of each row. Empty for a graph.
  std::vector<double> bandwidths = {};
  Convergence convergence = {};
};

namespace detail {

/// Stray pieces of a few rows, which come last, would each use up a cluster.
inline std::size_t pieces_that_count(const Partition& pieces, std::size_t clusters) {
  const std::size_t rows =
      std::accumulate(pieces.sizes.begin(), pieces.sizes.end(), std::size_t{0});
  std::vector<std::size_t> node_counts(pieces.count());
  for (const int piece : pieces.labels) ++node_counts.begin()[piece];
  std::size_t count = 0;
  for (std::size_t nodes = 0; count < pieces.count(); nodes += node_counts[count++]) {
    const std::size_t size = pieces.sizes[count];
    if (size < 5 && 20 * clusters * size < rows && nodes >= clusters) break;
  }
  return count;
}

/// A row of unit length for each node of the pieces used, and of zeros for the others.
inline Matrix<double> spectral_directions(const Adjacency& rows, const Partition& pieces,
                                          std::size_t used, const Matrix<double>& modes) {
  const std::vector<double> volumes = piece_volumes(pieces, walk_degrees(rows));
  Matrix<double> directions = Matrix<double>::Zero(modes.rows(), signed_size(used) + modes.cols());
  for (Node node = 0; node < rows.nodes(); ++node) {
    const int piece = pieces.labels[node];
    if (std::cmp_greater_equal(piece, used)) continue;
    directions(node, piece) = 1 / std::sqrt(volumes.begin()[piece]);
    directions.row(node).tail(modes.cols()) = modes.row(node);
    directions.row(node).normalize();
  }
  return directions;
}

/// The sizes of the pieces count rows, of which each node has its mass.
template <class Options>
SpectralClusters cluster_nodes(const Adjacency& rows, const Partition& pieces,
                               std::vector<double> masses, const Options& options) {
  if (rows.nodes() == 0) fail("the graph has no nodes; expected at least one a cluster");
  const std::size_t clusters = checked("clusters", options.clusters, 1, Integer(rows.nodes()));

  const std::size_t used = std::min(pieces_that_count(pieces, clusters), clusters);
  const Modes modes = SlowModes::of(rows, pieces, used, clusters - used, options);
  std::vector<int> labels = pieces.labels;
  if (used < clusters) {
    for (Node node = 0; node < rows.nodes(); ++node) {
      if (std::cmp_greater_equal(labels[node], used)) masses[node] = 0;
    }
    labels =
        fit_kmeans(
            spectral_directions(rows, pieces, used, modes.vectors), masses,
            {.clusters = clusters, .restarts = 4, .seed = options.seed, .threads = options.threads})
            .labels;
  }
  std::vector<Node> groups(labels.size());
  std::ranges::transform(labels, groups.begin(), [&](int label) {
    return static_cast<Node>(std::min(static_cast<std::size_t>(label), clusters - 1));
  });
  SpectralClusters result{to_partition(std::move(groups)),
                          std::vector<double>(used),
                          pieces.count(),
                          {},
                          modes.convergence};
  result.eigenvalues.insert(result.eigenvalues.end(), modes.values.begin(), modes.values.end());
  return result;
}

inline SpectralClusters cluster_points(PointAffinity affinity, const SpectralOptions& options) {
  if (std::cmp_less(affinity.node_count(), std::int64_t{options.clusters})) {
    fail("clusters is ", +options.clusters, "; expected at most the ", affinity.node_count(),
         " distinct rows");
  }
  Adjacency kernel = affinity.build_kernel(options.threads);
  const RowList nodes = affinity.nodes_of_rows();
  std::vector<double> masses = node_masses(nodes, kernel.nodes());
  // A row is linked to its copies but not to itself, or a walk would linger at each outlier.
  for (Node node = 0; node < kernel.nodes(); ++node) {
    for (std::size_t arc = kernel.offsets[node]; arc < kernel.offsets[node + 1]; ++arc) {
      if (kernel.targets[arc] == node) kernel.weights[arc] = 1 - 1 / masses[node];
    }
  }
  scale_arcs(kernel, masses, options.threads);
  Partition pieces = weighted_pieces(kernel);
  const Partition row_pieces = of_rows(pieces, nodes);
  for (std::size_t row = 0; row < nodes.size(); ++row) {
    pieces.labels[nodes[row]] = row_pieces.labels[row];
  }
  pieces.sizes = row_pieces.sizes;
  SpectralClusters result = cluster_nodes(kernel, pieces, std::move(masses), options);
  static_cast<Partition&>(result) = of_rows(result, nodes);
  result.bandwidths = affinity.bandwidths();
  return result;
}

}  // namespace detail

template <DenseMatrix Data>
SpectralClusters spectral_clustering(const Data& data, const SpectralOptions& options = {}) {
  const detail::RowMajorInput<typename Data::Scalar> input(data, options.threads);
  return detail::cluster_points(
      {input.rows(),
       {options.neighbors, options.bandwidth, /*for_cuts=*/true, options.metric},
       options.threads},
      options);
}

/// Weights are affinities. Directions and loops are ignored.
inline SpectralClusters spectral_clustering(const Graph& graph,
                                            const GraphSpectralOptions& options = {}) {
  const detail::Links links(graph, options.threads);
  return detail::cluster_nodes(links.rows(), detail::weighted_pieces(links.rows()),
                               std::vector<double>(graph.node_count(), 1), options);
}

}  // namespace lode::inline LODE_ISA
