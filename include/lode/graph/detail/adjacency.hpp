// Compressed rows: the arcs out of node v are those from offsets[v] up to offsets[v + 1].
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/parallel.hpp>
#include <lode/graph/edge.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <type_traits>
#include <vector>

namespace lode::inline LODE_ISA::detail {

struct Adjacency {
  /// Zeros follow the targets, so that kernels may look ahead without a test.
  static constexpr std::size_t padding = 64;

  [[nodiscard]] std::size_t nodes() const { return offsets.empty() ? 0 : offsets.size() - 1; }
  [[nodiscard]] std::size_t arcs() const { return offsets.empty() ? 0 : offsets.back(); }
  [[nodiscard]] std::size_t degree(std::size_t node) const {
    return offsets[node + 1] - offsets[node];
  }
  [[nodiscard]] std::span<const Node> row(std::size_t node) const {
    return {targets.data() + offsets[node], degree(node)};
  }
  [[nodiscard]] std::span<const double> row_weights(std::size_t node) const {
    return weighted ? std::span(weights.data() + offsets[node], degree(node))
                    : std::span<const double>();
  }
  [[nodiscard]] double weight(std::size_t arc) const { return weighted ? weights[arc] : 1; }
  [[nodiscard]] double strength(std::size_t node) const {
    const std::span<const double> all = row_weights(node);
    return weighted ? std::accumulate(all.begin(), all.end(), 0.0)
                    : static_cast<double>(degree(node));
  }

  /// Calls `visit(target, weight)`.
  template <class Visit>
  [[gnu::always_inline]] void for_each_arc(std::size_t node, Visit visit) const {
    const std::size_t end = offsets[node + 1];
    for (std::size_t arc = offsets[node]; arc < end; ++arc) visit(targets[arc], weight(arc));
  }

  void allocate_arcs(std::size_t count) {
    targets.resize(count + padding);
    std::fill_n(&targets[count], padding, 0);
    weights.resize(weighted ? count : 0);
  }

  bool operator==(const Adjacency&) const = default;

  bool weighted = false;
  Buffer<std::uint64_t> offsets = {};
  Buffer<Node> targets = {};
  Buffer<double> weights = {};
};

/// Stands in for the weights of an unweighted graph, so that a kernel is written once.
struct UnitWeights {
  constexpr std::uint32_t operator[](std::size_t /*arc*/) const { return 1; }
};

/// Calls `run(weights)` with a pointer to the weights, or with `UnitWeights`.
template <class Run>
[[gnu::always_inline]] inline auto with_weights(const Adjacency& rows, Run run) {
  return rows.weighted ? run(rows.weights.data()) : run(UnitWeights{});
}

/// Runs of nodes with about equal work, and the threads to go through them with.
class NodeBlocks {
 public:
  NodeBlocks(const Adjacency& rows, Integer threads, std::size_t arcs_each = 1U << 15U) {
    constexpr std::size_t arcs_a_node_costs = 4;
    const auto work_before = [&](const std::uint64_t& offset) {
      return offset + arcs_a_node_costs * static_cast<std::size_t>(&offset - rows.offsets.data());
    };
    for (std::size_t first = 0; first < rows.nodes(); first = blocks_.back().end()) {
      const std::span rest(&rows.offsets[first], rows.nodes() - first);
      const auto end =
          std::ranges::lower_bound(rest, work_before(rest[0]) + arcs_each, {}, work_before);
      blocks_.push_back({first, static_cast<std::size_t>(end - rest.begin())});
    }
    threads_ = choose_threads(threads, blocks_.size());
  }

  [[nodiscard]] std::size_t count() const { return blocks_.size(); }
  [[nodiscard]] std::size_t threads() const { return threads_; }
  IndexRange operator[](std::size_t block) const { return blocks_[block]; }

  /// Calls `visit(node, worker)` on every node.
  template <class Visit>
  void for_each_node(const Visit& visit) const {
    parallel_for(count(), threads_, [&](std::size_t block, std::size_t worker) {
      const IndexRange range = blocks_[block];
      for (auto node = static_cast<Node>(range.first); node < range.end(); ++node) {
        visit(node, worker);
      }
    });
  }

 private:
  std::vector<IndexRange> blocks_;
  std::size_t threads_ = 1;
};

/// New rows for the nodes of `like`. `list(node, add)` is called twice a node, and calls
/// `add(target, weight)` for each arc.
template <class List>
Adjacency derive_rows(const Adjacency& like, bool weighted, Integer threads, const List& list) {
  const NodeBlocks blocks(like, threads);
  Adjacency rows{.weighted = weighted, .offsets = Buffer<std::uint64_t>(like.nodes() + 1)};
  rows.offsets[0] = 0;
  blocks.for_each_node([&](Node node, std::size_t /*worker*/) {
    std::uint64_t degree = 0;
    list(node, [&](Node /*target*/, double /*weight*/) { ++degree; });
    rows.offsets[node + 1] = degree;
  });
  std::partial_sum(rows.offsets.begin(), rows.offsets.end(), rows.offsets.begin());
  rows.allocate_arcs(rows.arcs());
  blocks.for_each_node([&](Node node, std::size_t /*worker*/) {
    std::size_t arc = rows.offsets[node];
    list(node, [&](Node target, double weight) {
      if (weighted) rows.weights[arc] = weight;
      rows.targets[arc++] = target;
    });
  });
  return rows;
}

}  // namespace lode::inline LODE_ISA::detail
