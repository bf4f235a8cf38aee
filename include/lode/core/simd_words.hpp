// Operations on lanes of 64-bit words, which hashes need and most instruction sets partly lack.
#pragma once

#include <lode/core/bits.hpp>
#include <lode/core/config.hpp>
#include <lode/core/shuffle.hpp>
#include <lode/core/simd.hpp>

#include <bit>
#include <cstdint>

namespace lode::inline LODE_ISA::simd {

/// Each lane shifted by its own count, below 64.
[[gnu::always_inline]] inline Batch<std::uint64_t> shift_left(Batch<std::uint64_t> batch,
                                                              Batch<std::uint64_t> counts) {
  return to_batch<std::uint64_t>(to_builtin(batch) << to_builtin(counts));
}

[[gnu::always_inline]] inline Batch<std::uint64_t> shift_right(Batch<std::uint64_t> batch,
                                                               Batch<std::uint64_t> counts) {
  return to_batch<std::uint64_t>(to_builtin(batch) >> to_builtin(counts));
}

/// `std::byteswap` of each lane.
[[gnu::always_inline]] inline Batch<std::uint64_t> swap_bytes(Batch<std::uint64_t> batch) {
#if defined(__SSE2__) && !defined(__SSSE3__)
  const auto pairs = swap_lanes<3>(std::bit_cast<Batch<std::uint16_t>>(batch));
  return std::bit_cast<Batch<std::uint64_t>>(pairs << 8 | pairs >> 8);
#else
  return std::bit_cast<Batch<std::uint64_t>>(
      swap_lanes<7>(std::bit_cast<Batch<std::uint8_t>>(batch)));
#endif
}

/// `a > b`, for which xsimd 8 takes half a register at a time.
[[gnu::always_inline]] inline Mask<std::uint64_t> exceeds(Batch<std::uint64_t> a,
                                                          Batch<std::uint64_t> b) {
#if defined(__AVX2__) && !defined(__AVX512F__)
  return reinterpret_cast<__m256i>(to_builtin(a) > to_builtin(b));
#else
  return a > b;
#endif
}

/// Bit i says whether lane i is at most `limit`.
[[gnu::always_inline]] inline std::uint64_t at_most(Batch<std::uint64_t> batch,
                                                    std::uint64_t limit) {
  return to_bits(exceeds(batch, Batch<std::uint64_t>(limit))) ^
         detail::low_bits(lanes<std::uint64_t>);
}

/// The low 64 bits of each product.
[[gnu::always_inline]] inline Batch<std::uint64_t> multiply(Batch<std::uint64_t> batch,
                                                            std::uint64_t factor) {
#if defined(__AVX2__) && !defined(__AVX512F__)
  // One 32-bit multiplication gives both cross terms, where the compiler would use two.
  using Words = Batch<std::uint64_t>;
  const Words cross = _mm256_mullo_epi32(batch, Words(std::rotl(factor, 32)));
  return Words(_mm256_mul_epu32(batch, Words(factor))) +
         ((cross + (cross << 32)) & Words(0xFFFF'FFFF'0000'0000));
#else
  return to_batch<std::uint64_t>(to_builtin(batch) * factor);
#endif
}

[[gnu::always_inline]] inline Batch<std::uint64_t> rotate_left(Batch<std::uint64_t> batch,
                                                               unsigned bits) {
#if defined(__AVX2__) && !defined(__AVX512F__)
  if (bits % 8 == 0) {
    const std::uint64_t low =
        std::rotl(std::uint64_t{0x0706'0504'0302'0100}, static_cast<int>(bits));
    const std::uint64_t high = low + 0x0808'0808'0808'0808;
    return _mm256_shuffle_epi8(
        batch, to_batch<std::uint64_t>(Builtin<std::uint64_t>{low, high, low, high}));
  }
#endif
  const auto words = std::bit_cast<Builtin<std::uint64_t>>(batch);
  return std::bit_cast<Batch<std::uint64_t>>(words << bits | words >> (64 - bits));
}

/// Whether 64-bit multiplication in lanes beats the scalar unit.
inline constexpr bool wide_multiply_pays = lanes<std::uint64_t> >= 4;

}  // namespace lode::inline LODE_ISA::simd
