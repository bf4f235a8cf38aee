// Fits a hidden Markov model to sequences of symbols, by Baum-Welch from random starts.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graphical/categorical_emission.hpp>
#include <lode/graphical/hmm_training.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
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

inline CategoricalHmm fit_symbols(const Observations<int>& data,
                                  const CategoricalHmmOptions& options) {
  constexpr std::int64_t most_symbols = 1 << 24;
  std::int64_t size = options.symbols;
  if (size == 0) {
    int largest = 0;
    for (const int symbol : data.values) largest = std::max(largest, symbol);
    size = std::int64_t{largest} + 1;
  }
  const std::size_t symbols = checked("symbols", size, 1, most_symbols);
  return best_hmm(data, options, [&](Random& random) {
    const auto states = static_cast<std::size_t>(options.states);
    require_memory("the emissions", 64 * static_cast<double>(symbols * state_width(states)));
    Matrix<double> rows(states, symbols);
    rows.setConstant(1 / static_cast<double>(symbols));
    data.check(CategoricalEmission(rows.topRows(1)));
    std::vector<double> counts(symbols, 0.01);
    for (const int symbol : data.values) ++counts[static_cast<std::size_t>(symbol)];
    for (std::size_t state = 0; state < states; ++state) {
      const std::span<double> row = span_of_row(rows, state);
      for (std::size_t k = 0; k < symbols; ++k) row[k] = counts[k] * std::exp(random.normal());
      divide_by_sum(row);
    }
    CategoricalEmission emission(rows);
    align_with_labels(emission, data, options.labels);
    return emission;
  });
}

}  // namespace detail

template <Sequences Given>
CategoricalHmm fit_categorical_hmm(const Given& sequences,
                                   const CategoricalHmmOptions& options = {}) {
  return detail::fit_symbols(detail::Observations<int>(sequences), options);
}

}  // namespace lode::inline LODE_ISA
