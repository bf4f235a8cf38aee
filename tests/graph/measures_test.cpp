#include <lode/graph/components.hpp>
#include <lode/graph/degrees.hpp>
#include <lode/graph/distances.hpp>
#include <lode/graph/erdos_renyi.hpp>
#include <lode/graph/random_walks.hpp>
#include <lode/graph/rmat.hpp>
#include <lode/graph/triangles.hpp>

#include "support/graphs.hpp"
#include "support/test.hpp"

using lode::Graph;

namespace {

std::vector<int> plain_search(const Graph& graph, std::size_t source) {
  std::vector<int> steps(graph.node_count(), -1);
  std::vector<std::size_t> queue{source};
  steps[source] = 0;
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (const lode::Node next : graph.neighbors(queue[i])) {
      if (steps[next] >= 0) continue;
      steps[next] = steps[queue[i]] + 1;
      queue.push_back(next);
    }
  }
  return steps;
}

std::vector<std::vector<int>> all_distances(const Graph& graph) {
  std::vector<std::vector<int>> all(graph.node_count());
  for (std::size_t node = 0; node < all.size(); ++node) all[node] = plain_search(graph, node);
  return all;
}

/// Whether nodes share a group just when each reaches the other.
bool groups_mutual_reach(const lode::Partition& groups, const Graph& graph) {
  const auto steps = all_distances(graph);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if ((groups.labels[i] == groups.labels[j]) != (steps[i][j] >= 0 && steps[j][i] >= 0)) {
        return false;
      }
    }
  }
  return std::ranges::is_sorted(groups.sizes, std::greater{}) &&
         groups.members(0).size() == groups.sizes[0];
}

}  // namespace

TEST_CASE("components, distances and diameters equal those of plain searches", "[long]") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    INFO("seed " << seed);
    const Graph graph = test::awkward_graph(seed, seed < 280 ? 40 : 900);
    CHECK(groups_mutual_reach(lode::strong_components(graph), graph));
    CHECK(groups_mutual_reach(lode::connected_components(graph), lode::as_undirected(graph)));
    const auto steps = all_distances(graph);
    CHECK(lode::distances_from(graph, 0) == steps[0]);
    std::vector<std::uint64_t> pairs{0};
    double count = 0;
    double sum = 0;
    for (const int distance : steps | std::views::join) {
      if (distance <= 0) continue;
      pairs.resize(std::max(pairs.size(), static_cast<std::size_t>(distance) + 1));
      ++pairs.begin()[distance];
      ++count;
      sum += distance;
    }
    const lode::Separation apart = lode::separation(graph);
    CHECK(apart.pairs == pairs);
    CHECK(apart.mean.value == Approx(sum / std::max(count, 1.0)));
    CHECK(lode::diameter(graph) == std::ssize(pairs) - 1);
  }
}

TEST_CASE("searches of large graphs equal plain ones") {
  for (const Graph& graph : {lode::rmat(16, 600'000, {.directed = true, .shuffle = false}),
                             lode::erdos_renyi(100'000, 1e-4), test::grid(300)}) {
    CHECK((lode::distances_from(graph, 1, {.threads = 3}) == plain_search(graph, 1)));
  }
  CHECK(lode::diameter(test::grid(300)) == 598);
}

TEST_CASE("a cycle of a million arcs is one strong component, found without recursion") {
  std::vector<lode::Edge> arcs(1'000'000);
  for (std::size_t i = 0; i < arcs.size(); ++i) arcs[i] = {i, (i + 1) % arcs.size()};
  CHECK(lode::strong_components(Graph::directed(arcs.size(), arcs)).count() == 1);
}

TEST_CASE("the bounds of a sampled separation mostly hold the exact one") {
  const Graph graph = lode::rmat(11, 8000);
  const double exact = lode::separation(graph).mean.value;
  int held = 0;
  for (int seed = 0; seed < 100; ++seed) {
    const lode::Estimate mean = lode::separation(graph, {.sources = 256, .seed = seed}).mean;
    held += mean.lower <= exact && exact <= mean.upper && mean.upper < 1.2 * mean.lower ? 1 : 0;
  }
  CHECK(held >= 88);
}

TEST_CASE("triangles are the diagonal of the cubed adjacency matrix") {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const Graph graph = seed == 0 ? lode::erdos_renyi(250, 0.6) : test::awkward_graph(seed);
    Eigen::MatrixXd joined = 0 * test::adjacency_of(graph);
    graph.for_each_edge([&](lode::WeightedEdge edge) {
      joined(edge.from, edge.to) = joined(edge.to, edge.from) = 1;
    });
    joined.diagonal().setZero();
    const Eigen::ArrayXd closed = joined.lazyProduct(joined).cwiseProduct(joined).rowwise().sum();
    const Eigen::ArrayXd degrees = joined.rowwise().sum();
    const Eigen::ArrayXd paths = degrees * (degrees - 1);
    const lode::Triangles found = lode::triangles(graph);
    CHECK(static_cast<double>(found.count) == closed.sum() / 6);
    CHECK(std::ranges::equal(found.at_node, (closed / 2).cast<std::uint64_t>().eval()));
    CHECK(found.mean_clustering == Approx((closed / paths.max(1)).mean()));
    CHECK(found.transitivity == Approx(closed.sum() / std::max(paths.sum(), 1.0)));
  }
}

TEST_CASE("degrees count each direction") {
  const Graph graph = Graph::directed(3, {{0, 1}, {0, 1}, {1, 1}});
  using Counts = std::vector<std::size_t>;
  CHECK(lode::degrees(graph) == Counts{2, 4, 0});
  CHECK(lode::degrees(graph, lode::Direction::in) == Counts{0, 3, 0});
  CHECK(lode::degree_distribution(graph, lode::Direction::out) == Counts{1, 1, 1});
}

TEST_CASE("a power law is recovered from its tail, whatever the head") {
  const double exponent = GENERATE(2.2, 3.0);
  std::vector<int> values(5000, 2);
  for (int k = 6; k < 20'000; ++k) {
    const auto above = [&](int from) { return 1e5 * std::pow((from - 0.5) / 5.5, 1 - exponent); };
    values.insert(values.end(),
                  static_cast<std::size_t>(std::lround(above(k)) - std::lround(above(k + 1))), k);
  }
  const lode::PowerLaw law = lode::fit_power_law(values);
  CHECK(law.exponent == Approx(exponent).margin(0.02));
  CHECK(law.minimum >= 6);
  CHECK(lode::fit_power_law(values, {.minimum = 6}).standard_error ==
        Approx((exponent - 1) / std::sqrt(1e5)).epsilon(0.05));
  CHECK_ERROR("distinct values", lode::fit_power_law({0, 3, 3}));
}

TEST_CASE("walks take arcs in proportion to their weights, and stop at dead ends") {
  const bool weighted = GENERATE(false, true);
  const Graph graph =
      weighted ? Graph::directed(4, {{0, 1, 3}, {0, 2, 1}, {0, 3, 0}, {1, 0, 2}, {2, 3, 0}})
               : Graph::directed(4, {{0, 1}, {0, 1}, {0, 1}, {0, 2}, {1, 0}});
  const std::vector<int> starts(40'000, 0);
  const lode::Matrix<int> walks = lode::random_walks(graph, starts, {.steps = 3, .threads = 3});
  const auto share = [&](int step, int node) {
    return (walks.col(step).array() == node).cast<double>().mean();
  };
  CHECK(share(0, 0) == 1);
  CHECK(share(1, 1) == Approx(0.75).margin(0.01));
  CHECK(share(2, -1) == share(1, 2));
  CHECK(share(3, 2) == Approx(0.75 * 0.25).margin(0.01));
  CHECK(walks.maxCoeff() == 2);
  CHECK((walks == lode::random_walks(graph, starts, {.steps = 3, .threads = 1})));
  CHECK_ERROR("a start is 4", lode::random_walks(graph, {4}));
}

TEST_CASE("a graph of no nodes has empty measures") {
  CHECK(lode::connected_components(Graph()).count() == 0);
  CHECK(lode::diameter(Graph()) == 0);
  CHECK(lode::separation(Graph()).longest == 0);
  CHECK(lode::triangles(Graph()).mean_clustering == 0);
}
