// Numbers as people write them in tables, read in no locale and correctly rounded to double.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/io/detail/decimal_scaling.hpp>
#include <lode/io/detail/text_window.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace lode::inline LODE_ISA::detail {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char to_lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

constexpr bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, to_lower, to_lower);
}

inline bool is_one_of(std::string_view cell, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return equal_ignoring_case(trimmed(cell), word); });
}

inline bool is_missing(std::string_view cell) {
  if (!cell.empty() && is_digit(cell.back())) return false;
  return is_one_of(cell, {"", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "?", "-", "\\n"});
}

inline std::optional<double> parse_standard(std::string_view text) {
  double value = 0;
  const auto [end, code] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size()) return std::nullopt;
  if (code == std::errc::result_out_of_range && text.find('-', 1) != std::string_view::npos) {
    return 0.0;
  }
  if (code != std::errc{} || !is_finite(value)) return std::nullopt;
  return value;
}

/// One to eight characters of a number, read at once in a 64-bit word.
struct DigitWord {
  /// Eight bytes must be readable at `text`.
  [[gnu::always_inline]] DigitWord(const char* text, std::size_t length, char decimal_mark,
                                   bool mark_is_rare = false) {
    constexpr std::uint64_t each_byte = 0x0101'0101'0101'0101;
    std::uint64_t word = 0;
    std::memcpy(&word, text, sizeof word);
    word = (word ^ '0' * each_byte) << (64 - 8 * length);
    const std::uint64_t mark = ((word + (128 - 10) * each_byte) | word) >> 7U & each_byte;
    if (!mark_is_rare || mark != 0) {
      valid = (mark & (mark - 1)) == 0 &&
              (word & mark * 255) == mark * static_cast<std::uint8_t>(decimal_mark ^ '0');
      marks = mark != 0 ? 1 : 0;
      places = static_cast<unsigned>(std::countl_zero(mark)) / 8 % 8;
      const std::uint64_t before_mark = mark - marks;
      word = (word & before_mark) << 8U | (word & ~(before_mark | mark * 255));
    }
    // Each product joins neighbours: digits to pairs, pairs to fours, and fours to the whole.
    word = word * (10 * 0x100 + 1) >> 8U & 0x00FF'00FF'00FF'00FF;
    word = word * (100 * 0x1'0000 + 1) >> 16U & 0x0000'FFFF'0000'FFFF;
    value = word * (10'000 * 0x1'0000'0000 + 1) >> 32U;
  }

  /// Takes one to eight more characters.
  [[gnu::always_inline]] void append(const char* text, std::size_t length, char decimal_mark) {
    static constexpr std::array<std::uint32_t, 9> tens{
        1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
    const DigitWord next(text, length, decimal_mark, /*mark_is_rare=*/true);
    valid &= next.valid;
    value = value * tens[length - next.marks] + next.value;
    places += static_cast<unsigned>(length) * marks + next.places;
    marks += next.marks;
  }

  bool valid = true;
  unsigned marks = 0;
  unsigned places = 0;  ///< The digits after the decimal mark.
  std::uint64_t value;
};

/// Takes an exponent such as e-05 off the end of the text, as printf writes it.
[[gnu::always_inline]] inline int remove_exponent(std::string_view& text) {
  if (text.size() < 5 || (text[text.size() - 4] | 32) != 'e') [[likely]] {
    return 0;
  }
  const std::string_view end = text.substr(text.size() - 3);
  if ((end[0] != '-' && end[0] != '+') || !is_digit(end[1]) || !is_digit(end[2])) return 0;
  text.remove_suffix(4);
  return (end[0] == '-' ? -1 : 1) * (10 * (end[1] - '0') + end[2] - '0');
}

/// An optional minus, up to 19 digits with a decimal mark, and perhaps an exponent. Eight bytes
/// must be readable after it.
[[gnu::always_inline]] inline bool parse_short(std::string_view text, char decimal_mark,
                                               double& value) {
  if (text.empty()) return false;
  const std::size_t negative = text[0] == '-' ? 1 : 0;
  text.remove_prefix(negative);
  const int exponent = remove_exponent(text);
  if (text.empty() || text.size() > 20) return false;
  DigitWord all(text.data(), std::min<std::size_t>(text.size(), 8), decimal_mark);
  if (text.size() > 8) {
    all.append(text.data() + 8, std::min<std::size_t>(text.size() - 8, 8), decimal_mark);
    if (text.size() > 16) all.append(text.data() + 16, text.size() - 16, decimal_mark);
  }
  const std::size_t digits = text.size() - all.marks;
  return all.valid && all.marks <= 1 && digits > 0 && digits <= 19 &&
         scale_by_ten(negative, all.value, exponent - static_cast<int>(all.places), value);
}

inline bool remove_prefix(std::string_view& text,
                          std::initializer_list<std::string_view> prefixes) {
  const auto* const found =
      std::ranges::find_if(prefixes, [&](std::string_view p) { return text.starts_with(p); });
  if (found != prefixes.end()) text.remove_prefix(found->size());
  return found != prefixes.end();
}

/// Also takes blanks around it, a plus or typographic minus sign, and digits grouped in threes.
inline std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  constexpr std::string_view narrow_space = "\xE2\x80\xAF";
  text = trimmed(text);
  remove_prefix(text, {no_break_space});
  if (text.ends_with(no_break_space)) text.remove_suffix(no_break_space.size());
  if (decimal_mark == '.') {
    if (const auto value = parse_standard(text)) return value;
  }
  std::string plain = remove_prefix(text, {"-", "\xE2\x88\x92"}) ? "-" : "";
  if (plain.empty()) remove_prefix(text, {"+"});
  const auto leading_digits = [&] {
    return static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
  };
  const bool may_group = leading_digits() >= 1 && leading_digits() <= 3 && text[0] != '0';
  const std::string_view other_mark = decimal_mark == '.' ? "," : ".";
  for (std::size_t group = leading_digits();; group = 3) {
    plain += text.substr(0, group);
    text.remove_prefix(group);
    if (!may_group || !remove_prefix(text, {other_mark, " ", "'", no_break_space, narrow_space})) {
      break;
    }
    if (leading_digits() != 3) return std::nullopt;
  }
  if (text.starts_with('-') || text.contains(other_mark)) return std::nullopt;
  for (const char c : text) plain += c == decimal_mark ? '.' : c;
  return parse_standard(plain);
}

/// A cell under both decimal marks: "1,5" has one reading, "12" two equal ones, "1,234" two
/// unequal.
struct Readings {
  explicit Readings(std::string_view cell)
      : with_point(parse_number(cell, '.')), with_comma(parse_number(cell, ',')) {}

  [[nodiscard]] bool is_number() const { return with_point || with_comma; }
  [[nodiscard]] bool ambiguous() const {
    return with_point && with_comma && *with_point != *with_comma;
  }
  /// The mark that this cell proves, or 0.
  [[nodiscard]] char proven_mark() const {
    if (with_point.has_value() == with_comma.has_value()) return 0;
    return with_point ? '.' : ',';
  }

  std::optional<double> with_point;
  std::optional<double> with_comma;
};

/// True also of "(4)", "4-", "$5", "5%" and "inf", which stop a read rather than make a column
/// text.
inline bool looks_numeric(std::string_view cell) {
  if (!cell.empty() && is_digit(cell.back()) && parse_standard(cell)) return true;
  if (is_one_of(cell, {"inf", "-inf", "+inf", "infinity", "-infinity"})) return true;
  cell = trimmed(cell);
  remove_prefix(cell, {"(", "$", "-$", "\xE2\x82\xAC", "\xC2\xA3"});
  if (cell.ends_with(')') || cell.ends_with('%') || cell.ends_with('-')) cell.remove_suffix(1);
  return Readings(cell).is_number();
}

}  // namespace lode::inline LODE_ISA::detail
