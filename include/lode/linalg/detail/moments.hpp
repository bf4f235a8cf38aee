// Sums over rows in a fixed order, and the weighted mean and variance of each column.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/linalg/samples.hpp>

#include <algorithm>
#include <cstddef>
#include <span>

namespace lode::inline LODE_ISA::detail {

/// Calls `add(range, sums)` on blocks of items, each with `width` zeros of its own, and returns the
/// totals. `work` is about the number of operations an item.
template <class Add>
Eigen::VectorXd sum_over_blocks(std::size_t items, std::size_t work, std::size_t width,
                                Integer threads, const Add& add) {
  const std::size_t most = std::clamp<std::size_t>((1U << 18U) / (width + 1), 2, 32);
  const std::size_t parts = std::clamp<std::size_t>(items * work / (20'000 + 3 * width), 1, most);
  const Blocks blocks{items, divide_up(items + 1, std::bit_floor(parts))};
  std::vector<Eigen::VectorXd> sums(std::max<std::size_t>(blocks.count(), 1));
  parallel_for(sums.size(), choose_threads(threads, sums.size()),
               [&](std::size_t block, std::size_t /*worker*/) {
                 sums[block].setZero(signed_size(width));
                 add(blocks[block], sums[block].data());
               });
  for (std::size_t block = 1; block < sums.size(); ++block) sums[0] += sums[block];
  return std::move(sums[0]);
}

struct Moments {
  Eigen::ArrayXd means;
  Eigen::ArrayXd variances;  ///< Exactly 0 for a constant column.
};

/// Sums are of differences from one row, so that an offset costs no precision. Some weight is
/// positive, or there are none.
template <Real Scalar>
Moments column_moments(const Samples<Scalar>& samples, std::span<const double> weights,
                       Integer threads) {
  const std::size_t columns = samples.columns;
  const Eigen::Index size = signed_size(columns);
  Eigen::ArrayXd origin = Eigen::ArrayXd::Zero(size);
  samples.for_each_entry(
      static_cast<std::size_t>(std::ranges::max_element(weights) - weights.begin()),
      [&](std::size_t j, Scalar value) { origin[signed_size(j)] = value; });
  const double unit = weights.empty() ? 1 : 1 / std::ranges::max(weights);
  const Eigen::ArrayXd sums = sum_over_blocks(
      samples.count, samples.entries() / samples.count + 1, 3 * columns + 1, threads,
      [&](IndexRange rows, double* own) {
        for (std::size_t row = rows.first; row < rows.end(); ++row) {
          const double weight = weights.empty() ? 1 : weights[row] * unit;
          own[3 * columns] += weight;
          if (!samples.sparse()) {
            const auto gaps = Eigen::Map<const Eigen::ArrayX<Scalar>>(samples[row], size)
                                  .template cast<double>() -
                              origin;
            Eigen::Map<Eigen::ArrayXd>(own, size) += weight * gaps;
            Eigen::Map<Eigen::ArrayXd>(own + columns, size) += weight * gaps.square();
            continue;
          }
          samples.for_each_entry(row, [&](std::size_t j, Scalar value) {
            const double gap = value - origin[signed_size(j)];
            own[j] += weight * gap;
            own[columns + j] += weight * gap * gap;
            own[2 * columns + j] += weight;
          });
        }
      });
  const double total = sums[3 * size];
  const Eigen::ArrayXd at_zero =
      (total - sums.segment(2 * size, size)) * (samples.sparse() ? 1 : 0);
  const Eigen::ArrayXd shifts = (sums.head(size) - at_zero * origin) / total;
  return {
      origin + shifts,
      ((sums.segment(size, size) + at_zero * origin.square()) / total - shifts.square()).max(0)};
}

}  // namespace lode::inline LODE_ISA::detail
