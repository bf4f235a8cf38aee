#include <lode/wavelet/detail/bands.hpp>
#include <lode/wavelet/dwt.hpp>
#include <lode/wavelet/modwt.hpp>
#include <lode/wavelet/packets.hpp>

#include "common/matrix_output.hpp"
#include "common/output.hpp"
#include "common/text.hpp"
#include "wavelet/commands.hpp"
#include "wavelet/transform_options.hpp"

#include <algorithm>
#include <limits>

namespace programs {
namespace {

enum class Kind : std::uint8_t { dwt, modwt, parts, packets };

struct TransformCommand : TransformOptions {
  Kind kind = Kind::dwt;
  std::string save;
};

struct NamedBand {
  std::string name;
  lode::Matrix<double> values;
};

std::vector<NamedBand> bands_of(const lode::WaveletCoefficients<double, 2>& coefficients) {
  std::vector<NamedBand> bands{
      {formatted("smooth {}", coefficients.levels()), coefficients.approximation()}};
  for (std::size_t level = coefficients.levels(); level > 0; --level) {
    if (coefficients.plan().axes() != lode::Axes::both) {
      bands.emplace_back(formatted("detail {}", level), coefficients.detail(level));
      continue;
    }
    for (const auto [i, name] :
         std::views::enumerate(std::array{"horizontal", "vertical", "diagonal"})) {
      bands.emplace_back(formatted("{} {}", name, level),
                         coefficients.detail(level, static_cast<lode::Subband>(i)));
    }
  }
  return bands;
}

std::vector<NamedBand> redundant_bands(std::span<const double> signal,
                                       const TransformCommand& options) {
  const lode::Wavelet wavelet = options.chosen_wavelet();
  const lode::DwtOptions chosen = options.dwt_options();
  std::vector<NamedBand> bands;
  if (options.kind == Kind::packets) {
    const auto tree = lode::wavelet_packets(signal, wavelet, chosen);
    for (const lode::PacketNode node : tree.best_basis()) {
      bands.emplace_back(node.level == 0 ? "whole" : node.path(),
                         lode::as_matrix(tree[node].data(), tree[node].size(), 1));
    }
    return bands;
  }
  const bool periodic =
      chosen.mode == lode::Boundary::periodic || chosen.mode == lode::Boundary::periodization;
  if (!periodic && (options.kind == Kind::modwt || chosen.mode != lode::Boundary::symmetric)) {
    throw lode::Error(
        "--kind modwt takes --mode periodic, and --kind parts takes that or symmetric");
  }
  const lode::Matrix<double> rows =
      options.kind == Kind::modwt
          ? lode::modwt(signal, wavelet, {chosen.levels, chosen.threads}).bands
          : lode::multiresolution(signal, wavelet, {periodic, chosen.levels, chosen.threads});
  for (Eigen::Index row = rows.rows() - 1; row >= 0; --row) {
    bands.emplace_back(
        bands.empty() ? formatted("smooth {}", row) : formatted("detail {}", row + 1),
        rows.row(row).transpose());
  }
  return bands;
}

/// The customary picture: each level's details around the level above.
ImagePlot::Picture mosaic_of(const std::vector<NamedBand>& bands, Eigen::Index rows,
                             Eigen::Index columns) {
  lode::Matrix<double> greys = lode::Matrix<double>::Ones(rows, columns);
  const auto paint = [&](const lode::Matrix<double>& shades, Eigen::Index top, Eigen::Index left,
                         Eigen::Index down, Eigen::Index across) {
    for (Eigen::Index i = 0; i < down * across; ++i) {
      greys(top + i / across, left + i % across) =
          shades(i / across * shades.rows() / down, i % across * shades.cols() / across);
    }
  };
  for (std::size_t end = bands.size(); end > 3; end -= 3, rows /= 2, columns /= 2) {
    for (std::size_t i = 0; i < 3; ++i) {
      const lode::Matrix<double> sizes = bands[end - 3 + i].values.cwiseAbs();
      paint((sizes / sizes.maxCoeff()).cwiseSqrt(), i == 1 ? 0 : rows / 2, i == 0 ? 0 : columns / 2,
            rows / 2, columns / 2);
    }
  }
  paint(bands[0].values / bands[0].values.maxCoeff(), 0, 0, rows, columns);
  return {"the size of each coefficient, within its band",
          lode::detail::to_vector<double>(entries_of(greys))};
}

void plot_bands(const SignalFile& file, const std::vector<NamedBand>& bands,
                const std::string& title, std::ostream& out) {
  const lode::Matrix<double>& data = file.parts[0];
  if (file.is_image()) {
    return write_svg(ImagePlot{title,
                               static_cast<std::size_t>(data.cols()),
                               {mosaic_of(bands, data.rows(), data.cols())}},
                     out);
  }
  StackPlot plot{title, file.axis_name, {file.curve(file.names[0], entries_of(data))}};
  for (const auto& [name, values] : bands | std::views::take(21))
    plot.rows.push_back(file.curve(name, entries_of(values)));
  write_svg(plot, out);
}

/// Bands as long as the signal stand side by side. Others have a line for each coefficient.
void write_bands(const SignalFile& file, const std::vector<std::vector<NamedBand>>& all,
                 const TransformCommand& options) {
  if (options.output.empty()) return;
  if (options.kind == Kind::modwt || options.kind == Kind::parts) {
    SignalLabels labels{{}, file.time_name, file.times};
    std::vector<lode::Matrix<double>> columns;
    for (const auto& [signal, bands] : std::views::zip(file.names, all)) {
      for (const auto& [name, values] : bands) {
        labels.names.push_back(all.size() == 1 ? name : formatted("{} {}", signal, name));
        columns.push_back(values);
      }
    }
    return labels.write_samples(options.output, columns);
  }
  if (options.output.ends_with(".npy") || options.output.ends_with(".pgm")) {
    throw lode::Error("bands of different sizes are written as CSV; --save keeps them in binary");
  }
  write_output(options.output, [&](std::ostream& out) {
    out << "signal,band,row,column,value\n";
    for (std::size_t part = 0; part < all.size(); ++part) {
      for (const auto& [name, values] : all[part]) {
        const std::string start = formatted("{},{},", csv_cell(file.name_of(part)), name);
        for (const auto [i, value] : std::views::enumerate(entries_of(values))) {
          out << lode::detail::concat(start, i / values.cols() + 1, ',', i % values.cols() + 1, ',',
                                      value, '\n');
        }
      }
    }
  });
}

void run_transform(const TransformCommand& given) {
  TransformCommand options = given;
  if (options.mode.empty()) options.mode = options.kind == Kind::modwt ? "periodic" : "symmetric";
  const lode::Wavelet wavelet = options.chosen_wavelet();
  Report report;
  const SignalFile file(options, report);
  if (options.kind != Kind::dwt && (file.is_image() || !options.save.empty())) {
    throw lode::Error("images and --save go with --kind dwt");
  }
  SavedSignals saved{file};
  std::vector<std::vector<NamedBand>> all;
  Report::Records records{{"signal", "band", "coefficients", "energy_share"}};
  for (const lode::Matrix<double>& data : file.parts) {
    if (options.kind == Kind::dwt) {
      const lode::Axes axes = lode::detail::axes_of_shape(static_cast<std::size_t>(data.rows()),
                                                          static_cast<std::size_t>(data.cols()));
      saved.parts.push_back(lode::dwt(data, axes, wavelet, options.dwt_options()));
    }
    all.push_back(options.kind == Kind::dwt ? bands_of(saved.parts.back())
                                            : redundant_bands(entries_of(data), options));
    const double unit = std::max(data.cwiseAbs().maxCoeff(), std::numeric_limits<double>::min());
    const auto energy_of = [&](const auto& values) { return (values / unit).squaredNorm(); };
    double total = 1e-300;
    for (const NamedBand& band : all.back()) total += energy_of(band.values);
    for (const auto& [name, values] : all.back()) {
      records.rows.push_back({file.name_of(all.size() - 1), name, std::int64_t{values.size()},
                              energy_of(values) / total});
    }
  }
  report.set("bands", records);
  report.table(records);
  write_bands(file, all, options);
  write_output(options.plot, [&](std::ostream& out) {
    plot_bands(file, all[0], plot_title(file.source, wavelet.name()), out);
  });
  saved.to_file(options.save);
  report.print(options);
}

}  // namespace

void add_transform(Command& program) {
  auto [command, options] = program.subcommand(
      "transform", "Split signals or an image into bands, from slow to fast",
      "lode-wavelet transform sea.csv --kind parts --output parts.csv --plot parts.svg",
      run_transform);
  command.choice("--kind", options.kind, {"dwt", "modwt", "parts", "packets"},
                 "Decimated (default), maximal-overlap, parts that add up to the signal, or the "
                 "best packet basis");
  command.output("-o,--output", options.output, "Write the bands as CSV (-: standard output)");
  command.output("--plot", options.plot,
                 "Draw the bands of the first signal, or the image, as SVG");
  command.output("--save", options.save, "Save the coefficients, for restore");
  options.add_to(command, "db4", "");
}

}  // namespace programs
