// restore, which takes the noise out of a grey image.
#include <lode/core/random.hpp>
#include <lode/graphical/restoration.hpp>
#include <lode/io/pgm.hpp>

#include "common/input.hpp"
#include "common/output.hpp"
#include "common/plot.hpp"
#include "common/report.hpp"
#include "common/text.hpp"
#include "infer/commands.hpp"

#include <limits>

namespace programs {
namespace {

struct RestoreCommand : CommonOptions {
  int noise = -1;
  double smoothness = -1;
  std::vector<double> levels;
  std::string mask;
  double add_noise = 0;
  double flip = 0;
  std::string output;
  std::string plot;
};

lode::GrayImage read_image(const std::string& path) {
  return read_input(path, [](Input& input) { return lode::read_pgm(input.stream()); });
}

lode::Matrix<double> spoiled(const lode::GrayImage& image, const RestoreCommand& options) {
  lode::detail::checked_non_negative("--add-noise", options.add_noise);
  lode::detail::checked_probability("--flip", options.flip);
  lode::Matrix<double> pixels = image.pixels;
  lode::Random random(options.seed);
  const auto white = static_cast<double>(image.white);
  for (double& grey : pixels.reshaped<Eigen::RowMajor>()) {
    if (options.add_noise > 0) {
      grey = std::clamp(std::round(grey + options.add_noise * random.normal()), 0.0, white);
    }
    if (random.uniform() < options.flip) grey = white - grey;
  }
  if (options.mask.empty()) return pixels;
  const lode::GrayImage mask = read_image(options.mask);
  if (mask.pixels.rows() != pixels.rows() || mask.pixels.cols() != pixels.cols()) {
    throw lode::Error(formatted("the mask is {} x {}; expected {} x {}, as the image is",
                                mask.pixels.cols(), mask.pixels.rows(), pixels.cols(),
                                pixels.rows()));
  }
  return (2 * mask.pixels.array() > static_cast<double>(mask.white))
      .select(std::numeric_limits<double>::quiet_NaN(), pixels);
}

void run_restore(const RestoreCommand& options) {
  const lode::GrayImage image = read_image(options.inputs[0]);
  const auto white = static_cast<double>(image.white);
  for (const double level : options.levels) {
    if (level < 0 || level > white) {
      throw lode::Error(formatted("a level is {}; expected a grey from 0 to {}", level, white));
    }
  }
  const lode::Matrix<double> before = spoiled(image, options);
  lode::RestoreOptions settings{.levels = options.levels, .threads = options.threads};
  if (options.noise >= 0 || options.flip > 0) {
    settings.noise = options.noise == 0 ? lode::Noise::gaussian : lode::Noise::impulse;
  }
  if (options.smoothness != -1) settings.smoothness = options.smoothness;
  const lode::RestoredImage after = lode::restore_image(before, settings);

  Report report;
  const std::string noise = after.noise == lode::Noise::impulse ? "impulse" : "gaussian";
  report.line(formatted("image: {} x {}; noise: {}; smoothness: {:.4g}", before.cols(),
                        before.rows(), noise, after.smoothness));
  report.set("noise", noise);
  report.set("smoothness", after.smoothness);
  const auto error_of = [&](const lode::Matrix<double>& pixels) {
    return std::sqrt(
        pixels.array().isNaN().select(0, (pixels - image.pixels).array().square()).mean());
  };
  if (options.add_noise > 0 || options.flip > 0) {
    report.line(
        formatted("root-mean-square error: {:.3f} with the added noise, and {:.3f} restored",
                  error_of(before), error_of(after.pixels)));
    report.set("noisy_error", error_of(before));
  } else {
    report.line(formatted("root-mean-square change: {:.3f}", error_of(after.pixels)));
  }
  report.set("difference_from_input", error_of(after.pixels));
  write_output(options.output,
               [&](std::ostream& out) { lode::write_pgm({after.pixels, image.white}, out); });
  write_output(options.plot, [&](std::ostream& out) {
    const auto greys = [&](const lode::Matrix<double>& pixels) {
      return lode::detail::to_vector<double>(pixels.reshaped<Eigen::RowMajor>() / white);
    };
    write_svg(ImagePlot{plot_title(options.inputs[0], "restored by minimum cuts"),
                        static_cast<std::size_t>(before.cols()),
                        {{"before", greys(before)}, {"after", greys(after.pixels)}}},
              out);
  });
  report.print(options);
}

}  // namespace

void add_restore(Command& program) {
  auto [command, options] = program.subcommand(
      "restore", "Take the noise out of a grey image, or fill its holes",
      "lode-infer restore scan.pgm --output clean.pgm --plot both.svg", run_restore);
  command.inputs("IMAGE", 0, 1, "A PGM file, gzipped or not (default: standard input)");
  command.choice(
      "--noise", options.noise, {"gaussian", "impulse"},
      "Grain, or flipped and stuck pixels (default: impulse if there are only two greys)");
  command.optional("--smoothness", &options.smoothness,
                   "More gives flatter regions (default: from the noise)");
  command.numbers("--levels", options.levels, "The only greys to use, as in 0,128,255");
  command.input("--mask", options.mask,
                "A PGM file that is white where pixels are to be filled in");
  command.option("--add-noise", &options.add_noise,
                 "For a trial, first add Gaussian noise of this deviation");
  command.option("--flip", &options.flip, "For a trial, first invert this share of the pixels");
  command.output("-o,--output", options.output, "Write the restored image as PGM");
  command.output("--plot", options.plot, "Draw it beside the noisy one, as SVG");
  command.seed_and_threads();
}

}  // namespace programs
