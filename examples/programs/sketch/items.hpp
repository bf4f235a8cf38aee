// The items that lode-sketch reads from a file: its lines, or the cells of one column.
#pragma once

#include <lode/io/lines.hpp>
#include <lode/io/table_reader.hpp>

#include "common/command.hpp"
#include "common/input.hpp"

#include <fmt/format.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace programs {

struct ItemOptions : CommonOptions {
  std::string column;
  lode::TableOptions table;

  void add_to(Command& command) {
    command.inputs("FILE", 0, -1, "Text files, gzipped or not (default: standard input)");
    command.option("-c,--column", &column,
                   "Read this column of a table, by name or number from 1, and not whole lines");
    command.table_layout(table);
  }
};

struct ItemsRead {
  std::size_t count = 0;
  std::vector<std::string> notes = {};
};

/// Calls `consume(std::span<const std::string_view>)` on the items, a few at a time.
template <class Consume>
ItemsRead read_items(Input& input, const ItemOptions& options, Consume consume) {
  if (options.column.empty()) {
    lode::LineReader reader(input.stream());
    for (auto lines = reader.next(); !lines.empty(); lines = reader.next()) consume(lines);
    if (reader.blank_lines() == 0) return {reader.lines()};
    return {reader.lines(), {fmt::format("blank lines skipped: {}", reader.blank_lines())}};
  }
  lode::TableReader reader(input.stream(), options.table);
  const std::size_t column = reader.find_column(options.column);
  ItemsRead read;
  std::size_t empty_cells = 0;
  while (reader.next_row()) {
    const std::string_view cell = lode::detail::trimmed(reader.cells()[column]);
    ++(cell.empty() ? empty_cells : read.count);
    if (!cell.empty()) consume(std::span(&cell, 1));
  }
  read.notes = reader.notes();
  if (empty_cells > 0) read.notes.push_back(fmt::format("empty cells skipped: {}", empty_cells));
  if (reader.has_header() && options.table.header == lode::Header::detect &&
      options.column.find_first_not_of("0123456789") == std::string::npos) {
    read.notes.push_back(
        fmt::format("{} is taken to be named by a header (--no-header reads that row too)",
                    reader.describe_column(column)));
  }
  return read;
}

}  // namespace programs
