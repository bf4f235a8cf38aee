#include <lode/cluster.hpp>

#include "support/test.hpp"

namespace {

/// Loads the next object, which must save as it was.
template <class Saved, class... Kernel>
Saved load_next(std::istringstream& in, const Kernel&... kernel) {
  const auto start = static_cast<std::size_t>(in.tellg());
  auto object = lode::load<Saved>(in, kernel...);
  const std::string bytes = test::saved(object);
  CHECK((bytes == in.str().substr(start, bytes.size())));
  return object;
}

}  // namespace

TEST_CASE("version 1 of mixtures, dendrograms and diffusion maps loads") {
  std::istringstream in(test::contents(test::fixture_path("cluster-v1.lode")));
  for (const double expected : {-2.38737218, -2.42664927, -2.6447178, -2.3361914}) {
    CHECK(load_next<lode::GaussianMixture>(in).log_density({1, 2}) == Approx(expected));
  }
  CHECK(load_next<lode::Dendrogram>(in).merges.back().height == Approx(8.42509537));
  for (const double expected : {0.119800736, -0.302564358}) {
    CHECK(load_next<lode::DiffusionMap>(in).transform({1, 2})(0, 1) == Approx(expected));
  }
  auto kernel = [](double a, double b) { return 1 / (1 + (a - b) * (a - b)); };
  CHECK(load_next<lode::KernelDiffusionMap<double, decltype(kernel)>>(in, kernel)
            .transform(2.0)(0, 1) == Approx(0.367707361));
}
