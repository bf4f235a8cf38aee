// The recursion next = M' (likelihoods * previous), which is the forward one if M is the transition
// matrix and the backward one if M is its transpose (Rabiner 1989). A step costs O(states^2).
//
// The scaled sweep rescales, by a power of two, only when an entry gets small. If one is still
// small after that, then a state is being lost that later observations might favour, and the sweep
// gives up. The sweep in logarithms is slower and never does.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graphical/detail/chain.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>

namespace lode::inline LODE_ISA::detail {

/// A sweep's place in three arrays of rows. `weighted` is `predicted` times the likelihoods.
struct SweepRows {
  void move_on() {
    likelihoods += stride;
    weighted += stride;
    predicted += predicted_stride;
  }

  const double* likelihoods;
  double* weighted;
  double* predicted;
  std::ptrdiff_t stride;
  std::ptrdiff_t predicted_stride;  ///< 0 keeps only the latest.
};

/// `Narrow` promises that the states fit one batch.
template <bool Narrow>
class ScaledSweep {
 public:
  ScaledSweep(const Moves& moves, const Message& from, SweepRows rows)
      : factors_(moves.factors.data()), states_(moves.states), width_(moves.width), rows_(rows) {
    for_each_batch<double>(width(), [&](std::size_t j) {
      const StateBatch own = simd::load(&from.factors[j]);
      own.store_aligned(rows.predicted + j);
      (own * simd::load(rows.likelihoods + j)).store_aligned(rows.weighted + j);
    });
  }

  /// False if the result cannot be trusted.
  [[gnu::always_inline]] bool step() {
    while (!try_step()) [[unlikely]] {
      const int raised = rescale(rows_.weighted, rows_.likelihoods, states_);
      if (raised == 0) return false;
      exponent_ -= raised;
    }
    rows_.move_on();
    return true;
  }

  /// The logarithm of what the latest row has been divided by.
  [[nodiscard]] double log_scale() const {
    return static_cast<double>(exponent_) * std::numbers::ln2;
  }

 private:
  static constexpr std::size_t lanes = StateBatch::size;

  [[nodiscard]] std::size_t width() const { return Narrow ? lanes : width_; }

  [[gnu::always_inline]] bool try_step() {
    if constexpr (Narrow) return small_entries<1>(0) == 0;
    std::uint64_t small = 0;
    std::size_t j = 0;
    for (; j + 4 * lanes <= width_; j += 4 * lanes) small |= small_entries<4>(j);
    for (; j + 2 * lanes <= width_; j += 2 * lanes) small |= small_entries<2>(j);
    if (j < width_) small |= small_entries<1>(j);
    return small == 0;
  }

  /// Writes some batches of the next rows. Even and odd sources are summed apart, to halve the
  /// wait.
  template <std::size_t Batches>
  [[gnu::always_inline]] std::uint64_t small_entries(std::size_t first) {
    std::array<StateBatch, 2 * Batches> sums;
    const double* const column = factors_ + first;
    LODE_UNROLL
    for (std::size_t k = 0; k < 2 * Batches; ++k) {
      sums[k] = StateBatch(rows_.weighted[k / Batches]) *
                simd::load(column + k / Batches * width() + k % Batches * lanes);
    }
    for (std::size_t i = 2; i < states_; i += 2) {
      LODE_UNROLL
      for (std::size_t k = 0; k < 2 * Batches; ++k) {
        const std::size_t source = i + k / Batches;
        sums[k] = xsimd::fma(StateBatch(rows_.weighted[source]),
                             simd::load(column + source * width() + k % Batches * lanes), sums[k]);
      }
    }
    std::uint64_t small = 0;
    LODE_UNROLL
    for (std::size_t b = 0; b < Batches; ++b) {
      const StateBatch next = sums[b] + sums[Batches + b];
      const std::size_t j = first + b * lanes;
      (next * simd::load(rows_.likelihoods + rows_.stride + j))
          .store_aligned(rows_.weighted + rows_.stride + j);
      next.store_aligned(rows_.predicted + rows_.predicted_stride + j);
      small |= simd::to_bits((next > StateBatch(0.0)) & (next < StateBatch(least_trusted)));
    }
    return small;
  }

  /// Takes the largest prediction to about 1, and returns the exponent that this added.
  [[gnu::noinline]] static int rescale(double* weighted, const double* likelihoods,
                                       std::size_t states) {
    double largest = 0;
    for (std::size_t i = 0; i < states; ++i) {
      if (weighted[i] > 0) largest = std::max(largest, weighted[i] / likelihoods[i]);
    }
    const int raised = std::max(-std::ilogb(largest), 0);
    const double factor = std::ldexp(1.0, raised);
    for (std::size_t i = 0; i < states; ++i) weighted[i] *= factor;
    return raised;
  }

  const double* factors_;
  std::size_t states_;
  std::size_t width_;
  SweepRows rows_;
  std::int64_t exponent_ = 0;
};

class LogSweep {
 public:
  LogSweep(const Moves& moves, const Message& from, SweepRows rows) : moves_(&moves), rows_(rows) {
    for_each_batch<double>(moves.width, [&](std::size_t j) { put(j, simd::load(&from.logs[j])); });
  }

  /// False if no state is possible at the present step.
  bool step() {
    const std::size_t width = moves_->width;
    const double* const from = rows_.weighted;
    const double shift = shift_row(rows_.weighted, width);
    if (is_log_of_zero(shift)) return false;
    log_scale_ += shift;
    rows_.move_on();
    for_each_batch<double>(width, [&](std::size_t j) {
      const IndexRange sources = moves_->sources[j / StateBatch::size];
      const auto term = [&, column = &moves_->logs[j]](std::size_t i) {
        return StateBatch(from[i]) + simd::load(column + i * width);
      };
      StateBatch best(log_of_zero);
      for (std::size_t i = sources.first; i < sources.end(); ++i) best = xsimd::max(best, term(i));
      StateBatch total(0.0);
      for (std::size_t i = sources.first; i < sources.end(); ++i) {
        total += simd::decay(term(i) - best);
      }
      put(j, best + simd::log(xsimd::max(total, StateBatch(1.0))));
    });
    return true;
  }

  [[nodiscard]] double log_scale() const { return log_scale_; }

 private:
  void put(std::size_t j, StateBatch predicted) const {
    predicted.store_aligned(rows_.predicted + j);
    (predicted + simd::load(rows_.likelihoods + j)).store_aligned(rows_.weighted + j);
  }

  const Moves* moves_;
  SweepRows rows_;
  double log_scale_ = 0;
};

}  // namespace lode::inline LODE_ISA::detail
