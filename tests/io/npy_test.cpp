#include <lode/io/npy.hpp>

#include "support/points.hpp"
#include "support/test.hpp"

namespace {

/// NumPy saved this matrix in each of the fixtures.
lode::Matrix<double> fixture_matrix() { return lode::Matrix<double>{{1, 2, 3}, {4, 5, 100}}; }

std::string written(const auto& array) {
  std::ostringstream out;
  lode::write_npy(array, out);
  return out.str();
}

lode::Matrix<double> from_bytes(const std::string& bytes) {
  std::istringstream in(bytes);
  return lode::read_npy(in);
}

lode::Matrix<double> with_header(const std::string& type, const std::string& shape) {
  const std::string text =
      "{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + "}";
  return from_bytes(std::string("\x93NUMPY\1\0", 8) + static_cast<char>(text.size()) + '\0' + text);
}

}  // namespace

TEST_CASE("NumPy's files are read in any element type and order") {
  for (const std::string name : {"f8", "f4-big-endian", "f2", "i8", "u1", "fortran", "version-2"}) {
    CAPTURE(name);
    CHECK((lode::read_npy(test::fixture_path("numpy-" + name + ".npy")) == fixture_matrix()));
  }
  CHECK((lode::read_npy<float>(test::fixture_path("numpy-vector-i4.npy")) ==
         Eigen::Vector3f(3, -1, 2)));
}

TEST_CASE("written files equal NumPy's byte for byte") {
  const std::string expected = test::contents(test::fixture_path("numpy-f8.npy"));
  CHECK(written(fixture_matrix()) == expected);
  CHECK(written(Eigen::MatrixXd(fixture_matrix())) == expected);
  CHECK(written(fixture_matrix().cast<std::int64_t>()) ==
        test::contents(test::fixture_path("numpy-i8.npy")));
  CHECK((from_bytes(written(std::vector{true, false})) == Eigen::Vector2d(1, 0)));
  CHECK(written(std::vector{3, -1, 2}) ==
        test::contents(test::fixture_path("numpy-vector-i4.npy")));
}

TEST_CASE("an array streams in blocks, and rewinds") {
  const auto points = test::blobs<float>(20'000, 3, 1, 1, 1);
  std::istringstream in(written(points));
  lode::NpyRows<double> rows(in);
  CHECK((lode::collect_rows(rows) == points.cast<double>()));
  rows.rewind();
  CHECK(rows.next(5).rows() == 5);
  CHECK((rows.rest() == points.bottomRows(19'995).cast<double>()));
}

TEST_CASE("damaged and unsuitable arrays are refused") {
  const std::string bytes = written(fixture_matrix());
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    CHECK_THROWS_AS(from_bytes(bytes.substr(0, size)), lode::Error);
  }
  CHECK_ERROR("MB of memory", with_header("'<f8'", "(1000000000000, 1000)"));
  CHECK_ERROR("3 dimensions", with_header("'<f8'", "(1, 2, 3)"));
  CHECK_ERROR("shape", with_header("'<f8'", "(-1,)"));
  CHECK_ERROR("shape", with_header("'<f8'", "(1,"));
  CHECK_ERROR("\"c16\"", with_header("'<c16'", "(1,)"));
  CHECK_ERROR("\"O\"", with_header("'|O'", "(1,)"));
  CHECK_ERROR("plain numbers", with_header("[('a', '<f8')]", "(1,)"));
}

TEST_CASE("a double that is too large for float is refused") {
  std::istringstream in(written(lode::Matrix<double>{{1, 1e300}}));
  CHECK_ERROR("too large for float", lode::read_npy<float>(in));
}
