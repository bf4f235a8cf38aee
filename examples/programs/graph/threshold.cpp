// Phase transitions of random graphs and formulas, measured beside their theory.
#include <lode/graph/components.hpp>
#include <lode/graph/distances.hpp>
#include <lode/graph/erdos_renyi.hpp>
#include <lode/sat/dpll.hpp>

#include "common/output.hpp"
#include "common/plot.hpp"
#include "common/report.hpp"
#include "common/text.hpp"
#include "graph/commands.hpp"

#include <functional>

namespace programs {
namespace {

enum class Kind : std::uint8_t { giant, connected, diameter, sat, all };

struct ThresholdCommand : CommonOptions {
  Kind kind = Kind::all;
  std::int64_t size = 0;
  std::int64_t trials = 50;
  std::string output;
  std::string plot;
};

struct Transition {
  std::string name;
  LinePlot plot;
  double low;
  double high;
  std::function<double(double x, lode::Seed seed)> trial;
  std::function<double(double x)> theory;
};

lode::Graph sample(double nodes, double probability, lode::Seed seed) {
  return lode::erdos_renyi(std::llround(nodes), std::clamp(probability, 0.0, 1.0),
                           {.seed = seed, .threads = 1});
}

Transition giant_component(double n) {
  const auto trial = [=](double degree, lode::Seed seed) {
    return static_cast<double>(
               lode::connected_components(sample(n, degree / (n - 1), seed)).sizes[0]) /
           n;
  };
  const auto theory = [](double degree) {
    double share = degree > 1 ? 1 : 0;
    for (int i = 0; i < 2000; ++i) share = -std::expm1(-degree * share);
    return share;
  };
  return {"giant",
          {formatted("The giant component, {} nodes", with_commas(n)), "mean degree",
           "share of nodes in the largest component"},
          0,
          3,
          trial,
          theory};
}

Transition connectivity(double n) {
  const auto trial = [=](double x, lode::Seed seed) {
    return lode::connected_components(sample(n, x * std::log(n) / n, seed)).count() == 1 ? 1.0
                                                                                         : 0.0;
  };
  return {"connected",
          {formatted("Connectivity, {} nodes", with_commas(n)), "p, in units of ln(n) / n",
           "share of graphs that are connected"},
          0.5,
          2,
          trial,
          [=](double x) { return std::exp(-std::pow(n, 1 - x)); }};
}

Transition diameter_two(double n) {
  const double unit = std::sqrt(2 * std::log(n) / n);
  const auto trial = [=](double x, lode::Seed seed) {
    const std::vector<std::uint64_t> pairs =
        lode::separation(sample(n, x * unit, seed), {.threads = 1}).pairs;
    return pairs.size() <= 3 && std::accumulate(pairs.begin(), pairs.end(), 0.0) == n * (n - 1)
               ? 1.0
               : 0.0;
  };
  const auto theory = [=](double x) {
    const double p = std::min(x * unit, 1.0);
    return std::exp(-n * (n - 1) / 2 * (1 - p) * std::pow(1 - p * p, n - 2));
  };
  return {"diameter",
          {formatted("Diameter two, {} nodes", with_commas(n)), "p, in units of sqrt(2 ln(n) / n)",
           "share of graphs with diameter at most 2"},
          0.7,
          1.3,
          trial,
          theory};
}

Transition satisfiability(double n) {
  const auto trial = [=](double ratio, lode::Seed seed) {
    const lode::Formula formula =
        lode::random_sat(std::llround(n), std::llround(ratio * n), {.seed = seed});
    return lode::solve_dpll(formula).outcome == lode::SatOutcome::satisfiable ? 1.0 : 0.0;
  };
  constexpr double conjectured_threshold = 4.267;
  return {"sat",
          {formatted("Random 3-SAT, {} variables", with_commas(n)), "clauses for each variable",
           "share of formulas that are satisfiable"},
          3,
          6,
          trial,
          [](double ratio) { return ratio < conjectured_threshold ? 1.0 : 0.0; }};
}

std::vector<Transition> chosen(const ThresholdCommand& options) {
  if (options.size != 0 && options.kind == Kind::all) throw lode::Error("--size needs --only");
  std::vector<Transition> transitions;
  const auto add = [&](Kind kind, Transition (*make)(double), std::int64_t usual,
                       std::int64_t most) {
    if (options.kind != kind && options.kind != Kind::all) return;
    transitions.push_back(make(static_cast<double>(
        lode::detail::checked("--size", options.size == 0 ? usual : options.size, 3, most))));
  };
  add(Kind::giant, giant_component, 10'000, 100'000'000);
  add(Kind::connected, connectivity, 2000, 10'000'000);
  add(Kind::diameter, diameter_two, 300, 100'000);
  add(Kind::sat, satisfiability, 80, 400);
  return transitions;
}

void run_threshold(const ThresholdCommand& options) {
  constexpr int points = 15;
  constexpr int curve_points = 600;
  std::vector<double> outcomes(lode::detail::checked("--trials", options.trials, 1, 10'000'000));
  const std::size_t threads = lode::detail::choose_threads(options.threads, outcomes.size());
  Report report;
  Report::Records all{{"transition", "x", "measured", "theory"}};
  std::vector<LinePlot> plots;
  for (Transition& transition : chosen(options)) {
    PlotSeries measured{formatted("mean of {} trials", options.trials), true};
    PlotSeries theory{"theory, for large n"};
    std::vector<Report::Strings> rows{{transition.plot.x_label}, {"measured"}, {"theory"}};
    for (int i = 0; i <= points; ++i) {
      const double x = std::lerp(transition.low, transition.high, static_cast<double>(i) / points);
      show_status(formatted("{}: {} of {}", transition.plot.title, i + 1, points + 1));
      const std::uint64_t seed = lode::Random(options.seed, static_cast<std::uint64_t>(i)).bits();
      lode::detail::parallel_for(
          outcomes.size(), threads, [&](std::size_t trial, std::size_t /*worker*/) {
            outcomes[trial] = transition.trial(x, lode::Random(seed, trial).bits());
          });
      const double mean = std::accumulate(outcomes.begin(), outcomes.end(), 0.0) /
                          static_cast<double>(outcomes.size());
      measured.points.push_back({x, mean});
      all.rows.push_back({transition.name, std::round(x * 1e6) / 1e6, mean, transition.theory(x)});
      if (i % 2 == 0) continue;
      rows[0].push_back(formatted("{:.2f}", x));
      rows[1].push_back(formatted("{:.2f}", mean));
      rows[2].push_back(formatted("{:.2f}", transition.theory(x)));
    }
    for (int i = 0; i <= curve_points; ++i) {
      const double x =
          std::lerp(transition.low, transition.high, static_cast<double>(i) / curve_points);
      theory.points.push_back({x, transition.theory(x)});
    }
    report.line(formatted("{}: the {}", transition.plot.title, transition.plot.y_label));
    report.table(rows);
    transition.plot.series = {measured, theory};
    plots.push_back(transition.plot);
  }
  report.set("points", all);
  write_output(options.output, [&](std::ostream& out) { write_csv(all, out); });
  write_output(options.plot, [&](std::ostream& out) { write_svg(plots, out); });
  report.print(options);
}

}  // namespace

void add_threshold(Command& program) {
  auto [command, options] =
      program.subcommand("threshold", "Measure the phase transitions of random graphs and 3-SAT",
                         "lode-graph threshold --plot thresholds.svg", run_threshold);
  command.choice("--only", options.kind, {"giant", "connected", "diameter", "sat"},
                 "Default: all four");
  command.optional("-n,--size", &options.size, "Nodes or variables, with --only");
  command.option("--trials", &options.trials, "At each point");
  command.output("-o,--output", options.output, "Write every point as CSV");
  command.output("--plot", options.plot, "Draw them as SVG");
  command.seed_and_threads();
}

}  // namespace programs
