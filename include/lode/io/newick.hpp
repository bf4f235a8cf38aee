// Writes a dendrogram in the Newick format, without recursion.
#pragma once

#include <lode/cluster/dendrogram.hpp>
#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/io/detail/text_writer.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA {
namespace detail {

/// An underscore needs quotes too, since it would be read as a blank. Control characters become
/// blanks, as the format has no way to write them.
inline std::string newick_label(std::string_view name) {
  const auto is_special = [](char c) {
    return static_cast<unsigned char>(c) <= ' ' || std::string_view("()[]':;,_\"").contains(c);
  };
  if (std::ranges::none_of(name, is_special)) return std::string(name);
  std::string quoted = "'";
  for (const char c : name) {
    quoted.append(c == '\'' ? 2 : 1, static_cast<unsigned char>(c) < ' ' ? ' ' : c);
  }
  return quoted + '\'';
}

}  // namespace detail

/// A branch is as long as the heights of its ends differ. Without names, leaves are numbered from
/// 0.
inline void write_newick(const Dendrogram& tree, std::ostream& out,
                         const std::vector<std::string>& names = {}) {
  tree.require_tree();
  if (!names.empty() && names.size() != tree.leaf_count()) {
    detail::fail("names has ", names.size(), " entries; expected one for each of the ",
                 tree.leaf_count(), " leaves");
  }
  struct Visit {
    std::size_t node;
    int children_done = 0;
  };
  detail::TextWriter text(out);
  std::vector<Visit> path{{2 * tree.merges.size()}};
  while (true) {
    const std::size_t node = path.back().node;
    if (node < tree.leaf_count()) {
      text.put(names.empty() ? detail::concat(node) : detail::newick_label(names[node]));
    } else {
      const int done = path.back().children_done++;
      text.put("(,)"[done]);
      const ClusterMerge& merge = tree.merges[node - tree.leaf_count()];
      if (done < 2) {
        path.push_back({done == 0 ? merge.first : merge.second});
        continue;
      }
    }
    path.pop_back();
    if (path.empty()) break;
    text.put(':', tree.height_of(path.back().node) - tree.height_of(node));
  }
  text.put(";\n");
  text.flush();
}

inline void write_newick(const Dendrogram& tree, const std::filesystem::path& path,
                         const std::vector<std::string>& names = {}) {
  write_file(path, [&](std::ostream& out) { write_newick(tree, out, names); });
}

}  // namespace lode::inline LODE_ISA
