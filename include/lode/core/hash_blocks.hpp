// Hashes a stream a block at a time, in SIMD lanes where the keys and the hasher allow it.
// A sketch's bulk insert then touches its counters in a loop of its own.
#pragma once

#include <lode/core/bits.hpp>
#include <lode/core/config.hpp>
#include <lode/core/hash.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/simd.hpp>
#include <lode/core/simd_words.hpp>
#include <lode/core/stream.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace lode::inline LODE_ISA::detail {

inline constexpr std::size_t hash_block_size = 256;
inline constexpr std::size_t key_prefetch_bytes = 4096;

/// A hasher may offer `in_lanes`, which hashes a batch of integers, or the bits of doubles.
template <class Key, class H>
concept HashedInLanes =
    simd::wide_multiply_pays && !CustomKey<Key> && (IntegerKey<Key> || Real<Key>) &&
    requires(const H hasher, simd::Batch<std::uint64_t> keys) {
      { hasher.in_lanes(keys) } -> std::same_as<simd::Batch<std::uint64_t>>;
    };

template <class Key>
[[gnu::always_inline]] inline simd::Batch<std::uint64_t> load_canonical(const Key* keys) {
  using Words = simd::Batch<std::uint64_t>;
  if constexpr (std::integral<Key> && sizeof(Key) > 1) {
    return simd::load_as<std::uint64_t>(keys);
  } else if constexpr (Real<Key>) {
    using Signed = simd::Batch<std::int64_t>;
    const auto bits = std::bit_cast<Signed>(simd::load_as<double>(keys));
    const Signed magnitude = bits & Signed(std::numeric_limits<std::int64_t>::max());
    const Signed one_zero = simd::select(magnitude == Signed(0), magnitude, bits);
    return std::bit_cast<Words>(
        simd::select(magnitude > Signed(infinity_bits), Signed(quiet_nan_bits), one_zero));
  } else {
    std::array<std::uint64_t, Words::size> words{};
    for (std::size_t i = 0; i < words.size(); ++i) words[i] = canonical(keys[i]);
    return simd::load(words.data());
  }
}

/// A string hash branches on the length: up to 3, 8 or 16 bytes, or more.
template <StringKey Key>
[[gnu::always_inline]] inline unsigned length_class(const Key& key) {
  const std::size_t length = canonical(key).size();
  return unsigned{length > 3} + unsigned{length > 8} + unsigned{length > 16};
}

template <StringKey Key>
bool lengths_vary(std::span<const Key> keys) {
  constexpr std::size_t sample = 16;
  if (keys.size() < 4 * sample) return false;
  std::size_t changes = 0;
  for (std::size_t i = 0; i < sample; ++i) {
    changes += length_class(keys[i]) != length_class(keys[i + 1]) ? 1U : 0U;
  }
  return changes > 1;
}

/// Hashes one class of lengths after another, so that those branches are predicted.
template <StringKey Key, Hasher H>
void hash_by_length(std::span<const Key> keys, const H hasher, HashOf<H>* hashes) {
  std::array<std::uint8_t, hash_block_size> classes{};
  for (std::size_t i = 0; i < keys.size(); ++i) {
    simd::prefetch(&keys[i], key_prefetch_bytes);
    classes[i] = static_cast<std::uint8_t>(length_class(keys[i]) + 1);
  }
  for (char wanted = 1; wanted <= 4; ++wanted) {
    for (std::size_t first = 0; first < keys.size(); first += 64) {
      for_each_bit(simd::find_bytes(reinterpret_cast<char*>(&classes[first]), wanted),
                   [&](std::size_t i) __attribute__((always_inline)) {
                     hashes[first + i] = lode::hash(keys[first + i], hasher);
                   });
    }
  }
}

template <class Key, Hasher H>
[[gnu::always_inline]] inline void hash_each(std::span<const Key> keys, const H hasher,
                                             HashOf<H>* hashes) {
  constexpr std::size_t lanes = simd::lanes<std::uint64_t>;
  std::size_t i = 0;
  if constexpr (HashedInLanes<Key, H>) {
    for (; i + lanes <= keys.size(); i += lanes) {
      simd::prefetch(&keys[i], key_prefetch_bytes);
      hasher.in_lanes(load_canonical(&keys[i])).store_unaligned(hashes + i);
    }
  } else if constexpr (StringKey<Key> && !CString<Key> && !CustomKey<Key>) {
    if (lengths_vary(keys)) return hash_by_length(keys, hasher, hashes);
  }
  for (; i < keys.size(); ++i) {
    simd::prefetch(static_cast<const void*>(&keys[i]), key_prefetch_bytes);
    hashes[i] = lode::hash(keys[i], hasher);
  }
}

/// Calls `consume(std::span<HashOf<H>>)` on the hashes of `keys`, in order. It may overwrite them.
template <std::size_t Size = hash_block_size, KeyStream Keys, Hasher H, class Consume>
void for_each_hash_block(Keys&& keys, const H& hasher, Consume consume) {
  using Key = std::ranges::range_value_t<Keys>;
  alignas(cache_line) std::array<HashOf<H>, Size> hashes;
  if constexpr (std::ranges::contiguous_range<Keys> && std::ranges::sized_range<Keys>) {
    const std::span<const Key> all(std::ranges::data(keys), std::ranges::size(keys));
    for (std::size_t first = 0; first < all.size(); first += Size) {
      const std::size_t count = std::min(Size, all.size() - first);
      for (std::size_t done = 0; done < count; done += hash_block_size) {
        hash_each(all.subspan(first + done, std::min(hash_block_size, count - done)), hasher,
                  &hashes[done]);
      }
      consume(std::span(hashes.data(), count));
    }
  } else {
    // Other keys are hashed as they arrive, since the range may reuse their storage.
    constexpr bool gather = HashedInLanes<Key, H>;
    std::array<std::conditional_t<gather, Key, char>, Size> gathered;
    std::size_t count = 0;
    const auto flush = [&] {
      if constexpr (gather) {
        hash_each(std::span<const Key>(gathered.data(), count), hasher, hashes.data());
      }
      consume(std::span(hashes.data(), count));
      count = 0;
    };
    for (const Key& key : keys) {
      if constexpr (gather) {
        gathered[count] = key;
      } else {
        hashes[count] = lode::hash(key, hasher);
      }
      if (++count == Size) flush();
    }
    if (count > 0) flush();
  }
}

/// Moves the hashes that are at most `limit` to the front, and returns them.
inline std::span<std::uint64_t> keep_at_most(std::span<std::uint64_t> hashes, std::uint64_t limit) {
  using Words = simd::Batch<std::uint64_t>;
  std::uint64_t* kept = hashes.data();
  std::size_t i = 0;
  if constexpr (simd::wide_multiply_pays) {
    for (; i + Words::size <= hashes.size(); i += Words::size) {
      const Words batch = simd::load(&hashes[i]);
      kept = simd::compress(kept, batch, simd::at_most(batch, limit));
    }
  }
  for (; i < hashes.size(); ++i) {
    const std::uint64_t hash = hashes[i];
    *kept = hash;
    kept += hash <= limit ? 1 : 0;
  }
  return {hashes.data(), kept};
}

}  // namespace lode::inline LODE_ISA::detail
