#include <lode/io/idx.hpp>
#include <lode/io/libsvm.hpp>

#include "support/test.hpp"

using Matrix = lode::Matrix<double>;
using namespace std::string_literals;

namespace {

lode::LibsvmFile<double> sparse(const std::string& text, const lode::LibsvmOptions& options = {}) {
  std::istringstream in(text);
  return lode::read_libsvm(in, options);
}

Matrix array(const std::string& bytes) {
  std::istringstream in(bytes);
  return lode::read_idx<double>(in);
}

}  // namespace

TEST_CASE("LIBSVM files read the same however they were written") {
  for (const char* text : {"+1 1:0.5 3:-2\n-1\n2.5 2:100",
                           "# note\r\n1\tqid:3 3:-2 1:.5 # why\r\n\r\n-1 \r\n2.5 2:1e2\r\n",
                           "1 0:0.5 2:-2\n-1\n2.5 1:100\n"}) {
    INFO(text);
    CHECK(Matrix(sparse(text).values) == Matrix{{0.5, 0, -2}, {0, 0, 0}, {0, 100, 0}});
    CHECK(sparse(text).targets == std::vector{1.0, -1.0, 2.5});
  }
  const auto narrow = sparse("1:7 5:8\n", {.columns = 3, .first_index = 0});
  CHECK((Matrix(narrow.values) == Matrix{{0, 7, 0}} && narrow.entries_beyond == 1 &&
         narrow.targets.empty()));
}

TEST_CASE("a malformed LIBSVM file gives the line and the cause") {
  CHECK_ERROR("line 2: \"3\" is not index:value", sparse("1 1:1\n1 3\n"));
  CHECK_ERROR("line 1: the index 2 is given twice", sparse("1 2:1 2:3\n"));
  CHECK_ERROR("line 1: a value is \"nan\"", sparse("1 2:nan\n"));
  CHECK_ERROR("line 1: the target is \"1,2\"", sparse("1,2 2:1\n"));
  CHECK_ERROR("line 1: an index is 99999999999", sparse("1 99999999999:1\n"));
  CHECK_ERROR("line 2: some lines have a target", sparse("1 1:1\n2:1\n"));
  CHECK_ERROR("no rows", sparse("# nothing\n"));
}

TEST_CASE("IDX arrays are big-endian, with a row for each item") {
  const std::string images = "\0\0\x08\x03\0\0\0\x02\0\0\0\x01\0\0\0\x02\x01\x02\x03\xFF"s;
  CHECK(array(images) == Matrix{{1, 2}, {3, 255}});
  CHECK(array("\0\0\x0B\x01\0\0\0\x01\xFF\xFE"s) == Matrix{{-2}});
  CHECK(array("\0\0\x0D\x01\0\0\0\x01\x3F\xC0\0\0"s) == Matrix{{1.5}});
  CHECK_ERROR("cut short", array(images.substr(0, 19)));
  CHECK_ERROR("goes on", array(images + 'x'));
  std::istringstream huge("\0\0\x0E\x01\0\0\0\x01\x7E\0\0\0\0\0\0\0"s);
  CHECK_ERROR("too large for float", lode::read_idx<float>(huge));
  CHECK_ERROR("not an IDX file", array("1,2\n"));
  CHECK_ERROR("memory", array("\0\0\x08\x02\x7F\0\0\0\x7F\0\0\0"s));
}
