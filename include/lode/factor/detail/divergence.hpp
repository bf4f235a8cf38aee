// NMF under the Kullback-Leibler divergence, by multiplicative updates (Lee and Seung 2001) with
// momentum (Hien, Leplat and Gillis 2025). A step costs O(rank) for each stored entry.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/factor/detail/alternation.hpp>
#include <lode/factor/detail/divergence_newton.hpp>
#include <lode/factor/detail/divergence_pulls.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// Updates the rows of one factor against the other.
template <Real Scalar>
class DivergenceRows {
 public:
  DivergenceRows(const Samples<Scalar>& data, const Gaps& gaps, const Padded<Scalar>& other,
                 FactorRule rule)
      : data_(&data),
        gaps_(&gaps),
        other_(&other),
        pulls_(data, other),
        rule_(rule),
        rank_(other.columns()),
        totals_(2, rank_),
        curvatures_(1, rank_) {
    for (std::size_t i = 0; i < other.rows(); ++i) {
      for_each_batch<double>(rank_, [&](std::size_t j) {
        const auto x = simd::load_as<double>(other[i] + j);
        (simd::load(totals_[0] + j) + x).store_unaligned(totals_[0] + j);
        xsimd::fma(x, x, simd::load(totals_[1] + j)).store_unaligned(totals_[1] + j);
      });
    }
    for (std::size_t j = 0; j < rank_; ++j) {
      curvatures_[0][j] = static_cast<Scalar>(rule.l2 * totals_[1][j]);
    }
  }

  /// One step for each row. Returns 0, or the objective before it plus the sum of the data.
  double step(Padded<Scalar>& factor, Padded<Scalar>& earlier, double momentum, bool with_objective,
              Integer threads) const {
    return for_each_strip(threads, [&](Strip& strip) {
      for (const std::size_t row : strip.rows) push_on(factor[row], earlier[row], momentum, 0.75);
      pulls_.gather(strip.rows, factor.strided().from(strip.rows[0], 0), strip.pulls.strided(),
                    strip.ratios, with_objective ? strip.logs.data() : nullptr);
      double objective = 0;
      for (std::size_t i = 0; i < strip.rows.size(); ++i) {
        Scalar* const x = factor[strip.rows[i]];
        objective += strip.logs[i];
        for (std::size_t j = 0; j < rank_ && with_objective; ++j) {
          objective += x[j] * (strip.costs[i][j] + 0.5 * curvatures_[0][j] * x[j]);
        }
        multiply_in(x, strip.pulls[i], strip.costs[i]);
      }
      return objective;
    });
  }

  /// Solves each row from equal weights, and returns the divergence.
  double solve(Padded<Scalar>& factor, Integer threads) const {
    return for_each_strip(threads, [&](Strip& strip) {
      const IndexRange rows{strip.rows[0], strip.rows.size()};
      start_equal(strip);
      for (int step = 0; !strip.rows.empty(); ++step) solving_step(strip, step, factor);
      begin(rows, strip);
      pulls_.gather(strip.rows, factor.strided().from(rows.first, 0), strip.pulls.strided(),
                    strip.ratios, strip.logs.data());
      double total = 0;
      for (std::size_t i = 0; i < rows.size; ++i) total += finish(strip, i, factor[rows.first + i]);
      return total;
    });
  }

  static void drop_least(Scalar* row, std::size_t size) {
    std::replace_if(row, row + size, [](Scalar x) { return x <= least; }, Scalar{0});
  }

 private:
  using Batch = simd::Batch<Scalar>;
  static constexpr Scalar least = DivergencePulls<Scalar>::least;
  static constexpr int most_steps = 100;
  static constexpr double precision = 1e-3;  ///< Of a row's divergence, for each unit of its data.

  struct Strip {
    std::vector<std::size_t> rows;
    Padded<Scalar> ratios;
    Padded<Scalar> pulls;
    Padded<Scalar> costs;  ///< The slopes of the model's sum and of the L1 penalty.
    Padded<Scalar> x;
    Padded<Scalar> earlier;
    std::vector<double> logs;
  };

  template <class Visit>
  [[nodiscard]] double for_each_strip(Integer threads, const Visit& visit) const {
    const std::size_t height = pulls_.strip_rows();
    const Blocks blocks{data_->count, round_up(entry_blocks(*data_).block_size, height)};
    std::vector<double> parts(blocks.count());
    parallel_for(parts.size(), choose_threads(threads, parts.size()),
                 [&](std::size_t block, std::size_t /*worker*/) {
                   const Padded<Scalar> blank(height, rank_);
                   Strip strip{{},    pulls_.scratch(),           blank, blank, blank,
                               blank, std::vector<double>(height)};
                   for (std::size_t i = 0; i < height; ++i) set_costs({}, false, strip.costs[i]);
                   double total = 0;
                   const std::size_t end = blocks[block].end();
                   for (std::size_t row = blocks[block].first; row < end; row += height) {
                     begin({row, std::min(height, end - row)}, strip);
                     total += visit(strip);
                   }
                   parts[block] = total;
                 });
    return std::accumulate(parts.begin(), parts.end(), 0.0);
  }

  void begin(IndexRange rows, Strip& strip) const {
    strip.rows.resize(rows.size);
    std::ranges::iota(strip.rows, rows.first);
    for (std::size_t i = 0; i < rows.size && gaps_->any(); ++i) {
      set_costs(gaps_->places(rows.first + i), gaps_->lists_observed(rows.first + i),
                strip.costs[i]);
    }
  }

  void set_costs(std::span<const std::uint32_t> places, bool are_observed, Scalar* costs) const {
    for (std::size_t j = 0; j < rank_; ++j) {
      double listed = 0;
      for (const std::size_t place : places) listed += (*other_)[place][j];
      const double total = totals_[0][j];
      costs[j] = static_cast<Scalar>(
          std::max(are_observed ? listed : total - listed, 1e-12 * total) + rule_.l1 * total);
    }
  }

  void start_equal(Strip& strip) const {
    for (std::size_t i = 0; i < strip.rows.size(); ++i) {
      const std::span<const Scalar> values = data_->stored(strip.rows[i]);
      const double share =
          std::reduce(values.begin(), values.end(), 0.0) / static_cast<double>(rank_);
      for (std::size_t j = 0; j < rank_; ++j) {
        strip.x[i][j] = strip.earlier[i][j] =
            static_cast<Scalar>(totals_[0][j] > 0 ? share / totals_[0][j] : 0);
      }
    }
  }

  /// Rows that are solved go to `factor`, and leave the strip.
  void solving_step(Strip& strip, int step, Padded<Scalar>& factor) const {
    const std::size_t width = factor.width();
    for (std::size_t i = 0; i < strip.rows.size(); ++i) {
      push_on(strip.x[i], strip.earlier[i], std::min(step / (step + 3.0), 0.8), 0.9);
    }
    pulls_.gather(strip.rows, strip.x.strided(), strip.pulls.strided(), strip.ratios);
    for (std::size_t i = strip.rows.size(); i-- > 0;) {
      const double left = multiply_in(strip.x[i], strip.pulls[i], strip.costs[i]);
      if (left > precision && step < most_steps) continue;
      std::copy_n(strip.x[i], width, factor[strip.rows[i]]);
      drop_least(factor[strip.rows[i]], rank_);
      const std::size_t last = strip.rows.size() - 1;
      for (Padded<Scalar>* own : {&strip.x, &strip.earlier, &strip.costs}) {
        if (i < last) std::copy_n((*own)[last], width, (*own)[i]);
      }
      strip.rows[i] = strip.rows[last];
      strip.rows.pop_back();
    }
  }

  /// Returns the row's divergence, after Newton's method if it may be far above the least.
  double finish(Strip& strip, std::size_t i, Scalar* x) const {
    const std::span<const Scalar> values = data_->stored(strip.rows[i]);
    const double sum = std::reduce(values.begin(), values.end(), 0.0);
    const auto divergence = [&](double logs) {
      for (std::size_t j = 0; j < rank_; ++j)
        logs += x[j] * (strip.costs[i][j] - rule_.l1 * totals_[0][j]);
      return std::max(logs - sum, 0.0);
    };
    std::copy_n(x, other_->width(), strip.x[i]);
    const double left = sum * multiply_in(strip.x[i], strip.pulls[i], strip.costs[i]);
    if (left <= 0.02 * divergence(strip.logs[i])) return divergence(strip.logs[i]);
    return divergence(
        DivergenceNewton<Scalar>(*data_, strip.rows[i], *other_, strip.costs[i], curvatures_[0])
            .solve(x));
  }

  /// Goes on along the last step, but keeps a share of each weight: one that falls too far is slow
  /// to recover.
  void push_on(Scalar* x, Scalar* earlier, double momentum, double kept) const {
    for_each_batch<Scalar>(rank_, [&](std::size_t j) {
      const Batch now = simd::load(x + j);
      const Batch ahead =
          xsimd::fma(Batch(static_cast<Scalar>(momentum)), now - simd::load(earlier + j), now);
      now.store_unaligned(earlier + j);
      xsimd::max(ahead, now * static_cast<Scalar>(kept)).store_unaligned(x + j);
    });
  }

  /// Returns a bound on what the row had left to gain, for each unit of its data.
  [[gnu::always_inline]] double multiply_in(Scalar* x, const Scalar* pulls,
                                            const Scalar* costs) const {
    const Batch zero(Scalar{0});
    Batch most = zero;
    Batch of_model = zero;
    Batch of_data = zero;
    for (std::size_t j = 0; j < rank_; j += Batch::size) {
      const Batch now = simd::load(x + j);
      const Batch pull = simd::load(pulls + j);
      Batch cost = simd::load(costs + j);
      if (rule_.l2 > 0) {
        const Batch bend = simd::load(curvatures_[0] + j) * (now * pull);
        cost = (cost + xsimd::sqrt(xsimd::fma(cost, cost, bend * Scalar{4}))) * Scalar{0.5};
      }
      const Batch ratio = pull / xsimd::max(cost, Batch(least * least));
      most = xsimd::max(most, ratio);
      of_model = xsimd::fma(now, cost, of_model);
      of_data = xsimd::fma(now, pull, of_data);
      simd::select(cost > zero, xsimd::max(now * ratio, Batch(least)), zero).store_unaligned(x + j);
    }
    const double total = simd::sum(of_data);
    if (total == 0) return 0;
    // Without L2, the step sets the row's scale exactly.
    const double excess = simd::sum(of_model) / total;
    return std::max(std::ranges::max(simd::to_array(most)) * excess - 1,
                    rule_.l2 > 0 ? std::abs(excess - 1) : 0);
  }

  const Samples<Scalar>* data_;
  const Gaps* gaps_;
  const Padded<Scalar>* other_;
  DivergencePulls<Scalar> pulls_;
  FactorRule rule_;
  std::size_t rank_;
  Padded<double> totals_;      ///< The other factor's sums, and its sums of squares.
  Padded<Scalar> curvatures_;  ///< Those of the L2 penalty.
};

/// Improves W and H', which are positive. `sum` is that of the data.
template <Real Scalar>
void minimise_divergence(std::vector<Mode<Scalar>>& modes, DataProducts<Scalar>& data, double sum,
                         FactorRule rule, IterationMonitor& monitor) {
  const std::array sides{&data.data(), &data.transposed_data()};
  std::array earlier{modes[0].factor, modes[1].factor};
  Descent descent(std::numeric_limits<Scalar>::epsilon() * sum +
                  std::numeric_limits<double>::min());
  for (double run = 0; monitor.running();) {
    double objective = 0;
    for (std::size_t mode = 0; mode < 2; ++mode) {
      const DivergenceRows<Scalar> rows(*sides[mode], modes[mode].gaps, modes[1 - mode].factor,
                                        rule);
      objective +=
          rows.step(modes[mode].factor, earlier[mode], run / (run + 3), mode == 0, data.threads());
    }
    monitor.record(descent.record(std::max(objective - sum, 0.0)));
    run = descent.rose() ? 0 : run + 1;
  }
  for (std::size_t row = 0; row < modes[1].factor.rows(); ++row) {
    DivergenceRows<Scalar>::drop_least(modes[1].factor[row], modes[1].factor.columns());
  }
}

}  // namespace lode::inline LODE_ISA::detail
