// The kernels that lode computes in SIMD lanes. Any callable on two samples is a kernel too.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>

#include <concepts>
#include <cstdint>

namespace lode::inline LODE_ISA {

/// x . y
struct LinearKernel {};

/// (gamma x . y + offset)^degree
struct PolynomialKernel {
  Integer degree = 3;
  double gamma = 0;  ///< 0: one over the mean of |x|^2.
  double offset = 1;
};

/// exp(-gamma |x - y|^2)
struct GaussianKernel {
  double gamma = 0;  ///< 0: one over the sum of the columns' variances.
};

/// exp(-gamma |x - y|), with the sum of absolute differences as the distance.
struct LaplacianKernel {
  double gamma = 0;  ///< 0: one over the sum of the columns' standard deviations.
};

/// Each row of the data holds a sample's kernel values with all the training samples.
struct PrecomputedKernel {};

/// Any of the four formulas, chosen at run time. Models hold one, with its gamma settled.
struct StandardKernel {
  enum class Kind : std::uint8_t { linear, polynomial, gaussian, laplacian };

  StandardKernel() = default;
  StandardKernel(LinearKernel /*kernel*/) : kind(Kind::linear), gamma(1) {}
  StandardKernel(PolynomialKernel kernel)
      : kind(Kind::polynomial),
        gamma(kernel.gamma),
        offset(kernel.offset),
        degree(static_cast<int>(detail::checked("degree", kernel.degree, 1, 100))) {}
  StandardKernel(GaussianKernel kernel) : gamma(kernel.gamma) {}
  StandardKernel(LaplacianKernel kernel) : kind(Kind::laplacian), gamma(kernel.gamma) {}

  [[nodiscard]] bool decays() const { return kind == Kind::gaussian || kind == Kind::laplacian; }

  Kind kind = Kind::gaussian;
  double gamma = 0;
  double offset = 0;
  int degree = 1;
};

}  // namespace lode::inline LODE_ISA
