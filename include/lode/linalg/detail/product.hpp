// Products of blocks that fit in cache, straight from the tile. Unlike Eigen's they pack nothing,
// allocate nothing and start no threads, and their bits do not depend on alignment.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/simd.hpp>
#include <lode/linalg/detail/tile.hpp>

#include <cstddef>

namespace lode::inline LODE_ISA::detail {

/// Entry (i, j) is at `values[i * stride + j * step]`.
template <class Scalar>
struct Strided {
  Scalar* operator[](std::size_t row) const { return values + row * stride; }
  operator Strided<const Scalar>() const
    requires(!std::is_const_v<Scalar>)
  {
    return {values, stride, step};
  }

  [[nodiscard]] Strided from(std::size_t row, std::size_t column) const {
    return {values + row * stride + column * step, stride, step};
  }
  [[nodiscard]] Strided transposed() const { return {values, step, stride}; }

  Scalar* values = nullptr;
  std::size_t stride = 0;
  std::size_t step = 1;
};

struct ProductShape {
  std::size_t rows;
  std::size_t depth;
  std::size_t columns;
};

/// C = A B, or with a `sign`, C += sign A B. The rows of B and C are contiguous, and padded to
/// whole batches.
template <Real Scalar>
[[gnu::noinline]] void multiply_blocks(Strided<const Scalar> a, Strided<const Scalar> b,
                                       Strided<Scalar> c, ProductShape shape, Scalar sign = 0) {
  const auto row_at = [a](std::size_t row) { return a[row]; };
  for_each_tile<Product>(
      Operands<Scalar, decltype(row_at)>{b.values, b.stride, row_at, a.step, shape.depth},
      {0, shape.rows}, shape.columns,
      [=](std::size_t row, std::size_t column, simd::Batch<Scalar> sums) {
        Scalar* const to = c[row] + column;
        if (sign != 0) sums = xsimd::fma(simd::Batch<Scalar>(sign), sums, simd::load(to));
        sums.store_unaligned(to);
      });
}

/// Calls `visit(j)` for the start of each batch of the first `count` values.
template <class Scalar, class Visit>
[[gnu::always_inline]] inline void for_each_batch(std::size_t count, Visit visit) {
  for (std::size_t j = 0; j < count; j += simd::lanes<Scalar>) visit(j);
}

}  // namespace lode::inline LODE_ISA::detail
