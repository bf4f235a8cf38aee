#include <lode/graph/maximum_flow.hpp>

#include "entry.hpp"

namespace {

lode::Graph& flow_graph() {
  static lode::Graph latest;
  return latest;
}

}  // namespace

/// Each row of `arcs` is its two ends and its capacity.
LODE_RACE_ENTRY load_flow(const double* arcs, std::int64_t count, std::int64_t nodes) {
  std::vector<lode::WeightedEdge> edges(static_cast<std::size_t>(count));
  for (lode::WeightedEdge& edge : edges) {
    edge = {static_cast<lode::Node>(arcs[0]), static_cast<lode::Node>(arcs[1]), arcs[2]};
    arcs += 3;
  }
  flow_graph() = lode::Graph::directed(nodes, edges);
  return 0;
}

/// From node 0 to node 1.
LODE_RACE_ENTRY flow(std::int64_t with_flows) {
  return with_flows == 1 ? lode::maximum_flow(flow_graph(), 0, 1).value
                         : lode::minimum_cut(flow_graph(), 0, 1).value;
}
