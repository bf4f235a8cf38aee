#include <lode/core/random.hpp>
#include <lode/io/table_reader.hpp>

#include "support/test.hpp"

#include <nlohmann/json.hpp>

#include <cstdlib>

namespace {

using Strings = std::vector<std::string>;

std::vector<Strings> rows_of(lode::TableReader& reader) {
  std::vector<Strings> rows;
  while (reader.next_row()) rows.emplace_back(reader.cells().begin(), reader.cells().end());
  return rows;
}

std::vector<Strings> rows_of(const std::string& text, const lode::TableOptions& options = {}) {
  std::istringstream in(text);
  lode::TableReader reader(in, options);
  return rows_of(reader);
}

std::string as_cell(const std::string& text) {
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string cell = "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace

TEST_CASE("any cells survive writing and reading, byte for byte") {
  lode::Random random(1);
  const std::string alphabet = "ab ,\"\n\r\t;\xE9";
  std::vector<Strings> rows(40'000, Strings(3));
  std::string text;
  for (Strings& row : rows) {
    row[1] = "x";
    for (std::string& cell : row) {
      for (auto left = random.below(random.below(500) == 0 ? 300 : 6); left > 0; --left) {
        cell += alphabet[random.below(alphabet.size())];
      }
    }
    text += as_cell(row[0]) + ',' + as_cell(row[1]) + ',' + as_cell(row[2]) +
            (random.below(2) == 0 ? "\n" : "\r\n");
  }
  CHECK((rows_of(text, {.separator = ',', .header = lode::Header::absent}) == rows));
}

TEST_CASE("a quote that does not enclose its cell is text") {
  CHECK(
      rows_of("kind\ttext\nham\t\"Hi\" there\nspam\t5\" disk\nham\t\"open\nspam\tsay \"x\"\n") ==
      std::vector<Strings>{
          {"ham", "\"Hi\" there"}, {"spam", "5\" disk"}, {"ham", "\"open"}, {"spam", "say \"x\""}});
}

TEST_CASE("one column of text stays one column") {
  CHECK(rows_of("name\nAnn Lee\nBob Ray\nCy\n") ==
        std::vector<Strings>{{"Ann Lee"}, {"Bob Ray"}, {"Cy"}});
  CHECK(rows_of("full name\nAnn Lee\nBob Ray\n") == std::vector<Strings>{{"Ann Lee"}, {"Bob Ray"}});
}

TEST_CASE("no row of data is taken for a heading") {
  using lode::Header;
  const std::string zips =
      "user,zip\nann,EC1\nbob,W2\n\ncy,N1\ndi,10115\ned,75001\nfay,20095\ngus,80331\n";
  CHECK(rows_of(zips, {.header = Header::present}).size() == 7);
  CHECK_ERROR("line 1 and line 5 both look like the header", rows_of(zips));
  CHECK(rows_of("user,a,b\nann,absent,absent\nbob,7,1\ncy,8,1\n").size() == 3);
  CHECK(rows_of("#ff0000,1\n#00ff00,2\nblue,3\n").size() == 3);
  CHECK(rows_of("address\n12 High St\n14 Low Rd\n") ==
        std::vector<Strings>{{"12 High St"}, {"14 Low Rd"}});
}

TEST_CASE("a table of text has a header, below any title") {
  CHECK(rows_of("Staff,,\n\nname,town,team\nAnn,Oslo,red\n") ==
        std::vector<Strings>{{"Ann", "Oslo", "red"}});
  CHECK(rows_of("a,b\nc,d\n", {.header = lode::Header::absent}).size() == 2);
}

TEST_CASE("broken records are named by line") {
  CHECK_ERROR("line 5 has 3 cells where the table has 2",
              rows_of("a,b\n\"x\ny\",1\nz,2\nw,3,4\nv,5\n"));
  CHECK_ERROR("line 2 has 1 cells", rows_of("a,b\n1\n2,3\n4,5\n"));
  CHECK_ERROR("line 3 opens a quote", rows_of("a,b\n1,2\n3,\"4\n5,6\n"));
  CHECK_ERROR("UTF-16", rows_of(std::string("\xFF\xFE"
                                            "a\0,\0b\0",
                                            8)));
}

TEST_CASE("columns are found by name, in any case, or by number") {
  std::istringstream in("Id, Size ,size,x,x\n1,2,3,4,5\n");
  const lode::TableReader reader(in);
  CHECK(reader.find_column("ID") == 0);
  CHECK(reader.find_column("Size") == 1);
  CHECK(reader.find_column("size") == 2);
  CHECK(reader.find_columns("4-5") == std::vector<std::size_t>{3, 4});
  CHECK_ERROR("2 columns are called \"x\"", reader.find_column("x"));
  CHECK_ERROR("from 1 to 5, or one of \"Id\"", reader.find_column("6"));
}

TEST_CASE("numbers are rounded as strtod rounds them") {
  lode::Random random(2);
  std::string text;
  std::vector<double> expected;
  for (int i = 0; i < 100'000; ++i) {
    std::string number = std::to_string(random.bits()).substr(0, 1 + random.below(19));
    if (random.below(4) > 0) number.insert(random.below(number.size() + 1), 1, '.');
    if (random.below(9) == 0) {
      number.append("e").append(std::to_string(static_cast<int>(random.below(200)) - 100));
    }
    if (random.below(2) == 0) number.insert(number.begin(), '-');
    expected.push_back(std::strtod(number.c_str(), nullptr));
    text += number + '\n';
  }
  std::istringstream in(text);
  lode::TableReader reader(in);
  std::vector<double> found;
  while (reader.next_row()) found.push_back(reader.number(0).value_or(-1));
  CHECK((found == expected));
}

TEST_CASE("near misses are not numbers") {
  for (const std::string cell :
       {".", "-.", "--1", "+-1", "1.2.3", "1..2", "12345678.9.1", "1e", "1e999", "0x10", "1 2",
        "1,23", "12,3456", "1:2", "1/2", "inf", "1\xC3\xA9"}) {
    std::istringstream in("x|y\n0.5|1\n2|1\n" + cell + "|1\n");
    lode::TableReader reader(in);
    while (reader.line() < 4 && reader.next_row()) {
    }
    CAPTURE(cell);
    CHECK_ERROR("line 4, column 1 \"x\"", reader.number(0));
  }
}

TEST_CASE("the published CSV files have their record counts", "[data]") {
  const std::vector<std::pair<std::string, std::size_t>> files{
      {"winequality-red.csv", 1600}, {"titanic.csv", 892},
      {"ieee_oui.csv.gz", 32'531},   {"FY09_EDU_Recipients_by_State.csv", 54},
      {"test_utf8_bom.csv", 3},      {"test_latin1.csv", 3}};
  for (const auto& file : files) {
    std::istringstream in(test::contents(test::data_path("csv/" + file.first)));
    lode::TableReader reader(in);
    const std::size_t rows = rows_of(reader).size();
    CAPTURE(file.first);
    CHECK(reader.has_header());
    CHECK(1 + rows + reader.empty_rows() == file.second);
  }
  CHECK(rows_of(test::contents(test::data_path("csv/test_latin1.csv")))[1][2] == "\xA9");
}

TEST_CASE("the csv-spectrum cases parse as published", "[data]") {
  for (const std::string name : {"comma_in_quotes", "empty", "escaped_quotes", "newlines", "simple",
                                 "simple_crlf", "utf8"}) {
    std::istringstream in(test::contents(test::data_path("csv/spectrum/" + name + ".csv")));
    lode::TableReader reader(in);
    nlohmann::json records;
    for (const Strings& row : rows_of(reader)) {
      nlohmann::json& record = records.emplace_back();
      for (std::size_t j = 0; j < row.size(); ++j) record[reader.columns()[j].name] = row[j];
    }
    CHECK(records.dump() ==
          nlohmann::json::parse(test::contents(test::data_path("csv/spectrum/" + name + ".json")))
              .dump());
  }
}
