#include <lode/learn/linear_svm.hpp>
#include <lode/learn/logistic_regression.hpp>
#include <lode/learn/perceptron.hpp>
#include <lode/learn/ridge.hpp>

#include "common/status.hpp"
#include "learn/learner_of.hpp"

namespace programs {

AnyLearner fit_linear(const Features& features, const Answers& truth, const Recipe& recipe) {
  const double c = recipe.c.value_or(1);
  const lode::ProgressCallback progress = iteration_status("training");
  const auto fit = [&](const auto& rows) {
    switch (recipe.method) {
      case Method::perceptron:
        return as_learner(lode::fit_perceptron(rows, truth.labels,
                                               {.averaged = true,
                                                .class_weights = recipe.class_weights,
                                                .seed = recipe.seed,
                                                .threads = recipe.threads,
                                                .progress = progress}));
      case Method::linear_svm:
        return as_learner(lode::fit_linear_svm(rows, truth.labels,
                                               {.c = c,
                                                .class_weights = recipe.class_weights,
                                                .seed = recipe.seed,
                                                .threads = recipe.threads,
                                                .progress = progress}));
      case Method::logistic:
        return as_learner(lode::fit_logistic_regression(rows, truth.labels,
                                                        {.c = c,
                                                         .class_weights = recipe.class_weights,
                                                         .threads = recipe.threads,
                                                         .progress = progress}));
      default:
        return as_learner(
            lode::fit_ridge(rows, truth.values,
                            {.lambda = recipe.lambda.value_or(1 / static_cast<double>(rows.rows())),
                             .threads = recipe.threads,
                             .progress = progress}));
    }
  };
  return std::visit(fit, features);
}

AnyLearner load_linear(const lode::SavedType& type, std::istream& in) {
  return load_one_of<lode::Perceptron<std::string>, lode::LinearClassifier<std::string>,
                     lode::LinearRegressor>(type, in);
}

}  // namespace programs
