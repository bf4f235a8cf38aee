// The size of a blocked Bloom filter for a false-positive rate.
//
// Keys fall unevenly on blocks, so the rate is a mean over the Poisson law of a block's load
// (Putze, Sanders and Singler 2007). With few blocks that mean is itself uncertain, and gets a
// margin.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/estimate.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

namespace lode::inline LODE_ISA::detail {

struct BloomShape {
  std::size_t blocks = 1;  ///< Of eight 64-bit words.
  std::size_t probes = 1;  ///< The blocks in which a key sets one bit of each word.

  bool operator==(const BloomShape&) const = default;
};

inline constexpr std::size_t most_bloom_probes = 8;

/// A rate that a filter of this shape, holding `keys`, is very unlikely to exceed.
inline double bloom_rate(double blocks, std::size_t probes, double keys) {
  const double load = keys * static_cast<double>(probes) / blocks;
  if (load > 600) return 1;
  double chance_of_load = std::exp(-load);
  double bit_clear = 1;
  double mean = 0;
  double mean_square = 0;
  for (int count = 1; count < 40 + 2 * load; ++count) {
    chance_of_load *= load / count;
    bit_clear *= 63.0 / 64;
    const double two_set = (1 - bit_clear) * (1 - bit_clear);
    const double all_set = two_set * two_set * two_set * two_set;
    mean += chance_of_load * all_set;
    mean_square += chance_of_load * all_set * all_set;
  }
  const double margin = 4 * std::sqrt(std::max(mean_square - mean * mean, 0.0) / blocks);
  const double equal_hashes = keys * 0x1p-64;
  return std::pow(mean + margin, probes) + equal_hashes;
}

inline BloomShape bloom_shape(double keys, double rate) {
  if (rate < keys * 0x1p-63) {
    fail("false_positive_rate is ", rate, "; expected at least ", keys * 0x1p-63,
         ", below which 64-bit hashes of this many keys collide");
  }
  double least = std::numeric_limits<double>::max();
  BloomShape best;
  for (std::size_t probes = 1; probes <= most_bloom_probes; ++probes) {
    const auto suffices = [&](double log_blocks) {
      return bloom_rate(std::exp2(log_blocks), probes, keys) <= 0.98 * rate;
    };
    const double blocks = std::ceil(std::exp2(bisect(-1, std::log2(keys) + 64, suffices, 18)));
    // Another probe costs a cache miss, so it must save a tenth of the memory.
    if (blocks > 0.9 * least) break;
    least = blocks;
    best = {static_cast<std::size_t>(std::min(blocks, 1e17)), probes};
  }
  return best;
}

}  // namespace lode::inline LODE_ISA::detail
