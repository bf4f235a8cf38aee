// How to read a table. By default everything is worked out from its first rows (docs/files.md).
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/error.hpp>

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

enum class Header : std::uint8_t { detect, present, absent };

/// What to do about a missing cell in a column that is read as numbers.
enum class Missing : std::uint8_t { refuse, drop_row, nan };

/// Columns by name, by number from 1, or by a range such as "2-5".
struct ColumnList : std::vector<std::string> {
  ColumnList() = default;
  ColumnList(std::vector<std::string> names) : vector(std::move(names)) {}

  template <class... Columns>
    requires((std::integral<Columns> || std::convertible_to<Columns, std::string_view>) && ...)
  ColumnList(Columns... columns) : vector{detail::concat(columns)...} {}
};

struct TableOptions {
  ColumnList columns = {};  ///< Empty: every column of numbers.
  char separator = 0;       ///< 0: detect. A space means any run of blanks; '\n' means one column.
  char decimal_mark = 0;    ///< 0: detect; or '.' or ','.
  Header header = Header::detect;
  Integer skip_lines = 0;
  Missing missing = Missing::refuse;
  bool keep_totals = false;      ///< Whether a last row that is labelled "Total" is data.
  ColumnList text_columns = {};  ///< Columns to keep as text, such as names or labels.
  Integer threads = 0;           ///< For columns of numbers.
};

}  // namespace lode::inline LODE_ISA
