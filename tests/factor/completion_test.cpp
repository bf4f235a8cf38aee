#include <lode/factor/completion.hpp>

#include "support/matrices.hpp"
#include "support/test.hpp"

namespace {

using test::farthest;
using test::Table;

struct PlantedRatings {
  PlantedRatings(double noise, lode::Seed seed) {
    lode::Random random(seed);
    truth = test::product(test::normal_table(150, 3, random), test::normal_table(3, 100, random));
    truth.array().rowwise() += test::normal_table(1, 100, random).row(0).array() + 3;
    truth.colwise() += test::normal_table(150, 1, random).col(0);
    seen = truth + test::drawn(150, 100, [&] {
             return random.uniform() < 0.3 ? noise * random.normal() : test::absent;
           });
  }

  Table truth;
  Table seen;
};

Table all_predictions(const lode::MatrixCompletion& model) {
  Table all(model.users(), model.items());
  for (Eigen::Index i = 0; i < all.size(); ++i)
    all.data()[i] = model.predict(i / all.cols(), i % all.cols());
  return all;
}

}  // namespace

TEST_CASE("planted ratings are recovered with no tuning, at any scale") {
  for (const double noise : {0.0, 0.5}) {
    const PlantedRatings planted(noise, 1);
    for (const double scale : {1.0, 1e-40, 1e6}) {
      const auto model = lode::fit_matrix_completion(Table(planted.seen * scale));
      // Fitting 1,000 unknowns to 4,500 ratings leaves about half the noise.
      CHECK((all_predictions(model) / scale - planted.truth).norm() / std::sqrt(15'000) <
            0.6 * noise + 0.01);
      CHECK(model.convergence.converged);
    }
  }
}

TEST_CASE("with a fixed penalty, the gradient of the stated objective vanishes") {
  const PlantedRatings planted(0.5, 2);
  const auto model = lode::fit_matrix_completion(
      planted.seen, {.rank = 3, .regularization = 4, .max_iterations = 2000, .tolerance = 1e-12});
  const Table errors =
      planted.seen.array().isNaN().select(0, planted.seen - all_predictions(model));
  CHECK(model.training_error ==
        Approx(errors.norm() / std::sqrt((!planted.seen.array().isNaN()).count())));
  CHECK(farthest(test::product(errors, model.item_factors), 4 * model.user_factors) < 1e-3);
  CHECK(farthest(test::product(errors.transpose(), model.user_factors), 4 * model.item_factors) <
        1e-3);
  CHECK(farthest(errors.colwise().sum(), 4 * lode::as_matrix(model.item_biases.data(), 1, 100)) <
        1e-3);
}

TEST_CASE("recommendations are the best unrated items, and a new user is fitted as an old one") {
  const PlantedRatings planted(0.3, 3);
  auto model = lode::fit_matrix_completion(planted.seen, {.rank = 5, .threads = 3});
  CHECK((test::saved(model) ==
         test::saved(lode::fit_matrix_completion(planted.seen, {.rank = 5, .threads = 1}))));
  std::vector<int> unrated;
  std::vector<double> ratings;
  for (int item = 0; item < 100; ++item) {
    std::isnan(planted.seen(7, item)) ? unrated.push_back(item)
                                      : ratings.push_back(planted.seen(7, item));
  }
  std::ranges::sort(unrated, {}, [&](int item) { return -model.predict(7, item); });
  for (const std::size_t count : {0U, 1U, 5U, 1000U}) {
    CHECK(std::ranges::equal(model.recommend(7, count), unrated | std::views::take(count), {},
                             &lode::Recommendation::item));
  }
  REQUIRE(model.add_user(model.rated[7], ratings) == 150);
  const Table all = all_predictions(model);
  CHECK(farthest(all.row(150), all.row(7)) < 1e-9);
  CHECK(model.predict(model.add_user({}, {}), 4) == model.mean + model.item_biases[4]);
  CHECK_ERROR("an item is 100", model.add_user({100}, {1}));
  CHECK_ERROR("user is 152", model.predict(152, 0));
}

TEST_CASE("few, equal and bad ratings") {
  const std::vector<lode::Rating> ratings{{0, 0, 4}, {0, 2, 4}, {2, 2, 4}, {2, 2, 4}};
  CHECK(farthest(all_predictions(lode::fit_matrix_completion(4, 3, ratings)),
                 Table::Constant(4, 3, 4)) == 0);
  CHECK(lode::fit_matrix_completion(1, 1, ratings | std::views::take(1)).predict(0, 0) == 4);
  const auto sparse = lode::fit_matrix_completion(test::sparse_of(Table{{5, 0, 1}, {0, 5, 1}}));
  CHECK(sparse.mean == 3);
  CHECK(sparse.recommend(0).at(0).item == 1);
  CHECK_ERROR("item 2 by user 0", lode::fit_matrix_completion(4, 2, ratings));
  CHECK_ERROR("ratings(0, 1) is inf", lode::fit_matrix_completion(Table{{1, INFINITY}}));
  CHECK_ERROR("the number of ratings is 0", lode::fit_matrix_completion(Table{{test::absent}}));
}
