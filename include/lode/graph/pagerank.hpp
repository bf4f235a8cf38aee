// PageRank: where a surfer spends its time who follows an arc with probability `damping`, and
// otherwise, or at a dead end, jumps to a node drawn from the restart distribution.
//
// Gauss-Seidel sweeps need about half the steps of power iteration. To be repeatable, a sweep goes
// in waves of blocks: a block sees its own new scores and those of earlier waves, whichever thread
// runs it. Small traps, which settle slowly, get sweeps of their own. Large graphs start in
// `float`, which halves the memory that is read at random, and the bound counts its rounding. A
// sweep costs O(edges), and the memory is at most 21 bytes a node.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/parallel.hpp>
#include <lode/graph/detail/row_sums.hpp>
#include <lode/graph/detail/surfer.hpp>
#include <lode/graph/graph.hpp>
#include <lode/linalg/vector.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <ranges>
#include <span>
#include <variant>
#include <vector>

namespace lode::inline LODE_ISA {

struct PageRankOptions {
  double damping = 0.85;
  Numbers personalization = {};  ///< A weight for each node to restart at. Empty: all alike.
  Numbers start = {};            ///< Earlier scores, to begin from.
  Integer max_iterations = 100'000;
  double tolerance = 1e-9;  ///< On the sum of the scores' errors.
  Integer threads = 0;
  ProgressCallback progress = {};
};

struct PageRank {
  std::vector<double> scores = {};  ///< They sum to 1.
  Convergence convergence = {};     ///< Its residual bounds the sum of the scores' errors.
};

namespace detail {

/// As in a citation graph, whose scores then settle soonest from the last node to the first.
inline bool arcs_mostly_descend(const Adjacency& in) {
  std::size_t descending = 0;
  std::size_t all = 0;
  for (std::size_t node = 0; node < in.nodes(); node += 1 + in.nodes() / 256) {
    const std::span<const Node> sources = in.row(node);
    descending += static_cast<std::size_t>(sources.end() - std::ranges::upper_bound(sources, node));
    all += sources.size();
  }
  return 4 * descending > 3 * all;
}

class PageRankSweeps {
 public:
  PageRankSweeps(const Graph& graph, const PageRankOptions& options)
      : in_(&GraphRows::in(graph)),
        nodes_(graph.node_count()),
        damping_(checked_damping(options.damping)),
        tolerance_(options.tolerance),
        restart_("personalization", options.personalization, nodes_),
        blocks_(*in_, options.threads, 1U << 14U),
        waves_{blocks_.count(), std::max<std::size_t>(4, divide_up(blocks_.count(), 16))},
        backwards_(arcs_mostly_descend(*in_)),
        tallies_(blocks_.count()),
        restless_(blocks_.count()),
        strengths_(nodes_) {
    std::size_t widest = 0;
    for (std::size_t wave = 0; wave < waves_.count(); ++wave) {
      widest = std::max(widest, nodes_of(wave).size);
    }
    if (nodes_ < 1U << 17U || graph.is_weighted()) shares_ = Buffer<double>();
    std::visit([&](auto& shares) { shares.resize(nodes_ + widest); }, shares_);
    const NodeDistribution start =
        options.start.empty() ? restart_ : NodeDistribution("start", options.start, nodes_);
    with_shares([&]<class Share>(Share* shares) {
      parallel_for(blocks_.count(), blocks_.threads(), [&](std::size_t block, std::size_t) {
        for (std::size_t node = blocks_[block].first; node < blocks_[block].end(); ++node) {
          strengths_[node] = GraphRows::out(graph).strength(node);
          shares[node] = static_cast<Share>(start[node] / divisor(node));
          tallies_[block].add(shares[node] * divisor(node), strengths_[node], 0);
        }
      });
    });
    add_up();
    jumping_ = all_.jumping(damping_);
    double landing = 0;
    for (std::size_t node = 0; node < nodes_; ++node) {
      landing += strengths_[node] == 0 ? 0 : restart_[node];
    }
    rebound_ = 1 / std::max(landing, 0.125);
  }

  /// Returns a bound on the error: that on the residual, over 1 - damping.
  double sweep() {
    if (const auto* floats = std::get_if<Buffer<float>>(&shares_);
        floats != nullptr && floats_fall_short()) {
      shares_ = Buffer<double>(floats->begin(), floats->end());
    }
    with_shares([&](auto* shares) {
      with_weights(*in_, [&](auto weights) {
        settle_restless(shares, weights);
        for (std::size_t i = 0; i < waves_.count(); ++i) {
          run_wave(backwards_ ? waves_.count() - 1 - i : i, shares, weights);
        }
      });
    });
    add_up();
    const double shortfall = all_.jumping(damping_) - jumping_;
    jumping_ += rebound_ * shortfall;
    return (damping_ * all_.change + all_.rounding + std::abs(shortfall)) /
           ((1 - damping_) * all_.score);
  }

  std::vector<double> scores() && {
    with_shares([&](const auto* shares) {
      blocks_.for_each_node([&](Node node, std::size_t /*worker*/) {
        strengths_[node] = shares[node] * divisor(node) / all_.score;
      });
    });
    return std::move(strengths_);
  }

 private:
  struct Tally {
    void add(double new_score, double strength, double difference) {
      score += new_score;
      stranded += strength == 0 ? new_score : 0;
      change += difference;
    }

    [[nodiscard]] double jumping(double damping) const {
      return (1 - damping) * score + damping * stranded;
    }

    double score = 0;
    double stranded = 0;
    double change = 0;
    double rounding = 0;
    double restless_change = 0;
    double restless_work = 0;
  };

  [[nodiscard]] double divisor(std::size_t node) const {
    return strengths_[node] + (strengths_[node] == 0 ? 1 : 0);
  }

  [[nodiscard]] bool floats_fall_short() const {
    return all_.rounding > std::max(all_.change / 4, (1 - damping_) * tolerance_ / 3);
  }

  [[nodiscard]] IndexRange nodes_of(std::size_t wave) const {
    const std::size_t first = blocks_[waves_[wave].first].first;
    return {first, blocks_[waves_[wave].end() - 1].end() - first};
  }

  template <class Visit>
  void with_shares(Visit visit) {
    std::visit([&](auto& shares) { visit(shares.data()); }, shares_);
  }

  template <class Share, class Weights>
  void run_wave(std::size_t wave, Share* shares, Weights weights) {
    const std::size_t shift = nodes_ - nodes_of(wave).first;
    const auto for_each_block = [&](auto visit) {
      parallel_for(waves_[wave].size, blocks_.threads(),
                   [&](std::size_t j, std::size_t /*worker*/) { visit(waves_[wave].first + j); });
    };
    for_each_block(
        [&](std::size_t block) { tallies_[block] = update(block, shift, shares, weights); });
    for_each_block([&](std::size_t block) {
      const auto [first, size] = blocks_[block];
      std::copy_n(shares + first + shift, size, shares + first);
    });
  }

  /// Writes the block's new shares `shift` places on, where other blocks do not look.
  template <class Share, class Weights>
  Tally update(std::size_t block, std::size_t shift, Share* shares, Weights weights) {
    const auto [first, size] = blocks_[block];
    std::copy_n(shares + first, size, shares + first + shift);
    const auto newest = [=, start = first, count = size](std::size_t node) {
      return shares[node - start < count ? node + shift : node];
    };
    const NodeDistribution restart = restart_;
    const double damping = damping_;
    const double jumping = jumping_;
    const double far_above = all_.change == 0 ? 1 : 3 * all_.change / work(in_->arcs(), nodes_);
    std::vector<Node>& restless = restless_[block];
    restless.clear();
    Tally tally;
    for (std::size_t node = first; node < first + size; ++node) {
      double score =
          damping * row_sum(*in_, weights, node, shares, newest) + jumping * restart[node];
      const auto share = static_cast<Share>(score * (1 / divisor(node)));
      if constexpr (std::same_as<Share, float>) {
        tally.rounding += std::abs(score - share * divisor(node));
        score = share * divisor(node);
      }
      const double change = std::abs(score - shares[node] * divisor(node));
      tally.add(score, strengths_[node], change);
      if (change > far_above * work(in_->degree(node), 1)) [[unlikely]] {
        restless.push_back(static_cast<Node>(node));
        tally.restless_change += change;
        tally.restless_work += work(in_->degree(node), 1);
      }
      shares[node + shift] = share;
    }
    return tally;
  }

  static double work(std::size_t arcs, std::size_t nodes) {
    return static_cast<double>(static_cast<std::int64_t>(arcs + 4 * nodes));
  }

  /// If a few nodes made much of the last change, sweeps them alone, for at most half a sweep's
  /// work.
  template <class Share, class Weights>
  void settle_restless(Share* shares, Weights weights) {
    if (all_.restless_change <= all_.change / 8) return;
    double budget = work(in_->arcs(), nodes_) / 2;
    for (double change = all_.change; change > all_.restless_change / 256 && budget > 0;
         budget -= all_.restless_work) {
      change = 0;
      for (const Node node : restless_ | std::views::join) {
        const double sum =
            row_sum(*in_, weights, node, shares, [&](Node source) { return shares[source]; });
        const double score = damping_ * sum + jumping_ * restart_[node];
        change += std::abs(score - shares[node] * divisor(node));
        shares[node] = static_cast<Share>(score / divisor(node));
      }
    }
  }

  void add_up() {
    all_ = {};
    for (const Tally& tally : tallies_) {
      all_.score += tally.score;
      all_.stranded += tally.stranded;
      all_.change += tally.change;
      all_.rounding += tally.rounding;
      all_.restless_change += tally.restless_change;
      all_.restless_work += tally.restless_work;
    }
  }

  const Adjacency* in_;
  std::size_t nodes_;
  double damping_;
  double tolerance_;
  NodeDistribution restart_;
  NodeBlocks blocks_;
  Blocks waves_;
  bool backwards_;
  std::vector<Tally> tallies_;
  std::vector<std::vector<Node>>
      restless_;  ///< In each block, the nodes that changed far more than most.
  Tally all_;
  double jumping_ = 0;
  double rebound_ = 1;  ///< The jumps it takes to land on a node that is no dead end.
  std::vector<double> strengths_;
  /// What a node sends along an arc of weight 1; then room for a wave.
  std::variant<Buffer<float>, Buffer<double>> shares_;
};

}  // namespace detail

inline PageRank pagerank(const Graph& graph, const PageRankOptions& options = {}) {
  detail::IterationMonitor monitor(options);
  detail::PageRankSweeps sweeps(graph, options);
  while (monitor.running()) monitor.record(graph.node_count() == 0 ? 0 : sweeps.sweep());
  return {std::move(sweeps).scores(), monitor.convergence()};
}

/// PageRank at several dampings for the products of one, since each is a power series in its
/// damping with the same terms (Boldi, Santini and Vigna 2005). `damping` and `start` are unused.
inline std::vector<PageRank> pagerank_at_dampings(const Graph& graph, const Numbers& dampings,
                                                  const PageRankOptions& options = {}) {
  using namespace detail;
  const std::size_t nodes = graph.node_count();
  SurferStep step(graph, options.personalization, options.threads);
  double highest = 0;
  for (const double damping : dampings) highest = std::max(highest, checked_damping(damping));
  require_memory("the scores", 8 * static_cast<double>(dampings.size() * nodes));
  std::vector<double> walk(nodes);
  for (std::size_t node = 0; node < nodes; ++node) walk[node] = step.restart[node];
  std::vector<PageRank> results(dampings.size(), {walk});

  Buffer<double> steps(nodes);
  IterationMonitor monitor(options);
  for (int power = 1; monitor.running(); ++power) {
    const std::span<const double> moved = step(walk);
    for (std::size_t node = 0; node < nodes; ++node)
      steps[node] = moved[node] - std::exchange(walk[node], moved[node]);
    const double change = as_matrix(steps.data(), nodes, 1).cwiseAbs().sum();
    const auto bound = [&](double damping) {
      return change * std::pow(damping, power + 1) / (1 - damping);
    };
    monitor.record(bound(highest));
    for (std::size_t i = 0; i < dampings.size(); ++i) {
      const double factor = std::pow(dampings[i], power);
      for (std::size_t node = 0; node < nodes; ++node) {
        results[i].scores[node] += factor * steps[node];
      }
      results[i].convergence = monitor.judged(bound(dampings[i]));
    }
  }
  return results;
}

}  // namespace lode::inline LODE_ISA
