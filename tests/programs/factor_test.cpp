#include "programs/shell.hpp"

using test::contains;

namespace {

const std::string two_subjects =
    "The cats purr and cats nap.\nStocks fell; stocks and bonds.\n\nCats nap, cats purr\nBonds "
    "rose, STOCKS too\n";
const std::string two_parts = "name,a,b,c,d\nx,2,1,0,0\n=y,0,0,3,1\nz,4,2,3,1\nw,2,,6,2\n";
const std::string two_tastes =
    "user,movie,rating\nann,Up,5\nann,Cars,5\nann,Saw,1\nann,It,1\nbob,Up,1\nbob,Cars,1\nbob,Saw,"
    "5\nbob,It,5\n"
    "cy,Up,5\ncy,Cars,5\ncy,Saw,1\ncy,It,1\ndi,Up,1\ndi,Cars,1\ndi,Saw,5\ndi,It,5\neve,Up,1\neve,"
    "Saw,5\n";

}  // namespace

TEST_CASE("topics reads lines, a folder, a column, TREC tags and LDA-C alike") {
  const test::Shell shell;
  shell.write("lines.txt", two_subjects);
  shell.run("mkdir d && grep . lines.txt | split -l 1 - d/ && printf '\\0\\1' >d/.index");
  shell.run("(echo id,Body; grep . lines.txt | sed 's/.*/1,\"&\"/') >t.csv");
  shell.run(
      "grep . lines.txt | sed 's|.*|<DOC>\\n<DOCNO> n </DOCNO>\\n<TEXT>\\n&\\n</TEXT>\\n</DOC>|' "
      ">trec");
  shell.write("words", "the\ncats\npurr\nnap\nstocks\nfell\nbonds\nrose\n");
  shell.write("counts", "4 0:1 1:2 2:1 3:1\n3 4:2 5:1 6:1\n3 1:2 2:1 3:1\n3 4:1 6:1 7:1\n");
  for (const std::string input :
       {"lines.txt", "d", "t.csv -c body", "trec", "counts --vocabulary words"}) {
    const auto found = shell.json_of("lode-factor topics -k 2 --words 2 " + input);
    CHECK(found["documents"] == 4);
    CHECK_THAT(found["topics"][0]["words"].get<std::string>(), contains("cats "));
    CHECK(found["topics"][1]["words"] == "stocks bonds");
  }
  shell.run("lode-factor topics lines.txt -k 2 --save m.lode --plot p.svg");
  CHECK_THAT(shell.read("p.svg"), contains(">purr<"));
  CHECK_THAT(shell.output_of("echo 'dull bonds' | lode-factor topics --model m.lode -o -"),
             contains("document,topic 1,topic 2\n1,0,1\n"));
  CHECK_THAT(shell.complaint_of("lode-factor topics counts"), contains("--vocabulary"));
  CHECK_THAT(shell.complaint_of("echo of the | lode-factor topics"), contains("--all-words"));
  CHECK_THAT(shell.complaint_of("lode-factor topics lines.txt"), contains("there are 4 documents"));
}

TEST_CASE("nmf fits around empty cells, and a saved model finds its columns") {
  const test::Shell shell;
  shell.write("t.csv", two_parts);
  const auto fitted = shell.json_of(
      "lode-factor nmf t.csv -k 2 --l2 0 --names name -o w.csv --components h.csv --save m.lode "
      "--plot "
      "p.svg");
  CHECK(fitted["relative_error"].get<double>() < 1e-4);
  CHECK_THAT(fitted["components"][0]["largest"].get<std::string>(), contains("c 0.95, d 0.32"));
  CHECK_THAT(shell.read("w.csv"), contains("\n\"'=y\",3.162"));
  CHECK_THAT(shell.read("h.csv"), contains("component,a,b,c,d\n1,"));
  CHECK_THAT(shell.output_of("printf 'D;C;b;a\\n2;6;0;0\\n' | lode-factor nmf --model m.lode -o -"),
             contains("\n1,6.324"));
  CHECK_THAT(shell.complaint_of("printf 'a,b,c\\n1,2,3\\n' | lode-factor nmf --model m.lode"),
             contains("no column \"d\""));
  CHECK_THAT(shell.complaint_of("printf 'a,b\\n1,2\\n3,-4\\n' | lode-factor nmf -k 1"),
             contains("row 2 has -4 in \"b\""));
}

TEST_CASE(
    "files that could be misread: wavelengths, row numbers, twin names, sparse ratings, capitals") {
  const test::Shell shell;
  shell.run("(echo ,400,410.5,420,430; seq 0 19 | sed 's/$/,1,2,0.5,3/') >spectra.csv");
  CHECK_THAT(shell.complaint_of("lode-factor nmf spectra.csv -k 1"), contains("may be headings"));
  shell.run("(echo id,a,a; seq 20 | sed 's/$/,3,4/') >t.csv");
  CHECK(shell.json_of("lode-factor svd t.csv -k 1 --save m.lode")["columns"] == 2);
  const std::string scores = shell.output_of("lode-factor svd t.csv --model m.lode -o -");
  CHECK(std::stod(scores.substr(scores.rfind(',') + 1)) == Approx(5));
  shell.write("r.mtx", "%%MatrixMarket matrix coordinate real general\n30 20 2\n1 2 4\n3 1 3\n");
  CHECK(shell.json_of("lode-factor recommend r.mtx")["ratings"] == 2);
  CHECK(
      shell.json_of(
          "printf 'u,a b,1\\nv,a\\302\\240b,2\\n' | lode-factor recommend --no-header")["items"] ==
      1);
  CHECK(shell.json_of("echo 'Банк банк Übung übung' | lode-factor topics -k 1")["words"] == 2);
}

TEST_CASE("svd reads tables and sparse files, with and without centring") {
  const test::Shell shell;
  shell.write("a.mtx", "%%MatrixMarket matrix coordinate real general\n3 2 2\n1 2 -4\n3 1 3\n");
  const auto plain = shell.json_of("lode-factor svd a.mtx --plot p.svg")["components"];
  CHECK(plain[0]["singular_value"].get<double>() == Approx(4));
  CHECK(plain[1]["share"].get<double>() == Approx(9.0 / 25));
  shell.write("t.csv", "x,y\n11,102\n12,104\n13,106\n");
  CHECK(shell.json_of("lode-factor svd t.csv --center")["components"][0]["singular_value"]
            .get<double>() == Approx(std::sqrt(10)));
  CHECK_THAT(shell.output_of("lode-factor svd t.csv -k 1 --standardize -o -"),
             contains("row,component 1\n1,-1.414"));
}

TEST_CASE("recommend lists what a user has not rated") {
  const test::Shell shell;
  shell.write("r.csv", two_tastes);
  const auto found =
      shell.json_of("lode-factor recommend r.csv -u eve --holdout 0.1 --save m.lode");
  CHECK(found["predictions"].size() == 2);
  CHECK(found["predictions"][0]["item"] == "It");
  CHECK(found["predictions"][0]["rating"].get<double>() > 4.5);
  CHECK(found["holdout_error"].get<double>() < 4);
  CHECK_THAT(shell.output_of("lode-factor recommend --model m.lode -n 1 -o -"),
             contains("user,item,rating\neve,It,"));
  CHECK_THAT(shell.complaint_of("lode-factor recommend r.csv -u zed"), contains("no user \"zed\""));
}

TEST_CASE("the models that lode-factor saved in version 1 still apply") {
  const test::Shell shell;
  const auto with = [](const std::string& command) {
    return "lode-factor " + command + " -o - --model " +
           test::fixture_path("factor-" + command + "-v1.lode").string();
  };
  CHECK_THAT(shell.output_of("echo cats | " + with("topics")), contains("\n1,1,0\n"));
  CHECK_THAT(shell.output_of("printf 'a,b,c,d\\n0,0,6,2\\n' | " + with("nmf")),
             contains("\n1,6.324"));
  CHECK_THAT(shell.output_of("printf 'x,y\\n13,106\\n' | " + with("svd")), contains("\n1,1.414"));
  CHECK_THAT(shell.output_of(with("recommend")), contains("eve,It,"));
}

TEST_CASE("tensor scans the ranks of the amino acids, and topics reads the news", "[data]") {
  const test::Shell shell;
  const std::string tensor = "lode-factor tensor " + test::data_path("tensors/amino.npy").string();
  const auto scan = shell.json_of(tensor + " -k 3 --scan -o l.csv --plot p.svg --fitted f.npy");
  CHECK(scan["ranks"][2]["core_consistency"].get<double>() > 99);
  CHECK(scan["relative_error"].get<double>() == Approx(0.02505).margin(1e-5));
  CHECK_THAT(shell.read("l.csv"), contains("\n3,61,3,"));
  CHECK(shell.json_of("lode-factor tensor f.npy --tucker 3,3,3")["relative_error"].get<double>() <
        1e-10);
  CHECK_THAT(shell.complaint_of(tensor + " --tucker 3,3"), contains("ranks has 2 entries"));
  const auto news =
      shell.json_of("lode-factor topics " + test::data_path("text/ap.txt.gz").string());
  CHECK_THAT(news["topics"].dump(), contains("dukakis"));
}
