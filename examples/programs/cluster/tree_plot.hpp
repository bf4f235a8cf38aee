// Draws a dendrogram, with its leaves down the left side.
#pragma once

#include <lode/cluster/dendrogram.hpp>

#include <ostream>
#include <string>
#include <vector>

namespace programs {

/// Branches within one of the `clusters`, if there are any, take its colour. Only the top of a
/// large tree is drawn.
void write_tree_plot(const std::string& title, const lode::Dendrogram& tree,
                     const std::vector<std::string>& names, const std::vector<int>& clusters,
                     std::ostream& out);

}  // namespace programs
