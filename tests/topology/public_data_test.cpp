#include <lode/io/barcode_file.hpp>
#include <lode/io/distance_file.hpp>
#include <lode/io/table.hpp>
#include <lode/topology/rips.hpp>

#include "support/test.hpp"

namespace {

std::vector<double> distances_in(const std::string& text) {
  std::istringstream in(text);
  return lode::read_distances(in);
}

}  // namespace

TEST_CASE("every layout of distances reads the same") {
  const std::vector<double> upper{1, 2, 4, 3, 0, INFINITY};
  for (const char* text : {"1\n2,3\n4,0,inf\n", "\n1,\r\n2; 3,\r\n# note\r\n4\t0\tInf,",
                           "0\n1 0\n2 3 0\n4 0 inf 0", "1 2 3 4 0 inf", "1 2 4\n3 0\ninf",
                           "0 1 2 4\n0 3 0\n0 inf\n0", "0 1 2 4\n1 0 3 0\n2 3 0 inf\n4 0 inf 0"}) {
    CHECK(distances_in(text) == upper);
  }
  CHECK_ERROR("row 3 of 3 has 2 distances; expected 3", distances_in("1\n2 3\n4 5"));
  CHECK_ERROR("line 2: a distance is \"x\"", distances_in("1\n2 x"));
  CHECK_ERROR("between 1 and 2 is -3", distances_in("1\n2 -3"));
  CHECK_ERROR("no distances", distances_in(""));
}

TEST_CASE("bars are read by their columns' names or places") {
  for (const char* text : {"Death;Dim;Birth\n2,5;1;1,5\ninf;0;0\n", "0 0 inf\n1 1.5 2.5\n",
                           "from,to,homology_dimension\n0,inf,0\n1.5,2.5,1\n",
                           "birth,death,degree,id\n0,inf,0,1\n1.5,2.5,1,2\n3,3,1,3\n"}) {
    std::istringstream in(text);
    CHECK(lode::read_barcode(in).dimensions ==
          std::vector<std::vector<lode::Interval>>{{{0, INFINITY}}, {{1.5, 2.5}}});
  }
  std::istringstream numbered("id,start,end\n0,1,2\n1,2,3\n");
  CHECK_ERROR("is named as a dimension", lode::read_barcode(numbered));
  std::istringstream deathless("dimension,birth\n0,1\n1,2\n");
  CHECK_ERROR("expected both birth and death", lode::read_barcode(deathless));
}

// Ripser 1.2 gives these total lengths of the finite bars, which it prints to six digits.
TEST_CASE("public data has the barcodes that Ripser finds", "[data]") {
  struct Case {
    std::string file;
    std::vector<double> totals;
    double threshold = INFINITY;
  };
  for (const auto& [file, totals, threshold] :
       std::vector<Case>{{"sphere_3_192.lower_distance_matrix", {31.42163, 4.557088, 0.935136}},
                         {"random16.lower_distance_matrix", {154, 227, 85, 14, 0, 0}},
                         {"projective_plane.lower_distance_matrix", {12, 1, 1}},
                         {"projective_plane.csv", {12, 1, 1}},
                         {"projective_plane.dipha", {12, 1, 1}},
                         {"rp2_600.lower_distance_matrix.csv.gz", {38.21932, 6.642204}},
                         {"celegans_distmat.txt.gz", {56.0666, 6.786558, 0.392878}},
                         {"fractal_r_distmat.txt.gz", {6.369682, 4.55683}},
                         {"senate104_distmat.txt", {11.04012, 0.11909, 0.00299, 0.00087}},
                         {"o3_1024.txt", {492.4616, 86.66728, 15.71448, 0.09477}, 1.8},
                         {"o3_4096.txt.gz", {1263.168, 246.6136, 53.35173}, 1.4},
                         {"dragon_1000.txt", {5.225778, 0.7126439}},
                         {"klein_400.txt", {158.7644, 27.08383, 2.9874}}}) {
    INFO(file);
    std::istringstream in(test::contents(test::data_path("topology/" + file)));
    const lode::RipsOptions options{totals.size() - 1, threshold};
    const auto barcode =
        file.contains("dist") || file.contains("plane")
            ? lode::rips_persistence_from_distances(lode::read_distances(in), options)
            : lode::rips_persistence(lode::read_table(in).values, options);
    for (const auto& [bars, total] : std::views::zip(barcode.dimensions, totals)) {
      double found = 0;
      for (const lode::Bar& bar : bars) found += bar.is_finite() ? bar.persistence() : 0;
      CHECK(found == Approx(total).margin(2e-6 * static_cast<double>(bars.size())));
    }
  }
  const auto plane = lode::read_distances(test::data_path("topology/projective_plane.csv"));
  CHECK(lode::rips_persistence_from_distances(plane, {.modulus = 3}).dimension(1).empty());
}
