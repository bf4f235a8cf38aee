// Seeded inputs that the benchmarks share.
#pragma once

#include <lode/core/random.hpp>

#include <benchmark/benchmark.h>

#include <cstdint>
#include <string>
#include <vector>

namespace bench {

/// Random keys. Strings have 4 to 19 digits.
template <class Key>
std::vector<Key> keys(std::int64_t count, lode::Seed seed = 1) {
  lode::Random random(seed);
  std::vector<Key> all(static_cast<std::size_t>(count));
  for (Key& key : all) {
    if constexpr (std::same_as<Key, std::string>) {
      key = std::to_string(random.bits()).substr(0, 4 + random.below(16));
    } else {
      key = static_cast<Key>(random.bits());
    }
  }
  return all;
}

/// Times `call`, which handles `items` items, and keeps its result from being optimised away.
template <class Call>
void time_items(benchmark::State& state, std::int64_t items, Call call) {
  for ([[maybe_unused]] auto iteration : state) {
    auto result = call();
    benchmark::DoNotOptimize(result);
  }
  state.SetItemsProcessed(state.iterations() * items);
}

}  // namespace bench
