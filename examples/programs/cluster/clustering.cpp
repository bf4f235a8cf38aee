#include "cluster/clustering.hpp"

#include <lode/core/random.hpp>
#include <lode/io/npy.hpp>

#include "common/output.hpp"
#include "common/plot.hpp"
#include "common/plot_plane.hpp"
#include "common/text.hpp"

#include <algorithm>
#include <filesystem>
#include <numbers>

namespace programs {
namespace {

using Matrix = lode::Matrix<double>;

void move_markers_to_points(ScatterPlot& plot) {
  const std::vector<PlotPoint> means = plot.markers;
  std::vector<double> least(means.size(), std::numeric_limits<double>::max());
  for (const PlotPoint& point : plot.points) {
    const auto group = static_cast<std::size_t>(point.group);
    const double distance = std::hypot(point.x - means[group].x, point.y - means[group].y);
    if (distance < least[group]) plot.markers[group] = point;
    least[group] = std::min(least[group], distance);
  }
}

/// Two standard deviations from the centre. With one column, its height is of no meaning.
std::vector<PlotPoint> ellipse(PlotPoint center, const Matrix& covariance, const PlotPlane& plane) {
  const Eigen::VectorXd along = covariance.lazyProduct(plane.across);
  const double across = std::sqrt(std::max(plane.across.dot(along), 1e-300));
  double slant = plane.up.dot(along) / across;
  double up =
      std::sqrt(std::max(plane.up.dot(covariance.lazyProduct(plane.up)) - slant * slant, 0.0));
  if (covariance.rows() == 1) {
    slant = 0;
    up = 0.2;
  }
  std::vector<PlotPoint> curve(72, center);
  for (std::size_t i = 0; i < curve.size(); ++i) {
    const double angle = std::numbers::pi * static_cast<double>(i) / 36;
    curve[i].x += 2 * across * std::cos(angle);
    curve[i].y += 2 * (slant * std::cos(angle) + up * std::sin(angle));
  }
  return curve;
}

}  // namespace

void ClusterOptions::add_to(Command& command) {
  command.output("-o,--output", output,
                 "Write each row's cluster, as CSV or, by its name, .npy (-: standard output)");
  command.output("--plot", plot, "Draw the clusters as SVG");
  command.table_numbers(table);
  command.seed_and_threads();
}

Clustering::Clustering(const ClusterOptions& options, Matrix centers,
                       std::vector<std::string> names)
    : options_(&options),
      centers_(std::move(centers)),
      names_(std::move(names)),
      counts_(static_cast<std::size_t>(centers_.rows())),
      shown_(most_plotted_rows, lode::Random(options.seed)) {}

void Clustering::add(lode::MatrixView<double> rows, const std::vector<int>& labels) {
  for (const int label : labels) ++counts_[static_cast<std::size_t>(label)];
  if (!options_->output.empty()) labels_.insert(labels_.end(), labels.begin(), labels.end());
  Matrix labelled(1, rows.cols() + 1);
  for (Eigen::Index i = 0; i < rows.rows() && !options_->plot.empty(); ++i) {
    if (!rows.row(i).allFinite()) continue;
    labelled << rows.row(i), labels[static_cast<std::size_t>(i)];
    shown_.add(lode::detail::rows_in_place(labelled));
  }
}

void Clustering::write(const std::string& title,
                       const std::vector<std::size_t>& dropped_rows) const {
  write_output(options_->output, [&](std::ostream& out) { write_labels(dropped_rows, out); });
  write_output(options_->plot, [&](std::ostream& out) { write_plot(title, out); });
}

void Clustering::write_labels(const std::vector<std::size_t>& dropped_rows,
                              std::ostream& out) const {
  constexpr int no_label = -1;
  std::vector<int> all(labels_.size() + dropped_rows.size());
  for (const std::size_t row : dropped_rows) all[row] = no_label;
  auto next = labels_.begin();
  for (int& label : all) label = label == no_label ? no_label : *next++;
  if (std::filesystem::path(options_->output).extension() == ".npy") {
    return lode::write_npy(all, out);
  }

  std::string text = "row,cluster\n";
  for (std::size_t row = 0; row < all.size(); ++row) {
    text.append(std::to_string(row + 1)).append(",");
    text.append(all[row] == no_label ? "" : std::to_string(all[row])).append("\n");
    if (text.size() > 65'536) out << std::exchange(text, {});
  }
  out << text;
}

void Clustering::write_plot(const std::string& title, std::ostream& out) const {
  const auto shown =
      lode::as_matrix(shown_.rows().values, shown_.rows().count, centers_.cols() + 1);
  const Matrix rows = shown.leftCols(centers_.cols());
  const PlotPlane plane(rows, names_);
  ScatterPlot plot{.title = title, .x_label = plane.x_label, .y_label = plane.y_label};
  if (shown_.seen() > most_plotted_rows) {
    plot.title += formatted(" ({} rows shown)", with_commas(most_plotted_rows));
  }

  if (rows.cols() == 1) plot.y_label = "cluster";
  const auto place = [&](const Eigen::RowVectorXd& row, int group, double jitter) {
    PlotPoint point = plane.place(row, group);
    if (rows.cols() == 1) point.y = group + jitter;
    return point;
  };
  lode::Random random;
  for (Eigen::Index i = 0; i < rows.rows(); ++i) {
    plot.points.push_back(
        place(rows.row(i), static_cast<int>(shown(i, rows.cols())), 0.6 * random.uniform() - 0.3));
  }
  for (int c = 0; c < centers_.rows(); ++c) plot.markers.push_back(place(centers_.row(c), c, 0));
  if (marks_rows_) move_markers_to_points(plot);
  for (int c = 0; c < centers_.rows() && covariance_; ++c) {
    plot.outlines.push_back(ellipse(plot.markers.begin()[c], covariance_(c), plane));
  }
  write_svg(plot, out);
}

void Clustering::describe(const std::vector<double>& sizes, Report& report) const {
  constexpr std::size_t most_rows = 30;
  const std::size_t columns = std::min<std::size_t>(names_.size(), 8);
  std::vector<Report::Strings> table{{"cluster", "size"}};
  for (std::size_t j = 0; j < columns; ++j) table[0].push_back(names_[j]);
  std::vector<Report::Numbers> centers;
  for (const auto center : centers_.rowwise()) {
    const std::size_t c = centers.size();
    centers.emplace_back(center.begin(), center.end());
    if (c >= most_rows) continue;
    table.push_back({std::to_string(c), sizes[c] == std::floor(sizes[c])
                                            ? with_commas(sizes[c])
                                            : formatted("{:.6g}", sizes[c])});
    for (std::size_t j = 0; j < columns; ++j) {
      table.back().push_back(formatted("{:.6g}", centers[c][j]));
    }
  }
  report.table(table);
  if (centers.size() > most_rows || names_.size() > columns) {
    report.line(
        formatted("  (--json lists all {} centres and {} columns)", centers.size(), names_.size()));
  }
  report.set("columns", names_);
  report.set("sizes", sizes);
  report.set("centers", centers);
}

}  // namespace programs
