#include "common/output.hpp"
#include "common/plot_plane.hpp"
#include "common/svg.hpp"
#include "common/text.hpp"
#include "topology/bars.hpp"
#include "topology/cloud.hpp"
#include "topology/commands.hpp"

namespace programs {
namespace {

struct RipsCommand : CommonOptions {
  BarOptions bars;
  CloudFormat format = CloudFormat::detect;
  lode::TableOptions table;
  std::int64_t dimension = 1;
  double threshold = std::numeric_limits<double>::max();
  std::int64_t modulus = 2;
  lode::Metric metric = lode::Metric::euclidean;
  std::int64_t landmarks = 0;
  double megabytes = 0;
  std::string output;
  std::string plot;
  std::string cycles;
  std::string cycle_plot;
};

/// The longest bars above dimension 0, each with the edges of its cycle.
void plot_cycles(const Cloud& cloud, const lode::RipsBarcode& barcode, std::size_t most,
                 std::ostream& out) {
  using namespace svg;
  const PlotPlane plane(cloud.points, cloud.columns);
  std::vector<PlotPoint> places(cloud.size);
  for (Eigen::Index i = 0; PlotPoint& place : places) place = plane.place(cloud.points.row(i++), 0);
  const Axis x({&places}, &PlotPoint::x, left, right);
  const Axis y({&places}, &PlotPoint::y, bottom, top);
  write_start(plot_title(cloud.source, "the cycles of the longest bars"), plane.x_label, x, out);
  write_vertical_axis(plane.y_label, y, out);
  for (const PlotPoint& place : places | std::views::stride(1 + places.size() / 20'000))
    out << disc_at(x.pixel(place.x), y.pixel(place.y), 2, "#aab");
  auto bars =
      std::ranges::to<std::vector>(barcode.dimensions | std::views::drop(1) | std::views::join);
  std::ranges::stable_sort(bars, {}, lode::detail::longest_first);
  for (std::size_t i = 0; i < std::min({bars.size(), most, palette.size()}); ++i) {
    out << formatted("<g fill='none' stroke='{}' stroke-width='{}'>\n", palette[i],
                     bars[i].birth_simplex.size() == 2 ? 2.5 : 0.6);
    for (const auto& [simplex, coefficient] : bars[i].cycle) {
      const auto corners =
          simplex | std::views::transform([&](lode::Node point) { return places[point]; });
      out << formatted("<polygon points='{}'/>\n", pixel_list({std::from_range, corners}, x, y));
    }
    out << "</g>\n"
        << text_at(right, top + 16 * static_cast<double>(i + 1),
                   formatted("H{}: {:.3g} to {:.3g}", bars[i].birth_simplex.size() - 1,
                             bars[i].birth, bars[i].death),
                   formatted("text-anchor='end' font-size='14' fill='{}'", palette[i]));
  }
  out << "</svg>\n";
}

void run_rips(const RipsCommand& options) {
  Report report;
  const Cloud cloud = read_input(options.inputs[0], [&](Input& input) {
    return Cloud(input, options.format, options.table, report);
  });
  if (!options.cycle_plot.empty() && cloud.points.size() == 0)
    throw lode::Error("--plot-cycles needs points, and these are distances; --cycles lists them");
  const lode::RipsBarcode barcode =
      cloud.persistence({options.dimension, options.threshold, options.modulus,
                         !options.cycles.empty() || !options.cycle_plot.empty(), options.metric,
                         options.landmarks, 1e6 * options.megabytes, options.threads});
  report.line(
      formatted("{} edges{}", with_commas(static_cast<double>(barcode.edges)),
                barcode.radius < 1e300 ? formatted(", up to length {:.6g}", barcode.radius) : ""));
  report.set("edges", std::uint64_t{barcode.edges});
  if (!barcode.landmarks.points.empty()) {
    report.line(formatted("{} landmarks: each bar is within {:.4g} of the whole cloud's",
                          barcode.landmarks.points.size(), barcode.error_bound));
    report.set("error_bound", barcode.error_bound);
  }
  if (const auto cut = std::ranges::count_if(barcode.dimensions | std::views::join,
                                             &lode::Bar::alive_at_threshold);
      cut > 0) {
    report.note(cloud.source,
                {formatted("bars that are alive at the threshold, and might die later: {}", cut)});
  }
  const auto names_of = [&](const lode::Simplex& simplex) {
    return joined(
        simplex | std::views::transform([&](lode::Node point) { return cloud.name_of(point); }),
        " ");
  };
  const Bars bars(barcode, [&](const lode::Bar& bar) {
    return std::pair(names_of(bar.birth_simplex), names_of(bar.death_simplex));
  });
  bars.describe(options.bars, report);
  bars.write(options.output);
  bars.plot(options.plot, cloud.source);
  write_output(options.cycles, [&](std::ostream& out) {
    out << "dimension,bar,birth,death,coefficient,points\n";
    for (const auto& [k, own] : barcode.dimensions | std::views::enumerate | std::views::drop(1)) {
      for (const auto& [i, bar] : own | std::views::enumerate) {
        for (const auto& [simplex, coefficient] : bar.cycle) {
          out << lode::detail::concat(k, ',', i + 1, ',', bar.birth, ',', bar.death, ',',
                                      coefficient, ',', csv_cell(names_of(simplex)), '\n');
        }
      }
    }
  });
  write_output(options.cycle_plot, [&](std::ostream& out) {
    plot_cycles(cloud, barcode, static_cast<std::size_t>(options.bars.top), out);
  });
  report.print(options);
}

}  // namespace

void add_rips(Command& program) {
  auto [command, options] = program.subcommand(
      "rips", "Find the clusters, loops and voids of points, or of their distances",
      "lode-topology rips scan.csv --dim 2 --output bars.csv --plot bars.svg --plot-cycles "
      "loops.svg",
      run_rips);
  command.inputs("FILE", 0, 1,
                 "A table or .npy file of points or distances, a triangle of distances, or a DIPHA "
                 "file (default: standard input)");
  command.choice("--format", options.format, {"points", "distances", "edges"},
                 "What the file holds (default: detect points or distances). An edge is two ends "
                 "and a length");
  command.option("-d,--dim", &options.dimension,
                 "The highest dimension: 0 for clusters, 1 for loops, 2 for voids");
  command.optional("-t,--threshold", &options.threshold, "Leave out longer edges");
  command.option("--modulus", &options.modulus, "The prime p of the coefficients, Z/p");
  command.choice("--metric", options.metric, {"euclidean", "manhattan", "cosine"},
                 "The distance between points (default: euclidean)");
  command.optional("--landmarks", &options.landmarks,
                   "Use only this many points, spread out, and report the error bound");
  command.optional("--memory", &options.megabytes,
                   "Refuse work that needs more megabytes (default: most of the machine's)");
  options.bars.add_to(command, options.output, options.plot);
  command.output("--cycles", options.cycles, "Write the simplices of each bar's cycle as CSV");
  command.output("--plot-cycles", options.cycle_plot,
                 "Draw the points and the longest bars' cycles as SVG");
  command.table_numbers(options.table);
  command.option("--threads", &options.threads, "0 uses every core");
}

}  // namespace programs
