// The linear support vector machine: the least |w|^2 / 2 + c * the sum of weight * max(0, 1 - y
// f(x)), where f(x) = w . x + b and the intercept b is free. With more than two classes, each is
// set against the rest. An iteration costs about one pass over the data.
#pragma once

#include <lode/core/config.hpp>
#include <lode/learn/detail/hinge.hpp>
#include <lode/learn/linear_model.hpp>

#include <cstddef>

namespace lode::inline LODE_ISA {

struct LinearSvmOptions {
  double c = 1;
  Numbers weights = {};
  ClassWeights class_weights = {};
  Integer max_iterations = 1000;
  double tolerance = 1e-4;  ///< On the duality gap, as a share of the objective.
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

namespace detail {

template <Real Scalar>
LinearMachine fit_hinge(const Samples<Scalar>& samples, const Targets& targets,
                        const LinearSvmOptions& options) {
  checked_positive("c", options.c);
  Matrix<double> points(targets.outputs(), samples.columns + 1);
  const FitReport report =
      solve_each(targets.outputs(),
                 {options.max_iterations, options.tolerance, options.threads, options.progress},
                 [&](std::size_t output, const Limits& limits) {
                   HingeSolver<Scalar> solver(samples, targets, output, options.c, limits);
                   const FitReport own = solver.solve(options.seed);
                   points.row(signed_size(output)) = solver.point();
                   return own;
                 });
  return linear_machine(report, points);
}

}  // namespace detail

template <SampleMatrix Data, LabelVector Labels>
LinearClassifier<LabelOf<Labels>> fit_linear_svm(const Data& data, const Labels& labels,
                                                 const LinearSvmOptions& options = {}) {
  using namespace detail;
  const auto samples = training_samples<ScalarOf<Data>>(data, options.threads);
  return fit_classifier(labels, samples.count, options, [&](const Targets& targets) {
    return fit_hinge(samples, targets, options);
  });
}

}  // namespace lode::inline LODE_ISA
