// A mixture of Gaussians, fitted or made from parameters: densities, assignments and draws.
#pragma once

#include <lode/cluster/detail/mixture_pass.hpp>
#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/core/random.hpp>
#include <lode/core/save.hpp>
#include <lode/core/serial_values.hpp>
#include <lode/linalg/linear_operator.hpp>
#include <lode/linalg/samples.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <numeric>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

/// Spherical: a multiple of the identity for each component. Tied: one full matrix for all.
enum class Covariance : std::uint8_t { full, diagonal, spherical, tied };

struct MixtureForm {
  Covariance covariance = Covariance::full;
  bool missing_values = false;  ///< Whether NaN stands for a value that is missing at random.
};

struct MixtureSample {
  Matrix<double> rows = {};
  std::vector<int> labels = {};
};

namespace detail {

constexpr bool is_diagonal(Covariance kind) {
  return kind == Covariance::diagonal || kind == Covariance::spherical;
}

struct MixtureParts;

}  // namespace detail

/// It computes in double, for float data too.
class GaussianMixture {
 public:
  GaussianMixture() = default;

  /// A weight, a row of `means` and a square covariance for each component, or one covariance for
  /// all. The weights are scaled to sum to 1.
  template <DenseMatrix Means,
            std::ranges::forward_range Matrices = std::initializer_list<Matrix<double>>>
    requires DenseMatrix<std::ranges::range_value_t<Matrices>>
  GaussianMixture(const Numbers& weights, const Means& means, const Matrices& covariances,
                  const MixtureForm& form = {})
      : form_(form) {
    std::vector<Matrix<double>> kept;
    kept.reserve(static_cast<std::size_t>(std::ranges::distance(covariances)));
    for (const auto& given : covariances) kept.push_back(in_form(given.template cast<double>()));
    assign(weights, means.template cast<double>(), kept);
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : parts_.weights) weight /= total;
  }

  template <DenseMatrix Means, DenseMatrix Square>
  GaussianMixture(const Numbers& weights, const Means& means, const Square& covariance,
                  const MixtureForm& form = {})
      : GaussianMixture(weights, means, {Matrix<double>(covariance.template cast<double>())},
                        form) {}

  [[nodiscard]] std::size_t components() const { return parts_.size(); }
  [[nodiscard]] std::size_t dimensions() const {
    return components() == 0 ? 0 : static_cast<std::size_t>(parts_.gaussians[0].mean().size());
  }
  [[nodiscard]] const MixtureForm& form() const { return form_; }
  [[nodiscard]] const std::vector<double>& weights() const { return parts_.weights; }

  /// A row for each component.
  [[nodiscard]] Matrix<double> means() const { return parts_.means(); }

  /// Square in every form.
  [[nodiscard]] Matrix<double> covariance(Integer component) const {
    const Matrix<double>& kept = gaussian(component).covariance();
    return kept.rows() > 1 ? kept : Matrix<double>(kept.row(0).asDiagonal());
  }

  /// The diagonal of that.
  [[nodiscard]] Eigen::RowVectorXd variances(Integer component) const {
    const Matrix<double>& kept = gaussian(component).covariance();
    if (kept.rows() == 1) return kept;
    return kept.diagonal();
  }

  /// The likeliest component of each row of a matrix, or of one row.
  template <DenseRows Data = std::initializer_list<double>>
  [[nodiscard]] auto predict(const Data& data, const PredictOptions& options = {}) const {
    return one_or_all<Data>(with_source(data, options, [&](const detail::PanelSource& source) {
      return detail::likeliest_components(parts_, source, options.threads);
    }));
  }

  /// For each row, the probability that each component made it.
  template <DenseRows Data = std::initializer_list<double>>
  [[nodiscard]] Matrix<double> probabilities(const Data& data,
                                             const PredictOptions& options = {}) const {
    return with_source(data, options, [&](const detail::PanelSource& source) {
      detail::require_memory("the probabilities",
                             8 * static_cast<double>(source.count * components()));
      Matrix<double> shares(source.count, components());
      detail::mixture_densities(parts_, source, options.threads, &shares);
      return shares;
    });
  }

  /// Of each row of a matrix, or of one row.
  template <DenseRows Data = std::initializer_list<double>>
  [[nodiscard]] auto log_density(const Data& data, const PredictOptions& options = {}) const {
    return one_or_all<Data>(densities(data, options));
  }

  /// The total over the rows.
  template <DenseRows Data = std::initializer_list<double>>
  [[nodiscard]] double log_likelihood(const Data& data, const PredictOptions& options = {}) const {
    const std::vector<double> all = densities(data, options);
    return std::accumulate(all.begin(), all.end(), 0.0);
  }

  /// The free parameters.
  [[nodiscard]] std::size_t parameter_count() const {
    const std::size_t d = dimensions();
    std::size_t each = d * (d + 1) / 2;
    if (form_.covariance == Covariance::diagonal) each = d;
    if (form_.covariance == Covariance::spherical) each = 1;
    return (form_.covariance == Covariance::tied ? each : each * components()) +
           components() * (d + 1) - 1;
  }

  /// The Bayesian information criterion. Lower is better.
  template <DenseMatrix Data>
  [[nodiscard]] double bic(const Data& data, const PredictOptions& options = {}) const {
    const std::vector<double> all = densities(data, options);
    const auto rows =
        static_cast<double>(detail::checked("the number of rows", Integer(all.size()), 1));
    return static_cast<double>(parameter_count()) * std::log(rows) -
           2 * std::accumulate(all.begin(), all.end(), 0.0);
  }

  /// Akaike's information criterion. Lower is better.
  template <DenseMatrix Data>
  [[nodiscard]] double aic(const Data& data, const PredictOptions& options = {}) const {
    return 2 * (static_cast<double>(parameter_count()) - log_likelihood(data, options));
  }

  [[nodiscard]] MixtureSample sample(Integer count, Seed seed = 0) const {
    const std::size_t size = detail::checked("count", count, 0);
    detail::require_fitted(components() > 0);
    detail::require_memory("the sample", 8 * static_cast<double>(size * dimensions()));
    MixtureSample drawn{Matrix<double>(size, dimensions()), std::vector<int>(size)};
    std::vector<double> ends(components());
    std::partial_sum(weights().begin(), weights().end(), ends.begin());
    Random random(seed);
    for (std::size_t i = 0; i < size; ++i) {
      const double point = random.uniform() * ends.back();
      drawn.labels[i] =
          static_cast<int>(std::upper_bound(ends.begin(), ends.end() - 1, point) - ends.begin());
      auto row = drawn.rows.row(detail::signed_size(i));
      for (double& value : row) value = random.normal();
      gaussian(drawn.labels[i]).colour(row);
    }
    return drawn;
  }

  static SavedType saved_type() { return {.kind = "gaussian-mixture"}; }

  void write(ByteWriter& out) const {
    detail::require_fitted(components() > 0);
    out.put(static_cast<std::uint8_t>(form_.covariance));
    out.put<std::uint8_t>(form_.missing_values ? 1 : 0);
    detail::write_value(out, weights());
    detail::write_matrix(out, means());
    for (std::size_t c = 0; c < (form_.covariance == Covariance::tied ? 1 : components()); ++c) {
      detail::write_matrix(out, parts_.gaussians[c].covariance());
    }
    out.put_counted<std::int32_t>(labels);
    detail::write_values(out, floored, log_likelihoods);
    convergence.write(out);
  }

  static GaussianMixture read(ByteReader& in, std::uint16_t /*version*/) {
    GaussianMixture model;
    model.form_ = {static_cast<Covariance>(in.get_within<std::uint8_t>("covariance", 0, 3)),
                   in.get_within<std::uint8_t>("missing values", 0, 1) == 1};
    const auto weights = detail::read_value<std::vector<double>>(in);
    const Matrix<double> means = detail::read_matrix<double>(in);
    std::vector<Matrix<double>> kept(model.form_.covariance == Covariance::tied ? 1
                                                                                : weights.size());
    for (Matrix<double>& covariance : kept) covariance = detail::read_matrix<double>(in);
    model.assign(weights, means, kept);
    model.labels = in.get_counted<std::int32_t>();
    detail::read_values(in, model.floored, model.log_likelihoods);
    for (const std::vector<int>* list : {&model.labels, &model.floored}) {
      for (const int c : *list) detail::checked("saved component", c, 0, means.rows() - 1);
    }
    model.convergence = Convergence::read(in);
    return model;
  }

  /// The likeliest component of each training row.
  std::vector<int> labels = {};
  /// The components whose covariances the floor holds up.
  std::vector<int> floored = {};
  /// Of the training rows: at the start, and after each iteration.
  std::vector<double> log_likelihoods = {};
  Convergence convergence = {};

 private:
  friend struct detail::MixtureParts;

  [[nodiscard]] const detail::Gaussian& gaussian(Integer component) const {
    return parts_.gaussians[detail::checked("component", component, 0, Integer(components()) - 1)];
  }

  [[nodiscard]] Matrix<double> in_form(const Matrix<double>& square) const {
    detail::require_symmetric(square);
    if (!detail::is_diagonal(form_.covariance)) return square;
    Matrix<double> variances = square.diagonal().transpose();
    const bool spherical = form_.covariance == Covariance::spherical;
    if (!square.isDiagonal(0) ||
        (spherical && square.size() > 0 && variances.minCoeff() != variances.maxCoeff())) {
      detail::fail("a covariance is not ", spherical ? "spherical" : "diagonal",
                   ", as the form says");
    }
    return variances;
  }

  void assign(const std::vector<double>& weights, const Matrix<double>& means,
              const std::vector<Matrix<double>>& kept) {
    const auto count = static_cast<std::size_t>(means.rows());
    const bool tied = form_.covariance == Covariance::tied;
    if (means.size() == 0 || (kept.size() != 1 && (tied || kept.size() != count))) {
      detail::fail("means is ", count, " x ", means.cols(), " and there are ", kept.size(),
                   " covariances; expected some means, and one covariance",
                   tied ? "" : " or one for each");
    }
    detail::require_values("weights", weights, count, 0);
    if (std::ranges::max(weights) == 0) detail::fail("all weights are 0; expected a positive one");
    detail::checked_magnitude("means", detail::rows_in_place(means), 1);
    parts_.weights = weights;
    parts_.tied = tied;
    for (const auto mean : means.rowwise()) {
      if (parts_.gaussians.size() >= kept.size()) {
        parts_.gaussians.push_back(parts_.gaussians[0]);
        parts_.gaussians.back().move_to(mean);
        continue;
      }
      const Matrix<double>& own = kept[parts_.gaussians.size()];
      if (own.cols() != mean.size() ||
          own.rows() != (detail::is_diagonal(form_.covariance) ? 1 : mean.size())) {
        detail::fail("a covariance has ", own.cols(), " columns; expected ", mean.size(),
                     ", as the means have");
      }
      parts_.gaussians.emplace_back(mean, own, form_.missing_values);
    }
  }

  template <class Data, class Use>
  [[nodiscard]] auto with_source(const Data& data, const PredictOptions& options, Use use) const {
    std::size_t columns = dimensions();
    // To a model of one column, a vector is many rows.
    if constexpr (NumberVector<Data>) {
      if (columns == 1) {
        columns = std::max<std::size_t>(static_cast<std::size_t>(std::ranges::size(data)), 1);
      }
    }
    auto rows = detail::query_samples<detail::ScalarOf<Data>>(data, columns, options.threads);
    if (columns != dimensions()) {
      rows.count = columns;
      rows.columns = rows.stride = 1;
    }
    return use(detail::PanelSource(rows, form_.missing_values));
  }

  template <class Data>
  [[nodiscard]] std::vector<double> densities(const Data& data,
                                              const PredictOptions& options) const {
    return with_source(data, options, [&](const detail::PanelSource& source) {
      return detail::mixture_densities(parts_, source, options.threads);
    });
  }

  template <class Data, class T>
  static auto one_or_all(std::vector<T> all) {
    if constexpr (NumberVector<Data>) {
      if (all.size() > 1) {
        detail::fail("a vector of ", all.size(),
                     " values gets one answer; pass them as a matrix of one column");
      }
      return all[0];
    } else {
      return all;
    }
  }

  MixtureForm form_;
  detail::Components parts_;
};

/// What lode's fitting code sees of a mixture.
struct detail::MixtureParts {
  static Components& of(GaussianMixture& model) { return model.parts_; }
  static const Components& of(const GaussianMixture& model) { return model.parts_; }
  static GaussianMixture adopt(Components parts, MixtureForm form) {
    GaussianMixture model;
    model.form_ = form;
    model.parts_ = std::move(parts);
    return model;
  }
};

}  // namespace lode::inline LODE_ISA
