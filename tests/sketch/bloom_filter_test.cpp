#include <lode/core/random.hpp>
#include <lode/sketch/bloom_filter.hpp>

#include "support/coverage.hpp"
#include "support/test.hpp"

#include <ranges>

using lode::BloomFilter;

namespace {

BloomFilter full_filter(int keys, double rate, int seed) {
  BloomFilter filter({.capacity = keys, .false_positive_rate = rate, .seed = seed});
  filter.insert_all(std::views::iota(0, keys));
  return filter;
}

double passing(const BloomFilter& filter, int first, int end) {
  return static_cast<double>(
      std::ranges::count(filter.contains_each(std::views::iota(first, end)), 1));
}

}  // namespace

TEST_CASE("every inserted key is found, and other keys pass as rarely as asked", "[long]") {
  for (const int keys : {10, 1000, 200'000}) {
    for (const double rate : {0.2, 0.01, 1e-4, 1e-6}) {
      const BloomFilter filter = full_filter(keys, rate, 1);
      const int trials = static_cast<int>(std::min(2000 / rate, 2e7));
      const double expected = filter.false_positive_rate() * trials;
      const double wrong = passing(filter, keys, keys + trials);
      CAPTURE(keys, rate);
      CHECK(passing(filter, 0, keys) == keys);
      CHECK((filter.contains(0) && filter.contains(keys - 1)));
      CHECK(filter.false_positive_rate() <= rate);
      CHECK(std::abs(wrong - expected) <= 4 * std::sqrt(expected) + 2);
    }
  }
}

TEST_CASE("the rate holds for every seed, on small filters too") {
  for (const int keys : {1, 10, 47, 300, 5000}) {
    for (const double rate : {0.01, 1e-6, 1e-12}) {
      double worst = 0;
      for (int seed = 0; seed < 100; ++seed) {
        worst = std::max(worst, full_filter(keys, rate, seed).false_positive_rate());
      }
      CAPTURE(keys);
      CHECK(worst <= rate);
    }
  }
}

TEST_CASE("a large filter is not much bigger than a classic one") {
  for (const double rate : {0.01, 1e-3, 1e-6, 1e-9}) {
    const double classic_bits = -1e6 * std::log(rate) / std::pow(std::numbers::ln2, 2);
    CHECK(static_cast<double>(BloomFilter({.false_positive_rate = rate}).bits()) <
          1.25 * classic_bits);
  }
  CHECK_ERROR("64-bit hashes",
              BloomFilter({.capacity = 500'000'000, .false_positive_rate = 1e-12}));
  CHECK_ERROR("MB of memory", BloomFilter({.capacity = std::int64_t{1} << 47}));
}

TEST_CASE("S10: a filter for 5e8 keys uses its bits beyond 2^32 evenly", "[long]") {
  BloomFilter filter({.capacity = 500'000'000});
  REQUIRE(filter.bits() > std::uint64_t{1} << 32U);
  filter.insert_all(std::views::iota(0, 5'000'000));
  // Crowding into part of the filter, or 32-bit hashes that collide, would each lose thousands.
  CHECK(filter.estimate().value == Approx(5'000'000).margin(400));
  CHECK(passing(filter, 5'000'000, 10'000'000) == 0);
}

TEST_CASE("a filter's count of its keys has honest, tight bounds") {
  for (const double rate : {0.05, 1e-6}) {
    test::Coverage coverage;
    for (int seed = 0; seed < 400; ++seed) {
      coverage.add(full_filter(5000, rate, seed).estimate(), 5000);
    }
    CHECK(coverage.honest());
    CHECK(coverage.half_width() < 2.6 * coverage.rms_error() + 1);
  }
}
