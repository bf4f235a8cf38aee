#include <lode/cluster.hpp>
#include <lode/linalg/neighbors.hpp>

#include "inputs.hpp"

namespace {

using benchmark::State;
using Floats = lode::Matrix<float>;
using Doubles = lode::Matrix<double>;

/// The arguments are rows, columns and clusters. The clusters overlap, so bounds prune little.
template <class Matrix>
Matrix points(const State& state) {
  lode::Random random(1);
  Eigen::MatrixXd means(state.range(2), state.range(1));
  for (double& value : means.reshaped()) value = random.normal() / 2;
  Matrix all(state.range(0), state.range(1));
  for (auto row : all.rowwise()) {
    const auto mean = means.row(
        static_cast<Eigen::Index>(random.below(static_cast<std::uint64_t>(means.rows()))));
    for (Eigen::Index j = 0; j < row.size(); ++j) {
      row(j) = static_cast<typename Matrix::Scalar>(mean(j) + random.normal());
    }
  }
  return all;
}

template <class Matrix>
void kmeans_20_steps(State& state) {
  const auto data = points<Matrix>(state);
  const Matrix start = data.topRows(state.range(2));
  bench::time_items(state, data.rows(), [&] {
    return lode::fit_kmeans_from(data, start, {.max_iterations = 20, .tolerance = 0});
  });
}

void kmeans_default(State& state) {
  const auto data = points<Floats>(state);
  bench::time_items(state, data.rows(),
                    [&] { return lode::fit_kmeans(data, {.clusters = state.range(2)}); });
}

void kmeans_minibatch(State& state) {
  const auto data = points<Floats>(state);
  bench::time_items(state, data.rows(), [&] {
    return lode::fit_minibatch_kmeans(lode::MatrixRows(data), {.clusters = state.range(2)});
  });
}

template <bool OneRow>
void kmeans_predict(State& state) {
  const auto data = points<Floats>(state);
  const lode::KMeans<float> model{.centers = data.bottomRows(state.range(2))};
  if constexpr (OneRow) {
    bench::time_items(state, 1, [&] { return model.predict(data.row(0)); });
  } else {
    bench::time_items(state, data.rows(), [&] { return model.predict(data); });
  }
}

template <class Matrix, lode::Covariance Kind, bool Holes = false>
void mixture_20_steps(State& state) {
  auto data = points<Matrix>(state);
  const lode::GaussianMixture start =
      lode::fit_gaussian_mixture(data, {.components = state.range(2),
                                        .covariance = Kind,
                                        .missing_values = Holes,
                                        .max_iterations = 0});
  for (Eigen::Index i = 0; Holes && i < data.size(); i += 19) data.data()[i] = NAN;
  bench::time_items(state, data.rows(), [&] {
    return lode::fit_gaussian_mixture_from(data, start, {.max_iterations = 20, .tolerance = 0});
  });
}

void mixture_predict_one(State& state) {
  const auto data = points<Doubles>(state);
  const auto model = lode::fit_gaussian_mixture(data, {.components = state.range(2)});
  bench::time_items(state, 1, [&] { return model.predict(data.row(0)); });
}

void neighbors_of_one(State& state) {
  const auto data = points<Doubles>(state);
  const lode::NeighborIndex index(data);
  Eigen::Index row = 0;
  bench::time_items(state, 1, [&] { return index.nearest(data.row(row++ % data.rows()), 10); });
}

template <lode::Linkage Method>
void linkage(State& state) {
  const auto data = points<Doubles>(state);
  bench::time_items(state, data.rows(), [&] { return lode::linkage(data, {Method}); });
}

void diffusion_map(State& state) {
  const auto data = points<Doubles>(state);
  bench::time_items(state, data.rows(), [&] { return lode::fit_diffusion_map(data); });
}

constexpr bool one_row = true;
constexpr bool all_rows = false;

constexpr auto shapes = [](auto* benchmark) {
  benchmark->UseRealTime()->Unit(benchmark::kMicrosecond);
  benchmark->Args({100, 4, 3})
      ->Args({1'000'000, 4, 16})
      ->Args({1'000'000, 32, 64})
      ->Args({20'000, 300, 200});
};

constexpr auto pair_shapes = [](auto* benchmark) {
  benchmark->UseRealTime()->Unit(benchmark::kMicrosecond);
  benchmark->Args({100, 4, 3})->Args({20'000, 16, 16});
};

constexpr auto tree_shapes = [](auto* benchmark) {
  pair_shapes(benchmark);
  benchmark->Args({100'000, 3, 16})->Args({1'000'000, 3, 16});
};

constexpr auto mixture_shapes = [](auto* benchmark) {
  pair_shapes(benchmark);
  benchmark->Args({200'000, 16, 16})->Args({2'000'000, 16, 16});
};

BENCHMARK(kmeans_20_steps<Floats>)->Apply(shapes)->Args({200'000, 128, 1024});
BENCHMARK(kmeans_20_steps<Doubles>)->Apply(shapes);
BENCHMARK(kmeans_20_steps<Eigen::MatrixXf>)->Apply(shapes);
BENCHMARK(kmeans_default)->Apply(shapes);
BENCHMARK(kmeans_minibatch)->Apply(shapes);
BENCHMARK(kmeans_predict<all_rows>)->Apply(shapes);
BENCHMARK(kmeans_predict<one_row>)->Args({64, 32, 64});
BENCHMARK(mixture_20_steps<Doubles, lode::Covariance::full>)->Apply(mixture_shapes);
BENCHMARK(mixture_20_steps<Floats, lode::Covariance::diagonal>)->Apply(mixture_shapes);
BENCHMARK(mixture_20_steps<Doubles, lode::Covariance::full, true>)->Apply(pair_shapes);
BENCHMARK(mixture_predict_one)->Args({2000, 16, 16});
BENCHMARK(neighbors_of_one)->Args({1'000'000, 3, 16})->Args({20'000, 128, 16});
BENCHMARK(linkage<lode::Linkage::single>)->Apply(tree_shapes);
BENCHMARK(linkage<lode::Linkage::ward>)->Apply(tree_shapes);
BENCHMARK(linkage<lode::Linkage::average>)->Apply(pair_shapes);
BENCHMARK(diffusion_map)->Apply(tree_shapes);

}  // namespace
