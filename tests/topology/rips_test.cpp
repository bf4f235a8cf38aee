#include <lode/topology/distances.hpp>
#include <lode/topology/rips.hpp>

#include "support/reduction.hpp"
#include "support/signals.hpp"

#include <Eigen/SparseCore>

using lode::rips_persistence;
using lode::rips_persistence_from_distances;
using test::Bars;
using test::bars_of;

namespace {

constexpr double inf = INFINITY;

lode::Matrix<double> distances_of(const lode::Matrix<double>& points) {
  return lode::Matrix<double>::NullaryExpr(
      points.rows(), points.rows(),
      [&](Eigen::Index i, Eigen::Index j) { return (points.row(i) - points.row(j)).norm(); });
}

std::map<lode::Simplex, double> cliques_of(const lode::Matrix<double>& distances,
                                           std::size_t most_vertices, double threshold) {
  std::map<lode::Simplex, double> all;
  const auto extend = [&](this auto& self, const lode::Simplex& simplex, double value) -> void {
    for (lode::Node next = simplex.empty() ? 0 : simplex.back() + 1; next < distances.rows();
         ++next) {
      double longest = value;
      for (const lode::Node vertex : simplex) longest = std::max(longest, distances(vertex, next));
      if (longest > threshold || longest == inf) continue;
      lode::Simplex larger = simplex;
      larger.push_back(next);
      all[larger] = longest;
      if (larger.size() < most_vertices) self(larger, longest);
    }
  };
  extend({}, 0);
  return all;
}

lode::Matrix<double> noisy_circle(Eigen::Index count, double noise) {
  const Eigen::ArrayXd angles = Eigen::ArrayXd::LinSpaced(count, 0, 6.28);
  lode::Matrix<double> points = noise * test::noise_image(static_cast<std::size_t>(count), 2);
  points.col(0) += angles.cos().matrix();
  points.col(1) += angles.sin().matrix();
  return points;
}

double farthest_apart(const lode::Barcode<>& a, const lode::Barcode<>& b) {
  double largest = 0;
  for (std::size_t k = 0; k < a.dimensions.size(); ++k) {
    largest = std::max(largest, lode::bottleneck_distance(a.dimension(k), b.dimension(k)));
  }
  return largest;
}

}  // namespace

TEST_CASE("V3: the unit square, with and without a threshold") {
  const lode::Matrix<double> square{{0, 0}, {1, 0}, {1, 1}, {0, 1}};
  const auto whole = rips_persistence(square, {.cycles = true});
  CHECK(bars_of(whole) == Bars{{0, 0, 1}, {0, 0, 1}, {0, 0, 1}, {0, 0, inf}, {1, 1, std::sqrt(2)}});
  CHECK(whole.dimension(1)[0].cycle.vertices() == lode::Simplex{0, 1, 2, 3});
  const auto cut = rips_persistence(square, {.threshold = 1.2});
  CHECK((cut.dimension(1).size() == 1 && cut.dimension(1)[0].death == inf &&
         cut.dimension(1)[0].alive_at_threshold));
  CHECK_FALSE(cut.dimension(0)[0].alive_at_threshold);
  CHECK(rips_persistence(square, {.metric = lode::Metric::manhattan}).dimension(1)[0].death == 2);
  CHECK(rips_persistence(square * 1e-200).dimension(1)[0].birth == Approx(1e-200));
  CHECK_ERROR("dimension is 2", whole.dimension(2));
}

TEST_CASE("random distances with ties and gaps match plain reduction, with true cycles") {
  lode::Random random(3);
  for (std::size_t trial = 0; trial < 240; ++trial) {
    const std::size_t dimension = trial % 5;
    const std::size_t count = 1 + random.below(std::array{40U, 32U, 19U, 15U, 13U}[dimension]);
    lode::Matrix<double> distances = distances_of(test::noise_image(count, 2 + trial % 7, trial));
    if (trial % 2 == 0) distances = (2 * distances).array().round();
    for (Eigen::Index i = 0; i < distances.rows() && trial % 3 == 0; ++i) {
      for (Eigen::Index j = 0; j < i; ++j) {
        distances(i, j) = distances(j, i) =
            random.below(9) == 0 ? inf : static_cast<double>(random.below(trial + 2));
      }
    }
    const double threshold = trial % 7 < 3 ? 3.5 : inf;
    const int modulus = std::array{2, 3, 5}[trial / 5 % 3];
    INFO(trial);
    const test::SimplexReduction plain(cliques_of(distances, dimension + 2, threshold), modulus);
    const auto barcode =
        rips_persistence_from_distances(distances, {dimension, threshold, modulus, true});
    REQUIRE(bars_of(barcode) == plain.bars(static_cast<int>(dimension)));
    CHECK(std::ranges::all_of(barcode.dimensions | std::views::join,
                              [&](auto& bar) { return plain.confirms(bar); }));
  }
}

TEST_CASE("every kind of input, dimension and thread count gives the same bars") {
  const lode::Matrix<double> points = test::noise_image(200, 4);
  const Eigen::MatrixXd distances = distances_of(points);
  const auto usual = rips_persistence(points);
  CHECK(farthest_apart(usual, rips_persistence(points, {.max_dimension = 2, .threads = 3})) == 0);
  CHECK(farthest_apart(rips_persistence(points, {.max_dimension = 0, .threads = 1}), usual) == 0);
  CHECK(farthest_apart(usual, rips_persistence(points.cast<float>())) < 1e-6);
  CHECK(farthest_apart(usual, rips_persistence(points, [](auto& a, auto& b) {
                         return (a - b).norm();
                       })) < 1e-14);
  CHECK(farthest_apart(usual, rips_persistence_from_distances(distances)) < 1e-14);
  CHECK(farthest_apart(usual, rips_persistence_from_distances(
                                  Eigen::SparseMatrix<double>(distances.sparseView()))) < 1e-14);

  // So few of these pairs are edges that the k-d tree finds them.
  const lode::Matrix<double> ring = noisy_circle(3000, 0.002);
  const auto apart = [&](int i, int j) { return (ring.row(i) - ring.row(j)).norm(); };
  const auto by_tree = rips_persistence(ring, {.threshold = 0.02, .cycles = true});
  CHECK(farthest_apart(by_tree, rips_persistence(std::views::iota(0, 3000), apart,
                                                 {.threshold = 0.02})) < 1e-14);
  CHECK(by_tree.dimension(1)[0].cycle.size() > 314);
}

TEST_CASE("V4: zero is an edge, infinity is none, and tiny inputs work") {
  const Bars expected{{0, 0, 2}, {0, 0, inf}, {0, 0, inf}};
  CHECK(bars_of(rips_persistence_from_distances({0, 2, inf, inf, inf, inf})) == expected);
  CHECK(bars_of(lode::rips_persistence_from_edges(
            4, {{0, 1, 0}, {2, 0, 2}, {0, 2, 5}, {1, 3, inf}})) == expected);
  CHECK(bars_of(rips_persistence(lode::Graph::undirected(4, {{0, 1}, {1, 2}, {2, 3}, {3, 0}})))
            .back() == std::tuple(1, 1, inf));
  CHECK(bars_of(rips_persistence(lode::Matrix<double>{{1, 2}})) == Bars{{0, 0, inf}});
  CHECK(rips_persistence(lode::Matrix<double>{{0, 0}, {3, 4}}).dimension(1).empty());
  CHECK(bars_of(rips_persistence(lode::Matrix<double>::Ones(70, 3), {.max_dimension = 9})) ==
        Bars{{0, 0, inf}});
  CHECK_ERROR("between 0 and 2 is nan", rips_persistence_from_distances({1, NAN, 1}));
  CHECK_ERROR("is -1", lode::rips_persistence_from_edges(2, {{0, 1, -1}}));
  CHECK_ERROR("an edge's end is 2", lode::rips_persistence_from_edges(2, {{0, 2, 1}}));
  CHECK_ERROR("symmetric", rips_persistence_from_distances(lode::Matrix<double>{{0, 1}, {2, 0}}));
}

TEST_CASE("V1: a 6-sphere among a million points needs no index", "[long]") {
  std::vector<lode::WeightedEdge> edges;
  for (int i = 0; i < 14; ++i) {
    for (int j = 0; j < i; ++j)
      edges.emplace_back(999'999 - i, 999'999 - j, i / 2 == j / 2 ? 2 : 1);
  }
  const auto barcode = lode::rips_persistence_from_edges(1'000'000, edges, {.max_dimension = 6});
  REQUIRE(barcode.dimension(6).size() == 1);
  CHECK((barcode.dimension(6)[0].persistence() == 1 &&
         barcode.dimension(6)[0].death_simplex[0] > 999'900));
}

TEST_CASE("V2 and V5: too much work and a bad modulus are refused at the door") {
  const lode::Matrix<double> points = test::noise_image(15'000, 3);
  CHECK_ERROR("set a lower threshold or dimension, or subsample",
              rips_persistence(points, {.memory_limit = 1e8}));
  CHECK_ERROR("critical simplices", rips_persistence(test::noise_image(150, 50),
                                                     {.max_dimension = 6, .memory_limit = 1e6}));
  CHECK_ERROR("modulus is 4, a multiple of 2", rips_persistence(points, {.modulus = 4}));
  CHECK_ERROR("modulus is 4294967311", rips_persistence(points, {.modulus = 4'294'967'311}));
  CHECK_ERROR("threshold is nan", rips_persistence(points, {.threshold = NAN}));
}

TEST_CASE("bars move no more than twice as far as the points, or than the landmarks' bound") {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    const lode::Matrix<double> points = test::noise_image(60, 3, seed);
    const lode::Matrix<double> moves =
        0.02 * static_cast<double>(seed) * test::noise_image(60, 3, 100 + seed);
    const double moved =
        farthest_apart(rips_persistence(points, {2}), rips_persistence(points + moves, {2}));
    CHECK((moved > 0 && moved <= 2 * moves.rowwise().norm().maxCoeff()));
  }
  const lode::Matrix<double> ring = noisy_circle(400, 0.05);
  const auto few = rips_persistence(ring, {.cycles = true, .landmarks = 40});
  CHECK(farthest_apart(few, rips_persistence(ring)) <= few.error_bound);
  CHECK(few.landmarks.points == lode::greedy_landmarks(ring, 40).points);
  CHECK(few.error_bound == Approx(2 * distances_of(ring)(few.landmarks.points, Eigen::seqN(0, 400))
                                          .colwise()
                                          .minCoeff()
                                          .maxCoeff()));
  const lode::Bar& loop = few.dimension(1)[0];
  CHECK((ring.row(loop.birth_simplex[0]) - ring.row(loop.birth_simplex[1])).norm() ==
        Approx(loop.birth));
  CHECK((loop.cycle[loop.birth_simplex] == 1 && lode::boundary(loop.cycle).modulo(2).empty()));
}
