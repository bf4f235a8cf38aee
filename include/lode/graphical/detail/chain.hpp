// A Markov chain and the likelihoods of its states, laid out with states in SIMD lanes.
//
// Each is kept twice: as logarithms, and as plain numbers for speed. A positive plain number is
// raised to at least 2^-330, so that products never underflow and a zero is always a true one.
// sweeps.hpp notices when that raising could matter.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/parallel.hpp>
#include <lode/core/shuffle.hpp>
#include <lode/graphical/detail/log_space.hpp>
#include <lode/linalg/detail/product.hpp>
#include <lode/linalg/matrix.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

using StateBatch = simd::Batch<double>;

inline constexpr double least_factor = 0x1p-330;
/// Beside this, an error of `least_factor` is below rounding.
inline constexpr double least_trusted = 0x1p-270;
inline constexpr std::int64_t most_hidden_states = 1 << 14;

/// A row for each step has this many entries, of which the spare ones have probability 0.
inline std::size_t state_width(std::size_t states) { return round_up(states, StateBatch::size); }

/// The largest entry of such a row, in every lane.
[[gnu::always_inline]] inline StateBatch row_maximum(const double* row, std::size_t width) {
  StateBatch best = simd::load(row);
  for (std::size_t j = StateBatch::size; j < width; j += StateBatch::size) {
    best = xsimd::max(best, simd::load(row + j));
  }
  return simd::spread_maximum(best);
}

/// Subtracts its largest entry from a row of logarithms, and returns that. A row of log 0 stays so,
/// and returns log 0.
[[gnu::always_inline]] inline double shift_row(double* row, std::size_t width) {
  const StateBatch best = row_maximum(row, width);
  const double shift = simd::to_array(best)[0];
  const StateBatch by = is_log_of_zero(shift) ? StateBatch(0.0) : best;
  for_each_batch<double>(width, [&](std::size_t j) {
    xsimd::max(simd::load(row + j) - by, StateBatch(log_of_zero)).store_unaligned(row + j);
  });
  return std::max(shift, log_of_zero);
}

/// Of logarithms that are at most 0.
inline void write_factors(const double* logs, std::size_t count, double* to) {
  const StateBatch lowest(-330 * std::numbers::ln2);
  for_each_batch<double>(count, [&](std::size_t j) {
    const StateBatch own = simd::load(logs + j);
    simd::select(own > StateBatch(log_of_zero / 10), simd::exp(xsimd::max(own, lowest)),
                 StateBatch(0.0))
        .store_unaligned(to + j);
  });
}

enum class Heading : std::uint8_t { forward, backward };

/// The transition matrix or its transpose. Rows are the states that a sweep comes from.
struct Moves {
  Moves() = default;
  explicit Moves(const Matrix<double>& matrix)
      : states(static_cast<std::size_t>(matrix.rows())),
        width(state_width(states)),
        factors(width * width, 0.0),
        logs(width * width, log_of_zero),
        sources(width / StateBatch::size) {
    for (std::size_t i = 0; i < states; ++i) {
      for (std::size_t j = 0; j < states; ++j) {
        const double probability = matrix(signed_size(i), signed_size(j));
        logs[i * width + j] = log_or_floor(probability);
        least_log = std::min(least_log, logs[i * width + j]);
        if (probability == 0) continue;
        factors[i * width + j] = std::max(probability, least_factor);
        IndexRange& range = sources[j / StateBatch::size];
        if (range.size == 0) range.first = i;
        range.size = i + 1 - range.first;
      }
    }
  }

  std::size_t states = 0;
  std::size_t width = 0;
  double least_log = 0;
  Buffer<double> factors;
  Buffer<double> logs;
  std::vector<IndexRange> sources;  ///< For each batch of states, those that may lead to it.
};

/// What one end of a sequence says of each state at some step, before that step's observation.
struct Message {
  Message() = default;
  explicit Message(std::span<const double> weights)
      : logs(state_width(weights.size()), log_of_zero), factors(logs.size()) {
    std::ranges::transform(weights, logs.begin(), log_or_floor);
    settle();
  }

  /// After a change to the logarithms.
  void settle() {
    offset += shift_row(logs.data(), logs.size());
    write_factors(logs.data(), logs.size(), factors.data());
    fits = std::ranges::none_of(factors, [](double own) { return own > 0 && own < least_trusted; });
  }

  /// The logarithm of the sum over states.
  [[nodiscard]] double log_total() const {
    return offset + std::log(std::accumulate(factors.begin(), factors.end(), 0.0));
  }

  std::vector<double> logs;
  std::vector<double> factors;
  double offset = 0;  ///< To be added to each logarithm.
  bool fits = true;   ///< Whether the factors can be trusted.
};

struct ChainTables {
  ChainTables() = default;
  ChainTables(std::span<const double> first, const Matrix<double>& transitions)
      : forward(transitions),
        backward(transitions.transpose()),
        start(first),
        finish(std::vector(first.size(), 1.0)) {}

  [[nodiscard]] std::size_t states() const { return forward.states; }
  [[nodiscard]] std::size_t width() const { return forward.width; }

  Moves forward;
  Moves backward;
  Message start;
  Message finish;
};

}  // namespace lode::inline LODE_ISA::detail
