// Walks a k-d tree with up to 64 nearby queries at once.
//
// A box is tested against the queries in SIMD lanes, and a leaf is measured by the pairwise tile
// against those that are left. In few dimensions little of the tree is seen. In many, nothing is
// ruled out, and the walk becomes a blocked search of all pairs.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/core/simd.hpp>
#include <lode/linalg/detail/kd_tree.hpp>
#include <lode/linalg/samples.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// A seeker says what is wanted. `reach(node, query)` gives, for a batch of queries from that one,
/// the gap from which the node is of no interest. `take(query, first, gaps, lanes)` is offered the
/// gaps to the leaf whose places start at `first`, of which those in the bits of `lanes` are real.
template <Real Scalar>
class TreeSearch {
 public:
  explicit TreeSearch(const KdTree<Scalar>& tree) : tree_(&tree) {}

  /// The queries are these rows or, if there are no rows, the tree's own points at these places.
  template <class Seeker>
  void run(Rows<Scalar> rows, RowList queries, Seeker& seeker) {
    const std::size_t columns = tree_->points().columns();
    if (rows.count == 0) copies_.resize(queries.size() * columns);
    for (std::size_t i = 0; i < round_up(queries.size(), lanes); ++i) {
      if (i >= queries.size()) {
        rows_[i] = rows_[0];
      } else if (rows.count == 0) {
        tree_->points().get(queries[i], &copies_[i * columns]);
        rows_[i] = &copies_[i * columns];
      } else {
        rows_[i] = rows[queries[i]];
      }
      for (std::size_t j = 0; j < tree_->boxed(); ++j) in_lanes_[j][i] = rows_[i][j];
    }
    if (screen_pays(queries.size()))
      tree_->screen().prepare({rows_.data(), queries.size()}, screened_);
    visit(0, low_bits(queries.size()), /*at_home=*/true, seeker);
  }

 private:
  using Batch = simd::Batch<Scalar>;
  static constexpr std::size_t lanes = simd::lanes<Scalar>;

  /// The screen takes all of a group at once, which does not pay for few queries.
  [[nodiscard]] bool screen_pays(std::size_t queries) const {
    return queries >= most_in_group / 2 && !tree_->screen().empty();
  }

  /// The active queries that pass `test(first query of a batch)`.
  template <class Test>
  [[gnu::always_inline]] static std::uint64_t those(std::uint64_t active, Test test) {
    std::uint64_t passed = 0;
    for (std::uint64_t left = active; left != 0;) {
      const std::size_t first = static_cast<std::size_t>(std::countr_zero(left)) / lanes * lanes;
      passed |= simd::to_bits(test(first)) << first;
      left &= ~(low_bits(lanes) << first);
    }
    return passed & active;
  }

  /// Summed as the tile sums, so that rounding never takes it above the gap to a point inside.
  template <class Term>
  [[nodiscard, gnu::always_inline]] Batch gap_to_box(const Scalar* box, std::size_t first) const {
    Batch total(Scalar{0});
    for (std::size_t j = 0; j < tree_->boxed(); ++j) {
      const Batch values = simd::load(&in_lanes_[j][first]);
      const Batch inside = xsimd::min(xsimd::max(values, Batch(box[2 * j])), Batch(box[2 * j + 1]));
      total = Term::add(total, inside, values);
    }
    return total;
  }

  /// Each query first goes down to its own leaf. Elsewhere the group stays together.
  template <class Seeker>
  void visit(std::size_t index, std::uint64_t active, bool at_home, Seeker& seeker) {
    active = those(active, [&](std::size_t first) {
      const Scalar* const box = tree_->box(index);
      return (tree_->points().absolute()
                  ? gap_to_box<AbsoluteDifference>(box, first)
                  : gap_to_box<SquaredDifference>(box, first)) < seeker.reach(index, first);
    });
    if (active == 0) return;
    const auto& node = tree_->node(index);
    if (node.lower == 0) {
      if (screen_pays(static_cast<std::size_t>(std::popcount(active)))) {
        GroupArray<Scalar> least{};
        tree_->screen().bound(screened_, tree_->points().blocks()[node.leaves.first], least.data());
        active = those(active, [&](std::size_t first) {
          return simd::load(&least[first]) < seeker.reach(index, first);
        });
      }
      if (active != 0) scan(node.leaves.first, active, seeker);
      return;
    }
    const Scalar* const keys = in_lanes_[node.column].data();
    if (at_home) {
      const std::uint64_t below = those(
          active, [&](std::size_t first) { return simd::load(keys + first) < Batch(node.split); });
      visit(node.lower, below, /*at_home=*/true, seeker);
      visit(node.lower + 1, active & ~below, /*at_home=*/true, seeker);
      visit(node.lower + 1, below, /*at_home=*/false, seeker);
      visit(node.lower, active & ~below, /*at_home=*/false, seeker);
    } else {
      const std::size_t near = keys[std::countr_zero(active)] < node.split ? 0 : 1;
      visit(node.lower + near, active, /*at_home=*/false, seeker);
      visit(node.lower + 1 - near, active, /*at_home=*/false, seeker);
    }
  }

  template <class Seeker>
  void scan(std::size_t leaf, std::uint64_t active, Seeker& seeker) {
    std::size_t count = 0;
    for_each_bit(active, [&](std::size_t query) { active_rows_[count++] = rows_[query]; });
    tree_->points().measure({active_rows_.data(), count}, leaf, gaps_);
    const IndexRange places = tree_->points().blocks()[leaf];
    count = 0;
    for_each_bit(active, [&](std::size_t query) {
      seeker.take(query, places.first, gaps_[count++].data(), low_bits(places.size));
    });
  }

  typename PointBlocks<Scalar>::Gaps gaps_;
  std::array<GroupArray<Scalar>, KdTree<Scalar>::most_boxed> in_lanes_;
  GroupArray<const Scalar*> rows_;
  GroupArray<const Scalar*> active_rows_;
  const KdTree<Scalar>* tree_;
  Buffer<Scalar> copies_;
  typename GapScreen<Scalar>::Queries screened_;
};

/// Calls `visit(group, search)` in parallel, on parts of a list in which neighbours are near.
template <Real Scalar, class Visit>
void for_each_group(const KdTree<Scalar>& tree, RowList queries, Integer threads,
                    const Visit& visit) {
  const Blocks groups{queries.size(),
                      std::clamp<std::size_t>(round_up(queries.size() / 4, 4), 4, most_in_group)};
  const std::size_t work = queries.size() * tree.size() * tree.points().columns();
  parallel_for(groups.count(), choose_threads(threads, std::min(groups.count(), work >> 16U)),
               [&](std::size_t group, std::size_t /*worker*/) {
                 TreeSearch<Scalar> search(tree);
                 visit(queries.subspan(groups[group].first, groups[group].size), search);
               });
}

/// The numbers of the rows, in the order of the leaves that they fall in.
template <Real Scalar>
std::vector<std::uint32_t> in_leaf_order(const KdTree<Scalar>& tree, Rows<Scalar> rows) {
  std::vector<std::uint64_t> keys(rows.count);
  for (std::size_t i = 0; i < rows.count; ++i) keys[i] = tree.leaf_near(rows[i]) << 32U | i;
  std::ranges::sort(keys);
  std::vector<std::uint32_t> order(rows.count);
  std::ranges::transform(keys, order.begin(),
                         [](std::uint64_t key) { return static_cast<std::uint32_t>(key); });
  return order;
}

}  // namespace lode::inline LODE_ISA::detail
