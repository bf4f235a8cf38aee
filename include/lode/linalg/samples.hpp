// Rows of data, dense or sparse, as one type, so that a method is written and compiled once for
// both.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/serial.hpp>
#include <lode/linalg/detail/rows.hpp>
#include <lode/linalg/matrix.hpp>
#include <lode/linalg/sparse_matrix.hpp>

#include <Eigen/SparseCore>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

/// The sparse matrix that lode returns, and reads in place.
template <class Scalar>
using SparseRows = Eigen::SparseMatrix<Scalar, Eigen::RowMajor>;

/// A dense or sparse Eigen matrix of float or double, with a row for each sample.
template <class T>
concept SampleMatrix = DenseMatrix<T> || (SparseMatrix<T> && Real<typename T::Scalar>);

/// One sample: a range of numbers, or a dense or sparse Eigen vector.
template <class T>
concept SampleVector = NumberVector<T> || (SparseMatrix<T> && bool{T::IsVectorAtCompileTime});

template <class T>
concept VectorData = SampleMatrix<T> || SampleVector<T>;

namespace detail {

using RowList = std::span<const std::uint32_t>;

inline std::vector<std::uint32_t> row_numbers(std::size_t count, std::size_t first = 0) {
  std::vector<std::uint32_t> rows(count);
  std::ranges::iota(rows, static_cast<std::uint32_t>(first));
  return rows;
}

/// Gathers sparse rows, whose entries come in ascending columns.
template <Real Scalar>
struct SparseBuilder {
  void add(std::size_t column, Scalar value) {
    indices.push_back(static_cast<int>(column));
    values.push_back(value);
  }
  void end_row() {
    starts.push_back(static_cast<int>(checked("the number of entries", Integer(values.size()), 0)));
  }
  void append(const SparseBuilder& more) {
    checked("the number of entries", Integer(values.size() + more.values.size()), 0);
    for (const int end : std::span(more.starts).subspan(1)) {
      starts.push_back(static_cast<int>(values.size()) + end);
    }
    indices.insert(indices.end(), more.indices.begin(), more.indices.end());
    values.insert(values.end(), more.values.begin(), more.values.end());
  }
  [[nodiscard]] SparseRows<Scalar> matrix(std::size_t columns) const {
    SparseRows<Scalar> all(std::ssize(starts) - 1, signed_size(columns));
    all.resizeNonZeros(std::ssize(values));
    std::ranges::copy(starts, all.outerIndexPtr());
    std::ranges::copy(indices, all.innerIndexPtr());
    std::ranges::copy(values, all.valuePtr());
    return all;
  }

  std::vector<int> starts{0};
  std::vector<int> indices;
  std::vector<Scalar> values;
};

/// Either a view of the caller's memory, or the shared owner of a copy.
template <Real Scalar>
struct Samples : Rows<Scalar> {
  using Rows<Scalar>::values;
  using Rows<Scalar>::count;
  using Rows<Scalar>::columns;

  [[nodiscard]] bool sparse() const { return starts != nullptr; }
  [[nodiscard]] std::size_t entries() const {
    return sparse() ? static_cast<std::size_t>(starts[count] - starts[0]) : count * columns;
  }

  [[nodiscard]] std::span<const Scalar> stored(std::size_t row) const {
    return sparse() ? std::span(values + starts[row], values + starts[row + 1])
                    : std::span((*this)[row], columns);
  }

  /// Calls `visit(column, value)` for each stored entry.
  template <class Visit>
  [[gnu::always_inline]] void for_each_entry(std::size_t row, Visit visit) const {
    if (sparse()) {
      for (int i = starts[row], end = starts[row + 1]; i < end; ++i) {
        visit(static_cast<std::size_t>(indices[i]), values[i]);
      }
    } else {
      for (std::size_t j = 0; j < columns; ++j) visit(j, (*this)[row][j]);
    }
  }

  /// Refuses NaN, infinite and huge values by position, and returns the largest absolute value.
  double check(std::string_view name, Integer threads) const {  // NOLINT(modernize-use-nodiscard)
    if (!sparse()) return checked_magnitude<Scalar>(name, *this, threads);
    const double largest = largest_magnitude(std::span(values + starts[0], entries()));
    for (std::size_t row = 0; !is_usable(largest); ++row) {
      for_each_entry(row,
                     [&](std::size_t j, Scalar value) { require_usable(name, row, j, value); });
    }
    return largest;
  }

  [[nodiscard]] SparseBuilder<Scalar> sparse_rows(RowList rows) const {
    SparseBuilder<Scalar> copy;
    for (const std::size_t row : rows) {
      for_each_entry(row, [&](std::size_t j, Scalar value) {
        if (sparse() || value != 0) copy.add(j, value);
      });
      copy.end_row();
    }
    return copy;
  }

  /// A copy of some rows.
  [[nodiscard]] Samples take(RowList rows, bool as_sparse) const {
    if (as_sparse) return owning(sparse_rows(rows), columns);
    Matrix<Scalar> copy(rows.size(), columns);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::copy_n((*this)[rows[i]], columns, row_of(copy, i));
    }
    return owning(std::move(copy));
  }

  static Samples owning(Matrix<Scalar>&& matrix) {
    const auto copy = std::make_shared<Matrix<Scalar>>(std::move(matrix));
    return {rows_in_place(*copy), nullptr, nullptr, copy};
  }

  static Samples owning(SparseBuilder<Scalar>&& rows, std::size_t width) {
    const auto copy = std::make_shared<SparseBuilder<Scalar>>(std::move(rows));
    return {{copy->values.data(), copy->starts.size() - 1, width, 0},
            copy->starts.data(),
            copy->indices.data(),
            copy};
  }

  /// Only for the result of `take` or `read`.
  void write(ByteWriter& out) const {
    out.put<std::uint8_t>(sparse() ? 1 : 0);
    out.put(static_cast<std::uint32_t>(count));
    out.put(static_cast<std::uint32_t>(columns));
    if (sparse()) out.put_all(std::span(starts + 1, count));
    if (sparse()) out.put_all(std::span(indices, entries()));
    out.put_all(std::span(values, entries()));
  }

  static Samples read(ByteReader& in) {
    const bool is_sparse = in.get_within<std::uint8_t>("sparseness", 0, 1) == 1;
    const std::size_t rows = in.get_within<std::uint32_t>("row count", 0, largest_count);
    const std::size_t width = in.get_within<std::uint32_t>("column count", 1, largest_count);
    if (!is_sparse) return owning(as_matrix(in.get_all<Scalar>(rows * width).data(), rows, width));
    SparseBuilder<Scalar> all;
    for (const int end : in.get_all<int>(rows)) {
      checked("saved end of a row", end, all.starts.back());
      all.starts.push_back(end);
    }
    all.indices = in.get_all<int>(static_cast<std::size_t>(all.starts.back()));
    for (const int index : all.indices) checked("saved column", index, 0, Integer(width - 1));
    all.values = in.get_all<Scalar>(all.indices.size());
    return owning(std::move(all), width);
  }

  const int* starts = nullptr;  ///< Where each sparse row starts, and the last ends.
  const int* indices = nullptr;
  std::shared_ptr<const void> owner = {};
};

template <class Data>
concept HoldsFloats = std::same_as<typename Data::Scalar, float>;

template <class Data>
using ScalarOf = std::conditional_t<HoldsFloats<Data>, float, double>;

template <Real Scalar, SampleMatrix Data>
Samples<Scalar> samples_of(const Data& data, Integer threads) {
  checked("the number of rows", data.rows(), 0);
  const auto view = [](const auto& rows, std::shared_ptr<const void> owner) {
    return Samples<Scalar>{{rows.valuePtr(), static_cast<std::size_t>(rows.rows()),
                            static_cast<std::size_t>(rows.cols()), 0},
                           rows.outerIndexPtr(),
                           rows.innerIndexPtr(),
                           std::move(owner)};
  };
  if constexpr (SparseMatrix<Data>) {
    if constexpr (std::same_as<typename Data::PlainObject, SparseRows<Scalar>> &&
                  !bool{Data::IsVectorAtCompileTime}) {
      if (data.isCompressed()) return view(data, nullptr);
    }
    const auto copy = std::make_shared<SparseRows<Scalar>>(data.template cast<Scalar>());
    copy->makeCompressed();
    return view(*copy, copy);
  } else if constexpr (std::same_as<typename Data::Scalar, Scalar>) {
    const auto input = std::make_shared<RowMajorInput<Scalar>>(data, threads);
    return {input->rows(), nullptr, nullptr, input};
  } else {
    return Samples<Scalar>::owning(data.template cast<Scalar>());
  }
}

/// Data to fit to, checked.
template <Real Scalar, SampleMatrix Data>
Samples<Scalar> training_samples(const Data& data, Integer threads) {
  require_some_data(data.rows(), data.cols());
  Samples<Scalar> samples = samples_of<Scalar>(data, threads);
  require_sizable("data", samples.check("data", threads));
  return samples;
}

template <Real Scalar>
void require_columns(const Samples<Scalar>& samples, std::size_t columns) {
  if (samples.columns != columns) {
    fail("the data is ", samples.count, " x ", samples.columns, "; expected ", columns,
         " columns, as the model was fitted to");
  }
}

/// Data for a model of this many columns, in which a vector is one row. Values are not checked.
template <Real Scalar, VectorData Data>
Samples<Scalar> query_samples(const Data& data, std::size_t columns, Integer threads) {
  require_fitted(columns > 0);
  Samples<Scalar> samples;
  if constexpr (NumberVector<Data>) {
    const auto row = std::make_shared<std::vector<Scalar>>(to_vector<Scalar>(data));
    samples = {{row->data(), 1, row->size(), row->size()}, nullptr, nullptr, row};
  } else if constexpr (SampleVector<Data>) {
    SparseBuilder<Scalar> row;
    for (typename Data::InnerIterator entry(data, 0); entry; ++entry) {
      row.add(static_cast<std::size_t>(entry.index()), static_cast<Scalar>(entry.value()));
    }
    row.end_row();
    samples = Samples<Scalar>::owning(std::move(row), static_cast<std::size_t>(data.size()));
  } else {
    samples = samples_of<Scalar>(data, threads);
  }
  require_columns(samples, columns);
  return samples;
}

}  // namespace detail
}  // namespace lode::inline LODE_ISA
