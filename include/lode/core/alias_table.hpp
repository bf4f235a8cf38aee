// Draws from a fixed discrete distribution in constant time, by Walker's alias method.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/hash.hpp>

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

struct AliasEntry {
  std::uint32_t threshold;
  std::uint32_t alias;
};

/// Fills one entry for each weight. The weights have a positive sum.
class AliasBuilder {
 public:
  void build(std::span<const double> weights, AliasEntry* table) {
    const double scale =
        static_cast<double>(weights.size()) / std::accumulate(weights.begin(), weights.end(), 0.0);
    shares_.resize(weights.size());
    light_.clear();
    heavy_.clear();
    for (std::uint32_t i = 0; i < weights.size(); ++i) {
      shares_[i] = weights[i] * scale;
      table[i] = {0, i};
      (shares_[i] < 1 ? light_ : heavy_).push_back(i);
    }
    while (!light_.empty() && !heavy_.empty()) {
      const std::uint32_t taker = light_.back();
      const std::uint32_t giver = heavy_.back();
      light_.pop_back();
      table[taker] = {static_cast<std::uint32_t>(shares_[taker] * 0x1p32), giver};
      shares_[giver] -= 1 - shares_[taker];
      if (shares_[giver] < 1) {
        heavy_.pop_back();
        light_.push_back(giver);
      }
    }
  }

 private:
  std::vector<double> shares_;
  std::vector<std::uint32_t> light_;
  std::vector<std::uint32_t> heavy_;
};

[[gnu::always_inline]] inline std::uint32_t draw_alias(std::span<const AliasEntry> table,
                                                       std::uint64_t random_bits) {
  const auto [rest, index] = multiply_wide(random_bits, table.size());
  const auto own = static_cast<std::uint32_t>(index);
  const std::uint32_t keep = rest >> 32U < table[index].threshold ? ~0U : 0U;
  return (own & keep) | (table[index].alias & ~keep);
}

}  // namespace lode::inline LODE_ISA::detail
