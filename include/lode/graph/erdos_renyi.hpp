// Graphs of independent edges: G(n, p), G(n, m) and the stochastic block model. None has loops.
//
// The time is linear in the nodes and edges, plus the square of the number of blocks.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/random.hpp>
#include <lode/graph/detail/pair_sampler.hpp>
#include <lode/graph/graph.hpp>
#include <lode/graph/random_options.hpp>
#include <lode/linalg/matrix.hpp>
#include <lode/linalg/vector.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <set>
#include <vector>

namespace lode::inline LODE_ISA {

namespace detail {

inline Graph block_model(const Integers& sizes, const Matrix<double>& probabilities,
                         const RandomGraphOptions& options) {
  if (std::cmp_not_equal(probabilities.rows(), sizes.size()) ||
      probabilities.rows() != probabilities.cols()) {
    fail("probabilities is ", probabilities.rows(), " x ", probabilities.cols(),
         "; expected a row and a column for each of the ", sizes.size(), " blocks");
  }
  std::vector<IndexRange> groups;
  std::size_t nodes = 0;
  for (const std::int64_t size : sizes) {
    groups.push_back({nodes, checked("the size of a block", size, 0)});
    nodes = checked("nodes", Integer(groups.back().end()), 0);
  }
  const auto region_at = [&](std::size_t cell) {
    return PairRegion(groups[cell / groups.size()], groups[cell % groups.size()], options.directed);
  };
  const auto for_each_cell = [&](auto visit) {
    for (Eigen::Index i = 0; i < probabilities.rows(); ++i) {
      for (Eigen::Index j = 0; j < (options.directed ? probabilities.cols() : i + 1); ++j) {
        visit(static_cast<std::size_t>(i * probabilities.cols() + j), i, j);
      }
    }
  };
  double expected = 0;
  for_each_cell([&](std::size_t cell, Eigen::Index i, Eigen::Index j) {
    const double p = checked_probability("a probability", probabilities(i, j));
    if (!options.directed && p != checked_probability("a probability", probabilities(j, i))) {
      fail("probabilities(", i, ", ", j, ") is ", p, " and its mirror is ", probabilities(j, i),
           "; expected a symmetric matrix for an undirected graph");
    }
    expected += p * static_cast<double>(region_at(cell).pairs());
  });
  require_graph_memory(nodes, expected);

  std::vector<std::pair<std::size_t, IndexRange>> stretches;
  for_each_cell([&](std::size_t cell, Eigen::Index i, Eigen::Index j) {
    const Blocks cut = stretches_of(region_at(cell), probabilities(i, j));
    for (std::size_t k = 0; k < cut.count(); ++k) stretches.emplace_back(cell, cut[k]);
  });
  const auto read = [&](std::size_t block, EdgeBuffer& buffer) -> EdgeBlock {
    const auto [cell, stretch] = stretches[block];
    sample_pairs(region_at(cell), stretch, probabilities.data()[cell], Random(options.seed, block),
                 buffer.edges);
    return buffer;
  };
  return build_graph({nodes, expected, stretches.size(), read}, options.directed,
                     {.threads = options.threads});
}

}  // namespace detail

/// Nodes are numbered block by block. A node of block i is joined to a node of block j with
/// `probabilities(i, j)`.
template <DenseMatrix Dense>
Graph stochastic_block_model(const Integers& sizes, const Dense& probabilities,
                             const RandomGraphOptions& options = {}) {
  return detail::block_model(sizes, probabilities.template cast<double>(), options);
}

/// G(n, p): each pair of nodes is joined with this probability.
inline Graph erdos_renyi(Integer nodes, double probability,
                         const RandomGraphOptions& options = {}) {
  detail::checked("nodes", nodes, 0);
  detail::checked_probability("probability", probability);
  return detail::block_model({nodes}, as_matrix(&probability, 1, 1), options);
}

/// G(n, m): every simple graph with this many edges is equally likely. It is a G(n, p) with a few
/// edges too many, less a random choice of them.
inline Graph erdos_renyi_edges(Integer nodes, Integer edges,
                               const RandomGraphOptions& options = {}) {
  using namespace detail;
  const IndexRange all{0, checked("nodes", nodes, 0)};
  const PairRegion region(all, all, options.directed);
  const auto wanted = static_cast<double>(checked("edges", edges, 0, Integer(region.pairs())));
  require_graph_memory(all.size, wanted);
  const double probability = std::min(1.0, (wanted + 4 * std::sqrt(wanted) + 1) /
                                               std::max(1.0, static_cast<double>(region.pairs())));
  const Blocks stretches = stretches_of(region, probability);

  Random random(options.seed);
  std::uint64_t attempt = 0;
  const auto draw = [&](std::size_t block, Buffer<Edge>& drawn) {
    sample_pairs(region, stretches[block], probability, Random(attempt, block), drawn);
  };
  std::vector<std::uint64_t> starts(stretches.count() + 1);
  do {
    attempt = random.bits();
    parallel_for(stretches.count(), choose_threads(options.threads, stretches.count()),
                 [&](std::size_t block, std::size_t /*worker*/) {
                   Buffer<Edge> drawn;
                   draw(block, drawn);
                   starts[block + 1] = drawn.size();
                 });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
  } while (std::cmp_less(starts.back(), +edges));

  std::set<std::uint64_t> dropped;
  while (std::cmp_greater(starts.back() - dropped.size(), +edges)) {
    dropped.insert(random.below(starts.back()));
  }
  const auto read = [&](std::size_t block, EdgeBuffer& buffer) -> EdgeBlock {
    draw(block, buffer.edges);
    auto next = dropped.lower_bound(starts[block]);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < buffer.edges.size(); ++i) {
      if (next != dropped.end() && *next == starts[block] + i) {
        ++next;
      } else {
        buffer.edges[kept++] = buffer.edges[i];
      }
    }
    buffer.edges.resize(kept);
    return buffer;
  };
  return build_graph({all.size, wanted, stretches.count(), read}, options.directed,
                     {.threads = options.threads});
}

}  // namespace lode::inline LODE_ISA
