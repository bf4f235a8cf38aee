#include <lode/factor.hpp>

#include "inputs.hpp"

namespace {

using benchmark::State;

/// The argument is the number of documents, each of 100 words from one of 20 overlapping topics.
lode::SparseRows<float> counts_of(const State& state) {
  lode::Random random(1);
  std::vector<Eigen::Triplet<float>> entries(100 * static_cast<std::size_t>(state.range(0)));
  for (int i = 0; auto& entry : entries) {
    const int document = i++ / 100;
    entry = {document,
             (document % 20 * 500 + static_cast<int>(1e4 * std::pow(random.uniform(), 3))) % 10'000,
             1};
  }
  lode::SparseRows<float> counts(state.range(0), 10'000);
  counts.setFromTriplets(entries.begin(), entries.end());
  return counts;
}

void nmf_20_steps(State& state, lode::NmfLoss loss) {
  const auto counts = counts_of(state);
  bench::time_items(state, counts.nonZeros(), [&] {
    return lode::fit_nmf(counts, {.rank = 20, .loss = loss, .max_iterations = 20, .tolerance = 0});
  });
}

void nmf_of_one_row(State& state) {
  const auto counts = counts_of(state);
  const auto nmf = lode::fit_nmf(counts, {.rank = 20});
  const Eigen::SparseVector<float> row = counts.row(0).transpose();
  bench::time_items(state, 1, [&] { return nmf.transform(row); });
}

void topics(State& state) {
  const auto counts = counts_of(state);
  bench::time_items(state, counts.nonZeros(),
                    [&] { return lode::fit_topics(counts, {.topics = 20}); });
}

void sparse_svd(State& state) {
  const auto counts = counts_of(state);
  bench::time_items(state, counts.nonZeros(),
                    [&] { return lode::truncated_svd(counts, {.rank = 20}); });
}

void completion_10_steps(State& state) {
  const auto counts = counts_of(state);
  bench::time_items(state, counts.nonZeros(), [&] {
    return lode::fit_matrix_completion(counts, {.max_iterations = 10, .tolerance = 0});
  });
}

/// The argument is the side.
void cp_20_steps(State& state) {
  lode::Tensor<float> cube({state.range(0), state.range(0), state.range(0)});
  lode::Random random(1);
  for (float& entry : std::span(cube.data(), cube.size()))
    entry = static_cast<float>(random.uniform());
  bench::time_items(state, std::ssize(cube), [&] {
    return lode::fit_cp(cube, {.rank = 16, .max_iterations = 20, .tolerance = 0});
  });
}

}  // namespace

BENCHMARK_CAPTURE(nmf_20_steps, frobenius, lode::NmfLoss::frobenius)
    ->Arg(20'000)
    ->Arg(200'000)
    ->UseRealTime();
BENCHMARK_CAPTURE(nmf_20_steps, divergence, lode::NmfLoss::kullback_leibler)
    ->Arg(20'000)
    ->Arg(200'000)
    ->UseRealTime();
BENCHMARK(nmf_of_one_row)->Arg(2000)->UseRealTime();
BENCHMARK(topics)->Arg(20'000)->Arg(200'000)->UseRealTime();
BENCHMARK(sparse_svd)->Arg(20'000)->Arg(200'000)->UseRealTime();
BENCHMARK(completion_10_steps)->Arg(10'000)->Arg(100'000)->UseRealTime();
BENCHMARK(cp_20_steps)->Arg(200)->Arg(431)->UseRealTime();
