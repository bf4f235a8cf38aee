// A symmetric matrix that turns into its Cholesky factor, A = U' U, in n^3 / 3 operations.
//
// Only the upper triangle is stored, in panels of columns, which is the form that the tile reads.
// A band of rows at a time takes the updates of all rows above it, with panels shared among
// threads.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/parallel.hpp>
#include <lode/linalg/detail/product.hpp>
#include <lode/linalg/matrix.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class Cholesky {
 public:
  static constexpr std::size_t width = panel_width<double>;

  /// The entries start unset.
  explicit Cholesky(std::size_t size = 0) : size_(size), panels_(divide_up(size, width)) {
    const auto side = static_cast<double>(size);
    require_memory(concat("a symmetric matrix of ", size, " rows"), 4 * side * side);
    entries_.resize(start_of(panels_));
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  std::span<double> entries() { return entries_; }
  static std::size_t place(std::size_t row, std::size_t column) {
    return start_of(column / width) + row * width + column % width;
  }
  /// For `row` up to the end of the column's panel, within which columns are contiguous.
  double& operator()(std::size_t row, std::size_t column) { return entries_[place(row, column)]; }

  /// Adds the Gram matrix of the columns of `block`, whose rows are padded to whole panels, to
  /// `sums`, which is laid out as `entries()`.
  void add_gram(Strided<const double> block, std::size_t rows, double* sums) const {
    for (std::size_t panel = 0; panel < panels_; ++panel) {
      const IndexRange columns = Blocks{size_, width}[panel];
      multiply_blocks<double>(block.transposed(), block.from(0, columns.first),
                              {sums + start_of(panel), width},
                              {round_up(columns.end(), product_height), rows, columns.size}, 1);
    }
  }

  /// False if a pivot is at most `least` times its diagonal entry.
  [[nodiscard]] bool factor(double least, Integer threads) {
    pad_with_identity();
    std::vector<double> floors(panels_ * width);
    for (std::size_t i = 0; i < floors.size(); ++i) floors[i] = least * std::abs((*this)(i, i));
    const std::size_t team = choose_threads(threads, panels_ / band_panels);
    for (std::size_t first = 0; first < panels_; first += band_panels) {
      const IndexRange band{first, std::min(band_panels, panels_ - first)};
      const Blocks groups{panels_ - first, 3};
      parallel_for(groups.count(), team, [&](std::size_t group, std::size_t /*worker*/) {
        const Blocks slabs{first * width, slab_rows};
        for (std::size_t slab = 0; slab < slabs.count(); ++slab) {
          for (std::size_t j = first + groups[group].first; j < first + groups[group].end(); ++j) {
            for (std::size_t i = first; i < std::min(band.end(), j + 1); ++i) {
              subtract(panel(j), i, slabs[slab]);
            }
          }
        }
      });
      for (std::size_t j = first; j < band.end(); ++j) {
        solve_panel(panel(j), {first, j - first});
        subtract(panel(j), j, {first * width, (j - first) * width});
        if (!factor_corner(j, floors)) return false;
      }
      parallel_for(panels_ - band.end(), team, [&](std::size_t j, std::size_t /*worker*/) {
        solve_panel(panel(band.end() + j), band);
      });
    }
    return true;
  }

  /// Turns b into A^-1 b.
  void solve(std::span<double> b) const {
    using Row = Eigen::Matrix<double, width, 1>;
    Eigen::VectorXd x = Eigen::VectorXd::Zero(signed_size(panels_ * width));
    std::ranges::copy(b, x.begin());
    double* const all = x.data();
    const auto row = [&](std::size_t i, std::size_t first) {
      return Eigen::Map<const Row>(&entries_[place(i, first)]);
    };
    for (std::size_t first = 0; first < size_; first += width) {
      Row part = Eigen::Map<Row>(all + first);
      for (std::size_t i = 0; i < std::min(size_, first + width); ++i) {
        if (i >= first) all[i] = part[signed_size(i - first)] / entries_[place(i, i)];
        part -= all[i] * row(i, first);
      }
    }
    for (std::size_t first = panels_ * width; first > 0;) {
      first -= width;
      Row part = Row::Zero();
      for (std::size_t i = std::min(size_, first + width); i-- > 0;) {
        all[i] -= row(i, first).dot(part);
        if (i >= first) part[signed_size(i - first)] = all[i] /= entries_[place(i, i)];
      }
    }
    std::copy_n(all, size_, b.begin());
  }

  /// Calls `visit(column, entries)` with each column of the inverse of U', from its diagonal down.
  template <class Visit>
  void for_each_inverse_column(Integer threads, Visit visit) const {
    const std::size_t team = choose_threads(threads, panels_ / band_panels);
    parallel_for(panels_, team, [&](std::size_t j, std::size_t /*worker*/) {
      Matrix<double> columns = Matrix<double>::Zero(signed_size(panels_ * width), width);
      columns.middleRows(signed_size(j * width), width).setIdentity();
      solve_panel({columns.data(), width}, {j, panels_ - j});
      for (std::size_t column = j * width; column < std::min(size_, (j + 1) * width); ++column) {
        visit(column, columns.col(signed_size(column % width))
                          .segment(signed_size(column), signed_size(size_ - column)));
      }
    });
  }

 private:
  static constexpr std::size_t band_panels = 192 / width;
  static constexpr std::size_t slab_rows = 128;

  static std::size_t start_of(std::size_t panel) { return panel * (panel + 1) / 2 * width * width; }

  Strided<double> panel(std::size_t j) { return {&entries_[start_of(j)], width}; }

  void pad_with_identity() {
    for (std::size_t row = 0; row < panels_ * width && size_ % width != 0; ++row) {
      for (std::size_t column = row < size_ ? size_ : size_ / width * width;
           column < panels_ * width; ++column) {
        (*this)(row, column) = row == column ? 1 : 0;
      }
    }
  }

  /// Updates square `i` of a panel by the finished rows `above`.
  void subtract(Strided<double> target, std::size_t i, IndexRange above) const {
    if (above.size == 0) return;
    multiply_blocks<double>({&entries_[place(above.first, i * width)], 1, width},
                            target.from(above.first, 0), target.from(i * width, 0),
                            {width, above.size, width}, -1);
  }

  /// Row `i` of a panel, less the multiples of the rows above it in its square.
  void reduce_row(Strided<double> target, std::size_t i) const {
    const std::size_t top = i / width * width;
    if (i == top) return;
    multiply_blocks<double>({&entries_[place(top, i)], 1, width}, target.from(top, 0),
                            target.from(i, 0), {1, i - top, width}, -1);
  }

  static void divide_row(double* row, double divisor) {
    Eigen::Map<Eigen::Array<double, width, 1>>{row} *= 1 / divisor;
  }

  /// Forward substitution through some squares of a panel.
  void solve_panel(Strided<double> target, IndexRange squares) const {
    for (std::size_t i = squares.first; i < squares.end(); ++i) {
      subtract(target, i, {squares.first * width, (i - squares.first) * width});
      for (std::size_t row = i * width; row < (i + 1) * width; ++row) {
        reduce_row(target, row);
        divide_row(target[row], entries_[place(row, row)]);
      }
    }
  }

  bool factor_corner(std::size_t j, std::span<const double> floors) {
    for (std::size_t row = j * width; row < std::min(size_, (j + 1) * width); ++row) {
      reduce_row(panel(j), row);
      const double pivot = (*this)(row, row);
      if (!is_finite(pivot) || pivot <= floors[row]) return false;
      std::fill_n(panel(j)[row], row % width, 0);
      divide_row(panel(j)[row], std::sqrt(pivot));
    }
    return true;
  }

  std::size_t size_;
  std::size_t panels_;
  Buffer<double> entries_;
};

}  // namespace lode::inline LODE_ISA::detail
