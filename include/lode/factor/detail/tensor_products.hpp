// Tensors as matrices, in place, and their products with thin matrices.
#pragma once

#include <lode/core/config.hpp>
#include <lode/linalg/detail/singular_triples.hpp>
#include <lode/linalg/detail/tamed_data.hpp>
#include <lode/linalg/detail/thin_product.hpp>
#include <lode/linalg/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// A tensor's sizes before, within and after some neighbouring modes.
struct ModeSizes {
  ModeSizes(std::span<const std::size_t> shape, IndexRange modes)
      : before(volume(shape.first(modes.first))),
        within(volume(shape.subspan(modes.first, modes.size))),
        after(volume(shape.subspan(modes.end()))) {}

  std::size_t before;
  std::size_t within;
  std::size_t after;
};

/// The first `modes` modes count the rows.
template <Real Scalar>
Samples<Scalar> as_rows(const TensorView<Scalar>& tensor, std::size_t modes) {
  const ModeSizes sizes(tensor.shape(), {0, modes});
  return {{tensor.data(), sizes.within, sizes.after, sizes.after}};
}

template <Real Scalar>
TamedData<Scalar> tamed_tensor(const TensorView<Scalar>& tensor, bool may_miss, Integer threads) {
  checked("the order", Integer(tensor.order()), 2, highest_order);
  return {as_rows(tensor, 1), {.may_miss = may_miss, .shape = tensor.shape()}, threads};
}

/// Sums over `modes`. The result has a row for each index of the other modes.
template <Real Scalar>
void contract(const TensorView<Scalar>& tensor, IndexRange modes, const Padded<Scalar>& thin,
              Padded<Scalar>& result, Integer threads) {
  const auto [before, within, after] = ModeSizes(tensor.shape(), modes);
  const Stack<Scalar> stack =
      after == 1 ? Stack<Scalar>{{tensor.data(), within}, before}
                 : Stack<Scalar>{{tensor.data(), 1, after}, after, before, within * after};
  ThinProduct<Scalar>(stack, thin).into(result, threads);
}

/// Index j of `mode` becomes the combination of the old ones in column j of `thin`.
template <Real Scalar>
Tensor<Scalar> combine_mode(const TensorView<Scalar>& tensor, std::size_t mode,
                            const Padded<Scalar>& thin, Integer threads) {
  std::vector<std::size_t> shape = tensor.shape();
  shape[mode] = thin.columns();
  Tensor<Scalar> result(shape);
  Padded<Scalar> rows;
  contract(tensor, {mode, 1}, thin, rows, threads);
  const auto [before, within, after] = ModeSizes(shape, {mode, 1});
  for (std::size_t layer = 0; layer < before; ++layer) {
    Scalar* const to = result.data() + layer * within * after;
    for (std::size_t first = 0; first < after; first += 32) {
      const Strided<const Scalar> from = rows.strided().from(layer * after + first, 0);
      for (std::size_t j = 0; j < within; ++j) {
        for (std::size_t i = 0; i < std::min<std::size_t>(32, after - first); ++i) {
          to[j * after + first + i] = from[i][j];
        }
      }
    }
  }
  return result;
}

template <Real Scalar>
Padded<Scalar> row_of_ones(std::size_t columns) {
  Padded<Scalar> ones(1, columns);
  std::fill_n(ones[0], columns, 1);
  return ones;
}

/// The Khatri-Rao product: each row of `a` times each row of `b`, entry by entry.
template <Real Scalar>
Padded<Scalar> paired_rows(const Padded<Scalar>& a, const Padded<Scalar>& b) {
  Padded<Scalar> product(a.rows() * b.rows(), a.columns());
  for (std::size_t i = 0; i < a.rows(); ++i) {
    for (std::size_t l = 0; l < b.rows(); ++l) {
      for_each_batch<Scalar>(a.columns(),
                             [x = a[i], y = b[l], to = product[i * b.rows() + l]](std::size_t j) {
                               (simd::load(x + j) * simd::load(y + j)).store_unaligned(to + j);
                             });
    }
  }
  return product;
}

/// `count` orthonormal columns: the leading left singular vectors, and random ones if those run
/// out. `options.rank` is not used.
template <Real Scalar>
Padded<double> leading_basis(const Samples<Scalar>& rows, std::size_t count, SvdOptions options) {
  DataProducts<Scalar> products(rows, options.threads);
  const BlockOperator matrix = operator_of(products);
  options.rank = std::min(count, matrix.short_side());
  Padded<double> found = matrix.is_wide() ? short_side_pairs(matrix, options).first.vectors
                                          : singular_triples(matrix, options).left;
  if (found.columns() == count) return found;
  Padded<double> all(rows.count, count);
  all.matrix().middleCols(0, signed_size(found.columns())) = found.matrix();
  Random random(options.seed, 4);
  orthonormalise(all, random, options.threads);
  return all;
}

}  // namespace lode::inline LODE_ISA::detail
