// The distribution of degrees, and the power law that fits its tail.
//
// The exponent is the discrete maximum-likelihood one, over the tail with the least
// Kolmogorov-Smirnov distance from its fit (Clauset, Shalizi and Newman 2009).
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/graph/graph.hpp>
#include <lode/linalg/vector.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

enum class Direction : std::uint8_t { out, in, both };

/// In an undirected graph every direction gives the same, and a loop counts twice.
inline std::vector<std::size_t> degrees(const Graph& graph, Direction direction = Direction::both) {
  const bool out = direction != Direction::in || !graph.is_directed();
  const bool in = direction != Direction::out && graph.is_directed();
  std::vector<std::size_t> all(graph.node_count());
  for (std::size_t node = 0; node < all.size(); ++node) {
    all[node] = (out ? detail::GraphRows::out(graph).degree(node) : 0) +
                (in ? detail::GraphRows::in(graph).degree(node) : 0);
  }
  return all;
}

/// Entry k is the number of nodes of degree k.
inline std::vector<std::size_t> degree_distribution(const Graph& graph,
                                                    Direction direction = Direction::both) {
  std::vector<std::size_t> counts;
  for (const std::size_t degree : degrees(graph, direction)) {
    if (degree >= counts.size()) counts.resize(degree + 1);
    ++counts[degree];
  }
  return counts;
}

struct PowerLawOptions {
  Integer minimum = 0;  ///< Where the tail starts. 0: wherever it fits best.
};

/// From `minimum` on, the share of value k is proportional to k^-exponent.
struct PowerLaw {
  /// The fitted share of the tail that is `value` or more.
  [[nodiscard]] double share_from(double value) const;

  double exponent = 0;
  double standard_error = 0;
  std::size_t minimum = 0;
  std::size_t tail_size = 0;
  double distance = 0;  ///< The largest gap between the tail's distribution and the fitted one.
};

namespace detail {

/// The sum of (k / unit)^-exponent over k = first, first + 1, ..., by Euler and Maclaurin.
inline double power_sum(double exponent, double first, double unit) {
  double sum = 0;
  double k = first;
  for (; k < 8 + 2 * exponent; ++k) sum += std::pow(k / unit, -exponent);
  const double slope = exponent / k;
  const double bend = (exponent + 1) * (exponent + 2) / (k * k);
  return sum +
         std::pow(k / unit, -exponent) * (k / (exponent - 1) + 0.5 + slope / 12 * (1 - bend / 60));
}

struct ValueRun {
  double value;
  double at_least;  ///< How many values are this or more.
  double log_sum;   ///< The sum of their logarithms.
};

inline PowerLaw fit_tail(std::span<const ValueRun> tail, double minimum) {
  const double size = tail.front().at_least;
  const double mean_log = tail.front().log_sum / size - std::log(minimum);
  const auto log_total = [&](double exponent) {
    return std::log(power_sum(exponent, minimum, minimum));
  };
  constexpr double step = 1e-4;
  double low = 1 + 2 * step;
  double high = 100;
  while (high - low > 1e-9) {
    const double middle = (low + high) / 2;
    const double expected_log = (log_total(middle - step) - log_total(middle + step)) / (2 * step);
    (expected_log > mean_log ? low : high) = middle;
  }
  const double variance =
      (log_total(low - step) - 2 * log_total(low) + log_total(low + step)) / (step * step);
  PowerLaw law{low, 1 / std::sqrt(size * std::max(variance, 1e-300)),
               static_cast<std::size_t>(minimum), static_cast<std::size_t>(size)};
  const double total = power_sum(low, minimum, minimum);
  for (std::size_t i = 0; i < tail.size(); ++i) {
    const double from = power_sum(low, tail[i].value, minimum) / total;
    const double above = from - std::pow(tail[i].value / minimum, -low) / total;
    const double seen_above = i + 1 < tail.size() ? tail[i + 1].at_least : 0;
    law.distance = std::max({law.distance, std::abs(from - tail[i].at_least / size),
                             std::abs(above - seen_above / size)});
  }
  return law;
}

}  // namespace detail

inline double PowerLaw::share_from(double value) const {
  const auto first = static_cast<double>(minimum);
  return detail::power_sum(exponent, std::max(first, value), first) /
         detail::power_sum(exponent, first, first);
}

/// Fits counts such as degrees. Zeros are left out, and two positive values must differ.
inline PowerLaw fit_power_law(Integers values, const PowerLawOptions& options = {}) {
  using namespace detail;
  const auto minimum = static_cast<double>(checked("minimum", options.minimum, 0));
  std::ranges::sort(values, std::greater{});
  if (!values.empty()) checked("a value", values.back(), 0, largest_total);
  std::vector<ValueRun> runs;
  for (auto next = values.begin();
       next != values.end() && *next >= std::max<std::int64_t>(options.minimum, 1);) {
    const auto end = std::upper_bound(next, values.end(), *next, std::greater{});
    const auto value = static_cast<double>(*next);
    runs.push_back({value, static_cast<double>(end - values.begin()),
                    (runs.empty() ? 0 : runs.back().log_sum) +
                        static_cast<double>(end - next) * std::log(value)});
    next = end;
  }
  if (runs.size() < 2) fail("the tail has ", runs.size(), " distinct values; expected two or more");
  std::ranges::reverse(runs);
  PowerLaw best = fit_tail(runs, minimum > 0 ? minimum : runs[0].value);
  // A tail of a few values fits anything. Far out, a sample of the possible starts is enough.
  for (std::size_t i = 1; minimum == 0 && i + 1 < runs.size() && runs[i].at_least >= 50;
       i += 1 + i / 256) {
    const PowerLaw law = fit_tail(std::span(runs).subspan(i), runs[i].value);
    if (law.distance < best.distance) best = law;
  }
  return best;
}

}  // namespace lode::inline LODE_ISA
