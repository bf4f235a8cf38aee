// Lists triangles once each. Every edge points to its end of higher degree, which leaves no node
// more than sqrt(2 edges) arcs (Chiba and Nishizeki 1985).
#pragma once

#include <lode/core/config.hpp>
#include <lode/graph/detail/adjacency.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// `rows` are symmetric, with no loops or repeats.
inline Adjacency oriented_by_degree(const Adjacency& rows, Integer threads) {
  Buffer<Node> degrees(rows.nodes());
  for (Node node = 0; node < rows.nodes(); ++node) {
    degrees[node] = static_cast<Node>(rows.degree(node));
  }
  return derive_rows(rows, /*weighted=*/false, threads, [&](Node node, auto add) {
    const auto rank = [&](Node of) { return std::uint64_t{degrees[of]} << 32U | of; };
    for (const Node target : rows.row(node)) {
      if (rank(target) > rank(node)) add(target, 1);
    }
  });
}

class TriangleFinder {
 public:
  /// Calls `visit(ab, bc, ac)` with the arcs of each triangle whose first node is `a`.
  template <class Visit>
  void for_each_at(const Adjacency& oriented, Node a, Visit visit) {
    const std::span<const Node> row = oriented.row(a);
    if (row.size() < 2) return;
    places_.resize(oriented.nodes());
    std::uint32_t* const places = places_.data();
    const Node* const targets = oriented.targets.data();
    const std::size_t first = oriented.offsets[a];
    for (std::uint32_t i = 0; i < row.size(); ++i) places[row[i]] = i + 1;
    for (std::size_t ab = first; ab < first + row.size(); ++ab) {
      __builtin_prefetch(&oriented.offsets[targets[ab + 16]]);
      __builtin_prefetch(targets + oriented.offsets[targets[ab + 8]]);
      const std::size_t end = oriented.offsets[targets[ab] + 1];
      for (std::size_t bc = oriented.offsets[targets[ab]]; bc < end; ++bc) {
        if (const std::uint32_t place = places[targets[bc]]) visit(ab, bc, first + place - 1);
      }
    }
    for (const Node target : row) places[target] = 0;
  }

 private:
  std::vector<std::uint32_t> places_;  ///< For each target of `a`, its place in the row, from 1.
};

}  // namespace lode::inline LODE_ISA::detail
