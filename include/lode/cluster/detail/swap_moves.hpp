// Moves that take Lloyd's iteration out of a local minimum: merge two clusters, and spend the freed
// centre on splitting a third.
//
// A merge costs Ward's w_a w_b / (w_a + w_b) |mean_a - mean_b|^2 and a split gains the same of its
// halves. Both are exact, so a swap that gains more than it costs always lowers the inertia.
#pragma once

#include <lode/cluster/detail/cluster_sums.hpp>
#include <lode/cluster/detail/lloyd.hpp>
#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/linalg/matrix.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

inline double ward_cost(double weight_a, double weight_b, double squared_gap) {
  return weight_a / (weight_a + weight_b) * weight_b * squared_gap;
}

struct Merge {
  double cost = std::numeric_limits<double>::max();
  std::size_t kept = 0;
  std::size_t freed = 0;
};

template <Real Scalar>
struct ClusterSplit {
  double gain = 0;
  std::size_t cluster = 0;
  Matrix<Scalar> halves = {};
};

/// Each cluster's cheapest merge, cheapest first.
template <Real Scalar>
std::vector<Merge> cheapest_merges(Rows<Scalar> means, const ClusterSums& sums,
                                   std::size_t threads) {
  std::vector<Merge> merges(means.count);
  parallel_for(means.count, means.count < 128 ? 1 : threads, [&](std::size_t a, std::size_t) {
    Merge cheapest;
    for (std::size_t b = 0; b < means.count; ++b) {
      const double cost = ward_cost(sums.weight(a), sums.weight(b),
                                    squared_distance(means[a], means[b], means.columns));
      if (b != a && cost < cheapest.cost) cheapest = {cost, a, b};
    }
    merges[a] = cheapest;
  });
  std::ranges::sort(merges, {},
                    [](const Merge& merge) { return std::pair(merge.cost, merge.kept); });
  return merges;
}

/// Runs 2-means on every `stride`th member from the given halves, and returns the exact gain.
template <Real Scalar>
double refine_split(const WeightedRows<Scalar>& data, std::span<const std::size_t> members,
                    std::size_t stride, Matrix<Scalar>& halves) {
  const Rows<Scalar> centers = rows_in_place(halves);
  ClusterSums sums(2, centers.columns);
  for (std::size_t i = 0; i < members.size(); i += stride) {
    __builtin_prefetch(data.rows[members[std::min(i + 24 * stride, members.size() - 1)]]);
    const Scalar* row = data.rows[members[i]];
    const auto half = static_cast<std::size_t>(nearest_directly(centers, row));
    sums.add(half, row, centers[half], data.weight(members[i]));
  }
  if (sums.members(0) == 0 || sums.members(1) == 0) return 0;
  for (std::size_t half = 0; half < 2; ++half) sums.move_to_mean(half, row_of(halves, half));
  return ward_cost(sums.weight(0), sums.weight(1),
                   squared_distance(centers[0], centers[1], centers.columns));
}

/// Splits a cluster from two starts: its farthest row against the rest, and evenly across the line
/// to that row. Both are shaped on a sample; the better is measured on all rows if it may gain
/// `needed`.
template <Real Scalar>
ClusterSplit<Scalar> best_split(const WeightedRows<Scalar>& data,
                                std::span<const std::size_t> members, const Scalar* mean,
                                double needed) {
  const std::size_t columns = data.rows.columns;
  const std::size_t stride = divide_up(members.size(), 256);
  const Scalar* farthest = mean;
  double reach = 0;
  for (std::size_t i = 0; i < members.size(); i += stride) {
    const double distance = squared_distance(data.rows[members[i]], mean, columns);
    if (distance > reach) farthest = data.rows[members[i]];
    reach = std::max(reach, distance);
  }
  ClusterSplit<Scalar> best;
  for (const double mirror : {0.0, 1.0}) {
    Matrix<Scalar> halves(2, columns);
    for (std::size_t j = 0; j < columns; ++j) {
      const double offset = (double{farthest[j]} - double{mean[j]}) / (1 + 3 * mirror);
      row_of(halves, 0)[j] = static_cast<Scalar>(mean[j] + offset);
      row_of(halves, 1)[j] = static_cast<Scalar>(mean[j] - mirror * offset);
    }
    double gain = 0;
    for (int round = 0; round < 3; ++round) gain = refine_split(data, members, stride, halves);
    if (gain > best.gain) best = {.gain = gain, .halves = halves};
  }
  if (best.gain == 0 || best.gain * static_cast<double>(stride) < needed / 1.5) return {};
  best.gain = refine_split(data, members, 1, best.halves);
  return best;
}

/// The splits that may gain more than `needed`, best first.
template <Real Scalar>
std::vector<ClusterSplit<Scalar>> promising_splits(const Lloyd<Scalar>& lloyd, Rows<Scalar> means,
                                                   double needed) {
  std::vector<std::vector<std::size_t>> members(means.count);
  std::vector<char> promising(means.count);
  for (std::size_t c = 0; c < means.count; ++c) {
    promising[c] = lloyd.sums().squared_error(c) > needed;
    if (promising[c] != 0) members[c].reserve(static_cast<std::size_t>(lloyd.sums().members(c)));
  }
  if (std::ranges::count(promising, 1) == 0) return {};
  for (std::size_t row = 0; row < lloyd.labels().size(); ++row) {
    const auto c = static_cast<std::size_t>(lloyd.labels()[row]);
    if (promising[c] != 0 && lloyd.data().weight(row) > 0) members[c].push_back(row);
  }
  std::vector<ClusterSplit<Scalar>> splits(means.count);
  parallel_for(means.count, lloyd.threads(), [&](std::size_t c, std::size_t) {
    if (members[c].size() >= 2) {
      splits[c] = best_split<Scalar>(lloyd.data(), members[c], means[c], needed);
    }
    splits[c].cluster = c;
  });
  std::ranges::sort(splits, {},
                    [](const auto& split) { return std::pair(-split.gain, split.cluster); });
  return splits;
}

/// The centres after every gainful swap among separate clusters, if there is any.
template <Real Scalar>
std::optional<Matrix<Scalar>> swapped_centers(const Lloyd<Scalar>& lloyd) {
  constexpr double least_return = 1.01;
  ClusterSums sums = lloyd.sums();
  const Rows<Scalar> old = lloyd.center_rows();
  Matrix<Scalar> centers = as_matrix(old.values, old.count, old.columns);
  for (std::size_t c = 0; c < old.count; ++c) {
    if (sums.members(c) == 0 || old.count < 3) return std::nullopt;
    sums.move_to_mean(c, row_of(centers, c));
  }
  const Rows<Scalar> means = rows_in_place(centers);
  const std::vector<Merge> merges = cheapest_merges(means, sums, lloyd.threads());

  std::vector<bool> taken(means.count);
  for (const ClusterSplit<Scalar>& split : promising_splits(lloyd, means, merges.front().cost)) {
    if (split.gain <= least_return * merges.front().cost || taken[split.cluster]) continue;
    const auto merge = std::ranges::find_if(merges, [&](const Merge& m) {
      return !taken[m.kept] && !taken[m.freed] && m.kept != split.cluster &&
             m.freed != split.cluster;
    });
    if (merge == merges.end() || split.gain <= least_return * merge->cost) continue;
    const double share =
        sums.weight(merge->freed) / (sums.weight(merge->kept) + sums.weight(merge->freed));
    for (std::size_t j = 0; j < means.columns; ++j) {
      Scalar& kept = row_of(centers, merge->kept)[j];
      kept = static_cast<Scalar>(kept + share * (double{means[merge->freed][j]} - double{kept}));
    }
    centers.row(signed_size(split.cluster)) = split.halves.row(0);
    centers.row(signed_size(merge->freed)) = split.halves.row(1);
    taken[split.cluster] = taken[merge->kept] = taken[merge->freed] = true;
  }
  if (std::ranges::count(taken, true) == 0) return std::nullopt;
  return centers;
}

}  // namespace lode::inline LODE_ISA::detail
