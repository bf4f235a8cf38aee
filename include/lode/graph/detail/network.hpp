// The graph that community methods work on: symmetric and without loops, with a mass at each node.
// A node may stand for a group of the original ones.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/parallel.hpp>
#include <lode/graph/graph.hpp>
#include <lode/graph/modularity.hpp>
#include <lode/graph/partition.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// The links of a graph as `Network` wants them. An undirected graph with no loop is not copied.
class Links {
 public:
  Links(const Graph& graph, Integer threads) : rows_(&GraphRows::out(graph)) {
    const Adjacency& out = *rows_;
    std::atomic<bool> usable = !graph.is_directed();
    NodeBlocks(out, threads).for_each_node([&](Node node, std::size_t /*worker*/) {
      if (usable && std::ranges::count(out.row(node), node) > 0) usable = false;
    });
    if (usable) return;
    own_ = derive_rows(out, out.weighted, threads, [&](Node node, auto add) {
      const auto add_link = [&](Node target, double weight) {
        if (target != node) add(target, weight);
      };
      out.for_each_arc(node, add_link);
      if (graph.is_directed()) GraphRows::in(graph).for_each_arc(node, add_link);
    });
    rows_ = &own_;
    graph.for_each_edge(
        [&](WeightedEdge edge) { loops_ += edge.from == edge.to ? edge.weight : 0; });
  }

  Links(const Links&) = delete;
  Links& operator=(const Links&) = delete;
  ~Links() = default;

  /// Rows are in no order, and may have repeats.
  [[nodiscard]] const Adjacency& rows() const { return *rows_; }
  [[nodiscard]] double loop_weight() const { return loops_; }

 private:
  const Adjacency* rows_;
  Adjacency own_;
  double loops_ = 0;
};

/// Rows that may have gaps between them.
template <class Weights>
struct Network {
  using Weight = std::remove_cvref_t<decltype(Weights{}[0])>;

  [[nodiscard]] std::size_t nodes() const { return masses->size(); }
  [[nodiscard]] std::span<const Node> row(Node node) const {
    return {targets + starts[node], targets + ends[node]};
  }

  /// Fetches the rows of the nodes after `order[i]`.
  [[gnu::always_inline]] void look_ahead(std::span<const Node> order, std::size_t i) const {
    const Node far = order[std::min(i + 16, order.size() - 1)];
    __builtin_prefetch(starts + far);
    __builtin_prefetch(ends + far);
    const std::size_t first = starts[order[std::min(i + 8, order.size() - 1)]];
    for (const std::size_t line : {0U, 1U, 2U}) simd::prefetch(targets + first, line * cache_line);
    if constexpr (std::is_pointer_v<Weights>) {
      simd::prefetch(weights + first, 0);
      simd::prefetch(weights + first, cache_line);
    }
  }

  /// Calls `visit(i, met)` with the labels of the neighbours of `nodes[i]`. They are looked up for
  /// many rows in one loop, in which cache misses overlap.
  template <class Visit>
  [[gnu::always_inline]] void for_each_row(std::span<const Node> nodes, const Node* labels,
                                           Buffer<Node>& buffer, Visit visit) const {
    constexpr std::size_t arcs_at_once = 512;
    for (std::size_t first = 0, end = 0; first < nodes.size();) {
      std::size_t count = 0;
      for (; end < nodes.size() && count < arcs_at_once; ++end) {
        look_ahead(nodes, end);
        __builtin_prefetch(masses->address(nodes[end]));
        __builtin_prefetch(labels + nodes[end]);
        const std::span<const Node> neighbors = row(nodes[end]);
        if (buffer.size() < count + neighbors.size() + overrun) {
          buffer.resize(2 * (arcs_at_once + neighbors.size()));
        }
        for (std::size_t i = 0; i < neighbors.size(); i += overrun) {
          std::memcpy(&buffer[count + i], &neighbors[i], overrun * sizeof(Node));
        }
        count += neighbors.size();
      }
      Node* met = buffer.data();
      for (Node& entry : std::span(met, count)) entry = labels[entry];
      for (; first < end; ++first) {
        const std::size_t size = row(nodes[first]).size();
        visit(first, std::span(met, size));
        met += size;
      }
    }
  }

  static constexpr std::size_t overrun = 32;  ///< How many targets past the last may be read.
  static_assert(overrun <= Adjacency::padding);

  const std::uint64_t* starts;
  const std::uint64_t* ends;
  const Node* targets;
  Weights weights;
  const Masses* masses;
  std::size_t arcs;
};

/// A thread's room for adding up one row by label. `sums` is all zeros between uses.
template <class Weight>
struct alignas(cache_line) Tally {
  Buffer<Weight> sums;
  Buffer<Node> labels;
  Buffer<Node> distinct;
};

/// A network whose nodes are groups of another's.
template <class Weight>
class Aggregate {
 public:
  template <class Weights>
  Aggregate(const Network<Weights>& fine, std::span<const Node> labels, std::size_t count,
            std::span<Tally<Weight>> tallies)
      : masses_(fine.masses->summed_by(labels, count)), starts_(count + 1, 0), ends_(count) {
    for (Node node = 0; node < labels.size(); ++node) {
      starts_[labels[node] + 1] += fine.row(node).size();
    }
    std::vector<std::size_t> cuts{0};
    for (std::size_t group = 0; group < count; ++group) {
      starts_[group + 1] = starts_[group] + std::min(starts_[group + 1], count);
      if (group + 1 == count || starts_[group + 1] - starts_[cuts.back()] > fine.arcs / 64 + 4096) {
        cuts.push_back(group + 1);
      }
    }
    targets_.resize(starts_.back() + Adjacency::padding);
    weights_.resize(starts_.back());
    Groups groups(labels, count);
    std::vector<double> inside(cuts.size());
    parallel_for(cuts.size() - 1, tallies.size(), [&](std::size_t block, std::size_t worker) {
      inside[block] = fill(fine, labels.data(), groups,
                           {cuts[block], cuts[block + 1] - cuts[block]}, tallies[worker]);
    });
    absorbed_ = std::accumulate(inside.begin(), inside.end(), 0.0) / 2;
    for (std::size_t group = 0; group < count; ++group) arcs_ += ends_[group] - starts_[group];
  }

  [[nodiscard]] Network<const Weight*> network() const {
    return {starts_.data(), ends_.data(), targets_.data(), weights_.data(), &masses_, arcs_};
  }
  /// The weight of the links that fell inside groups.
  [[nodiscard]] double absorbed() const { return absorbed_; }

 private:
  template <class Weights>
  double fill(const Network<Weights> fine, const Node* labels, Groups& groups, IndexRange block,
              Tally<Weight>& tally) {
    tally.distinct.resize(groups.count() + 1);
    Weight* const sums = tally.sums.data();
    Node* const distinct = tally.distinct.data();
    std::size_t count = 0;
    double inside = 0;
    std::size_t next = starts_[block.first];
    auto group = static_cast<Node>(block.first);
    const std::span<const Node> nodes = groups.members(block);
    fine.for_each_row(nodes, labels, tally.labels, [&](std::size_t i, std::span<const Node> met) {
      for (const Node label : met) __builtin_prefetch(sums + label);
      std::size_t arc = fine.starts[nodes[i]];
      for (const Node label : met) {
        const Weight weight = fine.weights[arc++];
        distinct[count] = label;
        count += sums[label] == 0 && weight != 0 ? 1U : 0U;
        sums[label] += weight;
      }
      if (nodes[i] != groups[group].back()) return;
      inside += static_cast<double>(sums[group]);
      starts_[group] = next;
      for (const Node label : std::span(distinct, std::exchange(count, 0))) {
        targets_[next] = label;
        weights_[next] = std::exchange(sums[label], 0);
        next += label != group ? 1 : 0;
      }
      ends_[group++] = next;
    });
    return inside;
  }

  Masses masses_;
  Buffer<std::uint64_t> starts_;
  Buffer<std::uint64_t> ends_;
  Buffer<Node> targets_;
  Buffer<Weight> weights_;
  std::size_t arcs_ = 0;
  double absorbed_ = 0;
};

}  // namespace lode::inline LODE_ISA::detail
