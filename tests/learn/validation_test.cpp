#include <lode/learn/cross_validation.hpp>
#include <lode/learn/perceptron.hpp>
#include <lode/learn/ridge.hpp>
#include <lode/learn/standardizer.hpp>

#include "support/samples.hpp"
#include "support/test.hpp"

using test::gap;
using test::Matrix;

TEST_CASE("standardising survives offsets and constant columns, and keeps sparse data sparse") {
  const Matrix rows{{1e12, 0.1, 0}, {1e12 + 4, 0.1, 8}, {5, 5, 5}};
  const lode::Standardizer dense = lode::fit_standardizer(rows, {.weights = {1, 1, 0}});
  CHECK(dense.transform(rows).topRows(2) == Matrix{{-1, 0, -1}, {1, 0, 1}});
  CHECK_ERROR("sparse", dense.transform(test::sparse(rows)));
  const auto column = test::sparse(Matrix{{0}, {8}});
  CHECK(Matrix(lode::fit_standardizer(column).transform(column)) == Matrix{{0}, {2}});
  const Matrix many = test::normal_rows(20'000, 11, 1).array() * 3 + 5;
  const Matrix scaled = lode::fit_standardizer(many).transform(many);
  CHECK(scaled.colwise().mean().norm() < 1e-10);
  CHECK(gap(scaled.colwise().squaredNorm() / 20'000, Matrix::Ones(1, 11)) < 1e-10);
}

TEST_CASE("stratified splits and folds give each class its share, and each row one place") {
  for (int seed = 0; seed < 50; ++seed) {
    const std::vector<int> labels = test::Problem(30 + 7 * seed, 1, 4, seed).labels;
    std::vector<lode::Split> splits = lode::stratified_folds(labels, {.seed = seed});
    std::vector<int> tested(labels.size());
    for (const lode::Split& fold : splits) {
      for (const std::uint32_t row : fold.test) ++tested[row];
    }
    CHECK(tested == std::vector<int>(labels.size(), 1));
    splits.push_back(lode::stratified_split(labels, {.seed = seed}));
    CHECK(splits.back() != lode::stratified_split(labels, {.seed = seed + 1}));
    for (const auto& [train, test] : splits) {
      std::vector<std::uint32_t> all;
      std::ranges::merge(train, test, std::back_inserter(all));
      CHECK(all == lode::detail::row_numbers(labels.size()));
      for (const int label : {0, 1, 2, 3}) {
        CHECK(std::abs(5 * std::ranges::count(lode::take_rows(labels, test), label) -
                       std::ranges::count(labels, label)) <= 7);
      }
    }
  }
  CHECK(lode::random_split(1000, {.test_share = 0.123}).test.size() == 123);
  CHECK_ERROR("folds is 5", lode::random_folds(4));
  CHECK_ERROR("a row is 2", lode::take_rows(Matrix::Ones(2, 2), std::vector{2U}));
}

TEST_CASE("metrics equal their definitions") {
  const std::vector<std::string> truth{"a", "a", "a", "b", "b"};
  const std::array predicted{"a", "b", "c", "b", "b"};
  const auto confusion = lode::confusion_matrix(truth, predicted);
  CHECK(confusion.counts == lode::Matrix<std::int64_t>{{1, 1, 1}, {0, 2, 0}, {0, 0, 0}});
  CHECK((confusion.accuracy() == 0.6 && lode::accuracy(truth, predicted) == 0.6));
  CHECK((confusion.precision("b") == 2.0 / 3 && confusion.recall("b") == 1 &&
         confusion.f1("b") == 0.8));
  CHECK(confusion.recall("c") == 0);
  CHECK(lode::auc(truth, {1, 2, 3, 2, 9}) == 4.5 / 6);
  CHECK(lode::r_squared({1, 2, 3}, {1, 2, 4}) == Approx(0.5));
  CHECK((lode::r_squared({0.1, 0.1, 0.1}, {0.1, 0.1, 0.1}) == 1 &&
         lode::r_squared({7, 7}, {7, 8}) == 0));
  CHECK_ERROR("expected two", lode::auc(std::vector{1, 1}, {0, 1}));
  CHECK_ERROR("2 true values and 1", lode::r_squared({1, 2}, {1}));
}

TEST_CASE("cross-validation scores each model on rows that it has not seen") {
  const auto perceptron = [](const auto& rows, const auto& labels) {
    return lode::fit_perceptron(rows, labels);
  };
  const test::Problem problem(100, 1, 2, 1);
  const Matrix noise = test::normal_rows(100, 300, 2);
  CHECK(lode::accuracy(problem.labels, perceptron(noise, problem.labels).predict(noise)) == 1);
  CHECK(lode::cross_validate(test::sparse(noise), problem.labels, perceptron).mean ==
        Approx(0.5).margin(0.15));

  const Eigen::VectorXd line = problem.rows.col(0);
  const auto ridge = [](const auto& rows, const auto& values) {
    return lode::fit_ridge(rows, values, {.lambda = 0});
  };
  const lode::CrossValidation exact = lode::cross_validate(line, 3 * line, ridge, {.folds = 4});
  CHECK((exact.scores.size() == 4 && exact.mean == Approx(1) && exact.deviation < 1e-9));
}

TEST_CASE("labels never become other labels by conversion") {
  const std::vector truth{0, 1};
  CHECK(lode::accuracy(truth, std::vector{0.0, 2.0}) == 0.5);
  CHECK_ERROR("0.9", lode::accuracy(truth, std::vector{0.9, 1.7}));
  CHECK_ERROR("1e+30", lode::confusion_matrix(truth, std::vector{0.0, 1e30}));
  CHECK_ERROR("-1", lode::accuracy(std::vector{false, true}, std::vector{-1, 1}));
}

TEST_CASE("a batch may have as many of a model's classes as it has rows") {
  lode::Perceptron<int> model;
  model.classes = std::views::iota(0, 200) | std::ranges::to<std::vector>();
  lode::partial_fit(model, test::normal_rows(200, 3, 1), std::vector(model.classes));
  CHECK(model.outputs() == 200);
}

TEST_CASE("taking sparse rows keeps their stored zeros") {
  lode::SparseRows<double> ratings(2, 2);
  ratings.insert(1, 0) = 0;
  ratings.insert(1, 1) = 1;
  CHECK(lode::take_rows(ratings, std::array{1U}).nonZeros() == 2);
}

TEST_CASE("a model that was never fitted is not saved") {
  CHECK_ERROR("the model is empty", test::saved(lode::Perceptron<int>()));
}
