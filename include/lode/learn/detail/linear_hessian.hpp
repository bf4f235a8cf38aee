// The inverse of ridge I + X' diag(h) X, where X ends in a column of ones that has no ridge.
//
// With few columns it is exact, by Cholesky, and so indifferent to their scales. With few rows it
// is nearly so, by Woodbury's identity. With many of both it is the inverse of the diagonal.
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

  /// Says that the diagonal has proved a poor guide, so that a costlier inverse is worth having.
  void distrust_diagonal() { most_rows_ = 2500; }
  /// Until the next update.
  void use_diagonal() { rows_.clear(); }

  /// `curvatures[i]` belongs to `rows[i]`. `damping` is added for the intercept.
  void update(RowList rows, std::span<const double> curvatures, double damping) {
    center_.setZero(signed_size(columns_));
    if (!is_exact()) {
      update_diagonal(rows, curvatures, damping);
      rows_.clear();
      if (ridge_ > 0 && !rows.empty() && rows.size() <= std::min(most_rows_, 2 * columns_)) {
        update_by_rows(rows, curvatures);
      }
      return;
    }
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
    } else if (rows_.empty()) {
      as_vector(vector).array() /= diagonal_;
    } else {
      solve_by_rows(weights);
      vector.back() /= diagonal_[signed_size(columns_)];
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

  /// Factors ridge / h plus the products of the centred rows.
  void update_by_rows(RowList rows, std::span<const double> curvatures) {
    by_rows_ = Cholesky(rows.size());
    std::vector<double> along_center(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      along_center[i] = row_dot(*samples_, rows[i], center_.data()) - center_.squaredNorm() / 2;
    }
    std::vector<Eigen::VectorXd> scattered(choose_threads(threads_, rows.size() / 64),
                                           Eigen::VectorXd::Zero(center_.size()));
    parallel_for(rows.size(), scattered.size(), [&](std::size_t j, std::size_t worker) {
      double* const own = scattered[worker].data();
      add_row(*samples_, rows[j], 1, own);
      for (std::size_t i = 0; i <= j; ++i) {
        by_rows_(i, j) = row_dot(*samples_, rows[i], own) - along_center[i] - along_center[j];
      }
      by_rows_(j, j) += std::max(ridge_ / std::max(curvatures[j], 1e-100),
                                 1e-13 * row_dot(*samples_, rows[j], own));
      add_row(*samples_, rows[j], -1, own);
    });
    if (by_rows_.factor(0, threads_)) rows_.assign(rows.begin(), rows.end());
  }

  void solve_by_rows(Eigen::Map<Eigen::VectorXd> weights) const {
    std::vector<double> factors(rows_.size());
    const double shift = center_.dot(weights);
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      factors[i] = row_dot(*samples_, rows_[i], weights.data()) - shift;
    }
    by_rows_.solve(factors);
    // Falling just short keeps rounding from making the result indefinite.
    as_vector(std::span(factors)) *= 1 - 1e-8;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      add_row(*samples_, rows_[i], -factors[i], weights.data());
    }
    weights = (weights + std::accumulate(factors.begin(), factors.end(), 0.0) * center_) / ridge_;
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
  std::size_t most_rows_ = 200;
  std::vector<std::uint32_t> rows_;  ///< Empty unless the inverse is by rows.
  Cholesky by_rows_;
};

}  // namespace lode::inline LODE_ISA::detail
