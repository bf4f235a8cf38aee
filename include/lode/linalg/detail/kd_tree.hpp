// A k-d tree (Bentley 1975) whose leaves are blocks of points in SIMD lanes.
//
// Nodes split at the median of the column that varies most. Boxes cover only the first columns,
// since in more dimensions they would seldom rule anything out. Building costs O(n log n).
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/linalg/detail/gap_screen.hpp>
#include <lode/linalg/detail/point_blocks.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// Points are known by their places, in the order of the leaves.
template <Real Scalar>
class KdTree {
 public:
  static constexpr std::size_t width = PointBlocks<Scalar>::width;
  static constexpr std::size_t most_boxed = 32;

  struct Node {
    IndexRange leaves;
    std::uint32_t lower = 0;  ///< The first of two children, or 0 for a leaf.
    std::uint32_t column = 0;
    Scalar split = 0;
  };

  KdTree() = default;

  KdTree(Rows<Scalar> rows, Metric metric, Integer threads)
      : boxed_(std::min(rows.columns, most_boxed)), nodes_{{{0, divide_up(rows.count, width)}}} {
    std::vector<Entry> entries(rows.count);
    for (std::uint32_t i = 0; i < rows.count; ++i) entries[i].row = i;
    const std::size_t team = choose_threads(threads, rows.count >> 11U);
    for (std::size_t level = 0, end = 1; level < end; level = std::exchange(end, nodes_.size())) {
      for (std::size_t node = level; node < end; ++node) add_children(node);
      parallel_for(end - level, team, [&](std::size_t i, std::size_t /*worker*/) {
        if (nodes_[level + i].lower != 0) split(nodes_[level + i], rows, entries);
      });
    }
    order_.resize(rows.count);
    std::ranges::transform(entries, order_.begin(), &Entry::row);
    points_ = PointBlocks<Scalar>(rows, order_, metric);
    fit_boxes();
    if (std::same_as<Scalar, double> && rows.columns >= 48 && rows.count >= 1024 &&
        metric != Metric::manhattan)
      screen_ = {rows, order_};
  }

  [[nodiscard]] const PointBlocks<Scalar>& points() const { return points_; }
  /// Empty unless the points are many, wide and in double, and none has moved.
  [[nodiscard]] const GapScreen<Scalar>& screen() const { return screen_; }
  [[nodiscard]] std::size_t size() const { return points_.size(); }
  /// The size of an array with a value for every lane of every leaf.
  [[nodiscard]] std::size_t padded_size() const { return round_up(size(), width); }
  /// The row at each place.
  [[nodiscard]] const std::vector<std::uint32_t>& order() const { return order_; }
  /// The place of each row.
  [[nodiscard]] std::vector<std::uint32_t> places() const {
    std::vector<std::uint32_t> all(size());
    for (std::uint32_t place = 0; place < size(); ++place) all[order_[place]] = place;
    return all;
  }
  [[nodiscard]] std::size_t boxed() const { return boxed_; }
  [[nodiscard]] const Node& node(std::size_t index) const { return nodes_[index]; }
  /// The lowest and the highest value of each boxed column in turn.
  [[nodiscard]] const Scalar* box(std::size_t index) const { return &boxes_[2 * boxed_ * index]; }

  [[nodiscard]] std::size_t leaf_near(const Scalar* row) const {
    const Node* at = nodes_.data();
    while (at->lower != 0) at = &nodes_[at->lower + (row[at->column] < at->split ? 0 : 1)];
    return at->leaves.first;
  }

  /// For each node, the values at its places folded by `join`.
  template <class Join>
  [[nodiscard]] std::vector<Scalar> summarize(std::span<const Scalar> values, Join join) const {
    std::vector<Scalar> summaries(nodes_.size());
    for (std::size_t index = nodes_.size(); index-- > 0;) {
      const Node& at = nodes_[index];
      if (at.lower != 0) {
        summaries[index] = join(summaries[at.lower], summaries[at.lower + 1]);
        continue;
      }
      const IndexRange places = points_.blocks()[at.leaves.first];
      Scalar summary = values[places.first];
      for (const Scalar value : values.subspan(places.first, places.size)) {
        summary = join(summary, value);
      }
      summaries[index] = summary;
    }
    return summaries;
  }

  /// Gives a point new coordinates, and stretches the boxes above it.
  void move(std::size_t place, const Scalar* row) {
    points_.set(place, row);
    if (!screen_.empty()) screen_ = {};
    for (std::size_t index = 0;;) {
      for (std::size_t j = 0; j < boxed_; ++j) stretch(index, j, row[j], row[j]);
      const std::size_t lower = nodes_[index].lower;
      if (lower == 0) return;
      index = place / width < nodes_[lower].leaves.end() ? lower : lower + 1;
    }
  }

 private:
  struct Entry {
    Scalar key;
    std::uint32_t row;
  };

  void add_children(std::size_t index) {
    const auto [first, count] = nodes_[index].leaves;
    if (count < 2) return;
    nodes_[index].lower = static_cast<std::uint32_t>(nodes_.size());
    nodes_.push_back({{first, count / 2}});
    nodes_.push_back({{first + count / 2, count - count / 2}});
  }

  /// Judged from a sample.
  [[nodiscard]] std::uint32_t widest_column(Rows<Scalar> rows, std::span<const Entry> own) const {
    std::array<Scalar, most_boxed> sums{};
    std::array<Scalar, most_boxed> squares{};
    const Scalar* const origin = rows[own[0].row];
    Scalar count = 0;
    for (std::size_t i = 0; i < own.size(); i += 1 + own.size() / 128, ++count) {
      const Scalar* const row = rows[own[i].row];
      for (std::size_t j = 0; j < boxed_; ++j) {
        sums[j] += row[j] - origin[j];
        squares[j] += (row[j] - origin[j]) * (row[j] - origin[j]);
      }
    }
    for (std::size_t j = 0; j < boxed_; ++j) squares[j] -= sums[j] * sums[j] / count;
    return static_cast<std::uint32_t>(std::ranges::max_element(squares) - squares.begin()) %
           static_cast<std::uint32_t>(boxed_);
  }

  void split(Node& at, Rows<Scalar> rows, std::span<Entry> entries) const {
    const std::span<Entry> own = entries.first(std::min(at.leaves.end() * width, entries.size()))
                                     .subspan(at.leaves.first * width);
    at.column = widest_column(rows, own);
    for (Entry& entry : own) entry.key = rows[entry.row][at.column];
    const std::size_t middle = nodes_[at.lower].leaves.size * width;
    select(own, middle);
    at.split = own[middle].key;
  }

  /// As `std::nth_element`, whose branches would mispredict half the time.
  static void select(std::span<Entry> entries, std::size_t rank) {
    for (int round = 0; round < 30 && entries.size() > 8; ++round) {
      std::array keys{entries[entries.size() / 4].key, entries[entries.size() / 2].key,
                      entries[entries.size() * 3 / 4].key};
      const Scalar pivot =
          std::clamp(keys[0], std::min(keys[1], keys[2]), std::max(keys[1], keys[2]));
      std::size_t below = 0;
      for (Entry& entry : entries) {
        const Entry taken = std::exchange(entry, entries[below]);
        entries[below] = taken;
        below += taken.key < pivot ? 1 : 0;
      }
      if (below == 0) break;
      entries = rank < below ? entries.first(below) : entries.subspan(below);
      rank -= rank < below ? 0 : below;
    }
    std::ranges::nth_element(entries, entries.begin() + signed_size(rank), {}, &Entry::key);
  }

  void stretch(std::size_t index, std::size_t column, Scalar low, Scalar high) {
    Scalar* const ends = &boxes_[2 * (boxed_ * index + column)];
    ends[0] = std::min(ends[0], low);
    ends[1] = std::max(ends[1], high);
  }

  void fit_boxes() {
    boxes_.resize(2 * boxed_ * nodes_.size());
    for (std::size_t index = nodes_.size(); index-- > 0;) {
      const Node& at = nodes_[index];
      for (std::size_t j = 0; j < boxed_; ++j) {
        Scalar* const ends = &boxes_[2 * (boxed_ * index + j)];
        if (at.lower == 0) {
          const std::span values(points_.at(at.leaves.first * width) + j * width, width);
          ends[0] = simd::extreme_of(values, simd::Minimum{});
          ends[1] = simd::extreme_of(values, simd::Maximum{});
        } else {
          std::copy_n(box(at.lower) + 2 * j, 2, ends);
          stretch(index, j, box(at.lower + 1)[2 * j], box(at.lower + 1)[2 * j + 1]);
        }
      }
    }
  }

  std::size_t boxed_ = 0;
  std::vector<Node> nodes_;
  std::vector<Scalar> boxes_;
  std::vector<std::uint32_t> order_;
  PointBlocks<Scalar> points_;
  GapScreen<Scalar> screen_;
};

}  // namespace lode::inline LODE_ISA::detail
