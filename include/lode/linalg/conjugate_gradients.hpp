// Solves A x = b for a symmetric, positive definite A by preconditioned conjugate gradients
// (Hestenes and Stiefel 1952). A singular A will do if b is in its range.
//
// An iteration costs one product, one preconditioning and O(n) more. Memory is five vectors.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/core/magnitude.hpp>
#include <lode/core/memory.hpp>
#include <lode/linalg/detail/vector_blocks.hpp>
#include <lode/linalg/linear_operator.hpp>
#include <lode/linalg/vector.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

struct SolverOptions {
  Numbers start = {};  ///< Empty: zeros.
  Integer max_iterations = 100'000;
  double tolerance = 1e-10;  ///< On |M (b - A x)| / |M b|, where M is the preconditioner.
  Integer threads = 0;
  ProgressCallback progress = {};
};

struct Solution {
  std::vector<double> values = {};
  Convergence convergence = {};
};

namespace detail {

/// If `by_energy`, a residual r has the size sqrt(r . M r), which no change of variables alters,
/// and a direction with no curvature is put down to rounding and ends the run.
template <LinearOperator Operator, LinearOperator Preconditioner>
Solution solve_by_gradients(const Operator& matrix, const Preconditioner& preconditioner,
                            std::span<const double> right_side, const SolverOptions& options,
                            bool by_energy = false) {
  using Part = VectorBlocks::Part;
  const std::size_t size = matrix.size();

  if (!options.start.empty()) require_values("start", options.start, size);
  if (preconditioner.size() != size) {
    fail("the preconditioner has size ", preconditioner.size(), "; expected ", size);
  }
  IterationMonitor monitor(options);
  VectorBlocks blocks(size, options.threads);
  if (largest_magnitude(right_side) == 0) {
    return {std::vector<double>(size), monitor.solved_at_once()};
  }
  Buffer<double> x(size, 0);
  Buffer<double> residual(size);
  Buffer<double> product(size);
  const double scale = scale_to_one(right_side);
  as_vector(std::span(residual)) = scale * as_vector(right_side);

  double alignment = 0;  // The residual's product with its preconditioned form.
  double unit = 0;
  const auto precondition = [&] {
    preconditioner.apply(residual, product);
    if (unit == 0) unit = scale_to_one(product);
    const Eigen::VectorXd& sums = blocks.sum(2, [&](Part part, auto own) {
      own[0] = part(product.data()).dot(part(residual.data()));
      own[1] = (unit * part(product.data())).squaredNorm();
    });
    alignment = sums[0];
    return std::sqrt(by_energy ? std::abs(alignment) : sums[1]);
  };
  const double first_norm = precondition();
  if (alignment <= 0 && by_energy) return {std::vector<double>(size)};
  if (alignment <= 0) fail("the preconditioner is not positive definite");
  double error = 1;
  if (!options.start.empty()) {
    as_vector(std::span(x)) = scale * as_vector(std::span(options.start));
    matrix.apply(x, product);
    as_vector(std::span(residual)) -= as_vector(std::span(product));
    error = precondition() / first_norm;
  }

  Buffer<double> direction = product;
  for (double least = error; monitor.running(); least = std::min(least, error)) {
    matrix.apply(direction, product);
    const double curvature = blocks.dot(direction.data(), product.data());
    if (!is_finite(curvature)) fail("the operator gave ", curvature, "; expected finite numbers");
    if (curvature <= 0 || alignment <= 0) {
      if (error > 1e-8 && !by_energy) {
        fail("the operator or the preconditioner is not positive definite");
      }
      monitor.record(error);  // Only rounding errors are left.
      break;
    }
    const double before = alignment;
    const double step = alignment / curvature;
    blocks.for_each([&](Part part) { part(residual.data()) -= step * part(product.data()); });
    const double next_error = precondition() / first_norm;
    // Past the limit of rounding, a singular system would run away along its null space.
    if (least < 1e-15 || (least < 1e-12 && next_error > 1e-10)) {
      monitor.record(error);
      break;
    }
    blocks.for_each([&, carried = alignment / before](Part part) {
      part(x.data()) += step * part(direction.data());
      part(direction.data()) = part(product.data()) + carried * part(direction.data());
    });
    error = next_error;
    monitor.record(error);
  }
  as_vector(std::span(x)) /= scale;
  return {{x.begin(), x.end()}, monitor.convergence()};
}

}  // namespace detail

/// The preconditioner applies an approximate inverse of the matrix, and is positive definite.
template <SymmetricOperator Operator, LinearOperator Preconditioner>
Solution conjugate_gradients(const Operator& matrix, const Numbers& b,
                             const Preconditioner& preconditioner,
                             const SolverOptions& options = {}) {
  return detail::with_operator(matrix, options.threads, [&](const auto& product) {
    detail::require_values("b", b, product.size());
    return detail::solve_by_gradients(product, preconditioner, b, options);
  });
}

/// An Eigen matrix is preconditioned by its diagonal, and any other operator not at all.
template <SymmetricOperator Operator>
Solution conjugate_gradients(const Operator& matrix, const Numbers& b,
                             const SolverOptions& options = {}) {
  Eigen::VectorXd scales = Eigen::VectorXd::Ones(std::ssize(b));
  if constexpr (EigenMatrix<Operator>) {
    const auto& plain = matrix.eval();
    for (Eigen::Index i = 0; i < std::min({scales.size(), plain.rows(), plain.cols()}); ++i) {
      if (plain.coeff(i, i) > 0) scales[i] = 1 / double{plain.coeff(i, i)};
    }
  }
  const auto scale = [&](std::span<const double> x, std::span<double> y) {
    detail::as_vector(y) = scales.cwiseProduct(detail::as_vector(x));
  };
  return lode::conjugate_gradients(matrix, b, as_operator(b.size(), scale), options);
}

}  // namespace lode::inline LODE_ISA
