// Every kernel method sees its kernel as a source of small blocks of values. It is then compiled
// once for all kernels and kinds of sample, and a block is used while it is still in the cache.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/linalg/detail/product.hpp>
#include <lode/linalg/samples.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <span>

namespace lode::inline LODE_ISA::detail {

inline constexpr std::size_t block_rows = 16 * tile_height;
/// Short sums in the scalar type feed long ones in double.
inline constexpr std::size_t rows_a_short_sum = 8 * block_rows;

template <Real Scalar>
inline constexpr std::size_t block_columns = 2 * panel_width<Scalar>;

/// Some columns of a kernel matrix, made ready for any rows.
template <Real Scalar>
struct KernelColumns {
  [[nodiscard]] Blocks strips() const { return {count, block_columns<Scalar>}; }

  /// Calls `visit(places, block)` for each run of `rows` in one strip of the columns.
  template <class Visit>
  void for_each_block(RowList rows, std::size_t strip, std::size_t worker, Visit visit) const {
    alignas(cache_line) std::array<Scalar, block_rows * block_columns<Scalar>> block;
    const Blocks runs{rows.size(), block_rows};
    for (std::size_t run = 0; run < runs.count(); ++run) {
      fill(rows.subspan(runs[run].first, runs[run].size), strips()[strip], block.data(), worker);
      visit(runs[run], Strided<const Scalar>{block.data(), block_columns<Scalar>});
    }
  }

  /// Calls `store(place, columns, values)` for each of `rows` and each strip.
  template <class Store>
  void for_each_value(RowList rows, Store store) const {
    const Blocks slabs{rows.size(), 8 * block_rows};
    const std::size_t across = strips().count();
    parallel_for(
        slabs.count() * across, team(rows.size()), [&](std::size_t task, std::size_t worker) {
          const IndexRange slab = slabs[task / across];
          for_each_block(rows.subspan(slab.first, slab.size), task % across, worker,
                         [&](IndexRange run, Strided<const Scalar> block) {
                           for (std::size_t i = 0; i < run.size; ++i) {
                             store(slab.first + run.first + i, strips()[task % across], block[i]);
                           }
                         });
        });
  }

  /// Adds the sum over i of coefficients(i, k) K(rows[i], column) to `sums(column, k)`.
  void add_expansion(RowList rows, Strided<const Scalar> coefficients, std::size_t outputs,
                     Strided<double> sums) const {
    parallel_for(strips().count(), team(rows.size()), [&](std::size_t strip, std::size_t worker) {
      using Part = Eigen::Array<Scalar, Eigen::Dynamic, block_columns<Scalar>, Eigen::RowMajor>;
      const auto [first, size] = strips()[strip];
      Part part = Part::Zero(signed_size(outputs), block_columns<Scalar>);
      for_each_block(rows, strip, worker,
                     [&, start = first, width = size](IndexRange run, Strided<const Scalar> block) {
                       multiply_blocks<Scalar>(coefficients.from(run.first, 0).transposed(), block,
                                               {part.data(), block_columns<Scalar>},
                                               {outputs, run.size, width}, 1);
                       if (run.end() % rows_a_short_sum != 0 && run.end() < rows.size()) return;
                       for (std::size_t j = 0; j < width; ++j) {
                         for (std::size_t k = 0; k < outputs; ++k) {
                           sums[start + j][k] +=
                               std::exchange(part(signed_size(k), signed_size(j)), 0);
                         }
                       }
                     });
    });
  }

  [[nodiscard]] std::size_t team(std::size_t rows) const {
    return rows * count < 1U << 15U ? 1 : threads;
  }

  std::size_t count = 0;
  std::size_t threads = 1;
  /// Writes `block_columns` apart the values of up to `block_rows` rows in a strip, padded with
  /// finite numbers to whole batches.
  std::function<void(RowList rows, IndexRange strip, Scalar* block, std::size_t worker)> fill;
};

/// The kernel between two sets of samples: the rows and the columns.
template <Real Scalar>
struct KernelSource {
  std::size_t columns = 0;
  bool costly = false;  ///< Whether a value takes longer to compute than to fetch from memory.
  /// The columns ascend.
  std::function<KernelColumns<Scalar>(RowList columns, std::size_t threads)> choose;
};

/// Refuses values whose sums would overflow.
template <Real Scalar>
void require_kernel_values(std::span<const Scalar> values) {
  const Scalar largest = largest_magnitude(values);
  if (magnitude_bits(double{largest}) <= magnitude_bits(sizeof(Scalar) == 4 ? 1e25 : 1e140)) return;
  fail("a kernel value is ", largest, ", too large for ", scalar_name<Scalar>,
       " or not a number; scale the data");
}

/// From `value(row, column)`, one at a time.
template <Real Scalar, class Value>
KernelSource<Scalar> pairwise_source(std::size_t columns, bool costly, Value value) {
  const auto shared = std::make_shared<const Value>(std::move(value));
  return {columns, costly, [shared](RowList chosen, std::size_t threads) {
            const auto fill = [shared, all = std::vector(chosen.begin(), chosen.end())](
                                  RowList rows, IndexRange strip, Scalar* block,
                                  std::size_t /*worker*/) {
              for (const std::size_t row : rows) {
                for (std::size_t j = 0; j < block_columns<Scalar>; ++j) {
                  block[j] = j < strip.size
                                 ? static_cast<Scalar>((*shared)(row, all[strip.first + j]))
                                 : 0;
                }
                require_kernel_values<Scalar>({block, strip.size});
                block += block_columns<Scalar>;
              }
            };
            return KernelColumns<Scalar>{chosen.size(), threads, fill};
          }};
}

/// The whole matrix, of a source with this many rows. `store(strip, values, to)` writes each part.
template <Real Scalar, class Store>
Matrix<Scalar> kernel_matrix(const KernelSource<Scalar>& source, std::size_t rows, Integer threads,
                             Store store) {
  require_memory("the kernel matrix", static_cast<double>(rows * source.columns) * sizeof(Scalar));
  Matrix<Scalar> all(rows, source.columns);
  prefer_huge_pages(all.data(), rows * source.columns * sizeof(Scalar));
  source.choose(row_numbers(source.columns), choose_threads(threads, rows * source.columns >> 14U))
      .for_each_value(row_numbers(rows),
                      [&](std::size_t row, IndexRange columns, const Scalar* values) {
                        store(columns, values, row_of(all, row) + columns.first);
                      });
  return all;
}

template <Real Scalar>
Matrix<Scalar> kernel_matrix(const KernelSource<Scalar>& source, std::size_t rows,
                             Integer threads) {
  return kernel_matrix(source, rows, threads,
                       [](IndexRange strip, const Scalar* values, Scalar* to) {
                         std::copy_n(values, strip.size, to);
                       });
}

}  // namespace lode::inline LODE_ISA::detail
