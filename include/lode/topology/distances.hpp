// Exact bottleneck and Wasserstein distances between diagrams, with points compared in the maximum
// norm.
//
// Both grow a matching by shortest augmenting paths, in which a bar may also go to the diagonal. A
// step is one vector scan of the other diagram, so the time is a few times the product of the
// sizes, and the memory is their sum.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/magnitude.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/simd_math.hpp>
#include <lode/topology/detail/bar_matching.hpp>
#include <lode/topology/diagram.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <ranges>
#include <vector>

namespace lode::inline LODE_ISA {
namespace detail {

inline double to_diagonal(const Interval& bar) { return bar.persistence() / 2; }

inline double apart(const Interval& a, const Interval& b) {
  return std::max(std::abs(a.birth - b.birth), std::abs(a.death - b.death));
}

/// The longest first.
inline std::vector<Interval> bounded_bars(const Diagram& diagram) {
  std::vector<Interval> bars(std::from_range, diagram | std::views::filter(is_bounded));
  std::ranges::sort(bars, {},
                    [](const Interval& bar) { return std::pair(-bar.persistence(), bar.birth); });
  return bars;
}

/// Infinite bars can only go to each other, in order. Gives how far each moves, if the counts
/// agree.
inline std::optional<std::vector<double>> infinite_moves(const Diagram& a, const Diagram& b) {
  std::vector<double> moves;
  for (const auto& [finite, infinite] :
       {std::pair(&Interval::birth, &Interval::death), {&Interval::death, &Interval::birth}}) {
    const auto ends_of = [&](const Diagram& diagram) {
      std::vector<double> ends;
      for (const Interval& bar : diagram) {
        if (!is_finite(bar.*infinite)) ends.push_back(bar.*finite);
      }
      std::ranges::sort(ends);
      return ends;
    };
    const std::vector<double> ours = ends_of(a);
    const std::vector<double> theirs = ends_of(b);
    if (ours.size() != theirs.size()) return std::nullopt;
    for (std::size_t i = 0; i < ours.size(); ++i) moves.push_back(std::abs(ours[i] - theirs[i]));
  }
  return moves;
}

/// The least radius, from `radius` up, within which each of `ours` has a partner or the diagonal.
inline double covering_radius(std::span<const Interval> ours, std::span<const Interval> theirs,
                              double radius) {
  BarMatching matching(ours, theirs);
  for (std::size_t i = 0; i < ours.size() && to_diagonal(ours[i]) > radius; ++i) {
    radius = matching.augment(
        i, radius,
        [](std::size_t, double length, std::size_t, BarMatching::Batch gaps) {
          return xsimd::max(gaps, BarMatching::Batch(length));
        },
        [&](std::size_t row, double length) { return std::max(length, to_diagonal(ours[row])); },
        [](std::size_t, double, double) {});
  }
  return radius;
}

/// For x from 0 to 1.
inline simd::Batch<double> raised(simd::Batch<double> x, double power) {
  using Batch = simd::Batch<double>;
  if (power == 1) return x;
  if (power == 2) return x * x;
  return simd::exp(xsimd::max(Batch(power) * simd::log(xsimd::max(x, Batch(1e-300))), Batch(-700)));
}

/// How far each bar moves in the matching with the least sum of powers. Lengths are in units that
/// bring every move worth making to 1 or less.
inline std::vector<double> cheapest_moves(std::span<const Interval> ours,
                                          std::span<const Interval> theirs, double power,
                                          double unit) {
  using Batch = BarMatching::Batch;
  const auto cost_of = [&](Batch gaps) {
    return raised(xsimd::min(gaps * Batch(1 / unit), Batch(1)), power);
  };
  const auto cost = [&](double gap) { return simd::to_array(cost_of(Batch(gap)))[0]; };
  // A column's price starts at what it saves by not going to the diagonal.
  Buffer<double> prices(round_up(theirs.size(), Batch::size), 0);
  std::ranges::transform(theirs, prices.begin(),
                         [&](const Interval& bar) { return cost(to_diagonal(bar)); });
  BarMatching matching(ours, theirs);
  const auto paid = [&](std::size_t row) {
    const std::size_t column = matching.partners[row];
    return column == BarMatching::none ? 0
                                       : cost(apart(ours[row], theirs[column])) - prices[column];
  };
  double own = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    matching.augment(
        i, 0,
        [&](std::size_t, double length, std::size_t first, Batch gaps) {
          return cost_of(gaps) - simd::load(&prices[first]) + Batch(length - own);
        },
        [&](std::size_t row, double length) {
          own = paid(row);
          return length - own + cost(to_diagonal(ours[row]));
        },
        [&](std::size_t column, double length, double total) { prices[column] -= total - length; });
  }
  std::vector<double> moves;
  for (const auto [bar, column] : std::views::zip(ours, matching.partners)) {
    moves.push_back(column == BarMatching::none ? to_diagonal(bar) : apart(bar, theirs[column]));
  }
  for (const auto [bar, row] : std::views::zip(theirs, matching.owners)) {
    if (row == BarMatching::none) moves.push_back(to_diagonal(bar));
  }
  return moves;
}

inline double power_norm(std::span<const double> moves, double power) {
  const double largest = largest_magnitude(moves);
  double sum = 0;
  for (const double move : moves) sum += move > 0 ? std::pow(move / largest, power) : 0;
  return largest * std::pow(sum, 1 / power);
}

}  // namespace detail

/// The least r for which some matching moves no bar by more than r.
inline double bottleneck_distance(const Diagram& a, const Diagram& b) {
  using namespace detail;
  const auto moves = infinite_moves(a, b);
  if (!moves) return infinity<double>();
  const std::vector<Interval> ours = bounded_bars(a);
  const std::vector<Interval> theirs = bounded_bars(b);
  // If one matching covers these and another those, a third covers both (Mendelsohn and Dulmage
  // 1958).
  return covering_radius(theirs, ours,
                         covering_radius(ours, theirs, largest_magnitude<double>(*moves)));
}

/// The least p-norm of the moves of any matching, for an order p from 1 to 32.
inline double wasserstein_distance(const Diagram& a, const Diagram& b, double order = 1) {
  using namespace detail;
  if (!is_finite(order) || order < 1 || order > 32)
    fail("order is ", order, "; expected a number from 1 to 32");
  auto moves = infinite_moves(a, b);
  if (!moves) return infinity<double>();
  std::vector<Interval> ours = bounded_bars(a);
  std::vector<Interval> theirs = bounded_bars(b);
  if (ours.size() > theirs.size()) std::swap(ours, theirs);
  checked("the number of bars in the smaller diagram", std::ssize(ours), 0, 100'000);
  // No move of the best matching exceeds the norm of the bottleneck one. Capping longer ones there
  // keeps bars far from the diagonal from swamping the sums.
  const double bottleneck = covering_radius(theirs, ours, covering_radius(ours, theirs, 0));
  const double unit =
      bottleneck * std::pow(2 * static_cast<double>(ours.size() + theirs.size()), 1 / order);
  if (unit > 0)
    moves->append_range(
        cheapest_moves(ours, theirs, order, std::max(unit, std::numeric_limits<double>::min())));
  return power_norm(*moves, order);
}

}  // namespace lode::inline LODE_ISA
