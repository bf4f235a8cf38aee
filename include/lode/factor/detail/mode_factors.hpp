// The matrices, one for each mode, that CP and Tucker models both hold.
#pragma once

#include <lode/core/config.hpp>
#include <lode/factor/detail/tensor_products.hpp>
#include <lode/linalg/matrix.hpp>

#include <cstddef>
#include <cstdint>
#include <ranges>
#include <vector>

namespace lode::inline LODE_ISA::detail {

template <Real Scalar>
std::vector<std::size_t> rows_of_each(const std::vector<Matrix<Scalar>>& factors) {
  require_fitted(factors.size() >= 2);
  return {std::from_range, factors | std::views::transform(&Matrix<Scalar>::rows)};
}

template <Real Scalar>
void write_factors(ByteWriter& out, const std::vector<Matrix<Scalar>>& factors) {
  out.put(static_cast<std::uint8_t>(factors.size()));
  for (const Matrix<Scalar>& factor : factors) write_matrix(out, factor);
}

template <Real Scalar>
std::vector<Matrix<Scalar>> read_factors(ByteReader& in) {
  std::vector<Matrix<Scalar>> factors(in.get_within<std::uint8_t>("order", 2, highest_order));
  for (Matrix<Scalar>& factor : factors) factor = read_matrix<Scalar>(in);
  return factors;
}

}  // namespace lode::inline LODE_ISA::detail
