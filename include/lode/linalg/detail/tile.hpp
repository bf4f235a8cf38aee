// The fused pairwise tile: a sum over columns for every pair of a panel row and another row.
//
// Panel rows sit in lanes and the other rows are broadcast, a few at a time, so the sums stay in
// registers. They go straight to the caller's last step (a minimum, a kernel, a density), and the
// matrix of all pairs is never stored.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/simd.hpp>
#include <lode/linalg/detail/panel.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace lode::inline LODE_ISA::detail {

struct Product {
  template <class Batch>
  [[gnu::always_inline]] static Batch add(Batch total, Batch a, Batch b) {
    return xsimd::fma(a, b, total);
  }
};

struct SquaredDifference {
  template <class Batch>
  [[gnu::always_inline]] static Batch add(Batch total, Batch a, Batch b) {
    const Batch difference = a - b;
    return xsimd::fma(difference, difference, total);
  }
};

/// Each word holds two columns, as 16-bit integers.
struct PairProduct {
  using Batch = simd::Batch<std::int32_t>;
  [[gnu::always_inline]] static Batch add(Batch total, Batch a, Batch b) {
    return simd::add_pair_products(total, a, b);
  }
};

template <class Term, std::size_t Height, class Word, class Finish>
[[gnu::always_inline]] inline void run_tile(const Panel<Word>& panel, const Word* others,
                                            std::size_t first, Finish& finish) {
  const std::size_t depth = panel.depth();
  using Batch = simd::Batch<Word>;
  // Were integer sums held as batches, GCC would copy each in every round to change its type.
  struct Sum {
    simd::Builtin<Word> lanes;
  };
  std::array<std::array<Sum, panel_batches>, Height> sums;
  LODE_UNROLL
  for (std::size_t r = 0; r < Height; ++r) {
    LODE_UNROLL
    for (std::size_t b = 0; b < panel_batches; ++b) sums[r][b].lanes = simd::Builtin<Word>{};
  }
  std::size_t j = 0;
  do {
    PanelBatches<Word> column;
    LODE_UNROLL
    for (std::size_t b = 0; b < panel_batches; ++b) column[b] = panel.load(j, b);
    LODE_UNROLL
    for (std::size_t r = 0; r < Height; ++r) {
      const Batch other(others[(first + r) * depth + j]);
      LODE_UNROLL
      for (std::size_t b = 0; b < panel_batches; ++b) {
        sums[r][b].lanes =
            simd::to_builtin(Term::add(simd::to_batch<Word>(sums[r][b].lanes), column[b], other));
      }
    }
  } while (++j < depth);
  LODE_UNROLL
  for (std::size_t b = 0; b < panel_batches; ++b) {
    LODE_UNROLL
    for (std::size_t r = 0; r < Height; ++r) {
      finish(first + r, b, simd::to_batch<Word>(sums[r][b].lanes));
    }
  }
}

/// Calls `finish(other, batch, sums)` for each batch of the panel and each row of `others`, which
/// is row-major and as deep as the panel. For one batch, the other rows come in order.
/// `meanwhile()` runs before each of the tiles.
template <class Term, class Word, class Meanwhile, class Finish>
[[gnu::always_inline]] inline void for_each_pair(const Panel<Word>& panel, const Word* others,
                                                 std::size_t count, Meanwhile meanwhile,
                                                 Finish finish) {
  std::size_t first = 0;
  for (; first + tile_height <= count; first += tile_height) {
    meanwhile();
    run_tile<Term, tile_height>(panel, others, first, finish);
  }
  if (first < count) meanwhile();
  if (count - first >= 2) run_tile<Term, 2>(panel, others, first, finish);
  if ((count - first) % 2 == 1) run_tile<Term, 1>(panel, others, count - 1, finish);
}

}  // namespace lode::inline LODE_ISA::detail
