#include <lode/cluster/kmeans.hpp>
#include <lode/sketch.hpp>

double use_both_families(const std::vector<float>& values) {
  lode::MashSketch().insert_sequence("ACGT");
  lode::CountSketch().insert_all(values);
  lode::HyperLogLog sketch;
  sketch.insert_all(values);
  return sketch.estimate().value +
         lode::fit_kmeans(lode::as_matrix(values.data(), values.size(), 1)).inertia;
}
