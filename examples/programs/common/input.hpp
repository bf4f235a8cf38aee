// A file or standard input, gzipped or not, as a std::istream that shows its progress.
#pragma once

#include <lode/core/file.hpp>

#include <istream>
#include <memory>
#include <string>
#include <string_view>

namespace programs {

class GzipBuffer;

class Input {
 public:
  /// "-" is standard input.
  explicit Input(const std::string& path);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input();

  [[nodiscard]] const std::string& name() const { return name_; }
  std::istream& stream() { return stream_; }
  static constexpr std::size_t most_ahead = std::size_t{1} << 18U;
  /// Looks at the first bytes, up to `most_ahead`, without consuming them.
  std::string_view first_bytes(std::size_t most = 64);
  bool starts_with(std::string_view magic) { return first_bytes().starts_with(magic); }

  bool at_end();

  /// Runs `work`, and names this file in any error.
  template <class Work>
  auto naming(const Work& work) const {
    return lode::detail::naming_source({name_}, work);
  }

 private:
  std::string name_;
  std::unique_ptr<GzipBuffer> buffer_;
  std::istream stream_;
};

/// Opens `path` for `read(Input&)`, and names the file in any error.
template <class Read>
auto read_input(const std::string& path, const Read& read) {
  Input input(path);
  return input.naming([&] { return read(input); });
}

}  // namespace programs
