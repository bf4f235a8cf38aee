// A Bayesian network: each variable has a distribution for each joint state of its parents.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/save.hpp>
#include <lode/graphical/detail/distributions.hpp>
#include <lode/graphical/discrete_model.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct BayesNode {
  std::string name = {};
  std::vector<std::string> states = {};
  NamesOrNumbers parents = {};
  /// Rows end to end, each a distribution over the states. There is a row for each joint state of
  /// the parents, with the last parent changing fastest.
  Numbers table = {};
};

/// A row for each case and a column for each variable, holding states by number. -1 is missing.
struct Cases {
  Variables variables = {};
  Matrix<int> states = {};
};

namespace detail {

inline void check_cases(const Cases& cases) {
  if (cases.states.size() == 0 || std::cmp_not_equal(cases.states.cols(), cases.variables.size())) {
    fail("the cases are ", cases.states.rows(), " x ", cases.states.cols(),
         "; expected at least one row, and a column for each of the ", cases.variables.size(),
         " variables");
  }
  const int* state = cases.states.data();
  for (Eigen::Index i = 0; i < cases.states.rows(); ++i) {
    for (Node v = 0; v < cases.variables.size(); ++v, ++state) {
      if (*state >= -1 && std::cmp_less(*state, cases.variables.sizes()[v])) continue;
      checked(concat("in case ", i, ", the state of ", excerpt(cases.variables.name(v))), *state,
              -1, Integer(cases.variables.sizes()[v] - 1));
    }
  }
}

/// As in: the row for ("yes", "no") of "wet".
inline std::string describe_row(const Variables& variables, std::span<const Node> family,
                                std::size_t row) {
  std::string states;
  for (std::size_t i = family.size() - 1; i > 0; row /= variables.sizes()[family[--i]]) {
    const std::string own =
        variables.state_name(family[i - 1], row % variables.sizes()[family[i - 1]]);
    states = concat(i > 1 ? ", " : "", excerpt(own), states);
  }
  return concat(states.empty() ? "the table" : concat("the row for (", states, ')'), " of ",
                excerpt(variables.name(family.back())));
}

}  // namespace detail

class BayesNet : public DiscreteModel {
 public:
  BayesNet() : DiscreteModel({.directed = true}) {}
  BayesNet(std::initializer_list<BayesNode> nodes) : BayesNet(std::vector(nodes)) {}

  /// The nodes come in any order. Rows that sum to within 0.02 of 1 are scaled to 1.
  explicit BayesNet(const std::vector<BayesNode>& nodes)
      : DiscreteModel(tables_of(nodes)), children_(nodes.size()) {
    for (Node child = 0; child < nodes.size(); ++child) {
      for (const Node parent : parents(child)) children_[parent].push_back(child);
    }
  }

  [[nodiscard]] std::span<const Node> parents(const NameOrNumber& variable) const {
    const std::span<const Node> family = factor_variables(variables().index(variable));
    return family.first(family.size() - 1);
  }
  [[nodiscard]] std::span<const Node> children(const NameOrNumber& variable) const {
    return children_[variables().index(variable)];
  }
  /// Every variable, after its parents.
  [[nodiscard]] const std::vector<Node>& topological_order() const { return tables()->order; }

  [[nodiscard]] BayesNode node(const NameOrNumber& variable) const {
    auto [name, states] = variables()[variable];
    return {std::move(name), std::move(states), parents(variable),
            factor_values(variables().index(variable))};
  }

  /// One entry of a table. `given` has the state of each parent, in any order.
  [[nodiscard]] double probability(const NameOrNumber& variable, const NameOrNumber& state,
                                   const Evidence& given = {}) const {
    std::vector<int> states(variable_count(), -1);
    for (const Finding& finding : given) {
      if (!finding.state) continue;
      states[variables().index(finding.variable)] =
          static_cast<int>(variables().state_index(finding.variable, *finding.state));
    }
    if (given.size() != parents(variable).size() ||
        std::ranges::any_of(parents(variable), [&](Node parent) { return states[parent] < 0; })) {
      detail::fail(detail::excerpt(variables().name(variable)), " has ", parents(variable).size(),
                   " parents; expected a state for each of those and no other");
    }
    const Node own = variables().index(variable);
    states[own] = static_cast<int>(variables().state_index(own, state));
    return at(own).values[detail::entry_at(at(own).scope, states.data(), variables().sizes())];
  }

  [[nodiscard]] std::size_t parameter_count() const {
    std::size_t count = 0;
    for (Node v = 0; v < variable_count(); ++v) {
      count += at(v).values.size() - at(v).values.size() / variables().sizes()[v];
    }
    return count;
  }

  [[nodiscard]] Cases sample(Integer count, Seed seed = 0) const {
    const std::size_t rows = detail::checked("count", count, 0);
    detail::require_memory("the sample", 4 * static_cast<double>(rows * variable_count()));
    Cases drawn{variables(),
                Matrix<int>::Constant(count, detail::signed_size(variable_count()), -1)};
    Random random(seed);
    for (std::size_t i = 0; i < rows; ++i) {
      detail::draw_forward(*tables(), detail::row_of(drawn.states, i), random);
    }
    return drawn;
  }

  static SavedType saved_type() { return {.kind = "bayes-net"}; }

  void write(ByteWriter& out) const {
    variables().write(out);
    for (Node v = 0; v < variable_count(); ++v) {
      out.put_counted(parents(v));
      out.put_counted(factor_values(v));
    }
  }

  static BayesNet read(ByteReader& in, std::uint16_t /*version*/) {
    const Variables variables = Variables::read(in);
    std::vector<BayesNode> nodes(variables.size());
    for (Node v = 0; v < nodes.size(); ++v) {
      nodes[v] = {variables.name(v), variables[v].states, in.get_counted<Node>(),
                  in.get_counted<double>()};
    }
    return BayesNet(nodes);
  }

 private:
  static detail::ModelTables tables_of(const std::vector<BayesNode>& nodes) {
    std::vector<Variable> named;
    named.reserve(nodes.size());
    for (const BayesNode& node : nodes) named.push_back({node.name, node.states});
    detail::ModelTables tables{named, {}, true};
    for (Node v = 0; v < nodes.size(); ++v) {
      const std::string shown = detail::excerpt(nodes[v].name);
      NamesOrNumbers family = nodes[v].parents;
      family.emplace_back(v);
      detail::FactorTable table = detail::checked_table(
          detail::naming_source({"the family of " + shown},
                                [&] { return tables.variables.indices(family); }),
          nodes[v].table, tables.variables.sizes(), [&] { return "the table of " + shown; });
      const std::size_t size = nodes[v].states.size();
      for (std::size_t row = 0; row < table.values.size() / size; ++row) {
        detail::make_distribution({&table.values[row * size], size}, [&] {
          return detail::describe_row(tables.variables, table.scope, row);
        });
      }
      tables.factors.push_back(std::move(table));
    }
    tables.order = parents_first(tables);
    return tables;
  }

  /// By a depth-first search up the arrows.
  static std::vector<Node> parents_first(const detail::ModelTables& tables) {
    enum class Visit : std::uint8_t { not_yet, under_way, done };
    std::vector visits(tables.factors.size(), Visit::not_yet);
    std::vector<Node> order;
    std::vector<std::pair<Node, std::size_t>> path;
    const auto enter = [&](Node v) {
      if (visits[v] == Visit::under_way) {
        detail::fail(detail::excerpt(tables.variables.name(v)),
                     " is its own ancestor; expected a network with no cycle");
      }
      if (visits[v] == Visit::done) return;
      visits[v] = Visit::under_way;
      path.emplace_back(v, 0);
    };
    for (Node first = 0; first < visits.size(); ++first) {
      for (enter(first); !path.empty();) {
        const Node v = path.back().first;
        const Node next = tables.factors[v].scope[path.back().second++];
        if (next != v) {
          enter(next);
          continue;
        }
        visits[v] = Visit::done;
        order.push_back(v);
        path.pop_back();
      }
    }
    return order;
  }

  std::vector<std::vector<Node>> children_;
};

}  // namespace lode::inline LODE_ISA
