// The sparse matrices that lode takes. Naming them does not include Eigen.
#pragma once

#include <lode/core/config.hpp>

#include <concepts>

namespace lode::inline LODE_ISA {

/// An `Eigen::SparseMatrix` in either storage order, or a map of one.
template <class T>
concept SparseMatrix = requires(const T matrix, typename T::InnerIterator entry) {
  matrix.outerIndexPtr();
  { entry.value() } -> std::convertible_to<double>;
};

}  // namespace lode::inline LODE_ISA
