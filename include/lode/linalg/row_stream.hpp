// Matrices that arrive a block of rows at a time.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/linalg/matrix.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>

namespace lode::inline LODE_ISA {

/// `next(max_rows)` gives from 1 to `max_rows` rows, valid until the next call, and none at the
/// end.
template <class S>
concept RowStream = Real<typename S::Scalar> && requires(S stream, std::size_t max_rows) {
  { stream.next(max_rows) } -> std::convertible_to<MatrixView<typename S::Scalar>>;
};

/// A stream that may be read again. One over a pipe says at run time that it cannot.
template <class S>
concept RewindableRowStream = RowStream<S> && requires(S stream) {
  { stream.can_rewind() } -> std::same_as<bool>;
  stream.rewind();
};

/// The rows of a row-major matrix, which must outlive the stream: a mapped file, say.
template <Real T>
class MatrixRows {
 public:
  using Scalar = T;

  explicit MatrixRows(const MatrixView<Scalar>& rows) : rows_(rows) {}
  explicit MatrixRows(const Matrix<Scalar>& rows) : rows_(rows.data(), rows.rows(), rows.cols()) {}
  explicit MatrixRows(Matrix<Scalar>&&) = delete;

  MatrixView<Scalar> next(std::size_t max_rows) {
    const Scalar* first = rows_.data() + position_ * rows_.cols();
    const Eigen::Index count = std::min<Eigen::Index>(Integer(max_rows), rows_.rows() - position_);
    position_ += count;
    return {first, count, rows_.cols()};
  }

  [[nodiscard]] bool can_rewind() const { return true; }
  void rewind() { position_ = 0; }

 private:
  MatrixView<Scalar> rows_;
  Eigen::Index position_ = 0;
};

/// The rest of a stream, as one matrix.
template <RowStream Stream, class Scalar = typename Stream::Scalar>
Matrix<Scalar> collect_rows(Stream& stream) {
  Matrix<Scalar> all;
  Eigen::Index filled = 0;
  Eigen::Index columns = 0;
  for (std::size_t wanted = 16;;) {
    const MatrixView<Scalar> block = stream.next(wanted);
    if (filled + block.rows() > all.rows()) {
      // Eigen grows this with realloc, which moves large arrays without copying them.
      const Eigen::Index capacity = (filled + block.rows()) * 5 / 4;
      detail::require_memory("the matrix",
                             static_cast<double>(capacity * block.cols()) * sizeof(Scalar));
      all.conservativeResize(capacity, block.cols());
      detail::prefer_huge_pages(all.data(), static_cast<std::size_t>(all.size()) * sizeof(Scalar));
    }
    if (block.rows() == 0) {
      all.conservativeResize(filled, filled == 0 ? block.cols() : all.cols());
      return all;
    }
    if (filled > 0 && block.cols() != columns) {
      detail::fail("row ", filled, " of the stream has ", block.cols(), " columns; expected ",
                   columns);
    }
    columns = block.cols();
    std::copy_n(block.data(), block.size(), all.data() + filled * columns);
    filled += block.rows();
    wanted = 1 + 32'768 / static_cast<std::size_t>(columns + 1);
  }
}

}  // namespace lode::inline LODE_ISA
