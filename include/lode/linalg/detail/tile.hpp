// The fused pairwise tile: a sum over columns for every pair of a panel row and another row.
//
// Panel rows sit in lanes and the other rows are broadcast, a few at a time, so the sums stay in
// registers. They go straight to the caller's last step (a minimum, a kernel, a density), and the
// matrix of all pairs is never stored.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/simd.hpp>
#include <lode/core/simd_products.hpp>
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

struct AbsoluteDifference {
  template <class Batch>
  [[gnu::always_inline]] static Batch add(Batch total, Batch a, Batch b) {
    return total + xsimd::abs(a - b);
  }
};

/// Each word holds two columns, as 16-bit integers.
struct PairProduct {
  using Batch = simd::Batch<std::int32_t>;
  [[gnu::always_inline]] static Batch add(Batch total, Batch a, Batch b) {
    return simd::add_pair_products(total, a, b);
  }
};

/// Each word holds four columns as bytes, and its sum comes as two halves, modulo 2^16.
struct ByteProduct {
  using Batch = simd::Batch<std::int32_t>;
  using Halves = simd::Batch<std::uint16_t>;
  [[gnu::always_inline]] static Halves add(Halves total, Batch a, Batch b) {
    return simd::add_byte_products(total, a, b);
  }
};

/// Term j of a sum pairs the lanes at `lanes + j * stride` with `row_at(row)[j * step]`.
template <class Word, class RowAt>
struct Operands {
  const Word* lanes;
  std::size_t stride;
  RowAt row_at;
  std::size_t step;
  std::size_t depth;  ///< At least 1.
};

struct NoLookahead {
  [[gnu::always_inline]] void operator()(std::size_t /*term*/) const {}
};

/// `look_ahead(j)` runs with each term.
template <class Term, std::size_t Height, std::size_t Batches = panel_batches, class Word,
          class RowAt, class Finish, class Ahead = NoLookahead>
[[gnu::always_inline]] inline void run_tile(const Operands<Word, RowAt>& operands,
                                            std::size_t first, Finish& finish,
                                            Ahead look_ahead = {}) {
  using Batch = simd::Batch<Word>;
  using Lane = decltype(Term::add({}, Batch(), Batch()))::value_type;
  // Were integer sums held as batches, GCC would copy each in every round to change its type.
  struct Sum {
    simd::Builtin<Lane> lanes;
  };
  std::array<std::array<Sum, Batches>, Height> sums;
  std::array<const Word*, Height> others;
  LODE_UNROLL
  for (std::size_t r = 0; r < Height; ++r) {
    others[r] = operands.row_at(first + r);
    LODE_UNROLL
    for (std::size_t b = 0; b < Batches; ++b) sums[r][b].lanes = simd::Builtin<Lane>{};
  }
  std::size_t j = 0;
  do {
    look_ahead(j);
    std::array<Batch, Batches> column;
    LODE_UNROLL
    for (std::size_t b = 0; b < Batches; ++b) {
      column[b] = simd::load(operands.lanes + j * operands.stride + b * Batch::size);
    }
    LODE_UNROLL
    for (std::size_t r = 0; r < Height; ++r) {
      const Batch other(others[r][j * operands.step]);
      LODE_UNROLL
      for (std::size_t b = 0; b < Batches; ++b) {
        sums[r][b].lanes =
            simd::to_builtin(Term::add(simd::to_batch<Lane>(sums[r][b].lanes), column[b], other));
      }
    }
  } while (++j < operands.depth);
  LODE_UNROLL
  for (std::size_t b = 0; b < Batches; ++b) {
    LODE_UNROLL
    for (std::size_t r = 0; r < Height; ++r) {
      finish(first + r, b, simd::to_batch<Lane>(sums[r][b].lanes));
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
  const auto row_at = [others, depth = panel.depth()](std::size_t row) {
    return others + row * depth;
  };
  const Operands<Word, decltype(row_at)> operands{panel.data(), Panel<Word>::width, row_at, 1,
                                                  panel.depth()};
  std::size_t first = 0;
  for (; first + tile_height <= count; first += tile_height) {
    meanwhile();
    run_tile<Term, tile_height>(operands, first, finish);
  }
  if (first < count) meanwhile();
  if (count - first >= 2) run_tile<Term, 2>(operands, first, finish);
  if ((count - first) % 2 == 1) run_tile<Term, 1>(operands, count - 1, finish);
}

/// Calls `finish(row, column, sums)` for each batch of the first `columns` lanes, of which whole
/// batches must be readable.
template <class Term, class Word, class RowAt, class Finish>
[[gnu::always_inline]] inline void for_each_tile(Operands<Word, RowAt> operands, IndexRange rows,
                                                 std::size_t columns, Finish finish) {
  constexpr std::size_t lanes = simd::lanes<Word>;
  constexpr std::size_t height = std::same_as<Term, Product> ? product_height : tile_height;
  for (std::size_t column = 0; column < columns;) {
    const auto last_step =
        [&](std::size_t row, std::size_t batch, simd::Batch<Word> sums)
            __attribute__((always_inline)) { finish(row, column + batch * lanes, sums); };
    const bool wide = columns - column > panel_width<Word> - lanes;
    std::size_t row = rows.first;
    if (wide) {
      for (; row + height <= rows.end(); row += height) {
        run_tile<Term, height>(operands, row, last_step);
      }
      for (; row < rows.end(); ++row) run_tile<Term, 1>(operands, row, last_step);
    } else {
      for (; row + 8 <= rows.end(); row += 8) run_tile<Term, 8, 1>(operands, row, last_step);
      for (; row + 4 <= rows.end(); row += 4) run_tile<Term, 4, 1>(operands, row, last_step);
      for (; row < rows.end(); ++row) run_tile<Term, 1, 1>(operands, row, last_step);
    }
    column += wide ? panel_width<Word> : lanes;
    operands.lanes += wide ? panel_width<Word> : lanes;
  }
}

}  // namespace lode::inline LODE_ISA::detail
