// Word counts in the format of LDA-C. A document is a line: the number of its distinct words, and
// then word:count pairs, with words numbered from 0.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/io/detail/sparse_entries.hpp>
#include <lode/linalg/samples.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <istream>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct LdacOptions {
  Integer words = 0;  ///< The size of the vocabulary. 0: up to the highest word.
};

inline SparseRows<float> read_ldac(std::istream& in, const LdacOptions& options = {}) {
  using namespace detail;
  const std::size_t given = checked("words", options.words, 0);
  std::size_t columns = std::max<std::size_t>(given, 1);
  SparseBuilder<float> rows;
  std::vector<std::pair<int, float>> entries;
  for (WordReader words(in); words.next_content('#'); rows.end_row()) {
    const std::int64_t claimed = words.integer("the number of distinct words", 0, largest_count);
    read_sparse_entries(words, 0, entries);
    if (claimed != std::ssize(entries)) {
      words.refuse("there are ", entries.size(), " words; expected ", claimed,
                   ", as the line begins");
    }
    for (const auto& [word, count] : entries) {
      const auto column = static_cast<std::size_t>(word);
      if (count < 0) words.refuse("a count is ", count, "; expected 0 or more");
      if (given > 0 && column >= given) {
        words.refuse("a word is number ", word, "; expected one below the vocabulary's ", given);
      }
      columns = std::max(columns, column + 1);
      rows.add(column, count);
    }
  }
  if (rows.starts.size() == 1) fail("the file has no documents");
  return rows.matrix(columns);
}

inline SparseRows<float> read_ldac(const std::filesystem::path& path,
                                   const LdacOptions& options = {}) {
  return detail::read_file(path, [&](std::istream& in) { return read_ldac(in, options); });
}

}  // namespace lode::inline LODE_ISA
