// The two usual things to ask of a tree search: the k nearest points, and all within a radius.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/simd.hpp>
#include <lode/linalg/detail/metric_frame.hpp>
#include <lode/linalg/detail/tree_search.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

template <Real Scalar>
struct Found {
  Scalar gap;
  std::uint32_t place;
};

/// Keeps a sorted list for each query, and inserts by shifting whole batches.
template <Real Scalar>
class NearestSeeker {
  using Batch = simd::Batch<Scalar>;
  static constexpr std::size_t lanes = simd::lanes<Scalar>;

 public:
  NearestSeeker(std::size_t queries, std::size_t count)
      : count_(count),
        stride_(round_up(count, lanes) + lanes),
        gaps_(queries * stride_, unbounded<Scalar>),
        places_(queries * stride_, 0) {
    bounds_.fill(unbounded<Scalar>);
    for (std::size_t query = 0; query < queries; ++query) gaps_[start(query) - 1] = -1;
  }

  [[nodiscard]] Found<Scalar> found(std::size_t query, std::size_t rank) const {
    return {gaps_[start(query) + rank], static_cast<std::uint32_t>(places_[start(query) + rank])};
  }

  [[nodiscard]] Batch reach(std::size_t /*node*/, std::size_t query) const {
    return simd::load(&bounds_[query]);
  }

  [[gnu::always_inline]] void take(std::size_t query, std::size_t first, const Scalar* gaps,
                                   std::uint64_t real) {
    const Batch bound(bounds_[query]);
    real &= PointBlocks<Scalar>::lanes_where(
        [&](std::size_t lane) { return simd::load(gaps + lane) < bound; });
    if (real == 0) return;
    for_each_bit(real, [&](std::size_t lane) { insert(start(query), gaps[lane], first + lane); });
    bounds_[query] = gaps_[start(query) + count_ - 1];
  }

 private:
  using Place = BitsOf<Scalar>;

  [[nodiscard]] std::size_t start(std::size_t query) const { return query * stride_ + lanes; }

  [[gnu::always_inline]] void insert(std::size_t list, Scalar gap, std::size_t place) {
    const auto as_reals = [](simd::Batch<Place> places) { return std::bit_cast<Batch>(places); };
    const Batch offered(gap);
    const Batch offered_place = as_reals(simd::Batch<Place>(static_cast<Place>(place)));
    for (std::size_t i = list + stride_ - lanes; i > list;) {
      i -= lanes;
      const Batch own = simd::load(&gaps_[i]);
      const Batch before = simd::load(&gaps_[i - 1]);
      const Batch moved =
          simd::select(offered < before, as_reals(simd::load(&places_[i - 1])), offered_place);
      std::bit_cast<simd::Batch<Place>>(
          simd::select(offered < own, moved, as_reals(simd::load(&places_[i]))))
          .store_unaligned(&places_[i]);
      xsimd::max(before, xsimd::min(own, offered)).store_unaligned(&gaps_[i]);
      if (count_ > 4 * lanes && gaps_[i - 1] <= gap) return;
    }
  }

  std::size_t count_;
  std::size_t stride_;
  Buffer<Scalar> gaps_;
  Buffer<Place> places_;
  GroupArray<Scalar> bounds_;
};

/// Calls `store(query, nearest)`, where `nearest(rank)` is `Found` for each rank below `count`.
template <Real Scalar, class Store>
void find_nearest(const KdTree<Scalar>& tree, Rows<Scalar> rows, RowList queries, std::size_t count,
                  Integer threads, const Store& store) {
  for_each_group(tree, queries, threads, [&](RowList group, TreeSearch<Scalar>& search) {
    NearestSeeker<Scalar> seeker(group.size(), count);
    search.run(rows, group, seeker);
    for (std::size_t i = 0; i < group.size(); ++i) {
      store(group[i], [&](std::size_t rank) { return seeker.found(i, rank); });
    }
  });
}

/// Gaps below which the tree's points are found by any query, however short its own reach.
template <Real Scalar>
struct PointReaches {
  std::vector<Scalar> of_places = {};  ///< Padded to whole leaves. Empty: 0.
  std::vector<Scalar> of_nodes = {};
};

template <Real Scalar>
struct RadiusSeeker {
  using Batch = simd::Batch<Scalar>;

  [[nodiscard]] Batch reach(std::size_t node, std::size_t query) const {
    const Batch own = simd::load(&bounds[query]);
    return others->of_nodes.empty() ? own : xsimd::max(own, Batch(others->of_nodes[node]));
  }

  void take(std::size_t query, std::size_t first, const Scalar* gaps, std::uint64_t real) {
    const Batch own(bounds[query]);
    real &= PointBlocks<Scalar>::lanes_where([&](std::size_t lane) {
      return simd::load(gaps + lane) <
             (others->of_places.empty()
                  ? own
                  : xsimd::max(own, simd::load(&others->of_places[first + lane])));
    });
    if (real != 0 && found[query].empty()) found[query].reserve(32);
    for_each_bit(real, [&](std::size_t lane) {
      found[query].push_back({gaps[lane], static_cast<std::uint32_t>(first + lane)});
    });
  }

  const PointReaches<Scalar>* others;
  GroupArray<Scalar> bounds = {};
  GroupArray<std::vector<Found<Scalar>>> found = {};
};

/// Calls `store(query, found)` with the points whose gaps are below `bound(query)`, in any order.
template <Real Scalar, class Bound, class Store>
void find_within(const KdTree<Scalar>& tree, Rows<Scalar> rows, RowList queries, const Bound& bound,
                 const PointReaches<Scalar>& others, Integer threads, const Store& store) {
  const auto find = [&](RowList group, TreeSearch<Scalar>& search) {
    RadiusSeeker<Scalar> seeker{&others};
    std::ranges::transform(group, seeker.bounds.begin(), bound);
    search.run(rows, group, seeker);
    return std::move(seeker.found);
  };
  if (queries.size() > 1024 && queries.size() * tree.size() > 100'000'000) {
    // A sample tells whether the lists, and what is made of them, will fit.
    GroupArray<std::uint32_t> sample{};
    const std::size_t stride = queries.size() / sample.size();
    for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = queries[i * stride];
    TreeSearch<Scalar> search(tree);
    std::size_t entries = 0;
    for (const auto& list : find(sample, search)) entries += list.size() * stride;
    require_memory("listing the neighbours",
                   2.5 * sizeof(Found<Scalar>) * static_cast<double>(entries));
  }
  for_each_group(tree, queries, threads, [&](RowList group, TreeSearch<Scalar>& search) {
    auto found = find(group, search);
    for (std::size_t i = 0; i < group.size(); ++i) store(group[i], found[i]);
  });
}

}  // namespace lode::inline LODE_ISA::detail
