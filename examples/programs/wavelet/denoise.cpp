#include <lode/core/random.hpp>
#include <lode/wavelet/denoise.hpp>

#include "wavelet/commands.hpp"
#include "wavelet/transform_options.hpp"

namespace programs {
namespace {

struct DenoiseCommand : TransformOptions {
  lode::ThresholdRule rule = lode::ThresholdRule::bayes;
  bool hard = false;
  double noise = not_given;
  double added = 0;
  std::int64_t shifts = 4;
};

void run_denoise(const DenoiseCommand& options) {
  const auto [mode, levels, threads] = options.dwt_options();
  const lode::DenoiseOptions chosen{
      .wavelet = options.chosen_wavelet(),
      .rule = options.rule,
      .shrinkage = options.hard ? lode::Shrinkage::hard : lode::Shrinkage::soft,
      .noise = if_given(options.noise),
      .shifts = options.shifts,
      .mode = mode,
      .levels = levels,
      .threads = threads};
  const bool trial = lode::detail::checked_non_negative("--add-noise", options.added) > 0;
  Report report;
  SignalFile file(options, report);
  lode::Random random(options.seed);
  std::vector<lode::Matrix<double>> results;
  Report::Records records{{"signal", "noise", "rms_removed"}};
  if (trial) records.columns.emplace_back("gain_db");
  for (lode::Matrix<double>& data : file.parts) {
    const lode::Matrix<double> clean = trial ? data : lode::Matrix<double>();
    for (double& sample : entries_of(data)) sample += options.added * random.normal();
    auto result = lode::denoise(data, chosen);
    records.rows.push_back({file.name_of(results.size()), result.noise,
                            (data - result.values).norm() / std::sqrt(data.size())});
    if (trial)
      records.rows.back().emplace_back(
          20 * std::log10((data - clean).norm() / (result.values - clean).norm()));
    results.push_back(std::move(result.values));
  }
  report.set("signals", records);
  report.table(records);
  if (options.output.empty()) report.line("--output writes the result");
  file.write_samples(options.output, results);
  file.plot_beside(results, "denoised", options.plot);
  report.print(options);
}

}  // namespace

void add_denoise(Command& program) {
  auto [command, options] = program.subcommand(
      "denoise", "Remove white noise from signals or an image",
      "lode-wavelet denoise ecg.csv --output clean.csv --plot clean.svg", run_denoise);
  command.choice("--rule", options.rule, {"bayes", "sure", "universal"},
                 "How thresholds are chosen (default: bayes)");
  command.flag("--hard", options.hard, "Leave coefficients above the threshold as they are");
  command.optional("--noise", &options.noise,
                   "The noise's standard deviation (default: estimated)");
  command.option("--shifts", &options.shifts, "Average over this many shifts of the data");
  command.optional("--add-noise", &options.added,
                   "As a trial, first add noise of this deviation, and report the gain");
  command.option("--seed", &options.seed, "The seed of that noise");
  command.output("-o,--output", options.output,
                 "Write the result as CSV or, by its name, .npy or .pgm (-: standard output)");
  command.output("--plot", options.plot, "Draw the data before and after as SVG");
  options.add_to(command, "sym4", "symmetric");
}

}  // namespace programs
