// Picks each pair of nodes in a region with one probability, in time linear in the pairs picked.
//
// The gaps between picked pairs are geometric (Batagelj and Brandes 2005). Their logarithms are
// taken in SIMD lanes. A region is cut into stretches with a random stream each, so threads can
// share it.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/core/random.hpp>
#include <lode/core/simd.hpp>
#include <lode/core/simd_math.hpp>
#include <lode/graph/detail/row_builder.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace lode::inline LODE_ISA::detail {

/// Pairs of a row node and a column node, numbered row by row.
class PairRegion {
 public:
  /// If the two ranges are one, a node is not paired with itself, nor, unless `ordered`, with a
  /// later node.
  PairRegion(IndexRange rows, IndexRange columns, bool ordered)
      : rows_(rows),
        first_column_(columns.first),
        diagonal_(rows.first == columns.first && rows.size == columns.size),
        triangle_(diagonal_ && !ordered),
        width_(columns.size - (diagonal_ && columns.size > 0 ? 1 : 0)) {}

  [[nodiscard]] std::uint64_t pairs() const { return rows_.size * width_ / (triangle_ ? 2 : 1); }

  /// The pairs must be asked for in ascending order.
  [[gnu::always_inline]] Edge operator[](std::uint64_t pair) {
    if (pair >= row_end_) find_row(pair);
    std::uint64_t column = pair - row_start_;
    column += diagonal_ && column >= row_ ? 1 : 0;
    return {static_cast<Node>(rows_.first + row_), static_cast<Node>(first_column_ + column)};
  }

 private:
  [[gnu::always_inline]] void find_row(std::uint64_t pair) {
    const auto start_of = [&](std::uint64_t row) {
      return triangle_ ? row * (row - 1) / 2 : row * width_;
    };
    if (pair >= start_of(++row_ + 1) || row_end_ == 0) {
      row_ = triangle_ ? static_cast<std::uint64_t>(std::sqrt(2 * static_cast<double>(pair))) + 1
                       : pair / width_;
      while (start_of(row_) > pair) --row_;
    }
    row_start_ = start_of(row_);
    row_end_ = start_of(row_ + 1);
  }

  IndexRange rows_;
  std::size_t first_column_;
  bool diagonal_;
  bool triangle_;
  std::uint64_t width_;
  std::uint64_t row_ = 0;
  std::uint64_t row_start_ = 0;
  std::uint64_t row_end_ = 0;
};

/// The pairs of a region, in stretches that each hold about a block of edges.
inline Blocks stretches_of(const PairRegion& region, double probability) {
  const double length = std::min(edges_a_block / std::max(probability, 1e-30), 0x1p62);
  return {region.pairs(), static_cast<std::size_t>(length)};
}

inline void sample_pairs(PairRegion region, IndexRange stretch, double probability, Random random,
                         Buffer<Edge>& edges) {
  using Reals = simd::Batch<double>;
  if (probability < 1e-300) return;
  const Reals scale(probability < 1 ? 1 / std::log1p(-probability) : 0);
  const double expected = probability * static_cast<double>(stretch.size);
  std::array<double, 256> gaps;
  const std::size_t count = round_up(static_cast<std::size_t>(std::min(expected + 1, 256.0)), 8);
  for (std::uint64_t pair = stretch.first;;) {
    for (std::size_t i = 0; i < count; ++i) gaps[i] = 1 - random.uniform();
    for (std::size_t i = 0; i < count; i += Reals::size) {
      xsimd::min(simd::log(simd::load(&gaps[i])) * scale, Reals(0x1p62)).store_unaligned(&gaps[i]);
    }
    const std::size_t had = edges.size();
    edges.resize(had + count);
    Edge* const picked = &edges[had];
    for (std::size_t i = 0; i < count; ++i) {
      pair += static_cast<std::uint64_t>(static_cast<std::int64_t>(gaps[i]));
      if (pair >= stretch.end()) return edges.resize(had + i);
      picked[i] = region[pair++];
    }
  }
}

}  // namespace lode::inline LODE_ISA::detail
