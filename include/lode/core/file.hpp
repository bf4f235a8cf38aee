// Opening files with a clear error, and writing them whole or not at all.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <system_error>

namespace lode::inline LODE_ISA {
namespace detail {

[[noreturn]] inline void fail_on_file(std::string_view action, const std::filesystem::path& path,
                                      int code = errno) {
  fail("cannot ", action, ' ', path.string(), ": ",
       std::generic_category().message(code == 0 ? EIO : code));
}

inline std::ifstream open_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) fail_on_file("read", path, EISDIR);
  std::ifstream in(path, std::ios::binary);
  if (!in) fail_on_file("read", path);
  return in;
}

template <class Read>
auto read_file(const std::filesystem::path& path, const Read& read) {
  std::ifstream in = open_file(path);
  return naming_source({path.string()}, [&] { return read(in); });
}

/// Returns fewer than `count` bytes only at the end of the input, whatever `in.exceptions()` is.
inline std::size_t read_some(std::istream& in, char* to, std::size_t count) {
  if (in.fail() && !in.eof()) fail("the input stream is not open, or has failed");
  try {
    return static_cast<std::size_t>(in.rdbuf()->sgetn(to, static_cast<std::streamsize>(count)));
  } catch (const std::ios::failure& failure) {
    fail("reading failed: ", failure.what());
  }
}

inline std::string read_rest(std::istream& in) {
  std::string bytes;
  std::size_t size = 0;
  while (size == bytes.size()) {
    bytes.resize(2 * size + 4096);
    size += read_some(in, &bytes[size], bytes.size() - size);
  }
  bytes.resize(size);
  return bytes;
}

/// Appends exactly `count` bytes. Memory grows with the bytes that arrive, not with the claim.
inline void read_exactly(std::istream& in, std::uint64_t count, std::string& bytes) {
  while (count > 0) {
    const std::size_t had = bytes.size();
    const std::size_t step = std::min<std::uint64_t>(count, std::max<std::size_t>(had, 1U << 16U));
    bytes.resize(had + step);
    const std::size_t got = read_some(in, bytes.data() + had, step);
    if (got < step) fail("the data is cut short: expected ", count - got, " more bytes");
    count -= step;
  }
}

template <class T>
void write_all(std::ostream& out, std::span<const T> values) {
  out.write(reinterpret_cast<const char*>(values.data()),
            static_cast<std::streamsize>(values.size_bytes()));
  if (!out) fail("writing failed: ", std::generic_category().message(errno == 0 ? EIO : errno));
}

inline void seek(std::istream& in, std::streamoff position) {
  in.clear();
  if (position < 0 || !in.seekg(position)) fail("the input cannot be read a second time");
}

}  // namespace detail

/// Calls `write(std::ostream&)` on a temporary file, which then replaces `path`. On any failure the
/// old file stays as it was. Devices and pipes are written directly.
template <std::invocable<std::ostream&> Write>
void write_file(const std::filesystem::path& path, const Write& write) {
  namespace fs = std::filesystem;
  const auto write_to = [&](const fs::path& place, fs::perms permissions) {
    std::ofstream out(place, std::ios::binary);
    if (!out) detail::fail_on_file("write", path);
    std::error_code ignored;
    if (permissions != fs::perms::unknown) fs::permissions(place, permissions, ignored);
    out.imbue(std::locale::classic());
    try {
      write(out);
    } catch (const Error&) {
      if (out) throw;
    }
    out.close();
    if (!out) detail::fail_on_file("write", path);
  };
  std::error_code code;
  const fs::file_status old = fs::status(path, code);
  if (fs::exists(old) && !fs::is_regular_file(old)) return write_to(path, fs::perms::unknown);

  const fs::path target = fs::exists(old) ? fs::canonical(path, code) : path;
  const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
  const auto thread_mark = reinterpret_cast<std::uintptr_t>(&code);
  const fs::path temporary = target.parent_path() / detail::concat(".lode-", now, '-', thread_mark);
  try {
    write_to(temporary, old.permissions());
    fs::rename(temporary, target, code);
    if (code) detail::fail_on_file("write", path, code.value());
  } catch (...) {
    fs::remove(temporary, code);
    throw;
  }
}

}  // namespace lode::inline LODE_ISA
