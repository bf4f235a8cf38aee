// Users' text made safe for a terminal or SVG, and numbers made easy to read.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace programs {

/// Valid UTF-8 with no control characters.
std::string printable(std::string_view text);

/// At most about `bytes` of UTF-8, with dots for what is cut.
std::string shortened(std::string_view text, std::size_t bytes);

/// Labels that differ only in letter case are one category, unless they are single letters.
std::string category_of(std::string label);

std::string xml_text(std::string_view text);

/// The characters of valid UTF-8.
std::size_t display_width(std::string_view text);

/// 1234567.8 becomes "1,234,568".
std::string with_commas(double number);

}  // namespace programs
