// A sparse, approximate Cholesky factor of a Laplacian, for preconditioning (Gao, Kyng and Spielman
// 2023).
//
// Eliminating a node would join all its neighbours. A random tree that equals that clique in
// expectation stands in for it, so the number of edges never grows.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/random.hpp>
#include <lode/graph/detail/adjacency.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class ApproximateCholesky {
 public:
  /// The fixed nodes act as one, the ground, to which every other node has a path.
  /// `leaks` are the weights of further edges to the ground.
  ApproximateCholesky(const Adjacency& rows, std::span<const std::uint8_t> fixed,
                      std::span<const double> leaks = {})
      : ground_(static_cast<Node>(rows.nodes())) {
    Remainder rest(ground_);
    for (Node node = 0; node < ground_; ++node) {
      if (fixed[node] != 0) continue;
      rest.links[node].reserve(rows.degree(node) + 2);
      rows.for_each_arc(node, [&](Node target, double weight) {
        if (target != node && weight > 0) {
          rest.add(node, {fixed[target] != 0 ? ground_ : target, weight});
        }
      });
      if (!leaks.empty()) rest.add(node, {ground_, leaks[node]});
      rest.enqueue(node);
    }
    for (Node node = rest.take_lowest(); node != ground_; node = rest.take_lowest()) {
      eliminate(node, rest);
    }
  }

  [[nodiscard]] std::size_t size() const { return ground_; }

  void apply(std::span<const double> right_side, std::span<double> solution) const {
    work_.assign(right_side.begin(), right_side.end());
    work_.push_back(0);
    solve_in_place(work_.data());
    std::copy_n(work_.begin(), ground_, solution.begin());
  }

  /// On a double, or a batch of them, for each node and one more for the ground.
  template <class Value>
  void solve_in_place(Value* values) const {
    const Link* link = links_.data();
    for (const Pivot& pivot : pivots_) {
      const Value value = values[pivot.node];
      for (const Link* end = link + pivot.links; link != end; ++link) {
        values[link->target] += Value(link->weight) * value;
      }
    }
    values[ground_] = Value(0.0);
    for (const Pivot& pivot : std::views::reverse(pivots_)) {
      Value value = values[pivot.node] * Value(1 / pivot.weight);
      for (const Link* start = link - pivot.links; link != start;) {
        --link;
        value += Value(link->weight) * values[link->target];
      }
      values[pivot.node] = value;
    }
  }

 private:
  struct Link {
    Node target;
    double weight;
  };
  struct Pivot {
    Node node;
    Node links;
    double weight;
  };

  /// The graph that is left, with its nodes in lists by degree. Stale entries are skipped.
  struct Remainder {
    static constexpr Node gone = ~Node{0};

    explicit Remainder(Node nodes)
        : links(nodes), degrees(nodes + 1), places(nodes + 1, gone), by_degree(1) {}

    void add(Node node, Link link) {
      if (node == links.size()) return;
      links[node].push_back(link);
      ++degrees[node];
    }

    void enqueue(Node node) {
      if (node == links.size()) return;
      if (degrees[node] >= by_degree.size()) by_degree.resize(degrees[node] + 1);
      by_degree[degrees[node]].push_back(node);
      lowest = std::min<std::size_t>(lowest, degrees[node]);
    }

    Node take_lowest() {
      for (; lowest < by_degree.size(); ++lowest) {
        while (!by_degree[lowest].empty()) {
          const Node node = by_degree[lowest].back();
          by_degree[lowest].pop_back();
          if (degrees[node] == lowest) return node;
        }
      }
      return static_cast<Node>(links.size());
    }

    std::vector<std::vector<Link>> links;
    std::vector<Node> degrees;
    std::vector<Node> places;
    std::vector<std::vector<Node>> by_degree;
    std::size_t lowest = 0;
    std::vector<double> heavier;
    Random random;
  };

  /// Moves the node's links to the end of the factor, merged and in order of weight.
  std::span<Link> take_links(Node node, Remainder& rest) {
    const std::size_t first = links_.size();
    for (const Link link : std::exchange(rest.links[node], {})) {
      if (rest.degrees[link.target] == Remainder::gone) continue;
      if (link.target != ground_) --rest.degrees[link.target];
      Node& place = rest.places[link.target];
      if (place == Remainder::gone) {
        place = static_cast<Node>(links_.size() - first);
        links_.push_back({link.target, 0});
      }
      links_[first + place].weight += link.weight;
    }
    rest.degrees[node] = Remainder::gone;
    const std::span<Link> taken = std::span(links_).subspan(first);
    for (const Link link : taken) rest.places[link.target] = Remainder::gone;
    std::ranges::sort(taken, {}, [](Link link) { return std::pair(-link.weight, link.target); });
    return taken;
  }

  void eliminate(Node node, Remainder& rest) {
    const std::span<Link> star = take_links(node, rest);
    rest.heavier.assign(1, 0);
    for (const Link link : star) rest.heavier.push_back(rest.heavier.back() + link.weight);
    const double total = rest.heavier.back();
    for (std::size_t i = 1; i < star.size(); ++i) {
      const std::span ends(&rest.heavier[1], i - 1);
      const Node partner =
          star.begin()[std::ranges::upper_bound(ends, rest.random.uniform() * rest.heavier[i]) -
                       ends.begin()]
              .target;
      const double weight = star[i].weight * (rest.heavier[i] / total);
      rest.add(star[i].target, {partner, weight});
      rest.add(partner, {star[i].target, weight});
    }
    for (Link& link : star) {
      link.weight /= total;
      rest.enqueue(link.target);
    }
    pivots_.push_back({node, static_cast<Node>(star.size()), total});
  }

  Node ground_;
  std::vector<Pivot> pivots_;
  std::vector<Link> links_;  ///< For each pivot in turn, its neighbours' shares of its weight.
  mutable std::vector<double> work_;
};

}  // namespace lode::inline LODE_ISA::detail
