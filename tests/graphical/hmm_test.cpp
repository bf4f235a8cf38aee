#include <lode/graphical/categorical_hmm.hpp>
#include <lode/graphical/gaussian_hmm.hpp>
#include <lode/graphical/hmm_filter.hpp>
#include <lode/graphical/poisson_hmm.hpp>

#include "support/models.hpp"
#include "support/test.hpp"

#include <list>

namespace {

using Rows = lode::Matrix<double>;
constexpr double never = -std::numeric_limits<double>::infinity();

double rows_apart(const Rows& a, const Rows& b) {
  return test::widest_gap(test::flattened(a), test::flattened(b));
}

double log_add(double a, double b) {
  return std::max(a, b) == never ? never : std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

/// The textbook recursions in logarithms, on a table of log-likelihoods.
struct Textbook {
  template <class Model>
  Textbook(const Model& model, const Rows& logs) : counts(Rows::Zero(logs.cols(), logs.cols())) {
    const Rows moves = model.transitions().unaryExpr([](double p) { return std::log(p); });
    const Eigen::Index steps = logs.rows();
    const Eigen::Index states = logs.cols();
    Rows ahead = Rows::Constant(steps, states, never);
    Rows behind = ahead;
    Rows best = ahead;
    behind.row(steps - 1).setZero();
    for (Eigen::Index j = 0; j < states; ++j) {
      best(0, j) = ahead(0, j) = std::log(model.start()[static_cast<std::size_t>(j)]) + logs(0, j);
    }
    for (Eigen::Index t = 1; t < steps; ++t) {
      for (Eigen::Index k = 0; k < states * states; ++k) {
        const auto [i, j] = std::div(k, states);
        ahead(t, j) = log_add(ahead(t, j), ahead(t - 1, i) + moves(i, j) + logs(t, j));
        best(t, j) = std::max(best(t, j), best(t - 1, i) + moves(i, j) + logs(t, j));
        const Eigen::Index u = steps - t;
        behind(u - 1, i) = log_add(behind(u - 1, i), moves(i, j) + logs(u, j) + behind(u, j));
      }
    }
    for (const double own : ahead.row(steps - 1)) log_likelihood = log_add(log_likelihood, own);
    best_path = best.row(steps - 1).maxCoeff();
    filtered = shares(ahead);
    smoothed = shares(ahead + behind);
    for (Eigen::Index t = 1; t < steps; ++t) {
      for (Eigen::Index k = 0; k < states * states; ++k) {
        const auto [i, j] = std::div(k, states);
        counts(i, j) +=
            std::exp(ahead(t - 1, i) + moves(i, j) + logs(t, j) + behind(t, j) - log_likelihood);
      }
    }
  }

  static Rows shares(Rows logs) {
    for (auto row : logs.rowwise()) {
      row = row.unaryExpr([top = row.maxCoeff()](double own) { return std::exp(own - top); });
      row /= row.sum();
    }
    return logs;
  }

  double log_likelihood = never;
  double best_path = 0;
  Rows filtered;
  Rows smoothed;
  Rows counts;
};

lode::CategoricalHmm random_hmm(Eigen::Index states, lode::Random& random, double zeros = 0) {
  return {test::flattened(test::random_rows(1, states, random, zeros)),
          test::random_rows(states, states, random, zeros),
          lode::CategoricalEmission(test::random_rows(states, 5, random, zeros))};
}

Rows symbol_logs(const lode::CategoricalHmm& model, const std::vector<int>& symbols) {
  return model.emission()
      .probabilities()(Eigen::seqN(0, model.states()), symbols)
      .transpose()
      .unaryExpr([](double p) { return std::log(p); });
}

lode::GaussianEmission unit_gaussians(const Eigen::VectorXd& means) {
  return {means, {Rows::Identity(1, 1)}};
}

Rows unit_logs(const Eigen::VectorXd& means, const std::vector<double>& values) {
  Rows logs(values.size(), means.size());
  for (std::size_t t = 0; t < values.size(); ++t) {
    logs.row(static_cast<Eigen::Index>(t)) =
        -(means.array() - values[t]).square() / 2 - 0.91893853320467274;
  }
  return logs;
}

template <class Model>
double path_weight(const Model& model, const Rows& logs, const std::vector<int>& path) {
  double total = std::log(model.start()[static_cast<std::size_t>(path[0])]);
  for (std::size_t t = 0; t < path.size(); ++t) {
    total += logs(static_cast<Eigen::Index>(t), path[t]) +
             (t > 0 ? std::log(model.transitions()(path[t - 1], path[t])) : 0);
  }
  return total;
}

template <class Model, class Values>
void check_against_textbook(const Model& model, const Values& values, const Rows& logs,
                            double tolerance) {
  const Textbook wanted(model, logs);
  CHECK(model.log_likelihood(values) == Approx(wanted.log_likelihood).epsilon(1e-10).margin(1e-12));
  CHECK(rows_apart(model.filter(values), wanted.filtered) < tolerance);
  CHECK(rows_apart(model.smooth(values), wanted.smoothed) < tolerance);
  const lode::StatePath path = model.viterbi(values);
  CHECK(path.log_probability == Approx(wanted.best_path).epsilon(1e-10).margin(1e-12));
  CHECK(path_weight(model, logs, path.states) ==
        Approx(wanted.best_path).epsilon(1e-10).margin(1e-12));

  const Model next =
      lode::fit_hmm_from(values, model, {.frozen = {.emissions = true}, .max_iterations = 1});
  CHECK(next.log_likelihoods[0] == Approx(wanted.log_likelihood).epsilon(1e-10).margin(1e-12));
  CHECK(test::widest_gap(next.start(), test::flattened(wanted.smoothed.topRows(1))) < tolerance);
  for (Eigen::Index i = 0; i < logs.cols(); ++i) {
    const double total = wanted.counts.row(i).sum();
    if (total > 1e-3) {
      CHECK(rows_apart(next.transitions().row(i), wanted.counts.row(i) / total) < tolerance);
    }
  }
}

template <class Model>
bool never_falls(const Model& model) {
  return std::ranges::adjacent_find(model.log_likelihoods, [](double before, double after) {
           return after < before - 1e-11 * std::abs(before);
         }) == model.log_likelihoods.end();
}

const Rows& sticky_pair() {
  static const Rows transitions{{0.95, 0.05}, {0.1, 0.9}};
  return transitions;
}

}  // namespace

TEST_CASE("an HMM's likelihood and best path are those of all paths") {
  lode::Random random(1);
  for (int round = 0; round < 30; ++round) {
    const lode::CategoricalHmm model = random_hmm(1 + round % 3, random, round % 2 * 0.3);
    const std::vector<int> symbols = model.sample(1 + round % 7, round).values;
    const Rows logs = symbol_logs(model, symbols);
    double total = never;
    double best = never;
    test::for_each_state(std::vector(symbols.size(), model.states()),
                         [&](const std::vector<int>& path) {
                           total = log_add(total, path_weight(model, logs, path));
                           best = std::max(best, path_weight(model, logs, path));
                         });
    CHECK(model.log_likelihood(symbols) == Approx(total).margin(1e-12));
    CHECK(model.viterbi(symbols).log_probability == Approx(best).margin(1e-12));
  }
}

TEST_CASE("the recursions match the textbook for any number of states") {
  lode::Random random(2);
  for (const int states : {1, 2, 3, 4, 5, 8, 9, 17, 32, 57}) {
    for (const double zeros : {0.0, 0.7}) {
      CAPTURE(states, zeros);
      const lode::CategoricalHmm model = random_hmm(states, random, zeros);
      const std::vector<int> symbols = model.sample(states < 10 ? 1500 : 300, 1).values;
      check_against_textbook(model, symbols, symbol_logs(model, symbols), 1e-9);
    }
  }
}

TEST_CASE("the best path is right where every move is possible and scores lie far apart") {
  lode::Random random(8);
  for (const double rare : {1e-3, 1e-80, 1e-100}) {
    const int states = 11;
    Rows moves = Rows::Constant(states, states, rare);
    moves.diagonal().setConstant(1 - (states - 1) * rare);
    Rows rates(states, 1);
    for (double& rate : rates.reshaped()) rate = 900 * random.uniform();
    const lode::PoissonHmm model(std::vector(states, 1.0 / states), moves,
                                 lode::PoissonEmission(rates));
    std::vector<int> counts(400);
    Rows logs(400, states);
    for (Eigen::Index t = 0; int& count : counts) {
      count = static_cast<int>(random.below(900));
      logs.row(t++) =
          (count * rates.array().log() - rates.array() - std::lgamma(count + 1)).transpose();
    }
    const lode::StatePath path = model.viterbi(counts);
    const double best = Textbook(model, logs).best_path;
    CHECK(path.log_probability == Approx(best).epsilon(1e-11));
    CHECK(path_weight(model, logs, path.states) == Approx(best).epsilon(1e-11));
  }
}

TEST_CASE("a sequence long enough to be cut into pieces gives the same answers") {
  lode::Random random(3);
  const lode::CategoricalHmm model = random_hmm(2, random);
  const std::vector<int> symbols = model.sample(270'000, 1).values;
  check_against_textbook(model, symbols, symbol_logs(model, symbols), 1e-6);

  const lode::CategoricalHmm next =
      lode::fit_hmm_from(symbols, model, {.max_iterations = 1, .threads = 1});
  Rows counts = Rows::Zero(2, 5);
  const Rows smoothed = model.smooth(symbols);
  for (Eigen::Index t = 0; t < smoothed.rows(); ++t) {
    counts.col(symbols[static_cast<std::size_t>(t)]) += smoothed.row(t);
  }
  CHECK(rows_apart(next.emission().probabilities(),
                   counts.array().colwise() / counts.rowwise().sum().array()) < 1e-11);
  CHECK(test::saved(next) ==
        test::saved(lode::fit_hmm_from(symbols, model, {.max_iterations = 1, .threads = 2})));
}

TEST_CASE("H4: a state that underflows is still there when the data turns to it") {
  const lode::GaussianHmm stuck({0.5, 0.5}, {{1, 0}, {0, 1}},
                                unit_gaussians(Eigen::VectorXd{{0, 50}}));
  CHECK(stuck.log_likelihood({0, 50, 50}) == Approx(-1253.450).margin(1e-3));
  CHECK(stuck.viterbi({0, 50, 50}).states == std::vector{1, 1, 1});
  CHECK(stuck.smooth({0, 50, 50}).col(1).minCoeff() == Approx(1));

  lode::Random random(4);
  for (int round = 0; round < 40; ++round) {
    CAPTURE(round);
    const Eigen::Index states = 2 + round % 11;
    const Eigen::VectorXd means = Eigen::VectorXd::LinSpaced(states, 0, 2 + 3 * round);
    Rows moves = test::random_rows(states, states, random, 0.6);
    if (round % 3 == 0) moves = moves.array().max(1e-200);
    const lode::GaussianHmm model(test::flattened(test::random_rows(1, states, random, 0.3)), moves,
                                  unit_gaussians(means));
    std::vector<double> values(200);
    for (double& value : values) value = random.uniform() * means.maxCoeff();
    check_against_textbook(model, values, unit_logs(means, values), 1e-7);
  }
}

TEST_CASE("H4: so is one that fades slowly, across the cuts of a long sequence") {
  const lode::CategoricalHmm model({0.5, 0.5}, {{1, 0}, {0, 1}},
                                   lode::CategoricalEmission({{0.6, 0.4}, {0.4, 0.6}}));
  std::vector<int> symbols(270'001, 1);
  std::fill_n(symbols.begin(), 135'000, 0);
  CHECK(model.log_likelihood(symbols) ==
        Approx(135'000 * std::log(0.24) + std::log(0.5)).epsilon(1e-11));
  CHECK((model.smooth(symbols).col(1).array() - 0.6).abs().maxCoeff() < 1e-5);
}

TEST_CASE("H1: an impossible sequence says where, and has a whole path") {
  const lode::CategoricalHmm model({1, 0}, {{0.5, 0.5}, {0, 1}},
                                   lode::CategoricalEmission({{1, 0}, {0, 1}}));
  const std::vector symbols{0, 0, 1, 0, 1};
  CHECK(model.log_likelihood(symbols) == never);
  CHECK(model.first_impossible(symbols) == 3U);
  CHECK(!model.first_impossible({0, 1}));
  const lode::StatePath path = model.viterbi(symbols);
  CHECK(path.log_probability == never);
  CHECK(path.first_impossible == 3U);
  CHECK(path.states == std::vector{0, 0, 1, 1, 1});
  CHECK(model.viterbi({1}).first_impossible == 0U);
  for (const std::size_t place : {10U, 10'000U, 15'000U}) {
    std::vector turning(20'000, 0);
    turning[place - 1] = 1;
    CHECK(model.viterbi(turning).first_impossible == place);
  }
  CHECK_ERROR("position 3", model.smooth(symbols));
  CHECK_ERROR("position 3", model.filter(symbols));
  CHECK_ERROR("sequence 1 has probability zero",
              lode::fit_hmm_from(std::vector{std::vector{0}, symbols}, model));
  CHECK_ERROR("the symbol at position 1 is 2", model.log_likelihood({0, 2}));
  CHECK_ERROR("sequence 0: the symbol at position 0 is -1",
              lode::fit_categorical_hmm(std::vector(2, std::vector{-1, 1})));
  CHECK_ERROR("expected an integer", model.viterbi(std::vector{0.5}));
  CHECK(model.viterbi(std::vector<int>()).states.empty());
  CHECK(model.log_likelihood(std::vector<int>()) == 0);
  CHECK(model.smooth(std::vector<int>()).rows() == 0);
}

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

TEST_CASE("the streaming filter agrees with the whole-sequence calls") {
  lode::Random random(6);
  const lode::CategoricalHmm model = random_hmm(5, random, 0.3);
  const std::vector<int> symbols = model.sample(40, 1).values;
  lode::HmmFilter filter(model, {.lag = 3});
  for (std::size_t t = 0; t < symbols.size(); ++t) {
    const double before = filter.log_likelihood();
    const double predicted = filter.predict()[static_cast<std::size_t>(symbols[t])];
    filter.observe(symbols[t]);
    const std::span seen(symbols.data(), t + 1);
    CHECK(filter.log_likelihood() == Approx(model.log_likelihood(seen)).margin(1e-12));
    CHECK(std::log(predicted) == Approx(filter.log_likelihood() - before).margin(1e-12));
    const Rows smoothed =
        model.smooth(seen).bottomRows(std::min<Eigen::Index>(std::ssize(seen), 4));
    CHECK(test::widest_gap(filter.state(), test::flattened(smoothed.bottomRows(1))) < 1e-12);
    CHECK(rows_apart(filter.recent_states(), smoothed) < 1e-12);
    CHECK(filter.decoded().has_value() == (t >= 3));
    if (t >= 3) {
      CHECK(smoothed(0, filter.decoded().value_or(0)) == Approx(smoothed.row(0).maxCoeff()));
    }
  }
  CHECK_ERROR("is 9", filter.observe(9));
  CHECK_ERROR("a step has 2 values", filter.observe({1, 1}));
  CHECK(filter.steps() == 40);

  lode::HmmFilter stuck(
      lode::GaussianHmm({0.5, 0.5}, {{1, 0}, {0, 1}}, unit_gaussians(Eigen::VectorXd{{0, 50}})));
  for (const double value : {0, 50, 50}) stuck.observe(value);
  CHECK(stuck.decoded() == 1);
  CHECK(stuck.predict()[0] == Approx(50));

  lode::HmmFilter strict(lode::CategoricalHmm({1}, {{1}}, lode::CategoricalEmission({{1, 0}})));
  CHECK_ERROR("probability zero", strict.observe(1));
  strict.observe(0);
  CHECK(strict.log_likelihood() == 0);
}

TEST_CASE("stationary distributions of periodic, slow and trapping chains") {
  CHECK(test::widest_gap(lode::stationary_distribution(sticky_pair()),
                         std::vector{2. / 3, 1. / 3}) < 1e-14);
  CHECK(test::widest_gap(lode::stationary_distribution({{0, 1}, {1, 0}}, {1, 0}),
                         std::vector{0.5, 0.5}) < 1e-14);
  CHECK(test::widest_gap(lode::stationary_distribution({{1, 1e-40}, {3e-40, 1}}),
                         std::vector{0.75, 0.25}) < 1e-12);
  CHECK(test::widest_gap(
            lode::stationary_distribution({{0.6, 0.1, 0.3}, {0, 1, 0}, {0, 0, 1}}, {1, 0, 0}),
            std::vector{0.0, 0.25, 0.75}) < 1e-14);
  CHECK_ERROR("row 1 of transitions sums to 0.5",
              lode::stationary_distribution({{1, 0}, {0.25, 0.25}}));
}
