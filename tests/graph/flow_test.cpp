#include <lode/core/random.hpp>
#include <lode/graph/grid.hpp>
#include <lode/graph/maximum_flow.hpp>

#include "support/test.hpp"

namespace {

/// A flow that fits and that equals a cut is maximal, and the cut minimal.
void check_flow_equals_cut(const lode::Graph& graph, lode::Node source, lode::Node sink) {
  const lode::MaximumFlow found = lode::maximum_flow(graph, source, sink);
  REQUIRE(found.flows.size() == graph.edge_count());
  CHECK((found.source_side[source] && !found.source_side[sink]));
  std::vector<double> balances(graph.node_count());
  balances[source] = found.value;
  balances[sink] = -found.value;
  double cut = 0;
  bool fits = true;
  graph.for_each_edge([&, flow = found.flows.begin()](lode::WeightedEdge edge) mutable {
    fits = fits && *flow <= edge.weight && *flow >= (graph.is_directed() ? 0 : -edge.weight);
    balances[edge.from] -= *flow;
    balances[edge.to] += *flow++;
    const bool crosses = found.source_side[edge.from] != found.source_side[edge.to];
    if (crosses && (found.source_side[edge.from] || !graph.is_directed())) cut += edge.weight;
  });
  CHECK(fits);
  CHECK(cut == Approx(found.value).epsilon(1e-12));
  CHECK(std::ranges::all_of(
      balances, [&](double balance) { return std::abs(balance) <= 1e-9 * found.value; }));
  CHECK(lode::minimum_cut(graph, source, sink).source_side == found.source_side);
}

}  // namespace

TEST_CASE("the maximum flow equals the minimum cut, with loops, repeats and huge capacities") {
  lode::Random random(1);
  for (std::uint64_t round = 0; round < 400; ++round) {
    CAPTURE(round);
    const std::uint64_t nodes = 2 + random.below(round % 10 == 0 ? 400 : 12);
    std::vector<lode::WeightedEdge> edges(random.below(6 * nodes));
    for (lode::WeightedEdge& edge : edges) {
      edge = {random.below(nodes), random.below(nodes),
              round % 3 == 0 ? std::floor(4 * random.uniform()) : random.uniform()};
      if (round % 5 == 0 && random.uniform() < 0.3) edge.weight = 1e100;
    }
    check_flow_equals_cut(round % 4 == 1 ? lode::Graph::undirected(nodes, edges)
                                         : lode::Graph::directed(nodes, edges),
                          1, 0);
  }
  CHECK_ERROR("source and sink are both 1", lode::minimum_cut(lode::grid_graph(2, 2), 1, 1));
  CHECK_ERROR("sink is 4", lode::minimum_cut(lode::grid_graph(2, 2), 1, 4));
}

TEST_CASE("so it does on an image that is cut in blocks, and on paths long enough for pseudoflow") {
  lode::Random random(2);
  const lode::Node pixels = 190 * 190;
  std::vector<lode::WeightedEdge> edges;
  lode::grid_graph(190, 190).for_each_edge([&](lode::WeightedEdge edge) {
    edges.emplace_back(edge.from, edge.to, 2 * random.uniform());
  });
  for (lode::Node v = 0; v < pixels; ++v) {
    edges.emplace_back(v, pixels + random.below(2), random.uniform());
  }
  const lode::Graph image = lode::Graph::undirected(pixels + 2, edges);
  check_flow_equals_cut(image, pixels, pixels + 1);
  CHECK(lode::maximum_flow(image, pixels, pixels + 1, {1}).flows ==
        lode::maximum_flow(image, pixels, pixels + 1, {2}).flows);

  for (const std::size_t width : {5U, 12U, 30U}) {
    edges.clear();
    for (std::size_t v = 0; v < 99 * width; ++v) {
      for (int k = 0; k < 3; ++k) {
        edges.emplace_back(v + 2, (v / width + 1) * width + random.below(width) + 2,
                           random.uniform());
      }
    }
    for (std::size_t v = 0; v < width; ++v) {
      edges.insert(edges.end(), {{0, v + 2, 3}, {99 * width + v + 2, 1, 3}});
    }
    check_flow_equals_cut(lode::Graph::directed(100 * width + 2, edges), 0, 1);
  }
}

TEST_CASE("a grid has the cuts of its shape") {
  CHECK(lode::minimum_cut(lode::grid_graph(30, 40), 0, 1199).value == 2);
  CHECK(lode::minimum_cut(lode::grid_graph(30, 40, {.periodic = true}), 0, 615).value == 4);
  CHECK(lode::grid_graph(2, 3, {.periodic = true}).edge_count() == 9);
  check_flow_equals_cut(lode::grid_graph(1, 50'000), 0, 49'999);
}
