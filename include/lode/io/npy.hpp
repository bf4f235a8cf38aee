// NumPy .npy files of one or two dimensions, in and out. A vector is read as one column.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/file.hpp>
#include <lode/core/memory.hpp>
#include <lode/io/detail/npy_header.hpp>
#include <lode/linalg/detail/rows.hpp>
#include <lode/linalg/matrix.hpp>
#include <lode/linalg/row_stream.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <istream>
#include <ostream>
#include <span>
#include <string>
#include <vector>

namespace lode::inline LODE_ISA {

template <Real T = double>
class NpyRows {
 public:
  using Scalar = T;

  /// `in` must outlive the stream, which can rewind if `in` can seek.
  explicit NpyRows(std::istream& in)
      : in_(&in), header_(detail::read_npy_header(in)), start_(in.tellg()) {
    if (header_.shape.empty() || header_.shape.size() > 2) {
      detail::fail("the .npy array has ", header_.shape.size(), " dimensions; expected 1 or 2");
    }
    rows_ =
        detail::checked("the .npy row count", Integer(header_.shape[0]), 0, std::int64_t{1} << 48);
    columns_ = header_.shape.size() == 2
                   ? detail::checked("the .npy column count", Integer(header_.shape[1]), 1)
                   : 1;
    detail::visit_npy_type(header_, [](auto /*supported*/) {});
    header_.column_major = header_.column_major && rows_ > 1 && columns_ > 1;
  }

  MatrixView<Scalar> next(std::size_t max_rows) {
    if (header_.column_major) {
      detail::fail(
          "the .npy array is in Fortran order, which cannot be streamed; read it whole, or save "
          "numpy.ascontiguousarray(a)");
    }
    const std::size_t count = std::min(max_rows, rows_ - position_);
    require_memory_for(count);
    block_.resize(count * columns_);
    detail::read_npy_values<Scalar>(*in_, header_, block_);
    position_ += count;
    return as_matrix(block_.data(), count, columns_);
  }

  /// All the rows that are left.
  Matrix<Scalar> rest() {
    const std::size_t count = rows_ - std::exchange(position_, rows_);
    require_memory_for(header_.column_major ? 2 * count : count);
    Matrix<Scalar> values(detail::signed_size(count), detail::signed_size(columns_));
    const std::span<Scalar> all(values.data(), count * columns_);
    detail::prefer_huge_pages(all.data(), all.size_bytes());
    detail::read_npy_values(*in_, header_, all);
    if (header_.column_major) return as_matrix(values.data(), columns_, count).transpose();
    return values;
  }

  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] bool can_rewind() const { return start_ >= 0; }

  void rewind() {
    detail::seek(*in_, start_);
    position_ = 0;
  }

 private:
  void require_memory_for(std::size_t rows) const {
    detail::require_memory("the .npy array", static_cast<double>(rows) *
                                                 static_cast<double>(columns_ * sizeof(Scalar)));
  }

  std::istream* in_;
  detail::NpyHeader header_;
  std::streamoff start_;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t position_ = 0;
  detail::Buffer<Scalar> block_;
};

/// Converts from any real, integer or boolean element type, in either byte and storage order.
template <Real Scalar = double>
Matrix<Scalar> read_npy(std::istream& in) {
  return NpyRows<Scalar>(in).rest();
}

template <Real Scalar = double>
Matrix<Scalar> read_npy(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& in) { return read_npy<Scalar>(in); });
}

namespace detail {

template <Number T>
void write_npy_header(std::ostream& out, std::string_view shape) {
  std::string text = concat("{'descr': '", sizeof(T) == 1 ? '|' : '<', npy_type<T>(),
                            "', 'fortran_order': False, 'shape': (", shape, "), }");
  constexpr std::size_t preamble = 10;
  text.resize(round_up(preamble + text.size() + 1, 64) - preamble, ' ');
  text.back() = '\n';
  ByteWriter header;
  header.put_all(std::span(npy_magic));
  header.put<std::uint16_t>(1);
  header.put(static_cast<std::uint16_t>(text.size()));
  header.put_all<char>(text);
  write_all(out, std::span(header.bytes()));
}

}  // namespace detail

/// Writes a matrix as a two-dimensional array of its own element type.
template <detail::EigenDense Dense>
  requires(!NumberVector<Dense> && Number<typename Dense::Scalar>)
void write_npy(const Dense& matrix, std::ostream& out) {
  using Element = typename Dense::Scalar;
  detail::write_npy_header<Element>(out, detail::concat(matrix.rows(), ", ", matrix.cols()));
  const auto& values = matrix.eval();
  const Eigen::Index step = 1 + 16'384 / (values.cols() + 1);
  Matrix<Element> block;
  for (Eigen::Index first = 0; first < values.rows(); first += step) {
    block = values.middleRows(first, std::min(step, values.rows() - first));
    detail::write_all(
        out, std::span<const Element>(block.data(), static_cast<std::size_t>(block.size())));
  }
}

/// Writes a vector as a one-dimensional array of its own element type; bool as bytes.
template <NumberVector Vector>
void write_npy(const Vector& vector, std::ostream& out) {
  using Given = std::remove_cv_t<typename Vector::value_type>;
  using Element = std::conditional_t<std::same_as<Given, bool>, std::uint8_t, Given>;
  const std::vector<Element> values = detail::to_vector<Element>(vector);
  detail::write_npy_header<Element>(out, detail::concat(values.size(), ','));
  detail::write_all(out, std::span(values));
}

/// Replaces the file whole, or leaves it as it was.
template <class Array>
  requires detail::EigenDense<Array> || NumberVector<Array>
void write_npy(const Array& array, const std::filesystem::path& path) {
  write_file(path, [&](std::ostream& out) { write_npy(array, out); });
}

}  // namespace lode::inline LODE_ISA
