// The truncated singular value decomposition A ~ U diag(s) V' of a dense or sparse matrix, or of
// an operator.
//
// Block Lanczos on the smaller of A' A and A A' reads the data twice an iteration. A dense matrix
// with a short side is read once, to form that product.
#pragma once

#include <lode/core/config.hpp>
#include <lode/linalg/detail/singular_triples.hpp>
#include <lode/linalg/detail/tamed_data.hpp>
#include <lode/linalg/linear_operator.hpp>
#include <lode/linalg/samples.hpp>
#include <lode/linalg/svd_options.hpp>

#include <concepts>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

/// A matrix of any shape, known by its products: y = A x, and y = A' x.
template <class T>
concept RectangularOperator = requires(const T a, std::span<const double> x, std::span<double> y) {
  { a.rows() } -> std::convertible_to<std::size_t>;
  { a.columns() } -> std::convertible_to<std::size_t>;
  a.apply(x, y);
  a.apply_transposed(x, y);
};

/// A square `LinearOperator` that can also multiply by its transpose.
template <class T>
concept TransposableOperator =
    LinearOperator<T> && requires(const T a, std::span<const double> x, std::span<double> y) {
      a.apply_transposed(x, y);
    };

template <Real Scalar>
struct Svd {
  Matrix<Scalar> u = {};            ///< Orthonormal columns.
  std::vector<double> values = {};  ///< Descending.
  Matrix<Scalar> v = {};            ///< Orthonormal columns. The largest entry of each is positive.
  Convergence convergence = {};
};

namespace detail {

template <Real Scalar>
Svd<Scalar> svd_of(Triples found, double scale) {
  for (double& value : found.values) value /= scale;
  return {found.left.matrix().template cast<Scalar>(), std::move(found.values),
          found.right.matrix().template cast<Scalar>(), found.convergence};
}

}  // namespace detail

template <SampleMatrix Data>
Svd<typename Data::Scalar> truncated_svd(const Data& data, const SvdOptions& options = {}) {
  using namespace detail;
  using Scalar = Data::Scalar;
  require_some_data(data.rows(), data.cols());
  const TamedData<Scalar> tamed(samples_of<Scalar>(data, options.threads), {}, options.threads);
  DataProducts<Scalar> products(tamed.values, options.threads);
  return svd_of<Scalar>(singular_triples(operator_of(products), options), tamed.scale);
}

template <class Operator>
  requires RectangularOperator<Operator> || TransposableOperator<Operator>
Svd<double> truncated_svd(const Operator& matrix, const SvdOptions& options = {}) {
  using namespace detail;
  BlockOperator a;
  if constexpr (RectangularOperator<Operator>) {
    a = {static_cast<std::size_t>(matrix.rows()), static_cast<std::size_t>(matrix.columns())};
  } else {
    a = {static_cast<std::size_t>(matrix.size()), static_cast<std::size_t>(matrix.size())};
  }
  require_some_data(a.rows, a.columns);
  a.entries = 100 * static_cast<double>(a.rows + a.columns);
  double scale = 0;
  a.times = [&](const Padded<double>& thin, bool transposed) {
    Padded<double> product(transposed ? a.columns : a.rows, thin.columns());
    std::vector<double> x(thin.rows());
    std::vector<double> y(product.rows());
    for (std::size_t j = 0; j < thin.columns(); ++j) {
      for (std::size_t i = 0; i < x.size(); ++i) x[i] = thin[i][j];
      transposed ? matrix.apply_transposed(x, y) : matrix.apply(x, y);
      const double own_scale = scale_to_one(y);
      if (scale == 0) scale = own_scale;
      for (std::size_t i = 0; i < y.size(); ++i) product[i][j] = y[i] * scale;
    }
    return product;
  };
  // A first, random product finds the operator's size.
  Padded<double> probe(a.columns, 1);
  Random random(options.seed, 2);
  randomise_column(probe, 0, random);
  a.times(probe, false);
  return svd_of<double>(singular_triples(a, options), scale);
}

}  // namespace lode::inline LODE_ISA
