#include <lode/learn/mlp.hpp>

#include "common/status.hpp"
#include "learn/learner_of.hpp"

namespace programs {

AnyLearner fit_network(const Features& features, const Answers& truth, const Recipe& recipe) {
  lode::Matrix<float> filled;
  if (const auto* sparse = std::get_if<lode::SparseRows<float>>(&features)) {
    if (sparse->cols() > 2000) {
      lode::detail::fail("an MLP takes sparse data of up to 2000 columns, and this has ",
                         sparse->cols());
    }
    lode::detail::require_memory("the features", 4 * static_cast<double>(sparse->size()));
    filled = *sparse;
  }
  const lode::Matrix<float>& rows = features.index() == 0 ? std::get<0>(features) : filled;
  lode::MlpOptions options = recipe.network;
  options.standardize = recipe.regression || features.index() == 1 || options.standardize;
  options.class_weights = recipe.class_weights;
  options.seed = recipe.seed;
  options.threads = recipe.threads;
  options.progress = iteration_status("training");
  return recipe.regression ? as_learner(lode::fit_mlp_regressor(rows, truth.values, options))
                           : as_learner(lode::fit_mlp_classifier(rows, truth.labels, options));
}

AnyLearner load_network(const lode::SavedType& type, std::istream& in) {
  return load_one_of<lode::MlpClassifier<std::string, float>, lode::MlpRegressor<float>>(type, in);
}

}  // namespace programs
