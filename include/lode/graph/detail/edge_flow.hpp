// A flow on the edges of a comparison graph, from pairwise comparisons or from ratings.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/graph/comparison.hpp>
#include <lode/graph/graph.hpp>
#include <lode/graph/partition.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// One comparison for each pair of items, with the lower item first, in order.
using PairFlows = std::vector<Comparison>;

/// Adds up the comparisons of one item with later ones.
class FlowAccumulator {
 public:
  explicit FlowAccumulator(std::size_t items) : sums_(items) {}

  void add(Node other, double margin, double weight) {
    if (weight == 0) return;
    if (sums_[other].weight == 0) others_.push_back(other);
    sums_[other].margin += weight * margin;
    sums_[other].weight += weight;
  }

  void finish(Node item, PairFlows& flows) {
    std::ranges::sort(others_);
    for (const Node other : others_) {
      const Sums sums = std::exchange(sums_[other], {});
      flows.emplace_back(item, other, sums.margin / sums.weight, sums.weight);
    }
    others_.clear();
  }

 private:
  struct Sums {
    double margin = 0;
    double weight = 0;
  };

  std::vector<Sums> sums_;
  std::vector<Node> others_;
};

inline PairFlows combine_comparisons(std::size_t items, std::span<const Comparison> comparisons) {
  std::vector<Node> lower(checked("comparisons", Integer(comparisons.size()), 0));
  for (std::size_t i = 0; i < comparisons.size(); ++i) {
    const auto [first, second, margin, weight] = comparisons[i];
    if (std::max(first, second) >= items || first == second) {
      fail("comparison ", i, " is of items ", first, " and ", second,
           "; expected two different items below ", items);
    }
    if (!is_usable(margin)) {
      fail("comparison ", i, " has margin ", margin, "; expected a finite one");
    }
    checked_edge_weight({first, second, weight});
    lower[i] = std::min(first, second);
  }
  Groups by_item(lower, items);
  FlowAccumulator accumulator(items);
  PairFlows flows;
  for (Node item = 0; item < items; ++item) {
    for (const Node index : by_item[item]) {
      const auto [first, second, margin, weight] = comparisons[index];
      accumulator.add(std::max(first, second), first == item ? margin : -margin, weight);
    }
    accumulator.finish(item, flows);
  }
  return flows;
}

/// A pair's margin is the mean difference among those who rated both, and its weight their number.
inline PairFlows combine_ratings(std::size_t items, std::span<const Rating> given) {
  std::vector<Rating> ratings(given.begin(), given.end());
  for (const Rating& rating : ratings) {
    checked("an item", rating.item, 0, Integer(items) - 1);
    if (!is_usable(rating.value)) fail("a rating is ", rating.value, "; expected a finite number");
  }
  std::ranges::sort(ratings, {},
                    [](const Rating& r) { return std::tuple(r.rater, r.item, r.value); });
  std::vector<Rating> means;
  std::vector<Node> rated;
  for (std::size_t first = 0, end = 0; first < ratings.size(); first = end) {
    double sum = 0;
    for (; end < ratings.size() && ratings[end].rater == ratings[first].rater &&
           ratings[end].item == ratings[first].item;
         ++end) {
      sum += ratings[end].value;
    }
    means.emplace_back(ratings[first].rater, ratings[first].item,
                       sum / static_cast<double>(end - first));
    rated.push_back(ratings[first].item);
  }
  Groups by_item(rated, items);
  FlowAccumulator accumulator(items);
  PairFlows flows;
  for (Node item = 0; item < items; ++item) {
    for (const Node own : by_item[item]) {
      for (std::size_t i = own + 1; i < means.size() && means[i].rater == means[own].rater; ++i) {
        accumulator.add(means[i].item, means[own].value - means[i].value, 1);
      }
    }
    accumulator.finish(item, flows);
    require_memory("the pairs of items", 200 * static_cast<double>(flows.size()));
  }
  return flows;
}

}  // namespace lode::inline LODE_ISA::detail
