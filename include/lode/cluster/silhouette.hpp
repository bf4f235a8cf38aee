// Silhouettes (Rousseeuw 1987): (b - a) / max(a, b) for each row, where a is its mean distance to
// the rest of its cluster and b that to the nearest other cluster. O(n^2 d) time, O(n d) memory.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graph/partition.hpp>
#include <lode/linalg/detail/given_distances.hpp>
#include <lode/linalg/detail/metric_frame.hpp>
#include <lode/linalg/detail/point_blocks.hpp>
#include <lode/linalg/label_vector.hpp>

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

/// The rows are sorted by cluster. A block of them lies in lanes, while others pass by.
class ClusterTotals {
  using Points = PointBlocks<double>;
  using Lanes = std::array<simd::Batch<double>, Points::width / simd::lanes<double>>;

 public:
  ClusterTotals(Rows<double> rows, const MetricFrame<double>& frame,
                const std::vector<std::uint32_t>& codes)
      : frame_(frame),
        clusters_(checked_clusters(codes, rows.count)),
        points_(rows, clusters_.all(), frame.metric()) {
    for (const Node row : clusters_.all()) {
      sorted_.push_back(rows[row]);
      codes_.push_back(codes[row]);
    }
  }

  Silhouette silhouette(Integer threads) {
    scores_.resize(sorted_.size());
    const std::size_t team = choose_threads(threads, points_.blocks().count() / 2);
    if (points_.columns() >= clusters_.count() + stripes) {
      measure_pairs_once(team);
    } else {
      parallel_for(points_.blocks().count(), team, [&](std::size_t block, std::size_t /*worker*/) {
        pass_by(
            block, 0, [](std::size_t, const Lanes&) {},
            [&](std::size_t point, std::size_t cluster, double total) {
              score(point, cluster, total);
            });
      });
    }
    std::vector<double> values(scores_.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[clusters_.all()[i]] = scores_[i].value();
    return with_mean(std::move(values));
  }

 private:
  static constexpr std::size_t stripes = 16;

  void score(std::size_t point, std::size_t cluster, double total) {
    scores_[point].add(total, clusters_.start(cluster + 1) - clusters_.start(cluster),
                       codes_[point] == cluster);
  }

  /// Calls `passed(row, distances)` for the rows from `first`, and `add(point, cluster, total)` as
  /// each cluster ends.
  template <class Passed, class Add>
  void pass_by(std::size_t block, std::size_t first, Passed passed, Add add) const {
    const IndexRange own = points_.blocks()[block];
    Points::Gaps gaps;
    for (std::size_t cluster = codes_[first], next = first; cluster < clusters_.count();
         ++cluster) {
      Lanes totals;
      totals.fill(simd::Batch<double>(0.0));
      for (; next < clusters_.start(cluster + 1); ++next) {
        const std::size_t line = (next - first) % gaps.size();
        if (line == 0)
          points_.measure({&sorted_[next], std::min(gaps.size(), sorted_.size() - next)}, block,
                          gaps);
        Lanes distances;
        LODE_UNROLL
        for (std::size_t b = 0; b < totals.size(); ++b) {
          totals[b] += distances[b] =
              frame_.distance(simd::load(&gaps[line][b * simd::lanes<double>]));
        }
        passed(next, distances);
      }
      const auto in_lanes = std::bit_cast<std::array<double, Points::width>>(totals);
      for (std::size_t i = 0; i < own.size; ++i) add(own.first + i, cluster, in_lanes[i]);
    }
  }

  /// A stripe of blocks meets only its own and later rows, and notes its share of their totals.
  /// That halves the work, and takes less memory than wide data does.
  void measure_pairs_once(std::size_t team) {
    const Blocks parts{sorted_.size(), round_up(divide_up(sorted_.size(), stripes), Points::width)};
    // Stripes and clusters both ascend, so each overlap of the two has a row to itself.
    Matrix<double> shares =
        Matrix<double>::Zero(signed_size(stripes + clusters_.count()), std::ssize(sorted_));
    Matrix<double> totals =
        Matrix<double>::Zero(signed_size(clusters_.count()), std::ssize(sorted_));
    parallel_for(parts.count(), team, [&](std::size_t stripe, std::size_t /*worker*/) {
      const IndexRange part = parts[stripe];
      for (std::size_t first = part.first; first < part.end(); first += Points::width) {
        const auto share = [&](std::size_t row, const Lanes& distances) {
          if (row < part.end()) return;
          if (codes_[first] == codes_[first + Points::width - 1]) {
            row_of(shares, stripe + codes_[first])[row] +=
                simd::sum(std::accumulate(distances.begin() + 1, distances.end(), distances[0]));
            return;
          }
          for (std::size_t point = first;
               const double distance :
               std::bit_cast<std::array<double, Points::width>>(distances)) {
            row_of(shares, stripe + codes_[point++])[row] += distance;
          }
        };
        pass_by(first / Points::width, part.first, share,
                [&](std::size_t point, std::size_t cluster, double total) {
                  row_of(totals, cluster)[point] = total;
                });
      }
    });
    for (std::size_t stripe = 0; stripe < parts.count(); ++stripe) {
      for (std::size_t c = codes_[parts[stripe].first]; c <= codes_[parts[stripe].end() - 1]; ++c) {
        totals.row(signed_size(c)) += shares.row(signed_size(stripe + c));
      }
    }
    for (std::size_t c = 0; c < clusters_.count(); ++c) {
      for (std::size_t point = 0; point < sorted_.size(); ++point)
        score(point, c, row_of(totals, c)[point]);
    }
  }

  MetricFrame<double> frame_;
  Groups clusters_;
  Points points_;
  std::vector<const double*> sorted_;
  std::vector<std::uint32_t> codes_;
  std::vector<SilhouetteOf> scores_;
};

}  // namespace detail

template <DenseMatrix Data, LabelVector Labels = std::initializer_list<int>>
Silhouette silhouette(const Data& data, const Labels& labels,
                      const SilhouetteOptions& options = {}) {
  const detail::RowMajorInput<typename Data::Scalar> input(data, options.threads);
  const detail::MetricFrame<double> frame(input.rows(), options.metric, options.threads);
  const Matrix<double> placed = frame.place("data", input.rows(), options.threads);
  return detail::ClusterTotals(detail::rows_in_place(placed), frame, detail::label_codes(labels))
      .silhouette(options.threads);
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
