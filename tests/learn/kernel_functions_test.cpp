// Kernel ridge, explicit features and kernel PCA.
#include <lode/learn/kernel_features.hpp>
#include <lode/learn/kernel_pca.hpp>
#include <lode/learn/kernel_ridge.hpp>

#include "support/samples.hpp"
#include "support/test.hpp"

using Eigen::VectorXd;
using test::gap;
using test::Matrix;
using test::Problem;

namespace {

template <class Scalar>
Matrix products(const lode::Matrix<Scalar>& features) {
  return lode::gram_matrix(Matrix(features.template cast<double>()), lode::LinearKernel{});
}

}  // namespace

TEST_CASE("kernel ridge meets its normal equations") {
  for (const bool intercept : {true, false}) {
    const Problem problem(500, 3, 2, 1);
    const auto model = lode::fit_kernel_ridge(
        problem.rows, problem.values, {},
        {.lambda = 0.01, .intercept = intercept, .weights = problem.weights});
    VectorXd coefficients = VectorXd::Zero(500);
    for (Eigen::Index i = 0; const std::uint32_t row : model.support) {
      coefficients[row] = model.coefficients(i++, 0);
    }
    const VectorXd errors = problem.values - model.predict(problem.rows);
    const VectorXd shares = problem.weights / problem.weights.sum();
    CHECK(gap(shares.cwiseProduct(errors), 0.01 * coefficients) < 1e-12);
    CHECK(std::abs(intercept ? coefficients.sum() : model.intercepts[0]) < 1e-10);
    const double norm = coefficients.dot(
        lode::gram_matrix(problem.rows, model.basis.kernel()).lazyProduct(coefficients));
    CHECK(model.objective == Approx(shares.dot(errors.cwiseAbs2()) + 0.01 * norm));
  }
}

TEST_CASE(
    "L4, L5: kernel ridge keeps a constant, interpolates, and refuses repeated rows at lambda 0",
    "[long]") {
  Problem problem(30, 3, 2, 2);
  CHECK(lode::fit_kernel_ridge(problem.rows, VectorXd::Constant(30, 100)).predict({50, 50, 50}) ==
        100);
  CHECK(gap(lode::fit_kernel_ridge(problem.rows, problem.values, {}, {.lambda = 0})
                .predict(problem.rows),
            problem.values) < 1e-9);
  problem.rows.row(9) = problem.rows.row(3);
  CHECK_ERROR("raise lambda",
              lode::fit_kernel_ridge(problem.rows, problem.values, {}, {.lambda = 0}));
  CHECK(lode::fit_kernel_ridge(Matrix::Ones(2, 2), {1, 3}).predict({1, 1}) == Approx(2));
  CHECK_ERROR("memory",
              lode::fit_kernel_ridge(Matrix::Ones(2'000'000, 1), VectorXd::Ones(2'000'000)));
}

TEST_CASE("leave-one-out in closed form equals refitting") {
  const Problem problem(50, 2, 2, 3);
  const lode::LaplacianKernel kernel{0.5};
  const double total = problem.weights.sum();
  const std::vector lambdas{1.0, 1e-3, 1e-8};
  for (const bool intercept : {true, false}) {
    const lode::LeaveOneOut found =
        lode::leave_one_out(problem.rows, problem.values, kernel, lambdas,
                            {.intercept = intercept, .weights = problem.weights});
    std::vector<double> errors(lambdas.size());
    for (std::size_t j = 0; j < lambdas.size(); ++j) {
      for (Eigen::Index i = 0; i < 50; ++i) {
        VectorXd weights = problem.weights;
        weights[i] = 0;
        const auto model =
            lode::fit_kernel_ridge(problem.rows, problem.values, kernel,
                                   {lambdas[j] * total / weights.sum(), intercept, weights});
        errors[j] += problem.weights[i] / total *
                     std::pow(model.predict(problem.rows.row(i)) - problem.values[i], 2);
      }
      CHECK(found.errors[j] == Approx(errors[j]));
    }
    CHECK(found.best_lambda == lambdas.begin()[std::ranges::min_element(errors) - errors.begin()]);
  }
}

TEMPLATE_TEST_CASE("products of explicit features approach the kernel", "[long]", float, double) {
  Matrix exact = test::normal_rows(300, 3, 4);
  exact.bottomRows(100) = exact.topRows(100);
  const lode::Matrix<TestType> rows = exact.cast<TestType>();
  const Matrix gram = lode::gram_matrix(exact, lode::GaussianKernel{});
  CHECK(gap(products(lode::fit_nystrom(rows, {}, {.features = 999}).transform(rows)), gram) < 1e-3);
  CHECK((products(lode::fit_nystrom(rows, {}, {.features = 60}).transform(rows)) - gram).norm() <
        0.05 * gram.norm());
  CHECK(gap(products(lode::fit_fourier_features(rows, {}, {.features = 10'001}).transform(rows)),
            gram) < 0.05);
  const lode::SparseRows<TestType> sparse = rows.sparseView();
  CHECK(
      gap(products(lode::fit_fourier_features(sparse, lode::LaplacianKernel{}, {.features = 10'000})
                       .transform(sparse)),
          lode::gram_matrix(exact, lode::LaplacianKernel{})) < 0.05);
}

TEST_CASE("kernel PCA on a linear kernel is PCA, and uncentred it is Mercer's expansion") {
  const Matrix cross{{13, 5}, {7, 5}, {10, 6}, {10, 4}};
  const auto axes = lode::fit_kernel_pca(cross, lode::LinearKernel{}, {.components = 3});
  CHECK(gap(axes.transform({12, 4}).cwiseAbs(), Matrix{{2, 1, 0}}) < 1e-9);
  CHECK(gap(lode::as_matrix(axes.eigenvalues.data(), 1, 3), Matrix{{4.5, 0.5, 0}}) < 1e-9);

  const Matrix rows = test::normal_rows(200, 2, 5);
  const auto mercer = lode::fit_kernel_pca(rows, {}, {.components = 60, .center = false});
  CHECK(gap(products(mercer.transform(rows)), lode::gram_matrix(rows, lode::GaussianKernel{})) <
        1e-3);
  CHECK(mercer.transform(rows).col(7).squaredNorm() / 200 == Approx(mercer.eigenvalues[7]));
}
