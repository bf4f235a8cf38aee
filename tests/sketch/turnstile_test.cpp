#include <lode/sketch/ams.hpp>
#include <lode/sketch/count_sketch.hpp>
#include <lode/sketch/norm_sketch.hpp>

#include "support/coverage.hpp"
#include "support/test.hpp"

#include <numeric>

namespace {

using Updates = std::vector<std::pair<int, double>>;

/// A vector with one update an index, flat enough to be the worst case for AMS.
Updates random_vector(int size, int seed) {
  lode::Random random(seed);
  Updates updates;
  updates.reserve(static_cast<std::size_t>(size));
  for (int index = 0; index < size; ++index) {
    updates.emplace_back(index, std::round(10 + 20 * random.normal()));
  }
  return updates;
}

double power_sum(const Updates& updates, double p) {
  return std::accumulate(updates.begin(), updates.end(), 0.0, [p](double sum, const auto& u) {
    return sum + std::pow(std::abs(u.second), p);
  });
}

template <class Sketch>
Sketch updated(Sketch sketch, const Updates& updates) {
  sketch.update_all(updates);
  return sketch;
}

}  // namespace

TEST_CASE("the signs of any four indices take all 16 patterns equally often") {
  // These four hashes cancel under xor and in sums, which defeats hashes that are 3-wise
  // independent.
  lode::Random random(1);
  std::array<int, 16> patterns{};
  for (int trial = 0; trial < 64'000; ++trial) {
    const lode::detail::SignedHash signs(random);
    std::size_t pattern = 0;
    for (const std::uint64_t hash : {0U, 1U, 2U, 3U}) {
      pattern = 2 * pattern + (signs(lode::detail::Powers(hash), 7).sign < 0 ? 1 : 0);
    }
    ++patterns[pattern];
  }
  for (const int count : patterns) CHECK(count == Approx(4000).margin(250));
}

TEST_CASE("AMS keeps its guarantee for the second moment, inner products and distances") {
  const Updates a = random_vector(2000, 1);
  const Updates b = random_vector(2000, 2);
  double product = 0;
  for (std::size_t i = 0; i < a.size(); ++i) product += a[i].second * b[i].second;
  std::array<test::Coverage, 3> coverages;
  for (int seed = 0; seed < 300; ++seed) {
    const lode::AmsSketch empty({.epsilon = 0.2, .delta = 0.01, .seed = seed});
    coverages[0].add(updated(empty, a).second_moment(), power_sum(a, 2));
    coverages[1].add(lode::inner_product(updated(empty, a), updated(empty, b)), product);
    coverages[2].add(lode::l2_distance(updated(empty, a), updated(empty, b)),
                     std::sqrt(power_sum(a, 2) + power_sum(b, 2) - 2 * product));
  }
  for (const test::Coverage& coverage : coverages) {
    CHECK(coverage.honest(0.99));
    // Chebyshev's inequality holds for any data, and costs this much against a normal law's 2.6.
    CHECK(coverage.half_width() < 10 * coverage.rms_error());
  }
}

TEST_CASE("S7: a huge count does not overflow, and deleting everything leaves exactly 0") {
  lode::AmsSketch sketch;
  sketch.update("big", 4'000'000'000);
  CHECK(sketch.second_moment().value == 1.6e19);
  Updates updates = random_vector(5000, 3);
  sketch.update_all(updates);
  for (auto& update : updates) update.second = -update.second;
  sketch.update_all(updates);
  sketch.update("big", -4'000'000'000);
  CHECK(sketch.second_moment() == lode::Estimate{0, 0, 0});
}

TEST_CASE("a bad change or option is refused, and changes nothing") {
  lode::AmsSketch sketch;
  CHECK_ERROR("change is nan", sketch.update_all(Updates{{1, 2.0}, {2, std::nan("")}}));
  CHECK(sketch.empty());
  CHECK_ERROR("epsilon is 0", lode::AmsSketch({.epsilon = 0}));
  CHECK_ERROR("width is", lode::AmsSketch({.epsilon = 1e-9}));
  CHECK_ERROR("p is 3", lode::NormSketch({.p = 3}));
  CHECK_ERROR("recover is 0", lode::CountSketch({.recover = 0}).largest(1));
}

TEST_CASE("the stable law has its known medians") {
  const auto median = [](double p) {
    return std::exp(lode::detail::StableLaw(p).log_quantile(0.5));
  };
  CHECK(median(2) == Approx(std::numbers::sqrt2 * 0.6744897502).epsilon(1e-4));
  CHECK(median(1) == Approx(1));
  CHECK(median(0.999) == Approx(1).epsilon(0.003));
  // As p falls to 0, the p-th power of a draw becomes 1 / w.
  CHECK(std::pow(median(0.01), 0.01) == Approx(1 / std::numbers::ln2).epsilon(0.01));
}

TEST_CASE("p-norms have honest, tight bounds of the size asked for", "[long]") {
  const Updates updates = random_vector(12, 4);
  for (const double p : {0.3, 1.0, 1.5, 2.0}) {
    const double truth = std::pow(power_sum(updates, p), 1 / p);
    test::Coverage coverage;
    for (int seed = 0; seed < 300; ++seed) {
      coverage.add(
          updated(lode::NormSketch({.p = p, .epsilon = 0.25, .seed = seed}), updates).norm(),
          truth);
    }
    CAPTURE(p, coverage.share_covered());
    CHECK(coverage.honest());
    CHECK(coverage.half_width() < 2.6 * coverage.rms_error());
    CHECK(coverage.half_width() < 0.27 * truth);
  }
}

TEST_CASE("a p-norm stays within its bounds when nearly everything is deleted") {
  for (const double p : {0.1, 1.0}) {
    lode::NormSketch sketch({.p = p, .epsilon = 0.9});
    const lode::NormSketch noise = updated(sketch, random_vector(300, 5));
    sketch.merge(noise);
    sketch.update(-1, 7);
    sketch.subtract(noise);
    CHECK(sketch.norm(0.999).lower <= 7);
    CHECK(sketch.norm(0.999).upper >= 7);
    sketch.update(-1, -7);
    CHECK(sketch.norm().value == 0);
  }
}

TEST_CASE("Count Sketch has honest, tight bounds on entries") {
  const Updates updates = random_vector(3000, 6);
  for (const int width : {10, 256}) {
    test::Coverage coverage;
    for (int seed = 0; seed < 100; ++seed) {
      const auto sketch =
          updated(lode::CountSketch({.width = width, .recover = 0, .seed = seed}), updates);
      for (const auto& [index, value] : std::span(updates).first(10)) {
        coverage.add(sketch.estimate(index), value);
      }
    }
    CHECK(coverage.honest());
    CHECK(coverage.half_width() < (width > 10 ? 2.6 : 5) * coverage.rms_error());
  }
}

TEST_CASE("an entry whose fractions cancel is not among the largest") {
  CHECK(updated(lode::CountSketch(), Updates{{1, 0.1}, {1, 0.2}, {1, -0.3}}).largest(5).empty());
}

TEST_CASE("the largest entries are found even if deletions alone made them large") {
  const std::vector<std::int64_t> large{-5, 0, 1234, std::int64_t{1} << 60};
  int complete = 0;
  for (int seed = 0; seed < 50; ++seed) {
    lode::CountSketch sketch({.seed = seed});
    const double just_large_enough =
        std::round(std::sqrt(1.2 * power_sum(random_vector(1000, 7), 2) / 32));
    for (int index = 5000; index < 5200; ++index) sketch.update(index, 1e6);
    for (const auto& [index, change] : random_vector(1000, 7)) {
      sketch.update(index + 10'000, change);
    }
    for (const std::int64_t index : large) {
      sketch.update(index, index == 0 ? -just_large_enough : just_large_enough);
    }
    for (int index = 5000; index < 5200; ++index) sketch.update(index, -1e6);
    std::vector<std::int64_t> found;
    for (const lode::LargeEntry& entry : sketch.largest(4)) found.push_back(entry.index);
    complete += std::ranges::is_permutation(found, large) ? 1 : 0;
  }
  CHECK(complete >= 49);
}
