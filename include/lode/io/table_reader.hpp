// Reads CSV, TSV and blank-separated tables a row at a time, as text or as numbers.
//
// The separator, header, title rows and decimal mark come from the first rows. Whatever is left
// out is listed in `notes()`, and what could be read in two ways is an Error (docs/files.md).
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/io/detail/numbers.hpp>
#include <lode/io/detail/plain_rows.hpp>
#include <lode/io/detail/records.hpp>
#include <lode/io/detail/table_layout.hpp>
#include <lode/io/detail/table_sample.hpp>
#include <lode/io/detail/text_window.hpp>
#include <lode/io/table_options.hpp>

#include <algorithm>
#include <cstddef>
#include <istream>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA {

namespace detail {

/// Which lines that start with # or % are skipped, wherever they are.
enum class Comments : std::uint8_t { none, before_blank, all };

/// `text` is the rest of a TextWindow.
inline bool is_comment(std::string_view text, Comments kind) {
  if (!text.starts_with('#') && !text.starts_with('%')) return false;
  return kind == Comments::all || text.size() == 1 || text[1] == text[0] || is_blank(text[1]) ||
         is_line_end(text[1]);
}

struct TableStart {
  TextWindow window;
  std::size_t line = 1;
  Comments comments = Comments::none;
  bool has_names = false;  ///< A name may be "sum", so a row of totals must have an empty cell too.
};

}  // namespace detail

template <Real T>
class TableRows;

class TableReader {
 public:
  /// `in` must outlive the reader.
  explicit TableReader(std::istream& in, const TableOptions& options = {})
      : TableReader(detail::TableStart{detail::TextWindow(in)}, options) {}

  /// For readers that look at the top of the text themselves.
  TableReader(detail::TableStart start, const TableOptions& options)
      : window_(std::move(start.window)),
        splitter_(detail::no_separator),
        separator_(options.separator),
        comments_(start.comments),
        has_names_(start.has_names),
        next_line_(start.line) {
    if (options.decimal_mark != 0 && options.decimal_mark != '.' && options.decimal_mark != ',') {
      detail::fail("decimal_mark is '", options.decimal_mark, "'; expected '.' or ','");
    }
    skip_preamble(detail::checked("skip_lines", options.skip_lines, 0));
    if (separator_ == '"' || separator_ == '\r') {
      detail::fail("separator is a quote or a carriage return; expected another character");
    }
    if (separator_ == 0) {
      separator_ = detail::detect_separator(window_, next_line_, options.decimal_mark);
    }
    splitter_ = detail::RecordSplitter(separator_);

    detail::TableLayout layout(detail::sample_table(window_, separator_, next_line_, 1000),
                               options.header);
    decimal_marks_ = options.decimal_mark == 0
                         ? layout.decimal_marks()
                         : std::string(layout.columns.size(), options.decimal_mark);
    if (const detail::SampledRecord* heading = layout.last_heading()) {
      window_.consume(heading->offset);
      next_line_ = heading->line;
      next_record();
    }
    columns_ = std::move(layout.columns);
    notes_ = std::move(layout.notes);
    has_header_ = layout.has_header;
    drop_totals_ = !options.keep_totals &&
                   std::ranges::count(columns_, ColumnKind::numbers, &TableColumn::kind) > 0;
  }

  [[nodiscard]] const std::vector<TableColumn>& columns() const { return columns_; }
  [[nodiscard]] bool has_header() const { return has_header_; }
  [[nodiscard]] char separator() const { return separator_; }

  /// Moves to the next row that holds anything. False at the end.
  [[gnu::always_inline]] bool next_row() {
    while (next_record()) {
      if (record_is_row()) return true;
    }
    return false;
  }

  /// The cells of the row, byte for byte but without their quotes. Valid until `next_row`.
  [[nodiscard]] std::span<const std::string_view> cells() const {
    return splitter_.cells().first(columns_.size());
  }
  /// The line on which the row starts, from 1.
  [[nodiscard]] std::size_t line() const { return line_; }

  /// A cell of the row as a finite number, or nothing if it is missing. Other text is an Error.
  [[gnu::always_inline]] std::optional<double> number(std::size_t column) {
    if (column >= decimal_marks_.size()) [[unlikely]]
      fail_on_column(column);
    const std::string_view cell = splitter_.cells()[column];
    double value = 0;
    if (detail::parse_cell(cell, decimal_marks_[column], value)) [[likely]] {
      return value;
    }
    // Unpacked and packed again, or GCC passes the common case through memory too.
    const std::optional<double> unusual = unusual_number(cell, column);
    if (!unusual) return std::nullopt;
    value = *unusual;
    return value;
  }

  /// The index of the column with this name, in any letter case, or else with this number from 1.
  [[nodiscard]] std::size_t find_column(std::string_view name) const {
    const std::vector<std::size_t> found = find_columns(name);
    if (found.size() != 1) detail::fail(detail::excerpt(name), " is several columns; expected one");
    return found[0];
  }

  /// The same, but also takes a range of numbers such as "2-5".
  [[nodiscard]] std::vector<std::size_t> find_columns(std::string_view name) const {
    name = detail::trimmed(name);
    std::vector<std::size_t> found;
    for (const bool exact : {true, false}) {
      for (std::size_t j = 0; j < columns_.size() && !name.empty(); ++j) {
        if (exact ? columns_[j].name == name
                  : detail::equal_ignoring_case(columns_[j].name, name)) {
          found.push_back(j);
        }
      }
      if (found.size() > 1) {
        detail::fail(found.size(), " columns are called ", detail::excerpt(name),
                     "; choose one by its number");
      }
      if (found.size() == 1) return found;
    }
    std::size_t first = 0;
    const char* const end = name.data() + name.size();
    const char* rest = std::from_chars(name.data(), end, first).ptr;
    std::size_t last = first;
    if (rest + 1 < end && *rest == '-') rest = std::from_chars(rest + 1, end, last).ptr;
    if (rest != end || first < 1 || first > last || last > columns_.size()) fail_on_column(name);
    for (std::size_t j = first; j <= last; ++j) found.push_back(j - 1);
    return found;
  }

  /// A column as messages name it.
  [[nodiscard]] std::string describe_column(std::size_t column) const {
    if (column >= columns_.size()) fail_on_column(column);
    const std::string& name = columns_[column].name;
    return detail::concat("column ", column + 1, name.empty() ? "" : " ",
                          name.empty() ? "" : detail::excerpt(name));
  }

  /// The rows so far that were blank or held only separators.
  [[nodiscard]] std::size_t empty_rows() const { return empty_rows_; }

  /// Those of them that had a cell for each column, as a row does whose values are all missing.
  [[nodiscard]] std::size_t rows_without_values() const { return rows_without_values_; }

  /// What has been left out or assumed so far, in sentences for the user.
  [[nodiscard]] std::vector<std::string> notes() const {
    std::vector<std::string> all = notes_;
    if (empty_rows_ > 0) all.push_back(detail::concat("empty rows skipped: ", empty_rows_));
    return all;
  }

 private:
  template <Real>
  friend class TableRows;

  /// Skips the caller's lines and Excel's "sep=;", and reads enough to sample.
  void skip_preamble(std::size_t lines) {
    while (next_line_ <= lines && next_record()) {
    }
    const auto line_ends = [&] {
      return std::ranges::count_if(window_.text(), detail::is_line_end);
    };
    while (!window_.complete() && window_.text().size() < detail::longest_line &&
           line_ends() < 20) {
      window_.read_more(next_line_);
    }
    const std::string_view first = window_.text().substr(0, window_.text().find_first_of("\r\n"));
    if (first.size() == 5 && first.starts_with("sep=")) {
      if (separator_ == 0) separator_ = first.back();
      next_record();
    }
  }

  [[gnu::always_inline]] bool next_record() {
    using Outcome = detail::RecordSplitter::Outcome;
    while (true) {
      // Some text stays ahead, so that a totals row can tell whether it is the last.
      const bool enough = window_.complete() || window_.text().size() > 4096;
      if (window_.complete() && window_.text().empty()) return false;
      if (comments_ != detail::Comments::none && detail::is_comment(window_.text(), comments_)) {
        window_.skip_line(next_line_++);
        continue;
      }
      const Outcome outcome =
          enough ? splitter_.split(window_.text(), window_.complete()) : Outcome::needs_more_text;
      if (outcome == Outcome::record) [[likely]] {
        break;
      }
      if (outcome == Outcome::unclosed_quote) {
        detail::fail("line ", next_line_, " opens a quote that does not close");
      }
      window_.read_more(next_line_);
    }
    window_.consume(splitter_.bytes());
    line_ = next_line_;
    next_line_ += splitter_.lines();
    return true;
  }

  [[gnu::always_inline]] bool record_is_row() {
    const detail::Cells all = splitter_.cells();
    return detail::is_plain_row(all, columns_.size()) || accept_unusual_row(all);
  }

  [[gnu::noinline]] bool accept_unusual_row(detail::Cells all) {
    if (detail::is_empty_record(all)) {
      ++empty_rows_;
      if (all.size() == columns_.size() && (all.size() > 1 || splitter_.was_quoted())) {
        ++rows_without_values_;
      }
      return false;
    }
    const auto is_filled = [](std::string_view cell) { return !detail::trimmed(cell).empty(); };
    const std::string_view label = *std::ranges::find_if(all, is_filled);
    const bool is_whole = std::ranges::count_if(all, is_filled) >= std::ssize(columns_);
    if (drop_totals_ && window_.complete() &&
        detail::is_one_of(label, {"total", "totals", "total:", "sum", "grand total"}) &&
        window_.text().find_first_not_of(std::string{' ', '\t', '\r', '\n', separator_}) ==
            std::string_view::npos) {
      const bool kept = has_names_ && is_whole;
      notes_.push_back(detail::concat(
          "line ", line_,
          kept ? " may be a row of totals, and is kept" : " is a row of totals, and is skipped"));
      if (!kept) return false;
    }
    if (all.size() < columns_.size() || !detail::is_empty_record(all.subspan(columns_.size()))) {
      detail::fail("line ", line_, " has ", all.size(), " cells where the table has ",
                   columns_.size(), "; it starts with ", detail::excerpt(all[0]));
    }
    return true;
  }

  [[gnu::noinline]] std::optional<double> unusual_number(std::string_view cell,
                                                         std::size_t column) {
    char& mark = decimal_marks_[column];
    if (detail::is_missing(cell)) return std::nullopt;
    const detail::Readings readings(cell);
    const auto refuse = [&](const auto&... why) {
      detail::fail("line ", line_, ", ", describe_column(column), ": ", detail::excerpt(cell),
                   why...);
    };
    if (!readings.is_number()) {
      refuse(" is not a finite number; correct it, or choose other columns");
    }
    if (mark != 0) {
      refuse(" does not fit the column's decimal mark '", mark,
             "'; correct it, or set the decimal mark");
    }
    // Semicolons go with decimal commas, so there "1.234" may be a thousand as well.
    if (readings.ambiguous() && (separator_ == ';' || cell.contains(','))) {
      refuse(" may be ", readings.with_point.value_or(0), " or ", readings.with_comma.value_or(0),
             "; set the decimal mark");
    }
    mark = readings.ambiguous() ? '.' : readings.proven_mark();
    return readings.with_point ? readings.with_point : readings.with_comma;
  }

  [[noreturn]] void fail_on_column(std::size_t column) const {
    detail::fail("column is ", column, "; expected an index below ", columns_.size());
  }

  [[noreturn]] void fail_on_column(std::string_view name) const {
    if (columns_.empty()) detail::fail("the table is empty");
    std::string choices = detail::concat("a number from 1 to ", columns_.size());
    for (std::size_t j = 0; j < std::min<std::size_t>(columns_.size(), 20) && has_header_; ++j) {
      choices += (j == 0 ? ", or one of " : ", ") + detail::excerpt(columns_[j].name);
    }
    detail::fail("there is no column ", detail::excerpt(name), "; expected ", choices,
                 has_header_ ? "" : " (no header was found)");
  }

  detail::TextWindow window_;
  detail::RecordSplitter splitter_;
  char separator_;
  detail::Comments comments_;
  bool has_names_;
  std::string decimal_marks_;  ///< One for each column; 0 until a number proves it.
  std::vector<TableColumn> columns_;
  std::vector<std::string> notes_;
  bool has_header_ = false;
  bool drop_totals_ = false;
  std::size_t line_ = 0;
  std::size_t next_line_;
  std::size_t empty_rows_ = 0;
  std::size_t rows_without_values_ = 0;
};

}  // namespace lode::inline LODE_ISA
