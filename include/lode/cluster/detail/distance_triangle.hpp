// Agglomeration on the stored distances of all pairs, by the updates of Lance and Williams (1967).
//
// Each row keeps a lower bound on its least entry, and is scanned again only when that bound is the
// least of all (Müllner 2011). Only a merge reads columns, whose cache misses are prefetched.
#pragma once

#include <lode/cluster/dendrogram.hpp>
#include <lode/cluster/linkage_options.hpp>
#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/parallel.hpp>
#include <lode/linalg/detail/metric_frame.hpp>
#include <lode/linalg/detail/point_blocks.hpp>
#include <lode/linalg/samples.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class DistanceTriangle {
 public:
  /// Rows come in bands of this many, and the rows of a band are equally long.
  static constexpr std::size_t band = PointBlocks<double>::width;

  static void require_room(std::size_t size) {
    const double bytes = 4 * static_cast<double>(size) * static_cast<double>(size + 3 * band);
    if (bytes > 1e6) require_memory(concat("storing all distances among ", size, " items"), bytes);
  }

  /// Starts from clusters of these sizes. `fill(rows, to)` writes the entries left of the diagonal,
  /// for a band of rows, and may write the rest. They are squared if the method uses centroids, and
  /// so are the heights returned.
  template <class Fill>
  static std::vector<Join> agglomerate(std::vector<double> sizes, Linkage method, Integer threads,
                                       const Fill& fill) {
    const std::size_t size = sizes.size();
    DistanceTriangle triangle(std::move(sizes), method, threads);
    const Blocks bands{size, band};
    parallel_for(bands.count(), choose_threads(threads, bands.count() / 4),
                 [&](std::size_t task, std::size_t /*worker*/) {
                   const IndexRange rows = bands[bands.count() - 1 - task];
                   fill(rows, Strided<double>{triangle.row(rows.first), length(rows.first)});
                   for (std::size_t i = rows.first; i < rows.end(); ++i) {
                     std::fill_n(triangle.row(i) + i, lanes, unbounded<double>);
                     triangle.scan(i);
                   }
                 });
    return triangle.merge_all();
  }

 private:
  using Batch = simd::Batch<double>;
  static constexpr std::size_t lanes = simd::lanes<double>;

  /// The distance to a merged cluster, from those to its parts.
  struct Update {
    template <class Value>
    [[gnu::always_inline]] Value operator()(Value to_first, Value to_second, Value size) const {
      if (method == Linkage::single) return simd::Minimum{}(to_first, to_second);
      if (method == Linkage::complete) return simd::Maximum{}(to_first, to_second);
      const Value own = method == Linkage::ward ? size : Value(0.0);
      return ((Value(first) + own) * to_first + (Value(second) + own) * to_second -
              (Value(shrinkage) + own) * Value(height)) /
             (Value(first + second) + own);
    }

    Linkage method;
    double first;
    double second;
    double shrinkage;
    double height;
  };

  DistanceTriangle(std::vector<double> sizes, Linkage method, Integer threads)
      : method_(method), threads_(threads), sizes_(std::move(sizes)) {
    const std::size_t size = sizes_.size();
    starts_.resize(size + 1);
    for (std::size_t i = 0; i < size; ++i) starts_[i + 1] = starts_[i] + length(i);
    entries_.resize(starts_[size]);

    floors_.assign(length(size), 0);
    bounds_.assign(length(size), unbounded<double>);
    nearest_.resize(size);
    live_ = row_numbers(size);
  }

  /// The extra cache line ends the scans, and keeps a column out of one set of the cache.
  static constexpr std::size_t length(std::size_t row) { return (row / band + 1) * band + 8; }

  double* row(std::size_t index) { return &entries_[starts_[index]]; }

  void scan(std::size_t index) {
    const double* const entries = row(index);
    Batch least(unbounded<double>);
    Batch where(0.0);
    for (std::size_t j = 0; j < index; j += lanes) {
      const Batch values = xsimd::max(simd::load(entries + j), simd::load(&floors_[j]));
      where = simd::select(values < least, Batch(static_cast<double>(j)), where);
      least = xsimd::min(least, values);
    }
    const auto lane = static_cast<std::size_t>(
        std::countr_zero(simd::to_bits(least == simd::spread_minimum(least))));
    bounds_[index] = simd::to_array(least)[lane];
    nearest_[index] = static_cast<std::uint32_t>(simd::to_array(where)[lane]) + lane;
  }

  std::size_t least_row() {
    Batch least(unbounded<double>);
    for_each_batch<double>(live_.back() + 1, [&](std::size_t i) {
      least = xsimd::min(least, simd::load(&bounds_[i]));
    });
    least = simd::spread_minimum(least);
    for (std::size_t i = 0;; i += lanes) {
      const std::uint64_t equal = simd::to_bits(simd::load(&bounds_[i]) == least);
      if (equal != 0) return i + static_cast<std::size_t>(std::countr_zero(equal));
    }
  }

  std::vector<Join> merge_all() {
    std::vector<Join> joins;
    joins.reserve(live_.size());
    const bool monotone = method_ != Linkage::centroid && method_ != Linkage::median;
    while (live_.size() > 1) {
      const std::size_t high = least_row();
      const std::size_t low = nearest_[high];
      if (std::max(row(high)[low], floors_[low]) == bounds_[high]) {
        const double lowest = monotone && !joins.empty() ? joins.back().height : 0;
        joins.push_back({static_cast<std::uint32_t>(low), static_cast<std::uint32_t>(high),
                         std::max(bounds_[high], lowest)});
        merge(low, high);
      }
      scan(high);
    }
    return joins;
  }

  [[nodiscard]] Update update_for(std::size_t low, std::size_t high) const {
    const bool by_size = method_ != Linkage::weighted && method_ != Linkage::median;
    const double first = by_size ? sizes_[low] : 1;
    const double second = by_size ? sizes_[high] : 1;
    const bool shrinks = method_ == Linkage::centroid || method_ == Linkage::median;
    return {method_, first, second, shrinks ? first * second / (first + second) : 0, bounds_[high]};
  }

  /// The merged cluster takes the higher row.
  void merge(std::size_t low, std::size_t high) {
    const Update update = update_for(low, high);
    const auto below = live_.erase(std::ranges::lower_bound(live_, low));
    const RowList later(below, live_.end());
    const Blocks blocks{later.size(), 1024};
    parallel_for(blocks.count() + 1, choose_threads(threads_, blocks.count()),
                 [&](std::size_t task, std::size_t /*worker*/) {
                   if (task == 0) return update_row(low, high, update);
                   const auto [first, size] = blocks[task - 1];
                   update_columns(later.subspan(first, size), low, high, update);
                 });
    sizes_[high] += sizes_[low];
    floors_[low] = bounds_[low] = unbounded<double>;
  }

  void update_row(std::size_t low, std::size_t high, Update update) {
    const double* const from = row(low);
    double* const to = row(high);
    std::size_t j = 0;
    for (; j + lanes <= low; j += lanes) {
      update(simd::load(from + j), simd::load(to + j), simd::load(&sizes_[j]))
          .store_unaligned(to + j);
    }
    for (; j < low; ++j) to[j] = update(from[j], to[j], sizes_[j]);
  }

  void update_columns(RowList rows, std::size_t low, std::size_t high, Update update) {
    const std::size_t ahead = sizes_.size() > 500 ? 24 : rows.size();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (i + ahead < rows.size()) {
        const std::size_t coming = rows[i + ahead];
        __builtin_prefetch(row(coming) + low);
        __builtin_prefetch(row(coming) + (coming > high ? high : low));
      }
      const std::size_t index = rows[i];
      if (index == high) continue;
      double& entry = index < high ? row(high)[index] : row(index)[high];
      entry = update(row(index)[low], entry, sizes_[index]);
      if (index > high && entry < bounds_[index]) {
        bounds_[index] = std::max(entry, 0.0);
        nearest_[index] = high;
      }
    }
  }

  Linkage method_;
  Integer threads_;
  std::vector<std::size_t> starts_;
  Buffer<double> entries_;
  std::vector<double> sizes_;
  std::vector<double> floors_;  ///< 0, or unbounded for a cluster that is gone.
  std::vector<double> bounds_;
  std::vector<std::size_t> nearest_;
  std::vector<std::uint32_t> live_;
};

}  // namespace lode::inline LODE_ISA::detail
