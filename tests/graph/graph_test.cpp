#include <lode/graph/graph.hpp>
#include <lode/graph/transform.hpp>

#include "support/graphs.hpp"
#include "support/test.hpp"

#include <Eigen/SparseCore>

#include <list>

using lode::Graph;
using Nodes = std::vector<lode::Node>;

namespace {

template <class T>
std::vector<T> listed(std::span<const T> values) {
  return {values.begin(), values.end()};
}

}  // namespace

TEST_CASE("rows are sorted, and keep repeats and loops") {
  const Graph arcs = Graph::directed(4, {{0, 2}, {0, 1}, {0, 2}, {2, 2}});
  CHECK(arcs.edge_count() == 4);
  CHECK(listed(arcs.neighbors(0)) == Nodes{1, 2, 2});
  CHECK(listed(arcs.in_neighbors(2)) == Nodes{0, 0, 2});
  CHECK((arcs.has_edge(0, 1) && !arcs.has_edge(1, 0) && arcs.degree(3) == 0));

  const Graph edges = Graph::undirected(3, {{2, 0, 0.5}, {2, 2, 3.0}});
  CHECK(edges.edge_count() == 2);
  CHECK(edges.degree(2) == 3);
  CHECK(listed(edges.weights(2)) == std::vector{0.5, 3.0, 3.0});
}

TEST_CASE("R1: repeats merge and loops drop on request") {
  const std::vector<lode::WeightedEdge> edges{{0, 1, 1}, {1, 0, 2}, {1, 1, 4}, {1, 1, 8}};
  CHECK(Graph::undirected(2, edges, {.merge_repeats = true}) ==
        Graph::undirected(2, {{0, 1, 3}, {1, 1, 12}}));
  CHECK(Graph::directed(2, edges, {.drop_loops = true}) ==
        Graph::directed(2, {{0, 1, 1}, {1, 0, 2}}));
}

TEST_CASE("large and skewed graphs have the rows of a plain sort, on any number of threads",
          "[long]") {
  const std::size_t nodes = GENERATE(3U, 700U, 150'000U);
  lode::Random random(nodes);
  std::vector<lode::Edge> edges(300'000);
  std::vector<Nodes> out(nodes);
  std::vector<Nodes> in(nodes);
  for (lode::Edge& edge : edges) {
    edge = {random.below(1 + random.below(1 + random.below(nodes))), random.below(nodes)};
    if (random.below(4) == 0) edge.to = 1;
    out[edge.from].push_back(edge.to);
    in[edge.to].push_back(edge.from);
  }
  const Graph arcs = Graph::directed(nodes, edges, {.threads = 3});
  const Graph links = Graph::undirected(nodes, edges, {.threads = 2});
  std::size_t wrong = 0;
  const auto compare = [&](Nodes& expected, std::span<const lode::Node> row) {
    std::ranges::sort(expected);
    wrong += std::ranges::equal(expected, row) ? 0U : 1U;
  };
  for (std::size_t node = 0; node < nodes; ++node) {
    compare(out[node], arcs.neighbors(node));
    compare(in[node], arcs.in_neighbors(node));
    out[node].insert(out[node].end(), in[node].begin(), in[node].end());
    compare(out[node], links.neighbors(node));
  }
  CHECK(wrong == 0);
  CHECK(arcs == Graph::directed(nodes, edges, {.threads = 1}));
}

TEST_CASE("the order of weighted edges does not matter") {
  lode::Random random(1);
  std::vector<lode::WeightedEdge> edges(200'000);
  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(300, 300);
  for (lode::WeightedEdge& edge : edges) {
    edge = {random.below(1 + random.below(300)), random.below(300), random.below(100)};
    sums(edge.from, edge.to) += edge.weight;
  }
  const Graph graph = Graph::directed(300, edges);
  CHECK(test::adjacency_of(graph) == sums);
  random.shuffle(edges);
  CHECK(graph == Graph::directed(300, edges, {.threads = 1}));
}

TEST_CASE("edges come from any range, or from a sparse matrix") {
  const Graph expected = Graph::directed(3, {{0, 1, 2.0}, {2, 1, 5.0}});
  CHECK(Graph::directed(3, std::list<std::tuple<int, long, float>>{{0, 1, 2}, {2, 1, 5}}) ==
        expected);
  CHECK(Graph::directed(3, std::vector<std::pair<int, int>>{{0, 1}}) ==
        Graph::directed(3, {{0, 1}}));
  const Eigen::MatrixXd dense = test::adjacency_of(expected);
  CHECK(Graph::directed(Eigen::SparseMatrix<double>(dense.sparseView())) == expected);
  using ByRow = Eigen::SparseMatrix<float, Eigen::RowMajor>;
  const Eigen::MatrixXf both = (dense + dense.transpose()).cast<float>();
  CHECK(Graph::undirected(ByRow(both.sparseView())) == lode::as_undirected(expected));
  CHECK_ERROR("expected a symmetric matrix",
              Graph::undirected(ByRow(dense.cast<float>().sparseView())));
  CHECK_ERROR("2 x 3", Graph::directed(ByRow(2, 3)));
}

TEST_CASE("R8: bad nodes and weights are refused") {
  CHECK_ERROR("3", Graph::directed(3, {{0, 3}}));
  CHECK_ERROR("a node is -1", Graph::directed(3, {{0, -1}}));
  CHECK_ERROR("weight -1", Graph::undirected(3, {{0, 1, -1.0}}));
  CHECK_ERROR("weight nan", Graph::undirected(3, {{0, 1, std::nan("")}}));
  CHECK_ERROR("node is 3", Graph::directed(3, {{0, 1}}).neighbors(3));
  CHECK_ERROR("nodes is -1", Graph::directed(-1, {{0, 1}}));
}

TEST_CASE("as_undirected pairs opposite arcs, and subgraph renumbers") {
  const Graph arcs = Graph::directed(3, {{0, 1, 2}, {1, 0, 2}, {1, 2, 1}, {2, 1, 3}, {2, 2, 5}});
  CHECK(lode::as_undirected(arcs) ==
        Graph::undirected(3, {{0, 1, 2}, {1, 2, 1}, {1, 2, 3}, {2, 2, 5}}));
  CHECK(lode::subgraph(arcs, {2, 1}) == Graph::directed(2, {{1, 0, 1}, {0, 1, 3}, {0, 0, 5}}));
  CHECK_ERROR("listed twice", lode::subgraph(arcs, {1, 1}));
}

TEST_CASE("graphs save and load") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const Graph graph = test::awkward_graph(seed);
    CHECK(test::loaded<Graph>(test::saved(graph)) == graph);
  }
  CHECK(test::loaded<Graph>(test::saved(Graph())) == Graph());
  CHECK(lode::load<Graph>(test::fixture_path("graph-v1-directed.lode")) ==
        Graph::directed(5, {{0, 1}, {0, 1}, {3, 0}, {2, 2}}));
  CHECK(lode::load<Graph>(test::fixture_path("graph-v1-weighted.lode")) ==
        Graph::undirected(5, {{0, 1, 0.5}, {3, 0, 2.0}, {2, 2, 7.0}}));
}
