// The Ising and Potts models on any graph, as pairwise fields.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graphical/detail/distributions.hpp>
#include <lode/graphical/pairwise_field.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>

namespace lode::inline LODE_ISA {

struct IsingOptions {
  double coupling = 1;     ///< Multiplies that of every edge.
  Numbers couplings = {};  ///< Of any sign, in the order of `for_each_edge`. Empty: the weights.
  double field = 0;
  Numbers fields = {};  ///< One for each node, added to that.
};

struct PottsOptions {
  Integer labels = 3;
  double coupling = 1;
  Numbers couplings = {};
};

namespace detail {

inline double total_coupling(const Graph& graph, const Numbers& couplings) {
  if (!couplings.empty()) {
    require_values("couplings", couplings, graph.edge_count());
    return sum_of(couplings);
  }
  double total = 0;
  graph.for_each_edge([&](WeightedEdge edge) { total += edge.weight; });
  return total;
}

}  // namespace detail

/// The energy is -sum J s_u s_v - sum h s_v. Label 0 is the spin -1, and label 1 is +1.
inline PairwiseField ising_model(const Graph& graph, const IsingOptions& options = {}) {
  if (!options.fields.empty()) detail::require_values("fields", options.fields, graph.node_count());
  detail::require_values("coupling and field", std::array{options.coupling, options.field}, 2);
  Matrix<double> costs(graph.node_count(), 2);
  for (Node v = 0; v < graph.node_count(); ++v) {
    costs(v, 0) = options.field + (options.fields.empty() ? 0 : options.fields[v]);
    costs(v, 1) = -costs(v, 0);
  }
  return {graph,
          costs,
          {2 * options.coupling,
           options.couplings,
           {},
           -options.coupling * detail::total_coupling(graph, options.couplings)}};
}

/// The energy is -sum J over the edges whose ends agree.
inline PairwiseField potts_model(const Graph& graph, const PottsOptions& options = {}) {
  const std::size_t labels = detail::checked("labels", options.labels, 2, Variables::most_states);
  detail::require_memory("the model", 16 * static_cast<double>(graph.node_count() * labels));
  return {graph,
          Matrix<double>::Zero(detail::signed_size(graph.node_count()), options.labels),
          {options.coupling,
           options.couplings,
           {},
           -options.coupling * detail::total_coupling(graph, options.couplings)}};
}

/// The mean spin, of labels that are 0 or 1.
inline double magnetization(std::span<const int> labels) {
  if (labels.empty()) detail::fail("there are no spins; expected at least one");
  const auto [lowest, highest] = std::ranges::minmax(labels);
  detail::checked("a label", lowest < 0 ? lowest : highest, 0, 1);
  return 2 * static_cast<double>(std::ranges::count(labels, 1)) /
             static_cast<double>(labels.size()) -
         1;
}

/// Of the infinite square lattice with coupling 1.
inline constexpr double onsager_temperature = 2.269185314213022;

/// That lattice's spontaneous magnetisation (Onsager 1949; Yang 1952).
inline double onsager_magnetization(double temperature) {
  if (detail::checked_non_negative("temperature", temperature) >= onsager_temperature) return 0;
  return std::pow(std::max(1 - std::pow(std::sinh(2 / std::max(temperature, 0.1)), -4), 0.0),
                  0.125);
}

}  // namespace lode::inline LODE_ISA
