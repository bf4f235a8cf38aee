// Count Sketch gives any entry of a vector that arrives as signed changes, and finds the largest.
//
// An entry is the median of its signed counters, off by about the norm of the small entries over
// the square root of the width. An update is O(depth). Charikar, Chen and Farach-Colton, "Finding
// frequent items in data streams" (2002).
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/estimate.hpp>
#include <lode/core/hash.hpp>
#include <lode/core/save.hpp>
#include <lode/sketch/detail/index_decoder.hpp>
#include <lode/sketch/detail/signed_table.hpp>
#include <lode/sketch/detail/turnstile.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct CountSketchOptions {
  Integer width = 4096;
  Integer depth = 5;
  /// `largest` finds the entries whose squares are above 1 / `recover` of the sum of the others'.
  /// It takes 16 KiB each. 0 turns that off, and makes updates several times faster.
  Integer recover = 32;
  Seed seed = 0;
};

struct LargeEntry {
  /// An integer index as it was given. Of any other key, its `lode::hash`.
  std::int64_t index = 0;
  Estimate value;
};

template <Hasher H>
class BasicCountSketch : public detail::TurnstileUpdates<BasicCountSketch<H>> {
 public:
  BasicCountSketch() : BasicCountSketch(CountSketchOptions{}) {}

  explicit BasicCountSketch(const CountSketchOptions& options)
      : hasher_(options.seed),
        table_({options.width, options.depth}, options.seed),
        decoder_(8 * detail::checked("recover", options.recover, 0, 1 << 24), options.seed) {}

  /// An entry is off by more than `epsilon` of the vector's norm with probability at most `delta`.
  static BasicCountSketch with_error(double epsilon, double delta = 0.01, Seed seed = 0) {
    const auto shape = detail::smallest_signed_table(
        1 / std::pow(detail::checked_fraction("epsilon", epsilon), 2), delta);
    return BasicCountSketch({.width = shape.width, .depth = shape.depth, .seed = seed});
  }

  void merge(const BasicCountSketch& other) { combine(other, std::plus{}); }
  /// Makes this the sketch of the difference, whose largest entries are the largest changes.
  void subtract(const BasicCountSketch& other) { combine(other, std::minus{}); }

  template <Hashable Key>
  [[nodiscard]] Estimate estimate(const Key& index, double confidence = default_confidence) const {
    const std::uint64_t hash = hash_of(identity_of(index));
    const double value = table_.entry(hash);
    const double noise = table_.entry_noise(hash, confidence) + rounding_;
    return {value, value - noise, value + noise};
  }

  /// The value of `estimate` alone.
  template <Hashable Key>
  [[nodiscard]] double entry(const Key& index) const {
    return table_.entry(hash_of(identity_of(index)));
  }

  /// Up to `count` entries whose bounds exclude 0, by falling magnitude.
  [[nodiscard]] std::vector<LargeEntry> largest(Integer count,
                                                double confidence = default_confidence) const {
    const std::size_t wanted = detail::checked("count", count, 0, detail::largest_total);
    if (decoder_.buckets() == 0) {
      detail::fail("recover is 0; expected a sketch that was made to find its largest entries");
    }
    std::vector<LargeEntry> entries;
    for (const std::uint64_t index :
         decoder_.candidates([&](std::uint64_t i) { return hash_of(i); })) {
      const Estimate value = estimate(index, confidence);
      if (value.lower > 0 || value.upper < 0) {
        entries.push_back({static_cast<std::int64_t>(index), value});
      }
    }
    std::ranges::sort(entries, {}, [](const LargeEntry& e) {
      return std::pair(-std::abs(e.value.value), e.index);
    });
    entries.resize(std::min(entries.size(), wanted));
    return entries;
  }

  [[nodiscard]] std::size_t width() const { return table_.width(); }
  [[nodiscard]] std::size_t depth() const { return table_.depth(); }
  [[nodiscard]] std::size_t recover() const { return decoder_.buckets() / 8; }
  [[nodiscard]] std::uint64_t seed() const { return hasher_.seed(); }
  [[nodiscard]] bool empty() const { return table_.is_zero(); }
  [[nodiscard]] std::size_t memory_bytes() const {
    return sizeof *this + table_.heap_bytes() + decoder_.heap_bytes();
  }

  bool operator==(const BasicCountSketch& other) const {
    return seed() == other.seed() && table_ == other.table_ && decoder_ == other.decoder_;
  }

  static SavedType saved_type() { return {.kind = "count-sketch", .hasher = std::string(H::name)}; }

  void write(ByteWriter& out) const {
    out.put(seed());
    out.put(rounding_);
    table_.write(out);
    decoder_.write(out);
  }

  static BasicCountSketch read(ByteReader& in, std::uint16_t /*version*/) {
    BasicCountSketch sketch({.width = 1, .recover = 0, .seed = in.get<std::uint64_t>()});
    sketch.rounding_ = detail::checked_non_negative("saved rounding error", in.get<double>());
    sketch.table_ = detail::SignedTable::read(in, sketch.seed());
    sketch.decoder_ = detail::IndexDecoder::read(in, sketch.seed());
    return sketch;
  }

 private:
  friend detail::TurnstileUpdates<BasicCountSketch>;

  /// The 64 bits that `largest` can give back.
  template <class Key>
  static std::uint64_t identity_of(const Key& index) {
    if constexpr (detail::IntegerKey<Key>) {
      return detail::canonical(index);
    } else {
      return lode::hash(index);
    }
  }

  [[nodiscard]] std::uint64_t hash_of(std::uint64_t identity) const {
    return detail::low_word(hasher_(identity));
  }

  template <class Key>
  void add(const Key& index, double change) {
    const std::uint64_t identity = identity_of(index);
    const std::uint64_t hash = hash_of(identity);
    if (change != std::trunc(change)) rounding_ += 0x1p-48 * std::abs(change);
    table_.add(hash, change);
    decoder_.add(identity, hash, change);
  }

  template <class Operation>
  void combine(const BasicCountSketch& other, Operation operation) {
    detail::require_same("seeds", seed(), other.seed());
    detail::require_same("recovery buckets", decoder_.buckets(), other.decoder_.buckets());
    table_.combine(other.table_, operation);
    decoder_.combine(other.decoder_, operation);
    rounding_ += other.rounding_;
  }

  H hasher_;
  detail::SignedTable table_;
  detail::IndexDecoder decoder_;
  /// An allowance for fractions, such as 0.1 + 0.2 - 0.3, that cancel inexactly.
  double rounding_ = 0;
};

using CountSketch = BasicCountSketch<Xxh3>;

}  // namespace lode::inline LODE_ISA
