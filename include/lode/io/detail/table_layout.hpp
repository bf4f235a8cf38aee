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
#include <functional>
#include <ranges>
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
      if (record.cells.size() == sample_.width || record.cells.size() + 1 == sample_.width) {
        used = std::max(used, record.used_width());
      }
    }
    columns.resize(used == 0 ? sample_.width : used);
    classify_columns();
    if (header != Header::absent) {
      align_header();
      find_header(header);
    }
    if (!has_header) {
      skip_titles(
          std::ranges::find_if(rows_, [&](const auto& r) { return fits(r) && !r.is_comment(); }));
    }
    if (has_header && header == Header::detect && !rows_.empty() && is_units_row(rows_.front())) {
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

  /// For each column, the decimal mark that most of its numbers prove. Failing that, a point if
  /// commas part the cells or other columns have points alone; a comma if semicolons do and they
  /// have commas alone; else 0.
  [[nodiscard]] std::string decimal_marks() const {
    std::vector<std::size_t> points(columns.size());
    std::vector<std::size_t> commas(columns.size());
    for_each_cell([&](std::size_t j, const std::string& cell) {
      const char mark =
          columns[j].kind == ColumnKind::numbers ? Readings(cell).proven_mark() : char{0};
      if (mark != 0) ++(mark == '.' ? points : commas)[j];
    });
    const auto any = [](const auto& counts) {
      return std::ranges::any_of(counts, std::identity{});
    };
    std::string marks(columns.size(), 0);
    if (sample_.separator == ',' || (any(points) && !any(commas))) {
      marks.assign(columns.size(), '.');
    }
    if (sample_.separator == ';' && any(commas) && !any(points)) marks.assign(columns.size(), ',');
    for (std::size_t j = 0; j < marks.size(); ++j) {
      if (points[j] + commas[j] > 0) marks[j] = points[j] >= commas[j] ? '.' : ',';
    }
    return marks;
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

  [[nodiscard]] bool is_data(const SampledRecord& record) const {
    return count_in_numeric(record, looks_numeric) > count_in_numeric(record, is_word);
  }

  /// NumPy's header has a cell too many, "#", and R's has none for its row labels.
  void align_header() {
    const auto first = std::ranges::find_if(
        sample_.records, [&](const auto& r) { return fits(r) && !r.is_comment(); });
    if (first == sample_.records.begin() || first == sample_.records.end() || !is_data(*first)) {
      return;
    }
    std::vector<std::string>& names = (first - 1)->cells;
    const bool counts_rows = first->cells[0] == "1" && first + 1 != sample_.records.end() &&
                             (first + 1)->cells[0] == "2";
    if (names.size() == columns.size() + 1 && names[0] == "#") {
      names.erase(names.begin());
    } else if (names.size() + 1 == columns.size() && (first - 1)->line + 1 == first->line &&
               std::ranges::all_of(names, is_word) &&
               (counts_rows || columns[0].kind == ColumnKind::text)) {
      names.emplace(names.begin());
    }
  }

  /// Whether every column has a name of its own, except perhaps the first.
  [[nodiscard]] bool names_all(const SampledRecord& record) const {
    return !record.is_comment() &&
           distinct_names(record) + (record.cells[0].empty() ? 1 : 0) >= columns.size();
  }

  /// With as many cells like "3" or "12ms" as plain words, it may as well be a row with a typing
  /// error.
  void refuse_mistyped_row(const SampledRecord& record) const {
    const auto like_a_number = [](const std::string& cell) {
      return looks_numeric(cell) ||
             (is_word(cell) &&
              (is_digit(cell[0]) ||
               (cell.size() > 1 && (cell[0] == '<' || cell[0] == '>') && is_digit(cell[1]))));
    };
    const auto plain_word = [&](const std::string& cell) {
      return is_word(cell) && !like_a_number(cell);
    };
    if (count_in_numeric(record, like_a_number) >= count_in_numeric(record, plain_word)) {
      fail("line ", record.line, " mixes numbers and words; say whether it is a header");
    }
  }

  /// The header is the first row of words that names all columns, or else the one that names most.
  void find_header(Header mode) {
    const auto data = std::ranges::find_if(rows_, [&](const auto& r) { return is_data(r); });
    auto best = rows_.end();
    for (auto record = rows_.begin(); record != data; ++record) {
      if (distinct_names(*record) == 0 ||
          (data != rows_.end() && count_in_numeric(*record, is_word) == 0)) {
        continue;
      }
      if (best != rows_.end() && 2 * distinct_names(*best) > columns.size() && record > best + 1) {
        break;
      }
      if (best == rows_.end() || best->is_comment() ||
          distinct_names(*record) > distinct_names(*best)) {
        best = record;
      }
      if (names_all(*best) || (data == rows_.end() && 2 * distinct_names(*best) > columns.size())) {
        break;
      }
    }
    if (mode == Header::detect && best != rows_.end() && data != rows_.end() && data > best + 1 &&
        (data - 1)->line > (data - 2)->line + 1 && names_all(*(data - 1))) {
      fail("line ", best->line, " and line ", (data - 1)->line,
           " both look like the header; if the first is not, skip it");
    }
    if (mode == Header::detect && best != rows_.end() && data != rows_.end()) {
      refuse_mistyped_row(*best);
    }
    if (best == rows_.end() && mode == Header::present) best = data;
    if (best == rows_.end()) return;
    skip_titles(best);
    for (std::size_t j = 0; j < columns.size(); ++j) {
      columns[j].name = trimmed(rows_.front().cells[j]);
    }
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

  /// Words over the columns of numbers, and no label in the others, as a row of data would have.
  [[nodiscard]] bool is_units_row(const SampledRecord& record) const {
    const auto in_brackets = [](const std::string& cell) {
      return is_word(cell) && (cell.starts_with('(') || cell.starts_with('['));
    };
    const auto is_unit = [](const std::string& cell) {
      return is_word(cell) && cell.find_first_of("#<>") != 0;
    };
    const auto dash_or_nothing = [](const std::string& cell) { return is_one_of(cell, {"-", ""}); };
    if (!fits(record) || count_in_numeric(record, looks_numeric) > 0) return false;
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const std::string& cell = record.cells[j];
      if (columns[j].kind != ColumnKind::numbers && !dash_or_nothing(cell) && !in_brackets(cell)) {
        return false;
      }
    }
    return count_in_numeric(record, is_unit) >= 2 || count_in_numeric(record, in_brackets) >= 1 ||
           std::ranges::all_of(record.cells, dash_or_nothing);
  }

  /// The cells in the columns of numbers, if there are several and all are whole numbers.
  [[nodiscard]] std::vector<double> whole_numbers(const SampledRecord& record) const {
    std::vector<double> values;
    for (std::size_t j = 0; j < columns.size() && fits(record); ++j) {
      const std::string_view cell = trimmed(record.cells[j]);
      if (columns[j].kind != ColumnKind::numbers || cell.empty()) continue;
      if (!std::ranges::all_of(cell, is_digit)) return {};
      values.push_back(parse_standard(cell).value_or(0));
    }
    return values.size() < 2 ? std::vector<double>() : values;
  }

  /// The sizes of a record's plain numbers.
  static std::vector<double> magnitudes(const auto& record) {
    std::vector<double> values;
    for (std::string cell : record.cells) {
      std::ranges::replace(cell, ',', '.');
      if (const auto value = parse_standard(trimmed(cell))) values.push_back(std::abs(*value));
    }
    return values;
  }

  /// Whether the first row runs one way, far beyond the rows under it, as wavelengths do.
  [[nodiscard]] bool starts_with_axis() const {
    const std::vector<double> first = magnitudes(rows_[0]);
    const auto has_step = [&](auto way) {
      return std::ranges::adjacent_find(first, way) != first.end();
    };
    if (rows_.size() < 6 || first.size() < 4 ||
        (has_step(std::less_equal{}) && has_step(std::greater_equal{}))) {
      return false;
    }
    return std::ranges::all_of(rows_ | std::views::drop(1), [&](const auto& row) {
      const std::vector<double> own = magnitudes(row);
      return own.size() <= first.size() + 1 &&
             std::ranges::all_of(
                 std::views::zip(own | std::views::reverse, first | std::views::reverse),
                 [](const auto& pair) { return 3 * std::get<0>(pair) < std::get<1>(pair); });
    });
  }

  /// Headers such as 0,1,2 (from pandas), country,1990,2000 or 400,410,420 look like data.
  void refuse_numbered_header() const {
    const auto are_years = [](const std::vector<double>& values) {
      return !values.empty() && std::ranges::min(values) >= 1800 &&
             std::ranges::max(values) <= 2100;
    };
    const auto has_fraction = [](const std::string& cell) {
      return cell.find_first_of(".,") != std::string::npos;
    };
    if (rows_.size() < 3) return;
    if (starts_with_axis()) {
      fail("line ", rows_[0].line,
           " has numbers in order that may be headings; say whether it is a header");
    }
    const std::vector<double> first = whole_numbers(rows_[0]);
    if (first.empty()) return;
    const bool years = are_years(first) && !are_years(whole_numbers(rows_[1])) &&
                       !are_years(whole_numbers(rows_[2]));
    const bool indices = std::ranges::adjacent_find(
                             first, [](double a, double b) { return b != a + 1; }) == first.end() &&
                         (first[0] == 0 || (first[0] == 1 && columns.size() > 3)) &&
                         count_in_numeric(rows_[1], has_fraction) >= 2;
    if (years || indices) {
      fail("line ", rows_[0].line, " has numbers from ", first[0],
           " that may be headings; say whether it is a header");
    }
  }

  TableSample sample_;
  Records rows_;  ///< The records that are not yet known to be headings.
};

}  // namespace detail
}  // namespace lode::inline LODE_ISA
