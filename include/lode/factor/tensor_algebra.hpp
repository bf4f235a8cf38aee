// Unfoldings and products of tensors (Kolda and Bader 2009), in C order throughout. Modes count
// from 0.
#pragma once

#include <lode/core/config.hpp>
#include <lode/factor/detail/tensor_products.hpp>
#include <lode/linalg/matrix.hpp>
#include <lode/linalg/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

namespace lode::inline LODE_ISA {

namespace detail {

inline std::size_t checked_mode(Integer mode, std::size_t order) {
  return checked("mode", mode, 0, Integer(order - 1));
}

/// Calls `copy(place in the tensor, place in the unfolding, length)` on each run that they share.
template <class Copy>
void for_each_unfolded_run(ModeSizes sizes, Copy copy) {
  for (std::size_t layer = 0; layer < sizes.before; ++layer) {
    for (std::size_t row = 0; row < sizes.within; ++row) {
      copy((layer * sizes.within + row) * sizes.after, (row * sizes.before + layer) * sizes.after,
           sizes.after);
    }
  }
}

}  // namespace detail

/// A row for each index of `mode`. Along a row the other modes count in C order, as in TensorLy.
template <DenseTensor Given>
Matrix<typename Given::Scalar> unfold(const Given& tensor, Integer mode) {
  using namespace detail;
  const ModeSizes sizes(view_of(tensor).shape(), {checked_mode(mode, tensor.order()), 1});
  Matrix<typename Given::Scalar> rows(sizes.within, sizes.before * sizes.after);
  for_each_unfolded_run(sizes, [&](std::size_t from, std::size_t to, std::size_t length) {
    std::copy_n(tensor.data() + from, length, rows.data() + to);
  });
  return rows;
}

/// The inverse of `unfold`.
template <DenseMatrix Dense>
Tensor<typename Dense::Scalar> fold(const Dense& unfolding, Integer mode, const Integers& shape) {
  using namespace detail;
  using Scalar = Dense::Scalar;
  Tensor<Scalar> tensor(shape);
  const ModeSizes sizes(tensor.shape(), {checked_mode(mode, tensor.order()), 1});
  if (unfolding.rows() != signed_size(sizes.within) ||
      unfolding.size() != signed_size(tensor.size())) {
    fail("the unfolding is ", unfolding.rows(), " x ", unfolding.cols(), "; expected ",
         sizes.within, " x ", sizes.before * sizes.after);
  }
  const Matrix<Scalar>& rows = unfolding;
  for_each_unfolded_run(sizes, [&](std::size_t to, std::size_t from, std::size_t length) {
    std::copy_n(rows.data() + from, length, tensor.data() + to);
  });
  return tensor;
}

/// The tensor whose unfolding along `mode` is `matrix` times that of the given one.
template <DenseTensor Given, DenseMatrix Dense>
Tensor<typename Given::Scalar> mode_product(const Given& tensor, const Dense& matrix, Integer mode,
                                            const PredictOptions& options = {}) {
  using namespace detail;
  const auto view = view_of(tensor);
  const std::size_t place = checked_mode(mode, tensor.order());
  if (matrix.cols() != signed_size(tensor.shape()[place]) || matrix.rows() == 0) {
    fail("the matrix is ", matrix.rows(), " x ", matrix.cols(), "; expected ",
         tensor.shape()[place], " columns, the size of mode ", place, ", and a row or more");
  }
  return combine_mode(view, place, Padded<typename Given::Scalar>(matrix.transpose()),
                      options.threads);
}

/// Row i * b.rows() + j is the entrywise product of row i of `a` and row j of `b`.
template <DenseMatrix First, DenseMatrix Second>
Matrix<typename First::Scalar> khatri_rao(const First& a, const Second& b) {
  using Thin = detail::Padded<typename First::Scalar>;
  if (a.cols() != b.cols()) {
    detail::fail("the matrices have ", a.cols(), " and ", b.cols(), " columns; expected the same");
  }
  const Thin product = detail::paired_rows(Thin(a), Thin(b));
  return product.matrix();
}

/// A copy with NaN, which marks a missing entry, wherever `observed` is false or 0.
template <DenseTensor Given, NumberVector Flags>
Tensor<typename Given::Scalar> masked(const Given& tensor, const Flags& observed) {
  using Scalar = Given::Scalar;
  const std::vector<double> flags = detail::to_vector<double>(observed);
  detail::require_values("observed", flags, tensor.size());
  Tensor<Scalar> copy(tensor.shape());
  for (std::size_t i = 0; i < flags.size(); ++i) {
    copy.data()[i] = flags[i] != 0 ? tensor.data()[i] : std::numeric_limits<Scalar>::quiet_NaN();
  }
  return copy;
}

}  // namespace lode::inline LODE_ISA
