#include <lode/core/random.hpp>
#include <lode/linalg/conjugate_gradients.hpp>
#include <lode/linalg/symmetric_eigen.hpp>

#include "support/graphs.hpp"
#include "support/test.hpp"

#include <Eigen/SparseCore>

#include <numbers>

using Eigen::MatrixXd;
using Eigen::VectorXd;
using test::vector_of;

namespace {

VectorXd normal_vector(Eigen::Index size, lode::Random& random) {
  VectorXd vector(size);
  for (double& value : vector) value = random.normal();
  return vector;
}

/// A full symmetric matrix with these eigenvalues, made by reflections.
MatrixXd with_spectrum(const VectorXd& values, lode::Random& random) {
  MatrixXd matrix = values.asDiagonal();
  for (int i = 0; i < 3; ++i) {
    const VectorXd normal = normal_vector(values.size(), random).normalized();
    for (int side = 0; side < 2; ++side) {
      const VectorXd image = matrix.lazyProduct(normal);
      matrix = (matrix - 2 * image.lazyProduct(normal.transpose())).transpose().eval();
    }
  }
  return matrix;
}

/// The normalised Laplacian of a cycle.
auto cycle(std::size_t nodes) {
  return lode::as_operator(nodes, [=](std::span<const double> x, std::span<double> y) {
    for (std::size_t i = 0; i < nodes; ++i) {
      y[i] = x[i] - (x[(i + 1) % nodes] + x[(i + nodes - 1) % nodes]) / 2;
    }
  });
}

}  // namespace

TEST_CASE("D1: both copies of a cycle's eigenvalues are found") {
  for (const std::size_t nodes : {20U, 300U}) {
    const auto found = lode::symmetric_eigen(cycle(nodes), {5, lode::Spectrum::smallest});
    const Eigen::ArrayXd waves{{0, 1, 1, 2, 2}};
    const VectorXd expected = 1 - (2 * std::numbers::pi / static_cast<double>(nodes) * waves).cos();
    CHECK((vector_of(found.values) - expected).norm() < 1e-9);
    CHECK(found.convergence.converged);
  }
}

TEST_CASE("eigenpairs are right for repeated, zero and negative eigenvalues, at any scale") {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    INFO("seed " << seed);
    lode::Random random(seed);
    VectorXd values = normal_vector(static_cast<Eigen::Index>(1 + random.below(70)), random);
    if (seed % 2 == 0) values = (values * static_cast<double>(seed % 7)).array().round();
    if (seed % 5 == 0) values.tail(values.size() * 9 / 10).setZero();
    const MatrixXd matrix = with_spectrum(values, random);
    const double scale = std::array{1.0, 1e-90, 1e90}[seed % 3];
    const auto count = std::min(values.size(), static_cast<Eigen::Index>(1 + random.below(12)));
    const bool largest = random.below(2) == 0;
    const lode::Eigenpairs found = lode::symmetric_eigen(
        MatrixXd(scale * matrix),
        {count, largest ? lode::Spectrum::largest : lode::Spectrum::smallest});

    std::ranges::sort(values.begin(), values.end());
    if (largest) values.reverseInPlace();
    const MatrixXd& vectors = found.vectors;
    CHECK(found.convergence.converged);
    CHECK((vector_of(found.values) / scale - values.head(count)).norm() < 1e-8);
    CHECK((matrix.lazyProduct(vectors) - vectors * values.head(count).asDiagonal()).norm() < 1e-7);
    CHECK(vectors.transpose().lazyProduct(vectors).isIdentity(1e-9));
  }
}

TEST_CASE("conjugate gradients solve dense, sparse and singular systems") {
  lode::Random random(1);
  const MatrixXd matrix = with_spectrum(VectorXd::LinSpaced(60, 0.01, 10), random);
  const VectorXd x = normal_vector(60, random);
  const VectorXd b = matrix.lazyProduct(x);
  CHECK(vector_of(lode::conjugate_gradients(matrix, b).values).isApprox(x, 1e-7));
  const Eigen::SparseMatrix<float> sparse = matrix.cast<float>().sparseView();
  CHECK(vector_of(lode::conjugate_gradients(sparse, b).values).isApprox(x, 1e-3));
  CHECK(lode::conjugate_gradients(matrix, b, {.start = x}).convergence.iterations <= 1);
  CHECK(lode::conjugate_gradients(matrix, VectorXd::Zero(60)).values == std::vector<double>(60));
  CHECK_FALSE(lode::conjugate_gradients(matrix, b, {.max_iterations = 3}).convergence.converged);
  CHECK(vector_of(lode::conjugate_gradients(cycle(4), {1, 0, -1, 0}).values)
            .isApprox(VectorXd{{1, 0, -1, 0}}));
}

TEST_CASE("an exact preconditioner needs one iteration") {
  const auto scaling = [](double power) {
    return lode::as_operator(100, [=](std::span<const double> x, std::span<double> y) {
      for (std::size_t i = 0; i < x.size(); ++i) {
        y[i] = x[i] * std::pow(static_cast<double>(i + 1), power);
      }
    });
  };
  const lode::Solution found =
      lode::conjugate_gradients(scaling(3), VectorXd::Ones(100), scaling(-3));
  CHECK(found.convergence.iterations == 1);
  CHECK(found.values[9] == Approx(1e-3));
}

TEST_CASE("A2: the solvers have the same bits on any number of threads") {
  lode::Random random(1);
  const VectorXd b = normal_vector(100'000, random);
  const auto solve = [&](int threads) {
    return std::pair(
        lode::conjugate_gradients(cycle(100'000), b, {.max_iterations = 20, .threads = threads})
            .values,
        lode::symmetric_eigen(cycle(100'000),
                              {.count = 2, .max_iterations = 40, .threads = threads})
            .values);
  };
  CHECK((solve(1) == solve(3)));
}

TEST_CASE("the solvers refuse what they cannot solve") {
  CHECK_ERROR("symmetric", lode::symmetric_eigen(MatrixXd{{1, 2}, {3, 4}}));
  CHECK_ERROR("square", lode::symmetric_eigen(MatrixXd{{1, 2}}));
  CHECK_ERROR("count is 5", lode::symmetric_eigen(cycle(4), {.count = 5}));
  CHECK_ERROR("finite", lode::symmetric_eigen(MatrixXd{{std::nan(""), 0}, {0, 1}}));
  CHECK_ERROR("positive definite", lode::conjugate_gradients(MatrixXd{{1, 2}, {2, 1}}, {1, -1}));
  CHECK_ERROR("b has 1", lode::conjugate_gradients(cycle(4), {1}));
}
