// What Bayesian networks and factor graphs both are: a product of tables over discrete variables.
//
// A model never changes, and its copies share their tables.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graphical/detail/distributions.hpp>
#include <lode/graphical/detail/factor_table.hpp>
#include <lode/graphical/detail/log_space.hpp>
#include <lode/graphical/variables.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

namespace detail {

struct ModelTables {
  bool operator==(const ModelTables&) const = default;

  Variables variables = {};
  std::vector<FactorTable> factors = {};
  /// If so, factor i is the distribution of variable i, its last, given the others.
  bool directed = false;
  std::vector<Node> order = {};  ///< Then every variable, after its parents.
};

/// Draws each state of a network that is -1, given those of its parents.
inline void draw_forward(const ModelTables& model, int* states, Random& random) {
  const StateCounts sizes = model.variables.sizes();
  for (const Node v : model.order) {
    if (states[v] >= 0) continue;
    const FactorTable& table = model.factors[v];
    const double* const row = &table.values[entry_at(table.scope, states, sizes)];
    states[v] = static_cast<int>(draw_index({row, sizes[v]}, random));
  }
}

/// `name()` words the table for a message.
template <class Name>
FactorTable checked_table(Scope scope, std::span<const double> values, StateCounts sizes,
                          const Name& name) {
  if (static_cast<double>(values.size()) != joint_states(scope, sizes) ||
      values.size() > largest_count) {
    fail(name(), " has ", values.size(), " entries; expected ", joint_states(scope, sizes),
         ", one for each joint state, and fewer than 2^31");
  }
  for (const double value : values) {
    if (!is_finite(value) || value < 0) {
      fail(name(), " holds ", value, "; expected a finite number, 0 or more");
    }
  }
  return {std::move(scope), {values.begin(), values.end()}};
}

}  // namespace detail

class DiscreteModel {
 public:
  [[nodiscard]] const Variables& variables() const { return tables_->variables; }
  [[nodiscard]] std::size_t variable_count() const { return variables().size(); }
  [[nodiscard]] std::size_t factor_count() const { return tables_->factors.size(); }
  [[nodiscard]] std::span<const Node> factor_variables(Integer factor) const {
    return at(factor).scope;
  }
  /// The factor's last variable changes fastest.
  [[nodiscard]] std::span<const double> factor_values(Integer factor) const {
    return at(factor).values;
  }

  /// The logarithm of the product of the factors, given a state of every variable in order.
  [[nodiscard]] double log_weight(const NamesOrNumbers& states) const {
    if (states.size() != variable_count()) {
      detail::fail("there are ", states.size(), " states; expected ", variable_count());
    }
    std::vector<int> places(states.size());
    for (std::size_t v = 0; v < states.size(); ++v) {
      places[v] = static_cast<int>(variables().state_index(v, states[v]));
    }
    double total = 0;
    for (const detail::FactorTable& factor : tables_->factors) {
      total += detail::log_or_floor(
          factor.values[detail::entry_at(factor.scope, places.data(), variables().sizes())]);
    }
    return detail::shown_log(total);
  }

  bool operator==(const DiscreteModel& other) const { return *tables_ == *other.tables_; }

  /// For lode's own algorithms.
  [[nodiscard]] const std::shared_ptr<const detail::ModelTables>& tables() const { return tables_; }

 protected:
  explicit DiscreteModel(detail::ModelTables tables)
      : tables_(std::make_shared<const detail::ModelTables>(std::move(tables))) {}

  [[nodiscard]] const detail::FactorTable& at(Integer factor) const {
    return tables_->factors[detail::checked("factor", factor, 0, Integer(factor_count()) - 1)];
  }

 private:
  std::shared_ptr<const detail::ModelTables> tables_;
};

}  // namespace lode::inline LODE_ISA
