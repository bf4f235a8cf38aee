// learn and sample, which go from cases to a Bayesian network and back.
#include <lode/graphical/structure_learning.hpp>
#include <lode/io/bif.hpp>
#include <lode/io/graphviz.hpp>
#include <lode/io/table_reader.hpp>

#include "common/input.hpp"
#include "common/output.hpp"
#include "common/readers.hpp"
#include "common/text.hpp"
#include "infer/categories.hpp"
#include "infer/commands.hpp"
#include "infer/networks.hpp"

namespace programs {
namespace {

struct LearnCommand : CommonOptions {
  enum class Structure : std::uint8_t { climb, tree };

  lode::TableOptions table{.header = lode::Header::present};
  Structure structure = Structure::climb;
  std::string start;
  std::int64_t max_parents = lode::HillClimbOptions{}.max_parents;
  std::int64_t max_states = 50;
  double pseudocount = 0.1;
  std::string output;
  std::string graphviz;
};

/// Words such as "none" are usually states.
bool is_unknown(std::string_view cell) {
  return lode::detail::is_one_of(cell, {"", "?", "*", "na", "n/a", "#n/a", "nan", "null"});
}

lode::Cases read_cases(Input& input, const LearnCommand& options, Report& report) {
  lode::TableReader reader = open_table(input.stream(), options.table);
  std::vector<std::size_t> chosen;
  for (const std::string& name : options.table.columns) {
    std::ranges::copy(reader.find_columns(name), std::back_inserter(chosen));
  }
  for (std::size_t j = 0; j < reader.columns().size() && options.table.columns.empty(); ++j) {
    chosen.push_back(j);
  }
  std::vector<Categories> states(chosen.size());
  std::vector<int> cells;
  Eigen::Index rows = 0;
  for (; reader.next_row(); ++rows) {
    for (std::size_t k = 0; k < chosen.size(); ++k) {
      const std::string_view cell = lode::detail::trimmed(reader.cells()[chosen[k]]);
      cells.push_back(is_unknown(cell) ? -1 : states[k].number_of(cell));
    }
  }
  report.note(input.name(), reader.notes());
  if (rows == 0) lode::detail::fail("the table has no rows below its header");

  std::vector<lode::Variable> variables;
  std::vector<Eigen::Index> kept;
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    const std::ptrdiff_t count = std::ssize(states[k].names());
    const std::string& name = reader.columns()[chosen[k]].name;
    const bool row_labels = name.empty() && reader.has_header() && options.table.columns.empty();
    if (count == 0 || count > options.max_states || row_labels) {
      report.note(
          input.name(),
          {formatted("{} has {}, and is left out", reader.describe_column(chosen[k]),
                     row_labels ? "no name"
                                : formatted("{} different values (see --max-states)", count))});
      continue;
    }
    report.note(input.name(), states[k].notes());
    variables.push_back(
        {name.empty() ? formatted("column{}", chosen[k] + 1) : name, states[k].names()});
    kept.push_back(static_cast<Eigen::Index>(k));
  }
  if (kept.empty()) {
    lode::detail::fail("no column has from 1 to ", options.max_states, " different values");
  }
  return {variables, lode::Matrix<int>::Map(cells.data(), rows, std::ssize(chosen))(
                         Eigen::seqN(0, rows), kept)};
}

lode::BayesNetFit learned(const lode::Cases& cases, const LearnCommand& options) {
  const lode::BayesNetOptions settings{.pseudocount = options.pseudocount,
                                       .seed = options.seed,
                                       .threads = options.threads,
                                       .progress = iteration_status("EM")};
  if (!options.start.empty()) {
    return lode::fit_bayes_net_from(cases, read_network(options.start), settings);
  }
  if (options.structure == LearnCommand::Structure::tree) {
    return lode::fit_bayes_net(cases, lode::chow_liu(cases, {.threads = options.threads}),
                               settings);
  }
  const lode::HillClimbOptions climbing{.max_parents = options.max_parents,
                                        .threads = options.threads,
                                        .progress = iteration_status("hill climbing")};
  return lode::fit_bayes_net(cases, lode::hill_climb(cases, climbing).arrows, settings);
}

void run_learn(const LearnCommand& options) {
  Report report;
  const lode::Cases cases = read_input(
      options.inputs[0], [&](Input& input) { return read_cases(input, options, report); });
  const lode::BayesNetFit fit = learned(cases, options);
  const lode::BayesNet& net = fit.network;
  const auto missing = static_cast<std::uint64_t>((cases.states.array() < 0).count());
  report.line(formatted("data: {} cases of {} variables, with {} missing cells",
                        cases.states.rows(), cases.states.cols(), missing));
  report.line(
      formatted("log-likelihood: {:.8g} (BIC {:.8g})", fit.log_likelihoods.back(), fit.bic));
  report.set("cases", static_cast<std::uint64_t>(cases.states.rows()));
  report.set("missing_cells", missing);
  report.set("log_likelihood", fit.log_likelihoods.back());
  report.set("bic", fit.bic);
  describe_convergence(fit.convergence, report);
  Report::Records arrows{{"parent", "child"}};
  for (const lode::Node child : net.topological_order()) {
    for (const lode::Node parent : net.parents(child)) {
      arrows.rows.push_back({net.variables().name(parent), net.variables().name(child)});
    }
  }
  report.table(arrows);
  report.set("arrows", arrows);
  write_output(options.output, [&](std::ostream& out) {
    options.output.ends_with(".lode") ? lode::save(net, out) : lode::write_bif(net, out);
  });
  write_output(options.graphviz, [&](std::ostream& out) { lode::write_graphviz(net, out); });
  report.print(options);
}

struct SampleCommand : CommonOptions {
  std::int64_t count = 1000;
  std::string output;
};

void run_sample(const SampleCommand& given) {
  SampleCommand options = given;
  options.result_on_standard_output |= options.output.empty();
  const lode::BayesNet net = read_network(options.inputs[0]);
  const lode::Cases cases = net.sample(options.count, options.seed);
  write_output(options.output.empty() ? "-" : options.output, [&](std::ostream& out) {
    lode::detail::TextWriter text(out);
    std::vector<std::vector<std::string>> cells(net.variable_count());
    for (std::size_t v = 0; v < cells.size(); ++v) {
      const char end = v + 1 < cells.size() ? ',' : '\n';
      text.put(csv_cell(net.variables().name(v)), end);
      cells[v] = net.variables()[v].states;
      for (std::string& cell : cells[v]) cell = csv_cell(cell) + end;
    }
    for (const auto row : cases.states.rowwise()) {
      for (std::size_t v = 0; v < cells.size(); ++v) text.put(cells[v].begin()[row.data()[v]]);
    }
    text.flush();
  });
  Report report;
  report.line(formatted("drew {} cases of {} variables", options.count, net.variable_count()));
  report.set("cases", static_cast<std::uint64_t>(options.count));
  report.print(options);
}

}  // namespace

void add_learn(Command& program) {
  auto [command, options] =
      program.subcommand("learn", "Learn a Bayesian network from a table of categories",
                         "lode-infer learn patients.csv --output patients.bif", run_learn);
  command.inputs("FILE", 0, 1, "A table with a header, gzipped or not (default: standard input)");
  command.choice("--structure", options.structure, {"climb", "tree"},
                 "Hill climbing on BIC, or the likeliest tree (default: climb)");
  command.input("--start", options.start, "Keep this network's arrows, and learn its tables");
  command.option("--max-parents", &options.max_parents, "For any variable");
  command.option("--max-states", &options.max_states,
                 "A column with more different values is left out");
  command.option("--pseudocount", &options.pseudocount,
                 "Added to every count, so that no evidence is impossible");
  command.output("-o,--output", options.output,
                 "Write the network as BIF, or in lode's format if the name ends in .lode");
  command.output("--graphviz", options.graphviz, "Write its arrows for Graphviz");
  command.columns(options.table, "Names, numbers from 1 or ranges (default: all)");
  command.table_layout(options.table);
  command.seed_and_threads();
}

void add_sample(Command& program) {
  auto [command, options] =
      program.subcommand("sample", "Draw cases from a Bayesian network",
                         "lode-infer sample asia.bif -n 500 --output cases.csv", run_sample);
  command.inputs("NETWORK", 1, 1, "A BIF file, gzipped or not, or a saved network");
  command.option("-n,--cases", &options.count, "How many");
  command.output("-o,--output", options.output, "Write them as CSV (default: standard output)");
  command.seed_and_threads();
}

}  // namespace programs
