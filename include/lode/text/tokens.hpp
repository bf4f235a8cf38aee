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

/// Visits each word, and then the runs of up to `longest` words that end in it, with spaces
/// between.
template <class Visit>
void for_each_term(std::string_view text, std::size_t longest, Visit visit) {
  const std::string folded = folded_words(text);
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
