// An order in which to eliminate variables so that the tables stay small.
//
// Each run greedily takes the variable that adds the fewest edges among its neighbours (min-fill),
// with the counts kept up to date as edges come and go. Runs differ in how they weigh edges and in
// their noise (Kask, Gelfand, Otten and Dechter 2011), and go on while a better order would repay
// the search.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/random.hpp>
#include <lode/graphical/detail/conditioned.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class FillGraph {
 public:
  /// Joins the variables that share a factor, and the `kept` ones, which are never eliminated.
  FillGraph(const Conditioned& model, const Scope& kept)
      : vertices_(model.sizes.size()), lists_(vertices_.size()) {
    std::vector<Scope> wanted(vertices_.size());
    const auto join = [&](const Scope& scope) {
      for (const Node v : scope) wanted[v].insert(wanted[v].end(), scope.begin(), scope.end());
    };
    for (const FactorTable& factor : model.factors) join(factor.scope);
    join(kept);
    Scope by_degree;
    for (Node v = 0; v < vertices_.size(); ++v) {
      vertices_[v] = {.size = static_cast<double>(model.sizes[v]), .gone = !model.is_free(v)};
      vertices_[v].bits = vertices_[v].clique_bits = std::log2(vertices_[v].size);
      lists_[v].reserve(wanted[v].size());
      if (model.is_free(v)) by_degree.push_back(v);
    }
    for (const Node v : kept) vertices_[v].kept = true;
    // Hubs come last, so that their long lists are never searched.
    std::ranges::sort(by_degree, {}, [&](Node v) { return std::pair(wanted[v].size(), v); });
    std::vector<bool> entered(vertices_.size());
    for (const Node v : by_degree) {
      std::erase_if(wanted[v], [&](Node other) { return !entered[other]; });
      connect(v, wanted[v]);
      entered[v] = true;
    }
  }

  [[nodiscard]] std::size_t size() const { return vertices_.size(); }
  [[nodiscard]] bool is_open(Node v) const { return !vertices_[v].gone && !vertices_[v].kept; }
  /// The binary logarithm of the entries of the table that eliminating it would make.
  [[nodiscard]] double clique_bits(Node v) const { return vertices_[v].clique_bits; }
  /// The edges that this would add, counted or else weighed by the states of their ends.
  [[nodiscard]] double fill(Node v, bool weighed) const {
    const Vertex& own = vertices_[v];
    return weighed ? own.weighed_fill : own.fill;
  }

  void eliminate(Node v) {
    Scope& around = living_neighbors(v);
    for (std::size_t i = 0; vertices_[v].fill > 0; ++i) {
      connect(around[i], std::span(around).subspan(i + 1));
    }
    Vertex& own = vertices_[v];
    own.gone = true;
    for (const Node neighbor : around) {
      Vertex& other = vertices_[neighbor];
      other.fill -= other.degree - own.degree;
      other.weighed_fill -=
          own.size * (other.sizes_around - own.size - (own.sizes_around - other.size));
      other.degree -= 1;
      other.sizes_around -= own.size;
      other.clique_bits -= own.bits;
      touch(neighbor);
    }
    work += 20 + 10 * around.size();
    around.clear();
  }

  /// Calls `visit` on each open variable whose figures have changed since the last call.
  template <class Visit>
  void for_each_changed(Visit visit) {
    for (const Node v : changed_) {
      vertices_[v].changed = false;
      if (is_open(v)) visit(v);
    }
    work += 20 * changed_.size();
    changed_.clear();
  }

  std::size_t work = 0;  ///< Roughly in entries of a table.

 private:
  struct Vertex {
    double size = 0;
    double bits = 0;
    double degree = 0;
    double sizes_around = 0;
    double fill = 0;
    double weighed_fill = 0;
    double clique_bits = 0;
    std::uint64_t mark = 0;
    bool gone = false;
    bool kept = false;
    bool changed = false;
  };

  void touch(Node v) {
    if (!std::exchange(vertices_[v].changed, true)) changed_.push_back(v);
  }

  Scope& living_neighbors(Node v) {
    if (static_cast<double>(lists_[v].size()) > vertices_[v].degree) {
      std::erase_if(lists_[v], [&](Node other) { return vertices_[other].gone; });
    }
    work += lists_[v].size();
    return lists_[v];
  }

  /// Adds those of the edges from `a` to `others` that are missing.
  void connect(Node a, std::span<const Node> others) {
    ++mark_;
    for (const Node neighbor : living_neighbors(a)) vertices_[neighbor].mark = mark_;
    Vertex& first = vertices_[a];
    for (const Node b : others) {
      Vertex& second = vertices_[b];
      if (second.mark == mark_) continue;
      double common = 0;
      double common_sizes = 0;
      for (const Node c : living_neighbors(b)) {
        Vertex& third = vertices_[c];
        if (third.mark != mark_) continue;
        common += 1;
        common_sizes += third.size;
        third.fill -= 1;
        third.weighed_fill -= first.size * second.size;
        touch(c);
      }
      for (const auto& [own, other] : {std::pair(&first, &second), std::pair(&second, &first)}) {
        own->fill += own->degree - common;
        own->weighed_fill += other->size * (own->sizes_around - common_sizes);
        own->degree += 1;
        own->sizes_around += other->size;
        own->clique_bits += other->bits;
      }
      lists_[a].push_back(b);
      lists_[b].push_back(a);
      second.mark = mark_;
    }
  }

  std::vector<Vertex> vertices_;
  std::vector<Scope> lists_;  ///< These may still hold vertices that are gone.
  Scope changed_;
  std::uint64_t mark_ = 0;
};

struct EliminationOrder {
  Scope variables = {};
  double entries = 0;    ///< Of all the tables.
  bool complete = true;  ///< If not, the run was given up, and `entries` is what it had come to.
};

struct GreedyRule {
  bool weighed = true;
  double table_weight = 1e-3;  ///< Of a table's bits, beside those of the fill.
  double noise = 1e-6;
  bool only_free_ones = false;  ///< Whether to stop at the first variable that adds an edge.
};

/// Goes on from `order`, and gives up once that has more than `most` entries.
inline EliminationOrder eliminate_greedily(FillGraph& graph, EliminationOrder order,
                                           const GreedyRule& rule, Random random, double most) {
  std::vector<std::pair<float, Node>> heap;
  std::vector<float> scores(graph.size());
  const auto offer = [&](Node v) {
    const double fill = graph.fill(v, rule.weighed);
    if (rule.only_free_ones && fill > 0) return;
    const auto rest = static_cast<float>(rule.table_weight * graph.clique_bits(v) +
                                         rule.noise * random.uniform());
    scores[v] = fill == 0 ? -1 : std::log2(static_cast<float>(fill)) + rest;
    heap.emplace_back(scores[v], v);
    std::ranges::push_heap(heap, std::greater());
  };
  graph.for_each_changed([](Node /*v*/) {});
  for (Node v = 0; v < graph.size(); ++v) {
    if (graph.is_open(v)) offer(v);
  }
  graph.work += 10 * graph.size();
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, std::greater());
    const auto [score, v] = heap.back();
    heap.pop_back();
    if (!graph.is_open(v) || score != scores[v]) continue;
    order.entries += std::exp2(std::min(graph.clique_bits(v), 900.0));
    order.complete = order.entries <= most;
    if (!order.complete) break;
    order.variables.push_back(v);
    graph.eliminate(v);
    graph.for_each_changed(offer);
  }
  return order;
}

/// Of the free variables but the `kept` ones. `uses` is how often the order will be used, and an
/// order that is hopelessly above `limit` is not finished.
inline EliminationOrder find_elimination_order(const Conditioned& model, const Scope& kept,
                                               double uses, double limit, Seed seed) {
  constexpr std::array rules{GreedyRule{true, 1e-3, 1e-4}, GreedyRule{false, 1e-3, 1e-4},
                             GreedyRule{true, 0.5, 0.3},   GreedyRule{false, 0, 0.3},
                             GreedyRule{true, 0, 0.7},     GreedyRule{false, 0.3, 0.7}};
  const double hopeless = limit * 1e6;
  FillGraph core(model, kept);
  const EliminationOrder safe =
      eliminate_greedily(core, {}, {.only_free_ones = true}, Random(seed), hopeless);
  EliminationOrder best = safe;
  FillGraph graph = core;
  double work = 0;
  for (std::size_t run = 0; safe.complete; ++run) {
    graph.work = 0;
    EliminationOrder order =
        eliminate_greedily(graph, safe, rules[run % rules.size()], Random(seed, run),
                           run == 0 || !best.complete ? hopeless : best.entries);
    if (run == 0 || (order.complete && order.entries < best.entries)) best = std::move(order);
    work += static_cast<double>(graph.work);
    if (work >= std::min(uses * (best.entries - safe.entries) / 8, best.complete ? 2e8 : 1e7)) {
      break;
    }
    graph = core;
  }
  return best;
}

}  // namespace lode::inline LODE_ISA::detail
