// What --save writes: a model, with what is needed to apply it to files.
#pragma once

#include <lode/core/save.hpp>
#include <lode/core/serial_values.hpp>

#include "common/input.hpp"
#include "common/output.hpp"

#include <string>
#include <vector>

namespace programs {

template <lode::Savable Model>
struct NamedModel {
  static lode::SavedType saved_type() { return {.kind = "named-" + Model::saved_type().kind}; }

  void write(lode::ByteWriter& out) const {
    lode::detail::write_values(out, model, columns, rows, range);
  }

  static NamedModel read(lode::ByteReader& in, std::uint16_t /*version*/) {
    NamedModel named;
    lode::detail::read_values(in, named.model, named.columns, named.rows, named.range);
    return named;
  }

  static NamedModel from_file(const std::string& path) {
    return read_input(path, [](Input& input) { return lode::load<NamedModel>(input.stream()); });
  }

  void to_file(const std::string& path) const {
    write_output(path, [&](std::ostream& out) { lode::save(*this, out); });
  }

  Model model = {};
  std::vector<std::string> columns = {};  ///< Words, items, or a table's headings.
  std::vector<std::string> rows = {};     ///< Users.
  std::vector<double> range = {};         ///< The lowest and highest rating.
};

}  // namespace programs
