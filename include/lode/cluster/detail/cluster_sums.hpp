// The mergeable summary of a k-means step.
//
// Rows are summed as offsets from their centre, in double. Data far from the origin then loses no
// digits, and rows that equal their centre add exactly nothing.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/serial.hpp>
#include <lode/core/simd.hpp>
#include <lode/linalg/detail/rows.hpp>
#include <lode/linalg/matrix.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// The data of a fit. Without weights, every row has weight 1.
template <Real Scalar>
struct WeightedRows {
  Rows<Scalar> rows;
  std::span<const double> weights;
  double magnitude = 0;  ///< The largest absolute value.

  [[nodiscard]] double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
};

class ClusterSums {
 public:
  ClusterSums(std::size_t clusters, std::size_t columns)
      : clusters_(clusters),
        columns_(columns),
        stride_(offsets_at + round_up(columns, Batch::size)),
        values_(clusters * stride_, 0.0) {}

  [[nodiscard]] std::size_t clusters() const { return clusters_; }
  [[nodiscard]] double weight(std::size_t c) const { return of(c)[weight_at]; }
  /// The rows of positive weight.
  [[nodiscard]] double members(std::size_t c) const { return of(c)[members_at]; }
  /// The weighted sum of squared distances to the centres that the rows were added with.
  [[nodiscard]] double squared_error(std::size_t c) const {
    return simd::sum(simd::load(of(c) + errors_at));
  }
  /// From the centre to the mean of a cluster that is not empty.
  [[nodiscard]] double mean_offset(std::size_t c, std::size_t column) const {
    return of(c)[offsets_at + column] / weight(c);
  }

  [[nodiscard]] std::vector<double> weights() const {
    std::vector<double> all(clusters_);
    for (std::size_t c = 0; c < clusters_; ++c) all[c] = weight(c);
    return all;
  }

  [[nodiscard]] double total_weight() const { return total(&ClusterSums::weight); }
  [[nodiscard]] double inertia() const { return total(&ClusterSums::squared_error); }

  /// A negative weight takes the row out again.
  template <Real Scalar>
  [[gnu::always_inline]] void add(std::size_t c, const Scalar* row, const Scalar* center,
                                  double weight) {
    double* const sums = of(c);
    Batch errors = simd::load(sums + errors_at);
    for_each_difference(row, center, columns_, [&](std::size_t j, Batch offset) {
      const Batch weighted = offset * Batch(weight);
      (simd::load(sums + offsets_at + j) + weighted).store_unaligned(sums + offsets_at + j);
      errors = xsimd::fma(weighted, offset, errors);
    });
    errors.store_unaligned(sums + errors_at);
    sums[weight_at] += weight;
    sums[members_at] += weight == 0 ? 0 : std::copysign(1.0, weight);
  }

  void merge(const ClusterSums& other) {
    if (other.clusters_ != clusters_ || other.columns_ != columns_) {
      fail("the sums are ", clusters_, " x ", columns_, " and ", other.clusters_, " x ",
           other.columns_, "; expected one shape");
    }
    simd::combine<double>(values_, other.values_, std::plus{});
  }

  void clear() { std::ranges::fill(values_, 0.0); }

  /// Moves a centre to the nearest representable mean of its rows; returns the squared distance.
  template <Real Scalar>
  double move_to_mean(std::size_t c, Scalar* center) {
    if (members(c) == 0 || weight(c) <= 0) return 0;
    double squared_shift = 0;
    for (std::size_t j = 0; j < columns_; ++j) {
      const auto mean = static_cast<Scalar>(center[j] + mean_offset(c, j));
      const double shift = double{mean} - double{center[j]};
      center[j] = mean;
      of(c)[offsets_at + j] -= weight(c) * shift;
      squared_shift += shift * shift;
    }
    return squared_shift;
  }

  void write(ByteWriter& out) const {
    out.put(static_cast<std::uint32_t>(clusters_));
    out.put(static_cast<std::uint32_t>(3 + columns_));
    for (std::size_t c = 0; c < clusters_; ++c) {
      for (const double field : {weight(c), members(c), squared_error(c)}) out.put(field);
      out.put_all(std::span(of(c) + offsets_at, columns_));
    }
  }

  static ClusterSums read(ByteReader& in) {
    const Matrix<double> saved = read_matrix<double>(in);
    const Rows<double> rows = rows_in_place(saved);
    ClusterSums sums(rows.count, checked("saved column count", saved.cols(), 4) - 3);
    for (std::size_t c = 0; c < rows.count; ++c) {
      sums.of(c)[weight_at] = rows[c][0];
      sums.of(c)[members_at] = rows[c][1];
      sums.of(c)[errors_at] = rows[c][2];
      std::copy_n(rows[c] + 3, sums.columns_, sums.of(c) + offsets_at);
    }
    return sums;
  }

 private:
  using Batch = simd::Batch<double>;

  // A cluster's values: two totals, a batch of partial squared errors, and the summed offsets.
  static constexpr std::size_t weight_at = 0;
  static constexpr std::size_t members_at = 1;
  static constexpr std::size_t errors_at = Batch::size;
  static constexpr std::size_t offsets_at = 2 * Batch::size;

  double* of(std::size_t c) { return &values_[c * stride_]; }
  [[nodiscard]] const double* of(std::size_t c) const { return &values_[c * stride_]; }

  [[nodiscard]] double total(double (ClusterSums::*field)(std::size_t) const) const {
    double sum = 0;
    for (std::size_t c = 0; c < clusters_; ++c) sum += (this->*field)(c);
    return sum;
  }

  std::size_t clusters_;
  std::size_t columns_;
  std::size_t stride_;
  Buffer<double> values_;
};

}  // namespace lode::inline LODE_ISA::detail
