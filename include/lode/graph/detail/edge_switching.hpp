// Simple graphs with given degrees. A switch turns edges a-b and c-d into a-d and c-b, which keeps
// every degree. Switches remove loops and repeats, and then mix the graph.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/random.hpp>
#include <lode/graph/detail/pair_table.hpp>
#include <lode/graph/edge.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// The test of Erdos and Gallai.
inline void require_graphical(std::span<const std::int64_t> degrees) {
  std::vector<std::int64_t> counts(degrees.size() + 1);
  for (const std::int64_t degree : degrees) {
    ++counts[checked("a degree", degree, 0, Integer(degrees.size() - 1))];
  }
  // Going down the sorted degrees, `room` is the sum of min(degree, k) over all nodes, and holds
  // for every k that is at most the k-th degree. The later inequalities follow from those.
  std::int64_t needed = 0;
  std::int64_t room = 0;
  auto at_least_k = std::ssize(degrees);
  std::int64_t k = 0;
  for (std::size_t degree = degrees.size(); degree > 0; --degree) {
    for (std::int64_t left = counts[degree]; left > 0 && std::cmp_less(k, degree); --left) {
      at_least_k -= counts[static_cast<std::size_t>(k++)];
      room += at_least_k;
      needed += static_cast<std::int64_t>(degree);
      if (needed > room - k) {
        fail("no simple graph has these degrees: the ", k, " largest sum to ", needed,
             ", and there is room for ", room - k);
      }
    }
  }
}

/// Havel and Hakimi: each node in turn joins those that lack the most edges.
inline Buffer<Edge> havel_hakimi(std::span<const std::int64_t> degrees) {
  std::vector<Node> order(degrees.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](Node node) { return std::pair(-degrees[node], node); });
  std::vector<std::int64_t> lacking;
  lacking.reserve(order.size());
  for (const Node node : order) lacking.push_back(degrees[node]);
  Buffer<Edge> edges;
  for (auto node = lacking.begin(); node != lacking.end() && *node > 0; ++node) {
    const auto join = [&](auto first, auto last) {
      for (; first != last; ++first) {
        --*first;
        edges.emplace_back(order.begin()[node - lacking.begin()],
                           order.begin()[first - lacking.begin()]);
      }
    };
    // Taking the last of the tied nodes keeps the list sorted.
    const auto [tied, after] =
        std::equal_range(node + 1, lacking.end(), node[*node], std::greater{});
    join(node + 1, tied);
    join(after - (node + 1 + *node - tied), after);
  }
  return edges;
}

class EdgeSwitcher {
 public:
  EdgeSwitcher(std::span<Edge> edges, Random random)
      : edges_(edges), copies_(edges.size()), random_(random) {
    for (std::size_t i = 0; i < edges.size(); ++i) {
      copies_.prefetch(edges[std::min(i + 16, edges.size() - 1)]);
      if (++copies_[edges[i]] > 1 || edges[i].from == edges[i].to) faulty_.push_back(i);
    }
  }

  [[nodiscard]] std::size_t faults() const { return faulty_.size(); }

  /// False if some loop or repeat resists, as it may when few graphs have these degrees.
  bool repair() {
    std::size_t budget = 20 * edges_.size();
    for (const std::size_t i : faulty_) {
      while (edges_[i].from == edges_[i].to || copies_.find(edges_[i]) > 1) {
        if (budget-- == 0) return false;
        try_switch(i, random_.below(2 * edges_.size()));
      }
    }
    return true;
  }

  void mix(std::size_t attempts) {
    std::array<std::pair<std::size_t, std::size_t>, 16> picks;
    for (std::size_t done = 0; done < attempts; done += picks.size()) {
      for (auto& [edge, end] : picks) {
        edge = random_.below(edges_.size());
        end = random_.below(2 * edges_.size());
        __builtin_prefetch(&edges_[edge]);
        __builtin_prefetch(&edges_[end / 2]);
      }
      for (const auto& [edge, end] : picks) {
        const auto [a, b] = edges_[edge];
        const auto [c, d] = starting_at(end);
        for (const Edge pair : {Edge{a, b}, Edge{c, d}, Edge{a, d}, Edge{c, b}}) {
          copies_.prefetch(pair);
        }
      }
      for (const auto& [edge, end] : picks) try_switch(edge, end);
    }
  }

 private:
  [[nodiscard]] Edge starting_at(std::size_t end) const {
    const Edge edge = edges_[end / 2];
    return end % 2 == 0 ? edge : Edge{edge.to, edge.from};
  }

  void try_switch(std::size_t edge, std::size_t other_end) {
    const auto [a, b] = edges_[edge];
    const auto [c, d] = starting_at(other_end);
    if (a == d || c == b || (a == b && c == d) || copies_.find({a, d}) > 0 ||
        copies_.find({c, b}) > 0) {
      return;
    }
    replace(edges_[edge], {a, d});
    replace(edges_[other_end / 2], {c, b});
  }

  void replace(Edge& edge, Edge with) {
    if (--copies_[edge] == 0) copies_.erase(edge);
    ++copies_[edge = with];
  }

  std::span<Edge> edges_;
  PairTable copies_;
  Random random_;
  std::vector<std::size_t> faulty_;
};

}  // namespace lode::inline LODE_ISA::detail
