#include <lode/graph.hpp>
#include <lode/io/graph_formats.hpp>

#include "support/test.hpp"

namespace {

lode::GraphFile public_graph(const std::string& name, const lode::GraphFileOptions& options = {}) {
  std::istringstream in(test::contents(test::data_path("graphs") / name));
  return lode::read_graph(in, lode::graph_format(name), options);
}

}  // namespace

TEST_CASE("every public graph has its published size", "[data]") {
  const std::vector<std::tuple<std::string, std::size_t, std::size_t, bool>> sizes{
      {"karate.mtx", 34, 78, false},
      {"karate.graph", 34, 78, false},
      {"lesmis.graph", 77, 254, false},
      {"power.graph", 4941, 6594, false},
      {"PGPgiantcompo.graph", 10'680, 24'316, false},
      {"astro-ph.graph.gz", 16'706, 121'251, false},
      {"mdual.graph.gz", 258'569, 513'132, false},
      {"football.gml", 115, 613, false},
      {"dolphins.gml", 62, 159, false},
      {"polblogs.gml.gz", 1490, 19'090, true},
      {"wiki-Vote.txt.gz", 7115, 103'689, true},
      {"email-Eu-core.txt", 1005, 25'571, true}};
  for (const auto& expected : sizes) {
    const std::string& name = std::get<0>(expected);
    const lode::Graph graph = public_graph(name).graph;
    CHECK(std::tuple(name, graph.node_count(), graph.edge_count(), graph.is_directed()) ==
          expected);
  }
  CHECK(public_graph("karate.mtx").graph == public_graph("karate.graph").graph);
  CHECK(public_graph("polblogs.gml.gz", {.merge_repeats = true}).graph.edge_count() == 19'025);
  const lode::Graph votes = public_graph("wiki-Vote.txt.gz").graph;
  CHECK(lode::as_undirected(votes).edge_count() == 100'762);
  CHECK(lode::strong_components(votes).sizes[0] == 1300);
}

// Brandes et al. (2008) prove the maximum, and give the greedy method's value.
TEST_CASE("Leiden finds the best division of the karate club", "[data]") {
  const lode::Graph karate = public_graph("karate.mtx").graph;
  for (int seed = 0; seed < 20; ++seed) {
    const lode::LeidenCommunities found = lode::leiden(karate, {.seed = seed});
    CHECK(found.modularity == Approx(0.4197896).epsilon(1e-6));
    CHECK(found.count() == 4);
  }
  CHECK(lode::greedy_modularity(karate).modularity == Approx(0.381).margin(5e-4));
}

// Watts and Strogatz (1998) give the separation, and SNAP the rest.
TEST_CASE("measures equal published ones", "[data]") {
  CHECK(lode::separation(public_graph("power.graph").graph).mean.value ==
        Approx(18.7).epsilon(0.02));
  const lode::Triangles triangles = lode::triangles(public_graph("wiki-Vote.txt.gz").graph);
  CHECK(triangles.count == 608'389);
  CHECK(triangles.mean_clustering == Approx(0.1409).margin(5e-5));
}

// From igraph 1.0, with scores scaled to sum to 1: the best node, its score, and the sum of each
// score times the root of its node's number.
TEST_CASE("PageRank and HITS equal igraph's", "[data]") {
  lode::GraphFile file;
  const auto check = [&](const std::vector<double>& scores, const char* best, double share,
                         double moment) {
    const double total = std::accumulate(scores.begin(), scores.end(), 0.0);
    double sum = 0;
    for (std::size_t i = 0; i < scores.size(); ++i) sum += scores[i] * std::sqrt(i);
    CHECK(scores[file.node(best)] == std::ranges::max(scores));
    CHECK(std::abs(std::ranges::max(scores) / total - share) < 1e-10);
    CHECK(std::abs(sum / total - moment) < 1e-7);
  };
  file = public_graph("wiki-Vote.txt.gz");
  check(lode::pagerank(file.graph).scores, "4037", 0.004607173516, 55.131811578580);
  check(lode::hits(file.graph).hubs, "2565", 0.007940492708, 49.086486302442);
  check(lode::hits(file.graph).authorities, "2398", 0.002580147178, 55.194933926254);
  file = public_graph("polblogs.gml.gz");
  check(lode::pagerank(file.graph).scores, "dailykos.com", 0.017897494783, 25.889882186883);
  check(lode::hits(file.graph).hubs, "politicalstrategy.org", 0.006731649065, 23.725137966514);
  check(lode::hits(file.graph).authorities, "dailykos.com", 0.014934418248, 23.721399608302);
}
