// The small problem in a step of LOBPCG (Knyazev 2001): the best vectors within a basis.
//
// The basis is the present vectors, their corrections and the last step. It need not be orthogonal
// or of full rank: directions that it barely spans are dropped (Duersch and others 2018).
#pragma once

#include <lode/core/config.hpp>
#include <lode/linalg/detail/product.hpp>
#include <lode/linalg/matrix.hpp>

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// Unlike Eigen's product, this starts no threads.
inline Matrix<double> serial_product(const Matrix<double>& a, const Matrix<double>& b) {
  const auto rows = static_cast<std::size_t>(a.rows());
  const auto depth = static_cast<std::size_t>(a.cols());
  const std::size_t width = round_up(static_cast<std::size_t>(b.cols()), simd::lanes<double>);
  Matrix<double> padded = Matrix<double>::Zero(b.rows(), signed_size(width));
  padded.leftCols(b.cols()) = b;
  Matrix<double> product = Matrix<double>::Zero(a.rows(), signed_size(width));
  if (depth > 0) {
    multiply_blocks<double>({a.data(), depth}, {padded.data(), width}, {product.data(), width},
                            {rows, depth, width});
  }
  return product.leftCols(b.cols());
}

struct RitzStep {
  Eigen::VectorXd values;  ///< Ascending. Fewer than were asked for if the basis is too small.
  /// A row for each vector of the basis. The columns make the new vectors, and then the new step.
  Matrix<double> coefficients;
  double magnification = 1;  ///< Of errors in the basis, at most.
};

/// From the products of the basis with itself and with its image. Its first `count` vectors are the
/// present ones.
inline RitzStep ritz_step(const Matrix<double>& gram, const Matrix<double>& image,
                          Eigen::Index count) {
  using Solver = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>;
  std::vector<Eigen::Index> used;
  for (Eigen::Index i = 0; i < gram.rows(); ++i) {
    if (gram(i, i) > 1e-280) used.push_back(i);
  }
  const auto at = [&](Eigen::Index i) { return used[static_cast<std::size_t>(i)]; };
  const Eigen::VectorXd scales = gram.diagonal().cwiseMax(1e-280).cwiseSqrt().cwiseInverse();
  Eigen::MatrixXd cosines(used.size(), used.size());
  for (Eigen::Index i = 0; i < cosines.rows(); ++i) {
    for (Eigen::Index j = 0; j < cosines.cols(); ++j) {
      cosines(i, j) = gram(at(i), at(j)) * scales[at(i)] * scales[at(j)];
    }
  }
  const Solver span(cosines);
  const Eigen::Index rank = (span.eigenvalues().array() > 1e-9).count();
  Matrix<double> orthonormal = Matrix<double>::Zero(gram.rows(), rank);
  for (Eigen::Index i = 0; i < cosines.rows(); ++i) {
    for (Eigen::Index j = 0, k = cosines.rows() - rank; j < rank; ++j, ++k) {
      orthonormal(at(i), j) =
          scales[at(i)] * span.eigenvectors()(i, k) / std::sqrt(span.eigenvalues()[k]);
    }
  }
  const Matrix<double> reduced =
      serial_product(orthonormal.transpose(), serial_product(image, orthonormal));
  const Solver solver(Eigen::MatrixXd((reduced + reduced.transpose()) / 2));
  const Matrix<double> vectors = serial_product(orthonormal, solver.eigenvectors());

  const Eigen::Index kept = std::min(count, rank);
  RitzStep step{solver.eigenvalues().head(kept), Matrix<double>::Zero(gram.rows(), 2 * count)};
  step.magnification = 1 / std::sqrt(span.eigenvalues()[cosines.rows() - rank]);
  step.coefficients.leftCols(kept) = vectors.leftCols(kept);
  // The step is the part of the present vectors that the new ones leave out.
  const Matrix<double> rest = vectors.rightCols(rank - kept);
  step.coefficients.rightCols(count) =
      serial_product(rest, serial_product(rest.transpose(), gram.leftCols(count)));
  return step;
}

}  // namespace lode::inline LODE_ISA::detail
