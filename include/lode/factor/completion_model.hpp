// Ratings as a mean, a bias for the user, a bias for the item, and a product of their factors. This
// is what `fit_matrix_completion` returns.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/core/save.hpp>
#include <lode/core/serial_values.hpp>
#include <lode/factor/detail/rating_side.hpp>
#include <lode/linalg/vector.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

struct Recommendation {
  int item = 0;
  double rating = 0;
};

struct MatrixCompletion {
  double mean = 0;
  std::vector<double> user_biases = {};
  std::vector<double> item_biases = {};
  Matrix<double> user_factors = {};
  Matrix<double> item_factors = {};
  std::vector<std::vector<int>> rated = {};  ///< Each user's items, ascending.
  double training_error = 0;                 ///< Root mean square.
  Convergence convergence = {};
  std::vector<double> ridge = {};  ///< On a user's factors and bias.
  Matrix<double> item_variances = {};

  [[nodiscard]] std::size_t users() const { return user_biases.size(); }
  [[nodiscard]] std::size_t items() const { return item_biases.size(); }

  [[nodiscard]] double predict(Integer user, Integer item) const {
    const std::size_t i = checked_user(user);
    const std::size_t j = detail::checked("item", item, 0, Integer(items() - 1));
    return mean + user_biases[i] + item_biases[j] +
           user_factors.row(user).dot(item_factors.row(item));
  }

  /// The best items that the user has not rated, best first.
  [[nodiscard]] std::vector<Recommendation> recommend(Integer user, Integer count = 10) const {
    const std::size_t most = detail::checked("count", count, 0, detail::largest_total);
    std::span<const int> seen = rated[checked_user(user)];
    std::vector<Recommendation> best;
    const auto better = [](Recommendation a, Recommendation b) {
      return a.rating > b.rating || (a.rating == b.rating && a.item < b.item);
    };
    for (int item = 0; item < item_factors.rows() && most > 0; ++item) {
      if (!seen.empty() && seen.front() == item) {
        seen = seen.subspan(1);
        continue;
      }
      const Recommendation next{item, predict(user, item)};
      if (best.size() == most && !better(next, best.front())) continue;
      best.push_back(next);
      std::ranges::push_heap(best, better);
      if (best.size() <= most) continue;
      std::ranges::pop_heap(best, better);
      best.pop_back();
    }
    std::ranges::sort_heap(best, better);
    return best;
  }

  /// Fits one more user to some ratings, with the items as they are, and returns that user's
  /// number.
  int add_user(const Integers& rated_items, const Numbers& ratings) {
    using namespace detail;
    require_fitted(items() > 0);
    require_values("ratings", ratings, rated_items.size());
    const Eigen::Index rank = item_factors.cols();
    RatingSide chosen(ratings.size(), static_cast<std::size_t>(rank));
    std::vector<double> centred = ratings;
    std::vector<int> seen;
    for (std::size_t i = 0; i < ratings.size(); ++i) {
      const std::size_t item = checked("an item", rated_items[i], 0, Integer(items() - 1));
      std::ranges::copy(item_factors.row(signed_size(item)), chosen.means[i]);
      std::copy_n(row_of(item_variances, item), rank, chosen.variances[i]);
      centred[i] -= mean + item_biases[item];
      seen.push_back(static_cast<int>(item));
    }
    const std::vector<int> places(std::from_range,
                                  std::views::iota(0, static_cast<int>(seen.size())));
    RatingSide own(1, static_cast<std::size_t>(rank));
    RatingSolver(chosen, ridge, 0).solve(centred, places.data(), own.means[0], own.variances[0]);
    std::ranges::sort(seen);
    seen.erase(std::ranges::unique(seen).begin(), seen.end());
    rated.push_back(std::move(seen));
    user_biases.push_back(own.means[0][rank]);
    user_factors.conservativeResize(signed_size(users()), rank);
    std::copy_n(own.means[0], rank, row_of(user_factors, users() - 1));
    return static_cast<int>(users() - 1);
  }

  static SavedType saved_type() { return {.kind = "matrix-completion"}; }

  void write(ByteWriter& out) const {
    for (const auto* matrix : {&user_factors, &item_factors, &item_variances}) {
      detail::write_matrix(out, *matrix);
    }
    detail::write_values(out, mean, user_biases, item_biases, ridge, training_error);
    for (const std::vector<int>& seen : rated) out.put_counted<int>(seen);
    convergence.write(out);
  }

  static MatrixCompletion read(ByteReader& in, std::uint16_t /*version*/) {
    MatrixCompletion model;
    for (auto* matrix : {&model.user_factors, &model.item_factors, &model.item_variances}) {
      *matrix = detail::read_matrix<double>(in);
    }
    detail::read_values(in, model.mean, model.user_biases, model.item_biases, model.ridge,
                        model.training_error);
    model.rated.resize(model.users());
    for (std::vector<int>& seen : model.rated) seen = in.get_counted<int>();
    model.convergence = Convergence::read(in);
    const auto fits = [&](const Matrix<double>& matrix, std::size_t rows) {
      return matrix.rows() == detail::signed_size(rows) &&
             matrix.cols() + 1 == std::ssize(model.ridge);
    };
    detail::require_saved(fits(model.user_factors, model.users()) &&
                          fits(model.item_factors, model.items()) &&
                          fits(model.item_variances, model.items()));
    return model;
  }

 private:
  [[nodiscard]] std::size_t checked_user(Integer user) const {
    detail::require_fitted(users() > 0);
    return detail::checked("user", user, 0, Integer(users() - 1));
  }
};

}  // namespace lode::inline LODE_ISA
