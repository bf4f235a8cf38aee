#include "infer/series.hpp"

#include <lode/io/lines.hpp>
#include <lode/io/sequences.hpp>

#include "common/matrix_input.hpp"
#include "common/readers.hpp"
#include "common/text.hpp"
#include "common/time_column.hpp"

#include <array>

namespace programs {
namespace {

using lode::detail::fail;
using Texts = std::vector<std::vector<std::string>>;

void end_sequence(Series& series, std::string name) {
  series.ends.push_back(series.symbols.size());
  series.names.push_back(std::move(name));
}

/// Each character of UTF-8, or each run between blanks.
void add_symbols(std::string_view text, Series& series, Categories& alphabet) {
  const bool words = series.format.emits == Emits::words;
  while (!text.empty()) {
    std::size_t length = words ? std::min(text.find_first_of(" \t"), text.size()) : 1;
    while (!words && length < text.size() &&
           (static_cast<unsigned char>(text[length]) & 0xC0U) == 0x80) {
      ++length;
    }
    if (length > 0) series.symbols.push_back(alphabet.number_of(text.substr(0, length)));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
}

/// Records of FASTA, whose letter case is not data, or else lines.
void read_text(Input& input, Series& series, Categories& alphabet) {
  if (input.starts_with(">") && series.format.emits == Emits::letters) {
    std::array<int, 256> numbers{};
    numbers.fill(-1);
    for (lode::SequenceReader reader(input.stream()); reader.next();
         end_sequence(series, std::string(reader.name()))) {
      for (const char c : reader.sequence()) {
        int& number = numbers[static_cast<unsigned char>(c)];
        if (number < 0) {
          number = alphabet.number_of(
              std::string(1, c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c));
        }
        series.symbols.push_back(number);
      }
    }
    return;
  }
  lode::LineReader reader(input.stream(), {.longest_line = 1 << 30});
  for (auto lines = reader.next(); !lines.empty(); lines = reader.next()) {
    for (const std::string_view line : lines) {
      add_symbols(line, series, alphabet);
      end_sequence(series, std::to_string(series.ends.size() + 1));
    }
  }
}

/// The one column that is chosen, or that is not among the `text_columns`.
std::size_t symbol_column(const lode::TableReader& reader, const lode::TableOptions& table) {
  std::vector<std::size_t> chosen;
  for (const std::string& name : table.columns) chosen.push_back(reader.find_column(name));
  for (std::size_t j = 0; j < reader.columns().size() && table.columns.empty(); ++j) {
    const auto is_this = [&](const std::string& name) { return reader.find_column(name) == j; };
    if (std::ranges::none_of(table.text_columns, is_this)) chosen.push_back(j);
  }
  if (chosen.size() != 1) {
    fail("there are ", chosen.size(),
         " columns that might hold the symbols; choose the columns, so that there is one");
  }
  return chosen[0];
}

Texts read_symbol_column(std::istream& in, const lode::TableOptions& table, Series& series,
                         Categories& alphabet, Report& report) {
  lode::TableReader reader = open_table(in, table);
  if (reader.columns().empty()) fail("the table is empty");
  const std::size_t column = symbol_column(reader, table);
  series.format.columns = {reader.has_header() ? reader.columns()[column].name
                                               : std::to_string(column + 1)};
  std::vector<std::size_t> kept(table.text_columns.size());
  for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = reader.find_column(table.text_columns[i]);
  Texts texts(kept.size());
  for (std::size_t row = 0; reader.next_row(); ++row) {
    const std::string_view cell = lode::detail::trimmed(reader.cells()[column]);
    if (cell.empty()) {
      if (table.missing == lode::Missing::drop_row) continue;
      fail("line ", reader.line(), " has no symbol; drop the rows with missing cells");
    }
    series.rows.push_back(row + reader.rows_without_values());
    series.symbols.push_back(alphabet.number_of(cell));
    for (std::size_t i = 0; i < kept.size(); ++i) {
      texts[i].emplace_back(lode::detail::trimmed(reader.cells()[kept[i]]));
    }
  }
  report.note(series.source, reader.notes());
  return texts;
}

Texts read_numbers(Input& input, lode::TableOptions table, Series& series, Report& report) {
  const std::size_t wanted_texts = table.text_columns.size();
  if (const auto time = table.columns.empty() ? find_time_column(input, table) : std::nullopt;
      time && !time->is_text && !std::ranges::contains(table.text_columns, time->name)) {
    table.text_columns.push_back(time->choice);
    report.note(series.source, {time->note()});
  }
  MatrixInput rows(input, table);
  series.headings = rows.names();
  series.values = rows.rest();
  report.note(series.source, rows.notes());
  series.rows = kept_rows(rows.dropped_rows(), static_cast<std::size_t>(series.values.rows()));
  series.format.columns.clear();
  for (Eigen::Index j = 0; j < series.values.cols(); ++j) {
    std::string_view name = series.headings.begin()[j];
    const std::vector<double> column = lode::detail::to_vector<double>(series.values.col(j));
    if (table.columns.empty() && column.size() > 9 && std::ranges::is_sorted(column) &&
        column.front() < column.back()) {
      report.note(
          series.source,
          {formatted("{} only rises, like a time; --columns can leave it out", printable(name))});
    }
    if (name.starts_with("column ") &&
        name.find_first_not_of("0123456789", 7) == std::string_view::npos) {
      name.remove_prefix(7);
    }
    series.format.columns.emplace_back(name);
  }
  Texts texts = rows.texts();
  texts.resize(wanted_texts);
  return texts;
}

/// Gathers the rows of each sequence, which need not be together, and keeps their order.
void group_rows(Series& series, const std::vector<std::string>& keys, Report& report) {
  Categories groups;
  std::vector<std::pair<int, std::size_t>> order(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys[i].empty()) fail("row ", series.rows[i] + 1, " does not say which sequence it is in");
    order[i] = {groups.number_of(keys[i]), i};
  }
  std::ranges::sort(order);
  series.names = groups.names();
  report.note(series.source, groups.notes());
  series.ends.resize(series.names.size());
  const Series old = series;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const auto [group, from] = order[i];
    series.ends[static_cast<std::size_t>(group)] = i + 1;
    series.rows[i] = old.rows[from];
    if (!old.symbols.empty()) series.symbols[i] = old.symbols[from];
    if (!old.labels.empty()) series.labels[i] = old.labels[from];
    if (old.values.size() > 0) {
      series.values.row(static_cast<Eigen::Index>(i)) =
          old.values.row(static_cast<Eigen::Index>(from));
    }
  }
}

}  // namespace

void SeriesFormat::write(lode::ByteWriter& out) const {
  out.put(static_cast<std::uint8_t>(emits));
  lode::detail::write_values(out, columns, symbols, states);
}

SeriesFormat SeriesFormat::read(lode::ByteReader& in, std::uint16_t /*version*/) {
  SeriesFormat format{static_cast<Emits>(in.get_within<std::uint8_t>("kind of data", 0, 4))};
  lode::detail::read_values(in, format.columns, format.symbols, format.states);
  return format;
}

void SeriesOptions::add_to(Command& command) {
  command.optional("--by", &by,
                   "The column that says which sequence each row is in (default: all are one)");
  command.table_numbers(table);
  command.seed_and_threads();
}

Series::Series(const SeriesOptions& options, SeriesFormat known, Report& report)
    : format(std::move(known)) {
  lode::TableOptions table = options.table;
  for (const std::string* column : {&options.by, &options.labels}) {
    if (!column->empty()) table.text_columns.push_back(*column);
  }
  read_input(options.inputs.back(), [&](Input& input) {
    source = input.name();
    if (format.emits == Emits::detect) {
      format.emits = input.starts_with(">") ? Emits::letters : Emits::gaussian;
    }
    if (table.columns.empty() && !input.starts_with("\x93NUMPY")) table.columns = format.columns;
    Categories alphabet(format.symbols);
    if (format.emits == Emits::letters || format.emits == Emits::words) {
      if (!table.columns.empty() || !table.text_columns.empty()) {
        fail("letters and words have no columns; each line or record is a sequence");
      }
      read_text(input, *this, alphabet);
    } else {
      const Texts texts = format.is_numeric()
                              ? read_numbers(input, table, *this, report)
                              : read_symbol_column(input.stream(), table, *this, alphabet, report);
      ends = {rows.size()};
      names = {"1"};
      Categories states;
      for (std::size_t i = 0; i < rows.size() && !options.labels.empty(); ++i) {
        labels.push_back(texts.back()[i].empty() ||
                                 lode::detail::is_one_of(texts.back()[i], {"?", "na", "n/a", "nan"})
                             ? -1
                             : states.number_of(texts.back()[i]));
      }
      report.note(source, states.notes());
      if (!options.labels.empty()) format.states = states.names();
      if (!options.by.empty()) group_rows(*this, texts.front(), report);
    }
    format.symbols = alphabet.names();
    report.note(source, alphabet.notes());
    if (ends.empty() || ends.back() == 0) fail("the file holds no steps");
  });
  report.line(formatted("data: {} steps in {} sequence{}, of {}",
                        with_commas(static_cast<double>(ends.back())),
                        with_commas(static_cast<double>(ends.size())), ends.size() == 1 ? "" : "s",
                        format.is_numeric() ? printable(joined(headings, ", "))
                                            : formatted("{} symbols", format.symbols.size())));
  report.set("steps", std::uint64_t{ends.back()});
}

std::vector<lode::MatrixView<double>> Series::numeric_sequences() const {
  std::vector<lode::MatrixView<double>> all;
  all.reserve(ends.size());
  for (std::size_t first = 0; const std::size_t end : ends) {
    all.push_back(
        lode::as_matrix(values.data() + first * headings.size(), end - first, values.cols()));
    first = end;
  }
  return all;
}

std::vector<std::span<const int>> Series::sequences_of(const std::vector<int>& all) const {
  std::vector<std::span<const int>> parts;
  for (std::size_t first = 0; const std::size_t end : ends) {
    if (!all.empty()) parts.push_back(std::span(all).subspan(first, end - first));
    first = end;
  }
  return parts;
}

}  // namespace programs
