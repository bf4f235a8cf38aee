// How kernels see a caller's data: rows in place if they are contiguous, else in one copy.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/magnitude.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/parallel.hpp>
#include <lode/core/shuffle.hpp>
#include <lode/core/simd.hpp>
#include <lode/linalg/matrix.hpp>
#include <lode/linalg/vector.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

template <Real Scalar>
struct Rows {
  const Scalar* values = nullptr;
  std::size_t count = 0;
  std::size_t columns = 0;
  std::size_t stride = 0;

  const Scalar* operator[](std::size_t row) const { return values + row * stride; }

  /// Calls `visit(first_row, values)` on stretches of `range` that are contiguous in memory.
  template <class Visit>
  void for_each_run(IndexRange range, Visit visit) const {
    const std::size_t rows_a_run = stride == columns ? range.size : 1;
    for (std::size_t row = range.first; row < range.end(); row += rows_a_run) {
      visit(row, std::span((*this)[row], rows_a_run * columns));
    }
  }

  [[nodiscard]] Rows from(std::size_t first) const {
    return {(*this)[first], count - first, columns, stride};
  }
};

template <DenseMatrix Dense>
Rows<typename Dense::Scalar> rows_in_place(const Dense& matrix) {
  return {matrix.data(), static_cast<std::size_t>(matrix.rows()),
          static_cast<std::size_t>(matrix.cols()), static_cast<std::size_t>(matrix.rowStride())};
}

/// Blocks of rows with about as many values as a core's cache holds.
inline Blocks cache_blocks(std::size_t rows, std::size_t columns) {
  return {rows, round_up(divide_up(std::size_t{1} << 16U, std::max<std::size_t>(columns, 1)), 64)};
}

/// Calls `check(row, column, value)` on each value that is not usable. Returns whether there is
/// one.
template <Real Scalar, class Check>
bool check_unusable(Rows<Scalar> rows, Check check) {
  bool found = false;
  rows.for_each_run({0, rows.count}, [&](std::size_t row, std::span<const Scalar> run) {
    if (is_usable(largest_magnitude(run))) return;
    found = true;
    for (std::size_t i = 0; i < run.size(); ++i) {
      if (!is_usable(run[i])) check(row + i / rows.columns, i % rows.columns, run[i]);
    }
  });
  return found;
}

/// Copies whole squares of a column-major matrix into rows, and returns how many rows that covers.
template <Real Scalar>
std::size_t transpose_columns(Rows<Scalar> columns, IndexRange range, Scalar* to) {
  constexpr std::size_t side = simd::lanes<Scalar>;
  if (columns.count < side) return 0;
  const std::size_t covered = range.size / side * side;
  for (std::size_t next = 0; next < columns.count; next += side) {
    const std::size_t column = std::min(next, columns.count - side);
    for (std::size_t row = range.first; row < range.first + covered; row += side) {
      simd::transpose_square(columns[column] + row, columns.stride,
                             to + row * columns.count + column, columns.count);
    }
  }
  return covered;
}

template <Real Scalar>
class RowMajorInput {
 public:
  template <DenseMatrix Dense>
  RowMajorInput(const Dense& matrix, Integer threads) {
    // Eigen 3.4 claims direct access for some indexed views that have no data().
    if constexpr ((Dense::Flags & Eigen::DirectAccessBit) != 0 && requires { matrix.data(); }) {
      const bool contiguous_rows = matrix.colStride() == 1 || matrix.cols() == 1;
      if (contiguous_rows && matrix.rowStride() >= matrix.cols()) {
        rows_ = rows_in_place(matrix);
      } else {
        copy(matrix, threads);
      }
    } else {
      copy(matrix.eval(), threads);
    }
  }

  RowMajorInput(const RowMajorInput&) = delete;
  RowMajorInput& operator=(const RowMajorInput&) = delete;
  ~RowMajorInput() = default;

  [[nodiscard]] Rows<Scalar> rows() const { return rows_; }

 private:
  template <class Dense>
  void copy(const Dense& matrix, Integer threads) {
    const auto count = static_cast<std::size_t>(matrix.rows());
    const auto columns = static_cast<std::size_t>(matrix.cols());
    require_memory("a row-major copy of the data",
                   static_cast<double>(count * columns * sizeof(Scalar)));
    copy_.resize(count * columns);
    rows_ = {copy_.data(), count, columns, columns};
    const Blocks blocks = cache_blocks(count, columns);
    parallel_for(blocks.count(), choose_threads(threads, blocks.count()),
                 [&](std::size_t block, std::size_t) {
                   const IndexRange range = blocks[block];
                   std::size_t row = range.first;
                   if (matrix.rowStride() == 1 && matrix.colStride() > 0) {
                     const auto stride = static_cast<std::size_t>(matrix.colStride());
                     row += transpose_columns<Scalar>({matrix.data(), columns, count, stride},
                                                      range, copy_.data());
                   }
                   for (; row < range.end(); ++row) {
                     for (std::size_t j = 0; j < columns; ++j) {
                       copy_[row * columns + j] = matrix.coeff(signed_size(row), signed_size(j));
                     }
                   }
                 });
  }

  Buffer<Scalar> copy_;
  Rows<Scalar> rows_;
};

inline void require_some_data(Integer rows, Integer columns) {
  if (rows > 0 && columns > 0) return;
  fail("the data is ", +rows, " x ", +columns, "; expected at least one row and one column");
}

template <Real Scalar>
void require_usable(std::string_view name, std::size_t row, std::size_t column, Scalar value) {
  if (is_usable(value)) return;
  fail(name, '(', row, ", ", column, ") is ", value,
       "; expected a finite number of magnitude at most ", largest_value);
}

/// Refuses NaN, infinite and huge values by position, and returns the largest absolute value.
template <Real Scalar>
double checked_magnitude(std::string_view name, Rows<Scalar> rows, Integer threads,
                         std::size_t first_row_number = 0) {
  const Blocks blocks = cache_blocks(rows.count, rows.columns);
  std::vector<Scalar> largest(blocks.count());
  parallel_for(blocks.count(), choose_threads(threads, blocks.count() / 2),
               [&](std::size_t block, std::size_t) {
                 rows.for_each_run(blocks[block], [&](std::size_t, std::span<const Scalar> run) {
                   largest[block] = largest_magnitude<Scalar>(
                       std::array{largest[block], largest_magnitude(run)});
                 });
               });
  const auto magnitude = largest_magnitude<Scalar>(largest);
  if (is_usable(magnitude)) return magnitude;
  check_unusable(rows, [&](std::size_t row, std::size_t column, Scalar value) {
    require_usable(name, first_row_number + row, column, value);
  });
  std::unreachable();
}

template <NumberVector Vector>
std::vector<double> checked_weights(const Vector& given, std::size_t rows) {
  std::vector<double> weights = to_vector<double>(given);
  if (weights.size() != rows) {
    fail("weights has ", weights.size(), " entries; expected one for each of the ", rows, " rows");
  }
  for (std::size_t i = 0; i < rows; ++i) {
    if (!is_usable(weights[i]) || weights[i] < 0) {
      fail("weights[", i, "] is ", weights[i], "; expected a number from 0 to ", largest_value);
    }
  }
  return weights;
}

/// Calls `visit(j, a - b)` on each batch of columns from j, in double. Spare lanes are 0.
template <Real A, Real B, class Visit>
[[gnu::always_inline]] inline void for_each_difference(const A* a, const B* b, std::size_t columns,
                                                       Visit visit) {
  std::size_t j = 0;
  for (; j + simd::lanes<double> <= columns; j += simd::lanes<double>) {
    visit(j, simd::load_as<double>(a + j) - simd::load_as<double>(b + j));
  }
  if (j < columns) {
    visit(j, simd::load_first(a + j, columns - j) - simd::load_first(b + j, columns - j));
  }
}

/// Summed directly, in double. This defines which of two rows is nearer.
template <Real A, Real B>
[[gnu::always_inline]] inline double squared_distance(const A* a, const B* b, std::size_t columns) {
  simd::Batch<double> total(0);
  for_each_difference(a, b, columns, [&](std::size_t, simd::Batch<double> difference) {
    total = xsimd::fma(difference, difference, total);
  });
  return simd::sum(total);
}

}  // namespace lode::inline LODE_ISA::detail
