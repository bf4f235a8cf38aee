// Core consistency (Bro and Kiers 2003), for choosing the rank of CP. It fits a full core to the
// model's factors, and measures how far that is from the diagonal one which CP assumes.
#pragma once

#include <lode/core/config.hpp>
#include <lode/factor/cp_model.hpp>
#include <lode/factor/detail/tensor_products.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

namespace detail {

/// The transpose of the pseudoinverse.
inline Padded<double> dual_basis(const Padded<double>& factor, Integer threads) {
  const std::size_t rank = factor.columns();
  LeadingPairs pairs = dense_pairs(gram_of(factor, threads), rank, rank);
  const Padded<double> transposed(pairs.vectors.matrix().transpose());
  const double least = 1e-13 * pairs.values[0];
  for (double& value : pairs.values) value = value > least ? 1 / value : 0;
  pairs.vectors.scale_columns(pairs.values);
  return times(factor, times(pairs.vectors, transposed, threads), threads);
}

}  // namespace detail

/// Near 100 when the rank suits the data, and low or negative when it is too high. Missing entries
/// take the model's values, and each weight is shared equally among the modes.
template <DenseTensor Given>
double core_consistency(const Given& tensor, const Cp<typename Given::Scalar>& model,
                        const PredictOptions& options = {}) {
  using namespace detail;
  using Scalar = Given::Scalar;
  if (model.shape() != tensor.shape()) fail("the model has another shape than the tensor");
  const TamedData<Scalar> data = tamed_tensor(view_of(tensor), /*may_miss=*/true, options.threads);
  Cp<Scalar> scaled = model;
  for (double& weight : scaled.weights) weight *= data.scale;
  // The best core is the diagonal one plus the best core for what the model leaves.
  Tensor<Scalar> rest = scaled.reconstruct(options);
  for (std::size_t i = 0; i < rest.size(); ++i) rest.data()[i] -= data.values.values[i];
  for (const std::size_t place : data.missing) rest.data()[place] = 0;

  std::vector<double> shares = scaled.weights;
  for (double& share : shares) {
    share = share > 0 ? std::pow(share, -1 / static_cast<double>(tensor.order())) : 0;
  }
  std::vector<std::size_t> modes = same_order(tensor.order());
  std::ranges::stable_sort(modes, std::greater{},
                           [&](std::size_t mode) { return tensor.shape()[mode]; });
  for (const std::size_t mode : modes) {
    Padded<double> dual = dual_basis(Padded<double>(model.factors[mode]), options.threads);
    dual.scale_columns(shares);
    rest = combine_mode<Scalar>(view_of(rest), mode, converted<Scalar>(dual), options.threads);
  }
  double squares = 0;
  for (const double entry : std::span(rest.data(), rest.size())) squares += entry * entry;
  return 100 * (1 - squares / static_cast<double>(shares.size()));
}

}  // namespace lode::inline LODE_ISA
