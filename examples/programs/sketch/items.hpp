// The items that lode-sketch reads from a file: its lines, or the cells of one column.
#pragma once

#include <lode/core/parallel.hpp>
#include <lode/io/lines.hpp>
#include <lode/io/table_reader.hpp>

#include "common/command.hpp"
#include "common/input.hpp"
#include "common/readers.hpp"
#include "common/report.hpp"
#include "common/text.hpp"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace programs {

struct ItemOptions : CommonOptions {
  std::string column;
  lode::TableOptions table;
  double confidence = lode::default_confidence;
  std::string save;

  void add_to(Command& command,
              const std::string& column_help =
                  "Read this column of a table, by name or number from 1, and not whole lines") {
    command.inputs("FILE", 0, -1, "Text files, gzipped or not (default: standard input)");
    command.option("-c,--column", &column, column_help);
    command.output("--save", save, "Save the sketch, for merge and info");
    command.table_layout(table);
    command.seed_and_threads();
  }
};

struct ItemsRead {
  std::size_t count = 0;
  std::vector<std::string> notes = {};
};

/// Calls `visit(cell)` on each row whose cell in `column` is not empty, without its blanks.
template <class Visit>
ItemsRead read_cells(lode::TableReader& reader, std::size_t column, const ItemOptions& options,
                     Visit visit) {
  ItemsRead read;
  std::size_t empty_cells = 0;
  while (reader.next_row()) {
    const std::string_view cell = lode::detail::trimmed(reader.cells()[column]);
    ++(cell.empty() ? empty_cells : read.count);
    if (!cell.empty()) visit(cell);
  }
  read.notes = reader.notes();
  if (empty_cells > 0) read.notes.push_back(formatted("empty cells skipped: {}", empty_cells));
  const bool all_text = std::ranges::count(reader.columns(), lode::ColumnKind::numbers,
                                           &lode::TableColumn::kind) == 0;
  const bool by_name = options.column.find_first_not_of("0123456789") != std::string::npos;
  if (all_text && !by_name && reader.has_header() && options.table.header == lode::Header::detect) {
    read.notes.push_back(
        formatted("{} is taken to be named by a header (--no-header reads that row too)",
                  reader.describe_column(column)));
  }
  return read;
}

/// A cell of the reader's row as a number, which must not be missing.
inline double required_number(lode::TableReader& reader, std::size_t column) {
  const std::optional<double> value = reader.number(column);
  if (!value) {
    lode::detail::fail("line ", reader.line(), ", ", reader.describe_column(column),
                       " is missing; expected a number");
  }
  return *value;
}

template <class Sketch>
void insert_some(Sketch& sketch, std::span<const std::string_view> items) {
  items.size() == 1 ? sketch.insert(items[0]) : sketch.insert_all(items);
}

/// Sketches each file on a thread by `fill(input, sketch)`, and merges them into the empty `total`
/// in their order, so that the threads change nothing. Returns the number of items.
template <class Sketch, class Fill>
std::uint64_t sketch_files(Sketch& total, const ItemOptions& options, Report& report,
                           const Fill& fill) {
  lode::detail::checked_fraction("--confidence", options.confidence);
  const Sketch empty = total;
  const lode::detail::Blocks waves{
      options.inputs.size(), lode::detail::choose_threads(options.threads, options.inputs.size())};
  std::uint64_t items = 0;
  for (std::size_t wave = 0; wave < waves.count(); ++wave) {
    const auto paths = std::span(options.inputs).subspan(waves[wave].first, waves[wave].size);
    std::vector<std::pair<Sketch, ItemsRead>> parts(paths.size(), {empty, {}});
    lode::detail::parallel_for(paths.size(), paths.size(), [&](std::size_t i, std::size_t) {
      Sketch own = empty;  // On this thread's stack, away from the other threads' cache lines.
      ItemsRead read = read_input(paths[i], [&](Input& input) { return fill(input, own); });
      parts[i] = {std::move(own), std::move(read)};
    });
    for (std::size_t i = 0; i < paths.size(); ++i) {
      total.merge(parts[i].first);
      items += parts[i].second.count;
      report.note(paths[i] == "-" ? "standard input" : paths[i], parts[i].second.notes);
    }
  }
  return items;
}

/// Calls `consume(std::span<const std::string_view>)` on the items, a few at a time.
template <class Consume>
ItemsRead read_items(Input& input, const ItemOptions& options, Consume consume) {
  if (options.column.empty()) {
    lode::LineReader reader(input.stream());
    for (auto lines = reader.next(); !lines.empty(); lines = reader.next()) consume(lines);
    if (reader.blank_lines() == 0) return {reader.lines()};
    return {reader.lines(), {formatted("blank lines skipped: {}", reader.blank_lines())}};
  }
  lode::TableReader reader = open_table(input.stream(), options.table);
  return read_cells(reader, reader.find_column(options.column), options,
                    [&](std::string_view cell) { consume(std::span(&cell, 1)); });
}

}  // namespace programs
