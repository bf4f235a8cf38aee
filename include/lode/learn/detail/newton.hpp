// Newton's method for ridge |w|^2 / 2 plus a convex loss of each row's scores w . x + b.
//
// A step takes one pass over the data for the direction's scores, after which the line search needs
// only those. The gradient is updated from the rows whose slope changed, and the Hessian comes from
// the rows with any curvature, which for an SVM are few.
#pragma once

#include <lode/core/config.hpp>
#include <lode/learn/detail/linear_hessian.hpp>
#include <lode/learn/linear_model.hpp>
#include <lode/linalg/conjugate_gradients.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// Some rows' scores, for which a loss sets its first and second derivatives and returns its sum.
/// With several scores a row, the loss is a softmax's, and `curvatures` are weight * probability.
struct LossTerms {
  IndexRange rows;
  Eigen::Map<const Eigen::ArrayXd> scores;
  Eigen::Map<Eigen::ArrayXd> slopes;
  Eigen::Map<Eigen::ArrayXd> curvatures;

  /// These rows' part of an array with an entry for each row.
  [[nodiscard]] Eigen::Map<const Eigen::ArrayXd> part(const double* all) const {
    return {all + rows.first, signed_size(rows.size)};
  }
};

using Loss = std::function<double(LossTerms&)>;

template <Real Scalar>
class Newton {
 public:
  /// `start` has a row for each score: its weights, then its intercept.
  Newton(const Samples<Scalar>& samples, Matrix<double> start, double ridge, Loss loss,
         Integer threads)
      : samples_(&samples),
        outputs_(static_cast<std::size_t>(start.rows())),
        width_(samples.columns + 1),
        ridge_(ridge),
        loss_(std::move(loss)),
        threads_(threads),
        hessian_(samples, ridge, threads),
        point_(std::move(start)),
        direction_(point_),
        loss_gradient_(0 * point_),
        scores_(samples.count * outputs_, 0),
        steps_(scores_),
        slopes_(scores_),
        curvatures_(scores_),
        counted_slopes_(scores_) {
    if (!point_.isZero(0)) find_scores(point_, scores_);
    reevaluate();
    damping_ = 1e-12 * std::max(as_vector(std::span(curvatures_)).cwiseAbs().sum(),
                                as_vector(std::span(slopes_)).cwiseAbs().sum()) +
               1e-200;
  }

  [[nodiscard]] const Matrix<double>& point() const { return point_; }
  [[nodiscard]] std::span<const double> scores() const { return scores_; }
  [[nodiscard]] std::span<const double> slopes() const { return slopes_; }
  [[nodiscard]] double objective() const { return objective_; }

  /// To be called when the loss has changed.
  void reevaluate() { objective_ = evaluate(0).value; }

  /// Returns the fall in the objective that a full step promises, and stays put if that is at most
  /// `negligible`. If `smooth`, the last Hessian is good enough to tell.
  double step(double negligible, bool smooth) {
    const Matrix<double> downhill = -gradient();
    const auto promise = [&] { return std::max(0.0, direction_.cwiseProduct(downhill).sum() / 2); };
    if (smooth && has_hessian_ && hessian_.is_exact() && outputs_ == 1) {
      precondition(entries_of(downhill), entries_of(direction_));
      if (promise() <= negligible) return promise();
    }
    update_hessian();
    if (hessian_.is_exact() && outputs_ == 1) {
      precondition(entries_of(downhill), entries_of(direction_));
    } else {
      const Solution solution = solve_by_gradients(
          as_operator(point_.size(), [&](auto x, auto y) { multiply(x, y); }),
          as_operator(point_.size(), [&](auto x, auto y) { precondition(x, y); }),
          entries_of(downhill), {.max_iterations = 300, .tolerance = 0.05, .threads = threads_});
      std::ranges::copy(solution.values, direction_.data());
    }
    if (promise() > negligible) search_line(-2 * promise());
    return promise();
  }

 private:
  struct AlongLine {
    double value;
    double slope;
    double curvature;
  };

  template <class Plain>
  static auto entries_of(Plain& matrix) {
    return std::span(matrix.data(), static_cast<std::size_t>(matrix.size()));
  }
  static auto weights_of(const Matrix<double>& matrix) {
    return matrix.leftCols(matrix.cols() - 1);
  }

  void find_scores(const Matrix<double>& point, Buffer<double>& into) const {
    linear_scores(*samples_, {point.data(), width_}, {point.data() + width_ - 1, width_}, outputs_,
                  threads_, into.data());
  }

  /// The sum over `rows` of the factors that `find(row, factors)` sets, times the row.
  template <class Find>
  [[nodiscard]] Eigen::VectorXd sum_rows(RowList rows, Find find) const {
    return sum_over_blocks(rows.size(), outputs_ * (samples_->entries() / samples_->count + 8),
                           outputs_ * width_, threads_, [&](IndexRange range, double* sums) {
                             Buffer<double> factors(outputs_);
                             for (std::size_t i = range.first; i < range.end(); ++i) {
                               look_ahead(*samples_, rows, i);
                               find(rows[i], factors.data());
                               for (std::size_t k = 0; k < outputs_; ++k) {
                                 add_row(*samples_, rows[i], factors[k], sums + k * width_);
                                 sums[(k + 1) * width_ - 1] += factors[k];
                               }
                             }
                           });
  }

  /// Lists in `chosen_` the rows with an entry that passes.
  template <class Test>
  RowList choose_rows(Test passes) {
    chosen_.resize(samples_->count);
    std::size_t count = 0;
    for (std::uint32_t row = 0; row < chosen_.size(); ++row) {
      bool any = passes(row * outputs_);
      for (std::size_t k = 1; k < outputs_ && !any; ++k) any = passes(row * outputs_ + k);
      chosen_[count] = row;
      count += any ? 1U : 0U;
    }
    chosen_.resize(count);
    return chosen_;
  }

  Matrix<double> gradient() {
    const RowList changed =
        choose_rows([&](std::size_t i) { return slopes_[i] != counted_slopes_[i]; });
    as_vector(entries_of(loss_gradient_)) +=
        sum_rows(changed, [&](std::size_t row, double* factors) {
          for (std::size_t i = row * outputs_; i < (row + 1) * outputs_; ++i) {
            *factors++ = slopes_[i] - std::exchange(counted_slopes_[i], slopes_[i]);
          }
        });
    Matrix<double> whole = loss_gradient_;
    whole.leftCols(whole.cols() - 1) += ridge_ * weights_of(point_);
    return whole;
  }

  void update_hessian() {
    const RowList curved = choose_rows([&](std::size_t i) { return curvatures_[i] > 0; });
    Buffer<double> typical(curved.size());
    for (std::size_t i = 0; i < curved.size(); ++i) {
      const auto own = as_vector(std::span(curvatures_).subspan(curved[i] * outputs_, outputs_));
      typical[i] = own[0];
      if (outputs_ == 1) continue;
      const double total = own.template lpNorm<1>();
      typical[i] =
          std::max(0.0, total - own.squaredNorm() / total) / static_cast<double>(outputs_ - 1);
    }
    hessian_.update(curved, typical, damping_);
    has_hessian_ = true;
  }

  void precondition(std::span<const double> x, std::span<double> y) const {
    std::ranges::copy(x, y.begin());
    for (std::size_t k = 0; k < outputs_; ++k) hessian_.solve(y.subspan(k * width_, width_));
  }

  void multiply(std::span<const double> x, std::span<double> y) const {
    as_vector(y) = sum_rows(chosen_, [&](std::size_t row, double* factors) {
      const double* const curvatures = &curvatures_[row * outputs_];
      double total = 0;
      double mean = 0;
      for (std::size_t k = 0; k < outputs_; ++k) {
        factors[k] =
            curvatures[k] * (row_dot(*samples_, row, &x[k * width_]) + x[(k + 1) * width_ - 1]);
        total += curvatures[k];
        mean += factors[k];
      }
      for (std::size_t k = 0; k < outputs_ && outputs_ > 1; ++k) {
        factors[k] -= curvatures[k] * (mean / total);
      }
    });
    for (std::size_t last = width_ - 1; last < x.size(); last += width_) {
      as_vector(y.subspan(last + 1 - width_, width_ - 1)) +=
          ridge_ * as_vector(x.subspan(last + 1 - width_, width_ - 1));
      y[last] += damping_ * x[last];
    }
  }

  /// Leaves the slopes and curvatures as they are at this distance along the direction.
  AlongLine evaluate(double distance) {
    const Blocks runs{samples_->count, round_up(divide_up(1024, outputs_), 8)};
    const Eigen::VectorXd sums = sum_over_blocks(
        runs.count(), 8 * runs.block_size * outputs_, 3, threads_,
        [&](IndexRange range, double* own) {
          Eigen::ArrayXd moved;
          for (std::size_t run = range.first; run < range.end(); ++run) {
            const auto part = [&](Buffer<double>& all) {
              return Eigen::Map<Eigen::ArrayXd>(&all[runs[run].first * outputs_],
                                                signed_size(runs[run].size * outputs_));
            };
            moved = part(scores_) + distance * part(steps_);
            LossTerms terms{
                runs[run], {moved.data(), moved.size()}, part(slopes_), part(curvatures_)};
            own[0] += loss_(terms);
            own[1] += (terms.slopes * part(steps_)).sum();
            own[2] += (terms.curvatures * part(steps_).square()).sum();
          }
        });
    const auto weights = weights_of(point_) + distance * weights_of(direction_);
    return {sums[0] + ridge_ * weights.squaredNorm() / 2,
            sums[1] + ridge_ * weights.cwiseProduct(weights_of(direction_)).sum(),
            sums[2] + ridge_ * weights_of(direction_).squaredNorm()};
  }

  /// Finds where the slope is nearly 0, by Newton steps inside a bracket.
  void search_line(double first_slope) {
    find_scores(direction_, steps_);
    AlongLine at = evaluate(1);
    double distance = 1;
    double low = 0;
    double high = 0;
    for (int tries = 0; tries < 80; ++tries) {
      if (std::abs(at.slope) <= -0.05 * first_slope && at.value <= objective_ * (1 + 1e-14)) break;
      (at.slope < 0 ? low : high) = distance;
      const double guess =
          at.curvature > 0 && outputs_ == 1
              ? distance - at.slope / at.curvature
              : distance * first_slope / std::min(first_slope - at.slope, first_slope / 4);
      const double limit = high > 0 ? high : 4 * distance;
      distance = guess > low && guess < limit && tries % 4 < 3
                     ? guess
                     : std::lerp(low, limit, low == 0 ? 0.1 : 0.5);
      at = evaluate(distance);
    }
    objective_ = at.value;
    point_ += distance * direction_;
    as_vector(std::span(scores_)) += distance * as_vector(std::span(steps_));
  }

  const Samples<Scalar>* samples_;
  std::size_t outputs_;
  std::size_t width_;
  double ridge_;
  Loss loss_;
  Integer threads_;
  LinearHessian<Scalar> hessian_;
  bool has_hessian_ = false;
  double damping_ = 0;  ///< Keeps the intercepts' Hessian invertible.
  double objective_ = 0;
  Matrix<double> point_;
  Matrix<double> direction_;
  Matrix<double> loss_gradient_;  ///< At `counted_slopes_`.
  Buffer<double> scores_;
  Buffer<double> steps_;  ///< The scores of the direction.
  Buffer<double> slopes_;
  Buffer<double> curvatures_;
  Buffer<double> counted_slopes_;
  Buffer<std::uint32_t> chosen_;
};

/// Minimises a smooth loss. The residual is the share of the objective that a step could remove.
template <Real Scalar, class Options>
LinearMachine minimise_smooth(const Samples<Scalar>& samples, Matrix<double> start, double ridge,
                              Loss loss, const Options& options) {
  IterationMonitor monitor(options);
  Newton<Scalar> newton(samples, std::move(start), ridge, std::move(loss), options.threads);
  const double rounding = 1e-12 * newton.objective() + 1e-200;
  while (monitor.running()) {
    const double scale = newton.objective() + rounding;
    monitor.record(newton.step(options.tolerance * scale, /*smooth=*/true) / scale);
  }
  return linear_machine({newton.objective(), 0, monitor.convergence()}, newton.point());
}

}  // namespace lode::inline LODE_ISA::detail
