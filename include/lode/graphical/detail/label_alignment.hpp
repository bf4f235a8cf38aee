// Numbers the states of a fresh emission as the labels do, by one M-step.
//
// A state that has labels learns from those steps. Each label also claims the fresh state that it
// agrees with most, and the states without labels take over the steps of those left unclaimed.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graphical/sequences.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// `labels`, with a state for the other steps too where one is to learn from them.
template <Emission Emitter>
std::vector<int> completed_labels(const Emitter& emission,
                                  const Observations<typename Emitter::Value>& data,
                                  std::span<const int> labels) {
  const std::size_t states = emission.states();
  std::vector<bool> named(states);
  for (const int label : labels) {
    if (label >= 0) named[static_cast<std::size_t>(label)] = true;
  }
  if (std::ranges::count(named, false) == 0) return {labels.begin(), labels.end()};

  std::vector<int> nearest(labels.size());
  Matrix<double> agreement = Matrix<double>::Zero(signed_size(states), signed_size(states));
  const Blocks parts{data.steps(), cached_steps(states)};
  Matrix<double> logs(parts.block_size, states);
  for (std::size_t p = 0; p < parts.count(); ++p) {
    emission.log_probabilities(data.values_at(parts[p]),
                               state_table(logs.data(), parts[p].size, states, states));
    for (std::size_t t = parts[p].first; t < parts[p].end(); ++t) {
      logs.row(signed_size(t - parts[p].first)).maxCoeff(&nearest[t]);
      if (labels[t] >= 0) ++agreement(labels[t], nearest[t]);
    }
  }
  for (std::size_t state = 0; state < states; ++state) {
    if (!named[state]) agreement.row(signed_size(state)).setConstant(-1);
  }
  std::vector<int> heirs(states, -1);
  for (std::size_t round = 0; round < states; ++round) {
    int state = 0;
    int fresh = 0;
    if (agreement.maxCoeff(&state, &fresh) < 0) heirs.begin()[fresh] = state;
    agreement.row(state).setConstant(-2);
    agreement.col(fresh).setConstant(-2);
  }
  for (std::size_t t = 0; t < labels.size(); ++t) {
    nearest[t] = labels[t] >= 0 ? labels[t] : heirs.begin()[nearest[t]];
  }
  return nearest;
}

template <TrainableEmission Emitter>
void align_with_labels(Emitter& emission, const Observations<typename Emitter::Value>& data,
                       const KnownStates& known) {
  if (std::ranges::none_of(known.values, [](int label) { return label >= 0; })) return;
  const std::vector<int> labels = completed_labels(emission, data, known.values);
  auto sums = emission.statistics();
  const std::size_t states = emission.states();
  const Blocks parts{data.steps(), cached_steps(states)};
  for (std::size_t p = 0; p < parts.count(); ++p) {
    std::vector<double> weights(parts[p].size * states);
    for (std::size_t t = 0; t < parts[p].size; ++t) {
      const int label = labels[parts[p].first + t];
      if (label >= 0) weights[t * states + static_cast<std::size_t>(label)] = 1;
    }
    emission.collect(data.values_at(parts[p]),
                     state_table(weights.data(), parts[p].size, states, states), sums);
  }
  emission.maximize(sums, {.pseudocount = 0.5, .frozen = {.covariances = true}});
}

}  // namespace lode::inline LODE_ISA::detail
