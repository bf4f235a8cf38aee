// The largest or smallest eigenvalues of a symmetric operator, with their vectors.
//
// One Lanczos run sees a repeated eigenvalue once. Further runs, from random vectors orthogonal to
// those found, therefore look for a missed copy until there is none. A product costs O(n b) more,
// for a basis of b vectors.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/core/error.hpp>
#include <lode/linalg/detail/lanczos.hpp>
#include <lode/linalg/detail/leading_sign.hpp>
#include <lode/linalg/linear_operator.hpp>
#include <lode/linalg/vector.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

enum class Spectrum : std::uint8_t { largest, smallest };

struct EigenOptions {
  Integer count = 1;
  Spectrum end = Spectrum::largest;  ///< By value, not by magnitude.
  Numbers start = {};                ///< Empty: random.
  Integer basis_size = 0;            ///< 0: twice the count, plus 20.
  Integer max_iterations = 100'000;  ///< Products with the operator.
  double tolerance = 1e-10;          ///< On |A v - lambda v|, relative to the norm of A.
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

struct Eigenpairs {
  std::vector<double> values = {};  ///< From the chosen end inwards.
  Eigen::MatrixXd vectors = {};     ///< Orthonormal columns. The largest entry of each is positive.
  Convergence convergence = {};
};

namespace detail {

template <LinearOperator Operator>
class EigenSearch {
 public:
  EigenSearch(const Operator& matrix, const EigenOptions& options)
      : size_(matrix.size()),
        count_(checked("count", options.count, 1, Integer(size_))),
        sign_(options.end == Spectrum::largest ? 1 : -1),
        tolerance_(std::max(options.tolerance, 1e-15)),
        monitor_(options),
        lanczos_(matrix, sign_, basis_size(options), count_ > 1 ? count_ : 0, options.seed,
                 options.threads) {
    if (!options.start.empty()) {
      require_values("start", options.start, size_);
      if (largest_magnitude<double>(options.start) == 0) fail("start is all zeros");
    }
    values_ = lanczos_.search(0, count_, options.start, [&](const auto& values, double residual) {
      residual_ = residual;
      const bool found = !values.empty() && residual <= tolerance_;
      return record(found, found && !may_lack_a_copy(values));
    });
    while (monitor_.running() && may_lack_a_copy(values_) && add_missed_copy()) {
    }
  }

  Eigenpairs result() {
    Eigenpairs pairs{values_, Eigen::MatrixXd(size_, count_), monitor_.convergence()};
    for (std::size_t j = 0; j < count_; ++j) {
      const auto vector = as_vector(lanczos_.column(j));
      pairs.vectors.col(signed_size(j)) = leading_sign(vector) * vector;
      pairs.values[j] *= sign_;
      if (!is_finite(pairs.values[j]))
        fail("an eigenvalue is too large for double; expected smaller entries");
    }
    return pairs;
  }

 private:
  [[nodiscard]] std::size_t basis_size(const EigenOptions& options) const {
    return std::min(size_, options.basis_size == 0
                               ? 2 * count_ + 20
                               : checked("basis_size", options.basis_size, Integer(count_ + 2)));
  }

  [[nodiscard]] double margin() const { return (tolerance_ + 1e-14) * lanczos_.norm(); }

  /// Another copy of the last value would change nothing.
  [[nodiscard]] bool may_lack_a_copy(const std::vector<double>& values) const {
    return count_ < size_ && values.front() > values.back() + margin();
  }

  /// Whether this run is over.
  bool record(bool found, bool all_found) {
    if (monitor_.running()) monitor_.record(residual_, all_found);
    return found || !monitor_.running();
  }

  bool add_missed_copy() {
    const double cut = values_.back() + margin();
    const double sought = *std::ranges::find_if(values_.rbegin(), values_.rend(),
                                                [&](double value) { return value > cut; });
    // A Ritz pair this good hides a copy only if the random start all but missed it.
    constexpr double chance_of_missing = 1e-5;
    const double next = lanczos_.search(count_, 1, {}, [&](const auto& values, double residual) {
      if (values.empty()) return record(false, false);
      const bool beyond = values[0] <= cut;
      const double clearance = beyond ? chance_of_missing * (sought - values[0]) : 0;
      const bool found = residual <= std::max(tolerance_, clearance / lanczos_.norm());
      return record(found, found && beyond);
    })[0];
    if (next <= cut) return false;
    std::size_t place = count_ - 1;
    for (; place > 0 && values_[place - 1] < next; --place) {
      values_[place] = values_[place - 1];
      std::ranges::copy(lanczos_.column(place - 1), lanczos_.column(place).begin());
    }
    values_[place] = next;
    std::ranges::copy(lanczos_.column(count_), lanczos_.column(place).begin());
    if (!may_lack_a_copy(values_)) record(true, true);
    return true;
  }

  std::size_t size_;
  std::size_t count_;
  double sign_;
  double tolerance_;
  IterationMonitor monitor_;
  Lanczos<Operator> lanczos_;
  std::vector<double> values_;
  double residual_ = 1;
};

}  // namespace detail

template <SymmetricOperator Operator>
Eigenpairs symmetric_eigen(const Operator& matrix, const EigenOptions& options = {}) {
  return detail::with_operator(matrix, options.threads, [&](const auto& product) {
    return detail::EigenSearch(product, options).result();
  });
}

}  // namespace lode::inline LODE_ISA
