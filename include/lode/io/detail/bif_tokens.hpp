// The tokens of BIF: words, quoted strings and punctuation, between comments as in C++.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/io/detail/numbers.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace lode::inline LODE_ISA::detail {

class BifTokens {
 public:
  /// The text must outlive this.
  explicit BifTokens(std::string_view text) : text_(text), rest_(text) {
    remove_prefix(rest_, {"\xEF\xBB\xBF"});
    advance();
  }

  static bool ends_word(std::string_view text) {
    return is_space(text[0]) || is_mark(text[0]) || text[0] == '"' || text.starts_with("//") ||
           text.starts_with("/*");
  }

  [[nodiscard]] bool at_end() const { return token_.empty(); }
  /// Where the next token is, for `refuse_at`.
  [[nodiscard]] const char* place() const { return token_.data(); }

  /// Takes the next token if it is this mark or keyword.
  bool accept(std::string_view wanted) {
    if (!equal_ignoring_case(token_, wanted)) return false;
    advance();
    return true;
  }

  void expect(std::string_view wanted) {
    if (!accept(wanted)) refuse(excerpt(wanted));
  }

  /// Without its quotes. A comma after it is passed over.
  std::string_view name() {
    if (at_end() || is_mark(token_[0])) refuse("a name");
    const std::string_view taken = token_[0] == '"' ? token_.substr(1, token_.size() - 2) : token_;
    advance();
    accept(",");
    return taken;
  }

  double number() {
    const auto value = parse_standard(token_.substr(token_.starts_with('+') ? 1 : 0));
    if (!value) refuse("a number");
    advance();
    accept(",");
    return *value;
  }

  /// Passes over a property, whose text is free up to its semicolon.
  bool skip_property() {
    if (!equal_ignoring_case(token_, "property")) return false;
    for (bool quoted = false; !rest_.empty() && (quoted || rest_[0] != ';');
         rest_.remove_prefix(1)) {
      if (rest_[0] == '"') quoted = !quoted;
    }
    advance();
    expect(";");
    return true;
  }

  /// Passes over everything up to and with the next closing brace.
  void skip_block() {
    for (bool starts_entry = false; !accept("}");) {
      if (at_end()) refuse("\"}\"");
      if (starts_entry && skip_property()) continue;
      starts_entry = token_ == "{" || token_ == ";";
      advance();
    }
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    refuse_at(place(), "found ", at_end() ? "the end of the file" : excerpt(token_), "; expected ",
              expected);
  }

  template <class... Parts>
  [[noreturn]] void refuse_at(const char* where, const Parts&... parts) const {
    const std::string_view before(text_.data(), where);
    fail("line ", 1 + std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r')),
         ": ", parts...);
  }

 private:
  static bool is_space(char c) { return is_blank(c) || is_line_end(c); }
  static bool is_mark(char c) {
    return c == ',' || c == ';' || c == '(' || c == ')' || c == '{' || c == '}' || c == '[' ||
           c == ']' || c == '|';
  }

  /// The length up to and with the next `closing`, after an opening that is as long.
  [[nodiscard]] std::size_t enclosed(std::string_view closing, std::string_view what) const {
    const std::size_t end = rest_.find(closing, closing.size());
    if (end == std::string_view::npos) refuse_at(rest_.data(), "a ", what, " does not close");
    return end + closing.size();
  }

  void advance() {
    while (!rest_.empty()) {
      if (is_space(rest_[0])) {
        rest_.remove_prefix(1);
      } else if (rest_.starts_with("//")) {
        rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
      } else if (rest_.starts_with("/*")) {
        rest_.remove_prefix(enclosed("*/", "comment"));
      } else {
        break;
      }
    }
    std::size_t length =
        rest_.starts_with('"') ? enclosed("\"", "quote") : std::min<std::size_t>(rest_.size(), 1);
    if (!rest_.empty() && !ends_word(rest_)) {
      while (length < rest_.size() && !ends_word(rest_.substr(length))) ++length;
    }
    token_ = rest_.substr(0, length);
    rest_.remove_prefix(length);
  }

  std::string_view text_;
  std::string_view rest_;
  std::string_view token_;
};

}  // namespace lode::inline LODE_ISA::detail
