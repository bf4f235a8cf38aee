#include <lode/linalg/neighbors.hpp>

#include "support/points.hpp"
#include "support/test.hpp"

#include <numbers>

namespace {

/// The rows listed differ, lie at the distances given, and those are the least there are.
template <class Scalar>
void check_nearest(const lode::Neighbors<Scalar>& found, lode::Matrix<double> all, double slack) {
  double worst = 0;
  for (Eigen::Index i = 0; i < all.rows(); ++i) {
    std::vector<double> sorted(all.row(i).begin(), all.row(i).end());
    std::ranges::sort(sorted);
    for (Eigen::Index rank = 0; rank < found.indices.cols(); ++rank) {
      const double own = std::exchange(all(i, found.indices(i, rank)), -1);
      worst = std::max({worst, std::abs(own - sorted.begin()[rank]) / (1 + std::abs(own)),
                        std::abs(own - found.distances(i, rank)) / (1 + std::abs(own))});
    }
  }
  CHECK(worst <= slack);
}

}  // namespace

TEMPLATE_TEST_CASE("nearest neighbours equal brute force", "", float, double) {
  const double slack = sizeof(TestType) == 4 ? 1e-5 : 1e-13;
  for (const auto& [rows, columns, count] :
       {std::tuple(2, 1, 1), {33, 2, 32}, {500, 2, 7}, {400, 5, 90}, {300, 41, 16}}) {
    for (const auto metric :
         {lode::Metric::euclidean, lode::Metric::manhattan, lode::Metric::cosine}) {
      CAPTURE(rows, columns, metric);
      const lode::Matrix<TestType> points = test::blobs<TestType>(rows, columns, 4, 3, 1);
      const lode::Matrix<double>& exact = points.template cast<double>();
      const lode::Matrix<double> queries =
          test::blobs<TestType>(70, columns, 3, 3, 2).template cast<double>();
      const lode::NeighborIndex index(points, {.metric = metric});
      check_nearest(index.nearest(queries, count), test::distances(queries, exact, metric), slack);
      lode::Matrix<double> among = test::distances(exact, exact, metric);
      among.diagonal().setConstant(1e9);
      check_nearest(lode::nearest_neighbors(points, count, {.metric = metric}), among, slack);
    }
  }
}

TEST_CASE("a radius search includes the boundary, and repeats are neighbours at 0") {
  const lode::Matrix<double> grid = test::blobs<double>(600, 3, 2, 1, 3).array().round();
  const lode::Matrix<double> all = test::distances(grid, grid);
  const lode::NeighborIndex index(grid);
  for (const double radius : {0.0, 1.0, std::numbers::sqrt3, 100.0}) {
    const auto lists = index.within(grid, radius);
    for (int i = 0; i < grid.rows(); i += 7) {
      std::vector<lode::Neighbor<double>> expected;
      for (int j = 0; j < grid.rows(); ++j) {
        if (all(i, j) <= radius) expected.push_back({j, all(i, j)});
      }
      std::ranges::sort(expected, {}, [](auto one) { return std::pair(one.distance, one.index); });
      REQUIRE((lists.begin()[i] == expected));
    }
  }
  lode::Matrix<double> others = all;
  others.diagonal().setConstant(1e9);
  check_nearest(index.nearest_others(5), others, 1e-15);
  CHECK(index.nearest_others(5, {.threads = 1}).indices ==
        index.nearest_others(5, {.threads = 3}).indices);
}

TEST_CASE("K1: neither an offset nor an extreme scale changes the neighbours") {
  const lode::Matrix<float> line{{0}, {1}, {10}, {12}};
  for (const auto& [offset, scale] : {std::pair(1e4F, 1.0F), {0.0F, 1e30F}, {0.0F, 1e-30F}}) {
    const lode::Matrix<float> moved = line.array() * scale + offset;
    const auto found = lode::nearest_neighbors(moved, 1);
    CHECK(found.indices == lode::Matrix<int>{{1}, {0}, {3}, {2}});
    CHECK(found.distances(3, 0) / scale == Approx(2));
  }
}

TEST_CASE("neighbour search refuses bad input") {
  lode::Matrix<double> points{{0, 0}, {3, 4}};
  const lode::NeighborIndex index(points);
  CHECK(index.nearest({3, 3}, 2).distances(0, 0) == 1);
  CHECK_ERROR("count is 3", index.nearest(points, 3));
  CHECK_ERROR("count is 2", index.nearest_others(2));
  CHECK_ERROR("expected 2 columns", index.nearest({1, 2, 3}, 1));
  CHECK_ERROR("radius is -1", index.within(points, -1));
  CHECK_ERROR("row 0 of data is 0", lode::NeighborIndex(points, {.metric = lode::Metric::cosine}));
  CHECK_ERROR("row 0 of queries has magnitude",
              lode::NeighborIndex<float>(points).nearest({1e30, 0.0}, 1));
  const lode::Matrix<float> wild{{1}, {2}, {1e30F}, {4}};
  CHECK_ERROR("row 2 of data has magnitude", lode::NeighborIndex(wild));
  CHECK(lode::NeighborIndex<double>(wild).nearest_others(1).distances(3, 0) == 2);
  points(1, 0) = std::numeric_limits<double>::quiet_NaN();
  CHECK_ERROR("queries(1, 0) is nan", index.nearest(points, 1));
  CHECK_ERROR("data(1, 0) is nan", lode::NeighborIndex(points));
}

TEST_CASE("wide rows have exact neighbours, far from the origin or beside outliers") {
  lode::Random random(6);
  for (const double apart : {0.0, 3.0, 3000.0}) {
    lode::Matrix<double> data(1100, 50);
    for (Eigen::Index i = 0; i < data.size(); ++i) {
      data.data()[i] = 100 + random.normal() + apart * static_cast<double>(i / 50 % 3);
    }
    data.row(7) = data.row(8);
    data.row(9).array() += 1e20;
    const auto all = lode::nearest_neighbors(data, 4);
    // Single queries are not screened.
    const lode::NeighborIndex index(data);
    int wrong = 0;
    for (Eigen::Index i = 0; i < data.rows(); i += 3) {
      wrong += index.nearest(data.row(i), 5).distances.rightCols(4) == all.distances.row(i) ? 0 : 1;
    }
    CHECK(wrong == 0);
  }
}
