#include <lode/sketch.hpp>

#include "inputs.hpp"

#include <sstream>

namespace {

using benchmark::State;
using lode::HyperLogLog;

HyperLogLog filled(std::int64_t count, lode::Seed seed) {
  HyperLogLog sketch;
  sketch.insert_all(bench::keys<std::uint64_t>(count, seed));
  return sketch;
}

template <class Key, bool Bulk>
void hyperloglog_insert(State& state) {
  const auto keys = bench::keys<Key>(state.range(0));
  bench::time_items(state, state.range(0), [&] {
    HyperLogLog sketch;
    if constexpr (Bulk) {
      sketch.insert_all(keys);
    } else {
      for (const Key& key : keys) sketch.insert(key);
    }
    return sketch;
  });
}

void hyperloglog_merge(State& state) {
  HyperLogLog target = filled(state.range(0), 1);
  const HyperLogLog other = filled(state.range(0), 2);
  bench::time_items(state, 1, [&] {
    target.merge(other);
    return &target;
  });
}

void hyperloglog_estimate(State& state) {
  const HyperLogLog sketch = filled(state.range(0), 1);
  bench::time_items(state, 1, [&] { return sketch.estimate(); });
}

void hyperloglog_intersection(State& state) {
  const HyperLogLog a = filled(state.range(0), 1);
  const HyperLogLog b = filled(2 * state.range(0), 1);
  bench::time_items(state, 1, [&] { return lode::intersection(a, b); });
}

void hyperloglog_save_and_load(State& state) {
  const HyperLogLog sketch = filled(state.range(0), 1);
  bench::time_items(state, 1, [&] {
    std::stringstream bytes;
    lode::save(sketch, bytes);
    return lode::load<HyperLogLog>(bytes);
  });
}

constexpr bool bulk = true;
constexpr bool single = false;

BENCHMARK(hyperloglog_insert<std::uint64_t, bulk>)->Arg(100)->Arg(100'000)->Arg(20'000'000);
BENCHMARK(hyperloglog_insert<std::uint64_t, single>)->Arg(100)->Arg(20'000'000);
BENCHMARK(hyperloglog_insert<std::int32_t, bulk>)->Arg(20'000'000);
BENCHMARK(hyperloglog_insert<double, bulk>)->Arg(20'000'000);
BENCHMARK(hyperloglog_insert<std::string, bulk>)->Arg(2'000'000);
BENCHMARK(hyperloglog_insert<std::string, single>)->Arg(2'000'000);
BENCHMARK(hyperloglog_merge)->Arg(100)->Arg(1'000'000);
BENCHMARK(hyperloglog_estimate)->Arg(100)->Arg(1'000'000);
BENCHMARK(hyperloglog_intersection)->Arg(100)->Arg(1'000'000);
BENCHMARK(hyperloglog_save_and_load)->Arg(100)->Arg(1'000'000);

}  // namespace
