// The Dirichlet problem and HodgeRank, which share a solver.
#include <lode/graph/dirichlet.hpp>
#include <lode/graph/erdos_renyi.hpp>
#include <lode/graph/hodge_rank.hpp>
#include <lode/graph/transform.hpp>

#include "support/graphs.hpp"
#include "support/test.hpp"

using Eigen::VectorXd;
using lode::Graph;
using test::vector_of;

namespace {

std::vector<lode::Comparison> random_matches(std::uint64_t items, std::uint64_t count,
                                             lode::Seed seed) {
  lode::Random random(seed);
  std::vector<lode::Comparison> matches;
  while (matches.size() < count) {
    const std::uint64_t first = random.below(items);
    matches.emplace_back(first, (first + 1 + random.below(items - 1)) % items, random.normal(),
                         0.1 + 5 * random.uniform());
  }
  return matches;
}

/// The part of `flow` along the columns, by Gram and Schmidt.
VectorXd projection(const VectorXd& flow, const std::vector<VectorXd>& columns) {
  std::vector<VectorXd> basis;
  VectorXd along = 0 * flow;
  for (VectorXd column : columns) {
    for (const VectorXd& earlier : basis) column -= earlier.dot(column) * earlier;
    if (column.norm() < 1e-8) continue;
    basis.push_back(column.normalized());
    along += basis.back().dot(flow) * basis.back();
  }
  return along;
}

}  // namespace

TEST_CASE("the Dirichlet solution meets Poisson's equation at every free node") {
  for (std::uint64_t seed = 1; seed < 400; seed += 2) {
    INFO("seed " << seed);
    const Graph graph = test::awkward_graph(seed, 60);
    const Eigen::MatrixXd weights = test::adjacency_of(graph);
    const auto laplacian = [&](const VectorXd& f) -> VectorXd {
      return weights.rowwise().sum().cwiseProduct(f) - weights.lazyProduct(f);
    };
    lode::Random random(seed);
    VectorXd truth(weights.rows());
    for (double& value : truth) value = random.normal();
    std::vector<int> fixed;
    for (int node = 0; node < truth.size(); ++node) {
      if (random.below(5) == 0) fixed.push_back(node);
    }
    VectorXd source = laplacian(truth);
    source = (source.array().abs() < 1e-13).select(0, source);
    const lode::DirichletSolution found =
        lode::solve_dirichlet(graph, fixed, truth(std::span(fixed)), {.source = source});
    CHECK(found.convergence.converged);
    VectorXd error = vector_of(found.values) - truth;
    CHECK(laplacian(error).norm() < 1e-7);
    CHECK(vector_of(found.values)(std::span(found.floating)).sum() == Approx(0).margin(1e-9));
    error(std::span(found.floating)).setZero();
    CHECK(error.norm() < 1e-7);
  }
}

TEST_CASE("a large grid between two plates has a linear potential, in few iterations", "[long]") {
  constexpr int side = 200;
  std::vector<int> plates;
  std::vector<double> volts;
  for (int i = 0; i < 2 * side; ++i) {
    plates.push_back(i / 2 * side + i % 2 * (side - 1));
    volts.push_back(i % 2 * (side - 1));
  }
  const auto found = lode::solve_dirichlet(test::grid(side), plates, volts, {.threads = 3});
  const VectorXd expected = VectorXd::LinSpaced(side, 0, side - 1).replicate(side, 1);
  CHECK((vector_of(found.values) - expected).cwiseAbs().maxCoeff() < 1e-5);
  CHECK(found.convergence.iterations < 150);
  CHECK((found.values ==
         lode::solve_dirichlet(test::grid(side), plates, volts, {.threads = 1}).values));
}

TEST_CASE("labels propagate as the gambler's ruin says") {
  const Graph path = Graph::undirected(5, {{0, 1}, {1, 2}, {2, 3}});
  const lode::PropagatedLabels found = lode::propagate_labels(path, {0, 3}, {9, 4});
  CHECK(found.labels == std::vector{9, 9, 4, 4, -1});
  CHECK(found.classes == std::vector{4, 9});
  CHECK(found.probabilities(1, 0) == Approx(1.0 / 3));
}

TEST_CASE("a Dirichlet problem with no solution is refused") {
  const Graph pairs = Graph::undirected(4, {{0, 1}, {2, 3}});
  CHECK_ERROR("no solution", lode::solve_dirichlet(pairs, {0}, {1}, {.source = {0, 0, 1, 0}}));
  CHECK_ERROR("listed twice", lode::solve_dirichlet(pairs, {0, 0}, {1, 2}));
  CHECK_ERROR("directed", lode::solve_dirichlet(Graph::directed(2, {{0, 1}}), {0}, {1}));
}

TEST_CASE("D5: scores have mean 0 in each component") {
  const lode::HodgeRanking ranking = lode::hodge_rank(5, {{0, 1, 2}, {3, 2, 10}});
  CHECK(vector_of(ranking.scores).isApprox(VectorXd{{1, -1, -5, 5, 0}}));
  CHECK(ranking.components.labels == std::vector{0, 0, 1, 1, 2});
}

TEST_CASE("D6: a triangle is all curl, a square all harmonic, and a path all gradient") {
  const lode::HodgeRanking triangle = lode::hodge_rank(3, {{0, 2}, {2, 1}, {1, 0}});
  CHECK(vector_of(triangle.scores).norm() < 1e-12);
  CHECK(triangle.curl_share == Approx(1));
  CHECK(triangle.triangles.at(0).items == std::array<lode::Node, 3>{0, 2, 1});
  CHECK(triangle.triangles.at(0).sum == 3);

  const lode::HodgeRanking square = lode::hodge_rank(4, {{0, 1}, {1, 2}, {2, 3}, {3, 0}});
  CHECK(vector_of(square.scores).norm() < 1e-12);
  CHECK(square.harmonic_share == Approx(1));

  const lode::HodgeRanking path = lode::hodge_rank(3, {{0, 1, 1}, {1, 2, 2}});
  CHECK(vector_of(path.scores).isApprox(VectorXd{{4, 1, -5}} / 3));
  CHECK(path.gradient_share == Approx(1));
}

TEST_CASE("D7: repeated pairs combine, and the parts are the weighted projections of the flow") {
  const lode::PairFlow pair = lode::hodge_rank(2, {{0, 1, 4, 3}, {1, 0, 8, 1}}).pairs.at(0);
  CHECK(static_cast<const lode::Comparison&>(pair) == lode::Comparison{0, 1, 1, 4});

  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    INFO("seed " << seed);
    const auto items = static_cast<lode::Node>(2 + seed % 15);
    const lode::HodgeRanking ranking =
        lode::hodge_rank(items, random_matches(items, 1 + seed, seed));
    // With flows scaled by the roots of the weights, the inner product is the usual one.
    const Eigen::Index count = std::ssize(ranking.pairs);
    Eigen::MatrixXd parts(count, 4);
    Eigen::MatrixXi numbers = Eigen::MatrixXi::Constant(items, items, -1);
    VectorXd roots(count);
    std::vector<VectorXd> gradients(items, VectorXd::Zero(count));
    for (int e = 0; const lode::PairFlow& flow : ranking.pairs) {
      roots[e] = gradients[flow.first][e] = std::sqrt(flow.weight);
      gradients[flow.second][e] = -roots[e];
      parts.row(e) =
          roots[e] * Eigen::RowVector4d(flow.margin, flow.gradient, flow.curl, flow.harmonic);
      numbers(flow.first, flow.second) = e++;
    }
    std::vector<VectorXd> curls;
    double worst = 0;
    for (const lode::PairFlow& flow : ranking.pairs) {
      for (lode::Node third = flow.second; third < items; ++third) {
        const std::array sides{numbers(flow.first, flow.second), numbers(flow.second, third),
                               numbers(flow.first, third)};
        if (std::ranges::min(sides) < 0) continue;
        curls.emplace_back(VectorXd::Zero(count))(sides) =
            Eigen::Vector3d(1, 1, -1).cwiseQuotient(roots(sides));
        worst = std::max(worst, std::abs(curls.back().dot(parts.col(0))));
      }
    }
    CHECK((parts.col(1) - projection(parts.col(0), gradients)).norm() < 1e-7);
    CHECK((parts.col(2) - projection(parts.col(0), curls)).norm() < 1e-7);
    CHECK((parts.col(0) - parts.rightCols(3).rowwise().sum()).norm() < 1e-12);
    CHECK(ranking.gradient_share + ranking.curl_share + ranking.harmonic_share == Approx(1));
    CHECK((ranking.triangles.empty() ? 0 : ranking.triangles[0].sum) == Approx(worst));
  }
}

TEST_CASE("A2: HodgeRank has the same bits on any number of threads", "[long]") {
  const auto matches = random_matches(600, 40'000, 1);
  const lode::HodgeRanking one = lode::hodge_rank(600, matches, {.threads = 1});
  const lode::HodgeRanking three = lode::hodge_rank(600, matches, {.threads = 3});
  CHECK(one.convergence.converged);
  CHECK((one.scores == three.scores && one.curl_share == three.curl_share));
}

TEST_CASE("ratings count only as differences within a rater") {
  const lode::HodgeRanking ranking =
      lode::hodge_rank_ratings(3, {{0, 0, 2}, {0, 1, 1}, {1, 1, 9}, {1, 2, 6}, {1, 2, 8}});
  CHECK(vector_of(ranking.scores).isApprox(VectorXd{{4, 1, -5}} / 3));
}

TEST_CASE("bad comparisons are refused") {
  CHECK_ERROR("two different items", lode::hodge_rank(2, {{1, 1}}));
  CHECK_ERROR("items 0 and 2", lode::hodge_rank(2, {{0, 2}}));
  CHECK_ERROR("nan", lode::hodge_rank(2, {{0, 1, std::nan("")}}));
  CHECK_ERROR("-1", lode::hodge_rank(2, {{0, 1, 1, -1}}));
}

TEST_CASE("labels that had no time to spread are not reported as converged") {
  const Graph graph = lode::erdos_renyi(60, 0.2, {.seed = 1});
  CHECK_FALSE(
      lode::propagate_labels(graph, {0, 1}, {0, 1}, {.max_iterations = 0}).convergence.converged);
}

TEST_CASE("iterating past the limit of rounding leaves a HodgeRank as it was") {
  lode::Random random(1);
  for (int round = 0; round < 100; ++round) {
    CAPTURE(round);
    const int items = 3 + round % 12;
    std::vector<lode::Comparison> matches;
    for (int i = 0; i < items; ++i) {
      for (int j = 0; j < i; ++j) {
        if (j + 1 == i || random.below(2) == 0) matches.emplace_back(i, j, random.normal());
      }
    }
    const auto usual = lode::hodge_rank(items, matches);
    const auto endless = lode::hodge_rank(items, matches, {.max_iterations = 300, .tolerance = 0});
    CHECK(endless.scores[0] == Approx(usual.scores[0]).margin(1e-7));
    CHECK(endless.curl_share == Approx(usual.curl_share).margin(1e-7));
  }
}
