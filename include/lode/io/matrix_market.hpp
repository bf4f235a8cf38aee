// Graphs as square matrices in the Matrix Market coordinate format. Entry (i, j) is an arc from i
// to j.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/graph/graph.hpp>
#include <lode/io/detail/text_writer.hpp>
#include <lode/io/detail/word_reader.hpp>
#include <lode/io/graph_file.hpp>

#include <filesystem>
#include <istream>
#include <ostream>

namespace lode::inline LODE_ISA {

/// A symmetric matrix gives an undirected graph, and a pattern an unweighted one.
inline GraphFile read_matrix_market(std::istream& in, GraphFileOptions options = {}) {
  using namespace detail;
  WordReader words(in);
  if (!words.next_content('\n')) fail("the file is empty");
  const auto next_of = [&](std::initializer_list<std::string_view> allowed,
                           std::string_view shown) {
    const std::string_view word = words.word();
    if (!is_one_of(word, allowed)) {
      words.refuse("the header has ", excerpt(word), "; expected ", shown);
    }
    return word;
  };
  next_of({"%%MatrixMarket", "%MatrixMarket"}, "%%MatrixMarket");
  next_of({"matrix"}, "matrix");
  next_of({"coordinate"}, "coordinate");
  const bool weighted = !is_one_of(
      next_of({"pattern", "real", "double", "integer"}, "pattern, real or integer"), {"pattern"});
  if (is_one_of(next_of({"general", "symmetric"}, "general or symmetric"), {"symmetric"})) {
    options.orientation = Orientation::undirected;
  }
  if (!words.next_content('%')) words.refuse("the file ends before the size of the matrix");
  const std::int64_t nodes = words.integer("the number of rows", 0, largest_count);
  const std::int64_t columns = words.integer("the number of columns", 0, largest_count);
  const std::int64_t entries = words.integer("the number of entries", 0, largest_total);
  words.require_end();
  if (nodes != columns) {
    words.refuse("the matrix is ", nodes, " x ", columns, "; expected a square one");
  }

  EdgeBuffer edges;
  while (words.next_content('%')) {
    if (std::ssize(edges.edges) == entries) {
      words.refuse("there are more than the ", entries, " entries that the header gives");
    }
    const std::int64_t row = words.integer("the row", 1, nodes);
    edges.edges.emplace_back(row - 1, words.integer("the column", 1, nodes) - 1);
    if (weighted) {
      const double value = words.real("the value");
      if (!options.ignore_weights) edges.weights.push_back(checked_weight_on(words.line(), value));
    }
    words.require_end();
  }
  if (std::ssize(edges.edges) < entries) {
    words.refuse("the file ends after ", edges.edges.size(), " of its ", entries, " entries");
  }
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
