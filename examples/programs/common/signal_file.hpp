// The signals in a table or a NumPy file, or one image, and how results like them are written.
#pragma once

#include <lode/linalg/matrix.hpp>

#include "common/command.hpp"
#include "common/input.hpp"
#include "common/plot.hpp"
#include "common/report.hpp"

#include <cmath>
#include <span>
#include <string>
#include <vector>

namespace programs {

struct SignalOptions : CommonOptions {
  void add_input(Command& command);

  lode::TableOptions table;
  std::string time;
  bool image = false;
  std::string output;
  std::string plot;
};

/// What surrounds the samples in a file.
struct SignalLabels {
  [[nodiscard]] bool is_image() const { return names.empty(); }
  /// As CSV or, by the path's name, as .npy or PGM. A signal is one column.
  void write_samples(const std::string& path, const std::vector<lode::Matrix<double>>& parts) const;

  std::vector<std::string> names;
  std::string time_name = "row";
  std::vector<std::string> times;  ///< As the file spelt them. Empty: the rows are counted.
  std::int64_t white = 255;
};

class SignalFile : public SignalLabels {
 public:
  SignalFile(const SignalOptions& options, Report& report);
  SignalFile(Input& input, const SignalOptions& options, Report& report) {
    read(input, options, report);
  }

  [[nodiscard]] std::string name_of(std::size_t part) const {
    return is_image() ? "image" : names[part];
  }
  /// The place on a plot's horizontal axis, `share` of the way through the signal.
  [[nodiscard]] double time_at(double share) const {
    return std::lerp(first_time_, last_time_, share);
  }
  /// Values spread over the signal's time. Of many, only the peaks and troughs are kept.
  [[nodiscard]] PlotSeries curve(const std::string& name, std::span<const double> values) const;
  /// Refuses an image, or several signals.
  void require_one_signal() const;
  void plot_beside(const std::vector<lode::Matrix<double>>& results, const std::string& what,
                   const std::string& path) const;

  std::string source;
  std::string axis_name = "row";
  double step = 1;  ///< Of time, between samples.
  std::vector<lode::Matrix<double>> parts;

 private:
  void read(Input& input, const SignalOptions& options, Report& report);
  void read_times(Report& report);
  void read_table(Input& input, const SignalOptions& options, Report& report);

  double first_time_ = 1;
  double last_time_ = 1;
};

using lode::detail::entries_of;

}  // namespace programs
