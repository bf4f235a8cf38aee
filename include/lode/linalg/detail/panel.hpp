// A panel holds a few dozen rows transposed, one row a SIMD lane, ready for the pairwise tile.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/shuffle.hpp>
#include <lode/core/simd.hpp>
#include <lode/linalg/detail/rows.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// A tile is this many batches of panel rows by as many other rows, so that it fits in registers.
inline constexpr std::size_t panel_batches = simd::register_count >= 32 ? 4 : 3;
inline constexpr std::size_t tile_height = panel_batches;
/// A fused product needs no spare register, so one more row fits among 16.
inline constexpr std::size_t product_height = simd::register_bytes == 32 ? 4 : tile_height;

template <class Word>
inline constexpr std::size_t panel_width = panel_batches * simd::lanes<Word>;

/// One value for each row of a panel.
template <class Word>
using PanelBatches = std::array<simd::Batch<Word>, panel_batches>;

/// Coordinates (x - origin) * scale, in which squares neither cancel nor overflow.
template <Real Scalar>
struct Frame {
  std::vector<Scalar> origin;
  Scalar scale = 1;

  /// The power of two that takes values of this magnitude to about 1, so that scaling is exact.
  static Scalar scale_for(double magnitude) {
    constexpr int reach = std::numeric_limits<Scalar>::max_exponent - 3;
    return magnitude == 0
               ? 1
               : std::ldexp(Scalar{1}, std::clamp(-std::ilogb(magnitude) - 1, -reach, reach));
  }

  Scalar operator()(Scalar value, std::size_t column) const {
    return value * scale - origin[column] * scale;
  }
};

/// 0, 1, 2, ...: chooses the rows of two panels in a row.
inline constexpr auto consecutive_rows = [] {
  std::array<std::uint32_t, 2 * panel_width<float>> indices{};
  std::ranges::iota(indices, 0);
  return indices;
}();

/// Fetches the next panel's rows into the cache a few at a time, while the tile works on this one.
template <Real Scalar>
class Lookahead {
 public:
  /// Will fetch the chosen rows in `range`, while tiles cover this many `others`.
  Lookahead(Rows<Scalar> rows, const std::uint32_t* chosen, IndexRange range, std::size_t others)
      : rows_(rows), chosen_(chosen), next_(range.first), end_(range.end()) {
    if (range.size == 0) return;
    const Scalar* const first = rows[chosen[range.first]];
    const auto span = static_cast<std::size_t>(rows[chosen[end_ - 1]] - first) + rows.columns;
    if (span < range.size * line) {
      // Rows share cache lines, so fetch their whole stretch, and that of the panel after.
      for (std::size_t j = span; j < 2 * span; j += line) simd::prefetch(first, j * sizeof(Scalar));
    } else {
      rows_a_call_ = divide_up(range.size, divide_up(others, tile_height));
    }
  }

  [[gnu::always_inline]] void operator()() {
    for (const std::size_t stop = std::min(next_ + rows_a_call_, end_); next_ < stop; ++next_) {
      const Scalar* const row = rows_[chosen_[next_]];
      for (std::size_t j = 0; j < rows_.columns; j += line) __builtin_prefetch(row + j, 0, 2);
    }
  }

 private:
  static constexpr std::size_t line = cache_line / sizeof(Scalar);

  Rows<Scalar> rows_;
  const std::uint32_t* chosen_;
  std::size_t next_;
  std::size_t end_;
  std::size_t rows_a_call_ = 0;
};

template <class Word>
class Panel {
 public:
  static constexpr std::size_t width = panel_width<Word>;

  [[nodiscard]] std::size_t depth() const { return words_.size() / width; }
  [[nodiscard]] const Word* data() const { return words_.data(); }
  [[nodiscard]] Word* data() { return words_.data(); }
  void set_depth(std::size_t depth) { words_.resize(depth * width); }

  [[nodiscard, gnu::always_inline]] simd::Batch<Word> load(std::size_t column,
                                                           std::size_t batch) const {
    return simd::Batch<Word>::load_aligned(&words_[column * width + batch * simd::lanes<Word>]);
  }
  [[gnu::always_inline]] void store(std::size_t column, std::size_t batch,
                                    simd::Batch<Word> words) {
    words.store_aligned(&words_[column * width + batch * simd::lanes<Word>]);
  }

  /// Takes the first `count` of the chosen rows, which ascend. Spare lanes repeat others.
  template <Real Scalar>
  [[gnu::always_inline]] void pack(Rows<Scalar> rows, const std::uint32_t* chosen,
                                   std::size_t count, const Frame<Scalar>& frame) {
    constexpr std::size_t side = simd::lanes<Scalar>;
    set_depth(rows.columns);
    // Loads may run past the end of a row, so the last rows of the data go one value at a time.
    const std::size_t overhang = rows.columns % side == 0 ? 0 : side;
    const bool at_end = (rows.count - 1 - chosen[count - 1]) * rows.stride < overhang;
    if (count == width && !at_end) [[likely]] {
      for (std::size_t lane = 0; lane < width; lane += side) pack_batch(rows, chosen, lane, frame);
    } else {
      pack_short(rows, chosen, count, overhang, frame);
    }
  }

 private:
  template <Real Scalar>
  [[gnu::noinline]] void pack_short(Rows<Scalar> rows, const std::uint32_t* chosen,
                                    std::size_t count, std::size_t overhang,
                                    const Frame<Scalar>& frame) {
    std::array<std::uint32_t, width> padded{};
    std::size_t safe = 0;
    while (safe < count && (rows.count - 1 - chosen[safe]) * rows.stride >= overhang) ++safe;
    for (std::size_t i = 0; i < width && safe > 0; ++i) padded[i] = chosen[i < safe ? i : 0];
    for (std::size_t lane = 0; lane < width && safe > 0; lane += simd::lanes<Scalar>) {
      pack_batch(rows, padded.data(), lane, frame);
    }
    for (std::size_t i = safe; i < (safe > 0 ? count : width); ++i) {
      const Scalar* const row = rows[chosen[std::min(i, count - 1)]];
      for (std::size_t j = 0; j < rows.columns; ++j) {
        words_[j * width + i] = static_cast<Word>(frame(row[j], j));
      }
    }
  }

  template <Real Scalar>
  [[gnu::always_inline]] void pack_batch(Rows<Scalar> rows, const std::uint32_t* chosen,
                                         std::size_t lane, const Frame<Scalar>& frame) {
    constexpr std::size_t side = simd::lanes<Scalar>;
    constexpr std::size_t half = std::max<std::size_t>(side / 2, 2);
    constexpr std::size_t quarter = std::max<std::size_t>(side / 4, 2);
    std::size_t column = 0;
    for (; column + half < rows.columns; column += side) {
      pack_columns<side>(rows, chosen, lane, column, frame);
    }
    if (column + quarter < rows.columns) {
      pack_columns<half>(rows, chosen, lane, column, frame);
    } else if (column < rows.columns) {
      pack_columns<quarter>(rows, chosen, lane, column, frame);
    }
  }

  /// Up to `Piece` columns of one batch of rows.
  template <std::size_t Piece, Real Scalar>
  [[gnu::always_inline]] void pack_columns(Rows<Scalar> rows, const std::uint32_t* chosen,
                                           std::size_t lane, std::size_t column,
                                           const Frame<Scalar>& frame) {
    using Batch = simd::Batch<Scalar>;
    const auto source = [=](std::size_t i) { return rows[chosen[i]] + column; };
    const bool end_to_end = Piece < Batch::size && rows.stride == Piece &&
                            chosen[lane + Batch::size - 1] - chosen[lane] == Batch::size - 1;
    std::array<Batch, Piece> batches;
    LODE_UNROLL
    for (std::size_t i = 0; i < Piece; ++i) {
      const std::size_t first = lane + i * (Batch::size / Piece);
      batches[i] = end_to_end
                       ? simd::load(source(first))
                       : std::bit_cast<Batch>(simd::load_pieces<Scalar, Piece>(source, first));
    }
    simd::transpose<Scalar>(batches);
    const Batch scale(frame.scale);
    const Scalar* const origin = &frame.origin[column];
    Word* const to = &words_[column * width + lane];
    LODE_UNROLL
    for (std::size_t j = 0; j < Piece; ++j) {
      if (column + j == rows.columns) break;
      simd::store_as(to + j * width, xsimd::fms(batches[j], scale, Batch(origin[j]) * scale));
    }
  }

  Buffer<Word> words_;
};

}  // namespace lode::inline LODE_ISA::detail
