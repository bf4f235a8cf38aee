// Alternating least squares over the factors of a matrix or tensor.
//
// Each step overshoots its solution, by more the slower the objective is falling. That is
// successive over-relaxation (Oseledets, Rakhuba and Uschmajew 2021): it costs nothing, and takes a
// half to a sixth of the iterations.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/factor/detail/factor_update.hpp>
#include <lode/linalg/detail/tamed_data.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// Follows a falling objective.
class Descent {
 public:
  /// `noise` is the rounding error of the objective.
  explicit Descent(double noise) : noise_(noise) {}

  /// Returns the larger of the last two relative changes.
  double record(double objective) {
    const double fall = std::exchange(objective_, objective) - objective;
    const double earlier = std::exchange(fall_, fall);
    if (++steps_ > 2) {
      const double ratio = fall > noise_ && earlier > 0 ? std::min(fall / earlier, 1.0) : 0;
      overshoot_ = std::min((overshoot_ + ratio) / 2, 0.92);
    }
    const double change =
        steps_ == 1 ? 1 : std::max(std::abs(fall) - noise_, 0.0) / std::max(objective, noise_);
    return std::max(change, std::exchange(change_, change));
  }

  [[nodiscard]] double overshoot() const { return steps_ < 2 ? 0 : overshoot_; }
  [[nodiscard]] bool rose() const { return steps_ > 1 && fall_ < -noise_; }

 private:
  double noise_;
  int steps_ = 0;
  double objective_ = 0;
  double fall_ = 0;
  double change_ = 1;
  double overshoot_ = 0.3;
};

/// `multiply(mode, products)` gives what a `FactorUpdate` needs. `ridge` adds to the L2 penalty and
/// fades within a few iterations. Returns the sum of the squared errors and twice the penalties, or
/// -1 if the run was too short to tell.
template <Real Scalar, class Multiply>
double alternate(std::vector<Mode<Scalar>>& modes, const TamedData<Scalar>& data, FactorRule rule,
                 double ridge, IterationMonitor& monitor, Integer threads, Multiply multiply) {
  Descent descent(std::numeric_limits<Scalar>::epsilon() * data.squares *
                      (sizeof(Scalar) == 4 ? 0.25 : 8) +
                  std::numeric_limits<double>::min());
  std::vector<Padded<Scalar>> products(modes.size());
  std::vector<Padded<Scalar>> spares(modes.size());
  const std::size_t product_work = data.values.entries() * (data.values.sparse() ? 2 : 1);
  double objective = -1;
  // Missing entries first follow the model, as in EM, which keeps components from running wild
  // there.
  for (double imputation = 1; monitor.running();
       imputation = imputation > 1e-3 ? 0.8 * imputation : 0) {
    for (std::size_t mode = 0; mode < modes.size(); ++mode) {
      Mode<Scalar>& own = modes[mode];
      const std::size_t sweep_work = own.factor.rows() * own.factor.columns();
      const StepEffort effort{std::min<std::size_t>(2 + product_work / sweep_work / 4, 10),
                              monitor.on_last_iteration() ? 0 : descent.overshoot(), imputation};
      multiply(mode, products[mode]);
      FactorUpdate<Scalar> update(modes, mode, products[mode],
                                  {rule.non_negative, rule.l1, rule.l2 + ridge}, effort);
      update.write_to(spares[mode], threads);
      std::swap(own.factor, spares[mode]);
      own.summarise(rule, threads);
      objective = std::max(data.squares + update.objective(own), 0.0);
    }
    monitor.record(descent.record(objective), ridge == 0);
    if (ridge > 0) objective = -1;
    ridge = ridge > 1e-3 ? ridge / 2 : 0;
  }
  return objective;
}

}  // namespace lode::inline LODE_ISA::detail
