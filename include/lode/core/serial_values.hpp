// Saves the values that users bring: labels, names, and the samples of their own kernels.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/serial.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace lode::inline LODE_ISA::detail {

/// An integer takes 8 bytes, whatever its type. A sequence is a count and its members.
template <class T>
void write_value(ByteWriter& out, const T& value) {
  if constexpr (std::integral<T>) {
    out.put(static_cast<std::uint64_t>(value));
  } else if constexpr (std::floating_point<T>) {
    out.put(static_cast<double>(value));
  } else if constexpr (std::same_as<T, std::string>) {
    out.put_counted<char>(value);
  } else if constexpr (Savable<T>) {
    out.put(T::saved_type().version);
    value.write(out);
  } else {
    out.put(static_cast<std::uint64_t>(value.size()));
    for (const typename T::value_type& member : value) write_value(out, member);
  }
}

template <class T>
T read_value(ByteReader& in) {
  if constexpr (std::integral<T>) {
    const auto bits = in.get<std::uint64_t>();
    if (static_cast<std::uint64_t>(static_cast<T>(bits)) != bits) {
      fail("the saved value ", static_cast<std::int64_t>(bits), " does not fit the type asked for");
    }
    return static_cast<T>(bits);
  } else if constexpr (std::floating_point<T>) {
    const auto value = in.get<double>();
    if (!is_finite(value)) fail("the saved data is damaged: it holds ", value);
    return static_cast<T>(value);
  } else if constexpr (std::same_as<T, std::string>) {
    return in.get_text();
  } else if constexpr (Savable<T>) {
    return T::read(in, in.get_within<std::uint16_t>("version", 1, T::saved_type().version));
  } else {
    const auto count = in.get_within<std::uint64_t>("count", 0, Integer(in.bytes_left() / 2));
    T members;
    members.resize(static_cast<decltype(members.size())>(count));
    for (auto&& member : members) member = read_value<typename T::value_type>(in);
    return members;
  }
}

/// Reads into each value in turn.
template <class... T>
void read_values(ByteReader& in, T&... values) {
  ((values = read_value<T>(in)), ...);
}

template <class... T>
void write_values(ByteWriter& out, const T&... values) {
  (write_value(out, values), ...);
}

inline void require_saved(bool consistent) {
  if (!consistent) fail("the saved data is damaged: its parts do not fit together");
}

}  // namespace lode::inline LODE_ISA::detail
