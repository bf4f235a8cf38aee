#include <lode/core/random.hpp>
#include <lode/sketch/lsh.hpp>
#include <lode/sketch/minhash.hpp>
#include <lode/sketch/shingles.hpp>

#include "support/coverage.hpp"
#include "support/test.hpp"

#include <ranges>
#include <set>

using lode::LshIndex;
using lode::MinHash;

namespace {

MinHash minhash_of(int first, int end, int seed = 0) {
  MinHash sketch({.seed = seed});
  sketch.insert_all(std::views::iota(first, end));
  return sketch;
}

std::vector<std::size_t> ids_of(const std::vector<lode::LshMatch>& matches) {
  std::vector<std::size_t> ids(matches.size());
  std::ranges::transform(matches, ids.begin(), &lode::LshMatch::id);
  return ids;
}

}  // namespace

TEST_CASE("Jaccard is unbiased and as accurate as classic MinHash, from tiny sets to large") {
  for (const int third : {1, 3, 30, 2000}) {
    test::Coverage jaccard;
    test::Coverage containment;
    test::Coverage count;
    for (int seed = 0; seed < 600; ++seed) {
      const MinHash a = minhash_of(0, 2 * third, seed);
      const MinHash b = minhash_of(third, 3 * third, seed);
      jaccard.add(lode::jaccard(a, b), 1.0 / 3);
      containment.add(lode::containment(a, b), 0.5);
      count.add(a.estimate(), 2 * third);
    }
    const double classic_error = std::sqrt(2.0 / 9 / 128);
    CAPTURE(third);
    CHECK(jaccard.rms_error() < 1.08 * classic_error);
    CHECK(std::abs(jaccard.bias()) < 0.15 * classic_error);
    for (const test::Coverage& coverage : {jaccard, containment, count}) CHECK(coverage.honest());
    for (const test::Coverage& coverage : {jaccard, containment}) {
      CHECK(coverage.half_width() < 3.2 * coverage.rms_error());
    }
    CHECK(count.half_width() < 3.2 * count.rms_error() + 1);
    CHECK(count.rms_error() < 0.1 * 2 * third);
  }
}

TEST_CASE("M3 and M4: empty sets are never identical, and unknown is not 0") {
  CHECK_ERROR("both sketches are empty", lode::jaccard(MinHash(), MinHash()));
  CHECK(lode::jaccard(MinHash(), minhash_of(0, 5)) == lode::Estimate{0, 0, 0});
  CHECK(MinHash().estimate() == lode::Estimate{0, 0, 0});
  CHECK(lode::containment(minhash_of(0, 2), minhash_of(0, 1'000'000)) == lode::Estimate{0, 0, 1});
  CHECK(lode::containment(minhash_of(0, 500), minhash_of(0, 1000)).value == 1);
  CHECK_ERROR("seeds", lode::jaccard(minhash_of(0, 5, 1), minhash_of(0, 5, 2)));
  CHECK(MinHash::with_error(0.05).slots() == 100);
}

TEST_CASE("shingles ignore case and spacing, and keep order") {
  using Hashes = std::vector<std::uint64_t>;
  CHECK(lode::word_shingles("  To be, or\nNOT!", 3) ==
        Hashes{lode::hash("to be or"), lode::hash("be or not")});
  CHECK(lode::word_shingles("déjà vu", 3) == Hashes{lode::hash("déjà vu")});
  CHECK(lode::word_shingles("“Don’t\u00A0go”—he said…") ==
        lode::word_shingles("\"Don't go\" - he said..."));
  CHECK(lode::word_shingles(" ... ").empty());
  CHECK(lode::character_shingles("Aé \t b", 2) ==
        Hashes{lode::hash("aé"), lode::hash("é "), lode::hash(" b")});
  CHECK_ERROR("shingle size is 0", lode::word_shingles("a", 0));
}

TEST_CASE("M5: matches are scored and filtered, and are missed as rarely as stated") {
  LshIndex index({.threshold = 0.6});
  CHECK(index.miss_probability(0.6) <= 0.01);
  std::vector<MinHash> sketches;
  for (int i = 0; i < 400; ++i) index.insert(sketches.emplace_back(minhash_of(7 * i, 7 * i + 100)));
  int expected = 0;
  int found = 0;
  for (const MinHash& query : sketches) {
    for (const MinHash& other : sketches) {
      expected += lode::jaccard(query, other).value >= 0.6 ? 1 : 0;
    }
    double previous = 1;
    for (const lode::LshMatch& match : index.query(query)) {
      const double exact = lode::jaccard(query, sketches[match.id]).value;
      found += std::abs(match.similarity.value - exact) < 0.01 && match.similarity.value >= 0.6 &&
                       match.similarity.value <= previous
                   ? 1
                   : -1000;
      previous = match.similarity.value;
    }
  }
  CHECK(expected > 2000);
  CHECK(found >= 0.99 * expected);
}

TEST_CASE("groups are the connected sets of the matches") {
  lode::Random random(1);
  LshIndex index({.threshold = 0.7});
  std::vector<MinHash> sketches(1500);
  for (MinHash& sketch : sketches) {
    const auto first = static_cast<int>(random.below(9000));
    if (first % 100 != 0) sketch = minhash_of(first, first + 50);
  }
  index.insert_all(sketches);
  lode::detail::UnionFind expected(sketches.size());
  for (std::uint32_t id = 0; id < sketches.size(); ++id) {
    for (const std::size_t other : ids_of(index.query(sketches[id]))) {
      expected.unite(id, static_cast<std::uint32_t>(other));
    }
  }
  const std::vector<std::size_t> groups = index.groups();
  int wrong = 0;
  for (std::uint32_t id = 0; id < groups.size(); ++id) {
    wrong += groups[id] == expected.root(id) && (!sketches[id].empty() || groups[id] == id) ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("near-duplicates are found among many texts that share a template") {
  constexpr int count = 6000;
  LshIndex index;
  for (int id = 0; id < count; ++id) {
    MinHash sketch = minhash_of(-60, 0);
    sketch.insert_all(std::views::iota(100 * (id % (count / 2)),
                                       100 * (id % (count / 2)) + 20 + id / (count / 2)));
    index.insert(sketch);
  }
  const std::vector<std::size_t> groups = index.groups();
  CHECK(std::ranges::equal(std::span(groups).first(count / 2), std::span(groups).last(count / 2)));
  CHECK(std::set(groups.begin(), groups.end()).size() > count / 2 * 9 / 10);
}

TEST_CASE("an index merges, saves, and refuses what does not fit it") {
  LshIndex index({.threshold = 0.5});
  index.insert_all(std::vector{minhash_of(0, 100), minhash_of(500, 600)});
  index.merge(index);
  const auto path = test::fixture_path("lsh-index-v1.lode");
  for (const LshIndex& copy :
       {index, test::loaded<LshIndex>(test::saved(index)), lode::load<LshIndex>(path)}) {
    CHECK(ids_of(copy.query(minhash_of(505, 605))) == std::vector<std::size_t>{1, 3});
  }
  CHECK_ERROR("seeds 0 and 9",
              index.insert_all(std::vector{minhash_of(0, 9), minhash_of(0, 9, 9)}));
  CHECK(index.size() == 4);
  CHECK_ERROR("more slots", LshIndex({.threshold = 0.01}));
  CHECK_ERROR("id is 4", index.similarity(0, 4));
}
