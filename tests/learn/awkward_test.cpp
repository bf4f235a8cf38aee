#include "support/awkward.hpp"

#include <lode/learn.hpp>

using test::as_row;
using test::drive;
using test::Table;

namespace {

std::vector<int> two_classes(const Table& x) {
  std::vector<int> labels(static_cast<std::size_t>(x.rows()));
  for (int i = 0; int& label : labels) label = i++ % 2;
  return labels;
}

std::vector<double> first_column(const Table& x) {
  return x.cols() > 0 ? test::entries(x.col(0))
                      : std::vector<double>(static_cast<std::size_t>(x.rows()));
}

/// The method has a penalty or a step that is not in the units of the data.
constexpr test::Promises penalised{.ignores_units = false};

}  // namespace

TEST_CASE("awkward data: classifiers") {
  drive(
      "linear SVM",
      [](const Table& x, double) { return lode::fit_linear_svm(x, two_classes(x)).scores(x); },
      penalised);
  drive(
      "logistic regression",
      [](const Table& x, double) {
        const Table chances = lode::fit_logistic_regression(x, two_classes(x)).probabilities(x);
        CHECK(chances.sum() == Approx(x.rows()));
        return chances;
      },
      penalised);
  drive(
      "perceptron",
      [](const Table& x, double) { return lode::fit_perceptron(x, two_classes(x)).scores(x); },
      penalised);
  drive("SVM", [](const Table& x, double) { return lode::fit_svm(x, two_classes(x)).scores(x); });
  drive("kernel perceptron", [](const Table& x, double) {
    return lode::fit_kernel_perceptron(x, two_classes(x)).scores(x);
  });
  drive("MLP", [](const Table& x, double) {
    return lode::fit_mlp_classifier(x, two_classes(x), {.hidden = {4}, .epochs = 5})
        .probabilities(x);
  });
}

TEST_CASE("awkward data: regressors") {
  drive(
      "ridge",
      [](const Table& x, double) { return as_row(lode::fit_ridge(x, first_column(x)).predict(x)); },
      penalised);
  drive("kernel ridge", [](const Table& x, double unit) {
    return as_row(lode::fit_kernel_ridge(x, first_column(x)).predict(x), unit);
  });
  drive("SVM regression", [](const Table& x, double unit) {
    return as_row(lode::fit_svm_regression(x, first_column(x)).predict(x), unit);
  });
  drive("MLP regression", [](const Table& x, double unit) {
    return as_row(
        lode::fit_mlp_regressor(x, first_column(x), {.hidden = {4}, .epochs = 5}).predict(x), unit);
  });
  drive("R^2", [](const Table& x, double) {
    std::vector<double> guesses = test::entries(x);
    std::ranges::reverse(guesses);
    return as_row(std::array{lode::r_squared(test::entries(x), guesses)});
  });
}

TEST_CASE("awkward data: features") {
  drive("standardizer",
        [](const Table& x, double) { return lode::fit_standardizer(x).transform(x); });
  drive("Nystrom", [](const Table& x, double) {
    return lode::fit_nystrom(x, lode::GaussianKernel{}, {.features = 5}).transform(x);
  });
  drive("Fourier", [](const Table& x, double) {
    return lode::fit_fourier_features(x, lode::GaussianKernel{}, {.features = 6}).transform(x);
  });
  drive("kernel PCA", [](const Table& x, double) {
    return lode::fit_kernel_pca(x, lode::GaussianKernel{}).transform(x);
  });
  drive("Laplacian kernel",
        [](const Table& x, double) { return lode::gram_matrix(x, lode::LaplacianKernel{}); });
  drive("polynomial kernel",
        [](const Table& x, double) { return lode::gram_matrix(x, lode::PolynomialKernel{}); });
}

TEST_CASE("threads may share a classifier") {
  lode::Random random(1);
  const Table x = test::normal_table(400, 3, random);
  const auto linear = lode::fit_logistic_regression(x, two_classes(x));
  const auto svm = lode::fit_svm(x, two_classes(x));
  const auto net = lode::fit_mlp_classifier(x, two_classes(x), {.epochs = 1});
  CHECK(test::is_safe_to_share([&] { return linear.probabilities(x); }));
  CHECK(test::is_safe_to_share([&] { return svm.scores(x); }));
  CHECK(test::is_safe_to_share([&] { return net.probabilities(x); }));
}
