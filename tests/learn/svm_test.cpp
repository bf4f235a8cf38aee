#include <lode/learn/kernel_perceptron.hpp>
#include <lode/learn/linear_svm.hpp>
#include <lode/learn/splits.hpp>
#include <lode/learn/svm.hpp>

#include "support/samples.hpp"
#include "support/test.hpp"

using Eigen::VectorXd;
using test::gap;
using test::Matrix;
using test::Problem;

namespace {

/// Recomputes the primal and dual objectives of a machine from its coefficients.
template <class Model>
void check_optimal(const Model& model, const Matrix& gram, const VectorXd& targets,
                   const VectorXd& costs, double epsilon, bool two_sided) {
  VectorXd coefficients = VectorXd::Zero(gram.rows());
  for (Eigen::Index i = 0; const std::uint32_t row : model.support) {
    coefficients[row] = model.coefficients(i++, 0);
  }
  const VectorXd sums = gram.lazyProduct(coefficients);
  const Eigen::ArrayXd errors = (targets - sums).array() - model.intercepts[0];
  const Eigen::ArrayXd losses =
      two_sided ? Eigen::ArrayXd(errors.abs() - epsilon) : errors * targets.array();
  const double primal = coefficients.dot(sums) / 2 + (costs.array() * losses.max(0)).sum();
  const double dual = coefficients.dot(targets - sums / 2) - epsilon * coefficients.lpNorm<1>();
  CHECK(model.convergence.converged);
  CHECK(std::abs(coefficients.sum()) < 1e-4);
  CHECK((coefficients.cwiseAbs() - costs * (1 + 1e-6)).maxCoeff() <= 0);
  CHECK((two_sided || coefficients.cwiseProduct(targets).minCoeff() >= 0));
  CHECK(model.objective == Approx(primal).epsilon(1e-4));
  CHECK(model.duality_gap == Approx(primal - dual).margin(1e-4 * primal));
  CHECK(primal - dual < 5e-3 * primal);
}

double shared_letters(const std::string& a, const std::string& b) {
  double pairs = 0;
  for (const char c : a) pairs += static_cast<double>(std::ranges::count(b, c));
  return pairs;
}

}  // namespace

TEST_CASE("An SVM predicts what its scores say, even a rounding away from a boundary") {
  for (const int classes : {2, 4}) {
    INFO(classes << " classes");
    const Problem problem(900, 9, classes, 3);
    const Matrix far_rows = problem.rows.array() * 1e-60 + 1e-55;
    const auto model = lode::fit_svm(far_rows, problem.labels, lode::GaussianKernel{}, {.c = 3});
    REQUIRE(model.support.size() >= 256);
    const auto by_scores = [&](const Matrix& rows) {
      return lode::detail::winners_of(model.scores(rows));
    };

    // Bisection brings pairs of rows in different classes ever nearer to a boundary.
    Matrix queries = test::normal_rows(2000, 9, 4).array() * 1e-60 + 1e-55;
    Matrix ours = queries.topRows(200);
    Matrix theirs = queries.bottomRows(200);
    const std::vector<std::uint32_t> sides = by_scores(ours);
    for (int step = 0; step < 32; ++step) {
      const Matrix middle = (ours + theirs) / 2;
      const std::vector<std::uint32_t> found = by_scores(middle);
      for (std::uint32_t i = 0; i < 200; ++i)
        (found[i] == sides[i] ? ours : theirs).row(i) = middle.row(i);
    }
    queries.middleRows(500, 200) = ours;
    queries.middleRows(700, 200) = theirs;
    queries.row(900).setConstant(1e-10);
    CHECK(model.predict(queries) == lode::detail::labels_of(by_scores(queries), model.classes));

    const std::vector<std::uint32_t> screened =
        lode::detail::VoteScreen(model.basis.kernel().gamma, model.basis.samples(),
                                 {model.support_counts, &model.coefficients, &model.intercepts})
            .winners(model.basis.checked_queries(queries, 1), 1);
    const auto doubts = std::ranges::count(screened, lode::detail::VoteScreen::undecided);
    CHECK((doubts > 100 && doubts < 500));
  }
}

TEST_CASE("A subclass of an SVM's machine predicts by its own scores") {
  using Base = lode::PairwiseMachine<lode::KernelBasis<double>>;
  struct Opposite : Base {
    static Opposite read(lode::ByteReader& in, std::uint16_t version) {
      return {Base::read(in, version)};
    }
    [[nodiscard]] Matrix scores(const Matrix& rows, const lode::PredictOptions& options) const {
      return -Base::scores(rows, options);
    }
  };
  const auto model = lode::fit_svm(test::exclusive_or, std::vector{0, 1, 1, 0});
  const lode::Classifier<int, Opposite> opposite{{model}, model.classes};
  CHECK(opposite.predict(test::exclusive_or) == std::vector{1, 0, 0, 1});
}

TEMPLATE_TEST_CASE("SVMs close their duality gap, with shrinking and any cache", "[long]", float,
                   double) {
  for (int seed = 0; seed < 12; ++seed) {
    INFO("seed " << seed);
    const Problem problem(seed < 6 ? 5 + 60 * seed : 2000, seed % 2 == 0 ? 2 : 70, 2, seed);
    const lode::Matrix<TestType> rows = problem.rows.cast<TestType>();
    const double gamma = 1 / static_cast<double>(rows.cols());
    const lode::StandardKernel kernel = std::vector<lode::StandardKernel>{
        lode::GaussianKernel{gamma}, lode::LaplacianKernel{gamma},
        lode::PolynomialKernel{2, gamma}}.begin()[seed % 3];
    const Matrix gram = lode::gram_matrix(problem.rows, kernel);
    const double c = seed % 4 < 2 ? 0.5 : 5;
    const auto model = lode::fit_svm(rows, problem.labels, kernel,
                                     {.c = c, .weights = problem.weights, .threads = 3});
    const VectorXd signs = 2 * Eigen::Map<const Eigen::ArrayXi>(problem.labels.data(), rows.rows())
                                   .template cast<double>() -
                           1;
    check_optimal(model, gram, signs, c * problem.weights, 0, false);
    CHECK((test::saved(model) ==
           test::saved(lode::fit_svm(
               rows, problem.labels, kernel,
               {.c = c, .cache_megabytes = 1, .weights = problem.weights, .threads = 1}))));
    const double epsilon = seed % 5 == 0 ? 0 : 0.2;
    check_optimal(
        lode::fit_svm_regression(rows, problem.values, kernel,
                                 {.c = c, .epsilon = epsilon, .weights = problem.weights}),
        gram, problem.values, c * problem.weights, epsilon, true);
  }
}

TEST_CASE("L2: the kernel and linear solvers agree on a linear kernel") {
  const auto far = lode::fit_svm(Matrix{{1000}, {1002}}, std::vector{-1, 1}, lode::LinearKernel{});
  CHECK(far.intercepts[0] == Approx(-1001));
  const Problem problem(600, 5, 2, 1);
  CHECK(gap(lode::fit_svm(problem.rows, problem.labels, lode::LinearKernel{}, {.tolerance = 1e-7})
                .scores(problem.rows),
            lode::fit_linear_svm(problem.rows, problem.labels, {.tolerance = 1e-10})
                .scores(problem.rows)) < 1e-3);
}

TEST_CASE("a fit that float cannot resolve says so") {
  const Problem problem(100, 2, 2, 1);
  const Matrix far = problem.rows.array() + 1e4;
  CHECK(lode::fit_svm(far, problem.labels, lode::LinearKernel{}).convergence.converged);
  CHECK_FALSE(
      lode::fit_svm(lode::Matrix<float>(far.cast<float>()), problem.labels, lode::LinearKernel{})
          .hint()
          .empty());
}

TEST_CASE("L3: a weight repeats or removes a row, and support indices are the caller's") {
  const Problem problem(120, 3, 3, 2);
  const auto model = lode::fit_svm(problem.rows, problem.labels, {},
                                   {.weights = problem.weights, .tolerance = 1e-8});
  const auto repeated =
      lode::fit_svm(lode::take_rows(problem.rows, problem.repeats()),
                    lode::take_rows(problem.labels, problem.repeats()), {}, {.tolerance = 1e-8});
  CHECK(gap(model.pair_scores(problem.rows), repeated.pair_scores(problem.rows)) < 1e-6);
  CHECK(lode::take_rows(problem.weights, model.support).minCoeff() > 0);
  CHECK_ERROR("two or more",
              lode::fit_svm(problem.rows, problem.labels, {}, {.weights = VectorXd::Unit(120, 0)}));
}

TEST_CASE("each pair of classes has the machine that it would have alone") {
  const Problem problem(300, 3, 4, 3);
  const auto fit = [&](const lode::ClassWeights& weights) {
    return lode::fit_svm(problem.rows, problem.labels, lode::GaussianKernel{0.5},
                         {.class_weights = weights});
  };
  CHECK(gap(fit({}).pair_scores(problem.rows).col(4), fit({0, 1, 0, 1}).scores(problem.rows)) <
        1e-9);
  CHECK(fit({}).predict({-3, 0, 0}) == 0);
}

TEST_CASE("precomputed, sparse and callable kernels give the same machine") {
  const Problem problem(500, 6, 3, 4, 0.5);
  const Matrix queries = test::normal_rows(40, 6, 9, 0.5);
  const lode::SvmOptions options{.tolerance = 1e-8};
  const lode::GaussianKernel kernel{0.3};
  const Matrix expected =
      lode::fit_svm(problem.rows, problem.labels, kernel, options).pair_scores(queries);
  const auto sparse = lode::fit_svm(test::sparse(problem.rows), problem.labels, kernel, options);
  CHECK(gap(test::loaded<lode::Svm<int>>(test::saved(sparse)).pair_scores(queries), expected) <
        1e-6);
  const auto given = lode::fit_svm(lode::gram_matrix(problem.rows, kernel), problem.labels,
                                   lode::PrecomputedKernel{}, options);
  CHECK(gap(given.pair_scores(lode::gram_matrix(queries, problem.rows, kernel)), expected) < 1e-6);
  auto own = [gamma = kernel.gamma](const VectorXd& x, const VectorXd& y) {
    return std::exp(-gamma * (x - y).squaredNorm());
  };
  std::istringstream in(test::saved(lode::fit_svm(problem.rows, problem.labels, own, options)));
  const auto loaded = lode::load<lode::Svm<int, VectorXd, decltype(own)>>(in, own);
  CHECK(gap(loaded.pair_scores(queries), expected) < 1e-6);
  CHECK(loaded.predict(queries.row(3)) == sparse.predict(queries)[3]);
  CHECK_ERROR("square", lode::fit_svm(problem.rows, problem.labels, lode::PrecomputedKernel{}));
  CHECK_ERROR("expected 6", loaded.predict({1, 2}));
}

TEST_CASE("a kernel on strings classifies strings") {
  const std::vector<std::string> words{"abba", "baab", "aab", "xyzzy", "zyx", "yyz"};
  const auto model = lode::fit_svm(words, std::vector{1, 1, 1, 2, 2, 2}, shared_letters);
  CHECK(model.predict("baba") == 1);
  CHECK(model.predict(std::vector<std::string>{"zz", "a"}) == std::vector{2, 1});
}

TEST_CASE("probabilities are calibrated on new rows") {
  for (const int classes : {2, 4}) {
    const Problem train(1000, 2, classes, 5);
    const Problem fresh(4000, 2, classes, 6);
    const Matrix chances = lode::fit_svm(train.rows, train.labels, {}, {.probabilities = true})
                               .probabilities(fresh.rows);
    CHECK(gap(chances.rowwise().sum(), VectorXd::Ones(4000)) < 1e-12);
    double confidence = 0;
    double right = 0;
    for (Eigen::Index i = 0; const int label : fresh.labels) {
      Eigen::Index best = 0;
      confidence += chances.row(i++).maxCoeff(&best) / 4000;
      right += best == label ? 1.0 / 4000 : 0;
    }
    CHECK(right > 0.75);
    CHECK(confidence == Approx(right).margin(0.03));
  }
  CHECK(lode::fit_svm(Matrix{{0}, {1}}, std::vector{0, 1}, {}, {.probabilities = true})
            .probabilities({1})(0, 1) > 0.5);
}

TEST_CASE("regression's defaults follow the scale of the targets") {
  const Problem problem(200, 2, 2, 7);
  const VectorXd usual =
      lode::fit_svm_regression(problem.rows, problem.values).predict(problem.rows);
  CHECK(
      gap(lode::fit_svm_regression(problem.rows, 1e-9 * problem.values).predict(problem.rows) * 1e9,
          usual) < 0.01);
  CHECK(std::sqrt((usual - problem.values).squaredNorm() / 200) < 0.4);
  const auto flat = lode::fit_svm_regression(problem.rows, VectorXd::Constant(200, 100));
  CHECK(test::loaded<lode::KernelRegressor<>>(test::saved(flat)).predict({9, 9}) == 100);
}

TEST_CASE("the kernel perceptron is the plain one on a linear kernel, and learns XOR on another") {
  for (const int classes : {2, 3}) {
    const Problem problem(700, 3, classes, 8);
    const lode::PerceptronOptions options{
        .averaged = classes == 3, .weights = problem.weights, .max_iterations = 3};
    CHECK(
        gap(lode::fit_kernel_perceptron(problem.rows, problem.labels, lode::LinearKernel{}, options)
                .scores(problem.rows),
            lode::fit_perceptron(problem.rows, problem.labels, options).scores(problem.rows)) <
        1e-8);
  }
  const std::vector parity{0, 1, 1, 0};
  CHECK(lode::fit_kernel_perceptron(test::exclusive_or, parity).predict(test::exclusive_or) ==
        parity);
}
