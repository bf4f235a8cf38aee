// Least squares for one row of a factor, exactly: the x that minimises x' G x / 2 - p' x.
//
// With x >= 0 it is an active-set method (Lawson and Hanson 1974), in which a sweep of coordinate
// descent chooses the free unknowns.
#pragma once

#include <lode/core/config.hpp>
#include <lode/linalg/detail/padded.hpp>
#include <lode/linalg/detail/small_solver.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class RowSolver {
 public:
  explicit RowSolver(std::size_t rank) : x(rank), target(rank), solver_(rank), step_(rank) {}

  /// Improves `x`, which must be feasible.
  void solve(const Padded<double>& gram, bool non_negative) {
    constexpr int most_rounds = 100;
    slope_ = target;
    for (std::size_t j = 0; j < x.size(); ++j) move_slope(gram[j], x[j]);
    if (!non_negative) {
      newton_step(gram, false);
      return;
    }
    for (int round = 0; round < most_rounds && (sweep(gram) || round == 0); ++round) {
      while (!newton_step(gram, true)) {
      }
    }
  }

  std::vector<double> x;
  std::vector<double> target;  ///< p.

 private:
  void move_slope(const double* gram_row, double change) {
    if (change == 0) return;
    for (std::size_t l = 0; l < slope_.size(); ++l) slope_[l] -= change * gram_row[l];
  }

  /// Returns whether an unknown left 0, by more than rounding.
  bool sweep(const Padded<double>& gram) {
    bool freed = false;
    for (std::size_t j = 0; j < x.size(); ++j) {
      if (gram[j][j] <= 0 || (x[j] == 0 && slope_[j] <= 1e-12 * std::abs(target[j]))) continue;
      const double next = std::max(x[j] + slope_[j] / gram[j][j], 0.0);
      freed = freed || x[j] == 0;
      move_slope(gram[j], next - std::exchange(x[j], next));
    }
    return freed;
  }

  /// Returns false if a bound cut it short.
  bool newton_step(const Padded<double>& gram, bool bounded) {
    free_.clear();
    for (std::size_t j = 0; j < x.size(); ++j) {
      if (!bounded || x[j] > 0) free_.push_back(j);
    }
    const std::size_t size = free_.size();
    const Strided<double> entries = solver_.entries();
    for (std::size_t a = 0; a < size; ++a) {
      const double* const row = gram[free_[a]];
      for (std::size_t b = a; b < size; ++b) entries[a][b] = row[free_[b]];
      entries[a][a] *= 1 + 1e-11;
      step_[a] = slope_[free_[a]];
    }
    solver_.factor(size, 1e-12);
    solver_.solve(step_.data());
    double length = 1;
    std::size_t blocker = size;
    for (std::size_t a = 0; a < size && bounded; ++a) {
      if (x[free_[a]] + length * step_[a] >= 0) continue;
      length = -x[free_[a]] / step_[a];
      blocker = a;
    }
    for (std::size_t a = 0; a < size; ++a) {
      double& own = x[free_[a]];
      const double moved = a == blocker ? 0 : own + length * step_[a];
      const double next = bounded ? std::max(moved, 0.0) : moved;
      if (bounded) move_slope(gram[free_[a]], next - own);
      own = next;
    }
    return blocker == size;
  }

  SmallSolver solver_;
  std::vector<double> step_;
  std::vector<double> slope_;  ///< p - G x.
  std::vector<std::size_t> free_;
};

}  // namespace lode::inline LODE_ISA::detail
