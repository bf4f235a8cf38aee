// NMF under the Kullback-Leibler divergence, by multiplicative updates (Lee and Seung 2001) with
// momentum (Hien, Leplat and Gillis 2025). Only positive entries are visited: a step costs O(rank)
// for each.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/core/shuffle.hpp>
#include <lode/core/simd_math.hpp>
#include <lode/factor/detail/alternation.hpp>
#include <lode/linalg/detail/data_products.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// The positive entries, times `scale`.
template <Real Scalar>
Samples<Scalar> positive_entries(const Samples<Scalar>& data, double scale) {
  SparseBuilder<Scalar> copy;
  copy.indices.reserve(data.entries());
  copy.values.reserve(data.entries());
  for (std::size_t row = 0; row < data.count; ++row, copy.end_row()) {
    data.for_each_entry(row, [&](std::size_t column, Scalar value) {
      if (value > 0) copy.add(column, static_cast<Scalar>(value * scale));
    });
  }
  return Samples<Scalar>::owning(std::move(copy), data.columns);
}

/// Updates rows of one factor against the other. The data's typical entry is near 1.
template <Real Scalar>
class DivergenceRows {
 public:
  /// No weight falls below this, where it could never grow again.
  static constexpr auto least = static_cast<Scalar>(sizeof(Scalar) == 4 ? 1e-14 : 1e-30);

  DivergenceRows(const Samples<Scalar>& data, const Gaps& gaps, const Padded<Scalar>& other,
                 FactorRule rule)
      : data_(&data), gaps_(&gaps), other_(&other), rule_(rule), totals_(2, other.columns()) {
    for (std::size_t i = 0; i < other.rows(); ++i) {
      for_each_batch<double>(other.columns(), [&](std::size_t j) {
        const auto x = simd::load_as<double>(other[i] + j);
        (simd::load(totals_[0] + j) + x).store_unaligned(totals_[0] + j);
        xsimd::fma(x, x, simd::load(totals_[1] + j)).store_unaligned(totals_[1] + j);
      });
    }
  }

  /// One step for each row. Returns 0, or the objective before it plus the sum of the data.
  double step(Padded<Scalar>& factor, Padded<Scalar>& earlier, double momentum, bool with_objective,
              Integer threads) const {
    return for_each_row(threads, [&](std::size_t row, Work& work) {
      push_on(factor[row], earlier[row], momentum);
      const double objective = with_objective ? gather<true>(row, factor[row], work)
                                              : gather<false>(row, factor[row], work);
      multiply_in(factor[row], work);
      return objective;
    });
  }

  /// Solves each row from equal weights, and returns the divergence plus the sum of the data.
  double solve(Padded<Scalar>& factor, Integer threads) const {
    factor = {data_->count, other_->columns()};
    return for_each_row(threads, [&](std::size_t row, Work& work) {
      Scalar* const x = factor[row];
      const std::span<const Scalar> values = data_->stored(row);
      if (values.empty()) return 0.0;
      const double share = std::accumulate(values.begin(), values.end(), 0.0) /
                           static_cast<double>(factor.columns());
      for (std::size_t j = 0; j < factor.columns(); ++j) {
        x[j] = work.earlier[j] = static_cast<Scalar>(totals_[0][j] > 0 ? share / totals_[0][j] : 0);
      }
      for (int step = 0; step < most_steps; ++step) {
        push_on(x, work.earlier, step / (step + 3.0));
        gather<false>(row, x, work);
        if (multiply_in(x, work) < 1e-3) break;
      }
      drop_least(x, factor.columns());
      double objective = gather<true>(row, x, work);
      for (std::size_t j = 0; j < factor.columns(); ++j) {
        objective -= x[j] * (rule_.l1 * totals_[0][j] + 0.5 * work.curvatures[j] * x[j]);
      }
      return objective;
    });
  }

  static void drop_least(Scalar* row, std::size_t size) {
    std::replace_if(row, row + size, [](Scalar x) { return x <= least; }, Scalar{0});
  }

 private:
  using Batch = simd::Batch<Scalar>;
  static constexpr std::size_t lanes = Batch::size;
  static constexpr std::size_t chunk = 64;
  static constexpr int most_steps = 200;

  struct Work {
    Scalar* pulls;       ///< The other factor's rows, weighed by data over model.
    Scalar* costs;       ///< The slope of the model's sum, with the L1 penalty.
    Scalar* curvatures;  ///< Those of the L2 penalty.
    Scalar* earlier;
  };

  template <class Visit>
  double for_each_row(Integer threads, const Visit& visit) const {
    const Blocks blocks = entry_blocks(*data_);
    std::vector<double> parts(blocks.count());
    parallel_for(parts.size(), choose_threads(threads, parts.size()),
                 [&](std::size_t block, std::size_t /*worker*/) {
                   Padded<Scalar> space(4, other_->columns());
                   Work work{space[0], space[1], space[2], space[3]};
                   double total = 0;
                   for (std::size_t row = blocks[block].first; row < blocks[block].end(); ++row) {
                     if (row == blocks[block].first || gaps_->any()) set_costs(row, work);
                     total += visit(row, work);
                   }
                   parts[block] = total;
                 });
    return std::accumulate(parts.begin(), parts.end(), 0.0);
  }

  void set_costs(std::size_t row, Work& work) const {
    for (std::size_t j = 0; j < other_->columns(); ++j) {
      double observed = totals_[0][j];
      if (gaps_->in_row(row)) {
        double listed = 0;
        for (const std::size_t place : gaps_->places(row)) listed += (*other_)[place][j];
        observed = gaps_->lists_observed(row) ? listed : observed - listed;
      }
      work.costs[j] =
          static_cast<Scalar>(std::max(observed, 1e-12 * totals_[0][j]) + rule_.l1 * totals_[0][j]);
      work.curvatures[j] = static_cast<Scalar>(rule_.l2 * totals_[1][j]);
    }
  }

  /// Goes on along the last step, though never below half of a weight.
  void push_on(Scalar* x, Scalar* earlier, double momentum) const {
    for_each_batch<Scalar>(other_->columns(), [&](std::size_t j) {
      const Batch now = simd::load(x + j);
      const Batch ahead =
          xsimd::fma(Batch(static_cast<Scalar>(momentum)), now - simd::load(earlier + j), now);
      now.store_unaligned(earlier + j);
      xsimd::max(ahead, now * Scalar{0.5}).store_unaligned(x + j);
    });
  }

  /// The model at a batch of entries.
  [[gnu::always_inline]] Batch model_at(const Scalar* x, const int* indices) const {
    const Strided<const Scalar> other = other_->strided();
    std::array<Batch, lanes> sums;
    sums.fill(Batch(Scalar{0}));
    std::array<const Scalar*, lanes> rows;
    LODE_UNROLL
    for (std::size_t e = 0; e < lanes; ++e) rows[e] = other[static_cast<std::size_t>(indices[e])];
    for (std::size_t j = 0; j < other.stride; j += lanes) {
      const Batch weights = simd::load(x + j);
      LODE_UNROLL
      for (std::size_t e = 0; e < lanes; ++e) {
        sums[e] = xsimd::fma(weights, simd::load(rows[e] + j), sums[e]);
      }
    }
    return simd::sum_each<Scalar>(sums.data());
  }

  /// Sets the pulls, and returns the row's objective if it is asked for.
  template <bool WithObjective>
  double gather(std::size_t row, const Scalar* x, Work& work) const {
    const std::span<const Scalar> values = data_->stored(row);
    const int* const indices = data_->indices + data_->starts[row];
    if (values.empty()) std::fill_n(work.pulls, other_->width(), 0);
    simd::Batch<double> logs(0.0);
    std::array<Scalar, chunk> ratios;
    for (std::size_t first = 0; first < values.size(); first += chunk) {
      const std::size_t size = std::min(chunk, values.size() - first);
      for (std::size_t e = 0; e < size; e += lanes) {
        const Scalar* given = &values[first + e];
        const int* places = indices + first + e;
        std::array<Scalar, lanes> last_values;
        std::array<int, lanes> last_places;
        if (size - e < lanes) {
          for (std::size_t i = 0; i < lanes; ++i) {
            last_values[i] = i < size - e ? given[std::min(i, size - e - 1)] : 0;
            last_places[i] = places[std::min(i, size - e - 1)];
          }
          given = last_values.data();
          places = last_places.data();
        }
        (simd::load(given) / xsimd::max(model_at(x, places), Batch(least * least)))
            .store_unaligned(&ratios[e]);
        for (std::size_t i = 0; WithObjective && i < lanes; i += simd::lanes<double>) {
          const auto ratio = simd::load_as<double>(&ratios[e + i]);
          logs = xsimd::fma(simd::load_as<double>(given + i),
                            simd::log(xsimd::max(ratio, simd::Batch<double>(1e-300))), logs);
        }
      }
      combine_rows<Scalar>({ratios.data(), size}, indices + first, *other_, work.pulls, first > 0);
    }
    double objective = simd::sum(logs);
    for (std::size_t j = 0; WithObjective && j < other_->columns(); ++j) {
      objective += x[j] * (work.costs[j] + 0.5 * work.curvatures[j] * x[j]);
    }
    return objective;
  }

  /// Returns a bound on what the row had left to gain, for each unit of its data.
  Scalar multiply_in(Scalar* x, const Work& work) const {
    const Batch tiny(least * least);
    Batch most(Scalar{0});
    for_each_batch<Scalar>(other_->columns(), [&](std::size_t j) {
      const Batch now = simd::load(x + j);
      const Batch pull = simd::load(work.pulls + j);
      Batch cost = simd::load(work.costs + j);
      if (rule_.l2 > 0) {
        const Batch bend = simd::load(work.curvatures + j) * (now * pull);
        cost = (cost + xsimd::sqrt(xsimd::fma(cost, cost, bend * Scalar{4}))) * Scalar{0.5};
      }
      const Batch ratio = pull / xsimd::max(cost, tiny);
      most = xsimd::max(most, ratio);
      simd::select(cost > Batch(Scalar{0}), xsimd::max(now * ratio, Batch(least)), cost)
          .store_unaligned(x + j);
    });
    return std::ranges::max(simd::to_array(most)) - 1;
  }

  const Samples<Scalar>* data_;
  const Gaps* gaps_;
  const Padded<Scalar>* other_;
  FactorRule rule_;
  Padded<double> totals_;  ///< The other factor's sums, and its sums of squares.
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
