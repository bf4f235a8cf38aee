// Agglomerates points through the stored distances of all pairs.
//
// Under complete, average and weighted linkage, two points that are each other's nearest will merge
// whatever else does. Merging them first saves about a third of the memory and of the time.
#pragma once

#include <lode/cluster/detail/distance_triangle.hpp>
#include <lode/core/config.hpp>
#include <lode/core/key_sort.hpp>
#include <lode/linalg/detail/seekers.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class StoredPoints {
 public:
  /// The heights are distances, or gaps if the method uses centroids.
  static std::vector<Join> agglomerate(Rows<double> rows, const MetricFrame<double>& frame,
                                       const LinkageOptions& options) {
    DistanceTriangle::require_room(rows.count);
    const StoredPoints points(rows, frame, options);
    std::vector<double> sizes(points.ends_[0].size(), 2);
    std::fill_n(sizes.begin(), points.singles_, 1);
    std::vector<Join> joins = points.pairs_;
    const auto fill = [&](IndexRange band, Strided<double> to) { points.fill(band, to); };
    for (const Join& join :
         DistanceTriangle::agglomerate(std::move(sizes), options.method, options.threads, fill)) {
      joins.push_back({points.ends_[0][join.one], points.ends_[0][join.other], join.height});
    }
    if (!points.pairs_.empty()) sort_by_height(joins);
    return joins;
  }

 private:
  using Batch = simd::Batch<double>;
  static constexpr std::size_t width = PointBlocks<double>::width;

  StoredPoints(Rows<double> rows, const MetricFrame<double>& frame, const LinkageOptions& options)
      : rows_(rows), frame_(&frame), method_(options.method), ends_{row_numbers(rows.count)} {
    const bool can_pair = method_ != Linkage::single && !uses_centroids(method_);
    // The search pays only while a distance costs less to compute than to store.
    if (can_pair && rows.count > 500 && rows.columns <= 48) pair_up(options.threads);
    singles_ = ends_[0].size() - pairs_.size();
    blocks_[0] = {rows, ends_[0], frame.metric()};
    if (!pairs_.empty()) blocks_[1] = {rows, ends_[1], frame.metric()};
  }

  void pair_up(Integer threads) {
    const KdTree<double> tree(rows_, frame_->metric(), threads);
    std::vector<Found<double>> nearest(rows_.count);
    find_nearest(tree, {}, ends_[0], 2, threads, [&](std::size_t place, const auto& found) {
      nearest[place] = found(found(0).place == place ? 1 : 0);
    });
    // A merge reads a column of every later row, so those that will merge soon go last.
    std::vector<std::uint32_t> places = std::exchange(ends_[0], {});
    sort_by_key(places, [&](std::uint32_t place) { return -nearest[place].gap; });
    for (const std::uint32_t place : places) {
      const auto [gap, other] = nearest[place];
      if (nearest[other].place != place) {
        ends_[0].push_back(tree.order()[place]);
      } else if (place < other) {
        pairs_.push_back({tree.order()[place], tree.order()[other], frame_->distance(gap)});
      }
    }
    ends_[1] = ends_[0];
    for (const Join& pair : pairs_) {
      ends_[0].push_back(pair.one);
      ends_[1].push_back(pair.other);
    }
  }

  void fill(IndexRange band, Strided<double> to) const {
    std::array<const double*, 2 * width> own{};
    const std::size_t sides = band.end() > singles_ ? 2 : 1;
    for (std::size_t i = 0; i < sides * band.size; ++i) {
      own[i] = rows_[ends_[i % sides][band.first + i / sides]];
    }
    std::array<PointBlocks<double>::Gaps, 2> gaps;
    for (std::size_t block = 0; block <= band.first / width; ++block) {
      const bool has_pairs = blocks_[0].blocks()[block].end() > singles_;
      blocks_[0].measure({own.data(), sides * band.size}, block, gaps[0]);
      if (has_pairs) blocks_[1].measure({own.data(), sides * band.size}, block, gaps[1]);
      for (std::size_t i = 0; i < band.size; ++i) {
        for_each_batch<double>(width, [&](std::size_t j) {
          const auto to_side = [&](const PointBlocks<double>::Gaps& side) {
            const Batch first = entry(&side[sides * i][j]);
            return sides == 1 ? first : of_both(first, entry(&side[sides * i + 1][j]));
          };
          (has_pairs ? of_both(to_side(gaps[0]), to_side(gaps[1])) : to_side(gaps[0]))
              .store_unaligned(to[i] + block * width + j);
        });
      }
    }
  }

  [[nodiscard]] Batch entry(const double* gaps) const {
    return uses_centroids(method_) ? simd::load(gaps) : frame_->distance(simd::load(gaps));
  }

  [[nodiscard]] Batch of_both(Batch one, Batch other) const {
    return method_ == Linkage::complete ? xsimd::max(one, other) : (one + other) * Batch(0.5);
  }

  Rows<double> rows_;
  const MetricFrame<double>* frame_;
  Linkage method_;
  /// The two rows of each cluster. Single rows come first, and are both of their own ends.
  std::array<std::vector<std::uint32_t>, 2> ends_;
  std::size_t singles_ = 0;
  std::vector<Join> pairs_;
  std::array<PointBlocks<double>, 2> blocks_;
};

}  // namespace lode::inline LODE_ISA::detail
