// Queries on a Bayesian network or a factor graph.
//
// Exact answers come from variable elimination and the junction tree of its order. Their cost is
// the total size of that tree's tables, which grows exponentially with the model's treewidth and is
// known before any is made. Evidence of probability zero is an Error, except to `log_evidence`.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graphical/detail/exact_inference.hpp>
#include <lode/graphical/detail/gibbs.hpp>
#include <lode/graphical/detail/loopy.hpp>

#include <string_view>
#include <utility>

namespace lode::inline LODE_ISA {
namespace detail {

inline Approximation approximate(const DiscreteModel& model, const Conditioned& given,
                                 const InferenceOptions& options, bool maximizes) {
  checked("method", static_cast<int>(options.method), 1, 2);
  checked("max_iterations", options.max_iterations, 1);
  if (is_log_of_zero(given.log_scale)) fail_on_zero_probability();
  const bool loopy = options.method == Inference::loopy;
  const IterationOptions limits{options.max_iterations,
                                options.tolerance.value_or(loopy ? 1e-8 : 2e-3), options.progress};
  if (!loopy) {
    return GibbsChains(*model.tables(), given, options.seed, options.threads)
        .run(IterationMonitor(limits));
  }
  if (checked_probability("damping", options.damping) == 1) fail("damping is 1; expected less");
  return LoopyPropagation(given, options.damping, maximizes).run(IterationMonitor(limits));
}

inline void require_exact(std::string_view query, const InferenceOptions& options) {
  if (options.method != Inference::exact) fail(query, " has no approximate method; expected exact");
}

}  // namespace detail

/// The distribution of every variable, from one pass each way.
inline Marginals marginals(const DiscreteModel& model, const Evidence& evidence = {},
                           const InferenceOptions& options = {}) {
  using namespace detail;
  if (options.method == Inference::exact) {
    return ExactInference(model, nullptr, options).marginals(evidence);
  }
  const Conditioned given = conditioned(*model.tables(), evidence);
  Approximation found = approximate(model, given, options, /*maximizes=*/false);
  Marginals all = to_marginals({model.tables(), true, found.convergence}, given,
                               std::move(found.distributions));
  all.log_evidence = found.log_total;
  return all;
}

inline JointDistribution joint_distribution(const DiscreteModel& model,
                                            const NamesOrNumbers& variables,
                                            const Evidence& evidence = {},
                                            const InferenceOptions& options = {}) {
  detail::require_exact("a joint distribution", options);
  return detail::ExactInference(model, nullptr, options).joint(variables, evidence);
}

/// The logarithm of the total weight of the joint states that agree with the evidence. In a network
/// this is the evidence's probability, and in a factor graph it is the partition function Z.
inline double log_evidence(const DiscreteModel& model, const Evidence& evidence = {},
                           const InferenceOptions& options = {}) {
  detail::require_exact("log_evidence", options);
  return detail::ExactInference(model, nullptr, options).log_evidence(evidence);
}

/// The likeliest joint state of all the variables. An approximate method's may even be impossible,
/// and its `log_weight` is then minus infinity.
inline Assignment most_probable_assignment(const DiscreteModel& model,
                                           const Evidence& evidence = {},
                                           const InferenceOptions& options = {}) {
  using namespace detail;
  if (options.method == Inference::exact) {
    return ExactInference(model, nullptr, options).most_probable(evidence);
  }
  const Conditioned given = conditioned(*model.tables(), evidence);
  Approximation found = approximate(model, given, options, /*maximizes=*/true);
  double total = given.log_scale;
  for (const FactorTable& factor : given.factors) {
    total +=
        log_or_floor(factor.values[entry_at(factor.scope, found.best_states.data(), given.sizes)]);
  }
  return {
      {model.tables(), true, found.convergence}, std::move(found.best_states), shown_log(total)};
}

/// The likeliest joint state of some variables, with the others summed out. It need not be a part
/// of the most probable assignment.
inline Assignment marginal_map(const DiscreteModel& model, const NamesOrNumbers& variables,
                               const Evidence& evidence = {},
                               const InferenceOptions& options = {}) {
  detail::require_exact("marginal MAP", options);
  return detail::ExactInference(model, nullptr, options).marginal_map(variables, evidence);
}

}  // namespace lode::inline LODE_ISA
