#include "support/awkward.hpp"

#include <lode/graph.hpp>

using test::as_row;
using test::drive;
using test::Table;

namespace {

/// Entry (i, j) joins node i to the j-th after it, round a ring.
template <class Link>
std::vector<Link> ring_links(const Table& x) {
  std::vector<Link> links;
  for (Eigen::Index i = 0; i < x.rows(); ++i) {
    for (Eigen::Index j = 0; j < x.cols(); ++j)
      links.push_back({i, (i + j + 1) % x.rows(), x(i, j)});
  }
  return links;
}

lode::Graph arcs_of(const Table& x) {
  return lode::Graph::directed(x.rows(), ring_links<lode::WeightedEdge>(x));
}
lode::Graph edges_of(const Table& x) {
  return lode::Graph::undirected(x.rows(), ring_links<lode::WeightedEdge>(x));
}

}  // namespace

TEST_CASE("awkward weights: rankings, flows and potentials") {
  drive("PageRank", [](const Table& x, double) {
    const Table scores = as_row(lode::pagerank(arcs_of(x)).scores);
    CHECK(scores.sum() == Approx(x.rows() > 0 ? 1 : 0));
    return scores;
  });
  drive("HITS", [](const Table& x, double) { return as_row(lode::hits(arcs_of(x)).authorities); });
  drive("HodgeRank", [](const Table& x, double unit) {
    const auto ranking = lode::hodge_rank(x.rows(), ring_links<lode::Comparison>(x));
    CHECK(ranking.gradient_share + ranking.curl_share + ranking.harmonic_share == Approx(1));
    return as_row(ranking.scores, unit);
  });
  drive("maximum flow", [](const Table& x, double unit) {
    return as_row(lode::maximum_flow(arcs_of(x), 0, x.rows() / 2).flows, unit);
  });
  drive("Dirichlet", [](const Table& x, double) {
    const Table values = as_row(lode::solve_dirichlet(edges_of(x), {0, 9}, {0.0, 1.0}).values);
    CHECK((values.minCoeff() > -1e-6 && values.maxCoeff() < 1 + 1e-6));
    return values;
  });
  drive("label propagation", [](const Table& x, double) {
    return lode::propagate_labels(edges_of(x), {0, 9}, {0, 1}).probabilities;
  });
}

TEST_CASE("awkward weights: communities and measures") {
  for (const auto graph_of : {arcs_of, edges_of}) {
    drive("Leiden", [&](const Table& x, double) {
      return as_row(std::array{lode::leiden(graph_of(x)).modularity});
    });
    drive("greedy", [&](const Table& x, double) {
      return as_row(std::array{lode::greedy_modularity(graph_of(x)).modularity});
    });
    drive("bisection", [&](const Table& x, double) {
      return as_row(std::array{lode::spectral_bisection(graph_of(x)).modularity});
    });
    drive("walks",
          [&](const Table& x, double) { return as_row(lode::random_walks(graph_of(x), {0})); });
    drive("measures", [&](const Table& x, double) {
      const lode::Graph graph = graph_of(x);
      CHECK(lode::strong_components(graph).count() == lode::connected_components(graph).count());
      return as_row(
          std::array{lode::triangles(graph).mean_clustering, lode::separation(graph).mean.value});
    });
  }
}

TEST_CASE("threads may share a graph") {
  const lode::Graph graph = lode::preferential_attachment(500, 3);
  CHECK(test::is_safe_to_share([&] { return as_row(lode::pagerank(graph).scores); }));
  CHECK(test::is_safe_to_share([&] { return as_row(lode::leiden(graph).labels); }));
}
