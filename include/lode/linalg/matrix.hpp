// The matrices that lode takes and returns. Rows are samples.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/serial.hpp>

#include <Eigen/Core>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <span>
#include <type_traits>

namespace lode::inline LODE_ISA {

template <class Scalar>
using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class Scalar>
using MatrixView = Eigen::Map<const Matrix<Scalar>>;

namespace detail {

template <class T>
concept EigenDense = requires {
  typename T::Scalar;
  T::IsVectorAtCompileTime;
  typename T::StorageKind;
} && std::same_as<typename T::StorageKind, Eigen::Dense>;

}  // namespace detail

/// Any dense Eigen expression of float or double, in either storage order.
template <class T>
concept DenseMatrix = detail::EigenDense<T> && Real<typename T::Scalar>;

/// A sized range of numbers, or an Eigen vector expression such as `X.col(j)`.
template <class T>
concept NumberVector = (detail::EigenDense<T> && bool{T::IsVectorAtCompileTime}) ||
                       (!detail::EigenDense<T> && std::ranges::sized_range<const T> &&
                        std::is_arithmetic_v<std::ranges::range_value_t<const T>>);

/// Rows of a matrix, or one row as a vector.
template <class T>
concept DenseRows = DenseMatrix<T> || NumberVector<T>;

struct PredictOptions {
  Integer threads = 0;
};

/// Views the caller's row-major memory, which must outlive the view.
template <Real Scalar>
MatrixView<Scalar> as_matrix(const Scalar* values, Integer rows, Integer columns) {
  detail::checked("rows", rows, 0, std::numeric_limits<std::int64_t>::max());
  detail::checked("columns", columns, 0);
  if (values == nullptr && rows > 0 && columns > 0) {
    detail::fail("values is a null pointer; expected a ", +rows, " x ", +columns, " matrix");
  }
  return {values, std::int64_t{rows}, std::int64_t{columns}};
}

namespace detail {

constexpr Eigen::Index signed_size(std::size_t size) { return static_cast<Eigen::Index>(size); }

template <class Scalar>
Scalar* row_of(Matrix<Scalar>& matrix, std::size_t row) {
  return matrix.data() + signed_size(row) * matrix.cols();
}

/// Of a plain matrix or vector, in the order of its memory.
template <class Plain>
auto entries_of(Plain& matrix) {
  return std::span(matrix.data(), static_cast<std::size_t>(matrix.size()));
}

template <class Scalar>
void write_matrix(ByteWriter& out, const Matrix<Scalar>& matrix) {
  require_fitted(matrix.size() > 0);
  out.put(static_cast<std::uint32_t>(matrix.rows()));
  out.put(static_cast<std::uint32_t>(matrix.cols()));
  out.put_all(entries_of(matrix));
}

template <class Scalar>
Matrix<Scalar> read_matrix(ByteReader& in) {
  const auto rows = in.get_within<std::uint32_t>("row count", 1, largest_count);
  const auto columns = in.get_within<std::uint32_t>("column count", 1, largest_count);
  return as_matrix(in.get_all<Scalar>(std::uint64_t{rows} * columns).data(), rows, columns);
}

}  // namespace detail
}  // namespace lode::inline LODE_ISA
