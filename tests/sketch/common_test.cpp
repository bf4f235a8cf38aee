// What every sketch promises, checked in one way for all.
#include <lode/core/random.hpp>
#include <lode/sketch.hpp>

#include "support/test.hpp"

#include <list>

namespace {

/// How to make a small sketch of each kind, and one that cannot be merged with it.
template <class Sketch>
struct Kind {
  const char* fixture;
  Sketch empty;
  Sketch mismatched;
  const char* mismatch;
  bool merges_exactly = true;
};

auto kinds() {
  using namespace lode;
  return std::tuple{
      Kind{"minhash", MinHash({.slots = 20, .seed = 3}), MinHash({.slots = 21, .seed = 3}),
           "slot counts 20 and 21"},
      Kind{"count-min", CountMin({.width = 11, .depth = 3, .seed = 3}),
           CountMin({.width = 11, .depth = 3}), "seeds 3 and 0"},
      Kind{"bloom-filter", BloomFilter({.capacity = 100, .false_positive_rate = 1e-7, .seed = 3}),
           BloomFilter({.capacity = 9, .seed = 3}), "sizes in bits"},
      Kind{"ams", AmsSketch({.epsilon = 0.9, .seed = 3}), AmsSketch({.epsilon = 0.8, .seed = 3}),
           "widths"},
      Kind{"count-sketch", CountSketch({.width = 9, .recover = 1, .seed = 3}),
           CountSketch({.width = 8, .recover = 1, .seed = 3}), "widths 9 and 8"},
      Kind{"p-norm", NormSketch({.p = 1.5, .epsilon = 0.5, .seed = 3}),
           NormSketch({.p = 1, .seed = 3}), "p 1.5 and 1", false},
      Kind{"frequent-items", FrequentItems<int>({.capacity = 16}), FrequentItems<int>(),
           static_cast<const char*>(nullptr), false},
      Kind{"kll", QuantileSketch<double>({.k = 16, .seed = 3}), QuantileSketch<double>(),
           static_cast<const char*>(nullptr), false}};
}

template <class Check>
void for_each_kind(Check check) {
  std::apply([&](const auto&... kind) { (check(kind), ...); }, kinds());
}

std::vector<int> items(int count, int seed) {
  lode::Random random(seed);
  std::vector<int> all(static_cast<std::size_t>(count));
  for (int& item : all) item = static_cast<int>(random.below(1 + random.below(90)));
  return all;
}

template <class Sketch>
Sketch filled(Sketch sketch, const std::vector<int>& some) {
  for (const int item : some) sketch.insert(item);
  return sketch;
}

}  // namespace

static_assert(lode::Sketch<lode::MinHash, std::string> &&
              lode::Sketch<lode::CountMin, std::string> &&
              lode::Sketch<lode::BloomFilter, double> && lode::Sketch<lode::AmsSketch, int> &&
              lode::Sketch<lode::CountSketch, int> && lode::Sketch<lode::NormSketch, int> &&
              lode::Sketch<lode::FrequentItems<std::string>, std::string> &&
              lode::Sketch<lode::QuantileSketch<float>, float> &&
              lode::Sketch<lode::GenomeSketch, std::string> &&
              lode::Sketch<lode::LshIndex, lode::MinHash>);

TEST_CASE("bulk inserts equal single ones, from any range") {
  for_each_kind([]<class Sketch>(const Kind<Sketch>& kind) {
    for (const int count : {0, 1, 300, 3000}) {
      CAPTURE(kind.fixture, count);
      const std::vector<int> some = items(count, 1);
      const Sketch singly = filled(kind.empty, some);
      Sketch from_vector = kind.empty;
      from_vector.insert_all(some);
      Sketch from_list = kind.empty;
      from_list.insert_all(std::list(some.begin(), some.end()));
      CHECK((from_vector == from_list));
      CHECK(from_vector.empty() == (count == 0));
      if constexpr (std::same_as<Sketch, lode::NormSketch>) {
        CHECK(from_vector.norm().value == Approx(singly.norm().value));
      } else {
        CHECK((from_vector == singly));
      }
    }
  });
}

TEST_CASE("linear and idempotent sketches merge into exactly the sketch of one pass") {
  for_each_kind([](const auto& kind) {
    if (!kind.merges_exactly) return;
    CAPTURE(kind.fixture);
    auto merged = filled(kind.empty, items(40, 1));
    merged.merge(filled(kind.empty, items(500, 2)));
    const auto one_pass = filled(filled(kind.empty, items(500, 2)), items(40, 1));
    CHECK((merged == one_pass));
    merged.merge(merged);
    CHECK((merged == filled(filled(one_pass, items(500, 2)), items(40, 1))));
  });
}

TEST_CASE("mismatched sketches are refused with the cause, and the target is unchanged") {
  for_each_kind([](const auto& kind) {
    if (kind.mismatch == nullptr) return;
    auto target = filled(kind.empty, items(50, 1));
    const std::string before = test::saved(target);
    CHECK_ERROR(kind.mismatch, target.merge(filled(kind.mismatched, items(50, 2))));
    CHECK((test::saved(target) == before));
  });
}

TEST_CASE("A5: every kind continues after loading as if it had never been saved") {
  for_each_kind([]<class Sketch>(const Kind<Sketch>& kind) {
    for (const int count : {0, 5, 700}) {
      CAPTURE(kind.fixture, count);
      const Sketch original = filled(kind.empty, items(count, 1));
      const auto loaded = test::loaded<Sketch>(test::saved(original));
      CHECK((test::saved(filled(loaded, items(900, 2))) ==
             test::saved(filled(original, items(900, 2)))));
    }
  });
}

TEST_CASE("A5: a damaged payload behind a right checksum is an error or a usable sketch",
          "[long]") {
  for_each_kind([]<class Sketch>(const Kind<Sketch>& kind) {
    lode::ByteWriter out;
    filled(kind.empty, items(300, 1)).write(out);
    int refused = 0;
    for (std::size_t bit = 0; bit < 8 * std::min<std::size_t>(out.bytes().size(), 96); ++bit) {
      std::string damaged(out.bytes());
      damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
      lode::ByteReader in(damaged);
      refused += test::error_of([&] { filled(Sketch::read(in, 1), items(300, 2)); }) == "(no error)"
                     ? 0
                     : 1;
    }
    CAPTURE(kind.fixture);
    CHECK(refused > 32);
  });
}

TEST_CASE("every kind of sketch saved by version 0.1 still loads") {
  for_each_kind([]<class Sketch>(const Kind<Sketch>& kind) {
    CAPTURE(kind.fixture);
    const Sketch expected = filled(kind.empty, items(700, 1));
    const auto path = test::fixture_path(std::string(kind.fixture) + "-v1.lode");
    const auto loaded = lode::load<Sketch>(path);
    if constexpr (std::same_as<Sketch, lode::NormSketch>) {
      Sketch difference = loaded;
      difference.subtract(expected);
      CHECK(difference.norm().upper < 1e-9 * loaded.norm().value);
    } else {
      CHECK((loaded == expected));
    }
  });
}
