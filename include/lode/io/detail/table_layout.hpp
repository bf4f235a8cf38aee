// Works out from a sample where a table starts, what its columns are called, and which hold
// numbers.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/io/detail/numbers.hpp>
#include <lode/io/detail/table_sample.hpp>
#include <lode/io/table_options.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace lode::inline LODE_ISA {

enum class ColumnKind : std::uint8_t { numbers, text, empty };

struct TableColumn {
  std::string name = {};  ///< From the header, without blanks around it. May be empty.
  ColumnKind kind = ColumnKind::empty;
};

namespace detail {

class TableLayout {
 public:
  TableLayout(TableSample sample, Header header)
      : sample_(std::move(sample)), rows_(sample_.records) {
    if (rows_.empty()) return;
    std::size_t used = 0;
    for (const SampledRecord& record : rows_) {
      if (record.cells.size() == sample_.width || record.cells.size() + 1 == sample_.width)
        used = std::max(used, record.used_width());
    }
    columns.resize(used == 0 ? sample_.width : used);
    classify_columns();
    if (header != Header::absent) find_header(header);
    if (!has_header)
      skip_titles(
          std::ranges::find_if(rows_, [&](const auto& r) { return fits(r) && !r.is_comment(); }));
    if (has_header && !rows_.empty() && is_units_row(rows_.front())) {
      notes.push_back(
          concat("line ", rows_.front().line, " holds units or headings, and is skipped"));
      rows_ = rows_.subspan(1);
    }
    classify_columns();
    if (header == Header::detect && !has_header) refuse_numbered_header();
  }

  TableLayout(const TableLayout&) = delete;
  TableLayout& operator=(const TableLayout&) = delete;
  ~TableLayout() = default;

  /// The last record above the data, or null.
  [[nodiscard]] const SampledRecord* last_heading() const {
    const std::size_t headings = sample_.records.size() - rows_.size();
    return headings == 0 ? nullptr : &sample_.records[headings - 1];
  }

  /// The decimal mark that most numbers prove, else the one that goes with the separator, else 0.
  [[nodiscard]] char decimal_mark() const {
    std::size_t points = 0;
    std::size_t commas = 0;
    for_each_cell([&](std::size_t j, const std::string& cell) {
      const char mark =
          columns[j].kind == ColumnKind::numbers ? Readings(cell).proven_mark() : char{0};
      if (mark != 0) ++(mark == '.' ? points : commas);
    });
    if (points + commas > 0) return points >= commas ? '.' : ',';
    return sample_.separator == ',' ? '.' : 0;
  }

  std::vector<TableColumn> columns;
  bool has_header = false;
  std::vector<std::string> notes;

 private:
  using Records = std::span<const SampledRecord>;

  [[nodiscard]] bool fits(const SampledRecord& record) const {
    return record.cells.size() >= columns.size() && record.used_width() <= columns.size();
  }

  template <class Visit>
  void for_each_cell(Visit visit) const {
    for (const SampledRecord& record : rows_) {
      for (std::size_t j = 0; j < columns.size() && fits(record); ++j) visit(j, record.cells[j]);
    }
  }

  /// Until the header is found it is counted too, so its text is forgiven.
  void classify_columns() {
    std::vector<std::size_t> numbers(columns.size());
    std::vector<std::size_t> words(columns.size());
    for_each_cell([&](std::size_t j, const std::string& cell) {
      if (!is_missing(cell)) ++(looks_numeric(cell) ? numbers : words)[j];
    });
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const std::size_t forgiven = has_header ? 0 : 2;
      const bool numeric = numbers[j] > 0 && numbers[j] + forgiven >= words[j];
      const ColumnKind otherwise = words[j] > 0 ? ColumnKind::text : ColumnKind::empty;
      columns[j].kind = numeric ? ColumnKind::numbers : otherwise;
    }
  }

  /// How many of a record's cells in the columns of numbers satisfy `test`.
  template <class Test>
  [[nodiscard]] std::size_t count_in_numeric(const SampledRecord& record, Test test) const {
    std::size_t count = 0;
    for (std::size_t j = 0; j < columns.size() && fits(record); ++j) {
      count += columns[j].kind == ColumnKind::numbers && test(record.cells[j]) ? 1U : 0U;
    }
    return count;
  }

  static bool is_word(const std::string& cell) { return !is_missing(cell) && !looks_numeric(cell); }

  /// How well a record would do as the header: its distinct, non-empty cells.
  [[nodiscard]] std::size_t distinct_names(const SampledRecord& record) const {
    std::set<std::string_view> names;
    for (const std::string& cell : record.cells) names.insert(trimmed(cell));
    names.erase("");
    return fits(record) ? names.size() : 0;
  }

  void find_header(Header mode) {
    const auto is_data = [&](const SampledRecord& r) {
      return !r.is_comment() && count_in_numeric(r, looks_numeric) > count_in_numeric(r, is_word);
    };
    const auto data = std::ranges::find_if(rows_, is_data);
    auto best = rows_.end();
    for (auto record = rows_.begin(); record != data; ++record) {
      if (distinct_names(*record) == 0 ||
          (data != rows_.end() && count_in_numeric(*record, is_word) == 0))
        continue;
      // A header directly over the data beats details that a gap separates from it.
      const bool after_gap =
          data != rows_.end() && record != rows_.begin() && record->line > (record - 1)->line + 1;
      if (best == rows_.end() || after_gap || best->is_comment() ||
          distinct_names(*record) > distinct_names(*best))
        best = record;
      if (data == rows_.end() && 2 * distinct_names(*best) > columns.size()) break;
    }
    // With a number among the words, it may as well be a row with a typing error.
    if (best != rows_.end() && mode == Header::detect &&
        count_in_numeric(*best, looks_numeric) == count_in_numeric(*best, is_word) &&
        data != rows_.end()) {
      fail("line ", best->line, " mixes numbers and words; say whether it is a header");
    }
    if (best == rows_.end() && mode == Header::present) best = data;
    if (best == rows_.end()) return;
    skip_titles(best);
    for (std::size_t j = 0; j < columns.size(); ++j)
      columns[j].name = trimmed(rows_.front().cells[j]);
    if (columns[0].name.starts_with("# ")) columns[0].name.erase(0, 2);
    has_header = true;
    rows_ = rows_.subspan(1);
  }

  void skip_titles(Records::iterator start) {
    if (start == rows_.begin() || start == rows_.end()) return;
    for (auto title = rows_.begin(); title != start; ++title) {
      const auto is_value = [](const std::string& cell) { return !is_word(cell); };
      if (!fits(*title) && std::ranges::all_of(title->cells, is_value)) {
        fail("line ", title->line, " has ", title->cells.size(), " cells where the table has ",
             columns.size(), "; if it is not data, skip it");
      }
    }
    notes.push_back(concat("the table starts on line ", start->line,
                           "; the lines above it are skipped, from ",
                           excerpt(rows_.front().cells.front())));
    rows_ = {start, rows_.end()};
  }

  [[nodiscard]] bool is_units_row(const SampledRecord& record) const {
    const auto is_unit = [](const std::string& cell) {
      return is_word(cell) && !cell.starts_with('#');
    };
    const auto in_brackets = [](const std::string& cell) {
      return is_word(cell) && (cell.starts_with('(') || cell.starts_with('['));
    };
    const auto dash_or_nothing = [](const std::string& cell) { return is_one_of(cell, {"-", ""}); };
    return count_in_numeric(record, looks_numeric) == 0 &&
           (count_in_numeric(record, is_unit) >= 2 || count_in_numeric(record, in_brackets) >= 1 ||
            std::ranges::all_of(record.cells, dash_or_nothing));
  }

  /// Headers such as 0,1,2 (from pandas) or country,2019,2020 look like data.
  void refuse_numbered_header() const {
    const auto counts_up = [&](const SampledRecord& record) {
      std::vector<double> values;
      const auto collect = [&](const std::string& cell) {
        if (!is_missing(cell))
          values.push_back(std::ranges::all_of(cell, is_digit) ? parse_standard(cell).value_or(-2)
                                                               : -2);
        return true;
      };
      static_cast<void>(count_in_numeric(record, collect));
      const bool consecutive = std::ranges::adjacent_find(values, [](double a, double b) {
                                 return b != a + 1;
                               }) == values.end();
      return values.size() >= 2 && consecutive ? values[0] : -1;
    };
    if (rows_.size() < 3) return;
    const double first = counts_up(rows_[0]);
    const auto has_fraction = [](const std::string& cell) {
      return cell.find_first_of(".,") != std::string::npos;
    };
    const bool years = first >= 1800 && first <= 2100 && counts_up(rows_[1]) < 0;
    const bool indices = (first == 0 || (first == 1 && columns.size() > 3)) &&
                         count_in_numeric(rows_[1], has_fraction) >= 2;
    if (years || indices)
      fail("line ", rows_[0].line, " counts up from ", first,
           ", as headings might; say whether it is a header");
  }

  TableSample sample_;
  Records rows_;  ///< The records that are not yet known to be headings.
};

}  // namespace detail
}  // namespace lode::inline LODE_ISA
