// Every kind of model behind one interface, so that each family compiles once.
#pragma once

#include <lode/learn/mlp_model.hpp>
#include <lode/linalg/kernels.hpp>

#include "learn/encoder.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace programs {

enum class Method : std::uint8_t {
  perceptron,
  linear_svm,
  logistic,
  ridge,
  kernel_perceptron,
  svm,
  kernel_ridge,
  mlp,
  choose
};

struct Recipe {
  Method method = Method::choose;
  bool regression = false;
  std::optional<double> c;
  std::optional<double> lambda;
  std::optional<double> epsilon;
  lode::StandardKernel kernel;
  bool probabilities = false;
  lode::ClassWeights class_weights;
  lode::MlpOptions network;
  std::uint64_t seed = 0;
  std::int64_t threads = 0;
};

/// A classifier fills in the labels, and a regressor the values.
struct Answers {
  std::vector<std::string> labels;
  std::vector<double> values;
};

class Learner {
 public:
  Learner() = default;
  Learner(const Learner&) = delete;
  Learner& operator=(const Learner&) = delete;
  virtual ~Learner() = default;

  [[nodiscard]] virtual lode::Matrix<double> scores(const Features& features,
                                                    lode::Integer threads) const = 0;
  /// Empty if the model has none.
  [[nodiscard]] virtual lode::Matrix<double> probabilities(const Features& features,
                                                           lode::Integer threads) const = 0;
  virtual void save(std::ostream& out) const = 0;

  [[nodiscard]] Answers answers(const lode::Matrix<double>& scores) const;

  lode::FitReport report;
  std::vector<std::string> classes;  ///< None for a regression.
  std::size_t support = 0;
  std::vector<double> losses;
  std::vector<double> validation_losses;
};

using AnyLearner = std::unique_ptr<Learner>;

AnyLearner fit_linear(const Features& features, const Answers& truth, const Recipe& recipe);
AnyLearner fit_kernel(const Features& features, const Answers& truth, const Recipe& recipe);
AnyLearner fit_network(const Features& features, const Answers& truth, const Recipe& recipe);

/// Each gives nothing unless the saved model is of its family.
AnyLearner load_linear(const lode::SavedType& type, std::istream& in);
AnyLearner load_kernel(const lode::SavedType& type, std::istream& in);
AnyLearner load_network(const lode::SavedType& type, std::istream& in);

}  // namespace programs
