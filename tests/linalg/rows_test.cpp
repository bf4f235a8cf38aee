#include <lode/linalg/detail/reservoir.hpp>
#include <lode/linalg/detail/rows.hpp>
#include <lode/linalg/row_stream.hpp>

#include "support/points.hpp"
#include "support/test.hpp"

#include <list>

using namespace lode::detail;

namespace {

/// Checks the values, and returns whether they were read in place.
template <class Dense>
bool reads_in_place(const Dense& given, const lode::Matrix<float>& owner) {
  const RowMajorInput<float> input(given, 2);
  const Rows<float> rows = input.rows();
  lode::Matrix<float> expected;
  expected = given;
  bool same = true;
  for (std::size_t i = 0; i < rows.count; ++i) {
    same = same && std::equal(rows[i], rows[i] + rows.columns, rows_in_place(expected)[i]);
  }
  CHECK(same);
  return std::less_equal{}(owner.data(), rows.values) &&
         std::less{}(rows.values, owner.data() + owner.size());
}

}  // namespace

static_assert(lode::DenseMatrix<Eigen::ArrayXXf> && !lode::DenseMatrix<Eigen::MatrixXi>);
static_assert(lode::NumberVector<std::list<int>> && !lode::NumberVector<Eigen::MatrixXd>);
static_assert(lode::RewindableRowStream<lode::MatrixRows<float>>);

TEST_CASE("row-major data is read in place, and any other expression is copied") {
  const auto data = test::blobs<float>(5003, 37, 1, 1, 1);
  CHECK(reads_in_place(data, data));
  CHECK(reads_in_place(data.block(3, 2, 100, 5), data));
  CHECK(reads_in_place(data.col(4), data));
  CHECK(reads_in_place(lode::as_matrix(data.data(), std::size_t{10}, 3), data));
  CHECK_FALSE(reads_in_place(data.transpose(), data));
  CHECK_FALSE(reads_in_place(Eigen::MatrixXf(data), data));
  CHECK_FALSE(reads_in_place(Eigen::MatrixXf(data.leftCols(3)), data));
  CHECK_FALSE(reads_in_place(2 * data.array() + 1, data));
  CHECK_FALSE(reads_in_place(data(Eigen::seq(0, 99), Eigen::seq(0, 30, 2)), data));
}

TEST_CASE("the first value that is not finite is named by position") {
  auto data = test::blobs<double>(100'000, 3, 1, 1, 1);
  data(7, 1) = -50;
  CHECK(checked_magnitude("data", rows_in_place(data), 2) == 50);
  data(99'999, 2) = std::numeric_limits<double>::infinity();
  CHECK_ERROR("data(99999, 2) is inf", checked_magnitude("data", rows_in_place(data), 2));
  data(41, 0) = std::numeric_limits<double>::quiet_NaN();
  CHECK_ERROR("data(41, 0) is nan", checked_magnitude("data", rows_in_place(data), 2));
}

TEST_CASE("a stream collects into the matrix that it came from") {
  const auto data = test::blobs<double>(30'001, 5, 1, 1, 1);
  lode::MatrixRows stream(data);
  CHECK((lode::collect_rows(stream) == data));
  CHECK(stream.next(1).rows() == 0);
  stream.rewind();
  CHECK((stream.next(2) == data.topRows(2)));
}

TEST_CASE("a reservoir takes every row equally often") {
  const lode::Matrix<double> numbers = Eigen::VectorXd::LinSpaced(50, 0, 49);
  std::vector<int> taken(50);
  for (int seed = 0; seed < 10'000; ++seed) {
    Reservoir<double> sample(10, lode::Random(seed));
    lode::MatrixRows stream(numbers);
    for (int block = 0; block < 8; ++block) sample.add(rows_in_place(stream.next(7)));
    for (std::size_t i = 0; i < 10; ++i) ++taken[static_cast<std::size_t>(sample.rows()[i][0])];
  }
  for (const int count : taken) CHECK(count == Approx(2000).margin(160));
}
