// Exact inference for many queries on one model.
//
// It looks harder for an elimination order than a single query would, once. Evidence then takes its
// variables out of every table, so that a query with more evidence costs less.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graphical/detail/exact_inference.hpp>

#include <vector>

namespace lode::inline LODE_ISA {

struct JunctionTreeOptions {
  double max_entries = InferenceOptions{}.max_entries;
  Seed seed = 0;
  Integer threads = 0;
};

/// The queries are those of inference.hpp, and several threads may ask at once.
class JunctionTree {
 public:
  explicit JunctionTree(DiscreteModel model, const JunctionTreeOptions& options = {})
      : model_(std::move(model)),
        options_{
            .max_entries = options.max_entries, .seed = options.seed, .threads = options.threads} {
    constexpr double queries_expected = 30;
    const detail::Conditioned whole = detail::conditioned(*model_.tables(), {});
    order_ = detail::checked_order(whole, {}, queries_expected, options_);
    entries_ = detail::checked_tree(whole, &order_, {}, options_).entries;
  }

  /// Of all its tables, with no evidence. A query takes time in proportion.
  [[nodiscard]] double entries() const { return entries_; }
  /// Variables with only one state are left out.
  [[nodiscard]] const std::vector<Node>& elimination_order() const { return order_; }

  [[nodiscard]] Marginals marginals(const Evidence& evidence = {}) const {
    return engine().marginals(evidence);
  }
  [[nodiscard]] JointDistribution joint_distribution(const NamesOrNumbers& variables,
                                                     const Evidence& evidence = {}) const {
    return engine().joint(variables, evidence);
  }
  [[nodiscard]] double log_evidence(const Evidence& evidence = {}) const {
    return engine().log_evidence(evidence);
  }
  [[nodiscard]] Assignment most_probable_assignment(const Evidence& evidence = {}) const {
    return engine().most_probable(evidence);
  }
  [[nodiscard]] Assignment marginal_map(const NamesOrNumbers& variables,
                                        const Evidence& evidence = {}) const {
    return engine().marginal_map(variables, evidence);
  }

 private:
  [[nodiscard]] detail::ExactInference engine() const { return {model_, &order_, options_}; }

  DiscreteModel model_;
  InferenceOptions options_;
  std::vector<Node> order_;
  double entries_ = 0;
};

}  // namespace lode::inline LODE_ISA
