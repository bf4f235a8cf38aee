#include <lode/graphical/annealing.hpp>
#include <lode/graphical/inference.hpp>
#include <lode/graphical/restoration.hpp>
#include <lode/io/pgm.hpp>

#include "support/models.hpp"
#include "support/test.hpp"

namespace {

/// Its edges may repeat, or be loops.
lode::PairwiseField random_field(int nodes, int labels, lode::Random& random, double least_coupling,
                                 bool linear) {
  std::vector<lode::Edge> edges(static_cast<std::size_t>(2 * nodes));
  lode::FieldOptions options{.offset = 1};
  for (lode::Edge& edge : edges) {
    edge = {random.below(static_cast<std::uint64_t>(nodes)),
            random.below(static_cast<std::uint64_t>(nodes))};
    options.couplings.push_back(std::lerp(least_coupling, 0.4, random.uniform()));
  }
  if (linear) {
    options.distances = lode::Matrix<double>::NullaryExpr(
        labels, labels,
        [](Eigen::Index a, Eigen::Index b) { return 1.5 * static_cast<double>(std::abs(a - b)); });
  }
  const lode::Graph graph = random.below(2) == 0 ? lode::Graph::directed(nodes, edges)
                                                 : lode::Graph::undirected(nodes, edges);
  return {graph, 3 * test::random_rows(nodes, labels, random), options};
}

double least_energy(const lode::PairwiseField& field) {
  double least = 1e300;
  test::for_each_state(
      std::vector(field.node_count(), field.label_count()),
      [&](const std::vector<int>& labels) { least = std::min(least, field.energy(labels)); });
  return least;
}

double variation_energy(const lode::Matrix<double>& image, const lode::Matrix<double>& seen,
                        lode::Noise noise, double smoothness) {
  const Eigen::ArrayXXd change = seen.array().isNaN().select(0, (image - seen).array().abs());
  const Eigen::Index down = image.rows() - 1;
  const Eigen::Index across = image.cols() - 1;
  return (noise == lode::Noise::impulse ? change.sum() : change.square().sum() / 2) +
         smoothness * ((image.topRows(down) - image.bottomRows(down)).cwiseAbs().sum() +
                       (image.leftCols(across) - image.rightCols(across)).cwiseAbs().sum());
}

lode::GrayImage pgm_of(const std::string& bytes) {
  std::istringstream in(bytes);
  return lode::read_pgm(in);
}

}  // namespace

TEST_CASE("Ising and Potts energies are those of their formulas") {
  const lode::Graph path = lode::Graph::undirected(3, {{0, 1, 2.0}, {1, 2, 3.0}});
  CHECK(lode::ising_model(path, {.field = 0.5}).energy({1, 1, 0}) == -2 + 3 - 0.5);
  CHECK(lode::ising_model(path, {.coupling = 2, .couplings = {-1, 4}, .fields = {0, 0, 7}})
            .energy({1, 1, 0}) == 2 + 8 + 7);
  CHECK(lode::potts_model(path).energy({0, 2, 2}) == -3);
  CHECK(lode::potts_model(path).factor_graph(2).log_weight({0, 2, 2}) == Approx(1.5));
  CHECK_ERROR("couplings has 1 entries; expected 2", lode::ising_model(path, {.couplings = {1}}));
  CHECK_ERROR("a label is 3", lode::potts_model(path).energy({0, 1, 3}));
  CHECK_ERROR("a label is -1", lode::potts_model(path).labelling({0, -1, 2}));
  CHECK_ERROR("there are 2 labels", lode::potts_model(path).labelling({0, 1}));
}

TEST_CASE(
    "one cut finds the least energy of two labels, and expansion a labelling no move improves") {
  lode::Random random(1);
  for (int round = 0; round < 60; ++round) {
    const lode::PairwiseField binary = random_field(1 + round % 10, 2, random, 0, round % 2 == 0);
    CHECK(lode::graph_cut(binary).energy == Approx(least_energy(binary)));
    CHECK(lode::graph_cut(lode::binary_field(binary.factor_graph())).energy ==
          Approx(least_energy(binary)));

    const lode::PairwiseField field = random_field(6, 4, random, 0, round % 2 == 0);
    const lode::ExpandedLabelling found = lode::alpha_expansion(field);
    CHECK(found.convergence.converged);
    double best_move = 1e300;
    test::for_each_state({2, 2, 2, 2, 2, 2, 4}, [&](const std::vector<int>& move) {
      std::vector<int> labels = found.labels;
      for (std::size_t v = 0; v < 6; ++v) labels[v] = move[v] == 1 ? move[6] : labels[v];
      best_move = std::min(best_move, field.energy(labels));
    });
    CHECK(found.energy == Approx(best_move));
  }
  const lode::Graph pair = lode::grid_graph(1, 2);
  CHECK_ERROR("not submodular", lode::graph_cut(lode::ising_model(pair, {.coupling = -1})));
  const lode::FieldOptions squares{.distances = lode::NumberRows{{0, 1, 4}, {1, 0, 1}, {4, 1, 0}}};
  CHECK_ERROR("triangle inequality",
              lode::alpha_expansion({pair, lode::Matrix<double>::Zero(2, 3), squares}));
}

TEST_CASE("the sampler visits labels as often as exact inference says") {
  lode::Random random(2);
  for (const int labels : {2, 3, 11}) {
    for (const bool linear : {false, true}) {
      const lode::PairwiseField field = random_field(4, labels, random, -0.3, linear);
      lode::FieldSampler sampler(field);
      std::vector<double> shares(field.label_count());
      for (int sweep = 0; sweep < 20'000; ++sweep) {
        sampler.sweep(labels / 3.0);
        shares[static_cast<std::size_t>(sampler.labels()[0])] += 1 / 20'000.0;
      }
      CHECK(test::widest_gap(shares, lode::marginals(field.factor_graph(labels / 3.0))[0]) < 0.025);
      CHECK(sampler.energy() == Approx(field.energy(sampler.labels())).margin(1e-9));
    }
  }
}

TEST_CASE("a square lattice follows Onsager's magnetisation") {
  const lode::PairwiseField lattice =
      lode::ising_model(lode::grid_graph(32, 32, {.periodic = true}));
  for (const double temperature : {1.5, 2.0, 3.5}) {
    lode::FieldSampler sampler(lattice, {.start = std::vector(1024, 1)});
    double mean = 0;
    for (int sweep = -100; sweep < 500; ++sweep) {
      sampler.sweep(temperature);
      mean += sweep < 0 ? 0 : lode::magnetization(sampler.labels()) / 500;
    }
    CHECK(mean ==
          Approx(lode::onsager_magnetization(temperature)).margin(temperature < 3 ? 0.01 : 0.05));
  }
  CHECK_ERROR("a label is -1", lode::magnetization(std::vector{1, -1, 1}));
  CHECK(lode::onsager_magnetization(2) == Approx(0.911319));
}

TEST_CASE("annealing finds the ground state of a spin glass, and planted communities") {
  lode::Random random(3);
  const lode::Graph grid = lode::grid_graph(8, 8);
  lode::IsingOptions glass{.couplings = std::vector<double>(grid.edge_count())};
  for (double& coupling : glass.couplings) coupling = random.below(2) == 0 ? -1 : 1;
  const lode::PairwiseField field = lode::ising_model(grid, glass);
  const lode::Labelling ground = lode::anneal(field);
  CHECK(ground.energy == Approx(-lode::most_probable_assignment(field.factor_graph()).log_weight));
  CHECK(ground.labels == lode::anneal(field, {.threads = 1}).labels);

  std::vector<lode::Edge> edges;
  for (int a = 0; a < 60; ++a) {
    for (int b = 0; b < a; ++b) {
      if (random.uniform() < (a / 15 == b / 15 ? 0.6 : 0.04)) edges.emplace_back(a, b);
    }
  }
  const lode::Graph planted = lode::Graph::undirected(61, edges);
  const lode::Communities found =
      lode::spin_glass_communities(planted, {.annealing = {.sweeps = 200}});
  CHECK(found.sizes == std::vector<std::size_t>{15, 15, 15, 15, 1});
  CHECK(found.modularity == Approx(lode::modularity(planted, found.labels)));
}

TEST_CASE("total variation gives the least energy over all greys") {
  lode::Random random(4);
  for (int round = 0; round < 24; ++round) {
    lode::Matrix<double> seen(2, 3);
    for (double& grey : seen.reshaped()) {
      grey = static_cast<double>(random.below(round % 4 == 0 ? 3 : 5));
    }
    if (round % 3 == 0) seen(0, 1) = std::nan("");
    const lode::Noise noise = round % 2 == 0 ? lode::Noise::impulse : lode::Noise::gaussian;
    const double smoothness = random.uniform();
    double least = 1e300;
    test::for_each_state(std::vector<std::size_t>(6, 5), [&](const std::vector<int>& greys) {
      least = std::min(
          least, variation_energy(lode::Matrix<int>::Map(greys.data(), 2, 3).cast<double>(), seen,
                                  noise, smoothness));
    });
    CHECK(variation_energy(lode::restore_image(seen, {noise, smoothness}).pixels, seen, noise,
                           smoothness) == Approx(least));
  }
}

TEST_CASE("flipped pixels are put back, and levels are kept to") {
  lode::Random random(5);
  lode::Matrix<double> clean = lode::Matrix<double>::Zero(40, 50);
  clean.block(10, 10, 20, 25).setConstant(200);
  const lode::Matrix<double> flipped =
      clean.unaryExpr([&](double grey) { return random.uniform() < 0.1 ? 200 - grey : grey; });
  CHECK((lode::restore_image(flipped).pixels.array() != clean.array()).count() < 25);
  const lode::Matrix<double> noisy =
      clean.unaryExpr([&](double grey) { return grey + 40 * random.normal(); });
  CHECK((lode::restore_image(noisy, {.levels = {0, 100, 200}}).pixels.array() != clean.array())
            .count() < 10);
  lode::Matrix<double> framed = lode::Matrix<double>::Constant(80, 90, 255);
  framed.block(20, 20, 40, 50) = noisy;
  CHECK(lode::restore_image(framed).smoothness == Approx(lode::restore_image(noisy).smoothness));
  CHECK(lode::restore_image({{7.5}}).pixels(0) == 7.5);
  CHECK_ERROR("no known pixel", lode::restore_image({{std::nan("")}}));
}

TEST_CASE("PGM is read in both forms and written in both depths") {
  const lode::GrayImage plain = pgm_of("P2 # note\n3 1\n300\n0 10\r\n300");
  CHECK(plain.pixels == lode::Matrix<double>{{0, 10, 300}});
  std::ostringstream out;
  lode::write_pgm(plain, out);
  CHECK(out.str() == std::string("P5\n3 1\n300\n\0\0\0\n\x01\x2c", 17));
  CHECK(pgm_of(out.str()).pixels == plain.pixels);
  CHECK(pgm_of("P5 2 1 255\n\n ").pixels == lode::Matrix<double>{{10, 32}});
  CHECK_ERROR("cut short", pgm_of("P5 2000000000 2000000000 255\nab"));
  CHECK_ERROR("a pixel is 9", pgm_of("P2 1 1 5 9"));
  CHECK_ERROR("not a PGM", pgm_of("P6 1 1 255 abc"));
}

TEST_CASE("the default restoration of a noisy photograph gains over 5 dB", "[data]") {
  const lode::Matrix<double> clean =
      lode::read_pgm(test::data_path("signals/camera.pgm")).pixels.block(100, 150, 200, 200);
  lode::Random random(6);
  const lode::Matrix<double> noisy =
      clean.unaryExpr([&](double grey) { return std::round(grey + 20 * random.normal()); });
  CHECK(
      20 * std::log10((noisy - clean).norm() / (lode::restore_image(noisy).pixels - clean).norm()) >
      5);
}
