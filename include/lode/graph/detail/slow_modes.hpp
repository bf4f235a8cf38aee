// The slowest modes of the random walk on an undirected graph: the least solutions of
// L v = lambda D v other than those that are constant on each piece.
//
// On points of a manifold these lambdas crowd near 0, where Lanczos needs thousands of products.
// LOBPCG, with an approximate Cholesky factor of L as its preconditioner, needs a few dozen steps.
// Its vectors lie in SIMD lanes, and as a block they find repeated eigenvalues too.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/core/random.hpp>
#include <lode/graph/components.hpp>
#include <lode/graph/detail/adjacency.hpp>
#include <lode/graph/detail/approximate_cholesky.hpp>
#include <lode/graph/detail/sparsifier.hpp>
#include <lode/linalg/detail/moments.hpp>
#include <lode/linalg/detail/ritz.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

struct Modes {
  Eigen::VectorXd values = {};  ///< Ascending, from 0 to 2.
  Matrix<double> vectors = {};  ///< Columns with v' D v = 1.
  Convergence convergence = {};
};

/// A node with no edge gets 1, as if it had a loop.
inline std::vector<double> walk_degrees(const Adjacency& rows) {
  std::vector<double> degrees(rows.nodes());
  for (std::size_t node = 0; node < degrees.size(); ++node) {
    degrees[node] = rows.strength(node);
    if (degrees[node] == 0) degrees[node] = 1;
  }
  return degrees;
}

inline std::vector<double> piece_volumes(const Partition& pieces, std::span<const double> degrees) {
  std::vector<double> volumes(pieces.count());
  for (std::size_t node = 0; node < degrees.size(); ++node) {
    volumes.begin()[pieces.labels[node]] += degrees[node];
  }
  return volumes;
}

class SlowModes {
 public:
  /// Only the first `pieces_used` pieces move. They have at least `count` nodes more than that.
  template <class Options>
  static Modes of(const Adjacency& rows, const Partition& pieces, std::size_t pieces_used,
                  std::size_t count, const Options& options) {
    IterationMonitor monitor(options);
    checked("max_iterations", options.max_iterations, 1);
    if (count == 0) return {{}, Matrix<double>(rows.nodes(), 0), monitor.solved_at_once()};
    return SlowModes(rows, pieces, pieces_used, count, options.seed, options.threads).run(monitor);
  }

 private:
  using Batch = simd::Batch<double>;
  static constexpr std::size_t lanes = Batch::size;
  static constexpr std::size_t slab_rows = 64;

  SlowModes(const Adjacency& rows, const Partition& pieces, std::size_t pieces_used,
            std::size_t count, Seed seed, Integer threads)
      : rows_(&rows),
        pieces_(&pieces),
        pieces_used_(pieces_used),
        size_(rows.nodes()),
        count_(count),
        width_(round_up(count + 3 + count / 4, lanes)),
        threads_(threads),
        random_(seed),
        degrees_(walk_degrees(rows)),
        volumes_(piece_volumes(pieces, degrees_)) {
    require_memory("the eigenvectors",
                   8 * static_cast<double>(width_) * static_cast<double>(7 * size_ + 100 * width_));
    basis_.assign(size_ * stride(), 0);
    corrections_.resize(width_ / lanes * (size_ + 1));
  }

  Modes run(IterationMonitor monitor) {
    Eigen::VectorXd values;
    for (std::size_t found = 0; monitor.running() || found < count_;) {
      if (found > 0 && !factor_) factor_.emplace(factor());
      randomise_from(found);
      correct();
      if (found > 0 && values[0] < 1e-3 * values[values.size() - 1]) remove_present_vectors();
      if (drift_ > 1e6) renew_images();
      RitzStep step = project();
      drift_ *= step.magnification;
      values = std::move(step.values);
      found = static_cast<std::size_t>(values.size());
      const Eigen::VectorXd squares = advance(values, step.coefficients);
      if (found < count_) {
        if (++shortfalls_ > 5) {
          fail("the weights are too unequal to find ", count_, " eigenvectors");
        }
        continue;
      }
      // Over the root of lambda, a residual estimates the error of the vector.
      const double scale = std::max(values[signed_size(count_ - 1)], 1e-8);
      monitor.record(std::sqrt(squares.head(signed_size(count_)).maxCoeff() / scale));
    }
    return {values.head(signed_size(count_)).cwiseMax(0).cwiseMin(2),
            as_matrix(basis_.data(), size_, stride()).leftCols(signed_size(count_)),
            monitor.convergence()};
  }

  /// The vectors, the step and the corrections, and then their images under D^-1 L.
  Strided<double> basis(std::size_t node) { return {&basis_[node * stride()], stride()}; }
  /// Long rows are padded, or they would share a few sets of the cache.
  [[nodiscard]] std::size_t stride() const { return 6 * width_ + (width_ > 16 ? lanes : 0); }
  Batch* corrections(std::size_t column) { return &corrections_[column / lanes * (size_ + 1)]; }
  Strided<double> correction_rows(std::size_t column) {
    return {reinterpret_cast<double*>(corrections(column)), lanes};
  }
  [[nodiscard]] std::size_t piece_of(std::size_t node) const {
    return static_cast<std::size_t>(pieces_->labels[node]);
  }

  void randomise_from(std::size_t first) {
    for (std::size_t column = first / lanes * lanes; column < width_; column += lanes) {
      for (std::size_t node = 0; node < size_; ++node) {
        const double scale = piece_of(node) < pieces_used_ ? 1 / std::sqrt(degrees_[node]) : 0;
        std::array<double, lanes> values{};
        if (first > column) values = simd::to_array(corrections(column)[node]);
        for (std::size_t j = std::max(first, column); j < column + lanes; ++j) {
          values[j - column] = scale * (random_.uniform() - 0.5);
        }
        corrections(column)[node] = simd::load(values.data());
      }
    }
  }

  /// Of L plus a trace of D, which makes it definite.
  [[nodiscard]] ApproximateCholesky factor() const {
    std::vector<double> leaks = degrees_;
    for (double& leak : leaks) leak *= 1e-13;
    const std::vector<std::uint8_t> none_fixed(size_);
    if (rows_->arcs() <= 40 * size_) return {*rows_, none_fixed, leaks};
    return {sparsified(*rows_, threads_), none_fixed, leaks};
  }

  /// Preconditions the corrections. Rounding lets in constants, which would grow and pass for
  /// modes, so they are taken from the whole basis.
  void correct() {
    const std::size_t batches = width_ / lanes;
    parallel_for(3 * batches, choose_threads(threads_, std::min(3 * batches, size_ / 512)),
                 [&](std::size_t task, std::size_t /*worker*/) {
                   if (task >= batches) {
                     remove_constants(basis(0).from(0, (task - batches) * lanes));
                     return;
                   }
                   if (factor_) factor_->solve_in_place(corrections(task * lanes));
                   purify(task * lanes);
                 });
  }

  /// What is left of a nearly constant correction may still be constant, by rounding. If so it is
  /// dropped, as in Kahan and Parlett's "twice is enough".
  void purify(std::size_t column) {
    const Strided<double> values = correction_rows(column);
    if (!xsimd::any(remove_constants(values))) return;
    const simd::Mask<double> lost = remove_constants(values);
    for (Batch& value : std::span(corrections(column), size_))
      value = simd::select(lost, Batch(0.0), value);
  }

  /// Returns the lanes that were mostly constant.
  simd::Mask<double> remove_constants(Strided<double> values) const {
    Buffer<Batch> means(volumes_.size(), Batch(0.0));
    for (std::size_t node = 0; node < size_;) {
      const std::size_t piece = piece_of(node);
      Batch total(0.0);
      for (; node < size_ && piece_of(node) == piece; ++node) {
        total = xsimd::fma(Batch(degrees_[node]), simd::load(values[node]), total);
      }
      means[piece] += total / Batch(volumes_[piece]);
    }
    Batch left(0.0);
    for (std::size_t node = 0; node < size_; ++node) {
      const Batch value = simd::load(values[node]) - means[piece_of(node)];
      value.store_aligned(values[node]);
      left = xsimd::fma(Batch(degrees_[node]) * value, value, left);
    }
    Batch removed(0.0);
    for (std::size_t piece = 0; piece < means.size(); ++piece) {
      removed = xsimd::fma(Batch(volumes_[piece]) * means[piece], means[piece], removed);
    }
    return removed > left;
  }

  /// The preconditioner magnifies a far slower mode until it drowns the others' corrections.
  void remove_present_vectors() {
    const Eigen::VectorXd overlaps = sum_over_blocks(
        size_, width_ * width_ / 8, width_ * width_, threads_, [&](IndexRange nodes, double* sums) {
          for (std::size_t j = 0; j < width_; j += lanes) {
            for (std::size_t node = nodes.first; node < nodes.end(); ++node) {
              const Batch own = Batch(degrees_[node]) * corrections(j)[node];
              for (std::size_t i = 0; i < width_; ++i) {
                double* const to = sums + i * width_ + j;
                xsimd::fma(Batch(basis(node).values[i]), own, simd::load(to)).store_unaligned(to);
              }
            }
          }
        });
    const Blocks slabs{size_, 16 * slab_rows};
    parallel_for(slabs.count(), choose_threads(threads_, slabs.count()),
                 [&](std::size_t slab, std::size_t /*worker*/) {
                   const auto [first, count] = slabs[slab];
                   for (std::size_t j = 0; j < width_; j += lanes) {
                     multiply_blocks<double>(basis(first), {overlaps.data() + j, width_},
                                             correction_rows(j).from(first, 0),
                                             {count, width_, lanes}, -1);
                   }
                 });
    for (std::size_t j = 0; j < width_; j += lanes) purify(j);
  }

  /// Sums differences, which keep their digits where lambda is tiny.
  [[nodiscard]] Batch image_at(std::size_t node, Strided<const double> values) const {
    Batch total(0.0);
    rows_->for_each_arc(node, [&, own = simd::load(values[node])](Node target, double weight) {
      total = xsimd::fma(Batch(weight), own - simd::load(values[target]), total);
    });
    return total * Batch(1 / degrees_[node]);
  }

  /// Images follow their vectors by the same sums, whose errors grow where the basis is nearly
  /// dependent, as it is near the end.
  void renew_images() {
    drift_ = 1;
    NodeBlocks(*rows_, threads_).for_each_node([&](Node node, std::size_t /*worker*/) {
      for (std::size_t j = 0; j < 2 * width_; j += lanes) {
        image_at(node, basis(0).from(0, j)).store_aligned(basis(node).values + 3 * width_ + j);
      }
    });
  }

  /// Both products are symmetric, so of a wide basis only their upper triangles are summed.
  void add_products(Strided<const double> weighted, Strided<const double> slab, std::size_t rows,
                    Strided<double> sums) const {
    const std::size_t all = 3 * width_;
    if (all <= panel_width<double>) {
      return multiply_blocks<double>(weighted, slab, sums, {all, rows, 2 * all}, 1);
    }
    const Blocks panels{all, panel_width<double>};
    for (std::size_t i = 0; i < 2 * panels.count(); ++i) {
      const IndexRange panel = panels[i / 2];
      const std::size_t column = i % 2 * all + panel.first;
      multiply_blocks<double>(weighted, slab.from(0, column), sums.from(0, column),
                              {panel.end(), rows, panel.size}, 1);
    }
  }

  /// Takes the corrections into the basis, and solves the small problem.
  RitzStep project() {
    const std::size_t all = 3 * width_;
    const Eigen::VectorXd sums = sum_over_blocks(
        size_, (all * all + rows_->arcs() / size_ * width_) / 8, 2 * all * all, threads_,
        [&](IndexRange nodes, double* products) {
          const std::size_t pitch = all + lanes;
          Buffer<double> weighted(slab_rows * pitch);
          for (std::size_t first = nodes.first; first < nodes.end(); first += slab_rows) {
            const std::size_t count = std::min(slab_rows, nodes.end() - first);
            for (std::size_t i = 0, node = first; i < count; ++i, ++node) {
              double* const row = basis(node).values;
              for (std::size_t j = 0; j < width_; j += lanes) {
                corrections(j)[node].store_aligned(row + 2 * width_ + j);
                image_at(node, correction_rows(j)).store_aligned(row + 5 * width_ + j);
              }
              for (std::size_t j = 0; j < all; j += lanes) {
                (Batch(degrees_[node]) * simd::load(row + j))
                    .store_aligned(&weighted[i * pitch + j]);
              }
            }
            add_products({weighted.data(), 1, pitch}, basis(first), count, {products, 2 * all});
          }
        });
    const MatrixView<double> both = as_matrix(sums.data(), all, 2 * all);
    return ritz_step(both.leftCols(both.rows()).selfadjointView<Eigen::Upper>(),
                     both.rightCols(both.rows()).selfadjointView<Eigen::Upper>(),
                     signed_size(width_));
  }

  /// Moves to the new vectors, leaves their residuals as corrections, and returns their squares.
  Eigen::VectorXd advance(const Eigen::VectorXd& values, const Matrix<double>& coefficients) {
    const std::size_t all = 3 * width_;
    std::vector<double> lambdas(width_);
    std::ranges::copy(values, lambdas.begin());
    return sum_over_blocks(
        size_, all * all / 8, width_, threads_, [&](IndexRange nodes, double* squares) {
          Buffer<double> moved(slab_rows * 2 * width_);
          for (std::size_t first = nodes.first; first < nodes.end(); first += slab_rows) {
            const std::size_t count = std::min(slab_rows, nodes.end() - first);
            for (const std::size_t half : {std::size_t{0}, all}) {
              const Strided<double> part = basis(first).from(0, half);
              multiply_blocks<double>(part, {coefficients.data(), 2 * width_},
                                      {moved.data(), 2 * width_}, {count, all, 2 * width_});
              for (std::size_t i = 0; i < count; ++i) {
                for (std::size_t j = 0; j < 2 * width_; j += lanes) {
                  simd::load(&moved[i * 2 * width_ + j]).store_aligned(part[i] + j);
                }
              }
            }
            for (std::size_t j = 0; j < width_; j += lanes) {
              Batch total = simd::load(squares + j);
              for (std::size_t node = first; node < first + count; ++node) {
                const double* const row = basis(node).values + j;
                const Batch residual =
                    simd::load(row + all) - simd::load(&lambdas[j]) * simd::load(row);
                corrections(j)[node] = Batch(degrees_[node]) * residual;
                total = xsimd::fma(corrections(j)[node], residual, total);
              }
              total.store_unaligned(squares + j);
            }
          }
        });
  }

  const Adjacency* rows_;
  const Partition* pieces_;
  std::size_t pieces_used_;
  std::size_t size_;
  std::size_t count_;
  std::size_t width_;  ///< The vectors wanted, and a few more that hasten them.
  Integer threads_;
  Random random_;
  double drift_ = 1;  ///< A bound on how much the images' rounding errors have grown.
  std::vector<double> degrees_;
  std::vector<double> volumes_;
  Buffer<double> basis_;
  Buffer<Batch> corrections_;
  std::optional<ApproximateCholesky> factor_;
  int shortfalls_ = 0;
};

}  // namespace lode::inline LODE_ISA::detail
