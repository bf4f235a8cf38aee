// The gradient of the Kullback-Leibler divergence for some rows of W in A ~ W H. A row's pull is
// the sum of the columns of H, each weighed by the data over the model there.
//
// Sparse data is visited at its stored entries alone. Dense data goes through two products, a block
// at a time, so that the model never leaves the cache.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/shuffle.hpp>
#include <lode/core/simd_math.hpp>
#include <lode/linalg/detail/data_products.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <utility>

namespace lode::inline LODE_ISA::detail {

/// The data's typical entry is near 1.
template <Real Scalar>
class DivergencePulls {
 public:
  /// No weight falls below this, where it could never grow again.
  static constexpr auto least = static_cast<Scalar>(sizeof(Scalar) == 4 ? 1e-14 : 1e-30);

  /// `other` is H transposed.
  DivergencePulls(const Samples<Scalar>& data, const Padded<Scalar>& other)
      : data_(&data), other_(&other) {
    if (!data.sparse()) across_ = Padded<Scalar>(other.matrix().transpose());
  }

  /// How many rows to give `gather` at once.
  [[nodiscard]] std::size_t strip_rows() const { return data_->sparse() ? 1 : 24; }

  [[nodiscard]] Padded<Scalar> scratch() const { return {strip_rows(), chunk}; }

  /// Row i of `x` and of `pulls` belongs to `rows[i]`. If there are `logs`, each gets its row's sum
  /// of a log(a / model).
  void gather(std::span<const std::size_t> rows, Strided<const Scalar> x, Strided<Scalar> pulls,
              Padded<Scalar>& ratios, double* logs = nullptr) const {
    if (logs != nullptr) std::fill_n(logs, rows.size(), 0);
    data_->sparse() ? gather_sparse(rows[0], x[0], pulls[0], ratios[0], logs)
                    : gather_dense(rows, x, pulls, ratios, logs);
  }

 private:
  using Batch = simd::Batch<Scalar>;
  using Logs = simd::Batch<double>;
  static constexpr std::size_t lanes = Batch::size;
  static constexpr std::size_t chunk = 96;

  /// Turns the model at some entries into the data over it.
  [[gnu::always_inline]] static void divide(std::span<const Scalar> values, Scalar* model,
                                            double* logs) {
    Logs total(0.0);
    const std::size_t whole = values.size() / lanes * lanes;
    const auto divide_batch = [&](const Scalar* given, Scalar* own) __attribute__((always_inline)) {
      (simd::load(given) / xsimd::max(simd::load(own), Batch(least * least))).store_unaligned(own);
      for (std::size_t i = 0; logs != nullptr && i < lanes; i += Logs::size) {
        const Logs ratio = xsimd::max(simd::load_as<double>(own + i), Logs(1e-300));
        total = xsimd::fma(simd::load_as<double>(given + i), simd::log(ratio), total);
      }
    };
    for (std::size_t j = 0; j < whole; j += lanes) divide_batch(&values[j], model + j);
    if (whole < values.size()) {
      const auto last = [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
        return simd::Builtin<Scalar>{(whole + Lane < values.size() ? values[whole + Lane] : 0)...};
      }(std::make_index_sequence<lanes>{});
      divide_batch(simd::to_array(simd::to_batch<Scalar>(last)).data(), model + whole);
    }
    if (logs != nullptr) *logs += simd::sum(total);
  }

  /// The model at a batch of entries. Those past `last` repeat it.
  [[gnu::always_inline]] static Batch model_at(const Scalar* x, Strided<const Scalar> other,
                                               const int* indices, std::size_t last) {
    std::array<Batch, lanes> sums;
    std::array<const Scalar*, lanes> rows;
    LODE_UNROLL
    for (std::size_t e = 0; e < lanes; ++e) {
      rows[e] = other[static_cast<std::size_t>(indices[std::min(e, last)])];
      sums[e] = simd::load(x) * simd::load(rows[e]);
    }
    for (std::size_t j = lanes; j < other.stride; j += lanes) {
      const Batch weights = simd::load(x + j);
      LODE_UNROLL
      for (std::size_t e = 0; e < lanes; ++e) {
        sums[e] = xsimd::fma(weights, simd::load(rows[e] + j), sums[e]);
      }
    }
    return simd::sum_each<Scalar>(sums.data());
  }

  void gather_sparse(std::size_t row, const Scalar* x, Scalar* pulls, Scalar* ratios,
                     double* logs) const {
    const std::span<const Scalar> values = data_->stored(row);
    const Strided<const Scalar> other = other_->strided();
    if (values.empty()) std::fill_n(pulls, other.stride, 0);
    for (std::size_t first = 0; first < values.size(); first += chunk) {
      const std::size_t size = std::min(chunk, values.size() - first);
      const int* const indices = data_->indices + data_->starts[row] + first;
      std::size_t e = 0;
      for (; e + lanes <= size; e += lanes) {
        model_at(x, other, indices + e, lanes).store_unaligned(ratios + e);
      }
      if (e < size) model_at(x, other, indices + e, size - e - 1).store_unaligned(ratios + e);
      divide(values.subspan(first, size), ratios, logs);
      combine_rows<Scalar>({ratios, size}, indices, *other_, pulls, first > 0);
    }
  }

  void gather_dense(std::span<const std::size_t> rows, Strided<const Scalar> x,
                    Strided<Scalar> pulls, Padded<Scalar>& ratios, double* logs) const {
    const std::size_t rank = other_->columns();
    for (std::size_t first = 0; first < data_->columns; first += chunk) {
      const std::size_t size = std::min(chunk, data_->columns - first);
      multiply_thin<Scalar>(x, across_.strided().from(0, first), ratios.strided(),
                            {rows.size(), rank, size}, Store::assign);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const Scalar* const values = (*data_)[rows[i]] + first;
        for (std::size_t byte = 0; byte < size * sizeof(Scalar); byte += cache_line) {
          simd::prefetch(values, chunk * sizeof(Scalar) + byte);
        }
        divide({values, size}, ratios[i], logs == nullptr ? nullptr : logs + i);
      }
      multiply_thin<Scalar>(ratios.strided(), other_->strided().from(first, 0), pulls,
                            {rows.size(), size, rank}, first == 0 ? Store::assign : Store::add);
    }
  }

  const Samples<Scalar>* data_;
  const Padded<Scalar>* other_;
  Padded<Scalar> across_;
};

}  // namespace lode::inline LODE_ISA::detail
