// The sequences in a file, as numbers or as symbols.
#pragma once

#include <lode/core/serial_values.hpp>
#include <lode/linalg/matrix.hpp>

#include "common/command.hpp"
#include "common/report.hpp"
#include "infer/categories.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace programs {

enum class Emits : std::uint8_t { gaussian, poisson, symbols, letters, words, detect };

/// How a model's training data was read. It is saved after the model.
struct SeriesFormat {
  [[nodiscard]] bool is_numeric() const {
    return emits == Emits::gaussian || emits == Emits::poisson;
  }

  static lode::SavedType saved_type() { return {.kind = "series-format"}; }
  void write(lode::ByteWriter& out) const;
  static SeriesFormat read(lode::ByteReader& in, std::uint16_t version);

  Emits emits = Emits::detect;
  std::vector<std::string> columns = {};  ///< As `--columns` takes them.
  std::vector<std::string> symbols = {};
  std::vector<std::string> states = {};  ///< The names that labels gave.
};

struct SeriesOptions : CommonOptions {
  void add_to(Command& command);

  lode::TableOptions table;
  std::string by;
  std::string labels;
  std::string output;
  std::string plot;
};

class Series {
 public:
  /// Reads the last input. What `known` leaves open is taken from the file, and symbols that it
  /// lacks are added after its own.
  Series(const SeriesOptions& options, SeriesFormat known, Report& report);

  [[nodiscard]] std::vector<lode::MatrixView<double>> numeric_sequences() const;
  /// Of the symbols or the labels.
  [[nodiscard]] std::vector<std::span<const int>> sequences_of(const std::vector<int>& all) const;

  std::string source;
  SeriesFormat format;
  std::vector<std::string> headings;  ///< Of the values.
  lode::Matrix<double> values;
  std::vector<int> symbols;
  std::vector<int> labels;
  std::vector<std::size_t> rows;  ///< Of each step in a table, from 0. Empty for other files.
  std::vector<std::size_t> ends;
  std::vector<std::string> names;  ///< Of the sequences.
};

}  // namespace programs
