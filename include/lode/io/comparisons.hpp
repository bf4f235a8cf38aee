// Tables of match results and of ratings, as HodgeRank and matrix completion take them
// (docs/files.md).
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/core/folded_text.hpp>
#include <lode/core/name_table.hpp>
#include <lode/graph/comparison.hpp>
#include <lode/io/detail/alike_names.hpp>
#include <lode/io/detail/pair_layout.hpp>
#include <lode/io/table_options.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <istream>
#include <iterator>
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
  std::vector<std::string> raters = {};  ///< Their names, as they first appear.
};

namespace detail {

inline bool heading_has(std::string_view heading, std::initializer_list<std::string_view> parts) {
  const std::string stem = heading_stem(heading);
  return std::ranges::any_of(parts, [&](std::string_view part) { return stem.contains(part); });
}

inline bool names_time(std::string_view heading) {
  return heading_has(heading, {"date", "time", "day", "year", "season", "round"});
}

/// Whether the headings of two sides and then two scores give the scores in the opposite order.
inline bool scores_are_crossed(const TableReader& table, std::span<const std::size_t> columns) {
  const auto is_crossed_by = [&](const auto& is_marked) {
    const auto has = [&](std::size_t i) { return is_marked(table.columns()[columns[i]].name); };
    return has(0) != has(1) && has(2) != has(3) && has(0) != has(2);
  };
  const auto is_side_a = [](const std::string& name) {
    return name.ends_with('A') || concat(' ', folded_words(name), ' ').contains(" a ");
  };
  return is_crossed_by(is_side_a) ||
         std::ranges::any_of(std::array{"home", "win", "1"}, [&](std::string_view mark) {
           return is_crossed_by([mark](const std::string& name) {
             return heading_has(name, {mark}) || name.contains(mark);
           });
         });
}

/// The table is on its first row.
inline std::vector<std::size_t> guess_match_columns(const TableReader& table) {
  const auto is_numeric = [&](std::size_t j) {
    return table.columns()[j].kind == ColumnKind::numbers;
  };
  const auto is_time = [&](std::size_t j) {
    return table.has_header() ? names_time(table.columns()[j].name)
                              : looks_like_date(table.cells()[j]);
  };
  std::vector<std::size_t> numbers;
  for (std::size_t j = 0; j < table.columns().size(); ++j) {
    if (is_numeric(j) && !is_time(j)) numbers.push_back(j);
  }
  const auto is_score = [&](std::size_t j) {
    return heading_has(table.columns()[j].name,
                       {"score", "goal", "point", "pts", "runs", "margin", "diff", "fthg", "ftag"});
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
  // A lone score may be 1 for a win and 0 for a loss, and a leading number may count the rows.
  const bool doubtful = table.has_header()
                            ? numbers.size() == 1 &&
                                  !heading_has(table.columns()[numbers[0]].name, {"margin", "diff"})
                            : !numbers.empty() && numbers[0] < columns[0];
  if (doubtful || numbers.size() > 2 || (numbers.empty() && !winner_first)) {
    fail(
        "it is not clear who won each match; choose the columns: winner and loser, or two sides "
        "and then their margin or their two scores");
  }
  columns.insert(columns.end(), numbers.begin(), numbers.end());
  if (columns.size() == 4 && scores_are_crossed(table, columns)) std::swap(columns[2], columns[3]);
  return columns;
}

/// Roles that no heading names go in order to the other columns, and are added to `notes`.
inline std::vector<std::size_t> guess_rating_columns(const TableReader& table,
                                                     std::vector<std::string>& notes) {
  std::vector<std::size_t> others = columns_called(table, [&](const std::string& name) {
    return !table.has_header() || !(name.empty() || names_time(name));
  });
  const auto take = [&](std::initializer_list<std::string_view> parts) {
    std::optional<std::size_t> best;
    const auto name = [&](std::size_t j) -> const std::string& { return table.columns()[j].name; };
    for (const std::size_t j : others) {
      if (!best && is_one_of(heading_stem(name(j)), parts)) best = j;
    }
    for (const std::size_t j : others) {
      if (!best && heading_has(name(j), parts)) best = j;
    }
    if (best) std::erase(others, *best);
    return best;
  };
  const auto rating = take({"rating", "score", "stars"});
  const std::array found{take({"user", "rater", "judge", "reviewer"}),
                         take({"item", "movie", "product", "film", "book", "song"}), rating};
  const auto unnamed =
      static_cast<std::size_t>(std::ranges::count(found, std::optional<std::size_t>()));
  if (others.size() < unnamed || (table.has_header() && unnamed > 0 && others.size() > unnamed)) {
    fail(
        "the rater, the item and the rating were not found; expected a row for each rating; "
        "choose the columns");
  }
  std::vector<std::size_t> columns;
  auto other = others.begin();
  std::ranges::transform(found, std::back_inserter(columns),
                         [&](const auto& column) { return column ? *column : *other++; });
  if (table.has_header() && unnamed > 1) {
    notes.push_back(concat("the rater is taken to be ", table.describe_column(columns[0]),
                           ", and the item ", table.describe_column(columns[1])));
  }
  return columns;
}

/// A no-break space, as pasted from a web page, does not make another name.
inline std::string_view with_plain_spaces(std::string_view name, std::string& copy) {
  constexpr std::string_view no_break = "\xC2\xA0";
  if (!name.contains(no_break)) return name;
  for (copy = name; copy.contains(no_break);)
    copy.replace(copy.find(no_break), no_break.size(), " ");
  return trimmed(copy);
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
    columns = guess(table, notes);
    std::string used;
    for (const std::size_t j : columns) {
      used += concat(used.empty() ? "" : ", ", table.describe_column(j));
    }
    if (columns.size() < table.columns().size()) notes.push_back(concat("reading only ", used));
  }
  if (layout.doubtful_header && columns.size() == 2) {
    notes.emplace_back("the first row is read as a match, though it may be a header");
  }
  std::size_t without_result = 0;
  std::vector<double> values;
  std::string first;
  std::string second;
  do {
    if (repeats_header(table, columns)) continue;
    values.clear();
    for (const std::size_t j : std::span(columns).subspan(2)) {
      if (const auto value = table.number(j)) values.push_back(*value);
    }
    if (values.size() + 2 < columns.size()) {
      ++without_result;
    } else {
      add(table.line(), with_plain_spaces(name_in(table, columns[0]), first),
          with_plain_spaces(name_in(table, columns[1]), second), values);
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
  bool winner_first = false;
  const auto guess = [&](const TableReader& table, const std::vector<std::string>& /*notes*/) {
    std::vector<std::size_t> columns = guess_match_columns(table);
    winner_first = heading_has(table.columns()[columns[0]].name, {"win"});
    return columns;
  };
  file.notes = read_pairs(in, options, 2, 4, guess,
                          [&](std::size_t line, std::string_view first, std::string_view second,
                              std::vector<double>& values) {
                            if (first == second) {
                              fail("line ", line, " compares ", excerpt(first), " with itself");
                            }
                            if (values.empty()) values.push_back(1);
                            values.resize(2);
                            if (winner_first && values[0] < values[1]) {
                              fail("line ", line, ": the winner trails by ", values[1] - values[0],
                                   ", so the numbers may not be the result; choose the columns");
                            }
                            const Node one = items.number_of(first);
                            file.comparisons.emplace_back(one, items.number_of(second),
                                                          values[0] - values[1]);
                          });
  file.names = std::move(items.names());
  note_alike_names(file.names, file.notes);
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
  file.raters = std::move(raters.names());
  note_alike_names(file.names, file.notes);
  note_alike_names(file.raters, file.notes);
  return file;
}

inline RatingFile read_ratings(const std::filesystem::path& path,
                               const TableOptions& options = {}) {
  return detail::read_file(path, [&](std::istream& in) { return read_ratings(in, options); });
}

}  // namespace lode::inline LODE_ISA
