// The two operations of a linear model on a sample, in double whatever the data's type.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/simd.hpp>
#include <lode/linalg/detail/product.hpp>
#include <lode/linalg/samples.hpp>

#include <algorithm>
#include <cstddef>

namespace lode::inline LODE_ISA::detail {

template <Real Scalar>
[[gnu::always_inline]] inline double row_dot(const Samples<Scalar>& samples, std::size_t row,
                                             const double* weights) {
  if (samples.sparse()) {
    double sum = 0;
    samples.for_each_entry(row, [&](std::size_t j, Scalar value) { sum += value * weights[j]; });
    return sum;
  }
  constexpr std::size_t lanes = simd::lanes<double>;
  const Scalar* const values = samples[row];
  simd::Batch<double> even(0);
  simd::Batch<double> odd(0);
  std::size_t j = 0;
  for (; j + 2 * lanes <= samples.columns; j += 2 * lanes) {
    simd::prefetch(values + j, 2048);
    even = xsimd::fma(simd::load_as<double>(values + j), simd::load(weights + j), even);
    odd =
        xsimd::fma(simd::load_as<double>(values + j + lanes), simd::load(weights + j + lanes), odd);
  }
  for (; j < samples.columns; j += lanes) {
    const std::size_t count = std::min(lanes, samples.columns - j);
    even =
        xsimd::fma(simd::load_first(values + j, count), simd::load_first(weights + j, count), even);
  }
  return simd::sum(even + odd);
}

/// sums += factor * the row.
template <Real Scalar>
[[gnu::always_inline]] inline void add_row(const Samples<Scalar>& samples, std::size_t row,
                                           double factor, double* sums) {
  if (samples.sparse()) {
    return samples.for_each_entry(row,
                                  [&](std::size_t j, Scalar value) { sums[j] += factor * value; });
  }
  const Scalar* const values = samples[row];
  const std::size_t columns = samples.columns;
  std::size_t j = 0;
  for (; j + simd::lanes<double> <= columns; j += simd::lanes<double>) {
    xsimd::fma(simd::load_as<double>(values + j), simd::Batch<double>(factor), simd::load(sums + j))
        .store_unaligned(sums + j);
  }
  for (; j < columns; ++j) sums[j] += factor * values[j];
}

/// Fetches the start of the row some places after `rows[i]`.
template <Real Scalar>
[[gnu::always_inline]] inline void look_ahead(const Samples<Scalar>& samples, RowList rows,
                                              std::size_t i) {
  const std::size_t row = rows[std::min(i + 6, rows.size() - 1)];
  const std::span<const Scalar> values = samples.stored(row);
  for (std::size_t byte = 0;
       byte < std::min<std::size_t>(values.size_bytes() + cache_line / 2, 512);
       byte += cache_line) {
    simd::prefetch(values.data(), byte);
    if (samples.sparse()) simd::prefetch(samples.indices + samples.starts[row], byte);
  }
}

/// scores(i, k) = weights[k] . sample i + intercepts[k].
template <Real Scalar>
void linear_scores(const Samples<Scalar>& samples, Strided<const double> weights,
                   Strided<const double> intercepts, std::size_t outputs, Integer threads,
                   double* scores) {
  const Blocks blocks =
      cache_blocks(samples.count, outputs * (4 + samples.entries() / (samples.count + 1)));
  parallel_for(blocks.count(), choose_threads(threads, blocks.count()),
               [&](std::size_t block, std::size_t /*worker*/) {
                 for (std::size_t row = blocks[block].first, end = blocks[block].end(); row < end;
                      ++row) {
                   for (std::size_t k = 0; k < outputs; ++k) {
                     scores[row * outputs + k] = row_dot(samples, row, weights[k]) + *intercepts[k];
                   }
                 }
               });
}

}  // namespace lode::inline LODE_ISA::detail
