#include <lode/graph/hits.hpp>
#include <lode/graph/pagerank.hpp>

#include "common/output.hpp"
#include "common/plot.hpp"
#include "common/text.hpp"
#include "graph/commands.hpp"
#include "graph/graph_files.hpp"

namespace programs {
namespace {

struct LinkAnalysisCommand : GraphInput {
  void add_to(Command& command) {
    GraphInput::add_to(command);
    command.option("-n,--top", &top, "How many nodes to show");
    command.option("--tolerance", &tolerance, "When to stop");
    command.option("--max-iterations", &max_iterations, "When to give up");
    command.output("-o,--output", output, "Write every node's scores as CSV");
    command.output("--plot", plot, "Draw the highest scores as SVG");
  }

  double damping = lode::PageRankOptions{}.damping;
  std::vector<std::string> restarts;
  std::int64_t top = 10;
  double tolerance = 1e-9;
  std::int64_t max_iterations = lode::PageRankOptions{}.max_iterations;
  std::string output;
  std::string plot;
};

void write_bars(const std::string& title, const Report::Records& top,
                const LinkAnalysisCommand& options) {
  BarPlot plot{title, "score"};
  for (const auto& row : std::span(top.rows).first(std::min<std::size_t>(top.rows.size(), 40))) {
    const double score = std::get<double>(row[0]);
    plot.bars.emplace_back(std::get<std::string>(row.back()), lode::Estimate{score, score, score});
  }
  write_output(options.plot, [&](std::ostream& out) { write_svg(plot, out); });
}

void run_pagerank(const LinkAnalysisCommand& options) {
  Report report;
  const lode::GraphFile file = options.read(report);
  std::vector<double> restart(options.restarts.empty() ? 0 : file.names.size());
  for (const std::string& name : options.restarts) restart[file.node(name)] = 1;
  const lode::PageRank rank =
      lode::pagerank(file.graph, {.damping = options.damping,
                                  .personalization = std::move(restart),
                                  .max_iterations = options.max_iterations,
                                  .tolerance = options.tolerance,
                                  .threads = options.threads,
                                  .progress = iteration_status("PageRank")});
  describe_residual(rank.convergence, report);
  report.line(formatted("PageRank after {} sweeps, with errors that sum to at most {:.2g}:",
                        rank.convergence.iterations, rank.convergence.residual));
  const NodeTable table{"node", file.names, {{"score", rank.scores}}};
  const Report::Records top = table.top(rank.scores, options.top);
  report.set("top", top);
  report.table(top);
  table.write(options.output);
  write_bars("PageRank", top, options);
  report.print(options);
}

void run_hits(const LinkAnalysisCommand& options) {
  Report report;
  const lode::GraphFile file = options.read(report);
  const lode::Hits hits = lode::hits(file.graph, {.max_iterations = options.max_iterations,
                                                  .tolerance = options.tolerance,
                                                  .threads = options.threads,
                                                  .progress = iteration_status("HITS")});
  describe_residual(hits.convergence, report);
  const auto show = [&](const std::string& key, const std::string& heading,
                        std::span<const double> scores) {
    Report::Records top =
        NodeTable{"node", file.names, {{heading, scores}}}.top(scores, options.top);
    report.set(key, top);
    report.line(formatted("The best {}:", key));
    report.table(top);
    return top;
  };
  const Report::Records authorities = show("authorities", "authority", hits.authorities);
  show("hubs", "hub", hits.hubs);
  NodeTable{"node", file.names, {{"hub", hits.hubs}, {"authority", hits.authorities}}}.write(
      options.output);
  write_bars("Authorities", authorities, options);
  report.print(options);
}

}  // namespace

void add_pagerank(Command& program) {
  auto [command, options] =
      program.subcommand("pagerank", "Rank nodes by PageRank",
                         "lode-graph pagerank links.txt.gz --output scores.csv", run_pagerank);
  options.add_to(command);
  command.option("--damping", &options.damping, "The chance of following an arc");
  command.repeated("--restart", options.restarts,
                   "Restart only at this node. May be given several times");
}

void add_hits(Command& program) {
  auto [command, options] = program.subcommand("hits", "Find hubs and authorities",
                                               "lode-graph hits blogs.gml -n 20", run_hits);
  options.add_to(command);
}

}  // namespace programs
