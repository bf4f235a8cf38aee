// Fits a hidden Markov model with Gaussian or Gaussian-mixture emissions, by Baum-Welch.
//
// The states start as clusters of the steps. For mixtures, a model of single Gaussians is fitted
// first, and each of those is then split.
#pragma once

#include <lode/cluster/gaussian_mixture.hpp>
#include <lode/core/config.hpp>
#include <lode/graphical/gaussian_emission.hpp>
#include <lode/graphical/hmm_training.hpp>

#include <cstddef>
#include <utility>

namespace lode::inline LODE_ISA {

using GaussianHmm = Hmm<GaussianEmission>;

struct GaussianHmmOptions {
  Integer states = 2;
  Integer components = 1;  ///< In the mixture of each state.
  Covariance covariance = Covariance::full;
  Integer restarts = 1;            ///< Runs from different starts; the likeliest wins.
  double covariance_floor = 1e-6;  ///< The least variance, over the column's squared scale.
  bool missing_values = false;     ///< Whether NaN stands for a value that is missing at random.
  double pseudocount = 0;          ///< For the first states and the transitions.
  KnownStates labels = {};
  Integer max_iterations = 500;
  double tolerance = 1e-6;  ///< On the gain in log-likelihood for each step.
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

namespace detail {

/// `each` components for each of `count` states, with means drawn from the parents in turn.
inline GaussianEmission split_gaussians(const GaussianMixture& parents, std::size_t count,
                                        std::size_t each, double floor, Random& random) {
  const Components& old = MixtureParts::of(parents);
  Components parts{std::vector(count * each, 1.0), {}, old.tied};
  for (std::size_t c = 0; c < count * each; ++c) {
    Gaussian& own = parts.gaussians.emplace_back(old.gaussians[c / each % old.size()]);
    if (each == 1 && c < old.size()) continue;
    Eigen::RowVectorXd draw(own.mean().size());
    for (double& value : draw) value = 0.7 * random.normal();
    own.colour(draw);
    own.move_to(draw);
  }
  return GaussianEmission(MixtureParts::adopt(std::move(parts), parents.form()), each, floor);
}

/// A cluster's own covariance may be at the floor, from where it would not grow, so all take the
/// pooled one.
inline GaussianMixture pooled_clusters(const Matrix<double>& rows,
                                       const GaussianHmmOptions& options, Random& random) {
  const bool diagonal = is_diagonal(options.covariance);
  const GaussianMixture clusters =
      fit_gaussian_mixture(rows, {.components = std::min<std::int64_t>(options.states, rows.rows()),
                                  .covariance = diagonal ? options.covariance : Covariance::tied,
                                  .covariance_floor = std::max(options.covariance_floor, 1e-3),
                                  .missing_values = options.missing_values,
                                  .max_iterations = 0,
                                  .seed = random.bits(),
                                  .threads = options.threads});
  Components parts = MixtureParts::of(clusters);
  Matrix<double> pooled = 0 * parts.gaussians[0].covariance();
  for (std::size_t c = 0; c < parts.size(); ++c) {
    pooled += parts.weights[c] * parts.gaussians[c].covariance();
  }
  for (Gaussian& own : parts.gaussians) own = {own.mean(), pooled, options.missing_values};
  parts.tied = options.covariance == Covariance::tied;
  return MixtureParts::adopt(std::move(parts), {options.covariance, options.missing_values});
}

inline GaussianHmm fit_rows(const Observations<double>& data, const GaussianHmmOptions& options) {
  const std::size_t each = checked("components", options.components, 1, 4096);
  checked("covariance", static_cast<int>(options.covariance), 0, 3);
  checked_probability("covariance_floor", options.covariance_floor);
  data.check_each([&](std::span<const double> values) {
    check_gaussian_steps(values, data.dimensions, options.missing_values);
  });
  return best_hmm(data, options, [&](std::size_t restart, Random& random) {
    const auto states = static_cast<std::size_t>(options.states);
    const auto split = [&](const GaussianMixture& parents, std::size_t parts) {
      GaussianEmission emission =
          split_gaussians(parents, states, parts, options.covariance_floor, random);
      emission.prepare(data.values);
      return emission;
    };
    GaussianEmission single =
        split(pooled_clusters(some_steps(data, options.states, random), options, random), 1);
    align_with_labels(single, data, options.labels);
    GaussianHmm start = first_hmm(std::move(single), restart % 2 == 0, random);
    if (each == 1) return start;
    const HmmStepOptions briefly{.max_iterations = 20, .tolerance = 1e-3};
    const GaussianHmm rough = BaumWelch(std::move(start), data, options.labels.values,
                                        {.pseudocount = 1}, options.threads)
                                  .run(IterationMonitor(briefly));
    return GaussianHmm(rough.start(), rough.transitions(),
                       split(rough.emission().components(), each));
  });
}

}  // namespace detail

template <Sequences Given>
GaussianHmm fit_gaussian_hmm(const Given& sequences, const GaussianHmmOptions& options = {}) {
  return detail::fit_rows(detail::Observations<double>(sequences), options);
}

}  // namespace lode::inline LODE_ISA
