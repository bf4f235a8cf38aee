#include <lode/core/hash.hpp>
#include <lode/core/hash_blocks.hpp>
#include <lode/core/random.hpp>

#include "support/test.hpp"

#include <bit>
#include <limits>
#include <list>
#include <vector>

namespace {

struct Point {
  int x;
  std::string name;
};

enum class Colour : std::uint8_t { red, green };

template <class Keys>
void check_bulk_equals_single(const Keys& keys, std::uint64_t seed) {
  const lode::Xxh3 hasher(seed);
  std::vector<std::uint64_t> singly;
  singly.reserve(keys.size());
  for (const auto& key : keys) singly.push_back(lode::hash(key, hasher));
  std::vector<std::uint64_t> in_bulk;
  lode::detail::for_each_hash_block(keys, hasher, [&](std::span<std::uint64_t> hashes) {
    for (const std::uint64_t hash : hashes) in_bulk.push_back(hash);
  });
  CHECK(in_bulk == singly);
}

}  // namespace

template <>
struct lode::KeyOf<Point> {
  static auto of(const Point& point) { return std::tie(point.x, point.name); }
};

static_assert(lode::Hasher<lode::Xxh3>);
static_assert(lode::Hashable<std::pair<int, std::tuple<double, std::string>>>);
static_assert(!lode::Hashable<int*> && !lode::Hashable<std::pair<int, void*>>);
static_assert(lode::KeyStream<std::vector<std::string>> &&
              lode::KeyStream<std::vector<std::uint8_t>&>);
static_assert(!lode::KeyStream<std::string&> && !lode::KeyStream<std::string_view>);
static_assert(!lode::KeyStream<decltype("literal")>);

// The values come from the xxHash library, called on the documented bytes.
TEST_CASE("hashes are permanent") {
  CHECK(lode::hash("") == 0x2D06800538D394C2);
  CHECK(lode::hash("alice") == 0x4DA10DD61A0116B0);
  CHECK(lode::hash("alice", lode::Xxh3(42)) == 0x7FB9C39591C12626);
  CHECK(lode::hash(std::string(300, 'x')) == 0xA5D1B4607DC83554);
  CHECK(lode::hash(1) == 0x2FBC593564DB792E);
  CHECK(lode::hash(-1) == 0x5111C7E47D784413);
  CHECK(lode::hash(1.5) == 0x2561A4889FF63458);
  CHECK(lode::hash(std::numeric_limits<double>::quiet_NaN()) == 0x0AA61DCFA381C167);
  CHECK(lode::hash(std::pair(1, "alice")) == 0x624E952740405E40);
}

TEST_CASE("S4: equal keys of different types hash alike") {
  CHECK(lode::hash(std::int8_t{-1}) == lode::hash(std::int64_t{-1}));
  CHECK(lode::hash(std::uint16_t{7}) == lode::hash(7LL));
  CHECK(lode::hash(Colour::green) == lode::hash(1));
  CHECK(lode::hash(-0.0) == lode::hash(0.0F));
  CHECK(lode::hash(1.5F) == lode::hash(1.5L));
  CHECK(lode::hash(std::bit_cast<float>(0xFFC0'1234U)) == lode::hash(std::nan("")));
  const char* const pointer = "alice";
  const char padded[16] = "alice";  // NOLINT(modernize-avoid-c-arrays)
  for (const std::uint64_t hash :
       {lode::hash(std::string("alice")), lode::hash(std::string_view("alice")),
        lode::hash(pointer), lode::hash(padded), lode::hash(u8"alice")}) {
    CHECK(hash == lode::hash("alice"));
  }
  CHECK(lode::hash(Point{1, "alice"}) == lode::hash(std::tuple(1L, std::string("alice"))));
}

TEST_CASE("different keys hash apart") {
  CHECK(lode::hash(1) != lode::hash(1.0));
  CHECK(lode::hash(1) != lode::hash("1"));
  CHECK(lode::hash(std::pair("ab", "c")) != lode::hash(std::pair("a", "bc")));
  CHECK(lode::hash(std::pair(1, 2)) != lode::hash(std::pair(2, 1)));
  CHECK_ERROR("null", lode::hash(static_cast<const char*>(nullptr)));
}

TEMPLATE_TEST_CASE("numbers hash in lanes as they do singly", "", std::int8_t, std::int16_t, int,
                   unsigned, std::int64_t, float, double) {
  lode::Random random(1);
  std::vector<TestType> keys(1003);
  for (TestType& key : keys) {
    const std::uint64_t bits = random.bits();
    std::memcpy(&key, &bits, sizeof key);
  }
  keys[0] = static_cast<TestType>(-0.0);
  keys[1] = std::numeric_limits<TestType>::infinity();
  keys[2] = std::numeric_limits<TestType>::signaling_NaN();
  for (const std::uint64_t seed : {std::uint64_t{0}, random.bits()}) {
    check_bulk_equals_single(keys, seed);
    check_bulk_equals_single(std::list(keys.begin(), keys.end()), seed);
  }
}

TEST_CASE("strings of mixed lengths hash in bulk as they do singly") {
  lode::Random random(2);
  std::vector<std::string> keys(1000);
  for (std::string& key : keys) {
    key = (std::to_string(random.bits()) + "0123456789").substr(0, random.below(28));
  }
  check_bulk_equals_single(keys, 9);
}
