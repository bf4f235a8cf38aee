#include "programs/shell.hpp"

using test::contains;

namespace {

/// A wave with a period of 8 seconds, sampled twice a second.
const std::string make_wave =
    R"(awk 'BEGIN { print "time,=level"; for (i = 0; i < 400; i++) print i / 2 "," 5 * sin(i * 0.3927) }' >wave.csv)";

}  // namespace

TEST_CASE("transform lists each kind of band, and restore undoes it") {
  const test::Shell shell;
  shell.write("four.txt", "1\n2\n3\n4\n");
  CHECK_THAT(shell.output_of("lode-wavelet transform four.txt -w HAAR -o - --save four.lode"),
             contains("column 1,detail 1,2,1,-0.7071"));
  CHECK_THAT(shell.output_of(
                 "lode-wavelet restore four.lode -o - | awk -F, 'NR > 1 { printf \"%.9f \", $2 }'"),
             contains("1.000000000 2.000000000 3.000000000 4.000000000"));
  CHECK(shell.json_of("echo 1,2,3,4 | lode-wavelet transform -w 1,1")["bands"][0]["energy_share"] ==
        Approx(25.0 / 30));
  for (const char* const signal : {"1e-200,3e-200", "1e200,3e200"}) {
    shell.write("two.txt", signal);
    CHECK(shell.json_of("lode-wavelet transform two.txt -w haar")["bands"][0]["energy_share"] ==
          Approx(0.8));
  }
  shell.write("wide.txt", "1e308\n0\n-1e308\n0\n");
  shell.run("lode-wavelet transform wide.txt -w haar --levels 1 --plot p.svg");
  CHECK_THAT(shell.read("p.svg"), !contains("nan") && !contains("inf"));
  shell.run(make_wave);
  for (const std::string kind : {"modwt", "parts", "packets"}) {
    const auto bands = shell.json_of(
        "lode-wavelet transform wave.csv --plot p.svg -o o.csv --kind " + kind)["bands"];
    CHECK(bands.size() > 3);
    CHECK_THAT(shell.read("p.svg"), contains("=level"));
  }
  CHECK_THAT(shell.complaint_of("lode-wavelet transform wave.csv -w db99"),
             contains("db1 to db38"));
  CHECK_THAT(shell.complaint_of("lode-wavelet transform wave.csv --mode mirror"),
             contains("antireflect"));
}

TEST_CASE("denoise and compress keep the times, and report what they did") {
  const test::Shell shell;
  shell.run(make_wave);
  const auto cleaned = shell.json_of(
      "lode-wavelet denoise wave.csv --add-noise 1 -o clean.csv --plot p.svg")["signals"];
  CHECK(cleaned.size() == 1);
  CHECK(cleaned[0]["gain_db"] > 4);
  CHECK(shell.read("clean.csv").starts_with("time,\"'=level\"\n0,"));
  const auto small = shell.json_of(
      "lode-wavelet compress wave.csv --max-error 0.5 --save s.lode -o near.csv")["signals"][0];
  CHECK((small["max_error"] <= 0.5 && small["kept"] < 150));
  CHECK(shell.output_of("lode-wavelet restore s.lode -o -") == shell.read("near.csv"));

  shell.run(
      R"(awk 'BEGIN { print "clock,v"; for (i = 0; i < 99; i++) printf "%.3f,%d\n", i / 360, i * i % 7 }' >r.csv)");
  CHECK(shell.output_of("lode-wavelet denoise r.csv -o - | cut -d, -f1") ==
        shell.output_of("cut -d, -f1 r.csv"));

  shell.write("a.pgm", "P2 4 2 9  1 1 5 5  1 1 5 5\n");
  CHECK(shell.json_of(
            "lode-wavelet compress a.pgm -w haar -k 2 -o b.pgm --plot p.svg")["signals"][0]
                                                                             ["max_error"] < 1e-12);
  CHECK(shell.read("b.pgm") == "P5\n4 2\n9\n\1\1\5\5\1\1\5\5");
  shell.run("lode-wavelet transform a.pgm --plot p.svg");
  CHECK(shell.output_of("lode-wavelet restore -o - " +
                        test::fixture_path("wavelet-file-v1.lode").string() + " | cut -c-8") ==
        "day,size\nMon,2.00\nTue,2.00\n");
}

TEST_CASE("scalogram finds a period, and design checks coefficients") {
  const test::Shell shell;
  shell.run(make_wave);
  for (const std::string wavelet : {"morlet", "mexh"}) {
    CHECK(shell.json_of("lode-wavelet scalogram wave.csv --plot p.svg -o p.npy -w " +
                        wavelet)["peaks"][0]["period"] == Approx(8).epsilon(0.04));
  }
  for (const std::string choice : {"--time time", "-c 2"}) {
    CHECK(shell.json_of("lode-wavelet scalogram wave.csv " + choice)["peaks"][0]["period"] ==
          Approx(8).epsilon(0.04));
  }
  CHECK_THAT(shell.complaint_of("lode-wavelet scalogram wave.csv -c 1,2"),
             contains("choose from time, =level"));
  const auto four = shell.json_of("lode-wavelet design -w 0.683,1.183,0.317,-0.183 --plot p.svg");
  CHECK(four["vanishing_moments"] == 2);
  CHECK(four["values_at_integers"][1] == Approx(1.3660254));
  CHECK_THAT(shell.output_of("lode-wavelet design -w '.5 1 .5' --depth 1 -o - --plot p.svg"),
             contains("\n0.5,0.5,0\n"));
}

TEST_CASE("a column of times is no measurement, wherever it stands") {
  const test::Shell shell;
  shell.run(
      make_wave +
      R"( && awk -F, '{ print $2 "," $1 }' wave.csv >turned.csv && cut -d, -f2 wave.csv >bare.csv)");
  CHECK(shell.json_of("lode-topology signal turned.csv")["peaks"] ==
        shell.json_of("lode-topology signal wave.csv")["peaks"]);
  for (const std::string file : {"wave.csv", "turned.csv"}) {
    CHECK(shell.json_of("lode-infer hmm train -k 2 " + file)["log_likelihood"] ==
          shell.json_of("lode-infer hmm train -k 2 bare.csv")["log_likelihood"]);
  }
}
