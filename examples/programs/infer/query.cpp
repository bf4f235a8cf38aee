// query and uai, which put questions to a model.
#include <lode/graphical/graph_cuts.hpp>
#include <lode/graphical/inference.hpp>
#include <lode/io/graphviz.hpp>
#include <lode/io/uai.hpp>

#include "common/input.hpp"
#include "common/output.hpp"
#include "common/plot.hpp"
#include "common/text.hpp"
#include "infer/commands.hpp"
#include "infer/networks.hpp"

#include <numbers>
#include <numeric>
#include <sstream>

namespace programs {
namespace {

struct QueryCommand : InferenceCommand {
  std::vector<std::string> given;
  std::vector<std::string> likelihoods;
  std::vector<std::string> targets;
  bool joint = false;
  bool most_probable = false;
  std::string plot;
  std::string graphviz;
};

std::vector<std::string> split_at_commas(const std::string& text) {
  std::vector<std::string> parts;
  std::istringstream in(text);
  for (std::string part; std::getline(in, part, ',');) {
    parts.emplace_back(lode::detail::trimmed(part));
  }
  return parts;
}

std::pair<std::string, std::string> split_finding(const std::string& text) {
  const std::size_t sign = text.find('=');
  if (sign == std::string::npos) {
    lode::detail::fail(lode::detail::excerpt(text),
                       " has no =; expected evidence such as smoke=yes");
  }
  return {std::string(lode::detail::trimmed(std::string_view(text).substr(0, sign))),
          std::string(lode::detail::trimmed(std::string_view(text).substr(sign + 1)))};
}

/// A list is split at its commas only if each part then has a sign, since names may hold commas.
lode::Evidence evidence_of(const QueryCommand& options) {
  lode::Evidence evidence;
  for (const std::string& list : options.given) {
    std::vector<std::string> parts = split_at_commas(list);
    if (parts.empty() ||
        std::ranges::any_of(parts, [](const std::string& part) { return !part.contains('='); })) {
      parts = {list};
    }
    for (const std::string& part : parts) {
      evidence.push_back(std::make_from_tuple<lode::Finding>(split_finding(part)));
    }
  }
  for (const std::string& finding : options.likelihoods) {
    const auto [name, list] = split_finding(finding);
    lode::Numbers weights;
    for (const std::string& part : split_at_commas(list)) {
      const auto weight = lode::detail::parse_standard(part);
      if (!weight) {
        lode::detail::fail(lode::detail::excerpt(part),
                           " is not a number; expected likelihoods such as smoke=0.8,0.2");
      }
      weights.push_back(*weight);
    }
    evidence.emplace_back(name, weights);
  }
  return evidence;
}

/// Those that are named, or else all that are not given.
std::vector<lode::Node> targets_of(const QueryCommand& options, const lode::Variables& variables,
                                   const lode::Evidence& evidence) {
  lode::NamesOrNumbers names;
  for (const std::string& list : options.targets) {
    std::ranges::copy(split_at_commas(list), std::back_inserter(names));
  }
  if (!names.empty()) return variables.indices(names);
  std::vector<lode::Node> rest(variables.size());
  std::ranges::iota(rest, 0);
  for (const lode::Finding& finding : evidence) {
    if (finding.state) std::erase(rest, variables.index(finding.variable));
  }
  return rest;
}

void describe_log(const std::string& key, const std::string& label, double logarithm,
                  Report& report) {
  report.set(key, logarithm);
  report.line(logarithm > -700 ? formatted("{}: {:.6g}", label, std::exp(logarithm))
                               : formatted("{}: exp({:.8g})", label, logarithm));
}

Report::Records marginal_records(const lode::BayesNet& net, const lode::Evidence& evidence,
                                 const QueryCommand& options, Report& report) {
  const std::vector<lode::Node> targets = targets_of(options, net.variables(), evidence);
  const bool one_by_one =
      options.method == lode::Inference::exact && !options.targets.empty() && targets.size() <= 4;
  lode::Marginals found;
  found.model = net.tables();
  found.distributions.resize(net.variable_count());
  if (!one_by_one) found = lode::marginals(net, evidence, options.settings());
  Report::Records records{{"variable", "state", "probability"}};
  for (const lode::Node v : targets) {
    if (one_by_one) {
      const lode::JointDistribution own =
          lode::joint_distribution(net, {v}, evidence, options.settings());
      found.distributions[v] = own.probabilities;
      found.log_evidence = own.log_evidence;
    }
    for (std::size_t s = 0; s < found[v].size(); ++s) {
      records.rows.push_back(
          {net.variables().name(v), net.variables().state_name(v, s), found[v][s]});
    }
  }
  describe_accuracy(found, report);
  if (found.log_evidence && !evidence.empty()) {
    describe_log("log_evidence", "probability of the evidence", *found.log_evidence, report);
  }
  return records;
}

Report::Records joint_records(const lode::BayesNet& net, const lode::Evidence& evidence,
                              const QueryCommand& options, Report& report) {
  const std::vector<lode::Node> targets = targets_of(options, net.variables(), evidence);
  const lode::Variables& variables = net.variables();
  lode::detail::checked(
      "the number of joint states of the targets",
      lode::detail::to_integer(lode::detail::joint_states(targets, variables.sizes())), 1,
      1'000'000);
  const lode::JointDistribution found =
      lode::joint_distribution(net, targets, evidence, options.settings());
  Report::Records records{{"states", "probability"}};
  std::vector<int> states(variables.size());
  for (std::size_t entry = 0; entry < found.probabilities.size(); ++entry) {
    lode::detail::write_states(targets, entry, variables.sizes(), states.data());
    std::string text;
    for (const lode::Node v : targets) {
      text += formatted("{}{}={}", text.empty() ? "" : ", ", variables.name(v),
                        variables.state_name(v, states[v]));
    }
    records.rows.push_back({text, found.probabilities[entry]});
  }
  if (!evidence.empty()) {
    describe_log("log_evidence", "probability of the evidence", found.log_evidence, report);
  }
  return records;
}

Report::Records assignment_records(const lode::BayesNet& net, const lode::Evidence& evidence,
                                   const QueryCommand& options, Report& report) {
  const std::vector<lode::Node> targets = targets_of(options, net.variables(), evidence);
  const lode::Assignment best =
      options.targets.empty() ? lode::most_probable_assignment(net, evidence, options.settings())
                              : lode::marginal_map(net, targets, evidence, options.settings());
  describe_accuracy(best, report);
  describe_log("log_probability", "probability of these states and the evidence", best.log_weight,
               report);
  Report::Records records{{"variable", "state"}};
  for (const lode::Node v : targets) {
    records.rows.push_back({net.variables().name(v), best.state_name(v)});
  }
  return records;
}

void plot_probabilities(const Report::Records& records, const std::string& source,
                        std::ostream& out) {
  if (records.rows.empty() || records.rows.size() > 40 || records.columns.back() != "probability") {
    throw lode::Error("--plot shows from 1 to 40 probabilities; --target chooses the variables");
  }
  BarPlot plot{plot_title(source, "given the evidence"), "probability"};
  for (const auto& row : records.rows) {
    const double p = std::get<double>(row.back());
    plot.bars.emplace_back(
        formatted("{}{}{}", std::get<std::string>(row[0]), row.size() > 2 ? " = " : "",
                  row.size() > 2 ? std::get<std::string>(row[1]) : ""),
        lode::Estimate{p, p, p});
  }
  write_svg(plot, out);
}

void run_query(const QueryCommand& options) {
  if (options.joint && options.most_probable) {
    throw lode::Error("--joint and --most-probable ask different things; give one");
  }
  const lode::BayesNet net = read_network(options.inputs[0]);
  Report report;
  auto* const find_probabilities = options.joint ? joint_records : marginal_records;
  const Report::Records records = (options.most_probable ? assignment_records : find_probabilities)(
      net, evidence_of(options), options, report);
  report.table(records);
  report.set("results", records);
  write_output(options.plot,
               [&](std::ostream& out) { plot_probabilities(records, options.inputs[0], out); });
  write_output(options.output, [&](std::ostream& out) { write_csv(records, out); });
  write_output(options.graphviz, [&](std::ostream& out) { lode::write_graphviz(net, out); });
  report.print(options);
}

struct UaiCommand : InferenceCommand {
  enum class Task : std::uint8_t { mar, pr, map };

  Task task = Task::mar;
  bool cut = false;
};

lode::Assignment cut_assignment(const lode::FactorGraph& model, const lode::Evidence& evidence,
                                const UaiCommand& options) {
  if (!evidence.empty() || options.task != UaiCommand::Task::map) {
    throw lode::Error("--cut needs --task map, and no evidence");
  }
  lode::Labelling best = lode::graph_cut(lode::binary_field(model), {options.threads});
  return {{model.tables()}, std::move(best.labels), -best.energy};
}

/// The text of the competitions' result file.
std::string solve_uai(const lode::FactorGraph& model, const lode::Evidence& evidence,
                      const UaiCommand& options, Report& report) {
  const auto describe_weight = [&](const std::string& key, const std::string& label,
                                   double logarithm) {
    report.line(formatted("{}: {:.8g}", label, logarithm / std::numbers::ln10));
    report.set(key, logarithm / std::numbers::ln10);
    return formatted("PR\n{}\n", plain_number(logarithm / std::numbers::ln10));
  };
  if (options.task == UaiCommand::Task::map || options.cut) {
    const lode::Assignment best =
        options.cut ? cut_assignment(model, evidence, options)
                    : lode::most_probable_assignment(model, evidence, options.settings());
    describe_accuracy(best, report);
    describe_weight("log10_weight", "log10 weight of the best states", best.log_weight);
    report.set("states", Report::Numbers(best.states.begin(), best.states.end()));
    return formatted("MAP\n{} {}\n", best.states.size(), joined(best.states, " "));
  }
  const bool only_z = options.task == UaiCommand::Task::pr;
  if (only_z && options.method != lode::Inference::loopy) {
    return describe_weight("log10_z", "log10 Z",
                           lode::log_evidence(model, evidence, options.settings()));
  }
  const lode::Marginals found = lode::marginals(model, evidence, options.settings());
  describe_accuracy(found, report);
  std::string z =
      found.log_evidence ? describe_weight("log10_z", "log10 Z", *found.log_evidence) : "";
  if (only_z) return z;
  report.set("marginals", found.distributions);
  std::string text = formatted("MAR\n{}", model.variable_count());
  for (const std::vector<double>& own : found.distributions) {
    text += formatted(" {} {}", own.size(), joined(own, " ", "{:.9g}"));
  }
  return text += '\n';
}

void run_uai(const UaiCommand& options) {
  const lode::FactorGraph model =
      read_input(options.inputs[0], [](Input& input) { return lode::read_uai(input.stream()); });
  const lode::Evidence evidence =
      options.inputs.size() < 2
          ? lode::Evidence()
          : read_input(
                options.inputs[1],
                [](Input& input) { return lode::read_uai_evidence(input.stream()); });
  Report report;
  report.line(formatted("model: {} variables, of which {} are observed, and {} factors",
                        model.variable_count(), evidence.size(), model.factor_count()));
  const std::string result = solve_uai(model, evidence, options, report);
  if (options.output.empty() && options.task != UaiCommand::Task::pr) {
    report.line("--output writes the result for each variable");
  }
  write_output(options.output, [&](std::ostream& out) { out << result; });
  report.print(options);
}

}  // namespace

void add_query(Command& program) {
  auto [command, options] = program.subcommand(
      "query", "Give the probabilities in a Bayesian network, given some evidence",
      "lode-infer query asia.bif --given smoke=yes --given xray=yes --target lung", run_query);
  command.inputs("NETWORK", 1, 1, "A BIF file, gzipped or not, or a saved network");
  command.repeated("-g,--given", options.given, "Evidence, as in smoke=yes");
  command.repeated("--likelihood", options.likelihoods,
                   "Soft evidence: a weight for each state, as in smoke=0.8,0.2");
  command.repeated("-t,--target", options.targets,
                   "The variables to report (default: all that are not given)");
  command.flag("--joint", options.joint, "Give the targets' joint distribution");
  command.flag("--most-probable", options.most_probable, "Give the targets' likeliest joint state");
  command.output("-o,--output", options.output, "Write the results as CSV");
  command.output("--plot", options.plot, "Draw the probabilities, as SVG");
  command.output("--graphviz", options.graphviz, "Write the network's arrows for Graphviz");
  options.add_to(command);
}

void add_uai(Command& program) {
  auto [command, options] =
      program.subcommand("uai", "Solve a Markov random field in the format of the UAI competitions",
                         "lode-infer uai model.uai model.uai.evid --output model.MAR", run_uai);
  command.inputs("FILES", 1, 2, "The model, and then any evidence");
  command.choice("--task", options.task, {"mar", "pr", "map"},
                 "Marginals, log10 Z, or the best states (default: mar)");
  command.flag(
      "--cut", options.cut,
      "Find the best states of a binary, pairwise, submodular model of any width by minimum cut");
  command.output("-o,--output", options.output, "Write the result in the competitions' format");
  options.add_to(command);
}

}  // namespace programs
