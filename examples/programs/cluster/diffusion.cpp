// spectral and embed, which both follow a random walk among neighbouring rows.
#include <lode/cluster/diffusion_map.hpp>
#include <lode/cluster/spectral_clustering.hpp>

#include "cluster/commands.hpp"
#include "cluster/points.hpp"
#include "common/output.hpp"
#include "common/plot.hpp"
#include "common/status.hpp"
#include "common/text.hpp"

#include <map>

namespace programs {
namespace {

struct WalkCommand : PointOptions {
  void add_kernel(Command& command) {
    command.inputs("FILE", 0, 1, "A table or .npy file, gzipped or not (default: standard input)");
    command.option("--neighbors", &neighbors, "How many rows each is linked to; 0 links all");
    command.optional("--bandwidth", &bandwidth,
                     "The width of the Gaussian kernel (default: each row has its own)");
    add_metric(command);
  }

  std::int64_t neighbors = lode::DiffusionOptions{}.neighbors;
  double bandwidth = 0;
};

struct SpectralCommand : WalkCommand {
  std::int64_t clusters = 0;
};

struct EmbedCommand : WalkCommand {
  std::int64_t dimensions = lode::DiffusionOptions{}.dimensions;
  double density_exponent = lode::DiffusionOptions{}.density_exponent;
  std::int64_t time = lode::DiffusionOptions{}.time;
  std::string save;
};

void describe_walk(const std::vector<double>& eigenvalues, std::vector<double> bandwidths,
                   std::size_t components, Report& report) {
  const auto median = bandwidths.begin() + std::ssize(bandwidths) / 2;
  std::ranges::nth_element(bandwidths, median);
  report.line(formatted("median bandwidth: {:.6g}", *median));
  report.line("eigenvalues: " + joined(eigenvalues, ", ", "{:.8g}"));
  report.set("median_bandwidth", *median);
  report.set("eigenvalues", eigenvalues);
  report.set("components", std::uint64_t{components});
}

void note_pieces(const Points& points, std::size_t pieces, const std::string& effect,
                 Report& report) {
  report.note(points.source, {formatted("the rows form {} unlinked pieces, so {}; more --neighbors "
                                        "or a wider --bandwidth may join them",
                                        pieces, effect)});
}

void run_spectral(const SpectralCommand& options) {
  Report report;
  const Points points(options, report);
  const lode::SpectralClusters found = points.naming([&] {
    return lode::spectral_clustering(points.values, {.clusters = options.clusters,
                                                     .neighbors = options.neighbors,
                                                     .bandwidth = options.bandwidth,
                                                     .metric = options.metric,
                                                     .seed = options.seed,
                                                     .threads = options.threads,
                                                     .progress = iteration_status("eigenvectors")});
  });
  if (found.components > found.count()) {
    note_pieces(points, found.components, "some clusters hold unrelated ones", report);
  }
  describe_walk(found.eigenvalues, found.bandwidths, found.components, report);
  describe_convergence(found.convergence, report);
  report.set("clusters", std::uint64_t{found.count()});
  points.score(found.labels, report);
  const Clustering clustering = points.grouped(options, found.labels);
  clustering.write(
      plot_title(points.source, formatted("spectral clustering, k = {}", found.count())),
      points.dropped_rows);
  clustering.describe(clustering.counts(), report);
  report.print(options);
}

/// The first two coordinates, or the only one against the rows' order.
void write_embedding_plot(const Points& points, const lode::Matrix<double>& coordinates,
                          std::ostream& out) {
  const bool flat = coordinates.cols() == 1;
  ScatterPlot plot{plot_title(points.source, "diffusion map"), "coordinate 1",
                   flat ? "row" : "coordinate 2"};
  std::vector<std::uint32_t> rows =
      lode::detail::row_numbers(static_cast<std::size_t>(coordinates.rows()));
  if (rows.size() > most_plotted_rows) {
    lode::Random().shuffle(rows);
    rows.resize(most_plotted_rows);
    plot.title += formatted(" ({} rows shown)", with_commas(most_plotted_rows));
  }
  std::map<std::string, int> groups;
  for (const std::uint32_t row : rows) {
    plot.points.push_back({coordinates(row, 0), flat ? row + 1 : coordinates(row, 1)});
    if (points.known_labels.empty()) continue;
    const auto [group, is_new] =
        groups.try_emplace(category_of(points.known_labels[row]), static_cast<int>(groups.size()));
    if (is_new) plot.groups.push_back(points.known_labels[row]);
    plot.points.back().group = group->second;
  }
  write_svg(plot, out);
}

void write_embedding(const Points& points, const lode::Matrix<double>& coordinates,
                     const ClusterOptions& options) {
  points.write_rows(options.output, coordinates, "coordinate", 1);
  write_output(options.plot,
               [&](std::ostream& out) { write_embedding_plot(points, coordinates, out); });
}

void run_embed(const EmbedCommand& options) {
  Report report;
  const Points points(options, report);
  const lode::DiffusionMap map = points.naming([&] {
    return lode::fit_diffusion_map(points.values, {.dimensions = options.dimensions,
                                                   .neighbors = options.neighbors,
                                                   .bandwidth = options.bandwidth,
                                                   .density_exponent = options.density_exponent,
                                                   .time = options.time,
                                                   .metric = options.metric,
                                                   .seed = options.seed,
                                                   .threads = options.threads,
                                                   .progress = iteration_status("eigenvectors")});
  });
  if (map.components.count() > 1) {
    note_pieces(points, map.components.count(),
                "a coordinate of eigenvalue 1 only tells them apart", report);
  }
  describe_walk(map.eigenvalues, map.bandwidths, map.components.count(), report);
  describe_convergence(map.convergence, report);
  write_embedding(points, map.coordinates, options);
  write_output(options.save, [&](std::ostream& out) { lode::save(map, out); });
  report.print(options);
}

}  // namespace

void apply_embedding(std::istream& saved, const PredictCommand& options) {
  const auto map = lode::detail::naming_source(
      {options.inputs.front()}, [&] { return lode::load<lode::DiffusionMap>(saved); });
  const PointOptions reading = options_for_new_rows(options, options.data_path());
  Report report;
  const Points points(reading, report);
  write_embedding(points,
                  points.naming([&] { return map.transform(points.values, {options.threads}); }),
                  options);
  if (options.output.empty() && options.plot.empty()) {
    report.line("--output writes the coordinates");
  }
  report.print(options);
}

void add_spectral(Command& program) {
  auto [command, options] = program.subcommand(
      "spectral", "Split the rows into k clusters of any shape, by the links between neighbours",
      "lode-cluster spectral spirals.csv -k 3 --output labels.csv --plot spirals.svg",
      run_spectral);
  command.required("-k,--clusters", &options.clusters, "How many clusters");
  options.add_kernel(command);
  options.add_scores(command);
  options.add_to(command);
}

void add_embed(Command& program) {
  auto [command, options] = program.subcommand(
      "embed", "Give each row a few coordinates that follow the shape of the data: a diffusion map",
      "lode-cluster embed digits.csv --color digit --output map.csv --plot map.svg", run_embed);
  command.option("-d,--dimensions", &options.dimensions, "How many coordinates");
  options.add_kernel(command);
  command.option("--density-exponent", &options.density_exponent,
                 "From 0 to 1, which removes the effect of uneven sampling");
  command.option("--time", &options.time, "Steps of the walk; more shrink the later coordinates");
  command.option("--color", &options.compare, "A column of labels, to colour the plot by");
  command.output("--save", options.save, "Save the map, for predict");
  command.output("-o,--output", options.output,
                 "Write the coordinates, as CSV or, by its name, .npy (-: standard output)");
  command.output("--plot", options.plot, "Draw the first two as SVG");
  command.table_numbers(options.table);
  command.seed_and_threads();
}

}  // namespace programs
