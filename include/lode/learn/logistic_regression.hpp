// Logistic regression, and for more than two classes its softmax form, by Newton's method.
//
// It minimises |w|^2 / 2 + c * the sum of weight * -log P(label). The intercept is free. A step
// costs O(rows * columns^2) with few columns, and with many some dozens of passes over the data.
#pragma once

#include <lode/core/config.hpp>
#include <lode/learn/detail/newton.hpp>
#include <lode/learn/linear_model.hpp>

#include <cstddef>

namespace lode::inline LODE_ISA {

struct LogisticOptions {
  double c = 1;
  Numbers weights = {};
  ClassWeights class_weights = {};
  Integer max_iterations = 200;
  double tolerance = 1e-7;  ///< On the share of the objective that another step could remove.
  Integer threads = 0;
  ProgressCallback progress = {};
};

namespace detail {

inline double logistic_loss(const Targets& targets, LossTerms& terms) {
  const auto weights = terms.part(targets.weights.data());
  const Eigen::ArrayXd signs = 2 * Eigen::Map<const Eigen::ArrayX<std::uint32_t>>(
                                       &targets.codes[terms.rows.first], weights.size())
                                       .cast<double>() -
                               1;
  const Eigen::ArrayXd odds = (-terms.scores.abs().min(200)).exp();
  const Eigen::ArrayXd likelier = 1 / (1 + odds);
  const auto shortfalls = -signs * terms.scores;
  terms.slopes = -weights * signs * likelier * odds.max(shortfalls.sign());
  terms.curvatures = weights * odds * likelier.square();
  return (weights * (shortfalls.max(0) - likelier.log())).sum();
}

inline double softmax_loss(const Targets& targets, LossTerms& terms) {
  const Eigen::Index classes = signed_size(targets.classes);
  const auto row = [&](auto& all, std::size_t i) {
    return all.segment(signed_size(i) * classes, classes);
  };
  for (std::size_t i = 0; i < terms.rows.size; ++i) {
    row(terms.slopes, i) = row(terms.scores, i) - row(terms.scores, i).maxCoeff();
  }
  const Eigen::ArrayXd odds = terms.slopes.max(-200).exp();
  double loss = 0;
  for (std::size_t i = 0; i < terms.rows.size; ++i) {
    const double weight = targets.weights[terms.rows.first + i];
    const Eigen::Index own = signed_size(i) * classes + targets.codes[terms.rows.first + i];
    const double total = row(odds, i).sum();
    loss += weight * (std::log(total) - terms.slopes[own]);
    row(terms.slopes, i) = row(terms.curvatures, i) = weight / total * row(odds, i);
    terms.slopes[own] -= weight;
  }
  return loss;
}

template <Real Scalar>
LinearMachine fit_logistic(const Samples<Scalar>& samples, const Targets& targets,
                           const LogisticOptions& options) {
  const auto loss = [&](LossTerms& terms) {
    return (targets.classes > 2 ? softmax_loss : logistic_loss)(targets, terms);
  };
  LinearMachine machine = minimise_smooth(
      samples,
      Matrix<double>::Zero(signed_size(targets.outputs()), signed_size(samples.columns + 1)),
      1 / checked_positive("c", options.c), loss, 0.1, options);

  machine.objective *= options.c;
  machine.logistic = true;
  return machine;
}

}  // namespace detail

template <SampleMatrix Data, LabelVector Labels>
LinearClassifier<LabelOf<Labels>> fit_logistic_regression(const Data& data, const Labels& labels,
                                                          const LogisticOptions& options = {}) {
  using namespace detail;
  const auto samples = training_samples<ScalarOf<Data>>(data, options.threads);
  return fit_classifier(labels, samples.count, options, [&](const Targets& targets) {
    return fit_logistic(samples, targets, options);
  });
}

}  // namespace lode::inline LODE_ISA
