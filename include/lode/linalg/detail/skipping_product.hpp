// A product of blocks that skips the zeros of its left side, such as the outputs of ReLU units.
//
// A word of bits says which of 64 terms of a row count, and their rows of the right side stay in
// the nearest cache. Terms are added in the tile's order, so finite sums are the same to the bit.
#pragma once

#include <lode/core/bits.hpp>
#include <lode/core/config.hpp>
#include <lode/core/simd.hpp>
#include <lode/linalg/detail/product.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace lode::inline LODE_ISA::detail {

inline constexpr std::size_t skipping_batches = 8;

/// Of up to 64 values, padded to whole batches.
template <Real Scalar>
[[gnu::always_inline]] inline std::uint64_t nonzero_bits(const Scalar* values, std::size_t count) {
  std::uint64_t zeros = 0;
  for_each_batch<Scalar>(count, [&](std::size_t j) {
    zeros |= simd::to_bits(simd::load(values + j) == simd::Batch<Scalar>(0)) << j;
  });
  return ~zeros & low_bits(count);
}

/// Adds the chosen rows of B, times their factors, to one strip of a row.
template <Real Scalar>
[[gnu::always_inline]] inline void add_chosen_terms(std::uint64_t chosen, const Scalar* factors,
                                                    Strided<const Scalar> b, bool from_zero,
                                                    Scalar* to) {
  using Batch = simd::Batch<Scalar>;
  std::array<Batch, skipping_batches> sums;
  LODE_UNROLL
  for (std::size_t i = 0; i < sums.size(); ++i) {
    sums[i] = from_zero ? Batch(0) : simd::load(to + i * Batch::size);
  }
  for_each_bit(chosen, [&](std::size_t term) __attribute__((always_inline)) {
    const Batch factor(factors[term]);
    LODE_UNROLL
    for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i] = Product::add(sums[i], simd::load(b[term] + i * Batch::size), factor);
    }
  });
  LODE_UNROLL
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i].store_unaligned(to + i * Batch::size);
}

/// Judges by a sample of the rows.
template <Real Scalar>
bool skipping_pays(Strided<const Scalar> a, ProductShape shape) {
  if (shape.columns < skipping_batches * simd::lanes<Scalar> || shape.depth < 16) return false;
  const Blocks words{shape.depth, 64};
  const std::size_t samples = std::max<std::size_t>(words.count(), 8);
  std::size_t seen = 0;
  std::size_t nonzero = 0;
  for (std::size_t i = 0; i < samples; ++i) {
    const auto [first, size] = words[i % words.count()];
    seen += size;
    nonzero += static_cast<std::size_t>(
        std::popcount(nonzero_bits(a[i * shape.rows / samples] + first, size)));
  }
  return 3 * nonzero < 2 * seen;
}

/// C = A B. The rows of all three are contiguous, and padded to whole batches.
template <Real Scalar>
[[gnu::noinline]] void multiply_skipping_zeros(Strided<const Scalar> a, Strided<const Scalar> b,
                                               Strided<Scalar> c, ProductShape shape) {
  constexpr std::size_t strip = skipping_batches * simd::lanes<Scalar>;
  const std::size_t in_strips = skipping_pays(a, shape) ? shape.columns / strip * strip : 0;
  multiply_blocks<Scalar>(a, b.from(0, in_strips), c.from(0, in_strips),
                          {shape.rows, shape.depth, shape.columns - in_strips});
  if (in_strips == 0) return;
  std::array<std::uint64_t, 128> chosen;
  for (std::size_t top = 0; top < shape.rows; top += chosen.size()) {
    const std::size_t rows = std::min(chosen.size(), shape.rows - top);
    for (std::size_t first = 0; first < shape.depth; first += 64) {
      const Strided<const Scalar> factors = a.from(top, first);
      for (std::size_t i = 0; i < rows; ++i) {
        chosen[i] = nonzero_bits(factors[i], std::min<std::size_t>(64, shape.depth - first));
      }
      for (std::size_t column = 0; column < in_strips; column += strip) {
        for (std::size_t i = 0; i < rows; ++i) {
          // Each row of A asks for one of the next 64 rows of B.
          for (std::size_t byte = 0; byte < strip * sizeof(Scalar); byte += cache_line) {
            simd::prefetch(b[first] + column, (64 + i % 64) * b.stride * sizeof(Scalar) + byte);
          }
          add_chosen_terms(chosen[i], factors[i], b.from(first, column), first == 0,
                           c[top + i] + column);
        }
      }
    }
  }
}

}  // namespace lode::inline LODE_ISA::detail
