// Persistent homology of the sublevel or superlevel sets of a signal, an image or a volume.
//
// Cells are closed squares or cubes, so they join at corners. Pieces come from a merge tree. By
// Alexander duality, the holes of an image and the voids of a volume are the pieces of what is
// left, from the other end (Garin et al. 2020). The time is linear, but for a volume's loops.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/topology/barcode.hpp>
#include <lode/topology/detail/grid_input.hpp>
#include <lode/topology/detail/line_pairs.hpp>
#include <lode/topology/detail/merge_tree.hpp>
#include <lode/topology/detail/volume_loops.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

struct LevelSetOptions {
  bool superlevel = false;  ///< Start from the highest values. A piece is then born at a peak.
  Integer max_dimension = 2;
  Integer threads = 0;
};

/// Places count the cells in C order: row times columns plus column.
struct GridBar : Interval {
  std::uint32_t birth_place;
  std::uint32_t death_place;  ///< If the death is infinite, a cell of the last value to enter.
};

namespace detail {

inline void reserve_bars(std::vector<GridBar>& bars, std::size_t count) {
  bars.reserve(count);
  prefer_huge_pages(bars.data(), count * sizeof(GridBar));
}

template <Real Scalar>
std::vector<GridBar> pieces_of(std::span<const Scalar> values, std::span<const std::size_t> shape,
                               double sign, std::size_t threads) {
  const double last = sign > 0 ? simd::extreme_of(values, simd::Maximum())
                               : simd::extreme_of(values, simd::Minimum());
  std::vector<GridBar> bars{
      {{0, sign * infinity<double>()},
       0,
       static_cast<std::uint32_t>(std::ranges::find(values, last) - values.begin())}};
  if (shape.size() == 1) {
    reserve_bars(bars, values.size() / 2 + 1);
    bars[0].birth_place =
        pair_extrema(values, sign, threads, [&](std::uint32_t birth, std::uint32_t death) {
          if (values[birth] != values[death])
            bars.push_back({{values[birth], values[death]}, birth, death});
        });
  } else {
    const BorderedGrid grid(values.data(), shape, sign, /*reversed=*/false, /*border_first=*/false);
    MergeTree tree(grid, Touch::corners);
    reserve_bars(bars, tree.minima.size());
    tree.sweep(
        [&](std::uint32_t younger, std::uint32_t, GridCell saddle) {
          const GridCell minimum = tree.minima[younger];
          if (minimum.value == saddle.value) return;
          bars.push_back({{sign * minimum.value, sign * saddle.value},
                          grid.place_of(minimum.cell),
                          grid.place_of(saddle.cell)});
        },
        [](std::uint32_t, unsigned) {});
    bars[0].birth_place = grid.place_of(tree.minima[tree.root(1)].cell);
  }
  bars[0].birth = values[bars[0].birth_place];
  sort_by_key(std::span(bars).subspan(1), longest_first, threads);
  return bars;
}

/// Fills `higher`, the dimensions from 1, from the reversed grid. There births and deaths swap.
inline void holes_of(const BorderedGrid& reversed, double sign,
                     std::span<std::vector<GridBar>> higher) {
  const auto add = [&](std::size_t dimension, GridCell birth, GridCell death) {
    if (dimension > higher.size() || birth.value == death.value) return;
    higher[dimension - 1].push_back({{-sign * birth.value, -sign * death.value},
                                     reversed.place_of(birth.cell),
                                     reversed.place_of(death.cell)});
  };
  MergeTree tree(reversed, Touch::faces);
  std::optional<VolumeLoops> loops;
  if (reversed.around.order == 3) loops.emplace(reversed);
  reserve_bars(higher[0], tree.minima.size());
  tree.sweep([&](std::uint32_t younger, std::uint32_t,
                 GridCell saddle) { add(reversed.around.order - 1, saddle, tree.minima[younger]); },
             [&](std::uint32_t cell, unsigned bit) {
               if (loops) loops->add_birth(cell, bit);
             });
  const auto at = [&](std::uint32_t cell) { return GridCell{reversed.values[cell], cell, 0}; };
  if (loops)
    loops->sweep([&](std::uint32_t first, std::uint32_t second) { add(1, at(second), at(first)); });
  for (std::vector<GridBar>& bars : higher) sort_by_key(bars, longest_first);
}

}  // namespace detail

/// A signal has dimension 0, an image 0 and 1, and a volume 0 to 2. The bars are the same over
/// every field.
template <Grid Data>
Barcode<GridBar> grid_persistence(const Data& data, const LevelSetOptions& options = {}) {
  using namespace detail;
  const GridInput input(data);
  const double sign = options.superlevel ? -1 : 1;
  Barcode<GridBar> barcode;
  barcode.dimensions.resize(
      std::min(input.order, checked("max_dimension", options.max_dimension, 0) + 1));
  const std::size_t passes =
      std::min({barcode.dimensions.size(), input.shape.size(), std::size_t{2}});
  const std::size_t threads = choose_threads(options.threads, input.values.size() >> 11U);
  parallel_for(passes, std::min(threads, passes), [&](std::size_t pass, std::size_t) {
    if (pass == 0) {
      barcode.dimensions[0] = pieces_of(input.values, input.shape, sign, passes == 1 ? threads : 1);
    } else {
      holes_of({input.values.data(), input.shape, sign, /*reversed=*/true, /*border_first=*/true},
               sign, std::span(barcode.dimensions).subspan(1));
    }
  });
  return barcode;
}

struct Peak {
  std::size_t place = 0;
  double height = 0;
  /// The least descent on any way to a higher peak. For the highest, the descent to the lowest
  /// value.
  double prominence = 0;
};

/// The peaks of at least this prominence, the most prominent first. A plateau counts at its start.
template <Grid Data>
std::vector<Peak> find_peaks(const Data& data, double least_prominence = 0) {
  detail::checked_non_negative("least_prominence", least_prominence);
  const detail::GridInput input(data);
  std::vector<Peak> peaks;
  for (const GridBar& bar : detail::pieces_of(input.values, input.shape, -1, 1)) {
    const double prominence = bar.birth - input.values[bar.death_place];
    if (prominence < least_prominence || prominence == 0) break;
    peaks.push_back({bar.birth_place, bar.birth, prominence});
  }
  return peaks;
}

}  // namespace lode::inline LODE_ISA
