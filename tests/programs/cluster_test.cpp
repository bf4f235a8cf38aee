#include "programs/shell.hpp"

using test::contains;

TEST_CASE("kmeans writes a label for each row, and none for a dropped one") {
  const test::Shell shell;
  shell.write("t.csv", "name,x,y\na,0,0\nb,NA,1\nc,0,2\nd,10,10\n");
  CHECK_THAT(shell.complaint_of("lode-cluster kmeans t.csv -k 2 -o labels.csv"),
             contains("t.csv: line 3, column 2 \"x\"") && contains("--drop-missing"));
  CHECK_FALSE(std::filesystem::exists(shell.path() / "labels.csv"));
  const auto result = shell.json_of("lode-cluster kmeans t.csv -k 2 --drop-missing -o labels.csv");
  CHECK(result["inertia"] == 2);
  CHECK(result["notes"].size() == 2);
  const bool pair_first = result["sizes"][0] == 2;
  CHECK(shell.read("labels.csv") ==
        (pair_first ? "row,cluster\n1,0\n2,\n3,0\n4,1\n" : "row,cluster\n1,1\n2,\n3,1\n4,0\n"));
  CHECK(shell.output_of("cat t.csv | lode-cluster kmeans -k 2 --drop-missing -o -") ==
        shell.read("labels.csv"));
}

TEST_CASE("kmeans takes weights from a column") {
  const test::Shell shell;
  shell.write("t.csv", "w,x\n3,0\n1,4\n");
  CHECK(shell.json_of("lode-cluster kmeans t.csv -k 1 --weights w")["centers"].dump() == "[[1.0]]");
  CHECK(shell.json_of("lode-cluster kmeans -c x t.csv -k 1 --weights w")["centers"].dump() ==
        "[[1.0]]");
}

TEST_CASE("a saved model predicts the labels of its fit, in memory or streamed") {
  const test::Shell shell;
  shell.run("seq 60000 | awk '{ print $1 % 3 * 100 + $1 % 7, $1 % 11 }' | gzip >t.gz");
  const double exact = shell.json_of("lode-cluster kmeans t.gz -k 3")["inertia"];
  for (const std::string mode : {"", " --stream"}) {
    CHECK(shell.json_of("lode-cluster kmeans t.gz -k 3 -o a.npy --save m.lode" + mode)["inertia"]
              .get<double>() == Approx(exact));
    shell.run("lode-cluster predict m.lode t.gz -o b.npy");
    CHECK((shell.read("a.npy") == shell.read("b.npy")));
  }
  CHECK(shell.json_of("lode-cluster kmeans a.npy -k 3")["inertia"] == 0);
  CHECK(shell.json_of("cat t.gz | lode-cluster kmeans -k 3 --stream")["rows"] == 60'000);
  CHECK_THAT(shell.complaint_of("cat t.gz | lode-cluster kmeans -k 3 --stream -o x"),
             contains("pipe"));
  CHECK_THAT(shell.complaint_of("lode-cluster predict m.lode a.npy"),
             contains("same number of columns"));
}

TEST_CASE("column names stay text in SVG and JSON") {
  const test::Shell shell;
  shell.write("t.csv", "<script>&,\"\xE9\"\"\x1B\"\n1,2\n3,5\n");
  CHECK(shell.json_of("lode-cluster kmeans t.csv -k 2 --plot p.svg")["columns"][0] == "<script>&");
  CHECK_THAT(shell.read("p.svg"),
             contains("&#60;script&#62;&#38;") && !contains("\x1B") && !contains("\xE9"));
}

TEST_CASE("degenerate data still plots") {
  const test::Shell shell;
  for (const char* text : {"5\n", "5\n5\n", "1e18,0\n1e18,0\n", "1,2,3\n1,2,3\n", "1,2,3\n2,4,6\n",
                           "1e-90,1e90\n3e-90,-1e90\n"}) {
    shell.write("t", text);
    shell.run("lode-cluster kmeans t -k 1 --plot p.svg");
    CHECK_THAT(shell.read("p.svg"), contains("<circle") && !contains("nan") && !contains("inf"));
  }
}

// 78.85144 is the least inertia of three clusters of Fisher's iris data.
TEST_CASE("kmeans finds the known optimum of the iris data", "[data]") {
  const auto result =
      test::Shell().json_of("lode-cluster kmeans -k 3 --restarts 10 '" +
                            test::data_path("classification/iris.csv").string() + "'");
  CHECK(result["inertia"].get<double>() == Approx(78.85144).epsilon(1e-6));
}
