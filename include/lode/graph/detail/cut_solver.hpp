// Minimum cuts: search forests within blocks of nodes in parallel, then over all of them, and the
// pseudoflow algorithm for whatever those leave undone within a budget linear in the size.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/graph/detail/pseudoflow.hpp>
#include <lode/graph/detail/search_trees.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class CutSolver {
 public:
  CutSolver(FlowNetwork given, Integer threads)
      : network(std::move(given)), threads_(threads), forests_(network.size()) {}

  /// Goes on from the network's present residuals and excesses.
  void solve() {
    if (search_forests()) return;
    Pseudoflow pseudoflow(network);
    pseudoflow.solve();
    for (Node v = 0; v < network.size(); ++v) {
      forests_.sides[v] = pseudoflow.reaches_deficit(v) ? Side::sink : Side::source;
    }
  }

  /// After `solve`. Of the minimum cuts, this is the one with the largest source side.
  [[nodiscard]] bool on_source_side(Node v) const { return forests_.sides[v] != Side::sink; }

  FlowNetwork network;

 private:
  struct BlockResult {
    std::vector<Node> border;
    std::uint32_t time = 0;
    bool finished = false;
  };

  /// One block, if most nodes have a neighbour outside theirs.
  [[nodiscard]] Blocks local_blocks() {
    const Blocks blocks = flow_blocks(network.size());
    std::ptrdiff_t lead = 0;
    for (Node v = 0; v < network.size() && blocks.count() > 1; v += 61) {
      const auto is_near = [&](const FlowArc& arc) {
        return arc.head / blocks.block_size == v / blocks.block_size;
      };
      lead += std::ranges::all_of(network.arcs_of(v), is_near) ? 1 : -1;
    }
    return lead >= 0 ? blocks : Blocks{network.size(), network.size()};
  }

  bool search_forests() {
    // The cap keeps the forests' clocks within 32 bits.
    const std::size_t budget =
        std::min<std::size_t>(6 * (network.arc_count + network.size()), largest_count);
    const Blocks blocks = local_blocks();
    std::vector<BlockResult> results(blocks.count());
    parallel_for(blocks.count(), choose_threads(threads_, blocks.count()),
                 [&](std::size_t b, std::size_t /*worker*/) {
                   ForestSearch search(network, forests_, blocks[b]);
                   results[b].border = search.plant();
                   results[b].finished =
                       search.run(budget / std::min<std::size_t>(blocks.count(), 2));
                   results[b].time = search.time();
                 });
    if (!std::ranges::all_of(results, &BlockResult::finished)) return false;
    if (results.size() <= 1) return true;
    ForestSearch search(network, forests_, {0, network.size()},
                        std::ranges::max(results, {}, &BlockResult::time).time);
    for (const BlockResult& result : results) {
      for (const Node v : result.border) search.wake(v);
    }
    return search.run(budget);
  }

  Integer threads_;
  SearchForests forests_;
};

}  // namespace lode::inline LODE_ISA::detail
