// ising, which heats a magnet or cools a spin glass.
#include <lode/graph/grid.hpp>
#include <lode/graphical/annealing.hpp>
#include <lode/io/graph_file.hpp>

#include "common/input.hpp"
#include "common/output.hpp"
#include "common/plot.hpp"
#include "common/readers.hpp"
#include "common/report.hpp"
#include "common/text.hpp"
#include "infer/commands.hpp"

namespace programs {
namespace {

struct IsingCommand : CommonOptions {
  std::string graph;
  std::int64_t size = 64;
  double coupling = 1;
  double field = 0;
  double flipped = 0;
  std::vector<double> temperatures;
  std::int64_t sweeps = 2000;
  bool anneal = false;
  std::string output;
  std::string plot;
};

lode::GraphFile sites_of(const IsingCommand& options, Report& report) {
  if (options.graph.empty()) {
    const std::size_t side = lode::detail::checked("size", options.size, 1, 10'000);
    return {lode::grid_graph(side, side, {.periodic = true})};
  }
  return read_input(options.graph, [&](Input& input) {
    lode::GraphFile file = read_graph_file(input, {.orientation = lode::Orientation::undirected});
    report.note(input.name(), file.notes);
    return file;
  });
}

lode::PairwiseField magnet_of(const lode::Graph& graph, const IsingCommand& options) {
  lode::detail::checked_probability("--flipped", options.flipped);
  lode::IsingOptions settings{.coupling = options.coupling, .field = options.field};
  lode::Random random(options.seed, 1);
  graph.for_each_edge([&](lode::WeightedEdge edge) {
    settings.couplings.push_back(random.uniform() < options.flipped ? -edge.weight : edge.weight);
  });
  return lode::ising_model(graph, settings);
}

void find_ground_state(const lode::GraphFile& sites, const lode::PairwiseField& magnet,
                       const IsingCommand& options, Report& report) {
  if (!options.plot.empty() && !options.graph.empty()) {
    throw lode::Error("--plot shows the spins only of a lattice");
  }
  const lode::Labelling best = lode::anneal(
      magnet, {.sweeps = options.sweeps, .seed = options.seed, .threads = options.threads});
  report.line(formatted("lowest energy found: {:.10g} ({:.5g} a spin)", best.energy,
                        best.energy / static_cast<double>(magnet.node_count())));
  report.line(formatted("magnetisation: {:.4f}", lode::magnetization(best.labels)));
  report.set("energy", best.energy);
  report.set("magnetization", lode::magnetization(best.labels));
  write_output(options.output, [&](std::ostream& out) {
    out << "node,spin\n";
    for (std::size_t v = 0; v < best.labels.size(); ++v) {
      out << (sites.names.empty() ? std::to_string(v) : csv_cell(sites.names[v])) << ','
          << 2 * best.labels[v] - 1 << '\n';
    }
  });
  write_output(options.plot, [&](std::ostream& out) {
    write_svg(ImagePlot{"The lowest energy found",
                        static_cast<std::size_t>(options.size),
                        {{"white is up", {best.labels.begin(), best.labels.end()}}}},
              out);
  });
}

/// Up to the mean-field estimate of where order ends, on the square lattice from 1 to 4.
std::vector<double> usual_temperatures(const lode::PairwiseField& magnet) {
  double total = 0;
  double squares = 0;
  for (lode::Node v = 0; v < magnet.node_count(); ++v) {
    double strength = 0;
    for (const double weight : magnet.edges().row_weights(v)) strength += std::abs(weight) / 2;
    total += strength;
    squares += strength * strength;
  }
  std::vector<double> temperatures(31);
  for (std::size_t i = 0; i < temperatures.size(); ++i) {
    temperatures[i] = (total > 0 ? squares / total : 4) * static_cast<double>(i + 10) / 40;
  }
  return temperatures;
}

/// Satisfies the couplings of a spanning forest, and so all of them unless some are frustrated.
std::vector<int> ordered_spins(const lode::PairwiseField& magnet, int first_spin) {
  std::vector spins(magnet.node_count(), -1);
  for (lode::Node origin = 0; origin < spins.size(); ++origin) {
    if (spins[origin] >= 0) continue;
    spins[origin] = first_spin;
    std::vector reached{origin};
    for (std::size_t next = 0; next < reached.size();) {
      const lode::Node v = reached[next++];
      magnet.edges().for_each_arc(v, [&](lode::Node other, double coupling) {
        if (spins[other] >= 0) return;
        spins[other] = coupling < 0 ? 1 - spins[v] : spins[v];
        reached.push_back(other);
      });
    }
  }
  return spins;
}

void sweep_temperatures(const lode::PairwiseField& magnet, const IsingCommand& options,
                        Report& report) {
  const std::vector<double> temperatures =
      options.temperatures.empty() ? usual_temperatures(magnet) : options.temperatures;
  const auto sweeps = static_cast<std::int64_t>(lode::detail::checked("sweeps", options.sweeps, 1));
  Report::Records records{{"temperature", "magnetization", "energy"},
                          {temperatures.size(), std::vector<Report::Field>()}};
  const int along_field = options.field < 0 ? 0 : 1;
  const std::vector<int> start = options.coupling < 0
                                     ? ordered_spins(magnet, along_field)
                                     : std::vector(magnet.node_count(), along_field);
  PlotSeries sampled{"Gibbs sampling", true, std::vector<PlotPoint>(temperatures.size())};
  lode::detail::parallel_for(
      temperatures.size(), lode::detail::choose_threads(options.threads, temperatures.size()),
      [&](std::size_t i, std::size_t /*worker*/) {
        lode::FieldSampler sampler(magnet, {start, lode::Random(options.seed, i + 2).bits()});
        double magnetization = 0;
        double energy = 0;
        for (std::int64_t sweep = -sweeps / 4; sweep < sweeps; ++sweep) {
          sampler.sweep(temperatures[i]);
          if (sweep < 0) continue;
          magnetization +=
              std::abs(lode::magnetization(sampler.labels())) / static_cast<double>(sweeps);
          energy += sampler.energy() / static_cast<double>(sweeps) /
                    static_cast<double>(magnet.node_count());
        }
        records.rows[i] = {temperatures[i], magnetization, energy};
        sampled.points[i] = {temperatures[i], magnetization};
      });
  LinePlot plot{"Magnetisation against temperature",
                "temperature",
                "mean size of the magnetisation",
                false,
                {sampled}};
  if (options.graph.empty() && options.flipped == 0 && options.field == 0 && options.coupling > 0) {
    const auto [low, high] = std::ranges::minmax(temperatures);
    plot.series.push_back({"Onsager, infinite lattice"});
    for (int i = 0; i <= 600; ++i) {
      const double temperature = std::lerp(low, high, i / 600.0);
      plot.series.back().points.push_back(
          {temperature, lode::onsager_magnetization(temperature / options.coupling)});
    }
    records.columns.emplace_back("onsager");
    for (std::size_t i = 0; i < temperatures.size(); ++i) {
      records.rows[i].emplace_back(lode::onsager_magnetization(temperatures[i] / options.coupling));
    }
  }
  report.table(records);
  report.set("temperatures", records);
  write_output(options.output, [&](std::ostream& out) { write_csv(records, out); });
  write_output(options.plot, [&](std::ostream& out) { write_svg(std::vector{plot}, out); });
}

void run_ising(const IsingCommand& options) {
  Report report;
  const lode::GraphFile sites = sites_of(options, report);
  const lode::PairwiseField magnet = magnet_of(sites.graph, options);
  report.line(formatted("model: {} spins and {} couplings", sites.graph.node_count(),
                        sites.graph.edge_count()));
  options.anneal ? find_ground_state(sites, magnet, options, report)
                 : sweep_temperatures(magnet, options, report);
  report.print(options);
}

}  // namespace

void add_ising(Command& program) {
  auto [command, options] =
      program.subcommand("ising", "Sample a magnet at each temperature, or anneal a spin glass",
                         "lode-infer ising --size 64 --plot magnetisation.svg", run_ising);
  command.option("--size", &options.size, "The side of the square lattice, which wraps around");
  command.input("--graph", options.graph, "Use this graph instead, with its weights as couplings");
  command.option("--coupling", &options.coupling,
                 "Multiplies every coupling; below 0, neighbours tend to differ");
  command.option("--field", &options.field, "The external field");
  command.option("--flipped", &options.flipped,
                 "The share of couplings whose sign is flipped; 0.5 makes a spin glass");
  command.numbers("--temperatures", options.temperatures,
                  "A list (default: a range around the loss of order)");
  command.option(
      "--sweeps", &options.sweeps,
      "At each temperature, after a quarter as many to settle; or in each annealing run");
  command.flag("--anneal", options.anneal, "Look for the lowest energy");
  command.output("-o,--output", options.output, "Write the table, or the annealed spins");
  command.output("--plot", options.plot, "Draw either, as SVG");
  command.seed_and_threads();
}

}  // namespace programs
