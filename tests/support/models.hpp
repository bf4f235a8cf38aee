// Random graphical models, and the enumeration that their answers are checked against.
#pragma once

#include <lode/core/random.hpp>
#include <lode/graphical/bayes_net.hpp>
#include <lode/graphical/factor_graph.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <string>
#include <vector>

namespace test {

/// Calls `visit(states)` for each joint state, with the last changing fastest.
template <class Visit>
void for_each_state(const std::vector<std::size_t>& sizes, Visit visit) {
  std::vector<int> states(sizes.size());
  for (std::size_t place = 1; place > 0;) {
    visit(states);
    for (place = sizes.size(); place > 0 && std::cmp_equal(++states[place - 1], sizes[place - 1]);
         --place) {
      states[place - 1] = 0;
    }
  }
}

/// Each row sums to 1, and about this share of the entries is 0.
inline lode::Matrix<double> random_rows(Eigen::Index rows, Eigen::Index columns,
                                        lode::Random& random, double zeros = 0) {
  lode::Matrix<double> all(rows, columns);
  for (auto row : all.rowwise()) {
    for (double& entry : row) {
      entry = random.uniform() < zeros ? 0 : std::pow(random.uniform() + 0.05, 2);
    }
    if (row.sum() == 0) {
      row[static_cast<Eigen::Index>(random.below(static_cast<std::uint64_t>(columns)))] = 1;
    }
    row /= row.sum();
  }
  return all;
}

inline std::vector<double> flattened(const lode::Matrix<double>& rows) {
  return {rows.data(), rows.data() + rows.size()};
}

/// Entries are exp(spread * normal), or 0.
inline lode::FactorGraph random_factors(std::size_t variables, std::size_t count,
                                        lode::Random& random, double spread, double zeros) {
  std::vector<std::size_t> sizes(variables);
  for (std::size_t& size : sizes) size = 1 + random.below(4);
  std::vector<lode::Factor> factors(count);
  for (lode::Factor& factor : factors) {
    std::vector<std::size_t> scope(variables);
    std::ranges::iota(scope, 0);
    random.shuffle(scope);
    scope.resize(random.below(std::min<std::size_t>(variables, 4) + 1));
    std::size_t entries = 1;
    for (const std::size_t v : scope) entries *= sizes[v];
    factor = {scope, std::vector<double>(entries)};
    for (double& value : factor.values) {
      value = random.uniform() < zeros
                  ? 0
                  : std::exp(std::clamp(spread * random.normal(), -700.0, 700.0));
    }
  }
  return {lode::Variables::of_sizes(sizes), factors};
}

/// The nodes are listed children first.
inline lode::BayesNet random_network(std::size_t count, lode::Random& random, double zeros,
                                     std::size_t most_parents = 3) {
  std::vector<lode::BayesNode> nodes(count);
  for (std::size_t v = count; v-- > 0;) {
    lode::BayesNode& node = nodes[v];
    node = {lode::detail::concat('v', v), {"a", "b", "c"}};
    node.states.resize(2 + random.below(2));
    Eigen::Index rows = 1;
    for (std::size_t parent = v + 1; parent < count && node.parents.size() < most_parents;
         ++parent) {
      if (random.uniform() > 0.4) continue;
      node.parents.insert(node.parents.begin(), parent);
      rows *= std::ssize(nodes[parent].states);
    }
    node.table = flattened(random_rows(rows, std::ssize(node.states), random, zeros));
  }
  return lode::BayesNet(nodes);
}

inline double widest_gap(std::span<const double> a, std::span<const double> b) {
  double widest = a.size() == b.size() ? 0 : 1e300;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    const double gap = std::abs(a[i] - b[i]);
    widest = std::isnan(gap) ? 1e300 : std::max(widest, gap);
  }
  return widest;
}

}  // namespace test
