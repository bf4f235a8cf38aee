// Filtering and smoothing over a stretch of steps, scaled where that is exact and else in
// logarithms.
//
// Smoothing runs the two sweeps in one loop, so that each fills the other's waits. The expected
// transitions of all the steps then come from one matrix product.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graphical/detail/distributions.hpp>
#include <lode/graphical/detail/likelihood_rows.hpp>
#include <lode/graphical/detail/sweeps.hpp>
#include <lode/linalg/detail/product.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

namespace lode::inline LODE_ISA::detail {

[[noreturn]] inline void fail_as_impossible(std::string_view sequence, std::size_t position) {
  fail(sequence, " has probability zero: no state is possible at position ", position);
}

class Trellis {
 public:
  /// Rows then count from the first of `steps`. The chain and `observed` must outlive their use.
  void load(const ChainTables& chain, const Observed& observed, IndexRange steps) {
    chain_ = &chain;
    width_ = chain.width();
    size_ = steps.size;
    likelihoods_.load(observed, steps, chain.states());
    ahead_.resize(size_, width_);
    latest_.resize(1, width_);
  }

  /// Carries the message over every row. Returns the first row, in that heading, at which no state
  /// is possible, and then leaves the message as it was.
  std::optional<std::size_t> advance(Heading heading, Message& message) {
    const Moves& moves = heading == Heading::forward ? chain_->forward : chain_->backward;
    const auto rows_of = [&](const StepRows& likelihoods) {
      const std::size_t first = heading == Heading::forward ? 0 : size_ - 1;
      return SweepRows{likelihoods[first], ahead_[first], latest_[0],
                       signed_size(width_) * (heading == Heading::forward ? 1 : -1), 0};
    };
    double log_scale = 0;
    const auto steps_taken = [&](auto sweep) {
      std::size_t taken = 0;
      for (const std::size_t size = size_; taken < size && sweep.step();) ++taken;
      log_scale = sweep.log_scale();
      return taken;
    };
    in_logs_ = !message.fits;
    if (!in_logs_) {
      const SweepRows rows = rows_of(likelihoods_.factors());
      in_logs_ = (narrow() ? steps_taken(ScaledSweep<true>(moves, message, rows))
                           : steps_taken(ScaledSweep<false>(moves, message, rows))) < size_ ||
                 sum_of(latest()) == 0;
    }
    if (in_logs_) {
      const std::size_t taken = steps_taken(LogSweep(moves, message, rows_of(likelihoods_.logs())));
      if (taken < size_) return heading == Heading::forward ? taken : size_ - 1 - taken;
      std::ranges::copy(latest(), message.logs.begin());
    } else {
      std::ranges::transform(latest(), message.logs.begin(), log_or_floor);
    }
    message.offset += log_scale + likelihoods_.shift({0, size_});
    message.settle();
    return std::nullopt;
  }

  /// After `advance`: the distribution of the state at a row, given the steps up to it.
  void write_filtered(std::size_t row, std::span<double> to) const {
    std::copy_n(ahead_[row], to.size(), to.begin());
    if (in_logs_) {
      to_distribution(to);
    } else {
      divide_by_sum(to);
    }
  }

  /// Before any `smooth`. `transitions`, if given, is a square of the chain's width to add to.
  void start_smoothing(double* transitions) {
    transitions_ = transitions;
    behind_.resize(size_, width_);
    posteriors_.resize(size_, width_);
  }

  /// Finds the posteriors of rows between two messages; stretches are taken in order. Returns the
  /// log-likelihood up to the last row, or nothing, and then `impossible_row` says where.
  std::optional<double> smooth(IndexRange rows, const Message& before, const Message& after) {
    in_logs_ = false;
    if (before.fits && after.fits) {
      const StepRows& factors = likelihoods_.factors();
      const bool exact = narrow() ? sweep_both<ScaledSweep<true>>(rows, factors, before, after)
                                  : sweep_both<ScaledSweep<false>>(rows, factors, before, after);
      if (const double total = sum_of(latest()); exact && total > 0) {
        narrow() ? combine<true>(rows) : combine<false>(rows);
        return before.offset + log_scale_ + std::log(total) + likelihoods_.shift(rows);
      }
    }
    in_logs_ = true;
    if (!sweep_both<LogSweep>(rows, likelihoods_.logs(), before, after)) return std::nullopt;
    combine_logs(rows);
    return before.offset + log_scale_ + to_distribution(latest()) + likelihoods_.shift(rows);
  }

  /// Whether the last stretch needed logarithms.
  [[nodiscard]] bool in_logs() const { return in_logs_; }
  [[nodiscard]] std::size_t impossible_row() const { return impossible_row_; }
  double* posterior(std::size_t row) { return posteriors_[row]; }

  /// After every row has been smoothed.
  void count_transitions() {
    products_.assign(width_ * width_, 0.0);
    const Blocks parts{size_, 128};
    for (std::size_t p = 0; p < parts.count(); ++p) {
      multiply_blocks<double>({ahead_[parts[p].first], 1, width_},
                              {behind_[parts[p].first + 1], width_}, {products_.data(), width_},
                              {width_, parts[p].size, width_}, 1);
    }
    for (std::size_t i = 0; i < products_.size(); ++i) {
      transitions_[i] += products_[i] * chain_->forward.factors[i];
    }
  }

 private:
  [[nodiscard]] bool narrow() const { return width_ == StateBatch::size; }
  std::span<double> latest() { return {latest_[0], width_}; }

  /// The forward sweep alone takes a step past its end, which tests that last row too.
  template <class Sweep>
  [[gnu::noinline]] bool sweep_both(IndexRange rows, const StepRows& likelihoods,
                                    const Message& before, const Message& after) {
    const std::size_t last = rows.end() - 1;
    const auto stride = signed_size(width_);
    Sweep forward(chain_->forward, before,
                  {likelihoods[rows.first], ahead_[rows.first], latest_[0], stride, 0});
    Sweep backward(chain_->backward, after,
                   {likelihoods[last], behind_[last], posteriors_[last], -stride, -stride});
    bool backward_holds = true;
    for (std::size_t row = rows.first; row <= last; ++row) {
      if (!forward.step()) {
        impossible_row_ = row;
        return false;
      }
      backward_holds = backward_holds && (row == last || backward.step());
    }
    log_scale_ = forward.log_scale();
    return backward_holds;
  }

  /// Leaves each forward row divided by the likelihood, and the last of them 0, for the product.
  template <bool Narrow>
  void combine(IndexRange rows) {
    const std::size_t width = Narrow ? StateBatch::size : width_;
    double* ahead = ahead_[rows.first];
    double* posterior = posteriors_[rows.first];
    for (std::size_t t = 0; t < rows.size; ++t, ahead += width, posterior += width) {
      StateBatch total(0.0);
      for_each_batch<double>(width, [&](std::size_t j) {
        total = xsimd::fma(simd::load(ahead + j), simd::load(posterior + j), total);
      });
      const StateBatch inverse(1 / simd::sum(total));
      for_each_batch<double>(width, [&](std::size_t j) {
        const StateBatch share = simd::load(ahead + j) * inverse;
        share.store_aligned(ahead + j);
        (share * simd::load(posterior + j)).store_aligned(posterior + j);
      });
    }
    std::fill_n(ahead - width, width, 0.0);
  }

  /// Counts the transitions at once, and leaves nothing for the product.
  void combine_logs(IndexRange rows) {
    const Moves& moves = chain_->forward;
    for (std::size_t t = rows.first; t < rows.end(); ++t) {
      const double* const ahead = ahead_[t];
      double* const posterior = posteriors_[t];
      for (std::size_t j = 0; j < width_; ++j) posterior[j] += ahead[j];
      const double shift = shift_row(posterior, width_);
      StateBatch total(0.0);
      for_each_batch<double>(width_, [&](std::size_t j) {
        const StateBatch share = simd::decay(simd::load(posterior + j));
        share.store_aligned(posterior + j);
        total += share;
      });
      const StateBatch inverse(1 / simd::sum(total));
      for_each_batch<double>(width_, [&](std::size_t j) {
        (simd::load(posterior + j) * inverse).store_aligned(posterior + j);
        if (transitions_ == nullptr || t + 1 == rows.end()) return;
        const IndexRange sources = moves.sources[j / StateBatch::size];
        const StateBatch behind = simd::load(behind_[t + 1] + j);
        for (std::size_t i = sources.first; i < sources.end(); ++i) {
          double* const count = transitions_ + i * width_ + j;
          const StateBatch gap =
              behind + simd::load(&moves.logs[i * width_ + j]) + ahead[i] - shift;
          xsimd::fma(simd::decay(gap), inverse, simd::load(count)).store_unaligned(count);
        }
      });
    }
    std::fill_n(ahead_[rows.first], rows.size * width_, 0.0);
  }

  const ChainTables* chain_ = nullptr;
  std::size_t width_ = 0;
  std::size_t size_ = 0;
  LikelihoodRows likelihoods_;
  StepRows ahead_;       ///< Of the steps up to each row.
  StepRows behind_;      ///< Of the steps from each row on.
  StepRows posteriors_;  ///< At first, of the steps after each row.
  StepRows latest_;
  Buffer<double> products_;
  double* transitions_ = nullptr;
  double log_scale_ = 0;
  std::size_t impossible_row_ = 0;
  bool in_logs_ = false;
};

/// Carries a message forward over `steps` in constant memory, and calls `visit(steps)` after each
/// part. Returns the step at which no state is possible, if there is one.
inline std::optional<std::size_t> carry(const ChainTables& chain, const Observed& observed,
                                        IndexRange steps, Message& message, Trellis& trellis,
                                        const std::function<void(IndexRange)>& visit = {}) {
  const Blocks parts{steps.size, cached_steps(chain.width())};
  for (std::size_t p = 0; p < parts.count(); ++p) {
    const IndexRange part{steps.first + parts[p].first, parts[p].size};
    trellis.load(chain, observed, part);
    if (const auto row = trellis.advance(Heading::forward, message)) return part.first + *row;
    if (visit) visit(part);
  }
  return std::nullopt;
}

}  // namespace lode::inline LODE_ISA::detail
