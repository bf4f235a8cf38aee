// The header of a NumPy .npy file, format versions 1.0 to 3.0, and its element types.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/file.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/save.hpp>
#include <lode/io/detail/text_window.hpp>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <istream>
#include <string>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  std::string type = {};  ///< Without its byte order: "f8", "i4", "b1".
  bool big_endian = false;
  bool column_major = false;
  std::vector<std::uint64_t> shape = {};
};

/// The text that follows `key` and its colon in the header's Python dictionary.
inline std::string_view npy_field(std::string_view dictionary, std::string_view key) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == std::string_view::npos) fail("the .npy header has no '", key, "'");
  return trimmed(dictionary.substr(colon + 1));
}

inline NpyHeader read_npy_header(std::istream& in) {
  std::string text(npy_magic.size(), '\0');
  read_some(in, text.data(), text.size());
  if (text != npy_magic) fail("this is not a NumPy .npy file");
  const std::size_t major =
      checked("the .npy version", read_number<std::uint16_t>(in) & 0xFFU, 1, 3);
  const std::uint32_t length =
      major == 1 ? read_number<std::uint16_t>(in) : read_number<std::uint32_t>(in);
  text.clear();
  read_exactly(in, checked("the length of the .npy header", length, 1, 1 << 20), text);

  NpyHeader header;
  const std::string_view type = npy_field(text, "descr");
  const std::size_t closing = type.find_first_of("'\"", 1);
  if (type.starts_with('[') || closing < 3 || closing == std::string_view::npos) {
    fail("the .npy elements are ", excerpt(type), "; expected plain numbers");
  }
  header.type = type.substr(2, closing - 2);
  header.big_endian = type[1] == '>';
  header.column_major = npy_field(text, "fortran_order").starts_with("True");
  const std::string_view shape = npy_field(text, "shape");
  for (std::string_view rest = shape; !rest.starts_with(')');) {
    rest.remove_prefix(std::min(rest.find_first_not_of("(, L"), rest.size()));
    if (rest.starts_with(')')) break;
    const auto [end, code] =
        std::from_chars(rest.data(), rest.data() + rest.size(), header.shape.emplace_back());
    if (code != std::errc{}) fail("the .npy shape is ", excerpt(shape), "; expected sizes");
    rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
  }
  return header;
}

template <Number T>
std::string npy_type() {
  const char integer = std::is_signed_v<T> ? 'i' : 'u';
  return concat(std::is_floating_point_v<T> ? 'f' : integer, sizeof(T));
}

/// Calls `visit` with a value of the C++ type that matches the file's elements.
template <class Visit>
void visit_npy_type(const NpyHeader& header, Visit visit) {
  if (header.type == "f2") return visit(_Float16{});
  const std::string type = header.type == "b1" ? "u1" : header.type;
  const auto try_each = [&]<class... T>(T... zero) {
    return ((type == npy_type<T>() && (visit(zero), true)) || ...);
  };
  if (!try_each(float{}, double{}, std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{},
                std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{})) {
    fail("the .npy elements are ", excerpt(header.type),
         "; expected real numbers, integers or booleans");
  }
}

template <Real Scalar>
void read_npy_values(std::istream& in, const NpyHeader& header, std::span<Scalar> values) {
  visit_npy_type(header, [&]<class Stored>(Stored) {
    const auto read_into = [&](void* to, std::size_t count) {
      const std::size_t bytes = count * sizeof(Stored);
      if (read_some(in, static_cast<char*>(to), bytes) < bytes) {
        fail("the .npy file is cut short: it has fewer values than its shape says");
      }
    };
    if (std::same_as<Stored, Scalar> && !header.big_endian) {
      return read_into(values.data(), values.size());
    }
    Buffer<std::array<char, sizeof(Stored)>> chunk(std::min<std::size_t>(values.size(), 8192));
    for (std::size_t first = 0; first < values.size(); first += chunk.size()) {
      chunk.resize(std::min(chunk.size(), values.size() - first));
      read_into(chunk.data(), chunk.size());
      if (header.big_endian) std::ranges::for_each(chunk, std::ranges::reverse);
      std::ranges::transform(chunk, &values[first], [](auto bytes) {
        return narrowed<Scalar>(std::bit_cast<Stored>(bytes));
      });
    }
  });
}

}  // namespace lode::inline LODE_ISA::detail
