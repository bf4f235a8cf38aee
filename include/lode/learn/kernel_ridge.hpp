// Regularised least squares in a kernel's Hilbert space: the least weighted mean of squared errors,
// plus lambda |f|^2 (Cucker and Smale 2002). At lambda = 0 it interpolates.
//
// A fit is one Cholesky factorisation in double: n^3 / 3 operations, in 4 n^2 bytes. The errors of
// leaving out each row in turn cost as much again.
#pragma once

#include <lode/core/config.hpp>
#include <lode/learn/kernel_model.hpp>
#include <lode/linalg/detail/kernel_triangle.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

namespace lode::inline LODE_ISA {

struct KernelRidgeOptions {
  double lambda = 1e-3;
  bool intercept = true;
  Numbers weights = {};
  Integer threads = 0;
};

struct LeaveOneOut {
  double best_lambda = 0;
  std::vector<double> errors = {};  ///< The weighted mean squared error at each lambda.
};

namespace detail {

class RidgeSystem {
 public:
  RidgeSystem(const KernelSource<double>& source, const Targets& targets, double lambda,
              const KernelRidgeOptions& options)
      : targets_(&targets),
        rows_(targets.rows_with_weight()),
        total_(targets.total_weight()),
        lambda_(checked_non_negative("lambda", lambda)),
        matrix_(kernel_triangle(source, rows_, options.threads)),
        coefficients_(rows_.size()),
        of_ones_(Eigen::VectorXd::Zero(coefficients_.size())) {
    intercept_ = options.intercept ? targets.values[rows_[0]] : 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      matrix_(i, i) += ridge_of(i);
      coefficients_[signed_size(i)] = targets.values[rows_[i]] - intercept_;
    }
    if (!matrix_.factor(1e-13, options.threads)) {
      fail("the kernel matrix is singular at lambda = ", lambda,
           ", as with repeated rows, or is not positive definite; raise lambda");
    }
    matrix_.solve({coefficients_.data(), rows_.size()});
    if (!options.intercept) return;
    // The intercept is the multiplier that makes the coefficients sum to 0.
    matrix_.solve({of_ones_.setOnes().data(), rows_.size()});
    const double shift = coefficients_.sum() / of_ones_.sum();
    coefficients_ -= shift * of_ones_;
    intercept_ += shift;
    of_ones_ /= std::sqrt(of_ones_.sum());
  }

  [[nodiscard]] Expansion expansion() const {
    Expansion fit{{.convergence = {.converged = true, .reason = StopReason::tolerance}},
                  Matrix<double>::Zero(std::ssize(targets_->values), 1),
                  Eigen::VectorXd::Constant(1, intercept_)};
    for (Eigen::Index i = 0; const std::uint32_t row : rows_) {
      fit.coefficients(row, 0) = coefficients_[i++];
      fit.report.objective +=
          lambda_ * fit.coefficients(row, 0) * (targets_->values[row] - intercept_);
    }
    return fit;
  }

  /// A row's error, were it left out, is its coefficient over its diagonal entry of the inverse.
  [[nodiscard]] double leave_one_out(Integer threads) const {
    if (rows_.size() < 2) fail("there is one row with any weight; expected two or more");
    Eigen::VectorXd terms(rows_.size());
    matrix_.for_each_inverse_column(threads, [&](std::size_t place, const auto& column) {
      const Eigen::Index i = signed_size(place);
      const double error = coefficients_[i] / (column.squaredNorm() - of_ones_[i] * of_ones_[i]);
      terms[i] = targets_->weights[rows_[place]] / total_ * error * error;
    });
    return terms.sum();
  }

 private:
  [[nodiscard]] double ridge_of(std::size_t i) const {
    return std::min(lambda_ * total_ / targets_->weights[rows_[i]], 1e200);
  }

  const Targets* targets_;
  std::vector<std::uint32_t> rows_;
  double total_;
  double lambda_;
  Cholesky matrix_;
  Eigen::VectorXd coefficients_;
  Eigen::VectorXd of_ones_;  ///< Its outer product is what the intercept takes from the inverse.
  double intercept_ = 0;
};

}  // namespace detail

/// Returns a `KernelRegressor` that works in double, whatever the data's type.
template <class Data, KernelFor<Data> Kernel = GaussianKernel>
auto fit_kernel_ridge(const Data& data, const Numbers& targets, const Kernel& kernel = {},
                      const KernelRidgeOptions& options = {}) {
  using namespace detail;
  using Basis = BasisFor<Data, Kernel, double>;
  const Targets wanted = value_targets(targets, sample_count(data), options.weights);
  const Basis basis(data, kernel, wanted.weights, options.threads);
  return Regressor<KernelMachine<Basis>>{kernel_machine(
      basis, RidgeSystem(basis.against_itself(), wanted, options.lambda, options).expansion())};
}

/// The exact error of predicting each row from a fit to the others, for each of `lambdas`. The
/// kernel and the divisor of the mean stay those of all the rows.
template <class Data, KernelFor<Data> Kernel>
LeaveOneOut leave_one_out(const Data& data, const Numbers& targets, const Kernel& kernel,
                          const Numbers& lambdas, const KernelRidgeOptions& options = {}) {
  using namespace detail;
  if (lambdas.empty()) fail("lambdas is empty; expected at least one");
  const Targets wanted = value_targets(targets, sample_count(data), options.weights);
  const KernelSource<double> source =
      BasisFor<Data, Kernel, double>(data, kernel, wanted.weights, options.threads)
          .against_itself();
  LeaveOneOut result;
  for (const double lambda : lambdas) {
    result.errors.push_back(
        RidgeSystem(source, wanted, lambda, options).leave_one_out(options.threads));
  }
  result.best_lambda =
      lambdas.begin()[std::ranges::min_element(result.errors) - result.errors.begin()];
  return result;
}

}  // namespace lode::inline LODE_ISA
