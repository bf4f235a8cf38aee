// Sparse matrices of any shape in the Matrix Market coordinate format.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/io/detail/matrix_market_entries.hpp>
#include <lode/linalg/samples.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <istream>
#include <limits>
#include <vector>

namespace lode::inline LODE_ISA {

/// A symmetric file gives both triangles. Entries that are given twice add up.
template <Real Scalar = double>
SparseRows<Scalar> read_sparse_matrix(std::istream& in) {
  detail::MatrixMarketEntries file(in);
  if (std::max(file.rows, file.columns) > 1 << 28) {
    file.words.refuse("the matrix is ", file.rows, " x ", file.columns,
                      "; expected at most 2^28 each way");
  }
  std::vector<Eigen::Triplet<Scalar>> entries;
  file.for_each([&](std::int64_t row, std::int64_t column, double given) {
    const auto value = file.words.narrowed<Scalar>(given);
    entries.emplace_back(static_cast<int>(row), static_cast<int>(column), value);
    if (file.symmetric && row != column) {
      entries.emplace_back(static_cast<int>(column), static_cast<int>(row), value);
    }
  });
  detail::checked("the number of entries", std::ssize(entries), 0);
  detail::require_memory("the matrix", 16 * static_cast<double>(file.rows + file.columns));
  SparseRows<Scalar> matrix(file.rows, file.columns);
  matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

template <Real Scalar = double>
SparseRows<Scalar> read_sparse_matrix(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& in) { return read_sparse_matrix<Scalar>(in); });
}

}  // namespace lode::inline LODE_ISA
