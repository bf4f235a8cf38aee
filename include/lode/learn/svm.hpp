// Support vector machines with a kernel (Cortes and Vapnik 1995).
//
// They minimise |f|^2 / 2 + c * the sum of weight * loss, with a free intercept. The loss is
// max(0, 1 - y f(x)) for classes, and max(0, |y - f(x)| - epsilon) for regression. The time is a
// few kernel values for each pair of a row and a support sample.
#pragma once

#include <lode/core/config.hpp>
#include <lode/learn/detail/svm_dual.hpp>
#include <lode/learn/splits.hpp>
#include <lode/learn/svm_model.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

namespace lode::inline LODE_ISA {

struct SvmOptions {
  double c = 1;
  bool probabilities = false;  ///< They are calibrated on five folds, at about four times the cost.
  Integer cache_megabytes = 200;
  Numbers weights = {};
  ClassWeights class_weights = {};
  Integer max_iterations = 0;  ///< Working sets, for each pair of classes. 0: 1000, plus one a row.
  double tolerance = 1e-3;  ///< On the worst violation of the optimality conditions, as in LIBSVM.
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

struct SvmRegressionOptions {
  std::optional<double> c = {};        ///< By default, the standard deviation of the targets.
  std::optional<double> epsilon = {};  ///< By default, a tenth of that.
  Integer cache_megabytes = 200;
  Numbers weights = {};
  Integer max_iterations = 0;
  double tolerance = 1e-3;  ///< In standard deviations of the targets.
  Integer threads = 0;
  ProgressCallback progress = {};
};

namespace detail {

template <class Options>
Limits svm_limits(const Options& options, std::size_t rows) {
  return {options.max_iterations == 0 ? Integer(1000 + rows) : options.max_iterations,
          options.tolerance, options.threads, options.progress};
}

inline std::size_t cache_bytes(Integer megabytes) {
  return checked("cache_megabytes", megabytes, 0) << 20U;
}

/// Each score comes from a machine that has not seen its row.
template <Real Scalar>
Eigen::Vector2d calibrate(const KernelSource<Scalar>& source,
                          const std::vector<DualVariable>& variables, std::size_t cache,
                          const Limits& limits, Seed seed) {
  constexpr std::size_t folds = 5;
  std::vector<std::uint32_t> sides(variables.size());
  std::ranges::transform(variables, sides.begin(), [](const DualVariable& variable) {
    return variable.target > 0 ? 1U : 0U;
  });
  const std::vector<std::uint32_t> order = dealing_order(sides, seed);
  Eigen::ArrayXd scores(variables.size());
  Eigen::ArrayXd weights(variables.size());
  std::vector<std::size_t> fold_of(variables.size());
  for (std::size_t i = 0; i < order.size(); ++i) fold_of[order[i]] = i % folds;
  const auto positives = std::ranges::count(variables, 1, &DualVariable::target);
  const bool too_few = std::min(positives, std::ssize(variables) - positives) < 2;
  Eigen::Index done = 0;
  for (std::size_t fold = 0; fold < std::min(folds, variables.size()); ++fold) {
    std::vector<DualVariable> seen;
    std::vector<std::uint32_t> held_out;
    for (std::size_t i = 0; i < variables.size(); ++i) {
      if (fold_of[i] != fold || too_few) seen.push_back(variables[i]);
      if (fold_of[i] != fold) continue;
      weights[done + std::ssize(held_out)] = variables[i].low + variables[i].high;
      held_out.push_back(variables[i].row);
    }
    const DualSolution solution =
        SvmDual<Scalar>(source, std::move(seen), 0, cache, limits).solve();
    std::vector<std::uint32_t> support;
    std::vector<Scalar> coefficients;
    for (const DualVariable& variable : solution.variables) {
      if (variable.value == 0) continue;
      support.push_back(variable.row);
      coefficients.push_back(static_cast<Scalar>(variable.value));
    }
    scores.segment(done, std::ssize(held_out)) = solution.intercept;
    source.choose(held_out, choose_threads(limits.threads, held_out.size() / 256))
        .add_expansion(support, {coefficients.data(), 1}, 1, {&scores[done], 1});
    done += std::ssize(held_out);
  }
  return fit_sigmoid(scores, weights);
}

struct PairwiseFit : Expansion {
  Eigen::VectorXd sigmoid_slopes;
  Eigen::VectorXd sigmoid_offsets;
};

template <Real Scalar>
PairwiseFit fit_pairs(const KernelSource<Scalar>& source, const Targets& targets,
                      const SvmOptions& options) {
  checked_positive("c", options.c);
  checked("the number of classes", Integer(targets.classes), 2, 1000);
  require_memory("the coefficients",
                 12 * static_cast<double>(targets.codes.size() * targets.classes));
  std::vector<std::vector<std::uint32_t>> members(targets.classes);
  for (const std::uint32_t row : targets.rows_with_weight()) {
    members[targets.codes[row]].push_back(row);
  }
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for_each_class_pair(targets.classes, [&](std::size_t /*pair*/, std::size_t a, std::size_t b) {
    pairs.emplace_back(a, b);
  });

  const std::size_t sigmoids = options.probabilities ? pairs.size() : 0;
  PairwiseFit fit{
      {{},
       Matrix<double>::Zero(std::ssize(targets.codes), signed_size(targets.classes - 1)),
       Eigen::VectorXd(pairs.size())},
      Eigen::VectorXd(sigmoids),
      Eigen::VectorXd(sigmoids)};
  const std::size_t threads = choose_threads(options.threads, 4096);
  const std::size_t cache =
      cache_bytes(options.cache_megabytes) / (pairs.size() > threads ? threads : 1);
  fit.report = solve_each(
      pairs.size(), svm_limits(options, targets.codes.size()),
      [&](std::size_t pair, const Limits& limits) {
        const auto [a, b] = pairs[pair];
        std::vector<std::uint32_t> rows;
        std::ranges::merge(members[a], members[b], std::back_inserter(rows));
        std::vector<DualVariable> variables;
        for (const std::uint32_t row : rows) {
          const double sign = targets.codes[row] == b ? 1 : -1;
          const double bound = sign * options.c * targets.weights[row];
          variables.push_back({{0, std::min(bound, 0.0), std::max(bound, 0.0)}, row, sign});
        }
        if (options.probabilities) {
          const Eigen::Vector2d line = calibrate(source, variables, cache, limits, options.seed);
          fit.sigmoid_slopes[signed_size(pair)] = line[0];
          fit.sigmoid_offsets[signed_size(pair)] = line[1];
        }
        const DualSolution solution =
            SvmDual<Scalar>(source, std::move(variables), 0, cache, limits).solve();
        for (const DualVariable& variable : solution.variables) {
          fit.coefficients(variable.row, signed_size(variable.target > 0 ? a : b - 1)) =
              variable.value;
        }
        fit.intercepts[signed_size(pair)] = solution.intercept;
        return solution.report;
      });
  return fit;
}

/// Solved for standardised targets, which keeps every number near 1.
template <Real Scalar>
Expansion fit_tube(const KernelSource<Scalar>& source, const Targets& targets,
                   const SvmRegressionOptions& options) {
  const auto [means, variances] = column_moments(
      Samples<double>{{targets.values.data(), targets.values.size(), 1, 1}}, targets.weights, 1);
  const double unit = variances[0] > 0 ? std::sqrt(variances[0]) : 1;
  const double c = checked_positive("c", options.c.value_or(unit)) / unit;
  const double epsilon =
      checked_non_negative("epsilon", options.epsilon.value_or(unit / 10)) / unit;
  std::vector<DualVariable> variables;
  for (const std::uint32_t row : targets.rows_with_weight()) {
    const double bound = c * targets.weights[row];
    variables.push_back({{0, -bound, bound}, row, (targets.values[row] - means[0]) / unit});
  }
  const Limits limits = svm_limits(options, variables.size());
  const DualSolution solution = SvmDual<Scalar>(source, std::move(variables), epsilon,
                                                cache_bytes(options.cache_megabytes), limits)
                                    .solve();
  Expansion fit{solution.report, Matrix<double>::Zero(std::ssize(targets.values), 1),
                Eigen::VectorXd::Constant(1, means[0] + unit * solution.intercept)};
  for (const DualVariable& variable : solution.variables) {
    fit.coefficients(variable.row, 0) = unit * variable.value;
  }
  fit.report.objective *= unit * unit;
  fit.report.duality_gap *= unit * unit;
  return fit;
}

}  // namespace detail

/// Returns an `Svm`. With more than two classes, each pair of them is fitted, and they vote.
template <class Data, LabelVector Labels, KernelFor<Data> Kernel = GaussianKernel>
auto fit_svm(const Data& data, const Labels& labels, const Kernel& kernel = {},
             const SvmOptions& options = {}) {
  using namespace detail;
  using Basis = BasisFor<Data, Kernel>;
  return fit_classifier(labels, sample_count(data), options, [&](const Targets& targets) {
    const Basis basis(data, kernel, targets.weights, options.threads);
    const PairwiseFit fit = fit_pairs(basis.against_itself(), targets, options);
    std::vector<std::uint32_t> order = row_numbers(basis.size());
    std::ranges::sort(order, {},
                      [&](std::uint32_t row) { return std::pair(targets.codes[row], row); });
    PairwiseMachine<Basis> machine{kernel_machine(basis, fit, order),
                                   std::vector<std::uint32_t>(targets.classes), fit.sigmoid_slopes,
                                   fit.sigmoid_offsets};
    for (const std::uint32_t row : machine.support) ++machine.support_counts[targets.codes[row]];
    return machine;
  });
}

/// Returns a `KernelRegressor`.
template <class Data, KernelFor<Data> Kernel = GaussianKernel>
auto fit_svm_regression(const Data& data, const Numbers& targets, const Kernel& kernel = {},
                        const SvmRegressionOptions& options = {}) {
  using namespace detail;
  const Targets wanted = value_targets(targets, sample_count(data), options.weights);
  const BasisFor<Data, Kernel> basis(data, kernel, wanted.weights, options.threads);
  return Regressor<KernelMachine<BasisFor<Data, Kernel>>>{
      kernel_machine(basis, fit_tube(basis.against_itself(), wanted, options))};
}

}  // namespace lode::inline LODE_ISA
