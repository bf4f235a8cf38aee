// The products A B and A' B of data, dense or sparse, with a thin matrix. Sparse data gets a
// transposed copy when one is first needed, so that both products gather and no thread scatters.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/linalg/detail/padded.hpp>
#include <lode/linalg/detail/thin_product.hpp>
#include <lode/linalg/samples.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <span>

namespace lode::inline LODE_ISA::detail {

template <std::size_t Batches, Real Scalar>
void combine_band(std::span<const Scalar> weights, const int* indices, Strided<const Scalar> rows,
                  Scalar* sums, bool add) {
  using Batch = simd::Batch<Scalar>;
  constexpr std::size_t chains = Batches < 3 ? 4 / Batches : 1;
  std::array<Batch, chains * Batches> totals;
  LODE_UNROLL
  for (std::size_t b = 0; b < totals.size(); ++b) {
    totals[b] = add && b < Batches ? simd::load(sums + b * Batch::size) : Batch(Scalar{0});
  }
  const auto take = [&](std::size_t entry, std::size_t chain) __attribute__((always_inline)) {
    const Scalar* const row = rows[static_cast<std::size_t>(indices[entry])];
    const Batch weight(weights[entry]);
    LODE_UNROLL
    for (std::size_t b = 0; b < Batches; ++b) {
      Batch& total = totals[chain * Batches + b];
      total = xsimd::fma(weight, simd::load(row + b * Batch::size), total);
    }
  };
  std::size_t entry = 0;
  for (; entry + chains <= weights.size(); entry += chains) {
    LODE_UNROLL
    for (std::size_t chain = 0; chain < chains; ++chain) take(entry + chain, chain);
  }
  for (; entry < weights.size(); ++entry) take(entry, 0);
  LODE_UNROLL
  for (std::size_t b = totals.size(); b-- > Batches;) totals[b - Batches] += totals[b];
  LODE_UNROLL
  for (std::size_t b = 0; b < Batches; ++b) totals[b].store_unaligned(sums + b * Batch::size);
}

/// Sets `sums` to the weighted sum of some rows, or adds that to them.
template <Real Scalar>
void combine_rows(std::span<const Scalar> weights, const int* indices, const Padded<Scalar>& rows,
                  Scalar* sums, bool add = false) {
  static constexpr std::array bands{combine_band<1, Scalar>, combine_band<2, Scalar>,
                                    combine_band<3, Scalar>, combine_band<4, Scalar>,
                                    combine_band<5, Scalar>, combine_band<6, Scalar>,
                                    combine_band<7, Scalar>, combine_band<8, Scalar>};
  constexpr std::size_t lanes = simd::lanes<Scalar>;
  for (std::size_t column = 0; column < rows.width(); column += bands.size() * lanes) {
    const std::size_t batches = std::min(bands.size(), (rows.width() - column) / lanes);
    bands[batches - 1](weights, indices, rows.strided().from(0, column), sums + column, add);
  }
}

/// Blocks of rows with a few thousand entries.
template <Real Scalar>
Blocks entry_blocks(const Samples<Scalar>& data) {
  return {data.count, 1 + 8192 * data.count / (data.entries() + 4 * data.count + 1)};
}

template <Real Scalar>
Samples<Scalar> sparse_transpose(const Samples<Scalar>& data) {
  SparseBuilder<Scalar> copy{std::vector<int>(data.columns + 2), std::vector<int>(data.entries()),
                             std::vector<Scalar>(data.entries())};
  for (const int column : std::span(data.indices + data.starts[0], data.entries())) {
    ++copy.starts[static_cast<std::size_t>(column) + 2];
  }
  std::partial_sum(copy.starts.begin(), copy.starts.end(), copy.starts.begin());
  for (std::size_t row = 0; row < data.count; ++row) {
    data.for_each_entry(row, [&](std::size_t column, Scalar value) {
      const auto place = static_cast<std::size_t>(copy.starts[column + 1]++);
      copy.indices[place] = static_cast<int>(row);
      copy.values[place] = value;
    });
  }
  copy.starts.pop_back();
  return Samples<Scalar>::owning(std::move(copy), data.count);
}

template <Real Scalar>
class DataProducts {
 public:
  DataProducts(Samples<Scalar> data, Integer threads) : data_(std::move(data)), threads_(threads) {}

  [[nodiscard]] const Samples<Scalar>& data() const { return data_; }
  [[nodiscard]] Integer threads() const { return threads_; }

  const Samples<Scalar>& transposed_data() {
    if (transposed_.count == 0 && data_.sparse()) transposed_ = sparse_transpose(data_);
    if (transposed_.count == 0) {
      const Eigen::Map<const Eigen::MatrixX<Scalar>, 0, Eigen::OuterStride<>> columns(
          data_.values, signed_size(data_.columns), signed_size(data_.count),
          Eigen::OuterStride<>(signed_size(data_.stride)));
      transposed_ = samples_of<Scalar>(columns, threads_);
    }
    return transposed_;
  }

  void multiply(const Padded<Scalar>& thin, bool transposed, Padded<Scalar>& product) {
    if (!data_.sparse()) {
      const Strided<const Scalar> rows{data_.values, data_.stride};
      const Stack<Scalar> stack{transposed ? rows.transposed() : rows,
                                transposed ? data_.columns : data_.count};
      return ThinProduct<Scalar>(stack, thin).into(product, threads_);
    }
    const Samples<Scalar>& rows = transposed ? transposed_data() : data_;
    product.reshape(rows.count, thin.columns());
    const Blocks blocks = entry_blocks(rows);
    parallel_for(blocks.count(), choose_threads(threads_, blocks.count()),
                 [&](std::size_t block, std::size_t /*worker*/) {
                   for (std::size_t i = blocks[block].first; i < blocks[block].end(); ++i) {
                     combine_rows(rows.stored(i), rows.indices + rows.starts[i], thin, product[i]);
                   }
                 });
  }

  /// The same in double, rounded to `Scalar` on the way.
  Padded<double> times(const Padded<double>& thin, bool transposed) {
    Padded<Scalar> product;
    multiply(converted<Scalar>(thin), transposed, product);
    if constexpr (std::same_as<Scalar, double>) return product;
    return converted<double>(product);
  }

 private:
  Samples<Scalar> data_;
  Samples<Scalar> transposed_;
  Integer threads_;
};

}  // namespace lode::inline LODE_ISA::detail
