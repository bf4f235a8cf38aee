#include <lode/wavelet/compress.hpp>
#include <lode/wavelet/dilation.hpp>
#include <lode/wavelet/projection.hpp>

#include "common/output.hpp"
#include "common/text.hpp"
#include "wavelet/commands.hpp"
#include "wavelet/transform_options.hpp"

#include <unsupported/Eigen/FFT>

namespace programs {
namespace {

struct DesignCommand : CommonOptions {
  std::string wavelet = "db2";
  std::int64_t depth = 8;
  std::string output;
  std::string plot;
};

constexpr int step_samples = 1024;
constexpr int step_terms = 33;

double step_at(double x) { return x > 0.3 && x < 0.8 ? 1 : 0; }

template <class Function>
PlotSeries sampled(const std::string& name, double length, const Function& function) {
  PlotSeries series{name};
  for (int i = 0; i < step_samples; ++i) {
    const double x = length * i / step_samples;
    series.points.push_back({x, function(x)});
  }
  return series;
}

/// The step from the same number of terms in Fourier's basis and in the wavelet's. With no wavelet,
/// the second is the projection onto V_5.
std::vector<LinePlot> step_plots(const lode::DilationEquation& equation,
                                 const std::optional<lode::Wavelet>& wavelet) {
  const PlotSeries step = sampled("step", 1, step_at);
  const auto samples =
      step.points | std::views::transform(&PlotPoint::y) | std::ranges::to<std::vector>();
  const auto beside_step = [&](const std::string& title, const auto& function) {
    PlotSeries near = sampled("", 1, function);
    double squares = 0;
    for (const PlotPoint& point : near.points) squares += std::pow(point.y - step_at(point.x), 2);
    near.name = formatted("RMS error {:.2g}", std::sqrt(squares / step_samples));
    return LinePlot{title, "x", "", false, {step, near}};
  };
  const auto from_samples = [](const auto& values) {
    return [&values](double x) { return values.data()[std::lround(x * step_samples)]; };
  };
  Eigen::FFT<double> fft;
  std::vector<std::complex<double>> spectrum;
  fft.fwd(spectrum, samples);
  std::fill(spectrum.begin() + step_terms / 2 + 1, spectrum.end() - step_terms / 2, 0);
  std::vector<double> fourier;
  fft.inv(fourier, spectrum);
  const LinePlot by_fourier =
      beside_step(formatted("A step from {} sines and cosines", step_terms), from_samples(fourier));
  if (!wavelet)
    return {beside_step("A step projected onto V5", lode::project(step_at, equation, {.level = 5})),
            by_fourier};
  const lode::Matrix<double> kept = lode::inverse_dwt(
      lode::compress(lode::as_matrix(samples.data(), step_samples, 1), {*wavelet, step_terms})
          .coefficients);
  return {beside_step(formatted("A step from {} wavelets", step_terms), from_samples(kept)),
          by_fourier};
}

void run_design(const DesignCommand& options) {
  const std::vector<double> typed = typed_coefficients(options.wavelet);
  std::optional<lode::Wavelet> wavelet;
  if (typed.empty()) wavelet = lode::Wavelet::named(options.wavelet);
  const lode::FilterCheck check = lode::check_filter(wavelet ? wavelet->synthesis().low : typed);
  if (!wavelet && check.orthogonal) wavelet = lode::Wavelet::from_coefficients(typed);
  const auto equation = wavelet ? lode::DilationEquation(*wavelet) : lode::DilationEquation(typed);
  const lode::DyadicFunction phi = equation.scaling_function(options.depth);
  const lode::DyadicFunction psi = equation.wavelet(options.depth);
  const std::vector<double> at_integers = equation.scaling_function(0).values;

  Report report;
  report.line("coefficients: " + joined(equation.coefficients(), ", "));
  report.line("the wavelet's: " + joined(equation.wavelet_coefficients(), ", ", "{:.6g}"));
  report.line("the scaling function at 0, 1, ...: " + joined(at_integers, ", ", "{:.6f}"));
  report.line(formatted("orthogonal to their even shifts: {} (error {:.2g})",
                        check.orthogonal ? "yes" : "no", check.orthogonality_error));
  if (check.orthogonal && !check.orthogonal_shifts)
    report.line("the scaling function is not orthogonal to its own shifts");
  report.line(formatted("vanishing moments: {}", check.vanishing_moments));
  if (!typed.empty() && wavelet)
    report.line("the other commands take these coefficients as --wavelet");
  report.set("coefficients", equation.coefficients());
  report.set("wavelet_coefficients", equation.wavelet_coefficients());
  report.set("values_at_integers", at_integers);
  report.set("orthogonal", check.orthogonal);
  report.set("orthogonal_shifts", check.orthogonal_shifts);
  report.set("orthogonality_error", check.orthogonality_error);
  report.set("vanishing_moments", static_cast<std::uint64_t>(check.vanishing_moments));

  write_output(options.output, [&](std::ostream& out) {
    out << "x,scaling_function,wavelet\n";
    for (std::size_t i = 0; i < psi.values.size(); ++i) {
      out << lode::detail::concat(psi.x(i), ',', phi(psi.x(i)), ',', psi.values[i], '\n');
    }
  });
  write_output(options.plot, [&](std::ostream& out) {
    const double length = psi.x(psi.values.size() - 1);
    std::vector<LinePlot> plots{
        {"The scaling function", "x", "", false, {sampled("", length, phi)}},
        {"The wavelet", "x", "", false, {sampled("", length, psi)}}};
    plots.append_range(step_plots(equation, wavelet));
    write_svg(plots, out);
  });
  report.print(options);
}

}  // namespace

void add_design(Command& program) {
  auto [command, options] = program.subcommand(
      "design", "Solve a dilation equation, and check its coefficients",
      "lode-wavelet design --wavelet 0.683,1.183,0.317,-0.183 --plot four.svg", run_design);
  command.option("-w,--wavelet", &options.wavelet,
                 "The c of phi(x) = sum of c[k] phi(2x - k), with commas, or a name");
  command.option("--depth", &options.depth, "Solve at the multiples of 2^-depth");
  command.output("-o,--output", options.output,
                 "Write the scaling function and the wavelet as CSV (-: standard output)");
  command.output("--plot", options.plot,
                 "Draw them, and a step by wavelets and by Fourier's series, as SVG");
}

}  // namespace programs
