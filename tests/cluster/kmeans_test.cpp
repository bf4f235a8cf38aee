#include <lode/cluster/kmeans.hpp>
#include <lode/io/table.hpp>

#include "support/points.hpp"
#include "support/test.hpp"

#include <locale>
#include <set>
#include <thread>

using lode::Matrix;

namespace {

template <class Scalar>
Matrix<Scalar> column(std::vector<Scalar> values) {
  return lode::as_matrix(values.data(), values.size(), 1);
}

template <class Scalar>
Matrix<Scalar> means_by_label(const Matrix<Scalar>& points, const std::vector<int>& labels,
                              Eigen::Index groups) {
  Matrix<double> sums = Matrix<double>::Zero(groups, points.cols());
  Eigen::ArrayXd counts = Eigen::ArrayXd::Zero(groups);
  Eigen::Index row = 0;
  for (const int label : labels) {
    sums.row(label) += points.row(row++).template cast<double>();
    ++counts(label);
  }
  return (sums.array().colwise() / counts).template cast<Scalar>();
}

template <class Scalar>
void check_consistent(const lode::KMeans<Scalar>& model, const Matrix<Scalar>& points) {
  const test::Assignment expected = test::assign(points, model.centers);
  CHECK((model.labels == expected.labels));
  CHECK(model.inertia == Approx(expected.inertia).epsilon(1e-10).scale(0));
  CHECK((model.predict(points) == expected.labels));
}

/// Whether each true mean is the nearest of one centre, and the other way round.
bool finds_every_cluster(const Matrix<double>& found, const Matrix<double>& truth) {
  const auto covers = [](const std::vector<int>& labels) {
    return std::set(labels.begin(), labels.end()).size() == labels.size();
  };
  return covers(test::assign(found, truth).labels) && covers(test::assign(truth, found).labels);
}

struct Shape {
  int rows;
  int columns;
  int clusters;
};

}  // namespace

TEMPLATE_TEST_CASE("every step equals a plain Lloyd step", "", float, double) {
  for (const Shape shape :
       {Shape{9, 1, 2}, {2500, 2, 40}, {5000, 4, 16}, {700, 7, 9}, {1500, 17, 35}, {600, 70, 33}}) {
    for (const double spread : {0.0, 4.0}) {
      CAPTURE(shape.columns, spread);
      const auto points =
          test::blobs<TestType>(shape.rows, shape.columns, shape.clusters - 1, spread, 1);
      Matrix<TestType> centers = points.topRows(shape.clusters);
      for (int step = 0; step < 8; ++step) {
        centers = means_by_label(points, test::assign(points, centers).labels, shape.clusters);
      }
      const auto model = lode::fit_kmeans_from(points, points.topRows(shape.clusters),
                                               {.max_iterations = 8, .tolerance = 0});
      CHECK((model.centers - centers).cwiseAbs().maxCoeff() <
            100 * std::numeric_limits<TestType>::epsilon());
      CHECK(model.convergence.iterations == 8);
      check_consistent(model, points);
    }
  }
}

TEMPLATE_TEST_CASE("K3: labels and inertia match the centres on all rows of awkward data", "",
                   float, double) {
  lode::Random random(2);
  for (int trial = 0; trial < 72; ++trial) {
    const int columns = 1 + static_cast<int>(random.below(trial % 2 == 0 ? 6 : 40));
    const int clusters = 1 + static_cast<int>(random.below(50));
    auto points =
        test::blobs<TestType>(clusters + static_cast<int>(random.below(500)), columns, 5, 3, trial);
    switch (trial / 2 % 9) {
      case 0:
        points.array() += TestType{30'000};
        break;
      case 1:
        points *= static_cast<TestType>(sizeof(TestType) == 4 ? 1e30 : 1e90);
        break;
      case 2:
        points *= static_cast<TestType>(sizeof(TestType) == 4 ? 1e-30 : 1e-90);
        break;
      case 3:
        points.row(0).array() += TestType{1e9};
        break;
      case 4:
        points.topRows(points.rows() / 2).array() += TestType{1e5};
        break;
      case 5:
        points.col(0).setConstant(7);
        break;
      case 6:
        points.col(0) *= TestType{1e6};
        break;
      case 7:
        points.bottomRows(points.rows() / 2).setZero();
        break;
      default:
        break;
    }
    CAPTURE(trial, columns, clusters);
    const auto model = lode::fit_kmeans(points, {.clusters = clusters, .seed = trial});
    check_consistent(model, points);
    CHECK(model.convergence.converged);
    CHECK(std::ranges::min(model.sizes) > 0);
  }
}

TEMPLATE_TEST_CASE("exact ties go to the lowest index", "", float, double) {
  for (const int columns : {2, 9, 24}) {
    const Matrix<TestType> points = test::blobs<TestType>(2000, columns, 1, 0, 3).array().round();
    const lode::KMeans<TestType> model{.centers = points.topRows(40)};
    CHECK((model.predict(points) == test::assign(points, model.centers).labels));
  }
}

TEST_CASE("K1: float data with an offset loses nothing") {
  const auto model =
      lode::fit_kmeans(column<float>({10'000, 10'001, 10'010, 10'011}), {.clusters = 2});
  CHECK(model.centers.minCoeff() == 10'000.5F);
  CHECK(model.centers.maxCoeff() == 10'010.5F);
  CHECK(model.inertia == 1);
}

TEST_CASE("K2: too few distinct rows give that many clusters, at once") {
  const auto points = column<double>({0.1, 0.1, 0.1, 1, 1});
  const auto model = lode::fit_kmeans(points, {.clusters = 3});
  CHECK(model.centers.rows() == 2);
  CHECK(model.inertia == 0);
  CHECK(model.convergence.iterations == 1);
  check_consistent(model, points);
  const auto from_afar = lode::fit_kmeans_from(points, column<double>({-5, 0.3, 9, 70}));
  CHECK(from_afar.centers.rows() == 2);
  CHECK(from_afar.convergence.converged);
  check_consistent(from_afar, points);
}

TEST_CASE("K2: an empty cluster is given the farthest row") {
  const auto model =
      lode::fit_kmeans_from(column<double>({0, 1, 2, 10}), column<double>({1, 1000}));
  CHECK((model.centers == column<double>({1, 10})));
}

TEST_CASE("K4: the default start and swap moves find well-separated clusters") {
  const auto points = test::blobs<double>(3000, 3, 60, 15, 4);
  const double truth = 3.0 * 3000;
  int plain_failures = 0;
  for (int seed = 0; seed < 20; ++seed) {
    const double plain =
        lode::fit_kmeans(points, {.clusters = 60, .swap_moves = false, .seed = seed}).inertia;
    const double swapped = lode::fit_kmeans(points, {.clusters = 60, .seed = seed}).inertia;
    CHECK(plain < 2 * truth);
    CHECK(swapped <= std::min(plain, truth));
    plain_failures += plain > truth ? 1 : 0;
  }
  CHECK(plain_failures > 0);
}

TEST_CASE("an outlier does not stop the other centres early") {
  auto points = test::blobs<double>(4000, 2, 1, 0, 5);
  const double without = lode::fit_kmeans(points, {.clusters = 10}).inertia;
  points(0, 0) = 1e12;
  CHECK(lode::fit_kmeans(points, {.clusters = 11}).inertia < 1.03 * without);
}

TEST_CASE("restarts keep the best run") {
  const auto points = test::blobs<float>(500, 5, 1, 0, 6);
  const auto best = lode::fit_kmeans(points, {.clusters = 12, .restarts = 10});
  CHECK(best.inertia < lode::fit_kmeans(points, {.clusters = 12}).inertia);
  check_consistent(best, points);
}

TEST_CASE("a weight counts as that many copies") {
  const auto points = test::blobs<double>(300, 3, 4, 2, 7);
  std::vector<int> weights;
  std::vector<int> copies;
  for (int i = 0; i < 300; ++i) {
    copies.insert(copies.end(), static_cast<std::size_t>(weights.emplace_back((i + 1) % 5)), i);
  }
  const Matrix<double> repeated = points(copies, Eigen::seqN(0, 3));
  const auto weighted = lode::fit_kmeans_from(points, points.topRows(4), weights);
  const auto plain = lode::fit_kmeans_from(repeated, points.topRows(4));
  CHECK(weighted.centers.isApprox(plain.centers, 1e-12));
  CHECK(weighted.inertia == Approx(plain.inertia));
  CHECK(weighted.sizes == plain.sizes);
  CHECK((weighted.labels == weighted.predict(points)));
}

TEST_CASE("weights may be zero or far apart, and may be a column of a matrix") {
  Matrix<double> table(5, 2);
  table << 0, 1e15, 1, 1, 100, 1e-9, 102, 1e-9, 9999, 0;
  const auto model = lode::fit_kmeans(table.col(0), table.col(1), {.clusters = 3});
  CHECK(model.centers.maxCoeff() == Approx(101));
  CHECK(model.inertia == Approx(2e-9));
}

TEMPLATE_TEST_CASE("A2: the same bits on 1, 2 and 5 threads, and in both storage orders", "[long]",
                   float, double) {
  for (const Shape shape : {Shape{60'000, 3, 12}, {12'000, 33, 40}}) {
    const auto points = test::blobs<TestType>(shape.rows, shape.columns, 25, 2, 8);
    const auto fit = [&](const auto& data, int threads) {
      return test::saved(
          lode::fit_kmeans(data, {.clusters = shape.clusters, .seed = 3, .threads = threads}));
    };
    const std::string on_one = fit(points, 1);
    CHECK((fit(points, 2) == on_one));
    CHECK((fit(points, 5) == on_one));
    CHECK((fit(Eigen::MatrixX<TestType>(points), 2) == on_one));
  }
}

TEST_CASE("A3: wrong shapes and values are named") {
  auto points = test::blobs<double>(10, 3, 2, 5, 9);
  const auto model = lode::fit_kmeans(points, {.clusters = std::size_t{2}});
  CHECK_ERROR("data is 3 x 10 and clusters is 4",
              lode::fit_kmeans(points.transpose(), {.clusters = 4}));
  CHECK_ERROR("data is 0 x 3", lode::fit_kmeans(points.topRows(0)));
  CHECK_ERROR("data is 10 x 0", lode::fit_kmeans(points.leftCols(0)));
  CHECK_ERROR("rows is 10 x 2 and the centers are 2 x 3", model.predict(points.leftCols(2)));
  CHECK_ERROR("rows is 1 x 1", model.predict(std::vector{1.0}));
  CHECK_ERROR("centers is 2 x 2", lode::fit_kmeans_from(points, points.topLeftCorner(2, 2)));
  CHECK_ERROR("weights has 2 entries", lode::fit_kmeans(points, std::vector{1, 2}));
  CHECK_ERROR("weights[0] is -1", lode::fit_kmeans(points, std::vector(10, -1)));
  CHECK_ERROR("weights is 0", lode::fit_kmeans(points, std::vector(10, 0)));
  CHECK_ERROR("clusters is -1", lode::fit_kmeans(points, {.clusters = -1}));
  CHECK_ERROR("restarts is 0", lode::fit_kmeans(points, {.restarts = 0}));
  CHECK_ERROR("tolerance is -1", lode::fit_kmeans(points, {.tolerance = -1}));
  CHECK_ERROR("the model is empty", lode::KMeans<double>{}.predict(points));
  points(4, 1) = std::nan("");
  CHECK_ERROR("data(4, 1) is nan", lode::fit_kmeans(points));
  CHECK_ERROR("rows(4, 1) is nan", model.predict(points));
  CHECK_ERROR("rows(0, 1) is nan", model.predict(points.row(4)));
}

TEST_CASE("predict takes one row, or rows of the other precision") {
  const auto points = test::blobs<float>(200, 3, 4, 5, 10);
  const auto model = lode::fit_kmeans(points, {.clusters = 4});
  CHECK(model.predict(points.row(7)) == model.labels[7]);
  CHECK(model.predict(std::array{points(8, 0), points(8, 1), points(8, 2)}) == model.labels[8]);
  CHECK((model.predict(points.cast<double>()) == model.labels));
  CHECK(model.predict({points(9, 0), points(9, 1), points(9, 2)}) == model.labels[9]);
  CHECK(model.predict(points.topRows(0)).empty());
}

TEST_CASE("A4: a saved model is the same under a decimal-comma locale") {
  struct DecimalComma : std::numpunct<char> {
   protected:
    [[nodiscard]] char do_decimal_point() const override { return ','; }
  };
  const auto points = test::blobs<double>(200, 3, 4, 5, 11);
  const auto model = lode::fit_kmeans(points, {.clusters = 4});
  const std::string plain = test::saved(model);
  const std::locale before = std::locale::global(std::locale(std::locale(), new DecimalComma));
  const auto again = test::loaded<lode::KMeans<double>>(test::saved(model));
  std::locale::global(before);
  CHECK((test::saved(again) == plain));
  CHECK((again.predict(points) == model.labels));
  CHECK_ERROR("scalar type is \"float64\"", test::loaded<lode::KMeans<float>>(plain));
}

TEMPLATE_TEST_CASE("models saved by version 0.1 still load", "", float, double) {
  const auto model = lode::load<lode::KMeans<TestType>>(
      test::fixture_path(sizeof(TestType) == 4 ? "kmeans-v1-float.lode" : "kmeans-v1-double.lode"));
  Matrix<TestType> centers(2, 2);
  centers << 0.5, 0, 10, 6;
  CHECK((model.centers == centers));
  CHECK(model.labels == std::vector{0, 0, 1, 1, 1});
  CHECK(model.sizes == std::vector{2.0, 3.0});
  CHECK(model.inertia == 2.5);
  CHECK(model.convergence == lode::Convergence{2, true, lode::StopReason::tolerance, 0});
}

TEST_CASE("A6: concurrent fits do not disturb each other") {
  const auto points = test::blobs<float>(20'000, 8, 10, 2, 12);
  const auto fit = [&](int seed) {
    return test::saved(lode::fit_kmeans(points, {.clusters = 10, .seed = seed}));
  };
  std::string theirs;
  std::thread other([&] { theirs = fit(1); });
  const std::string ours = fit(2);
  other.join();
  CHECK((theirs == fit(1)));
  CHECK((ours == fit(2)));
}

TEST_CASE("A7: the result says why it stopped, and a capped fit resumes") {
  const auto points = test::blobs<double>(3000, 4, 1, 0, 13);
  const auto capped = lode::fit_kmeans(points, {.clusters = 9, .max_iterations = 2});
  CHECK(capped.convergence.reason == lode::StopReason::max_iterations);
  CHECK_FALSE(capped.convergence.converged);
  CHECK(capped.convergence.residual > 1e-4);

  const auto resumed = lode::fit_kmeans_from(points, capped.centers);
  CHECK(resumed.convergence.reason == lode::StopReason::tolerance);
  CHECK(resumed.inertia < capped.inertia);

  const auto stop_at_two = [](const lode::Progress& progress) { return progress.iteration < 2; };
  const auto cancelled =
      lode::fit_kmeans(points, {.clusters = 9, .restarts = 5, .progress = stop_at_two});
  CHECK(cancelled.convergence.reason == lode::StopReason::cancelled);
  CHECK((cancelled.centers == capped.centers));
  check_consistent(cancelled, points);
}

TEST_CASE("the sums of two blocks, one of them sent as bytes, merge into the sums of both") {
  const Matrix<double> rows = test::blobs<double>(3, 9, 1, 1, 1);
  const double* const center = rows.data();
  lode::detail::ClusterSums first(1, 9);
  lode::detail::ClusterSums second(1, 9);
  for (int i = 0; i < 3; ++i) (i < 2 ? first : second).add(0, rows.row(i).data(), center, 1);
  lode::ByteWriter out;
  second.write(out);
  lode::ByteReader in(out.bytes());
  first.merge(lode::detail::ClusterSums::read(in));
  CHECK(first.mean_offset(0, 8) == Approx(rows.col(8).mean() - rows(0, 8)));
  CHECK(first.inertia() == Approx((rows.rowwise() - rows.row(0)).squaredNorm()));
  CHECK(first.members(0) == 3);
}

TEST_CASE("the default call finds every true cluster for 95 seeds in 100", "[data]") {
  for (const std::string name : {"s1", "a3", "unbalance"}) {
    const Matrix<double> points =
        lode::read_table(test::data_path("clustering/" + name + ".data")).values;
    const Matrix<double> given =
        lode::read_table(test::data_path("clustering/" + name + ".labels0")).values;
    std::vector<int> labels;
    for (const double label : given.reshaped()) labels.push_back(static_cast<int>(label) - 1);
    const Matrix<double> truth = means_by_label(points, labels, std::ranges::max(labels) + 1);
    int found = 0;
    for (int seed = 0; seed < 100; ++seed) {
      found +=
          finds_every_cluster(
              lode::fit_kmeans(points, {.clusters = truth.rows(), .seed = seed}).centers, truth)
              ? 1
              : 0;
    }
    CAPTURE(name);
    CHECK(found >= 95);
  }
}

TEMPLATE_TEST_CASE("many wide centres give exact labels, on rows that bytes hold badly too", "",
                   float, double) {
  for (const int columns : {64, 67, 256}) {
    Matrix<TestType> points = test::blobs<TestType>(900, columns, 1, 1, columns);
    points.middleRows(100, 100) = points.middleRows(100, 100).array().pow(7);
    points.middleRows(200, 60) = 9 * Matrix<TestType>::Identity(60, columns);
    points.middleRows(500, 60) = points.middleRows(200, 60) * TestType(0.51);
    points.middleRows(600, 50) *= TestType(1e-6);
    points.middleRows(700, 50) =
        TestType(0.500001) * points.topRows(50) + TestType(0.499999) * points.middleRows(50, 50);
    // Quarters add up exactly, so these midpoints are true ties.
    points.middleRows(260, 40) = (4 * points.middleRows(260, 40)).array().round() / 4;
    points.middleRows(750, 20) = (points.middleRows(260, 20) + points.middleRows(280, 20)) / 2;
    for (const int first : {0, 600}) {
      const lode::KMeans<TestType> model{.centers = points.middleRows(first, 300)};
      CHECK((model.predict(points) == test::assign(points, model.centers).labels));
    }
    check_consistent(lode::fit_kmeans_from(points, points.bottomRows(256), {.max_iterations = 3}),
                     points);
  }
}
