#include "learn/dataset.hpp"

#include <lode/io/idx.hpp>
#include <lode/io/libsvm.hpp>
#include <lode/learn/splits.hpp>

#include "common/text.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <sstream>

namespace programs {
namespace {

using lode::detail::fail;

constexpr std::array format_names{"a table", "LIBSVM data", "IDX data", "lines of text"};

std::vector<std::string_view> first_lines(std::string_view start) {
  std::vector<std::string_view> lines;
  lode::detail::remove_prefix(start, {"\xEF\xBB\xBF"});
  while (!start.empty() && lines.size() < 20) {
    const std::size_t end = std::min(start.find_first_of("\r\n"), start.size());
    const std::string_view line = lode::detail::trimmed(start.substr(0, end));
    if (!line.empty() && !line.starts_with('#')) lines.push_back(line);
    start.remove_prefix(std::min(end + 1, start.size()));
  }
  return lines;
}

/// Whether every word after the first is an index, a colon and a number.
bool is_libsvm(std::string_view line) {
  line = line.substr(0, line.find('#'));
  std::ptrdiff_t words = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    words +=
        !lode::detail::is_blank(line[i]) && (i == 0 || lode::detail::is_blank(line[i - 1])) ? 1 : 0;
  }
  const std::ptrdiff_t colons = std::ranges::count(line, ':');
  return colons > 0 && (colons == words || colons == words - 1) &&
         line.find_first_not_of("0123456789+-.eE: \tqid") == std::string_view::npos;
}

bool is_labelled_text(std::string_view line) {
  const std::size_t tab = line.find('\t');
  return tab != std::string_view::npos && line.find('\t', tab + 1) == std::string_view::npos &&
         std::ranges::count(line.substr(tab), ' ') >= 2;
}

Format format_of(std::string_view start) {
  const std::vector<std::string_view> lines = first_lines(start);
  if (2 * std::ranges::count_if(lines, is_libsvm) >= std::ssize(lines) && !lines.empty()) {
    return Format::libsvm;
  }
  return 2 * std::ranges::count_if(lines, is_labelled_text) > std::ssize(lines) ? Format::text
                                                                                : Format::table;
}

Dataset read_sparse(std::istream& in, Purpose purpose, Layout& layout) {
  // An index is its own column, so files that count from 0 and from 1 need no telling apart.
  auto file = lode::read_libsvm<float>(in, {.columns = layout.width, .first_index = 0});
  Dataset data{.rows = static_cast<std::size_t>(file.values.rows())};
  if (file.entries_beyond > 0) {
    const std::string beyond = formatted("{} entries are past the model's last index, {}",
                                         file.entries_beyond, layout.width - 1);
    if (std::cmp_greater(20 * file.entries_beyond, file.values.nonZeros())) {
      fail(beyond, "; expected the columns that it was trained on");
    }
    data.notes.push_back(beyond + ", and are left out");
  }
  layout.width = static_cast<std::size_t>(file.values.cols());
  data.sparse.swap(file.values);
  if (purpose != Purpose::predict) {
    std::ranges::transform(file.targets, std::back_inserter(data.labels), number_text);
  }
  return data;
}

Dataset read_images(Input& input, Layout& layout) {
  Dataset data{.numbers = lode::read_idx<double>(input.stream())};
  data.rows = static_cast<std::size_t>(data.numbers.rows());
  const auto width = static_cast<std::size_t>(data.numbers.cols());
  if (layout.width > 0 && width != layout.width) {
    fail("each item has ", width, " values; expected ", layout.width,
         ", as the model was trained on");
  }
  layout.width = width;
  return data;
}

std::string_view unquoted(std::string_view cell) {
  cell = lode::detail::trimmed(cell);
  const bool quoted = cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"');
  return quoted ? cell.substr(1, cell.size() - 2) : cell;
}

/// A heading is short, and its label is not that of any other line.
bool starts_with_heading(const Dataset& data, Purpose purpose) {
  using lode::detail::is_one_of;
  const std::string& label = data.labels[0];
  const std::string_view text = unquoted(data.texts[0]);
  const std::ptrdiff_t spaces = std::ranges::count(text, ' ');
  if (spaces > 1 || (!label.empty() && std::ranges::count(data.labels, label) > 1)) return false;
  if (is_one_of(label, {"label", "class", "category", "target", "sentiment", "type", "y"}) ||
      is_one_of(text, {"text", "message", "sentence", "review", "comment", "tweet", "v2"})) {
    return true;
  }
  if (purpose == Purpose::train && spaces == 0) {
    fail("only the first line has the label ", lode::detail::excerpt(label),
         "; say whether it is a header");
  }
  return false;
}

/// For prediction, lines need no label, and a blank line between texts keeps its number.
Dataset read_labelled_text(std::istream& in, const DataOptions& options, Purpose purpose) {
  Dataset data;
  lode::detail::WordReader lines(in);
  std::size_t first_line = 0;
  while (lines.next_line()) {
    const std::string_view line = lines.rest();
    if (line.empty() || std::cmp_less_equal(lines.line(), +options.table.skip_lines)) continue;
    const std::size_t tab = line.find('\t');
    const bool labelled = tab != std::string_view::npos;
    if (!labelled && purpose != Purpose::predict && line.contains(' ')) {
      lines.refuse("there is no tab; expected a label, a tab and a text, or else skip it");
    }
    if (first_line == 0) first_line = lines.line();
    while (first_line + data.texts.size() + data.dropped_rows.size() < lines.line()) {
      data.dropped_rows.push_back(data.texts.size() + data.dropped_rows.size());
    }
    const bool has_text = labelled || purpose == Purpose::predict;
    const std::string_view label = labelled || !has_text ? unquoted(line.substr(0, tab)) : "";
    data.texts.emplace_back(has_text ? line.substr(tab + 1) : "");
    const auto number = lode::detail::parse_number(label, '.');
    data.labels.push_back(number ? number_text(*number) : std::string(label));
  }
  if (data.texts.empty()) return data;
  if (options.table.header == lode::Header::detect
          ? starts_with_heading(data, purpose)
          : options.table.header == lode::Header::present) {
    data.notes.push_back(formatted("line {} is taken as a header", first_line));
    data.texts.erase(data.texts.begin());
    data.labels.erase(data.labels.begin());
    for (std::size_t& row : data.dropped_rows) --row;
  }
  if (purpose == Purpose::predict) data.labels.clear();
  data.rows = data.texts.size();
  return data;
}

std::vector<std::string> read_label_file(Input& input) {
  const lode::Matrix<double> values = lode::read_idx<double>(input.stream());
  if (values.cols() != 1) {
    fail("each item has ", values.cols(), " values; expected a file of labels");
  }
  std::vector<std::string> labels;
  for (const double value : values.reshaped()) labels.push_back(number_text(value));
  return labels;
}

}  // namespace

std::string number_text(double number) { return plain_number(number + 0.0); }

std::string Layout::name_of(std::size_t column) const {
  return names[column].empty() ? formatted("column {}", column + 1) : names[column];
}

std::vector<std::string> Layout::names_with(Role role) const {
  std::vector<std::string> found;
  for (std::size_t j = 0; j < roles.size(); ++j) {
    if (roles[j] == role) found.push_back(name_of(j));
  }
  return found;
}

Dataset Dataset::take(std::span<const std::uint32_t> chosen) const {
  Dataset part{.rows = chosen.size()};
  if (numbers.size() > 0) part.numbers = lode::take_rows(numbers, chosen);
  if (sparse.size() > 0) part.sparse = lode::take_rows(sparse, chosen);
  for (const std::vector<std::string>& column : categories) {
    part.categories.push_back(lode::take_rows(column, chosen));
  }
  if (!texts.empty()) part.texts = lode::take_rows(texts, chosen);
  part.labels = lode::take_rows(labels, chosen);
  return part;
}

void DataOptions::add_to(Command& command, Purpose purpose) {
  if (purpose == Purpose::train) {
    command.optional(
        "--label", &label,
        "The column to predict. Default: one called label, target or class, or else the last");
    command.columns(table, "The columns to learn from. Default: all but ids and names");
    command.choice("--format", format, {"table", "libsvm", "idx", "text"},
                   "Default: from the file's start");
  } else {
    command.flag("--ignore-extra", ignore_extra,
                 "Allow columns that the training table did not have");
  }
  if (purpose != Purpose::predict) {
    command.input("--labels", labels_file, "The IDX file of labels that goes with IDX data");
  }
  command.drop_missing(table);
  command.table_layout(table);
  command.seed_and_threads();
}

Dataset DataOptions::read(const std::string& path, Purpose purpose, Layout& layout,
                          Report& report) const {
  Dataset all = read_input(path, [&](Input& input) {
    Format found = format;
    if (found == Format::detect && lode::detail::is_idx(input.first_bytes())) found = Format::idx;
    // Text is held whole: its format shows only over many lines, and a table is read twice.
    std::istringstream in(found == Format::idx ? "" : lode::detail::read_rest(input.stream()));
    if (found == Format::detect) {
      found = format_of(in.view());
      if (found == Format::text && !(label.empty() && table.columns.empty())) found = Format::table;
    }
    if (purpose == Purpose::train) layout.format = found;
    const bool either = layout.format == Format::text
                            ? found == Format::table
                            : layout.format == Format::table && found == Format::text;
    if (found != layout.format && !either) {
      fail("this looks like ", format_names.at(static_cast<std::size_t>(found)),
           ", and the model was trained on ",
           format_names.at(static_cast<std::size_t>(layout.format)));
    }
    if (layout.format != Format::table && !(label.empty() && table.columns.empty())) {
      fail("--label and --columns are for tables");
    }
    if ((layout.format == Format::idx && purpose != Purpose::predict) == labels_file.empty()) {
      fail(labels_file.empty() ? "IDX data needs its file of --labels"
                               : "--labels is for IDX data");
    }
    Dataset data;
    if (layout.format == Format::table) data = read_table_dataset(in, *this, purpose, layout);
    if (layout.format == Format::libsvm) data = read_sparse(in, purpose, layout);
    if (layout.format == Format::idx) data = read_images(input, layout);
    if (layout.format == Format::text) data = read_labelled_text(in, *this, purpose);
    if (data.rows == 0) fail("the file has no rows");
    report.note(input.name(), data.notes);
    return data;
  });
  if (!labels_file.empty()) all.labels = read_input(labels_file, read_label_file);
  if (purpose != Purpose::predict && all.labels.size() != all.rows) {
    fail("there are ", all.rows, " rows and ", all.labels.size(), " labels; expected one for each");
  }
  return all;
}

}  // namespace programs
