#include "support/awkward.hpp"

#include <lode/cluster.hpp>

using test::as_row;
using test::drive;
using test::Table;

TEST_CASE("awkward data: k-means and mixtures") {
  drive("k-means", [](const Table& x, double unit) {
    const auto model = lode::fit_kmeans(x, {.clusters = 2});
    CHECK((model.predict(x) == model.labels));
    return as_row(model.centers, unit);
  });
  drive("mini-batch k-means", [](const Table& x, double unit) {
    return as_row(lode::fit_minibatch_kmeans(lode::MatrixRows(x), {.clusters = 2}).centers, unit);
  });
  using enum lode::Covariance;
  for (const lode::Covariance form : {full, diagonal, spherical, tied}) {
    drive("mixture", [&](const Table& x, double unit) {
      const auto model = lode::fit_gaussian_mixture(x, {.components = 2, .covariance = form});
      CHECK(std::isfinite(model.log_likelihood(x)));
      CHECK(model.probabilities(x).sum() == Approx(x.rows()));
      return as_row(model.means(), unit);
    });
  }
  drive("choice of mixture", [](const Table& x, double unit) {
    return as_row(lode::choose_gaussian_mixture(x, {.max_components = 2}).model.means(), unit);
  });
}

TEST_CASE("awkward data: trees, walks and scores") {
  using enum lode::Linkage;
  for (const lode::Linkage method : {single, complete, average, weighted, ward, centroid, median}) {
    drive("linkage", [&](const Table& x, double unit) {
      std::vector<double> heights;
      for (const auto& merge : lode::linkage(x, {.method = method}).merges)
        heights.push_back(merge.height);
      CHECK(std::ssize(heights) == x.rows() - 1);
      return as_row(heights, unit);
    });
  }
  drive("diffusion map", [](const Table& x, double) {
    const auto map = lode::fit_diffusion_map(x);
    CHECK(test::farthest(map.transform(x), map.coordinates) < 1e-3);
    return as_row(map.eigenvalues);
  });
  drive("spectral clustering",
        [](const Table& x, double) { return as_row(lode::spectral_clustering(x).labels); });
  drive("silhouette", [](const Table& x, double) {
    std::vector<int> labels(static_cast<std::size_t>(x.rows()));
    for (int i = 0; int& label : labels) label = i++ % 2;
    return as_row(lode::silhouette(x, labels).values);
  });
}

TEST_CASE("threads may share a clustering model") {
  lode::Random random(1);
  const Table x = test::normal_table(600, 3, random);
  const auto centers = lode::fit_kmeans(x);
  const auto mixture = lode::fit_gaussian_mixture(x);
  const auto map = lode::fit_diffusion_map(x);
  CHECK(test::is_safe_to_share([&] { return as_row(centers.predict(x)); }));
  CHECK(test::is_safe_to_share([&] { return mixture.probabilities(x); }));
  CHECK(test::is_safe_to_share([&] { return map.transform(x); }));
  CHECK(test::is_safe_to_share([&] { return as_row(map.diffuse(x.col(0), 3)); }));
}
