// Text in the form in which its words are compared.
#pragma once

#include <lode/core/config.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace lode::inline LODE_ISA::detail {

/// Lower case, with each run of ASCII characters that `is_kept` refuses as one space, and none at
/// the ends.
template <class IsKept>
std::string folded_text(std::string_view text, IsKept is_kept) {
  std::string folded(text.size(), ' ');
  std::size_t size = 0;
  bool after_kept = false;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const auto lower = static_cast<unsigned char>(byte | (byte - unsigned{'A'} < 26 ? 0x20U : 0U));
    const bool kept = byte >= 0x80 || is_kept(lower);
    folded[size] = static_cast<char>(kept ? lower : ' ');
    size += kept || after_kept ? 1 : 0;
    after_kept = kept;
  }
  folded.resize(size > 0 && !after_kept ? size - 1 : size);
  return folded;
}

/// The runs of ASCII letters and digits and of characters beyond ASCII.
inline std::string folded_words(std::string_view text) {
  return folded_text(text, [](unsigned c) { return c - 'a' < 26 || c - '0' < 10; });
}

}  // namespace lode::inline LODE_ISA::detail
