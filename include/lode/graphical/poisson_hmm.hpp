// Fits a hidden Markov model to sequences of counts, by Baum-Welch.
//
// The rates start from k-means on square roots, whose noise is the same at every rate.
#pragma once

#include <lode/cluster/kmeans.hpp>
#include <lode/core/config.hpp>
#include <lode/graphical/hmm_training.hpp>
#include <lode/graphical/poisson_emission.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace lode::inline LODE_ISA {

using PoissonHmm = Hmm<PoissonEmission>;

struct PoissonHmmOptions {
  Integer states = 2;
  Integer restarts = 1;  ///< Runs from different starts; the likeliest wins.
  double pseudocount = 0;
  KnownStates labels = {};
  Integer max_iterations = 500;
  double tolerance = 1e-6;  ///< On the gain in log-likelihood for each step.
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

namespace detail {

inline PoissonHmm fit_counts(const Observations<double>& data, const PoissonHmmOptions& options) {
  data.check(PoissonEmission(Matrix<double>::Ones(1, signed_size(data.dimensions))));
  return best_hmm(data, options, [&](std::size_t restart, Random& random) {
    const Matrix<double> roots = some_steps(data, options.states, random).cwiseSqrt();
    const Integer clusters = std::min<std::int64_t>(options.states, roots.rows());
    const Matrix<double> centers = fit_kmeans(roots, {.clusters = clusters,
                                                      .swap_moves = false,
                                                      .seed = random.bits(),
                                                      .threads = options.threads})
                                       .centers;
    Matrix<double> rates(std::int64_t{options.states}, roots.cols());
    for (Eigen::Index i = 0; i < rates.size(); ++i) {
      rates.data()[i] =
          std::min(std::pow(centers.data()[i % centers.size()], 2) + 0.1 + 0.3 * random.uniform(),
                   largest_poisson_count);
    }
    PoissonEmission emission(rates);
    align_with_labels(emission, data, options.labels);
    return first_hmm(std::move(emission), restart % 2 == 0, random);
  });
}

}  // namespace detail

template <Sequences Given>
PoissonHmm fit_poisson_hmm(const Given& sequences, const PoissonHmmOptions& options = {}) {
  return detail::fit_counts(detail::Observations<double>(sequences), options);
}

}  // namespace lode::inline LODE_ISA
