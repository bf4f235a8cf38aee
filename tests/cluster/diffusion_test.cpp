#include <lode/cluster/agreement.hpp>
#include <lode/cluster/diffusion_map.hpp>
#include <lode/cluster/spectral_clustering.hpp>
#include <lode/io/table.hpp>

#include "support/points.hpp"
#include "support/test.hpp"

#include <numbers>

namespace {

lode::Matrix<double> circle_of(int count, double warp = 0) {
  lode::Matrix<double> points(count, 2);
  for (int i = 0; i < count; ++i) {
    const double even = 2 * std::numbers::pi * i / count;
    points.row(i) << std::cos(even + warp * std::sin(even)), std::sin(even + warp * std::sin(even));
  }
  return points;
}

/// The kernel of the manual, for distinct points.
lode::Matrix<double> naive_kernel(const lode::Matrix<double>& points, int neighbors,
                                  double bandwidth) {
  lode::Matrix<double> kernel = test::distances(points, points);
  Eigen::VectorXd widths(points.rows());
  Eigen::VectorXd reaches(points.rows());
  for (Eigen::Index i = 0; i < points.rows(); ++i) {
    std::vector<double> sorted(kernel.row(i).begin(), kernel.row(i).end());
    std::ranges::sort(sorted);
    widths[i] = bandwidth > 0 ? bandwidth : sorted[7];
    reaches[i] = std::min(neighbors > 0 ? sorted.begin()[neighbors] : 1e300, 9 * widths[i]);
  }
  for (Eigen::Index i = 0; i < points.rows(); ++i) {
    for (Eigen::Index j = 0; j < points.rows(); ++j) {
      const double d = kernel(i, j);
      kernel(i, j) = d > std::max(reaches[i], reaches[j])
                         ? 0
                         : std::exp(-d * d / (widths[i] * widths[i] + widths[j] * widths[j]));
    }
  }
  return kernel;
}

struct NaiveWalk {
  NaiveWalk(const lode::Matrix<double>& kernel, double exponent) {
    const Eigen::VectorXd factors = kernel.rowwise().sum().array().pow(-exponent);
    const lode::Matrix<double> weights = factors.asDiagonal() * kernel * factors.asDiagonal();
    const Eigen::VectorXd degrees = weights.rowwise().sum();
    steps = degrees.cwiseInverse().asDiagonal() * weights;
    stationary = degrees / degrees.sum();
    const Eigen::VectorXd roots = degrees.cwiseSqrt().cwiseInverse();
    values = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(
                 Eigen::MatrixXd(roots.asDiagonal() * weights * roots.asDiagonal()))
                 .eigenvalues()
                 .reverse();
  }

  template <class Map>
  void check(const Map& map) const {
    CHECK(map.convergence.converged);
    const lode::Matrix<double>& vectors = map.eigenvectors;
    const lode::Matrix<double> weighted = stationary.asDiagonal() * vectors;
    CHECK(weighted.colwise().sum().norm() < 1e-9);
    CHECK(lode::Matrix<double>(weighted.transpose().lazyProduct(vectors)).isIdentity(1e-9));
    for (Eigen::Index j = 0; j < vectors.cols(); ++j) {
      CHECK(map.eigenvalues.begin()[j] == Approx(values[j + 1]).epsilon(0).margin(1e-9));
      CHECK(test::largest_difference(steps.lazyProduct(vectors.col(j)),
                                     values[j + 1] * vectors.col(j)) < 1e-4);
      CHECK(vectors.col(j).maxCoeff() > -0.999 * vectors.col(j).minCoeff());
    }
  }

  lode::Matrix<double> steps;
  Eigen::VectorXd stationary;
  Eigen::VectorXd values;
};

lode::Graph ring_of_cliques(int cliques, int size, int strays) {
  std::vector<lode::Edge> edges;
  for (int i = 0; i < cliques * size; ++i) {
    for (int j = i % cliques; j < i; j += cliques) edges.emplace_back(i, j);
    if (i < cliques) edges.emplace_back(i, (i + 1) % cliques + cliques);
  }
  return lode::Graph::undirected(cliques * size + strays, edges);
}

}  // namespace

TEST_CASE("D3: a diffusion map holds the walk's right eigenvectors, with fixed signs") {
  const lode::Matrix<double> points = test::blobs<double>(160, 3, 3, 2, 1);
  for (const auto& [neighbors, bandwidth, exponent] :
       {std::tuple(15, 0.0, 1.0), {4, 0.0, 0.5}, {0, 0.0, 0.0}, {0, 1.5, 1.0}, {20, 0.4, 0.0}}) {
    CAPTURE(neighbors, bandwidth);
    lode::DiffusionOptions options{.dimensions = 6,
                                   .neighbors = neighbors,
                                   .bandwidth = bandwidth,
                                   .density_exponent = exponent};
    const lode::DiffusionMap map = lode::fit_diffusion_map(points, options);
    NaiveWalk(naive_kernel(points, neighbors, bandwidth), exponent).check(map);
    options.seed = 1;
    CHECK(test::largest_difference(map.coordinates,
                                   lode::fit_diffusion_map(points, options).coordinates) < 1e-3);
  }
}

TEST_CASE("D3: with all coordinates, Euclidean distance is diffusion distance") {
  const lode::Matrix<double> points = test::blobs<double>(30, 2, 2, 2, 2);
  const NaiveWalk walk(naive_kernel(points, 6, 0), 1);
  const lode::DiffusionMap map =
      lode::fit_diffusion_map(points, {.dimensions = 29, .neighbors = 6, .time = 2});
  const lode::Matrix<double> twice = walk.steps.lazyProduct(walk.steps);
  for (int i = 1; i < 30; ++i) {
    const double expected =
        std::sqrt((twice.row(0) - twice.row(i)).cwiseAbs2().dot(walk.stationary.cwiseInverse()));
    CHECK(map.distance(0, i) == Approx(expected));
    CHECK((map.coordinates.row(0) - map.coordinates.row(i)).norm() == Approx(expected));
  }
  CHECK(test::largest_difference(lode::as_matrix(map.diffuse(points.col(0), 2).data(), 30, 1),
                                 twice.lazyProduct(points.col(0))) < 1e-12);
}

TEST_CASE("D1: the eigenvalues of a circle come in pairs") {
  for (const int neighbors : {0, 10}) {
    const lode::DiffusionMap map = lode::fit_diffusion_map(
        circle_of(300), {.dimensions = 6, .neighbors = neighbors, .bandwidth = 0.2});
    for (const std::size_t j : {0U, 2U, 4U}) {
      CHECK(map.eigenvalues[j] == Approx(map.eigenvalues[j + 1]).epsilon(1e-10));
      CHECK(map.eigenvalues[j] < (j == 0 ? 1 : map.eigenvalues[j - 1]) - 1e-3);
    }
  }
  std::vector<lode::Edge> cycle(20);
  for (int i = 0; i < 20; ++i) cycle.begin()[i] = {i, (i + 1) % 20};
  const auto found = lode::spectral_clustering(lode::Graph::undirected(20, cycle), {.clusters = 5});
  CHECK(test::largest_difference(lode::as_matrix(found.eigenvalues.data(), 1, 5),
                                 lode::Matrix<double>{{0, 0.04894, 0.04894, 0.19098, 0.19098}}) <
        1e-5);
}

TEST_CASE("the density exponent 1 undoes uneven sampling") {
  const auto unroundness = [](double exponent) {
    const Eigen::VectorXd radii =
        lode::fit_diffusion_map(circle_of(300, 0.6),
                                {.neighbors = 0, .bandwidth = 0.1, .density_exponent = exponent})
            .coordinates.rowwise()
            .norm();
    return radii.maxCoeff() / radii.minCoeff() - 1;
  };
  CHECK(unroundness(1) < 0.02);
  CHECK(unroundness(0) > 0.5);
}

TEST_CASE("D2: pieces are counted, and their coordinates are the same for any seed") {
  const lode::Matrix<double> points = test::blobs<double>(122, 2, 3, 100, 3);
  const lode::DiffusionMap map = lode::fit_diffusion_map(points, {.dimensions = 4});
  CHECK(map.components.labels == test::blob_labels(122, 3));
  NaiveWalk(naive_kernel(points, 15, 0), 1).check(map);
  CHECK(lode::fit_diffusion_map(points, {.seed = 1}).coordinates == map.coordinates.leftCols(2));
}

TEST_CASE("D4: repeats and ties leave bandwidths positive, and training rows keep their places") {
  lode::Matrix<double> points = (1.5 * test::blobs<double>(500, 2, 1, 0, 4)).array().round() + 0.5;
  points.row(0).setConstant(1e6);
  for (const auto metric :
       {lode::Metric::euclidean, lode::Metric::manhattan, lode::Metric::cosine}) {
    for (const int time : {0, 3}) {
      CAPTURE(metric, time);
      const lode::DiffusionMap map =
          lode::fit_diffusion_map(points, {.neighbors = 5, .time = time, .metric = metric});
      CHECK(std::ranges::min(map.bandwidths) > 0);
      CHECK(test::largest_difference(map.transform(points), map.coordinates) < 1e-4);
      CHECK(test::loaded<lode::DiffusionMap>(test::saved(map)).transform(points) ==
            map.transform(points));
    }
  }
  // Repeats count as the rows that they are.
  const lode::Matrix<double> few = points.middleRows(1, 100);
  const lode::DiffusionMap map = lode::fit_diffusion_map(few, {.neighbors = 0, .bandwidth = 1});
  NaiveWalk(naive_kernel(few, 0, 1), 1).check(map);
  CHECK(map.transform({1e9, 1e9}).allFinite());
}

TEST_CASE("a long curve is unrolled in order, on any threads, and new points fall between") {
  lode::Matrix<double> curve(6000, 2);
  for (int i = 0; i < curve.rows(); ++i) curve.row(i) << std::cos(i * 1e-3), 3 * std::sin(i * 1e-3);
  const lode::DiffusionMap map = lode::fit_diffusion_map(curve, {.threads = 3});
  CHECK(map.convergence.iterations < 60);
  const Eigen::VectorXd along = map.coordinates.col(0) * map.coordinates(0, 0);
  for (int i = 20; i < curve.rows(); i += 20) REQUIRE(along[i] < along[i - 20]);
  CHECK(map.coordinates == lode::fit_diffusion_map(curve, {.threads = 1}).coordinates);
  const lode::Matrix<double> between =
      map.transform(Eigen::RowVectorXd(curve.middleRows(2000, 2).colwise().mean()));
  CHECK(test::largest_difference(between, map.coordinates.middleRows(2000, 2).colwise().mean()) <
        2e-3);
}

TEST_CASE("the eigensolver copes with links that are all but broken") {
  const lode::Matrix<double> points = test::blobs<double>(200, 4, 8, 3, 1);
  for (const double bandwidth : {0.35, 0.5, 0.7}) {
    CAPTURE(bandwidth);
    NaiveWalk(naive_kernel(points, 0, bandwidth), 1)
        .check(lode::fit_diffusion_map(points,
                                       {.dimensions = 10, .neighbors = 0, .bandwidth = bandwidth}));
  }
}

TEST_CASE("a small clique with a faint node has its eigenvalues, however long they are sought") {
  constexpr double faint = 0.004;
  for (int seed = 0; seed < 120; ++seed) {
    const int clique = 3 + seed % 12;
    std::vector<lode::WeightedEdge> edges;
    for (int i = 1; i <= clique; ++i) {
      for (int j = 0; j < i; ++j) edges.emplace_back(i, j, j == 0 ? faint : 1);
    }
    for (const double tolerance : {lode::GraphSpectralOptions().tolerance, 0.0}) {
      CAPTURE(seed, tolerance);
      const auto found =
          lode::spectral_clustering(lode::Graph::undirected(clique + 1, edges),
                                    {.max_iterations = 30, .tolerance = tolerance, .seed = seed});
      CHECK(found.eigenvalues[1] == Approx(1 + faint / (clique - 1 + faint)).margin(1e-4));
    }
  }
}

TEST_CASE("a user's kernel on any objects gives a diffusion map") {
  std::vector<double> angles(150);
  lode::Random random;
  for (double& angle : angles) angle = 6 * random.uniform();
  const auto kernel = [](double a, double b) { return std::exp(5 * std::cos(a - b)); };
  const auto map = lode::fit_diffusion_map(angles, kernel, {.dimensions = 3});
  NaiveWalk(lode::gram_matrix(angles, kernel), 1).check(map);
  CHECK(test::largest_difference(map.transform(angles), map.coordinates) < 1e-4);
  std::istringstream saved(test::saved(map));
  CHECK(lode::load<std::decay_t<decltype(map)>>(saved, kernel).transform(1.0) ==
        map.transform(1.0));
  CHECK_ERROR("expected 0 or more",
              lode::fit_diffusion_map(std::vector{1.0, -1.0, 2.0}, std::multiplies{}));
  CHECK_ERROR("the kernel of sample 1",
              lode::fit_diffusion_map(std::vector{1.0, 0.0, 2.0}, std::multiplies{}));
}

TEST_CASE("spectral clustering finds rings and cliques, whatever strays there are") {
  lode::Matrix<double> rings(401, 2);
  for (int i = 0; i < 400; ++i) rings.row(i) = (1 + i % 2) * circle_of(200).row(i / 2);
  rings += 0.08 * test::blobs<double>(401, 2, 1, 0, 5);
  rings.row(400).setConstant(50);
  std::vector<int> labels = lode::spectral_clustering(rings).labels;
  labels.pop_back();
  CHECK(lode::adjusted_rand_index(labels, test::blob_labels(400, 2)) == 1);

  const auto cliques = lode::spectral_clustering(ring_of_cliques(6, 30, 3), {.clusters = 6});
  CHECK(cliques.components == 4);
  CHECK(lode::adjusted_rand_index(std::span(cliques.labels).first(180),
                                  test::blob_labels(180, 6)) == 1);
  CHECK(lode::spectral_clustering(test::blobs<double>(90, 2, 3, 100, 6)).sizes ==
        std::vector<std::size_t>{60, 30});
  CHECK(lode::spectral_clustering(ring_of_cliques(2, 2, 1), {.clusters = 5}).count() == 5);
}

TEST_CASE("copies of one row are a cluster, and chance gaps in one column are not cuts") {
  for (const int copies : {20, 200}) {
    lode::Matrix<double> points = test::blobs<double>(200 + copies, 2, 1, 0, 7);
    points.bottomRows(copies).setConstant(50);
    for (const double bandwidth : {0.0, 1.0}) {
      CHECK(std::cmp_equal(lode::spectral_clustering(points, {.bandwidth = bandwidth}).sizes[1],
                           copies));
    }
  }
  int right = 0;
  for (int seed = 0; seed < 20; ++seed) {
    lode::Matrix<double> line = test::blobs<double>(2000, 1, 1, 0, seed);
    for (int i = 1; i < 2000; i += 2) line(i, 0) += 6;
    right += lode::adjusted_rand_index(lode::spectral_clustering(line).labels,
                                       test::blob_labels(2000, 2)) > 0.9
                 ? 1
                 : 0;
  }
  CHECK(right >= 18);
}

TEST_CASE("rounding neither breaks a lattice's ties nor ties an outlier to everything") {
  lode::Matrix<double> lattice(400, 2);
  for (int i = 0; i < 400; ++i) lattice.row(i) << i % 20, std::floor(i / 20.0);
  CHECK(lode::fit_diffusion_map(lode::Matrix<double>(0.1 * lattice)).eigenvalues[1] ==
        Approx(lode::fit_diffusion_map(lattice).eigenvalues[1]).epsilon(1e-9));
  lattice.row(0).setConstant(1e30);
  const lode::DiffusionMap map = lode::fit_diffusion_map(lattice);
  CHECK(map.components.sizes == std::vector<std::size_t>{399, 1});
  CHECK(test::largest_difference(map.transform(lattice), map.coordinates) < 1e-4);
}

TEST_CASE("diffusion refuses bad input") {
  const lode::Matrix<double> points{{0}, {1}, {1}};
  CHECK_ERROR("fewer than the 2 distinct samples", lode::fit_diffusion_map(points));
  CHECK_ERROR("at most the 2 distinct rows", lode::spectral_clustering(points, {.clusters = 3}));
  CHECK_ERROR("bandwidth is -1", lode::fit_diffusion_map(points, {.bandwidth = -1}));
  CHECK_ERROR("density_exponent is 2", lode::fit_diffusion_map(points, {.density_exponent = 2}));
  CHECK_ERROR("the model is empty", lode::DiffusionMap().transform(points));
  CHECK_ERROR("expected 1 columns",
              lode::fit_diffusion_map(points, {.dimensions = 1}).transform({1, 2}));
  CHECK_ERROR("the graph has no nodes", lode::spectral_clustering(lode::Graph()));
}

TEST_CASE("spectral clustering recovers spiral and jain, by default too", "[data]") {
  for (const auto& [name, clusters] : {std::pair("clustering/spiral", 3), {"clustering/jain", 2}}) {
    const auto read = [path = std::string(name)](const char* end) {
      return lode::read_table(test::data_path(path + end)).values;
    };
    for (const double bandwidth : {0.0, 0.5, 1.0}) {
      CAPTURE(clusters, bandwidth);
      const auto found =
          lode::spectral_clustering(read(".data"), {.clusters = clusters, .bandwidth = bandwidth});
      CHECK(lode::adjusted_rand_index(found.labels, Eigen::VectorXd(read(".labels0"))) == 1);
    }
  }
}
