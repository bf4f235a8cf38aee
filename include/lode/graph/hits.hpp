// HITS: a good authority is pointed to by good hubs, and a good hub points to good authorities
// (Kleinberg 1999). They are the leading singular vectors of the adjacency matrix.
//
// Lanczos iteration finds the limit of Kleinberg's steps from equal hubs, also where the leading
// singular value is repeated. An iteration costs two products with the graph.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/core/magnitude.hpp>
#include <lode/graph/detail/row_sums.hpp>
#include <lode/graph/graph.hpp>
#include <lode/linalg/symmetric_eigen.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

struct HitsOptions {
  Integer max_iterations = 100'000;
  double tolerance = 1e-10;  ///< On the relative residual of the authorities.
  Integer threads = 0;
  ProgressCallback progress = {};
};

/// Both vectors have unit Euclidean length, or are 0 if the graph has no edge of any weight.
struct Hits {
  std::vector<double> hubs = {};
  std::vector<double> authorities = {};
  double singular_value = 0;
  Convergence convergence = {};
};

inline Hits hits(const Graph& graph, const HitsOptions& options = {}) {
  using namespace detail;
  const Adjacency& out = GraphRows::out(graph);
  const Adjacency& in = GraphRows::in(graph);
  const std::size_t nodes = graph.node_count();
  const NodeBlocks out_blocks(out, options.threads);
  const NodeBlocks in_blocks(in, options.threads);
  const double unit = scale_to_one(out.weights);
  Buffer<double> hubs(nodes);
  const auto find_hubs = [&](const double* authorities) {
    multiply(out, out_blocks, authorities, [&](Node node, double sum) { hubs[node] = unit * sum; });
  };
  const auto step = [&](std::span<const double> x, std::span<double> y) {
    find_hubs(x.data());
    multiply(in, in_blocks, hubs.data(), [&](Node node, double sum) { y[node] = unit * sum; });
  };

  EigenOptions search{.start = std::vector<double>(nodes),
                      .basis_size = 12,
                      .max_iterations = options.max_iterations,
                      .tolerance = options.tolerance,
                      .threads = options.threads,
                      .progress = options.progress};
  in_blocks.for_each_node(
      [&](Node node, std::size_t /*worker*/) { search.start[node] = unit * in.strength(node); });
  if (largest_magnitude<double>(search.start) == 0) {
    return {search.start, search.start, 0, IterationMonitor(options).solved_at_once()};
  }
  const Eigenpairs leading = symmetric_eigen(as_operator(nodes, step), search);

  Hits result{.authorities = std::move(search.start), .convergence = leading.convergence};
  const auto normalise = [](Eigen::VectorXd vector, std::vector<double>& into) {
    const double length = vector.norm();
    vector /= length;
    into.assign(vector.begin(), vector.end());
    return length;
  };
  normalise(leading.vectors.cwiseMax(0), result.authorities);
  find_hubs(result.authorities.data());
  result.singular_value = normalise(as_vector(std::span(hubs)), result.hubs) / unit;
  return result;
}

}  // namespace lode::inline LODE_ISA
