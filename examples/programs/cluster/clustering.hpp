// What the subcommands of lode-cluster show: labels, a table of centres, and a plot.
#pragma once

#include <lode/linalg/detail/reservoir.hpp>
#include <lode/linalg/matrix.hpp>

#include "common/command.hpp"
#include "common/report.hpp"

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace programs {

inline constexpr std::size_t most_plotted_rows = 10'000;

struct ClusterOptions : CommonOptions {
  lode::TableOptions table;
  std::string output;
  std::string plot;

  void add_to(Command& command);
};

class Clustering {
 public:
  Clustering(const ClusterOptions& options, lode::Matrix<double> centers,
             std::vector<std::string> names);

  /// Takes the next rows and their labels, and keeps what the options ask for.
  void add(lode::MatrixView<double> rows, const std::vector<int>& labels);

  /// The plot then has an ellipse for each cluster.
  void show_covariances(std::function<lode::Matrix<double>(int cluster)> covariance) {
    covariance_ = std::move(covariance);
  }

  /// The plot then numbers each cluster at one of its rows, since its mean may lie outside it.
  void mark_rows() { marks_rows_ = true; }

  /// Writes the labels and the plot. `dropped_rows` get no label.
  void write(const std::string& title, const std::vector<std::size_t>& dropped_rows) const;
  void describe(const std::vector<double>& sizes, Report& report) const;

  [[nodiscard]] const std::vector<double>& counts() const { return counts_; }

 private:
  void write_labels(const std::vector<std::size_t>& dropped_rows, std::ostream& out) const;
  void write_plot(const std::string& title, std::ostream& out) const;

  const ClusterOptions* options_;
  lode::Matrix<double> centers_;
  std::vector<std::string> names_;
  std::vector<double> counts_;
  std::vector<int> labels_;
  bool marks_rows_ = false;
  std::function<lode::Matrix<double>(int)> covariance_;
  lode::detail::Reservoir<double> shown_;  ///< Rows for the plot, each followed by its label.
};

}  // namespace programs
