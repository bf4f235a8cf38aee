// Brings each column to mean 0 and variance 1. Sparse data is only scaled, so that it stays sparse.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/save.hpp>
#include <lode/core/serial_values.hpp>
#include <lode/learn/labels.hpp>
#include <lode/linalg/detail/moments.hpp>

#include <cstddef>
#include <cstdint>

namespace lode::inline LODE_ISA {

struct StandardizerOptions {
  Numbers weights = {};
  Integer threads = 0;
};

/// A value becomes (value - center) * scale.
struct Standardizer {
  template <VectorData Data = std::initializer_list<double>>
  [[nodiscard]] auto transform(const Data& data, const PredictOptions& options = {}) const {
    using namespace detail;
    using Scalar = ScalarOf<Data>;
    const Samples<Scalar> rows =
        query_samples<Scalar>(data, static_cast<std::size_t>(scales.size()), options.threads);
    rows.check("data", options.threads);
    if constexpr (SparseMatrix<Data>) {
      if (!centers.isZero(0)) {
        fail("the data is sparse; expected dense data, as the standardizer was fitted to");
      }
      SparseBuilder<Scalar> scaled;
      for (std::size_t row = 0; row < rows.count; ++row) {
        rows.for_each_entry(row, [&](std::size_t j, Scalar value) {
          scaled.add(j, static_cast<Scalar>(value * scales[signed_size(j)]));
        });
        scaled.end_row();
      }
      return scaled.matrix(rows.columns);
    } else {
      Matrix<Scalar> scaled(rows.count, rows.columns);
      prefer_huge_pages(scaled.data(), rows.entries() * sizeof(Scalar));
      const Blocks blocks = cache_blocks(rows.count, rows.columns);
      parallel_for(blocks.count(), choose_threads(options.threads, blocks.count()),
                   [&](std::size_t block, std::size_t /*worker*/) {
                     for (std::size_t row = blocks[block].first; row < blocks[block].end(); ++row) {
                       transform_row(rows[row], row_of(scaled, row));
                     }
                   });
      return scaled;
    }
  }

  template <Real From, Real To>
  void transform_row(const From* from, To* to) const {
    constexpr auto lanes = Eigen::Index{simd::lanes<double>};
    const Eigen::Index size = scales.size();
    const double* const center = centers.data();
    const double* const scale = scales.data();
    Eigen::Index j = 0;
    for (; j + lanes <= size; j += lanes) {
      simd::store_as(to + j, (simd::load_as<double>(from + j) - simd::load(center + j)) *
                                 simd::load(scale + j));
    }
    for (; j < size; ++j) to[j] = static_cast<To>((from[j] - center[j]) * scale[j]);
  }

  static SavedType saved_type() { return {.kind = "standardizer"}; }
  void write(ByteWriter& out) const { detail::write_values(out, centers, scales); }
  static Standardizer read(ByteReader& in, std::uint16_t /*version*/) {
    Standardizer standardizer;
    detail::read_values(in, standardizer.centers, standardizer.scales);
    detail::require_saved(standardizer.centers.size() == standardizer.scales.size());
    return standardizer;
  }

  Eigen::VectorXd centers = {};
  Eigen::VectorXd scales = {};
};

namespace detail {

/// A constant column takes the largest deviation of any, in case it varies later.
template <Real Scalar>
Standardizer standardizer_of(const Samples<Scalar>& samples, std::span<const double> weights,
                             Integer threads) {
  const auto [means, variances] = column_moments(samples, weights, threads);
  for (Eigen::Index j = 0; j < means.size(); ++j) {
    if (variances[j] < 1e-290) require_sizable("a column", std::abs(means[j]));
  }
  const double largest = variances.maxCoeff();
  return {samples.sparse() ? Eigen::ArrayXd(0 * means) : means,
          1 / (variances > 0).select(variances, largest > 0 ? largest : 1).sqrt()};
}

}  // namespace detail

template <SampleMatrix Data>
Standardizer fit_standardizer(const Data& data, const StandardizerOptions& options = {}) {
  using namespace detail;
  const auto samples = training_samples<ScalarOf<Data>>(data, options.threads);
  return standardizer_of(samples, row_weights(samples.count, samples.count, options.weights),
                         options.threads);
}

}  // namespace lode::inline LODE_ISA
