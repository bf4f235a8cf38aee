// A window that slides over a stream of text, in constant memory.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/file.hpp>
#include <lode/core/memory.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <istream>
#include <string_view>

namespace lode::inline LODE_ISA::detail {

inline constexpr std::size_t longest_line = std::size_t{64} << 20U;

constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// A line feed follows the text as a sentinel, and then 64 more readable bytes.
class TextWindow {
 public:
  explicit TextWindow(std::istream& in, std::size_t limit = longest_line)
      : in_(&in), limit_(limit) {
    read_more(1, 4096);  // A small text then takes little memory.
    if (!complete_) read_more(1, usual_read - end_);
    if (text().starts_with("\xEF\xBB\xBF")) consume(3);
    if (text().substr(0, text().find_first_of("\r\n")).contains('\0')) {
      fail("line 1 has zero bytes, as UTF-16 and binary files do; expected text saved as UTF-8");
    }
  }

  [[nodiscard]] std::string_view text() const { return {&bytes_[start_], end_ - start_}; }
  /// Whether the window holds the end of the stream.
  [[nodiscard]] bool complete() const { return complete_; }
  /// The bytes consumed so far.
  [[nodiscard]] std::size_t position() const { return passed_ + start_; }
  void consume(std::size_t count) { start_ += count; }

  /// The next line, whose number this is, without its end.
  std::string_view peek_line(std::size_t line) {
    const auto length = [&] {
      return static_cast<std::size_t>(std::ranges::find_if(text(), is_line_end) - text().begin());
    };
    while (!complete_ && length() + 1 >= text().size()) read_more(line);
    return text().substr(0, length());
  }

  void skip_line(std::size_t line) {
    consume(peek_line(line).size());
    consume(text().starts_with("\r\n") ? 2 : std::min<std::size_t>(text().size(), 1));
  }

  /// Keeps the text not yet consumed, which starts on `line`, and reads at least as much again.
  void read_more(std::size_t line, std::size_t least = usual_read) {
    constexpr std::size_t padding = 128;
    const std::size_t kept = end_ - start_;
    if (kept > limit_) {
      fail("line ", line, " is longer than the limit of ", limit_ >> 20U,
           " MiB, or opens a quote that does not close");
    }
    if (kept > 0) std::memmove(bytes_.data(), &bytes_[start_], kept);
    const std::size_t wanted = std::max(least, std::min(kept, limit_ + 1 - kept));
    bytes_.resize(kept + wanted + padding);
    const std::size_t got = read_some(*in_, &bytes_[kept], wanted);
    passed_ += start_;
    start_ = 0;
    end_ = kept + got;
    complete_ = got < wanted;
    std::fill_n(&bytes_[end_], padding, '\n');
  }

 private:
  static constexpr std::size_t usual_read = std::size_t{1} << 18U;

  std::istream* in_;
  std::size_t limit_;
  Buffer<char> bytes_;
  std::size_t passed_ = 0;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  bool complete_ = false;
};

}  // namespace lode::inline LODE_ISA::detail
