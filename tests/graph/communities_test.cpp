#include <lode/graph/components.hpp>
#include <lode/graph/erdos_renyi.hpp>
#include <lode/graph/greedy_modularity.hpp>
#include <lode/graph/leiden.hpp>
#include <lode/graph/rmat.hpp>
#include <lode/graph/spectral_bisection.hpp>
#include <lode/graph/transform.hpp>

#include "support/graphs.hpp"
#include "support/test.hpp"

using Eigen::MatrixXd;
using lode::Graph;

namespace {

/// Modularity is the sum of the entries inside communities.
MatrixXd modularity_matrix(const Graph& graph, const lode::ModularityOptions& options) {
  MatrixXd shares = test::adjacency_of(graph);
  if (shares.sum() == 0) return shares;
  shares /= shares.sum();
  MatrixXd expected = shares.rowwise().sum() * shares.colwise().sum();
  if (options.null_model == lode::NullModel::erdos_renyi) {
    expected.setOnes().diagonal().setZero();
    expected /= std::max(1.0, expected.sum());
  }
  return shares - options.resolution * expected;
}

/// The matrix, summed over each pair of groups.
MatrixXd between_groups(const MatrixXd& matrix, const lode::Partition& groups) {
  MatrixXd sums = MatrixXd::Zero(std::ssize(groups.sizes), std::ssize(groups.sizes));
  for (Eigen::Index i = 0; i < matrix.rows(); ++i) {
    for (Eigen::Index j = 0; j < matrix.cols(); ++j) {
      sums(groups.labels.begin()[i], groups.labels.begin()[j]) += matrix(i, j);
    }
  }
  return sums;
}

bool all_connected(const Graph& graph, const lode::Partition& groups) {
  std::vector<lode::Edge> inside;
  graph.for_each_edge([&](lode::WeightedEdge edge) {
    if (edge.weight > 0 && groups.labels[edge.from] == groups.labels[edge.to]) {
      inside.emplace_back(edge.from, edge.to);
    }
  });
  return lode::connected_components(Graph::undirected(graph.node_count(), inside)) == groups;
}

lode::ModularityOptions options_for(std::uint64_t seed) {
  return {std::array{1.0, 0.3, 2.5, 1.0, 0.0}[seed % 5],
          seed % 3 == 0 ? lode::NullModel::erdos_renyi : lode::NullModel::configuration};
}

Graph planted(int blocks, int size, bool directed) {
  MatrixXd chances = MatrixXd::Constant(blocks, blocks, 2.0 / (blocks * size));
  chances.diagonal().setConstant(20.0 / size);
  return lode::stochastic_block_model(std::vector<int>(static_cast<std::size_t>(blocks), size),
                                      chances, {.directed = directed});
}

}  // namespace

TEST_CASE("R5: a loop adds 2 to a degree") {
  std::vector<lode::Edge> edges{{0, 1}, {1, 2}, {0, 2}, {2, 3}, {3, 4}, {4, 5}, {3, 5}};
  CHECK(lode::modularity(Graph::undirected(6, edges), {0, 0, 0, 1, 1, 1}) == Approx(5.0 / 14));
  CHECK(lode::modularity(Graph::undirected(6, edges), {0, 1, 2, 3, 4, 5}) == Approx(-17.0 / 98));
  edges.emplace_back(0, 0);
  const Graph looped = Graph::undirected(6, edges);
  CHECK(lode::modularity(looped, {-7, -7, -7, 99, 99, 99}) == Approx(47.0 / 128));
  CHECK(lode::leiden(looped).modularity == Approx(47.0 / 128));
  CHECK_ERROR("labels has 2 entries", lode::modularity(looped, {0, 1}));
  CHECK_ERROR("resolution is -1", lode::leiden(looped, {.resolution = -1}));
}

TEST_CASE("R6: with no edges, modularity is 0 and each node is a community") {
  for (const int nodes : {0, 1, 4}) {
    const Graph graph = lode::erdos_renyi(nodes, 0);
    for (const lode::Communities& found :
         std::vector<lode::Communities>{lode::leiden(graph), lode::greedy_modularity(graph),
                                        lode::spectral_bisection(graph)}) {
      CHECK(std::ssize(found.sizes) == nodes);
      CHECK(found.modularity == 0);
      CHECK(lode::modularity(graph, found.labels) == 0);
    }
  }
}

TEST_CASE("R7, R8: communities are connected, and every level has the modularity that it reports",
          "[long]") {
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    INFO("seed " << seed);
    const Graph graph = test::awkward_graph(seed);
    const auto [resolution, null_model] = options_for(seed);
    const MatrixXd matrix = modularity_matrix(graph, options_for(seed));
    const auto check = [&](const lode::Communities& level) {
      CHECK(level.modularity == Approx(between_groups(matrix, level).trace()).margin(1e-12));
    };
    const lode::LeidenCommunities leiden = lode::leiden(graph, {resolution, null_model});
    CHECK(lode::modularity(graph, leiden.labels, options_for(seed)) ==
          Approx(leiden.modularity).margin(1e-12));
    for (std::size_t i = 0; i < leiden.level_count(); ++i) {
      check(leiden.level(i));
      CHECK(all_connected(graph, leiden.level(i)));
    }
    for (const lode::CommunityTree& tree :
         {lode::greedy_modularity(graph, options_for(seed)),
          lode::spectral_bisection(graph, {resolution, null_model, graph.node_count()})}) {
      check(tree);
      CHECK(all_connected(graph, tree));
      for (std::size_t count = 1; count <= graph.node_count(); count += 1 + count / 3) {
        CHECK(tree.cut(count).count() == count);
        check(tree.cut(count));
      }
    }
  }
}

TEST_CASE("each greedy merge up to the chosen level is the best there is") {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const Graph graph = test::awkward_graph(seed);
    const MatrixXd matrix = modularity_matrix(graph, options_for(seed));
    const lode::CommunityTree tree = lode::greedy_modularity(graph, options_for(seed));
    for (std::size_t count = graph.node_count(); count >= std::max<std::size_t>(2, tree.count());
         --count) {
      const MatrixXd sums = between_groups(matrix, tree.cut(count));
      MatrixXd gains = sums + sums.transpose();
      gains.diagonal().setZero();
      const double made = count == tree.count() ? 0 : tree.cut(count - 1).modularity - sums.trace();
      CHECK(made == Approx(gains.maxCoeff()).margin(1e-12));
    }
  }
}

TEST_CASE("planted blocks are recovered") {
  const bool directed = GENERATE(false, true);
  const auto finds_blocks = [](const lode::Partition& found, int size) {
    return std::ranges::equal(found.labels,
                              std::views::iota(0, static_cast<int>(found.labels.size())), {}, {},
                              [=](int node) { return node / size; });
  };
  CHECK(finds_blocks(lode::leiden(planted(100, 200, directed)), 200));
  CHECK(finds_blocks(lode::spectral_bisection(planted(6, 100, directed)), 100));
  CHECK(finds_blocks(lode::greedy_modularity(planted(6, 20, directed)), 20));
}

TEST_CASE("A2: communities do not depend on the threads", "[long]") {
  const Graph graph = lode::rmat(15, 200'000, {.directed = GENERATE(false, true)});
  const lode::LeidenCommunities found = lode::leiden(graph, {.threads = 1});
  CHECK((found == lode::leiden(graph, {.threads = 3})));
  CHECK(all_connected(graph, found));
  CHECK(found.modularity == Approx(lode::modularity(graph, found.labels)));
  const Graph blocks = planted(4, 5000, graph.is_directed());
  CHECK((lode::spectral_bisection(blocks, {.threads = 1}) ==
         lode::spectral_bisection(blocks, {.threads = 3})));
}

TEST_CASE("the hasty sweeps of a large graph still find its blocks, on any threads", "[long]") {
  constexpr std::uint32_t nodes = 60'000;
  constexpr std::uint64_t block = 200;
  lode::Random random(1);
  std::vector<lode::Edge> edges;
  std::vector<int> truth;
  for (std::uint32_t node = 0; node < nodes; ++node) {
    truth.push_back(static_cast<int>(node / block));
    for (int i = 0; i < 8; ++i)
      edges.emplace_back(node, node / block * block + random.below(block));
    for (int i = 0; i < 2; ++i) edges.emplace_back(node, random.below(nodes));
  }
  const Graph graph = Graph::undirected(nodes, edges);
  const lode::LeidenCommunities found = lode::leiden(graph, {.threads = 1});
  CHECK((found == lode::leiden(graph, {.threads = 3})));
  CHECK(all_connected(graph, found));
  CHECK(lode::modularity(graph, found.labels) >=
        lode::modularity(graph, truth) - lode::LeidenOptions().tolerance);
}

TEST_CASE("a million arcs among a few nodes give the communities of their totals") {
  const Graph graph = planted(3, 21, false);
  std::vector<lode::Edge> edges;
  while (edges.size() < 600'000) {
    graph.for_each_edge([&](lode::WeightedEdge edge) { edges.emplace_back(edge.from, edge.to); });
  }
  CHECK(lode::leiden(Graph::undirected(graph.node_count(), edges), {.restarts = 1}).labels ==
        lode::leiden(graph, {.restarts = 1}).labels);
}

TEST_CASE("scaling the weights changes no community") {
  const Graph graph = planted(5, 30, false);
  for (const double scale : {0x1p-300, 0x1p300}) {
    std::vector<lode::WeightedEdge> edges;
    graph.for_each_edge(
        [&](lode::WeightedEdge edge) { edges.emplace_back(edge.from, edge.to, scale); });
    const Graph scaled = Graph::undirected(graph.node_count(), edges);
    CHECK(lode::leiden(scaled) == lode::leiden(graph));
    CHECK(lode::greedy_modularity(scaled) == lode::greedy_modularity(graph));
    CHECK(lode::spectral_bisection(scaled).labels == lode::spectral_bisection(graph).labels);
  }
}

TEST_CASE("cancelling Leiden stops its restarts too") {
  int calls = 0;
  const auto found = lode::leiden(lode::erdos_renyi(60, 0.1, {.seed = 1}),
                                  {.restarts = 5, .progress = [&](const lode::Progress& at) {
                                     return ++calls, at.restart == 0;
                                   }});
  CHECK(calls <= 3);
  CHECK(found.convergence.reason == lode::StopReason::cancelled);
  CHECK_ERROR("group is 60", found.members(60));
}
