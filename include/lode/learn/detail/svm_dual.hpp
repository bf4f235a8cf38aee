// The dual of an SVM: the greatest y . a - epsilon |a|_1 - a' K a / 2, over a in boxes with sum 0.
//
// Each round solves for a working set of hundreds of variables (Wen et al. 2018), then updates
// every residual y - K a from those that moved. Variables that are stuck at a bound are set aside,
// and brought up to date only when the rest are optimal.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/random.hpp>
#include <lode/learn/detail/pair_steps.hpp>
#include <lode/learn/detail/row_cache.hpp>
#include <lode/learn/detail/subproblems.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA::detail {

struct DualVariable : BoxedVariable {
  [[nodiscard]] bool is_free() const { return value > low && value < high && value != 0; }

  std::uint32_t row;
  double target;
};

struct DualSolution {
  FitReport report;
  std::vector<DualVariable> variables;  ///< In the order of their rows.
  double intercept = 0;
};

template <Real Scalar>
class SvmDual {
 public:
  /// The variables start at 0, and their rows ascend.
  SvmDual(const KernelSource<Scalar>& source, std::vector<DualVariable> variables, double epsilon,
          std::size_t cache_bytes, const Limits& limits)
      : source_(&source),
        epsilon_(epsilon),
        tolerance_(limits.tolerance),
        monitor_(limits),
        threads_(choose_threads(limits.threads, variables.size() / 256)),
        cache_(source.columns, source.costly && variables.size() > working_size ? cache_bytes : 0),
        all_(std::move(variables)),
        residuals_(all_.size()) {
    std::ranges::transform(all_, residuals_.begin(), &DualVariable::target);
    activate(row_numbers(all_.size()));
  }

  DualSolution solve() && {
    survey();
    for (int round = 1; monitor_.running(); ++round) {
      if (violation() > tolerance_) improve();
      survey();
      if (violation() <= tolerance_ && !set_aside_.empty()) {
        restore();
        survey();
      } else if (round % 4 == 0) {
        shrink();
      }
      monitor_.record(violation());
    }
    restore();
    survey();
    return finish();
  }

 private:
  static constexpr std::size_t working_size = sizeof(Scalar) == 4 ? 384 : 320;
  static constexpr double unbounded = 1e300;

  struct SetAside {
    std::vector<std::uint32_t> variables;
    std::vector<double> values_then;  ///< Of all the variables.
  };

  [[nodiscard]] double violation() const { return std::max(0.0, highest_ - lowest_); }

  [[nodiscard]] std::vector<std::uint32_t> rows_of(RowList variables) const {
    std::vector<std::uint32_t> rows(variables.size());
    std::ranges::transform(variables, rows.begin(), [&](std::size_t i) { return all_[i].row; });
    return rows;
  }

  void activate(std::vector<std::uint32_t> variables) {
    active_ = std::move(variables);
    cache_.start(source_->choose(rows_of(active_), threads_));
  }

  /// For each active variable, the gain by rising and the loss by falling.
  void survey() {
    rises_.resize(active_.size());
    falls_.resize(active_.size());
    for (std::size_t i = 0; i < active_.size(); ++i) {
      const DualVariable& variable = all_[active_[i]];
      const double residual = residuals_[active_[i]];
      const auto pick = [](bool condition, double yes, double no) {
        return std::array{no, yes}[static_cast<std::size_t>(condition)];
      };
      rises_[i] = residual + pick(variable.value >= 0, -epsilon_, epsilon_) -
                  pick(variable.value >= variable.high, unbounded, 0);
      falls_[i] = residual + pick(variable.value > 0, -epsilon_, epsilon_) +
                  pick(variable.value <= variable.low, unbounded, 0);
    }
    highest_ = simd::extreme_of<double>(rises_, simd::Maximum{});
    lowest_ = simd::extreme_of<double>(falls_, simd::Minimum{});
  }

  /// Appends the places of the `count` worst of those not yet chosen, by `excess`.
  template <class Excess>
  void choose_worst(std::size_t count, std::vector<std::uint32_t>& places,
                    std::vector<std::int8_t>& sides, std::int8_t side, Excess excess) const {
    std::vector<std::pair<double, std::uint32_t>> worst;
    const auto trim = [&] {
      std::ranges::nth_element(worst, worst.begin() + signed_size(count - 1), std::greater{});
      worst.resize(count);
      return worst.back().first;
    };
    double bar = 0;
    for (std::uint32_t i = 0; i < active_.size(); ++i) {
      if (excess(i) <= bar || sides[i] != 0) continue;
      worst.emplace_back(excess(i), i);
      if (worst.size() == 3 * count) bar = trim();
    }
    if (worst.size() > count) trim();
    for (const auto& [amount, i] : worst) {
      places.push_back(i);
      sides[i] = side;
    }
  }

  /// Places among the active variables. Free ones stay from the last set, which prevents zigzags.
  std::vector<std::uint32_t> choose_places(std::vector<std::int8_t>& sides) {
    if (active_.size() <= working_size && epsilon_ == 0) return row_numbers(active_.size());
    std::vector<std::uint32_t> places;
    std::erase_if(recent_, [&](std::size_t i) { return !all_[i].is_free(); });
    recent_.resize(std::min(recent_.size(), working_size / 2));
    for (const std::uint32_t variable : recent_) {
      places.push_back(static_cast<std::uint32_t>(std::ranges::lower_bound(active_, variable) -
                                                  active_.begin()));
      sides[places.back()] = 1;
    }
    const std::size_t kept = places.size();

    choose_worst((working_size - kept) / 2, places, sides, 1,
                 [&](std::size_t i) { return rises_[i] - lowest_; });
    choose_worst(working_size - places.size(), places, sides, -1,
                 [&](std::size_t i) { return highest_ - falls_[i]; });
    std::vector<std::uint32_t> fresh(places.size() - kept);
    std::ranges::transform(std::span(places).subspan(kept), fresh.begin(),
                           [&](std::size_t i) { return active_[i]; });
    random_.shuffle(fresh);
    recent_.insert(recent_.begin(), fresh.begin(), fresh.end());
    std::ranges::sort(places);
    return places;
  }

  void improve() {
    std::vector<std::int8_t> sides(active_.size());
    const std::vector<std::uint32_t> places = choose_places(sides);
    std::vector<std::uint32_t> chosen(places.size());
    std::ranges::transform(places, chosen.begin(), [&](std::size_t i) { return active_[i]; });
    const std::vector<std::uint32_t> rows = rows_of(chosen);
    steps_.start(source_->choose(rows, threads_), rows);
    const double middle = (highest_ + lowest_) / 2;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      BoxedVariable box = all_[chosen[i]];
      const double residual = residuals_[chosen[i]] - middle;
      // On one side of 0, epsilon |a| is linear.
      const bool positive = box.value == 0 ? sides[places[i]] > 0 : box.value > 0;
      if (epsilon_ > 0) (positive ? box.low : box.high) = 0;
      steps_.set(i, box, residual + (positive ? -epsilon_ : epsilon_));
    }
    const bool whole = chosen.size() == active_.size() && epsilon_ == 0;
    steps_.run(std::max(0.9 * tolerance_, violation() * (whole ? 1e-4 : 0.1)), 20 * working_size);

    std::vector<std::uint32_t> moved;
    std::vector<std::uint32_t> still_free;
    std::vector<Scalar> falls;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      DualVariable& variable = all_[chosen[i]];
      const double before = std::exchange(variable.value, steps_.variables[i].value);
      if (before == variable.value) continue;
      moved.push_back(variable.row);
      falls.push_back(static_cast<Scalar>(before - variable.value));
      if (variable.is_free()) still_free.push_back(variable.row);
    }
    update_residuals(cache_.serving(moved, still_free), active_, moved, falls);
  }

  void update_residuals(const KernelColumns<Scalar>& columns, RowList variables, RowList moved,
                        std::span<const Scalar> falls) {
    std::vector<double> changes(variables.size());
    columns.add_expansion(moved, {falls.data(), 1}, 1, {changes.data(), 1});
    for (std::size_t i = 0; i < variables.size(); ++i) residuals_[variables[i]] += changes[i];
  }

  void shrink() {
    if (active_.size() <= working_size || violation() <= tolerance_) return;
    SetAside stuck;
    std::vector<std::uint32_t> rest;
    for (std::size_t i = 0; i < active_.size(); ++i) {
      (rises_[i] < lowest_ && falls_[i] > highest_ ? stuck.variables : rest).push_back(active_[i]);
    }
    if (stuck.variables.size() < active_.size() / (source_->costly ? 2 : 4)) return;
    for (const DualVariable& variable : all_) stuck.values_then.push_back(variable.value);
    set_aside_.push_back(std::move(stuck));
    activate(std::move(rest));
    survey();
  }

  void restore() {
    if (set_aside_.empty()) return;
    for (const auto& [variables, values_then] : std::exchange(set_aside_, {})) {
      std::vector<std::uint32_t> moved;
      std::vector<Scalar> falls;
      for (std::size_t i = 0; i < all_.size(); ++i) {
        if (all_[i].value == values_then[i]) continue;
        moved.push_back(all_[i].row);
        falls.push_back(static_cast<Scalar>(values_then[i] - all_[i].value));
      }
      update_residuals(source_->choose(rows_of(variables), threads_), variables, moved, falls);
    }
    activate(row_numbers(all_.size()));
  }

  DualSolution finish() {
    double sum = 0;
    double free = 0;
    for (std::size_t i = 0; i < all_.size(); ++i) {
      sum += all_[i].is_free() ? rises_[i] : 0;
      free += all_[i].is_free() ? 1 : 0;
    }
    const double intercept = free > 0 ? sum / free : (highest_ + lowest_) / 2;
    FitReport report{.convergence = monitor_.convergence()};
    double squares = 0;
    for (std::size_t i = 0; i < all_.size(); ++i) {
      const DualVariable& variable = all_[i];
      squares += variable.value * variable.value;
      const double error = residuals_[i] - intercept;
      const double loss = variable.high * std::max(0.0, error - epsilon_) +
                          variable.low * std::min(0.0, error + epsilon_);
      report.objective += variable.value * (variable.target - residuals_[i]) / 2 + loss;
      report.duality_gap +=
          std::max(0.0, loss + epsilon_ * std::abs(variable.value) - variable.value * error);
    }
    // A solution that rests on the kernel's rounding errors is none.
    if (const double noise = steps_.rounding() * std::sqrt(squares); noise > 0.25) {
      report.convergence.converged = false;
      report.convergence.residual = std::max(report.convergence.residual, noise);
    }
    return {report, std::move(all_), intercept};
  }

  const KernelSource<Scalar>* source_;
  double epsilon_;
  double tolerance_;
  IterationMonitor monitor_;
  std::size_t threads_;
  RowCache<Scalar> cache_;
  PairSteps<Scalar> steps_;
  Random random_;
  std::vector<DualVariable> all_;
  std::vector<double> residuals_;
  std::vector<std::uint32_t> active_;
  std::vector<std::uint32_t> recent_;  ///< The last working set, newest first.
  std::vector<SetAside> set_aside_;
  std::vector<double> rises_;
  std::vector<double> falls_;
  double highest_ = 0;
  double lowest_ = 0;
};

}  // namespace lode::inline LODE_ISA::detail
