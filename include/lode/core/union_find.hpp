// Disjoint sets with path halving. The smallest member of a set is its root.
#pragma once

#include <lode/core/config.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class UnionFind {
 public:
  explicit UnionFind(std::size_t size) : parents_(size) { std::ranges::iota(parents_, 0); }

  std::uint32_t root(std::uint32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void unite(std::uint32_t a, std::uint32_t b) {
    a = root(a);
    b = root(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<std::uint32_t> parents_;
};

}  // namespace lode::inline LODE_ISA::detail
