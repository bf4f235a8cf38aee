#include "common/signal_file.hpp"

#include <lode/io/pgm.hpp>

#include "common/matrix_input.hpp"
#include "common/matrix_output.hpp"
#include "common/output.hpp"
#include "common/text.hpp"
#include "common/time_column.hpp"

#include <filesystem>
#include <optional>

namespace programs {

void SignalOptions::add_input(Command& command) {
  command.inputs("FILE", 0, 1,
                 "A table with a signal in each column, .npy or PGM, gzipped or not (default: "
                 "standard input)");
  command.columns(table, "The signals (default: every column of numbers)");
  command.optional(
      "--time", &time,
      "The column of times or dates (default: a first column of text, or one that rises evenly)");
  command.drop_missing(table);
  command.table_layout(table);
  command.option("--threads", &threads, "0 uses every core");
}

void SignalLabels::write_samples(const std::string& path,
                                 const std::vector<lode::Matrix<double>>& parts) const {
  if (path.empty()) return;
  const std::string extension = std::filesystem::path(path).extension().string();
  if (lode::detail::is_one_of(
          extension, {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".wav", ".xlsx"})) {
    lode::detail::fail(path, ": that format is not written; expected a .csv, .npy or .pgm path");
  }
  if (lode::detail::is_one_of(extension, {".pgm"})) {
    if (!is_image())
      throw lode::Error("signals cannot be written as PGM; expected a .csv or .npy path");
    return write_output(path, [&](std::ostream& out) { lode::write_pgm({parts[0], white}, out); });
  }
  if (is_image())
    return write_matrix_rows(path, parts[0], {.columns = numbered("column", parts[0].cols())});
  lode::Matrix<double> table(parts[0].rows(), std::ssize(parts));
  for (const auto& [j, part] : std::views::enumerate(parts)) table.col(j) = part;
  write_matrix_rows(path, table, {csv_cell(time_name), times, names});
}

SignalFile::SignalFile(const SignalOptions& options, Report& report) {
  read_input(options.inputs[0], [&](Input& input) { read(input, options, report); });
}

void SignalFile::require_one_signal() const {
  if (names.size() == 1) return;
  lode::detail::fail(
      source, ": this command takes one signal",
      is_image()
          ? ", not an image"
          : "; choose from " + shortened(printable(joined(names, ", ")), 200) + " with --columns");
}

void SignalFile::read(Input& input, const SignalOptions& options, Report& report) {
  source = input.name();
  const std::string_view start = input.first_bytes();
  if (start.size() < 3 || !(start.starts_with("P5") || start.starts_with("P2")) || start[2] > ' ') {
    read_table(input, options, report);
  } else {
    if (!options.table.columns.empty())
      throw lode::Error("an image is read whole; choosing columns is for tables");
    lode::GrayImage picture = lode::read_pgm(input.stream());
    white = picture.white;
    parts.push_back(std::move(picture.pixels));
  }
  const auto rows = static_cast<double>(parts[0].rows());
  if (axis_name == "row") last_time_ = rows;
  report.line(is_image() ? formatted("image: {} rows of {}", rows, parts[0].cols())
                         : formatted("{} samples", with_commas(rows)));
  report.set("rows", static_cast<std::uint64_t>(rows));
}

void SignalFile::read_times(Report& report) {
  Eigen::VectorXd values(times.size());
  for (Eigen::Index i = 0; const std::string& time : times) {
    const auto number = lode::detail::parse_number(time, time.contains('.') ? '.' : ',');
    if (!number) return;
    values[i++] = *number;
  }
  if (!rises(values))
    return report.note(source,
                       {"the times do not rise throughout, so the rows are counted instead"});
  const Eigen::Index gaps = values.size() - 1;
  axis_name = time_name;
  first_time_ = values[0];
  last_time_ = values[gaps];
  step = (last_time_ - first_time_) / static_cast<double>(gaps);
  if (unevenness(values) < 0.5) return;
  std::vector<double> steps =
      lode::detail::to_vector<double>(values.tail(gaps) - values.head(gaps));
  std::ranges::sort(steps);
  if (steps[steps.size() / 2] > 0) step = steps[steps.size() / 2];
  report.note(source,
              {formatted("the steps of time run from {:g} to {:g}, but all are taken as {:g}",
                         steps.front(), steps.back(), step)});
}

void SignalFile::read_table(Input& input, const SignalOptions& options, Report& report) {
  lode::TableOptions table = options.table;
  std::optional<TimeColumn> time = options.time.empty() ? find_time_column(input, table)
                                                        : TimeColumn{options.time, options.time};
  if (time && options.time.empty() && options.image && time->name != "row") time.reset();
  if (time) table.text_columns.push_back(time->choice);
  MatrixInput matrix(input, table);
  std::vector<std::string> columns = matrix.names();
  lode::Matrix<double> values = matrix.rest();
  lode::detail::require_some_data(values.rows(), values.cols());
  report.note(source, matrix.notes());
  if (values.rows() == 1 && values.cols() > 1 && !options.image) {
    report.note(source, {"the one row is taken as the signal"});
    values.resize(values.cols(), 1);
    columns = {"signal"};
  } else if (time) {
    time_name = time->name;
    if (options.time.empty()) report.note(source, {time->note()});
    times = matrix.texts().front();
    read_times(report);
  }
  if (const std::vector<std::size_t> dropped = matrix.dropped_rows(); !dropped.empty()) {
    report.note(source, {"the samples on either side of a dropped row are taken as neighbours"});
    if (times.empty()) times = kept_row_names(dropped, static_cast<std::size_t>(values.rows()));
  }
  if (options.image) return parts.push_back(std::move(values));
  names = std::move(columns);
  for (Eigen::Index j = 0; j < values.cols(); ++j) parts.emplace_back(values.col(j));
}

PlotSeries SignalFile::curve(const std::string& name, std::span<const double> values) const {
  PlotSeries series{name};
  const lode::detail::Blocks runs{values.size(), lode::detail::divide_up(values.size(), 1600)};
  for (std::size_t i = 0; i < runs.count(); ++i) {
    const auto [low, high] =
        std::ranges::minmax_element(values.subspan(runs[i].first, runs[i].size));
    for (const auto place : {std::min(low, high), std::max(low, high)}) {
      const double share = static_cast<double>(place - values.begin()) /
                           std::max(static_cast<double>(values.size()) - 1, 1.0);
      series.points.push_back({time_at(share), *place});
      if (low == high) break;
    }
  }
  return series;
}

void SignalFile::plot_beside(const std::vector<lode::Matrix<double>>& results,
                             const std::string& what, const std::string& path) const {
  write_output(path, [&](std::ostream& out) {
    if (is_image()) {
      const auto greys = [low = parts[0].minCoeff(),
                          high = parts[0].maxCoeff()](const lode::Matrix<double>& image) {
        const lode::Matrix<double> scaled = (image.array() - low) / (high - low);
        return lode::detail::to_vector<double>(entries_of(scaled));
      };
      return write_svg(ImagePlot{plot_title(source, what),
                                 static_cast<std::size_t>(parts[0].cols()),
                                 {{"before", greys(parts[0])}, {"after", greys(results[0])}}},
                       out);
    }
    StackPlot plot{plot_title(source, what), axis_name};
    for (std::size_t i = 0; i < std::min<std::size_t>(parts.size(), 6); ++i) {
      plot.rows.push_back(curve(names[i], entries_of(parts[i])));
      plot.rows.push_back(curve("after", entries_of(results[i])));
      if (parts.size() == 1) {
        const lode::Matrix<double> difference = parts[i] - results[i];
        plot.rows.push_back(curve("difference", entries_of(difference)));
      }
    }
    write_svg(plot, out);
  });
}

}  // namespace programs
