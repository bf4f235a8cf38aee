#include "common/time_column.hpp"

#include <lode/core/folded_text.hpp>
#include <lode/io/npy.hpp>
#include <lode/io/table_reader.hpp>

#include "common/text.hpp"

#include <spanstream>

namespace programs {
namespace {

bool is_name_of_time(const std::string& name) {
  const std::string words = lode::detail::folded_words(name);
  return lode::detail::is_one_of(
      words.substr(0, words.find(' ')),
      {"t", "time", "timestamp", "date", "year", "s", "sec", "seconds", "ms", "row"});
}

std::optional<TimeColumn> as_time(std::string_view head, const lode::TableOptions& table,
                                  std::size_t column) {
  std::ispanstream text(head);
  lode::TableReader reader(text, table);
  const auto is_this = [&](const std::string& name) {
    return std::ranges::contains(reader.find_columns(name), column);
  };
  if (std::ranges::any_of(table.columns, is_this)) return std::nullopt;
  const std::string name = reader.columns()[column].name;
  // A name that is another column's number would shadow it, and two columns may share a name.
  TimeColumn found{lode::detail::concat(column + 1, '-', column + 1),
                   name.empty() ? lode::detail::concat("column ", column + 1) : name,
                   reader.columns()[column].kind == lode::ColumnKind::text};
  if (found.is_text) return found;
  std::vector<double> values;
  while (values.size() < 1000 && reader.next_row()) {
    if (const auto value = reader.number(column)) values.push_back(*value);
  }
  const Eigen::VectorXd times = Eigen::VectorXd::Map(values.data(), std::ssize(values));
  if (!rises(times)) return std::nullopt;
  if (is_name_of_time(name) || (times.size() > 8 && unevenness(times) < 0.5)) return found;
  return std::nullopt;
}

}  // namespace

double unevenness(const Eigen::VectorXd& values) {
  const double rise = values[values.size() - 1] - values[0];
  const Eigen::VectorXd even =
      Eigen::VectorXd::LinSpaced(values.size(), values[0], values[0] + rise);
  return (values - even).cwiseAbs().maxCoeff() / rise * static_cast<double>(values.size() - 1);
}

bool rises(const Eigen::VectorXd& values) {
  return values.size() > 1 && std::ranges::is_sorted(lode::detail::entries_of(values)) &&
         values[values.size() - 1] > values[0];
}

std::string TimeColumn::note() const {
  return formatted("{} is taken as the time; --columns can choose it", lode::detail::excerpt(name));
}

std::optional<TimeColumn> find_time_column(Input& input, const lode::TableOptions& table) {
  if (input.starts_with(lode::detail::npy_magic)) return std::nullopt;
  std::string_view head = input.first_bytes(SIZE_MAX);
  if (head.size() == Input::most_ahead) head = head.substr(0, head.find_last_of("\r\n") + 1);
  std::ispanstream text(head);
  const std::vector<lode::TableColumn> columns = lode::TableReader(text, table).columns();
  if (columns.size() < 2) return std::nullopt;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    // Past the first column, one letter is as likely to name a quantity.
    const std::string& name = columns[column].name;
    if (column > 0 && (name.size() < 2 || !is_name_of_time(name))) continue;
    if (auto found = as_time(head, table, column)) return found;
  }
  return std::nullopt;
}

}  // namespace programs
