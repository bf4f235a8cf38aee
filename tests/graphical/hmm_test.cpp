#include "graphical/textbook_hmm.hpp"

using namespace test::hmm;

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

TEST_CASE("only a chain that remembers is swept before it is smoothed") {
  struct CountingEmission {
    using Value = int;
    static std::size_t states() { return 2; }
    static std::size_t dimensions() { return 1; }
    void log_probabilities(std::span<const int> symbols, lode::StateTable to) const {
      *steps += symbols.size();
      to.col(0).setConstant(-1);
      to.col(1).setConstant(-1.0001);
    }
    std::size_t* steps;
  };
  const std::vector<int> symbols(270'000, 0);
  const auto passes_when = [&](double change) {
    std::size_t steps = 0;
    const lode::Hmm<CountingEmission> model({0.5, 0.5},
                                            {{1 - change, change}, {change, 1 - change}}, {&steps});
    CHECK(model.smooth(symbols, {.threads = 1}).allFinite());
    return static_cast<double>(steps) / static_cast<double>(symbols.size());
  };
  CHECK(passes_when(0.2) < 1.6);
  CHECK(passes_when(1e-6) > 2.9);
}

TEST_CASE("a chain that forgets at all cuts but one gives the same answers") {
  const lode::CategoricalHmm model(
      {0.5, 0.5}, {{0.999, 0.001}, {0.002, 0.998}},
      lode::CategoricalEmission({{0.8, 0.1, 0.1, 0}, {0.1, 0.8, 0.1, 0}}));
  std::vector<int> symbols = model.sample(270'000, 1).values;
  // Symbol 2 says nothing of the state, and symbol 3 never occurs.
  std::fill_n(&symbols[100'000], 4000, 2);
  check_against_textbook(model, symbols, symbol_logs(model, symbols), 1e-6);
  symbols[200'000] = symbols[150'000] = 3;
  CHECK_ERROR("position 150000", model.smooth(symbols));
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
