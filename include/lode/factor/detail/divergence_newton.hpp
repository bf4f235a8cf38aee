// The weights of one row under the Kullback-Leibler divergence, by Newton's method with bounds. A
// step costs O(rank^2) an entry, so it is kept for rows that fit too closely for cheaper steps.
#pragma once

#include <lode/core/config.hpp>
#include <lode/factor/detail/row_solver.hpp>
#include <lode/linalg/detail/gram.hpp>
#include <lode/linalg/samples.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// Minimises the sum of a log(a / model), plus costs' x, plus half the sum of curvatures x^2.
template <Real Scalar>
class DivergenceNewton {
 public:
  DivergenceNewton(const Samples<Scalar>& data, std::size_t row, const Padded<Scalar>& other,
                   const Scalar* costs, const Scalar* curvatures)
      : rank_(other.columns()), costs_(costs), curvatures_(curvatures) {
    data.for_each_entry(row, [&](std::size_t column, double value) {
      if (value > 0) entries_.push_back({value, other[column]});
    });
  }

  /// Improves the weights, and returns the sum of a log(a / model).
  double solve(Scalar* weights) {
    std::vector<double> x(weights, weights + rank_);
    double logs = logs_at(x);
    double objective = logs + linear_terms(x);
    RowSolver solver(rank_);
    for (int step = 0; step < 20; ++step) {
      solver.x = x;
      solver.solve(quadratic_model(solver.target), /*non_negative=*/true);
      double tried = logs_at(solver.x);
      for (int halvings = 0; halvings < 12 && tried + linear_terms(solver.x) > objective;
           ++halvings) {
        for (std::size_t j = 0; j < rank_; ++j) solver.x[j] = std::midpoint(solver.x[j], x[j]);
        tried = logs_at(solver.x);
      }
      const double gain = objective - tried - linear_terms(solver.x);
      if (gain <= 0) break;
      x = solver.x;
      logs = tried;
      objective -= gain;
      if (gain < 1e-9 * objective) break;
    }
    std::ranges::transform(x, weights, [](double weight) { return static_cast<Scalar>(weight); });
    return logs;
  }

 private:
  struct Entry {
    double value;
    const Scalar* parts;
    double model = 0;
  };

  /// Also sets each entry's model.
  double logs_at(const std::vector<double>& x) {
    double total = 0;
    for (Entry& entry : entries_) {
      entry.model = std::max(std::transform_reduce(x.begin(), x.end(), entry.parts, 0.0), 1e-60);
      total += entry.value * std::log(entry.value / entry.model);
    }
    return total;
  }

  [[nodiscard]] double linear_terms(const std::vector<double>& x) const {
    double total = 0;
    for (std::size_t j = 0; j < rank_; ++j)
      total += x[j] * (costs_[j] + 0.5 * curvatures_[j] * x[j]);
    return total;
  }

  /// Returns the Hessian at the last point, and sets the linear term that goes with it.
  Padded<double> quadratic_model(std::vector<double>& target) const {
    for (std::size_t j = 0; j < rank_; ++j) target[j] = -costs_[j];
    Padded<double> hessian(rank_, rank_);
    Padded<double> block(gram_block_rows, rank_);
    add_gram({0, entries_.size()}, rank_, block, hessian.strided(),
             [&](IndexRange part, Strided<double> to) {
               for (std::size_t i = 0; i < part.size; ++i) {
                 const auto& [value, parts, model] = entries_[part.first + i];
                 const double root = std::sqrt(value) / model;
                 const double pull = 2 * value / model;
                 for (std::size_t j = 0; j < rank_; ++j) {
                   to[i][j] = root * parts[j];
                   target[j] += pull * parts[j];
                 }
               }
             });
    hessian.mirror();
    for (std::size_t j = 0; j < rank_; ++j) hessian[j][j] += curvatures_[j];
    return hessian;
  }

  std::size_t rank_;
  const Scalar* costs_;
  const Scalar* curvatures_;
  std::vector<Entry> entries_;
};

}  // namespace lode::inline LODE_ISA::detail
