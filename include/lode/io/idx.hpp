// The IDX format of MNIST: a big-endian array, of which each item along the first dimension is a
// row.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/core/memory.hpp>
#include <lode/linalg/matrix.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <istream>
#include <string>
#include <string_view>

namespace lode::inline LODE_ISA {

namespace detail {

inline bool is_idx(std::string_view start) {
  return start.size() >= 4 && start[0] == 0 && start[1] == 0 && start[2] >= 8 && start[2] <= 14 &&
         start[2] != 10 && start[3] > 0;
}

template <class T>
T from_big_endian(const char* bytes) {
  std::array<char, sizeof(T)> reversed{};
  std::reverse_copy(bytes, bytes + sizeof(T), reversed.begin());
  return std::bit_cast<T>(reversed);
}

template <class Stored, Real Scalar>
Matrix<Scalar> read_idx_values(std::istream& in, std::size_t rows, std::size_t columns) {
  require_memory("the array",
                 static_cast<double>(rows * columns) * (sizeof(Scalar) + sizeof(Stored)));
  std::string bytes;
  read_exactly(in, rows * columns * sizeof(Stored), bytes);
  if (in.peek() != std::istream::traits_type::eof()) {
    fail("the file goes on after its ", rows, " x ", columns, " values");
  }
  Matrix<Scalar> values(rows, columns);
  Scalar* const to = values.data();
  prefer_huge_pages(to, rows * columns * sizeof(Scalar));
  const char* const from = bytes.data();
  for (std::size_t i = 0; i < rows * columns; ++i) {
    to[i] = narrowed<Scalar>(from_big_endian<Stored>(from + i * sizeof(Stored)));
  }
  return values;
}

}  // namespace detail

/// A file of labels gives one column.
template <Real Scalar = float>
Matrix<Scalar> read_idx(std::istream& in) {
  using namespace detail;
  std::string magic(4, ' ');
  read_some(in, magic.data(), magic.size());
  if (!is_idx(magic)) fail("this is not an IDX file, or it is still zipped");
  std::string sizes;
  read_exactly(in, 4 * static_cast<std::size_t>(magic[3]), sizes);
  const std::size_t rows =
      checked("the number of rows", from_big_endian<std::uint32_t>(sizes.data()), 0);
  std::size_t columns = 1;
  for (std::size_t i = 4; i < sizes.size(); i += 4) {
    columns = checked("the size of a row",
                      Integer(columns * from_big_endian<std::uint32_t>(&sizes[i])), 1);
  }
  switch (magic[2]) {
    case 8:
      return read_idx_values<std::uint8_t, Scalar>(in, rows, columns);
    case 9:
      return read_idx_values<std::int8_t, Scalar>(in, rows, columns);
    case 11:
      return read_idx_values<std::int16_t, Scalar>(in, rows, columns);
    case 12:
      return read_idx_values<std::int32_t, Scalar>(in, rows, columns);
    case 13:
      return read_idx_values<float, Scalar>(in, rows, columns);
    default:
      return read_idx_values<double, Scalar>(in, rows, columns);
  }
}

template <Real Scalar = float>
Matrix<Scalar> read_idx(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& in) { return read_idx<Scalar>(in); });
}

}  // namespace lode::inline LODE_ISA
