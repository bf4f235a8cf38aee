// Short names for xsimd's batches, and the operations that some supported release of xsimd lacks,
// has renamed or does slowly. Only the simd headers use intrinsics.
#pragma once

#include <lode/core/bits.hpp>
#include <lode/core/config.hpp>

#include <xsimd/xsimd.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

namespace lode::inline LODE_ISA::simd {

template <class T>
using Batch = xsimd::batch<T>;

template <class T>
using Mask = xsimd::batch_bool<T>;

template <class T>
inline constexpr std::size_t lanes = Batch<T>::size;

inline constexpr std::size_t register_bytes = lanes<std::uint8_t>;

#if defined(__AVX512F__) || defined(__aarch64__)
inline constexpr std::size_t register_count = 32;
#else
inline constexpr std::size_t register_count = 16;
#endif

/// The compiler's own vector type, for which it picks the instructions.
template <class T, std::size_t Size = lanes<T>>
using Builtin [[gnu::vector_size(Size * sizeof(T))]] = T;

template <class T>
[[gnu::always_inline]] inline Builtin<T> to_builtin(Batch<T> batch) {
  return reinterpret_cast<Builtin<T>>(batch.data);
}

template <class T>
[[gnu::always_inline]] inline Batch<T> to_batch(Builtin<T> values) {
  return reinterpret_cast<typename Batch<T>::register_type>(values);
}

template <class T>
[[gnu::always_inline]] inline Batch<T> load(const T* from) {
  return Batch<T>::load_unaligned(from);
}

/// Loads a batch of `To` from as many values of another type.
template <class To, class From>
[[gnu::always_inline]] inline Batch<To> load_as(const From* from) {
  Builtin<From, lanes<To>> values;
  std::memcpy(&values, from, sizeof values);
  return std::bit_cast<Batch<To>>(__builtin_convertvector(values, Builtin<To>));
}

/// Loads the first `count` values, at most a batch, as doubles. The other lanes are 0.
template <std::floating_point From>
[[gnu::always_inline]] inline Batch<double> load_first(const From* from, std::size_t count) {
#if defined(__AVX512F__)
  const auto first = static_cast<__mmask8>((1U << count) - 1);
  if constexpr (std::same_as<From, double>) {
    return _mm512_maskz_loadu_pd(first, from);
  } else {
#if defined(__AVX512VL__)
    return _mm512_cvtps_pd(_mm256_maskz_loadu_ps(first, from));
#else
    return _mm512_cvtps_pd(_mm512_castps512_ps256(_mm512_maskz_loadu_ps(first, from)));
#endif
  }
#else
  return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
    return std::bit_cast<Batch<double>>(
        Builtin<double>{(Lane < count ? double{from[Lane]} : 0.0)...});
  }(std::make_index_sequence<lanes<double>>{});
#endif
}

/// Stores a batch as values of another type.
template <class To, class From>
[[gnu::always_inline]] inline void store_as(To* to, Batch<From> batch) {
  const auto values =
      __builtin_convertvector(std::bit_cast<Builtin<From>>(batch), Builtin<To, lanes<From>>);
  std::memcpy(to, &values, sizeof values);
}

/// Asks for the cache line some bytes ahead, which need not exist.
[[gnu::always_inline]] inline void prefetch(const void* from, std::size_t bytes_ahead) {
  __builtin_prefetch(std::bit_cast<const void*>(std::bit_cast<std::uintptr_t>(from) + bytes_ahead));
}

template <class T>
[[gnu::always_inline]] inline std::array<T, lanes<T>> to_array(Batch<T> batch) {
  return std::bit_cast<std::array<T, lanes<T>>>(batch);
}

template <class T>
[[gnu::always_inline]] inline T sum(Batch<T> batch) {
#if XSIMD_VERSION_MAJOR >= 9
  return xsimd::reduce_add(batch);
#else
  return xsimd::hadd(batch);
#endif
}

/// target[i] = operation(target[i], source[i]), for an operation that takes batches and values.
template <class T, class Operation>
void combine(std::span<T> target, std::span<const T> source, Operation operation) {
  const std::size_t size = target.size();
  const std::size_t in_batches = size - size % lanes<T>;
  T* const to = target.data();
  const T* const from = source.data();
  LODE_UNROLL
  for (std::size_t i = 0; i < in_batches; i += lanes<T>) {
    operation(load(to + i), load(from + i)).store_unaligned(to + i);
  }
  for (std::size_t i = in_batches; i < size; ++i) to[i] = operation(to[i], from[i]);
}

struct Minimum {
  template <class T>
  T operator()(T a, T b) const {
    return std::min(a, b);
  }
  template <class T>
  Batch<T> operator()(Batch<T> a, Batch<T> b) const {
    return xsimd::min(a, b);
  }
};

struct Maximum {
  template <class T>
  T operator()(T a, T b) const {
    return std::max(a, b);
  }
  template <class T>
  Batch<T> operator()(Batch<T> a, Batch<T> b) const {
    return xsimd::max(a, b);
  }
};

/// Folds values, of which there is at least one, by `Minimum` or `Maximum`.
template <class T, class Extreme>
T extreme_of(std::span<const T> values, Extreme extreme) {
  T found = values[0];
  if (values.size() < lanes<T>) {
    for (const T value : values) found = extreme(found, value);
    return found;
  }
  // The last batch may overlap the one before, which does no harm.
  Batch<T> in_lanes = load(&values[values.size() - lanes<T>]);
  for (std::size_t i = 0; i + lanes<T> < values.size(); i += lanes<T>) {
    in_lanes = extreme(in_lanes, load(&values[i]));
  }
  for (const T value : to_array(in_lanes)) found = extreme(found, value);
  return found;
}

template <class T>
[[gnu::always_inline]] inline Batch<T> select(Mask<T> mask, Batch<T> if_set, Batch<T> if_clear) {
#if defined(__AVX512BW__) && XSIMD_VERSION_MAJOR < 9
  // xsimd 8's own does not compile for integers at -O0, where GCC's intrinsics are macros.
  if constexpr (std::floating_point<T>) {
    return xsimd::select(mask, if_set, if_clear);
  } else if constexpr (sizeof(T) == 1) {
    return _mm512_mask_blend_epi8(mask.data, if_clear.data, if_set.data);
  } else if constexpr (sizeof(T) == 2) {
    return _mm512_mask_blend_epi16(mask.data, if_clear.data, if_set.data);
  } else {
    static_assert(sizeof(T) == 8);
    return _mm512_mask_blend_epi64(mask.data, if_clear.data, if_set.data);
  }
#else
  return xsimd::select(mask, if_set, if_clear);
#endif
}

/// The other lanes become 0.
template <std::floating_point T>
[[gnu::always_inline]] inline Batch<T> keep_where(Mask<T> mask, Batch<T> batch) {
#if defined(__AVX512F__)
  return select(mask, batch, Batch<T>(T{0}));
#else
  return batch & std::bit_cast<Batch<T>>(mask);
#endif
}

/// Bit i is lane i.
template <class T>
[[gnu::always_inline]] inline std::uint64_t to_bits(Mask<T> mask) {
  constexpr std::uint64_t every_lane = detail::low_bits(lanes<T>);
#if XSIMD_VERSION_MAJOR >= 9
  return mask.mask() & every_lane;
#elif defined(__AVX512F__)
  return mask.data & every_lane;
#elif defined(__AVX2__)
  int bits = 0;
  if constexpr (sizeof(T) == 1) bits = _mm256_movemask_epi8(std::bit_cast<__m256i>(mask));
  if constexpr (sizeof(T) == 4) bits = _mm256_movemask_ps(std::bit_cast<__m256>(mask));
  if constexpr (sizeof(T) == 8) bits = _mm256_movemask_pd(std::bit_cast<__m256d>(mask));
  return static_cast<std::uint64_t>(bits) & every_lane;
#elif defined(__SSE2__) && !defined(__AVX__)
  int bits = 0;
  if constexpr (sizeof(T) == 1) bits = _mm_movemask_epi8(std::bit_cast<__m128i>(mask));
  if constexpr (sizeof(T) == 4) bits = _mm_movemask_ps(std::bit_cast<__m128>(mask));
  if constexpr (sizeof(T) == 8) bits = _mm_movemask_pd(std::bit_cast<__m128d>(mask));
  return static_cast<std::uint64_t>(bits) & every_lane;
#else
  const auto bytes = std::bit_cast<std::array<std::uint8_t, register_bytes>>(mask);
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < lanes<T>; ++i) bits |= std::uint64_t{bytes[i * sizeof(T)] & 1U} << i;
  return bits & every_lane;
#endif
}

template <class T>
[[gnu::always_inline]] inline std::size_t count(Mask<T> mask) {
  return static_cast<std::size_t>(std::popcount(to_bits(mask)));
}

/// For each choice among 32 bytes of `T`, the places of its 4-byte pieces, one in each byte.
template <class T>
inline constexpr auto chosen_pieces = [] {
  std::array<std::uint64_t, 1U << 32 / sizeof(T)> all{};
  for (std::size_t chosen = 0; chosen < all.size(); ++chosen) {
    for (std::size_t piece = 8; piece-- > 0;) {
      if ((chosen >> piece * 4 / sizeof(T) & 1U) != 0) all[chosen] = all[chosen] << 8U | piece;
    }
  }
  return all;
}();

/// Writes the chosen lanes side by side and returns their end. A whole batch must fit at `to`.
template <std::integral T>
  requires(sizeof(T) >= 4)
[[gnu::always_inline]] inline T* compress(T* to, Batch<T> batch, std::uint64_t chosen) {
#if defined(__AVX512F__)
  _mm512_storeu_si512(to, sizeof(T) == 8
                              ? _mm512_maskz_compress_epi64(static_cast<__mmask8>(chosen), batch)
                              : _mm512_maskz_compress_epi32(static_cast<__mmask16>(chosen), batch));
  return to + std::popcount(chosen);
#elif defined(__AVX2__)
  const __m256i pieces = _mm256_cvtepu8_epi32(_mm_loadu_si64(&chosen_pieces<T>[chosen]));
  Batch<T>(_mm256_permutevar8x32_epi32(batch, pieces)).store_unaligned(to);
  return to + std::popcount(chosen);
#else
  const auto values = to_array(batch);
  if (chosen == 0) return to;
  LODE_UNROLL
  for (std::size_t i = 0; i < lanes<T>; ++i) {
    *to = values[i];
    to += chosen >> i & 1U;
  }
  return to;
#endif
}

/// `values[indices[i]]` in lane i.
template <class T, std::integral Index>
[[gnu::always_inline]] inline Batch<T> gather(const T* values, const Index* indices) {
  return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
    return std::bit_cast<Batch<T>>(Builtin<T>{values[indices[Lane]]...});
  }(std::make_index_sequence<lanes<T>>{});
}

/// Tables for `look_up` hold at least this many entries.
inline constexpr std::size_t smallest_table = 32;

/// A gather that is faster from the smallest tables.
[[gnu::always_inline]] inline Batch<float> look_up(std::span<const float> table,
                                                   const std::int32_t* indices) {
#if defined(__AVX512F__)
  if (table.size() == smallest_table) {
    return _mm512_permutex2var_ps(load(table.data()), load(indices), load(&table[lanes<float>]));
  }
#endif
  return gather(table.data(), indices);
}

/// first, first + 1, ...
[[gnu::always_inline]] inline Batch<std::uint32_t> ascending(std::uint32_t first) {
  static constexpr std::array<std::uint32_t, 16> steps{0, 1, 2,  3,  4,  5,  6,  7,
                                                       8, 9, 10, 11, 12, 13, 14, 15};
  return load(steps.data()) + Batch<std::uint32_t>(first);
}

/// Bit i says whether byte i of the 64 at `text` is one of `wanted`.
template <class... Chars>
[[gnu::always_inline]] inline std::uint64_t find_bytes(const char* text, Chars... wanted) {
  using Bytes = Batch<std::uint8_t>;
  std::uint64_t found = 0;
  LODE_UNROLL
  for (std::size_t offset = 0; offset < 64; offset += register_bytes) {
    const Bytes bytes = load(reinterpret_cast<const std::uint8_t*>(text + offset));
    found |= to_bits(((bytes == Bytes(static_cast<std::uint8_t>(wanted))) | ...)) << offset;
  }
  return found;
}

}  // namespace lode::inline LODE_ISA::simd
