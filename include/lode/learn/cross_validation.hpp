// Cross-validation of any model: fit to all folds but one, score on that one, and repeat.
#pragma once

#include <lode/core/config.hpp>
#include <lode/learn/metrics.hpp>
#include <lode/learn/splits.hpp>
#include <lode/linalg/kernel_basis.hpp>

#include <cmath>
#include <vector>

namespace lode::inline LODE_ISA {

struct CrossValidation {
  std::vector<double> scores = {};  ///< For each fold.
  double mean = 0;
  double deviation = 0;
};

/// `fit(data, targets)` returns a model, and `score(model, data, targets)` a number.
template <Splittable Data, LabelVector Targets, class Fit, class Score>
CrossValidation cross_validate(const Data& data, const Targets& targets, const Fit& fit,
                               const std::vector<Split>& folds, const Score& score) {
  const auto all = detail::label_list(targets);
  if (all.size() != detail::sample_count(data) || folds.empty()) {
    detail::fail("there are ", detail::sample_count(data), " rows, ", all.size(), " targets and ",
                 folds.size(), " folds; expected a target for each row, and a fold");
  }
  const auto part = [&](const std::vector<std::uint32_t>& rows) {
    if constexpr (DenseMatrix<Data>) {
      return take_rows(data.block(0, 0, data.rows(), data.cols()),
                       rows);  // One column is not one row.
    } else {
      return take_rows(data, rows);
    }
  };
  CrossValidation result;
  for (const auto& [train, test] : folds) {
    result.scores.push_back(
        score(fit(part(train), take_rows(all, train)), part(test), take_rows(all, test)));
  }
  const auto scores = detail::as_vector(std::span(result.scores)).array();
  result.mean = scores.mean();
  result.deviation = std::sqrt((scores - result.mean).square().mean());
  return result;
}

/// A regressor, whose `predict` gives an Eigen vector, is scored by R^2 on random folds. Any other
/// model is scored by accuracy on stratified ones.
template <Splittable Data, LabelVector Targets, class Fit>
CrossValidation cross_validate(const Data& data, const Targets& targets, const Fit& fit,
                               const FoldOptions& options = {}) {
  using Rows = std::conditional_t<DenseMatrix<Data>, Matrix<detail::ScalarOf<Data>>,
                                  decltype(take_rows(data, {}))>;
  using Predictions = decltype(fit(std::declval<Rows>(), detail::label_list(targets))
                                   .predict(std::declval<Rows>()));
  if constexpr (detail::EigenDense<Predictions>) {
    return cross_validate(data, targets, fit, random_folds(detail::sample_count(data), options),
                          [](const auto& model, const auto& rows, const auto& truth) {
                            return r_squared(truth, model.predict(rows));
                          });
  } else {
    return cross_validate(data, targets, fit, stratified_folds(targets, options),
                          [](const auto& model, const auto& rows, const auto& truth) {
                            return accuracy(truth, model.predict(rows));
                          });
  }
}

}  // namespace lode::inline LODE_ISA
