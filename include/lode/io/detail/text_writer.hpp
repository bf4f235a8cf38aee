// Writes numbers and text in no locale, through a buffer. Doubles read back exactly.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/file.hpp>

#include <charconv>
#include <cstddef>
#include <ostream>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class TextWriter {
 public:
  explicit TextWriter(std::ostream& out) : out_(&out), bytes_(2 * block) {}

  template <class... Parts>
  void put(const Parts&... parts) {
    (put_one(parts), ...);
    if (size_ >= block) flush();
  }

  /// Must be called at the end.
  void flush() {
    write_all<char>(*out_, std::span(bytes_).first(size_));
    size_ = 0;
  }

 private:
  static constexpr std::size_t block = 1U << 15U;

  template <class Part>
  void put_one(const Part& part) {
    if constexpr (std::is_same_v<Part, char>) {
      bytes_[size_++] = part;
    } else if constexpr (std::is_arithmetic_v<Part>) {
      char* const first = &bytes_[size_];
      size_ += static_cast<std::size_t>(std::to_chars(first, first + 32, part).ptr - first);
    } else {
      const std::string_view text = part;
      if (bytes_.size() < size_ + text.size() + block / 2) {
        bytes_.resize(size_ + text.size() + block);
      }
      size_ += text.copy(&bytes_[size_], text.size());
    }
  }

  std::ostream* out_;
  std::vector<char> bytes_;
  std::size_t size_ = 0;
};

}  // namespace lode::inline LODE_ISA::detail
