#include "learn/dataset.hpp"

#include <lode/io/idx.hpp>
#include <lode/io/libsvm.hpp>
#include <lode/learn/splits.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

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
  if (lode::detail::is_idx(start)) return Format::idx;
  const std::vector<std::string_view> lines = first_lines(start);
  if (2 * std::ranges::count_if(lines, is_libsvm) >= std::ssize(lines) && !lines.empty()) {
    return Format::libsvm;
  }
  return 2 * std::ranges::count_if(lines, is_labelled_text) > std::ssize(lines) ? Format::text
                                                                                : Format::table;
}

Dataset read_sparse(Input& input, Purpose purpose, Layout& layout) {
  // An index is its own column, so files that count from 0 and from 1 need no telling apart.
  auto file = lode::read_libsvm<float>(input.stream(), {.columns = layout.width, .first_index = 0});
  Dataset data{.rows = static_cast<std::size_t>(file.values.rows())};
  if (file.entries_beyond > 0) {
    const std::string beyond = fmt::format("{} entries are past the model's last index, {}",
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

/// For prediction, lines need no label.
Dataset read_labelled_text(Input& input, const DataOptions& options, Purpose purpose) {
  using lode::detail::trimmed;
  Dataset data;
  lode::detail::WordReader lines(input.stream());
  while (lines.next_line()) {
    const std::string_view line = lines.rest();
    if (line.empty() || std::cmp_less_equal(lines.line(), +options.table.skip_lines)) continue;
    const std::size_t tab = line.find('\t');
    const bool labelled = tab != std::string_view::npos;
    if (!labelled && purpose != Purpose::predict && line.find(' ') != std::string_view::npos) {
      lines.refuse("there is no tab; expected a label, a tab and a text, or else skip it");
    }
    const std::string_view label = trimmed(line.substr(0, tab));
    const bool heading =
        options.table.header == lode::Header::detect
            ? labelled && lode::detail::is_one_of(label, {"label", "class", "category", "target",
                                                          "sentiment", "type", "y"})
            : options.table.header == lode::Header::present;
    if (heading && data.texts.empty() && data.notes.empty()) {
      data.notes.push_back(fmt::format("line {} is taken as a header", lines.line()));
      continue;
    }
    data.texts.emplace_back(labelled || purpose == Purpose::predict ? line.substr(tab + 1) : "");
    if (purpose == Purpose::predict) continue;
    const auto number = lode::detail::parse_number(label, '.');
    data.labels.push_back(number ? number_text(*number) : std::string(label));
  }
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

std::string number_text(double number) { return fmt::format("{}", number + 0.0); }

std::string Layout::name_of(std::size_t column) const {
  return names[column].empty() ? fmt::format("column {}", column + 1) : names[column];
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
    const Format found = format == Format::detect ? format_of(input.first_bytes()) : format;
    if (purpose == Purpose::train) layout.format = found;
    const bool either = std::min(found, layout.format) == Format::table &&
                        std::max(found, layout.format) == Format::text;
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
    if (layout.format == Format::table) data = read_table_dataset(input, *this, purpose, layout);
    if (layout.format == Format::libsvm) data = read_sparse(input, purpose, layout);
    if (layout.format == Format::idx) data = read_images(input, layout);
    if (layout.format == Format::text) data = read_labelled_text(input, *this, purpose);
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
