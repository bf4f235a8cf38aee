// Reads the lines of a text a block at a time, finding their ends 64 bytes an instruction.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/simd.hpp>
#include <lode/io/detail/text_window.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <istream>
#include <span>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA {

struct LineOptions {
  bool keep_blank = false;                      ///< Otherwise blank lines are counted and left out.
  Integer longest_line = detail::longest_line;  ///< In bytes.
};

/// Lines end in LF, CRLF or CR, and keep every other byte.
class LineReader {
 public:
  /// `in` must outlive the reader.
  explicit LineReader(std::istream& in, const LineOptions& options = {})
      : window_(in, detail::checked("longest_line", options.longest_line, 1 << 20,
                                    std::int64_t{1} << 40)),
        keep_blank_(options.keep_blank),
        lines_(std::min(block_lines, window_.text().size()) + 64) {}

  /// The next lines, valid until the next call. Empty only at the end.
  std::span<const std::string_view> next() {
    while (true) {
      const std::size_t count = split();
      line_count_ += count;
      if (count > 0 || window_.complete()) return {lines_.data(), count};
      window_.read_more(line_count_ + blank_count_ + 1);
    }
  }

  /// The lines handed out so far.
  [[nodiscard]] std::size_t lines() const { return line_count_; }
  [[nodiscard]] std::size_t blank_lines() const { return blank_count_; }

 private:
  static constexpr std::size_t block_lines = 4096;

  std::size_t split() {
    const std::string_view text = window_.text();
    const char* const bytes = text.data();
    // The sentinel ends an unfinished last line. A CR at the window's edge may be half of a CRLF.
    std::size_t limit = text.size();
    if (window_.complete() && !text.empty() && !detail::is_line_end(text.back())) ++limit;
    if (!window_.complete() && text.ends_with('\r')) --limit;

    std::string_view* const lines = lines_.data();
    std::size_t count = 0;
    std::size_t start = 0;
    std::uint64_t after_return = 0;
    for (std::size_t base = 0; base < limit && count < block_lines; base += 64) {
      const std::uint64_t returns = simd::find_bytes(bytes + base, '\r');
      const std::uint64_t feeds = simd::find_bytes(bytes + base, '\n');
      std::uint64_t ends = returns | (feeds & ~(returns << 1U | after_return));
      after_return = returns >> 63U;
      if (limit - base < 64) ends &= (std::uint64_t{1} << (limit - base)) - 1;
      for (; ends != 0; ends &= ends - 1) {
        const std::size_t end = base + static_cast<std::size_t>(std::countr_zero(ends));
        const std::string_view line(bytes + start, end - start);
        if (static_cast<unsigned char>(bytes[start]) > ' ' || keep_blank_ ||
            !detail::trimmed(line).empty()) [[likely]] {
          lines[count++] = line;
        } else {
          ++blank_count_;
        }
        start = end + (std::string_view(bytes + end, 2) == "\r\n" ? 2 : 1);
      }
    }
    window_.consume(std::min(start, text.size()));
    return count;
  }

  detail::TextWindow window_;
  bool keep_blank_;
  std::vector<std::string_view> lines_;
  std::size_t line_count_ = 0;
  std::size_t blank_count_ = 0;
};

}  // namespace lode::inline LODE_ISA
