#include "cluster/points.hpp"

#include <lode/cluster/agreement.hpp>
#include <lode/cluster/silhouette.hpp>

#include "common/matrix_input.hpp"
#include "common/matrix_output.hpp"
#include "common/text.hpp"

namespace programs {

void PointOptions::add_weights(Command& command) {
  command.option("--weights", &weights, "The column that holds each row's weight");
}

void PointOptions::add_metric(Command& command) {
  command.choice("--metric", metric, {"euclidean", "manhattan", "cosine"},
                 "The distance between rows (default: euclidean)");
}

void PointOptions::add_scores(Command& command) {
  command.option("--compare", &compare, "A column of known labels, to score the clusters against");
  command.flag("--silhouette", silhouette, "Give the mean silhouette, which looks at all pairs");
}

Points::Points(const PointOptions& options, Report& report) : options_(&options) {
  lode::TableOptions table = options.table;
  if (!options.weights.empty() && !table.columns.empty()) table.columns.push_back(options.weights);
  for (const std::string* column : {&options.names, &options.compare}) {
    if (!column->empty()) table.text_columns.push_back(*column);
  }
  read_input(options.inputs.back(), [&](Input& input) {
    source = input.name();
    MatrixInput rows(input, table);
    columns = rows.names();
    values = rows.rest();
    dropped_rows = rows.dropped_rows();
    report.note(source, rows.notes());
    const std::vector<std::vector<std::string>> texts = rows.texts();
    if (!options.names.empty()) names = texts.front();
    if (!options.compare.empty()) known_labels = texts.back();
    if (options.weights.empty()) return;
    const auto column = static_cast<Eigen::Index>(rows.position_of(options.weights));
    weights = lode::detail::to_vector<double>(values.col(column));
    for (Eigen::Index j = column; j + 1 < values.cols(); ++j) values.col(j) = values.col(j + 1);
    values.conservativeResize(Eigen::NoChange, values.cols() - 1);
    columns.erase(columns.begin() + column);
  });
  describe_shape(static_cast<double>(values.rows()), values.cols(), report);
}

void Points::score(const std::vector<int>& labels, Report& report) const {
  if (!known_labels.empty()) {
    std::vector<std::string> known;
    std::vector<int> found;
    for (std::size_t row = 0; row < labels.size(); ++row) {
      if (lode::detail::is_missing(known_labels[row])) continue;
      known.push_back(category_of(known_labels[row]));
      found.push_back(labels[row]);
    }
    if (known.empty()) lode::detail::fail(source, ": the column to compare with has no labels");
    if (known.size() < labels.size()) {
      report.note(source,
                  {formatted("rows with no label to compare: {}", labels.size() - known.size())});
    }
    const double rand = lode::adjusted_rand_index(known, found);
    const double information = lode::normalized_mutual_information(known, found);
    report.line(
        formatted("against {}: adjusted Rand index {:.4f}, normalised mutual information {:.4f}",
                  printable(options_->compare), rand, information));
    report.set("adjusted_rand_index", rand);
    report.set("normalized_mutual_information", information);
  }
  if (!options_->silhouette) return;
  if (std::ranges::min(labels) == std::ranges::max(labels)) {
    return report.note(source, {"one cluster has no silhouette"});
  }
  const double mean = naming([&] {
    return options_->distances
               ? lode::silhouette_from_distances(values, labels, {options_->threads}).mean
               : lode::silhouette(values, labels, {options_->metric, options_->threads}).mean;
  });
  report.line(formatted("silhouette: {:.4f}", mean));
  report.set("silhouette", mean);
}

Clustering Points::grouped(const ClusterOptions& options, const std::vector<int>& labels) const {
  const Eigen::Index shown = options_->distances ? 0 : values.cols();
  lode::Matrix<double> means = lode::Matrix<double>::Zero(std::ranges::max(labels) + 1, shown);
  Eigen::VectorXd counts = Eigen::VectorXd::Zero(means.rows());
  for (Eigen::Index row = 0; row < values.rows(); ++row) {
    const int label = labels.begin()[row];
    means.row(label) += (values.row(row).head(shown) - means.row(label)) / ++counts[label];
  }
  Clustering clustering(options, std::move(means), {columns.begin(), columns.begin() + shown});
  clustering.add(view(), labels);
  clustering.mark_rows();
  return clustering;
}

void Points::write_rows(const std::string& path, const lode::Matrix<double>& table,
                        const std::string& heading, int first_number) const {
  write_matrix_rows(
      path, table,
      {.columns = numbered(heading, table.cols(), first_number), .dropped_rows = dropped_rows});
}

PointOptions options_for_new_rows(const ClusterOptions& options, const std::string& path) {
  PointOptions reading;
  static_cast<ClusterOptions&>(reading) = options;
  reading.inputs = {path};
  return reading;
}

void describe_shape(double rows, Eigen::Index columns, Report& report) {
  report.line(formatted("data: {} x {}", with_commas(rows), columns));
  report.set("rows", static_cast<std::uint64_t>(rows));
}

void note_few_distinct(const std::string& source, std::int64_t found, std::int64_t wanted,
                       Report& report) {
  if (found >= wanted) return;
  report.note(source,
              {formatted("only {} rows are distinct, so there are that many clusters", found)});
}

}  // namespace programs
