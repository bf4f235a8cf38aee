// Distances between points, in Ripser's text layouts or DIPHA's binary one.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/core/serial.hpp>
#include <lode/io/detail/numbers.hpp>
#include <lode/io/detail/word_reader.hpp>
#include <lode/linalg/detail/given_distances.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <istream>
#include <limits>
#include <ranges>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA {
namespace detail {

inline constexpr std::string_view dipha_magic{"\x00\x46\xD7\xE0\x01\x00\x00\x00", 8};

/// The cells of a line, between blanks, commas or semicolons.
inline auto cells_of_line(std::string_view line) {
  const auto is_gap = [](char c) { return c == ',' || c == ';' || is_blank(c); };
  return line | std::views::chunk_by([=](char a, char b) { return is_gap(a) == is_gap(b); }) |
         std::views::filter([=](auto run) { return !is_gap(run[0]); }) |
         std::views::transform([](auto run) { return std::string_view(run); });
}

/// The upper triangle row by row, from `distance(i, j)` with j below i.
template <class Distance>
std::vector<double> condensed(std::size_t size, const Distance& distance) {
  std::vector<double> upper;
  upper.reserve(size * (size - 1) / 2);
  for (std::size_t j = 0; j < size; ++j) {
    for (std::size_t i = j + 1; i < size; ++i)
      upper.push_back(checked_distance_or_infinity(distance(i, j), i, j));
  }
  return upper;
}

inline std::vector<double> from_square(const std::vector<double>& values, std::size_t size) {
  return condensed(size, GivenDistances<double, true>(as_matrix(values.data(), size, size), 0));
}

inline std::vector<double> read_dipha(std::istream& in) {
  const std::string bytes = read_rest(in);
  if (!bytes.starts_with(dipha_magic))
    fail("this is not a file of distances: it starts with a zero byte");
  ByteReader reader(std::string_view(bytes).substr(dipha_magic.size()));
  if (const auto kind = reader.get<std::int64_t>(); kind != 7)
    fail("the DIPHA file is of type ", kind, "; expected 7, a distance matrix");
  const std::size_t size = checked("the number of points", reader.get<std::int64_t>(), 1);
  return from_square(reader.get_all<double>(size * size), size);
}

/// `starts` has the place of each row's first value, and then their number.
inline std::vector<double> from_rows(const std::vector<double>& values,
                                     std::vector<std::size_t> starts) {
  if (starts.size() == 2) {
    for (starts = {0}; starts.back() < values.size();)
      starts.push_back(std::min(starts.back() + starts.size(), values.size()));
  }
  const std::size_t rows = starts.size() - 1;
  if (rows == 0) fail("there are no distances");
  const auto length = [&](std::size_t row) { return starts[row + 1] - starts[row]; };
  const bool lower = length(0) == 1;
  const bool square = !lower && length(1) == length(0);
  bool has_diagonal = rows > 1;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t wanted = lower ? row + 1 : rows - (square ? 0 : row);
    if (length(row) != wanted) {
      fail("row ", row + 1, " of ", rows, " has ", length(row), " distances; expected ", wanted,
           ", for a triangle or a square");
    }
    has_diagonal = has_diagonal && values[lower ? starts[row + 1] - 1 : starts[row]] == 0;
  }
  if (square) return from_square(values, rows);
  const std::size_t gap = has_diagonal ? 0 : 1;
  return condensed(rows + gap, [&](std::size_t i, std::size_t j) {
    return values[lower ? starts[i - gap] + j : starts[j] + i - j - gap];
  });
}

}  // namespace detail

/// Reads a lower or upper triangle with or without its diagonal, a square, or a DIPHA file. One
/// long line is a lower triangle. The result is the upper triangle row by row, as SciPy's `pdist`.
inline std::vector<double> read_distances(std::istream& in) {
  using namespace detail;
  if (in.peek() == 0) return read_dipha(in);
  std::vector<double> values;
  std::vector<std::size_t> starts{0};
  for (WordReader reader(in); reader.next_content('#');) {
    for (const std::string_view cell : cells_of_line(reader.rest())) {
      const bool infinite = cell[0] > '9' && is_one_of(cell, {"inf", "infinity"});
      values.push_back(infinite ? infinity<double>() : reader.real("a distance", cell));
    }
    if (values.size() > starts.back()) starts.push_back(values.size());
  }
  return from_rows(values, std::move(starts));
}

inline std::vector<double> read_distances(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& in) { return read_distances(in); });
}

}  // namespace lode::inline LODE_ISA
