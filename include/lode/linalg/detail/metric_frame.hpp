// Coordinates in which a metric is a plain sum over columns that neither overflows nor underflows.
//
// That sum is called a gap. Gaps order pairs as distances do, and cost no square root.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/magnitude.hpp>
#include <lode/core/parallel.hpp>
#include <lode/linalg/detail/rows.hpp>
#include <lode/linalg/metric.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <string_view>

namespace lode::inline LODE_ISA::detail {

/// Above every gap.
template <Real Scalar>
inline constexpr Scalar unbounded = static_cast<Scalar>(sizeof(Scalar) == 4 ? 1e38 : 1e300);

template <Real Scalar>
class MetricFrame {
 public:
  MetricFrame() = default;

  /// Checks the data, and chooses a power of two to scale it by.
  template <Real Given>
  MetricFrame(Rows<Given> data, Metric metric, Integer threads) : metric_(metric) {
    checked("metric", static_cast<int>(metric), 0, 2);
    checked("the number of rows", Integer(data.count), 0);
    require_some_data(data.count, data.columns);
    const double magnitude = checked_magnitude("data", data, threads);
    require_sizable("data", magnitude, least_rescalable);
    if (metric != Metric::cosine && magnitude > 0) {
      const int exponent = std::ilogb(magnitude);
      scale_ = std::ldexp(1.0, std::clamp(exponent, 0, sizeof(Scalar) == 4 ? 36 : 340) - exponent);
      if (metric == Metric::euclidean) require_one_scale(data, magnitude);
    }
  }

  [[nodiscard]] Metric metric() const { return metric_; }
  [[nodiscard]] double scale() const { return scale_; }

  template <Real Given>
  [[nodiscard]] Matrix<Scalar> place(std::string_view name, Rows<Given> rows,
                                     Integer threads) const {
    require_memory("a copy of the data",
                   static_cast<double>(rows.count * rows.columns * sizeof(Scalar)));
    Matrix<Scalar> placed(rows.count, rows.columns);
    const Blocks blocks = cache_blocks(rows.count, rows.columns);
    parallel_for(blocks.count(), choose_threads(threads, blocks.count() / 2),
                 [&](std::size_t block, std::size_t /*worker*/) {
                   for (std::size_t i = blocks[block].first; i < blocks[block].end(); ++i) {
                     place_row<Given>(name, i, {rows[i], rows.columns}, row_of(placed, i));
                   }
                 });
    return placed;
  }

  /// Of one gap in double, or of a batch of them.
  template <class Value>
  [[nodiscard, gnu::always_inline]] Value distance(Value gap) const {
    using std::sqrt;
    if (metric_ == Metric::cosine) return gap * Value(0.5);
    return (metric_ == Metric::euclidean ? sqrt(gap) : gap) * Value(1 / scale_);
  }

  /// A gap that exceeds, by little, that of any pair within this distance.
  [[nodiscard]] Scalar gap_beyond(double distance) const {
    const double scaled = std::min(distance * scale_, 1e149);
    double gap = metric_ == Metric::euclidean ? scaled * scaled : scaled;
    if (metric_ == Metric::cosine) gap *= 2;
    gap *= 1 + 8 * double{std::numeric_limits<Scalar>::epsilon()};
    return static_cast<Scalar>(
        std::clamp<double>(gap, std::numeric_limits<Scalar>::min(), unbounded<Scalar>));
  }

 private:
  /// Beside a wild value, such as a mark for missing data, the squares of the others would vanish.
  template <Real Given>
  void require_one_scale(Rows<Given> data, double largest) const {
    const double least = (sizeof(Scalar) == 4 ? 1e-13 : 1e-140) / scale_;
    std::size_t sampled = 0;
    std::size_t lost = 0;
    for (std::size_t row = 0; row < data.count; row += 1 + data.count / 32, ++sampled) {
      const double own = largest_magnitude(std::span(data[row], data.columns));
      lost += own > 0 && own < least ? 1 : 0;
    }
    if (2 * lost <= sampled) return;
    std::size_t row = 0;
    while (largest_magnitude<Given>({data[row], data.columns}) < largest) ++row;
    fail("row ", row, " of data has magnitude ", largest, " and most are below ", least,
         "; expected a range whose squares fit in ", scalar_name<Scalar>);
  }

  template <Real Given>
  void place_row(std::string_view name, std::size_t number, std::span<const Given> row,
                 Scalar* to) const {
    constexpr double reach = sizeof(Scalar) == 4 ? 1e15 : 1e130;
    const double largest = largest_magnitude(row);
    for (std::size_t j = 0; !is_usable(largest); ++j) require_usable(name, number, j, row[j]);
    double factor = scale_;
    if (metric_ == Metric::cosine) {
      if (largest < 1e-300) fail("row ", number, " of ", name, " is 0, and has no cosine");
      double squares = 0;
      for (const double value : row) squares += (value / largest) * (value / largest);
      factor = 1 / largest / std::sqrt(squares);
    } else if (largest > reach / scale_) {
      fail("row ", number, " of ", name, " has magnitude ", largest, "; expected at most ",
           reach / scale_, ", given the scale of the data");
    }
    for (std::size_t j = 0; j < row.size(); ++j) to[j] = static_cast<Scalar>(row[j] * factor);
  }

  Metric metric_ = Metric::euclidean;
  double scale_ = 1;
};

}  // namespace lode::inline LODE_ISA::detail
