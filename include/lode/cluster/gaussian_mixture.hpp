// Gaussian mixtures by EM, from a start by k-means.
//
// One pass over a chunk of rows gives densities, responsibilities and moments, so that nothing of
// size n k is stored. A step costs O(n k d^2), or O(n k d) for diagonal and spherical covariances.
#pragma once

#include <lode/cluster/detail/mixture_fit.hpp>
#include <lode/cluster/kmeans.hpp>
#include <lode/cluster/mixture_model.hpp>
#include <lode/core/config.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct MixtureOptions {
  Integer components = 2;
  Covariance covariance = Covariance::full;
  Integer restarts = 1;            ///< Runs from different starts; the likeliest wins.
  double covariance_floor = 1e-6;  ///< The least variance, over the column's squared scale.
  bool missing_values = false;     ///< Whether NaN stands for a value that is missing at random.
  Integer max_iterations = 300;
  double tolerance = 1e-4;  ///< On the gain in mean log-likelihood.
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

/// The form of the covariances, and whether values may be missing, come from the start.
struct MixtureStepOptions {
  double covariance_floor = 1e-6;
  Integer max_iterations = 300;
  double tolerance = 1e-4;
  Integer threads = 0;
  ProgressCallback progress = {};
};

namespace detail {

inline void require_start_fits(std::size_t columns, const GaussianMixture& start) {
  if (start.dimensions() == columns) return;
  fail("data has ", columns, " columns and the start has ", start.dimensions(),
       "; expected the same");
}

template <Real Scalar>
class MixtureProblem {
 public:
  template <DenseMatrix Data, class Options>
  MixtureProblem(const Data& data, std::vector<double> weights, bool missing,
                 const Options& options)
      : rows_(samples_of<Scalar>(data, options.threads)),
        data_{{rows_, missing}, std::move(weights)},
        threads_(options.threads) {
    require_some_data(rows_.count, rows_.columns);
    data_.floor = checked_probability("covariance_floor", options.covariance_floor);
    if (!data_.weights.empty()) {
      data_.unit = checked_positive("the largest of the weights", std::ranges::max(data_.weights));
      for (double& weight : data_.weights) weight /= data_.unit;
    }
    data_.has_holes = check_unusable(rows_, [&](std::size_t row, std::size_t column, Scalar value) {
      require_usable_or_missing(row, column, value, data_.rows.missing);
    });
    data_.scales = column_scales<Scalar>(rows_, data_.weights);
  }

  [[nodiscard]] std::size_t rows() const { return rows_.count; }
  [[nodiscard]] double total_weight() const {
    if (data_.weights.empty()) return static_cast<double>(rows_.count);
    return data_.unit * std::accumulate(data_.weights.begin(), data_.weights.end(), 0.0);
  }

  /// Weights whose mean is below 1 cannot be counts, and are scaled up to that.
  void weigh_as_counts() {
    const auto rows =
        std::ranges::count_if(data_.weights, [](double weight) { return weight > 0; });
    data_.unit *= std::max(static_cast<double>(rows) / total_weight(), 1.0);
  }

  Scored<GaussianMixture> best_of_restarts(const MixtureOptions& options) {
    checked("components", options.components, 1, Integer(rows_.count));
    checked("covariance", static_cast<int>(options.covariance), 0, 3);
    const std::size_t restarts = checked("restarts", options.restarts, 1);
    if (data_.has_holes && filled_.size() == 0) fill_holes();
    return best_of_runs(restarts, [&](std::size_t restart) {
      const IterationMonitor monitor(options, static_cast<int>(restart));
      // Swap moves would lead most starts to the same clusters.
      const KMeans<Scalar> clusters = detail::best_of_restarts<Scalar>(
          data_.has_holes ? rows_in_place(filled_) : rows_, data_.weights,
          {.clusters = options.components,
           .swap_moves = restart == 0,
           .max_iterations = 50,
           .tolerance = 1e-3,
           .seed = Random(options.seed, restart).bits(),
           .threads = threads_});
      MixtureFit fit(data_, {options.covariance, options.missing_values},
                     clusters.centers.template cast<double>(), clusters.labels, threads_);
      GaussianMixture model = fit.run(monitor);
      const double merit = model.log_likelihoods.back() - total_weight() * fit.unearned();
      return Scored<GaussianMixture>{std::move(model), merit};
    });
  }

  [[nodiscard]] GaussianMixture improve(const GaussianMixture& start,
                                        const MixtureStepOptions& options) const {
    require_start_fits(rows_.columns, start);
    return labelled(MixtureFit(data_, start, threads_).run(IterationMonitor(options)));
  }

  [[nodiscard]] GaussianMixture labelled(GaussianMixture model) const {
    MixtureFit::label(model, data_, threads_);
    return model;
  }

 private:
  /// With each column's mean, for k-means alone.
  void fill_holes() {
    filled_.resize(signed_size(rows_.count), signed_size(rows_.columns));
    std::vector<double> means(rows_.columns);
    std::vector<double> counts(rows_.columns);
    for (std::size_t i = 0; i < rows_.count; ++i) {
      const double weight = data_.weights.empty() ? 1 : data_.weights[i];
      for (std::size_t j = 0; j < rows_.columns && weight > 0; ++j) {
        if (is_nan(rows_[i][j])) continue;
        means[j] += (rows_[i][j] - means[j]) * (weight / (counts[j] += weight));
      }
    }
    for (std::size_t i = 0; i < rows_.count; ++i) {
      for (std::size_t j = 0; j < rows_.columns; ++j) {
        row_of(filled_, i)[j] = is_nan(rows_[i][j]) ? static_cast<Scalar>(means[j]) : rows_[i][j];
      }
    }
  }

  Samples<Scalar> rows_;
  MixtureData data_;
  Integer threads_;
  Matrix<Scalar> filled_;
};

template <DenseMatrix Data, NumberVector Weights>
std::vector<double> weights_for(const Data& data, const Weights& weights) {
  return checked_weights(weights, static_cast<std::size_t>(data.rows()));
}

template <DenseMatrix Data>
GaussianMixture fit_mixture(const Data& data, std::vector<double> weights,
                            const MixtureOptions& options) {
  MixtureProblem<typename Data::Scalar> problem(data, std::move(weights), options.missing_values,
                                                options);
  return problem.labelled(problem.best_of_restarts(options).model);
}

}  // namespace detail

template <DenseMatrix Data>
GaussianMixture fit_gaussian_mixture(const Data& data, const MixtureOptions& options = {}) {
  return detail::fit_mixture(data, {}, options);
}

/// A row of weight w counts as w copies.
template <DenseMatrix Data, NumberVector Weights>
GaussianMixture fit_gaussian_mixture(const Data& data, const Weights& weights,
                                     const MixtureOptions& options = {}) {
  return detail::fit_mixture(data, detail::weights_for(data, weights), options);
}

/// EM steps from the caller's mixture. This also resumes a fit that hit its cap.
template <DenseMatrix Data>
GaussianMixture fit_gaussian_mixture_from(const Data& data, const GaussianMixture& start,
                                          const MixtureStepOptions& options = {}) {
  return detail::MixtureProblem<typename Data::Scalar>(data, {}, start.form().missing_values,
                                                       options)
      .improve(start, options);
}

template <DenseMatrix Data, NumberVector Weights>
GaussianMixture fit_gaussian_mixture_from(const Data& data, const GaussianMixture& start,
                                          const Weights& weights,
                                          const MixtureStepOptions& options = {}) {
  return detail::MixtureProblem<typename Data::Scalar>(data, detail::weights_for(data, weights),
                                                       start.form().missing_values, options)
      .improve(start, options);
}

}  // namespace lode::inline LODE_ISA
