// Draws a Bayesian network in Graphviz's DOT language.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/graphical/bayes_net.hpp>
#include <lode/io/detail/text_writer.hpp>

#include <filesystem>
#include <ostream>

namespace lode::inline LODE_ISA {

/// Nodes are numbered, and their labels show the names exactly.
inline void write_graphviz(const BayesNet& net, std::ostream& out) {
  detail::TextWriter text(out);
  text.put("digraph network {\n");
  for (Node v = 0; v < net.variable_count(); ++v) {
    text.put("  ", v, " [label=\"");
    for (const char c : net.variables().name(v)) {
      if (c == '"' || c == '\\') text.put('\\');
      text.put(static_cast<unsigned char>(c) < ' ' ? ' ' : c, c == '&' ? "amp;" : "");
    }
    text.put("\"];\n");
  }
  for (Node v = 0; v < net.variable_count(); ++v) {
    for (const Node parent : net.parents(v)) text.put("  ", parent, " -> ", v, ";\n");
  }
  text.put("}\n");
  text.flush();
}

inline void write_graphviz(const BayesNet& net, const std::filesystem::path& path) {
  write_file(path, [&](std::ostream& out) { write_graphviz(net, out); });
}

}  // namespace lode::inline LODE_ISA
