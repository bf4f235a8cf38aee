// How far two labellings of the same rows agree, whatever their labels are called. Both scores come
// from the cells of the table of counts that are not empty, in O(n log k) time and O(n) memory.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graph/partition.hpp>
#include <lode/linalg/label_vector.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {
namespace detail {

struct Contingency {
  Contingency(std::span<const std::uint32_t> one, std::span<const std::uint32_t> other)
      : total(static_cast<double>(one.size())) {
    if (one.size() != other.size() || one.empty()) {
      fail("there are ", one.size(), " and ", other.size(),
           " labels; expected as many, and at least one");
    }
    Groups groups(one, std::ranges::max(one) + 1);
    columns.resize(std::ranges::max(other) + 1);
    std::vector<double> counts(columns.size());
    for (std::size_t group = 0; group < groups.count(); ++group) {
      rows.push_back(static_cast<double>(groups[group].size()));
      for (const Node member : groups[group]) ++counts[other[member]];
      for (const Node member : groups[group]) {
        if (counts[other[member]] == 0) continue;
        cells.push_back(std::exchange(counts[other[member]], 0));
        columns[other[member]] += cells.back();
      }
    }
  }

  double total;
  std::vector<double> rows;
  std::vector<double> columns;
  std::vector<double> cells;
};

inline double pairs_within(const std::vector<double>& sizes) {
  double pairs = 0;
  for (const double size : sizes) pairs += size * (size - 1) / 2;
  return pairs;
}

inline double entropy_of(const std::vector<double>& sizes, double total) {
  double entropy = 0;
  for (const double size : sizes) entropy += size / total * std::log(total / size);
  return entropy;
}

}  // namespace detail

/// 1 for the same partition, and 0 in expectation for unrelated ones (Hubert and Arabie 1985).
template <LabelVector One = std::initializer_list<int>,
          LabelVector Other = std::initializer_list<int>>
double adjusted_rand_index(const One& one, const Other& other) {
  const detail::Contingency table(detail::label_codes(one), detail::label_codes(other));
  const double both = detail::pairs_within(table.cells);
  const double first = detail::pairs_within(table.rows);
  const double second = detail::pairs_within(table.columns);
  if (both == first && both == second) return 1;
  const double expected = first * second / (table.total * (table.total - 1) / 2);
  return (both - expected) / ((first + second) / 2 - expected);
}

/// The mutual information over the mean of the two entropies, from 0 to 1.
template <LabelVector One = std::initializer_list<int>,
          LabelVector Other = std::initializer_list<int>>
double normalized_mutual_information(const One& one, const Other& other) {
  const detail::Contingency table(detail::label_codes(one), detail::label_codes(other));
  if (2 * table.cells.size() == table.rows.size() + table.columns.size()) return 1;
  const double apart =
      detail::entropy_of(table.rows, table.total) + detail::entropy_of(table.columns, table.total);
  return std::max(2 * (apart - detail::entropy_of(table.cells, table.total)) / apart, 0.0);
}

}  // namespace lode::inline LODE_ISA
