#include "programs/shell.hpp"

using test::contains;

namespace {

constexpr const char* lawn_bif = R"(variable rain { type discrete [2] { yes, no }; }
variable "<wet>" { type discrete [2] { >=5, <5 }; }
probability (rain) { table 0.2, 0.8; }
probability ("<wet>" | rain) { (no) 0.1, 0.9; (yes) 0.9, 0.1; })";

}  // namespace

TEST_CASE("hmm trains on interleaved sequences, and a saved model finds its columns") {
  const test::Shell shell;
  shell.write(
      "a.csv",
      "who,x,mood\nA,0.1,low\nB,9.1,high\nA,-0.2,\nB,8.8,\nA,9.3,High\nB,0.3,\nA,8.9,\nB,0,low\n");
  const auto trained = shell.json_of(
      "lode-infer hmm train a.csv --by who --labels mood --save m.lode -o s.csv --plot p.svg");
  CHECK(trained["means"][1][0].get<double>() == Approx(9.025));
  CHECK(shell.read("s.csv") ==
        "row,sequence,state\n1,A,low\n3,A,low\n5,A,high\n7,A,high\n2,B,high\n4,B,high\n6,B,low\n8,"
        "B,low\n");
  CHECK_THAT(shell.read("p.svg"), contains(">high<"));
  CHECK(
      shell.json_of("lode-infer hmm score m.lode a.csv --by who")["log_likelihood"].get<double>() ==
      Approx(trained["log_likelihood"].get<double>()));
  shell.write("b.csv", "y;X\n5;9,2\n5;0,2\n");
  CHECK_THAT(shell.output_of("lode-infer hmm decode m.lode -o - --probabilities <b.csv"),
             contains("p(low),p(high)\n1,1,high,0,1\n2,1,low,1,0\n"));
  CHECK_THAT(shell.complaint_of("lode-infer hmm train a.csv --emits poisson -c x"),
             contains("a.csv: the count at position 0 is 0.1"));
}

TEST_CASE("hmm reads letters, words and a column of symbols") {
  const test::Shell shell;
  shell.write("g.fa", ">one\naaaaaaaaaaAAAA\nCGCGGCCGCGGCGCGGCC\n>two\nAAAAAAAA\n");
  const auto genome = shell.json_of("lode-infer hmm train g.fa --save m.lode -o runs.csv");
  CHECK(genome["symbols"] == nlohmann::json{"A", "C", "G"});
  CHECK_THAT(shell.read("runs.csv"), contains("sequence,position,last,state\none,1,"));
  CHECK_THAT(shell.complaint_of("echo ACGT | lode-infer hmm score m.lode"),
             contains("\"T\" is not among the symbols"));
  shell.write("w.txt", "The cat\n\nthe  dog sat\n");
  CHECK(shell.json_of("lode-infer hmm train w.txt --emits words")["symbols"].size() == 4);
  CHECK_THAT(shell.complaint_of("lode-infer hmm train w.txt"), contains("--emits"));
  shell.write("t.csv", "word,tag\nthe,=D\ncat,N\nthe,=D\ndog,N\n");
  CHECK(shell.output_of("lode-infer hmm train t.csv --emits symbols --labels tag -o -") ==
        "row,sequence,state\n1,1,\"'=D\"\n2,1,N\n3,1,\"'=D\"\n4,1,N\n");
}

TEST_CASE("query answers by name, and what sample draws, learn finds again") {
  const test::Shell shell;
  shell.write("n.bif", lawn_bif);
  const auto answer = shell.json_of("lode-infer query n.bif --given '<wet>=>=5' --plot p.svg");
  CHECK(answer["results"][0]["probability"].get<double>() == Approx(18.0 / 26));
  CHECK(answer["log_evidence"].get<double>() == Approx(std::log(0.26)));
  CHECK(shell
            .json_of("lode-infer query n.bif --likelihood '<wet>=1,0' -t rain")["results"][0]
                                                                               ["probability"]
            .get<double>() == Approx(18.0 / 26));
  CHECK(shell.json_of("lode-infer query n.bif --method gibbs")["approximate"] == true);
  CHECK(shell.output_of("lode-infer query n.bif --most-probable -o -") ==
        "variable,state\nrain,no\n<wet>,<5\n");
  CHECK(shell.json_of("lode-infer query n.bif --joint --plot p.svg")["results"][3]["probability"]
            .get<double>() == Approx(0.72));
  CHECK_THAT(shell.read("p.svg"), !contains("<wet>"));
  CHECK_THAT(shell.complaint_of("lode-infer query n.bif -g rain=maybe"),
             contains(R"(expected one of "yes", "no")"));

  shell.run("lode-infer sample n.bif -n 5000 | sed '5~7s/^[a-z]*/?/' | lode-infer learn -o m.bif");
  CHECK(shell.json_of("lode-infer query m.bif -g 'rain=no' --joint -t '<wet>'")["log_evidence"]
            .get<double>() == Approx(std::log(0.8)).margin(0.03));
}

TEST_CASE("learn takes Yes for yes, but not Aa for aa") {
  const test::Shell shell;
  shell.write("g.csv", "genes,ill\nAA,no\nAa,No\naa,yes\n");
  CHECK_THAT(shell.json_of("lode-infer learn g.csv -o g.bif")["notes"].dump(),
             contains("letter case"));
  CHECK_THAT(shell.read("g.bif"), contains("{ AA, Aa, aa }") && contains("{ no, yes }"));
}

TEST_CASE("uai writes the competitions' formats") {
  const test::Shell shell;
  shell.write("m.uai", "MARKOV 2 2 2 1 2 0 1 4 5 1 1 3\n");
  shell.write("m.evid", "1 0 1\n");
  CHECK(shell.output_of("lode-infer uai m.uai m.evid -o -") == "MAR\n2 2 0 1 2 0.25 0.75\n");
  CHECK(shell.json_of("lode-infer uai m.uai --task pr")["log10_z"].get<double>() == Approx(1));
  CHECK(shell.output_of("lode-infer uai m.uai --task map -o -") == "MAP\n2 0 0\n");
  CHECK(shell.output_of("lode-infer uai m.uai --task map --cut -o -") == "MAP\n2 0 0\n");
}

TEST_CASE("ising follows Onsager and anneals, and restore removes a speck") {
  const test::Shell shell;
  const auto cold = shell.json_of(
      "lode-infer ising --size 16 --temperatures 1.8 --sweeps 400 --plot p.svg")["temperatures"][0];
  CHECK(cold["magnetization"].get<double>() == Approx(cold["onsager"].get<double>()).margin(0.015));
  CHECK(shell.json_of(
            "lode-infer ising --size 32 --temperatures 1 --sweeps 20 --coupling -1")["temperatures"]
                                                                                    [0]["energy"] <
        -1.98);
  shell.write("g.txt", "a b\nb c\nc a\n");
  CHECK(shell.json_of("lode-infer ising --graph g.txt --coupling -1 --anneal")["energy"] == -1);
  shell.write("i.pgm", "P2 3 3 99 65 65 65 65 0 65 65 65 65");
  CHECK(shell.output_of("lode-infer restore i.pgm -o - --plot p.svg") == "P5\n3 3\n99\nAAAAAAAAA");
  CHECK_THAT(shell.read("p.svg"), contains("base64,iVBORw0KGgo"));
}

TEST_CASE("version 1 of a saved sequence model loads") {
  const test::Shell shell;
  shell.write("t.csv", "word\ncat\nthe\n");
  CHECK(shell.output_of("lode-infer hmm decode '" + test::fixture_path("tagger-v1.lode").string() +
                        "' t.csv -o -") == "row,sequence,state\n1,1,N\n2,1,D\n");
}
