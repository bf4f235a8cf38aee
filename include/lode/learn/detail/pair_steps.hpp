// Sequential minimal optimisation within one working set, whose kernel matrix is in the cache.
//
// Each step moves the pair that second-order information favours (Fan, Chen and Lin 2005). It takes
// two SIMD passes over the set.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/shuffle.hpp>
#include <lode/core/simd.hpp>
#include <lode/linalg/detail/kernel_blocks.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

namespace lode::inline LODE_ISA::detail {

struct BoxedVariable {
  double value;
  double low;
  double high;
};

/// Maximises gradient . d - d' K d / 2 over moves d that sum to 0 and stay in the boxes.
template <Real Scalar>
class PairSteps {
  using Batch = simd::Batch<Scalar>;

 public:
  /// `rows` are also the columns.
  void start(const KernelColumns<Scalar>& columns, RowList rows) {
    padded_ = round_up(rows.size(), 2 * Batch::size);
    kernel_.resize(rows.size() * padded_);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::fill(row(i) + rows.size(), row(i) + padded_, Scalar{0});
    }
    columns.for_each_value(rows, [&](std::size_t i, IndexRange strip, const Scalar* values) {
      std::copy_n(values, strip.size, row(i) + strip.first);
    });
    variables.resize(rows.size());
    for (Buffer<Scalar>* each : {&gradients_, &diagonal_}) each->assign(padded_, 0);
    for (Buffer<Scalar>* each : {&cannot_rise_, &cannot_fall_}) each->assign(padded_, barrier);
    for (std::size_t i = 0; i < rows.size(); ++i) diagonal_[i] = row(i)[i];
  }

  void set(std::size_t i, BoxedVariable variable, double gradient) {
    variables[i] = variable;
    gradients_[i] = static_cast<Scalar>(gradient);
    move(i, 0);
  }

  /// About the error of a kernel value.
  [[nodiscard]] Scalar rounding() const {
    return largest_magnitude<Scalar>(diagonal_) * std::numeric_limits<Scalar>::epsilon();
  }

  /// Until no pair's gradients differ by more than `tolerance`.
  [[gnu::noinline]] void run(double tolerance, std::size_t most_steps) {
    const Scalar least_curvature = std::max(rounding(), Scalar(1e-20));
    Best rising = shift_gradients(row(0), row(0), 0);
    for (std::size_t step = 0; step < most_steps && rising.value > -barrier / 2; ++step) {
      const std::size_t i = rising.place;
      const Batch top(rising.value);
      const Batch own(diagonal_[i]);
      const Scalar* const of_i = row(i);
      const Best falling = find_best([&](std::size_t j) {
        const Batch gap = top - simd::load(&gradients_[j]) - simd::load(&cannot_fall_[j]);
        const Batch curvature =
            xsimd::fnma(Batch(2), simd::load(of_i + j), own + simd::load(&diagonal_[j]));
        const Batch worthwhile =
            simd::select(gap > Batch(static_cast<Scalar>(tolerance)), gap, Batch(0));
        return worthwhile * worthwhile / xsimd::max(curvature, Batch(least_curvature));
      });
      if (falling.value <= 0) return;
      const std::size_t j = falling.place;
      const double curvature =
          std::max<double>(double{diagonal_[i]} + diagonal_[j] - 2 * of_i[j], least_curvature);
      const double amount =
          std::min({(rising.value - gradients_[j]) / curvature,
                    variables[i].high - variables[i].value, variables[j].value - variables[j].low});
      move(i, amount);
      move(j, -amount);
      rising = shift_gradients(of_i, row(j), static_cast<Scalar>(amount));
    }
  }

  std::vector<BoxedVariable> variables;

 private:
  static constexpr Scalar barrier = std::numeric_limits<Scalar>::max() / 8;

  struct Best {
    Scalar value;
    std::size_t place;
  };

  Scalar* row(std::size_t i) { return &kernel_[i * padded_]; }

  void move(std::size_t i, double amount) {
    auto& [value, low, high] = variables[i];
    const double slack = 1e-14 * std::max(std::abs(value), std::abs(amount));
    value += amount;
    if (value >= high - slack) value = high;
    if (value <= low + slack) value = low;
    cannot_rise_[i] = value == high ? barrier : 0;
    cannot_fall_[i] = value == low ? barrier : 0;
  }

  /// The greatest of the batches `value_at(j)`. Each lane remembers the batch in which it peaked.
  template <class ValueAt>
  [[nodiscard, gnu::always_inline]] Best find_best(ValueAt value_at) const {
    Batch best(-2 * barrier);
    Batch places(0);
    Batch place(0);
    for (std::size_t j = 0, end = padded_; j < end; j += Batch::size) {
      const Batch value = value_at(j);
      places = simd::select(value > best, place, places);
      best = xsimd::max(best, value);
      place += Batch(Batch::size);
    }
    const Batch top = simd::spread_maximum(best);
    const auto lane =
        static_cast<std::size_t>(std::countr_zero(simd::to_bits(best == top))) % Batch::size;
    return {simd::to_array(top)[0],
            static_cast<std::size_t>(static_cast<int>(simd::to_array(places)[lane])) + lane};
  }

  /// Returns the variable that gains most by rising.
  [[gnu::always_inline]] Best shift_gradients(const Scalar* risen, const Scalar* fallen,
                                              Scalar amount) {
    return find_best([=, gradients = gradients_.data(),
                      barriers = cannot_rise_.data()](std::size_t j) {
      const Batch gradient = xsimd::fnma(
          Batch(amount), simd::load(risen + j) - simd::load(fallen + j), simd::load(gradients + j));
      gradient.store_aligned(gradients + j);
      return gradient - simd::load(barriers + j);
    });
  }

  std::size_t padded_ = 0;
  Buffer<Scalar> kernel_;
  Buffer<Scalar> diagonal_;
  Buffer<Scalar> gradients_;
  Buffer<Scalar> cannot_rise_;  ///< 0, or the barrier.
  Buffer<Scalar> cannot_fall_;
};

}  // namespace lode::inline LODE_ISA::detail
