#include <lode/cluster/agreement.hpp>
#include <lode/cluster/mixture_choice.hpp>
#include <lode/io/table.hpp>

#include "support/points.hpp"
#include "support/test.hpp"

#include <numbers>

namespace {

using lode::Covariance;
using Reals = lode::Matrix<double>;

constexpr std::array every_covariance{Covariance::full, Covariance::diagonal, Covariance::spherical,
                                      Covariance::tied};
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

lode::GaussianMixture start_at(const Reals& means, Covariance kind, bool missing = false) {
  return {Eigen::VectorXd::Ones(means.rows()),
          means,
          Reals::Identity(means.cols(), means.cols()),
          {kind, missing}};
}

/// A row's density under one Gaussian, and its mean and covariance given the known values.
struct Completion {
  Completion(const Eigen::RowVectorXd& row, Eigen::RowVectorXd centre, Reals spread)
      : mean(std::move(centre)), covariance(std::move(spread)) {
    // Conditions on one value at a time.
    for (Eigen::Index j = 0; j < row.size(); ++j) {
      if (std::isnan(row[j])) continue;
      const double variance = covariance(j, j);
      const double gap = row[j] - mean[j];
      density *= std::exp(-gap * gap / variance / 2) / std::sqrt(2 * std::numbers::pi * variance);
      const Eigen::RowVectorXd link = covariance.row(j);
      mean += gap / variance * link;
      covariance -= link.transpose().lazyProduct(link) / variance;
    }
  }

  Eigen::RowVectorXd mean;
  Reals covariance;
  double density = 1;
};

/// One step of EM as the textbooks give it. It also adds up the log-likelihood before the step.
lode::GaussianMixture naive_step(const lode::GaussianMixture& model, const Reals& data,
                                 double& log_likelihood) {
  const Reals old_means = model.means();
  Eigen::VectorXd totals = Eigen::VectorXd::Zero(old_means.rows());
  Reals means = Reals::Zero(old_means.rows(), data.cols());
  std::vector<Reals> squares(model.components(), Reals::Zero(data.cols(), data.cols()));
  for (const auto row : data.rowwise()) {
    std::vector<Completion> parts;
    double density = 0;
    for (int c = 0; c < means.rows(); ++c) {
      density += parts.emplace_back(row, old_means.row(c), model.covariance(c)).density *=
          model.weights().begin()[c];
    }
    log_likelihood += std::log(density);
    for (int c = 0; c < means.rows(); ++c) {
      const Completion& part = parts.begin()[c];
      totals[c] += part.density / density;
      means.row(c) += part.density / density * part.mean;
      squares.begin()[c] +=
          part.density / density * (part.covariance + part.mean.transpose().lazyProduct(part.mean));
    }
  }
  const Covariance kind = model.form().covariance;
  Reals pooled = Reals::Zero(data.cols(), data.cols());
  for (int c = 0; c < means.rows(); ++c) {
    Reals& own = squares.begin()[c];
    means.row(c) /= totals[c];
    own = own / totals[c] - means.row(c).transpose().lazyProduct(means.row(c));
    pooled += totals[c] / totals.sum() * own;
    if (kind == Covariance::spherical) own.diagonal().setConstant(own.diagonal().mean());
    if (lode::detail::is_diagonal(kind)) own = Reals(own.diagonal().asDiagonal());
  }
  if (kind == Covariance::tied) squares = {pooled};
  return {totals, means, squares, model.form()};
}

double mixture_gap(const lode::GaussianMixture& a, const lode::GaussianMixture& b) {
  double gap = test::largest_difference(a.means(), b.means());
  for (std::size_t c = 0; c < a.components(); ++c) {
    gap += std::abs(a.weights()[c] - b.weights()[c]) +
           test::largest_difference(a.covariance(c), b.covariance(c));
  }
  return gap;
}

void check_never_falls(const lode::GaussianMixture& model) {
  const std::vector<double>& all = model.log_likelihoods;
  for (std::size_t i = 1; i < all.size(); ++i) {
    REQUIRE(all[i] >= all[i - 1] - 1e-9 * std::abs(all[i]));
  }
}

Reals with_holes(Reals data, double share) {
  lode::Random random(9);
  for (double& value : data.reshaped()) value = random.uniform() < share ? not_a_number : value;
  return data;
}

Reals old_faithful() {
  return lode::read_table(test::data_path("clustering/old_faithful.csv")).values;
}

/// Two coins, and the heads in runs of ten tosses of either.
struct TwoCoins {
  struct Statistics {
    void merge(const Statistics& other) {
      counts += other.counts;
      log_likelihood += other.log_likelihood;
      weight += other.weight;
    }
    Eigen::Array22d counts;
    double log_likelihood;
    double weight;
  };

  [[nodiscard]] std::size_t block_count() const { return heads.size(); }
  [[nodiscard]] Statistics expect(std::size_t run) const {
    const Eigen::Array2d chances = biases.pow(heads[run]) * (1 - biases).pow(10 - heads[run]) / 2;
    Eigen::Array22d counts;
    counts << chances * heads[run], chances * 10;
    return {counts / chances.sum(), std::log(chances.sum()), 1};
  }
  void maximize(const Statistics& total) { biases = total.counts.col(0) / total.counts.col(1); }

  std::vector<double> heads;
  Eigen::Array2d biases;
};

}  // namespace

// Do and Batzoglou (2008) give 0.71 and 0.58 after one step, and 0.80 and 0.52 after ten.
TEST_CASE("the EM loop runs a user's model") {
  TwoCoins coins{{5, 9, 8, 4, 7}, {0.6, 0.5}};
  lode::expectation_maximization(coins, {.max_iterations = 1});
  CHECK((coins.biases - Eigen::Array2d(0.71, 0.58)).abs().maxCoeff() < 0.005);
  const lode::EmResult result = lode::expectation_maximization(coins, {.tolerance = 1e-8});
  CHECK((coins.biases - Eigen::Array2d(0.80, 0.52)).abs().maxCoeff() < 0.005);
  CHECK(result.convergence.converged);
  CHECK(std::ranges::is_sorted(result.log_likelihoods));
  coins.biases.setZero();
  CHECK_ERROR("the log-likelihood is -inf", lode::expectation_maximization(coins));
}

TEST_CASE("EM steps equal the textbook's, with values missing or not") {
  for (const auto& [rows, columns] : {std::pair(31, 1), {300, 2}, {290, 5}, {150, 13}}) {
    const Reals whole = test::blobs<double>(rows, columns, 3, 1, rows);
    for (const double missing : {0.0, 0.3}) {
      const Reals data = with_holes(whole, missing);
      for (const Covariance kind : every_covariance) {
        CAPTURE(rows, columns, missing, kind);
        const lode::GaussianMixture start = start_at(whole.topRows(3) / 2, kind, missing > 0);
        const auto fitted =
            lode::fit_gaussian_mixture_from(data, start, {.max_iterations = 2, .tolerance = 0});
        std::array<double, 3> expected{};
        const auto twice = naive_step(naive_step(start, data, expected[0]), data, expected[1]);
        naive_step(twice, data, expected[2]);
        CHECK(mixture_gap(fitted, twice) < 1e-9);
        CHECK(fitted.log_likelihoods[0] == Approx(expected[0]).epsilon(1e-11));
        CHECK(fitted.log_likelihoods[2] == Approx(expected[2]).epsilon(1e-11));
        CHECK(fitted.log_likelihood(data) == Approx(expected[2]).epsilon(1e-11));
      }
    }
  }
}

TEST_CASE("the likelihood never falls, at the floor too") {
  for (int seed = 0; seed < 6; ++seed) {
    Reals data = test::blobs<double>(120, 3, 3, 2, seed);
    if (seed % 2 == 0) data = data.array().round();
    if (seed % 3 == 0) data = with_holes(data, 0.1);
    for (const Covariance kind : every_covariance) {
      CAPTURE(seed, kind);
      check_never_falls(lode::fit_gaussian_mixture(data, {.components = 9,
                                                          .covariance = kind,
                                                          .missing_values = true,
                                                          .max_iterations = 40,
                                                          .tolerance = 0,
                                                          .seed = seed}));
    }
  }
}

TEST_CASE("a mixture is the same on any threads, and in float and either storage order") {
  const Eigen::MatrixXf floats = test::blobs<float>(5000, 6, 4, 1, 2);
  const Reals doubles = floats.cast<double>();
  const auto alone =
      lode::fit_gaussian_mixture(doubles, {.components = 4, .max_iterations = 5, .threads = 1});
  CHECK(
      (test::saved(alone) == test::saved(lode::fit_gaussian_mixture(
                                 doubles, {.components = 4, .max_iterations = 5, .threads = 3}))));
  CHECK(mixture_gap(lode::fit_gaussian_mixture_from(floats, alone, {.max_iterations = 2}),
                    lode::fit_gaussian_mixture_from(doubles, alone, {.max_iterations = 2})) == 0);
  CHECK(alone.predict(floats.row(7)) == alone.labels[7]);
}

TEST_CASE("a weight counts as that many copies of a row") {
  Reals data = test::blobs<double>(90, 2, 2, 2, 3);
  Reals copies(150, 2);
  copies << data.topRows(60), data.topRows(60), data.topRows(30);
  data.bottomRows(30).setConstant(1e50);
  Eigen::VectorXd weights(90);
  weights << Eigen::VectorXd::Constant(30, 3), Eigen::VectorXd::Constant(30, 2),
      Eigen::VectorXd::Zero(30);
  const auto start = start_at(data.topRows(2), Covariance::full);
  const auto weighted = lode::fit_gaussian_mixture_from(data, start, weights);
  CHECK(mixture_gap(weighted, lode::fit_gaussian_mixture_from(copies, start)) < 1e-10);
  CHECK(weighted.log_likelihoods.back() == Approx(weighted.log_likelihood(copies)));
  const auto choice = lode::choose_gaussian_mixture(data, weights, {.max_components = 1});
  CHECK(choice.candidates[0].bic == Approx(choice.model.bic(copies)));
}

TEST_CASE("G1: flat data is floored and reported, at any scale") {
  Reals constant = test::blobs<double>(200, 3, 2, 8, 4);
  constant.col(1).setConstant(7);
  Reals collinear = constant;
  collinear.col(1) = collinear.col(0) - 2 * collinear.col(2);
  const Reals repeated = test::blobs<double>(2, 3, 2, 8, 4).replicate(100, 1);
  for (const Reals& data : {constant, collinear, repeated, test::blobs<double>(10, 40, 2, 8, 4)}) {
    for (const double scale : {1.0, 1e-6, 1e-80, 1e80}) {
      CAPTURE(data.cols(), scale);
      const auto model = lode::fit_gaussian_mixture(Reals(data * scale));
      CHECK(model.floored == std::vector{0, 1});
      CHECK(lode::adjusted_rand_index(model.labels,
                                      test::blob_labels(static_cast<int>(data.rows()), 2)) == 1);
      CHECK(std::isfinite(model.log_likelihoods.back()));
    }
  }
  for (const Covariance kind : every_covariance) {
    const auto model = lode::fit_gaussian_mixture(
        Reals(Reals::Zero(5, 2)), {.components = 3, .covariance = kind, .covariance_floor = 0});
    CHECK(model.components() == 1);
    CHECK(std::isfinite(model.log_likelihoods.back()));
  }
}

TEST_CASE("neither a far cluster nor an outlier raises the floor") {
  Reals data = test::blobs<double>(2001, 2, 2, 1e8, 5);
  data.row(2000).setConstant(1e14);
  const auto model = lode::fit_gaussian_mixture(data, {.components = 3});
  CHECK(model.floored == std::vector{model.labels[2000]});
  CHECK(test::largest_difference(model.covariance(model.labels[0]), Reals::Identity(2, 2)) < 0.15);
  CHECK(std::isfinite(lode::fit_gaussian_mixture(data, {.components = 1}).log_likelihoods.back()));
}

TEST_CASE("a tied covariance keeps its digits when the clusters are far apart") {
  const auto fit = [](double spread) {
    return lode::fit_gaussian_mixture(test::blobs<double>(400, 12, 3, spread, 5),
                                      {.components = 3, .covariance = Covariance::tied})
        .covariance(0);
  };
  CHECK(test::largest_difference(fit(1e9), fit(100)) < 1e-5);
}

TEST_CASE("G2: everything comes from the best restart") {
  const Reals data = test::blobs<double>(400, 2, 9, 2, 6);
  int improved = 0;
  for (int seed = 0; seed < 8; ++seed) {
    std::vector<double> reached;
    for (const int restarts : {1, 2, 3, 4}) {
      const auto model =
          lode::fit_gaussian_mixture(data, {.components = 5, .restarts = restarts, .seed = seed});
      CHECK(model.labels == model.predict(data));
      CHECK(model.log_likelihoods.back() == Approx(model.log_likelihood(data)).epsilon(1e-12));
      reached.push_back(model.log_likelihoods.back());
    }
    CHECK(std::ranges::is_sorted(reached));
    improved += reached.front() < reached.back() ? 1 : 0;
  }
  CHECK(improved > 0);
}

TEST_CASE("G3: densities do not underflow in 1000 dimensions, or at any outlier") {
  Reals means = Reals::Zero(2, 1000);
  CHECK(start_at(means, Covariance::spherical).log_density(means.row(0)) == Approx(-918.9385332));
  means = Reals{{0, 0}, {1, 1}};
  for (const Covariance kind : every_covariance) {
    const lode::GaussianMixture narrow({1, 3}, means, {Reals(1e-200 * Reals::Identity(2, 2))},
                                       {kind});
    for (const auto& model : {start_at(means, kind), narrow}) {
      const Reals shares = model.probabilities(Reals{{1e3, 1e3}, {-1e100, 1e100}, {0.5, 0.5}});
      CHECK(test::largest_difference(shares.rowwise().sum(), Reals::Ones(3, 1)) < 1e-15);
      CHECK(shares(0, 1) == 1);
    }
  }
}

TEST_CASE("a fit to a mixture's draws recovers it, and BIC its size and form") {
  const lode::GaussianMixture truth({1, 3}, Reals{{0, 0}, {6, 1}}, {Reals{{2, 1}, {1, 1}}},
                                    {Covariance::tied});
  const lode::MixtureSample drawn = truth.sample(8000, 1);
  CHECK(static_cast<double>(std::ranges::count(drawn.labels, 1)) == Approx(6000).margin(150));
  CHECK(mixture_gap(lode::fit_gaussian_mixture_from(drawn.rows, truth), truth) < 0.25);
  const auto choice = lode::choose_gaussian_mixture(
      drawn.rows,
      {.max_components = 3, .covariances = {every_covariance.begin(), every_covariance.end()}});
  CHECK(choice.candidates.size() == 12);
  CHECK(choice.model.components() == 2);
  CHECK(choice.model.form().covariance == Covariance::tied);
  CHECK(choice.model.parameter_count() == 8);
  CHECK(choice.model.aic(drawn.rows) == Approx(choice.candidates[7].aic));
}

TEST_CASE("the choice is misled by neither small weights, rounding nor a huge constant") {
  Reals data = test::blobs<double>(1000, 3, 2, 6, 8);
  const auto chosen = [&](const auto&... more) {
    return lode::choose_gaussian_mixture(data, more...).model.components();
  };
  CHECK(chosen(std::vector(1000, 1e-3)) == 2);
  data.col(2).setConstant(1.7e18);
  CHECK(chosen(lode::MixtureChoiceOptions{.max_components = 2,
                                          .covariances = {Covariance::spherical}}) == 2);
  for (int i = 0; i < 1000; ++i) data(i, 2) = i % 3 == 0 ? 0.3 : 0.1 + 0.2;
  check_never_falls(lode::fit_gaussian_mixture(data, {.max_iterations = 10, .tolerance = 0}));
  data = test::blobs<double>(1000, 2, 1, 0, 8).array().round();
  CHECK(chosen() == 1);
}

TEST_CASE("a model of one column takes a vector as many rows") {
  const Reals column = test::blobs<double>(100, 1, 2, 9, 9);
  const Eigen::VectorXd values = column;
  const auto model = lode::fit_gaussian_mixture(values);
  CHECK(model.bic(values) == model.bic(column));
  CHECK(model.probabilities(column.col(0)) == model.probabilities(column));
  CHECK(model.predict({values[3]}) == model.labels[3]);
  CHECK_ERROR("as a matrix of one column", model.predict(values));
}

TEST_CASE("mixtures refuse bad input") {
  Reals data = test::blobs<double>(50, 2, 2, 3, 7);
  const auto model = lode::fit_gaussian_mixture(data);
  CHECK_ERROR("components is 51", lode::fit_gaussian_mixture(data, {.components = 51}));
  CHECK_ERROR("weights has 2 entries", lode::fit_gaussian_mixture(data, std::vector{1, 2}));
  CHECK_ERROR("expected 2 columns", model.predict({1, 2, 3}));
  CHECK_ERROR("the model is empty", lode::GaussianMixture().predict(data));
  const Reals origin = Reals::Zero(1, 2);
  CHECK_ERROR("not positive definite", lode::GaussianMixture({1}, origin, {Reals{{1, 2}, {2, 1}}}));
  CHECK_ERROR("not positive definite",
              lode::GaussianMixture({1}, origin, {Reals{{-1, 0}, {0, -1}}}));
  CHECK_ERROR("not diagonal",
              lode::GaussianMixture({1}, origin, {Reals{{2, 1}, {1, 2}}}, {Covariance::diagonal}));
  CHECK_ERROR("has 1 columns", lode::GaussianMixture({1}, origin, {Reals{{2}}}));
  data(40, 1) = not_a_number;
  CHECK_ERROR("data(40, 1) is NaN; expected a number, or the option missing_values",
              lode::fit_gaussian_mixture(data));
  CHECK_ERROR("data(40, 1) is NaN", model.predict(data));
  data.col(1).setConstant(not_a_number);
  CHECK_ERROR("column 1 of data has no values",
              lode::fit_gaussian_mixture(data, {.missing_values = true}));
  data(3, 0) = std::numeric_limits<double>::infinity();
  CHECK_ERROR("data(3, 0) is inf", lode::fit_gaussian_mixture(data, {.missing_values = true}));
}

TEST_CASE("Old Faithful has two components by BIC, for every seed", "[data]") {
  const Reals data = old_faithful();
  for (int seed = 0; seed < 10; ++seed) {
    const auto choice =
        lode::choose_gaussian_mixture(data, {.fit = {.restarts = 1 + seed, .seed = seed}});
    CHECK(choice.model.components() == 2);
    CHECK(choice.model.log_likelihood(data) == Approx(-1130.264).margin(0.01));
  }
}

// The figures are scikit-learn 1.9's, after 10 steps from the same start with reg_covar = 0.
TEST_CASE("the likelihood equals scikit-learn's", "[data]") {
  const Reals data = old_faithful();
  const std::array expected{-1123.1607568885, -1132.3155734491, -1639.2703515996, -1126.7032101238};
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const auto model = lode::fit_gaussian_mixture_from(
        data, start_at(data.topRows(3), every_covariance[i]),
        {.covariance_floor = 0, .max_iterations = 10, .tolerance = 0});
    CHECK(model.log_likelihood(data) == Approx(expected[i]).epsilon(1e-11));
  }
}
