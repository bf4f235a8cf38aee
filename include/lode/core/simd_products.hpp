// Dot products of small integers, several to a lane, and whether they pay on this instruction set.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/simd.hpp>

#include <bit>
#include <cstdint>

namespace lode::inline LODE_ISA::simd {

/// Each 32-bit lane of `a` and `b` holds two signed 16-bit numbers. Adds their dot product.
[[gnu::always_inline]] inline Batch<std::int32_t> add_pair_products(Batch<std::int32_t> total,
                                                                    Batch<std::int32_t> a,
                                                                    Batch<std::int32_t> b) {
#if defined(__AVX512VNNI__)
  return _mm512_dpwssd_epi32(total, a, b);
#elif defined(__AVX512BW__)
  return total + Batch<std::int32_t>(_mm512_madd_epi16(a, b));
#elif defined(__AVXVNNI__) && !defined(__AVX512F__)
  return _mm256_dpwssd_avx_epi32(total, a, b);
#elif defined(__AVX2__) && !defined(__AVX512F__)
  return total + Batch<std::int32_t>(_mm256_madd_epi16(a, b));
#elif defined(__SSE2__) && !defined(__AVX__)
  return total + Batch<std::int32_t>(_mm_madd_epi16(a, b));
#else
#define LODE_EMULATED_PAIR_PRODUCTS
  return total + (a >> 16) * (b >> 16) + ((a << 16) >> 16) * ((b << 16) >> 16);
#endif
}

/// Whether `add_pair_products` beats two multiply-adds of floats.
#ifdef LODE_EMULATED_PAIR_PRODUCTS
inline constexpr bool pair_products_pay = false;
#else
inline constexpr bool pair_products_pay = true;
#endif

/// Each 16 bits of `a` hold two unsigned bytes, and of `b` two from -63 to 63. Adds their dot
/// product to the same 16 bits of `total`.
[[gnu::always_inline]] inline Batch<std::uint16_t> add_byte_products(Batch<std::uint16_t> total,
                                                                     Batch<std::int32_t> a,
                                                                     Batch<std::int32_t> b) {
#if defined(__AVX2__) && !defined(__AVX512F__)
  return total + Batch<std::uint16_t>(_mm256_maddubs_epi16(a, b));
#else
  using Halves = Builtin<std::uint16_t>;
  const auto left = std::bit_cast<Halves>(a);
  const auto right = std::bit_cast<Halves>(b);
  const auto widened = [](Halves bytes) { return (bytes ^ 0x80) - 0x80; };
  return to_batch<std::uint16_t>(to_builtin(total) + (left & 0xFF) * widened(right & 0xFF) +
                                 (left >> 8) * widened(right >> 8));
#endif
}

/// Whether `add_byte_products` beats two of `add_pair_products`.
#if defined(__AVX2__) && !defined(__AVX512F__) && !defined(__AVXVNNI__)
inline constexpr bool byte_products_pay = true;
#else
inline constexpr bool byte_products_pay = false;
#endif

}  // namespace lode::inline LODE_ISA::simd
