// Finds where a table of pairs starts. Unlike other tables it may hold nothing but names, so its
// first row is a header only if something says so.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/io/detail/numbers.hpp>
#include <lode/io/detail/table_sample.hpp>
#include <lode/io/table_options.hpp>
#include <lode/io/table_reader.hpp>

#include <algorithm>
#include <cstddef>
#include <istream>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// A heading in lower case, without digits, punctuation or a closing "id".
inline std::string heading_stem(std::string_view heading) {
  std::string stem;
  for (const char c : heading) {
    if (to_lower(c) >= 'a' && to_lower(c) <= 'z') stem += to_lower(c);
  }
  for (const std::string_view ending : {"id", "name", "node"}) {
    if (stem.size() > ending.size() && stem.ends_with(ending)) {
      stem.resize(stem.size() - ending.size());
    }
  }
  return stem;
}

inline bool names_start(std::string_view heading) {
  return is_one_of(heading_stem(heading), {"source", "src", "from", "origin", "sender", "winner"});
}

inline bool names_end(std::string_view heading) {
  return is_one_of(heading_stem(heading), {"target", "tgt", "dst", "dest", "destination", "to",
                                           "recipient", "receiver", "loser"});
}

inline bool looks_like_date(std::string_view cell) {
  return std::ranges::count_if(cell, is_digit) >= 3 &&
         std::ranges::count_if(
             cell, [](char c) { return c == '-' || c == '/' || c == '.' || c == ' '; }) >= 2;
}

class PairLayout {
 public:
  PairLayout(std::istream& in, TableOptions options)
      : start_{TextWindow(in), 1, Comments::before_blank}, options_(std::move(options)) {
    for (std::size_t left = checked("skip_lines", options_.skip_lines, 0);
         left > 0 && !(start_.window.complete() && start_.window.text().empty()); --left) {
      skip_line();
    }
    options_.skip_lines = 0;
    skip_comments();
    const TableSample sample = best_sample();
    options_.separator = sample.separator;
    for (const SampledRecord& record : sample.records) {
      const bool fits = record.cells.size() >= sample.width && record.used_width() <= sample.width;
      const auto filled =
          std::ranges::count_if(record.cells, [](auto& c) { return !trimmed(c).empty(); });
      if (fits && filled >= 2 && !is_comment(record.cells[0], Comments::before_blank)) {
        rows_.push_back(record);
      }
    }
    if (rows_.empty()) rows_ = sample.records;
    if (!rows_.empty()) find_start(sample);
  }

  /// May be called once.
  TableReader open() {
    start_.has_names = true;
    return {std::move(start_), options_};
  }

  /// Whether the rows are a square of numbers, with or without labels above and beside it.
  [[nodiscard]] bool resembles_matrix() const {
    return is_square(0, 0) || is_square(0, 1) || is_square(1, 0) || is_square(1, 1);
  }

  /// Whether two columns of the first rows have a name in common, other than a number.
  [[nodiscard]] bool share_a_name(std::size_t i, std::size_t j) const {
    std::set<std::string_view> names;
    for (const SampledRecord& row : rows_) {
      if (i < row.cells.size()) names.insert(trimmed(row.cells[i]));
    }
    return std::ranges::any_of(rows_, [&](const SampledRecord& row) {
      return j < row.cells.size() && names.contains(trimmed(row.cells[j])) &&
             !is_missing(row.cells[j]) && !looks_numeric(row.cells[j]);
    });
  }

  std::vector<std::string> comments;  ///< Those above the table.
  std::vector<std::string> notes;
  bool doubtful_header = false;  ///< Whether the first row was taken as data for want of a sign.

 private:
  void skip_line() { start_.window.skip_line(start_.line++); }

  void skip_comments() {
    while (true) {
      const std::string_view line = start_.window.peek_line(start_.line);
      if (start_.window.text().empty()) return;
      if (line.size() == 5 && line.starts_with("sep=")) {
        if (options_.separator == 0) options_.separator = line.back();
      } else if (is_comment(line, Comments::before_blank)) {
        comments.emplace_back(line);
      } else if (!trimmed(line).empty()) {
        if (!start_.window.complete()) start_.window.read_more(start_.line);
        return;
      }
      skip_line();
    }
  }

  /// Whether the commas that `rival` splits at are those of rows such as "a b 1,5".
  static bool has_decimal_commas(const TableSample& blanks, const TableSample& rival) {
    const auto ends_in_decimal = [](const std::vector<std::string>& cells) {
      return cells.back().contains(',') && looks_numeric(cells.back());
    };
    return rival.separator == ',' && rival.width == 2 && blanks.width >= 3 &&
           blanks.count_usual(ends_in_decimal) >= rival.agreeing;
  }

  /// A small square counts only if its diagonal is 0, since it may as well be a few weighted edges.
  [[nodiscard]] bool is_square(std::size_t top, std::size_t left) const {
    if (rows_.size() <= top) return false;
    const std::size_t size = rows_.back().cells.size() - left;
    const std::size_t rows = rows_.size() - top;
    const bool cut_short = rows < size && size >= 100;
    if (size < 3 || (rows != size && !cut_short)) return false;
    for (std::size_t i = 0; i < rows; ++i) {
      const auto cells = std::span(rows_[top + i].cells).subspan(left);
      const auto is_entry = [](auto& cell) { return looks_numeric(cell) || is_missing(cell); };
      if (cells.size() != size || !std::ranges::all_of(cells, is_entry)) return false;
      if (size < 5 && parse_standard(trimmed(cells[i])).value_or(0) != 0) return false;
    }
    return true;
  }

  [[nodiscard]] TableSample best_sample() const {
    const auto sample_with = [&](char separator) {
      return sample_table(start_.window, separator, start_.line, 200);
    };
    if (options_.separator != 0) return sample_with(options_.separator);
    TableSample best;
    for (const char separator : {'\t', ';', ',', '|', blank_separator}) {
      TableSample sample = sample_with(separator);
      if (separator == blank_separator && has_decimal_commas(sample, best)) return sample;
      // Names may hold blanks, so blanks need a clear lead.
      const std::size_t lead = separator == blank_separator ? best.agreeing / 2 : 0;
      if (sample.width >= 2 && sample.agreeing > best.agreeing + lead) best = std::move(sample);
    }
    return best.width >= 2 ? best : sample_with(blank_separator);
  }

  [[nodiscard]] bool holds_numbers(std::size_t column) const {
    int lead = 0;
    for (const SampledRecord& row : std::span(rows_).subspan(rows_.size() / 2)) {
      if (column >= row.cells.size() || is_missing(row.cells[column])) continue;
      lead += looks_numeric(row.cells[column]) ? 1 : -1;
    }
    return lead > 0;
  }

  /// Whether one of a row's first two cells is also in a different row.
  [[nodiscard]] bool recurs(const SampledRecord& row) const {
    const auto ends = [](const SampledRecord& of) {
      return std::span(of.cells).first(std::min<std::size_t>(of.cells.size(), 2));
    };
    return std::ranges::any_of(rows_, [&](const SampledRecord& other) {
      return !std::ranges::equal(ends(other), ends(row)) &&
             std::ranges::find_first_of(ends(row), ends(other), [](auto& a, auto& b) {
               return !trimmed(a).empty() && trimmed(a) == trimmed(b);
             }) != ends(row).end();
    });
  }

  [[nodiscard]] bool names_chosen_columns(const SampledRecord& row) const {
    return !options_.columns.empty() && std::ranges::all_of(options_.columns, [&](auto& name) {
      return !looks_numeric(name) &&
             std::ranges::any_of(row.cells, [&](auto& cell) { return is_one_of(cell, {name}); });
    });
  }

  static bool names_both_ends(const SampledRecord& row) {
    return std::ranges::any_of(row.cells, names_start) && std::ranges::any_of(row.cells, names_end);
  }

  [[nodiscard]] bool is_header(const SampledRecord& row) const {
    if (names_chosen_columns(row)) return true;
    std::size_t words = 0;
    for (std::size_t j = 0; j < row.cells.size(); ++j) {
      if (!holds_numbers(j)) continue;
      if (looks_numeric(row.cells[j])) return false;
      if (!is_missing(row.cells[j])) ++words;
    }
    if (names_both_ends(row)) return true;
    if (row.cells.size() < 2 || recurs(row)) return false;
    return words > 0 ||
           (row.cells[0].ends_with('1') && row.cells[1].ends_with('2') &&
            !looks_numeric(row.cells[0]) &&
            heading_stem(row.cells[0]) == heading_stem(row.cells[1]) && rows_.size() > 1 &&
            heading_stem(row.cells[0]) != heading_stem(rows_.back().cells[0]));
  }

  void find_start(const TableSample& sample) {
    std::size_t first = 0;
    if (options_.header == Header::detect) {
      options_.header = Header::absent;
      for (std::size_t i = 0; i < std::min<std::size_t>(rows_.size(), 5); ++i) {
        if (options_.header == Header::present && rows_[i].cells == rows_[first].cells) break;
        if (is_header(rows_[i])) {
          options_.header = Header::present;
          first = i;
          if (names_both_ends(rows_[i])) break;
        } else if (options_.header == Header::present || recurs(rows_[i]) ||
                   looks_numeric(rows_[i].cells[0])) {
          break;
        }
      }
      doubtful_header = options_.header == Header::absent && !looks_numeric(rows_[0].cells[0]) &&
                        !recurs(rows_[0]);
    }
    if (holds_numbers(0)) start_.comments = Comments::all;
    for (const SampledRecord& title : sample.records) {
      if (title.line == rows_[first].line) break;
      if (looks_numeric(title.cells[0]) && holds_numbers(0) &&
          title.cells.size() <= sample.width + 1) {
        fail("line ", title.line, " has ", title.used_width(), " cells where the table has ",
             sample.width, "; if it is not data, skip it");
      }
    }
    if (rows_[first].line != sample.records[0].line) {
      notes.push_back(concat("the table starts on line ", rows_[first].line,
                             "; the lines above it are skipped, from ",
                             excerpt(sample.records[0].cells[0])));
    }
    start_.window.consume(rows_[first].offset);
    start_.line = rows_[first].line;
    // A header such as "#from,to" is then a comment, and no row of data may take its place.
    if (is_comment(start_.window.text(), start_.comments)) {
      skip_line();
      options_.header = Header::absent;
    }
  }

  TableStart start_;
  TableOptions options_;
  std::vector<SampledRecord> rows_;  ///< The sampled records that could hold a pair.
};

/// The columns that the caller chose, of which there are from `least` to `most`; or none.
inline std::vector<std::size_t> chosen_columns(const TableReader& table, const ColumnList& names,
                                               std::size_t least, std::size_t most) {
  std::vector<std::size_t> chosen;
  for (const std::string& name : names) {
    for (const std::size_t column : table.find_columns(name)) chosen.push_back(column);
  }
  if (!chosen.empty()) {
    checked("the number of columns", Integer(chosen.size()), Integer(least), Integer(most));
  }
  return chosen;
}

/// The columns whose headings pass a test.
template <class Test>
std::vector<std::size_t> columns_called(const TableReader& table, Test test) {
  std::vector<std::size_t> found;
  for (std::size_t j = 0; j < table.columns().size(); ++j) {
    if (test(table.columns()[j].name)) found.push_back(j);
  }
  return found;
}

/// The columns called source and target or the like, or else the first two that `may_be_end`.
template <class Test>
std::vector<std::size_t> end_columns(const TableReader& table, Test may_be_end) {
  const std::vector<std::size_t> starts = columns_called(table, names_start);
  const std::vector<std::size_t> ends = columns_called(table, names_end);
  if (!starts.empty() && !ends.empty()) return {starts[0], ends[0]};
  std::vector<std::size_t> found;
  for (std::size_t j = 0; j < table.columns().size() && found.size() < 2; ++j) {
    const bool row_labels = j == 0 && table.has_header() && table.columns().size() > 2 &&
                            table.columns()[0].name.empty();
    if (!row_labels && table.columns()[j].kind != ColumnKind::empty && may_be_end(j)) {
      found.push_back(j);
    }
  }
  return found;
}

[[gnu::always_inline]] inline std::string_view name_in(const TableReader& table,
                                                       std::size_t column) {
  const std::string_view name = trimmed(table.cells()[column]);
  if (name.empty()) {
    fail("line ", table.line(), ", ", table.describe_column(column), " is empty; expected a name");
  }
  return name;
}

/// Whether a row repeats the header, as it does where files were joined.
inline bool repeats_header(const TableReader& table, std::span<const std::size_t> columns) {
  return table.has_header() && std::ranges::all_of(columns, [&](std::size_t j) {
           return trimmed(table.cells()[j]) == table.columns()[j].name;
         });
}

}  // namespace lode::inline LODE_ISA::detail
