#include <lode/factor.hpp>

#include "support/matrices.hpp"
#include "support/test.hpp"

// The fixture holds fits to the 3 x 4 table below, and to it as a 3 x 2 x 2 tensor.
TEST_CASE("factorisations saved in version 1 still open, whole") {
  const test::Table data{{2, 1, 0, 0}, {0, 0, 3, 1}, {4, 2, 3, 1}};
  std::istringstream in(test::contents(test::fixture_path("factor-v1.lode")));

  const auto nmf = test::load_next<lode::Nmf<double>>(in);
  CHECK(test::farthest(test::product(nmf.transform(data), nmf.h), data) < 1e-4);
  const auto divergent = test::load_next<lode::Nmf<float>>(in);
  CHECK(divergent.kind == lode::NmfLoss::kullback_leibler);
  CHECK((divergent.transform(data) - divergent.w).norm() < 0.05);
  const auto pca = test::load_next<lode::Pca<double>>(in);
  CHECK(test::farthest(pca.inverse_transform(pca.transform(data)), data) < 1e-12);
  const auto topics = test::load_next<lode::TopicModel>(in);
  CHECK(topics.top_words(0, 2) == std::vector{0, 1});
  CHECK(topics.anchors.size() == 2);
  auto ratings = test::load_next<lode::MatrixCompletion>(in);
  CHECK(ratings.rated[1] == std::vector{2, 3});
  CHECK(ratings.predict(ratings.add_user({2, 3}, {3, 1}), 0) == Approx(ratings.predict(1, 0)));
  const auto cp = test::load_next<lode::Cp<double>>(in);
  CHECK(test::farthest(lode::unfold(cp.reconstruct(), 0), data) < 1e-4);
  const auto tucker = test::load_next<lode::Tucker<double>>(in);
  CHECK(test::farthest(lode::unfold(tucker.reconstruct(), 0), data) < 1e-12);
}
