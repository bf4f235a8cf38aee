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
#include <array>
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
  /// Runs, of which the best is kept. Those after the first start at random.
  Integer restarts = 1;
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
  using Factors = std::vector<Padded<Scalar>>;

  CpProblem(const TensorView<Scalar>& given, const CpOptions& options)
      : options_(&options),
        tamed_(tamed_tensor(given, /*may_miss=*/true, options.threads)),
        data_(tamed_.values.values, given.shape()) {
    require_some_observed(tamed_);
  }

  [[nodiscard]] double scale() const { return tamed_.scale; }

  /// Zeros in the gaps mislead an SVD, so with gaps the first run takes the best of three trials.
  [[nodiscard]] Factors start(std::size_t run) const {
    const auto draw = [&](bool from_svd, bool positive, std::size_t stream) {
      return cp_start(data_,
                      {checked("rank", options_->rank, 1, highest_rank), from_svd,
                       positive || options_->non_negative, std::sqrt(tamed_.squares)},
                      Random(options_->seed, stream), options_->threads);
    };
    const bool from_svd = run == 0 && options_->start == CpStart::svd;
    if (!from_svd || tamed_.missing.empty()) return draw(from_svd, false, run);
    std::array starts{draw(true, false, 0), draw(false, true, ~std::size_t{0}),
                      draw(false, false, 0)};
    std::array<double, 3> errors{};
    std::ranges::transform(starts, errors.begin(),
                           [&](const Factors& each) { return trial_error(each); });
    return std::move(starts.begin()[std::ranges::min_element(errors) - errors.begin()]);
  }

  /// The first run chooses the default penalty, and the rest keep it.
  Scored<Cp<Scalar>> fit(Factors factors, std::size_t run, bool own_start) {
    if (options_->l2) {
      l2_ = checked_non_negative("l2", *options_->l2);
    } else if (run == 0 && !tamed_.missing.empty()) {
      l2_ = ridge(factors, std::pow(trial_error(factors), 2));
    }
    return fit(std::move(factors), l2_, IterationMonitor(*options_, static_cast<int>(run)),
               own_start);
  }

 private:
  [[nodiscard]] double ridge(const Factors& factors, double noise) const {
    return ridge_for_gaps(data_.shape(), factors[0].columns(), tamed_.missing.size(), noise);
  }

  [[nodiscard]] double trial_error(const Factors& factors) const {
    const ShortRun options;
    return fit(factors, ridge(factors, trial_noise), IterationMonitor(options), true)
        .model.relative_error;
  }

  [[nodiscard]] Scored<Cp<Scalar>> fit(Factors factors, double l2, IterationMonitor monitor,
                                       bool own_start) const {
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

  [[nodiscard]] double squared_error(const Factors& factors) const {
    const CpHalves<Scalar> halves(factors);
    return dense_squared_error<Scalar>(as_rows(data_, halves.modes), tamed_.missing, halves.left,
                                       halves.right, options_->threads);
  }

  [[nodiscard]] Cp<Scalar> standardised(Factors& factors, bool sort) const {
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
