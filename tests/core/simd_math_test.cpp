#include <lode/core/random.hpp>
#include <lode/core/simd_math.hpp>

#include "support/test.hpp"

TEST_CASE("the elementary functions in lanes agree with the standard library's") {
  using Reals = lode::simd::Batch<double>;
  const auto error = [](Reals ours, double expected) {
    return std::abs(lode::simd::to_array(ours).back() / expected - 1) / 0x1p-52;
  };
  lode::Random random(1);
  double worst = 0;
  for (int trial = 0; trial < 100'000; ++trial) {
    const double angle = std::pow(random.uniform(), 3) * std::numbers::pi / 2;
    const double x = std::pow(2 * random.uniform() - 1, 5) * 700;
    worst = std::max(
        {worst, error(lode::simd::sin(Reals(angle)), std::sin(angle)),
         error(lode::simd::exp(Reals(x)), std::exp(x)) / std::max(std::abs(x), 1.0),
         std::exp(x) == 1 ? 0 : error(lode::simd::log(Reals(std::exp(x))), std::log(std::exp(x)))});
  }
  CHECK(worst < 4);
}

TEMPLATE_TEST_CASE("the short series keep their accuracy, and exp(0) is 1", "", float, double) {
  using Reals = lode::simd::Batch<TestType>;
  long double worst = 0;
  for (int step = -5000; step <= 5000; ++step) {
    const TestType x = static_cast<TestType>(step) / 5000;
    const long double exp = lode::simd::to_array(lode::simd::exp(Reals(x)))[0];
    const long double cos = lode::simd::to_array(lode::simd::cos_turns(Reals(x)))[0];
    worst = std::max({worst, std::abs(exp / std::exp(1.0L * x) - 1),
                      std::abs(cos - std::cos(2 * std::numbers::pi_v<long double> * x))});
  }
  CHECK(worst < 6 * std::numeric_limits<TestType>::epsilon());
  CHECK(lode::simd::to_array(lode::simd::exp(Reals(0)))[0] == 1);
}
