// Learns the arrows of a Bayesian network from cases, for `fit_bayes_net` to take.
//
// Scores that tie up to rounding are settled by the data or by position, so names and threads
// change nothing.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graphical/bayes_net_fit.hpp>
#include <lode/graphical/detail/dependence.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct ChowLiuOptions {
  NameOrNumber root = 0;
  Integer threads = 0;
};

struct HillClimbOptions {
  Integer max_parents = 8;
  Integer max_iterations = 100'000;  ///< Each changes one arrow.
  double tolerance = 1e-6;           ///< On the fall in BIC of the best change.
  Integer threads = 0;
  ProgressCallback progress = {};
};

struct ClimbedStructure {
  std::vector<Arrow> arrows = {};
  Convergence convergence = {};
};

namespace detail {

inline Matrix<double> pair_table(const CaseColumns& columns) {
  const auto count = signed_size(columns.sizes().size());
  require_memory("the scores of all pairs", 8 * static_cast<double>(count * count));
  return Matrix<double>::Zero(count, count);
}

class HillClimb {
 public:
  HillClimb(const Cases& cases, const HillClimbOptions& options)
      : columns_(cases),
        most_parents_(checked("max_parents", options.max_parents, 0)),
        threads_(options.threads),
        parents_(columns_.sizes().size()),
        gains_(pair_table(columns_)),
        has_holes_(cases.states.minCoeff() < 0) {
    std::vector<double> entropies;
    for (Node v = 0; v < parents_.size(); ++v) {
      rescore(v);
      order_.push_back(v);
      entropies.push_back(std::round(1e4 * columns_.entropy(v)));
    }
    std::ranges::sort(order_, {}, [&](Node v) { return std::pair(-entropies[v], v); });
  }

  ClimbedStructure run(IterationMonitor monitor) && {
    while (monitor.running()) {
      const Change best = best_change();
      if (!monitor.tolerates(best.gain)) {
        toggle(best.parent, best.child);
        if (best.reverses) toggle(best.child, best.parent);
      }
      monitor.record(best.gain);
      if (monitor.tolerates(best.gain)) break;
    }
    ClimbedStructure found{.convergence = monitor.convergence()};
    for (Node child = 0; child < parents_.size(); ++child) {
      for (const Node parent : parents_[child]) found.arrows.push_back({parent, child});
    }
    return found;
  }

 private:
  struct Change {
    double gain = 0;
    Node parent = 0;
    Node child = 0;
    bool reverses = false;
  };

  [[nodiscard]] bool has_arrow(Node from, Node to) const {
    return std::ranges::binary_search(parents_[to], from);
  }

  void toggle(Node parent, Node child) {
    if (std::erase(parents_[child], parent) == 0) {
      parents_[child] = united(parents_[child], {parent});
    } else if (has_holes_) {
      removed_.emplace(parent, child);
    }
    rescore(child);
  }

  /// The fall in BIC from giving a family one more parent.
  [[nodiscard]] double gain_of(const Scope& family, std::span<const std::uint32_t> joint,
                               Node parent) const {
    const StateCounts sizes = columns_.sizes();
    const double entries = joint_states(family, sizes);
    const double parameters = entries * (1 - 1 / static_cast<double>(sizes[family.back()])) *
                              static_cast<double>(sizes[parent] - 1);
    const bool hopeless = parameters > 2 * static_cast<double>(columns_.rows());
    if (hopeless || entries * static_cast<double>(sizes[parent]) > CaseColumns::most_counts) {
      return -largest_value;
    }
    const Dependence found = columns_.dependence(family, joint, parent);
    return 2 * found.gain - parameters * std::log(std::max(found.cases, 2.0));
  }

  /// Finds the gain from adding or removing each arrow into the child.
  void rescore(Node child) {
    Scope family = parents_[child];
    family.push_back(child);
    const Buffer<std::uint32_t> joint = columns_.joint_states_of(family);
    parallel_for(parents_.size(),
                 choose_threads(threads_, parents_.size() * columns_.rows() >> 15U),
                 [&](std::size_t task, std::size_t /*worker*/) {
                   const auto other = static_cast<Node>(task);
                   double& gain = gains_(child, other);
                   if (has_arrow(other, child)) {
                     Scope rest = family;
                     std::erase(rest, other);
                     gain = -gain_of(rest, columns_.joint_states_of(rest), other);
                   } else {
                     const bool barred = other == child || family.size() > most_parents_ ||
                                         removed_.count({other, child}) >= 2;
                     gain = barred ? -largest_value : gain_of(family, joint, other);
                   }
                 });
  }

  /// Whether a path of two or more arrows leads from `top` down to `bottom`.
  [[nodiscard]] bool has_long_path(Node top, Node bottom) const {
    std::vector<bool> seen(parents_.size());
    Scope pending = parents_[bottom];
    while (!pending.empty()) {
      const Node v = pending.back();
      pending.pop_back();
      for (const Node parent : parents_[v]) {
        if (!seen[parent]) pending.push_back(parent);
        seen[parent] = true;
      }
    }
    return seen[top];
  }

  [[nodiscard]] Change best_change() const {
    const double rounding = 1e-12 * static_cast<double>(columns_.rows());
    Change best;
    for (const Node parent : order_) {
      for (const Node child : order_) {
        const double gain = gains_(child, parent);
        const bool present = has_arrow(parent, child);
        if (gain > best.gain + rounding &&
            (present || !(has_arrow(child, parent) || has_long_path(child, parent)))) {
          best = {gain, parent, child};
        }
        if (present && gain + gains_(parent, child) > best.gain + rounding &&
            !has_long_path(parent, child)) {
          best = {gain + gains_(parent, child), parent, child, true};
        }
      }
    }
    return best;
  }

  CaseColumns columns_;
  std::size_t most_parents_;
  Integer threads_;
  std::vector<Scope> parents_;
  Scope order_;  ///< In which ties are settled. By entropy, so that the order of columns rarely
                 ///< matters.
  Matrix<double> gains_;  ///< A row for each child.
  /// Then each change is scored on other cases, and the search could go round in circles.
  bool has_holes_;
  std::multiset<std::pair<Node, Node>> removed_;
};

}  // namespace detail

/// The likeliest tree (Chow and Liu 1968), with arrows away from the root, in O(cases variables^2).
/// Variables that share no information at all are not joined.
inline std::vector<Arrow> chow_liu(const Cases& cases, const ChowLiuOptions& options = {}) {
  using namespace detail;
  const CaseColumns columns(cases);
  const std::size_t count = columns.sizes().size();
  Matrix<double> shared = pair_table(columns);
  parallel_for(count, choose_threads(options.threads, count * count * columns.rows() >> 16U),
               [&](std::size_t task, std::size_t /*worker*/) {
                 const auto a = static_cast<Node>(task);
                 const Buffer<std::uint32_t> joint = columns.joint_states_of({a});
                 for (Node b = a + 1; b < count; ++b) {
                   if (joint_states(Scope{a, b}, columns.sizes()) > CaseColumns::most_counts) {
                     fail(excerpt(cases.variables.name(a)), " and ",
                          excerpt(cases.variables.name(b)), " have more than 2^24 joint states");
                   }
                   const Dependence found = columns.dependence({a}, joint, b);
                   shared(a, b) = shared(b, a) = found.gain / std::max(found.cases, 1.0);
                 }
               });

  constexpr double rounding = 1e-12;
  std::vector<Arrow> arrows;
  Scope outside(count);
  std::ranges::iota(outside, 0);
  Scope nearest(count, no_node);
  std::vector<double> strengths(count);
  for (Node joined = cases.variables.index(options.root);
       std::erase(outside, joined), !outside.empty();) {
    Node next = outside[0];
    for (const Node v : outside) {
      if (shared(joined, v) > strengths[v] + rounding) {
        std::tie(strengths[v], nearest[v]) = std::pair(shared(joined, v), joined);
      }
      if (strengths[v] > strengths[next] + rounding) next = v;
    }
    if (nearest[next] != no_node) arrows.push_back({nearest[next], next});
    joined = next;
  }
  return arrows;
}

/// From no arrows, makes the addition, removal or reversal that lowers BIC most, until none does.
/// Each change costs O(cases variables). The result is a local optimum. If cells are missing, an
/// arrow that has been removed twice stays out.
inline ClimbedStructure hill_climb(const Cases& cases, const HillClimbOptions& options = {}) {
  const detail::IterationMonitor monitor(options);
  return detail::HillClimb(cases, options).run(monitor);
}

}  // namespace lode::inline LODE_ISA
