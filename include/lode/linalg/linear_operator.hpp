// What the iterative solvers need of a square matrix: its size, and its product with a vector.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/magnitude.hpp>
#include <lode/core/parallel.hpp>
#include <lode/linalg/matrix.hpp>
#include <lode/linalg/sparse_matrix.hpp>

#include <concepts>
#include <cstddef>
#include <span>
#include <utility>

namespace lode::inline LODE_ISA {

/// `apply(x, y)` sets every entry of y to that of A x. The two never overlap.
template <class T>
concept LinearOperator = requires(const T a, std::span<const double> x, std::span<double> y) {
  { a.size() } -> std::convertible_to<std::size_t>;
  a.apply(x, y);
};

template <std::invocable<std::span<const double>, std::span<double>> Apply>
class FunctionOperator {
 public:
  FunctionOperator(std::size_t size, Apply apply) : size_(size), apply_(std::move(apply)) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  void apply(std::span<const double> x, std::span<double> y) const { apply_(x, y); }

 private:
  std::size_t size_;
  Apply apply_;
};

template <std::invocable<std::span<const double>, std::span<double>> Apply>
FunctionOperator<Apply> as_operator(Integer size, Apply apply) {
  return {detail::checked("size", size, 0, detail::largest_total), std::move(apply)};
}

/// An Eigen matrix, dense or sparse, of float or double.
template <class T>
concept EigenMatrix = Real<typename T::Scalar> && (DenseMatrix<T> || SparseMatrix<T>);

/// A `LinearOperator`, or a matrix that is checked for symmetry and then used as one.
template <class T>
concept SymmetricOperator = LinearOperator<T> || EigenMatrix<T>;

namespace detail {

inline Eigen::Map<Eigen::VectorXd> as_vector(std::span<double> values) {
  return {values.data(), std::ssize(values)};
}

inline Eigen::Map<const Eigen::VectorXd> as_vector(std::span<const double> values) {
  return {values.data(), std::ssize(values)};
}

/// A power of two that brings the largest magnitude near 1, so that squares stay in range.
inline double scale_to_one(std::span<const double> values) {
  const double largest = largest_magnitude(values);
  if (!is_finite(largest)) fail("the operator gave ", largest, "; expected finite numbers");
  return largest == 0 ? 1 : std::ldexp(1.0, -std::max(std::ilogb(largest), -1000));
}

template <class Plain, class Visit>
void for_each_in_line(const Plain& matrix, Eigen::Index line, Visit visit) {
  if constexpr (SparseMatrix<Plain>) {
    for (typename Plain::InnerIterator entry(matrix, line); entry; ++entry) {
      visit(entry.index(), double{entry.value()});
    }
  } else {
    for (Eigen::Index i = 0; i < matrix.innerSize(); ++i) {
      visit(i, double{Plain::IsRowMajor ? matrix(line, i) : matrix(i, line)});
    }
  }
}

/// Entries may differ from their mirrors by the rounding of a product such as B' B.
template <class Plain>
void require_symmetric(const Plain& matrix) {
  if (matrix.rows() != matrix.cols()) {
    fail("the matrix is ", matrix.rows(), " x ", matrix.cols(), "; expected a square one");
  }
  double largest = 0;
  double worst = 0;
  std::pair<Eigen::Index, Eigen::Index> where;
  for (Eigen::Index i = 0; i < matrix.outerSize(); ++i) {
    for_each_in_line(matrix, i, [&](Eigen::Index j, double value) {
      if (!is_finite(value)) fail("the matrix holds ", value, "; expected finite numbers");
      const double gap =
          std::abs(value - (Plain::IsRowMajor ? matrix.coeff(j, i) : matrix.coeff(i, j)));
      largest = std::max(largest, std::abs(value));
      if (gap > worst) where = {i, j};
      worst = std::max(worst, gap);
    });
  }
  if (worst > 256 * std::numeric_limits<typename Plain::Scalar>::epsilon() * largest) {
    fail("entries (", where.first, ", ", where.second, ") and (", where.second, ", ", where.first,
         ") differ by ", worst, "; expected a symmetric matrix");
  }
}

template <class Plain>
double line_product(const Plain& matrix, Eigen::Index line, std::span<const double> x) {
  if constexpr (SparseMatrix<Plain>) {
    double sum = 0;
    for_each_in_line(matrix, line,
                     [&](Eigen::Index i, double value) { sum += value * x.begin()[i]; });
    return sum;
  } else {
    return as_vector(x).dot(Eigen::Map<const Eigen::VectorX<typename Plain::Scalar>>(
                                matrix.data() + line * matrix.outerStride(), matrix.innerSize())
                                .template cast<double>());
  }
}

/// Calls `solve(operator)`.
template <SymmetricOperator Given, class Solve>
auto with_operator(const Given& given, Integer threads, const Solve& solve) {
  if constexpr (LinearOperator<Given>) {
    return solve(given);
  } else {
    const auto& matrix = given.eval();
    require_symmetric(matrix);
    const auto size = static_cast<std::size_t>(matrix.rows());
    std::size_t entries = size * size;
    if constexpr (SparseMatrix<Given>) entries = static_cast<std::size_t>(matrix.nonZeros());
    const Blocks blocks{size, 1 + size / (1 + (entries >> 15U))};
    const std::size_t team = choose_threads(threads, blocks.count());
    return solve(as_operator(size, [&](std::span<const double> x, std::span<double> y) {
      parallel_for(blocks.count(), team, [&](std::size_t block, std::size_t /*worker*/) {
        for (std::size_t i = blocks[block].first; i < blocks[block].end(); ++i) {
          y[i] = line_product(matrix, signed_size(i), x);
        }
      });
    }));
  }
}

}  // namespace detail

}  // namespace lode::inline LODE_ISA
