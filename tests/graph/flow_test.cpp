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

TEST_CASE("a grid has the cuts of its shape") {
  CHECK(lode::minimum_cut(lode::grid_graph(30, 40), 0, 1199).value == 2);
  CHECK(lode::minimum_cut(lode::grid_graph(30, 40, {.periodic = true}), 0, 615).value == 4);
  CHECK(lode::grid_graph(2, 3, {.periodic = true}).edge_count() == 9);
  check_flow_equals_cut(lode::grid_graph(1, 50'000), 0, 49'999);
}
