// The three arithmetics of inference. Each operation takes numbers and SIMD batches alike.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graphical/detail/log_space.hpp>

#include <algorithm>
#include <cmath>

namespace lode::inline LODE_ISA::detail {

struct SumProduct {
  static constexpr bool in_logs = false;
  static constexpr double zero = 0;
  static constexpr double one = 1;

  static auto times(auto a, auto b) { return a * b; }
  static auto plus(auto a, auto b) { return a + b; }
};

/// On logarithms, for the most probable assignment.
struct MaxSum {
  static constexpr bool in_logs = true;
  static constexpr double zero = log_of_zero;
  static constexpr double one = 0;

  static auto times(auto a, auto b) { return a + b; }
  static auto plus(auto a, auto b) { return simd::Maximum()(a, b); }
};

/// On logarithms, for sums that would underflow.
struct LogSum : MaxSum {
  using Batch = simd::Batch<double>;

  static double plus(double a, double b) {
    const double gap = std::abs(a - b);
    return std::max(a, b) + (gap < 40 ? std::log1p(std::exp(-gap)) : 0);
  }
  static Batch plus(Batch a, Batch b) {
    return xsimd::max(a, b) + simd::log(Batch(1.0) + simd::decay(-xsimd::abs(a - b)));
  }
};

}  // namespace lode::inline LODE_ISA::detail
