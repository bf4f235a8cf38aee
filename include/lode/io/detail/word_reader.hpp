// Reads formats made of lines of blank-separated words, and names the line in every error.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/io/detail/numbers.hpp>
#include <lode/io/lines.hpp>

#include <cstddef>
#include <cstdint>
#include <istream>
#include <span>
#include <string_view>

namespace lode::inline LODE_ISA::detail {

/// Up to 16 digits and nothing else. Eight bytes must be readable at the text.
[[gnu::always_inline]] inline bool parse_digits(std::string_view text, std::uint64_t& value) {
  if (text.empty() || text.size() > 16) return false;
  const std::size_t head = (text.size() - 1) % 8 + 1;
  const DigitWord first(text.data(), head, '.');
  value = first.value;
  if (head == text.size()) return first.valid && first.marks == 0;
  const DigitWord rest(text.data() + head, 8, '.');
  value = value * 100'000'000 + rest.value;
  return first.valid && rest.valid && first.marks + rest.marks == 0;
}

class WordReader {
 public:
  explicit WordReader(std::istream& in)
      : reader_(in, {.keep_blank = true, .longest_line = std::int64_t{1} << 30}) {}

  bool next_line() {
    if (block_.empty()) block_ = reader_.next();
    if (block_.empty()) return false;
    rest_ = trimmed(block_.front());
    block_ = block_.subspan(1);
    ++line_;
    return true;
  }

  /// Moves to the next line that holds anything but a comment.
  bool next_content(char comment) {
    while (next_line()) {
      if (!rest_.empty() && rest_[0] != comment) return true;
    }
    return false;
  }

  [[nodiscard]] std::size_t line() const { return line_; }
  /// What has not been read of the line.
  [[nodiscard]] std::string_view rest() const { return rest_; }

  [[gnu::always_inline]] std::string_view word() {
    std::size_t length = 0;
    std::uint64_t ends = 0;
    for (; (ends = simd::find_bytes(rest_.data() + length, ' ', '\t', '\r', '\n')) == 0;
         length += 64) {
    }
    length = std::min(length + static_cast<std::size_t>(std::countr_zero(ends)), rest_.size());
    const std::string_view found = rest_.substr(0, length);
    rest_.remove_prefix(length);
    while (!rest_.empty() && is_blank(rest_[0])) rest_.remove_prefix(1);
    return found;
  }

  [[gnu::always_inline]] std::int64_t integer(std::string_view what, std::int64_t lowest,
                                              std::int64_t highest) {
    const std::string_view text = word();
    const bool negative = text.starts_with('-');
    std::uint64_t digits = 0;
    const bool valid = parse_digits(text.substr(negative || text.starts_with('+') ? 1 : 0), digits);
    const std::int64_t value = static_cast<std::int64_t>(digits) * (negative ? -1 : 1);
    if (!valid || value < lowest || value > highest) {
      refuse(what, " is ", shown(text), "; expected an integer from ", lowest, " to ", highest);
    }
    return value;
  }

  double real(std::string_view what) { return real(what, word()); }

  /// `text` is part of the line.
  [[nodiscard]] double real(std::string_view what, std::string_view text) const {
    double value = 0;
    if (parse_short(text, '.', value)) return value;
    const auto unusual = parse_standard(text.substr(text.starts_with('+') ? 1 : 0));
    if (!unusual) refuse(what, " is ", shown(text), "; expected a finite number");
    return *unusual;
  }

  template <Real Scalar>
  [[nodiscard]] Scalar narrowed(double value) const {
    if (overflows<Scalar>(value)) refuse(value, beyond_float);
    return static_cast<Scalar>(value);
  }

  void require_end() const {
    if (!rest_.empty()) refuse(excerpt(rest_), " is left over; expected the end of the line");
  }

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    fail("line ", line_, ": ", parts...);
  }

 private:
  static std::string shown(std::string_view text) {
    return text.empty() ? "missing" : excerpt(text);
  }

  LineReader reader_;
  std::span<const std::string_view> block_;
  std::string_view rest_;
  std::size_t line_ = 0;
};

}  // namespace lode::inline LODE_ISA::detail
