// A whole table in memory, and what the subcommands that need one have in common.
#pragma once

#include <lode/core/file.hpp>
#include <lode/linalg/matrix.hpp>
#include <lode/linalg/metric.hpp>

#include "cluster/clustering.hpp"
#include "common/plot.hpp"

#include <string>
#include <vector>

namespace programs {

struct PointOptions : ClusterOptions {
  void add_weights(Command& command);
  void add_metric(Command& command);
  void add_scores(Command& command);

  std::string weights;
  std::string names;
  std::string compare;
  bool silhouette = false;
  bool distances = false;
  lode::Metric metric = lode::Metric::euclidean;
};

class Points {
 public:
  /// Reads the last input, and reports its shape and what was left out.
  Points(const PointOptions& options, Report& report);

  [[nodiscard]] lode::MatrixView<double> view() const {
    return lode::as_matrix(values.data(), values.rows(), values.cols());
  }

  /// Runs `work`, and names the file in any error.
  template <class Work>
  [[nodiscard]] auto naming(const Work& work) const {
    return lode::detail::naming_source({source}, work);
  }

  /// Reports the scores that the options ask for.
  void score(const std::vector<int>& labels, Report& report) const;
  /// Clusters around their means, for methods that have no centres of their own.
  [[nodiscard]] Clustering grouped(const ClusterOptions& options,
                                   const std::vector<int>& labels) const;
  /// Writes a row of `table` for each row, as CSV or .npy. A dropped row is empty, or NaN.
  void write_rows(const std::string& path, const lode::Matrix<double>& table,
                  const std::string& heading, int first_number) const;

  std::string source;
  lode::Matrix<double> values;
  std::vector<std::string> columns;
  std::vector<std::size_t> dropped_rows;
  std::vector<double> weights;
  std::vector<std::string> names;
  std::vector<std::string> known_labels;

 private:
  const PointOptions* options_;
};

/// The options with which to read new rows for a saved model.
PointOptions options_for_new_rows(const ClusterOptions& options, const std::string& path);

void describe_shape(double rows, Eigen::Index columns, Report& report);

void note_few_distinct(const std::string& source, std::int64_t found, std::int64_t wanted,
                       Report& report);

}  // namespace programs
