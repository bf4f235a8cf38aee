// How to read a table. By default everything is worked out from its first rows (docs/files.md).
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace lode::inline LODE_ISA {

enum class Header : std::uint8_t { detect, present, absent };

/// What to do about a missing cell in a column that is read as numbers.
enum class Missing : std::uint8_t { refuse, drop_row, nan };

struct TableOptions {
  /// Names, or numbers from 1, or ranges such as "2-5". Empty: every column of numbers.
  std::vector<std::string> columns = {};
  char separator = 0;     ///< 0: detect. A space means any run of blanks; '\n' means one column.
  char decimal_mark = 0;  ///< 0: detect; or '.' or ','.
  Header header = Header::detect;
  Integer skip_lines = 0;
  Missing missing = Missing::refuse;
  bool keep_totals = false;  ///< Whether a last row that is labelled "Total" is data.
};

}  // namespace lode::inline LODE_ISA
