// Sums over the arcs of a row, the inner loop of every product with a graph's matrices.
//
// Values are prefetched a fixed number of arcs ahead, across the ends of rows, so a mispredicted
// row length does not stall the loads.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graph/detail/adjacency.hpp>

#include <cstddef>
#include <span>

namespace lode::inline LODE_ISA::detail {

inline constexpr std::size_t arcs_ahead = 40;
static_assert(arcs_ahead < Adjacency::padding);

/// The sum of weight * `value_of(target)`, which reads `values[target]` as a rule.
template <class Weights, class ValueOf>
[[gnu::always_inline]] inline double row_sum(const Adjacency& rows, Weights weights,
                                             std::size_t node, const auto* values,
                                             ValueOf value_of) {
  const Node* const targets = rows.targets.data();
  const auto term = [&](std::size_t arc) {
    __builtin_prefetch(values + targets[arc + arcs_ahead]);
    return weights[arc] * double{value_of(targets[arc])};
  };
  const std::size_t end = rows.offsets[node + 1];
  double sum = 0;
  for (std::size_t arc = rows.offsets[node]; arc < end; ++arc) sum += term(arc);
  return sum;
}

/// Calls `store(node, sum)` with each entry of A x.
template <class Store>
void multiply(const Adjacency& rows, const NodeBlocks& blocks, const double* x, Store store) {
  with_weights(rows, [&](auto weights) {
    blocks.for_each_node([&](Node node, std::size_t /*worker*/) {
      store(node, row_sum(rows, weights, node, x, [&](Node target) { return x[target]; }));
    });
  });
}

}  // namespace lode::inline LODE_ISA::detail
