// Seeded streams with known counts.
#pragma once

#include <lode/core/random.hpp>

#include <cmath>
#include <map>
#include <vector>

namespace test {

/// Keys from 1 below `distinct`, where key i has a share of about 1 / i.
inline std::vector<int> skewed_keys(std::size_t count, double distinct, lode::Seed seed) {
  lode::Random random(seed);
  std::vector<int> keys(count);
  for (int& key : keys) key = static_cast<int>(std::pow(distinct, random.uniform()));
  return keys;
}

inline std::map<int, double> counts_of(const std::vector<int>& keys) {
  std::map<int, double> counts;
  for (const int key : keys) ++counts[key];
  return counts;
}

}  // namespace test
