// A hierarchy of communities, as a sequence of merges, with the modularity of every level.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/union_find.hpp>
#include <lode/graph/modularity.hpp>
#include <lode/graph/partition.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

struct CommunityMerge {
  bool operator==(const CommunityMerge&) const = default;

  Node first = 0;  ///< A node of each of the two communities.
  Node second = 0;
  double modularity = 0;  ///< Once they are one.
};

/// As `Communities`, it is the level that modularity chose.
struct CommunityTree : Communities {
  /// The level with this many communities, from 1 to `leaves.count()`.
  [[nodiscard]] Communities cut(Integer communities) const {
    const std::size_t count = detail::checked(
        "communities", communities, leaves.labels.empty() ? 0 : 1, Integer(leaves.count()));
    detail::UnionFind sets(leaves.count());
    const auto leaf = [&](std::size_t node) { return static_cast<Node>(leaves.labels[node]); };
    const auto made = std::span(merges).first(leaves.count() - count);
    for (const CommunityMerge& merge : made) sets.unite(leaf(merge.first), leaf(merge.second));
    std::vector<Node> roots(leaves.labels.size());
    for (std::size_t node = 0; node < roots.size(); ++node) roots[node] = sets.root(leaf(node));
    return {detail::to_partition(std::move(roots)),
            made.empty() ? leaves.modularity : made.back().modularity};
  }

  Communities leaves = {};                  ///< The finest level.
  std::vector<CommunityMerge> merges = {};  ///< From the leaves up to one community.
};

namespace detail {

inline CommunityTree tree_at_level(Communities leaves, std::vector<CommunityMerge> merges,
                                   std::size_t communities) {
  CommunityTree tree{{}, std::move(leaves), std::move(merges)};
  static_cast<Communities&>(tree) = tree.cut(communities);
  return tree;
}

}  // namespace detail

}  // namespace lode::inline LODE_ISA
