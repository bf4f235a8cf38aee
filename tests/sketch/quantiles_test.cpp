#include <lode/core/random.hpp>
#include <lode/sketch/quantiles.hpp>

#include "support/coverage.hpp"
#include "support/test.hpp"

#include <numeric>

using Sketch = lode::QuantileSketch<double>;

namespace {

std::vector<double> one_to(std::size_t count) {
  std::vector<double> values(count);
  std::ranges::iota(values, 1);
  return values;
}

}  // namespace

TEMPLATE_TEST_CASE("the sorting network sorts", "", float, double) {
  lode::Random random(1);
  for (const std::size_t size : {16U, 32U, 256U}) {
    for (int trial = 0; trial < 50; ++trial) {
      std::vector<TestType> values(size);
      for (TestType& value : values) {
        value = static_cast<TestType>(std::round(random.normal() * trial));
      }
      std::vector<TestType> expected = values;
      std::ranges::sort(expected);
      lode::detail::sort_block<TestType>(values);
      CHECK((values == expected));
    }
  }
}

// Worked out from Apache DataSketches' rule in exact integers.
TEST_CASE("level capacities are those of DataSketches") {
  std::vector<std::size_t> capacities(10);
  for (std::size_t depth = 0; depth < 10; ++depth) {
    capacities[depth] = lode::detail::kll_capacity(200, depth);
  }
  CHECK(capacities == std::vector<std::size_t>{200, 133, 89, 59, 40, 26, 18, 12, 8, 8});
}

TEST_CASE("S8: a small stream is exact") {
  Sketch sketch;
  sketch.insert_all(one_to(19));
  sketch.insert(1e6);
  CHECK(sketch.quantile(0.9) == 18);
  CHECK(sketch.quantiles(std::vector{0.0, 0.05, 0.35, 0.951, 1.0}) ==
        std::vector<double>{1, 1, 7, 1e6, 1e6});
  CHECK(sketch.rank(5) == lode::Estimate{0.25, 0.25, 0.25});
  CHECK(sketch.cdf(std::vector{0, 5, 10}) == std::vector{0.0, 0.25, 0.5, 1.0});
  CHECK(sketch.histogram(std::vector{5, 10}) == std::vector{0.25, 0.25, 0.5});
  CHECK_ERROR("ascending", sketch.cdf(std::vector{2, 1}));
}

TEST_CASE("S8: weighted quantiles are monotone, within the range, and near the truth") {
  lode::QuantileSketch<float> sketch;
  for (int value = 1; value <= 2000; ++value) {
    sketch.insert(static_cast<float>(value), std::int64_t{1'000'003} * value);
  }
  float previous = 1;
  for (int percent = 0; percent <= 100; ++percent) {
    const float quantile = sketch.quantile(percent / 100.0);
    CHECK((previous <= quantile && quantile <= 2000));
    CHECK(std::pow(quantile / 2000, 2) == Approx(percent / 100.0).margin(0.015));
    previous = quantile;
  }
}

TEST_CASE("between any two changes, quantiles invert the ranks of a fresh copy") {
  Sketch sketch({.k = 8});
  lode::Random random(1);
  const auto draw = [&] { return static_cast<double>(random.below(400)); };
  for (int step = 0; step < 1500; ++step) {
    if (step % 101 == 100) sketch.insert(draw(), 5);
    if (step % 97 == 96) sketch.insert_all(std::vector{draw(), draw()});
    if (step % 701 == 700) sketch.merge(sketch);
    if (step % 3 == 0) sketch.insert(draw());
    const Sketch fresh = sketch;
    for (const double share : {1 - random.uniform(), std::max(fresh.rank(draw()).value, 1e-9)}) {
      const double quantile = sketch.quantile(share);
      REQUIRE(sketch.rank(quantile) == fresh.rank(quantile));
      REQUIRE(fresh.rank(quantile).value >= share);
      if (share < 1) REQUIRE(fresh.rank(quantile - 0.5).value < share);
    }
  }
}

TEST_CASE("S9: a seed gives the same bytes, and NaN and empty sketches are errors") {
  const auto bytes = [](int seed) {
    Sketch sketch({.seed = seed});
    sketch.insert_all(one_to(5000));
    return test::saved(sketch);
  };
  CHECK((bytes(1) == bytes(1)));
  CHECK((bytes(1) != bytes(2)));
  Sketch sketch;
  CHECK_ERROR("NaN", sketch.insert_all(std::vector{1.0, std::nan("")}));
  CHECK_ERROR("NaN", sketch.insert_all(std::vector{1.0F, std::nanf("")}));
  CHECK_ERROR("empty", sketch.quantile(0.5));
  CHECK_ERROR("empty", sketch.rank(0));
  sketch.insert_all(std::vector<double>(1000, std::numeric_limits<double>::infinity()));
  CHECK(sketch.quantile(0.5) == std::numeric_limits<double>::infinity());
  CHECK_ERROR("share is 99", sketch.quantile(99));
}

TEST_CASE("ranks have honest, tight bounds in any order, and merged shards are as good", "[long]") {
  constexpr std::size_t count = 32'000;
  for (const int order : {0, 1, 2}) {
    test::Coverage one_pass;
    test::Coverage merged;
    test::Coverage quantiles;
    for (int seed = 0; seed < 100; ++seed) {
      std::vector<double> values = one_to(count);
      if (order == 1) std::ranges::reverse(values);
      if (order == 2) lode::Random(seed).shuffle(values);
      const Sketch empty = Sketch::with_error(0.02, seed);
      Sketch whole = empty;
      whole.insert_all(values);
      Sketch total = empty;
      for (std::size_t first = 0; first < count; first += 1000) {
        Sketch shard = empty;
        shard.insert_all(std::span(values).subspan(first, 1000));
        total.merge(shard);
      }
      REQUIRE((total.total() == count && total.min() == 1 && total.max() == count));
      for (const double value : {3217.0, 9973.0, 16'001.0, 22'222.0, 30'011.0}) {
        one_pass.add(whole.rank(value), value / count);
        merged.add(total.rank(value), value / count);
        quantiles.add(whole.quantile_estimate(value / count), value);
      }
      CHECK(whole.rank_error(0.99) <= 0.02);
    }
    CAPTURE(order, one_pass.rms_error(), one_pass.half_width(), merged.rms_error());
    CHECK((one_pass.honest() && merged.honest() && quantiles.honest()));
    if (order == 2) CHECK(one_pass.half_width() < 3.5 * one_pass.rms_error());
    if (order == 2) CHECK(merged.rms_error() < 1.2 * one_pass.rms_error());
  }
}

TEST_CASE("the sketch stays small") {
  lode::QuantileSketch<float> sketch;
  lode::Random random(3);
  for (int i = 0; i < 2'000'000; ++i) sketch.insert(static_cast<float>(random.uniform()));
  CHECK(test::saved(sketch).size() < 4000);
  CHECK(sketch.memory_bytes() < 9000);
}
