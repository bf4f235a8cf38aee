// Starts for NMF. NNDSVD (Boutsidis and Gallopoulos 2008) keeps, of each singular pair, the
// positive parts or the negative parts, whichever are larger.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/random.hpp>
#include <lode/linalg/detail/singular_triples.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// W, and H transposed.
template <Real Scalar>
using FactorPair = std::array<Padded<Scalar>, 2>;

/// Fills the components from `first` on, so that all together would have this mean.
template <Real Scalar>
void randomise_components(FactorPair<Scalar>& pair, std::size_t first, double mean, Seed seed) {
  Random random(seed, 3);
  for (Padded<Scalar>& factor : pair) {
    const double top = 2 * std::sqrt(mean / static_cast<double>(factor.columns()));
    for (std::size_t i = 0; i < factor.rows(); ++i) {
      for (std::size_t j = first; j < factor.columns(); ++j) {
        factor[i][j] = static_cast<Scalar>(top * (1 - random.uniform()));
      }
    }
  }
}

struct SvdStart {
  std::size_t components = 0;  ///< Fewer than all if the data's rank is lower.
  double squares = 0;          ///< Of their singular values.
};

template <Real Scalar>
SvdStart set_nndsvd(FactorPair<Scalar>& pair, DataProducts<Scalar>& data, Seed seed) {
  const BlockOperator matrix = operator_of(data);
  const std::size_t rank = std::min(pair[0].columns(), matrix.short_side());
  const Triples svd = singular_triples(matrix, {.rank = rank,
                                                .max_iterations = rank / 3 + 4,
                                                .tolerance = 0.03,
                                                .seed = seed,
                                                .threads = data.threads()});
  const std::array sides{&svd.left, &svd.right};
  std::array<Padded<double>, 2> squares;  // Of the positive parts, and of the negative.
  for (std::size_t side = 0; side < 2; ++side) {
    squares[side] = {2, rank};
    for (const auto& row : sides[side]->each_row()) {
      squares[side].matrix().row(0) += row.cwiseMax(0).cwiseAbs2();
      squares[side].matrix().row(1) += row.cwiseMin(0).cwiseAbs2();
    }
  }
  const auto usable = static_cast<std::size_t>(std::ranges::count_if(
      svd.values, [&](double value) { return value > 1e-6 * svd.values[0]; }));
  for (std::size_t side = 0; side < 2; ++side) {
    std::vector<double> scales(usable);
    for (std::size_t j = 0; j < usable; ++j) {
      const auto weight = [&](std::size_t part) {
        return squares[0][part][j] * squares[1][part][j];
      };
      const std::size_t part = weight(0) >= weight(1) ? 0 : 1;
      scales[j] = std::sqrt(svd.values[j] * std::sqrt(weight(part)) /
                            std::max(squares[side][part][j], 1e-300)) *
                  (part == 0 ? 1 : -1);
    }
    for (std::size_t i = 0; i < pair[side].rows(); ++i) {
      for (std::size_t j = 0; j < usable; ++j) {
        pair[side][i][j] = static_cast<Scalar>(std::max(scales[j] * (*sides[side])[i][j], 0.0));
      }
    }
  }
  return {usable,
          std::inner_product(svd.values.begin(), svd.values.end(), svd.values.begin(), 0.0)};
}

/// Multiplicative updates cannot move a zero, so each entry gets a share of its row's mean.
template <Real Scalar>
void lift_zeros(Padded<Scalar>& factor, double share) {
  auto entries = factor.matrix();
  const double overall = entries.template cast<double>().mean();
  for (auto row : entries.rowwise()) {
    const double mean = row.template cast<double>().mean();
    const double fallback = overall > 0 ? overall : 1;
    row = row.cwiseMax(static_cast<Scalar>(share * (mean > 0 ? mean : fallback)));
  }
}

}  // namespace lode::inline LODE_ISA::detail
