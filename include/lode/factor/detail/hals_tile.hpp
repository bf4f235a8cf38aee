// Sweeps of coordinate descent for non-negative rows that share one Gram matrix: hierarchical
// alternating least squares (Cichocki and Phan 2009), with several sweeps for each product with the
// data (Gillis and Glineur 2012). A tile of rows sits in SIMD lanes, and stays in the cache.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/simd.hpp>
#include <lode/linalg/detail/padded.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// Unknown j goes to max(0, (p[j] - shifts[j]) / G(j, j) - the sum of couplings(j, l) x[l]).
template <Real Scalar>
struct HalsRule {
  HalsRule(const Padded<double>& gram, std::span<const double> given_shifts)
      : couplings(gram.rows(), gram.rows()) {
    for (std::size_t j = 0; j < gram.rows(); ++j) {
      // An unknown whose partner has died keeps its value, so that the partner can revive.
      const bool dead = gram[j][j] < std::numeric_limits<Scalar>::min() * 1e6;
      const double inverse = dead ? 0 : 1 / gram[j][j];
      for (std::size_t l = 0; l < gram.rows(); ++l) {
        couplings[j][l] = static_cast<Scalar>(gram[j][l] * inverse);
      }
      couplings[j][j] = dead ? -1 : 0;
      inverses.push_back(static_cast<Scalar>(inverse));
      lengths.push_back(static_cast<Scalar>(std::sqrt(gram[j][j])));
      shifts.push_back(static_cast<Scalar>(given_shifts[j]));
    }
  }

  Padded<Scalar> couplings;
  std::vector<Scalar> inverses;
  std::vector<Scalar> lengths;
  std::vector<Scalar> shifts;
};

template <Real Scalar>
class HalsTile {
 public:
  using Batch = simd::Batch<Scalar>;
  static constexpr std::size_t batches = 6;
  static constexpr std::size_t rows = batches * Batch::size;

  explicit HalsTile(const HalsRule<Scalar>& rule)
      : rule_(&rule), rank_(rule.inverses.size()), x_(rank_, rows), targets_(rank_, rows) {}

  void load(const Padded<Scalar>& start, const Padded<Scalar>& products, IndexRange range) {
    if (range.size < rows) x_ = targets_ = {rank_, rows};
    transpose_squares<Scalar>(start.strided().from(range.first, 0), range.size, rank_,
                              x_.strided());
    transpose_squares<Scalar>(products.strided().from(range.first, 0), range.size, rank_,
                              targets_.strided());
    for (std::size_t j = 0; j < rank_; ++j) {
      for_each_batch<Scalar>(rows, [to = targets_[j], shift = Batch(rule_->shifts[j]),
                                    inverse = Batch(rule_->inverses[j])](std::size_t i) {
        ((simd::load(to + i) - shift) * inverse).store_unaligned(to + i);
      });
    }
  }

  void store(IndexRange range, Padded<Scalar>& to) const {
    transpose_squares<Scalar>(x_.strided(), rank_, range.size, to.strided().from(range.first, 0));
  }

  /// Returns how far the rows moved in all, with each unknown weighed by its partner's length.
  Scalar sweep() {
    const Batch zero(Scalar{0});
    std::array<Batch, batches> moved;
    moved.fill(zero);
    Scalar* const x = x_[0];
    for (std::size_t j = 0; j < rank_; ++j) {
      const Scalar* const couplings = rule_->couplings[j];
      std::array<Batch, batches> next;
      LODE_UNROLL
      for (std::size_t b = 0; b < batches; ++b) next[b] = simd::load(targets_[j] + b * Batch::size);
      for (std::size_t l = 0; l < rank_; ++l) {
        const Batch coupling(couplings[l]);
        LODE_UNROLL
        for (std::size_t b = 0; b < batches; ++b) {
          next[b] = xsimd::fnma(coupling, simd::load(x + l * rows + b * Batch::size), next[b]);
        }
      }
      const Batch length(rule_->lengths[j]);
      LODE_UNROLL
      for (std::size_t b = 0; b < batches; ++b) {
        Scalar* const own = x + j * rows + b * Batch::size;
        next[b] = xsimd::max(next[b], zero);
        moved[b] = xsimd::fma(xsimd::abs(next[b] - simd::load(own)), length, moved[b]);
        next[b].store_unaligned(own);
      }
    }
    Batch total = zero;
    for (std::size_t b = 0; b < batches; ++b) {
      moved[b].store_unaligned(&moved_[b * Batch::size]);
      total += moved[b];
    }
    return simd::sum(total);
  }

  /// How far a row moved in the last sweep.
  [[nodiscard]] Scalar moved(std::size_t row) const { return moved_[row]; }

 private:
  const HalsRule<Scalar>* rule_;
  std::size_t rank_;
  Padded<Scalar> x_;  ///< Transposed.
  Padded<Scalar> targets_;
  std::array<Scalar, rows> moved_{};
};

}  // namespace lode::inline LODE_ISA::detail
