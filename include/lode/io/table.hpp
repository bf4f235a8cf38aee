// The columns of numbers in a table, as one matrix or as a row stream.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/file.hpp>
#include <lode/core/memory.hpp>
#include <lode/io/detail/rows_ahead.hpp>
#include <lode/io/table_options.hpp>
#include <lode/io/table_reader.hpp>
#include <lode/linalg/matrix.hpp>
#include <lode/linalg/row_stream.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <istream>
#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

template <Real T = double>
class TableRows {
 public:
  using Scalar = T;

  /// `in` must outlive the stream, which can rewind if `in` can seek.
  explicit TableRows(std::istream& in, TableOptions options = {})
      : in_(&in), start_(in.tellg()), options_(std::move(options)), reader_(in, options_) {
    if (reader_.columns().empty()) {
      reader_.next_row();
      detail::fail("the table is empty");
    }
    for (const std::string& name : options_.columns) {
      for (const std::size_t column : reader_.find_columns(name)) chosen_.push_back(column);
    }
    for (const std::string& name : options_.text_columns) {
      kept_.push_back(reader_.find_column(name));
    }
    texts_.resize(kept_.size());
    if (options_.columns.empty()) choose_columns_of_numbers();
  }

  MatrixView<Scalar> next(std::size_t max_rows) {
    block_.clear();
    std::size_t rows = 0;
    while (rows < max_rows) {
      const std::size_t plain = add_plain_rows(max_rows - rows);
      rows += plain;
      if (plain > 0) continue;
      if (!reader_.next_record()) break;
      if (reader_.record_is_row() && add_row()) ++rows;
    }
    return as_matrix(block_.data(), rows, chosen_.size());
  }

  [[nodiscard]] bool can_rewind() const { return start_ >= 0; }

  void rewind() {
    detail::seek(*in_, start_);
    *this = TableRows(*in_, options_);
  }

  /// The chosen columns' names. One without a name is called "column 3", say.
  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (const std::size_t column : chosen_) {
      const std::string& name = reader_.columns()[column].name;
      all.push_back(name.empty() ? detail::concat("column ", column + 1) : name);
    }
    return all;
  }

  /// Where the column with this name or number is among the chosen ones.
  [[nodiscard]] std::size_t position_of(std::string_view name) const {
    const std::size_t column = reader_.find_column(name);
    for (std::size_t i = chosen_.size(); i > 0; --i) {
      if (chosen_[i - 1] == column) return i - 1;
    }
    detail::fail(reader_.describe_column(column), " is not read as numbers");
  }

  /// For each of the `text_columns`, its cells in the rows returned so far.
  [[nodiscard]] const std::vector<std::vector<std::string>>& texts() const { return texts_; }

  /// The rows dropped so far for missing cells, counted from 0 among the rows of data.
  [[nodiscard]] const std::vector<std::size_t>& dropped_rows() const { return dropped_rows_; }

  /// What has been left out so far, in sentences for the user.
  [[nodiscard]] std::vector<std::string> notes() const {
    std::vector<std::string> all = reader_.notes();
    all.insert(all.end(), notes_.begin(), notes_.end());
    if (dropped_rows_.size() > without_values_) {
      all.push_back(detail::concat("rows dropped for a missing cell: ",
                                   dropped_rows_.size() - without_values_));
    }
    if (cells_made_nan_ > 0) {
      all.push_back(detail::concat("missing cells read as NaN: ", cells_made_nan_));
    }
    return all;
  }

 private:
  void choose_columns_of_numbers() {
    const std::vector<TableColumn>& columns = reader_.columns();
    for (std::size_t j = 0; j < columns.size(); ++j) {
      if (std::ranges::count(kept_, j) > 0) continue;
      const bool row_labels = j == 0 && reader_.has_header() && columns[j].name.empty();
      if (columns[j].kind == ColumnKind::numbers && !row_labels) {
        chosen_.push_back(j);
      } else {
        const char* const why =
            columns[j].kind == ColumnKind::empty ? " starts empty" : " holds text";
        notes_.push_back(detail::concat(reader_.describe_column(j),
                                        row_labels ? " has no name, like row labels" : why,
                                        ", and is left out"));
      }
    }
    if (!chosen_.empty()) return;
    if (!reader_.next_row()) detail::fail("the table has no rows below its header");
    detail::fail("the table has no column of numbers; line ", reader_.line(), " starts with ",
                 detail::excerpt(reader_.cells()[0]));
  }

  void drop_rows_without_values() {
    for (; without_values_ < reader_.rows_without_values(); ++without_values_) {
      dropped_rows_.push_back(rows_read_++);
    }
  }

  std::size_t add_plain_rows(std::size_t most) {
    const auto [rows, values, texts] =
        ahead_.take(most, reader_.window_, reader_.next_line_,
                    {reader_.separator_, reader_.decimal_marks_, chosen_, kept_}, options_.threads);
    if (rows == 0) return 0;
    drop_rows_without_values();
    rows_read_ += rows;
    const std::size_t filled = block_.size();
    block_.resize(filled + rows * chosen_.size());
    std::copy_n(values, rows * chosen_.size(), &block_[filled]);
    for (std::size_t i = 0; i < rows * kept_.size(); ++i) {
      texts_[i % kept_.size()].push_back(std::move(texts[i]));
    }
    return rows;
  }

  /// False if the reader's row is dropped.
  bool add_row() {
    drop_rows_without_values();
    const std::size_t filled = block_.size();
    block_.resize(filled + chosen_.size());
    const bool whole = parse_row(&block_[filled]);
    if (!whole) {
      block_.resize(filled);
      dropped_rows_.push_back(rows_read_);
    }
    ++rows_read_;
    for (std::size_t i = 0; whole && i < kept_.size(); ++i) {
      texts_[i].emplace_back(detail::trimmed(reader_.cells()[kept_[i]]));
    }
    return whole;
  }

  [[gnu::always_inline]] bool parse_row(Scalar* to) {
    bool whole = true;
    for (const std::size_t column : chosen_) {
      const std::optional<double> value = reader_.number(column);
      if (value && !detail::overflows<Scalar>(*value)) [[likely]] {
        *to++ = static_cast<Scalar>(*value);
      } else {
        note_missing(column, value.has_value());
        *to++ = std::numeric_limits<Scalar>::quiet_NaN();
        whole = options_.missing == Missing::nan;
      }
    }
    return whole;
  }

  [[gnu::noinline]] void note_missing(std::size_t column, bool too_large) {
    if (too_large || options_.missing == Missing::refuse) {
      detail::fail(
          "line ", reader_.line(), ", ", reader_.describe_column(column), ": ",
          detail::excerpt(reader_.cells()[column]),
          too_large
              ? detail::beyond_float
              : " is a missing value; drop the rows with missing cells, or choose other columns");
    }
    if (options_.missing == Missing::nan) ++cells_made_nan_;
  }

  std::istream* in_;
  std::streamoff start_;
  TableOptions options_;
  TableReader reader_;
  std::vector<std::size_t> chosen_;
  std::vector<std::size_t> kept_;
  std::vector<std::vector<std::string>> texts_;
  std::vector<std::string> notes_;
  std::vector<std::size_t> dropped_rows_;
  std::size_t cells_made_nan_ = 0;
  std::size_t rows_read_ = 0;
  std::size_t without_values_ = 0;
  detail::RowsAhead<Scalar> ahead_;
  detail::Buffer<Scalar> block_;
};

template <Real Scalar>
struct Table {
  Matrix<Scalar> values = {};
  std::vector<std::string> names = {};
  std::vector<std::size_t> dropped_rows = {};
  std::vector<std::string> notes = {};               ///< What was left out. Show these to the user.
  std::vector<std::vector<std::string>> texts = {};  ///< The cells of each of the `text_columns`.
};

template <Real Scalar = double>
Table<Scalar> read_table(std::istream& in, const TableOptions& options = {}) {
  TableRows<Scalar> rows(in, options);
  Matrix<Scalar> values = collect_rows(rows);
  return {std::move(values), rows.names(), rows.dropped_rows(), rows.notes(), rows.texts()};
}

template <Real Scalar = double>
Table<Scalar> read_table(const std::filesystem::path& path, const TableOptions& options = {}) {
  return detail::read_file(path, [&](std::istream& in) { return read_table<Scalar>(in, options); });
}

}  // namespace lode::inline LODE_ISA
