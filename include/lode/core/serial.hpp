// How a type turns itself into little-endian bytes and back. save.hpp wraps those bytes in a file.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/error.hpp>

#include <concepts>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace lode::inline LODE_ISA {

/// What a saved object is. Fields that do not apply to its kind are empty.
struct SavedType {
  std::string kind = {};
  std::uint16_t version = 1;
  std::string scalar = {};
  std::string label = {};
  std::string hasher = {};

  bool operator==(const SavedType&) const = default;
};

template <class T>
concept Number = std::is_arithmetic_v<T> && !std::same_as<T, bool>;

class ByteWriter {
 public:
  template <Number T>
  void put(T value) {
    put_all(std::span<const T>(&value, 1));
  }

  template <Number T>
  void put_all(std::span<const T> values) {
    bytes_.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  }

  template <Number T>
  void put_counted(std::span<const T> values) {
    put<std::uint64_t>(values.size());
    put_all(values);
  }

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

/// Reads what a ByteWriter wrote. A count is checked against the bytes left before it is allocated.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : bytes_(bytes) {}

  template <Number T>
  T get() {
    T value{};
    std::memcpy(&value, take(1, sizeof(T)).data(), sizeof(T));
    return value;
  }

  template <std::integral T>
  T get_within(std::string_view name, std::int64_t lowest, std::int64_t highest) {
    const T value = get<T>();
    detail::checked(detail::concat("saved ", name), Integer(value), lowest, highest);
    return value;
  }

  template <Number T, class Vector = std::vector<T>>
  Vector get_all(std::uint64_t count) {
    const std::string_view source = take(count, sizeof(T));
    Vector values;
    values.resize(count);
    source.copy(reinterpret_cast<char*>(values.data()), source.size());
    return values;
  }

  template <Number T>
  std::vector<T> get_counted() {
    return get_all<T>(get<std::uint64_t>());
  }

  std::string get_text() { return get_all<char, std::string>(get<std::uint64_t>()); }

  [[nodiscard]] std::size_t bytes_left() const { return bytes_.size(); }

 private:
  std::string_view take(std::uint64_t count, std::size_t width) {
    if (count > bytes_.size() / width) {
      detail::fail("the saved data is damaged: it lists ", count, " values where ",
                   bytes_.size() / width, " fit");
    }
    const std::string_view taken = bytes_.substr(0, count * width);
    bytes_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view bytes_;
};

/// `read` is told the version that wrote the bytes, which is at most that of `saved_type()`.
template <class T>
concept Savable = requires(const T object, ByteWriter out, ByteReader in, std::uint16_t version) {
  { T::saved_type() } -> std::same_as<SavedType>;
  object.write(out);
  { T::read(in, version) } -> std::same_as<T>;
};

namespace detail {

template <Real Scalar>
inline constexpr const char* scalar_name = sizeof(Scalar) == 4 ? "float32" : "float64";

}  // namespace detail
}  // namespace lode::inline LODE_ISA
