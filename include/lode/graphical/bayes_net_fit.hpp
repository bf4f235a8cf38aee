// Learns the tables of a Bayesian network from cases: by counting, and by EM where cells are
// missing at random. A variable that is never seen is allowed.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graphical/bayes_net.hpp>
#include <lode/graphical/detail/table_learning.hpp>

#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct Arrow {
  NameOrNumber parent;
  NameOrNumber child;
};

struct BayesNetOptions {
  double pseudocount = 0;  ///< Added to the count of every entry that is not fixed at 0.
  Integer max_iterations = 300;
  double tolerance = 1e-6;  ///< On the gain in log-likelihood for each case.
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

struct BayesNetFit {
  BayesNet network = {};
  std::vector<double> log_likelihoods = {};  ///< At the start, and after each iteration.
  double bic = 0;                            ///< Lower is better.
  Convergence convergence = {};
};

namespace detail {

inline BayesNetFit learn_tables(const BayesNet& start, const Matrix<int>& states,
                                const BayesNetOptions& options, bool guesses) {
  const IterationMonitor monitor(options);
  TableLearning problem(start, states, checked_non_negative("pseudocount", options.pseudocount));
  if (guesses) problem.guess_tables(Random(options.seed));
  EmResult result =
      run_em(problem, monitor, [&] { return expect_blocks(problem, options.threads); });
  const double bic =
      static_cast<double>(start.parameter_count()) * std::log(static_cast<double>(states.rows())) -
      2 * result.log_likelihoods.back();
  return {problem.network(), std::move(result.log_likelihoods), bic, result.convergence};
}

}  // namespace detail

/// Parents are in the order of their arrows. A row that no case reaches is uniform.
inline BayesNetFit fit_bayes_net(const Cases& cases, const std::vector<Arrow>& arrows,
                                 const BayesNetOptions& options = {}) {
  detail::check_cases(cases);
  const Variables& variables = cases.variables;
  std::vector<BayesNode> nodes(variables.size());
  for (const Arrow& arrow : arrows) {
    nodes[variables.index(arrow.child)].parents.push_back(arrow.parent);
  }
  for (Node v = 0; v < nodes.size(); ++v) {
    nodes[v].name = variables.name(v);
    nodes[v].states = variables[v].states;
    const auto size = static_cast<double>(variables.sizes()[v]);
    const double entries =
        size * detail::joint_states(variables.indices(nodes[v].parents), variables.sizes());
    nodes[v].table.assign(
        detail::checked("the size of the table of " + detail::excerpt(nodes[v].name),
                        detail::to_integer(entries), 1, 100'000'000),
        1 / size);
  }
  return detail::learn_tables(BayesNet(nodes), cases.states, options, /*guesses=*/true);
}

/// From the network's own tables, whose zeros stay zero. Variables and states are matched by name,
/// and a variable that the cases lack is hidden. With `max_iterations` 0, this scores the network.
inline BayesNetFit fit_bayes_net_from(const Cases& cases, const BayesNet& start,
                                      const BayesNetOptions& options = {}) {
  detail::check_cases(cases);
  Matrix<int> states =
      Matrix<int>::Constant(cases.states.rows(), detail::signed_size(start.variable_count()), -1);
  NamesOrNumbers names;
  for (Node column = 0; column < cases.variables.size(); ++column) {
    names.emplace_back(cases.variables.name(column));
  }
  const std::vector<Node> places = start.variables().indices(names);
  for (Node column = 0; column < places.size(); ++column) {
    std::vector<int> numbers{-1};
    for (const std::string& state : cases.variables[column].states) {
      numbers.push_back(static_cast<int>(start.variables().state_index(places[column], state)));
    }
    states.col(places[column]) = cases.states.col(column).unaryExpr(
        [first = &numbers[1]](int state) { return first[state]; });
  }
  return detail::learn_tables(start, states, options, /*guesses=*/false);
}

}  // namespace lode::inline LODE_ISA
