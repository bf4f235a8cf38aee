#include <lode/learn/kernel_perceptron.hpp>
#include <lode/learn/kernel_ridge.hpp>
#include <lode/learn/svm.hpp>

#include "common/status.hpp"
#include "learn/learner_of.hpp"

namespace programs {
namespace {

template <class Rows>
double best_lambda(const Rows& rows, const Answers& truth, const Recipe& recipe) {
  if (rows.rows() < 2 || rows.rows() > 4000) return 0.3 / static_cast<double>(rows.rows());
  show_status("choosing lambda");
  return lode::leave_one_out(rows, truth.values, recipe.kernel,
                             {0.1, 0.01, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7}, {.threads = recipe.threads})
      .best_lambda;
}

}  // namespace

AnyLearner fit_kernel(const Features& features, const Answers& truth, const Recipe& recipe) {
  const lode::ProgressCallback progress = iteration_status("training");
  const auto fit = [&](const auto& rows) {
    if (recipe.method == Method::kernel_perceptron) {
      return as_learner(lode::fit_kernel_perceptron(rows, truth.labels, recipe.kernel,
                                                    {.averaged = true,
                                                     .class_weights = recipe.class_weights,
                                                     .seed = recipe.seed,
                                                     .threads = recipe.threads,
                                                     .progress = progress}));
    }
    if (recipe.method == Method::kernel_ridge) {
      const double lambda = recipe.lambda ? *recipe.lambda : best_lambda(rows, truth, recipe);
      return as_learner(lode::fit_kernel_ridge(rows, truth.values, recipe.kernel,
                                               {.lambda = lambda, .threads = recipe.threads}));
    }
    if (recipe.regression) {
      return as_learner(lode::fit_svm_regression(rows, truth.values, recipe.kernel,
                                                 {.c = recipe.c,
                                                  .epsilon = recipe.epsilon,
                                                  .threads = recipe.threads,
                                                  .progress = progress}));
    }
    return as_learner(lode::fit_svm(rows, truth.labels, recipe.kernel,
                                    {.c = recipe.c.value_or(1),
                                     .probabilities = recipe.probabilities,
                                     .class_weights = recipe.class_weights,
                                     .seed = recipe.seed,
                                     .threads = recipe.threads,
                                     .progress = progress}));
  };
  return std::visit(fit, features);
}

AnyLearner load_kernel(const lode::SavedType& type, std::istream& in) {
  return load_one_of<lode::Svm<std::string, float>, lode::KernelClassifier<std::string, float>,
                     lode::KernelRegressor<float>, lode::KernelRegressor<double>>(type, in);
}

}  // namespace programs
