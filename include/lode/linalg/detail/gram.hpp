// The Gram matrix A' A, in double, of rows that arrive a block at a time.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/linalg/detail/moments.hpp>
#include <lode/linalg/detail/padded.hpp>
#include <lode/linalg/detail/thin_product.hpp>

#include <algorithm>
#include <cstddef>

namespace lode::inline LODE_ISA::detail {

inline constexpr std::size_t gram_block_rows = 64;

/// Adds to the upper triangle of `sums`. `fill(rows, block)` writes some of `range` to the top of
/// `block`, which has `gram_block_rows`.
template <Real Scalar, class Fill>
void add_gram(IndexRange range, std::size_t columns, Padded<Scalar>& block, Strided<Scalar> sums,
              const Fill& fill) {
  for (std::size_t first = range.first; first < range.end(); first += gram_block_rows) {
    const IndexRange rows{first, std::min(gram_block_rows, range.end() - first)};
    fill(rows, block.strided());
    multiply_thin<Scalar>(block.strided().transposed(), block.strided(), sums,
                          {columns, rows.size, columns}, Store::add_upper);
  }
}

/// With blocks of float, sums move to double every few hundred rows.
template <Real Scalar = double, class Fill>
Padded<double> gram_of(std::size_t rows, std::size_t columns, Integer threads, const Fill& fill) {
  Padded<double> gram(columns, columns);
  const std::size_t size = columns * gram.width();
  const Eigen::VectorXd sums =
      sum_over_blocks(rows, size / 16 + columns, size, threads, [&](IndexRange range, double* own) {
        // Rows an odd number of cache lines apart do not evict each other.
        constexpr std::size_t line = cache_line / sizeof(Scalar);
        Padded<Scalar> block(std::min(rows, gram_block_rows), round_up(columns, line) | line);
        if constexpr (std::same_as<Scalar, double>) {
          add_gram(range, columns, block, {own, gram.width()}, fill);
        } else {
          Padded<float> part(columns, columns);
          for (std::size_t first = range.first; first < range.end(); first += 512) {
            add_gram({first, std::min<std::size_t>(512, range.end() - first)}, columns, block,
                     part.strided(), fill);
            for (std::size_t i = 0; i < columns; ++i) {
              for (std::size_t j = i; j < columns; ++j) own[i * gram.width() + j] += part[i][j];
              std::fill_n(part[i], columns, 0);
            }
          }
        }
      });
  std::copy_n(sums.data(), size, gram[0]);
  gram.mirror();
  return gram;
}

template <Real Scalar>
Padded<double> gram_of(const Padded<Scalar>& a, Integer threads) {
  return gram_of(a.rows(), a.columns(), threads, [&](IndexRange rows, Strided<double> block) {
    for (std::size_t i = 0; i < rows.size; ++i) {
      for_each_batch<double>(a.columns(), [from = a[rows.first + i], to = block[i]](std::size_t j) {
        simd::load_as<double>(from + j).store_unaligned(to + j);
      });
    }
  });
}

}  // namespace lode::inline LODE_ISA::detail
