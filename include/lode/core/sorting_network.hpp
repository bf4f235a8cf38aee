// Sorts a fixed block of numbers with Batcher's bitonic network, in SIMD lanes and without
// branches.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/shuffle.hpp>
#include <lode/core/simd.hpp>

#include <bit>
#include <cstddef>
#include <span>

namespace lode::inline LODE_ISA::detail {

/// Finishes a merge within each batch: lanes `Distance` apart, then half as far, and so on.
template <std::size_t Distance, class T>
[[gnu::always_inline]] inline simd::Batch<T> settle_lanes(simd::Batch<T> batch) {
  if constexpr (Distance == 0) {
    return batch;
  } else {
    return settle_lanes<Distance / 2>(simd::order_lanes<Distance>(batch));
  }
}

/// Sorts every run of `Run` lanes.
template <std::size_t Run, class T>
[[gnu::always_inline]] inline simd::Batch<T> sort_lanes(simd::Batch<T> batch) {
  if constexpr (Run == 1) {
    return batch;
  } else {
    return settle_lanes<Run / 4>(simd::order_lanes<Run - 1>(sort_lanes<Run / 2>(batch)));
  }
}

/// The size is a power of two, and at least a batch. There must be no NaN.
template <class T>
void sort_block(std::span<T> block) {
  constexpr std::size_t lanes = simd::lanes<T>;
  T* const values = block.data();
  const std::size_t size = block.size();
  const auto reversed = [](simd::Batch<T> batch) { return simd::swap_lanes<lanes - 1>(batch); };
  for (std::size_t i = 0; i < size; i += lanes) {
    sort_lanes<lanes>(simd::load(values + i)).store_unaligned(values + i);
  }
  for (std::size_t run = 2 * lanes; run <= size; run *= 2) {
    for (std::size_t distance = run / 2; distance >= lanes; distance /= 2) {
      // The first step of a merge compares each half with the mirror image of the other.
      const bool mirror = distance == run / 2;
      for (std::size_t pair = 0; pair < size / 2; pair += lanes) {
        const std::size_t low = pair + (pair & -distance);
        const std::size_t high = low ^ (mirror ? run - lanes : distance);
        const simd::Batch<T> a = simd::load(values + low);
        const simd::Batch<T> b =
            mirror ? reversed(simd::load(values + high)) : simd::load(values + high);
        simd::Batch<T> smaller = xsimd::min(a, b);
        simd::Batch<T> larger = mirror ? reversed(xsimd::max(a, b)) : xsimd::max(a, b);
        if (distance == lanes) {
          smaller = settle_lanes<lanes / 2>(smaller);
          larger = settle_lanes<lanes / 2>(larger);
        }
        smaller.store_unaligned(values + low);
        larger.store_unaligned(values + high);
      }
    }
  }
}

}  // namespace lode::inline LODE_ISA::detail
