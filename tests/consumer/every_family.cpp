// One call from every family, where <windows.h> has defined min and max (B3).
// clang-format off
#include <vector>
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#include <lode/lode.hpp>
// clang-format on

#include <iostream>
#include <sstream>

int main() {
  int failures = 0;
  const auto expect = [&](const char* family, double found, double wanted) {
    if (std::abs(found - wanted) < 1e-6) return;
    std::cerr << family << " gave " << found << "; expected " << wanted << '\n';
    ++failures;
  };
  std::istringstream file("x\n0\n1\n10\n11\n");
  const lode::Matrix<double> points = lode::read_table(file).values;
  lode::HyperLogLog seen;
  seen.insert("alice");
  const lode::CategoricalHmm coin({1.0}, {{1.0}}, lode::CategoricalEmission({{0.5, 0.5}}));

  expect("io", points.sum(), 22);
  expect("core", lode::hash(7) == lode::hash(7L) ? 1 : 0, 1);
  expect("linalg", lode::nearest_neighbors(points, 1).distances.sum(), 4);
  expect("sketch", seen.estimate().value, 1);
  expect("graph", lode::pagerank(lode::Graph::undirected(2, {{0, 1}})).scores[0], 0.5);
  expect("sat", static_cast<double>(lode::random_sat(5, 7).clause_count()), 7);
  expect("cluster", lode::fit_kmeans(points, {.clusters = 2}).inertia, 1);
  expect("learn", lode::fit_perceptron(points, std::vector{1, 1, 2, 2}).predict({12}), 2);
  expect("graphical", coin.log_likelihood({0, 1}), std::log(0.25));
  expect("factor", lode::khatri_rao(points, points).sum(), 22 * 22);
  expect("text",
         static_cast<double>(
             lode::InvertedIndex(std::vector<std::string>{"a b", "b c"}).with_all("b").size()),
         2);
  expect("wavelet", lode::dwt(points.col(0), lode::Wavelet::named("haar")).values()[0], 11);
  expect("topology", lode::rips_persistence(points).dimension(0)[1].death, 9);
  return failures;
}
