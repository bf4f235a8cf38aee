// Tables of match results and of ratings, as HodgeRank takes them (docs/files.md).
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/graph/comparison.hpp>
#include <lode/io/detail/name_table.hpp>
#include <lode/io/detail/pair_layout.hpp>
#include <lode/io/table_options.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <istream>
#include <optional>
#include <string>
#include <vector>

namespace lode::inline LODE_ISA {

struct ComparisonFile {
  std::vector<Comparison> comparisons = {};
  std::vector<std::string> names = {};  ///< Of the items, as they first appear.
  std::vector<std::string> notes = {};
};

struct RatingFile {
  std::vector<Rating> ratings = {};
  std::vector<std::string> names = {};  ///< Of the items, as they first appear.
  std::vector<std::string> notes = {};
};

namespace detail {

inline bool heading_has(std::string_view heading, std::initializer_list<std::string_view> parts) {
  const std::string stem = heading_stem(heading);
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return stem.find(part) != std::string::npos; });
}

/// The table is on its first row.
inline std::vector<std::size_t> guess_match_columns(const TableReader& table) {
  const auto is_numeric = [&](std::size_t j) {
    return table.columns()[j].kind == ColumnKind::numbers;
  };
  const auto is_time = [&](std::size_t j) {
    const std::string_view cell = table.cells()[j];
    const bool like_a_date = std::ranges::count_if(cell, is_digit) >= 3 &&
                             std::ranges::count_if(cell, [](char c) {
                               return c == '-' || c == '/' || c == '.' || c == ' ';
                             }) >= 2;
    return table.has_header() ? heading_has(table.columns()[j].name,
                                            {"date", "time", "day", "year", "season", "round"})
                              : like_a_date;
  };
  std::vector<std::size_t> numbers;
  for (std::size_t j = 0; j < table.columns().size(); ++j) {
    if (is_numeric(j) && !is_time(j)) numbers.push_back(j);
  }
  const auto is_score = [&](std::size_t j) {
    return heading_has(table.columns()[j].name,
                       {"score", "goal", "point", "pts", "runs", "margin", "diff"});
  };
  const auto is_side = [&](std::size_t j) {
    return !is_score(j) && heading_has(table.columns()[j].name,
                                       {"team", "home", "away", "visitor", "player", "item"});
  };
  std::vector<std::size_t> columns = end_columns(table, is_side);
  if (columns.size() < 2) {
    columns = end_columns(table, [&](std::size_t j) { return !is_numeric(j) && !is_time(j); });
  }
  if (columns.size() < 2) {
    columns = end_columns(table, [&](std::size_t j) { return !is_score(j) && !is_time(j); });
  }
  if (columns.size() < 2) fail("the table has no two columns of competitors; choose the columns");

  std::erase_if(numbers, [&](std::size_t j) {
    return std::ranges::count(columns, j) > 0 || (table.has_header() && !is_score(j));
  });
  const bool winner_first = table.has_header()
                                ? heading_has(table.columns()[columns[0]].name, {"win"})
                                : table.columns().size() == 2;
  if (numbers.size() > 2 || (numbers.empty() && !winner_first)) {
    fail(
        "it is not clear who won each match; choose the columns: winner and loser, or two sides "
        "and then their margin or their two scores");
  }
  columns.insert(columns.end(), numbers.begin(), numbers.end());
  return columns;
}

inline std::vector<std::size_t> guess_rating_columns(const TableReader& table) {
  const auto first_with = [&](std::initializer_list<std::string_view> parts,
                              std::size_t otherwise) {
    const auto found = columns_called(table, [&](auto& name) { return heading_has(name, parts); });
    return found.empty() ? otherwise : found[0];
  };
  std::vector columns{first_with({"user", "rater", "judge", "reviewer"}, 0),
                      first_with({"item", "movie", "product"}, 1),
                      first_with({"rating", "score", "stars"}, 2)};
  if (table.columns().size() < 3 || columns[0] == columns[1] ||
      std::ranges::count(columns, columns[2]) > 1) {
    fail("the rater, the item and the rating were not found; choose the columns");
  }
  return columns;
}

/// Calls `add(line, name, name, numbers)` for each row, and returns the notes.
template <class Guess, class Add>
std::vector<std::string> read_pairs(std::istream& in, const TableOptions& options,
                                    std::size_t least, std::size_t most, Guess guess, Add add) {
  PairLayout layout(in, options);
  TableReader table = layout.open();
  if (!table.next_row()) fail("the table has no rows");
  std::vector<std::string> notes = layout.notes;
  std::vector<std::size_t> columns = chosen_columns(table, options.columns, least, most);
  if (columns.empty()) {
    columns = guess(table);
    std::string used;
    for (const std::size_t j : columns) {
      used += concat(used.empty() ? "" : ", ", table.describe_column(j));
    }
    if (columns.size() < table.columns().size()) notes.push_back(concat("reading only ", used));
  }
  std::size_t without_result = 0;
  std::vector<double> values;
  do {
    if (repeats_header(table, columns)) continue;
    values.clear();
    for (const std::size_t j : std::span(columns).subspan(2)) {
      if (const auto value = table.number(j)) values.push_back(*value);
    }
    if (values.size() + 2 < columns.size()) {
      ++without_result;
    } else {
      add(table.line(), name_in(table, columns[0]), name_in(table, columns[1]), values);
    }
  } while (table.next_row());
  for (const std::string& note : table.notes()) notes.push_back(note);
  if (without_result > 0) {
    notes.push_back(concat("rows skipped for a missing number: ", without_result));
  }
  return notes;
}

}  // namespace detail

/// The `columns` are a winner and a loser; or two sides and the first one's margin; or two sides
/// and their scores.
inline ComparisonFile read_comparisons(std::istream& in, const TableOptions& options = {}) {
  using namespace detail;
  ComparisonFile file;
  NameTable items;
  file.notes =
      read_pairs(in, options, 2, 4, guess_match_columns,
                 [&](std::size_t line, std::string_view first, std::string_view second,
                     std::vector<double>& values) {
                   if (first == second) {
                     fail("line ", line, " compares ", excerpt(first), " with itself");
                   }
                   if (values.empty()) values.push_back(1);
                   values.resize(2);
                   file.comparisons.push_back(
                       {items.number_of(first), items.number_of(second), values[0] - values[1]});
                 });
  file.names = std::move(items.names());
  return file;
}

inline ComparisonFile read_comparisons(const std::filesystem::path& path,
                                       const TableOptions& options = {}) {
  return detail::read_file(path, [&](std::istream& in) { return read_comparisons(in, options); });
}

/// The `columns` are the rater, the item and the rating.
inline RatingFile read_ratings(std::istream& in, const TableOptions& options = {}) {
  using namespace detail;
  RatingFile file;
  NameTable raters;
  NameTable items;
  file.notes = read_pairs(in, options, 3, 3, guess_rating_columns,
                          [&](std::size_t /*line*/, std::string_view rater, std::string_view item,
                              const std::vector<double>& values) {
                            file.ratings.emplace_back(raters.number_of(rater),
                                                      items.number_of(item), values[0]);
                          });
  file.names = std::move(items.names());
  return file;
}

inline RatingFile read_ratings(const std::filesystem::path& path,
                               const TableOptions& options = {}) {
  return detail::read_file(path, [&](std::istream& in) { return read_ratings(in, options); });
}

}  // namespace lode::inline LODE_ISA
