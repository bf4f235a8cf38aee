// Names must match byte for byte, since ids and addresses may differ in one letter's case. In a
// typed table such a pair is more likely a slip, so the user is told.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/folded_text.hpp>
#include <lode/core/name_table.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// Notes the first such pair. Nobody has typed a list of over 100,000 names.
inline void note_alike_names(const std::vector<std::string>& names,
                             std::vector<std::string>& notes) {
  NameTable folded;
  for (std::size_t i = 0; i < names.size() && names.size() <= 100'000; ++i) {
    const std::size_t first = folded.number_of(folded_words(names[i]) + ' ');
    if (first == i) continue;
    return notes.push_back(
        concat(excerpt(names[first]), " and ", excerpt(names[i]),
               " differ only in letter case or punctuation, and are kept apart"));
  }
}

}  // namespace lode::inline LODE_ISA::detail
