// Diffusion maps (Coifman and Lafon 2006): coordinates from the leading eigenvectors of a random
// walk on the data, in which Euclidean distance is the distance between spreading walks.
//
// With k neighbours, a fit costs the neighbour search and a few dozen products of O(n k) each. New
// samples are placed by one step of the walk, which is Nyström's extension.
#pragma once

#include <lode/cluster/detail/diffusion_walk.hpp>
#include <lode/cluster/detail/kernel_affinity.hpp>
#include <lode/cluster/detail/point_affinity.hpp>
#include <lode/core/config.hpp>
#include <lode/core/save.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct DiffusionOptions {
  Integer dimensions = 2;
  Integer neighbors = 15;  ///< 0: all pairs.
  double bandwidth = 0;    ///< 0: for each point, the distance to its seventh neighbour.
  double density_exponent = 1;
  Integer time = 1;
  Metric metric = Metric::euclidean;
  Integer max_iterations = 1000;
  double tolerance = 1e-6;  ///< On the estimated error of an eigenvector.
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

/// For a kernel that the caller chooses, which links all pairs.
struct KernelDiffusionOptions {
  Integer dimensions = 2;
  double density_exponent = 1;
  Integer time = 1;
  Integer max_iterations = 1000;
  double tolerance = 1e-6;
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

template <class Affinity>
class BasicDiffusionMap {
 public:
  BasicDiffusionMap() = default;

  template <class Options>
  BasicDiffusionMap(Affinity affinity, const Options& options)
      : affinity_(std::move(affinity)),
        exponent_(detail::checked_probability("density_exponent", options.density_exponent)),
        time_(detail::checked("time", options.time, 0)) {
    const std::size_t count = detail::checked("dimensions", options.dimensions, 1);
    if (count >= affinity_.node_count()) {
      detail::fail("dimensions is ", count, "; expected fewer than the ", affinity_.node_count(),
                   " distinct samples");
    }
    const Partition pieces = build_walk(options.threads);
    adopt(detail::leading_eigenpairs(walk_, nodes(), pieces, components, count, options));
  }

  [[nodiscard]] double density_exponent() const { return exponent_; }
  [[nodiscard]] std::size_t time() const { return time_; }

  /// The coordinates of new samples, or of one, a row each.
  template <class Data = std::initializer_list<double>>
  [[nodiscard]] Matrix<double> transform(const Data& data,
                                         const PredictOptions& options = {}) const {
    require_fitted();
    Matrix<double> placed;
    affinity_.link(
        data, options.threads,
        [&](std::size_t count) { placed.setZero(detail::signed_size(count), arrivals_.cols()); },
        [&](std::size_t query, detail::RowList targets, std::span<const double> weights) {
          auto row = placed.row(detail::signed_size(query));
          double total = 0;
          for (std::size_t i = 0; i < targets.size(); ++i) {
            const double weight = weights[i] * walk_.factors[targets[i]];
            row += weight * arrivals_.row(targets[i]);
            total += weight;
          }
          if (total == 0) {
            detail::fail("the kernel of sample ", query, " is 0 with all of the fit's");
          }
          row /= total;
        });
    return placed;
  }

  /// For a value at each training row, its expectation after this many steps from each.
  [[nodiscard]] std::vector<double> diffuse(const Numbers& values, Integer steps = 1,
                                            const PredictOptions& options = {}) const {
    require_fitted();
    detail::require_values("values", values, nodes().size());
    if (detail::checked("steps", steps, 0) == 0) return values;
    std::vector<double> means(walk_.masses.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
      means[nodes()[row]] += values[row] / walk_.masses[nodes()[row]];
    }
    walk_.diffuse(means, static_cast<std::size_t>(steps), options.threads);
    std::vector<double> result(values.size());
    std::ranges::transform(nodes(), result.begin(), [&](Node node) { return means[node]; });
    return result;
  }

  /// The exact diffusion distance between two training rows, in `time()` steps of the walk. That
  /// between their coordinates approaches it from below as dimensions are added.
  [[nodiscard]] double distance(Integer one, Integer other,
                                const PredictOptions& options = {}) const {
    require_fitted();
    std::vector<double> gap(walk_.masses.size());
    for (const auto& [row, sign] : {std::pair(one, 1.0), std::pair(other, -1.0)}) {
      const Node node = nodes()[detail::checked("row", row, 0, Integer(nodes().size() - 1))];
      gap[node] += sign * walk_.volume / walk_.degrees[node];
    }
    walk_.diffuse(gap, time_, options.threads);
    double squares = 0;
    for (std::size_t i = 0; i < gap.size(); ++i) {
      squares += walk_.degrees[i] / walk_.volume * gap[i] * gap[i];
    }
    return std::sqrt(squares);
  }

  static SavedType saved_type() {
    return {.kind = "diffusion-map", .scalar = Affinity::saved_name};
  }

  void write(ByteWriter& out) const {
    require_fitted();

    affinity_.write(out);
    detail::write_values(out, exponent_, time_, eigenvalues);
    detail::write_matrix(out, eigenvectors);
    convergence.write(out);
  }

  /// Builds the walk again, but not its eigenvectors.
  template <class... Callable>
  static BasicDiffusionMap read(ByteReader& in, std::uint16_t /*version*/,
                                const Callable&... callable) {
    BasicDiffusionMap map;
    map.affinity_ = Affinity::read(in, callable...);
    detail::read_values(in, map.exponent_, map.time_, map.eigenvalues);
    detail::checked_probability("saved density_exponent", map.exponent_);
    const Eigen::Index count = std::ssize(map.eigenvalues);
    detail::Modes modes{as_matrix(map.eigenvalues.data(), count, 1),
                        detail::read_matrix<double>(in), Convergence::read(in)};
    detail::require_saved(modes.vectors.cols() == count &&
                          modes.vectors.rows() == std::ssize(map.nodes()));
    detail::checked_magnitude("saved eigenvectors", detail::rows_in_place(modes.vectors), 1);
    map.build_walk(0);
    map.adopt(std::move(modes));
    return map;
  }

  /// A row for each training row: the eigenvectors times their eigenvalues to the power of the
  /// time.
  Matrix<double> coordinates = {};
  /// Of the walk, descending, without the constant vector's 1.
  std::vector<double> eigenvalues = {};
  /// Right eigenvectors as columns, of mean 0 and variance 1 under the stationary distribution.
  Matrix<double> eigenvectors = {};
  /// The sets of rows that the walk cannot leave. If there are c, the first c - 1 eigenvalues are 1
  /// and their coordinates only tell the sets apart.
  Partition components = {};
  /// Of each training row. Empty for a kernel that the caller chose.
  std::vector<double> bandwidths = {};
  Convergence convergence = {};

 private:
  [[nodiscard]] detail::RowList nodes() const { return affinity_.nodes_of_rows(); }

  void require_fitted() const { detail::require_fitted(arrivals_.size() > 0); }

  Partition build_walk(Integer threads) {
    walk_ = {affinity_.build_kernel(threads), nodes(), exponent_, threads};
    bandwidths = affinity_.bandwidths();
    Partition pieces = detail::weighted_pieces(walk_.weights);
    components = detail::of_rows(pieces, nodes());
    return pieces;
  }

  void adopt(detail::Modes modes) {
    eigenvalues.assign(modes.values.begin(), modes.values.end());
    eigenvectors = std::move(modes.vectors);
    convergence = modes.convergence;
    Eigen::RowVectorXd now(modes.values.size());
    Eigen::RowVectorXd before(now.size());
    for (Eigen::Index j = 0; j < now.size(); ++j) {
      const double value = modes.values[j];
      now[j] = std::pow(value, time_);
      before[j] = time_ == 0 && std::abs(value) < 1e-12
                      ? 0
                      : std::pow(value, static_cast<double>(time_) - 1);
    }
    coordinates = eigenvectors * now.asDiagonal();
    arrivals_.resize(std::ssize(walk_.masses), now.size());
    for (std::size_t row = 0; row < nodes().size(); ++row) {
      arrivals_.row(nodes()[row]) = eigenvectors.row(detail::signed_size(row)).cwiseProduct(before);
    }
  }

  Affinity affinity_;
  double exponent_ = 0;
  std::size_t time_ = 0;
  detail::DiffusionWalk walk_;
  Matrix<double> arrivals_;  ///< The coordinates of the nodes, one step earlier.
};

using DiffusionMap = BasicDiffusionMap<detail::PointAffinity>;

/// `Sample` is float or double with one of lode's kernels, and otherwise what the kernel takes.
template <class Sample = double, class Kernel = StandardKernel>
using KernelDiffusionMap = BasicDiffusionMap<detail::KernelAffinity<KernelBasis<Sample, Kernel>>>;

template <DenseMatrix Data>
DiffusionMap fit_diffusion_map(const Data& data, const DiffusionOptions& options = {}) {
  const detail::RowMajorInput<typename Data::Scalar> input(data, options.threads);
  return {
      {input.rows(),
       {.neighbors = options.neighbors, .bandwidth = options.bandwidth, .metric = options.metric},
       options.threads},
      options};
}

/// The kernel is symmetric and never negative. It need not be positive definite.
template <class Data, KernelFor<Data> Kernel>
auto fit_diffusion_map(const Data& data, const Kernel& kernel,
                       const KernelDiffusionOptions& options = {}) {
  using Affinity = detail::KernelAffinity<detail::BasisFor<Data, Kernel>>;
  return BasicDiffusionMap<Affinity>(Affinity({data, kernel, {}, options.threads}), options);
}

}  // namespace lode::inline LODE_ISA
