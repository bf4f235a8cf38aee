#include <lode/core/random.hpp>
#include <lode/sketch/hyperloglog.hpp>

#include "support/coverage.hpp"
#include "support/test.hpp"

#include <map>
#include <ranges>

using lode::HyperLogLog;

namespace {

/// A sketch whose registers are drawn from their law after `count` keys, too many to insert.
HyperLogLog simulated(double count, int precision, lode::Random& random) {
  lode::ByteWriter out;
  out.put<std::uint64_t>(0);
  out.put(static_cast<std::uint8_t>(precision));
  out.put<std::uint8_t>(1);
  for (int slot = 0; slot < 1 << precision; ++slot) {
    const double least_hash = -std::log(1 - random.uniform()) * (1 << precision) / count;
    out.put(static_cast<std::uint8_t>(std::clamp(std::ceil(-std::log2(least_hash)), 0.0, 63.0)));
  }
  lode::ByteReader in(out.bytes());
  return HyperLogLog::read(in, 1);
}

/// Sketches that share `common` keys, and each have some of their own.
std::vector<HyperLogLog> overlapping(int common, const std::vector<int>& own, int seed) {
  std::vector<HyperLogLog> sets(own.size(), HyperLogLog({.precision = 10, .seed = seed}));
  int next = common;
  for (std::size_t i = 0; i < own.size(); next += own[i++]) {
    sets[i].insert_all(std::views::iota(0, common));
    sets[i].insert_all(std::views::iota(next, next + own[i]));
  }
  return sets;
}

}  // namespace

TEST_CASE("S3: the error has no spike, and the bounds are honest and tight, at every count",
          "[long]") {
  for (const int precision : {4, 8, 14}) {
    const int registers = 1 << precision;
    const int seeds = precision == 14 ? 200 : 2000;
    std::map<int, test::Coverage> by_count;
    for (int seed = 0; seed < seeds; ++seed) {
      HyperLogLog sketch({.precision = precision, .seed = lode::Random(seed).bits()});
      int count = 0;
      for (const double load : {0.125, 0.25, 1.0, 2.0, 2.5, 3.0, 5.0, 20.0}) {
        const int next = static_cast<int>(load * registers);
        sketch.insert_all(std::views::iota(std::exchange(count, next), next));
        by_count[count].add(sketch.estimate(), count);
      }
    }
    for (const auto& entry : by_count) {
      const auto& [count, coverage] = entry;
      const double stated = 1.04 / std::sqrt(registers) * count;
      INFO("precision " << precision << ", count " << entry.first);
      CHECK(entry.second.honest());
      const double rms = coverage.rms_error();
      const double bias = coverage.bias();
      const double half_width = coverage.half_width();
      CHECK(rms < (entry.first <= registers ? 0.87 : 1.13) * stated);
      CHECK(std::abs(bias) < (0.02 + 3.5 / std::sqrt(seeds)) * stated);
      CHECK(half_width < 2.6 * rms + 1.5);
    }
  }
}

TEST_CASE("the estimate is right far beyond 2^40") {
  lode::Random random(3);
  for (const int exponent : {32, 40, 50, 62, 64}) {
    const double count = std::ldexp(1.0, exponent);
    test::Coverage usual;
    test::Coverage strict;
    for (int trial = 0; trial < 400; ++trial) {
      const HyperLogLog sketch = simulated(count, 10, random);
      usual.add(sketch.estimate(), count);
      strict.add(sketch.estimate(0.999), count);
    }
    CAPTURE(exponent);
    CHECK(usual.rms_error() < (exponent < 62 ? 1.15 : 1.5) * 1.04 / 32 * count);
    if (exponent < 62) CHECK((usual.honest() && strict.honest(0.999)));
  }
}

TEST_CASE("S4: sequential integers and similar strings are counted well") {
  HyperLogLog integers;
  HyperLogLog strings;
  for (std::uint64_t i = 0; i < 100'000; ++i) {
    integers.insert(i << 32U);
    strings.insert("user" + std::to_string(i));
  }
  CHECK(integers.estimate().value == Approx(100'000).epsilon(0.025));
  CHECK(strings.estimate().value == Approx(100'000).epsilon(0.025));
}

TEST_CASE("intersections have honest bounds that are not needlessly wide", "[long]") {
  const std::vector<std::pair<int, std::vector<int>>> cases{{5000, {5000, 5000}},
                                                            {0, {8000, 8000}},
                                                            {9000, {0, 0}},
                                                            {100, {100, 40'000}},
                                                            {0, {30, 40'000}},
                                                            {900, {100, 9000}},
                                                            {100, {200, 300}},
                                                            {3000, {3000, 1000, 9000}},
                                                            {40, {50, 60}},
                                                            {0, {2000, 2000, 2000, 2000}},
                                                            {2000, {900, 900, 900, 900, 900, 900}}};
  for (const auto& sizes : cases) {
    test::Coverage coverage;
    for (int seed = 0; seed < 200; ++seed) {
      coverage.add(lode::intersection(overlapping(sizes.first, sizes.second, seed)), sizes.first);
    }
    CAPTURE(sizes.first, sizes.second, coverage.share_covered());
    CHECK(coverage.honest());
    CHECK(coverage.half_width() < 6 * coverage.rms_error() + 2);
  }
}

TEST_CASE("small intersections are exact") {
  const auto sets = overlapping(7, {5, 9, 0}, 1);
  CHECK(lode::intersection({sets[0], sets[1]}).value == 7);
  CHECK(lode::intersection(sets) == lode::Estimate{7, 7, 7});
  CHECK(lode::intersection(sets[0], HyperLogLog({.seed = 1})) == lode::Estimate{0, 0, 0});
  CHECK_ERROR("number of sketches is 17", lode::intersection(std::vector<HyperLogLog>(17)));
}
