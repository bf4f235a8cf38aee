// Matrix completion, or collaborative filtering, by regularised alternating least squares with
// biases (Koren, Bell and Volinsky 2009). By default the regularisation is learned from the data.
//
// An iteration costs O(rank^2) a rating, and O(rank^3) a user and an item.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/factor/completion_model.hpp>
#include <lode/graph/comparison.hpp>
#include <lode/linalg/detail/singular_triples.hpp>
#include <lode/linalg/detail/tamed_data.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <numeric>
#include <ranges>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

struct CompletionOptions {
  Integer rank = 20;  ///< At most. With learned regularisation, what the data cannot support fades.
  /// Times the sum of the squares of all factors and biases, beside that of the errors. 0: learned.
  double regularization = 0;
  Integer max_iterations = 200;
  /// On the change of the training error, relative to the ratings' spread.
  double tolerance = 1e-4;
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

namespace detail {

/// Works on ratings with mean 0 and variance 1. Side 0 is the users.
class CompletionFit {
 public:
  CompletionFit(std::size_t users, std::size_t items, std::span<const Rating> given,
                const CompletionOptions& options)
      : options_(&options),
        rank_(checked("rank", options.rank, 1, 1000)),
        count_(static_cast<double>(checked("the number of ratings", std::ssize(given), 1))),
        learning_(checked_non_negative("regularization", options.regularization) == 0),
        sides_{RatingSide(users, rank_), RatingSide(items, rank_)} {
    find_scale(given);
    ratings_[1] = by_item(given);
    ratings_[0] = sparse_transpose(ratings_[1]);
  }

  MatrixCompletion run() {
    IterationMonitor monitor(*options_);
    start();
    double error = 1;
    for (double change = 1; monitor.running();) {
      RatingErrors errors;
      for (const std::size_t side : {0U, 1U}) errors = update(side);
      const double before = std::exchange(error, std::sqrt(errors.squared / count_));
      // A component that fades never returns, so the noise starts low and rises slowly.
      noise_ = std::clamp(errors.expected / count_, least_variance, 1.1 * noise_);
      // The error falls and then rises, so one small change may be only its turn.
      monitor.record(
          std::max(std::abs(error - before), std::exchange(change, std::abs(error - before))));
    }
    MatrixCompletion model{
        .mean = mean_, .convergence = monitor.convergence(), .ridge = ridge_of(0)};
    model.training_error = spread_ * std::sqrt(update(0).squared / count_);
    write_to(model);
    return model;
  }

 private:
  static constexpr double least_variance = 1e-14;

  void find_scale(std::span<const Rating> given) {
    double largest = 0;
    for (const Rating& rating : given) mean_ += (rating.value - given[0].value) / count_;
    mean_ += given[0].value;
    for (const Rating& rating : given) largest = std::max(largest, std::abs(rating.value - mean_));
    if (largest == 0) return;
    double squares = 0;
    for (const Rating& rating : given) squares += std::pow((rating.value - mean_) / largest, 2);
    spread_ = largest * std::sqrt(squares / count_);
  }

  [[nodiscard]] Samples<double> by_item(std::span<const Rating> given) const {
    SparseBuilder<double> rows{std::vector<int>(sides_[1].means.rows() + 2),
                               std::vector<int>(given.size()), std::vector<double>(given.size())};
    for (const Rating& rating : given) ++rows.starts[rating.item + 2];
    std::partial_sum(rows.starts.begin(), rows.starts.end(), rows.starts.begin());
    for (const Rating& rating : given) {
      const auto place = static_cast<std::size_t>(rows.starts[rating.item + 1]++);
      rows.indices[place] = static_cast<int>(rating.rater);
      rows.values[place] = (rating.value - mean_) / spread_;
    }
    rows.starts.pop_back();
    return Samples<double>::owning(std::move(rows), sides_[0].means.rows());
  }

  /// The items' factors start as singular vectors of the ratings, with zeros for the rest. Scaling
  /// by the counts keeps those from dwelling on the busiest users and items.
  void start() {
    const auto damping = [&](std::size_t side) {
      std::vector<double> all(ratings_[side].count);
      for (std::size_t i = 0; i < all.size(); ++i) {
        all[i] = 1 / std::sqrt(static_cast<double>(ratings_[side].stored(i).size()) +
                               count_ / static_cast<double>(all.size()));
      }
      return all;
    };
    const std::array dampings{damping(0), damping(1)};
    SparseBuilder<double> damped;
    for (std::size_t user = 0; user < ratings_[0].count; ++user, damped.end_row()) {
      ratings_[0].for_each_entry(user, [&](std::size_t item, double rating) {
        damped.add(item, rating * dampings[0][user] * dampings[1][item]);
      });
    }
    DataProducts<double> products(Samples<double>::owning(std::move(damped), ratings_[1].count),
                                  options_->threads);
    const BlockOperator matrix = operator_of(products);
    const std::size_t rank = std::min(rank_, matrix.short_side());
    const Triples svd = singular_triples(
        matrix, {rank, rank / 3 + 4, 0.03, options_->seed, options_->threads}, false);
    for (std::size_t item = 0; item < matrix.columns; ++item) {
      for (std::size_t j = 0; j < rank && !ratings_[1].stored(item).empty(); ++j) {
        sides_[1].means[item][j] = svd.right[item][j] * dampings[1][item] * std::sqrt(2 * count_);
      }
    }
    priors_ = {std::vector(rank_ + 1, 0.25), std::vector(rank_ + 1, 1.0)};
    // Later components start small, or those that are not needed would crowd out some that are.
    for (std::size_t j = 0; j < rank_; ++j)
      priors_[0][j] = 0.1 / static_cast<double>((j + 1) * (j + 1));
  }

  [[nodiscard]] std::vector<double> ridge_of(std::size_t side) const {
    // The users' factors carry the spread, and a fixed penalty is on factors that share it.
    std::vector<double> ridge(rank_ + 1,
                              options_->regularization * (side == 0 ? 1 : std::pow(spread_, -2)));
    ridge.back() = options_->regularization;
    for (std::size_t j = 0; j < ridge.size() && learning_; ++j)
      ridge[j] = noise_ / priors_[side][j];
    return ridge;
  }

  RatingErrors update(std::size_t side) {
    RatingSide& own = sides_[side];
    const RatingErrors errors = update_side(ratings_[side], sides_[1 - side], ridge_of(side),
                                            learning_ ? noise_ : 0, own, options_->threads);
    std::vector<double>& prior = priors_[side];
    std::ranges::fill(prior, 0);
    double active = 0;
    for (std::size_t i = 0; i < own.means.rows(); ++i) {
      active += ratings_[side].stored(i).empty() ? 0 : 1;
      for (std::size_t j = 0; j <= rank_; ++j) {
        prior[j] += own.means[i][j] * own.means[i][j] + own.variances[i][j];
      }
    }
    for (double& variance : prior) variance = std::max(variance / active, least_variance);
    return errors;
  }

  void write_to(MatrixCompletion& model) const {
    const Eigen::Index rank = signed_size(rank_);
    model.user_factors = spread_ * sides_[0].means.matrix().leftCols(rank);
    model.item_factors = sides_[1].means.matrix().leftCols(rank);
    model.item_variances = sides_[1].variances.matrix().leftCols(rank);
    for (std::size_t item = 0; item < ratings_[1].count; ++item) {
      model.item_biases.push_back(spread_ * sides_[1].means[item][rank_]);
    }
    const Samples<double>& by_user = ratings_[0];
    for (std::size_t user = 0; user < by_user.count; ++user) {
      model.user_biases.push_back(spread_ * sides_[0].means[user][rank_]);
      std::unique_copy(by_user.indices + by_user.starts[user],
                       by_user.indices + by_user.starts[user + 1],
                       std::back_inserter(model.rated.emplace_back()));
    }
  }

  const CompletionOptions* options_;
  std::size_t rank_;
  double count_;
  bool learning_;
  double mean_ = 0;
  double spread_ = 1;
  double noise_ = 0.05;
  std::array<RatingSide, 2> sides_;
  std::array<Samples<double>, 2> ratings_;
  std::array<std::vector<double>, 2> priors_;  ///< The variance of each factor, and of the bias.
};

inline MatrixCompletion complete(Integer users, Integer items, std::span<const Rating> ratings,
                                 const CompletionOptions& options) {
  for (const Rating& rating : ratings) {
    if (rating.rater >= users || rating.item >= items) {
      fail("a rating is of item ", rating.item, " by user ", rating.rater, "; expected fewer than ",
           +items, " items and ", +users, " users");
    }
    require_usable("ratings", rating.rater, rating.item, rating.value);
  }
  return CompletionFit(checked("users", users, 1), checked("items", items, 1), ratings, options)
      .run();
}

}  // namespace detail

/// Users and items count from 0. A pair that is rated twice counts twice.
template <std::ranges::input_range Ratings>
  requires std::convertible_to<std::ranges::range_reference_t<const Ratings>, Rating>
MatrixCompletion fit_matrix_completion(Integer users, Integer items, const Ratings& ratings,
                                       const CompletionOptions& options = {}) {
  if constexpr (std::convertible_to<const Ratings&, std::span<const Rating>>) {
    return detail::complete(users, items, ratings, options);
  } else {
    return detail::complete(users, items, std::vector<Rating>(std::from_range, ratings), options);
  }
}

/// A row is a user. An entry is missing if it is NaN, or if a sparse matrix does not store it.
template <SampleMatrix Data>
MatrixCompletion fit_matrix_completion(const Data& data, const CompletionOptions& options = {}) {
  const auto rows = detail::samples_of<typename Data::Scalar>(data, options.threads);
  std::vector<Rating> ratings;
  for (std::size_t user = 0; user < rows.count; ++user) {
    rows.for_each_entry(user, [&](std::size_t item, double value) {
      if (!detail::is_nan(value)) ratings.emplace_back(user, item, value);
    });
  }
  return detail::complete(data.rows(), data.cols(), ratings, options);
}

}  // namespace lode::inline LODE_ISA
