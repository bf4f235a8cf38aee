// A few points that stand for a cloud: each is the farthest from those before it (Gonzalez 1985).
// The cost is one row of distances for each.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/linalg/neighbors.hpp>
#include <lode/topology/barcode.hpp>
#include <lode/topology/detail/distance_rows.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

namespace lode::inline LODE_ISA {

struct Landmarks {
  std::vector<Node> points;  ///< From point 0, in the order chosen. No two coincide.
  double radius = 0;         ///< Every point is this near to one of them.
};

namespace detail {

inline Landmarks choose_landmarks(const DistanceRows& rows, std::size_t count, Integer threads) {
  std::vector<double> nearest(rows.size, infinity<double>());
  const Blocks blocks{rows.size, 16 * DistanceRows::stretch};
  std::vector<double> farthest(blocks.count());
  const std::size_t workers = choose_threads(threads, blocks.count() / 2);
  Landmarks chosen{{}, 1};
  for (std::size_t next = 0; chosen.points.size() < count && chosen.radius > 0;) {
    chosen.points.push_back(static_cast<Node>(next));
    parallel_for(blocks.count(), workers, [&](std::size_t block, std::size_t) {
      rows.scan(next, blocks[block], [&](std::size_t first, std::span<const double> distances) {
        simd::combine<double>({&nearest[first], distances.size()}, distances, simd::Minimum());
        return true;
      });
      farthest[block] =
          largest_magnitude<double>({&nearest[blocks[block].first], blocks[block].size});
    });
    const auto block = std::ranges::max_element(farthest);
    chosen.radius = *block;
    const auto start =
        nearest.begin() + (block - farthest.begin()) * signed_size(blocks.block_size);
    next =
        static_cast<std::size_t>(std::find(start, nearest.end(), chosen.radius) - nearest.begin());
  }
  return chosen;
}

}  // namespace detail

template <DenseMatrix Data>
Landmarks greedy_landmarks(const Data& points, Integer count, const NeighborOptions& options = {}) {
  const detail::RowMajorInput<typename Data::Scalar> input(points, options.threads);
  return detail::choose_landmarks(
      detail::rows_from_points(input.rows(), options.metric, options.threads),
      detail::checked("count", count, 1), options.threads);
}

}  // namespace lode::inline LODE_ISA
