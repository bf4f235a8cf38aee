// Text in the form in which its words are compared.
#pragma once

#include <lode/core/config.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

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

inline std::string without_wide_punctuation(std::string text) {
  for (std::size_t i = 0; i + 1 < text.size(); ++i) {
    const auto next = static_cast<unsigned char>(text[i + 1]);
    // The micro sign and the ordinals are letters among the signs; times and divide, the reverse.
    const bool is_letter = next == 0xAA || next == 0xB5 || next == 0xBA;
    if ((text[i] == '\xC2' && next >= 0x80 && next < 0xC0 && !is_letter) ||
        (text[i] == '\xC3' && (next == 0x97 || next == 0xB7))) {
      std::fill_n(&text[i], 2, ' ');
    }
    if (text[i] == '\xE2' && next / 2 == 0x40 && i + 2 < text.size()) std::fill_n(&text[i], 3, ' ');
  }
  return text;
}

/// The runs of letters and digits. Beyond ASCII, the Latin-1 signs and general punctuation part
/// words, and all else counts as a letter.
inline std::string folded_words(std::string_view text) {
  const auto is_alphanumeric = [](unsigned c) { return c - 'a' < 26 || c - '0' < 10; };
  std::string folded = folded_text(text, is_alphanumeric);
  unsigned char all_bits = 0;
  for (const char c : folded) all_bits |= static_cast<unsigned char>(c);
  if (all_bits < 0x80) return folded;
  return folded_text(without_wide_punctuation(std::move(folded)), is_alphanumeric);
}

}  // namespace lode::inline LODE_ISA::detail
