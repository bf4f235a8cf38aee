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

TEST_CASE("mixture chooses its size, uses rows with missing cells, and predicts what it fitted") {
  const test::Shell shell;
  shell.run(
      "seq 300 | awk 'BEGIN { print \"x,y,kind\" } function g() { return rand() + rand() + rand() "
      "+ rand() }"
      " { print 20 * ($1 % 2) + g() \",\" ($1 % 25 ? g() : \"NA\") \",\" ($1 % 2 ? \"odd\" : $1 % "
      "4 ? \"Even\" : \"even\") }' >t.csv");
  CHECK_THAT(shell.complaint_of("lode-cluster mixture t.csv"), contains("line 26"));
  const auto result = shell.json_of(
      "lode-cluster mixture t.csv --keep-missing --compare kind --save m.lode -o a.csv --plot "
      "p.svg");
  CHECK(result["components"] == 2);
  CHECK(result["candidates"].size() == 9);
  CHECK(result["adjusted_rand_index"] == 1);
  CHECK_THAT(shell.read("p.svg"), contains("<polygon") && !contains("nan"));
  CHECK(
      shell.json_of("lode-cluster predict m.lode t.csv -o b.csv")["log_likelihood"].get<double>() ==
      Approx(result["log_likelihood"].get<double>()));
  CHECK((shell.read("a.csv") == shell.read("b.csv")));
  CHECK_THAT(shell.output_of("lode-cluster predict m.lode t.csv --drop-missing --probabilities -"),
             contains("row,cluster 0,cluster 1\n") && contains("\n25,,\n"));
}

TEST_CASE("tree takes points or distances, and keeps names as text") {
  const test::Shell shell;
  shell.write("t.csv", "town,x\n<b>,4\nO'Neill,0\ngone,NA\n7,5\n");
  CHECK(shell.output_of("lode-cluster tree t.csv --names town --drop-missing --method single "
                        "--newick - --plot p.svg -k 2 -o labels.csv --merges m.csv") ==
        "('O''Neill':4,(<b>:1,7:1):3);\n");
  CHECK_THAT(shell.read("p.svg"), contains("&#60;b&#62;"));
  CHECK(shell.read("labels.csv") == "row,cluster\n1,0\n2,1\n3,\n4,0\n");
  CHECK(shell.read("m.csv") == "first,second,height,size\n0,2,1,2\n1,3,4,3\n");
  shell.write("d.csv", ",a,b,c\na,0,4,1\nb,4,0,5\nc,1,5,0\n");
  CHECK_THAT(shell.complaint_of("lode-cluster tree d.csv"), contains("--distances"));
  CHECK(shell.output_of("lode-cluster tree d.csv --distances --newick -") ==
        "(b:4.5,(a:1,c:1):3.5);\n");
  CHECK(shell.json_of("lode-cluster tree d.csv --distances --height 2 --silhouette")["silhouette"]
            .get<double>() == Approx((0.75 + 0.8) / 3));
  shell.write("n.csv", ",10,20\n10,0,1\n20,1,0\n");
  CHECK_THAT(shell.complaint_of("lode-cluster tree n.csv --distances"), contains("--header"));
  CHECK(shell.output_of("lode-cluster tree n.csv --distances --header --newick -") ==
        "(10:1,20:1);\n");
  CHECK_THAT(shell.complaint_of("lode-cluster tree d.csv --points -o x.csv"),
             contains("-k or --height"));
  CHECK_THAT(shell.complaint_of("lode-cluster tree d.csv --points -k 0"),
             contains("clusters is 0"));
}

TEST_CASE("spectral and embed follow two rings, and a saved embedding places rows again") {
  const test::Shell shell;
  shell.run("seq 400 | awk '{ r = 1 + $1 % 2; print r * cos($1), r * sin($1), r }' >t.txt");
  CHECK(shell.json_of(
            "lode-cluster spectral t.txt -k 2 --compare 3 --plot p.svg")["adjusted_rand_index"] ==
        1);
  const auto result =
      shell.json_of("lode-cluster embed t.txt -d 1 --color 3 --save m.lode -o a.npy --plot p.svg");
  CHECK(result["components"] == 2);
  CHECK_THAT(result["notes"].dump(), contains("2 unlinked pieces"));
  shell.run("lode-cluster predict m.lode t.txt -c 1,2 -o b.npy");
  for (const std::string file : {"a.npy", "b.npy"}) {
    const auto split = shell.json_of("lode-cluster kmeans -k 2 " + file);
    CHECK(split["inertia"].get<double>() < 1e-20);
    CHECK(split["sizes"][0] == 200);
  }
}
