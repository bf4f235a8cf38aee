// Signals and images reduced to their persistent features, and a signal as a cloud of windows.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/linalg/tensor.hpp>
#include <lode/linalg/vector.hpp>
#include <lode/topology/grid.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {
namespace detail {

/// Fills each basin that is shallower than the threshold to its brim. With a sign of -1, cuts
/// peaks. A border that `drains` is lower than every basin.
template <Real Scalar>
void level_basins(std::span<Scalar> values, std::span<const std::size_t> shape, double sign,
                  bool drains, double threshold) {
  const BorderedGrid grid(values.data(), shape, sign, false,
                          /*border_first=*/drains);
  MergeTree tree(grid, sign > 0 ? Touch::corners : Touch::faces);
  std::vector<double> brims(tree.minima.size(), std::numeric_limits<double>::lowest());
  std::vector<std::pair<std::uint32_t, std::uint32_t>> spills;
  tree.sweep(
      [&](std::uint32_t younger, std::uint32_t older, GridCell saddle) {
        if (saddle.value - tree.minima[younger].value >= threshold) return;
        brims[younger] = saddle.value;
        spills.emplace_back(younger, older);
      },
      [](std::uint32_t, unsigned) {});
  for (const auto& [younger, older] : spills | std::views::reverse)
    brims[younger] = std::max(brims[younger], brims[older]);
  grid.for_each_row([&](std::size_t first, std::size_t cell) {
    for (Scalar& value : values.subspan(first, grid.width())) {
      value = static_cast<Scalar>(sign * std::max(grid.values[cell], brims[tree.basin_of(cell)]));
      ++cell;
    }
  });
}

}  // namespace detail

/// Fills the dips and then cuts the peaks whose persistence is below the threshold. No value moves
/// by as much as that. The result is a `std::vector`, a `Matrix` or a `Tensor`, like the data.
template <Grid Data>
auto simplify(const Data& data, double threshold) {
  using namespace detail;
  using Scalar = typename GridInput<Data>::Scalar;
  checked_non_negative("threshold", threshold);
  const GridInput input(data);
  auto result = [&] {
    if constexpr (DenseTensor<Data>) {
      return Tensor<Scalar>(data.shape());
    } else if constexpr (NumberVector<Data>) {
      return std::vector<Scalar>(input.values.size());
    } else {
      return Matrix<Scalar>(data.rows(), data.cols());
    }
  }();
  const std::span values(result.data(), input.values.size());
  std::ranges::copy(input.values, values.begin());
  level_basins(values, input.shape, 1, /*drains=*/false, threshold);
  // Peaks are the sublevel sets' holes, unless they touch the border.
  std::vector<Scalar> without_holes(std::from_range, values);
  if (input.shape.size() > 1)
    level_basins<Scalar>(without_holes, input.shape, -1, /*drains=*/true, threshold);
  level_basins(values, input.shape, -1, /*drains=*/false, threshold);
  simd::combine<Scalar>(values, without_holes, simd::Minimum());
  return result;
}

struct CriticalPoints {
  /// The signal that runs straight from each point to the next.
  [[nodiscard]] std::vector<double> interpolated() const {
    if (places.empty() || places.size() != values.size() || places[0] != 0 ||
        std::ranges::adjacent_find(places, std::greater_equal()) != places.end()) {
      detail::fail("there are ", places.size(), " places and ", values.size(),
                   " values; expected as many of each, with places rising from 0");
    }
    detail::require_memory("the signal", 8 * static_cast<double>(places.back()));
    std::vector<double> signal(places.back() + 1, values.back());
    for (std::size_t k = 1; k < places.size(); ++k) {
      const std::size_t length = places[k] - places[k - 1];
      for (std::size_t i = 0; i < length; ++i) {
        signal[places[k - 1] + i] = std::lerp(values[k - 1], values[k],
                                              static_cast<double>(i) / static_cast<double>(length));
      }
    }
    return signal;
  }

  std::vector<std::size_t> places;
  std::vector<double> values;
};

/// The two ends of a signal, and the minima and maxima of its bars that are at least this long.
template <NumberVector Signal>
CriticalPoints critical_points(const Signal& signal, double threshold = 0) {
  detail::checked_non_negative("threshold", threshold);
  const std::vector<double> samples = detail::to_vector<double>(signal);
  CriticalPoints points{{0, samples.size() - 1}, {}};
  // Minima are the births of sublevel sets, and maxima those of superlevel sets.
  for (const bool superlevel : {false, true}) {
    for (const GridBar& bar : grid_persistence(samples, {superlevel}).dimension(0)) {
      if (bar.persistence() >= threshold) points.places.push_back(bar.birth_place);
    }
  }
  std::ranges::sort(points.places);
  points.places.erase(std::ranges::unique(points.places).begin(), points.places.end());
  for (const std::size_t place : points.places) points.values.push_back(samples[place]);
  return points;
}

struct WindowOptions {
  Integer dimension = 2;
  Integer delay = 1;   ///< Between the samples of a window.
  Integer stride = 1;  ///< Between windows.
};

/// A row for each window (Takens 1981). A periodic signal becomes a loop (Perea and Harer 2015).
inline Matrix<double> sliding_windows(const Numbers& signal, const WindowOptions& options = {}) {
  using namespace detail;
  require_values("signal", signal, signal.size());
  const std::size_t dimension = checked("dimension", options.dimension, 1);
  const std::size_t delay = checked("delay", options.delay, 1);
  const std::size_t stride = checked("stride", options.stride, 1);
  const std::size_t span = (dimension - 1) * delay + 1;
  if (span > signal.size())
    fail("a window spans ", span, " samples; expected at most the signal's ", signal.size());
  const std::size_t count = (signal.size() - span) / stride + 1;
  require_memory("the windows", 8 * static_cast<double>(count * dimension));
  Matrix<double> windows(count, dimension);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < dimension; ++j)
      row_of(windows, i)[j] = signal[i * stride + j * delay];
  }
  return windows;
}

}  // namespace lode::inline LODE_ISA
