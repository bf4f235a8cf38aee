// Rules out leaves of wide points by |a|^2 + |b|^2 - 2 a.b in float, at a quarter of the cost of
// differences in double. That is taken only as a lower bound, so the searches stay exact.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/simd.hpp>
#include <lode/linalg/detail/point_blocks.hpp>
#include <lode/linalg/detail/rows.hpp>
#include <lode/linalg/detail/tile.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

template <Real Scalar>
class GapScreen {
 public:
  /// Queries lie in lanes, a column after a column.
  struct Queries {
    Buffer<float> columns;
    GroupArray<float> squares;
    std::size_t count;
  };

  GapScreen() = default;

  /// Point i is row `order[i]`. Medians of a sample are the origin, so outliers do not move it.
  GapScreen(Rows<Scalar> rows, std::span<const std::uint32_t> order)
      : origin_(rows.columns), points_(rows.count * rows.columns), squares_(rows.count) {
    std::array<double, 15> sample{};
    const auto median_of = [&](auto value_at) {
      for (std::size_t i = 0; i < sample.size(); ++i)
        sample[i] = value_at(rows[i * rows.count / sample.size()]);
      std::ranges::nth_element(sample, sample.begin() + sample.size() / 2);
      return sample[sample.size() / 2];
    };
    for (std::size_t j = 0; j < rows.columns; ++j)
      origin_[j] = median_of([j](const Scalar* row) { return row[j]; });
    const double reach = median_of([&](const Scalar* row) {
      double farthest = 0;
      for (std::size_t j = 0; j < rows.columns; ++j)
        farthest = std::max(farthest, std::abs(row[j] - origin_[j]));
      return farthest;
    });
    scale_ = reach > 1e-100 ? std::ldexp(1.0, -std::ilogb(reach)) : 1;
    for (std::size_t i = 0; i < rows.count; ++i)
      squares_[i] = place(rows[order[i]], &points_[i * rows.columns], 1);
  }

  [[nodiscard]] bool empty() const { return points_.empty(); }

  void prepare(std::span<const Scalar* const> rows, Queries& queries) const {
    queries.count = rows.size();
    queries.columns.assign(origin_.size() * most_in_group, 0);
    for (std::size_t i = 0; i < rows.size(); ++i)
      queries.squares[i] = place(rows[i], &queries.columns[i], most_in_group);
  }

  /// For each query, a number that its gap to none of these points is below.
  [[gnu::noinline]] void bound(const Queries& queries, IndexRange points, Scalar* least) const {
    using Batch = simd::Batch<float>;
    alignas(cache_line) GroupArray<float> lowest;
    lowest.fill(unplaced);
    const auto row_at = [this, depth = origin_.size()](std::size_t i) {
      return &points_[i * depth];
    };
    for_each_tile<Product>(
        Operands<float, decltype(row_at)>{queries.columns.data(), most_in_group, row_at, 1,
                                          origin_.size()},
        points, queries.count, [&](std::size_t point, std::size_t query, Batch products) {
          xsimd::min(simd::load(&lowest[query]), Batch(squares_[point]) - products - products)
              .store_aligned(&lowest[query]);
        });
    const double unit = 1 / (scale_ * scale_);
    for (std::size_t i = 0; i < queries.count; ++i) {
      least[i] = static_cast<Scalar>(std::max(double{lowest[i]} + queries.squares[i], 0.0) * unit);
    }
  }

 private:
  /// A row so far out that it could overflow has minus this as its square, and is never ruled out.
  static constexpr float unplaced = 1e36F;

  /// Returns the square of the row's length, less all that rounding and underflow could add to a
  /// gap.
  float place(const Scalar* row, float* to, std::size_t step) const {
    double square = 0;
    for (std::size_t j = 0; j < origin_.size(); ++j) {
      const double value = std::clamp((row[j] - origin_[j]) * scale_, -1e15, 1e15);
      to[j * step] = static_cast<float>(value);
      square += value * value;
    }
    if (square < 1e29) {
      return static_cast<float>(square * (1 - 0x1p-22 * static_cast<double>(origin_.size() + 8)) -
                                1e-25);
    }
    for (std::size_t j = 0; j < origin_.size(); ++j) to[j * step] = 0;
    return -unplaced;
  }

  std::vector<double> origin_;
  double scale_ = 1;
  Buffer<float> points_;
  Buffer<float> squares_;
};

}  // namespace lode::inline LODE_ISA::detail
