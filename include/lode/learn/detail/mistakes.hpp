// The perceptron's rule, which its linear and kernel forms share.
#pragma once

#include <lode/core/config.hpp>
#include <lode/learn/labels.hpp>

#include <cstddef>

namespace lode::inline LODE_ISA::detail {

/// Unless the row's own class is strictly ahead, calls `move(output, amount)` for that class and
/// against its strongest rival, and returns true.
template <class Move>
[[gnu::always_inline]] inline bool correct_mistake(const Targets& targets, std::size_t row,
                                                   const double* scores, Move move) {
  const double weight = targets.weights[row];
  if (targets.classes == 2) {
    const double sign = targets.sign(row, 0);
    if (sign * scores[0] > 0) return false;
    move(0, sign * weight);
    return true;
  }
  const std::size_t own = targets.codes[row];
  std::size_t rival = own == 0 ? 1 : 0;
  for (std::size_t k = 1; k < targets.classes; ++k) {
    if (k != own && scores[k] > scores[rival]) rival = k;
  }
  if (scores[own] > scores[rival]) return false;
  move(own, weight);
  move(rival, -weight);
  return true;
}

}  // namespace lode::inline LODE_ISA::detail
