#include <lode/graphical.hpp>

#include "support/test.hpp"

TEST_CASE("version 1 of each graphical model loads") {
  std::istringstream in(test::contents(test::fixture_path("graphical-v1.lode")));
  CHECK(test::load_next<lode::CategoricalHmm>(in).log_likelihood({1, 5}) == Approx(-3.66868712));
  CHECK(test::load_next<lode::GaussianHmm>(in).log_likelihood({1, 5}) == Approx(-2.76436795));
  CHECK(test::load_next<lode::PoissonHmm>(in).log_likelihood({1, 5}) == Approx(-3.9286289));
  CHECK(lode::marginals(test::load_next<lode::BayesNet>(in)).probability("wet", "yes") ==
        Approx(0.31));
  CHECK(lode::marginals(test::load_next<lode::FactorGraph>(in)).probability(1, 2) ==
        Approx(11.0 / 21));
}
