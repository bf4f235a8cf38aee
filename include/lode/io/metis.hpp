// The METIS graph format: a header, then the neighbours of each node on a line, counted from 1.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/graph/graph.hpp>
#include <lode/graph/transform.hpp>
#include <lode/io/detail/word_reader.hpp>
#include <lode/io/graph_file.hpp>

#include <filesystem>
#include <istream>
#include <string>
#include <vector>

namespace lode::inline LODE_ISA {

namespace detail {

struct MetisHeader {
  explicit MetisHeader(WordReader& words)
      : nodes(words.integer("the number of nodes", 0, largest_count)),
        edges(words.integer("the number of edges", 0, largest_total)) {
    const std::int64_t format = words.rest().empty() ? 0 : words.integer("the format", 0, 111);
    if (format % 10 > 1 || format / 10 % 10 > 1) {
      words.refuse("the format is ", format, "; expected up to three digits, each 0 or 1");
    }
    edge_weights = format % 10 == 1;
    const std::int64_t count =
        words.rest().empty() ? 1 : words.integer("the weights a node", 0, 256);
    words.require_end();
    if (format >= 100) attributes.emplace_back("size");
    for (std::int64_t i = 1; format / 10 % 10 == 1 && i <= std::max<std::int64_t>(count, 1); ++i) {
      attributes.push_back(count > 1 ? concat("weight ", i) : concat("weight"));
    }
  }

  std::int64_t nodes;
  std::int64_t edges;
  bool edge_weights;
  std::vector<std::string> attributes;
};

}  // namespace detail

/// The nodes' own sizes and weights become attributes.
inline GraphFile read_metis(std::istream& in, const GraphFileOptions& options = {}) {
  using namespace detail;
  WordReader words(in);
  if (!words.next_content('%')) fail("the file is empty");
  const MetisHeader header(words);
  GraphFile file;
  EdgeBuffer arcs;
  std::vector<std::size_t> lines;
  while (std::ssize(lines) < header.nodes) {
    if (!words.next_line()) {
      // A last node with no neighbours is an empty line, whose end may be missing.
      if (std::ssize(lines) + 1 == header.nodes && header.attributes.empty()) break;
      words.refuse("the file ends after ", lines.size(), " of its ", header.nodes, " nodes");
    }
    if (words.rest().starts_with('%')) continue;
    for (const std::string& name : header.attributes) {
      file.attributes[name].push_back(concat(words.real(name)));
    }
    while (!words.rest().empty()) {
      arcs.edges.emplace_back(lines.size(), words.integer("a neighbour", 1, header.nodes) - 1);
      if (!header.edge_weights) continue;
      const double weight = words.real("a weight");
      if (!options.ignore_weights) arcs.weights.push_back(checked_weight_on(words.line(), weight));
    }
    lines.push_back(words.line());
  }
  lines.push_back(words.line() + 1);
  if (words.next_content('%')) {
    words.refuse("there are more than the ", header.nodes, " nodes that the header gives");
  }
  file.names = numbered_names(static_cast<std::size_t>(header.nodes), 1);
  const Graph listed =
      graph_of_file(file.names.size(), arcs, /*symmetric=*/false, {.threads = options.threads});
  if (const auto node = first_asymmetry(GraphRows::out(listed), GraphRows::in(listed))) {
    fail("line ", lines[*node], ": the neighbours of node ", *node + 1,
         " are not the nodes that list it; expected each edge at both its ends, with one weight");
  }
  std::erase_if(arcs.edges, [](Edge arc) { return arc.from > arc.to; });
  if (std::ssize(arcs.edges) != header.edges) {
    fail("the header gives ", header.edges, " edges, and the lines list ", arcs.edges.size());
  }
  file.graph = as_undirected(listed, {options.merge_repeats, options.drop_loops, options.threads});
  return file;
}

inline GraphFile read_metis(const std::filesystem::path& path,
                            const GraphFileOptions& options = {}) {
  return detail::read_file(path, [&](std::istream& in) { return read_metis(in, options); });
}

}  // namespace lode::inline LODE_ISA
