#include <lode/io/npy_tensor.hpp>
#include <lode/topology/signals.hpp>

#include "common/output.hpp"
#include "common/signal_file.hpp"
#include "common/text.hpp"
#include "topology/bars.hpp"
#include "topology/commands.hpp"

#include <spanstream>

namespace programs {
namespace {

struct GridCommand : SignalOptions {
  void add_grid(Command& command) {
    command.flag("--superlevel", superlevel,
                 "Start from the highest values, so that a piece is born at a peak");
    bars.add_to(command, output, plot);
    command.optional("--simplify", &threshold,
                     "The least persistence of what is kept (default: a tenth of the range)");
    command.output(
        "--simplified", simplified,
        "Write the data without its smaller features, as CSV or, by its name, .npy or .pgm");
    command.output("--plot-simplified", simplified_plot,
                   "Draw the data before and after that as SVG");
    add_input(command);
  }

  [[nodiscard]] double threshold_for(std::span<const double> values) const {
    const auto [low, high] = std::ranges::minmax(values);
    return if_given(threshold).value_or((high - low) / 10);
  }

  BarOptions bars;
  bool superlevel = false;
  double threshold = not_given;
  std::string simplified;
  std::string simplified_plot;
  std::string critical;
  std::string windows;
  std::int64_t window = 3;
  std::int64_t delay = 1;
};

/// `name_of(place)` names a cell.
void report_grid(const lode::TensorView<double>& grid, const std::string& source,
                 const std::function<std::string(std::size_t)>& name_of, const GridCommand& options,
                 Report& report) {
  const auto barcode =
      lode::grid_persistence(grid, {.superlevel = options.superlevel, .threads = options.threads});
  const Bars bars(barcode, [&](const lode::GridBar& bar) {
    return std::pair(name_of(bar.birth_place), bar.is_finite() ? name_of(bar.death_place) : "");
  });
  bars.describe(options.bars, report);
  bars.write(options.output);
  bars.plot(options.plot, source);
}

void report_array(const lode::TensorView<double>& grid, const std::string& source,
                  const GridCommand& options, Report& report) {
  const auto indices_of = [&](std::size_t place) {
    std::string indices;
    for (const std::size_t size : grid.shape() | std::views::reverse) {
      indices = lode::detail::concat(place % size + 1, indices.empty() ? "" : " ", indices);
      place /= size;
    }
    return indices;
  };
  report_grid(grid, source, indices_of, options, report);
}

lode::TensorView<double> grid_of(const lode::Matrix<double>& values) {
  return {values.data(), {values.rows(), values.cols()}};
}

void write_simplified(const SignalFile& file, const GridCommand& options) {
  if (options.simplified.empty() && options.simplified_plot.empty()) return;
  const lode::Matrix<double>& data = file.parts[0];
  const std::vector<lode::Matrix<double>> plain{
      lode::as_matrix(lode::simplify(grid_of(data), options.threshold_for(entries_of(data))).data(),
                      data.rows(), data.cols())};
  file.write_samples(options.simplified, plain);
  file.plot_beside(plain, "simplified", options.simplified_plot);
}

void run_signal(const GridCommand& options) {
  Report report;
  const SignalFile file(options, report);
  file.require_one_signal();
  const std::span<const double> signal = entries_of(file.parts[0]);
  const auto time_of = [&](std::size_t place) {
    return file.times.empty() ? std::to_string(place + 1) : file.times[place];
  };
  report_grid({signal.data(), {signal.size()}}, file.source, time_of, options, report);
  const double threshold = options.threshold_for(signal);
  const std::vector<lode::Peak> peaks = lode::find_peaks(signal, threshold);
  Report::Records records{{"peak_at", "height", "prominence"}};
  for (const lode::Peak& peak : peaks | std::views::take(options.bars.top))
    records.rows.push_back({time_of(peak.place), peak.height, peak.prominence});
  report.line(formatted("peaks with a prominence of {:.6g} or more: {}", threshold, peaks.size()));
  report.set("peak_count", std::uint64_t{peaks.size()});
  report.set("peaks", records);
  report.table(records);
  write_simplified(file, options);
  if (!options.critical.empty()) {
    const lode::CriticalPoints points = lode::critical_points(signal, threshold);
    SignalLabels labels{file.names,
                        file.time_name,
                        {std::from_range, points.places | std::views::transform(time_of)}};
    labels.write_samples(options.critical,
                         {lode::as_matrix(points.values.data(), points.values.size(), 1)});
  }
  if (!options.windows.empty()) {
    SignalLabels{}.write_samples(options.windows,
                                 {lode::sliding_windows(signal, {options.window, options.delay})});
  }
  report.print(options);
}

void run_image(const GridCommand& given) {
  GridCommand options = given;
  options.image = true;
  Report report;
  read_input(options.inputs[0], [&](Input& input) {
    std::ispanstream start(input.first_bytes(65536));
    if (!input.starts_with(lode::detail::npy_magic) ||
        lode::detail::read_npy_header(start).shape.size() < 3) {
      const SignalFile file(input, options, report);
      report_array(grid_of(file.parts[0]), file.source, options, report);
      return write_simplified(file, options);
    }
    if (!options.simplified_plot.empty())
      throw lode::Error("--plot-simplified is for images, and this is a volume");
    const lode::Tensor<double> volume = lode::read_npy_tensor(input.stream());
    const lode::TensorView<double> grid = lode::detail::view_of(volume);
    report.line("volume: " + joined(volume.shape(), " x "));
    report_array(grid, input.name(), options, report);
    write_output(options.simplified, [&](std::ostream& out) {
      lode::write_npy(lode::simplify(grid, options.threshold_for({grid.data(), grid.size()})), out);
    });
  });
  report.print(options);
}

}  // namespace

void add_signal(Command& program) {
  auto [command, options] =
      program.subcommand("signal", "Rank a signal's dips and peaks by persistence, and simplify it",
                         "lode-topology signal ecg.csv --simplify 100 --simplified plain.csv "
                         "--plot-simplified plain.svg",
                         run_signal);
  command.output("--critical", options.critical, "Write only the minima and maxima that are kept");
  command.output("--windows", options.windows, "Write the sliding windows, as points for rips");
  command.option("--window", &options.window, "The samples in a window");
  command.option("--delay", &options.delay, "How far apart they are");
  options.add_grid(command);
}

void add_image(Command& program) {
  auto [command, options] = program.subcommand(
      "image", "Find the spots and holes of an image, or of a volume in a .npy file",
      "lode-topology image cells.pgm --superlevel --output bars.csv --plot bars.svg", run_image);
  options.add_grid(command);
}

}  // namespace programs
