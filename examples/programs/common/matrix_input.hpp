// A table or a NumPy file, as one row stream of doubles.
#pragma once

#include <lode/io/npy.hpp>
#include <lode/io/table.hpp>
#include <lode/io/table_options.hpp>

#include "common/input.hpp"
#include "common/report.hpp"

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace programs {

class MatrixInput {
 public:
  using Scalar = double;

  MatrixInput(Input& input, const lode::TableOptions& options);

  lode::MatrixView<double> next(std::size_t max_rows);
  lode::Matrix<double> rest();
  [[nodiscard]] bool can_rewind() const;
  void rewind();

  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::size_t position_of(const std::string& column) const;
  [[nodiscard]] std::vector<std::size_t> dropped_rows() const;
  [[nodiscard]] std::vector<std::string> notes() const;
  [[nodiscard]] std::vector<std::vector<std::string>> texts() const;

 private:
  std::unique_ptr<lode::TableRows<double>> table_;
  std::unique_ptr<lode::NpyRows<double>> array_;
};

/// The numbers, from 0, of the first `count` rows that were not dropped.
std::vector<std::size_t> kept_rows(std::span<const std::size_t> dropped, std::size_t count);

/// The same from 1, as names.
std::vector<std::string> kept_row_names(std::span<const std::size_t> dropped, std::size_t count);

/// Removes a named first column that counts the rows, and says so.
void leave_out_row_numbers(lode::Matrix<double>& values, std::vector<std::string>& columns,
                           const std::string& source, Report& report);

}  // namespace programs
