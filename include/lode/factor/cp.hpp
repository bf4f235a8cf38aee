// The CP decomposition (CANDECOMP, PARAFAC; Harshman 1970) by alternating least squares, with or
// without signs. An iteration reads the tensor at most twice, at O(rank) an entry. A NaN is a
// missing entry, and costs O(rank^2).
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/factor/cp_model.hpp>
#include <lode/factor/detail/alternation.hpp>
#include <lode/factor/detail/contraction_tree.hpp>
#include <lode/factor/detail/cp_start.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

namespace lode::inline LODE_ISA {

enum class CpStart : std::uint8_t { svd, random };

struct CpOptions {
  Integer rank = 1;
  bool non_negative = false;  ///< Binds the factors. The data may hold negative noise.
  /// Shrinks each component, and keeps any two from cancelling. By default 0, or with missing
  /// entries an amount that suits the noise.
  std::optional<double> l2 = {};
  CpStart start = CpStart::svd;
  Integer restarts =
      1;  ///< Runs, of which the best is kept. Those after the first start at random.
  Integer max_iterations = 1000;
  double tolerance = 1e-7;  ///< On the relative change of the objective in an iteration.
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

namespace detail {

template <Real Scalar>
class CpProblem {
 public:
  CpProblem(const TensorView<Scalar>& given, const CpOptions& options)
      : options_(&options),
        tamed_(tamed_tensor(given, /*may_miss=*/true, options.threads)),
        data_(tamed_.values.values, given.shape()) {
    require_some_observed(tamed_);
  }

  [[nodiscard]] double scale() const { return tamed_.scale; }

  [[nodiscard]] std::vector<Padded<Scalar>> start(std::size_t run) const {
    return cp_start(data_,
                    {checked("rank", options_->rank, 1, highest_rank),
                     run == 0 && options_->start == CpStart::svd, options_->non_negative,
                     std::sqrt(tamed_.squares)},
                    Random(options_->seed, run), options_->threads);
  }

  /// The first run chooses the default penalty, and the rest keep it.
  Scored<Cp<Scalar>> fit(std::vector<Padded<Scalar>> factors, std::size_t run, bool own_start) {
    if (run == 0)
      l2_ = options_->l2 ? checked_non_negative("l2", *options_->l2) : default_l2(factors);
    return fit(std::move(factors), l2_, IterationMonitor(*options_, static_cast<int>(run)),
               own_start);
  }

 private:
  [[nodiscard]] double default_l2(const std::vector<Padded<Scalar>>& start) const {
    if (tamed_.missing.empty()) return 0;
    const auto ridge = [&](double noise) {
      return ridge_for_gaps(data_.shape(), start[0].columns(), tamed_.missing.size(), noise);
    };
    const ShortRun options;
    return ridge(std::pow(
        fit(start, ridge(trial_noise), IterationMonitor(options), false).model.relative_error, 2));
  }

  [[nodiscard]] Scored<Cp<Scalar>> fit(std::vector<Padded<Scalar>> factors, double l2,
                                       IterationMonitor monitor, bool own_start) const {
    const Integer threads = options_->threads;
    const FactorRule rule{options_->non_negative, 0, l2};
    std::vector<Mode<Scalar>> modes;
    modes.reserve(factors.size());
    for (std::size_t mode = 0; mode < factors.size(); ++mode) {
      modes.emplace_back(std::move(factors[mode]), rule, threads).gaps = {data_.shape(), mode,
                                                                          tamed_.missing};
    }
    ContractionTree<Scalar> tree(data_, modes, threads);
    // A little ridge at first steers signed components away from pairs that cancel.
    const double caution = own_start && !rule.non_negative ? 0.3 : 0;
    const double objective = alternate(
        modes, tamed_, rule, caution, monitor, threads,
        [&](std::size_t mode, Padded<Scalar>& products) { tree.multiply(mode, products); });
    for (std::size_t mode = 0; mode < modes.size(); ++mode)
      factors[mode] = std::move(modes[mode].factor);

    // The objective is a difference of sums of squares, so a small one has few true digits.
    const bool exact =
        l2 == 0 && objective > 1e8 * std::numeric_limits<Scalar>::epsilon() * tamed_.squares;
    const double error = exact ? objective : squared_error(factors);
    Cp<Scalar> cp = standardised(factors, /*sort=*/own_start);
    cp.relative_error = relative_error(error, tamed_.squares);
    cp.convergence = monitor.convergence();
    return {std::move(cp), -std::max(objective, error)};
  }

  [[nodiscard]] double squared_error(const std::vector<Padded<Scalar>>& factors) const {
    const CpHalves<Scalar> halves(factors);
    return dense_squared_error<Scalar>(as_rows(data_, halves.modes), tamed_.missing, halves.left,
                                       halves.right, options_->threads);
  }

  [[nodiscard]] Cp<Scalar> standardised(std::vector<Padded<Scalar>>& factors, bool sort) const {
    const std::size_t rank = factors[0].columns();
    std::vector<double> weights(rank, 1);
    for (Padded<Scalar>& factor : factors) {
      std::ranges::transform(weights, normalise_columns(factor), weights.begin(),
                             std::multiplies{});
    }
    for (std::size_t j = 0; j < rank; ++j) {
      for (Padded<Scalar>& factor : factors | std::views::drop(1)) {
        auto column = factor.matrix().col(signed_size(j));
        const Scalar sign = weights[j] > 0 ? leading_sign(column) : 0;
        column *= sign;
        factors[0].matrix().col(signed_size(j)) *= sign;
      }
    }
    const std::vector<std::size_t> order = sort ? heaviest_first(weights) : same_order(rank);
    Cp<Scalar> cp;
    for (const std::size_t j : order) cp.weights.push_back(weights[j] / tamed_.scale);
    for (const Padded<Scalar>& factor : factors)
      cp.factors.push_back(arranged<Scalar>(factor, order));
    return cp;
  }

  const CpOptions* options_;
  TamedData<Scalar> tamed_;
  TensorView<Scalar> data_;
  double l2_ = 0;
};

}  // namespace detail

/// The components come heaviest first.
template <DenseTensor Given>
Cp<typename Given::Scalar> fit_cp(const Given& tensor, const CpOptions& options = {}) {
  using namespace detail;
  CpProblem<typename Given::Scalar> problem(view_of(tensor), options);
  return best_of_runs(checked("restarts", options.restarts, 1),
                      [&](std::size_t run) {
                        return problem.fit(problem.start(run), run, /*own_start=*/true);
                      })
      .model;
}

/// Starts from a matrix for each mode, which also give the rank and the components' order.
template <DenseTensor Given>
Cp<typename Given::Scalar> fit_cp_from(const Given& tensor, const std::vector<NumberRows>& factors,
                                       const CpOptions& options = {}) {
  using namespace detail;
  using Scalar = Given::Scalar;
  CpProblem<Scalar> problem(view_of(tensor), options);
  if (factors.size() != tensor.order()) {
    fail("there are ", factors.size(), " factors; expected ", tensor.order(),
         ", one for each mode");
  }
  std::vector<Padded<Scalar>> start;
  std::vector<double> weights(checked("the rank", factors[0].cols(), 1, highest_rank),
                              problem.scale());
  for (std::size_t mode = 0; mode < factors.size(); ++mode) {
    const std::string name = concat("factors[", mode, ']');
    if (factors[mode].rows() != signed_size(tensor.shape()[mode]) ||
        factors[mode].cols() != std::ssize(weights)) {
      fail(name, " is ", factors[mode].rows(), " x ", factors[mode].cols(), "; expected ",
           tensor.shape()[mode], " x ", weights.size());
    }
    Padded<double> factor = given_factor(name, factors[mode], options.non_negative);
    std::ranges::transform(weights, normalise_columns(factor), weights.begin(), std::multiplies{});
    start.push_back(converted<Scalar>(factor));
  }
  start[0].scale_columns(weights);
  if (!is_usable(largest_magnitude(start[0].all())))
    fail("the start is far too large for the data");
  return problem.fit(std::move(start), 0, /*own_start=*/false).model;
}

}  // namespace lode::inline LODE_ISA
