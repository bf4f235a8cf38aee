// The tree of an agglomerative clustering, numbered as in SciPy's linkage matrix.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/key_sort.hpp>
#include <lode/core/serial_values.hpp>
#include <lode/core/union_find.hpp>
#include <lode/linalg/matrix.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

/// Of n leaves, leaf i is node i, and merge i makes node n + i.
struct ClusterMerge {
  bool operator==(const ClusterMerge&) const = default;

  std::size_t first = 0;  ///< The lower of the two nodes.
  std::size_t second = 0;
  double height = 0;
  std::size_t size = 0;  ///< The leaves below.
};

struct Dendrogram {
  [[nodiscard]] std::size_t leaf_count() const { return merges.size() + 1; }

  /// Whether heights never fall. Those of centroid and median linkage may.
  [[nodiscard]] bool monotone() const {
    return std::ranges::is_sorted(merges, {}, &ClusterMerge::height);
  }

  /// The cluster of each leaf, with all but the last `clusters` - 1 merges made. Clusters are
  /// numbered in the order of their first leaves.
  [[nodiscard]] std::vector<int> cut(Integer clusters) const {
    const std::size_t made =
        leaf_count() - detail::checked("clusters", clusters, 1, Integer(leaf_count()));
    require_tree();
    std::vector<std::size_t> tops(leaf_count() + made);
    std::ranges::iota(tops, 0);
    for (std::size_t i = made; i-- > 0;) {
      tops[merges[i].first] = tops[merges[i].second] = tops[leaf_count() + i];
    }
    std::vector<int> numbers(tops.size(), -1);
    std::vector<int> labels(leaf_count());
    int count = 0;
    for (std::size_t leaf = 0; leaf < labels.size(); ++leaf) {
      if (numbers[tops[leaf]] < 0) numbers[tops[leaf]] = count++;
      labels[leaf] = numbers[tops[leaf]];
    }
    return labels;
  }

  /// Stops before the first merge above this height.
  [[nodiscard]] std::vector<int> cut_at_height(double height) const {
    detail::checked_non_negative("height", height);
    const auto above = [=](const ClusterMerge& merge) { return merge.height > height; };
    return cut(merges.end() - std::ranges::find_if(merges, above) + 1);
  }

  /// The leaves from left to right, in a drawing with no crossings.
  [[nodiscard]] std::vector<int> leaf_order() const {
    require_tree();
    std::vector<std::size_t> starts(leaf_count() + merges.size());
    for (std::size_t i = merges.size(); i-- > 0;) {
      starts[merges[i].first] = starts[leaf_count() + i];
      starts[merges[i].second] = starts[leaf_count() + i] + size_of(merges[i].first);
    }
    std::vector<int> order(leaf_count());
    for (std::size_t leaf = 0; leaf < order.size(); ++leaf) {
      order[starts[leaf]] = static_cast<int>(leaf);
    }
    return order;
  }

  /// SciPy's four columns: first, second, height and size.
  [[nodiscard]] Matrix<double> matrix() const {
    Matrix<double> rows(merges.size(), 4);
    double* next = rows.data();
    for (const ClusterMerge& merge : merges) {
      *next++ = static_cast<double>(merge.first);
      *next++ = static_cast<double>(merge.second);
      *next++ = merge.height;
      *next++ = static_cast<double>(merge.size);
    }
    return rows;
  }

  [[nodiscard]] std::size_t size_of(std::size_t node) const {
    return node < leaf_count() ? 1 : merges[checked_merge(node)].size;
  }
  [[nodiscard]] double height_of(std::size_t node) const {
    return node < leaf_count() ? 0 : merges[checked_merge(node)].height;
  }

  /// Throws unless the merges form a tree.
  void require_tree() const {
    std::vector<bool> used(leaf_count() + merges.size());
    for (std::size_t i = 0; i < merges.size(); ++i) {
      const auto [first, second, height, size] = merges[i];
      if (first >= second || second >= leaf_count() + i || used[first] || used[second] ||
          size != size_of(first) + size_of(second) || !detail::is_finite(height) || height < 0) {
        detail::fail("merge ", i, " is (", first, ", ", second, ", ", height, ", ", size,
                     "); expected two earlier nodes in order, a height, and their total size");
      }
      used[first] = used[second] = true;
    }
  }

  bool operator==(const Dendrogram&) const = default;

  static SavedType saved_type() { return {.kind = "dendrogram"}; }

  void write(ByteWriter& out) const {
    out.put<std::uint64_t>(merges.size());
    for (const ClusterMerge& merge : merges) {
      detail::write_values(out, merge.first, merge.second, merge.height, merge.size);
    }
  }

  static Dendrogram read(ByteReader& in, std::uint16_t /*version*/) {
    Dendrogram tree;
    tree.merges.resize(in.get_within<std::uint64_t>("merges", 0, Integer(in.bytes_left() / 32)));
    for (ClusterMerge& merge : tree.merges) {
      detail::read_values(in, merge.first, merge.second, merge.height, merge.size);
    }
    tree.require_tree();
    return tree;
  }

  std::vector<ClusterMerge> merges = {};  ///< In the order in which they were made.

 private:
  [[nodiscard]] std::size_t checked_merge(std::size_t node) const {
    return detail::checked("node", Integer(node), 0, Integer(2 * merges.size())) - leaf_count();
  }
};

namespace detail {

/// A merge, known by any leaf of each side.
struct Join {
  std::uint32_t one;
  std::uint32_t other;
  double height;
};

/// Equal heights keep their order.
inline void sort_by_height(std::vector<Join>& joins) {
  sort_by_key(joins, [](const Join& join) { return join.height; });
}

inline Dendrogram to_dendrogram(std::span<const Join> joins) {
  Dendrogram tree{std::vector<ClusterMerge>(joins.size())};
  UnionFind sets(tree.leaf_count());
  std::vector<std::size_t> nodes(tree.leaf_count());
  std::ranges::iota(nodes, 0);
  for (std::size_t i = 0; i < joins.size(); ++i) {
    const std::size_t a = nodes[sets.root(joins[i].one)];
    const std::size_t b = nodes[sets.root(joins[i].other)];
    tree.merges[i] = {std::min(a, b), std::max(a, b), joins[i].height,
                      tree.size_of(a) + tree.size_of(b)};
    sets.unite(joins[i].one, joins[i].other);
    nodes[sets.root(joins[i].one)] = tree.leaf_count() + i;
  }
  return tree;
}

}  // namespace detail
}  // namespace lode::inline LODE_ISA
