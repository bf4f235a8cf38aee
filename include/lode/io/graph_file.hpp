// What the readers of graphs take and give.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/graph/graph.hpp>
#include <lode/graph/transform.hpp>
#include <lode/io/table_options.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA {

enum class Orientation : std::uint8_t {
  detect,     ///< As the file says. An edge list that says nothing is directed.
  directed,   ///< For edge lists and GML. A symmetric file stays undirected.
  undirected  ///< Two opposite arcs of the same weight become one edge.
};

struct GraphFileOptions {
  Orientation orientation = Orientation::detect;
  bool ignore_weights = false;
  bool merge_repeats = false;
  bool drop_loops = false;
  TableOptions table = {};  ///< For edge lists. Its `columns` are the two ends, and any weight.
  Integer threads = 0;
};

struct GraphFile {
  /// The node with this name, by a linear search.
  [[nodiscard]] Node node(std::string_view name) const {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) detail::fail("no node is called ", detail::excerpt(name));
    return static_cast<Node>(found - names.begin());
  }

  Graph graph = {};
  std::vector<std::string> names = {};  ///< What the file calls each node.
  std::map<std::string, std::vector<std::string>> attributes = {};  ///< A text for each node.
  std::vector<std::string> notes = {};  ///< What was left out or assumed. Show these to the user.
};

namespace detail {

inline std::vector<std::string> numbered_names(std::size_t nodes, std::size_t first) {
  require_memory(concat("a graph of ", nodes, " nodes"), 64 * static_cast<double>(nodes));
  std::vector<std::string> names(nodes);
  for (std::size_t node = 0; node < nodes; ++node) names[node] = std::to_string(first + node);
  return names;
}

[[gnu::always_inline]] inline double checked_weight_on(std::size_t line, double weight) {
  if (!is_edge_weight(weight)) {
    fail("line ", line, ": the weight is ", weight, "; expected ", edge_weight_range,
         "; correct it, or ignore the weights");
  }
  return weight;
}

/// `edges` are arcs that may be made undirected, unless `symmetric` says that each is an edge.
inline Graph graph_of_file(std::size_t nodes, const EdgeBuffer& edges, bool symmetric,
                           const GraphFileOptions& options) {
  const EdgeSource source =
      edges_in_memory(nodes, edges, !edges.weights.empty() && !options.ignore_weights);
  const GraphOptions building{options.merge_repeats, options.drop_loops, options.threads};
  if (symmetric || options.orientation != Orientation::undirected) {
    return build_graph(source, !symmetric, building);
  }
  if (std::ranges::all_of(edges.edges, [](Edge edge) { return edge.from <= edge.to; }) ||
      std::ranges::all_of(edges.edges, [](Edge edge) { return edge.from >= edge.to; })) {
    return build_graph(source, /*directed=*/false, building);
  }
  return as_undirected(build_graph(source, /*directed=*/true, {.threads = options.threads}),
                       building);
}

}  // namespace detail

}  // namespace lode::inline LODE_ISA
