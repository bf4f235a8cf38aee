// Where a Markov chain spends its time in the long run.
//
// The chain that stays put half the time has the same answer and no period, so its matrix is
// squared until it settles. Nothing is subtracted, and rare states keep their relative accuracy.
// Each squaring costs O(states^3), and their number grows with the logarithm of the mixing time.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graphical/detail/chain.hpp>
#include <lode/graphical/detail/distributions.hpp>
#include <lode/graphical/emission.hpp>
#include <lode/linalg/vector.hpp>

#include <cstddef>
#include <vector>

namespace lode::inline LODE_ISA {
namespace detail {

inline Matrix<double> checked_transitions(Matrix<double> transitions) {
  if (transitions.rows() != transitions.cols()) {
    fail("transitions is ", transitions.rows(), " x ", transitions.cols(), "; expected a square");
  }
  const std::size_t states =
      checked("the number of states", transitions.rows(), 1, most_hidden_states);
  for (std::size_t state = 0; state < states; ++state) {
    make_distribution(span_of_row(transitions, state),
                      [&] { return concat("row ", state, " of transitions"); });
  }
  return transitions;
}

inline void check_start(std::vector<double>& start, const Matrix<double>& transitions) {
  require_values("start", start, static_cast<std::size_t>(transitions.rows()), 0);
  make_distribution(start, [] { return "start"; });
}

}  // namespace detail

/// `start`, which is uniform if empty, matters only if the chain can be trapped in several ways.
inline std::vector<double> stationary_distribution(const NumberRows& transitions,
                                                   Numbers start = {}) {
  using namespace detail;
  const Matrix<double> given = checked_transitions(transitions);
  const auto states = static_cast<std::size_t>(given.rows());
  if (start.empty()) start.assign(states, 1 / static_cast<double>(states));
  check_start(start, given);

  const std::size_t width = state_width(states);
  Matrix<double> power = Matrix<double>::Zero(given.rows(), signed_size(width));
  power.leftCols(given.cols()) = given / 2;
  power.diagonal().array() += 0.5;
  Matrix<double> square(power.rows(), power.cols());
  constexpr int squarings_to_escape_any_trap = 1200;
  for (int round = 0; round < squarings_to_escape_any_trap; ++round) {
    multiply_blocks<double>({power.data(), width}, {power.data(), width}, {square.data(), width},
                            {states, states, states});
    for (std::size_t i = 0; i < states; ++i) divide_by_sum(span_of_row(square, i));
    power.swap(square);
    if (((power - square).array().abs() <= 1e-10 * power.array()).all()) break;
  }
  std::vector<double> shares(states);
  for (std::size_t i = 0; i < states; ++i) {
    for (std::size_t j = 0; j < states; ++j) shares[j] += start[i] * row_of(power, i)[j];
  }
  return shares;
}

}  // namespace lode::inline LODE_ISA
