// The one exception that lode throws, and the helpers that word it.
#pragma once

#include <lode/core/config.hpp>

#include <array>
#include <charconv>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace lode::inline LODE_ISA {

/// Bad input. The message names the argument, its value and what was expected.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

template <class Part>
void append_part(std::string& text, const Part& part) {
  if constexpr (std::is_arithmetic_v<Part> && !std::is_same_v<Part, char>) {
    std::array<char, 64> digits{};
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), part).ptr);
  } else {
    text += part;
  }
}

/// A string or number whose type is hidden, so that a thousand messages compile as one function.
struct MessagePart {
  MessagePart(const char* text)
      : value(text),
        append([](std::string& to, const void* from) { to += static_cast<const char*>(from); }) {}

  template <class Part>
  MessagePart(const Part& part)
      : value(&part), append([](std::string& to, const void* from) {
          append_part(to, *static_cast<const Part*>(from));
        }) {}

  const void* value;
  void (*append)(std::string&, const void*);
};

[[gnu::noinline]] inline std::string join_parts(std::initializer_list<MessagePart> parts) {
  std::string text;
  for (const MessagePart& part : parts) part.append(text, part.value);
  return text;
}

[[noreturn, gnu::noinline]] inline void throw_error(std::initializer_list<MessagePart> parts) {
  throw Error(join_parts(parts));
}

/// Joins strings and numbers, in no locale.
template <class... Parts>
std::string concat(const Parts&... parts) {
  return join_parts({parts...});
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  throw_error({parts...});
}

/// Runs `work`, and puts `source` in front of the message of any Error.
template <class Work>
auto naming_source(std::initializer_list<MessagePart> source, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    fail(join_parts(source), ": ", error.what());
  }
}

/// A user's text as a message shows it: quoted, shortened, and with no control characters.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown(text.substr(0, longest));
  for (char& c : shown) {
    if (static_cast<unsigned char>(c) < ' ') c = '?';
  }
  return concat('"', shown, text.size() > longest ? "...\"" : "\"");
}

}  // namespace detail
}  // namespace lode::inline LODE_ISA
