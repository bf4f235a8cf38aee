// Finds the column of a table that tells the time, and so holds no measurements.
#pragma once

#include <lode/io/table_options.hpp>
#include <lode/linalg/matrix.hpp>

#include "common/input.hpp"

#include <optional>
#include <string>

namespace programs {

struct TimeColumn {
  [[nodiscard]] std::string note() const;

  std::string choice;  ///< As `--columns` would name it.
  std::string name;
  bool is_text = false;
};

/// How far from even steps the values stray, in steps.
double unevenness(const Eigen::VectorXd& values);

bool rises(const Eigen::VectorXd& values);

/// By the first rows: a first column that is text or rises evenly, or any under a name such as
/// "time" that is text or rises. It is none of the table's chosen `columns`.
std::optional<TimeColumn> find_time_column(Input& input, const lode::TableOptions& table);

}  // namespace programs
