// Seeded point clouds, and brute-force distances and k-means to compare with.
#pragma once

#include <lode/core/random.hpp>
#include <lode/linalg/matrix.hpp>
#include <lode/linalg/metric.hpp>

#include <cmath>
#include <limits>
#include <vector>

namespace test {

/// Unit Gaussians around `groups` means, which are `spread` apart. Row i is in group i % groups.
template <class Scalar>
lode::Matrix<Scalar> blobs(int rows, int columns, int groups, double spread, lode::Seed seed) {
  lode::Random random(seed);
  lode::Matrix<double> means(groups, columns);
  for (double& value : means.reshaped()) value = spread * random.normal();
  lode::Matrix<Scalar> points(rows, columns);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) {
      points(i, j) = static_cast<Scalar>(means(i % groups, j) + random.normal());
    }
  }
  return points;
}

template <class Scalar>
long double squared_gap(const lode::Matrix<Scalar>& a, Eigen::Index i,
                        const lode::Matrix<Scalar>& b, Eigen::Index k) {
  long double total = 0;
  for (Eigen::Index j = 0; j < a.cols(); ++j) {
    const long double difference =
        static_cast<long double>(a(i, j)) - static_cast<long double>(b(k, j));
    total += difference * difference;
  }
  return total;
}

/// Between each row of `a` and each of `b`.
inline lode::Matrix<double> distances(const lode::Matrix<double>& a, const lode::Matrix<double>& b,
                                      lode::Metric metric = lode::Metric::euclidean) {
  lode::Matrix<double> all(a.rows(), b.rows());
  for (Eigen::Index i = 0; i < a.rows(); ++i) {
    for (Eigen::Index j = 0; j < b.rows(); ++j) {
      all(i, j) = static_cast<double>(std::sqrt(squared_gap(a, i, b, j)));
      if (metric == lode::Metric::manhattan) all(i, j) = (a.row(i) - b.row(j)).cwiseAbs().sum();
      if (metric == lode::Metric::cosine) {
        all(i, j) = std::max(1 - a.row(i).dot(b.row(j)) / a.row(i).norm() / b.row(j).norm(), 0.0);
      }
    }
  }
  return all;
}

inline double largest_difference(const lode::Matrix<double>& a, const lode::Matrix<double>& b) {
  return (a - b).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}

/// The labels of `blobs`.
inline std::vector<int> blob_labels(int rows, int groups) {
  std::vector<int> labels(static_cast<std::size_t>(rows));
  for (int i = 0; i < rows; ++i) labels.begin()[i] = i % groups;
  return labels;
}

struct Assignment {
  std::vector<int> labels;
  double inertia = 0;
};

template <class Scalar>
Assignment assign(const lode::Matrix<Scalar>& points, const lode::Matrix<Scalar>& centers) {
  Assignment result;
  for (Eigen::Index i = 0; i < points.rows(); ++i) {
    long double least = std::numeric_limits<long double>::max();
    int& label = result.labels.emplace_back();
    for (int c = 0; c < centers.rows(); ++c) {
      const long double distance = squared_gap(points, i, centers, c);
      if (distance < least) label = c;
      least = std::min(least, distance);
    }
    result.inertia += static_cast<double>(least);
  }
  return result;
}

}  // namespace test
