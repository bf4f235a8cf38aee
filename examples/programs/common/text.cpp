#include "common/text.hpp"

#include <lode/io/detail/numbers.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace programs {

std::string formatted_from(std::string_view pattern, std::format_args values) {
  return std::vformat(pattern, values);
}

std::string printable(std::string_view text) {
  using nlohmann::json;
  auto valid = json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace))
                   .get<std::string>();
  std::ranges::replace_if(valid, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return valid;
}

std::string shortened(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes + 3) return std::string(text);
  while (bytes > 0 && display_width(text.substr(bytes, 1)) == 0) --bytes;
  return formatted("{}...", text.substr(0, bytes));
}

std::string category_of(std::string label) {
  if (label.size() > 1) std::ranges::transform(label, label.begin(), lode::detail::to_lower);
  return label;
}

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    const bool markup = std::string_view("<>&\"'").contains(c);
    escaped += markup ? formatted("&#{};", int{c}) : std::string(1, c);
  }
  return escaped;
}

std::size_t display_width(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0U) != 0x80U; }));
}

std::string plain_number(double number) {
  const double size = std::abs(number);
  const bool plain = size == 0 || (size >= 1e-4 && size < 1e16);
  const auto form = plain ? std::chars_format::fixed : std::chars_format::scientific;
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), number, form).ptr};
}

std::string with_commas(double number) {
  std::string digits = formatted("{:.0f}", number);
  const std::size_t sign = digits.starts_with('-') ? 1 : 0;
  for (std::size_t end = digits.size(); end > sign + 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

}  // namespace programs
