#include <lode/sketch/count_min.hpp>
#include <lode/sketch/frequent_items.hpp>

#include "support/coverage.hpp"
#include "support/streams.hpp"
#include "support/test.hpp"

using lode::CountMin;
using Frequent = lode::FrequentItems<int>;

namespace {

void check_bounds(const Frequent& sketch, const std::vector<int>& keys) {
  int wrong = 0;
  for (const auto& [key, count] : test::counts_of(keys)) {
    const lode::Estimate bounds = sketch.estimate(key);
    wrong += bounds.lower <= count && count <= bounds.upper &&
                     bounds.upper - bounds.lower <= static_cast<double>(sketch.max_error())
                 ? 0
                 : 1;
  }
  CHECK(wrong == 0);
  CHECK(sketch.total() == keys.size());
  CHECK(sketch.max_error() <= 2 * keys.size() / (sketch.capacity() + 2));
}

}  // namespace

TEST_CASE("Count-Min is never too low, and its lower bound is honest and tight") {
  const std::vector<int> keys = test::skewed_keys(20'000, 5000, 1);
  const auto counts = test::counts_of(keys);
  for (const int width : {30, 512}) {
    test::Coverage coverage;
    int too_low = 0;
    int beyond_guarantee = 0;
    for (int seed = 0; seed < 100; ++seed) {
      CountMin sketch({.width = width, .depth = 4, .seed = seed});
      sketch.insert_all(keys);
      for (int key = 1; key <= 20; ++key) {
        const double truth = counts.at(key);
        coverage.add(sketch.estimate(key), truth);
        too_low += static_cast<double>(sketch.count(key)) < truth ? 1 : 0;
        beyond_guarantee +=
            sketch.estimate(key).value > truth + std::numbers::e * 20'000 / width ? 1 : 0;
      }
    }
    CAPTURE(width, coverage.share_covered());
    CHECK(too_low == 0);
    CHECK(beyond_guarantee <= 2000 * std::exp(-4));
    CHECK(coverage.honest());
    CHECK(coverage.half_width() < 3 * coverage.rms_error());
  }
}

TEST_CASE("S5: Count-Min refuses overflow and negative counts") {
  CountMin sketch = CountMin::with_error(0.001, 0.01);
  CHECK((sketch.width() == 2719 && sketch.depth() == 5));
  sketch.insert("big", std::int64_t{1} << 62);
  const CountMin before = sketch;
  CHECK_ERROR("total count", sketch.insert("big", std::int64_t{1} << 62));
  CHECK_ERROR("total count", sketch.insert("big", ~std::uint64_t{0}));
  CHECK_ERROR("total count", sketch.merge(before));
  CHECK_ERROR("count is -1", sketch.insert("big", -1));
  CHECK((sketch == before));
  CHECK(sketch.count("big") == std::uint64_t{1} << 62U);
}

TEST_CASE("frequent items have certain bounds, in one pass and merged in any shape") {
  for (const int capacity : {2, 7, 64, 500}) {
    for (const double distinct : {50.0, 1e4, 1e9}) {
      CAPTURE(capacity, distinct);
      const std::vector<int> keys = test::skewed_keys(16'000, distinct, capacity);
      Frequent whole({.capacity = capacity});
      whole.insert_all(keys);
      check_bounds(whole, keys);

      std::vector<Frequent> shards(16, Frequent({.capacity = capacity}));
      for (std::size_t i = 0; i < 16; ++i) {
        shards[i].insert_all(std::span(keys).subspan(1000 * i, 1000));
      }
      lode::Random random(1);
      for (; shards.size() > 1; shards.pop_back()) {
        random.shuffle(shards);
        shards.front().merge(shards.back());
      }
      check_bounds(shards.front(), keys);
      CHECK(shards.front().max_error() <= whole.max_error() * 3 / 2 + 2);
    }
  }
}

TEST_CASE("the commonest items of a skewed stream are counted exactly") {
  const std::vector<int> keys = test::skewed_keys(100'000, 1e5, 2);
  Frequent sketch = Frequent::with_error(0.01);
  sketch.insert_all(keys);
  const auto counts = test::counts_of(keys);
  int next = 1;
  for (const auto& entry : sketch.top(3)) {
    CHECK(entry.item == next);
    CHECK(entry.count == lode::Estimate{counts.at(next), counts.at(next), counts.at(next)});
    ++next;
  }
  CHECK(next == 4);
}

TEST_CASE("S6: an item that is second in every shard and first overall is reported") {
  lode::FrequentItems<std::string> total({.capacity = 32});
  for (int shard = 0; shard < 10; ++shard) {
    lode::FrequentItems<std::string> part({.capacity = 32});
    part.insert("local" + std::to_string(shard), 100);
    part.insert("steady", 60);
    for (int noise = 0; noise < 200; ++noise) part.insert(std::to_string(1000 * shard + noise));
    total.merge(part);
  }
  const auto heavy = total.above(0.1);
  REQUIRE(heavy.size() == 1);
  CHECK(heavy[0].item == "steady");
  CHECK(heavy[0].count.lower == 600);
  CHECK_ERROR("larger capacity", total.above(1e-4));
  CHECK((test::loaded<lode::FrequentItems<std::string>>(test::saved(total)) == total));
}

TEST_CASE("the smallest sketch finds the majority in any order") {
  for (int seed = 0; seed < 200; ++seed) {
    std::vector<int> votes = test::skewed_keys(50, 4, seed);
    votes.resize(101, 9);
    lode::Random(seed).shuffle(votes);
    Frequent sketch({.capacity = 2});
    sketch.insert_all(votes);
    CHECK(sketch.majority().value_or(lode::ItemCount<int>{}).item == 9);
  }
  Frequent tie;
  tie.insert_all(std::vector{1, 2, 1, 2});
  CHECK_FALSE(tie.majority().has_value());
}

TEST_CASE(
    "frequent items may be tuples or floats, and numbers load into any type that holds them") {
  lode::FrequentItems<std::pair<int, std::string>> pairs;
  pairs.insert({1, "a"}, 2);
  CHECK(pairs.estimate({1, "a"}).value == 2);
  lode::FrequentItems<double> reals;
  reals.insert_all(std::vector{0.0, -0.0, std::nan(""), std::nan("")});
  CHECK(reals.top(5).size() == 2);
  Frequent wide;
  wide.insert(100'000);
  CHECK(
      test::loaded<lode::FrequentItems<std::int64_t>>(test::saved(wide)).estimate(100'000).value ==
      1);
  CHECK_ERROR("does not fit", test::loaded<lode::FrequentItems<std::int16_t>>(test::saved(wide)));
  CHECK_ERROR("weight is -2", wide.insert(1, -2));
}

TEST_CASE("saved frequent items that list an item twice are refused") {
  lode::ByteWriter out;
  out.put_all<std::uint64_t>(std::array<std::uint64_t, 10>{20, 46, 37, 2, 45, 40, 11, 45, 42, 12});
  lode::ByteReader in(out.bytes());
  CHECK_ERROR("lists an item twice", lode::FrequentItems<std::int64_t>::read(in, 1));
}

TEST_CASE("frequent items never become other items by conversion") {
  Frequent sketch;
  sketch.insert_all(std::vector<std::int64_t>{1, -2});
  CHECK_ERROR("4294967297", sketch.insert_all(std::vector<std::int64_t>{0x1'0000'0001}));
  CHECK_ERROR("1.5", sketch.insert_all(std::vector{1.5}));
  CHECK(sketch.estimate(1).upper == 1);
  lode::FrequentItems<char> bytes;
  bytes.insert('\xC3');
  CHECK(test::loaded<decltype(bytes)>(test::saved(bytes)) == bytes);
}
