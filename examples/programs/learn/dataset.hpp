// A file's samples before they become features, and the layout that a later file must match.
#pragma once

#include <lode/io/table_options.hpp>
#include <lode/linalg/samples.hpp>

#include "common/command.hpp"
#include "common/input.hpp"
#include "common/report.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace programs {

enum class Format : std::uint8_t { table, libsvm, idx, text, detect };
enum class Role : std::uint8_t { number, category, text, label, unused };

struct Layout {
  Format format = Format::detect;
  std::vector<std::string> names;  ///< Of all a table's columns. Empty strings if it has no header.
  std::vector<Role> roles;
  std::size_t width = 0;  ///< The columns of a LIBSVM or IDX file.

  [[nodiscard]] std::string name_of(std::size_t column) const;
  [[nodiscard]] std::vector<std::string> names_with(Role role) const;
};

/// Parts that the format lacks are empty.
struct Dataset {
  [[nodiscard]] Dataset take(std::span<const std::uint32_t> chosen) const;

  std::size_t rows = 0;
  lode::Matrix<double> numbers = {};
  lode::SparseRows<float> sparse = {};
  std::vector<std::vector<std::string>> categories = {};  ///< By column.
  std::vector<std::string> texts = {};
  std::vector<std::string> labels = {};  ///< Numbers are in their shortest form.
  std::vector<std::size_t> dropped_rows = {};
  std::vector<std::string> notes = {};
};

enum class Purpose : std::uint8_t { train, evaluate, predict };

struct DataOptions : CommonOptions {
  void add_to(Command& command, Purpose purpose);

  /// For training, this sets the layout. Otherwise the file must match it.
  [[nodiscard]] Dataset read(const std::string& path, Purpose purpose, Layout& layout,
                             Report& report) const;

  Format format = Format::detect;
  std::string label;
  std::string labels_file;
  bool ignore_extra = false;
  lode::TableOptions table;
};

/// `in` must be able to seek.
Dataset read_table_dataset(std::istream& in, const DataOptions& options, Purpose purpose,
                           Layout& layout);

/// The same for "+1", "1" and "1.0".
std::string number_text(double number);

}  // namespace programs
