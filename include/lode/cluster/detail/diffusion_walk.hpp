// The random walk of a diffusion map. From x it steps to y in proportion to K(x, y) / q(y)^alpha,
// where the density q sums the kernel over all rows.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graph/detail/row_sums.hpp>
#include <lode/graph/detail/slow_modes.hpp>
#include <lode/linalg/detail/leading_sign.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

inline std::vector<double> node_masses(RowList nodes_of_rows, std::size_t nodes) {
  std::vector<double> masses(nodes);
  for (const std::uint32_t node : nodes_of_rows) ++masses[node];
  return masses;
}

/// Multiplies the weight of each arc by the factors of its ends.
inline void scale_arcs(Adjacency& rows, std::span<const double> factors, Integer threads) {
  NodeBlocks(rows, threads).for_each_node([&](Node node, std::size_t /*worker*/) {
    for (std::size_t arc = rows.offsets[node]; arc < rows.offsets[node + 1]; ++arc) {
      rows.weights[arc] *= factors[node] * factors[rows.targets[arc]];
    }
  });
}

struct DiffusionWalk {
  DiffusionWalk() = default;

  DiffusionWalk(Adjacency kernel, RowList nodes_of_rows, double exponent, Integer threads)
      : weights(std::move(kernel)),
        masses(node_masses(nodes_of_rows, weights.nodes())),
        factors(masses.size()) {
    multiply(weights, NodeBlocks(weights, threads), masses.data(), [&](Node node, double density) {
      if (density < 1e-100) {
        fail("the kernel of sample ", node, " with all samples sums to ", density,
             "; expected at least 1e-100");
      }
      factors[node] = masses[node] * std::pow(density, -exponent);
    });
    scale_arcs(weights, factors, threads);
    degrees = walk_degrees(weights);
    volume = std::accumulate(degrees.begin(), degrees.end(), 0.0);
  }

  /// Replaces each value by its expectation after these steps.
  void diffuse(std::vector<double>& values, std::size_t steps, Integer threads) const {
    const NodeBlocks blocks(weights, threads);
    std::vector<double> next(values.size());
    for (std::size_t step = 0; step < steps; ++step, values.swap(next)) {
      multiply(weights, blocks, values.data(),
               [&](Node node, double sum) { next[node] = sum / degrees[node]; });
    }
  }

  Adjacency weights;
  std::vector<double> masses;
  std::vector<double> factors;  ///< The mass over the density's power.
  std::vector<double> degrees;
  double volume = 0;
};

/// The walk's leading eigenpairs but for the constant one, with a row for each row of the data.
/// Each further piece adds an eigenvalue 1, whose vector sets a piece against all smaller ones.
template <class Options>
Modes leading_eigenpairs(const DiffusionWalk& walk, RowList nodes, const Partition& pieces,
                         const Partition& row_pieces, std::size_t count, const Options& options) {
  const std::size_t contrasts = std::min(count, pieces.count() - 1);
  const Modes slow =
      SlowModes::of(walk.weights, pieces, pieces.count(), count - contrasts, options);
  Modes all{Eigen::VectorXd::Ones(signed_size(count)),
            Matrix<double>::Zero(std::ssize(nodes), signed_size(count)), slow.convergence};
  all.values.tail(slow.values.size()) -= slow.values;
  std::vector<double> shares(pieces.count());
  for (std::size_t row = 0; row < nodes.size(); ++row) {
    shares.begin()[row_pieces.labels[row]] +=
        walk.degrees[nodes[row]] / walk.masses[nodes[row]] / walk.volume;
    all.vectors.row(signed_size(row)).tail(slow.values.size()) =
        std::sqrt(walk.volume) * slow.vectors.row(nodes[row]);
  }
  for (int piece = 0; std::cmp_less(piece, contrasts); ++piece) {
    const double own = shares.begin()[piece];
    const double rest = std::accumulate(shares.begin() + piece + 1, shares.end(), 0.0);
    const double unit = 1 / std::sqrt(own * rest * (own + rest));
    for (Eigen::Index row = 0; row < all.vectors.rows(); ++row) {
      const int label = row_pieces.labels.begin()[row];
      if (label >= piece) all.vectors(row, piece) = unit * (label == piece ? rest : -own);
    }
  }
  for (auto vector : all.vectors.colwise()) vector *= leading_sign(vector, 1e-4);
  return all;
}

/// The groups of the rows, from those of their nodes.
inline Partition of_rows(const Partition& groups, RowList nodes) {
  std::vector<Node> labels(nodes.size());
  std::ranges::transform(nodes, labels.begin(),
                         [&](Node node) { return static_cast<Node>(groups.labels[node]); });
  return to_partition(std::move(labels));
}

}  // namespace lode::inline LODE_ISA::detail
