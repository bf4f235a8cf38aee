// Shingles turn a text into a set: the hashes of its overlapping runs of words or characters.
//
// ASCII letters are folded to lower case. A text shorter than one shingle gives one of all of it.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/folded_text.hpp>
#include <lode/core/hash.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA {

namespace detail {

/// Hashes each run of `size` pieces. Piece i starts where `starts_piece(i)`, and `gap` bytes part
/// them.
template <class StartsPiece>
std::vector<std::uint64_t> hash_runs(std::string_view text, Integer size, std::size_t gap,
                                     StartsPiece starts_piece) {
  const std::size_t run = checked("shingle size", size, 1, 1000);
  if (text.empty()) return {};
  std::vector<std::uint64_t> starts(text.size() + 1);
  std::size_t pieces = 1;
  for (std::size_t i = 1; i < text.size(); ++i) {
    starts[pieces] = i;
    pieces += starts_piece(i) ? 1U : 0U;
  }
  starts[pieces] = text.size() + gap;
  std::vector<std::uint64_t> hashes(pieces - std::min(run, pieces) + 1);
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    hashes[i] =
        lode::hash(text.substr(starts[i], starts[std::min(i + run, pieces)] - gap - starts[i]));
  }
  return hashes;
}

}  // namespace detail

/// A word is a run of letters and digits, as in `tokens`.
inline std::vector<std::uint64_t> word_shingles(std::string_view text, Integer words = 3) {
  const std::string folded = detail::folded_words(text);
  return detail::hash_runs(folded, words, 1, [&](std::size_t i) { return folded[i - 1] == ' '; });
}

/// Characters are those of UTF-8, and a run of white space is one.
inline std::vector<std::uint64_t> character_shingles(std::string_view text,
                                                     Integer characters = 5) {
  const std::string folded = detail::folded_text(text, [](unsigned c) { return c > ' '; });
  return detail::hash_runs(folded, characters, 0, [&](std::size_t i) {
    return (static_cast<unsigned char>(folded[i]) & 0xC0U) != 0x80;
  });
}

}  // namespace lode::inline LODE_ISA
