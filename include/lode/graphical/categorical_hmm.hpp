// Fits a hidden Markov model to sequences of symbols, by Baum-Welch.
//
// A random start often leads to a poor local maximum, so a long fit starts from the best of a few
// short ones on a sample of the data (Biernacki, Celeux and Govaert 2003).
#pragma once

#include <lode/core/config.hpp>
#include <lode/graphical/categorical_emission.hpp>
#include <lode/graphical/hmm_training.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

using CategoricalHmm = Hmm<CategoricalEmission>;

struct CategoricalHmmOptions {
  Integer states = 2;
  Integer symbols = 0;   ///< The size of the alphabet. 0: one more than the largest symbol.
  Integer restarts = 1;  ///< Runs from different starts; the likeliest wins.
  double pseudocount = 0;
  KnownStates labels = {};
  Integer max_iterations = 500;
  double tolerance = 1e-6;  ///< On the gain in log-likelihood for each step.
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

namespace detail {

inline std::vector<double> symbol_counts(const Observations<int>& data, std::int64_t symbols) {
  constexpr std::int64_t most_symbols = 1 << 24;
  if (symbols == 0) {
    int largest = 0;
    for (const int symbol : data.values) largest = std::max(largest, symbol);
    symbols = std::int64_t{largest} + 1;
  }
  std::vector<double> counts(checked("symbols", symbols, 1, most_symbols));
  data.check_each([&](std::span<const int> values) { check_symbols(values, counts.size()); });
  for (const int symbol : data.values) ++counts[static_cast<std::size_t>(symbol)];
  return counts;
}

inline CategoricalEmission random_emission(std::span<const double> counts, std::size_t states,
                                           Random& random) {
  require_memory("the emissions", 64 * static_cast<double>(counts.size() * state_width(states)));
  Matrix<double> rows(states, counts.size());
  for (std::size_t state = 0; state < states; ++state) {
    const std::span<double> row = span_of_row(rows, state);
    for (std::size_t k = 0; k < row.size(); ++k) {
      row[k] = (counts[k] + 0.01) * std::exp(random.normal());
    }
    divide_by_sum(row);
  }
  return CategoricalEmission(std::move(rows));
}

/// Evenly spaced stretches, with about `wanted` steps in all.
inline Observations<int> some_stretches(const Observations<int>& data, std::size_t wanted) {
  const Blocks stretches{data.steps(), 500};
  Observations<int> sample;
  auto end = data.ends.begin();
  for (std::size_t s = 0; s < stretches.count(); s += divide_up(data.steps(), wanted)) {
    for (std::size_t first = stretches[s].first; first < stretches[s].end();) {
      end = std::upper_bound(end, data.ends.end(), first);
      const std::size_t size = std::min(*end, stretches[s].end()) - first;
      std::ranges::copy(data.values_at({first, size}), std::back_inserter(sample.values));
      sample.ends.push_back(sample.values.size());
      first += size;
    }
  }
  return sample;
}

inline CategoricalHmm piloted_start(const Observations<int>& data, std::span<const double> counts,
                                    std::size_t states, Integer threads, Random& random) {
  const Observations<int> sample =
      some_stretches(data, 30'000 + 20 * states * (states + counts.size()));
  const HmmStepOptions briefly{.max_iterations = 20, .tolerance = 0};
  const auto run = [&](std::size_t pilot) {
    CategoricalHmm start =
        first_hmm(random_emission(counts, states, random), pilot % 2 == 0, random);
    return scored(BaumWelch(std::move(start), sample, {}, {.pseudocount = 0.05}, threads)
                      .run(IterationMonitor(briefly)));
  };
  return best_of_runs(6, run).model;
}

inline CategoricalHmm fit_symbols(const Observations<int>& data,
                                  const CategoricalHmmOptions& options) {
  const std::vector<double> counts = symbol_counts(data, options.symbols);
  return best_hmm(data, options, [&](std::size_t restart, Random& random) {
    const auto states = static_cast<std::size_t>(options.states);
    if (options.max_iterations >= 100 && options.labels.values.empty()) {
      return piloted_start(data, counts, states, options.threads, random);
    }
    CategoricalEmission emission = random_emission(counts, states, random);
    align_with_labels(emission, data, options.labels);
    return first_hmm(std::move(emission), restart % 2 == 0, random);
  });
}

}  // namespace detail

template <Sequences Given>
CategoricalHmm fit_categorical_hmm(const Given& sequences,
                                   const CategoricalHmmOptions& options = {}) {
  return detail::fit_symbols(detail::Observations<int>(sequences), options);
}

}  // namespace lode::inline LODE_ISA
