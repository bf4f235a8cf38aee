// Users' text made safe for a terminal or SVG, and numbers made easy to read.
#pragma once

#include <cstddef>
#include <format>
#include <ranges>
#include <string>
#include <string_view>

namespace programs {

std::string formatted_from(std::string_view pattern, std::format_args values);

/// `std::format`, whose large implementation is then compiled once for all the programs.
template <class... Values>
std::string formatted(std::format_string<const Values&...> pattern, const Values&... values) {
  return formatted_from(pattern.get(), std::make_format_args(values...));
}

/// Valid UTF-8 with no control characters.
std::string printable(std::string_view text);

/// At most about `bytes` of UTF-8, with dots for what is cut.
std::string shortened(std::string_view text, std::size_t bytes);

/// Labels that differ only in letter case are one category, unless they are single letters.
std::string category_of(std::string label);

std::string xml_text(std::string_view text);

/// The characters of valid UTF-8.
std::size_t display_width(std::string_view text);

/// The fewest digits that read back the same, with an exponent only outside 0.0001 to 1e16.
std::string plain_number(double number);

/// 1234567.8 becomes "1,234,568".
std::string with_commas(double number);

template <std::ranges::input_range Items>
std::string joined(const Items& items, std::string_view separator,
                   std::format_string<const std::ranges::range_value_t<Items>&> each = "{}") {
  std::string text;
  for (const auto& [place, item] : std::views::enumerate(items)) {
    text.append(place == 0 ? "" : separator).append(formatted(each, item));
  }
  return text;
}

}  // namespace programs
