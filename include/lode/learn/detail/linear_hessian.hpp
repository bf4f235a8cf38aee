// The inverse of ridge I + X' diag(h) X, where X ends in a column of ones that has no ridge.
//
// With few columns it is exact, by Cholesky, and so indifferent to their scales. With many it is
// the inverse of the diagonal, once the columns are centred.
#pragma once

#include <lode/core/config.hpp>
#include <lode/learn/detail/row_products.hpp>
#include <lode/linalg/detail/cholesky.hpp>
#include <lode/linalg/detail/moments.hpp>
#include <lode/linalg/linear_operator.hpp>

#include <cmath>
#include <cstddef>
#include <span>

namespace lode::inline LODE_ISA::detail {

/// Whether a factorisation costs no more than some dozens of passes over the data.
template <Real Scalar>
bool worth_factoring(const Samples<Scalar>& samples, std::size_t outputs = 1) {
  const auto columns = static_cast<double>(samples.columns);
  const auto entries = static_cast<double>(samples.entries());
  return columns <= 1500 && columns * columns * columns <= 500 * entries + 2e7 &&
         static_cast<double>(outputs) * columns * columns <= entries + 2e7;
}

template <Real Scalar>
class LinearHessian {
 public:
  LinearHessian(const Samples<Scalar>& samples, double ridge, bool exact, Integer threads)
      : samples_(&samples),
        columns_(samples.columns),
        ridge_(ridge),
        threads_(threads),
        factor_(exact ? columns_ + 1 : 0) {}

  [[nodiscard]] bool is_exact() const { return factor_.size() > 0; }

  /// `curvatures[i]` belongs to `rows[i]`. `damping` is added for the intercept.
  void update(RowList rows, std::span<const double> curvatures, double damping) {
    center_.setZero(signed_size(columns_));
    if (!is_exact()) return update_diagonal(rows, curvatures, damping);
    if (!samples_->sparse() && !rows.empty()) add_row(*samples_, rows[0], 1, center_.data());
    const std::size_t entries = samples_->entries() / samples_->count + 4;
    const Eigen::VectorXd sums = sum_over_blocks(
        rows.size(), entries * entries / (samples_->sparse() ? 2 : 64) + entries,
        factor_.entries().size(), threads_, [&](IndexRange range, double* own) {
          const RowList part = rows.subspan(range.first, range.size);
          samples_->sparse() ? add_sparse(part, curvatures.data() + range.first, own)
                             : add_dense(part, curvatures.data() + range.first, own);
        });
    for (double jitter = 1e-14; jitter < 1; jitter *= 100) {
      std::ranges::copy(sums, factor_.entries().begin());
      for (std::size_t j = 0; j <= columns_; ++j) {
        double& entry = factor_(j, j);
        entry += jitter * entry + (j < columns_ ? ridge_ : damping);
        if (entry == 0) entry = 1;
      }
      if (factor_.factor(jitter / 2, threads_)) return;
    }
    fail("the data's values and weights are too large to square; scale them");
  }

  void solve(std::span<double> vector) const {
    auto weights = as_vector(vector.first(columns_));
    weights -= vector.back() * center_;
    if (is_exact()) {
      factor_.solve(vector);
    } else {
      as_vector(vector).array() /= diagonal_;
    }
    vector.back() -= weights.dot(center_);
  }

 private:
  void update_diagonal(RowList rows, std::span<const double> curvatures, double damping) {
    const Eigen::Index size = center_.size();
    const Eigen::ArrayXd sums = sum_over_blocks(
        rows.size(), samples_->entries() / samples_->count + 1, 2 * columns_, threads_,
        [&](IndexRange range, double* own) {
          for (std::size_t i = range.first; i < range.end(); ++i) {
            samples_->for_each_entry(rows[i],
                                     [&, curvature = curvatures[i]](std::size_t j, double value) {
                                       own[j] += curvature * value;
                                       own[columns_ + j] += curvature * value * value;
                                     });
          }
        });
    const double total = std::accumulate(curvatures.begin(), curvatures.end(), damping);
    center_ = sums.head(size) / total;
    diagonal_.setConstant(size + 1, total);
    diagonal_.head(size) =
        (sums.tail(size) - sums.head(size) * center_.array()).max(1e-12 * sums.tail(size)) + ridge_;
    diagonal_ = (diagonal_ > 0).select(diagonal_, 1);
  }

  void add_dense(RowList rows, const double* curvatures, double* sums) const {
    const Blocks runs{rows.size(), 96};
    Matrix<double> block = Matrix<double>::Zero(
        std::min<Eigen::Index>(96, std::ssize(rows)),
        signed_size(round_up(columns_ + 1, Cholesky::width) + simd::lanes<double>));
    for (std::size_t run = 0; run < runs.count(); ++run) {
      for (std::size_t i = runs[run].first; i < runs[run].end(); ++i) {
        look_ahead(*samples_, rows, i);
        const double root = std::sqrt(curvatures[i]);
        double* const to = row_of(block, i - runs[run].first);
        for_each_difference((*samples_)[rows[i]], center_.data(), columns_,
                            [&](std::size_t j, simd::Batch<double> gap) {
                              (gap * simd::Batch<double>(root)).store_unaligned(to + j);
                            });
        to[columns_] = root;
      }
      factor_.add_gram({block.data(), static_cast<std::size_t>(block.cols())}, runs[run].size,
                       sums);
    }
  }

  void add_sparse(RowList rows, const double* curvatures, double* sums) const {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::span<const Scalar> values = samples_->stored(rows[i]);
      const int* const indices = samples_->indices + samples_->starts[rows[i]];
      for (std::size_t last = 0; last <= values.size(); ++last) {
        const bool ones = last == values.size();
        double* const column =
            sums + Cholesky::place(0, ones ? columns_ : static_cast<std::size_t>(indices[last]));
        const double factor = curvatures[i] * (ones ? 1 : values[last]);
        for (std::size_t j = 0; j < last + (ones ? 0 : 1); ++j) {
          column[static_cast<std::size_t>(indices[j]) * Cholesky::width] += factor * values[j];
        }
      }
      sums[Cholesky::place(columns_, columns_)] += curvatures[i];
    }
  }

  const Samples<Scalar>* samples_;
  std::size_t columns_;
  double ridge_;
  Integer threads_;
  Cholesky factor_;
  Eigen::VectorXd center_;
  Eigen::ArrayXd diagonal_;
};

}  // namespace lode::inline LODE_ISA::detail
