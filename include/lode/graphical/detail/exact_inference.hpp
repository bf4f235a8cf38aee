// Answers each kind of query on a bucket tree, and refuses one that would be too large.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graphical/detail/elimination_order.hpp>
#include <lode/graphical/detail/propagation.hpp>
#include <lode/graphical/inference_results.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

inline void require_narrow(double entries, bool known, const InferenceOptions& options) {
  if (known && entries <= options.max_entries) return;
  const auto rounded = [](double value) {
    std::array<char, 32> digits{};
    return std::string(
        digits.data(),
        std::to_chars(digits.begin(), digits.end(), value, std::chars_format::general, 2).ptr);
  };
  fail("exact inference needs ", known ? "" : "more than ", rounded(entries),
       " table entries, and max_entries is ", rounded(options.max_entries),
       "; ask about fewer variables, give more evidence, or use the approximate method loopy or "
       "gibbs");
}

inline Scope checked_order(const Conditioned& model, const Scope& kept, double uses,
                           const InferenceOptions& options) {
  require_narrow(joint_states(kept, model.sizes), /*known=*/true, options);
  EliminationOrder order = find_elimination_order(
      model, kept, uses, checked_positive("max_entries", options.max_entries), options.seed);
  if (!order.complete) require_narrow(order.entries, /*known=*/false, options);
  return std::move(order.variables);
}

/// From the caller's order, if there is one and it serves.
inline BucketTree checked_tree(const Conditioned& model, const Scope* order, const Scope& kept,
                               const InferenceOptions& options) {
  BucketTree tree(model, order != nullptr ? *order : checked_order(model, kept, 1, options), kept);
  if (order != nullptr && !kept.empty() && tree.entries > std::min(options.max_entries, 1e6)) {
    tree = BucketTree(model, checked_order(model, kept, 1, options), kept);
  }
  require_narrow(tree.entries, /*known=*/true, options);
  require_memory("exact inference",
                 16 * tree.message_entries + 24 * joint_states(kept, model.sizes));
  return tree;
}

/// Fills in the variables that have a state.
inline Marginals to_marginals(InferenceResult result, const Conditioned& given,
                              std::vector<std::vector<double>> distributions) {
  for (Node v = 0; v < distributions.size(); ++v) {
    if (given.is_free(v)) continue;
    distributions[v].assign(given.sizes[v], 0);
    distributions[v][static_cast<std::size_t>(given.states[v])] = 1;
  }
  return {std::move(result), std::move(distributions)};
}

class ExactInference {
 public:
  /// All three must outlive this. `order` may be null.
  ExactInference(const DiscreteModel& model, const Scope* order, const InferenceOptions& options)
      : result_{model.tables()}, order_(order), options_(&options) {}

  [[nodiscard]] Marginals marginals(const Evidence& evidence) const {
    const Conditioned given = possible(evidence, nullptr);
    std::vector<FactorTable> wanted;
    for (Node v = 0; v < given.sizes.size(); ++v) {
      if (given.is_free(v)) wanted.push_back({{v}});
    }
    const double log_total = calibrate(given, tree_for(given), wanted, options_->threads);
    if (is_log_of_zero(log_total)) fail_on_zero_probability();
    std::vector<std::vector<double>> distributions(given.sizes.size());
    for (const FactorTable& table : wanted) {
      distributions[table.scope[0]].assign(table.values.begin(), table.values.end());
    }
    Marginals all = to_marginals(result_, given, std::move(distributions));
    all.log_evidence = log_total;
    return all;
  }

  [[nodiscard]] double log_evidence(const Evidence& evidence) const {
    const Scope none;
    const Conditioned given = conditioned(*result_.model, evidence, &none);
    std::vector<FactorTable> wanted;
    return shown_log(is_log_of_zero(given.log_scale)
                         ? log_of_zero
                         : calibrate(given, tree_for(given), wanted, options_->threads));
  }

  [[nodiscard]] JointDistribution joint(const NamesOrNumbers& variables,
                                        const Evidence& evidence) const {
    JointDistribution joint{result_, result_.variables().indices(variables)};
    const Conditioned given = possible(evidence, &joint.scope);
    require_narrow(joint_states(joint.scope, given.sizes), /*known=*/true, *options_);
    checked("the number of joint states", to_integer(joint_states(joint.scope, given.sizes)), 1);
    Scope kept = joint.scope;
    std::erase_if(kept, [&](Node v) { return !given.is_free(v); });
    const BucketTree tree = tree_for(given, kept);
    FactorTable table;
    propagate_sums(given, tree, options_->threads, [&](auto propagation) {
      if (!propagation.collect(/*keep=*/false)) return false;
      if (is_log_of_zero(propagation.log_total())) fail_on_zero_probability();
      table = propagation.take_kept();
      joint.log_evidence = propagation.log_total();
      return true;
    });
    Buffer<std::uint32_t> offsets;
    append_offsets(kept, joint.scope, given.sizes, offsets);
    joint.probabilities.resize(entry_count(joint.scope, given.sizes));
    const std::size_t first = entry_at(joint.scope, given.states.data(), given.sizes);
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      joint.probabilities[first + offsets[i]] = table.values[i];
    }
    return joint;
  }

  [[nodiscard]] Assignment most_probable(const Evidence& evidence) const {
    const Conditioned given = possible(evidence, nullptr);
    const BucketTree tree = tree_for(given);
    Propagation<MaxSum> propagation(given, tree, options_->threads);
    propagation.collect(/*keep=*/true);
    if (is_log_of_zero(propagation.log_total())) fail_on_zero_probability();
    Assignment best{result_, given.states, propagation.log_total()};
    const std::vector<int> by_rank = propagation.trace_back();
    for (std::size_t rank = 0; rank < by_rank.size(); ++rank) {
      best.states[tree.variables[rank]] = by_rank[rank];
    }
    return best;
  }

  [[nodiscard]] Assignment marginal_map(const NamesOrNumbers& variables,
                                        const Evidence& evidence) const {
    const JointDistribution all = joint(variables, evidence);
    const auto top = std::ranges::max_element(all.probabilities);
    Assignment best{result_, std::vector(all.variables().size(), -1),
                    all.log_evidence + std::log(*top)};
    write_states(all.scope, static_cast<std::size_t>(top - all.probabilities.begin()),
                 all.variables().sizes(), best.states.data());
    return best;
  }

 private:
  Conditioned possible(const Evidence& evidence, const Scope* wanted) const {
    Conditioned given = conditioned(*result_.model, evidence, wanted);
    if (is_log_of_zero(given.log_scale)) fail_on_zero_probability();
    return given;
  }

  [[nodiscard]] BucketTree tree_for(const Conditioned& given, const Scope& kept = {}) const {
    return checked_tree(given, order_, kept, *options_);
  }

  InferenceResult result_;
  const Scope* order_;
  const InferenceOptions* options_;
};

}  // namespace lode::inline LODE_ISA::detail
