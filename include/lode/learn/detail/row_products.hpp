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
  const auto ahead = [&](std::size_t places) {
    return rows[std::min(i + places, rows.size() - 1)];
  };
  if (samples.sparse()) {
    __builtin_prefetch(samples.starts + ahead(12));
    const int start = samples.starts[ahead(4)];
    LODE_UNROLL
    for (std::size_t line = 0; line < 4; ++line) {
      simd::prefetch(samples.values + start, line * cache_line);
      simd::prefetch(samples.indices + start, line * cache_line);
    }
    return;
  }
  const std::size_t bytes =
      std::min<std::size_t>(samples.columns * sizeof(Scalar) + cache_line / 2, 512);
  for (std::size_t byte = 0; byte < bytes; byte += cache_line) {
    simd::prefetch(samples[ahead(6)], byte);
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
