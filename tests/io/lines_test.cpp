#include <lode/core/random.hpp>
#include <lode/io/lines.hpp>

#include "support/test.hpp"

namespace {

using Strings = std::vector<std::string>;

std::pair<Strings, std::size_t> lines_and_blanks(const std::string& text) {
  std::istringstream in(text);
  lode::LineReader reader(in);
  Strings all;
  for (auto lines = reader.next(); !lines.empty(); lines = reader.next()) {
    all.insert(all.end(), lines.begin(), lines.end());
  }
  return {all, reader.blank_lines()};
}

}  // namespace

TEST_CASE("lines end in any way, and keep their bytes") {
  CHECK(lines_and_blanks("").first.empty());
  CHECK(lines_and_blanks("\xEF\xBB\xBF"
                         "a\r\n b \rc\n\n \t\r\nd") ==
        std::pair(Strings{"a", " b ", "c", "d"}, std::size_t{2}));
  CHECK(lines_and_blanks("a\r") == std::pair(Strings{"a"}, std::size_t{0}));
}

TEST_CASE("lines survive the edges of blocks and of the window") {
  for (int seed = 0; seed < 12; ++seed) {
    lode::Random random(seed);
    const std::string end = Strings{"\n", "\r\n", "\r"}[static_cast<std::size_t>(seed % 3)];
    std::string text;
    Strings expected;
    std::size_t blanks = 0;
    while (text.size() < 1'100'000) {
      const std::size_t length = random.below(100'000) == 0 ? 600'000 : random.below(4);
      const std::string line(length, static_cast<char>('a' + random.below(26)));
      if (line.empty()) {
        ++blanks;
      } else {
        expected.push_back(line);
      }
      text += line + end;
    }
    CHECK((lines_and_blanks(text) == std::pair(expected, blanks)));
  }
}

TEST_CASE("UTF-16 is refused") {
  CHECK_ERROR("UTF-16", lines_and_blanks(std::string("a\0\n\0", 4)));
}

TEST_CASE("a line past the limit is refused", "[long]") {
  CHECK_ERROR("line 2 is longer than the limit of 64 MiB",
              lines_and_blanks("a\n" + std::string(65U << 20U, 'x')));
}
