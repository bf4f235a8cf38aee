#include <lode/graph/configuration_model.hpp>
#include <lode/graph/degrees.hpp>
#include <lode/graph/erdos_renyi.hpp>
#include <lode/graph/preferential_attachment.hpp>
#include <lode/graph/rmat.hpp>
#include <lode/graph/triangles.hpp>
#include <lode/graph/watts_strogatz.hpp>

#include "support/graphs.hpp"
#include "support/test.hpp"

#include <functional>
#include <map>

using Eigen::MatrixXd;
using lode::Graph;
using Model = std::function<Graph(int seed)>;

namespace {

/// The worst gap between a pair's mean count and its expectation, in standard errors.
double worst_pair(const MatrixXd& expected, const Model& model) {
  constexpr int trials = 4000;
  Eigen::ArrayXXd sums = Eigen::ArrayXXd::Zero(expected.rows(), expected.cols());
  Eigen::ArrayXXd squares = sums;
  for (int seed = 0; seed < trials; ++seed) {
    const Eigen::ArrayXXd gap = test::adjacency_of(model(seed)) - expected;
    sums += gap;
    squares += gap.square();
  }
  return (sums.abs() / (squares + 1e-9).sqrt()).maxCoeff();
}

MatrixXd off_diagonal(int nodes, double value) {
  return value * (MatrixXd::Ones(nodes, nodes) - MatrixXd::Identity(nodes, nodes));
}

bool is_simple(const Graph& graph) {
  for (std::size_t node = 0; node < graph.node_count(); ++node) {
    const auto row = graph.neighbors(node);
    if (graph.has_edge(node, node) || std::ranges::adjacent_find(row) != row.end()) return false;
  }
  return true;
}

}  // namespace

TEST_CASE("R2: G(n, p) and G(n, m) join every pair equally often") {
  const bool directed = GENERATE(false, true);
  for (const auto& [n, p] : {std::pair(4, 0.2), {7, 0.03}, {6, 0.9}}) {
    CHECK(worst_pair(off_diagonal(n, p), [&, nodes = n, chance = p](int seed) {
            return lode::erdos_renyi(nodes, chance, {.directed = directed, .seed = seed});
          }) < 4.5);
  }
  CHECK(worst_pair(off_diagonal(9, directed ? 3.0 / 72 : 3.0 / 36), [&](int seed) {
          return lode::erdos_renyi_edges(9, 3, {.directed = directed, .seed = seed});
        }) < 4.5);
}

TEST_CASE("the block model joins each pair as its blocks say") {
  const bool directed = GENERATE(false, true);
  const MatrixXd chances{{0.7, 0.5, directed ? 0.0 : 0.1}, {0.5, 0.5, 0.5}, {0.1, 0.5, 1}};
  const std::array blocks{0, 0, 0, 2, 2};
  MatrixXd expected = chances(blocks, blocks);
  expected.diagonal().setZero();
  CHECK(worst_pair(expected, [&](int seed) {
          return lode::stochastic_block_model({3, 0, 2}, chances,
                                              {.directed = directed, .seed = seed});
        }) < 4.5);
  CHECK_ERROR("symmetric", lode::stochastic_block_model({1, 1}, MatrixXd{{0, 1}, {0, 0}}));
  CHECK_ERROR("2 blocks", lode::stochastic_block_model({1, 1}, chances));
}

TEST_CASE("a large G(n, p) has Poisson degrees, and G(n, m) has m edges") {
  constexpr double nodes = 200'000;
  for (const Graph& graph :
       {lode::erdos_renyi(200'000, 4 / nodes), lode::erdos_renyi_edges(200'000, 400'000)}) {
    CHECK(is_simple(graph));
    const std::vector<std::size_t> counts = lode::degree_distribution(graph);
    double expected = nodes * std::exp(-4.0);
    for (std::size_t degree = 0; degree < 14; expected *= 4 / static_cast<double>(++degree)) {
      CHECK(static_cast<double>(counts[degree]) ==
            Approx(expected).margin(5 * std::sqrt(expected)));
    }
  }
  for (const std::size_t edges : {0U, 1U, 200'000U, 499'500U}) {
    CHECK(lode::erdos_renyi_edges(1000, edges).edge_count() == edges);
  }
}

TEST_CASE("R3: extreme probabilities work, and impossible ones are refused") {
  CHECK(lode::erdos_renyi(1'000'000, 0).edge_count() == 0);
  CHECK(lode::erdos_renyi(1'000'000, 1e-18).edge_count() == 0);
  CHECK(test::adjacency_of(lode::erdos_renyi(9, 1)) == off_diagonal(9, 1));
  CHECK(lode::erdos_renyi(0, 0.5).node_count() == 0);
  CHECK(lode::erdos_renyi(1, 1, {.directed = true}).edge_count() == 0);
  // There are 5e11 pairs, so the last nodes are reached only with 64-bit indices.
  const std::vector<std::size_t> degrees = lode::degrees(lode::erdos_renyi(1'000'000, 1e-7));
  CHECK(std::accumulate(degrees.end() - 100'000, degrees.end(), 0.0) == Approx(10'000).margin(500));
  CHECK_ERROR("probability is -0.1", lode::erdos_renyi(10, -0.1));
  CHECK_ERROR("probability is 5", lode::erdos_renyi(10, 5));
  CHECK_ERROR("edges is 46", lode::erdos_renyi_edges(10, 46));
  CHECK_ERROR("memory", lode::erdos_renyi(100'000'000, 0.5));
}

TEST_CASE("preferential attachment chooses by degree, and follows its degree law") {
  // Node 2 joins 0 or 1, which then has half of all the degrees.
  const MatrixXd lower{{0, 0, 0, 0}, {1, 0, 0, 0}, {0.5, 0.5, 0, 0}, {0.375, 0.375, 0.25, 0}};
  CHECK(worst_pair(lower, [](int seed) {
          return lode::preferential_attachment(4, 1, {.directed = true, .seed = seed});
        }) < 4.5);

  constexpr double m = 3;
  const Graph graph = lode::preferential_attachment(200'000, 3);
  CHECK(is_simple(graph));
  CHECK(graph.edge_count() == std::size_t{3} * (200'000 - 3));
  const std::vector<std::size_t> counts = lode::degree_distribution(graph);
  for (std::size_t degree = 3; degree < 30; ++degree) {
    const auto k = static_cast<double>(degree);
    const double expected = 200'000 * 2 * m * (m + 1) / (k * (k + 1) * (k + 2));
    CHECK(static_cast<double>(counts[degree]) == Approx(expected).margin(5 * std::sqrt(expected)));
  }
  CHECK(lode::fit_power_law(lode::degrees(graph)).exponent == Approx(2.95).margin(0.15));
  CHECK_ERROR("edges_per_node is 5", lode::preferential_attachment(5, 5));
}

TEST_CASE("the configuration model pairs half-edges uniformly") {
  const Eigen::VectorXd stubs{{3, 2, 2, 0, 1}};
  const MatrixXd expected = (stubs * stubs.transpose() - MatrixXd(stubs.asDiagonal())) / 7;
  CHECK(worst_pair(expected, [](int seed) {
          return lode::configuration_model({3, 2, 2, 0, 1}, {.seed = seed});
        }) < 4.5);
}

TEST_CASE("each of the 70 simple graphs with six nodes of degree 2 is about as likely") {
  std::map<std::string, double> counts;
  for (int seed = 0; seed < 7000; ++seed) {
    ++counts[test::saved(
        lode::configuration_model({2, 2, 2, 2, 2, 2}, {lode::Pairing::simple, seed}))];
  }
  double chi_squared = 0;
  for (const auto& [graph, count] : counts) chi_squared += (count - 100) * (count - 100) / 100;
  CHECK(counts.size() == 70);
  CHECK(chi_squared < 120);
}

TEST_CASE("R4: given degrees are met exactly, or refused at once") {
  for (const Graph& original :
       {lode::rmat(12, 100'000), lode::erdos_renyi(40, 0.95), lode::erdos_renyi(9, 1)}) {
    const std::vector<std::size_t> degrees = lode::degrees(original);
    CHECK(lode::degrees(lode::configuration_model(degrees)) == degrees);
    const Graph simple = lode::configuration_model(degrees, {lode::Pairing::simple});
    CHECK((is_simple(simple) && lode::degrees(simple) == degrees));
    const Graph erased = lode::configuration_model(degrees, {lode::Pairing::erased});
    CHECK((is_simple(erased) && erased.edge_count() < original.edge_count()));
  }
  CHECK_ERROR("even sum", lode::configuration_model({1, 1, 1}));
  CHECK_ERROR("a degree is -2", lode::configuration_model({-2, 2}));
  CHECK_ERROR("simple graph", lode::configuration_model({3, 3, 1, 1}, {lode::Pairing::simple}));
}

TEST_CASE("Watts-Strogatz loses clustering as the cube of the edges kept") {
  for (const double rewiring : {0.0, 0.1, 0.5, 1.0}) {
    const Graph graph = lode::watts_strogatz(20'000, 10, rewiring);
    CHECK((is_simple(graph) && graph.edge_count() == 100'000));
    CHECK(lode::triangles(graph).transitivity ==
          Approx(2.0 / 3 * std::pow(1 - rewiring, 3)).margin(0.012));
  }
  CHECK(lode::watts_strogatz(7, 6, 1) == lode::erdos_renyi(7, 1));
  CHECK(is_simple(lode::watts_strogatz(8, 6, 1)));
  CHECK_ERROR("even", lode::watts_strogatz(10, 3, 0.1));
}

TEST_CASE("R-MAT draws each pair with the product of its quadrants") {
  const MatrixXd quadrants{{0.4, 0.3}, {0.2, 0.1}};
  const MatrixXd counts = test::adjacency_of(lode::rmat(
      6, 400'000,
      {.a = 0.4, .b = 0.3, .c = 0.2, .directed = true, .simple = false, .shuffle = false}));
  double worst = 0;
  for (int cell = 0; cell < 64 * 64; ++cell) {
    double expected = 400'000;
    for (int bit = 1; bit < 64; bit *= 2) {
      expected *= quadrants(cell / 64 / bit % 2, cell / bit % 2);
    }
    worst = std::max(worst,
                     std::abs(counts(cell / 64, cell % 64) - expected) / std::sqrt(expected + 2));
  }
  CHECK(worst < 5);
  CHECK(is_simple(lode::rmat(8, 5000)));
  CHECK_ERROR("a + b + c", lode::rmat(4, 10, {.a = 0.9}));
}

TEST_CASE("A2: a seed gives one graph on any number of threads, and another seed another",
          "[long]") {
  using Maker = std::function<Graph(int seed, int threads)>;
  const std::vector<int> degrees(40'000, 10);
  const std::vector<Maker> makers{
      [](int seed, int threads) { return lode::erdos_renyi(50'000, 2e-4, {true, seed, threads}); },
      [](int seed, int threads) {
        return lode::erdos_renyi_edges(50'000, 300'000, {false, seed, threads});
      },
      [](int seed, int threads) {
        return lode::preferential_attachment(50'000, 5, {false, seed, threads});
      },
      [](int seed, int threads) {
        return lode::watts_strogatz(50'000, 8, 0.2, {false, seed, threads});
      },
      [](int seed, int threads) {
        return lode::rmat(15, 300'000, {.seed = seed, .threads = threads});
      },
      [&](int seed, int threads) {
        return lode::configuration_model(degrees, {lode::Pairing::simple, seed, threads});
      }};
  for (const Maker& make : makers) {
    const Graph graph = make(1, 1);
    CHECK(graph == make(1, 3));
    CHECK(graph != make(2, 1));
  }
}
