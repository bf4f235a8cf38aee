// The header and entries of a file in the Matrix Market coordinate format.
#pragma once

#include <lode/core/config.hpp>
#include <lode/io/detail/word_reader.hpp>

#include <cstdint>
#include <initializer_list>
#include <istream>
#include <string_view>

namespace lode::inline LODE_ISA::detail {

class MatrixMarketEntries {
 public:
  explicit MatrixMarketEntries(std::istream& in) : words(in) {
    if (!words.next_content('\n')) fail("the file is empty");
    next_of({"%%MatrixMarket", "%MatrixMarket"}, "%%MatrixMarket");
    next_of({"matrix"}, "matrix");
    next_of({"coordinate"}, "coordinate");
    has_values = !is_one_of(
        next_of({"pattern", "real", "double", "integer"}, "pattern, real or integer"), {"pattern"});
    symmetric = is_one_of(next_of({"general", "symmetric"}, "general or symmetric"), {"symmetric"});
    if (!words.next_content('%')) words.refuse("the file ends before the size of the matrix");
    rows = words.integer("the number of rows", 0, largest_count);
    columns = words.integer("the number of columns", symmetric ? rows : 0,
                            symmetric ? rows : largest_count);
    count_ = words.integer("the number of entries", 0, largest_total);
    words.require_end();
  }

  /// Calls `visit(row, column, value)`, counting from 0. A pattern's values are 1.
  template <class Visit>
  void for_each(Visit visit) {
    std::int64_t seen = 0;
    for (; words.next_content('%'); ++seen) {
      if (seen == count_) {
        words.refuse("there are more than the ", count_, " entries that the header gives");
      }
      const std::int64_t row = words.integer("the row", 1, rows);
      const std::int64_t column = words.integer("the column", 1, columns);
      visit(row - 1, column - 1, has_values ? words.real("the value") : 1);
      words.require_end();
    }
    if (seen < count_) words.refuse("the file ends after ", seen, " of its ", count_, " entries");
  }

  WordReader words;
  bool has_values = false;
  bool symmetric = false;
  std::int64_t rows = 0;
  std::int64_t columns = 0;

 private:
  std::string_view next_of(std::initializer_list<std::string_view> allowed,
                           std::string_view shown) {
    const std::string_view word = words.word();
    if (!is_one_of(word, allowed))
      words.refuse("the header has ", excerpt(word), "; expected ", shown);
    return word;
  }

  std::int64_t count_ = 0;
};

}  // namespace lode::inline LODE_ISA::detail
