// The tokens of GML: keys, numbers, quoted strings and brackets.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/io/detail/numbers.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace lode::inline LODE_ISA::detail {

/// A value's text, with the entities of XML and numbered characters decoded to UTF-8.
inline std::string gml_text(std::string_view token) {
  if (!token.starts_with('"')) return std::string(token);
  token = token.substr(1, token.size() - 2);
  static constexpr std::array<std::pair<std::string_view, unsigned>, 5> entities{
      {{"amp", '&'}, {"quot", '"'}, {"lt", '<'}, {"gt", '>'}, {"apos", '\''}}};
  std::string text;
  while (!token.empty()) {
    const std::size_t end =
        token[0] == '&' ? token.substr(0, 12).find(';') : std::string_view::npos;
    std::string_view name = end == std::string_view::npos ? "" : token.substr(1, end - 1);
    unsigned code = 0;
    for (const auto& [known, character] : entities) code = name == known ? character : code;
    if (remove_prefix(name, {"#"})) {
      const int base = remove_prefix(name, {"x", "X"}) ? 16 : 10;
      std::from_chars(name.data(), name.data() + name.size(), code, base);
    }
    if (code == 0 || code > 0x10FFFF) {
      text += token[0];
      token.remove_prefix(1);
      continue;
    }
    constexpr std::array<unsigned, 4> starts{0, 0x80, 0x800, 0x10000};
    constexpr std::array<unsigned, 4> leads{0, 0xC0, 0xE0, 0xF0};
    auto more = static_cast<unsigned>(std::ranges::upper_bound(starts, code) - starts.begin() - 1);
    text += static_cast<char>(leads[more] | code >> 6 * more);
    while (more-- > 0) text += static_cast<char>(0x80U | (code >> 6 * more & 0x3FU));
    token.remove_prefix(end + 1);
  }
  return text;
}

class GmlTokens {
 public:
  explicit GmlTokens(std::string_view text) : rest_(text) {
    remove_prefix(rest_, {"\xEF\xBB\xBF"});
  }

  [[nodiscard]] std::size_t line() const { return line_; }

  /// Calls `visit(key, value)` for each pair up to the closing bracket, or at the top level to the
  /// end. If the value is "[", `visit` returns whether it has read that list.
  template <class Visit>
  void for_each_pair(bool top_level, Visit visit) {
    const std::size_t opened = line_;
    for (std::string_view key = next(); key != (top_level ? "" : "]"); key = next()) {
      if (key.empty()) fail("line ", opened, " opens a list that does not close");
      if ((key[0] != '_' && (to_lower(key[0]) < 'a' || to_lower(key[0]) > 'z')) ||
          key.contains(no_break_space)) {
        fail("line ", line_, " has ", excerpt(key), "; expected a key");
      }
      const std::string_view value = next();
      if (value.empty() || value == "]") fail("line ", line_, ": ", excerpt(key), " has no value");
      if (!visit(key, value) && value == "[") skip_list();
    }
  }

 private:
  static constexpr std::string_view no_break_space = "\xC2\xA0";

  static bool is_space(char c) { return is_blank(c) || is_line_end(c); }

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    for (std::size_t i = 0; i < taken.size(); ++i) {
      line_ += is_line_end(rest_[i]) && rest_.substr(i, 2) != "\r\n" ? 1U : 0U;
    }
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <class Stop>
  std::string_view take_until(Stop stop) {
    return take(static_cast<std::size_t>(std::ranges::find_if(rest_, stop) - rest_.begin()));
  }

  std::string_view next() {
    for (take_until(std::not_fn(is_space)); rest_.starts_with('#');
         take_until(std::not_fn(is_space))) {
      take_until(is_line_end);
    }
    if (rest_.starts_with('[') || rest_.starts_with(']')) return take(1);
    if (!rest_.starts_with('"')) {
      return take_until([](char c) { return is_space(c) || c == '[' || c == ']' || c == '"'; });
    }
    const std::size_t closing = rest_.find('"', 1);
    if (closing == std::string_view::npos) {
      fail("line ", line_, " opens a quote that does not close");
    }
    return take(closing + 1);
  }

  void skip_list() {
    const std::size_t opened = line_;
    for (std::size_t depth = 1; depth > 0;) {
      const std::string_view token = next();
      if (token.empty()) fail("line ", opened, " opens a list that does not close");
      if (token == "[") ++depth;
      if (token == "]") --depth;
    }
  }

  std::string_view rest_;
  std::size_t line_ = 1;
};

}  // namespace lode::inline LODE_ISA::detail
