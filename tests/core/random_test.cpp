#include <lode/core/estimate.hpp>
#include <lode/core/random.hpp>

#include "support/test.hpp"

#include <array>
#include <map>

TEST_CASE("A1: the generator gives SplitMix64's published sequence") {
  lode::Random random(1234567);
  CHECK(random.bits() == 6457827717110365317U);
  CHECK(random.bits() == 3203168211198807973U);
  CHECK(random.bits() == 9817491932198370423U);
  CHECK(lode::Random(1234567, 1).bits() != 6457827717110365317U);
}

// The values come from the same formulas, worked in Python.
TEST_CASE("A1: the distributions are pinned") {
  CHECK(lode::Random(1234567).uniform() == 0.3500795420214081);
  CHECK(lode::Random(1234567).below(1000) == 350);
  CHECK(lode::Random(1234567).normal() == Approx(-0.48024295503152287).epsilon(1e-14));
  std::array items{0, 1, 2, 3, 4, 5};
  lode::Random(1234567).shuffle(items);
  CHECK(items == std::array{3, 1, 4, 5, 0, 2});
}

TEST_CASE("the distributions have the right shape") {
  lode::Random random(5);
  constexpr int draws = 120'000;
  std::map<std::array<int, 3>, int> orders;
  int within_one = 0;
  int in_first_third = 0;
  double sum = 0;
  for (int i = 0; i < draws; ++i) {
    std::array items{0, 1, 2};
    random.shuffle(items);
    ++orders[items];
    const double normal = random.normal();
    within_one += std::abs(normal) < 1 ? 1 : 0;
    sum += normal;
    in_first_third += random.below(3ULL << 62U) % 3 == 0 ? 1 : 0;
  }
  REQUIRE(orders.size() == 6);
  for (const auto& order : orders) CHECK(order.second == Approx(draws / 6.0).epsilon(0.03));
  CHECK(within_one == Approx(0.6827 * draws).epsilon(0.01));
  CHECK(std::abs(sum) < 4 * std::sqrt(draws));
  CHECK(in_first_third == Approx(draws / 3.0).epsilon(0.02));
  CHECK_ERROR("bound is 0", random.below(0));
}

TEST_CASE("confidence levels become the tabulated normal quantiles") {
  CHECK(lode::detail::normal_half_width(0.5) == Approx(0.6744897502).epsilon(1e-9));
  CHECK(lode::detail::normal_half_width(0.99) == Approx(2.5758293035).epsilon(1e-9));
  CHECK(lode::detail::normal_half_width(0.999999) == Approx(4.8916384757).epsilon(1e-9));
  CHECK_ERROR("confidence is 95", lode::detail::normal_half_width(95));
}
