#include <lode/learn/metrics.hpp>
#include <lode/learn/mlp.hpp>

#include "support/samples.hpp"
#include "support/test.hpp"

using lode::Activation;
using test::gap;
using test::Matrix;
using test::Problem;

namespace {

/// One plain step at rate 1 moves each weight by its gradient, which must be the slope of the loss.
template <class Model, class Targets>
void check_gradient(const Model& start, const Problem& problem, const Targets& targets,
                    double dropout) {
  const auto stepped = [&](Model model) {
    lode::partial_fit(model, problem.rows, targets,
                      {.optimizer = lode::Optimizer::sgd,
                       .learning_rate = 1,
                       .momentum = 0,
                       .dropout = dropout,
                       .weights = problem.weights});
    return model;
  };
  const Model moved = stepped(start);
  double worst = 0;
  for (std::size_t l = 0; l < start.layer_count(); ++l) {
    for (Eigen::Index i = 0; i < start.layer(l).size(); ++i) {
      const auto loss_at = [&](double shift) {
        Model model = start;
        model.layer(l).reshaped()(i) += shift;
        return stepped(model).objective;
      };
      const double slope = (loss_at(1e-6) - loss_at(-1e-6)) / 2e-6;
      worst = std::max(worst, std::abs((start.layer(l) - moved.layer(l)).reshaped()(i) - slope));
    }
  }
  CHECK(worst < 1e-7);
}

}  // namespace

TEST_CASE("back-propagation equals finite differences") {
  const Activation activation = GENERATE(Activation::relu, Activation::tanh, Activation::logistic);
  const double dropout = GENERATE(0.0, 0.3);
  const lode::MlpOptions options{.hidden = {17, 8, 3}, .epochs = 1, .activation = activation};
  for (const int classes : {2, 5}) {
    const Problem problem(23, 4, classes, 1);
    check_gradient(lode::fit_mlp_classifier(problem.rows, problem.labels, options), problem,
                   problem.labels, dropout);
  }
  const Problem problem(23, 4, 2, 2);
  check_gradient(lode::fit_mlp_regressor(problem.rows, problem.values, options), problem,
                 problem.values, dropout);
}

TEST_CASE("the forward pass and the loss are those of the formulas") {
  const Problem problem(30, 3, 3, 3);
  auto model = lode::fit_mlp_classifier(
      problem.rows, problem.labels,
      {.hidden = {5}, .epochs = 1, .activation = Activation::tanh, .standardize = false});
  const auto affine = [&](const Matrix& inputs, int l) -> Matrix {
    return inputs.lazyProduct(model.layer(l).topRows(inputs.cols())).rowwise() +
           model.layer(l).row(inputs.cols());
  };
  const Matrix scores = affine(affine(problem.rows, 0).array().tanh(), 1);
  CHECK(gap(model.scores(problem.rows), scores) < 1e-12);
  double loss = 0;
  for (Eigen::Index i = 0; const int label : problem.labels) {
    loss += (std::log(scores.row(i).array().exp().sum()) - scores(i, label)) / 30;
    ++i;
  }
  lode::partial_fit(model, problem.rows, problem.labels);
  CHECK(model.objective == Approx(loss));
}

TEST_CASE("Adam's first step is the rate, and decay spares the biases") {
  lode::MlpRegressor<> model;
  lode::partial_fit(model, Matrix{{1}, {3}}, {5, 9},
                    {.hidden = {}, .standardize = false, .learning_rate = 1e-30});
  model.layer(0) << 1, 1;
  model.state.steps = 0;
  model.state.momenta[0] = model.state.squares[0] = {2, 1};
  lode::partial_fit(model, Matrix{{1}, {3}}, {5, 9}, {.learning_rate = 0.1, .weight_decay = 2});
  CHECK(gap(model.layer(0), Matrix{{0.9}, {1.1}}) < 1e-7);
}

TEMPLATE_TEST_CASE("default networks learn XOR and a curve, whatever the units", "", float,
                   double) {
  const std::vector<std::string> parity{"even", "odd", "odd", "even"};
  const lode::Matrix<TestType> corners = (255 * test::exclusive_or).cast<TestType>();
  CHECK(lode::fit_mlp_classifier(corners, parity).predict(corners) == parity);
  const Problem problem(500, 2, 2, 4);
  const lode::Matrix<TestType> rows = (problem.rows.array() / 1000 + 1).cast<TestType>();
  const Eigen::VectorXd values = 1e6 * problem.values;
  for (const lode::Optimizer optimizer : {lode::Optimizer::adam, lode::Optimizer::sgd}) {
    CHECK(lode::r_squared(
              values,
              lode::fit_mlp_regressor(rows, values, {.optimizer = optimizer}).predict(rows)) > 0.9);
  }
}

TEST_CASE("L6: divergence is reported with its epoch, and the last sound weights stay") {
  const Problem problem(100, 3, 2, 5);
  auto model = lode::fit_mlp_regressor(problem.rows, problem.values, {.epochs = 5});
  const Eigen::VectorXd before = model.predict(problem.rows);
  lode::partial_fit(
      model, problem.rows, problem.values,
      {.epochs = 9, .batch_size = 5, .optimizer = lode::Optimizer::sgd, .learning_rate = 1e4});
  CHECK(model.convergence.reason == lode::StopReason::diverged);
  CHECK(model.convergence.iterations == 1);
  CHECK(model.hint() == "lower the learning rate");
  CHECK(model.predict(problem.rows) == before);
}

TEST_CASE("L6: a logit 1000 ahead of the true one costs 1000") {
  for (const int classes : {2, 3}) {
    const Problem problem(9, 1, classes, 6);
    auto model =
        lode::fit_mlp_classifier(problem.rows, problem.labels, {.hidden = {}, .epochs = 1});
    model.layer(0).setZero();
    model.layer(0)(1, 0) = classes == 2 ? -1000 : 1000;
    lode::partial_fit(model, Matrix{{0}}, std::array{1});
    CHECK(model.objective == Approx(1000));
  }
}

TEST_CASE("early stopping keeps the best epoch, and works on when resumed") {
  const Problem problem(150, 30, 2, 7);
  lode::MlpOptions options{.epochs = 1000, .validation_share = 0.3, .patience = 4};
  auto model = lode::fit_mlp_classifier(problem.rows, problem.labels, options);
  const auto best =
      std::ranges::min_element(model.validation_losses) - model.validation_losses.begin() + 1;
  CHECK((model.convergence.converged && model.convergence.iterations == best + 4));
  const Matrix scores = model.scores(problem.rows);
  lode::partial_fit(model, problem.rows, problem.labels, options);
  CHECK((model.convergence.iterations == 4 && model.scores(problem.rows) == scores));
  options.epochs = best;
  CHECK(lode::fit_mlp_classifier(problem.rows, problem.labels, options).scores(problem.rows) ==
        scores);
}

TEST_CASE("A2, A5: threads, and saving between epochs, change no bit") {
  const Problem problem(700, 100, 3, 8);
  const lode::Matrix<float> rows = problem.rows.cast<float>();
  const auto options = [](int epochs, int threads) {
    return lode::MlpOptions{
        .hidden = {200, 70}, .epochs = epochs, .dropout = 0.2, .threads = threads};
  };
  using Net = lode::MlpClassifier<int, float>;
  Net resumed =
      test::loaded<Net>(test::saved(lode::fit_mlp_classifier(rows, problem.labels, options(1, 3))));
  lode::partial_fit(resumed, rows, problem.labels, options(2, 2));
  CHECK((resumed.scores(rows) ==
         lode::fit_mlp_classifier(rows, problem.labels, options(3, 1)).scores(rows)));
  CHECK(resumed.scores(rows.row(5)) == resumed.scores(rows).row(5));
  CHECK_ERROR("dropout is 1", lode::partial_fit(resumed, rows, problem.labels, {.dropout = 1}));
  CHECK_ERROR("width is 0", lode::fit_mlp_classifier(rows, problem.labels, {.hidden = {0}}));
}
