// What can be read of a table without looking at its other rows, and so on any thread.
#pragma once

#include <lode/core/config.hpp>
#include <lode/io/detail/numbers.hpp>
#include <lode/io/detail/records.hpp>

#include <cstddef>
#include <optional>
#include <string_view>

namespace lode::inline LODE_ISA::detail {

/// A quick test that passes no empty row, ragged row or row of totals.
[[gnu::always_inline]] inline bool is_plain_row(Cells cells, std::size_t columns) {
  if (cells.size() != columns || cells.empty()) return false;
  const std::string_view label =
      cells[0].empty() || is_blank(cells[0][0]) ? trimmed(cells[0]) : cells[0];
  if (label.empty()) return false;
  const char first = to_lower(label[0]);
  return (first != 't' || label.size() > 7) && (first != 's' || label.size() > 4) &&
         (first != 'g' || label.size() < 11);
}

[[gnu::noinline]] inline std::optional<double> parse_long_cell(std::string_view cell, char mark) {
  return mark == 0 ? std::nullopt : parse_number(cell, mark);
}

/// The mark is 0 until a column proves it. A digit then stands in, so that only whole numbers pass.
[[gnu::always_inline]] inline bool parse_cell(std::string_view cell, char mark, double& value) {
  if (cell.starts_with(' ')) cell.remove_prefix(1);
  if (parse_short(cell, mark == 0 ? '0' : mark, value)) [[likely]] {
    return true;
  }
  const std::optional<double> other = parse_long_cell(cell, mark);
  value = other.value_or(0);
  return other.has_value();
}

}  // namespace lode::inline LODE_ISA::detail
