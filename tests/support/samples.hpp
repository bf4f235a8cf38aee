// Seeded data for supervised learning.
#pragma once

#include <lode/core/random.hpp>
#include <lode/linalg/samples.hpp>

#include <cmath>
#include <vector>

namespace test {

using Matrix = lode::Matrix<double>;

/// Gaussian entries, of which about `density` are not 0.
inline Matrix normal_rows(Eigen::Index rows, Eigen::Index columns, lode::Seed seed,
                          double density = 1) {
  lode::Random random(seed);
  Matrix all(rows, columns);
  for (double& value : all.reshaped()) value = random.uniform() < density ? random.normal() : 0;
  return all;
}

inline lode::SparseRows<double> sparse(const Matrix& rows) { return rows.sparseView(); }

/// Classes and values that depend on the first columns, with noise.
struct Problem {
  Problem(Eigen::Index count, Eigen::Index columns, int classes, lode::Seed seed,
          double density = 1)
      : rows(normal_rows(count, columns, seed, density)), values(count), weights(count) {
    lode::Random random(seed, 1);
    for (Eigen::Index i = 0; i < count; ++i) {
      values[i] = rows(i, 0) + std::sin(2 * rows(i, columns - 1)) + 0.3 * random.normal();
      labels.push_back(static_cast<int>(
          i < classes ? i : std::lround((classes - 1) / (1 + std::exp(-values[i])))));
      weights[i] = static_cast<double>(i < classes ? 1 : random.below(4));
    }
  }

  /// Each row as many times as its weight.
  [[nodiscard]] std::vector<std::uint32_t> repeats() const {
    std::vector<std::uint32_t> all;
    for (std::uint32_t i = 0; i < weights.size(); ++i) {
      all.insert(all.end(), static_cast<std::size_t>(weights[i]), i);
    }
    return all;
  }

  Matrix rows;
  Eigen::VectorXd values;
  Eigen::VectorXd weights;
  std::vector<int> labels;
};

inline double gap(const Matrix& a, const Matrix& b) {
  return a.rows() == b.rows() && a.cols() == b.cols()
             ? (a - b).cwiseAbs().maxCoeff<Eigen::PropagateNaN>()
             : 1e300;
}

inline const Matrix exclusive_or{{0, 0}, {0, 1}, {1, 0}, {1, 1}};

}  // namespace test
