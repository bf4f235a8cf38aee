// What a hidden Markov model asks of the distributions that its states emit.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/random.hpp>
#include <lode/core/stream.hpp>
#include <lode/linalg/vector.hpp>

#include <concepts>
#include <cstddef>
#include <span>

namespace lode::inline LODE_ISA {

/// A row for each step and a column for each state.
using StateTable = Eigen::Map<Matrix<double>, 0, Eigen::OuterStride<>>;

/// The parameters that training leaves as they are.
struct Frozen {
  bool start = false;
  bool transitions = false;
  bool emissions = false;
  bool means = false;  ///< Of Gaussian emissions, or Poisson rates.
  bool covariances = false;
};

struct EmissionUpdate {
  double pseudocount = 0;
  Frozen frozen = {};
};

/// Observations come end to end, `dimensions()` values a step. `log_probabilities` fills the table,
/// and may be called from several threads at once. An optional `check(values)` sees each whole
/// sequence first, and throws if it cannot be emitted.
template <class T>
concept Emission =
    requires(const T emission, std::span<const typename T::Value> values, StateTable table) {
      { emission.states() } -> std::convertible_to<std::size_t>;
      { emission.dimensions() } -> std::convertible_to<std::size_t>;
      emission.log_probabilities(values, table);
    };

/// `draw` writes one observation.
template <class T>
concept DrawableEmission =
    Emission<T> && requires(const T emission, Random random, std::span<typename T::Value> to) {
      emission.draw(std::size_t{0}, random, to);
    };

/// `statistics()` makes empty ones, and `collect` adds steps, weighted by the probability of each
/// state. An optional `prepare(values)` sees all the training data first.
template <class T>
concept TrainableEmission =
    Emission<T> && requires(T emission, const T fixed, std::span<const typename T::Value> values,
                            const StateTable weights, decltype(fixed.statistics()) statistics) {
      { fixed.parameter_count() } -> std::convertible_to<std::size_t>;
      { fixed.statistics() } -> Mergeable;
      fixed.collect(values, weights, statistics);
      emission.maximize(statistics, EmissionUpdate{});
    };

namespace detail {

inline StateTable state_table(double* rows, std::size_t steps, std::size_t states,
                              std::size_t stride) {
  return {rows, signed_size(steps), signed_size(states), Eigen::OuterStride<>(signed_size(stride))};
}

/// Statistics that are plain sums.
struct SummedTable {
  void merge(const SummedTable& other) { sums += other.sums; }
  void for_each_sum(const auto& visit) { visit(entries_of(sums)); }

  Matrix<double> sums;
};

inline std::span<double> span_of_row(Matrix<double>& matrix, std::size_t row) {
  return {row_of(matrix, row), static_cast<std::size_t>(matrix.cols())};
}

inline std::span<const double> span_of_row(const Matrix<double>& matrix, std::size_t row) {
  return {matrix.row(signed_size(row)).data(), static_cast<std::size_t>(matrix.cols())};
}

}  // namespace detail

}  // namespace lode::inline LODE_ISA
