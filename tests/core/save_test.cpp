#include <lode/core/file.hpp>
#include <lode/core/save.hpp>

#include "support/test.hpp"

#include <vector>

namespace {

template <std::uint16_t Version>
struct Series {
  std::vector<double> values;

  static lode::SavedType saved_type() {
    return {.kind = "series", .version = Version, .scalar = "float64"};
  }
  void write(lode::ByteWriter& out) const { out.put_counted<double>(values); }
  static Series read(lode::ByteReader& in, std::uint16_t /*version*/) {
    return {in.get_counted<double>()};
  }
};

}  // namespace

TEST_CASE("objects load in the order that they were saved") {
  std::stringstream stream;
  lode::save(Series<1>{{0.1, -2}}, stream);
  lode::save(Series<1>{}, stream);
  CHECK(lode::peek(stream) == Series<1>::saved_type());
  CHECK(lode::load<Series<1>>(stream).values == std::vector{0.1, -2.0});
  CHECK(lode::load<Series<1>>(stream).values.empty());
}

TEST_CASE("A5: every truncation and every flipped bit is an error") {
  const std::string bytes = test::saved(Series<1>{{1, 2, 3}});
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    CHECK_THROWS_AS(test::loaded<Series<1>>(bytes.substr(0, size)), lode::Error);
  }
  for (std::size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    std::string damaged = bytes;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
    CHECK_THROWS_AS(test::loaded<Series<1>>(damaged), lode::Error);
  }
}

TEST_CASE("A5: a count that the bytes cannot hold is refused before allocating") {
  lode::ByteWriter out;
  out.put(std::uint64_t{1} << 61U);
  lode::ByteReader in(out.bytes());
  CHECK_ERROR("damaged", in.get_counted<double>());
}

TEST_CASE("older versions load, and newer ones are refused by number") {
  CHECK(test::loaded<Series<2>>(test::saved(Series<1>{{4}})).values == std::vector{4.0});
  CHECK_ERROR("is version 2", test::loaded<Series<1>>(test::saved(Series<2>{})));
  CHECK_ERROR("not saved by lode", test::loaded<Series<1>>("a,b\n1,2\n"));
}

TEST_CASE("a failed write leaves the old file, and nothing else") {
  const test::ScratchFolder folder;
  const auto path = folder.path() / "series.lode";
  lode::save(Series<1>{{1}}, path);
  const auto give_up = [](std::ostream& out) {
    out << "half";
    throw lode::Error("gave up");
  };
  CHECK_ERROR("gave up", lode::write_file(path, give_up));
  CHECK(lode::load<Series<1>>(path).values == std::vector{1.0});
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
  CHECK_ERROR("cannot write", lode::save(Series<1>{}, folder.path() / "absent" / "x"));
  CHECK_ERROR("cannot read", lode::load<Series<1>>(folder.path() / "absent"));
}

TEST_CASE("replacing a file keeps its permissions and the links to it") {
  namespace fs = std::filesystem;
  const test::ScratchFolder folder;
  const fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
  folder.write("real", "old");
  fs::permissions(folder.path() / "real", private_file);
  fs::create_symlink("real", folder.path() / "link");
  lode::save(Series<1>{{2}}, folder.path() / "link");
  CHECK(lode::load<Series<1>>(folder.path() / "real").values == std::vector{2.0});
  CHECK(fs::status(folder.path() / "real").permissions() == private_file);
}
