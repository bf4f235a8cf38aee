// Ridge regression: the least weighted mean of squared errors, plus lambda |w|^2. The intercept is
// free. It costs O(rows * columns^2) with few columns, and uses conjugate gradients with many.
#pragma once

#include <lode/core/config.hpp>
#include <lode/learn/detail/newton.hpp>
#include <lode/learn/linear_model.hpp>

namespace lode::inline LODE_ISA {

struct RidgeOptions {
  double lambda = 1e-3;  ///< At 0, with dependent columns, the fit is one of the many best.
  Numbers weights = {};
  Integer max_iterations = 200;
  double tolerance = 1e-8;  ///< On the share of the objective that another step could remove.
  Integer threads = 0;
  ProgressCallback progress = {};
};

template <SampleMatrix Data>
LinearRegressor fit_ridge(const Data& data, const Numbers& targets,
                          const RidgeOptions& options = {}) {
  using namespace detail;
  const auto samples = training_samples<ScalarOf<Data>>(data, options.threads);
  Targets wanted = value_targets(targets, samples.count, options.weights);
  as_vector(std::span(wanted.weights)) /= wanted.total_weight();
  const double mean = as_vector(std::span(wanted.weights)).dot(as_vector(std::span(wanted.values)));
  as_vector(std::span(wanted.values)).array() -= mean;
  const auto loss = [&](LossTerms& terms) {
    const auto errors = terms.scores - terms.part(wanted.values.data());
    terms.curvatures = 2 * terms.part(wanted.weights.data());
    terms.slopes = terms.curvatures * errors;
    return (terms.slopes * errors).sum() / 2;
  };
  LinearMachine machine =
      minimise_smooth(samples, Matrix<double>::Zero(1, signed_size(samples.columns + 1)),
                      2 * checked_non_negative("lambda", options.lambda), loss, 3e-5, options);
  machine.intercepts[0] += mean;
  return {machine};
}

}  // namespace lode::inline LODE_ISA
