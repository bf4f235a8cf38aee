// The command line of `train`, and the recipe that it gives for some data.
#pragma once

#include "learn/learner.hpp"

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace programs {

inline constexpr std::array method_names{"perceptron",        "linear-svm", "logistic",     "ridge",
                                         "kernel-perceptron", "svm",        "kernel-ridge", "mlp"};

struct TrainOptions : DataOptions {
  enum class Task : std::uint8_t { classify, regress, detect };

  void add_to(Command& command);
  /// Refuses an option that the method has no use for.
  [[nodiscard]] Recipe recipe_for(const Dataset& data) const;

  Method method = Method::choose;
  Task task = Task::detect;
  std::map<std::string, double> settings;  ///< By flag. NaN unless given.
  std::vector<double> hidden;
  int kernel = -1;
  int activation = -1;
  bool sgd = false;
  bool balanced = false;
  bool probabilities = false;
  bool unscaled = false;
  std::int64_t ngrams = 1;
  std::int64_t hashing_bits = 0;
  double holdout = 0;
  std::int64_t folds = 0;
  std::string save;
  std::string plot;
  std::string curve;
};

}  // namespace programs
