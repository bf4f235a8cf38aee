#include "programs/shell.hpp"

using test::contains;

TEST_CASE("distinct reads files, gzip and standard input alike") {
  const test::Shell shell;
  shell.write("a", "x\ny\nx\n\nz");
  shell.run("gzip -k a");
  for (const char* command :
       {"lode-sketch distinct a", "lode-sketch distinct a.gz", "cat a.gz | lode-sketch distinct -",
        "cat a | lode-sketch distinct"}) {
    const auto result = shell.json_of(command);
    CHECK(result["distinct"]["value"] == 3);
    CHECK(result["items"] == 4);
    CHECK(result["notes"].size() == 1);
  }
  CHECK_THAT(shell.output_of("lode-sketch distinct a a.gz"),
             contains("distinct: 3 (95% bounds: 3 to 3)"));
}

TEST_CASE("distinct reads a column by name or number") {
  const test::Shell shell;
  shell.write("t.csv", "Visits\nUser;n\nann;1\n\"b;b\";1\n ann ;2\n;2\n");
  CHECK(shell.json_of("lode-sketch distinct t.csv --column user")["distinct"]["value"] == 2);
  CHECK(shell.json_of("lode-sketch distinct -c 2 t.csv")["items"] == 4);
  CHECK_THAT(shell.complaint_of("lode-sketch distinct t.csv -c name"),
             contains("t.csv: there is no column \"name\""));
}

TEST_CASE("merged sketches equal one sketch of all the files, on any threads") {
  const test::Shell shell;
  shell.run("seq 1 60000 >a && seq 40001 100000 >b");
  shell.run("lode-sketch distinct a --save a.lode && lode-sketch distinct b --save b.lode");
  shell.run("lode-sketch distinct a b --threads 2 --save both.lode");
  const auto merged = shell.json_of("lode-sketch merge a.lode b.lode --intersection --save a.lode");
  CHECK(shell.read("a.lode") == shell.read("both.lode"));
  CHECK(merged["intersection"]["lower"] <= 20'000);
  CHECK(merged["intersection"]["upper"] >= 20'000);
  CHECK(shell.json_of("lode-sketch info both.lode")["distinct"] == merged["distinct"]);
}

TEST_CASE("lode-sketch fails clearly and loses nothing") {
  const test::Shell shell;
  shell.run("seq 50000 >a && gzip -c a | head -c 9000 >cut.gz");
  shell.run(
      "lode-sketch distinct a --save a.lode && lode-sketch distinct a --seed 1 --save b.lode");
  const std::string before = shell.read("a.lode");
  CHECK_THAT(shell.complaint_of("lode-sketch distinct cut.gz --save a.lode"),
             contains("cut.gz: the gzip data is damaged"));
  CHECK_THAT(shell.complaint_of("lode-sketch distinct a absent --save a.lode"),
             contains("cannot read absent"));
  CHECK_THAT(shell.complaint_of("lode-sketch distinct ."), contains("directory"));
  CHECK_THAT(shell.complaint_of("lode-sketch merge a.lode b.lode --save a.lode"),
             contains("b.lode: the sketches have seeds"));
  CHECK_THAT(shell.complaint_of("lode-sketch distinct --save a a"), contains("also an input"));
  CHECK_THAT(shell.complaint_of("lode-sketch info a"), contains("not saved by lode"));
  CHECK_THAT(shell.complaint_of("lode-sketch distinct a -p 30"), contains("precision is 30"));
  CHECK_THAT(shell.complaint_of("lode-sketch distinct a --save /dev/full"), contains("No space"));
  CHECK(shell.read("a.lode") == before);
  CHECK_THAT(shell.output_of("lode-sketch distinct --help"), contains("Example:"));
}

TEST_CASE("distinct counts the word list within its bounds", "[data]") {
  const auto result =
      test::Shell().json_of("lode-sketch distinct '" +
                            test::data_path("text/american-english-insane.txt.gz").string() + "'");
  CHECK(result["items"] == 663'473);
  CHECK(result["distinct"]["lower"] <= 663'473);
  CHECK(result["distinct"]["upper"] >= 663'473);
}
