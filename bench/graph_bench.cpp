#include <lode/graph.hpp>
#include <lode/io/edge_list.hpp>

#include "inputs.hpp"

#include <sstream>

namespace {

using benchmark::State;
using lode::Graph;

/// The argument is the number of nodes, each with about ten edges.
Graph planted(std::int64_t nodes) {
  const std::int64_t blocks = std::clamp<std::int64_t>(nodes / 500, 2, 2000);
  const auto size = static_cast<double>(nodes) / static_cast<double>(blocks);
  Eigen::MatrixXd chances =
      Eigen::MatrixXd::Constant(blocks, blocks, 6 / static_cast<double>(nodes));
  chances.diagonal().setConstant(14 / size);
  return lode::stochastic_block_model(Eigen::VectorXi::Constant(blocks, static_cast<int>(size)),
                                      chances);
}

Graph web(std::int64_t nodes) {
  return lode::rmat(std::bit_width(static_cast<std::uint64_t>(nodes)), 10 * nodes,
                    {.directed = true});
}

template <class Make>
void generate(State& state, Make make) {
  bench::time_items(state, 10 * state.range(0), [&] { return make(state.range(0)); });
}

template <class Work>
void run(State& state, Graph (*make)(std::int64_t), Work work) {
  const Graph graph = make(state.range(0));
  bench::time_items(state, static_cast<std::int64_t>(graph.edge_count()),
                    [&] { return work(graph); });
}

template <class Edge>
void graph_from_edges(State& state) {
  std::vector<Edge> edges;
  planted(state.range(0)).for_each_edge([&](lode::WeightedEdge edge) {
    if constexpr (std::same_as<Edge, lode::Edge>) {
      edges.emplace_back(edge.from, edge.to);
    } else {
      edges.push_back(edge);
    }
  });
  lode::Random().shuffle(edges);
  bench::time_items(state, std::ssize(edges),
                    [&] { return Graph::undirected(state.range(0), edges); });
}

void graph_from_text(State& state) {
  std::stringstream text;
  lode::write_edge_list(web(state.range(0)), text);
  bench::time_items(state, text.tellp(), [&] {
    text.clear();
    return lode::read_edge_list(text.seekg(0));
  });
}

void hodge_rank(State& state) {
  lode::Random random(1);
  std::vector<lode::Comparison> matches;
  planted(state.range(0)).for_each_edge([&](lode::WeightedEdge edge) {
    matches.emplace_back(edge.from, edge.to, random.normal());
  });
  bench::time_items(state, std::ssize(matches),
                    [&] { return lode::hodge_rank(state.range(0), matches); });
}

constexpr auto sizes = [](auto* benchmark) {
  benchmark->UseRealTime()->Unit(benchmark::kMicrosecond)->Arg(100)->Arg(10'000)->Arg(1'000'000);
};

BENCHMARK_CAPTURE(generate, gnp, [](auto n) {
  return lode::erdos_renyi(n, 20 / static_cast<double>(n));
}) -> Apply(sizes);
BENCHMARK_CAPTURE(generate, gnm, [](auto n) { return lode::erdos_renyi_edges(n, 10 * n); })
    -> Apply(sizes);
BENCHMARK_CAPTURE(generate, preferential,
                  [](auto n) { return lode::preferential_attachment(n, 10); }) -> Apply(sizes);
BENCHMARK_CAPTURE(generate, simple_regular, [](auto n) {
  return lode::configuration_model(Eigen::VectorXi::Constant(n, 20), {lode::Pairing::simple});
}) -> Apply(sizes);
BENCHMARK_CAPTURE(generate, small_world, [](auto n) { return lode::watts_strogatz(n, 20, 0.1); })
    -> Apply(sizes);
BENCHMARK_CAPTURE(generate, blocks, planted)->Apply(sizes);
BENCHMARK_CAPTURE(generate, rmat, web)->Apply(sizes);
BENCHMARK(graph_from_edges<lode::Edge>)->Apply(sizes);
BENCHMARK(graph_from_edges<lode::WeightedEdge>)->Apply(sizes);
BENCHMARK(graph_from_text)->Apply(sizes);
BENCHMARK_CAPTURE(run, pagerank, web, [](auto& g) { return lode::pagerank(g); }) -> Apply(sizes);
BENCHMARK_CAPTURE(run, hits, web, [](auto& g) { return lode::hits(g); }) -> Apply(sizes);
BENCHMARK_CAPTURE(run, strong_components, web, lode::strong_components)->Apply(sizes);
BENCHMARK_CAPTURE(run, triangles, web, [](auto& g) { return lode::triangles(g); }) -> Apply(sizes);
BENCHMARK_CAPTURE(run, leiden, planted, [](auto& g) { return lode::leiden(g); }) -> Apply(sizes);
BENCHMARK_CAPTURE(run, dirichlet, planted,
                  [](auto& g) { return lode::solve_dirichlet(g, {0, 1}, {0, 1}); }) -> Apply(sizes);
BENCHMARK_CAPTURE(run, walks, planted, [](auto& g) {
  return lode::random_walks(g, std::views::iota(std::size_t{0}, g.node_count()));
}) -> Apply(sizes);
BENCHMARK(hodge_rank)->Apply(sizes);

}  // namespace
