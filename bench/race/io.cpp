#include <lode/io/table.hpp>

#include "entry.hpp"

LODE_RACE_ENTRY table_last_value(const char* path) {
  const lode::Matrix<double> values = lode::read_table(path).values;
  return values(values.rows() - 1, values.cols() - 1);
}
