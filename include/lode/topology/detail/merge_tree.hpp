// How the pieces of a grid's sublevel sets are born and merge.
//
// Each cell follows an earlier neighbour down to a minimum. Only the cells whose earlier neighbours
// are in several pieces can merge anything, so only those are sorted and go to union-find.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/key_sort.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/shuffle.hpp>
#include <lode/topology/detail/neighborhood.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// A grid of up to three axes with a border of one cell. Cells enter by value, then by place.
class BorderedGrid {
 public:
  /// A reversed grid runs backwards through memory too, so its order is exactly the opposite.
  template <Real Scalar>
  BorderedGrid(const Scalar* given, std::span<const std::size_t> shape, double sign, bool reversed,
               bool border_first)
      : around{shape.size()}, border_is_first(border_first), reversed_(reversed) {
    std::ranges::reverse_copy(shape, sizes_.begin());
    std::size_t total = 1;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      strides_[axis] = total;
      total *= sizes_[axis] + 2;
    }
    for (unsigned bit = 0; bit < Neighborhood::strides[around.order]; ++bit) {
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        offsets[bit] += static_cast<std::uint32_t>(strides_[axis]) *
                        (bit / Neighborhood::strides[axis] % 3 - 1);
      }
    }
    constexpr double far = std::numeric_limits<double>::max();
    const double border = border_first ? -far : far;
    values.resize(total + tile * simd::lanes<double>);
    double* filled = values.data();
    const double factor = reversed ? -sign : sign;
    const std::size_t last = count() - 1;
    for_each_row([&](std::size_t first, std::uint32_t cell) {
      double* const to = &values[cell];
      std::fill(std::exchange(filled, to + width()), to, border);
      for (std::size_t i = 0; i < width(); ++i)
        to[i] = factor * given[reversed ? last - first - i : first + i];
    });
    std::fill(filled, values.data() + values.size(), border);
  }

  [[nodiscard]] std::size_t width() const { return sizes_[0]; }
  [[nodiscard]] std::size_t count() const { return sizes_[0] * sizes_[1] * sizes_[2]; }

  /// Calls `visit(cells before, first cell)`.
  template <class Visit>
  void for_each_row(Visit visit) const {
    for (std::size_t z = 0; z < sizes_[2]; ++z) {
      for (std::size_t y = 0; y < sizes_[1]; ++y) {
        visit((z * sizes_[1] + y) * width(),
              static_cast<std::uint32_t>((z + 1) * strides_[2] + (y + 1) * strides_[1] + 1));
      }
    }
  }

  /// Where a cell is in the caller's memory.
  [[nodiscard]] std::uint32_t place_of(std::uint32_t cell) const {
    const auto across = static_cast<std::uint32_t>(sizes_[0]);
    const auto down = static_cast<std::uint32_t>(sizes_[1]);
    std::uint32_t row = cell / (across + 2);
    const std::uint32_t x = cell % (across + 2) - 1;
    if (around.order == 3) row = (row / (down + 2) - 1) * down + row % (down + 2);
    const std::uint32_t place = (around.order == 1 ? 0 : row - 1) * across + x;
    return reversed_ ? static_cast<std::uint32_t>(count() - 1 - place) : place;
  }

  /// Calls `visit(first cell, sets)` on each row, with the neighbours that enter before each cell.
  template <class Visit>
  void for_each_row_of_sets(Visit visit) const {
    using Batch = simd::Batch<double>;
    Buffer<std::uint32_t> sets(round_up(width(), tile * Batch::size));
    for_each_row([&](std::size_t, std::uint32_t first) {
      for (std::uint32_t done = 0; done < width(); done += tile * Batch::size) {
        // The bits add up below 2^52, where a double holds them as an integer does.
        std::array<Batch, tile> sums;
        sums.fill(Batch(0x1p52));
        const double* const own = &values[first + done];
        for (unsigned bit = 0, mirror = 2 * around.centre(); bit < mirror; ++bit, --mirror) {
          const Batch if_before(1 << bit);
          const Batch if_after(1 << mirror);
          LODE_UNROLL
          for (std::size_t b = 0; b < tile; ++b) {
            const double* const cells = own + b * Batch::size;
            sums[b] += simd::select(simd::load(cells - offsets[mirror]) <= simd::load(cells),
                                    if_before, Batch(0)) +
                       simd::select(simd::load(cells + offsets[mirror]) < simd::load(cells),
                                    if_after, Batch(0));
          }
        }
        LODE_UNROLL
        for (std::size_t b = 0; b < tile; ++b) {
          simd::store_low_bits(&sets[done + b * Batch::size],
                               std::bit_cast<simd::Batch<std::uint64_t>>(sums[b]));
        }
      }
      visit(first, std::span<const std::uint32_t>(sets).first(width()));
    });
  }

  Neighborhood around;
  bool border_is_first;
  std::array<std::uint32_t, 27> offsets{};  ///< Modulo 2^32.
  Buffer<double> values;

 private:
  static constexpr std::size_t tile = 4;

  bool reversed_;
  std::array<std::size_t, 3> sizes_{1, 1, 1};
  std::array<std::size_t, 3> strides_{};
};

struct GridCell {
  double value;
  std::uint32_t cell;
  std::uint32_t
      extra;  ///< Of a saddle, its pieces' leaders. Of a minimum, its parent in union-find.
};

class MergeTree {
 public:
  /// If the border is first, it is basin 0. Otherwise that number is not used.
  MergeTree(const BorderedGrid& grid, Touch touch) : grid_(&grid), steps_(grid.values.size(), 0) {
    minima.push_back({std::numeric_limits<double>::lowest(), 0, 0});
    std::vector<std::uint32_t> known(grid.around.order < 3 && grid.count() > 512 ? 512 : 0);
    for (std::uint32_t set = 0; set < known.size(); ++set)
      known[set] = grid.around.leaders(set, touch);
    minima.reserve(grid.count() / 2 + 2);
    saddles_.reserve(grid.count() / 2);
    Buffer<std::pair<std::uint32_t, std::uint32_t>> special(grid.width());
    grid.for_each_row_of_sets([&](std::uint32_t cell, std::span<const std::uint32_t> sets) {
      std::uint32_t* const steps = steps_.data();
      const std::uint32_t* const offsets = grid.offsets.data();
      const std::uint32_t* const table = known.empty() ? nullptr : known.data();
      auto end = special.begin();
      for (const std::uint32_t set : sets) {
        const std::uint32_t leaders = table ? table[set] : grid.around.leaders(set, touch);
        steps[cell] = follows | (cell + offsets[std::countr_zero(leaders | 1U << 26U)]);
        *end = {cell++, leaders};
        end += std::popcount(leaders) == 1 ? 0 : 1;
      }
      for (const auto& [own, leaders] : std::span(special.begin(), end)) {
        if (leaders == 0) steps[own] = static_cast<std::uint32_t>(minima.size());
        (leaders == 0 ? minima : saddles_)
            .push_back({grid.values[own], own, leaders == 0 ? steps[own] : leaders});
      }
    });
    shorten_paths();
  }

  /// In order, calls `merged(younger, older, saddle)` with two basins, or `looped(saddle, bit)`
  /// where the step to that neighbour joins a piece to itself.
  template <class Merged, class Looped>
  void sweep(const Merged& merged, const Looped& looped) {
    struct Link {
      double value;
      std::uint32_t cell;
      std::uint32_t bit;
      std::array<std::uint32_t, 2> ends;
    };
    Buffer<Link> links;
    links.reserve(saddles_.size() * 5 / 4);
    for (const auto [value, cell, leaders] : std::exchange(saddles_, {})) {
      for (std::uint32_t left = leaders & (leaders - 1); left != 0; left &= left - 1) {
        const auto bit = static_cast<std::uint32_t>(std::countr_zero(left));
        links.push_back({value, cell, bit, {basin_of(cell), basin_of(cell + grid_->offsets[bit])}});
      }
    }
    sort_by_key(links, [](const Link& link) { return link.value; });
    for (std::size_t i = 0; i < links.size(); ++i) {
      for (const std::uint32_t end : links[std::min(i + 16, links.size() - 1)].ends)
        simd::prefetch(&minima[end], 0);
      for (const std::uint32_t end : links[std::min(i + 8, links.size() - 1)].ends)
        simd::prefetch(&minima[minima[end].extra], 0);
      const Link& link = links[i];
      std::uint32_t older = root(link.ends[0]);
      std::uint32_t younger = root(link.ends[1]);
      if (older == younger) {
        looped(link.cell, link.bit);
        continue;
      }
      if (std::pair(minima[younger].value, younger) < std::pair(minima[older].value, older))
        std::swap(older, younger);
      minima[younger].extra = older;
      merged(younger, older, GridCell{link.value, link.cell, 0});
    }
  }

  std::uint32_t root(std::uint32_t basin) {
    while (minima[basin].extra != basin)
      basin = minima[basin].extra = minima[minima[basin].extra].extra;
    return basin;
  }

  /// Paths are followed only when asked for, since a smooth image has few saddles.
  [[gnu::always_inline]] std::uint32_t basin_of(std::size_t cell) {
    std::uint32_t* const steps = steps_.data();
    std::uint32_t basin = steps[cell];
    while (basin >= follows) basin = steps[basin - follows];
    for (std::uint32_t* step = &steps[cell]; *step >= follows;)
      step = &steps[std::exchange(*step, basin) - follows];
    return basin;
  }

  Buffer<GridCell> minima;  ///< Of each basin.

 private:
  static constexpr std::uint32_t follows = 1U << 31U;

  /// From the last cell back, each takes over the step of the one that it follows. That is in cache
  /// now, and would not be for `basin_of`.
  void shorten_paths() {
    std::uint32_t* const steps = steps_.data();
    for (auto cell = static_cast<std::uint32_t>(steps_.size()); cell-- > 0;) {
      steps[cell] = steps[steps[cell] >= follows ? steps[cell] - follows : cell];
    }
  }

  const BorderedGrid* grid_;
  Buffer<std::uint32_t> steps_;  ///< Each cell's basin, or with `follows`, a cell on the way there.
  Buffer<GridCell> saddles_;
};

}  // namespace lode::inline LODE_ISA::detail
