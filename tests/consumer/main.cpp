#include <lode/sketch.hpp>

#ifdef EIGEN_WORLD_VERSION
#error "B7: the sketches must not include Eigen"
#endif
#if defined(EXPECT_PARENTS_EIGEN) && !defined(PARENTS_EIGEN)
#error "B4: lode must use the parent project's Eigen target"
#endif

#include <lode/linalg/matrix.hpp>

int main() {
  lode::HyperLogLog seen;
  seen.insert("alice");
  const double count = seen.estimate().value;
  return lode::as_matrix(&count, 1, 1).sum() == 1 ? 0 : 1;
}
