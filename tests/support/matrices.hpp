// Seeded matrices and tensors, and plain versions of what is done with them.
#pragma once

#include <lode/core/random.hpp>
#include <lode/linalg/samples.hpp>

#include <cmath>
#include <limits>

namespace test {

using Table = lode::Matrix<double>;

inline constexpr double absent = std::numeric_limits<double>::quiet_NaN();

template <class Draw>
Table drawn(Eigen::Index rows, Eigen::Index columns, Draw draw) {
  Table values(rows, columns);
  for (Eigen::Index i = 0; i < values.size(); ++i) values.data()[i] = draw();
  return values;
}

inline Table normal_table(Eigen::Index rows, Eigen::Index columns, lode::Random& random) {
  return drawn(rows, columns, [&] { return random.normal(); });
}

/// Exponential entries, of which only a share are not 0.
inline Table positive_table(Eigen::Index rows, Eigen::Index columns, lode::Random& random,
                            double share = 1) {
  return drawn(rows, columns,
               [&] { return random.uniform() < share ? -std::log1p(-random.uniform()) : 0; });
}

inline Table product(const Table& a, const Table& b) {
  Table c = Table::Zero(a.rows(), b.cols());
  for (Eigen::Index i = 0; i < a.rows(); ++i) {
    for (Eigen::Index l = 0; l < a.cols(); ++l) c.row(i) += a(i, l) * b.row(l);
  }
  return c;
}

/// The largest difference, or infinity if the shapes differ or there is a NaN.
inline double farthest(const Table& a, const Table& b) {
  if (a.rows() != b.rows() || a.cols() != b.cols() || (a - b).hasNaN()) return INFINITY;
  return (a - b).cwiseAbs().maxCoeff();
}

inline double off_orthonormal(const Table& columns) {
  return farthest(product(columns.transpose(), columns),
                  Table::Identity(columns.cols(), columns.cols()));
}

/// For the worst matched row of `wanted`, its cosine with the nearest row of `found`.
inline double worst_match(const Table& found, const Table& wanted) {
  const Table cosines =
      product(wanted.rowwise().normalized(), found.rowwise().normalized().transpose());
  return cosines.cwiseAbs().rowwise().maxCoeff().minCoeff();
}

inline lode::SparseRows<double> sparse_of(const Table& values) { return values.sparseView(); }

}  // namespace test
