// A word is a run of letters and digits. ASCII letters are folded to lower case. Of the rest of
// UTF-8, the Latin-1 signs and general punctuation part words, and all else counts as a letter.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/folded_text.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA {

/// A range of any kind of string.
template <class T>
concept Documents =
    std::ranges::random_access_range<const T> && std::ranges::sized_range<const T> &&
    std::convertible_to<std::ranges::range_reference_t<const T>, std::string_view>;

namespace detail {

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

/// Visits each word, and then the runs of up to `longest` words that end in it, with spaces
/// between.
template <class Visit>
void for_each_term(std::string_view text, std::size_t longest, Visit visit) {
  std::string folded = folded_words(text);
  unsigned all_bits = 0;
  for (const char c : folded) all_bits |= static_cast<unsigned char>(c);
  if (all_bits >= 0x80) folded = folded_words(without_wide_punctuation(folded));
  const std::string_view words = folded;
  for (std::size_t start = 0; start < words.size();) {
    const std::size_t end = std::min(words.find(' ', start), words.size());
    visit(words.substr(start, end - start));
    for (std::size_t count = 1; count < longest && start > 0; ++count) {
      start = words.rfind(' ', start - 2) + 1;
      visit(words.substr(start, end - start));
    }
    start = end + 1;
  }
}

}  // namespace detail

inline std::vector<std::string> tokens(std::string_view text) {
  std::vector<std::string> words;
  detail::for_each_term(text, 1, [&](std::string_view word) { words.emplace_back(word); });
  return words;
}

}  // namespace lode::inline LODE_ISA
