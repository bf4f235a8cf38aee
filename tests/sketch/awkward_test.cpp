#include "support/awkward.hpp"

#include <lode/sketch.hpp>

using test::as_row;
using test::drive;
using test::Table;

namespace {

template <class Sketch>
Sketch updated_with(const Table& x) {
  Sketch sketch;
  for (int index = 0; const double change : test::entries(x)) sketch.update(index++, change);
  return sketch;
}

Table bounds_of(const lode::Estimate& estimate, double unit) {
  CHECK((estimate.lower <= estimate.value && estimate.value <= estimate.upper));
  return as_row(std::array{estimate.lower, estimate.value, estimate.upper}, unit);
}

}  // namespace

TEST_CASE("awkward data: sketches of values") {
  drive("quantiles",
        [](const Table& x, double unit) {
          lode::QuantileSketch<double> sketch({.k = 16});
          sketch.insert_all(test::entries(x));
          return as_row(std::array{sketch.quantile(0), sketch.quantile(0.5)}, unit);
        },
        {.refuses_infinity = false});
  drive("AMS", [](const Table& x, double unit) {
    return bounds_of(lode::l2_distance(updated_with<lode::AmsSketch>(x), lode::AmsSketch()), unit);
  });
  drive("norm", [](const Table& x, double unit) {
    return bounds_of(updated_with<lode::NormSketch>(x).norm(), unit);
  });
  drive("count sketch", [](const Table& x, double unit) {
    return bounds_of(updated_with<lode::CountSketch>(x).estimate(0), unit);
  });
}

TEST_CASE("threads may share a sketch") {
  lode::Random random(1);
  const Table x = test::normal_table(3000, 1, random);
  lode::QuantileSketch<double> values;
  lode::HyperLogLog distinct;
  lode::GenomeSketch genome({.k = 5});
  values.insert_all(test::entries(x));
  distinct.insert_all(test::entries(x));
  genome.insert_sequence("AGCTTTTCATTCTGACTGCAACGGGCAATATG");
  CHECK(test::is_safe_to_share([&] {
    return as_row(std::array{values.quantile(0.3), distinct.estimate().value,
                             lode::jaccard(genome, genome).value});
  }));
}
