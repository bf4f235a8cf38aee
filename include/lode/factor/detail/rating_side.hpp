// One half of a step of matrix completion: the factors and bias of each user, given those of the
// items, or the other way round. Each is a small ridge regression.
//
// In variational Bayes (Lim and Teh 2007; Kim and Choi 2014) each unknown also has a variance. It
// adds to the other side's ridge, and lets the noise and the priors be learned without overfitting.
#pragma once

#include <lode/core/config.hpp>
#include <lode/linalg/detail/data_products.hpp>
#include <lode/linalg/detail/gram.hpp>
#include <lode/linalg/detail/small_solver.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// A row holds the factors and then the bias.
struct RatingSide {
  RatingSide(std::size_t count, std::size_t rank) : means(count, rank + 1), variances(means) {}

  Padded<double> means;
  Padded<double> variances;
};

class RatingSolver {
 public:
  /// `ridge` has an entry for each unknown. `noise` is the variance of a rating, or 0 for plain
  /// ridge regression.
  RatingSolver(const RatingSide& other, std::span<const double> ridge, double noise)
      : other_(&other),
        ridge_(ridge),
        noise_(noise),
        rank_(ridge.size() - 1),
        block_(gram_block_rows, rank_ + 2),
        gram_(rank_ + 2, rank_ + 2),
        doubts_(1, rank_ + 1),
        solver_(rank_ + 1) {}

  /// Sets a row from its ratings, and adds to the errors.
  void solve(std::span<const double> ratings, const int* partners, double* mean, double* variance) {
    gather(ratings, partners);
    const std::size_t last = rank_ + 1;
    const Strided<double> system = solver_.entries();
    for (std::size_t j = 0; j < last; ++j) {
      std::copy(gram_[j] + j, gram_[j] + last, system[j] + j);
      system[j][j] += ridge_[j] + (j < rank_ ? doubts_[0][j] : 0);
      variance[j] = noise_ / system[j][j];
      mean[j] = gram_[j][last];
    }
    solver_.factor(last, 1e-13);
    solver_.solve(mean);
    double squares = gram_[last][last];
    double from_doubts = doubts_[0][rank_];
    for (std::size_t j = 0; j < last; ++j) {
      const double doubt = j < rank_ ? doubts_[0][j] : 0;
      squares -= mean[j] * (gram_[j][last] + (ridge_[j] + doubt) * mean[j]);
      from_doubts += doubt * mean[j] * mean[j] + variance[j] * (gram_[j][j] + doubt);
    }
    squared_error += squares;
    expected_error += squares + from_doubts;
  }

  double squared_error = 0;
  double expected_error = 0;

 private:
  /// The Gram matrix of the partners' factors, a 1, and the rating less the partner's bias.
  void gather(std::span<const double> ratings, const int* partners) {
    std::fill_n(gram_[0], gram_.rows() * gram_.width(), 0);
    std::fill_n(doubts_[0], doubts_.width(), 0);
    add_gram({0, ratings.size()}, rank_ + 2, block_, gram_.strided(),
             [&](IndexRange part, Strided<double> to) {
               for (std::size_t i = 0; i < part.size; ++i) {
                 const double* const from =
                     other_->means[static_cast<std::size_t>(partners[part.first + i])];
                 for_each_batch<double>(rank_, [from, row = to[i]](std::size_t j) {
                   simd::load(from + j).store_unaligned(row + j);
                 });
                 to[i][rank_] = 1;
                 to[i][rank_ + 1] = ratings[part.first + i] - from[rank_];
               }
               combine_rows<double>(std::span(ones_).first(part.size), partners + part.first,
                                    other_->variances, doubts_[0], true);
             });
  }

  const RatingSide* other_;
  std::span<const double> ridge_;
  double noise_;
  std::size_t rank_;
  std::vector<double> ones_ = std::vector<double>(gram_block_rows, 1);
  Padded<double> block_;
  Padded<double> gram_;
  Padded<double> doubts_;  ///< The sums of the partners' variances.
  SmallSolver solver_;
};

struct RatingErrors {
  double squared = 0;
  double expected = 0;
};

/// Rows with no ratings are left as they are.
inline RatingErrors update_side(const Samples<double>& ratings, const RatingSide& other,
                                std::span<const double> ridge, double noise, RatingSide& own,
                                Integer threads) {
  const Blocks blocks{ratings.count, 1 + entry_blocks(ratings).block_size / 4};
  std::vector<RatingErrors> parts(blocks.count());
  parallel_for(parts.size(), choose_threads(threads, parts.size()),
               [&](std::size_t block, std::size_t /*worker*/) {
                 RatingSolver solver(other, ridge, noise);
                 for (std::size_t i = blocks[block].first; i < blocks[block].end(); ++i) {
                   if (ratings.stored(i).empty()) continue;
                   solver.solve(ratings.stored(i), ratings.indices + ratings.starts[i],
                                own.means[i], own.variances[i]);
                 }
                 parts[block] = {solver.squared_error, solver.expected_error};
               });
  RatingErrors total;
  for (const RatingErrors& part : parts) {
    total = {total.squared + part.squared, total.expected + part.expected};
  }
  return {std::max(total.squared, 0.0), std::max(total.expected, 0.0)};
}

}  // namespace lode::inline LODE_ISA::detail
