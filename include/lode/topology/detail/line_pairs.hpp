// Persistence of a signal in one pass, with no sorting: a minimum and a maximum that are neighbours
// make a bar once the extrema on either side of them are farther out, as in rainflow counting.
// That test is local, so threads take stretches, and one more pass pairs what they leave.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

struct Extremum {
  double value;
  std::uint32_t place;
};

/// Takes minima and maxima in turn, and pairs those that it can.
struct alignas(cache_line) Rainflow {
  [[gnu::always_inline]] void add(Extremum next) {
    for (Extremum* end = open.data() + open.size(); open.size() > 2; end -= 2) {
      const Extremum low = end[rising ? -1 : -2];
      const Extremum high = end[rising ? -2 : -1];
      if (rising ? high.value > next.value || low.value < end[-3].value
                 : low.value <= next.value || high.value >= end[-3].value) {
        break;
      }
      pairs.push_back({low.place, high.place});
      open.resize(open.size() - 2);
    }
    open.push_back(next);
    rising = !rising;
  }

  template <Real Scalar>
  void add_turns(std::span<const Scalar> signal, double sign, IndexRange stretch) {
    pairs.reserve(stretch.size / 2);
    rising = stretch.first > 0 && sign * signal[stretch.first] >= sign * signal[stretch.first - 1];
    std::array<Extremum, 257> turns;
    for (std::size_t i = stretch.first; i < stretch.end();) {
      std::size_t count = 0;
      bool rose = rising;
      for (const std::size_t end = std::min(stretch.end(), i + 256); i < end; ++i) {
        turns[count] = {sign * signal[i], static_cast<std::uint32_t>(i)};
        const bool rises = i + 1 == signal.size() || sign * signal[i + 1] >= turns[count].value;
        count += rises != rose ? 1 : 0;
        rose = rises;
      }
      for (const Extremum turn : std::span(turns).first(count)) add(turn);
    }
  }

  std::vector<Extremum> open = {};
  std::vector<std::array<std::uint32_t, 2>> pairs = {};
  bool rising = false;  ///< Whether a maximum is next.
};

/// Calls `paired(place of minimum, place of maximum)` on `sign` times the signal, and returns the
/// place of the minimum that is left. Of equal values, the earlier is the lower.
template <Real Scalar, class Paired>
std::uint32_t pair_extrema(std::span<const Scalar> signal, double sign, std::size_t threads,
                           const Paired& paired) {
  const Blocks stretches{signal.size(), 1U << 14U};
  std::vector<Rainflow> flows(stretches.count() + 1);
  parallel_for(stretches.count(), threads, [&](std::size_t i, std::size_t /*worker*/) {
    flows[i].add_turns(signal, sign, stretches[i]);
  });
  // The signal falls from a wall before its start, and rises to one after its end.
  constexpr Extremum wall{std::numeric_limits<double>::max(), 0};
  Rainflow& rest = flows.back();
  rest.open.push_back(wall);
  for (const Rainflow& flow : std::span(flows).first(stretches.count())) {
    for (const Extremum left : flow.open) rest.add(left);
  }
  rest.add(wall);
  for (const Rainflow& flow : flows) {
    for (const auto [minimum, maximum] : flow.pairs) paired(minimum, maximum);
  }
  return rest.open[1].place;
}

}  // namespace lode::inline LODE_ISA::detail
