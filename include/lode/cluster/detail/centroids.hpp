// Clusters as centroids in a k-d tree, for Ward, centroid and median linkage in linear memory.
//
// The cost of a merge is the squared distance over the sum of two lightnesses. For Ward a cluster's
// lightness is 1 / (2 size), and otherwise 1/2. A merged cluster takes the place of its larger
// part, and the tree is built anew whenever many places have emptied.
#pragma once

#include <lode/cluster/dendrogram.hpp>
#include <lode/cluster/linkage_options.hpp>
#include <lode/core/config.hpp>
#include <lode/linalg/detail/distinct_rows.hpp>
#include <lode/linalg/detail/seekers.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class Centroids {
 public:
  /// The heights are costs.
  static std::vector<Join> agglomerate(Matrix<double> points, Linkage method, Integer threads) {
    Centroids clusters(std::move(points), method, threads);
    if (method == Linkage::ward) clusters.merge_mutual_neighbors();
    clusters.merge_closest_pairs();
    if (method == Linkage::ward) sort_by_height(clusters.joins_);
    return std::move(clusters.joins_);
  }

 private:
  using Batch = simd::Batch<double>;
  static constexpr std::size_t width = KdTree<double>::width;

  struct Cluster {
    std::uint32_t leaf = 0;
    std::uint32_t place = 0;
    std::uint32_t nearest = 0;
    std::uint32_t searched = 0;  ///< The clock when `nearest` was found.
    std::uint32_t changed = 1;   ///< The clock at its last merge.
    double size = 0;             ///< 0 once it is part of another.
    double cost = 0;             ///< Of merging with `nearest`.
    double height = 0;
  };

  struct Seeker {
    [[nodiscard]] Batch reach(std::size_t node, std::size_t query) const {
      return simd::load(&costs[query]) *
             (simd::load(&lightness[query]) + Batch(all->node_lightness_[node]));
    }

    void take(std::size_t query, std::size_t first, const double* gaps, std::uint64_t /*real*/) {
      const double* const others = &all->lightness_[first];
      const std::uint64_t cheaper = PointBlocks<double>::lanes_where([&](std::size_t lane) {
        return simd::load(gaps + lane) <
               Batch(costs[query]) * (Batch(lightness[query]) + simd::load(others + lane));
      });
      for_each_bit(cheaper & all->occupied_[first / width], [&](std::size_t lane) {
        const double cost = gaps[lane] / (lightness[query] + others[lane]);
        if (cost >= costs[query] || first + lane == places[query]) return;
        costs[query] = cost;
        found[query] = first + lane;
      });
    }

    const Centroids* all;
    RowList places;
    GroupArray<double> lightness = {};
    GroupArray<double> costs = {};
    GroupArray<std::size_t> found = {};
  };

  Centroids(Matrix<double> points, Linkage method, Integer threads)
      : method_(method), threads_(threads), rows_(2, points.cols()) {
    remove_offsets(points);
    const DistinctRows distinct = keep_distinct(points);
    left_ = distinct.firsts.size();
    tree_ = {rows_in_place(points), Metric::euclidean, threads_};
    const std::vector<std::uint32_t> ids = tree_.places();
    clusters_.resize(left_);
    joins_.reserve(distinct.numbers.size());
    for (std::uint32_t row = 0; row < distinct.numbers.size(); ++row) {
      Cluster& cluster = clusters_[ids[distinct.numbers[row]]];
      cluster.leaf = distinct.firsts[distinct.numbers[row]];
      if (cluster.size++ > 0) joins_.push_back({cluster.leaf, row, 0});
    }
    settle(ids);
  }

  /// Centroids far from 0 would lose digits. These subtractions are exact.
  static void remove_offsets(Matrix<double>& points) {
    Eigen::RowVectorXd origin = points.row(0);
    for (const auto row : points.rowwise()) {
      for (Eigen::Index j = 0; j < row.size(); ++j) {
        if (std::abs(row[j] - origin[j]) > std::abs(origin[j]) / 2) origin[j] = 0;
      }
    }
    points.rowwise() -= origin;
  }

  [[nodiscard]] double lightness_of(const Cluster& cluster) const {
    return method_ == Linkage::ward ? 0.5 / cluster.size : 0.5;
  }

  /// Takes the cluster of each row that the tree was built from.
  void settle(const std::vector<std::uint32_t>& owners) {
    owners_.resize(owners.size());
    lightness_.assign(tree_.padded_size(), 0);
    occupied_.assign(tree_.padded_size() / width, 0);
    for (std::uint32_t place = 0; place < owners.size(); ++place) {
      Cluster& cluster = clusters_[owners_[place] = owners[tree_.order()[place]]];
      cluster.place = place;
      lightness_[place] = lightness_of(cluster);
      occupied_[place / width] |= std::uint64_t{1} << place % width;
    }
    node_lightness_ = tree_.summarize(lightness_, simd::Maximum{});
  }

  void replant_if_sparse() {
    if (tree_.size() <= width || 3 * left_ > 2 * tree_.size()) return;
    std::vector<std::uint32_t> owners = owners_;
    std::erase_if(owners, [&](std::uint32_t id) { return clusters_[id].size == 0; });
    Matrix<double> centroids(owners.size(), rows_.cols());
    for (std::size_t i = 0; i < owners.size(); ++i) {
      tree_.points().get(clusters_[owners[i]].place, row_of(centroids, i));
    }
    tree_ = {rows_in_place(centroids), Metric::euclidean, threads_};
    settle(owners);
  }

  [[nodiscard]] bool knows_nearest(const Cluster& cluster) const {
    return cluster.searched >= std::max(cluster.changed, clusters_[cluster.nearest].changed);
  }

  void search(RowList places) {
    for_each_group(tree_, places, threads_, [&](RowList group, TreeSearch<double>& walk) {
      Seeker seeker{this, group};
      for (std::size_t i = 0; i < group.size(); ++i) {
        seeker.lightness[i] = lightness_[group[i]];
        seeker.costs[i] = unbounded<double>;
      }
      walk.run({}, group, seeker);
      for (std::size_t i = 0; i < group.size(); ++i) {
        Cluster& cluster = clusters_[owners_[group[i]]];
        cluster.nearest = owners_[seeker.found[i]];
        cluster.cost = seeker.costs[i];
        cluster.searched = clock_;
      }
    });
  }

  /// Returns the cluster that remains.
  Cluster& merge_with_nearest(Cluster& one) {
    Cluster& other = clusters_[one.nearest];
    // Rounding must not put a merge of Ward's below those of its parts.
    const double height =
        method_ == Linkage::ward ? std::max({one.cost, one.height, other.height}) : one.cost;
    joins_.push_back({one.leaf, other.leaf, height});
    Cluster& kept = one.size >= other.size ? one : other;
    Cluster& lost = one.size >= other.size ? other : one;
    tree_.points().get(kept.place, row_of(rows_, 0));
    tree_.points().get(lost.place, row_of(rows_, 1));
    kept.size += lost.size;
    rows_.row(0) +=
        (method_ == Linkage::median ? 0.5 : lost.size / kept.size) * (rows_.row(1) - rows_.row(0));
    tree_.move(kept.place, rows_.data());
    lightness_[kept.place] = lightness_of(kept);
    occupied_[lost.place / width] &= ~(std::uint64_t{1} << lost.place % width);
    kept.height = height;
    lost.size = 0;
    kept.changed = lost.changed = ++clock_;
    --left_;
    return kept;
  }

  /// Ward's merges bring nothing nearer, so all mutual neighbours can merge at once (Murtagh 1983).
  /// A search is put off until the cluster is another's nearest, as in the chains of that paper.
  /// This gives up if rounds merge too little, as they do where gaps grow steadily.
  void merge_mutual_neighbors() {
    std::vector<std::uint32_t> wanted = row_numbers(left_);
    std::vector<std::uint32_t> next;
    const std::size_t patience = 32 * left_ * tree_.points().columns();
    for (std::size_t scanned = 0; left_ > 1 && scanned < patience; scanned += tree_.size()) {
      search(wanted);
      next.clear();
      for (const std::uint32_t id : owners_) {
        Cluster& cluster = clusters_[id];
        if (cluster.size == 0 || !knows_nearest(cluster)) continue;
        const Cluster& other = clusters_[cluster.nearest];
        if (!knows_nearest(other)) {
          next.push_back(cluster.nearest);
        } else if (cluster.cost <= other.cost) {
          merge_with_nearest(cluster);
        }
      }
      // New chains start from the clusters that were closest to a merge, until the batch is full.
      std::vector<std::pair<double, std::uint32_t>> idle;
      for (const std::uint32_t id : owners_) {
        const Cluster& cluster = clusters_[id];
        if (cluster.size > 0 && !knows_nearest(cluster)) idle.emplace_back(cluster.cost, id);
      }
      const std::size_t starts = std::min(idle.size(), 8 + left_ / (2 * tree_.boxed()));
      std::ranges::nth_element(idle, idle.begin() + signed_size(starts));
      for (std::size_t i = 0; i < starts; ++i) next.push_back(idle[i].second);
      replant_if_sparse();
      wanted.clear();
      for (const std::uint32_t id : next) {
        if (clusters_[id].size > 0) wanted.push_back(clusters_[id].place);
      }
      std::ranges::sort(wanted);
      wanted.erase(std::ranges::unique(wanted).begin(), wanted.end());
    }
  }

  /// Of any pair, the one that searched last has a cost no higher than theirs. So the least cost
  /// that is still true belongs to a closest pair (Müllner 2011).
  void merge_closest_pairs() {
    using Entry = std::pair<double, std::uint32_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
    std::vector<std::uint32_t> wanted = row_numbers(tree_.size());
    std::erase_if(wanted, [&](std::size_t place) { return clusters_[owners_[place]].size == 0; });
    while (left_ > 1) {
      search(wanted);
      for (const std::uint32_t place : wanted) {
        queue.emplace(clusters_[owners_[place]].cost, owners_[place]);
      }
      wanted.clear();
      while (!queue.empty() && wanted.size() < 8) {
        const auto [cost, id] = queue.top();
        Cluster& cluster = clusters_[id];
        const bool current = cluster.size > 0 && cost == cluster.cost;
        if (current && knows_nearest(cluster)) {
          if (!wanted.empty()) break;
          const Cluster& merged = merge_with_nearest(cluster);
          replant_if_sparse();
          wanted.push_back(merged.place);
          break;
        }
        if (current && std::ranges::count(wanted, cluster.place) == 0) {
          wanted.push_back(cluster.place);
        }
        queue.pop();
      }
    }
  }

  Linkage method_;
  Integer threads_;
  Matrix<double> rows_;  ///< Room for the two centroids of a merge.
  std::vector<Cluster> clusters_;
  std::size_t left_ = 0;
  std::uint32_t clock_ = 1;
  KdTree<double> tree_;
  std::vector<std::uint32_t> owners_;
  std::vector<std::uint64_t> occupied_;  ///< A word for each leaf.
  std::vector<double> lightness_;
  std::vector<double> node_lightness_;  ///< No less than any below.
  std::vector<Join> joins_;
};

}  // namespace lode::inline LODE_ISA::detail
