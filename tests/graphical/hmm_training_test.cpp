#include "graphical/textbook_hmm.hpp"

#include <list>

using namespace test::hmm;

TEST_CASE("H2, H5: training keeps zeros, frozen groups and unvisited states") {
  const Rows moves{{0.9, 0.1, 0}, {0, 1, 0}, {0.3, 0.3, 0.4}};
  const lode::GaussianHmm start({1, 0, 0}, moves, unit_gaussians(Eigen::VectorXd{{0.5, 4, 9}}));
  const std::vector<double> values{0.1, -0.3, 0.2, 0, 5.2, 4.9, 5.3, 4.6};
  const lode::GaussianHmm fitted = lode::fit_hmm_from(values, start, {.pseudocount = 0.1});
  CHECK(fitted.unvisited == std::vector{2});
  CHECK(fitted.emission().expectations()(2) == Approx(9));
  CHECK(fitted.emission().expectations()(1) == Approx(5));
  CHECK((fitted.transitions().array() == 0).matrix() == (moves.array() == 0).matrix());
  CHECK(rows_apart(fitted.transitions().rowwise().sum(), Rows::Ones(3, 1)) < 1e-15);
  CHECK(lode::fit_hmm_from(values, start).transitions().row(2) == moves.row(2));
  CHECK(lode::fit_hmm_from(values, start, {.max_iterations = 0}).transitions() == moves);
  CHECK(lode::fit_hmm_from(values, start, {.frozen = {.transitions = true}}).transitions() ==
        moves);

  const auto after = [&](lode::Frozen frozen) {
    return lode::fit_hmm_from(values, start, {frozen}).emission().components();
  };
  CHECK(after({.means = true}).means()(1) == 4);
  CHECK(after({.means = true}).variances(1)[0] == Approx(1.075).margin(0.005));
  CHECK(after({.covariances = true}).means()(1) == Approx(5).margin(1e-3));
  CHECK(after({.covariances = true}).variances(1)[0] == 1);
  CHECK(after({.emissions = true}).means()(0) == 0.5);

  CHECK(lode::fit_categorical_hmm(std::vector{0, 1, 0}, {.symbols = 3}).log_likelihood({2}) ==
        never);
  CHECK(lode::fit_categorical_hmm(std::vector{0, 1, 0}, {.symbols = 3, .pseudocount = 1})
            .log_likelihood({2}) > -3);
}

TEST_CASE("H3: sequences are summed apart, in any order, and the likelihood never falls") {
  lode::Random random(5);
  const lode::CategoricalHmm truth = random_hmm(3, random);
  const lode::CategoricalHmm start = random_hmm(3, random);
  std::list<std::vector<int>> sequences;
  Rows counts = Rows::Zero(3, 3);
  double total = 0;
  for (int s = 0; s < 200; ++s) {
    sequences.push_back(truth.sample(s % 40, s).values);
    if (sequences.back().empty()) continue;
    const Textbook own(start, symbol_logs(start, sequences.back()));
    counts += own.counts;
    total += own.log_likelihood;
  }
  CHECK(start.log_likelihood(sequences) == Approx(total).epsilon(1e-12));
  CHECK(rows_apart(lode::fit_hmm_from(sequences, start, {.max_iterations = 1}).transitions(),
                   counts.array().colwise() / counts.rowwise().sum().array()) < 1e-12);
  CHECK(start.viterbi(sequences).back().states == start.viterbi(sequences.back()).states);
  const lode::CategoricalHmm fitted = lode::fit_hmm_from(sequences, start, {.max_iterations = 30});
  CHECK(never_falls(fitted));
  sequences.reverse();
  CHECK(rows_apart(lode::fit_hmm_from(sequences, start, {.max_iterations = 30}).transitions(),
                   fitted.transitions()) < 1e-10);
}

TEST_CASE("the default fit finds chains that stay and chains that alternate") {
  const lode::CategoricalEmission dice({{0.6, 0.2, 0.1, 0.1}, {0.1, 0.1, 0.3, 0.5}});
  for (const Rows& moves : {sticky_pair(), Rows{{0.1, 0.9}, {0.8, 0.2}}}) {
    const lode::CategoricalHmm truth({0.5, 0.5}, moves, dice);
    const std::vector<int> symbols = truth.sample(3000, 1).values;
    for (int seed = 0; seed < 5; ++seed) {
      CHECK(lode::fit_categorical_hmm(symbols, {.seed = seed}).log_likelihoods.back() >
            truth.log_likelihood(symbols) - 1);
    }
  }
  CHECK(lode::fit_categorical_hmm(std::string("ab\xff")).emission().symbols() == 256);
  CHECK_ERROR("the sequences are empty", lode::fit_categorical_hmm(std::vector<int>()));
  CHECK_ERROR("states is 0", lode::fit_categorical_hmm(std::vector{1}, {.states = 0}));
  const auto stop = [](const lode::Progress& /*progress*/) { return false; };
  CHECK(lode::fit_categorical_hmm(std::vector{0, 1, 1}, {.restarts = 3, .progress = stop})
            .convergence.reason == lode::StopReason::cancelled);
}

TEST_CASE("labels give the counts if they are whole, and name the states if not") {
  const lode::CategoricalHmm counted = lode::fit_categorical_hmm(
      std::vector{0, 1, 1, 2, 2, 0}, {.labels = std::vector{0, 0, 1, 1, 1, 0}});
  CHECK(rows_apart(counted.transitions(), Rows{{0.5, 0.5}, {1. / 3, 2. / 3}}) < 1e-12);
  CHECK(rows_apart(counted.emission().probabilities(), Rows{{2, 1, 0}, {0, 1, 2}} / 3) < 1e-12);

  const lode::GaussianHmm truth({0.5, 0.5}, sticky_pair(), unit_gaussians(Eigen::VectorXd{{0, 4}}));
  const auto [states, values] = truth.sample(1000, 2);
  for (const int first : {0, 1}) {
    std::vector labels(states.size(), -1);
    for (std::size_t t = 0; t < states.size(); t += 50) labels[t] = states[t] ^ first;
    CHECK(lode::fit_gaussian_hmm(values, {.labels = labels}).emission().expectations()(first) ==
          Approx(0).margin(0.2));
  }
  CHECK_ERROR("labels has 1 entries", lode::fit_gaussian_hmm(values, {.labels = std::vector{0}}));
  CHECK_ERROR("a label is 2", lode::fit_poisson_hmm(std::vector{1}, {.labels = std::vector{2}}));
}

TEST_CASE("labels for one state leave the others their clusters") {
  const lode::GaussianHmm truth({0.25, 0.25, 0.25, 0.25},
                                0.8 * Rows::Identity(4, 4) + Rows::Constant(4, 4, 0.05),
                                unit_gaussians(Eigen::VectorXd{{0, 8, 16, 24}}));
  const auto [states, values] = truth.sample(600, 1);
  for (int known = 0; known < 4; ++known) {
    std::vector labels(states.size(), -1);
    for (std::size_t t = 0; t < states.size(); t += 10) labels[t] = states[t] == known ? 0 : -1;
    const lode::GaussianHmm fitted =
        lode::fit_gaussian_hmm(values, {.states = 4, .labels = labels});
    CHECK(fitted.emission().expectations()(0) == Approx(8 * known).margin(0.4));
    CHECK(fitted.log_likelihood(values) > truth.log_likelihood(values));
  }
}

TEST_CASE("Gaussian and mixture emissions are recovered in each form") {
  const lode::GaussianMixture parts({1, 3, 1, 1}, Rows{{0, 0}, {5, 0}, {0, 9}, {6, 9}},
                                    Rows::Identity(2, 2));
  const lode::GaussianHmm truth({0.5, 0.5}, sticky_pair(), lode::GaussianEmission(parts, 2));
  const std::vector<double> values = truth.sample(2000, 3).values;
  Rows rows = lode::as_matrix(values.data(), 2000, 2);
  const lode::GaussianMixture first({1, 3}, Rows{{0, 0}, {5, 0}}, Rows::Identity(2, 2));
  const lode::GaussianMixture second({1, 1}, Rows{{0, 9}, {6, 9}}, Rows::Identity(2, 2));
  Rows logs(2000, 2);
  logs << Eigen::VectorXd::Map(first.log_density(rows).data(), 2000),
      Eigen::VectorXd::Map(second.log_density(rows).data(), 2000);
  check_against_textbook(truth, rows, logs, 1e-9);

  using enum lode::Covariance;
  for (const lode::Covariance form : {full, diagonal, spherical, tied}) {
    const lode::GaussianHmm fitted =
        lode::fit_gaussian_hmm(rows, {.components = 2, .covariance = form, .restarts = 2});
    CHECK(never_falls(fitted));
    CHECK(fitted.log_likelihood(rows) == Approx(fitted.log_likelihoods.back()).epsilon(1e-12));
    CHECK(fitted.log_likelihood(rows) > truth.log_likelihood(rows));
    CHECK(fitted.log_likelihood(rows) < truth.log_likelihood(rows) + 40);
  }
  CHECK(truth.log_likelihood(Eigen::MatrixXf(rows.cast<float>())) ==
        Approx(truth.log_likelihood(rows)).epsilon(1e-6));

  rows(7, 1) = std::nan("");
  CHECK_ERROR("data(7, 1) is NaN", lode::fit_gaussian_hmm(rows));
  CHECK(never_falls(lode::fit_gaussian_hmm(rows, {.missing_values = true})));
  CHECK_ERROR("a step has 1 values; expected 2", truth.viterbi(values));
  for (const auto& awkward :
       {std::vector{3.0}, std::vector(9, 0.0), std::vector{1e90, -1e90, 1e90}}) {
    CHECK(std::isfinite(
        lode::fit_gaussian_hmm(awkward, {.states = 3, .components = 2}).log_likelihood(awkward)));
  }
}

TEST_CASE("Poisson emissions have the right probabilities, draws and fit") {
  for (const double rate : {0.3, 9.0, 12.0, 700.0, 1e6}) {
    const lode::PoissonHmm single({1}, {{1}}, lode::PoissonEmission({{rate}}));
    const std::vector<double> counts = single.sample(20'000, 1).values;
    const auto drawn = Eigen::ArrayXd::Map(counts.data(), 20'000);
    CHECK(drawn.mean() == Approx(rate).margin(4 * std::sqrt(rate / 20'000)).epsilon(0));
    CHECK((drawn - rate).square().mean() == Approx(rate).epsilon(0.06));
    for (const double count : {0.0, 1.0, 70.0, 255.0, 256.0, counts[0]}) {
      CHECK(single.log_likelihood({count}) ==
            Approx(count * std::log(rate) - rate - std::lgamma(count + 1)).epsilon(1e-9));
    }
  }
  const lode::PoissonHmm truth({0.5, 0.5}, sticky_pair(),
                               lode::PoissonEmission({{1, 80}, {6, 70}}));
  const std::vector<double> counts = truth.sample(2000, 2).values;
  const lode::PoissonHmm fitted = lode::fit_poisson_hmm(lode::as_matrix(counts.data(), 2000, 2));
  CHECK(never_falls(fitted));
  CHECK(fitted.emission().rates().col(0).maxCoeff() == Approx(6).margin(0.3));
  CHECK(lode::fit_poisson_hmm(std::vector{0, 0}, {.states = 3}).log_likelihood({0}) ==
        Approx(0).margin(1e-12));
  CHECK_ERROR("the count at position 1 is 2.5", lode::fit_poisson_hmm(std::vector{1.0, 2.5}));
}
