#include <lode/cluster.hpp>

#include "support/test.hpp"

TEST_CASE("version 1 of mixtures, dendrograms and diffusion maps loads") {
  std::istringstream in(test::contents(test::fixture_path("cluster-v1.lode")));
  for (const double expected : {-2.38737218, -2.42664927, -2.6447178, -2.3361914}) {
    CHECK(test::load_next<lode::GaussianMixture>(in).log_density({1, 2}) == Approx(expected));
  }
  CHECK(test::load_next<lode::Dendrogram>(in).merges.back().height == Approx(8.42509537));
  for (const double expected : {0.119800736, -0.302564358}) {
    CHECK(test::load_next<lode::DiffusionMap>(in).transform({1, 2})(0, 1) == Approx(expected));
  }
  auto kernel = [](double a, double b) { return 1 / (1 + (a - b) * (a - b)); };
  CHECK(test::load_next<lode::KernelDiffusionMap<double, decltype(kernel)>>(in, kernel)
            .transform(2.0)(0, 1) == Approx(0.367707361));
}
