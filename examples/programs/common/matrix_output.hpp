// A matrix of results, as CSV or as a NumPy file.
#pragma once

#include <lode/linalg/matrix.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace programs {

struct MatrixLabels {
  std::string corner = "row";
  std::span<const std::string> rows = {};  ///< Empty: numbers from 1.
  std::vector<std::string> columns = {};
  std::span<const std::size_t> dropped_rows = {};  ///< Each is put back, empty or NaN.
};

/// "topic 1", "topic 2" and so on.
std::vector<std::string> numbered(const std::string& word, Eigen::Index count, int first = 1);

/// A path that ends in .npy gets the numbers alone.
void write_matrix_rows(const std::string& path, const lode::Matrix<double>& table,
                       const MatrixLabels& labels);

}  // namespace programs
