#include <lode/sketch.hpp>

#ifdef EIGEN_WORLD_VERSION
#error "B7: the sketches must not include Eigen"
#endif
#if defined(EXPECT_PARENTS_EIGEN) && !defined(PARENTS_EIGEN)
#error "B4: lode must use the parent project's Eigen target"
#endif

#include <lode/lode.hpp>

int main() {
  lode::HyperLogLog seen;
  seen.insert("alice");
  const Eigen::MatrixXd points{{0}, {1}, {10}, {11}};
  return seen.estimate().value == 1 && lode::fit_kmeans(points, {.clusters = 2}).inertia == 1 ? 0
                                                                                              : 1;
}
