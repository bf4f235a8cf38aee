// Explicit features whose products approximate a kernel, so that a linear model can stand in for a
// kernel machine in memory linear in the rows.
//
// Nystrom features project onto the span of some sampled rows (Williams and Seeger 2001). Random
// Fourier features need only the kernel's width (Rahimi and Recht 2007).
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/random.hpp>
#include <lode/learn/kernel_model.hpp>
#include <lode/linalg/detail/kernel_triangle.hpp>

#include <cmath>
#include <cstddef>
#include <numbers>
#include <vector>

namespace lode::inline LODE_ISA {

struct FeatureOptions {
  Integer features = 256;  ///< Nystrom gives at most one for each row.
  Seed seed = 0;
  Integer threads = 0;
};

/// A kernel machine whose scores are the features.
template <class Basis>
struct BasisFeatures : KernelMachine<Basis> {
  template <class Data = std::initializer_list<double>>
  [[nodiscard]] Matrix<typename Basis::Scalar> transform(const Data& data,
                                                         const PredictOptions& options = {}) const {
    return this->template evaluate<typename Basis::Scalar>(
        this->basis.against(data, options.threads), options.threads);
  }

  static SavedType saved_type() { return {.kind = "kernel-features", .scalar = Basis::saved_name}; }

  template <class... Callable>
  static BasisFeatures read(ByteReader& in, std::uint16_t version, const Callable&... kernel) {
    return {KernelMachine<Basis>::read(in, version, kernel...)};
  }
};

template <class Sample = double, class Kernel = StandardKernel>
using KernelFeatures = BasisFeatures<KernelBasis<Sample, Kernel>>;

/// Returns `KernelFeatures`.
template <class Data, KernelFor<Data> Kernel = GaussianKernel>
auto fit_nystrom(const Data& data, const Kernel& kernel = {}, const FeatureOptions& options = {}) {
  using namespace detail;
  using Basis = BasisFor<Data, Kernel>;
  const Basis basis(data, kernel, {}, options.threads);
  std::vector<std::uint32_t> rows =
      row_numbers(checked("the number of rows", Integer(basis.size()), 1));
  Random(options.seed).shuffle(rows);
  rows.resize(std::min(rows.size(), checked("features", options.features, 1)));
  std::ranges::sort(rows);

  const Cholesky gram = kernel_triangle(basis.against_itself(), rows, options.threads);
  Cholesky factor;
  // Repeated rows make the matrix singular, and rounding can make it indefinite.
  for (double jitter = sizeof(typename Basis::Scalar) == 4 ? 1e-5 : 1e-11;; jitter *= 10) {
    if (jitter > 0.1) fail("the kernel matrix is not positive semidefinite");
    factor = gram;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      factor(i, i) += factor(i, i) == 0 ? 1 : jitter * factor(i, i);
    }
    if (factor.factor(jitter / 2, options.threads)) break;
  }
  const Eigen::Index count = std::ssize(rows);
  BasisFeatures<Basis> map{{{},
                            basis.take(rows),
                            rows,
                            Matrix<typename Basis::Scalar>::Zero(count, count),
                            Eigen::VectorXd::Zero(count)}};
  factor.for_each_inverse_column(options.threads, [&](std::size_t j, const auto& column) {
    map.coefficients.row(signed_size(j)).tail(column.size()) =
        column.template cast<typename Basis::Scalar>();
  });
  return map;
}

template <Real Scalar = double>
struct FourierFeatures {
  template <VectorData Data = std::initializer_list<double>>
  [[nodiscard]] Matrix<Scalar> transform(const Data& data,
                                         const PredictOptions& options = {}) const {
    using namespace detail;
    const Samples<Scalar> rows =
        query_samples<Scalar>(data, static_cast<std::size_t>(frequencies.cols()), options.threads);
    rows.check("data", options.threads);
    const KernelSource<Scalar> products =
        StandardPairs<Scalar>::source(LinearKernel{}, rows, samples_of<Scalar>(frequencies, 1));
    Buffer<Scalar> turns(round_up(phases.size(), simd::lanes<Scalar>), 0);
    std::ranges::copy(phases, turns.begin());
    const simd::Batch<Scalar> scale(
        static_cast<Scalar>(std::sqrt(2 / static_cast<double>(phases.size()))));
    return kernel_matrix(products, rows.count, options.threads,
                         [&](IndexRange columns, const Scalar* values, Scalar* to) {
                           alignas(cache_line) std::array<Scalar, block_columns<Scalar>> waves;
                           for_each_batch<Scalar>(columns.size, [&](std::size_t j) {
                             (scale * simd::cos_turns(simd::load(values + j) +
                                                      simd::load(&turns[columns.first + j])))
                                 .store_aligned(&waves[j]);
                           });
                           std::copy_n(waves.data(), columns.size, to);
                         });
  }

  static SavedType saved_type() {
    return {.kind = "fourier-features", .scalar = detail::scalar_name<Scalar>};
  }

  void write(ByteWriter& out) const {
    detail::write_matrix(out, frequencies);
    out.put_all<Scalar>(phases);
  }

  static FourierFeatures read(ByteReader& in, std::uint16_t /*version*/) {
    FourierFeatures map{detail::read_matrix<Scalar>(in)};
    map.phases = in.get_all<Scalar>(static_cast<std::uint64_t>(map.frequencies.rows()));
    return map;
  }

  Matrix<Scalar> frequencies = {};  ///< A row for each feature. These and the phases are in turns.
  std::vector<Scalar> phases = {};
};

/// Features come in pairs, the cosine and sine of one random frequency.
template <SampleMatrix Data, class Kernel = GaussianKernel>
  requires std::same_as<Kernel, GaussianKernel> || std::same_as<Kernel, LaplacianKernel>
auto fit_fourier_features(const Data& data, const Kernel& kernel = {},
                          const FeatureOptions& options = {}) {
  using namespace detail;
  using Scalar = ScalarOf<Data>;
  const double gamma = KernelBasis<Scalar>(data, kernel, {}, options.threads).kernel().gamma;
  const std::size_t count = checked("features", options.features, 1);
  require_memory("the frequencies", 3 * static_cast<double>(count) *
                                        static_cast<double>(data.cols()) * sizeof(Scalar));
  FourierFeatures<Scalar> map{Matrix<Scalar>(count, data.cols())};
  Random random(options.seed);
  const auto draw = [&] {
    const bool gaussian = std::same_as<Kernel, GaussianKernel>;
    return gaussian ? std::sqrt(2 * gamma) * random.normal()
                    : gamma * std::tan(std::numbers::pi * (random.uniform() - 0.5));
  };
  for (Eigen::Index i = 0; i < map.frequencies.rows(); ++i) {
    if (i % 2 == 1) {
      map.frequencies.row(i) = map.frequencies.row(i - 1);
      map.phases.push_back(map.phases.back() + Scalar{0.25});
      continue;
    }
    for (Scalar& entry : map.frequencies.row(i)) {
      entry = static_cast<Scalar>(draw() / (2 * std::numbers::pi));
    }
    map.phases.push_back(static_cast<Scalar>(random.uniform()));
  }
  return map;
}

}  // namespace lode::inline LODE_ISA
