// Lanczos iteration with full reorthogonalisation and thick restarts (Wu and Simon 2000).
//
// The basis lies after some locked eigenvectors, and is kept orthogonal to them too.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/random.hpp>
#include <lode/linalg/detail/vector_blocks.hpp>
#include <lode/linalg/linear_operator.hpp>

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

template <LinearOperator Operator>
class Lanczos {
 public:
  /// Seeks the largest eigenvalues of `sign` times the matrix. There is room for `most_locked`
  /// vectors, a basis of `capacity`, and one more.
  Lanczos(const Operator& matrix, double sign, std::size_t capacity, std::size_t most_locked,
          Seed seed, Integer threads)
      : matrix_(&matrix),
        size_(matrix.size()),
        stride_(round_up(size_, cache_line / sizeof(double))),
        capacity_(capacity),
        sign_(sign),
        blocks_(size_, threads),
        random_(seed),
        projected_(signed_size(capacity), signed_size(capacity)) {
    const std::size_t columns = most_locked + capacity + 1;
    require_memory("the basis", 8 * static_cast<double>(columns) * static_cast<double>(stride_));
    columns_.resize(columns * stride_);
  }

  std::span<double> column(std::size_t index) { return {&columns_[index * stride_], size_}; }

  /// The largest magnitude of an eigenvalue seen so far.
  [[nodiscard]] double norm() const { return norm_ / unit_; }

  /// Iterates from `start`, or from a random vector, until `finished(values, residual)` is true of
  /// the `count` largest Ritz pairs. It is asked after every product, with no values if they were
  /// not worth computing. Their vectors end up in the columns after the locked ones.
  template <class Finished>
  std::vector<double> search(std::size_t locked, std::size_t count, std::span<const double> start,
                             const Finished& finished) {
    locked_ = locked;
    active_ = 0;
    if (start.empty()) {
      randomise(locked);
    } else {
      as_vector(column(locked)) = scale_to_one(start) * as_vector(start);
      normalise(locked, std::sqrt(blocks_.dot(column(locked).data(), column(locked).data())));
    }
    for (double residual = 1;;) {
      const double coupling = extend();
      const bool full = active_ == capacity_ || locked_ + active_ == size_;
      const bool cheap = active_ <= 24 || 30 * active_ * active_ < size_ || active_ % 8 == 0;
      std::vector<double> values;
      if (active_ >= count && (cheap || full || coupling == 0)) {
        solve_projection();
        const auto last_row = ritz_vectors_.bottomLeftCorner(1, signed_size(count));
        residual = coupling == 0 ? 0 : coupling * last_row.cwiseAbs().maxCoeff() / norm_;
        for (const double value : ritz_values_.head(last_row.cols())) {
          values.push_back(value / unit_);
        }
      }
      if (finished(values, residual) && !values.empty()) {
        rotate(count);
        return values;
      }
      if (full) restart(count + (active_ - count) / 3);
    }
  }

 private:
  using Part = VectorBlocks::Part;
  static constexpr double noise = 1e-15;

  auto basis(Part part, std::size_t first, std::size_t count) {
    return Eigen::Map<Eigen::MatrixXd, 0, Eigen::OuterStride<>>(
        &columns_[first * stride_ + part.range.first], signed_size(part.range.size),
        signed_size(count), Eigen::OuterStride<>(signed_size(stride_)));
  }

  void normalise(std::size_t index, double length) {
    blocks_.for_each([&](Part part) { part(column(index).data()) *= 1 / length; });
  }

  /// Takes from column `index` its parts along the columns from `first` up to it, adds them to
  /// `overlaps_`, and returns the length that is left. `removed_` is the length taken.
  double project_out(std::size_t first, std::size_t index) {
    double* const vector = column(index).data();
    const std::size_t count = index - first;
    const Eigen::VectorXd parts = blocks_.sum(count, [&](Part part, auto sums) {
      sums.noalias() = basis(part, first, count).transpose() * part(vector);
    });
    overlaps_.tail(parts.size()) += parts;
    removed_ = parts.norm();
    return std::sqrt(blocks_.sum(1, [&](Part part, auto sums) {
      part(vector).noalias() -= basis(part, first, count) * parts;
      sums[0] = part(vector).squaredNorm();
    })[0]);
  }

  double orthogonalise(std::size_t index) {
    double length = project_out(0, index);
    for (int again = 0; again < 2 && removed_ > length; ++again) length = project_out(0, index);
    return length;
  }

  void randomise(std::size_t index) {
    for (double& entry : column(index)) entry = random_.uniform() - 0.5;
    overlaps_.setZero(signed_size(index));
    normalise(index, orthogonalise(index));
  }

  /// Multiplies the newest vector, and returns the length of what the basis cannot express. If that
  /// is nothing, the basis goes on from a random vector.
  double extend() {
    const std::size_t next = locked_ + ++active_;
    matrix_->apply(column(next - 1), column(next));
    if (norm_ == 0) unit_ = scale_to_one(column(next));
    normalise(next, sign_ / unit_);
    overlaps_.setZero(signed_size(next));
    project_out(next - std::min<std::size_t>(active_, 2), next);
    const double length = orthogonalise(next);
    if (!is_finite(length)) fail("the operator gave ", length, "; expected finite numbers");
    const Eigen::Index active = signed_size(active_);
    projected_.row(active - 1).head(active) = overlaps_.tail(active);
    norm_ = std::max({norm_, length, std::abs(overlaps_[overlaps_.size() - 1])});
    if (next == size_) return 0;
    if (length <= noise * norm_) {
      randomise(next);
      return 0;
    }
    normalise(next, length);
    return length;
  }

  void solve_projection() {
    const Eigen::Index active = signed_size(active_);
    solver_.compute(Eigen::MatrixXd(projected_.topLeftCorner(active, active)));
    ritz_values_ = solver_.eigenvalues().reverse();
    ritz_vectors_ = solver_.eigenvectors().rowwise().reverse();
    norm_ = std::max({norm_, ritz_values_[0], -ritz_values_[active - 1]});
  }

  /// Replaces the first `count` vectors of the basis by Ritz vectors.
  void rotate(std::size_t count) {
    blocks_.for_each([&](Part part) {
      Eigen::MatrixXd rotated(part.range.size, count);
      for (Eigen::Index j = 0; j < rotated.cols(); ++j) {
        rotated.col(j).noalias() = basis(part, locked_, active_) * ritz_vectors_.col(j);
      }
      basis(part, locked_, count) = rotated;
    });
  }

  void restart(std::size_t kept) {
    rotate(kept);
    std::ranges::copy(column(locked_ + active_), column(locked_ + kept).begin());
    const Eigen::Index active = signed_size(active_ = kept);
    projected_.topLeftCorner(active, active) = ritz_values_.head(active).asDiagonal();
  }

  const Operator* matrix_;
  std::size_t size_;
  std::size_t stride_;
  std::size_t capacity_;
  double sign_;
  double unit_ = 1;  ///< Products are scaled by this, to be near 1.
  double norm_ = 0;
  VectorBlocks blocks_;
  Random random_;
  Buffer<double> columns_;
  std::size_t locked_ = 0;
  std::size_t active_ = 0;
  Eigen::MatrixXd projected_;  ///< The lower triangle of the matrix in the active basis.
  Eigen::VectorXd overlaps_;
  double removed_ = 0;
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver_;
  Eigen::VectorXd ritz_values_;
  Eigen::MatrixXd ritz_vectors_;
};

}  // namespace lode::inline LODE_ISA::detail
