#include "learn/train_options.hpp"

#include <lode/core/name_table.hpp>
#include <lode/io/detail/numbers.hpp>

#include <cmath>
#include <limits>

namespace programs {
namespace {

using lode::detail::fail;

bool looks_like_values(const std::vector<std::string>& labels) {
  lode::detail::NameTable distinct;
  for (const std::string& label : labels) {
    if (distinct.find(label)) continue;
    const auto value = lode::detail::parse_standard(label);
    if (!value) return false;
    if (*value != std::floor(*value)) return true;
    distinct.number_of(label);
  }
  return distinct.size() > 30 || (distinct.size() > 5 && 2 * distinct.size() > labels.size());
}

Method usual_method(const Dataset& data, bool regression, bool probabilities) {
  const bool wide = !data.texts.empty() || data.sparse.cols() > 2000;
  if (!wide && data.rows <= 50'000 && data.numbers.size() <= 10'000'000) return Method::svm;
  if (!wide) return Method::mlp;
  if (regression) return Method::ridge;
  return probabilities ? Method::logistic : Method::linear_svm;
}

lode::Integer whole(const std::string& name, double value) {
  if (value != std::floor(value) || value < 0) {
    fail(name, " is ", value, "; expected a whole number");
  }
  return lode::detail::to_integer(value);
}

/// Hands out the settings that were given, and remembers those that nobody asked for.
class Given {
 public:
  explicit Given(const TrainOptions& options) : unused_(options.settings) {
    std::erase_if(unused_, [](const auto& entry) { return std::isnan(entry.second); });
    if (options.kernel >= 0) unused_["--kernel"] = options.kernel;
    if (options.activation >= 0) unused_["--activation"] = options.activation;
    if (!options.hidden.empty()) unused_["--hidden"] = 1;
    if (options.sgd) unused_["--sgd"] = 1;
    if (options.balanced) unused_["--balanced"] = 1;
    if (options.probabilities) unused_["--probabilities"] = 1;
  }

  std::optional<double> operator()(const std::string& flag) {
    const auto entry = unused_.extract(flag);
    return entry ? std::optional(entry.mapped()) : std::nullopt;
  }

  void require_all_used(Method method) const {
    if (!unused_.empty()) {
      fail("the model ", method_names.at(static_cast<std::size_t>(method)), " has no use for ",
           unused_.begin()->first, " here");
    }
  }

 private:
  std::map<std::string, double> unused_;
};

lode::StandardKernel kernel_from(Given& given) {
  using Kind = lode::StandardKernel::Kind;
  const auto kind =
      static_cast<Kind>(given("--kernel").value_or(static_cast<double>(Kind::gaussian)));
  if (kind == Kind::linear) return lode::LinearKernel{};
  const double gamma = given("--gamma").value_or(0);
  if (kind == Kind::gaussian) return lode::GaussianKernel{gamma};
  if (kind == Kind::laplacian) return lode::LaplacianKernel{gamma};
  return lode::PolynomialKernel{whole("--degree", given("--degree").value_or(3)), gamma};
}

lode::MlpOptions network_from(Given& given, const TrainOptions& options) {
  lode::MlpOptions network;
  if (given("--hidden")) network.hidden.clear();
  for (const double width : options.hidden) network.hidden.push_back(whole("--hidden", width));
  network.epochs = whole("--epochs", given("--epochs").value_or(0));
  network.batch_size = whole("--batch-size", given("--batch-size").value_or(128));
  network.activation = static_cast<lode::Activation>(given("--activation").value_or(0));
  network.standardize = false;
  network.optimizer = given("--sgd") ? lode::Optimizer::sgd : lode::Optimizer::adam;
  network.learning_rate = given("--learning-rate").value_or(0);
  network.weight_decay = given("--weight-decay").value_or(0);
  network.dropout = given("--dropout").value_or(0);
  network.validation_share = given("--early-stopping").value_or(0);
  return network;
}

}  // namespace

void TrainOptions::add_to(Command& command) {
  command.inputs("file", 0, 1,
                 "A table, a LIBSVM or IDX file, or lines of a label, a tab and a text");
  command.output("--save", save, "Write the model, for predict and evaluate");
  command.choice("--model", method, {method_names.begin(), method_names.end()},
                 "Default: svm; linear for text; mlp for large data");
  command.choice("--task", task, {"classify", "regress"},
                 "Default: regress if labels have fractions, or over 30 numeric values");
  command.optional("--holdout", &holdout,
                   "Keep this share of the rows from training, and measure on them");
  command.optional("--folds", &folds, "Also cross-validate");
  command.output("--plot", plot,
                 "Draw the decision boundary, or a regression's predictions, as SVG");
  command.output("--curve", curve,
                 "Draw the learning curve as SVG: by epoch for mlp, and otherwise by rows");
  const auto setting = [&](const std::string& flag, const std::string& help) {
    command.optional(flag, &(settings[flag] = std::numeric_limits<double>::quiet_NaN()), help);
  };
  setting("-C", "svm, linear-svm, logistic: higher fits the rows more closely (1)");
  setting("--lambda", "ridge, kernel-ridge: higher is smoother");
  setting("--epsilon", "svm regression: errors that cost nothing");
  command.choice("--kernel", kernel, {"linear", "polynomial", "gaussian", "laplacian"},
                 "Default: gaussian");
  setting("--gamma", "The kernel's scale, on the scaled features");
  setting("--degree", "Of a polynomial kernel (3)");
  command.numbers("--hidden", hidden, "mlp: the widths of the hidden layers (128)");
  command.choice("--activation", activation, {"relu", "tanh", "logistic"}, "mlp: relu by default");
  setting("--epochs", "mlp: passes over the rows");
  setting("--batch-size", "mlp (128)");
  setting("--learning-rate", "mlp (0.001, or 0.01 with --sgd)");
  setting("--weight-decay", "mlp (0)");
  setting("--dropout", "mlp: the share of hidden units to silence (0)");
  setting("--early-stopping", "mlp: the share of rows by which to choose the best epoch");
  command.flag("--sgd", sgd, "mlp: use momentum in place of Adam");
  command.flag("--balanced", balanced, "Give every class the same total weight");
  command.flag("--probabilities", probabilities, "Make the model able to give probabilities");
  command.flag("--no-scale", unscaled, "Leave numbers as they are");
  command.option("--ngrams", &ngrams, "Text: runs of up to this many words are features");
  command.optional("--hashing-bits", &hashing_bits,
                   "Text: hash words to 2^bits features, and keep no vocabulary");
  DataOptions::add_to(command, Purpose::train);
}

Recipe TrainOptions::recipe_for(const Dataset& data) const {
  using enum Method;
  const bool only_values = method == ridge || method == kernel_ridge;
  const bool only_classes = method == perceptron || method == linear_svm || method == logistic ||
                            method == kernel_perceptron;
  Recipe recipe;
  recipe.regression =
      task == Task::detect ? only_values || looks_like_values(data.labels) : task == Task::regress;
  if (recipe.regression ? only_classes : only_values) {
    fail("the model ", method_names.at(static_cast<std::size_t>(method)), " is for ",
         only_classes ? "classes, and the labels are values" : "values", "; see --task");
  }
  recipe.method = method == choose ? usual_method(data, recipe.regression, probabilities) : method;
  recipe.seed = seed;
  recipe.threads = threads;
  const auto is = [&](auto... methods) { return ((recipe.method == methods) || ...); };
  Given given(*this);
  if (is(linear_svm, logistic, svm)) recipe.c = given("-C");
  if (is(ridge, kernel_ridge)) recipe.lambda = given("--lambda");
  if (is(svm) && recipe.regression) recipe.epsilon = given("--epsilon");
  if (is(kernel_perceptron, svm, kernel_ridge)) recipe.kernel = kernel_from(given);
  if (is(mlp)) recipe.network = network_from(given, *this);
  if (!recipe.regression && given("--balanced")) {
    recipe.class_weights = lode::ClassWeights::balanced();
  }
  if (!recipe.regression && is(logistic, svm, mlp)) {
    recipe.probabilities = given("--probabilities").has_value();
  }
  given.require_all_used(recipe.method);
  return recipe;
}

}  // namespace programs
