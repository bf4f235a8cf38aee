#include <lode/core/random.hpp>
#include <lode/sketch/hyperloglog.hpp>

#include "support/test.hpp"

#include <numeric>
#include <ranges>

using lode::HyperLogLog;

namespace {

/// Gives 128 bits, and takes an integer key as its own rank word.
class TransparentHasher {
 public:
  static constexpr std::string_view name = "transparent";

  explicit TransparentHasher(std::uint64_t seed) : seed_(seed) {}
  [[nodiscard]] std::uint64_t seed() const { return seed_; }
  lode::Hash128 operator()(std::uint64_t key) const { return {lode::hash(key), key}; }
  lode::Hash128 operator()(auto key) const { return (*this)(lode::hash(key)); }

 private:
  std::uint64_t seed_;
};

HyperLogLog sketch_of(int first, int end, const lode::HyperLogLogOptions& options = {}) {
  HyperLogLog sketch(options);
  sketch.insert_all(std::views::iota(first, end));
  return sketch;
}

HyperLogLog merged(HyperLogLog a, const HyperLogLog& b) {
  a.merge(b);
  return a;
}

}  // namespace

static_assert(lode::Sketch<HyperLogLog, int> && lode::Sketch<HyperLogLog, std::string>);

TEST_CASE("registers hold the highest rank of the hashes with their low bits") {
  for (const int count : {0, 50, 30'000}) {
    std::vector<std::uint8_t> expected(1024);
    for (int key = 0; key < count; ++key) {
      std::uint8_t rank = 1;
      while ((lode::hash(key) >> (64U - rank) & 1U) == 0) ++rank;
      expected[lode::hash(key) % 1024] = std::max(expected[lode::hash(key) % 1024], rank);
    }
    CHECK(sketch_of(0, count, {.precision = 10}).registers() == expected);
  }
}

TEST_CASE("bulk and single inserts give the same sketch") {
  lode::Random random(1);
  for (const int precision : {4, 5, 9, 14}) {
    for (const std::size_t count : {0U, 1U, 7U, 257U, 3072U, 3100U, 400'001U}) {
      std::vector<std::uint64_t> keys(count);
      for (std::uint64_t& key : keys) key = random.below(count);
      HyperLogLog singly({.precision = precision, .seed = count});
      HyperLogLog in_bulk = singly;
      for (const std::uint64_t key : keys) singly.insert(key);
      in_bulk.insert_all(keys);
      CHECK(in_bulk == singly);
    }
  }
}

TEST_CASE("a single-pass range that reuses its storage is read correctly") {
  std::istringstream text("to be or not to be");
  HyperLogLog words;
  words.insert_all(std::views::istream<std::string>(text));
  CHECK(words.estimate() == lode::Estimate{4, 4, 4});
}

TEST_CASE("S1: merging is idempotent, in any order, and equals one pass") {
  const HyperLogLog a = sketch_of(1, 4);
  const HyperLogLog b = sketch_of(4, 6);
  CHECK(merged(merged(merged(a, b), b), a).estimate().value == 5);
  for (const int middle : {10, 2000, 50'000}) {
    for (const int end : {middle + 10, middle + 2000, middle + 50'000}) {
      HyperLogLog both = merged(sketch_of(0, middle), sketch_of(middle - 5, end));
      CHECK(both == sketch_of(0, end));
      CHECK(both == merged(sketch_of(middle - 5, end), sketch_of(0, middle)));
      both.merge(both);
      CHECK(both.estimate() == sketch_of(0, end).estimate());
    }
  }
}

TEST_CASE("S2: merging across precisions equals building at the lower one") {
  for (const int low : {4, 10}) {
    for (const int count : {2, 150, 2000, 90'000}) {
      const HyperLogLog fine = sketch_of(0, count, {.precision = 15});
      const HyperLogLog coarse = sketch_of(-30, 1, {.precision = low});
      CHECK(merged(fine, coarse) == sketch_of(-30, count, {.precision = low}));
      CHECK(merged(coarse, fine) == sketch_of(-30, count, {.precision = low}));
    }
  }
}

TEST_CASE("S2: different seeds or hashers are refused, and the target is unchanged") {
  HyperLogLog sketch = sketch_of(0, 10);
  CHECK_ERROR("seeds 0 and 7", sketch.merge(sketch_of(0, 99, {.precision = 4, .seed = 7})));
  CHECK_ERROR("seeds", lode::intersection(sketch, sketch_of(0, 99, {.seed = 7})));
  CHECK(sketch == sketch_of(0, 10));
  CHECK_ERROR("hasher is \"xxh3\"",
              test::loaded<lode::BasicHyperLogLog<TransparentHasher>>(test::saved(sketch)));
}

TEST_CASE("a 128-bit hasher gives the slot from one word and the rank from the other") {
  lode::BasicHyperLogLog<TransparentHasher> sketch({.precision = 8});
  sketch.insert_all(std::vector{std::uint64_t{0}, std::uint64_t{1} << 20U});
  CHECK(sketch.registers()[lode::hash(0) % 256] == 63);
  CHECK(sketch.registers()[lode::hash(1 << 20) % 256] == 44);
}

TEST_CASE("an estimate does not depend on those asked before") {
  lode::BasicHyperLogLog<TransparentHasher> sketch({.precision = 13});
  lode::Random random(1);
  // A copy keeps no answers.
  const auto is_current = [&] { return sketch.estimate() == auto(sketch).estimate(); };
  for (int key = 0; key < 4000; ++key) {
    sketch.insert(random.bits());
    if (key % 7 < 2) REQUIRE(is_current());
  }
  sketch.insert_all(std::vector{std::uint64_t{1} << 40U});
  CHECK(is_current());
  auto other = sketch;
  other.insert(std::uint64_t{1} << 41U);
  sketch.merge(other);
  CHECK(is_current());
  for (int key = 0; key < 300; ++key) {
    sketch.insert(random.bits() >> random.below(64));
    REQUIRE(is_current());
  }
  sketch = other;
  CHECK(sketch.estimate() == other.estimate());
}

TEST_CASE("small sketches are small and nearly exact") {
  CHECK(HyperLogLog().empty());
  CHECK(HyperLogLog().estimate() == lode::Estimate{0, 0, 0});
  CHECK(sketch_of(0, 5).memory_bytes() <= 128);
  CHECK(sketch_of(0, 105).estimate() == lode::Estimate{105, 105, 105});
  CHECK(sketch_of(0, 3000).estimate().value == Approx(3000).margin(2));
  CHECK(sketch_of(0, 3000).is_sparse());
  CHECK(sketch_of(0, 3000).memory_bytes() <= sketch_of(0, 9000).memory_bytes());
}

TEST_CASE("options are checked, and a target error gives the smallest precision") {
  CHECK_ERROR("precision is 3; expected an integer from 4 to 21", HyperLogLog({.precision = 3}));
  CHECK_ERROR("precision is 22", HyperLogLog({.precision = std::size_t{22}}));
  CHECK(HyperLogLog::with_error(0.01).precision() == 14);
  CHECK(HyperLogLog::with_error(0.012).precision() == 13);
  CHECK(HyperLogLog::with_error(0.00072).precision() == 21);
  CHECK_ERROR("error is 1e-04", HyperLogLog::with_error(0.0001));
  CHECK_ERROR("confidence", HyperLogLog().estimate(1));
}

TEST_CASE("A5: save, load and continue equals never having saved") {
  for (const int count : {0, 100, 100'000}) {
    auto sketch = test::loaded<HyperLogLog>(test::saved(sketch_of(0, count, {.seed = -1})));
    CHECK(sketch == sketch_of(0, count, {.seed = -1}));
    sketch.insert_all(std::views::iota(count, count + 5000));
    CHECK(test::saved(sketch) == test::saved(sketch_of(0, count + 5000, {.seed = -1})));
  }
}

TEST_CASE("sketches saved by version 0.1 still load") {
  CHECK(lode::load<HyperLogLog>(test::fixture_path("hyperloglog-v1-sparse.lode")) ==
        sketch_of(0, 20, {.precision = 12, .seed = 5}));
  CHECK(lode::load<HyperLogLog>(test::fixture_path("hyperloglog-v1-dense.lode")) ==
        sketch_of(0, 10'000, {.precision = 8}));
}

TEST_CASE("the word list is counted within the stated bounds", "[data]") {
  std::istringstream text(test::contents(test::data_path("text/american-english-insane.txt.gz")));
  HyperLogLog words;
  words.insert_all(std::views::istream<std::string>(text));
  CHECK(words.estimate().lower <= 663'473);
  CHECK(words.estimate().upper >= 663'473);
  CHECK(words.estimate().upper - words.estimate().lower < 0.033 * 663'473);
}
