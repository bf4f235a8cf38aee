// Principal component analysis: the truncated SVD of the centred data. The means are taken off
// within the products, so sparse data stays sparse.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/save.hpp>
#include <lode/core/serial_values.hpp>
#include <lode/linalg/detail/moments.hpp>
#include <lode/linalg/svd.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA {

struct PcaOptions {
  Integer components = 2;
  bool standardize = false;  ///< Whether each column is first divided by its standard deviation.
  Integer max_iterations = SvdOptions{}.max_iterations;
  double tolerance = SvdOptions{}.tolerance;
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

namespace detail {

/// Dense data far from the origin is centred in a copy, since its products would cancel.
template <Real Scalar>
void centre_if_far(Samples<Scalar>& data, ColumnFrame& frame, double variance) {
  double offset = 0;
  for (std::size_t j = 0; j < data.columns; ++j) {
    offset += std::pow(frame.means[j] * frame.scales[j], 2);
  }
  if (data.sparse() || offset <= (sizeof(Scalar) == 4 ? 1e2 : 1e6) * variance) return;
  Matrix<Scalar> copy(data.count, data.columns);
  for (std::size_t i = 0; i < data.count; ++i) {
    for (std::size_t j = 0; j < data.columns; ++j) {
      row_of(copy, i)[j] = static_cast<Scalar>(data[i][j] - frame.means[j]);
    }
  }
  data = Samples<Scalar>::owning(std::move(copy));
  std::ranges::fill(frame.means, 0);
}

}  // namespace detail

template <Real Scalar>
struct Pca {
  Matrix<Scalar> components = {};      ///< Orthonormal rows. The largest entry of each is positive.
  std::vector<double> variances = {};  ///< Along each, with the divisor rows - 1.
  double total_variance = 0;
  std::vector<double> means = {};
  std::vector<double> spreads = {};  ///< What each column is divided by: 1, unless standardised.
  Convergence convergence = {};

  /// The part of the total variance that lies along a component.
  [[nodiscard]] double share(Integer component) const {
    const double own = variances[detail::checked("component", component, 0, components.rows() - 1)];
    return total_variance > 0 ? own / total_variance : 0;
  }

  /// A row of scores for each row.
  template <VectorData Data>
  [[nodiscard]] Matrix<Scalar> transform(const Data& data,
                                         const PredictOptions& options = {}) const {
    using namespace detail;
    Samples<Scalar> rows = query_samples<Scalar>(data, means.size(), options.threads);
    rows.check("data", options.threads);
    ColumnFrame frame{means, spreads};
    for (double& scale : frame.scales) scale = 1 / scale;
    centre_if_far(rows, frame, total_variance);
    DataProducts<Scalar> products(rows, options.threads);
    const Padded<double> scores =
        framed_product(products, frame, Padded<double>(components.transpose()), false);
    return scores.matrix().template cast<Scalar>();
  }

  /// The rows that have these scores.
  template <VectorData Scores>
  [[nodiscard]] Matrix<Scalar> inverse_transform(const Scores& scores,
                                                 const PredictOptions& options = {}) const {
    using namespace detail;
    const Samples<Scalar> given = query_samples<Scalar>(scores, variances.size(), options.threads);
    given.check("scores", options.threads);
    Padded<double> rows =
        DataProducts<Scalar>(given, options.threads).times(Padded<double>(components), false);
    rows.scale_columns(spreads);
    rows.matrix().rowwise() += as_vector(means).transpose();
    return rows.matrix().template cast<Scalar>();
  }

  static SavedType saved_type() { return {.kind = "pca", .scalar = detail::scalar_name<Scalar>}; }

  void write(ByteWriter& out) const {
    detail::write_matrix(out, components);
    detail::write_values(out, variances, total_variance, means, spreads);
    convergence.write(out);
  }

  static Pca read(ByteReader& in, std::uint16_t /*version*/) {
    Pca pca{detail::read_matrix<Scalar>(in)};
    detail::read_values(in, pca.variances, pca.total_variance, pca.means, pca.spreads);
    pca.convergence = Convergence::read(in);
    detail::require_saved(std::ssize(pca.variances) == pca.components.rows() &&
                          std::ssize(pca.means) == pca.components.cols() &&
                          pca.spreads.size() == pca.means.size());
    return pca;
  }
};

template <SampleMatrix Data>
Pca<typename Data::Scalar> fit_pca(const Data& data, const PcaOptions& options = {}) {
  using namespace detail;
  using Scalar = Data::Scalar;
  require_some_data(data.rows(), data.cols());
  checked("components", options.components, 1, std::min(data.rows(), data.cols()));
  TamedData<Scalar> tamed(samples_of<Scalar>(data, options.threads), {}, options.threads);
  const Moments moments = column_moments(tamed.values, {}, options.threads);
  const auto rows = static_cast<double>(data.rows());
  const double divisor = std::max(rows - 1, 1.0);

  Pca<Scalar> pca;
  ColumnFrame frame{to_vector<double>(moments.means)};
  for (Eigen::Index j = 0; j < data.cols(); ++j) {
    const double variance = moments.variances[j] * rows / divisor;
    const double spread = options.standardize ? std::sqrt(variance) : 1;
    frame.scales.push_back(variance > 0 ? 1 / spread : 0);
    pca.total_variance += variance > 0 ? variance / spread / spread : 0;
    pca.means.push_back(moments.means[j] / tamed.scale);
    pca.spreads.push_back(options.standardize && variance > 0 ? spread / tamed.scale : 1);
  }
  centre_if_far(tamed.values, frame, pca.total_variance);
  DataProducts<Scalar> products(tamed.values, options.threads);
  const Triples found =
      singular_triples(operator_of(products, frame),
                       {options.components, options.max_iterations, options.tolerance, options.seed,
                        options.threads, options.progress},
                       /*left_wanted=*/false);
  const double unit = options.standardize ? 1 : tamed.scale;
  pca.components = found.right.matrix().transpose().template cast<Scalar>();
  for (const double value : found.values) {
    pca.variances.push_back(std::pow(value / unit, 2) / divisor);
  }
  pca.total_variance = pca.total_variance / unit / unit;
  pca.convergence = found.convergence;
  return pca;
}

}  // namespace lode::inline LODE_ISA
