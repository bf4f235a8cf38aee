// Bars from a table: columns named birth, death and perhaps dimension, or else
// just those two or three.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/core/folded_text.hpp>
#include <lode/io/table_reader.hpp>
#include <lode/topology/barcode.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <istream>
#include <optional>
#include <string_view>

namespace lode::inline LODE_ISA {

/// With no column of dimensions, every bar is in dimension 0. A death may be "inf" or "-inf".
inline Barcode<Interval> read_barcode(std::istream& in, const TableOptions& options = {}) {
  using namespace detail;
  TableReader reader(in, options);
  const std::size_t width = reader.columns().size();
  const auto named = [&](std::initializer_list<std::string_view> names) {
    const auto found = std::ranges::find_if(
        reader.columns(), [&](const TableColumn& column) { return is_one_of(column.name, names); });
    return static_cast<std::size_t>(found - reader.columns().begin());
  };
  std::size_t dimensions = 0;
  while (dimensions < width && !folded_words(reader.columns()[dimensions].name).contains("dim"))
    ++dimensions;
  if (dimensions == width) dimensions = named({"degree", "homology"});
  if (width == 3 && dimensions == width && reader.has_header()) {
    fail("none of the three columns is named as a dimension; expected dimension, birth and death");
  }
  std::size_t births = named({"birth"});
  std::size_t deaths = named({"death"});
  if (births == width || deaths == width) {
    if (width < 2 || width > 3)
      fail("the table has ", width, " columns; expected birth and death, perhaps after dimension");
    if (width == 2 && dimensions < width)
      fail("the table has a dimension and one more column; expected both birth and death");
    if (dimensions == width) dimensions = width == 3 ? 0 : width;
    births = dimensions == 0 ? 1 : 0;
    deaths = dimensions == 2 ? 1 : width - 1;
  }
  const auto number = [&](std::size_t column) {
    const std::string_view cell = trimmed(reader.cells()[column]);
    if (column == deaths && is_one_of(cell, {"inf", "+inf", "-inf", "infinity", "-infinity"}))
      return cell[0] == '-' ? -infinity<double>() : infinity<double>();
    const std::optional<double> value = reader.number(column);
    if (!value)
      fail("line ", reader.line(), ", ", reader.describe_column(column),
           " has no value; expected a number");
    return *value;
  };
  Barcode<Interval> barcode;
  while (reader.next_row()) {
    const double given = dimensions == width ? 0 : number(dimensions);
    const auto dimension = static_cast<std::size_t>(std::clamp(given, 0.0, 1000.0));
    if (static_cast<double>(dimension) != given)
      fail("line ", reader.line(), ": the dimension is ", given,
           "; expected an integer from 0 to 1000");
    barcode.dimensions.resize(std::max(barcode.dimensions.size(), dimension + 1));
    barcode.dimensions[dimension].push_back({number(births), number(deaths)});
  }
  for (std::vector<Interval>& bars : barcode.dimensions) {
    std::erase_if(bars, [](const Interval& bar) { return bar.birth == bar.death; });
    std::ranges::stable_sort(bars, {}, longest_first);
  }
  return barcode;
}

inline Barcode<Interval> read_barcode(const std::filesystem::path& path,
                                      const TableOptions& options = {}) {
  return detail::read_file(path, [&](std::istream& in) { return read_barcode(in, options); });
}

}  // namespace lode::inline LODE_ISA
