// A matrix in the form that kernels read: zeros pad each row to
// whole batches, and the rows to a whole number of lanes.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/shuffle.hpp>
#include <lode/core/simd.hpp>
#include <lode/linalg/detail/product.hpp>
#include <lode/linalg/matrix.hpp>

#include <array>
#include <cstddef>
#include <ranges>
#include <span>
#include <type_traits>

namespace lode::inline LODE_ISA::detail {

template <Real Scalar>
class Padded {
 public:
  static constexpr std::size_t lanes = simd::lanes<Scalar>;

  Padded() = default;
  Padded(std::size_t rows, std::size_t columns, std::size_t spare_columns = 0)
      : rows_(rows), columns_(columns), width_(round_up(columns + spare_columns, lanes)) {
    require_memory("a matrix", static_cast<double>(rows) * static_cast<double>(width_) *
                                   static_cast<double>(sizeof(Scalar)));
    values_.assign(round_up(rows, lanes) * width_, 0);
  }

  template <DenseMatrix Dense>
  explicit Padded(const Dense& given)
      : Padded(static_cast<std::size_t>(given.rows()), static_cast<std::size_t>(given.cols())) {
    matrix() = given.template cast<Scalar>();
  }

  /// Keeps the entries if the shape is the same.
  void reshape(std::size_t rows, std::size_t columns) {
    if (rows != rows_ || columns != columns_) *this = {rows, columns};
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] std::span<const Scalar> all() const { return values_; }
  std::span<Scalar> all_to_change() { return values_; }

  auto* operator[](this auto& self, std::size_t row) {
    return self.values_.data() + row * self.width();
  }

  [[nodiscard]] Strided<Scalar> strided() { return {values_.data(), width()}; }
  [[nodiscard]] Strided<const Scalar> strided() const { return {values_.data(), width()}; }

  template <class Self>
  [[nodiscard]] auto matrix(this Self&& self) {
    using Plain = std::conditional_t<std::is_const_v<std::remove_reference_t<Self>>,
                                     const Matrix<Scalar>, Matrix<Scalar>>;
    return Eigen::Map<Plain, 0, Eigen::OuterStride<>>(
        self.values_.data(), signed_size(self.rows_), signed_size(self.columns_),
        Eigen::OuterStride<>(signed_size(self.width())));
  }

  [[nodiscard]] auto each_row() const {
    return std::views::iota(std::size_t{0}, rows_) | std::views::transform([this](std::size_t row) {
             return Eigen::Map<const Eigen::RowVectorX<Scalar>>((*this)[row],
                                                                signed_size(columns_));
           });
  }

  void scale_columns(std::span<const double> scales) {
    for (std::size_t i = 0; i < rows_; ++i) {
      Scalar* const row = (*this)[i];
      for (std::size_t j = 0; j < columns_; ++j) row[j] = static_cast<Scalar>(row[j] * scales[j]);
    }
  }

  void scale_rows(std::span<const double> scales) {
    for (std::size_t i = 0; i < rows_; ++i) {
      for_each_batch<Scalar>(
          columns_, [row = (*this)[i], scale = static_cast<Scalar>(scales[i])](std::size_t j) {
            (simd::load(row + j) * scale).store_unaligned(row + j);
          });
    }
  }

  /// Copies the upper triangle of a square matrix to the lower.
  void mirror() {
    for (std::size_t i = 0; i < rows_; ++i) {
      for (std::size_t j = 0; j < i; ++j) (*this)[i][j] = (*this)[j][i];
    }
  }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t width_ = 0;
  Buffer<Scalar> values_;
};

/// Transposes at least these rows and columns, in whole squares of a batch each way.
template <Real Scalar>
void transpose_squares(Strided<const Scalar> from, std::size_t rows, std::size_t columns,
                       Strided<Scalar> to) {
  constexpr std::size_t side = simd::lanes<Scalar>;
  for (std::size_t row = 0; row < rows; row += side) {
    for (std::size_t column = 0; column < columns; column += side) {
      simd::transpose_square(from[row] + column, from.stride, to[column] + row, to.stride);
    }
  }
}

template <Real To, Real From>
decltype(auto) converted(const Padded<From>& given) {
  if constexpr (std::same_as<To, From>) {
    return given;
  } else {
    return Padded<To>(given.matrix());
  }
}

}  // namespace lode::inline LODE_ISA::detail
