// One Gaussian, with the inverse W of its Cholesky factor, and its log density in SIMD lanes.
//
// The squared length of W (x - mean) comes from the pairwise tile, which skips W's zero triangle.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/simd.hpp>
#include <lode/linalg/detail/cholesky.hpp>
#include <lode/linalg/detail/tile.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

namespace lode::inline LODE_ISA::detail {

inline constexpr double log_two_pi = 1.8378770664093454836;

/// The upper triangle, ready to factor.
inline Cholesky upper_triangle(const Matrix<double>& matrix) {
  Cholesky triangle(static_cast<std::size_t>(matrix.rows()));
  std::ranges::fill(triangle.entries(), 0);
  for (std::size_t i = 0; i < triangle.size(); ++i) {
    for (std::size_t j = i; j < triangle.size(); ++j) {
      triangle(i, j) = matrix(signed_size(i), signed_size(j));
    }
  }
  return triangle;
}

/// Adds `factor` times the outer product of a vector with itself, and keeps the matrix symmetric.
inline void add_square(Matrix<double>& matrix, const Eigen::RowVectorXd& vector, double factor) {
  if (factor == 0) return;
  const Eigen::RowVectorXd scaled = std::sqrt(std::abs(factor)) * vector;
  for (Eigen::Index i = 0; i < scaled.size(); ++i) {
    matrix.row(i) += (factor < 0 ? -scaled[i] : scaled[i]) * scaled;
  }
}

class Gaussian {
 public:
  Gaussian() = default;

  /// `covariance` is a square matrix, or one row of variances. `precision` is for missing values.
  Gaussian(Eigen::RowVectorXd mean, Matrix<double> covariance, bool with_precision)
      : covariance_(std::move(covariance)) {
    const Eigen::Index size = covariance_.cols();
    if (diagonal()) {
      if (covariance_.minCoeff() < 1e-280) {
        fail("a variance is ", covariance_.minCoeff(), "; expected a positive one");
      }
      whitening_ = covariance_.array().rsqrt();
      log_peak_ = whitening_.array().log().sum();
    } else {
      Cholesky factor = upper_triangle(covariance_);
      if (!factor.factor(0, 1)) fail("a covariance is not positive definite");
      whitening_.setZero(signed_size(round_up(factor.size(), tile_height)), size);
      factor.for_each_inverse_column(1, [&](std::size_t column, const auto& entries) {
        whitening_.col(signed_size(column)).segment(signed_size(column), entries.size()) = entries;
      });
      log_peak_ = whitening_.diagonal().array().log().sum();
      precision_.setZero(with_precision ? size : 0, size);
      for (Eigen::Index i = 0; i < precision_.rows(); ++i) {
        for (Eigen::Index r = i; r < size; ++r) {
          precision_.row(i) += whitening_(r, i) * whitening_.row(r);
        }
      }
    }
    log_peak_ -= 0.5 * log_two_pi * static_cast<double>(size);
    move_to(std::move(mean));
  }

  void move_to(Eigen::RowVectorXd mean) {
    mean_ = std::move(mean);
    if (!diagonal()) whitened_mean_ = whitening_.lazyProduct(mean_.transpose());
  }

  [[nodiscard]] bool diagonal() const { return covariance_.rows() == 1; }
  [[nodiscard]] const Eigen::RowVectorXd& mean() const { return mean_; }
  [[nodiscard]] const Matrix<double>& covariance() const { return covariance_; }
  [[nodiscard]] const Matrix<double>& precision() const { return precision_; }

  /// Writes `offset` plus the log density of each row of the panel, which is finite however far.
  void log_density(const Panel<double>& panel, double offset, double* to) const {
    write_density(diagonal() ? scaled_squares(panel) : whitened_squares(panel), offset, to);
  }

  /// For Gaussians that share a full covariance, any one whitens the rows for all.
  void whiten(const Panel<double>& panel, Panel<double>& whitened) const {
    whitened.set_depth(static_cast<std::size_t>(whitening_.rows()));
    for_each_whitened(
        panel, [&](std::size_t row, std::size_t b, Batch sums) { whitened.store(row, b, sums); });
  }

  void log_density_of_whitened(const Panel<double>& whitened, double offset, double* to) const {
    PanelBatches<double> squares;
    const auto keep = [&](std::size_t /*row*/, std::size_t b, Batch sums) { squares[b] = sums; };
    for_each_pair<SquaredDifference>(whitened, whitened_mean_.data(), 1, [] {}, keep);
    write_density(squares, offset, to);
  }

  /// Turns standard normal values into a draw from this Gaussian.
  void colour(Eigen::Ref<Eigen::RowVectorXd> values) const {
    for (Eigen::Index j = 0; j < values.size(); ++j) {
      if (!diagonal()) values[j] -= whitening_.row(j).head(j).dot(values.head(j));
      values[j] /= whitening_(diagonal() ? 0 : j, j);
    }
    values += mean_;
  }

 private:
  using Batch = simd::Batch<double>;

  [[nodiscard, gnu::always_inline]] PanelBatches<double> scaled_squares(
      const Panel<double>& panel) const {
    PanelBatches<double> squares;
    squares.fill(Batch(0.0));
    for (Eigen::Index j = 0; j < mean_.size(); ++j) {
      LODE_UNROLL
      for (std::size_t b = 0; b < panel_batches; ++b) {
        const Batch z = (panel.load(static_cast<std::size_t>(j), b) - Batch(mean_[j])) *
                        Batch(whitening_.data()[j]);
        squares[b] = xsimd::fma(z, z, squares[b]);
      }
    }
    return squares;
  }

  template <class Finish>
  [[gnu::always_inline]] void for_each_whitened(const Panel<double>& panel, Finish finish) const {
    const std::size_t size = panel.depth();
    const auto row_at = [all = whitening_.data(), size](std::size_t row) {
      return all + row * size;
    };
    for (std::size_t first = 0; first < size; first += tile_height) {
      const Operands<double, decltype(row_at)> operands{panel.data(), Panel<double>::width, row_at,
                                                        1, std::min(first + tile_height, size)};
      run_tile<Product, tile_height>(operands, first, finish);
    }
  }

  [[nodiscard, gnu::always_inline]] PanelBatches<double> whitened_squares(
      const Panel<double>& panel) const {
    PanelBatches<double> squares;
    squares.fill(Batch(0.0));
    for_each_whitened(
        panel, [&, centre = whitened_mean_.data()](std::size_t row, std::size_t b, Batch sums) {
          squares[b] = SquaredDifference::add(squares[b], sums, Batch(centre[row]));
        });
    return squares;
  }

  [[gnu::always_inline]] void write_density(const PanelBatches<double>& squares, double offset,
                                            double* to) const {
    LODE_UNROLL
    for (std::size_t b = 0; b < panel_batches; ++b) {
      xsimd::fnma(xsimd::min(squares[b], Batch(1e280)), Batch(0.5), Batch(log_peak_ + offset))
          .store_unaligned(to + b * Batch::size);
    }
  }

  Eigen::RowVectorXd mean_;
  Matrix<double> covariance_;
  Matrix<double> whitening_;  ///< Padded with rows of zeros to whole tiles.
  Matrix<double> precision_;
  Eigen::VectorXd whitened_mean_;
  double log_peak_ = 0;
};

}  // namespace lode::inline LODE_ISA::detail
