#include <lode/graph/greedy_modularity.hpp>
#include <lode/graph/leiden.hpp>
#include <lode/graph/spectral_bisection.hpp>

#include "common/output.hpp"
#include "common/text.hpp"
#include "graph/commands.hpp"
#include "graph/drawing.hpp"
#include "graph/graph_files.hpp"

namespace programs {
namespace {

enum class Method : std::uint8_t { leiden, greedy, spectral, unchosen };

struct CommunitiesCommand : GraphInput {
  Method method = Method::unchosen;
  std::int64_t count = 0;
  double resolution = 1;
  lode::NullModel null_model = lode::NullModel::configuration;
  std::int64_t restarts = 0;
  bool levels = false;
  std::int64_t top = 10;
  std::string output;
  std::string plot;
};

/// The result comes last, after any finer levels that were asked for.
std::vector<lode::Communities> find(const lode::Graph& graph, const CommunitiesCommand& options) {
  const Method otherwise = options.count == 0 ? Method::leiden : Method::spectral;
  const Method method = options.method == Method::unchosen ? otherwise : options.method;
  if (method == Method::leiden) {
    if (options.count != 0) throw lode::Error("-k needs --method greedy or spectral");
    const lode::LeidenCommunities found =
        lode::leiden(graph, {.resolution = options.resolution,
                             .null_model = options.null_model,
                             .restarts = options.restarts,
                             .seed = options.seed,
                             .threads = options.threads,
                             .progress = iteration_status("Leiden")});
    std::vector<lode::Communities> levels;
    for (std::size_t i = 0; options.levels && i + 1 < found.level_count(); ++i) {
      levels.push_back(found.level(i));
    }
    levels.push_back(static_cast<const lode::Communities&>(found));
    return levels;
  }
  if (options.levels || options.restarts != 0) {
    throw lode::Error("--levels and --restarts need --method leiden");
  }
  lode::detail::checked("-k", options.count, 0, lode::Integer(graph.node_count()));
  const lode::CommunityTree tree =
      method == Method::greedy
          ? lode::greedy_modularity(graph, {options.resolution, options.null_model})
          : lode::spectral_bisection(graph, {options.resolution, options.null_model, options.count,
                                             options.seed, options.threads});
  return {
      tree.cut(options.count == 0 ? lode::Integer(tree.count()) : lode::Integer(options.count))};
}

Report::Records largest(const lode::GraphFile& file, const lode::Partition& communities,
                        std::int64_t top) {
  const std::size_t shown = std::min(lode::detail::checked("-n", top, 0), communities.count());
  std::vector<std::pair<std::size_t, std::size_t>> leaders(communities.count());
  for (std::size_t node = file.names.size(); node-- > 0;) {
    auto& leader = leaders.begin()[communities.labels[node]];
    const std::size_t degree = file.graph.degree(node) + file.graph.in_degree(node);
    if (degree >= leader.first) leader = {degree, node};
  }
  Report::Records records{{"community", "size", "best_connected"}};
  for (std::uint64_t i = 0; i < shown; ++i) {
    records.rows.push_back({i, std::uint64_t{communities.sizes[i]}, file.names[leaders[i].second]});
  }
  return records;
}

void run_communities(const CommunitiesCommand& options) {
  Report report;
  const lode::GraphFile file = options.read(report);
  const std::vector<lode::Communities> levels = find(file.graph, options);
  const lode::Communities& found = levels.back();
  report.set("communities", std::uint64_t{found.count()});
  report.set("modularity", found.modularity);
  report.line(formatted("{} communities, with modularity {:.7f}", found.count(),
                        std::abs(found.modularity) < 5e-8 ? 0 : found.modularity));
  const Report::Records top = largest(file, found, options.top);
  report.set("largest", top);
  report.table(top);

  NodeTable table{"node", file.names, {{"community", found.labels}}};
  if (options.levels) {
    Report::Records summary{{"level", "communities", "modularity"}};
    for (std::uint64_t i = 0; i < levels.size(); ++i) {
      summary.rows.push_back({i, std::uint64_t{levels[i].count()}, levels[i].modularity});
      table.columns.push_back({formatted("level_{}", i), levels[i].labels});
    }
    report.set("levels", summary);
    report.line("Levels:");
    report.table(summary);
  }
  table.write(options.output);
  write_output(options.plot,
               [&](std::ostream& out) { write_svg(draw_communities(file, found), out); });
  report.print(options);
}

}  // namespace

void add_communities(Command& program) {
  auto [command, options] = program.subcommand(
      "communities", "Divide the nodes into communities of high modularity",
      "lode-graph communities football.gml --output groups.csv --plot groups.svg", run_communities);
  options.add_to(command);
  command.choice("--method", options.method, {"leiden", "greedy", "spectral"},
                 "Default: leiden, or spectral with -k");
  command.option("-k", &options.count, "How many communities. 0 lets modularity choose");
  command.option("--resolution", &options.resolution, "Higher gives smaller communities");
  command.choice("--null-model", options.null_model, {"configuration", "erdos-renyi"},
                 "Default: configuration");
  command.option("--restarts", &options.restarts, "Runs of Leiden. 0 makes more on smaller graphs");
  command.flag("--levels", options.levels, "Give every level of Leiden's hierarchy");
  command.option("-n,--top", &options.top, "How many communities to show");
  command.output("-o,--output", options.output, "Write each node's community as CSV");
  command.output("--plot", options.plot, "Draw the communities as SVG");
}

}  // namespace programs
