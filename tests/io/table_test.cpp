#include <lode/io/table.hpp>

#include "support/test.hpp"

namespace {

using Strings = std::vector<std::string>;

lode::Table<double> table_of(const std::string& text, const lode::TableOptions& options = {}) {
  std::istringstream in(text);
  return lode::read_table(in, options);
}

std::vector<double> values_of(const std::string& text, const lode::TableOptions& options = {}) {
  const auto values = table_of(text, options).values;
  return {values.data(), values.data() + values.size()};
}

std::string notes_of(const std::string& text, const lode::TableOptions& options = {}) {
  std::string all;
  for (const std::string& note : table_of(text, options).notes) all += note + '\n';
  return all;
}

}  // namespace

static_assert(lode::RewindableRowStream<lode::TableRows<float>>);

TEST_CASE("one table, saved or typed in many ways, gives one matrix") {
  for (const std::string text : {
           "x,y\n1.5,-2\n3,1234.25\n",
           "1.5,-2\n3,1234.25",
           "\xEF\xBB\xBFx,y\r\n1.5,-2\r\n3,1234.25\r\n",
           "x,y\r1.5,-2\r3,1234.25\r",
           "x\ty\n1.5\t-2\n3\t1234.25\n",
           "x|y\n1.5|-2\n3|1234.25\n",
           "  1.5 \t -2\n  3    1234.25 \n",
           "# made by hand, today\n# x y\n1.5 -2\n3 1234.25\n",
           "\"east side\" \"north side\"\n1.5 -2\n3 1234.25\n",
           "x;y\n1,5;-2\n3;1.234,25\n",
           "1,5;-2\n3;1234,25\n",
           "1,5 -2,0\n3,0 1234,25\n",
           "x;y\n1,5;-2\n3;1\u00A0234,25\n",
           "sep=;\nx;y\n1.5;-2\n3;1234.25\n",
           "x,y\n\"1,5\",-2\n3,\"1234,25\"\n",
           "\"x\",\"y\"\n\"1.5\",\"-2\"\n\"3\",\"1,234.25\"\n",
           "x, y\n+1.5, \u22122\n3e0, \"1234.25\" \n",
           "Sales report\n\nx,y\n1.5,-2\n3,1234.25\n",
           "Sales report,\n,\nx,y\n1.5,-2\n3,1234.25\n",
           "Sales, by day, 2024\nx;y\n1,5;-2\n3;1234,25\n",
           "Exported by,Ann,today\n\nx,y\n1.5,-2\n3,1234.25\n",
           "\"x\" \"y\"\n\"1\" 1.5 -2\n\"2\" 3 1234.25\n",
           "x,y\nkg,m\n1.5,-2\n3,1234.25\n",
           "x,y,\n-,-,\n1.5,-2,\n3,1234.25,\n",
           "x,y,\n1.5,-2,\n\n  \n3,1234.25,\n,,\n\n",
           "x,y\n1.5,-2,\n3,1234.25,\n",
           "name,x,y\nAnn Lee,1.5,-2\nBob,3,1234.25\nTotal,4.5,1232.25\n",
           "Ann,1.5,-2\nBob,3,1234.25\n",
           ",x,y\n0,1.5,-2\n1,3,1234.25\n",
           "when,x,y\n2024-01-02 10:00,1.5,-2\n31.01.2024,3,1234.25\n",
       }) {
    CAPTURE(text);
    CHECK(values_of(text) == std::vector{1.5, -2.0, 3.0, 1234.25});
  }
}

TEST_CASE("whatever is left out is reported") {
  CHECK_THAT(notes_of("name,x\nAnn,1\n"), test::contains("column 1 \"name\" holds text"));
  CHECK_THAT(notes_of("x,gap,y\n1,,2\n"), test::contains("column 2 \"gap\" starts empty"));
  CHECK_THAT(notes_of("Title\nx,y\n1,2\n"), test::contains("starts on line 2"));
  CHECK_THAT(notes_of("x,y\n1,2\n\n,\n3,4\n"), test::contains("empty rows skipped: 2"));
  CHECK_THAT(notes_of("who,x\nAnn,1\nTOTAL,1\n\n"), test::contains("line 3 is a row of totals"));
  CHECK(values_of("who,x\nTotal,1\nShell,2\n").size() == 2);
  CHECK(values_of("who,x\nShell,1\nTotal,2\n", {.keep_totals = true}).size() == 2);
  CHECK(notes_of("x,y\n1,2\n").empty());
}

TEST_CASE("a missing cell is refused, dropped or NaN, and never 0") {
  const std::string text = "x,y\n1,\n2,3\nNA,4\n5,6\n";
  CHECK_ERROR("line 2, column 2 \"y\": \"\" is a missing value", table_of(text));
  CHECK(values_of(text, {.missing = lode::Missing::drop_row}) == std::vector<double>{2, 3, 5, 6});
  CHECK(table_of(text, {.missing = lode::Missing::drop_row}).dropped_rows ==
        std::vector<std::size_t>{0, 2});
  CHECK(table_of(text, {.missing = lode::Missing::nan}).values.array().isNaN().count() == 2);
  CHECK(table_of("x,y\n1,2\n,\n\n3,4\n,\n").dropped_rows == std::vector<std::size_t>{1});
  CHECK(table_of("x\n1\n\"\"\n\n3\n").dropped_rows == std::vector<std::size_t>{1});
  CHECK_THAT(notes_of(text, {.missing = lode::Missing::nan}), test::contains("NaN: 2"));
}

TEST_CASE("what could be read in two ways is refused with the cause") {
  CHECK_ERROR("\"6,718\" may be 6718 or 6.718", table_of("a;b\n6,718;1\n"));
  CHECK_ERROR("\"1.234\" may be", table_of("a;b\n1.234;1\n"));
  CHECK(values_of("a;b\n6,718;1\n", {.decimal_mark = ','})[0] == 6.718);
  CHECK(values_of("a;b\n6,718;0,5\n")[0] == 6.718);
  CHECK(values_of("a,b\n\"6,718\",1\n")[0] == 6718);
  CHECK_ERROR("does not fit the column's decimal mark", table_of("a;b\n1.5;2.5\n3,5;4\n"));
  CHECK(values_of("price,floors\n\"6,718\",1\n\"5,200\",\"1,2\"\n", {.columns = {1}}) ==
        std::vector{6718.0, 5200.0});
  CHECK(values_of("x\tfloors\n1.234\t1\n2.345\t1,2\n", {.columns = {"x"}}) ==
        std::vector{1.234, 2.345});
  CHECK(values_of("1,5\n2,25\n", {.decimal_mark = ','}) == std::vector{1.5, 2.25});
  CHECK_ERROR("whether it is a header", table_of("land,1990,2000\nA,5,9\nB,6,8\n"));
  CHECK_ERROR("one number or two columns", table_of("x\n1,5\n2,25\n"));
  CHECK(values_of("x\n1,5\n2,25\n", {.separator = '\n'}) == std::vector{1.5, 2.25});
  CHECK_ERROR("whether it is a header", table_of("0,1\n0.5,2.5\n1.5,3.5\n"));
  CHECK_ERROR("whether it is a header", table_of("land,2019,2020\nA,5,9\nB,6,8\n"));
  CHECK(table_of("land,2019,2020\nA,5,9\nB,6,8\n", {.header = lode::Header::present}).names ==
        Strings{"2019", "2020"});
}

TEST_CASE("a bad cell in a column of numbers stops the read") {
  CHECK_ERROR("line 2, column 1 \"x\": \"about 1\"", table_of("x,y\nabout 1,2\n3,4\n5,6\n"));
  CHECK_ERROR("line 3, column 2 \"y\": \"(4)\"", table_of("x,y\n1,2\n3,(4)\n5,(6)\n"));
  CHECK_ERROR("line 2, column 1 \"x\": \"#DIV/0!\"", table_of("x,y\n#DIV/0!,#DIV/0!\n3,4\n5,6\n"));
  CHECK_ERROR("line 1", table_of("1,oops\n3,4\n5,6\n"));
  CHECK_ERROR("line 1 mixes", table_of("12ms\n13\n14\n"));
  CHECK_ERROR("line 1 has 2 cells", table_of("1,2\n3,4,5\n6,7,8\n"));
  std::istringstream huge("1e39\n");
  CHECK_ERROR("too large for float", lode::read_table<float>(huge));
}

TEST_CASE("tables without numbers say so") {
  CHECK_ERROR("empty", table_of(""));
  CHECK_ERROR("empty", table_of("sep= \r\r"));
  CHECK_ERROR("separator is a quote", table_of("sep=\"\n1\"2\n"));
  CHECK_ERROR("no rows below its header", table_of("x,y\n"));
  CHECK_ERROR("no column of numbers", table_of("x,y\na,b\n"));
}

TEST_CASE("columns come in the order asked for") {
  const auto table = table_of("a,b,c,d\n1,2,3,4\n", {.columns = {"D", "1-2"}});
  CHECK(table_of("# x y\n1 2\n3 4\n").names == Strings{"x", "y"});
  CHECK(table.names == Strings{"d", "a", "b"});
  CHECK((table.values == Eigen::RowVector3d(4, 1, 2)));
  CHECK(values_of("9\n8 7 6\n1 2\n", {.skip_lines = 2}) == std::vector{1.0, 2.0});
}

TEST_CASE("a table streams in blocks, and rewinds") {
  std::string text = "Title\nx;y\n";
  for (int i = 0; i < 100'000; ++i) text += std::to_string(i) + (i < 5000 ? ";1\n" : ";0,5\n");
  std::istringstream in(text);
  lode::TableRows<float> rows(in);
  CHECK(rows.next(7).rows() == 7);
  rows.rewind();
  const lode::Matrix<float> all = lode::collect_rows(rows);
  CHECK((all.col(0) == Eigen::VectorXf::LinSpaced(100'000, 0, 99'999)));
  CHECK(all.col(1).sum() == 5000 + 47'500);
}

TEST_CASE("a very wide table is read") {
  std::string row;
  for (int j = 0; j < 100'000; ++j) row += j == 0 ? "0.25" : ",0.25";
  const auto table = table_of(row + '\n' + row + '\n' + row);
  CHECK(table.values.cols() == 100'000);
  CHECK(table.values.sum() == 75'000);
}

TEST_CASE("published tables give their numbers", "[data]") {
  const auto states = lode::read_table(test::data_path("csv/FY09_EDU_Recipients_by_State.csv"),
                                       {.columns = {"4-9"}});
  CHECK(states.values(0, 0) == 6718);
  CHECK((states.values.leftCols(5).rowwise().sum() == states.values.col(5)));
  const auto wine = lode::read_table(test::data_path("csv/winequality-red.csv"));
  CHECK((wine.values.rows() == 1599 && wine.names.front() == "fixed acidity" &&
         wine.values(0, 7) == 0.9978));
  CHECK(lode::read_table(test::data_path("classification/wine_data.csv")).values.size() ==
        178L * 14);
  const auto titanic = test::data_path("csv/titanic.csv");
  CHECK_ERROR("titanic.csv: line 7, column 5 \"age\"",
              lode::read_table(titanic, {.columns = {"age", "fare"}}));
  CHECK(lode::read_table(titanic, {.columns = {"age", "fare"}, .missing = lode::Missing::drop_row})
            .values.rows() == 714);
}
