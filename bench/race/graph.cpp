#include <lode/graph.hpp>
#include <lode/io/graph_formats.hpp>

#include "entry.hpp"

#include <algorithm>
#include <cstdint>
#include <span>

namespace {

/// The graph that was made or read last, which the other entries work on.
lode::Graph held;

double hold(lode::Graph graph) {
  held = std::move(graph);
  return static_cast<double>(held.edge_count());
}

}  // namespace

LODE_RACE_ENTRY graph_gnp(std::int64_t nodes, double probability, std::int64_t directed) {
  return hold(lode::erdos_renyi(nodes, probability, {.directed = directed != 0}));
}

LODE_RACE_ENTRY graph_preferential(std::int64_t nodes, std::int64_t edges_per_node) {
  return hold(lode::preferential_attachment(nodes, edges_per_node));
}

LODE_RACE_ENTRY graph_configuration(const std::int64_t* degrees, std::size_t nodes) {
  return hold(lode::configuration_model(std::span(degrees, nodes)));
}

LODE_RACE_ENTRY graph_small_world(std::int64_t nodes, std::int64_t degree, double rewiring) {
  return hold(lode::watts_strogatz(nodes, degree, rewiring));
}

LODE_RACE_ENTRY graph_rmat(std::int64_t scale, std::int64_t edges) {
  return hold(lode::rmat(scale, edges));
}

LODE_RACE_ENTRY graph_build(std::int64_t nodes, const lode::Edge* edges, std::size_t count,
                            std::int64_t directed) {
  const std::span all(edges, count);
  return hold(directed != 0 ? lode::Graph::directed(nodes, all)
                            : lode::Graph::undirected(nodes, all));
}

LODE_RACE_ENTRY graph_read(const char* path) { return hold(lode::read_graph(path).graph); }

LODE_RACE_ENTRY graph_node_count() { return static_cast<double>(held.node_count()); }

LODE_RACE_ENTRY graph_list_edges(lode::Edge* edges) {
  held.for_each_edge([&](lode::WeightedEdge edge) { *edges++ = {edge.from, edge.to}; });
  return held.is_directed() ? 1 : 0;
}

LODE_RACE_ENTRY graph_pagerank(double tolerance, double* scores) {
  const lode::PageRank rank = lode::pagerank(held, {.tolerance = tolerance});
  std::ranges::copy(rank.scores, scores);
  return rank.convergence.iterations;
}

LODE_RACE_ENTRY graph_hits(double* authorities) {
  const lode::Hits found = lode::hits(held);
  std::ranges::copy(found.authorities, authorities);
  return found.convergence.iterations;
}

LODE_RACE_ENTRY graph_leiden(std::size_t seed) {
  return lode::leiden(held, {.seed = seed}).modularity;
}
LODE_RACE_ENTRY graph_greedy() { return lode::greedy_modularity(held).modularity; }
LODE_RACE_ENTRY graph_spectral() { return lode::spectral_bisection(held).modularity; }
LODE_RACE_ENTRY graph_clustering() { return lode::triangles(held).mean_clustering; }
LODE_RACE_ENTRY graph_separation() { return lode::separation(held).mean.value; }
LODE_RACE_ENTRY graph_diameter() { return lode::diameter(held); }

LODE_RACE_ENTRY graph_components() {
  return static_cast<double>(lode::strong_components(held).count());
}

LODE_RACE_ENTRY graph_eccentricity() { return std::ranges::max(lode::distances_from(held, 0)); }
