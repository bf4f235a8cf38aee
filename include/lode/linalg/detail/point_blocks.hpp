// Points stored a few dozen to a block, one a SIMD lane, and their gaps from other rows.
//
// Gaps are summed from differences, so an offset costs no precision, and the gap from a to b has
// the same bits as that from b to a.
#pragma once

#include <lode/core/bits.hpp>
#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/simd.hpp>
#include <lode/linalg/detail/product.hpp>
#include <lode/linalg/metric.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace lode::inline LODE_ISA::detail {

/// The most rows that are measured at once. A set of them is then one word of bits.
inline constexpr std::size_t most_in_group = 64;

template <class T>
using GroupArray = std::array<T, most_in_group>;

template <Real Scalar>
class PointBlocks {
 public:
  static constexpr std::size_t width = round_up(24, panel_width<Scalar>);
  /// Row i of this holds the gaps from row i to the points of a block.
  struct alignas(cache_line) Gaps : GroupArray<std::array<Scalar, width>> {};

  PointBlocks() = default;

  /// Point i is row `order[i]`. Spare lanes repeat the last.
  PointBlocks(Rows<Scalar> rows, std::span<const std::uint32_t> order, Metric metric)
      : size_(order.size()),
        columns_(rows.columns),
        absolute_(metric == Metric::manhattan),
        values_(round_up(size_, width) * columns_) {
    for (std::size_t i = 0; i < round_up(size_, width); ++i) {
      set(i, rows[order[std::min(i, size_ - 1)]]);
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] Blocks blocks() const { return {size_, width}; }
  [[nodiscard]] bool absolute() const { return absolute_; }

  /// The point's first coordinate. The others follow `width` apart.
  [[nodiscard]] const Scalar* at(std::size_t point) const { return &values_[offset(point)]; }
  void get(std::size_t point, Scalar* row) const {
    for (std::size_t j = 0; j < columns_; ++j) row[j] = at(point)[j * width];
  }
  void set(std::size_t point, const Scalar* row) {
    for (std::size_t j = 0; j < columns_; ++j) values_[offset(point) + j * width] = row[j];
  }

  [[gnu::noinline]] void measure(std::span<const Scalar* const> rows, std::size_t block,
                                 Gaps& gaps) const {
    const auto row_at = [rows](std::size_t i) { return rows[i]; };
    const Operands<Scalar, decltype(row_at)> operands{at(block * width), width, row_at, 1,
                                                      columns_};
    const auto store = [&](std::size_t i, std::size_t lane, simd::Batch<Scalar> sums) {
      sums.store_unaligned(&gaps[i][lane]);
    };
    if (absolute_) {
      for_each_tile<AbsoluteDifference>(operands, {0, rows.size()}, width, store);
    } else {
      for_each_tile<SquaredDifference>(operands, {0, rows.size()}, width, store);
    }
  }

  /// Bit i says whether lane i of a block passes `test(first lane of a batch)`.
  template <class Test>
  [[gnu::always_inline]] static std::uint64_t lanes_where(Test test) {
    std::uint64_t bits = 0;
    LODE_UNROLL
    for (std::size_t lane = 0; lane < width; lane += simd::lanes<Scalar>) {
      bits |= simd::to_bits(test(lane)) << lane;
    }
    return bits;
  }

 private:
  [[nodiscard]] std::size_t offset(std::size_t point) const {
    return point / width * width * columns_ + point % width;
  }

  std::size_t size_ = 0;
  std::size_t columns_ = 0;
  bool absolute_ = false;
  Buffer<Scalar> values_;
};

}  // namespace lode::inline LODE_ISA::detail
