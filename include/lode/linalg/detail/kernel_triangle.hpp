// The upper triangle of the kernel matrix of some rows, ready to factor.
#pragma once

#include <lode/core/config.hpp>
#include <lode/linalg/detail/cholesky.hpp>
#include <lode/linalg/detail/kernel_blocks.hpp>

#include <algorithm>
#include <cstddef>

namespace lode::inline LODE_ISA::detail {

template <Real Scalar>
Cholesky kernel_triangle(const KernelSource<Scalar>& source, RowList rows, Integer threads) {
  Cholesky matrix(rows.size());
  const KernelColumns<Scalar> columns =
      source.choose(rows, choose_threads(threads, rows.size() / 256));
  const Blocks strips = columns.strips();
  parallel_for(strips.count(), columns.threads, [&](std::size_t task, std::size_t worker) {
    const std::size_t strip = strips.count() - 1 - task;
    const IndexRange range = strips[strip];
    const std::size_t height = std::min(rows.size(), round_up(range.end(), Cholesky::width));
    columns.for_each_block(
        rows.first(height), strip, worker, [&](IndexRange run, Strided<const Scalar> block) {
          for (std::size_t first = range.first; first < range.end(); first += Cholesky::width) {
            for (std::size_t i = run.first; i < std::min(run.end(), first + Cholesky::width); ++i) {
              std::copy_n(block[i - run.first] + first - range.first,
                          std::min(Cholesky::width, range.end() - first), &matrix(i, first));
            }
          }
        });
  });
  return matrix;
}

}  // namespace lode::inline LODE_ISA::detail
