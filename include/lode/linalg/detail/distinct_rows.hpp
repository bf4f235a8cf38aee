// Finds the rows that repeat others, by hashing.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/xxhash.hpp>
#include <lode/linalg/detail/rows.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA::detail {

struct DistinctRows {
  std::vector<std::uint32_t> firsts;   ///< Where each distinct row first occurs, ascending.
  std::vector<std::uint32_t> numbers;  ///< For each row, which of those it equals.
};

/// Removes the repeats from the matrix.
inline DistinctRows keep_distinct(Matrix<double>& rows) {
  constexpr std::uint32_t empty = ~std::uint32_t{0};
  const auto columns = static_cast<std::size_t>(rows.cols());
  DistinctRows distinct{{}, std::vector<std::uint32_t>(static_cast<std::size_t>(rows.rows()))};
  std::vector<std::uint32_t> table(std::bit_ceil(2 * distinct.numbers.size()), empty);
  for (std::uint32_t i = 0; i < distinct.numbers.size(); ++i) {
    double* const row = row_of(rows, distinct.firsts.size());
    std::transform(row_of(rows, i), row_of(rows, i + 1), row, [](double value) {
      return std::bit_cast<double>(magnitude_bits(value) == 0 ? 0
                                                              : std::bit_cast<std::int64_t>(value));
    });
    std::size_t slot = xxh3_out_of_line({reinterpret_cast<const char*>(row), 8 * columns}, 0);
    for (slot &= table.size() - 1; table[slot] != empty; slot = (slot + 1) & (table.size() - 1)) {
      if (std::equal(row, row + columns, row_of(rows, table[slot]))) break;
    }
    if (table[slot] == empty) {
      table[slot] = static_cast<std::uint32_t>(distinct.firsts.size());
      distinct.firsts.push_back(i);
    }
    distinct.numbers[i] = table[slot];
  }
  rows.conservativeResize(std::ssize(distinct.firsts), Eigen::NoChange);
  return distinct;
}

}  // namespace lode::inline LODE_ISA::detail
