// Gibbs sampling of a factor graph (Geman and Geman 1984), in several chains from random starts.
//
// A chain that redraws one variable at a time cannot cross the zeros of a table, so the variables
// of a small factor with zeros, or nearly so, are also redrawn together. The spread between the
// chains gives a standard error, which stays large if they are stuck in different places.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/graphical/detail/conditioned.hpp>
#include <lode/graphical/detail/distributions.hpp>
#include <lode/graphical/inference_results.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class GibbsChains {
 public:
  /// Half the chains of a network start from its own draws, which reach modes that are narrow.
  GibbsChains(const ModelTables& whole, Conditioned model, Seed seed, Integer threads)
      : model_(std::move(model)), threads_(threads), factors_of_(model_.sizes.size()) {
    for (std::size_t f = 0; f < model_.factors.size(); ++f) {
      for (const Node v : model_.factors[f].scope) factors_of_[v].push_back(f);
    }
    for (FactorTable& factor : model_.factors) {
      const auto [least, most] = std::ranges::minmax(factor.values);
      if (most == 0) fail_on_zero_probability();
      const bool is_small =
          factor.values.size() <= 256 &&
          std::ranges::all_of(factor.scope, [&](Node v) { return factors_of_[v].size() <= 64; });
      if (least < 1e-3 * most && factor.scope.size() > 1 && is_small) {
        add_block(factor.scope);
      }
      for (double& value : factor.values) value = value > 0 ? std::log(value) : penalty;
    }
    first_single_ = blocks_.size();
    std::size_t states = 0;
    for (Node v = 0; v < model_.sizes.size(); ++v) {
      if (!model_.is_free(v)) continue;
      add_block({v});
      states += model_.sizes[v];
    }
    for (std::size_t c = 0; c < chain_count; ++c) {
      Walker& chain =
          chains_.emplace_back(Walker{Random(seed, c), model_.states, std::vector<double>(states)});
      if (c % 2 == 0) draw_forward(whole, chain.states.data(), chain.random);
      for (Node v = 0; v < model_.sizes.size(); ++v) {
        if (chain.states[v] < 0) {
          chain.states[v] = static_cast<int>(chain.random.below(model_.sizes[v]));
        }
      }
    }
  }

  Approximation run(IterationMonitor monitor) && {
    constexpr int least_rounds = 10;
    run_round(/*counted=*/false);
    Approximation found = pooled().first;
    while (monitor.running()) {
      run_round(/*counted=*/true);
      double error = 0;
      std::tie(found, error) = pooled();
      monitor.record(error, monitor.convergence().iterations + 1 >= least_rounds);
    }
    if (found.best_states.empty() && !model_.sizes.empty()) {
      fail(
          "Gibbs sampling found no joint state of positive weight; either the evidence has "
          "probability zero, or "
          "this model needs more iterations or another method");
    }
    found.convergence = monitor.convergence();
    return found;
  }

 private:
  static constexpr std::size_t chain_count = 16;
  static constexpr int sweeps_a_round = 100;
  /// Stands for log 0, so that a chain can find its way out of impossible states.
  static constexpr double penalty = -1e7;

  /// Variables that are redrawn together, and each factor's offsets for their joint states.
  struct Block {
    Scope scope;
    std::size_t entries;
    std::vector<std::size_t> factors = {};
    Buffer<std::uint32_t> offsets = {};
  };

  struct alignas(cache_line) Walker {
    Random random;
    std::vector<int> states;
    std::vector<double> sums;  ///< Of each single variable's conditional distribution.
    double sweeps = 0;
    std::vector<int> best_states = {};
    double best_score = 0;
    std::vector<double> weights = {};
  };

  void add_block(const Scope& scope) {
    Block block{scope, entry_count(scope, model_.sizes)};
    for (const Node v : scope) {
      block.factors.insert(block.factors.end(), factors_of_[v].begin(), factors_of_[v].end());
    }
    std::ranges::sort(block.factors);
    block.factors.erase(std::ranges::unique(block.factors).begin(), block.factors.end());
    for (const std::size_t f : block.factors) {
      append_offsets(scope, model_.factors[f].scope, model_.sizes, block.offsets);
    }
    blocks_.push_back(std::move(block));
  }

  /// Leaves the block's distribution in the chain's weights.
  void redraw(const Block& block, Walker& chain) const {
    for (const Node v : block.scope) chain.states[v] = 0;
    chain.weights.assign(block.entries, 0);
    const std::uint32_t* offsets = block.offsets.data();
    for (const std::size_t f : block.factors) {
      const FactorTable& factor = model_.factors[f];
      const double* const logs =
          &factor.values[entry_at(factor.scope, chain.states.data(), model_.sizes)];
      for (double& weight : chain.weights) weight += logs[*offsets++];
    }
    const double most = std::ranges::max(chain.weights);
    for (double& weight : chain.weights) weight = weight < most - 700 ? 0 : std::exp(weight - most);
    divide_by_sum(chain.weights);
    write_states(block.scope, draw_index(chain.weights, chain.random), model_.sizes,
                 chain.states.data());
  }

  /// Whether the chain's state is possible. Remembers the best.
  bool review(Walker& chain) const {
    double score = 0;
    for (const FactorTable& factor : model_.factors) {
      const double own = factor.values[entry_at(factor.scope, chain.states.data(), model_.sizes)];
      if (own == penalty) return false;
      score += own;
    }
    if (chain.best_states.empty() || score > chain.best_score) {
      chain.best_score = score;
      chain.best_states = chain.states;
    }
    return true;
  }

  void run_round(bool counted) {
    parallel_for(chain_count, choose_threads(threads_, chain_count),
                 [&](std::size_t c, std::size_t /*worker*/) {
                   Walker& chain = chains_[c];
                   for (int sweep = 0; sweep < sweeps_a_round; ++sweep) {
                     const bool counts = review(chain) && counted;
                     double* sum = chain.sums.data();
                     for (std::size_t b = 0; b < blocks_.size(); ++b) {
                       redraw(blocks_[b], chain);
                       if (!counts || b < first_single_) continue;
                       for (const double weight : chain.weights) *sum++ += weight;
                     }
                     chain.sweeps += counts ? 1 : 0;
                   }
                 });
  }

  /// The mean of the chains, and its largest standard error.
  [[nodiscard]] std::pair<Approximation, double> pooled() const {
    Approximation found{std::vector<std::vector<double>>(model_.sizes.size())};
    std::vector<const Walker*> counted;
    for (const Walker& chain : chains_) {
      if (chain.sweeps > 0) counted.push_back(&chain);
    }
    if (counted.empty()) return {found, 1};
    found.best_states = std::ranges::max(counted, {}, &Walker::best_score)->best_states;
    const auto count = static_cast<double>(counted.size());
    double widest = counted.size() < chain_count ? 1 : 0;
    std::size_t place = 0;
    for (const Block& block : std::span(blocks_).subspan(first_single_)) {
      for (const std::size_t end = place + block.entries; place < end; ++place) {
        double mean = 0;
        double squares = 0;
        for (const Walker* chain : counted) mean += chain->sums[place] / chain->sweeps / count;
        for (const Walker* chain : counted) {
          squares += std::pow(chain->sums[place] / chain->sweeps - mean, 2);
        }
        found.distributions[block.scope[0]].push_back(mean);
        widest = std::max(widest, std::sqrt(squares / chain_count / (chain_count - 1)));
      }
    }
    return {found, widest};
  }

  Conditioned model_;  ///< In logarithms.
  Integer threads_;
  std::vector<std::vector<std::size_t>> factors_of_;
  std::vector<Block> blocks_;
  std::size_t first_single_ = 0;
  std::vector<Walker> chains_;
};

}  // namespace lode::inline LODE_ISA::detail
