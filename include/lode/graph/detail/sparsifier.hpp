// A sample of a dense graph's edges whose Laplacian is near enough to precondition with.
//
// An edge is kept in proportion to its share of the weight at its ends, and made heavier to match.
// That misses light cuts, so the pieces of the sample then act as nodes, until nothing joins them.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/random.hpp>
#include <lode/core/union_find.hpp>
#include <lode/graph/detail/adjacency.hpp>
#include <lode/graph/detail/row_builder.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA::detail {

inline Adjacency sparsified(const Adjacency& rows, Integer threads) {
  constexpr double draws_a_piece = 10;
  const NodeBlocks blocks(rows, threads);
  UnionFind sets(rows.nodes());
  EdgeBuffer sample;
  std::vector<Node> pieces(rows.nodes());
  std::vector<double> leaving(rows.nodes());
  std::vector<std::vector<WeightedEdge>> drawn(rows.nodes());
  for (std::uint64_t round = 1;; ++round) {
    for (Node node = 0; node < rows.nodes(); ++node) pieces[node] = sets.root(node);
    blocks.for_each_node([&](Node node, std::size_t /*worker*/) {
      double total = 0;
      rows.for_each_arc(
          node, [&](Node to, double weight) { total += pieces[to] == pieces[node] ? 0 : weight; });
      leaving[node] = total;
    });
    std::vector<double> shares(rows.nodes());
    for (Node node = 0; node < rows.nodes(); ++node) shares[pieces[node]] += leaving[node];
    if (std::ranges::max(shares) < 1e-280) break;
    for (double& share : shares) share = draws_a_piece / std::max(share, 1e-280);
    blocks.for_each_node([&](Node node, std::size_t /*worker*/) {
      Random random(round, node);
      rows.for_each_arc(node, [&](Node to, double weight) {
        if (to < node || pieces[to] == pieces[node]) return;
        const double chance = std::min(weight * (shares[pieces[node]] + shares[pieces[to]]), 1.0);
        if (random.uniform() < chance) drawn[node].emplace_back(node, to, weight / chance);
      });
    });
    for (std::vector<WeightedEdge>& edges : drawn) {
      for (const WeightedEdge edge : std::exchange(edges, {})) {
        sample.edges.emplace_back(edge.from, edge.to);
        sample.weights.push_back(edge.weight);
        sets.unite(edge.from, edge.to);
      }
    }
  }
  return RowBuilder::build(edges_in_memory(rows.nodes(), sample, /*weighted=*/true),
                           /*both_ways=*/true, threads);
}

}  // namespace lode::inline LODE_ISA::detail
