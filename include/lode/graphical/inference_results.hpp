// The options of inference in discrete models, and what it returns.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/graphical/discrete_model.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

/// Loopy belief propagation and Gibbs sampling are approximate.
enum class Inference : std::uint8_t { exact, loopy, gibbs };

struct InferenceOptions {
  Inference method = Inference::exact;
  double max_entries = 2e9;       ///< Exact: the most table entries to go through.
  double damping = 0.3;           ///< Loopy: the share of its old value that a message keeps.
  Integer max_iterations = 1000;  ///< Loopy: sweeps. Gibbs: rounds of 100 sweeps of each chain.
  /// Loopy: on the change of any message, by default 1e-8. Gibbs: on the standard error of any
  /// probability, by default 0.002.
  std::optional<double> tolerance = {};
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

/// What every answer says of itself.
struct InferenceResult {
  [[nodiscard]] const Variables& variables() const { return model->variables; }

  std::shared_ptr<const detail::ModelTables> model = std::make_shared<const detail::ModelTables>();
  bool approximate = false;
  Convergence convergence = {.converged = true, .reason = StopReason::tolerance};
};

/// The distribution of each variable, given the evidence.
struct Marginals : InferenceResult {
  [[nodiscard]] const std::vector<double>& operator[](const NameOrNumber& variable) const {
    return distributions[variables().index(variable)];
  }
  [[nodiscard]] double probability(const NameOrNumber& variable, const NameOrNumber& state) const {
    return (*this)[variable][variables().state_index(variable, state)];
  }

  std::vector<std::vector<double>> distributions = {};
  /// Loopy propagation gives Bethe's estimate, and Gibbs sampling none.
  std::optional<double> log_evidence = {};
};

/// A state for some variables, or for all.
struct Assignment : InferenceResult {
  [[nodiscard]] int state(const NameOrNumber& variable) const {
    const int own = states[variables().index(variable)];
    if (own < 0) detail::fail(detail::excerpt(variables().name(variable)), " was not asked for");
    return own;
  }
  [[nodiscard]] std::string state_name(const NameOrNumber& variable) const {
    return variables().state_name(variable, state(variable));
  }

  std::vector<int> states = {};  ///< Of each variable of the model, or -1.
  /// Of these states and the evidence together. In a network, this is their probability.
  double log_weight = 0;
};

/// The distribution of a few variables together, given the evidence.
struct JointDistribution : InferenceResult {
  /// Of a state of each, in the order in which they were asked for.
  [[nodiscard]] double probability(const NamesOrNumbers& states) const {
    if (states.size() != scope.size()) {
      detail::fail("there are ", states.size(), " states; expected ", scope.size());
    }
    std::size_t entry = 0;
    for (std::size_t i = 0; i < scope.size(); ++i) {
      entry = entry * variables().sizes()[scope[i]] + variables().state_index(scope[i], states[i]);
    }
    return probabilities[entry];
  }

  std::vector<Node> scope = {};
  std::vector<double> probabilities = {};  ///< With the last variable changing fastest.
  double log_evidence = 0;
};

namespace detail {

/// What an approximate method finds. Only the entries of free variables mean anything.
struct Approximation {
  std::vector<std::vector<double>> distributions = {};
  std::vector<int> best_states = {};
  std::optional<double> log_total = {};
  Convergence convergence = {};
};

struct IterationOptions {
  Integer max_iterations;
  double tolerance;
  ProgressCallback progress;
};

}  // namespace detail
}  // namespace lode::inline LODE_ISA
