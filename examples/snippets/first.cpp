#include <lode/cluster/kmeans.hpp>
#include <lode/sketch/hyperloglog.hpp>

#include <iostream>
#include <ranges>

int main() {
  lode::HyperLogLog seen;
  seen.insert_all(std::views::iota(0, 1'000'000));
  std::cout << seen.estimate().value << " distinct\n";

  const Eigen::MatrixXf points = Eigen::MatrixXf::Random(10'000, 2);
  std::cout << lode::fit_kmeans(points, {.clusters = 4}).centers << '\n';
}
