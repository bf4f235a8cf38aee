#include <lode/sketch.hpp>

#include "inputs.hpp"

#include <ranges>
#include <sstream>

namespace {

using benchmark::State;
using lode::HyperLogLog;

template <class Sketch, class Key, bool Bulk>
void insert(State& state) {
  const auto keys = bench::keys<Key>(state.range(0));
  const Sketch empty;
  bench::time_items(state, state.range(0), [&] {
    Sketch sketch = empty;
    if constexpr (Bulk) {
      sketch.insert_all(keys);
    } else {
      for (const Key& key : keys) sketch.insert(key);
    }
    return sketch;
  });
}

template <class Sketch>
Sketch filled(std::int64_t count, lode::Seed seed) {
  Sketch sketch;
  sketch.insert_all(bench::keys<std::uint64_t>(count, seed));
  return sketch;
}

template <class Sketch>
void merge(State& state) {
  auto target = filled<Sketch>(state.range(0), 1);
  const auto other = filled<Sketch>(state.range(0), 2);
  bench::time_items(state, 1, [&] {
    target.merge(other);
    return &target;
  });
}

template <class Sketch>
void save_and_load(State& state) {
  const auto sketch = filled<Sketch>(state.range(0), 1);
  bench::time_items(state, 1, [&] {
    std::stringstream bytes;
    lode::save(sketch, bytes);
    return lode::load<Sketch>(bytes);
  });
}

/// Times `ask(a, b, key)` on two overlapping sketches and a changing key.
template <class Sketch, class Ask>
void register_query(const char* name, Ask ask) {
  benchmark::RegisterBenchmark(name, [ask](State& state) {
    const auto a = filled<Sketch>(20'000, 1);
    const auto b = filled<Sketch>(40'000, 1);
    lode::Random random(1);
    bench::time_items(state, 1, [&] { return ask(a, b, random.bits()); });
  });
}

template <class Sketch>
void register_basics(const std::string& name, std::int64_t many) {
  const auto add = [&](const char* call, void (*run)(State&)) {
    return benchmark::RegisterBenchmark((name + call).c_str(), run);
  };
  using Key =
      std::conditional_t<std::same_as<Sketch, lode::QuantileSketch<float>>, float, std::uint64_t>;
  add("/insert_all", insert<Sketch, Key, true>)->Arg(200)->Arg(many);
  add("/insert", insert<Sketch, Key, false>)->Arg(200)->Arg(many);
  add("/merge", merge<Sketch>)->Arg(20'000);
  add("/save_and_load", save_and_load<Sketch>)->Arg(20'000);
}

[[maybe_unused]] const bool registered = [] {
  using namespace lode;
  using Key = std::uint64_t;
  register_basics<HyperLogLog>("hyperloglog", 20'000'000);
  register_basics<MinHash>("minhash", 1'000'000);
  register_basics<CountMin>("count_min", 1'000'000);
  register_basics<FrequentItems<Key>>("frequent_items", 1'000'000);
  register_basics<QuantileSketch<float>>("quantiles", 1'000'000);
  register_basics<BloomFilter>("bloom", 1'000'000);
  register_basics<AmsSketch>("ams", 1'000'000);
  register_basics<CountSketch>("count_sketch", 1'000'000);
  register_basics<NormSketch>("norm", 10'000);
  register_query<HyperLogLog>("hyperloglog/estimate",
                              [](auto& a, auto&, Key) { return a.estimate(); });
  register_query<HyperLogLog>("hyperloglog/intersection",
                              [](auto& a, auto& b, Key) { return intersection(a, b); });
  register_query<MinHash>("minhash/jaccard", [](auto& a, auto& b, Key) { return jaccard(a, b); });
  register_query<CountMin>("count_min/estimate",
                           [](auto& a, auto&, Key key) { return a.estimate(key); });
  register_query<CountMin>("count_min/count", [](auto& a, auto&, Key key) { return a.count(key); });
  register_query<FrequentItems<Key>>("frequent_items/top",
                                     [](auto& a, auto&, Key) { return a.top(10); });
  register_query<QuantileSketch<float>>("quantiles/quantile",
                                        [](auto& a, auto&, Key) { return a.quantile(0.99); });
  register_query<QuantileSketch<float>>(
      "quantiles/rank", [](auto& a, auto&, Key key) { return a.rank(static_cast<float>(key)); });
  register_query<BloomFilter>("bloom/contains",
                              [](auto& a, auto&, Key key) { return a.contains(key); });
  register_query<AmsSketch>("ams/inner_product",
                            [](auto& a, auto& b, Key) { return inner_product(a, b); });
  register_query<CountSketch>("count_sketch/estimate",
                              [](auto& a, auto&, Key key) { return a.estimate(key); });
  register_query<CountSketch>("count_sketch/largest",
                              [](auto& a, auto&, Key) { return a.largest(10); });
  register_query<NormSketch>("norm/norm", [](auto& a, auto&, Key) { return a.norm(); });
  return true;
}();

std::string random_text(std::int64_t length, std::string_view alphabet, lode::Seed seed = 1) {
  lode::Random random(seed);
  std::string text(static_cast<std::size_t>(length), ' ');
  for (char& letter : text) letter = alphabet[random.below(alphabet.size())];
  return text;
}

/// The argument is the length of a record.
template <class Sketch>
void genome_insert(State& state) {
  const std::string bases = random_text(4'500'000, "ACGT");
  const auto length = static_cast<std::size_t>(state.range(0));
  bench::time_items(state, std::ssize(bases), [&] {
    Sketch sketch;
    for (std::size_t first = 0; first < bases.size(); first += length) {
      sketch.insert_sequence(std::string_view(bases).substr(first, length));
    }
    return sketch;
  });
}

void genome_pairs(State& state) {
  std::vector<lode::GenomeSketch> sketches(300);
  for (std::size_t i = 0; i < sketches.size(); ++i) {
    sketches[i].insert_sequence(random_text(5000, "ACGT", i));
  }
  bench::time_items(state, 300 * 299 / 2, [&] { return lode::pairwise_distances(sketches); });
}

void word_shingles(State& state) {
  const std::string text = random_text(2000, "abcde ");
  bench::time_items(state, std::ssize(text), [&] { return lode::word_shingles(text); });
}

/// Indexes and groups this many documents, of which every two are near-duplicates.
void lsh_groups(State& state) {
  bench::time_items(state, state.range(0), [&] {
    lode::LshIndex index;
    for (std::int64_t id = 0; id < state.range(0); ++id) {
      lode::MinHash sketch;
      sketch.insert_all(std::views::iota(id / 2 * 1000 + id % 2, id / 2 * 1000 + 100));
      index.insert(sketch);
    }
    return index.groups();
  });
}

BENCHMARK(insert<HyperLogLog, std::int32_t, true>)->Arg(20'000'000);
BENCHMARK(insert<HyperLogLog, double, true>)->Arg(20'000'000);
BENCHMARK(insert<HyperLogLog, std::string, true>)->Arg(2'000'000);
BENCHMARK(insert<lode::FrequentItems<std::string>, std::string, true>)->Arg(2'000'000);
BENCHMARK(genome_insert<lode::GenomeSketch>)->Arg(150)->Arg(4'500'000);
BENCHMARK(genome_insert<lode::MashSketch>)->Arg(150)->Arg(4'500'000);
BENCHMARK(genome_pairs)->UseRealTime();
BENCHMARK(word_shingles);
BENCHMARK(lsh_groups)->Arg(100'000)->Arg(1'000'000);

}  // namespace
