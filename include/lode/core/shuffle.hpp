// Moving values between SIMD lanes, written on the compiler's own shuffles.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/simd.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <utility>

namespace lode::inline LODE_ISA::simd {

/// Lane i is lane `Source(i)` of `a` followed by `b`.
template <auto Source, class T>
[[gnu::always_inline]] inline Batch<T> shuffled(Batch<T> a, Batch<T> b) {
  return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
    return to_batch<T>(__builtin_shufflevector(to_builtin(a), to_builtin(b), Source(Lane)...));
  }(std::make_index_sequence<lanes<T>>{});
}

/// Lanes `First`, `First` + 2, ... of `a` followed by `b`, within each `Span` of lanes.
template <std::size_t First, class T, std::size_t Span = lanes<T>>
[[gnu::always_inline]] inline Batch<T> every_other(Batch<T> a, Batch<T> b) {
  constexpr auto source = [](std::size_t lane) {
    const std::size_t place = First + lane % Span * 2;
    return place / Span * lanes<T> + lane / Span * Span + place % Span;
  };
  if constexpr (register_bytes == 32 && sizeof(T) == 4 && Span == lanes<T>) {
    // Left to itself, GCC would cross the halves of a register twice, and by a slower instruction.
    const auto pairs = std::bit_cast<Batch<double>>(every_other<First, T, Span / 2>(a, b));
    return std::bit_cast<Batch<T>>(
        shuffled<[](std::size_t lane) { return lane % 2 * 2 + lane / 2; }>(pairs, pairs));
  } else {
    return shuffled<source>(a, b);
  }
}

/// The first or second half of a[0], b[0], a[1], b[1], ...
template <std::size_t Half, class T>
[[gnu::always_inline]] inline Batch<T> interleaved(Batch<T> a, Batch<T> b) {
  return shuffled<[](std::size_t lane) {
    return lane % 2 * lanes<T> + (Half * lanes<T> + lane) / 2;
  }>(a, b);
}

/// `transpose`, as if each `Span` of lanes were a batch of its own.
template <std::size_t Columns, std::size_t Span, class T>
[[gnu::always_inline]] inline void transpose_spans(Batch<T>* batches) {
  constexpr std::size_t half = Columns / 2;
  constexpr int rounds = std::countr_zero(Columns);
  LODE_UNROLL
  for (int round = 0; round < rounds; ++round) {
    std::array<Batch<T>, Columns> next;
    LODE_UNROLL
    for (std::size_t i = 0; i < half; ++i) {
      next[i] = every_other<0, T, Span>(batches[2 * i], batches[2 * i + 1]);
      next[i + half] = every_other<1, T, Span>(batches[2 * i], batches[2 * i + 1]);
    }
    LODE_UNROLL
    for (std::size_t i = 0; i < Columns; ++i) batches[i] = next[i];
  }
}

/// Turns lanes<T> rows of `Columns` values, laid end to end, into one batch a column. AVX moves
/// values between the halves of a register slowly, so it does that once, at the end.
template <class T, std::size_t Columns>
[[gnu::always_inline]] inline void transpose(std::array<Batch<T>, Columns>& batches) {
  constexpr std::size_t half = lanes<T> / 2;
  if constexpr (register_bytes != 32 || Columns == 1 || Columns > lanes<T>) {
    transpose_spans<Columns, lanes<T>>(batches.data());
  } else if constexpr (Columns == lanes<T>) {
    transpose_spans<half, half>(batches.data());
    transpose_spans<half, half>(batches.data() + half);
    LODE_UNROLL
    for (std::size_t i = 0; i < half; ++i) {
      const Batch<T> a = batches[i];
      const Batch<T> b = batches[i + half];
      batches[i] = shuffled<[](std::size_t lane) { return lane + lane / half * half; }>(a, b);
      batches[i + half] =
          shuffled<[](std::size_t lane) { return half + lane + lane / half * half; }>(a, b);
    }
  } else {
    constexpr std::size_t run = half / Columns;
    constexpr auto source = [](std::size_t lane) {
      return lane / run % 2 * half + lane / (2 * run) * run + lane % run;
    };
    transpose_spans<Columns, half>(batches.data());
    LODE_UNROLL
    for (Batch<T>& batch : batches) batch = shuffled<source>(batch, batch);
  }
}

/// The sum of batch i in lane i, for as many batches as there are lanes.
template <class T, std::size_t Count = lanes<T>>
[[gnu::always_inline]] inline Batch<T> sum_each(const Batch<T>* batches) {
  if constexpr (Count == 1) {
    return batches[0];
  } else {
    const Batch<T> low = sum_each<T, Count / 2>(batches);
    const Batch<T> high = sum_each<T, Count / 2>(batches + Count / 2);
    return every_other<0>(low, high) + every_other<1>(low, high);
  }
}

/// Lane i ^ `Partner` in lane i.
template <std::size_t Partner, class T>
[[gnu::always_inline]] inline Batch<T> swap_lanes(Batch<T> batch) {
  return shuffled<[](std::size_t lane) { return lane ^ Partner; }>(batch, batch);
}

/// All the lanes joined by a commutative operation on batches, in every lane.
template <class T, std::size_t Partner = lanes<T> / 2, class Operation>
[[gnu::always_inline]] inline Batch<T> spread(Batch<T> batch, Operation operation) {
  if constexpr (Partner == 0) {
    return batch;
  } else {
    return spread<T, Partner / 2>(operation(batch, swap_lanes<Partner>(batch)), operation);
  }
}

template <class T, class Operation>
[[gnu::always_inline]] inline T fold(Batch<T> batch, Operation operation) {
  return to_builtin(spread(batch, operation))[0];
}

template <class T>
[[gnu::always_inline]] inline Batch<T> spread_maximum(Batch<T> batch) {
  return spread(batch, Maximum());
}

template <class T>
[[gnu::always_inline]] inline Batch<T> spread_minimum(Batch<T> batch) {
  return spread(batch, Minimum());
}

/// Stores the low bits of each lane, by one shuffle.
template <std::unsigned_integral To>
[[gnu::always_inline]] inline void store_low_bits(To* to, Batch<std::uint64_t> batch) {
  const auto low = [parts = std::bit_cast<Builtin<To>>(batch)]<std::size_t... Lane>(
                       std::index_sequence<Lane...>) {
    return __builtin_shufflevector(parts, parts, (Lane * 8 / sizeof(To) % lanes<To>)...);
  }(std::make_index_sequence<lanes<To>>{});
  std::memcpy(to, &low, lanes<std::uint64_t> * sizeof(To));
}

/// Compares lane i with lane i ^ `Partner`, and leaves the smaller of each pair in the lower lane.
template <std::size_t Partner, class T>
[[gnu::always_inline]] inline Batch<T> order_lanes(Batch<T> batch) {
  const Batch<T> partners = swap_lanes<Partner>(batch);
  constexpr auto source = [](std::size_t lane) {
    return lane < (lane ^ Partner) ? lane : lane + lanes<T>;
  };
  return shuffled<source>(xsimd::min(batch, partners), xsimd::max(batch, partners));
}

/// `Size` values in pieces of `Piece`, from `source(first)`, `source(first + 1)` and so on.
template <class T, std::size_t Piece, std::size_t Size = lanes<T>, class Source>
[[gnu::always_inline]] inline Builtin<T, Size> load_pieces(Source source, std::size_t first) {
  if constexpr (Size == Piece) {
    Builtin<T, Size> piece;
    std::memcpy(&piece, source(first), sizeof piece);
    return piece;
  } else {
    const auto low = load_pieces<T, Piece, Size / 2>(source, first);
    const auto high = load_pieces<T, Piece, Size / 2>(source, first + Size / 2 / Piece);
    return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
      return __builtin_shufflevector(low, high, Lane...);
    }(std::make_index_sequence<Size>{});
  }
}

/// Transposes a square of a batch each way, between rows that lie these strides apart.
template <class T>
[[gnu::always_inline]] inline void transpose_square(const T* from, std::size_t from_stride, T* to,
                                                    std::size_t to_stride) {
  std::array<Batch<T>, lanes<T>> square;
  LODE_UNROLL
  for (std::size_t i = 0; i < lanes<T>; ++i) square[i] = load(from + i * from_stride);
  transpose<T>(square);
  LODE_UNROLL
  for (std::size_t i = 0; i < lanes<T>; ++i) square[i].store_unaligned(to + i * to_stride);
}

}  // namespace lode::inline LODE_ISA::simd
