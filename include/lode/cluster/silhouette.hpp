// Silhouettes (Rousseeuw 1987): (b - a) / max(a, b) for each row, where a is its mean distance to
// the rest of its cluster and b that to the nearest other cluster. O(n^2 d) time, O(n d) memory.
#pragma once

#include <lode/cluster/agreement.hpp>
#include <lode/core/config.hpp>
#include <lode/linalg/detail/given_distances.hpp>
#include <lode/linalg/detail/metric_frame.hpp>
#include <lode/linalg/detail/point_blocks.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace lode::inline LODE_ISA {

struct SilhouetteOptions {
  Metric metric = Metric::euclidean;
  Integer threads = 0;
};

struct Silhouette {
  double mean = 0;
  std::vector<double> values = {};  ///< From -1 to 1. A row that is alone has 0.
};

namespace detail {

/// Turns a row's total distance to each cluster into its silhouette.
class SilhouetteOf {
 public:
  void add(double total, std::size_t members, bool is_own) {
    if (!is_own) {
      nearest_ = std::min(nearest_, total / static_cast<double>(members));
    } else if (members > 1) {
      own_ = total / static_cast<double>(members - 1);
    }
  }
  [[nodiscard]] double value() const {
    return own_ < 0 || own_ == nearest_ ? 0 : (nearest_ - own_) / std::max(own_, nearest_);
  }

 private:
  double own_ = -1;
  double nearest_ = unbounded<double>;
};

inline Groups checked_clusters(const std::vector<std::uint32_t>& codes, std::size_t rows) {
  if (codes.size() != rows || std::ranges::max(codes) == 0) {
    fail("there are ", rows, " rows and ", codes.size(),
         " labels; expected one for each row, and at least two clusters");
  }
  return {codes, std::ranges::max(codes) + 1};
}

inline Silhouette with_mean(std::vector<double> values) {
  const double total = std::accumulate(values.begin(), values.end(), 0.0);
  return {total / static_cast<double>(values.size()), std::move(values)};
}

/// A block of rows lies in lanes, while all rows pass by a cluster at a time.
inline Silhouette silhouette_of_points(Rows<double> rows, const MetricFrame<double>& frame,
                                       const std::vector<std::uint32_t>& codes, Integer threads) {
  using Points = PointBlocks<double>;
  const Groups clusters = checked_clusters(codes, rows.count);
  const Points points(rows, row_numbers(rows.count), frame.metric());
  std::vector<const double*> sorted(rows.count);
  std::ranges::transform(clusters.all(), sorted.begin(), [&](Node row) { return rows[row]; });
  std::vector<double> values(rows.count);
  const Blocks blocks = points.blocks();
  parallel_for(blocks.count(), choose_threads(threads, blocks.count() / 2),
               [&](std::size_t block, std::size_t /*worker*/) {
                 const IndexRange own = blocks[block];
                 Points::Gaps gaps;
                 std::array<SilhouetteOf, Points::width> scores;
                 for (std::size_t cluster = 0, next = 0; cluster < clusters.count(); ++cluster) {
                   std::array<simd::Batch<double>, Points::width / simd::lanes<double>> totals;
                   totals.fill(simd::Batch<double>(0.0));
                   for (; next < clusters.start(cluster + 1); ++next) {
                     if (next % gaps.size() == 0) {
                       points.measure({&sorted[next], std::min(gaps.size(), rows.count - next)},
                                      block, gaps);
                     }
                     LODE_UNROLL
                     for (std::size_t b = 0; b < totals.size(); ++b) {
                       totals[b] += frame.distance(
                           simd::load(&gaps[next % gaps.size()][b * simd::lanes<double>]));
                     }
                   }
                   const auto in_lanes = std::bit_cast<std::array<double, Points::width>>(totals);
                   for (std::size_t i = 0; i < own.size; ++i) {
                     scores[i].add(in_lanes[i], next - clusters.start(cluster),
                                   codes[own.first + i] == cluster);
                   }
                 }
                 for (std::size_t i = 0; i < own.size; ++i) {
                   values[own.first + i] = scores[i].value();
                 }
               });
  return with_mean(std::move(values));
}

}  // namespace detail

template <DenseMatrix Data, LabelVector Labels = std::initializer_list<int>>
Silhouette silhouette(const Data& data, const Labels& labels,
                      const SilhouetteOptions& options = {}) {
  const detail::RowMajorInput<typename Data::Scalar> input(data, options.threads);
  const detail::MetricFrame<double> frame(input.rows(), options.metric, options.threads);
  const Matrix<double> placed = frame.place("data", input.rows(), options.threads);
  return detail::silhouette_of_points(detail::rows_in_place(placed), frame,
                                      detail::label_codes(labels), options.threads);
}

/// The distances are as `linkage_from_distances` takes them.
template <DenseRows Given, LabelVector Labels = std::initializer_list<int>>
Silhouette silhouette_from_distances(const Given& distances, const Labels& labels,
                                     const PredictOptions& options = {}) {
  const detail::GivenDistances<detail::ScalarOf<Given>> given(distances, options.threads);
  const std::vector<std::uint32_t> codes = detail::label_codes(labels);
  const detail::Groups clusters = detail::checked_clusters(codes, given.size());
  std::vector<double> values(given.size());
  detail::parallel_for(values.size(), detail::choose_threads(options.threads, values.size() / 128),
                       [&](std::size_t row, std::size_t /*worker*/) {
                         std::vector<double> totals(clusters.count());
                         for (std::size_t j = 0; j < values.size(); ++j) {
                           if (j != row) totals[codes[j]] += given(row, j);
                         }
                         detail::SilhouetteOf score;
                         for (std::size_t c = 0; c < totals.size(); ++c) {
                           score.add(totals[c], clusters.start(c + 1) - clusters.start(c),
                                     c == codes[row]);
                         }
                         values[row] = score.value();
                       });
  return detail::with_mean(std::move(values));
}

}  // namespace lode::inline LODE_ISA
