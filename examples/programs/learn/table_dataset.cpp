// Decides what each column of a table is for, and reads it that way.
#include <lode/core/name_table.hpp>
#include <lode/io/table_reader.hpp>
#include <lode/linalg/row_stream.hpp>

#include "common/readers.hpp"
#include "common/text.hpp"
#include "learn/dataset.hpp"

#include <algorithm>

namespace programs {
namespace {

using lode::detail::excerpt;
using lode::detail::fail;
using lode::detail::is_one_of;
using lode::detail::trimmed;

std::size_t label_column(const lode::TableReader& table, const std::string& asked) {
  if (!asked.empty()) return table.find_column(asked);
  const std::vector<lode::TableColumn>& columns = table.columns();
  for (const std::string_view name : {"label", "target", "class"}) {
    const auto found = std::ranges::find_if(
        columns, [&](const auto& column) { return is_one_of(column.name, {name}); });
    if (found != columns.end()) return static_cast<std::size_t>(found - columns.begin());
  }
  std::size_t last = columns.size() - 1;
  while (last > 0 && columns[last].kind == lode::ColumnKind::empty) --last;
  return last;
}

bool is_id(const std::string& name) {
  return is_one_of(name, {"", "id", "index", "row", "Unnamed: 0"}) || name.ends_with("Id") ||
         name.ends_with("ID") || name.ends_with("_id");
}

/// What the first rows show that the reader cannot know.
struct Survey {
  lode::TableOptions options;  ///< With the header settled, if the table is all words.
  std::vector<bool> numeric;   ///< By column. Codes such as 1601 and "A/5 21" are words.
};

Survey survey_table(std::istream& in, const DataOptions& options, Purpose purpose,
                    const Layout& layout) {
  lode::TableReader table = open_table(in, options.table);
  const std::vector<lode::TableColumn>& columns = table.columns();
  if (columns.empty()) fail("the table is empty");
  const std::size_t label = label_column(table, options.label);
  std::vector<std::size_t> words(columns.size());
  std::size_t rows = 0;
  bool name_is_a_label = false;
  for (; rows < 1000 && table.next_row(); ++rows) {
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const std::string_view cell = table.cells()[j];
      if (!lode::detail::is_missing(cell) && !lode::detail::looks_numeric(cell)) ++words[j];
    }
    name_is_a_label = name_is_a_label || trimmed(table.cells()[label]) == columns[label].name;
  }
  Survey survey{options.table, {}};
  for (std::size_t j = 0; j < columns.size(); ++j) {
    survey.numeric.push_back(columns[j].kind == lode::ColumnKind::numbers &&
                             (words[j] < 3 || 5 * words[j] < rows));
  }
  // With no numbers to go by, the reader takes any first row for a header.
  if (options.table.header == lode::Header::detect &&
      std::ranges::count(columns, lode::ColumnKind::numbers, &lode::TableColumn::kind) == 0 &&
      (purpose == Purpose::train ? name_is_a_label && !columns[label].name.empty()
                                 : std::ranges::all_of(layout.names, &std::string::empty))) {
    survey.options.header = lode::Header::absent;
  }
  in.clear();
  in.seekg(0);
  return survey;
}

/// Columns of words start as categories.
void assign_roles(const lode::TableReader& table, const std::vector<bool>& numeric,
                  const DataOptions& options, Layout& layout, Dataset& data) {
  const std::vector<lode::TableColumn>& columns = table.columns();
  std::vector<bool> wanted(columns.size(), options.table.columns.empty());
  for (const std::string& name : options.table.columns) {
    for (const std::size_t j : table.find_columns(name)) wanted[j] = true;
  }
  const std::size_t label = label_column(table, options.label);
  for (std::size_t j = 0; j < columns.size(); ++j) {
    Role role = numeric[j] ? Role::number : Role::category;
    const bool id = j == 0 && table.has_header() && is_id(columns[j].name);
    if (options.table.columns.empty() && j != label &&
        (id || columns[j].kind == lode::ColumnKind::empty)) {
      wanted[j] = false;
      data.notes.push_back(formatted("{} {}, and is left out", table.describe_column(j),
                                     id ? "looks like an id" : "starts empty"));
    }
    if (wanted[j] && !numeric[j] && columns[j].kind == lode::ColumnKind::numbers) {
      data.notes.push_back(table.describe_column(j) +
                           " mixes numbers and words, and is read as words");
    }
    if (!wanted[j]) role = Role::unused;
    layout.names.push_back(columns[j].name);
    layout.roles.push_back(j == label ? Role::label : role);
  }
}

/// For each of the layout's columns, its place in this table, if it is needed.
std::vector<std::size_t> match_columns(const lode::TableReader& table, const Layout& layout,
                                       const DataOptions& options, Purpose purpose) {
  const std::vector<lode::TableColumn>& columns = table.columns();
  const std::size_t count = layout.roles.size();
  std::vector<std::size_t> places(count);
  if (!table.has_header() || std::ranges::all_of(layout.names, &std::string::empty)) {
    const bool unlabelled = purpose == Purpose::predict && columns.size() == count - 1;
    if (columns.size() != count && !unlabelled) {
      fail("the table has ", columns.size(), " columns; expected the ", count,
           " that the model was trained on",
           purpose == Purpose::predict ? ", with or without the label" : "");
    }
    for (std::size_t j = 1; j < count; ++j) {
      places[j] = places[j - 1] + (unlabelled && layout.roles[j - 1] == Role::label ? 0 : 1);
    }
    return places;
  }
  std::vector<bool> matched(columns.size());
  for (std::size_t j = 0; j < count; ++j) {
    std::size_t& place = places[j];
    while (place < columns.size() &&
           (matched[place] || !is_one_of(columns[place].name, {layout.names[j]}))) {
      ++place;
    }
    if (place < columns.size()) {
      matched[place] = true;
    } else if (layout.roles[j] != Role::unused &&
               (layout.roles[j] != Role::label || purpose != Purpose::predict)) {
      fail("there is no column ", excerpt(layout.names[j]), ", which the model was trained on",
           std::ranges::count(layout.roles, Role::number) == 0
               ? "; if the first line is data, say whether it is a header"
               : "");
    }
  }
  for (std::size_t j = 0; j < columns.size() && !options.ignore_extra; ++j) {
    if (matched[j] || columns[j].kind == lode::ColumnKind::empty) continue;
    fail(table.describe_column(j),
         " was not in the training table; remove it, or allow extra columns");
  }
  return places;
}

/// The rows of a table, as a stream of their numbers. Their words go straight to a dataset.
class SampleRows {
 public:
  using Scalar = double;

  SampleRows(lode::TableReader& table, std::vector<bool> numeric,
             std::vector<std::pair<Role, std::size_t>> sources, bool drop_missing, Dataset& data)
      : table_(&table),
        numeric_(std::move(numeric)),
        sources_(std::move(sources)),
        drop_missing_(drop_missing),
        data_(&data),
        width_(
            static_cast<std::size_t>(std::ranges::count(sources_, Role::number, &Source::first))) {
    data.categories.resize(
        static_cast<std::size_t>(std::ranges::count(sources_, Role::category, &Source::first)));
  }

  lode::MatrixView<double> next(std::size_t max_rows) {
    block_.clear();
    std::size_t rows = 0;
    while (rows < max_rows && table_->next_row()) {
      for (; blank_rows_ < rows_without_values(); ++blank_rows_) drop_row();
      if (read_numbers()) {
        read_words();
        ++rows;
        ++data_->rows;
      } else {
        drop_row();
      }
      block_.resize(rows * width_);
    }
    return lode::as_matrix(block_.data(), rows, width_);
  }

  [[nodiscard]] std::size_t rows_with_gaps() const {
    return data_->dropped_rows.size() - blank_rows_;
  }

 private:
  using Source = std::pair<Role, std::size_t>;

  void drop_row() { data_->dropped_rows.push_back(data_->rows + data_->dropped_rows.size()); }

  /// In a table of one column, a blank line is a row with no value.
  [[nodiscard]] std::size_t rows_without_values() const {
    return table_->columns().size() == 1 ? table_->empty_rows() : table_->rows_without_values();
  }

  /// "None" is a name for a class, and only among numbers a missing value.
  bool read_numbers() {
    // NOLINTNEXTLINE(readability-use-anyofallof): the loop also stores the numbers.
    for (const auto& [role, column] : sources_) {
      if (role == Role::number) {
        if (const auto value = table_->number(column)) {
          block_.push_back(*value);
          continue;
        }
      } else {
        const std::string_view cell = trimmed(table_->cells()[column]);
        if (role != Role::label ||
            !(numeric_[column] ? lode::detail::is_missing(cell)
                               : is_one_of(cell, {"", "NA", "N/A", "NaN", "?"}))) {
          continue;
        }
      }
      if (drop_missing_) return false;
      fail("line ", table_->line(), ", ", table_->describe_column(column), ": ",
           excerpt(table_->cells()[column]),
           " is a missing value; drop the rows with missing cells, or choose other columns");
    }
    return true;
  }

  void read_words() {
    auto category = data_->categories.begin();
    for (const auto& [role, column] : sources_) {
      if (role == Role::number) continue;
      const std::string_view cell = trimmed(table_->cells()[column]);
      if (role == Role::category) (category++)->emplace_back(cell);
      if (role == Role::label) {
        data_->labels.push_back(numeric_[column] ? number_text(table_->number(column).value_or(0))
                                                 : std::string(cell));
      }
      if (role != Role::text) continue;
      data_->texts.resize(data_->rows + 1);
      data_->texts.back().append(cell).push_back(' ');
    }
  }

  lode::TableReader* table_;
  std::vector<bool> numeric_;
  std::vector<Source> sources_;
  bool drop_missing_;
  Dataset* data_;
  std::size_t width_;
  std::vector<double> block_;
  std::size_t blank_rows_ = 0;
};

/// A column whose words seldom repeat is free text if they are many, and otherwise names.
void sort_out_words(Layout& layout, Dataset& data, bool all_chosen) {
  const bool alone = data.numbers.size() == 0 && data.categories.size() == 1;
  auto column = data.categories.begin();
  for (std::size_t j = 0; j < layout.roles.size(); ++j) {
    if (layout.roles[j] != Role::category) continue;
    lode::detail::NameTable distinct;
    std::ptrdiff_t spaces = 0;
    for (const std::string& cell : *column) {
      distinct.number_of(cell);
      spaces += std::ranges::count(cell, ' ');
    }
    const bool wordy = spaces >= (alone ? 1 : 5) * std::ssize(*column);
    if (!wordy &&
        distinct.size() <= std::clamp<std::size_t>(data.rows / 10,
                                                   std::min<std::size_t>(12, data.rows - 1), 200)) {
      ++column;
      continue;
    }
    layout.roles[j] = wordy || alone || all_chosen ? Role::text : Role::unused;
    if (layout.roles[j] == Role::text) {
      data.texts.resize(data.rows);
      for (std::size_t i = 0; i < data.rows; ++i) data.texts[i].append((*column)[i]).push_back(' ');
    } else {
      data.notes.push_back(formatted("{} has {} different values, and is left out",
                                     excerpt(layout.name_of(j)), distinct.size()));
    }
    column = data.categories.erase(column);
  }
}

/// The last column may as well hold remarks, or the text to learn from.
void refuse_unlikely_label(const Layout& layout, const Dataset& data) {
  lode::detail::NameTable distinct;
  for (const std::string& label : data.labels) distinct.number_of(label);
  const bool words = !lode::detail::looks_numeric(data.labels[0]);
  if (distinct.size() == 1 || (words && data.rows >= 10 && 4 * distinct.size() > 3 * data.rows)) {
    fail(excerpt(layout.names_with(Role::label)[0]), " has ",
         distinct.size() == 1 ? "one value" : formatted("{} different values", distinct.size()),
         " in ", data.rows, " rows, so is unlikely to be what to predict; choose the label");
  }
}

}  // namespace

Dataset read_table_dataset(std::istream& in, const DataOptions& options, Purpose purpose,
                           Layout& layout) {
  Survey survey = survey_table(in, options, purpose, layout);
  lode::TableReader table = open_table(in, survey.options);
  survey.numeric.resize(table.columns().size());
  Dataset data;
  if (purpose == Purpose::train) assign_roles(table, survey.numeric, options, layout, data);
  const std::vector<std::size_t> places = match_columns(table, layout, options, purpose);
  std::vector<std::pair<Role, std::size_t>> sources;
  for (std::size_t j = 0; j < places.size(); ++j) {
    const Role role = layout.roles[j];
    if (role != Role::unused && (role != Role::label || purpose != Purpose::predict)) {
      sources.emplace_back(role, places[j]);
    }
  }
  SampleRows rows(table, survey.numeric, std::move(sources),
                  options.table.missing == lode::Missing::drop_row, data);
  data.numbers = lode::collect_rows(rows);
  if (purpose == Purpose::train && data.rows > 0) {
    if (options.label.empty()) refuse_unlikely_label(layout, data);
    sort_out_words(layout, data, !options.table.columns.empty());
    if (data.numbers.size() == 0 && data.categories.empty() && data.texts.empty()) {
      fail("the table has no column to learn from");
    }
  }
  for (const std::string& note : table.notes()) data.notes.push_back(note);
  if (rows.rows_with_gaps() > 0) {
    data.notes.push_back(formatted("rows dropped for a missing cell: {}", rows.rows_with_gaps()));
  }
  return data;
}

}  // namespace programs
