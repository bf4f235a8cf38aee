// Recovers the indices of large entries from signed sums alone, so deletions cannot hide them.
//
// Each bucket keeps its total and, for each of the 64 bits, the total of the indices with that bit
// set. An entry that outweighs the rest of its bucket is on the heavier side of every such split.
// Cormode and Muthukrishnan, "What's hot and what's not" (2005).
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/random.hpp>
#include <lode/core/serial.hpp>
#include <lode/core/simd.hpp>
#include <lode/sketch/detail/signed_table.hpp>
#include <lode/sketch/detail/turnstile.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class IndexDecoder {
 public:
  static constexpr std::size_t rows = 4;
  static constexpr std::size_t sums_a_bucket = 65;

  IndexDecoder(std::size_t buckets, std::uint64_t seed) : buckets_(buckets) {
    require_memory("the decoder", 8 * static_cast<double>(rows * buckets * sums_a_bucket));
    Random random(seed, 2);
    for (std::size_t row = 0; row < rows; ++row) hashes_.emplace_back(random);
    sums_.assign(rows * buckets * sums_a_bucket, 0);
  }

  [[nodiscard]] std::size_t buckets() const { return buckets_; }
  [[nodiscard]] std::size_t heap_bytes() const { return 8 * sums_.size(); }

  void add(std::uint64_t index, std::uint64_t hash, double change) {
    using Words = simd::Batch<std::uint64_t>;
    static constexpr std::array<std::uint64_t, 8> first_bits{1, 2, 4, 8, 16, 32, 64, 128};
    const Powers powers(hash);
    for (std::size_t row = 0; row < rows && buckets_ > 0; ++row) {
      const auto [bucket, sign] = hashes_[row](powers, buckets_);
      double* const sums = &sums_[(row * buckets_ + bucket) * sums_a_bucket];
      const auto signed_change = std::bit_cast<Words>(simd::Batch<double>(sign * change));
      const Words bits = simd::load(first_bits.data());
      // Small indices have no high bits to add.
      for (std::size_t bit = 0; bit < 64 && index >> bit != 0; bit += Words::size) {
        const Words added =
            simd::select((Words(index >> bit) & bits) == bits, signed_change, Words(0));
        (simd::load(sums + bit) + std::bit_cast<simd::Batch<double>>(added))
            .store_unaligned(sums + bit);
      }
      sums[64] += sign * change;
    }
  }

  template <class Operation>
  void combine(const IndexDecoder& other, Operation operation) {
    simd::combine<double>(sums_, other.sums_, operation);
  }

  /// The distinct indices that buckets spell out and that belong in those buckets.
  template <class HashOfIndex>
  [[nodiscard]] std::vector<std::uint64_t> candidates(HashOfIndex hash_of) const {
    std::vector<std::uint64_t> found;
    for (std::size_t place = 0; place < rows * buckets_; ++place) {
      const double* const sums = &sums_[place * sums_a_bucket];
      std::uint64_t index = 0;
      for (unsigned bit = 0; bit < 64; ++bit) {
        index |= std::uint64_t{std::abs(sums[bit]) > std::abs(sums[64] - sums[bit])} << bit;
      }
      if (sums[64] != 0 &&
          hashes_[place / buckets_](Powers(hash_of(index)), buckets_).bucket == place % buckets_) {
        found.push_back(index);
      }
    }
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
    return found;
  }

  bool operator==(const IndexDecoder& other) const { return sums_ == other.sums_; }

  void write(ByteWriter& out) const {
    out.put<std::uint64_t>(buckets_);
    out.put_all<double>(sums_);
  }

  static IndexDecoder read(ByteReader& in, std::uint64_t seed) {
    IndexDecoder decoder(0, seed);
    decoder.buckets_ = in.get_within<std::uint64_t>("bucket count", 0, largest_count);
    decoder.sums_ = read_finite(in, rows * decoder.buckets_ * sums_a_bucket);
    return decoder;
  }

 private:
  std::size_t buckets_;
  std::vector<SignedHash> hashes_;
  Buffer<double> sums_;
};

}  // namespace lode::inline LODE_ISA::detail
