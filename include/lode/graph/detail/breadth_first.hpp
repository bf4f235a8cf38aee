// Breadth-first search from one node, and from hundreds at once.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/parallel.hpp>
#include <lode/core/simd.hpp>
#include <lode/graph/detail/adjacency.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// When the frontier is wide, the nodes not yet reached look for a parent in it instead, and most
/// stop at their first arcs (Beamer, Asanovic and Patterson 2012).
class BreadthFirst {
 public:
  BreadthFirst(const Adjacency& out, const Adjacency& in, Integer threads)
      : out_(&out), in_(&in), blocks_(in, threads), distances_(out.nodes(), -1) {
    queue_.reserve(out.nodes());
  }

  /// Returns the greatest distance.
  int search(Node source) {
    for (const Node node : queue_) distances_[node] = -1;
    queue_.assign(1, source);
    distances_[source] = 0;
    std::size_t arcs_left = out_->arcs();
    for (std::size_t first = 0; first < queue_.size();) {
      const std::span frontier(queue_.data() + first, queue_.size() - first);
      first = queue_.size();
      std::size_t arcs = 0;
      for (const Node node : frontier) arcs += out_->degree(node);
      arcs_left -= arcs;
      12 * arcs > arcs_left + 4 * out_->nodes() ? pull(frontier) : push(frontier);
    }
    return distances_[queue_.back()];
  }

  /// -1 for a node that was not reached.
  [[nodiscard]] std::vector<int>& distances() { return distances_; }
  [[nodiscard]] std::span<const Node> reached() const { return queue_; }

 private:
  void push(std::span<const Node> frontier) {
    const int distance = distances_[frontier[0]] + 1;
    for (std::size_t i = 0; i < frontier.size(); ++i) {
      if (i + 8 < frontier.size()) __builtin_prefetch(out_->row(frontier[i + 8]).data());
      for (const Node target : out_->row(frontier[i])) {
        if (distances_[target] >= 0) continue;
        distances_[target] = distance;
        queue_.push_back(target);
      }
    }
  }

  void pull(std::span<const Node> frontier) {
    const int distance = distances_[frontier[0]] + 1;
    marked_.assign(distances_.size(), false);
    for (const Node node : frontier) marked_[node] = true;
    blocks_.for_each_node([&](Node node, std::size_t /*worker*/) {
      if (distances_[node] < 0 &&
          std::ranges::any_of(in_->row(node), [&](Node parent) { return marked_[parent]; })) {
        distances_[node] = distance;
      }
    });
    for (Node node = 0; node < distances_.size(); ++node) {
      if (distances_[node] == distance) queue_.push_back(node);
    }
  }

  const Adjacency* out_;
  const Adjacency* in_;
  NodeBlocks blocks_;
  std::vector<int> distances_;
  std::vector<Node> queue_;
  std::vector<bool> marked_;
};

/// Each search is one bit of a node's word, so one visit serves all the searches that arrive
/// together (Then et al. 2014).
class ManySearches {
 public:
  static constexpr std::size_t groups = 4;
  static constexpr std::size_t width = 64 * groups;
  using Counts = std::array<std::uint64_t, groups>;

  /// Calls `found(distance, counts)`, with the pairs at that distance for each 64 sources.
  template <class Found>
  void search(const Adjacency& rows, std::span<const Node> sources, Found found) {
    states_.assign(rows.nodes(), State{});
    arrivals_.resize(rows.nodes() + 1);
    std::size_t count = sources.size();
    for (std::size_t i = 0; i < count; ++i) {
      states_[arrivals_[i] = sources[i]].arriving[i / 64] = std::uint64_t{1} << i % 64;
    }
    for (std::size_t distance = 0; count > 0; ++distance) {
      const Counts counts = settle(count);
      if (distance > 0 && !frontier_.empty()) found(distance, counts);
      count = spread(rows);
    }
  }

 private:
  using Bits [[gnu::vector_size(sizeof(Counts))]] = std::uint64_t;

  struct State {
    Bits seen;
    Bits arriving;
  };
  struct Visit {
    Bits searches;
    Node node;
  };

  /// Makes the frontier of the arrivals that are new.
  Counts settle(std::size_t count) {
    Counts counts{};
    frontier_.resize(count);
    std::size_t kept = 0;
    for (const Node node : std::span(arrivals_).first(count)) {
      State& state = states_[node];
      const Bits fresh = state.arriving & ~state.seen;
      state.seen |= fresh;
      state.arriving = Bits{};
      frontier_[kept] = {fresh, node};
      kept += (fresh[0] | fresh[1] | fresh[2] | fresh[3]) != 0 ? 1U : 0U;
      LODE_UNROLL
      for (std::size_t i = 0; i < groups; ++i) {
        counts[i] += static_cast<std::uint64_t>(std::popcount(fresh[i]));
      }
    }
    frontier_.resize(kept);
    return counts;
  }

  std::size_t spread(const Adjacency& rows) {
    State* const states = states_.data();
    // With a wide frontier it is cheaper to settle every node, in order, than to list the arrivals.
    if (frontier_.size() > rows.nodes() / 8) {
      for (const auto& [searches, node] : frontier_) {
        for (const Node& target : rows.row(node)) {
          __builtin_prefetch(states + (&target)[16]);
          states[target].arriving |= searches;
        }
      }
      std::ranges::iota(arrivals_, 0);
      return rows.nodes();
    }
    listed_.resize(rows.nodes());
    std::size_t count = 0;
    for (const auto& [searches, node] : frontier_) {
      for (const Node target : rows.row(node)) {
        states[target].arriving |= searches;
        arrivals_[count] = target;
        count += 1U - std::exchange(listed_[target], 1);
      }
    }
    for (const Node node : std::span(arrivals_).first(count)) listed_[node] = 0;
    return count;
  }

  Buffer<State> states_;
  Buffer<Visit> frontier_;
  Buffer<Node> arrivals_;
  std::vector<std::uint16_t> listed_;
};

/// Searches from distinct sources. Calls `found(worker, group, distance, pairs)`, where source i is
/// in group i / 64.
template <class Found>
void search_from_all(const Adjacency& rows, std::span<const Node> sources, std::size_t threads,
                     const Found& found) {
  const Blocks batches{sources.size(), ManySearches::width};
  std::vector<ManySearches> searches(threads);
  parallel_for(batches.count(), threads, [&](std::size_t batch, std::size_t worker) {
    const auto [first, size] = batches[batch];
    searches[worker].search(rows, sources.subspan(first, size),
                            [&](std::size_t distance, const ManySearches::Counts& counts) {
                              for (std::size_t i = 0; i < counts.size(); ++i) {
                                if (counts[i] > 0) {
                                  found(worker, batch * counts.size() + i, distance, counts[i]);
                                }
                              }
                            });
  });
}

}  // namespace lode::inline LODE_ISA::detail
