// A tensor as a weighted sum of outer products, which is what `fit_cp` returns.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/core/save.hpp>
#include <lode/core/serial_values.hpp>
#include <lode/factor/detail/components.hpp>
#include <lode/factor/detail/mode_factors.hpp>
#include <lode/factor/detail/tensor_products.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

namespace detail {

/// L and R for which L R' is the model, with its first modes counting the rows, and how many those
/// are. The two are as near in size as can be.
template <Real Scalar>
struct CpHalves {
  explicit CpHalves(std::span<const Padded<Scalar>> factors)
      : left(factors.front()), right(factors.back()) {
    for (std::size_t end = factors.size() - 1; modes < end;) {
      if (left.rows() * factors[modes].rows() < right.rows() * factors[end - 1].rows()) {
        left = paired_rows(left, factors[modes++]);
      } else {
        right = paired_rows(factors[--end], right);
      }
    }
  }

  Padded<Scalar> left;
  Padded<Scalar> right;
  std::size_t modes = 1;
};

}  // namespace detail

template <Real Scalar>
struct Cp {
  std::vector<double> weights = {};
  /// For each mode, a column of length 1 for each component. In all modes but the first, its
  /// largest entry is positive. A component of weight 0 has columns of zeros.
  std::vector<Matrix<Scalar>> factors = {};
  double relative_error = 0;  ///< |data - model| / |data| over the observed entries.
  Convergence convergence = {};

  [[nodiscard]] std::vector<std::size_t> shape() const { return detail::rows_of_each(factors); }

  /// The components that others largely cancel. They mean that no best fit of this rank may exist,
  /// and their loadings should not be interpreted.
  [[nodiscard]] std::vector<int> cancelling_components() const {
    const std::size_t rank = weights.size();
    Matrix<double> cosines =
        Matrix<double>::Ones(detail::signed_size(rank), detail::signed_size(rank));
    for (const Matrix<Scalar>& factor : factors) {
      const detail::Padded<double> gram = detail::gram_of(detail::Padded<Scalar>(factor), 1);
      cosines.array() *= gram.matrix().array();
    }
    std::vector<int> cancelling;
    for (std::size_t r = 0; r < rank; ++r) {
      double overlap = -weights[r];
      for (std::size_t s = 0; s < rank; ++s) {
        overlap += std::min(weights[r], weights[s]) * detail::row_of(cosines, r)[s];
      }
      if (overlap < -0.5 * weights[r]) cancelling.push_back(static_cast<int>(r));
    }
    return cancelling;
  }

  /// The model's value at every entry, the missing ones too.
  [[nodiscard]] Tensor<Scalar> reconstruct(const PredictOptions& options = {}) const {
    using namespace detail;
    Tensor<Scalar> tensor(shape());
    std::vector<Padded<Scalar>> padded(factors.begin(), factors.end());
    padded[0].scale_columns(weights);
    const CpHalves<Scalar> halves(padded);
    sum_over_model(halves.left, halves.right, options.threads,
                   [&](std::size_t row, std::size_t column, std::span<Scalar> model) {
                     std::ranges::copy(model, tensor.data() + row * halves.right.rows() + column);
                     return 0.0;
                   });
    return tensor;
  }

  static SavedType saved_type() { return {.kind = "cp", .scalar = detail::scalar_name<Scalar>}; }

  void write(ByteWriter& out) const {
    detail::write_factors(out, factors);
    detail::write_values(out, weights, relative_error);
    convergence.write(out);
  }

  static Cp read(ByteReader& in, std::uint16_t /*version*/) {
    Cp cp{.factors = detail::read_factors<Scalar>(in)};
    detail::read_values(in, cp.weights, cp.relative_error);
    cp.convergence = Convergence::read(in);
    for (const auto& factor : cp.factors)
      detail::require_saved(factor.cols() == std::ssize(cp.weights));
    return cp;
  }
};

}  // namespace lode::inline LODE_ISA
