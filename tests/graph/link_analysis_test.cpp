#include <lode/graph/erdos_renyi.hpp>
#include <lode/graph/hits.hpp>
#include <lode/graph/pagerank.hpp>
#include <lode/graph/preferential_attachment.hpp>
#include <lode/graph/rmat.hpp>

#include "support/graphs.hpp"
#include "support/test.hpp"

using Eigen::VectorXd;
using lode::Graph;
using test::vector_of;

namespace {

/// Power iteration, until the error is below 1e-14.
VectorXd plain_pagerank(const Graph& graph, double damping, VectorXd restart) {
  restart /= restart.sum();
  VectorXd strengths = 0 * restart;
  const auto for_each_arc = [&](auto visit) {
    graph.for_each_edge([&](lode::WeightedEdge edge) {
      if (edge.weight > 0) visit(edge.from, edge.to, edge.weight);
      if (edge.weight > 0 && !graph.is_directed()) visit(edge.to, edge.from, edge.weight);
    });
  };
  for_each_arc(
      [&](lode::Node from, lode::Node /*to*/, double weight) { strengths[from] += weight; });
  VectorXd scores = restart;
  for (int step = 0; std::pow(damping, step) > 1e-14; ++step) {
    VectorXd next = 0 * scores;
    for_each_arc([&](lode::Node from, lode::Node to, double weight) {
      next[to] += damping * scores[from] * weight / strengths[from];
    });
    scores = next + (1 - next.sum()) * restart;
  }
  return scores;
}

double error_of(const lode::PageRank& rank, const VectorXd& truth) {
  return (vector_of(rank.scores) - truth).lpNorm<1>();
}

VectorXd ones(const Graph& graph) {
  return VectorXd::Ones(static_cast<Eigen::Index>(graph.node_count()));
}

}  // namespace

TEST_CASE("R9: dead ends leak no score") {
  const VectorXd expected{{0.184417, 0.341171, 0.474412}};
  CHECK(error_of(lode::pagerank(Graph::directed(3, {{0, 1}, {1, 2}})), expected) < 2e-6);
  CHECK(error_of(lode::pagerank(Graph::directed(3, {{0, 1, 5}, {1, 2, 1}, {2, 0, 0}})), expected) <
        2e-6);
  CHECK(lode::pagerank(Graph()).scores.empty());
}

TEST_CASE("R10: dead ends restart as the personalization says") {
  CHECK(lode::pagerank(Graph::directed(2, {{0, 1}}), {.personalization = {0, 1}}).scores ==
        std::vector{0.0, 1.0});
}

TEST_CASE("PageRank's residual bounds its error, however early it stops", "[long]") {
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    INFO("seed " << seed);
    const Graph graph = test::awkward_graph(seed, seed % 50 == 0 ? 2000 : 40);
    const double damping = std::array{0.85, 0.0, 0.5, 0.85, 0.99}[seed % 5];
    lode::Random random(seed);
    VectorXd restart = ones(graph);
    VectorXd start = restart;
    for (double& weight : restart.tail(seed % 3 == 0 ? 0 : restart.size() - 1)) {
      weight = random.below(5) == 0 ? 3 : 0;
    }
    for (double& weight : start) weight = random.uniform();
    const VectorXd truth = plain_pagerank(graph, damping, restart);
    for (const int sweeps : {1, 3, 10, 5000}) {
      const lode::PageRank rank =
          lode::pagerank(graph, {damping, restart, seed % 7 == 0 ? start : VectorXd(), sweeps});
      CHECK(error_of(rank, truth) <= rank.convergence.residual + 1e-12);
      CHECK(vector_of(rank.scores).sum() == Approx(1).epsilon(1e-12));
      CHECK(vector_of(rank.scores).minCoeff() >= 0);
      CHECK((rank.convergence.converged || sweeps < 5000));
    }
    CHECK(
        error_of(lode::pagerank_at_dampings(graph, {0.2, damping}, {.personalization = restart})[1],
                 truth) < 1e-9);
  }
}

TEST_CASE("R11, A2: large graphs meet the same tolerance, with the same bits on any threads",
          "[long]") {
  for (const Graph& graph : {lode::rmat(15, 200'000, {.directed = true}), test::grid(200),
                             lode::preferential_attachment(50'000, 3, {.directed = true})}) {
    const lode::PageRank rank = lode::pagerank(graph, {.tolerance = 1e-6, .threads = 1});
    CHECK(rank.convergence.residual <= 1e-6);
    CHECK(error_of(rank, plain_pagerank(graph, 0.85, ones(graph))) <= rank.convergence.residual);
    CHECK((rank.scores == lode::pagerank(graph, {.tolerance = 1e-6, .threads = 3}).scores));
    CHECK(lode::pagerank(graph, {.start = rank.scores, .tolerance = 1e-5}).convergence.iterations <=
          2);
    CHECK((lode::hits(graph, {.max_iterations = 30, .threads = 1}).hubs ==
           lode::hits(graph, {.max_iterations = 30, .threads = 3}).hubs));
  }
}

TEST_CASE("graphs so large that they start in float still reach any tolerance") {
  const Graph graph = lode::rmat(17, 300'000, {.directed = true});
  const VectorXd truth = plain_pagerank(graph, 0.85, ones(graph));
  for (const double tolerance : {1e-6, 3e-7, 1e-7, 1e-12}) {
    const lode::PageRank rank =
        lode::pagerank(graph, {.max_iterations = 200, .tolerance = tolerance});
    CHECK(rank.convergence.converged);
    CHECK(error_of(rank, truth) <= tolerance);
  }
}

TEST_CASE("A7: PageRank says why it stopped, and refuses bad options") {
  const Graph graph = lode::rmat(8, 1000);
  CHECK(lode::pagerank(graph, {.max_iterations = 2}).convergence.reason ==
        lode::StopReason::max_iterations);
  const auto stop = [](const lode::Progress& /*progress*/) { return false; };
  CHECK(lode::pagerank(graph, {.progress = stop}).convergence.reason ==
        lode::StopReason::cancelled);
  CHECK_ERROR("damping is 1", lode::pagerank(graph, {.damping = 1}));
  CHECK_ERROR("personalization has 2", lode::pagerank(graph, {.personalization = {1, 1}}));
  CHECK_ERROR("positive sum", lode::pagerank(graph, {.personalization = std::vector<int>(256)}));
}

TEST_CASE("R12: HITS starts from equal hubs when the top singular value is repeated") {
  const Graph graph =
      Graph::directed(8, {{1, 2}, {1, 3}, {1, 5}, {1, 6}, {2, 1}, {2, 4}, {2, 7}, {3, 1}, {5, 1}});
  CHECK(vector_of(lode::hits(graph).hubs)
            .isApprox(VectorXd{{0, 3, 4, 2, 0, 2, 0, 0}}.normalized(), 1e-9));
  CHECK(lode::hits(lode::erdos_renyi(3, 0)).hubs == std::vector<double>(3));
}

TEST_CASE("HITS is the limit of Kleinberg's steps") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    INFO("seed " << seed);
    const Graph graph = test::awkward_graph(seed);
    const Eigen::MatrixXd arcs = test::adjacency_of(graph);
    Eigen::MatrixXd power = arcs.lazyProduct(arcs.transpose());
    for (int squarings = 0; squarings < 20; ++squarings) {
      power = power.lazyProduct(power).normalized().eval();
    }
    const VectorXd hubs = power.rowwise().sum().normalized();
    const VectorXd authorities = arcs.transpose().lazyProduct(hubs);
    const lode::Hits found = lode::hits(graph);
    CHECK(found.convergence.converged);
    CHECK((vector_of(found.hubs) - hubs).norm() < 1e-6);
    CHECK((vector_of(found.authorities) - authorities.normalized()).norm() < 1e-6);
    CHECK(found.singular_value == Approx(authorities.norm()));
  }
}

TEST_CASE("each damping has a verdict of its own") {
  const auto ranks = lode::pagerank_at_dampings(Graph::directed(3, {{0, 1}, {1, 2}, {2, 1}}),
                                                {0.1, 0.99}, {.max_iterations = 30});
  CHECK(ranks[0].convergence.converged);
  CHECK_FALSE(ranks[1].convergence.converged);
}
