// The first records of a table, and the separator that explains them best.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/io/detail/numbers.hpp>
#include <lode/io/detail/records.hpp>
#include <lode/io/detail/text_window.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA::detail {

struct SampledRecord {
  std::vector<std::string> cells;
  std::size_t offset = 0;  ///< In the window.
  std::size_t line = 0;

  [[nodiscard]] bool is_comment() const {
    const std::string& first = cells.front();
    return first == "#" || first.starts_with("# ") || first.starts_with("##");
  }

  /// The cells up to the last that holds anything.
  [[nodiscard]] std::size_t used_width() const {
    std::size_t width = cells.size();
    while (width > 0 && trimmed(cells[width - 1]).empty()) --width;
    return width;
  }
};

struct TableSample {
  char separator = no_separator;
  std::vector<SampledRecord> records = {};  ///< None is empty.
  std::size_t width = 1;                    ///< The usual number of cells.
  std::size_t agreeing = 0;                 ///< How many of the voters have it.
  std::size_t voters = 0;                   ///< The records after any leading comments.

  /// How many of the usual records satisfy `test`.
  template <class Test>
  [[nodiscard]] std::size_t count_usual(Test test) const {
    return static_cast<std::size_t>(
        std::ranges::count_if(records, [&](const SampledRecord& record) {
          return record.cells.size() == width && test(record.cells);
        }));
  }
};

inline TableSample sample_table(const TextWindow& window, char separator, std::size_t line,
                                std::size_t most_records) {
  TableSample sample{.separator = separator};
  RecordSplitter splitter(separator);
  std::map<std::size_t, std::size_t> votes;
  const std::string_view text = window.text();
  for (std::size_t offset = 0; offset < text.size() && sample.voters < most_records;
       offset += splitter.bytes()) {
    if (splitter.split(text.substr(offset), window.complete()) != RecordSplitter::Outcome::record) {
      break;
    }
    if (!is_empty_record(splitter.cells())) {
      sample.records.push_back({{splitter.cells().begin(), splitter.cells().end()}, offset, line});
      if (sample.voters > 0 || !sample.records.back().is_comment()) {
        ++sample.voters;
        ++votes[splitter.cells().size()];
      }
    }
    line += splitter.lines();
  }
  for (const auto& [width, count] : votes) {
    if (count >= sample.agreeing) std::tie(sample.width, sample.agreeing) = std::tie(width, count);
  }
  return sample;
}

/// Blanks also occur inside cells, so they must explain the table better than any other separator.
inline bool blanks_win(const TableSample& blanks, const TableSample& best) {
  const auto numeric = [](const std::string& cell) {
    return looks_numeric(cell) || is_missing(cell);
  };
  const std::size_t all_numbers =
      blanks.count_usual([&](const auto& cells) { return std::ranges::all_of(cells, numeric); });
  const std::size_t some_numbers =
      blanks.count_usual([&](const auto& cells) { return std::ranges::any_of(cells, numeric); });
  if (best.separator != no_separator) {
    const std::size_t rival =
        best.count_usual([&](const auto& cells) { return std::ranges::all_of(cells, numeric); });
    const std::size_t lead_needed = best.separator == ',' ? 0 : 1;
    return all_numbers > rival && blanks.agreeing >= best.agreeing + lead_needed;
  }
  // One heading over "12 High St" and "3 Low Rd" is a column of text.
  const bool one_heading =
      blanks.records.front().cells.size() == 1 && some_numbers == blanks.agreeing;
  return 2 * (one_heading ? all_numbers : some_numbers) >= blanks.agreeing;
}

inline char detect_separator(const TextWindow& window, std::size_t line, char decimal_mark) {
  TableSample best;
  for (const char separator : {'\t', ';', ',', '|', blank_separator}) {
    const bool occurs = window.text().contains(separator) ||
                        (separator == blank_separator && window.text().contains('\t'));
    if (!occurs) continue;
    TableSample sample = sample_table(window, separator, line, 100);
    if (sample.width < 2 || 2 * sample.agreeing < sample.voters) continue;
    if (separator == blank_separator ? blanks_win(sample, best) : sample.agreeing > best.agreeing) {
      best = std::move(sample);
    }
  }
  if (best.separator == ',' && best.width == 2) {
    // One heading over "1,5" and "2,25" is a column of decimal commas, or a title over two columns.
    const auto first_usual =
        std::ranges::find(best.records, 2U, [](const SampledRecord& r) { return r.cells.size(); });
    const std::size_t decimals = best.count_usual(
        [](const auto& cells) { return Readings(cells[0] + ',' + cells[1]).is_number(); });
    if (decimal_mark == ',' && decimals == best.agreeing) return no_separator;
    if (first_usual != best.records.begin() && !best.records.front().is_comment() &&
        decimals == best.agreeing) {
      fail("line ", first_usual->line,
           " may be one number or two columns; set the separator to comma or to none");
    }
  }
  return best.separator;
}

}  // namespace lode::inline LODE_ISA::detail
