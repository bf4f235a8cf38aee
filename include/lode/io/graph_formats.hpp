// Reads a graph in whichever format its file has.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/core/save.hpp>
#include <lode/io/edge_list.hpp>
#include <lode/io/gml.hpp>
#include <lode/io/graph_file.hpp>
#include <lode/io/matrix_market.hpp>
#include <lode/io/metis.hpp>

#include <cstdint>
#include <filesystem>
#include <istream>
#include <string>
#include <string_view>

namespace lode::inline LODE_ISA {

enum class GraphFormat : std::uint8_t { edge_list, matrix_market, metis, gml, saved };

/// From the first bytes of a file, and failing that from its name, less any ".gz".
inline GraphFormat graph_format(std::filesystem::path name, std::string_view start = {}) {
  using namespace detail;
  if (is_one_of(name.extension().string(), {".gz"})) name.replace_extension();
  const auto named = [&](std::initializer_list<std::string_view> endings) {
    return is_one_of(name.extension().string(), endings);
  };
  if (start.starts_with("LODE\x01")) return GraphFormat::saved;
  if (start.starts_with("\x1F\x8B")) fail("the file is gzipped; expected it unzipped");
  remove_prefix(start, {"\xEF\xBB\xBF"});
  std::string packed;
  for (const char c : start) packed.append(is_blank(c) || is_line_end(c) ? 0 : 1, to_lower(c));
  const auto opens = [&](std::initializer_list<std::string_view> openings) {
    std::string_view text = packed;
    return remove_prefix(text, openings);
  };
  if (opens({"%%matrixmarket", "%matrixmarket"})) return GraphFormat::matrix_market;
  if (opens({"graph[", "creator\""})) return GraphFormat::gml;
  if (opens({"<?xml", "<graphml", "<gexf", "*vertices", "digraph", "graph{", "{\""}) ||
      named(
          {".graphml", ".gexf", ".dot", ".gv", ".json", ".xlsx", ".sif", ".col", ".clq", ".gr"})) {
    fail("the format is not one of lode's: an edge list, Matrix Market, METIS or GML");
  }
  if (named({".mtx", ".mm"})) return GraphFormat::matrix_market;
  if (named({".graph", ".metis"})) return GraphFormat::metis;
  if (named({".lode"})) return GraphFormat::saved;
  return named({".gml"}) ? GraphFormat::gml : GraphFormat::edge_list;
}

inline GraphFile read_graph(std::istream& in, GraphFormat format,
                            const GraphFileOptions& options = {}) {
  if (format == GraphFormat::edge_list) return read_edge_list(in, options);
  if (format == GraphFormat::matrix_market) return read_matrix_market(in, options);
  if (format == GraphFormat::metis) return read_metis(in, options);
  if (format == GraphFormat::gml) return read_gml(in, options);
  GraphFile file{load<Graph>(in)};
  file.names = detail::numbered_names(file.graph.node_count(), 0);
  if (options.orientation == Orientation::undirected || options.ignore_weights ||
      options.merge_repeats || options.drop_loops) {
    detail::EdgeBuffer edges;
    file.graph.for_each_edge([&](WeightedEdge edge) {
      edges.edges.emplace_back(edge.from, edge.to);
      if (file.graph.is_weighted()) edges.weights.push_back(edge.weight);
    });
    file.graph =
        detail::graph_of_file(file.names.size(), edges, !file.graph.is_directed(), options);
  }
  return file;
}

inline GraphFile read_graph(const std::filesystem::path& path,
                            const GraphFileOptions& options = {}) {
  return detail::read_file(path, [&](std::istream& in) {
    std::string start(in.tellg() == 0 ? 64 : 0, ' ');
    start.resize(detail::read_some(in, start.data(), start.size()));
    if (!start.empty()) detail::seek(in, 0);
    return read_graph(in, graph_format(path, start), options);
  });
}

}  // namespace lode::inline LODE_ISA
