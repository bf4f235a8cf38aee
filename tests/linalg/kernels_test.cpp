#include <lode/linalg/detail/cholesky.hpp>
#include <lode/linalg/kernel_basis.hpp>

#include "support/samples.hpp"
#include "support/test.hpp"

using Kind = lode::StandardKernel::Kind;
using test::gap;
using test::Matrix;

namespace {

Matrix plain_gram(const Matrix& a, const Matrix& b, const lode::StandardKernel& kernel) {
  return Matrix::NullaryExpr(a.rows(), b.rows(), [&](Eigen::Index i, Eigen::Index j) {
    if (kernel.kind == Kind::gaussian) {
      return std::exp(-kernel.gamma * (a.row(i) - b.row(j)).squaredNorm());
    }
    if (kernel.kind == Kind::laplacian) {
      return std::exp(-kernel.gamma * (a.row(i) - b.row(j)).lpNorm<1>());
    }
    return std::pow(kernel.gamma * a.row(i).dot(b.row(j)) + kernel.offset, kernel.degree);
  });
}

}  // namespace

TEMPLATE_TEST_CASE("Gram matrices equal the formulas, dense or sparse, near the origin or far", "",
                   float, double) {
  for (int seed = 0; seed < 60; ++seed) {
    lode::Random random(seed);
    const auto size = [&](std::uint64_t most) {
      return static_cast<Eigen::Index>(1 + random.below(most));
    };
    const Eigen::Index columns = size(40);
    const auto make = [&](int stream) -> lode::Matrix<TestType> {
      Matrix rows = test::normal_rows(size(300), columns, 2 * seed + stream, 0.5);
      rows.col(0).array() += seed % 3 == 0 ? 1e4 : 0;
      return rows.cast<TestType>();
    };
    const lode::Matrix<TestType> a = make(0);
    const lode::Matrix<TestType> b = make(1);
    const lode::SparseRows<TestType> sparse_a = a.sparseView();
    const Eigen::SparseMatrix<TestType> sparse_b = b.sparseView();
    for (const lode::StandardKernel& kernel : std::vector<lode::StandardKernel>{
             lode::LinearKernel{}, lode::PolynomialKernel{2, 0.1, 2}, lode::GaussianKernel{0.05},
             lode::LaplacianKernel{0.1}}) {
      INFO("seed " << seed << ", kind " << static_cast<int>(kernel.kind));
      const Matrix expected =
          plain_gram(a.template cast<double>(), b.template cast<double>(), kernel);
      const double allowed =
          (sizeof(TestType) == 4 ? 1e-5 : 1e-12) * std::max(1.0, expected.maxCoeff());
      for (const lode::Matrix<TestType>& found :
           {lode::gram_matrix(a, b, kernel), lode::gram_matrix(sparse_a, sparse_b, kernel),
            lode::gram_matrix(a, sparse_b, kernel), lode::gram_matrix(sparse_a, b, kernel)}) {
        CHECK(gap(found.template cast<double>(), expected) <= allowed);
      }
    }
  }
}

TEST_CASE("L5: the default width comes from the columns' variances, and is 1 for constant data") {
  const Matrix rows{{1e9, 0}, {1e9 + 2, 4}};
  CHECK(lode::gram_matrix(rows, lode::GaussianKernel{})(0, 1) == Approx(std::exp(-20.0 / 5)));
  CHECK(lode::gram_matrix(test::sparse(rows), lode::GaussianKernel{})(0, 1) ==
        Approx(std::exp(-20.0 / 5)));
  CHECK(lode::gram_matrix(rows, lode::LaplacianKernel{})(0, 1) == Approx(std::exp(-6.0 / 3)));
  CHECK(lode::gram_matrix(Matrix::Constant(3, 1, 0.1), Matrix{{1.1}}, lode::GaussianKernel{})(
            0, 0) == Approx(std::exp(-1)));
}

TEST_CASE("a callable is a kernel on rows, sparse rows or objects") {
  const Matrix rows = test::normal_rows(70, 3, 1, 0.5);
  const auto dot = [](const auto& x, const auto& y) { return x.dot(y); };
  const Matrix expected = plain_gram(rows, rows, lode::LinearKernel{});
  CHECK(gap(lode::gram_matrix(rows, dot), expected) < 1e-12);
  CHECK(gap(lode::gram_matrix(test::sparse(rows), dot), expected) < 1e-12);
  CHECK(lode::gram_matrix(std::vector{2, 3}, [](int a, int b) { return std::min(a, b); }) ==
        Matrix{{2, 2}, {2, 3}});
  CHECK_ERROR("nan", lode::gram_matrix(std::vector{0.0},
                                       [](double a, double b) { return std::sqrt(a + b - 1); }));
}

TEST_CASE("bad kernels and data are refused") {
  const Matrix rows = test::normal_rows(3, 2, 1);
  CHECK_ERROR("gamma is -1", lode::gram_matrix(rows, lode::GaussianKernel{-1}));
  CHECK_ERROR("degree is 0", lode::gram_matrix(rows, lode::PolynomialKernel{0}));
  CHECK_ERROR("2 x 3; expected 2 columns",
              lode::gram_matrix(rows, Matrix(rows.transpose()), lode::LinearKernel{}));
  CHECK_ERROR(
      "data(0, 1) is nan",
      lode::gram_matrix(test::sparse(rows)
                            .cwiseProduct(test::sparse(Matrix{{1, std::nan("")}, {1, 1}, {1, 1}}))
                            .eval(),
                        lode::LinearKernel{}));
  CHECK_ERROR("scale the data", lode::gram_matrix(lode::Matrix<float>(1e30F * rows.cast<float>()),
                                                  lode::GaussianKernel{}));
}

TEST_CASE("Cholesky solves and inverts, with the same bits on any threads") {
  for (const std::size_t size : {1U, 5U, 32U, 33U, 200U, 450U}) {
    const Matrix points = test::normal_rows(static_cast<Eigen::Index>(size), 4, size);
    Matrix matrix = lode::gram_matrix(points, lode::GaussianKernel{1});
    matrix.diagonal().array() += 0.01;
    const auto factored = [&](int threads) {
      lode::detail::Cholesky factor(size);
      for (std::size_t i = 0; i < size * size; ++i) {
        if (i / size <= i % size) factor(i / size, i % size) = matrix.data()[i];
      }
      REQUIRE(factor.factor(1e-14, threads));
      return factor;
    };
    const auto solved = [&](const lode::detail::Cholesky& factor, Eigen::VectorXd b) {
      factor.solve({b.data(), size});
      return b;
    };
    const lode::detail::Cholesky factor = factored(3);
    CHECK(gap(matrix.lazyProduct(solved(factor, points.col(0))), points.col(0)) < 1e-10);
    CHECK(solved(factor, points.col(0)) == solved(factored(1), points.col(0)));
    factor.for_each_inverse_column(1, [&](std::size_t j, const auto& column) {
      const auto i = static_cast<Eigen::Index>(j);
      CHECK(column.squaredNorm() ==
            Approx(solved(factor, Eigen::VectorXd::Unit(matrix.rows(), i))[i]));
    });
  }
}
