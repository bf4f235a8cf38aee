// What streams and their summaries offer.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/hash.hpp>
#include <lode/core/serial.hpp>

#include <concepts>
#include <iterator>
#include <span>
#include <type_traits>

namespace lode::inline LODE_ISA {

/// Any input range of keys. One string is a key, and not a stream of characters.
template <class R>
concept KeyStream = std::ranges::input_range<R> && Hashable<std::ranges::range_value_t<R>> &&
                    !detail::StringKey<std::remove_cvref_t<R>>;

/// Any input range of pairs: an index, which is any key, and a signed change to its value.
template <class R>
concept TurnstileStream =
    std::ranges::input_range<R> && requires(const std::ranges::range_value_t<R>& update) {
      { std::get<0>(update) } -> Hashable;
      { std::get<1>(update) } -> std::convertible_to<double>;
    };

/// A summary that can absorb the summary of other data.
template <class T>
concept Mergeable =
    std::copyable<T> && requires(T summary, const T& other) { summary.merge(other); };

/// A small, mergeable, savable summary of a stream of `Item`s.
template <class T, class Item>
concept Sketch = Mergeable<T> && Savable<T> && requires(T sketch, std::span<const Item> items) {
  sketch.insert(items[0]);
  sketch.insert_all(items);
};

}  // namespace lode::inline LODE_ISA
