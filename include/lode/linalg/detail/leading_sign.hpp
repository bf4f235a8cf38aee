// The rule that fixes the sign of an eigenvector or a component.
#pragma once

#include <lode/core/config.hpp>
#include <lode/linalg/matrix.hpp>

#include <cmath>

namespace lode::inline LODE_ISA::detail {

/// The sign of the largest entry. Of entries within `margin` of it, the first counts.
template <DenseMatrix Vector>
Vector::Scalar leading_sign(const Vector& vector, double margin = 1e-6) {
  const double nearly_largest = (1 - margin) * vector.cwiseAbs().maxCoeff();
  Eigen::Index place = 0;
  while (std::abs(vector[place]) < nearly_largest) ++place;
  return vector[place] < 0 ? -1 : 1;
}

}  // namespace lode::inline LODE_ISA::detail
