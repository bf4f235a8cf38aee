#include <lode/cluster/agreement.hpp>
#include <lode/cluster/silhouette.hpp>

#include "support/points.hpp"
#include "support/test.hpp"

TEST_CASE("the adjusted Rand index equals a count of pairs") {
  lode::Random random(1);
  std::vector<int> one(80);
  std::vector<std::string> other(80);
  for (std::size_t i = 0; i < one.size(); ++i) {
    one[i] = static_cast<int>(random.below(5)) - 2;
    other[i] = std::to_string(one[i] + static_cast<int>(random.below(2)));
  }
  Eigen::Matrix2d pairs = Eigen::Matrix2d::Zero();
  for (std::size_t i = 0; i < one.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      ++pairs(one[i] == one[j] ? 1 : 0, other[i] == other[j] ? 1 : 0);
    }
  }
  CHECK(
      lode::adjusted_rand_index(one, other) ==
      Approx(2 * (pairs(0, 0) * pairs(1, 1) - pairs(0, 1) * pairs(1, 0)) /
             (pairs.row(0).sum() * pairs.col(1).sum() + pairs.row(1).sum() * pairs.col(0).sum())));
}

TEST_CASE("agreement scores on small cases") {
  CHECK(lode::adjusted_rand_index({0, 0, 1, 1}, {0, 1, 0, 1}) == Approx(-0.5));
  CHECK(lode::normalized_mutual_information({0, 0, 1, 1}, {0, 1, 0, 1}) == Approx(0).margin(1e-15));
  // One bit is shared, of one and one and a half.
  CHECK(lode::normalized_mutual_information({0, 0, 1, 1}, {0, 0, 1, 2}) == Approx(0.8));
  for (const std::vector<int>& same : {std::vector{7}, {1, 1, 1}, {1, 2, 3}}) {
    CHECK(lode::adjusted_rand_index(same, same) == 1);
    CHECK(lode::normalized_mutual_information(same, same) == 1);
  }
  CHECK(lode::adjusted_rand_index({1, 1, 1}, {1, 2, 3}) == 0);
  CHECK_ERROR("there are 2 and 1 labels", lode::adjusted_rand_index({1, 2}, {1}));
}

TEST_CASE("silhouettes follow their definition") {
  const lode::Matrix<double> points = test::blobs<double>(150, 5, 3, 2, 2);
  std::vector<int> labels = test::blob_labels(150, 3);
  labels[149] = 3;
  for (const auto metric :
       {lode::Metric::euclidean, lode::Metric::manhattan, lode::Metric::cosine}) {
    const lode::Matrix<double> distances = test::distances(points, points, metric);
    const lode::Silhouette found = lode::silhouette(points, labels, {metric});
    for (int i = 0; i < 149; ++i) {
      Eigen::Array4d totals = Eigen::Array4d::Zero();
      Eigen::Array4d counts = Eigen::Array4d::Zero();
      for (int j = 0; j < 150; ++j) {
        totals[labels.begin()[j]] += distances(i, j);
        counts[labels.begin()[j]] += i == j ? 0 : 1;
      }
      totals /= counts;
      const double own = std::exchange(totals[i % 3], 1e9);
      REQUIRE(found.values.begin()[i] ==
              Approx((totals.minCoeff() - own) / std::max(own, totals.minCoeff())));
    }
    CHECK(found.values[149] == 0);
    CHECK(lode::silhouette_from_distances(distances, labels).mean == Approx(found.mean));
  }
  CHECK(
      lode::silhouette(lode::Matrix<double>(lode::Matrix<double>::Ones(4, 1)), {0, 0, 1, 1}).mean ==
      0);
  CHECK_ERROR("at least two clusters", lode::silhouette(points, std::vector<int>(150)));
}

TEST_CASE("silhouettes of wide rows are those of their distances") {
  lode::Random random(9);
  for (const int rows : {5, 24, 431}) {
    lode::Matrix<double> data(rows, 30);
    for (double& value : data.reshaped()) value = random.normal();
    std::vector<int> labels(static_cast<std::size_t>(rows));
    for (int& label : labels) label = std::bit_width(random.below(60));
    labels[0] = 9;
    lode::Matrix<double> distances(rows, rows);
    for (int i = 0; i < rows * rows; ++i)
      distances.data()[i] = (data.row(i / rows) - data.row(i % rows)).norm();
    const std::vector<double> found = lode::silhouette(data, labels).values;
    CHECK(std::ranges::equal(found, lode::silhouette_from_distances(distances, labels).values,
                             [](double a, double b) { return std::abs(a - b) < 1e-12; }));
    CHECK((found == lode::silhouette(data, labels, {.threads = 1}).values));
  }
}
