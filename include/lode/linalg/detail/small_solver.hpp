// Solves a small positive semidefinite system, as least squares does for each row of a factor, by
// A = U' D U. An unknown that depends on earlier ones is left at 0, so a singular system is no
// error.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/simd.hpp>
#include <lode/linalg/detail/padded.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class SmallSolver {
 public:
  explicit SmallSolver(std::size_t most) : upper_(most, most), inverses_(most), multiples_(most) {}

  /// The caller writes the upper triangle here, before `factor`.
  Strided<double> entries() { return upper_.strided(); }

  /// A pivot that is at most `least` times its diagonal entry marks a dependent unknown.
  void factor(std::size_t size, double least) {
    using Batch = simd::Batch<double>;
    size_ = size;
    const Strided<double> u = entries();
    for (std::size_t i = 0; i < size; ++i) {
      const double floor = std::max(least * u[i][i], 1e-290);
      for (std::size_t r = 0; r < i; ++r) multiples_[r] = u[r][i] * inverses_[r];
      for (std::size_t j = i / Batch::size * Batch::size; j < size; j += Batch::size) {
        Batch even = simd::load(u[i] + j);
        Batch odd(0.0);
        std::size_t r = 0;
        for (; r + 1 < i; r += 2) {
          even = xsimd::fnma(Batch(multiples_[r]), simd::load(u[r] + j), even);
          odd = xsimd::fnma(Batch(multiples_[r + 1]), simd::load(u[r + 1] + j), odd);
        }
        if (r < i) even = xsimd::fnma(Batch(multiples_[r]), simd::load(u[r] + j), even);
        (even + odd).store_unaligned(u[i] + j);
      }
      // The spare lanes would otherwise grow from one system to the next.
      for (std::size_t j = i / Batch::size * Batch::size; j < i; ++j) u[i][j] = 0;
      for (std::size_t j = size; j % Batch::size != 0; ++j) u[i][j] = 0;
      inverses_[i] = u[i][i] > floor ? 1 / u[i][i] : 0;
    }
  }

  /// 1 / D(i, i), or 0 for a dependent unknown.
  [[nodiscard]] double inverse_pivot(std::size_t i) const { return inverses_[i]; }

  /// Turns b into the solution of A x = b.
  void solve(double* b) const {
    for (std::size_t i = 0; i < size_; ++i) {
      const double* const row = upper_[i];
      const double multiple = b[i] * inverses_[i];
      for (std::size_t j = i + 1; j < size_; ++j) b[j] -= multiple * row[j];
    }
    substitute_back(b, size_);
  }

  /// Turns the first `count` entries of b into the solution of D U x = b.
  void substitute_back(double* b, std::size_t count) const {
    const Strided<const double> u = upper_.strided();
    for (std::size_t i = count; i-- > 0;) {
      const double unknown = b[i] *= inverses_[i];
      for (std::size_t r = 0; r < i; ++r) b[r] -= u[r][i] * unknown;
    }
  }

 private:
  std::size_t size_ = 0;
  Padded<double> upper_;  ///< D U.
  std::vector<double> inverses_;
  std::vector<double> multiples_;
};

}  // namespace lode::inline LODE_ISA::detail
