// save, load and peek: one checksummed format for every sketch and model (docs/saving.md).
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/file.hpp>
#include <lode/core/serial.hpp>
#include <lode/core/xxhash.hpp>

#include <cstdint>
#include <filesystem>
#include <istream>
#include <ostream>
#include <span>
#include <string>
#include <string_view>

namespace lode::inline LODE_ISA {
namespace detail {

inline constexpr std::string_view saved_magic = "LODE";
inline constexpr std::uint8_t envelope_version = 1;

inline std::uint64_t saved_checksum(std::string_view header, std::string_view payload) {
  return xxh3_out_of_line(payload, xxh3_out_of_line(header, 0));
}

inline ByteWriter write_saved_header(const SavedType& type, std::uint64_t payload_size) {
  ByteWriter out;
  const auto put_name = [&](std::string_view name) {
    out.put(
        static_cast<std::uint8_t>(checked("length of a type name", Integer(name.size()), 0, 255)));
    out.put_all(std::span(name));
  };
  out.put_all(std::span(saved_magic));
  out.put(envelope_version);
  put_name(type.kind);
  out.put(type.version);
  put_name(type.scalar);
  put_name(type.label);
  put_name(type.hasher);
  out.put(payload_size);
  return out;
}

template <Number T>
T read_number(std::istream& in) {
  std::string bytes;
  read_exactly(in, sizeof(T), bytes);
  return ByteReader(bytes).get<T>();
}

inline SavedType read_saved_type(std::istream& in) {
  const auto read_name = [&] {
    std::string name;
    read_exactly(in, read_number<std::uint8_t>(in), name);
    return name;
  };
  std::string magic(saved_magic.size(), '\0');
  read_some(in, magic.data(), magic.size());
  if (magic != saved_magic) fail("this was not saved by lode: it does not start with LODE");
  if (const int version = read_number<std::uint8_t>(in); version != envelope_version) {
    fail("the file format is version ", version, "; this release of lode reads version 1");
  }
  return {.kind = read_name(),
          .version = read_number<std::uint16_t>(in),
          .scalar = read_name(),
          .label = read_name(),
          .hasher = read_name()};
}

inline void require_loadable(const SavedType& saved, const SavedType& wanted) {
  const auto same = [](std::string_view field, std::string_view found, std::string_view expected) {
    if (found == expected) return;
    fail("the saved ", field, " is ", excerpt(found), "; expected ", excerpt(expected));
  };
  same("kind", saved.kind, wanted.kind);
  same("scalar type", saved.scalar, wanted.scalar);
  same("label type", saved.label, wanted.label);
  same("hasher", saved.hasher, wanted.hasher);
  if (saved.version == 0 || saved.version > wanted.version) {
    fail("the saved ", saved.kind, " is version ", saved.version,
         "; this release of lode reads up to version ", wanted.version);
  }
}

}  // namespace detail

template <Savable T>
void save(const T& object, std::ostream& out) {
  ByteWriter payload;
  object.write(payload);
  const ByteWriter header = detail::write_saved_header(T::saved_type(), payload.bytes().size());
  ByteWriter checksum;
  checksum.put(detail::saved_checksum(header.bytes(), payload.bytes()));
  for (const std::string_view part : {header.bytes(), payload.bytes(), checksum.bytes()}) {
    detail::write_all(out, std::span(part));
  }
}

/// Replaces the file whole, or leaves it as it was.
template <Savable T>
void save(const T& object, const std::filesystem::path& path) {
  write_file(path, [&](std::ostream& out) { lode::save(object, out); });
}

/// Reads one object, and leaves the stream at the next. A model with a kernel of the caller's own
/// takes that kernel again.
template <Savable T, class... Callable>
T load(std::istream& in, const Callable&... callable) {
  const SavedType type = detail::read_saved_type(in);
  const auto size = detail::read_number<std::uint64_t>(in);
  std::string payload;
  detail::read_exactly(in, size, payload);
  const ByteWriter header = detail::write_saved_header(type, size);
  if (detail::read_number<std::uint64_t>(in) != detail::saved_checksum(header.bytes(), payload)) {
    detail::fail("the saved data is damaged: its checksum does not match");
  }
  detail::require_loadable(type, T::saved_type());
  ByteReader reader(payload);
  T object = T::read(reader, type.version, callable...);
  if (reader.bytes_left() > 0) {
    detail::fail("the saved data is damaged: ", reader.bytes_left(), " bytes are left over");
  }
  return object;
}

template <Savable T, class... Callable>
T load(const std::filesystem::path& path, const Callable&... callable) {
  return detail::read_file(path, [&](std::istream& in) { return lode::load<T>(in, callable...); });
}

/// Says what is saved, from the header alone. A stream that can seek is left where it was.
inline SavedType peek(std::istream& in) {
  const std::istream::pos_type start = in.tellg();
  SavedType type = detail::read_saved_type(in);
  if (start >= 0) in.seekg(start);
  return type;
}

inline SavedType peek(const std::filesystem::path& path) {
  return detail::read_file(path, detail::read_saved_type);
}

}  // namespace lode::inline LODE_ISA
