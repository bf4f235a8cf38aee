// The largest eigenpairs of a symmetric operator that multiplies several vectors for the price of
// one pass over its data: block Lanczos with full reorthogonalisation and thick restarts (Golub and
// Underwood 1977; Zhou and Saad 2008).
//
// A block of b vectors sees at most b copies of an eigenvalue, so a run that finds so many is
// repeated with a block as wide as the answer.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/core/random.hpp>
#include <lode/linalg/detail/orthonormal.hpp>

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

struct BlockProblem {
  std::size_t size = 0;
  std::size_t count = 0;
  std::function<Padded<double>(const Padded<double>&)> multiply = {};
  double work = 0;  ///< About the operations of a product with one vector.
  Seed seed = 0;
  Integer threads = 0;
};

struct LeadingPairs {
  std::vector<double> values = {};  ///< Descending.
  Padded<double> vectors = {};      ///< A column for each.
};

/// Reads the upper triangle of the leading `size` rows.
inline LeadingPairs dense_pairs(const Padded<double>& matrix, std::size_t size, std::size_t count) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(Eigen::MatrixXd(
      matrix.matrix().topLeftCorner(signed_size(size), signed_size(size)).transpose()));
  LeadingPairs pairs{std::vector<double>(count), {size, count}};
  for (std::size_t j = 0; j < count; ++j) {
    const Eigen::Index place = signed_size(size - 1 - j);
    pairs.values[j] = solver.eigenvalues()[place];
    pairs.vectors.matrix().col(signed_size(j)) = solver.eigenvectors().col(place);
  }
  return pairs;
}

class BlockLanczos {
 public:
  static constexpr std::size_t usual_width = 8;

  static std::size_t capacity_for(std::size_t count, std::size_t width) {
    return round_up(2 * count + 5 * width, width);
  }
  /// Whether the basis would be so much of the space that a dense solver is better.
  static bool is_small(std::size_t size, std::size_t count, std::size_t width = usual_width) {
    return 2 * size <= 3 * capacity_for(count, width);
  }

  BlockLanczos(const BlockProblem& problem, std::size_t width)
      : problem_(&problem),
        random_(problem.seed),
        basis_(problem.size, capacity_for(problem.count, width)),
        projected_(basis_.columns(), basis_.columns()),
        block_(problem.size, width) {
    for (std::size_t j = 0; j < width; ++j) randomise_column(block_, j, random_);
    // One product first gives any dominant direction a vector of its own, and keeps its rounding
    // errors out of the others.
    block_ = problem.multiply(block_);
    orthonormalise(block_, random_, problem.threads);
  }

  LeadingPairs run(IterationMonitor& monitor) {
    const std::size_t count = problem_->count;
    const std::size_t width = block_.columns();
    const std::size_t kept = count + (basis_.columns() - count) / 4;
    for (double residual = 1;;) {
      const Padded<double> rest = extend();
      const bool full = active_ + width > basis_.columns();
      const double step_work =
          (problem_->work + 4.0 * static_cast<double>(problem_->size * active_)) *
          static_cast<double>(width);
      const bool cheap = step_work > 30 * std::pow(static_cast<double>(active_), 3);
      const bool ending = !monitor.running() || monitor.on_last_iteration();
      LeadingPairs ritz;
      if (active_ >= count && (cheap || full || ending)) {
        ritz = dense_pairs(projected_, active_, full ? kept : count);
        residual = worst_residual(ritz, rest);
      }
      if (monitor.running()) monitor.record(residual, !ritz.values.empty());
      if (!monitor.running() && !ritz.values.empty()) {
        ritz.values.resize(count);
        const Padded<double> wanted(ritz.vectors.matrix().leftCols(signed_size(count)));
        return {ritz.values, times(basis_, wanted, problem_->threads)};
      }
      for (bool exact = orthonormalise_once(block_, rest, false, random_, problem_->threads),
                twice = false;
           !exact || !twice; twice = true) {
        project_out();
        exact = orthonormalise_once(block_, gram_of(block_, problem_->threads), true, random_,
                                    problem_->threads);
      }
      if (full) restart(ritz);
    }
  }

 private:
  /// Takes from the block its parts along the basis, and returns them.
  Padded<double> project_out() {
    Padded<double> parts;
    ThinProduct<double>({std::as_const(basis_).strided().transposed(), active_}, block_)
        .into(parts, problem_->threads);
    block_.matrix() -= times(basis_, parts, problem_->threads).matrix();
    return parts;
  }

  /// Moves the block into the basis and multiplies it. Returns the Gram matrix of what is new.
  Padded<double> extend() {
    const Eigen::Index width = signed_size(block_.columns());
    const Eigen::Index first = signed_size(std::exchange(active_, active_ + block_.columns()));
    basis_.matrix().middleCols(first, width) = block_.matrix();
    block_ = problem_->multiply(block_);
    const Padded<double> parts = project_out();
    projected_.matrix().block(0, first, first + width, width) = parts.matrix();
    return gram_of(block_, problem_->threads);
  }

  /// Each is relative to its own eigenvalue, down to the rounding of the largest.
  [[nodiscard]] double worst_residual(const LeadingPairs& ritz, const Padded<double>& rest) const {
    const std::size_t first = active_ - rest.rows();
    const double noise = 1e-14 * std::abs(ritz.values[0]);
    double worst = 0;
    for (std::size_t j = 0; j < problem_->count; ++j) {
      double square = 0;
      for (std::size_t a = 0; a < rest.rows(); ++a) {
        for (std::size_t b = 0; b < rest.rows(); ++b) {
          square += ritz.vectors[first + a][j] * rest[a][b] * ritz.vectors[first + b][j];
        }
      }
      const double length = std::sqrt(std::max(square, 0.0));
      if (length > noise) {
        worst = std::max(worst, length / std::max(std::abs(ritz.values[j]), length));
      }
    }
    return worst;
  }

  void restart(const LeadingPairs& ritz) {
    active_ = ritz.values.size();
    const Padded<double> rotated = times(basis_, ritz.vectors, problem_->threads);
    basis_.matrix().middleCols(0, signed_size(active_)) = rotated.matrix();
    projected_.matrix().setZero();
    for (std::size_t j = 0; j < active_; ++j) projected_[j][j] = ritz.values[j];
  }

  const BlockProblem* problem_;
  Random random_;
  Padded<double> basis_;
  Padded<double> projected_;  ///< The upper triangle of the operator in the basis.
  Padded<double> block_;
  std::size_t active_ = 0;
};

inline bool may_lack_copies(const std::vector<double>& values, std::size_t width) {
  const double margin = 1e-12 * std::abs(values.front());
  for (std::size_t first = 0; first + width < values.size(); ++first) {
    const double lower = values[first] - 1e-4 * std::abs(values[first]) - margin;
    if (values[first + width - 1] >= lower && values.back() < lower) return true;
  }
  return false;
}

/// `options` has the fields that an `IterationMonitor` reads.
template <class Options>
std::pair<LeadingPairs, Convergence> leading_pairs(const BlockProblem& problem,
                                                   const Options& options) {
  for (std::size_t width = BlockLanczos::usual_width;; width = problem.count) {
    IterationMonitor monitor(options);
    if (BlockLanczos::is_small(problem.size, problem.count, width)) {
      Padded<double> whole(problem.size, problem.size);
      const Blocks blocks{problem.size, 32};
      for (std::size_t block = 0; block < blocks.count(); ++block) {
        const auto [first, size] = blocks[block];
        Padded<double> units(problem.size, size);
        for (std::size_t j = 0; j < size; ++j) units[first + j][j] = 1;
        const Padded<double> part = problem.multiply(units);
        whole.matrix().middleCols(signed_size(first), signed_size(size)) = part.matrix();
      }
      return {dense_pairs(whole, problem.size, problem.count), monitor.solved_at_once()};
    }
    LeadingPairs pairs = BlockLanczos(problem, width).run(monitor);
    if (!monitor.convergence().converged || !may_lack_copies(pairs.values, width)) {
      return {std::move(pairs), monitor.convergence()};
    }
  }
}

}  // namespace lode::inline LODE_ISA::detail
