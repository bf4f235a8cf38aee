// Vectors of numbers from any container, as lode takes them in arguments and options.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/serial.hpp>
#include <lode/linalg/matrix.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA {

/// A `NumberVector` of integers.
template <class T>
concept IntegerVector = NumberVector<T> && (std::integral<typename T::Scalar> ||
                                            std::integral<std::ranges::range_value_t<const T>>);

namespace detail {

template <Number To, NumberVector Vector>
std::vector<To> to_vector(const Vector& values) {
  if constexpr (EigenDense<Vector>) {
    return to_vector<To>(std::span(values.eval().data(), static_cast<std::size_t>(values.size())));
  } else {
    std::vector<To> converted;
    converted.reserve(std::ranges::size(values));
    for (const auto value : values) converted.push_back(static_cast<To>(value));
    return converted;
  }
}

inline void require_values(std::string_view name, std::span<const double> values, std::size_t size,
                           double lowest = -largest_value) {
  if (values.size() != size) fail(name, " has ", values.size(), " entries; expected ", size);
  for (std::size_t i = 0; i < size; ++i) {
    if (!is_usable(values[i]) || values[i] < lowest) {
      fail(name, '[', i, "] is ", values[i], "; expected a number from ", lowest, " to ",
           largest_value);
    }
  }
}

}  // namespace detail

/// An argument that copies any `NumberVector`, or a list in braces.
struct Numbers : std::vector<double> {
  Numbers() = default;
  Numbers(std::initializer_list<double> values) : vector(values) {}
  Numbers(std::vector<double>&& values) : vector(std::move(values)) {}
  template <NumberVector Vector>
  Numbers(const Vector& values) : vector(detail::to_vector<double>(values)) {}
};

/// The same for integers.
struct Integers : std::vector<std::int64_t> {
  Integers() = default;
  Integers(std::initializer_list<Integer> values) : vector(values.begin(), values.end()) {}
  template <IntegerVector Vector>
  Integers(const Vector& values) : vector(detail::to_vector<std::int64_t>(values)) {}
};

/// An argument that copies any dense matrix, or rows in braces.
struct NumberRows : Matrix<double> {
  NumberRows(lode::Matrix<double>&& values) : Matrix(std::move(values)) {}
  template <DenseMatrix Dense>
  NumberRows(const Dense& values) : Matrix(values.unaryExpr([](double value) { return value; })) {}
  NumberRows(std::initializer_list<std::initializer_list<double>> rows) {
    setZero(std::ssize(rows), rows.size() == 0 ? 0 : std::ssize(*rows.begin()));
    double* to = data();
    for (const auto& row : rows) {
      if (std::ssize(row) != cols()) {
        detail::fail("rows have ", cols(), " and ", row.size(), " entries; expected the same");
      }
      to = std::ranges::copy(row, to).out;
    }
  }

  /// Eigen would copy from a derived class, even a moved one.
  lode::Matrix<double> release() && { return static_cast<lode::Matrix<double>&&>(*this); }
};

}  // namespace lode::inline LODE_ISA
