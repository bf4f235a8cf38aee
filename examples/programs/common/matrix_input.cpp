#include "common/matrix_input.hpp"

#include "common/text.hpp"

namespace programs {

MatrixInput::MatrixInput(Input& input, const lode::TableOptions& options) {
  if (!input.starts_with(lode::detail::npy_magic)) {
    table_ = std::make_unique<lode::TableRows<double>>(input.stream(), options);
  } else if (options.columns.empty() && options.text_columns.empty() &&
             options.missing != lode::Missing::drop_row) {
    array_ = std::make_unique<lode::NpyRows<double>>(input.stream());
  } else {
    throw lode::Error(
        "a .npy file is read whole; choosing columns and --drop-missing are for tables");
  }
}

lode::MatrixView<double> MatrixInput::next(std::size_t max_rows) {
  return table_ ? table_->next(max_rows) : array_->next(max_rows);
}

lode::Matrix<double> MatrixInput::rest() {
  return table_ ? lode::collect_rows(*table_) : array_->rest();
}

bool MatrixInput::can_rewind() const {
  return table_ ? table_->can_rewind() : array_->can_rewind();
}

void MatrixInput::rewind() { table_ ? table_->rewind() : array_->rewind(); }

std::vector<std::string> MatrixInput::names() const {
  if (table_) return table_->names();
  std::vector<std::string> numbers(array_->columns());
  for (std::size_t j = 0; j < numbers.size(); ++j) {
    numbers[j] = lode::detail::concat("column ", j + 1);
  }
  return numbers;
}

std::size_t MatrixInput::position_of(const std::string& column) const {
  if (table_) return table_->position_of(column);
  const std::vector<std::string> numbers = names();
  const auto found = std::ranges::find(numbers, "column " + column);
  if (found == numbers.end()) {
    lode::detail::fail("there is no column ", column, "; expected a number from 1 to ",
                       numbers.size());
  }
  return static_cast<std::size_t>(found - numbers.begin());
}

std::vector<std::size_t> MatrixInput::dropped_rows() const {
  return table_ ? table_->dropped_rows() : std::vector<std::size_t>{};
}

std::vector<std::string> MatrixInput::notes() const {
  return table_ ? table_->notes() : std::vector<std::string>{};
}

std::vector<std::vector<std::string>> MatrixInput::texts() const {
  return table_ ? table_->texts() : std::vector<std::vector<std::string>>{};
}

std::vector<std::size_t> kept_rows(std::span<const std::size_t> dropped, std::size_t count) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; rows.size() < count; ++row) {
    if (!std::ranges::binary_search(dropped, row)) rows.push_back(row);
  }
  return rows;
}

std::vector<std::string> kept_row_names(std::span<const std::size_t> dropped, std::size_t count) {
  std::vector<std::string> names;
  for (const std::size_t row : kept_rows(dropped, count)) names.push_back(std::to_string(row + 1));
  return names;
}

void leave_out_row_numbers(lode::Matrix<double>& values, std::vector<std::string>& columns,
                           const std::string& source, Report& report) {
  const Eigen::Index count = values.rows();
  if (count < 10 || values.cols() < 2 || columns[0] == "column 1" ||
      ((values.col(0).tail(count - 1) - values.col(0).head(count - 1)).array() != 1).any()) {
    return;
  }
  report.note(source, {formatted("{} counts the rows, and is left out; --columns can choose it",
                                 lode::detail::excerpt(columns[0]))});
  values = values.rightCols(values.cols() - 1).eval();
  columns.erase(columns.begin());
}

}  // namespace programs
