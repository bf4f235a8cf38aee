#include <lode/graph/components.hpp>
#include <lode/graph/degrees.hpp>
#include <lode/graph/distances.hpp>
#include <lode/graph/triangles.hpp>

#include "common/output.hpp"
#include "common/plot.hpp"
#include "common/text.hpp"
#include "graph/commands.hpp"
#include "graph/graph_files.hpp"

#include <optional>

namespace programs {
namespace {

struct StatsCommand : GraphInput {
  bool exact = false;
  std::string output;
  std::string plot;
};

std::string counted(std::size_t number) { return with_commas(static_cast<double>(number)); }

std::optional<lode::PowerLaw> describe_degrees(const std::vector<std::size_t>& degrees,
                                               Report& report) {
  const std::uint64_t most = std::ranges::max(degrees);
  const double mean =
      std::accumulate(degrees.begin(), degrees.end(), 0.0) / static_cast<double>(degrees.size());
  report.set("mean_degree", mean);
  report.set("max_degree", most);
  report.line(formatted("Degree: mean {:.4g}, at most {}", mean, counted(most)));
  if (std::ranges::all_of(degrees,
                          [&](std::size_t degree) { return degree == 0 || degree == most; })) {
    return std::nullopt;
  }
  const lode::PowerLaw law = lode::fit_power_law(degrees);
  report.set("power_law_exponent", law.exponent);
  report.set("power_law_minimum", std::uint64_t{law.minimum});
  report.set("power_law_distance", law.distance);
  report.line(formatted(
      "Nearest power law: exponent {:.3f} +- {:.3f} on the {} nodes of degree {} or more, off by "
      "{:.3f}",
      law.exponent, law.standard_error, counted(law.tail_size), law.minimum, law.distance));
  return law;
}

void describe_components(const lode::Partition& pieces, const std::string& key,
                         const std::string& title, Report& report) {
  report.set(key + 's', std::uint64_t{pieces.count()});
  report.set(formatted("largest_{}", key), std::uint64_t{pieces.sizes[0]});
  report.line(formatted("{}: {}, the largest of {} nodes", title, counted(pieces.count()),
                        counted(pieces.sizes[0])));
}

void describe_distances(const lode::Graph& graph, const StatsCommand& options, Report& report) {
  const auto size = static_cast<double>(graph.node_count() + graph.edge_count());
  const bool affordable = options.exact || size * static_cast<double>(graph.node_count()) < 4e9;
  const int sample = size < 2e5 ? 1024 : 256;
  const lode::Separation apart = lode::separation(
      graph,
      {.sources = affordable ? 0 : sample, .seed = options.seed, .threads = options.threads});
  report.set("mean_separation", apart.mean);
  report.set(apart.exact ? "diameter" : "diameter_at_least",
             static_cast<std::uint64_t>(apart.longest));
  report.line(apart.exact ? formatted("Separation: mean {:.6g}, diameter {}", apart.mean.value,
                                      apart.longest)
                          : formatted("Separation, from {} sources: mean {}, diameter at least {}",
                                      sample, describe_measure(apart.mean, 0.95), apart.longest));
}

LinePlot degree_plot(const lode::Graph& graph, const std::optional<lode::PowerLaw>& law) {
  const auto nodes = static_cast<double>(graph.node_count());
  PlotSeries seen{.name = "the graph", .dots = true};
  PlotSeries fitted{law ? formatted("power law, exponent {:.2f}", law->exponent) : ""};
  const std::vector<std::size_t> counts = lode::degree_distribution(graph);
  double left = nodes - static_cast<double>(counts[0]);
  for (std::size_t degree = 1; degree < counts.size(); ++degree) {
    if (counts[degree] == 0) continue;
    const auto x = static_cast<double>(degree);
    seen.points.push_back({x, left / nodes});
    left -= static_cast<double>(counts[degree]);
    if (!law || degree < law->minimum) continue;
    const double expected = law->share_from(x) * static_cast<double>(law->tail_size);
    if (expected > 0.1) fitted.points.push_back({x, expected / nodes});
  }
  return {"Degrees",
          graph.is_directed() ? "degree, in and out" : "degree",
          "share of nodes with this degree or more",
          true,
          {seen, fitted}};
}

void run_stats(const StatsCommand& options) {
  Report report;
  const lode::GraphFile file = options.read(report);
  const lode::Graph& graph = file.graph;
  const std::vector<std::size_t> degrees = lode::degrees(graph);
  const std::optional<lode::PowerLaw> law = describe_degrees(degrees, report);
  const lode::Partition pieces = lode::connected_components(graph);
  describe_components(pieces, "component", "Components", report);
  lode::Partition strong;
  if (graph.is_directed()) {
    strong = lode::strong_components(graph);
    describe_components(strong, "strong_component", "Strong components", report);
  }
  show_status("triangles");
  const lode::Triangles triangles = lode::triangles(graph, {.threads = options.threads});
  report.set("triangles", triangles.count);
  report.set("mean_clustering", triangles.mean_clustering);
  report.set("transitivity", triangles.transitivity);
  report.line(formatted("Triangles: {}, with mean clustering {:.4g} and transitivity {:.4g}",
                        counted(triangles.count), triangles.mean_clustering,
                        triangles.transitivity));
  show_status("distances");
  describe_distances(graph, options, report);

  NodeTable table{
      "node",
      file.names,
      {{"degree", degrees}, {"clustering", triangles.clustering}, {"component", pieces.labels}}};
  if (graph.is_directed()) table.columns.push_back({"strong_component", strong.labels});
  table.write(options.output);
  write_output(options.plot,
               [&](std::ostream& out) { write_svg(std::vector{degree_plot(graph, law)}, out); });
  report.print(options);
}

}  // namespace

void add_stats(Command& program) {
  auto [command, options] =
      program.subcommand("stats", "Measure degrees, components, clustering and distances",
                         "lode-graph stats friends.csv --undirected --plot degrees.svg", run_stats);
  options.add_to(command);
  command.flag("--exact", options.exact, "Search from every node, however large the graph");
  command.output("-o,--output", options.output, "Write each node's measures as CSV");
  command.output("--plot", options.plot, "Draw the degree distribution as SVG");
}

}  // namespace programs
