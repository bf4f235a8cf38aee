// A model with its evidence put in, which is what every method of inference starts from.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graphical/discrete_model.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

struct Conditioned {
  [[nodiscard]] bool is_free(Node variable) const { return states[variable] < 0; }

  /// Slices out the variables that have a state. What is then constant goes into `log_scale`.
  void add(const FactorTable& factor) {
    Scope free;
    free.reserve(factor.scope.size());
    std::ranges::copy_if(factor.scope, std::back_inserter(free),
                         [&](Node v) { return is_free(v); });
    const std::size_t first = entry_at(factor.scope, states.data(), sizes);
    if (free.empty()) {
      log_scale = std::max(log_scale + log_or_floor(factor.values[first]), log_of_zero);
    } else {
      factors.push_back(rearranged(factor, std::move(free), sizes, first));
    }
  }

  StateCounts sizes = {};
  std::vector<int> states = {};  ///< -1 for a free variable.
  std::vector<FactorTable> factors = {};
  double log_scale = 0;
};

[[noreturn]] inline void fail_on_zero_probability() {
  fail("the evidence has probability zero: every joint state that agrees with it has weight 0");
}

/// Marks the ancestors of the marked variables of a network.
inline void mark_ancestors(const ModelTables& model, std::vector<bool>& marked) {
  std::vector<Node> pending;
  for (Node v = 0; v < marked.size(); ++v) {
    if (marked[v]) pending.push_back(v);
  }
  while (!pending.empty()) {
    const Node child = pending.back();
    pending.pop_back();
    for (const Node parent : model.factors[child].scope) {
      if (!marked[parent]) pending.push_back(parent);
      marked[parent] = true;
    }
  }
}

/// If only some variables are `wanted`, a network leaves out those that have neither these nor any
/// evidence below them, since their tables sum to 1. They are given an arbitrary state.
inline Conditioned conditioned(const ModelTables& model, const Evidence& evidence,
                               const Scope* wanted = nullptr) {
  const Variables& variables = model.variables;
  Conditioned given{variables.sizes(), std::vector(variables.size(), -1)};
  const bool prunes = model.directed && wanted != nullptr;
  std::vector<bool> needed(variables.size(), !prunes);
  std::vector<FactorTable> soft;
  for (const Finding& finding : evidence) {
    const Node v = variables.index(finding.variable);
    needed[v] = true;
    if (finding.state) {
      const auto state = static_cast<int>(variables.state_index(v, *finding.state));
      if (!given.is_free(v) && given.states[v] != state) given.log_scale = log_of_zero;
      given.states[v] = state;
    } else {
      soft.push_back(checked_table({v}, finding.likelihoods, given.sizes, [&] {
        return "the evidence on " + excerpt(variables.name(v));
      }));
    }
  }
  if (prunes) {
    for (const Node v : *wanted) needed[v] = true;
    mark_ancestors(model, needed);
  }
  for (Node v = 0; v < variables.size(); ++v) {
    if (!needed[v] || given.sizes[v] == 1) given.states[v] = 0;
  }
  given.factors.reserve(model.factors.size() + soft.size());
  for (std::size_t f = 0; f < model.factors.size(); ++f) {
    if (!prunes || needed[f]) given.add(model.factors[f]);
  }
  for (const FactorTable& factor : soft) given.add(factor);
  return given;
}

}  // namespace lode::inline LODE_ISA::detail
