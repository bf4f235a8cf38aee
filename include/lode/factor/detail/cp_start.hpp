// Starts for CP: the leading singular vectors of a sample of each mode's fibres, or random vectors.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/random.hpp>
#include <lode/factor/detail/components.hpp>
#include <lode/factor/detail/tensor_products.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// A column for each of at most `most` fibres, spread through the tensor.
template <Real Scalar>
Samples<Scalar> sample_fibres(const TensorView<Scalar>& tensor, std::size_t mode, std::size_t most,
                              Random& random) {
  const auto [before, within, after] = ModeSizes(tensor.shape(), {mode, 1});
  const Blocks strata{before * after, divide_up(before * after, most)};
  std::vector<std::size_t> starts(strata.count());
  for (std::size_t j = 0; j < starts.size(); ++j) {
    const std::size_t fibre = strata[j].first + random.below(strata[j].size);
    starts[j] = fibre / after * within * after + fibre % after;
  }
  Matrix<Scalar> fibres(within, starts.size());
  for (std::size_t i = 0; i < within; ++i) {
    std::ranges::transform(starts, row_of(fibres, i),
                           [from = tensor.data() + i * after](std::size_t at) { return from[at]; });
  }
  return Samples<Scalar>::owning(std::move(fibres));
}

struct CpStartRule {
  std::size_t rank;
  bool from_svd;
  bool non_negative;
  double norm;  ///< The data's.
};

/// Columns past a mode's size are random in either case.
template <Real Scalar>
std::vector<Padded<Scalar>> cp_start(const TensorView<Scalar>& tensor, CpStartRule rule,
                                     Random random, Integer threads) {
  std::vector<Padded<Scalar>> factors;
  factors.reserve(tensor.order());
  for (std::size_t mode = 0; mode < tensor.order(); ++mode) {
    const std::size_t size = tensor.shape()[mode];
    // The first factor is solved for before it is used, unless signs bind it to its start.
    const bool from_svd = rule.from_svd && (mode > 0 || rule.non_negative);
    const std::size_t known = from_svd ? std::min(rule.rank, size) : 0;
    const Padded<double> basis =
        from_svd ? leading_basis(sample_fibres(tensor, mode, 500 + 20 * rule.rank, random), known,
                                 {.max_iterations = known / 3 + 4,
                                  .tolerance = 0.03,
                                  .seed = random.bits(),
                                  .threads = threads})
                 : Padded<double>();
    // A little noise keeps the start off the saddle points of tensors with symmetries or zeros.
    const double noise = 0.01 / std::sqrt(static_cast<double>(size));
    Padded<Scalar>& factor = factors.emplace_back(size, rule.rank);
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j < rule.rank; ++j) {
        const double value = (j < known ? basis[i][j] : 0) + noise * (2 * random.uniform() - 1);
        factor[i][j] = static_cast<Scalar>(rule.non_negative ? std::abs(value) : value);
      }
    }
    normalise_columns(factor);
  }
  factors[0].matrix() *= static_cast<Scalar>(rule.norm / static_cast<double>(rule.rank));
  return factors;
}

}  // namespace lode::inline LODE_ISA::detail
