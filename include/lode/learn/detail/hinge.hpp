// One two-class linear SVM, by two methods that hand over their dual variables.
//
// Dual coordinate descent (Hsieh et al. 2008) is quickest on many sparse columns. The augmented
// Lagrangian method (Yan and Li 2020) rounds the hinge's corner, solves that by Newton steps, and
// sharpens it; it suits few columns and bad scaling. Both stop on the duality gap.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/random.hpp>
#include <lode/learn/detail/newton.hpp>
#include <lode/learn/detail/subproblems.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace lode::inline LODE_ISA::detail {

template <Real Scalar>
class HingeSolver {
 public:
  HingeSolver(const Samples<Scalar>& samples, const Targets& targets, std::size_t output, double c,
              const Limits& limits)
      : samples_(&samples),
        limits_(&limits),
        monitor_(limits),
        signs_(samples.count),
        costs_(c * as_vector(std::span(targets.weights))),
        duals_(Eigen::ArrayXd::Zero(costs_.size())),
        point_(Matrix<double>::Zero(1, signed_size(samples.columns + 1))) {
    for (std::size_t row = 0; row < samples.count; ++row) {
      signs_[signed_size(row)] = targets.sign(row, output);
    }
    report_.objective = report_.duality_gap = costs_.sum();
  }

  FitReport solve(Seed seed) {
    if (!worth_factoring(*samples_)) descend_coordinates(seed);
    if (monitor_.running()) sharpen_corner();
    report_.convergence = monitor_.convergence();
    return report_;
  }

  [[nodiscard]] const Matrix<double>& point() const { return point_; }

 private:
  [[nodiscard]] double relative_gap() const { return report_.duality_gap / report_.objective; }

  [[nodiscard]] double primal(const Eigen::ArrayXd& shortfalls) const {
    return point_.leftCols(point_.cols() - 1).squaredNorm() / 2 +
           (costs_ * shortfalls.max(0)).sum();
  }

  /// Where the classes are separated and c is large, a margin short by rounding costs more than
  /// stretching them all.
  void stretch_margins(Eigen::ArrayXd& shortfalls) {
    const double worst = (shortfalls * costs_.sign()).maxCoeff();
    if (worst <= 0 || worst > 0.1) return;
    const double factor = (1 + 1e-9) / (1 - worst);
    if (factor * factor * point_.leftCols(point_.cols() - 1).squaredNorm() / 2 >=
        primal(shortfalls)) {
      return;
    }
    point_ *= factor;
    shortfalls = 1 - factor * (1 - shortfalls);
  }

  /// The heavier class's duals are scaled down until the two balance, as the intercept demands.
  void measure_gap(const Eigen::ArrayXd& shortfalls, const Eigen::ArrayXd& duals) {
    const double positive = (duals * signs_.max(0)).sum();
    const double negative = (duals * (-signs_).max(0)).sum();
    const double each = std::min(positive, negative);
    std::vector<std::uint32_t> support;
    for (std::uint32_t row = 0; row < samples_->count && each > 0; ++row) {
      if (duals[row] > 0) support.push_back(row);
    }
    const Eigen::VectorXd weights = sum_over_blocks(
        support.size(), samples_->entries() / samples_->count + 8, samples_->columns,
        limits_->threads, [&](IndexRange range, double* sums) {
          for (std::size_t i = range.first; i < range.end(); ++i) {
            look_ahead(*samples_, support, i);
            const std::uint32_t row = support[i];
            add_row(*samples_, row, duals[row] * each / (signs_[row] > 0 ? positive : -negative),
                    sums);
          }
        });
    report_.objective = primal(shortfalls);
    best_dual_ = std::max(best_dual_, 2 * each - weights.squaredNorm() / 2);
    report_.duality_gap = std::max(0.0, report_.objective - best_dual_);
  }

  void measure_gap() {
    Eigen::ArrayXd scores(costs_.size());
    linear_scores(*samples_, {point_.data()}, {&point_(point_.size() - 1)}, 1, limits_->threads,
                  scores.data());
    measure_gap(1 - signs_ * scores, duals_);
  }

  void sharpen_corner() {
    // One over the width of the rounded part. Too sharp a start finds support vectors one by one.
    const double spread =
        column_moments(*samples_, {costs_.data(), samples_->count}, limits_->threads)
            .variances.sum();
    double sharpness = std::min(0.5, 100 / (costs_.maxCoeff() * spread + 1));
    const auto loss = [&](LossTerms& terms) {
      const auto costs = terms.part(costs_.data());
      const auto signs = terms.part(signs_.data());

      const auto pull = terms.part(shares_.data()) + sharpness * (1 - signs * terms.scores);
      terms.slopes = pull.max(0).min(1);
      terms.curvatures = sharpness * costs * (terms.slopes * (1 - terms.slopes)).ceil();
      const double sum = (costs * terms.slopes * (pull - terms.slopes / 2)).sum() / sharpness;
      terms.slopes *= -costs * signs;
      return sum;
    };
    shares_ = duals_ / costs_.max(1e-300);

    Newton<Scalar> newton(*samples_, point_, 1, loss, limits_->threads);
    Eigen::ArrayXd shortfalls;
    while (monitor_.running()) {
      const double promised = newton.step(0, 0.05);
      point_ = newton.point();
      shortfalls = 1 - signs_ * as_vector(newton.scores()).array();
      stretch_margins(shortfalls);
      duals_ = as_vector(newton.slopes()).cwiseAbs();
      const double objective = primal(shortfalls);
      // What the gap would be if the rounded problem were solved exactly.
      const double slack = (costs_ * shortfalls.max(0) - duals_ * shortfalls).sum();
      const bool sharp_enough = slack <= limits_->tolerance * objective / 2;
      if (sharp_enough || monitor_.on_last_iteration()) measure_gap(shortfalls, duals_);
      monitor_.record(sharp_enough ? relative_gap() : (slack + promised) / objective, sharp_enough);
      if (sharp_enough || promised > 0.1 * slack) continue;
      shares_ = duals_ / costs_.max(1e-300);
      sharpness = std::min(4 * sharpness, 1e7);
      newton.reevaluate();
    }
    if (!monitor_.convergence().converged) measure_gap();
  }

  /// The intercept is the multiplier of the duals' balance, and moves after each sweep.
  void descend_coordinates(Seed seed) {
    const std::size_t rows = samples_->count;
    Eigen::ArrayXd norms(rows);
    for (std::uint32_t row = 0; row < rows; ++row) {
      const std::span<const Scalar> values = samples_->stored(row);
      norms[row] = Eigen::Map<const Eigen::VectorX<Scalar>>(values.data(), std::ssize(values))
                       .template cast<double>()
                       .squaredNorm();
    }
    const double penalty = 0.1 * norms.mean() + 1e-100;
    double* const weights = point_.data();
    double& intercept = point_(point_.size() - 1);
    double imbalance = 0;
    Random random(seed);
    std::vector<std::uint32_t> active = row_numbers(rows);
    double worst_before = largest_value;
    double aim = 0.1;
    for (std::size_t visits = 0; visits < 100 * rows && monitor_.running();) {
      random.shuffle(active);
      visits += active.size() + rows / 100;
      double worst = 0;
      std::size_t kept = 0;
      for (std::size_t i = 0; i < active.size(); ++i) {
        look_ahead(*samples_, active, i);
        const std::uint32_t row = active[i];
        const double shortfall = 1 - signs_[row] * (row_dot(*samples_, row, weights) + intercept);
        const double dual =
            std::clamp(duals_[row] + shortfall / (norms[row] + penalty), 0.0, costs_[row]);
        const double change = signs_[row] * (dual - std::exchange(duals_[row], dual));
        if (change != 0 || std::abs(shortfall) < worst_before) active[kept++] = row;
        if (change == 0) continue;
        worst = std::max(worst, std::abs(shortfall));
        add_row(*samples_, row, change, weights);
        intercept += penalty * change;
        imbalance += change;
      }
      intercept += penalty * imbalance;
      active.resize(kept);
      worst_before = worst;
      if (worst > aim) continue;
      measure_gap();
      monitor_.record(relative_gap());
      aim = worst / 3;
      active = row_numbers(rows);
      visits += rows;
    }
  }

  const Samples<Scalar>* samples_;
  const Limits* limits_;
  IterationMonitor monitor_;
  Eigen::ArrayXd signs_;
  Eigen::ArrayXd costs_;
  Eigen::ArrayXd duals_;   ///< Each from 0 to its cost.
  Eigen::ArrayXd shares_;  ///< The duals over the costs, when the corner was last sharpened.
  Matrix<double> point_;
  double best_dual_ = 0;
  FitReport report_;
};

}  // namespace lode::inline LODE_ISA::detail
