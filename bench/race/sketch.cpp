#include <lode/sketch.hpp>

#include "entry.hpp"

#include <cmath>
#include <span>
#include <vector>

namespace {

/// What a user might write without a library: HyperLogLog of precision 14 on XXH3.
template <class Key, class Hash>
double plain_loop(std::span<const Key> keys, Hash hash_of) {
  constexpr std::size_t count = 1U << 14U;
  std::vector<std::uint8_t> registers(count);
  for (const Key& key : keys) {
    const std::uint64_t hash = hash_of(key);
    const auto rank = static_cast<std::uint8_t>(std::countl_zero(hash | 1U) + 1);
    registers[hash % count] = std::max(registers[hash % count], rank);
  }
  double sum = 0;
  for (const std::uint8_t rank : registers) {
    sum += 1 / static_cast<double>(std::uint64_t{1} << rank);
  }
  return 0.7213 * count * count / sum;
}

template <class Key>
double count_distinct(std::span<const Key> keys, bool bulk) {
  lode::HyperLogLog sketch;
  if (bulk) {
    sketch.insert_all(keys);
  } else {
    for (const Key& key : keys) sketch.insert(key);
  }
  return sketch.estimate().value;
}

}  // namespace

LODE_RACE_ENTRY hyperloglog_integers(const std::uint64_t* keys, std::size_t count,
                                     std::int64_t bulk) {
  return count_distinct(std::span(keys, count), bulk != 0);
}

LODE_RACE_ENTRY plain_loop_integers(const std::uint64_t* keys, std::size_t count) {
  return plain_loop(std::span(keys, count),
                    [](std::uint64_t key) { return XXH3_64bits(&key, sizeof key); });
}

/// Fills `views` with the lines of `text`, for the entries that take strings.
LODE_RACE_ENTRY view_lines(const char* text, std::string_view* views, std::size_t count) {
  for (std::string_view& view : std::span(views, count)) {
    view = {text, std::strchr(text, '\n')};
    text += view.size() + 1;
  }
  return 0;
}

LODE_RACE_ENTRY hyperloglog_strings(const std::string_view* keys, std::size_t count,
                                    std::int64_t bulk) {
  return count_distinct(std::span(keys, count), bulk != 0);
}

LODE_RACE_ENTRY plain_loop_strings(const std::string_view* keys, std::size_t count) {
  return plain_loop(std::span(keys, count),
                    [](std::string_view key) { return XXH3_64bits(key.data(), key.size()); });
}

LODE_RACE_ENTRY hyperloglog_merges(const std::uint64_t* keys, std::size_t count,
                                   std::size_t merges) {
  lode::HyperLogLog part;
  part.insert_all(std::span(keys, count));
  lode::HyperLogLog total;
  for (std::size_t i = 0; i < merges; ++i) total.merge(part);
  return total.estimate().value;
}

LODE_RACE_ENTRY minhash_documents(const std::string_view* tokens, std::size_t count,
                                  std::size_t each) {
  lode::MinHash previous;
  double similarities = 0;
  for (std::size_t first = 0; first + each <= count; first += each) {
    lode::MinHash sketch;
    sketch.insert_all(std::span(tokens + first, each));
    if (first > 0) similarities += lode::jaccard(previous, sketch).value;
    previous = std::move(sketch);
  }
  return similarities;
}

LODE_RACE_ENTRY kll_median(const float* values, std::size_t count) {
  lode::QuantileSketch<float> sketch;
  sketch.insert_all(std::span(values, count));
  return sketch.quantile(0.5);
}
