// Distances from any source, a stretch of a row at a time, and the edges that they give.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/parallel.hpp>
#include <lode/core/simd.hpp>
#include <lode/graph/edge.hpp>
#include <lode/linalg/detail/given_distances.hpp>
#include <lode/linalg/detail/metric_frame.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

namespace lode::inline LODE_ISA::detail {

struct DistanceRows {
  static constexpr std::size_t stretch = 256;
  using Stretch = std::array<double, stretch>;

  /// Calls `visit(first, distances)` on stretches of the `others`, while it returns true.
  template <class Visit>
  void scan(std::size_t point, IndexRange others, const Visit& visit) const {
    Stretch distances;
    for (std::size_t first = others.first; first < others.end(); first += stretch) {
      const std::size_t count = std::min(stretch, others.end() - first);
      fill(point, {first, count}, distances);
      if (!visit(first, std::span<const double>(distances.data(), count))) return;
    }
  }

  [[nodiscard]] double between(std::size_t point, std::size_t other) const {
    Stretch distances;
    fill(point, {other - other % alignment, other % alignment + 1}, distances);
    return distances[other % alignment];
  }

  std::size_t size = 0;
  std::function<void(std::size_t point, IndexRange others, Stretch& distances)> fill;
  std::size_t cost = 1;       ///< About how many additions a distance takes.
  std::size_t alignment = 1;  ///< A stretch starts at a multiple of this.
};

/// `distance(i, j)` is asked only for j below i.
template <class Distance>
DistanceRows rows_from_pairs(std::size_t size, Distance distance, std::size_t cost) {
  return {checked("the number of points", Integer(size), 1),
          [distance](std::size_t i, IndexRange others, DistanceRows::Stretch& to) {
            for (std::size_t j = others.first; j < others.end(); ++j) {
              to[j - others.first] = i == j ? 0 : distance(std::max(i, j), std::min(i, j));
            }
          },
          cost};
}

/// Points go in blocks whose lanes are points, and differences are summed directly in double.
template <Real Scalar>
DistanceRows rows_from_points(Rows<Scalar> points, Metric metric, Integer threads) {
  using Batch = simd::Batch<double>;
  constexpr std::size_t tile = 4;
  constexpr std::size_t block = tile * Batch::size;
  const MetricFrame<double> frame(points, metric, threads);
  const Matrix<double> placed = frame.place("points", points, threads);
  const std::size_t columns = points.columns;
  const auto place = [columns](std::size_t i) { return i / block * block * columns + i % block; };
  auto blocks = std::make_shared<Buffer<double>>(round_up(points.count, block) * columns, 0);
  for (std::size_t i = 0; i < points.count; ++i) {
    for (std::size_t c = 0; c < columns; ++c)
      (*blocks)[place(i) + c * block] = rows_in_place(placed)[i][c];
  }
  const auto fill = [=](std::size_t point, IndexRange others, DistanceRows::Stretch& to) {
    const double* const own = &(*blocks)[place(point)];
    for (std::size_t done = 0; done < others.size; done += block) {
      const double* const rest = &(*blocks)[place(others.first + done)];
      std::array<Batch, tile> gaps;
      gaps.fill(Batch(0));
      for (std::size_t c = 0; c < columns; ++c) {
        LODE_UNROLL
        for (std::size_t b = 0; b < tile; ++b) {
          const Batch difference =
              simd::load(rest + c * block + b * Batch::size) - Batch(own[c * block]);
          gaps[b] = metric == Metric::manhattan ? gaps[b] + xsimd::abs(difference)
                                                : xsimd::fma(difference, difference, gaps[b]);
        }
      }
      LODE_UNROLL
      for (std::size_t b = 0; b < tile; ++b)
        frame.distance(gaps[b]).store_unaligned(&to[done + b * Batch::size]);
    }
  };
  return {points.count, fill, 1 + columns / 4, block};
}

/// The least radius at which one point reaches all the others, if that is below `most`. From there
/// on the complex is a cone. Most rows are left after a few entries.
inline double enclosing_radius(const DistanceRows& rows, double most) {
  for (std::size_t point = 0; point < rows.size; ++point) {
    double farthest = 0;

    rows.scan(point, {0, rows.size}, [&](std::size_t, std::span<const double> distances) {
      farthest = std::max(farthest, largest_magnitude(distances));
      return farthest < most;
    });
    most = std::min(most, farthest);
  }
  return most;
}

class MemoryAllowance {
 public:
  explicit MemoryAllowance(double limit) : limit_(checked_non_negative("memory_limit", limit)) {
    if (limit_ == 0) limit_ = 0.8 * usable_memory();
  }

  void require(std::string_view what, double bytes) const {
    if (bytes <= limit_) return;
    fail("the ", what, " need at least ", std::ceil(bytes / 1e6), " MB, and the limit is ",
         std::floor(limit_ / 1e6),
         " MB; set a lower threshold or dimension, or subsample with landmarks");
  }

  /// An edge takes 16 bytes, and as many again while it is sorted and when it is listed at its
  /// ends.
  void require_edges(std::size_t count) const {
    require("edges",
            count < largest_count ? 32 * static_cast<double>(count) : std::max(2 * limit_, 0x1p36));
  }

 private:
  double limit_;
};

/// The share of pairs within the radius, from a sample of rows.
inline double share_within(const DistanceRows& rows, double radius) {
  std::size_t within = 0;
  std::size_t seen = 0;
  for (std::size_t point = 0; point < rows.size; point += 1 + rows.size / 32, seen += rows.size) {
    rows.scan(point, {0, rows.size}, [&](std::size_t, std::span<const double> distances) {
      for (const double distance : distances) within += distance <= radius ? 1 : 0;
      return true;
    });
  }
  return static_cast<double>(within) / static_cast<double>(seen);
}

/// Joins the edges that `find(points, edges)` gives for each block of points.
template <class Find>
Buffer<WeightedEdge> edges_by_blocks(Blocks blocks, std::size_t threads,
                                     const MemoryAllowance& allowance, const Find& find) {
  std::vector<Buffer<WeightedEdge>> found(blocks.count());
  std::vector<Buffer<WeightedEdge>> scratch(threads);
  std::atomic<std::size_t> total = 0;
  parallel_for(blocks.count(), threads, [&](std::size_t block, std::size_t worker) {
    Buffer<WeightedEdge> edges = std::move(scratch[worker]);
    edges.clear();
    find(blocks[block], edges);
    allowance.require_edges(total += edges.size());
    found[block] = edges;
    scratch[worker] = std::move(edges);
  });
  Buffer<WeightedEdge> all(total);
  for (auto end = all.begin(); Buffer<WeightedEdge>& edges : found)
    end = std::ranges::copy(std::exchange(edges, {}), end).out;
  return all;
}

inline Buffer<WeightedEdge> edges_within(const DistanceRows& rows, double radius, Integer threads,
                                         const MemoryAllowance& allowance) {
  const std::size_t workers = choose_threads(threads, rows.size * rows.size * rows.cost >> 17U);
  return edges_by_blocks(
      {rows.size, 32}, workers, allowance, [&](IndexRange points, Buffer<WeightedEdge>& edges) {
        for (std::size_t point = points.first; point < points.end(); ++point) {
          rows.scan(point, {0, point}, [&](std::size_t first, std::span<const double> distances) {
            std::size_t count = edges.size();
            edges.resize(count + distances.size());
            for (auto other = static_cast<Node>(first); const double distance : distances) {
              edges[count] = {static_cast<Node>(point), other++, distance};
              count += distance <= radius ? 1 : 0;
            }
            edges.resize(count);
            return true;
          });
        }
      });
}

}  // namespace lode::inline LODE_ISA::detail
