// Exact nearest neighbours and radius search.
//
// One k-d tree serves every dimension. A query costs O(log n) in few dimensions, and O(n d) at the
// speed of the pairwise tile in many. The index holds a copy of the rows.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/linalg/detail/metric_frame.hpp>
#include <lode/linalg/detail/seekers.hpp>
#include <lode/linalg/metric.hpp>
#include <lode/linalg/samples.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct NeighborOptions {
  Metric metric = Metric::euclidean;
  Integer threads = 0;
};

/// A row for each query, nearest first.
template <Real Scalar>
struct Neighbors {
  Matrix<int> indices = {};
  Matrix<Scalar> distances = {};
};

template <Real Scalar>
struct Neighbor {
  bool operator==(const Neighbor&) const = default;

  int index = 0;
  Scalar distance = 0;
};

template <Real Scalar>
class NeighborIndex {
 public:
  template <DenseMatrix Data>
  explicit NeighborIndex(const Data& data, const NeighborOptions& options = {}) {
    const detail::RowMajorInput<typename Data::Scalar> input(data, options.threads);
    frame_ = detail::MetricFrame<Scalar>(input.rows(), options.metric, options.threads);
    const Matrix<Scalar> placed = frame_.place("data", input.rows(), options.threads);
    tree_ = {detail::rows_in_place(placed), options.metric, options.threads};
  }

  [[nodiscard]] std::size_t size() const { return tree_.size(); }

  template <DenseRows Queries = std::initializer_list<double>>
  [[nodiscard]] Neighbors<Scalar> nearest(const Queries& queries, Integer count,
                                          const PredictOptions& options = {}) const {
    const Matrix<Scalar> placed = place(queries, options.threads);
    return list_nearest(detail::rows_in_place(placed), /*own_rows=*/false,
                        detail::checked("count", count, 1, Integer(size())), options.threads);
  }

  /// For each of the index's own rows, the nearest others.
  [[nodiscard]] Neighbors<Scalar> nearest_others(Integer count,
                                                 const PredictOptions& options = {}) const {
    return list_nearest({}, /*own_rows=*/true,
                        detail::checked("count", count, 1, Integer(size() - 1)), options.threads);
  }

  /// For each query, the rows at this distance or less, nearest first.
  template <DenseRows Queries = std::initializer_list<double>>
  [[nodiscard]] std::vector<std::vector<Neighbor<Scalar>>> within(
      const Queries& queries, double radius, const PredictOptions& options = {}) const {
    const Scalar bound = frame_.gap_beyond(detail::checked_non_negative("radius", radius));
    const auto limit = static_cast<Scalar>(std::min<double>(radius, detail::unbounded<Scalar>));
    const Matrix<Scalar> placed = place(queries, options.threads);
    const detail::Rows<Scalar> rows = detail::rows_in_place(placed);
    std::vector<std::vector<Neighbor<Scalar>>> lists(rows.count);

    detail::find_within(
        tree_, rows, detail::in_leaf_order(tree_, rows), [=](std::size_t) { return bound; }, {},
        options.threads,
        [&](std::size_t query, const std::vector<detail::Found<Scalar>>& all) {
          std::vector<Neighbor<Scalar>>& list = lists[query];
          list.reserve(all.size());
          for (const auto found : all) {
            if (neighbor(found).distance <= limit) list.push_back(neighbor(found));
          }
          std::ranges::sort(list, {}, [](auto one) { return std::pair(one.distance, one.index); });
        });
    return lists;
  }

 private:
  template <class Queries>
  [[nodiscard]] Matrix<Scalar> place(const Queries& queries, Integer threads) const {
    return frame_.place("queries",
                        detail::query_samples<detail::ScalarOf<Queries>>(
                            queries, tree_.points().columns(), threads),
                        threads);
  }

  [[nodiscard]] Neighbor<Scalar> neighbor(detail::Found<Scalar> found) const {
    return {static_cast<int>(tree_.order()[found.place]),
            static_cast<Scalar>(frame_.distance(double{found.gap}))};
  }

  [[nodiscard]] Neighbors<Scalar> list_nearest(detail::Rows<Scalar> rows, bool own_rows,
                                               std::size_t count, Integer threads) const {
    const std::vector<std::uint32_t> queries =
        own_rows ? detail::row_numbers(size()) : detail::in_leaf_order(tree_, rows);
    detail::require_memory("listing the neighbours",
                           static_cast<double>(queries.size() * count) * (4 + sizeof(Scalar)));
    Neighbors<Scalar> lists{Matrix<int>(queries.size(), count),
                            Matrix<Scalar>(queries.size(), count)};
    detail::find_nearest(tree_, rows, queries, own_rows ? count + 1 : count, threads,
                         [&](std::size_t query, const auto& nearest) {
                           const std::size_t row = own_rows ? tree_.order()[query] : query;
                           for (std::size_t i = 0, rank = 0; i < count; ++i, ++rank) {
                             if (own_rows && nearest(rank).place == query) ++rank;
                             const auto [index, distance] = neighbor(nearest(rank));
                             detail::row_of(lists.indices, row)[i] = index;
                             detail::row_of(lists.distances, row)[i] = distance;
                           }
                         });
    return lists;
  }

  detail::MetricFrame<Scalar> frame_;
  detail::KdTree<Scalar> tree_;
};

template <DenseMatrix Data>
NeighborIndex(const Data&, const NeighborOptions& = {}) -> NeighborIndex<typename Data::Scalar>;

/// For each row, the `count` nearest other rows.
template <DenseMatrix Data>
Neighbors<typename Data::Scalar> nearest_neighbors(const Data& data, Integer count,
                                                   const NeighborOptions& options = {}) {
  return NeighborIndex(data, options).nearest_others(count, {options.threads});
}

}  // namespace lode::inline LODE_ISA
