#include <lode/graph.hpp>
#include <lode/io/graph_formats.hpp>
#include <lode/linalg.hpp>
#include <lode/sat.hpp>

#include <fstream>
#include <iostream>

int main() {
  const auto web = lode::Graph::directed(4, {{0, 1}, {1, 2}, {2, 0}, {3, 2}});
  const auto rank = lode::pagerank(web, {.damping = 0.85, .tolerance = 1e-8});  // .scores
  const auto links = lode::hits(web);  // .hubs .authorities

  const auto social = lode::preferential_attachment(10'000, 5, {.seed = 1});
  const auto parts = lode::leiden(social);  // .labels .sizes .modularity

  const auto path = lode::Graph::undirected(4, {{0, 1}, {1, 2}, {2, 3}});
  const auto volts = lode::solve_dirichlet(path, {0, 3}, {0.0, 3.0});  // .values are 0, 1, 2, 3
  const auto sides = lode::propagate_labels(path, {0, 3}, {7, 9});     // .labels are 7, 7, 9, 9

  const auto league = lode::hodge_rank(3, {{0, 1, 2.0}, {1, 2, 1.0}, {2, 0, 0.5}});
  std::cout << league.scores[0] << " leads; " << league.curl_share << " is inconsistent\n";

  const lode::Formula formula = lode::random_sat(100, 300, {.k = 3});
  const lode::SatResult answer = lode::solve_dpll(formula);  // .outcome .values

  const auto ring = lode::as_operator(20, [](std::span<const double> x, std::span<double> y) {
    for (std::size_t i = 0; i < 20; ++i) y[i] = 3 * x[i] - x[(i + 1) % 20] - x[(i + 19) % 20];
  });
  const auto lowest = lode::symmetric_eigen(ring, {.count = 3, .end = lode::Spectrum::smallest});
  const auto solution = lode::conjugate_gradients(ring, Eigen::VectorXd::Ones(20));  // .values

  std::ofstream("flights.csv") << "from,to\nOslo,Rome\nRome,Lima\n";
  const lode::GraphFile file = lode::read_graph("flights.csv");  // .graph .names .notes
  const std::vector<int> stops = lode::distances_from(file.graph, file.node("Oslo"));

  const auto near = [](double a, double b) { return std::abs(a - b) < 1e-6; };
  const bool right = near(rank.scores[3], 0.15 / 4) && near(links.authorities[2], 1) &&
                     parts.modularity > 0.2 && near(volts.values[1], 1) && sides.labels[2] == 9 &&
                     formula.is_satisfied_by(answer.values) && near(lowest.values[0], 1) &&
                     near(solution.values[0], 1) && stops[file.node("Lima")] == 2;
  return right ? 0 : 1;
}
