#include <lode/core/save.hpp>
#include <lode/wavelet/compress.hpp>

#include "common/input.hpp"
#include "common/text.hpp"
#include "wavelet/commands.hpp"
#include "wavelet/transform_options.hpp"

#include <filesystem>

namespace programs {
namespace {

struct CompressCommand : TransformOptions {
  double keep = not_given;
  double relative_error = not_given;
  double max_error = not_given;
  std::string save;
};

void run_compress(const CompressCommand& options) {
  const auto [mode, levels, threads] = options.dwt_options();
  lode::CompressOptions chosen{options.chosen_wavelet(),
                               {},
                               if_given(options.relative_error),
                               if_given(options.max_error),
                               mode,
                               levels,
                               threads};
  Report report;
  const SignalFile file(options, report);
  if (if_given(options.keep)) {
    const double unit = lode::detail::checked_non_negative("--keep", options.keep) < 1
                            ? static_cast<double>(file.parts[0].size())
                            : 1;
    chosen.coefficients = lode::detail::to_integer(std::round(options.keep * unit));
  }
  SavedSignals saved{file};
  std::vector<lode::Matrix<double>> results;
  Report::Records records{{"signal", "kept", "share", "relative_error", "rms_error", "max_error"}};
  for (const lode::Matrix<double>& data : file.parts) {
    auto result = lode::compress(data, chosen);
    records.rows.push_back({file.name_of(results.size()), std::uint64_t{result.kept},
                            static_cast<double>(result.kept) / static_cast<double>(data.size()),
                            result.relative_error, result.rms_error, result.max_error});
    results.push_back(lode::inverse_dwt(result.coefficients));
    saved.parts.push_back(std::move(result.coefficients));
  }
  report.set("signals", records);
  report.table(records);
  file.write_samples(options.output, results);
  file.plot_beside(results, "compressed", options.plot);
  saved.to_file(options.save);
  if (std::filesystem::is_regular_file(options.save)) {
    report.line(
        formatted("saved: {} bytes, at 8 for each coefficient",
                  with_commas(static_cast<double>(std::filesystem::file_size(options.save)))));
  }
  report.print(options);
}

void run_restore(const SignalOptions& options) {
  const SavedSignals saved = read_input(
      options.inputs[0], [](Input& input) { return lode::load<SavedSignals>(input.stream()); });
  std::vector<lode::Matrix<double>> results(saved.parts.size());
  std::ranges::transform(saved.parts, results.begin(), lode::inverse_dwt<double, 2>);
  const Eigen::Index columns = results[0].cols() * std::ssize(results);
  Report report;
  report.line(formatted("{} rows of {}{}", results[0].rows(), columns,
                        options.output.empty() ? "; --output writes them" : ""));
  report.set("rows", static_cast<std::uint64_t>(results[0].rows()));
  report.set("columns", static_cast<std::uint64_t>(columns));
  saved.labels.write_samples(options.output, results);
  report.print(options);
}

}  // namespace

void add_compress(Command& program) {
  auto [command, options] = program.subcommand(
      "compress", "Keep the few coefficients that matter, and report the error",
      "lode-wavelet compress photo.pgm --keep 0.05 --save photo.lode --plot photo.svg",
      run_compress);
  command.optional("-k,--keep", &options.keep,
                   "How many coefficients of each signal or, below 1, what share");
  command.optional("--error", &options.relative_error,
                   "The most RMS error, as a share of the data's deviation (default: 0.01)");
  command.optional("--max-error", &options.max_error, "The most error in any sample");
  command.output("--save", options.save, "Save the coefficients, for restore");
  command.output("-o,--output", options.output,
                 "Write what they give as CSV or, by its name, .npy or .pgm (-: standard output)");
  command.output("--plot", options.plot, "Draw the data before and after as SVG");
  options.add_to(command, "cdf9/7", "periodization");
}

void add_restore(Command& program) {
  auto [command, options] =
      program.subcommand("restore", "Rebuild signals or an image from saved coefficients",
                         "lode-wavelet restore photo.lode --output photo.pgm", run_restore);
  command.inputs("FILE", 0, 1, "What transform or compress saved (default: standard input)");
  command.output("-o,--output", options.output,
                 "Write CSV or, by its name, .npy or .pgm (-: standard output)");
}

}  // namespace programs
