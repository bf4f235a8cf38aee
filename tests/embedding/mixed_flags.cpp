#include <lode/sketch/hyperloglog.hpp>

double count_distinct(const std::vector<float>& values) {
  lode::HyperLogLog sketch;
  sketch.insert_all(values);
  return sketch.estimate().value;
}
