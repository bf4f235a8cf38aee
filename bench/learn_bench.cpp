#include <lode/learn.hpp>

#include "inputs.hpp"

namespace {

using benchmark::State;
using Floats = lode::Matrix<float>;

/// The arguments are rows and columns. The boundary is curved and noisy.
template <class Matrix>
struct Problem {
  explicit Problem(const State& state) : rows(state.range(0), state.range(1)) {
    lode::Random random(1);
    for (auto row : rows.rowwise()) {
      for (auto& value : row) value = static_cast<typename Matrix::Scalar>(random.normal());
      values.push_back(row(0) * row(1) + row(2) + random.normal() / 2);
      labels.push_back(values.back() > 0 ? 1 : 0);
    }
  }

  Matrix rows;
  std::vector<double> values;
  std::vector<int> labels;
};

template <class Matrix, class Fit>
void fit(State& state, const Matrix& /*kind*/, Fit call) {
  const Problem<Matrix> problem(state);
  bench::time_items(state, state.range(0), [&] { return call(problem); });
}

template <class Fit>
void predict_one(State& state, Fit call) {
  const Problem<Floats> problem(state);
  const auto model = call(problem);
  bench::time_items(state, 1, [&] { return model.predict(problem.rows.row(0)); });
}

constexpr auto svm = [](const auto& p) { return lode::fit_svm(p.rows, p.labels); };
constexpr auto linear_svm = [](const auto& p) { return lode::fit_linear_svm(p.rows, p.labels); };
constexpr auto logistic = [](const auto& p) {
  return lode::fit_logistic_regression(p.rows, p.labels);
};
constexpr auto perceptron = [](const auto& p) {
  return lode::fit_perceptron(p.rows, p.labels, {.max_iterations = 5});
};
constexpr auto kernel_ridge = [](const auto& p) {
  return lode::fit_kernel_ridge(p.rows, p.values);
};
constexpr auto kernel_pca = [](const auto& p) { return lode::fit_kernel_pca(p.rows); };
constexpr auto mlp_epoch = [](const auto& p) {
  return lode::fit_mlp_classifier(p.rows, p.labels, {.epochs = 1});
};
constexpr auto nystrom_svm = [](const auto& p) {
  return lode::fit_linear_svm(lode::fit_nystrom(p.rows).transform(p.rows), p.labels);
};
constexpr auto fourier = [](const auto& p) {
  return lode::fit_fourier_features(p.rows).transform(p.rows);
};

constexpr auto modest = [](auto* benchmark) {
  benchmark->UseRealTime()->Unit(benchmark::kMicrosecond)->Args({100, 4})->Args({10'000, 32});
};
constexpr auto large = [](auto* benchmark) {
  modest(benchmark);
  benchmark->Args({1'000'000, 32});
};

BENCHMARK_CAPTURE(fit, svm, Floats(), svm)->Apply(modest)->Args({100'000, 32});
BENCHMARK_CAPTURE(fit, svm_double_by_column, Eigen::MatrixXd(), svm)->Apply(modest);
BENCHMARK_CAPTURE(fit, linear_svm, Floats(), linear_svm)->Apply(large);
BENCHMARK_CAPTURE(fit, linear_svm_by_column, Eigen::MatrixXf(), linear_svm)->Apply(large);
BENCHMARK_CAPTURE(fit, logistic, Floats(), logistic)->Apply(large);
BENCHMARK_CAPTURE(fit, perceptron, Floats(), perceptron)->Apply(large);
BENCHMARK_CAPTURE(fit, kernel_ridge, Floats(), kernel_ridge)->Apply(modest);
BENCHMARK_CAPTURE(fit, kernel_pca, Floats(), kernel_pca)->Apply(modest);
BENCHMARK_CAPTURE(fit, mlp_epoch, Floats(), mlp_epoch)->Apply(large);
BENCHMARK_CAPTURE(fit, nystrom_svm, Floats(), nystrom_svm)->Apply(large);
BENCHMARK_CAPTURE(fit, fourier, Floats(), fourier)->Apply(large);
BENCHMARK_CAPTURE(predict_one, svm, svm)->Apply(modest);
BENCHMARK_CAPTURE(predict_one, linear_svm, linear_svm)->Apply(modest);
BENCHMARK_CAPTURE(predict_one, mlp, mlp_epoch)->Apply(modest);

}  // namespace
