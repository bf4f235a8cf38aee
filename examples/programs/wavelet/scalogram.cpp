#include <lode/wavelet/cwt.hpp>

#include "common/matrix_output.hpp"
#include "common/output.hpp"
#include "common/signal_file.hpp"
#include "common/text.hpp"
#include "wavelet/commands.hpp"

namespace programs {
namespace {

enum class Mother : std::uint8_t { morlet, mexican_hat };

struct ScalogramCommand : SignalOptions {
  Mother mother = Mother::morlet;
  double step = 0;
  double shortest = 0;
  double longest = 0;
  std::int64_t each_octave = 12;
};

/// A row of `power` for each period. Within the square root of 2 scales of an end, the zeros beyond
/// it weaken the power (Torrence and Compo 1998).
struct Scalogram {
  std::vector<double> periods;
  double edge_a_period = 0;
  lode::Matrix<double> power = {};
};

template <class Wavelet>
Scalogram scalogram_of(const lode::Matrix<double>& signal, double step,
                       const ScalogramCommand& options) {
  const Wavelet wavelet;
  const double period_a_scale = wavelet.period(step);
  const double least = period_a_scale * std::max(wavelet.smallest_scale(), 2 / wavelet.period(1));
  const double shortest = options.shortest == 0 ? least : options.shortest;
  const double longest = options.longest == 0
                             ? std::max(2 * shortest, step * static_cast<double>(signal.size()) / 3)
                             : options.longest;
  if (shortest < least || longest <= shortest) {
    lode::detail::fail("the periods run from ", shortest, " to ", longest,
                       "; expected them to rise from ", least, " or more");
  }
  Scalogram found{lode::geometric_scales(shortest, longest, options.each_octave),
                  std::numbers::sqrt2 / wavelet.period(1)};
  std::vector<double> scales = found.periods;
  for (double& scale : scales) scale = std::max(scale / period_a_scale, wavelet.smallest_scale());
  const Eigen::VectorXd centred = signal.array() - signal.mean();
  found.power = lode::cwt(centred, scales, wavelet, {options.threads}).cwiseAbs2();
  return found;
}

Report::Records strongest_periods(const Scalogram& found) {
  const Eigen::VectorXd means = found.power.rowwise().mean();
  std::vector<Eigen::Index> peaks;
  for (Eigen::Index i = 1; i + 1 < means.size(); ++i) {
    if (means[i] > means[i - 1] && means[i] >= means[i + 1]) peaks.push_back(i);
  }
  std::ranges::sort(peaks, {}, [&](Eigen::Index i) { return -means[i]; });
  Report::Records records{{"period", "mean_power"}};
  for (const Eigen::Index i : peaks | std::views::take(5))
    records.rows.push_back({found.periods.begin()[i], means[i]});
  return records;
}

HeatPlot heat_plot(const SignalFile& file, const Scalogram& found, double step) {
  const Eigen::Index length = found.power.cols();
  const Eigen::Index columns = std::min<Eigen::Index>(length, 1200);
  HeatPlot plot{plot_title(file.source, "the amplitude of " + file.names[0]),
                file.axis_name,
                "period",
                {file.time_at(0), found.periods.front()},
                {file.time_at(1), found.periods.back()},
                static_cast<std::size_t>(columns)};
  std::vector<PlotPoint> right_edge;
  for (Eigen::Index row = found.power.rows() - 1; row >= 0; --row) {
    const double period = found.periods.begin()[row];
    for (Eigen::Index j = 0; j < columns; ++j) {
      const Eigen::Index first = j * length / columns;
      plot.shades.push_back(std::sqrt(
          found.power.row(row).segment(first, (j + 1) * length / columns - first).mean() / period));
    }
    const double edge =
        std::min(0.5, found.edge_a_period * period / step / static_cast<double>(length));
    plot.outline.insert(plot.outline.begin(), {file.time_at(edge), period});
    right_edge.push_back({file.time_at(1 - edge), period});
  }
  plot.outline.append_range(right_edge);
  for (const double brightest = std::ranges::max(plot.shades); double& shade : plot.shades)
    shade /= brightest;
  return plot;
}

void run_scalogram(const ScalogramCommand& options) {
  Report report;
  const SignalFile file(options, report);
  file.require_one_signal();
  const lode::Matrix<double>& signal = file.parts[0];
  if (signal.size() < 4)
    lode::detail::fail(file.source, ": there are ", signal.size(), " samples; expected 4 or more");
  const double step =
      options.step == 0 ? file.step : lode::detail::checked_positive("--step", options.step);
  const Scalogram found = options.mother == Mother::morlet
                              ? scalogram_of<lode::Morlet>(signal, step, options)
                              : scalogram_of<lode::MexicanHat>(signal, step, options);
  report.line(formatted("periods from {:.4g} to {:.4g}, where samples are {:.4g} apart",
                        found.periods.front(), found.periods.back(), step));
  const Report::Records peaks = strongest_periods(found);
  report.set("peaks", peaks);
  report.table(peaks);
  if (!options.output.empty()) {
    MatrixLabels labels{csv_cell(file.time_name), file.times};
    for (const double period : found.periods)
      labels.columns.push_back(formatted("period {:.6g}", period));
    write_matrix_rows(options.output, found.power.transpose(), labels);
  }
  write_output(options.plot,
               [&](std::ostream& out) { write_svg(heat_plot(file, found, step), out); });
  report.print(options);
}

}  // namespace

void add_scalogram(Command& program) {
  auto [command, options] = program.subcommand(
      "scalogram", "Show which periods a signal holds, and when",
      "lode-wavelet scalogram sea.csv --columns temperature --plot power.svg", run_scalogram);
  command.choice("-w,--wavelet", options.mother, {"morlet", "mexh"},
                 "Morlet's wavelet (default) or the Mexican hat");
  command.optional("--step", &options.step,
                   "The time between samples (default: from the times, or 1)");
  command.optional("--shortest", &options.shortest,
                   "The shortest period (default: what the samples resolve)");
  command.optional("--longest", &options.longest,
                   "The longest period (default: a third of the signal)");
  command.option("--each-octave", &options.each_octave, "How many periods to each doubling");
  command.output("-o,--output", options.output,
                 "Write the power at each time and period, as CSV or .npy (-: standard output)");
  command.output("--plot", options.plot, "Draw the scalogram as SVG");
  options.add_input(command);
}

}  // namespace programs
