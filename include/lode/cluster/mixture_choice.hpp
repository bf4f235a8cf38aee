// Chooses the number of components, and the form of the covariances, by an information criterion
// (Fraley and Raftery 2002). Every candidate is fitted, so the cost is the sum of theirs.
#pragma once

#include <lode/cluster/gaussian_mixture.hpp>
#include <lode/core/config.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

enum class Criterion : std::uint8_t { bic, aic };

struct MixtureChoiceOptions {
  Integer min_components = 1;
  Integer max_components = 9;                ///< Or the number of rows, if that is less.
  std::vector<Covariance> covariances = {};  ///< Empty: that of `fit`.
  Criterion criterion = Criterion::bic;
  MixtureOptions fit = {};  ///< For each candidate.
};

struct MixtureCandidate {
  std::size_t components = 0;
  Covariance covariance = Covariance::full;
  double log_likelihood = 0;
  double bic = 0;
  double aic = 0;
  /// The criterion, less what a collapse to the floor gained. The lowest wins.
  double score = 0;
};

struct MixtureChoice {
  GaussianMixture model = {};
  std::vector<MixtureCandidate> candidates = {};
};

namespace detail {

template <Real Scalar>
MixtureChoice choose_mixture(MixtureProblem<Scalar> problem, const MixtureChoiceOptions& options) {
  const std::size_t least =
      checked("min_components", options.min_components, 1, Integer(problem.rows()));
  const std::size_t most =
      std::min(checked("max_components", options.max_components, Integer(least)), problem.rows());
  const std::size_t forms = std::max<std::size_t>(options.covariances.size(), 1);
  problem.weigh_as_counts();
  MixtureChoice choice;
  MixtureOptions each = options.fit;
  const auto run = [&](std::size_t i) {
    each.components = least + i / forms;
    if (!options.covariances.empty()) each.covariance = options.covariances[i % forms];
    auto [model, merit] = problem.best_of_restarts(each);
    const auto parameters = static_cast<double>(model.parameter_count());
    const double fit = model.log_likelihoods.back();
    const double bic = parameters * std::log(problem.total_weight()) - 2 * fit;
    const double aic = 2 * parameters - 2 * fit;
    const double score = (options.criterion == Criterion::bic ? bic : aic) + 2 * (fit - merit);
    choice.candidates.push_back({model.components(), each.covariance, fit, bic, aic, score});
    return Scored<GaussianMixture>{std::move(model), -score};
  };
  choice.model = problem.labelled(best_of_runs((most - least + 1) * forms, run).model);
  return choice;
}

}  // namespace detail

template <DenseMatrix Data>
MixtureChoice choose_gaussian_mixture(const Data& data, const MixtureChoiceOptions& options = {}) {
  return detail::choose_mixture<typename Data::Scalar>(
      {data, {}, options.fit.missing_values, options.fit}, options);
}

template <DenseMatrix Data, NumberVector Weights>
MixtureChoice choose_gaussian_mixture(const Data& data, const Weights& weights,
                                      const MixtureChoiceOptions& options = {}) {
  return detail::choose_mixture<typename Data::Scalar>(
      {data, detail::weights_for(data, weights), options.fit.missing_values, options.fit}, options);
}

}  // namespace lode::inline LODE_ISA
