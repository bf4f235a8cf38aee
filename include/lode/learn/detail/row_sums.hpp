// The product X' F of some rows of the data, with a 1 after each, and a matrix of factors.
//
// The factors of a row may depend on its scores, so a Hessian product reads the data once. Dense
// rows with several scores go in blocks through the tile.
#pragma once

#include <lode/core/config.hpp>
#include <lode/learn/detail/row_products.hpp>
#include <lode/linalg/detail/moments.hpp>

#include <cstddef>
#include <span>

namespace lode::inline LODE_ISA::detail {

template <Real Scalar, class Find>
void add_singly(const Samples<Scalar>& samples, RowList rows, std::size_t outputs,
                const double* point, Find find, double* sums) {
  const std::size_t width = samples.columns + 1;
  Buffer<double> factors(outputs);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    look_ahead(samples, rows, i);
    for (std::size_t k = 0; k < outputs && point != nullptr; ++k) {
      factors[k] = row_dot(samples, rows[i], point + k * width) + point[(k + 1) * width - 1];
    }
    find(rows[i], factors.data());
    for (std::size_t k = 0; k < outputs; ++k) {
      add_row(samples, rows[i], factors[k], sums + k * width);
      sums[(k + 1) * width - 1] += factors[k];
    }
  }
}

/// `by_column` is the point transposed and padded, or empty.
template <Real Scalar, class Find>
void add_in_blocks(const Samples<Scalar>& samples, RowList rows, std::size_t outputs,
                   const Matrix<double>& by_column, Find find, double* sums) {
  const std::size_t width = samples.columns + 1;
  const std::size_t stride = round_up(width, simd::lanes<double>);
  const std::size_t across = round_up(outputs, simd::lanes<double>);
  const Blocks runs{rows.size(), 32};
  Buffer<double> block(runs.block_size * stride, 0);
  Buffer<double> factors(runs.block_size * across);
  for (std::size_t run = 0; run < runs.count(); ++run) {
    const auto [first, size] = runs[run];
    for (std::size_t i = 0; i < size; ++i) {
      look_ahead(samples, rows, first + i);
      std::copy_n(samples[rows[first + i]], samples.columns, &block[i * stride]);
      block[i * stride + samples.columns] = 1;
    }
    if (by_column.size() > 0) {
      multiply_blocks<double>({block.data(), stride}, {by_column.data(), across},
                              {factors.data(), across}, {size, width, outputs});
    }
    for (std::size_t i = 0; i < size; ++i) find(rows[first + i], &factors[i * across]);
    // A row's last batch adds zeros to the start of the next.
    multiply_blocks<double>({factors.data(), 1, across}, {block.data(), stride}, {sums, width},
                            {outputs, size, width}, 1);
  }
}

/// `find(row, factors)` sets a row's factors. If there is a `point`, they hold its scores until
/// then. The point and the result have weights and an intercept for each output.
template <Real Scalar, class Find>
Eigen::VectorXd sum_rows(const Samples<Scalar>& samples, RowList rows, std::size_t outputs,
                         const double* point, Integer threads, Find find) {
  const std::size_t width = samples.columns + 1;
  const bool in_blocks = !samples.sparse() && outputs > 1;
  Matrix<double> by_column;
  if (in_blocks && point != nullptr) {
    by_column.setZero(signed_size(width), signed_size(round_up(outputs, simd::lanes<double>)));
    by_column.leftCols(signed_size(outputs)) = as_matrix(point, outputs, width).transpose();
  }
  const std::size_t work = outputs * (samples.entries() / samples.count + 8) / (in_blocks ? 8 : 1);
  return sum_over_blocks(rows.size(), work, outputs * width + simd::lanes<double>, threads,
                         [&](IndexRange range, double* sums) {
                           const RowList part = rows.subspan(range.first, range.size);
                           in_blocks ? add_in_blocks(samples, part, outputs, by_column, find, sums)
                                     : add_singly(samples, part, outputs, point, find, sums);
                         })
      .head(signed_size(outputs * width));
}

}  // namespace lode::inline LODE_ISA::detail
