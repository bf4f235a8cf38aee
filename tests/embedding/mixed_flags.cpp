#include <lode/cluster/kmeans.hpp>
#include <lode/sketch/hyperloglog.hpp>

double use_both_families(const std::vector<float>& values) {
  lode::HyperLogLog sketch;
  sketch.insert_all(values);
  return sketch.estimate().value +
         lode::fit_kmeans(lode::as_matrix(values.data(), values.size(), 1)).inertia;
}
