#include <lode/learn/linear_svm.hpp>
#include <lode/learn/logistic_regression.hpp>
#include <lode/learn/perceptron.hpp>
#include <lode/learn/ridge.hpp>
#include <lode/learn/splits.hpp>

#include "support/samples.hpp"
#include "support/test.hpp"

using Eigen::VectorXd;
using test::gap;
using test::Matrix;
using test::Problem;

namespace {

/// Few columns are solved by factorisation, and many by iteration.
Problem shaped(int seed, int classes) {
  return seed % 3 == 0 ? Problem(150, 600, classes, seed, 0.05)
                       : Problem(20 + 13 * seed, 1 + seed, classes, seed, 0.7);
}

Matrix plain_scores(const lode::LinearMachine& model, const Matrix& rows) {
  return rows.lazyProduct(model.weights.transpose()).rowwise() + model.intercepts.transpose();
}

}  // namespace

TEST_CASE("the plain perceptron makes the updates of the lectures") {
  const Problem problem(40, 3, 2, 1);
  Eigen::Vector4d w = Eigen::Vector4d::Zero();
  Eigen::Vector4d sum = w;
  for (std::size_t step = 0; step < 200; ++step) {
    Eigen::Vector4d x;
    x << problem.rows.row(static_cast<Eigen::Index>(step % 40)).transpose(), 1;
    x *= 2 * problem.labels[step % 40] - 1;
    if (x.dot(w) <= 0) w += x;
    sum += w;
  }
  for (const bool averaged : {false, true}) {
    const auto model = lode::fit_perceptron(
        problem.rows, problem.labels,
        {.averaged = averaged, .shuffle = false, .max_iterations = 5, .tolerance = 0});
    const Eigen::Vector4d expected = averaged ? sum / 200 : w;
    CHECK(gap(model.weights, expected.head<3>().transpose()) < 1e-12);
    CHECK(model.intercepts[0] == Approx(expected[3]));
  }
}

TEST_CASE("L1: the perceptron separates what it can, and gives up on XOR with a hint") {
  const std::vector<std::string> corners{"a", "b", "c", "d"};
  const auto model = lode::fit_perceptron(test::exclusive_or, corners);
  CHECK((model.convergence.converged && model.hint().empty()));
  CHECK(model.predict(test::exclusive_or) == corners);
  const auto stuck = lode::fit_perceptron(test::exclusive_or, std::vector{0, 1, 1, 0});
  CHECK((!stuck.convergence.converged && !stuck.hint().empty()));
  CHECK_ERROR("no probabilities", model.probabilities({0, 1}));
}

TEST_CASE("A5: a perceptron learns from a stream, saved or not, as from one pass") {
  const Problem problem(90, 4, 3, 2);
  lode::Perceptron<int> online;
  online.classes = {0, 1, 2};
  for (std::uint32_t row = 0; row < 90; ++row) {
    lode::partial_fit(online, test::sparse(problem.rows.row(row)), std::array{problem.labels[row]},
                      {.averaged = true});
    if (row % 7 == 0) online = test::loaded<lode::Perceptron<int>>(test::saved(online));
  }
  const auto whole = lode::fit_perceptron(
      problem.rows, problem.labels, {.averaged = true, .shuffle = false, .max_iterations = 1});
  CHECK(gap(online.weights, whole.weights) < 1e-12);
  const std::string before = test::saved(online);
  CHECK_ERROR("label 7", lode::partial_fit(online, Matrix::Ones(1, 4), std::array{7}));
  CHECK_ERROR("expected 4 columns", lode::partial_fit(online, Matrix::Ones(1, 3), std::array{1}));
  CHECK(test::saved(online) == before);
}

TEST_CASE("L2: the linear SVM's intercept is free") {
  const auto model = lode::fit_linear_svm(Matrix{{1000}, {1002}}, std::vector{-1, 1});
  CHECK(model.weights(0, 0) == Approx(1).epsilon(1e-6));
  CHECK(model.intercepts[0] == Approx(-1001).epsilon(1e-6));
}

TEST_CASE("the linear SVM reports its own objective, and a gap that holds") {
  for (int seed = 0; seed < 30; ++seed) {
    INFO("seed " << seed);
    Problem problem = shaped(seed, 2 + seed % 2);
    if (seed % 4 == 1) problem.rows.col(0) = 1e3 * problem.rows.col(0).array() + 1e6;
    const double c = std::pow(10, seed % 5 - 2);
    const auto model =
        lode::fit_linear_svm(problem.rows, problem.labels, {.c = c, .weights = problem.weights});
    const Matrix scores = plain_scores(model, problem.rows);
    double objective = model.weights.squaredNorm() / 2;
    for (Eigen::Index i = 0; i < scores.size(); ++i) {
      const Eigen::Index row = i / scores.cols();
      const bool own = problem.labels.begin()[row] == (scores.cols() == 1 ? 1 : i % scores.cols());
      objective += c * problem.weights[row] * std::max(0.0, 1 - (own ? 1 : -1) * scores(i));
    }
    CHECK(model.convergence.converged);
    CHECK(model.objective == Approx(objective));
    CHECK(model.duality_gap <= 1e-4 * objective);
    const auto tight = lode::fit_linear_svm(
        test::sparse(lode::take_rows(problem.rows, problem.repeats())),
        lode::take_rows(problem.labels, problem.repeats()), {.c = c, .tolerance = 1e-7});
    CHECK(tight.objective <= objective * (1 + 1e-7));
    CHECK(tight.objective >= (objective - model.duality_gap) * (1 - 1e-9));
  }
}

TEST_CASE("wide data converges with offsets, uneven scales and next to no penalty") {
  for (int seed = 0; seed < 12; ++seed) {
    INFO("seed " << seed);
    Problem problem(100, seed % 2 == 0 ? 100 : 500, 2, seed, seed % 2 == 0 ? 1 : 0.05);
    lode::Random random(seed);
    for (auto column : problem.rows.colwise()) {
      column *= seed % 3 == 0 ? 255 : std::pow(10, 4 * random.uniform() - 1);
    }
    if (seed % 3 == 1) problem.rows.col(0).array() += 1e6;
    CHECK(lode::fit_linear_svm(problem.rows, problem.labels, {.c = 100}).convergence.converged);
    CHECK(lode::fit_logistic_regression(problem.rows, problem.labels, {.c = 100})
              .convergence.converged);
    CHECK(lode::fit_ridge(problem.rows, problem.values, {.lambda = 1e-5}).convergence.converged);
  }
}

TEST_CASE("logistic and ridge regression have no gradient left", "[long]") {
  for (int seed = 0; seed < 24; ++seed) {
    INFO("seed " << seed);
    const Problem problem = shaped(seed, 2 + seed % 4);
    const auto check_stationary = [&](const lode::LinearMachine& model, const Matrix& errors,
                                      double ridge) {
      const Matrix slopes = problem.weights.asDiagonal() * errors;
      CHECK(model.convergence.converged);
      CHECK(gap(slopes.transpose().lazyProduct(problem.rows), -ridge * model.weights) < 1e-4);
      CHECK(slopes.colwise().sum().norm() < 1e-4);
    };
    const lode::LogisticOptions options{.c = 5, .weights = problem.weights, .tolerance = 1e-14};
    for (const auto& model :
         {lode::fit_logistic_regression(problem.rows, problem.labels, options),
          lode::fit_logistic_regression(test::sparse(problem.rows), problem.labels, options)}) {
      Matrix errors = model.probabilities(problem.rows);
      double objective = model.weights.squaredNorm() / 2;
      for (Eigen::Index i = 0; const int label : problem.labels) {
        objective -= 5 * problem.weights[i] * std::log(errors(i, label));
        errors(i++, label) -= 1;
      }
      check_stationary(model, errors.rightCols(model.weights.rows()), 1.0 / 5);
      CHECK(model.objective == Approx(objective));
    }
    const lode::RidgeOptions ridge{.lambda = 0.01, .weights = problem.weights, .tolerance = 1e-14};
    for (const auto& model : {lode::fit_ridge(problem.rows, problem.values, ridge),
                              lode::fit_ridge(test::sparse(problem.rows), problem.values, ridge)}) {
      check_stationary(model, model.predict(problem.rows) - problem.values,
                       0.01 * problem.weights.sum());
    }
  }
}

TEST_CASE("least squares survives offsets, scales, and constant and repeated columns") {
  Matrix rows = test::normal_rows(50, 4, 1);
  const VectorXd values = 2 * rows.col(0) - rows.col(1);
  rows.col(0).array() += 1e8;
  rows.col(1) *= 1e-8;
  rows.col(2).setConstant(7);
  rows.col(3) = rows.col(1);
  CHECK(gap(lode::fit_ridge(rows, values, {.lambda = 0}).predict(rows), values) < 1e-5);
  CHECK(lode::fit_ridge(rows, VectorXd::Constant(50, 100)).predict({1, 2, 3, 4}) == Approx(100));
}

TEST_CASE("L3: class weights multiply, and a class with no weight is gone") {
  const Problem problem(80, 3, 3, 5);
  const auto fit = [&](const lode::LogisticOptions& options) {
    return lode::fit_logistic_regression(problem.rows, problem.labels, options);
  };
  std::vector<double> balancing;
  balancing.reserve(problem.labels.size());
  for (const int label : problem.labels) {
    balancing.push_back(80.0 / 3 / static_cast<double>(std::ranges::count(problem.labels, label)));
  }
  CHECK(gap(fit({.class_weights = lode::ClassWeights::balanced()}).weights,
            fit({.weights = balancing}).weights) < 1e-9);
  CHECK(fit({.class_weights = {1, 0, 2}}).classes == std::vector{0, 2});
  CHECK_ERROR("two or more", fit({.class_weights = {0, 0, 2}}));
  CHECK_ERROR("class_weights has 2", fit({.class_weights = {1, 1}}));
}

TEST_CASE("models answer in the caller's labels, for one row or many, in either precision") {
  const Eigen::MatrixXf rows{{0, 1}, {1, 0}, {4, 5}, {5, 4}};
  const auto words = lode::fit_linear_svm(rows, std::array{"no", "no", "yes", "yes"});
  CHECK(words.predict({5, 5}) == "yes");
  CHECK(words.predict(rows.row(0)) == "no");
  CHECK(words.predict(Eigen::SparseVector<double>(2)) == "no");
  CHECK(words.predict(rows.cast<double>().topRows(0)).empty());
  CHECK(lode::fit_linear_svm(rows, std::vector{true, true, false, false}).predict({0, 0}));
  CHECK(lode::fit_linear_svm(rows, Eigen::Vector4d(-1, -1, 1, 1)).predict({0, 0}) == -1);
  const auto huge = lode::fit_linear_svm(rows, std::vector<std::uint64_t>{0, 0, ~0ULL, ~0ULL});
  CHECK(test::loaded<std::remove_const_t<decltype(huge)>>(test::saved(huge)).predict({5, 5}) ==
        ~0ULL);
  CHECK_ERROR("does not fit",
              test::loaded<lode::LinearClassifier<std::uint8_t>>(test::saved(huge)));
}

TEST_CASE("A3: wrong shapes and values are refused") {
  const Problem problem(10, 2, 2, 1);
  CHECK_ERROR("2 rows and 10 targets",
              lode::fit_linear_svm(Matrix(problem.rows.transpose()), problem.labels));
  CHECK_ERROR("or else a regression", lode::fit_linear_svm(problem.rows, problem.values));
  CHECK_ERROR("c is 0", lode::fit_linear_svm(problem.rows, problem.labels, {.c = 0}));
  CHECK_ERROR("0 x 2", lode::fit_ridge(Matrix(0, 2), {}));
  const auto model = lode::fit_ridge(problem.rows, problem.values);
  CHECK_ERROR("1 x 3; expected 2 columns", model.predict({1, 2, 3}));
  CHECK_ERROR("data(0, 1) is nan", model.predict({1, std::nan("")}));
  CHECK_ERROR("empty", lode::LinearRegressor().predict({1}));
}

TEST_CASE("A2, A7: linear fits have the same bits on any threads, and say why they stopped") {
  for (const Problem& problem : {Problem(30'000, 12, 2, 1), Problem(6000, 20, 4, 2)}) {
    const auto fit = [&](int threads) {
      return test::saved(lode::fit_linear_svm(problem.rows, problem.labels, {.threads = threads})) +
             test::saved(
                 lode::fit_logistic_regression(problem.rows, problem.labels, {.threads = threads}));
    };
    CHECK((fit(1) == fit(3)));
    const auto stop = [](const lode::Progress& /*progress*/) { return false; };
    CHECK(lode::fit_linear_svm(problem.rows, problem.labels, {.threads = 1, .progress = stop})
              .convergence.reason == lode::StopReason::cancelled);
    CHECK(lode::fit_linear_svm(problem.rows, problem.labels, {.max_iterations = 1}).duality_gap >
          1);
  }
}
