// HyperLogLog counts the distinct keys of a stream in 2^precision bytes, with a relative standard
// error of at most about 1.04 / sqrt(2^precision).
//
// A key's hash picks a register, which keeps the longest run of leading zeros that it has seen.
// Inserting is O(1); merging and estimating are O(2^precision). Small sketches are sparse and
// nearly exact. Flajolet, Fusy, Gandouet and Meunier, "HyperLogLog" (2007).
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/estimate.hpp>
#include <lode/core/hash.hpp>
#include <lode/core/hash_blocks.hpp>
#include <lode/core/save.hpp>
#include <lode/core/stream.hpp>
#include <lode/sketch/detail/hll_estimator.hpp>
#include <lode/sketch/detail/hll_intersection.hpp>
#include <lode/sketch/detail/hll_registers.hpp>

#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace lode::inline LODE_ISA {

struct HyperLogLogOptions {
  Integer precision = 14;  ///< From 4 to 21.
  Seed seed = 0;           ///< Only sketches with the same seed can be combined.
};

template <Hasher H>
class BasicHyperLogLog {
 public:
  BasicHyperLogLog() : BasicHyperLogLog(HyperLogLogOptions{}) {}

  explicit BasicHyperLogLog(const HyperLogLogOptions& options)
      : hasher_(options.seed),
        registers_(static_cast<int>(detail::checked("precision", options.precision,
                                                    Registers::lowest_precision,
                                                    Registers::highest_precision))) {}

  /// The smallest sketch whose relative standard error is at most `error`.
  static BasicHyperLogLog with_error(double error, Seed seed = 0) {
    detail::checked_fraction("error", error);
    for (int precision = Registers::lowest_precision; precision <= Registers::highest_precision;
         ++precision) {
      BasicHyperLogLog sketch({.precision = precision, .seed = seed});
      if (sketch.standard_error() <= error) return sketch;
    }
    detail::fail("error is ", error, "; expected at least 0.00072, which precision 21 gives");
  }

  template <Hashable Key>
  [[gnu::always_inline]] void insert(const Key& key) {
    registers_.insert(detail::both_words(lode::hash(key, hasher_)));
  }

  /// Gives the same sketch as inserting the keys one by one, faster.
  template <KeyStream Keys>
  void insert_all(Keys&& keys) {
    std::uint8_t floor = 0;
    std::size_t until_rescan = registers_.count() / 16;
    detail::for_each_hash_block(keys, hasher_, [&](std::span<HashOf<H>> hashes) {
      registers_.insert_block(hashes, floor);
      if (until_rescan < hashes.size()) {
        floor = registers_.lowest_rank();
        until_rescan = registers_.count() + hashes.size();
      }
      until_rescan -= hashes.size();
    });
  }

  /// Makes this the sketch of both streams, at the lower of the two precisions.
  void merge(const BasicHyperLogLog& other) {
    detail::require_same("seeds", seed(), other.seed());
    registers_.merge(other.registers_);
  }

  [[nodiscard]] Estimate estimate(double confidence = default_confidence) const {
    return registers_.estimate(hash_bits, confidence);
  }

  /// How many keys are in every one of 2 to 16 sketches. The error is that of their union's count,
  /// so a small intersection of large sets gets wide bounds.
  template <std::ranges::forward_range Sketches>
    requires std::convertible_to<std::ranges::range_reference_t<const Sketches>,
                                 const BasicHyperLogLog&> &&
             std::is_lvalue_reference_v<std::ranges::range_reference_t<const Sketches>>
  static Estimate intersection_of(const Sketches& sketches, double confidence) {
    std::vector<const Registers*> sets;
    for (const BasicHyperLogLog& sketch : sketches) {
      const BasicHyperLogLog& first = *std::ranges::begin(sketches);
      detail::require_same("seeds", first.seed(), sketch.seed());
      sets.push_back(&sketch.registers_);
    }
    return detail::estimate_intersection(sets, hash_bits, confidence);
  }

  [[nodiscard]] int precision() const { return registers_.precision(); }
  [[nodiscard]] std::uint64_t seed() const { return hasher_.seed(); }
  [[nodiscard]] bool empty() const { return registers_.is_empty(); }
  [[nodiscard]] bool is_sparse() const { return registers_.is_sparse(); }
  [[nodiscard]] std::size_t memory_bytes() const { return sizeof *this + registers_.heap_bytes(); }

  /// The relative standard error of a large count. Smaller counts do better.
  [[nodiscard]] double standard_error() const {
    return std::sqrt(detail::full_variance_factor / static_cast<double>(registers_.count()));
  }

  /// The rank in each of the 2^precision registers.
  [[nodiscard]] std::vector<std::uint8_t> registers() const {
    Registers dense = registers_;
    dense.make_dense();
    return {dense.dense_ranks().begin(), dense.dense_ranks().end()};
  }

  bool operator==(const BasicHyperLogLog& other) const {
    return seed() == other.seed() && registers_ == other.registers_;
  }

  static SavedType saved_type() { return {.kind = "hyperloglog", .hasher = std::string(H::name)}; }

  void write(ByteWriter& out) const {
    out.put(seed());
    registers_.write(out);
  }

  static BasicHyperLogLog read(ByteReader& in, std::uint16_t /*version*/) {
    BasicHyperLogLog sketch({.seed = in.get<std::uint64_t>()});
    sketch.registers_ = Registers::read(in);
    return sketch;
  }

 private:
  using Registers = detail::HllRegisters;
  static constexpr int hash_bits = 8 * sizeof(HashOf<H>);

  H hasher_;
  Registers registers_;
};

using HyperLogLog = BasicHyperLogLog<Xxh3>;

template <std::ranges::forward_range Sketches, class Sketch = std::ranges::range_value_t<Sketches>>
  requires requires(const Sketches& sketches) { Sketch::intersection_of(sketches, 0.5); }
Estimate intersection(const Sketches& sketches, double confidence = default_confidence) {
  return Sketch::intersection_of(sketches, confidence);
}

template <Hasher H>
Estimate intersection(std::initializer_list<BasicHyperLogLog<H>> sketches,
                      double confidence = default_confidence) {
  return BasicHyperLogLog<H>::intersection_of(sketches, confidence);
}

template <Hasher H>
Estimate intersection(const BasicHyperLogLog<H>& a, const BasicHyperLogLog<H>& b,
                      double confidence = default_confidence) {
  return BasicHyperLogLog<H>::intersection_of(std::array{std::cref(a), std::cref(b)}, confidence);
}

}  // namespace lode::inline LODE_ISA
