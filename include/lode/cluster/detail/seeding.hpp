// Greedy k-means++ (Arthur and Vassilvitskii 2007): draw a few rows in proportion to their squared
// distance from the centres so far, and keep the one that lowers the sum of those the most.
//
// A round is one pass of the tile, which applies the last winner and scores all new candidates. The
// sums are kept by block, so a draw picks a block from them and then reads that block alone.
#pragma once

#include <lode/cluster/detail/cluster_sums.hpp>
#include <lode/cluster/detail/nearest_center.hpp>
#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/parallel.hpp>
#include <lode/core/random.hpp>
#include <lode/linalg/detail/panel.hpp>
#include <lode/linalg/detail/tile.hpp>
#include <lode/linalg/matrix.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// Draws an index of `range` in proportion to `mass_of`. If all masses are 0, takes the first.
template <class MassOf>
std::size_t draw_index(IndexRange range, MassOf mass_of, Random& random) {
  double total = 0;
  for (std::size_t i = range.first; i < range.end(); ++i) total += mass_of(i);
  double remaining = random.uniform() * total;
  std::size_t drawn = range.first;
  for (std::size_t i = range.first; i < range.end() && remaining >= 0; ++i) {
    if (mass_of(i) > 0) drawn = i;
    remaining -= mass_of(i);
  }
  return drawn;
}

template <Real Scalar>
class Seeding {
 public:
  Seeding(const WeightedRows<Scalar>& data, std::size_t clusters, Integer threads)
      : rows_(data.rows),
        clusters_(clusters),
        trials_(2 + static_cast<std::size_t>(std::log(static_cast<double>(clusters)))),
        frame_{std::vector<Scalar>(rows_.columns), Frame<Scalar>::scale_for(data.magnitude)},
        blocks_{rows_.count, round_up(2 * static_cast<std::size_t>(std::sqrt(rows_.count)), width)},
        threads_(choose_threads(threads, useful_threads(rows_, trials_))),
        nearest_(round_up(rows_.count, width), std::numeric_limits<Scalar>::max()),
        weights_(nearest_.size(), 0),
        costs_(blocks_.count()),
        others_((1 + trials_) * rows_.columns),
        panels_(threads_) {
    const double heaviest = data.weights.empty() ? 1 : std::ranges::max(data.weights);
    for (std::size_t i = 0; i < rows_.count; ++i) {
      weights_[i] = static_cast<Scalar>(data.weight(i) / heaviest);
    }
  }

  Matrix<Scalar> choose_centers(Random& random) && {
    Matrix<Scalar> centers(clusters_, rows_.columns);
    std::size_t row =
        draw_index({0, rows_.count}, [&](std::size_t i) -> double { return weights_[i]; }, random);
    std::size_t winner = 0;
    for (std::size_t c = 0;; ++c) {
      std::copy_n(rows_[row], rows_.columns, row_of(centers, c));
      if (c + 1 == clusters_) return centers;
      set_other(0, row);
      if (c == 0) score_all(1);
      std::array<std::size_t, most_others> candidates{};
      for (std::size_t t = 1; t <= trials_; ++t) {
        candidates[t] = draw_row(winner, random);
        set_other(t, candidates[t]);
      }
      const Costs totals = score_all(1 + trials_);
      winner = static_cast<std::size_t>(std::min_element(&totals[1], &totals[1 + trials_]) -
                                        totals.data());
      row = candidates[winner];
    }
  }

 private:
  using Batch = simd::Batch<Scalar>;
  static constexpr std::size_t width = panel_width<Scalar>;
  static constexpr std::size_t most_others = 24;
  /// Entry 0 is the cost with the centres so far; entry t, with candidate t as well.
  using Costs = std::array<double, most_others>;

  struct alignas(cache_line) Scratch {
    Panel<Scalar> panel;
  };

  void set_other(std::size_t slot, std::size_t row) {
    for (std::size_t j = 0; j < rows_.columns; ++j) {
      others_[slot * rows_.columns + j] = frame_(rows_[row][j], j);
    }
  }

  std::size_t draw_row(std::size_t winner, Random& random) {
    const std::size_t block =
        draw_index({0, blocks_.count()}, [&](std::size_t b) { return costs_[b][winner]; }, random);
    score(block, 1, panels_[0].panel);
    return draw_index(
        blocks_[block], [&](std::size_t i) -> double { return weights_[i] * nearest_[i]; }, random);
  }

  Costs score_all(std::size_t others) {
    const Blocks runs{blocks_.count(), divide_up(blocks_.count(), 4 * threads_)};
    parallel_for(runs.count(), threads_, [&](std::size_t run, std::size_t worker) {
      for (std::size_t block = runs[run].first; block < runs[run].end(); ++block) {
        costs_[block] = score(block, others, panels_[worker].panel);
      }
    });
    Costs totals{};
    for (const Costs& costs : costs_) {
      for (std::size_t t = 0; t < others; ++t) totals[t] += costs[t];
    }
    return totals;
  }

  [[gnu::flatten]] Costs score(std::size_t block, std::size_t others, Panel<Scalar>& panel) {
    std::array<Batch, most_others> sums;
    std::fill_n(sums.begin(), others, Batch(0));
    const IndexRange range = blocks_[block];
    for (std::size_t first = range.first; first < range.end(); first += width) {
      const std::size_t count = std::min(width, range.end() - first);
      panel.pack(rows_.from(first), consecutive_rows.data(), count, frame_);
      const Lookahead next(rows_.from(first), consecutive_rows.data(),
                           {count, std::min(width, rows_.count - first - count)}, others);
      Scalar* const nearest = &nearest_[first];
      const Scalar* const weights = &weights_[first];
      for_each_pair<SquaredDifference>(
          panel, others_.data(), others, next, [&](std::size_t t, std::size_t b, Batch distance) {
            const Batch lowest = xsimd::min(distance, simd::load(nearest + b * Batch::size));
            if (t == 0) lowest.store_unaligned(nearest + b * Batch::size);
            sums[t] = xsimd::fma(lowest, simd::load(weights + b * Batch::size), sums[t]);
          });
    }
    Costs costs{};
    for (std::size_t t = 0; t < others; ++t) costs[t] = simd::sum(sums[t]);
    return costs;
  }

  Rows<Scalar> rows_;
  std::size_t clusters_;
  std::size_t trials_;
  Frame<Scalar> frame_;
  Blocks blocks_;
  std::size_t threads_;
  Buffer<Scalar> nearest_;
  Buffer<Scalar> weights_;
  std::vector<Costs> costs_;
  Buffer<Scalar> others_;  ///< The last winner, then the candidates.
  std::vector<Scratch> panels_;
};

}  // namespace lode::inline LODE_ISA::detail
