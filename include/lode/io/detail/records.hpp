// Splits one record of a table into cells, with quotes as in RFC 4180.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/simd.hpp>
#include <lode/io/detail/text_window.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA::detail {

using Cells = std::span<const std::string_view>;

/// As a separator, a space stands for any run of spaces and tabs, and a line feed for none at all.
inline constexpr char blank_separator = ' ';
inline constexpr char no_separator = '\n';

class RecordSplitter {
 public:
  enum class Outcome : std::uint8_t { record, needs_more_text, unclosed_quote };

  explicit RecordSplitter(char separator) : separator_(separator), cells_(128) {}

  [[nodiscard]] Cells cells() const { return {cells_.data(), count_}; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] std::size_t lines() const { return lines_; }

  [[nodiscard]] bool was_quoted() const { return was_quoted_; }

  /// `text` is the rest of a TextWindow, and `complete` if the stream ends with it.
  [[gnu::always_inline]] Outcome split(std::string_view text, bool complete) {
    lines_ = 1;
    const char* end = split_unquoted(text.data());
    was_quoted_ = end == nullptr;
    if (was_quoted_) end = split_quoted(text);
    const char* const stop = text.data() + text.size();
    if (!complete && (end == nullptr || end + 1 >= stop)) return Outcome::needs_more_text;
    if (end == nullptr) return Outcome::unclosed_quote;
    end += end[0] == '\r' && end[1] == '\n' ? 2 : 1;
    bytes_ = static_cast<std::size_t>(std::min(end, stop) - text.data());
    return Outcome::record;
  }

 private:
  /// Returns the line's end, or null on meeting a quote.
  [[gnu::always_inline]] const char* split_unquoted(const char* start) {
    const char separator = separator_;
    const bool blanks = separator == blank_separator;
    std::size_t count = 0;
    for (const char* block = start;; block += 64) {
      if (cells_.size() < count + 65) cells_.resize(2 * cells_.size());
      std::string_view* const cells = cells_.data();
      const auto add_cell_before = [&](const char* end) __attribute__((always_inline)) {
        cells[count] = {start, static_cast<std::size_t>(end - start)};
        count += !blanks || end != start ? 1 : 0;
        start = end + 1;
      };
      const std::uint64_t stops = simd::find_bytes(block, '\n', '\r', '"');
      const std::uint64_t before_stop = ~stops & (stops - 1);
      std::uint64_t breaks =
          simd::find_bytes(block, separator, blanks ? '\t' : separator) & before_stop;
      for (; breaks != 0; breaks &= breaks - 1) add_cell_before(block + std::countr_zero(breaks));
      if (stops == 0) continue;
      const char* const end = block + std::countr_zero(stops);
      if (*end == '"') return nullptr;
      add_cell_before(end);
      count_ = count;
      return end;
    }
  }

  /// Returns the record's end, or null if a quote is still open at the end of the text.
  [[gnu::noinline]] const char* split_quoted(std::string_view text) {
    const bool blanks = separator_ == blank_separator;
    const char* const stop = text.data() + text.size();
    count_ = 0;
    escaped_.clear();
    for (const char* start = text.data();;) {
      if (cells_.size() == count_) cells_.resize(2 * count_);
      const char* opening = start;
      while (*opening == ' ' && !blanks) ++opening;
      const char* end = *opening == '"' ? add_quoted_cell(opening + 1, stop) : start;
      if (end == nullptr) return nullptr;
      if (end == start || end == opening) {
        end = find_any(start, separator_, blanks ? '\t' : separator_, '\n', '\r');
        if (!blanks || end != start) cells_[count_++] = {start, end};
      }
      if (is_line_end(*end)) {
        unescape();
        return end;
      }
      start = end + 1;
    }
  }

  /// Returns the cell's end. If other text follows the closing quote, the cell was never quoted:
  /// it adds nothing, and returns the opening quote.
  const char* add_quoted_cell(const char* first, const char* stop) {
    bool escaped = false;
    std::size_t line_ends = 0;
    const char* closing = first;
    for (;; ++closing) {
      closing = find_any(closing, '"', '\n', '\r');
      if (closing >= stop) return nullptr;
      if (*closing != '"') {
        line_ends += *closing == '\r' && closing[1] == '\n' ? 0 : 1;
      } else if (closing[1] == '"') {
        escaped = true;
        ++closing;
      } else {
        break;
      }
    }
    const char* end = closing + 1;
    while (*end == ' ' && separator_ != blank_separator) ++end;
    const bool closes_cell =
        *end == separator_ || is_line_end(*end) || (separator_ == blank_separator && *end == '\t');
    if (!closes_cell) return first - 1;
    if (escaped) escaped_.push_back(count_);
    cells_[count_++] = {first, closing};
    lines_ += line_ends;
    return end;
  }

  template <class... Chars>
  [[gnu::always_inline]] static const char* find_any(const char* from, Chars... wanted) {
    for (;; from += 64) {
      if (const std::uint64_t found = simd::find_bytes(from, wanted...)) {
        return from + std::countr_zero(found);
      }
    }
  }

  void unescape() {
    if (escaped_.empty()) return;
    std::size_t total = 0;
    for (const std::size_t index : escaped_) total += cells_[index].size();
    unescaped_.resize(total + sizeof(std::uint64_t));  // Numbers are read a word at a time.
    char* to = unescaped_.data();
    for (const std::size_t index : escaped_) {
      const std::string_view raw = cells_[index];
      char* const first = to;
      for (std::size_t i = 0; i < raw.size(); i += raw[i] == '"' ? 2U : 1U) *to++ = raw[i];
      cells_[index] = {first, to};
    }
  }

  char separator_;
  std::vector<std::string_view> cells_;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  std::size_t lines_ = 0;
  bool was_quoted_ = false;
  std::vector<std::size_t> escaped_;
  std::vector<char> unescaped_;
};

inline bool is_empty_record(Cells cells) {
  return std::ranges::all_of(cells, [](std::string_view cell) { return trimmed(cell).empty(); });
}

}  // namespace lode::inline LODE_ISA::detail
