// Random walks, which take each arc in proportion to its weight. A step takes constant time.
//
// Walks advance in groups, so that their cache misses overlap.
#pragma once

#include <lode/core/alias_table.hpp>
#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/parallel.hpp>
#include <lode/core/random.hpp>
#include <lode/graph/graph.hpp>
#include <lode/linalg/matrix.hpp>
#include <lode/linalg/vector.hpp>

#include <array>
#include <cstddef>
#include <vector>

namespace lode::inline LODE_ISA {

struct WalkOptions {
  Integer steps = 80;
  Seed seed = 0;
  Integer threads = 0;
};

/// Row i is a walk from `starts[i]`, which comes first. After a dead end the row holds -1.
inline Matrix<int> random_walks(const Graph& graph, const Integers& starts,
                                const WalkOptions& options = {}) {
  using namespace detail;
  const Adjacency& rows = GraphRows::out(graph);
  const std::size_t length = checked("steps", options.steps, 0) + 1;
  require_memory("the walks", 4 * static_cast<double>(length) * static_cast<double>(starts.size()));
  for (const std::int64_t start : starts) checked_node("a start", start, graph);

  Buffer<AliasEntry> tables(rows.weights.size());
  std::vector<std::uint8_t> stranded(rows.weighted ? rows.nodes() : 0);
  if (rows.weighted) {
    const NodeBlocks blocks(rows, options.threads);
    std::vector<AliasBuilder> builders(blocks.threads());
    blocks.for_each_node([&](Node node, std::size_t worker) {
      stranded[node] = rows.strength(node) == 0 ? 1 : 0;
      if (stranded[node] == 0) {
        builders[worker].build(rows.row_weights(node), &tables[rows.offsets[node]]);
      }
    });
  }
  const auto choose_arc = [&](int at, std::uint64_t bits) -> const Node* {
    const auto node = static_cast<Node>(at);
    if (at < 0 || rows.degree(node) == 0 || (rows.weighted && stranded[node] == 1)) return nullptr;
    const std::size_t first = rows.offsets[node];
    return &rows.targets[first + (rows.weighted
                                      ? draw_alias({&tables[first], rows.degree(node)}, bits)
                                      : multiply_wide(bits, rows.degree(node)).high)];
  };

  constexpr std::size_t together = 64;
  Matrix<int> walks(starts.size(), length);
  const Blocks groups{starts.size(), together};
  const std::size_t threads =
      choose_threads(options.threads, std::min(groups.count(), starts.size() * length >> 13U));
  parallel_for(groups.count(), threads, [&](std::size_t group, std::size_t /*worker*/) {
    const auto [first, size] = groups[group];
    Random random(options.seed, group);
    int* const cells = row_of(walks, first);
    std::array<const Node*, together> arcs{};
    for (std::size_t i = 0; i < size; ++i) cells[i * length] = static_cast<int>(starts[first + i]);
    for (std::size_t step = 1; step < length; ++step) {
      for (std::size_t i = 0; i < size; ++i) {
        __builtin_prefetch(arcs[i] = choose_arc(cells[i * length + step - 1], random.bits()));
      }
      for (std::size_t i = 0; i < size; ++i) {
        cells[i * length + step] = arcs[i] == nullptr ? -1 : static_cast<int>(*arcs[i]);
        if (arcs[i] != nullptr) __builtin_prefetch(&rows.offsets[*arcs[i]]);
      }
    }
  });
  return walks;
}

}  // namespace lode::inline LODE_ISA
