// Distances in steps, along the arcs if the graph is directed. Weights play no part.
//
// One search costs O(edges). The mean separation takes 256 searches at a time. The diameter rules
// nodes out by bounds on their eccentricity (Takes and Kosters 2011), which on most real graphs
// leaves a few searches, and at worst leaves them all.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/estimate.hpp>
#include <lode/core/random.hpp>
#include <lode/graph/components.hpp>
#include <lode/graph/detail/breadth_first.hpp>
#include <lode/graph/graph.hpp>
#include <lode/linalg/matrix.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace lode::inline LODE_ISA {

struct DistanceOptions {
  Integer threads = 0;
};

/// The steps from `source` to each node, or -1 where there is no path.
inline std::vector<int> distances_from(const Graph& graph, Integer source,
                                       const DistanceOptions& options = {}) {
  using namespace detail;
  BreadthFirst search(GraphRows::out(graph), GraphRows::in(graph), options.threads);
  search.search(checked_node("source", source, graph));
  return std::move(search.distances());
}

struct SeparationOptions {
  Integer sources = 0;  ///< 0: every node, which is exact. Otherwise a sample of 256 or more.
  Seed seed = 0;
  Integer threads = 0;
};

/// About the ordered pairs of distinct nodes that a path joins.
struct Separation {
  Estimate mean = {};  ///< With 95% bounds if the sources were a sample. 0 if there is no pair.
  int longest = 0;     ///< The diameter, or after sampling a lower bound on it.
  bool exact = true;
  std::vector<std::uint64_t> pairs = {};  ///< How many of those searched lie at each distance.
};

namespace detail {

inline Separation separation_from(const Adjacency& rows, std::span<const Node> sources,
                                  std::size_t population, Integer threads) {
  const std::size_t team = choose_threads(threads, divide_up(sources.size(), ManySearches::width));
  std::vector<std::vector<std::uint64_t>> histograms(team);
  Eigen::ArrayXd pairs = Eigen::ArrayXd::Zero(signed_size(divide_up(sources.size(), 64)));
  Eigen::ArrayXd steps = pairs;
  search_from_all(
      rows, sources, team,
      [&](std::size_t worker, std::size_t group, std::size_t distance, std::uint64_t count) {
        histograms[worker].resize(std::max(histograms[worker].size(), distance + 1));
        histograms[worker][distance] += count;
        pairs[signed_size(group)] += static_cast<double>(count);
        steps[signed_size(group)] += static_cast<double>(count * distance);
      });
  Separation result{.exact = sources.size() == population, .pairs = {0}};
  for (const auto& histogram : histograms) {
    result.pairs.resize(std::max(result.pairs.size(), histogram.size()));
    std::ranges::transform(histogram, result.pairs, result.pairs.begin(), std::plus{});
  }
  result.longest = static_cast<int>(result.pairs.size()) - 1;
  if (result.longest == 0) return result;

  const double mean = steps.sum() / pairs.sum();
  double margin = 0;
  if (!result.exact) {
    const auto freedom = static_cast<double>(pairs.size() - 1);
    const double student = 1.96 + 2.37 / freedom + 3.9 / (freedom * freedom);
    const double unseen = 1 - static_cast<double>(sources.size()) / static_cast<double>(population);
    margin = student / pairs.sum() *
             std::sqrt(unseen * (steps - mean * pairs).square().sum() * (freedom + 1) / freedom);
  }
  result.mean = {mean, std::max(1.0, mean - margin), mean + margin};
  return result;
}

/// The nodes from which a step can be taken.
inline std::vector<Node> nodes_with_arcs(const Adjacency& rows) {
  std::vector<Node> nodes;
  for (Node node = 0; node < rows.nodes(); ++node) {
    if (rows.degree(node) > 0) nodes.push_back(node);
  }
  return nodes;
}

}  // namespace detail

inline Separation separation(const Graph& graph, const SeparationOptions& options = {}) {
  using namespace detail;
  std::vector<Node> sources = nodes_with_arcs(GraphRows::out(graph));
  const std::size_t population = sources.size();
  if (options.sources != 0 && checked("sources", options.sources, 256) < population) {
    Random(options.seed).shuffle(sources);
    sources.resize(static_cast<std::size_t>(options.sources));
  }
  return separation_from(GraphRows::out(graph), sources, population, options.threads);
}

/// The greatest distance between two nodes that a path joins.
inline int diameter(const Graph& graph, const DistanceOptions& options = {}) {
  using namespace detail;
  const Adjacency& out = GraphRows::out(graph);
  const Adjacency& in = GraphRows::in(graph);
  const Partition pieces = connected_components(graph);
  BreadthFirst forward(out, in, options.threads);
  BreadthFirst backward(in, out, options.threads);
  std::vector<Node> open = nodes_with_arcs(out);
  std::vector<int> lower(graph.node_count());
  std::vector<int> upper(graph.node_count());
  for (const Node node : open) {
    upper[node] = static_cast<int>(pieces.sizes.begin()[pieces.labels[node]]) - 1;
  }
  int longest = 0;
  // Single searches go on while they rule out more nodes than a share of a batch would.
  for (std::ptrdiff_t credit = 256, round = 0; credit > 0 && !open.empty(); ++round) {
    const Node source = std::ranges::max(open, {}, [&](Node node) {
      return round % 2 == 0 ? std::pair(-lower[node], out.degree(node))
                            : std::pair(upper[node] + lower[node], std::size_t{0});
    });
    const int eccentricity = forward.search(source);
    longest = std::max(longest, eccentricity);
    if (graph.is_directed()) longest = std::max(longest, backward.search(source));
    const std::vector<int>& back = (graph.is_directed() ? backward : forward).distances();
    for (const Node node : forward.reached()) {
      if (back[node] < 0) continue;
      lower[node] = std::max({lower[node], back[node], eccentricity - forward.distances()[node]});
      upper[node] = std::min(upper[node], back[node] + eccentricity);
    }
    const std::size_t closed =
        std::erase_if(open, [&](Node node) { return upper[node] <= longest; });
    credit = std::min<std::ptrdiff_t>(credit + static_cast<std::ptrdiff_t>(closed), 1024) - 32;
  }
  return std::max(longest, separation_from(out, open, open.size(), options.threads).longest);
}

}  // namespace lode::inline LODE_ISA
