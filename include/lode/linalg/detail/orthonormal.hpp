// Makes the columns of a thin matrix orthonormal, by repeated Cholesky QR with a shift (Fukaya and
// others 2020). A column that adds nothing to the earlier ones is replaced by a random one.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/random.hpp>
#include <lode/linalg/detail/gram.hpp>
#include <lode/linalg/detail/small_solver.hpp>
#include <lode/linalg/detail/thin_product.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace lode::inline LODE_ISA::detail {

inline void randomise_column(Padded<double>& block, std::size_t column, Random& random) {
  for (std::size_t i = 0; i < block.rows(); ++i) block[i][column] = random.uniform() - 0.5;
}

/// One pass, given the columns' Gram matrix. `again` says that they had length 1 after an earlier
/// one. Returns whether they were independent enough for the result to be exact.
inline bool orthonormalise_once(Padded<double>& block, const Padded<double>& gram, bool again,
                                Random& random, Integer threads) {
  const std::size_t count = block.columns();
  SmallSolver solver(count);
  const auto factor = [&](double shift) {
    std::copy_n(gram[0], count * gram.width(), solver.entries().values);
    for (std::size_t j = 0; j < count; ++j) solver.entries()[j][j] *= 1 + shift;
    solver.factor(count, 0);
  };
  factor(0);
  bool exact = true;
  for (std::size_t j = 0; j < count; ++j) {
    const double inverse = solver.inverse_pivot(j);
    exact = exact && inverse > 0 && inverse * (again ? 1 : gram[j][j]) < 4;
  }
  if (!exact) factor(1e-13);
  Padded<double> columns(count, count);
  for (std::size_t j = 0; j < count; ++j) {
    if (solver.inverse_pivot(j) > 0) columns[j][j] = 1 / std::sqrt(solver.inverse_pivot(j));
    solver.substitute_back(columns[j], j + 1);
  }
  block = times(block, Padded<double>(columns.matrix().transpose()), threads);
  for (std::size_t j = 0; j < count; ++j) {
    const double inverse = solver.inverse_pivot(j);
    if (inverse == 0 || (again && inverse > 1e12)) randomise_column(block, j, random);
  }
  return exact;
}

inline void orthonormalise(Padded<double>& block, Random& random, Integer threads) {
  for (bool again = false;
       !orthonormalise_once(block, gram_of(block, threads), again, random, threads);) {
    again = true;
  }
}

}  // namespace lode::inline LODE_ISA::detail
