// Decides most of a Gaussian SVM's votes in float, which takes half the time of double.
//
// Rounding changes each term of a score by at most a known share, so the sum of the terms' sizes
// bounds its error. A class that beats every other by more than that is the one that double gives.
#pragma once

#include <lode/core/config.hpp>
#include <lode/learn/detail/class_pairs.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class VoteScreen {
 public:
  static constexpr std::uint32_t undecided = UINT32_MAX;

  /// With fewer rows on either side, rounding them costs more than it saves.
  static bool pays(const StandardKernel& kernel, const Samples<double>& support,
                   const Samples<double>& queries) {
    return kernel.kind == StandardKernel::Kind::gaussian && !support.sparse() &&
           !queries.sparse() && support.count >= 256 && queries.count >= 512;
  }

  VoteScreen(double gamma, const Samples<double>& support, const PairTerms<double>& terms)
      : scale_(std::sqrt(gamma)),
        origin_(Eigen::ArrayXd::Zero(signed_size(support.columns))),
        counts_(terms.counts),
        coefficients_(support.count, counts_.size()),
        intercepts_(terms.intercepts->size() + std::ssize(counts_)) {
    for (std::size_t i = 0; i < support.count; ++i) origin_ += entries(support, i);
    origin_ /= static_cast<double>(support.count);
    support_ = placed(support, {0, support.count});
    for (std::size_t i = 0; i < support.count; ++i) {
      largest_norm_ = std::max(largest_norm_, entries(support_, i).square().sum());
    }
    const double unit =
        std::max(terms.coefficients->cwiseAbs().maxCoeff(), std::numeric_limits<double>::min());
    const Eigen::Index rivals = terms.coefficients->cols();
    coefficients_.leftCols(rivals) = (*terms.coefficients / unit).cast<float>();
    coefficients_.col(rivals) = coefficients_.leftCols(rivals).cwiseAbs().rowwise().maxCoeff();
    intercepts_.head(terms.intercepts->size()) = *terms.intercepts / unit;
    intercepts_.tail(rivals + 1)
        .setConstant(static_cast<double>(support.count) * lost_to_underflow);
  }

  /// The class of each row, or `undecided`. It gives up when too many are.
  [[nodiscard]] std::vector<std::uint32_t> winners(const Samples<double>& queries,
                                                   Integer threads) const {
    std::vector<std::uint32_t> found(queries.count, undecided);
    std::size_t doubts = 0;
    for (std::size_t done = 0; done < queries.count && 3 * doubts <= done;) {
      const std::size_t most =
          done == 0 ? std::clamp<std::size_t>(queries.count / 16, 96, 768) : 1U << 15U;
      const Samples<float> slab = placed(queries, {done, std::min(most, queries.count - done)});
      const Matrix<double> leads =
          PairTerms<float>{counts_, &coefficients_, &intercepts_}.summarise(
              StandardPairs<float>::source(GaussianKernel{1.0}, support_, slab), 2, threads,
              [&](const Matrix<double>& pairs) { return leaders(pairs); });
      for (std::size_t i = 0; i < slab.count; ++i, ++done) {
        const double error = relative_error(entries(slab, i).square().sum());
        if (error < 0.05 && leads(signed_size(i), 1) > 1.1 * error) {
          found[done] = static_cast<std::uint32_t>(leads(signed_size(i), 0));
        } else {
          ++doubts;
        }
      }
    }
    return found;
  }

 private:
  /// Even the least relative error of this exceeds a kernel value that was taken as 0.
  static constexpr double lost_to_underflow = 1e-18;

  template <Real Scalar>
  static Eigen::Map<const Eigen::ArrayX<Scalar>> entries(const Samples<Scalar>& rows,
                                                         std::size_t row) {
    return {rows[row], signed_size(rows.columns)};
  }

  /// Around the support's mean, where gamma is 1. What is clipped is too far out to be decided.
  [[nodiscard]] Samples<float> placed(const Samples<double>& all, IndexRange rows) const {
    Matrix<float> copy(rows.size, all.columns);
    for (std::size_t i = 0; i < rows.size; ++i) {
      copy.row(signed_size(i)) =
          ((entries(all, rows.first + i) - origin_) * scale_).max(-1e4).min(1e4).cast<float>();
    }
    return Samples<float>::owning(std::move(copy));
  }

  /// Of one term: from its exponent, and from the exponential and the sums in float.
  [[nodiscard]] double relative_error(float query_norm) const {
    const auto in_exponent = static_cast<double>(2 * (support_.columns + 8));
    return 0x1p-24 * (in_exponent * (largest_norm_ + query_norm) + rows_a_short_sum + 16);
  }

  /// For each row, the class whose worst lead is best, and that lead: a score over its terms'
  /// sizes.
  [[nodiscard]] Matrix<double> leaders(const Matrix<double>& pairs) const {
    Matrix<double> leads(pairs.rows(), 2);
    std::vector<double> worst(counts_.size());
    for (Eigen::Index i = 0; i < pairs.rows(); ++i) {
      const double* const scores = pairs.row(i).data();
      const double* const sizes = scores + pairs.cols() - worst.size();
      std::ranges::fill(worst, std::numeric_limits<double>::max());
      for_each_class_pair(worst.size(), [&](std::size_t pair, std::size_t a, std::size_t b) {
        const double lead = scores[pair] / (sizes[a] + sizes[b]);
        worst[a] = std::min(worst[a], -lead);
        worst[b] = std::min(worst[b], lead);
      });
      const auto best = std::ranges::max_element(worst);
      leads(i, 0) = static_cast<double>(best - worst.begin());
      leads(i, 1) = is_finite(pairs.row(i).sum()) ? *best : 0;
    }
    return leads;
  }

  double scale_;
  Eigen::ArrayXd origin_;
  std::span<const std::uint32_t> counts_;
  Matrix<float> coefficients_;  ///< At most 1 in size. The last of a row is its largest size.
  Eigen::VectorXd intercepts_;
  Samples<float> support_;
  float largest_norm_ = 0;
};

}  // namespace lode::inline LODE_ISA::detail
