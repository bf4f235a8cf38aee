#include <lode/cluster.hpp>
#include <lode/io.hpp>

#include <fstream>
#include <iostream>

int main() {
  std::ofstream("trees.csv") << "name;height;girth\nash;20,5;1\nbox;2;0,2\nelm;22;1,4\nyew;3;0,5\n";

  const auto trees = lode::read_table("trees.csv", {.columns = {"height", "girth"}});
  for (const std::string& note : trees.notes) std::cerr << note << '\n';
  lode::write_npy(trees.values, "trees.npy");

  const Eigen::MatrixXd points{{0, 0}, {0, 1}, {9, 9}, {9, 8}};
  const auto model = lode::fit_kmeans(points, {.clusters = 2});  // .centers .labels .inertia
  const int label = model.predict(Eigen::Vector2d(8, 8));        // a matrix gives a vector

  const std::vector<double> weights{3, 1, 1, 1};
  const auto weighted = lode::fit_kmeans(points, weights, {.clusters = 2, .restarts = 5});
  const auto resumed = lode::fit_kmeans_from(points, model.centers, {.max_iterations = 20});

  std::ifstream file("trees.csv");
  const auto streamed = lode::fit_minibatch_kmeans(lode::TableRows<float>(file), {.clusters = 2});

  const bool right = label == model.labels[2] && weighted.inertia == 1.25 && resumed.inertia == 1 &&
                     streamed.centers.col(0).maxCoeff() == 21.25F;
  return right ? 0 : 1;
}
