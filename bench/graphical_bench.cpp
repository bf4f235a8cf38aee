#include <lode/graphical.hpp>

#include "inputs.hpp"

namespace {

using benchmark::State;

/// The argument is the number of states.
lode::CategoricalHmm chain_of(const State& state) {
  lode::Random random(1);
  const auto rows = [&](Eigen::Index columns) {
    lode::Matrix<double> all(state.range(0), columns);
    for (double& entry : all.reshaped()) entry = random.uniform();
    return lode::Matrix<double>(all.array().colwise() / all.rowwise().sum().array());
  };
  return {rows(state.range(0)).row(0), rows(state.range(0)), lode::CategoricalEmission(rows(26))};
}

void baum_welch_step(State& state) {
  const lode::CategoricalHmm model = chain_of(state);
  const std::vector sequences(200, model.sample(1000).values);
  bench::time_items(state, 200'000,
                    [&] { return lode::fit_hmm_from(sequences, model, {.max_iterations = 0}); });
}

void viterbi(State& state) {
  const lode::CategoricalHmm model = chain_of(state);
  const std::vector<int> symbols = model.sample(200'000).values;
  bench::time_items(state, 200'000, [&] { return model.viterbi(symbols); });
}

void streaming_filter(State& state) {
  lode::HmmFilter filter(chain_of(state));
  bench::time_items(state, 1, [&] {
    filter.observe(3);
    return filter.steps();
  });
}

/// The argument is the side.
lode::PairwiseField lattice_of(const State& state, int labels) {
  return lode::potts_model(lode::grid_graph(state.range(0), state.range(0)), {labels});
}

void grid_marginals(State& state, lode::Inference method) {
  const lode::FactorGraph model = lattice_of(state, 2).factor_graph(2);
  bench::time_items(state, 1, [&] {
    return lode::marginals(model, {{0, 1}}, {.method = method, .max_iterations = 10});
  });
}

void gibbs_sweep(State& state, int labels) {
  const lode::PairwiseField field = lattice_of(state, labels);
  lode::FieldSampler sampler(field);
  bench::time_items(state, state.range(0) * state.range(0), [&] {
    sampler.sweep(1);
    return sampler.energy();
  });
}

void restore(State& state) {
  lode::Random random(1);
  const lode::Matrix<double> image = lode::Matrix<double>::NullaryExpr(
      state.range(0), state.range(0), [&](Eigen::Index i, Eigen::Index j) {
        return std::round(100 + static_cast<double>((i / 50 + j / 70) % 2 * 60) +
                          20 * random.normal());
      });
  bench::time_items(state, image.size(), [&] { return lode::restore_image(image); });
}

}  // namespace

BENCHMARK(baum_welch_step)->Arg(4)->Arg(32)->UseRealTime();
BENCHMARK(viterbi)->Arg(4)->Arg(32)->UseRealTime();
BENCHMARK(streaming_filter)->Arg(4)->Arg(32);
BENCHMARK_CAPTURE(grid_marginals, exact, lode::Inference::exact)->Arg(10)->Arg(16)->UseRealTime();
BENCHMARK_CAPTURE(grid_marginals, loopy, lode::Inference::loopy)->Arg(100)->Arg(316);
BENCHMARK_CAPTURE(grid_marginals, gibbs, lode::Inference::gibbs)->Arg(10)->UseRealTime();
BENCHMARK_CAPTURE(gibbs_sweep, two_labels, 2)->Arg(64)->Arg(1000);
BENCHMARK_CAPTURE(gibbs_sweep, eight_labels, 8)->Arg(64);
BENCHMARK(restore)->Arg(512)->Arg(1619)->UseRealTime();
