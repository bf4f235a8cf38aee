// Newton's method for ridge |w|^2 / 2 plus a convex loss of each row's scores w . x + b.
//
// A step takes one pass over the data for the direction's scores, after which the line search needs
// only those. The gradient is updated from the rows whose slope changed, and the Hessian comes from
// the rows with any curvature, which for an SVM are few.
#pragma once

#include <lode/core/config.hpp>
#include <lode/learn/detail/linear_hessian.hpp>
#include <lode/learn/detail/row_sums.hpp>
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
        hessians_(outputs_, {samples, ridge, worth_factoring(samples, outputs_),
                             outputs_ == 1 ? threads : Integer(1)}),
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
  /// `negligible`. Where the direction comes from conjugate gradients, `accuracy` is their
  /// tolerance.
  double step(double negligible, double accuracy) {
    const Matrix<double> downhill = -gradient();
    const auto promise = [&] { return std::max(0.0, direction_.cwiseProduct(downhill).sum() / 2); };
    const auto rough_promise = [&] {
      precondition(entries_of(downhill), entries_of(direction_));
      return promise();
    };
    // The last Hessian is good enough to tell that the next step is needless.
    if (negligible > 0 && shortfall_ > 0) {
      if (const double expected = shortfall_ * rough_promise(); expected <= negligible) {
        return expected;
      }
    }
    update_hessians();
    double rough = rough_promise();
    if (rough == 0) {
      for (LinearHessian<Scalar>& hessian : hessians_) hessian.use_diagonal();
      rough = rough_promise();
    }
    shortfall_ = 1;
    if (!hessians_[0].is_exact() || outputs_ > 1) {
      const Solution solution = solve_by_gradients(
          as_operator(point_.size(), [&](auto x, auto y) { multiply(x, y); }),
          as_operator(point_.size(), [&](auto x, auto y) { precondition(x, y); }),
          entries_of(downhill), {.max_iterations = 300, .tolerance = accuracy, .threads = threads_},
          /*by_energy=*/true);
      std::ranges::copy(solution.values, direction_.data());
      if (solution.convergence.iterations > 100 && outputs_ <= 10) {
        for (LinearHessian<Scalar>& hessian : hessians_) hessian.distrust_diagonal();
      }
      shortfall_ = std::max(10.0, 2 * promise() / (rough + 1e-300));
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

  static auto weights_of(const Matrix<double>& matrix) {
    return matrix.leftCols(matrix.cols() - 1);
  }

  void find_scores(const Matrix<double>& point, Buffer<double>& into) const {
    linear_scores(*samples_, {point.data(), width_}, {point.data() + width_ - 1, width_}, outputs_,
                  threads_, into.data());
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
    as_vector(entries_of(loss_gradient_)) += sum_rows(
        *samples_, changed, outputs_, nullptr, threads_, [&](std::size_t row, double* factors) {
          for (std::size_t i = row * outputs_; i < (row + 1) * outputs_; ++i) {
            *factors++ = slopes_[i] - std::exchange(counted_slopes_[i], slopes_[i]);
          }
        });
    Matrix<double> whole = loss_gradient_;
    whole.leftCols(whole.cols() - 1) += ridge_ * weights_of(point_);
    return whole;
  }

  void update_hessians() {
    const RowList curved = choose_rows([&](std::size_t i) { return curvatures_[i] > 0; });
    if (outputs_ == 1) {
      Buffer<double> own(curved.size());
      std::ranges::transform(curved, own.begin(),
                             [&](std::size_t row) { return curvatures_[row]; });
      return hessians_[0].update(curved, own, damping_);
    }
    const MatrixView<double> all = as_matrix(curvatures_.data(), samples_->count, outputs_);
    const Eigen::ArrayXd totals = all.rowwise().sum().array().max(1e-300);
    const std::size_t team = choose_threads(threads_, samples_->entries() >> 14U);
    parallel_for(outputs_, team, [&](std::size_t k, std::size_t /*worker*/) {
      const auto own = all.col(signed_size(k)).array();
      sample_hessian(hessians_[k], own * (1 - own / totals).max(0));
    });
  }

  /// One diagonal block of a softmax's Hessian, from a few rows for each column, chosen in
  /// proportion to their curvatures.
  void sample_hessian(LinearHessian<Scalar>& hessian, const Eigen::ArrayXd& curvatures) const {
    const double unit =
        hessian.is_exact() ? curvatures.sum() / static_cast<double>(4 * width_ + 1000) : 0;
    std::vector<std::uint32_t> rows;
    std::vector<double> shares;
    double owed = unit / 2;
    for (std::uint32_t row = 0; row < curvatures.size(); ++row) {
      owed += std::min(curvatures[row], unit);
      if (owed < unit || curvatures[row] == 0) continue;
      owed -= unit;
      rows.push_back(row);
      shares.push_back(std::max(curvatures[row], unit));
    }
    hessian.update(rows, shares, damping_);
  }

  /// A softmax's best weights sum to 0 over the classes, so no direction needs to change that sum.
  void precondition(std::span<const double> x, std::span<double> y) const {
    Eigen::Map<Matrix<double>> all(y.data(), point_.rows(), point_.cols());
    std::ranges::copy(x, y.begin());
    if (outputs_ > 1) all.rowwise() -= all.colwise().mean().eval();
    parallel_for(outputs_, choose_threads(threads_, y.size() / 2000),
                 [&](std::size_t k, std::size_t /*worker*/) {
                   hessians_[k].solve(y.subspan(k * width_, width_));
                 });
    if (outputs_ > 1) all.rowwise() -= all.colwise().mean().eval();
  }

  void multiply(std::span<const double> x, std::span<double> y) const {
    as_vector(y) = sum_rows(*samples_, chosen_, outputs_, x.data(), threads_,
                            [&](std::size_t row, double* factors) {
                              const double* const curvatures = &curvatures_[row * outputs_];
                              double total = 0;
                              double mean = 0;
                              for (std::size_t k = 0; k < outputs_; ++k) {
                                factors[k] *= curvatures[k];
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
  std::vector<LinearHessian<Scalar>> hessians_;
  /// At most about how many times more a step gains than `precondition` suggests.
  double shortfall_ = 0;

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
                              Loss loss, double accuracy, const Options& options) {
  IterationMonitor monitor(options);
  Newton<Scalar> newton(samples, std::move(start), ridge, std::move(loss), options.threads);
  const double rounding = 1e-12 * newton.objective() + 1e-200;
  while (monitor.running()) {
    const double scale = newton.objective() + rounding;
    monitor.record(newton.step(options.tolerance * scale, accuracy) / scale);
  }
  return linear_machine({newton.objective(), 0, monitor.convergence()}, newton.point());
}

}  // namespace lode::inline LODE_ISA::detail
