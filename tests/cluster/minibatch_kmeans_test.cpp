#include <lode/cluster/minibatch_kmeans.hpp>

#include "support/points.hpp"
#include "support/test.hpp"

namespace {

/// Rows that, like a pipe's, can be read once or not.
class Source : public lode::MatrixRows<float> {
 public:
  Source(const lode::Matrix<float>& rows, bool rewinds) : MatrixRows(rows), rewinds_(rewinds) {}
  [[nodiscard]] bool can_rewind() const { return rewinds_; }

 private:
  bool rewinds_;
};

lode::Matrix<float> sorted_by_group(const lode::Matrix<float>& points, int groups) {
  lode::Matrix<float> sorted(points.rows(), points.cols());
  for (int i = 0; i < points.rows(); ++i) {
    sorted.row(i % groups * (points.rows() / groups) + i / groups) = points.row(i);
  }
  return sorted;
}

}  // namespace

TEST_CASE("mini-batches come within a percent of the full fit, on shuffled and sorted rows") {
  const auto shuffled = test::blobs<float>(48'000, 5, 12, 6, 1);
  const double full = lode::fit_kmeans(shuffled, {.clusters = 12}).inertia;
  for (const lode::Matrix<float>& points : {shuffled, sorted_by_group(shuffled, 12)}) {
    for (const bool rewinds : {true, false}) {
      CAPTURE(rewinds);
      const auto model = lode::fit_minibatch_kmeans(
          Source(points, rewinds), {.clusters = 12, .batch_size = 1000, .sample_size = 3000});
      const double inertia = test::assign(points, model.centers).inertia;
      CHECK(inertia < (rewinds ? 1.0005 : 1.01) * full);
      CHECK(model.inertia == Approx(inertia).epsilon(rewinds ? 1e-9 : 0.05));
      CHECK(std::accumulate(model.sizes.begin(), model.sizes.end(), 0.0) == Approx(48'000));
    }
  }
}

TEST_CASE("a stream that fits in the sample gets the full fit") {
  const auto points = test::blobs<float>(900, 3, 5, 4, 2);
  for (const bool rewinds : {true, false}) {
    CHECK((lode::fit_minibatch_kmeans(Source(points, rewinds), {.clusters = 5}).centers ==
           lode::fit_kmeans(points, {.clusters = 5}).centers));
  }
}

TEST_CASE("rows that the sample missed still get the clusters that it could not fill") {
  lode::Matrix<float> points = lode::Matrix<float>::Zero(200'000, 1);
  points(70'000, 0) = 100;
  points(199'999, 0) = 1000;
  for (const bool rewinds : {true, false}) {
    const auto model = lode::fit_minibatch_kmeans(
        Source(points, rewinds), {.clusters = 3, .batch_size = 5000, .sample_size = 100});
    CHECK(test::assign(points, model.centers).inertia == 0);
  }
}

TEST_CASE("A2: mini-batches give the same bits on any number of threads", "[long]") {
  const auto points = test::blobs<float>(100'000, 16, 9, 1, 3);
  const auto fit = [&](int threads) {
    return test::saved(
        lode::fit_minibatch_kmeans(Source(points, true), {.clusters = 9, .threads = threads}));
  };
  CHECK((fit(1) == fit(2)));
  CHECK((fit(1) == fit(5)));
}

TEST_CASE("a bad stream is refused by row") {
  auto points = test::blobs<float>(5000, 2, 3, 4, 4);
  const lode::Matrix<float> empty;
  CHECK_ERROR("data is 0 x 0", lode::fit_minibatch_kmeans(Source(empty, true)));
  CHECK_ERROR("sample_size is 3",
              lode::fit_minibatch_kmeans(Source(points, true), {.sample_size = 3}));
  points(4321, 1) = std::nanf("");
  CHECK_ERROR("stream(4321, 1) is nan",
              lode::fit_minibatch_kmeans(Source(points, true), {.batch_size = 100}));
}
