// Graphs as square matrices in the Matrix Market coordinate format. Entry (i, j) is an arc from i
// to j.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/graph/graph.hpp>
#include <lode/io/detail/matrix_market_entries.hpp>
#include <lode/io/detail/text_writer.hpp>
#include <lode/io/graph_file.hpp>

#include <filesystem>
#include <istream>
#include <ostream>

namespace lode::inline LODE_ISA {

/// A symmetric matrix gives an undirected graph, and a pattern an unweighted one.
inline GraphFile read_matrix_market(std::istream& in, GraphFileOptions options = {}) {
  using namespace detail;
  MatrixMarketEntries entries(in);
  if (entries.symmetric) options.orientation = Orientation::undirected;
  const std::int64_t nodes = entries.rows;
  if (nodes != entries.columns) {
    entries.words.refuse("the matrix is ", nodes, " x ", entries.columns,
                         "; expected a square one");
  }
  EdgeBuffer edges;
  entries.for_each([&](std::int64_t row, std::int64_t column, double value) {
    edges.edges.emplace_back(row, column);
    if (entries.has_values && !options.ignore_weights) {
      edges.weights.push_back(checked_weight_on(entries.words.line(), value));
    }
  });
  GraphFile file{.names = numbered_names(static_cast<std::size_t>(nodes), 1)};
  file.graph = graph_of_file(file.names.size(), edges, /*symmetric=*/false, options);
  return file;
}

inline GraphFile read_matrix_market(const std::filesystem::path& path,
                                    const GraphFileOptions& options = {}) {
  return detail::read_file(path, [&](std::istream& in) { return read_matrix_market(in, options); });
}

inline void write_matrix_market(const Graph& graph, std::ostream& out) {
  detail::TextWriter text(out);
  text.put("%%MatrixMarket matrix coordinate ", graph.is_weighted() ? "real" : "pattern",
           graph.is_directed() ? " general\n" : " symmetric\n");
  text.put(graph.node_count(), ' ', graph.node_count(), ' ', graph.edge_count(), '\n');
  graph.for_each_edge([&](WeightedEdge edge) {
    if (!graph.is_directed()) {
      std::swap(edge.from, edge.to);  // The format keeps the lower triangle.
    }
    text.put(edge.from + 1, ' ', edge.to + 1);
    graph.is_weighted() ? text.put(' ', edge.weight, '\n') : text.put('\n');
  });
  text.flush();
}

inline void write_matrix_market(const Graph& graph, const std::filesystem::path& path) {
  write_file(path, [&](std::ostream& out) { write_matrix_market(graph, out); });
}

}  // namespace lode::inline LODE_ISA
