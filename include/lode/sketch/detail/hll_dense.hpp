// The dense form of HyperLogLog: one byte a register, scanned and merged in SIMD lanes.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/simd.hpp>
#include <lode/core/simd_words.hpp>
#include <lode/sketch/detail/hll_estimator.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

namespace lode::inline LODE_ISA::detail {

using Ranks = std::span<const std::uint8_t>;
using RankBatch = simd::Batch<std::uint8_t>;

/// Raises each register to the highest of those in `source` whose slots share its low bits.
inline void raise_to(std::span<std::uint8_t> target, Ranks source) {
  for (std::size_t first = 0; first < source.size(); first += target.size()) {
    simd::combine(target, source.subspan(first), simd::Maximum{});
  }
}

inline void add_to_tally(RegisterTally& tally, std::uint8_t rank, double registers = 1) {
  tally.highest_rank = std::max<int>(tally.highest_rank, rank);
  if (rank == 0) {
    tally.empty += registers;
  } else if (rank > tally.rank_bits) {
    tally.saturated += registers;
  } else {
    tally.power_sum += registers * std::bit_cast<double>(std::uint64_t{1023U - rank} << 52U);
  }
}

inline RegisterTally tally_of(Ranks ranks, int rank_bits) {
  RegisterTally tally{.registers = static_cast<double>(ranks.size()),
                      .rank_bits = rank_bits,
                      .highest_rank = simd::extreme_of(ranks, simd::Maximum{})};
  if (ranks.size() < RankBatch::size || tally.highest_rank > rank_bits) {
    for (const std::uint8_t rank : ranks) add_to_tally(tally, rank);
    return tally;
  }
  // Each byte of a word is shifted in turn into the exponent of a double, to make 2^-rank.
  using Words = simd::Batch<std::uint64_t>;
  constexpr int exponent_shift = 52;
  const Words rank_field(std::uint64_t{63} << exponent_shift);
  const auto one = std::bit_cast<Words>(simd::Batch<double>(1));
  std::array<simd::Batch<double>, 8> sums;
  sums.fill(simd::Batch<double>(0));
  std::size_t empty = 0;
  for (std::size_t i = 0; i < ranks.size(); i += RankBatch::size) {
    const RankBatch batch = simd::load(&ranks[i]);
    empty += simd::count(batch == RankBatch(0));
    LODE_UNROLL
    for (unsigned byte = 0; byte < 8; ++byte) {
      const Words moved =
          simd::rotate_left(std::bit_cast<Words>(batch), (exponent_shift - 8 * byte) % 64);
      sums[byte] += std::bit_cast<simd::Batch<double>>(one ^ (moved & rank_field));
    }
  }
  tally.empty = static_cast<double>(empty);
  for (const auto& sum : sums) tally.power_sum += simd::sum(sum);
  tally.power_sum -= tally.empty;
  return tally;
}

}  // namespace lode::inline LODE_ISA::detail
