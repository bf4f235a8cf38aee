#include <lode/core/random.hpp>
#include <lode/io/table.hpp>

#include "support/test.hpp"

#include <charconv>
#include <cstdio>

namespace {

/// A megabyte or two. One row in `rarity` is odd, or has a quote that looks like many plain rows.
std::string long_table(lode::Random& random, std::uint64_t rarity, const std::string& end) {
  const std::array<std::string, 7> odd{
      "", ",,", "x,NA,2", ",1,2", "sum, 1e3 ,2", R"(x,"1,234.5",+7)", R"("a""b",3,4,,)"};
  std::string text = "name,a,b" + end;
  for (int row = 0; row < 60'000; ++row) {
    if (row < 20 || random.below(rarity) > 0) {
      text += lode::detail::concat("r", row, ',', random.normal(), ',', row, end);
    } else if (random.below(40) > 0) {
      text += odd[random.below(odd.size())] + end;
    } else {
      text += '"';
      for (std::uint64_t line = random.below(20 * rarity); line > 0; --line) text += "q,8,9" + end;
      text += "\",5,6" + end;
    }
  }
  return text;
}

}  // namespace

TEST_CASE("rows that are parsed ahead are those that are read one at a time") {
  lode::Random random(3);
  for (const auto& [rarity, end] :
       {std::pair(3U, "\n"), {60U, "\r\n"}, {500U, "\r"}, {900U, "\n"}}) {
    const std::string text = long_table(random, rarity, end);
    std::istringstream in(text);
    std::vector<double> values;
    std::vector<std::string> names;
    std::size_t rows = 0;
    lode::TableReader reader(in);
    for (; reader.next_row(); ++rows) {
      const std::optional<double> first = reader.number(1);
      if (!first) continue;
      values.append_range(std::array{*first, reader.number(2).value_or(-1)});
      names.emplace_back(lode::detail::trimmed(reader.cells()[0]));
    }
    for (const int threads : {1, 3}) {
      const lode::TableOptions options{
          .missing = lode::Missing::drop_row, .text_columns = {"name"}, .threads = threads};
      std::istringstream again(text);
      const auto table = lode::read_table(again, options);
      CHECK(std::ranges::equal(lode::detail::entries_of(table.values), values));
      CHECK((table.texts[0] == names));
      CHECK(table.dropped_rows.size() == rows - names.size() + reader.rows_without_values());

      std::istringstream spoilt(text + "x,1,oops" + end + text.substr(text.find("r0")));
      CHECK_ERROR(lode::detail::concat("line ", reader.line() + 1, ", column 3"),
                  lode::read_table(spoilt, options));
    }
  }
}

TEST_CASE("the short way rounds long numbers and exponents as the standard library does") {
  lode::Random random(4);
  int taken = 0;
  int wrong = 0;
  for (int trial = 0; trial < 200'000; ++trial) {
    // Every other one is as near to a tie between two doubles as its digits allow.
    const double drawn = random.normal() * std::pow(10.0, 180 * random.uniform() - 90);
    const long double near =
        (trial % 2 == 0 ? drawn : std::nextafter(drawn, 0)) / 2.0L + drawn / 2.0L;
    std::array<char, 64> text{};
    const int size =
        std::snprintf(text.data(), 40, "%.*Le", static_cast<int>(random.below(19)), near);
    double expected = 0;
    double found = 0;
    std::from_chars(text.data(), text.data() + size, expected);
    if (!lode::detail::parse_short({text.data(), text.data() + size}, '.', found)) continue;
    ++taken;
    wrong += found == expected ? 0 : 1;
  }
  CHECK(wrong == 0);
  CHECK(taken > 180'000);
}
