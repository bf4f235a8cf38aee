#include "support/awkward.hpp"

#include <lode/factor.hpp>

using test::as_row;
using test::drive;
using test::Table;

namespace {

constexpr test::Promises fills_gaps{.refuses_nan = false};

auto tensor_of(const Table& x) {
  const Eigen::Index halves = 2 - x.rows() % 2;
  return lode::as_tensor(x.data(), {halves, x.rows() / halves, x.cols()});
}

}  // namespace

TEST_CASE("awkward data: matrix factorisations") {
  drive("SVD", [](const Table& x, double unit) {
    const auto svd = lode::truncated_svd(x, {.rank = 1});
    CHECK(test::off_orthonormal(svd.u) + test::off_orthonormal(svd.v) < 1e-9);
    return as_row(svd.values, unit);
  });
  for (const bool standardize : {false, true}) {
    drive("PCA", [&](const Table& x, double unit) {
      const auto pca = lode::fit_pca(x, {.components = 1, .standardize = standardize});
      return as_row(pca.inverse_transform(pca.transform(x)), unit);
    });
  }
  for (const lode::NmfLoss loss : {lode::NmfLoss::frobenius, lode::NmfLoss::kullback_leibler}) {
    drive(
        "NMF",
        [&](const Table& x, double unit) {
          const auto nmf = lode::fit_nmf(x, {.rank = 2, .loss = loss});
          CHECK((nmf.w.minCoeff() >= 0 && nmf.h.minCoeff() >= 0));
          return as_row(test::product(nmf.w, nmf.h), unit);
        },
        fills_gaps);
  }
  drive("topics",
        [](const Table& x, double) {
          const lode::TopicModel model = lode::fit_topics(x, {.topics = 2});
          CHECK(model.topics.sum() == Approx(2));
          return model.mixtures;
        },
        {.ignores_units = false});
  drive(
      "completion",
      [](const Table& x, double unit) {
        return as_row(std::array{lode::fit_matrix_completion(x, {.rank = 2}).predict(0, 0)}, unit);
      },
      fills_gaps);
}

TEST_CASE("awkward data: tensors") {
  drive(
      "CP",
      [](const Table& x, double unit) {
        return as_row(lode::fit_cp(tensor_of(x), {.rank = 1}).reconstruct(), unit);
      },
      fills_gaps);
  drive("Tucker", [](const Table& x, double unit) {
    return as_row(lode::fit_tucker(tensor_of(x), {.ranks = {1, 1, 1}}).reconstruct(), unit);
  });
}

TEST_CASE("threads may share a factorisation") {
  lode::Random random(1);
  const Table x = test::positive_table(200, 10, random);
  const auto nmf = lode::fit_nmf(x, {.rank = 3});
  const auto pca = lode::fit_pca(x);
  CHECK(test::is_safe_to_share([&] { return nmf.transform(x); }));
  CHECK(test::is_safe_to_share([&] { return pca.transform(x); }));
}
