// A command's summary, printed for people or as JSON.
#pragma once

#include <lode/core/convergence.hpp>
#include <lode/core/estimate.hpp>

#include "common/command.hpp"

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>
#include <variant>
#include <vector>

namespace programs {

class Report {
 public:
  using Strings = std::vector<std::string>;
  using Numbers = std::vector<double>;
  using Field = std::variant<std::string, std::uint64_t, std::int64_t, double>;
  /// Rows under named columns: a list of objects in JSON, and a table in CSV.
  struct Records {
    Strings columns;
    std::vector<std::vector<Field>> rows = {};
  };
  using Value = std::variant<bool, std::uint64_t, double, std::string, lode::Estimate, Strings,
                             Numbers, std::vector<Numbers>, Records>;

  /// A field of the JSON object.
  void set(const std::string& key, Value value);
  /// A line of the readable summary.
  void line(const std::string& text);
  /// Aligned columns in the readable summary. The first row is the heading.
  void table(const std::vector<Strings>& rows, std::size_t aligned_columns = SIZE_MAX);
  void table(const Records& records);
  /// What was left out of an input, in both forms.
  void note(const std::string& source, const Strings& notes);

  void print(const CommonOptions& options) const;

 private:
  std::vector<std::pair<std::string, Value>> fields_;
  std::string text_;
  Strings notes_;
};

/// Text that a spreadsheet would take for a formula gets an apostrophe in front.
std::string csv_cell(const std::string& text);

void write_csv(const Report::Records& records, std::ostream& out);

void describe_convergence(const lode::Convergence& convergence, Report& report);

/// A measure and its bounds, as in "0.25 (95% bounds: 0.2 to 0.31)".
std::string describe_measure(const lode::Estimate& measure, double confidence);

/// A count and its bounds, as in "663,020 (95% bounds: 652,560 to 673,650)".
std::string describe_count(const lode::Estimate& count, double confidence);

}  // namespace programs
