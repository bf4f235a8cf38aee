#include "programs/shell.hpp"

using test::contains;

TEST_CASE("stats measures two triangles and a bridge") {
  const test::Shell shell;
  shell.write("g.csv", "from,to\na,b\nb,c\nc,a\nc,d\nd,e\ne,f\nf,d\n");
  const auto plain = shell.json_of("lode-graph stats g.csv --undirected --plot p.svg -o nodes.csv");
  CHECK(plain["triangles"] == 2);
  CHECK(plain["diameter"] == 3);
  CHECK_THAT(shell.read("nodes.csv"), contains("node,degree,clustering,component\na,2,1,0\n"));
  CHECK(shell.json_of("gzip <g.csv | lode-graph stats")["strong_components"] == 2);
  for (const std::string method : {"leiden", "greedy", "spectral"}) {
    CHECK(shell.output_of("lode-graph communities g.csv -o - --method " + method) ==
          "node,community\na,0\nb,0\nc,0\nd,1\ne,1\nf,1\n");
  }
  CHECK(shell.json_of("lode-graph communities g.csv -k 3")["communities"] == 3);
}

TEST_CASE("pagerank and hits answer in the file's names, which stay text") {
  const test::Shell shell;
  shell.write("g.tsv", "<a>\t=b\n=b\tc,d\n");
  const auto top = shell.json_of("lode-graph pagerank g.tsv -o scores.csv --plot p.svg")["top"];
  CHECK(top[0]["node"] == "c,d");
  CHECK(top[0]["score"].get<double>() == Approx(0.474412));
  CHECK_THAT(shell.read("scores.csv"),
             contains("\n\"'=b\",0.3411") && contains("\n\"c,d\",0.4744"));
  CHECK(shell.json_of("lode-graph pagerank g.tsv --restart c,d")["top"][0]["score"] == 1);
  CHECK(shell.json_of("lode-graph hits g.tsv")["hubs"][2]["node"] == "c,d");
  shell.run("lode-graph communities g.tsv --plot c.svg");
  for (const char* plot : {"p.svg", "c.svg"}) {
    CHECK_THAT(shell.read(plot), contains("&#60;a&#62;") && !contains("<a>"));
  }
}

TEST_CASE("every model's graph reads back from every format") {
  const test::Shell shell;
  for (const std::string model :
       {"gnp -n 64 -p 0.02", "gnm -n 64 -m 40 --directed", "preferential -n 64 --degree 4",
        "configuration -n 64 --degree 3", "blocks -n 64 --blocks 4 --degree 5",
        "small-world -n 64 --degree 4", "rmat -n 64 -m 99"}) {
    const std::string generate = "lode-graph generate " + model;
    const std::string piped = shell.output_of(generate + " | lode-graph stats");
    CHECK_THAT(piped, contains("64 nodes"));
    for (const char* name : {"g.mtx", "g.lode"}) {
      shell.run(generate + " -o " + name);
      CHECK(shell.output_of(std::string("lode-graph stats ") + name) == piped);
    }
  }
  CHECK_THAT(shell.output_of("lode-graph generate sat -n 5 -m 7"), contains("p cnf 5 7\n"));
}

TEST_CASE("R4: planted blocks report what they realised, or why they cannot") {
  const test::Shell shell;
  const auto made =
      shell.json_of("lode-graph generate blocks -n 10001 --blocks 7 --degree 10 --mixing 0.3 -o g");
  CHECK(made["mixing"].get<double>() == Approx(0.3).margin(0.01));
  CHECK(made["mean_degree"].get<double>() == Approx(10).margin(0.2));
  CHECK_THAT(
      shell.complaint_of("lode-graph generate blocks -n 20 --blocks 2 --degree 15 --mixing 0.9"),
      contains("more neighbours outside"));
  CHECK_THAT(shell.complaint_of("lode-graph generate gnp -n 20 -p 0.1 --blocks 2"),
             contains("no use for --blocks"));
}

TEST_CASE("a malformed graph is reported with its file and line, and nothing is written") {
  const test::Shell shell;
  shell.write("g.txt", "1 2 1\n2 3 -4\n");
  CHECK_THAT(shell.complaint_of("lode-graph pagerank g.txt -o out.csv"),
             contains("g.txt: line 2") && contains("--unweighted"));
  CHECK_FALSE(std::filesystem::exists(shell.path() / "out.csv"));
  CHECK(shell.json_of("lode-graph pagerank g.txt --unweighted")["weighted"] == false);
}

TEST_CASE("degenerate graphs still plot") {
  const test::Shell shell;
  for (const char* text : {"1 1\n", "1 2 0\n", "# Nodes: 3 Edges: 0\n", "1 2\n3 4\n"}) {
    shell.write("g", text);
    for (const std::string command : {"stats", "pagerank", "hits", "communities"}) {
      shell.run("lode-graph " + command + " g --plot p.svg");
      CHECK_THAT(shell.read("p.svg"), contains("</svg>") && !contains("nan") && !contains("inf"));
    }
  }
  shell.run("echo a,b,5e-324 | lode-graph rank --plot p.svg");
  CHECK_THAT(shell.read("p.svg"), contains("</svg>") && !contains("nan") && !contains("inf"));
}

TEST_CASE("the measured phase transitions follow the theory") {
  const auto points = test::Shell().json_of("lode-graph threshold --trials 30")["points"];
  CHECK(points.size() == 64);
  for (const auto& point : points) {
    const bool smeared =
        point["transition"] == "sat" && std::abs(point["x"].get<double>() - 4.3) < 0.6;
    INFO(point);
    CHECK(point["measured"].get<double>() ==
          Approx(point["theory"].get<double>()).margin(smeared ? 0.9 : 0.3));
  }
}

TEST_CASE("rank takes matches or ratings") {
  const test::Shell shell;
  shell.write("m.csv", "winner,loser\nrock,scissors\nscissors,paper\npaper,rock\n");
  const auto cycle = shell.json_of("lode-graph rank m.csv");
  CHECK(cycle["curl_share"].get<double>() == Approx(1));
  CHECK(cycle["triangles"][0]["second"] == "scissors");
  shell.write("r.csv", "user,item,rating\nann,tea,2\nann,gin,1\nbob,gin,5\nbob,ale,4\n");
  CHECK(shell.json_of("lode-graph rank r.csv --ratings")["top"][0]["item"] == "tea");
}

TEST_CASE("Brazil heads the history of international football", "[data]") {
  const auto result = test::Shell().json_of(
      "lode-graph rank --at-least 100 '" +
      test::data_path("rankings/international_results_1872_2009.csv.gz").string() + "'");
  CHECK(result["matches"] == 33'591);
  CHECK(result["top"][0]["item"] == "Brazil");
}
