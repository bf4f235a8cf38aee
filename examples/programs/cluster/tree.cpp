// tree, which clusters points or a matrix of distances from the bottom up.
#include <lode/cluster/linkage.hpp>
#include <lode/io/newick.hpp>
#include <lode/io/npy.hpp>

#include "cluster/commands.hpp"
#include "cluster/points.hpp"
#include "cluster/tree_plot.hpp"
#include "common/matrix_input.hpp"
#include "common/output.hpp"
#include "common/text.hpp"

#include <filesystem>
#include <limits>

namespace programs {
namespace {

const std::vector<std::string> method_words{"single", "complete", "average", "weighted",
                                            "ward",   "centroid", "median"};
constexpr const char* header_hint = "--header if the first row names the items by numbers";
constexpr std::int64_t no_count = std::numeric_limits<std::int64_t>::min();
constexpr double no_height = std::numeric_limits<double>::lowest();

struct TreeCommand : PointOptions {
  [[nodiscard]] bool cuts() const { return clusters != no_count || height != no_height; }

  std::size_t method = method_words.size();
  std::int64_t clusters = no_count;
  double height = no_height;
  bool points = false;
  std::string newick;
  std::string merges;
};

void check_tree_options(const TreeCommand& options) {
  if (options.clusters != no_count && options.height != no_height) {
    throw lode::Error("give -k or --height, not both");
  }
  if (!options.cuts() &&
      (!options.output.empty() || !options.compare.empty() || options.silhouette)) {
    throw lode::Error("--output, --compare and --silhouette need clusters; give -k or --height");
  }
  if (options.distances && (options.points || options.metric != lode::Metric::euclidean ||
                            options.table.missing != lode::Missing::refuse)) {
    throw lode::Error("--distances goes with none of --points, --metric and --drop-missing");
  }
}

lode::Linkage method_of(const TreeCommand& options) {
  if (options.method < method_words.size()) return static_cast<lode::Linkage>(options.method);
  return options.distances || options.metric != lode::Metric::euclidean ? lode::Linkage::average
                                                                        : lode::Linkage::ward;
}

lode::Dendrogram grow(const lode::Matrix<double>& values, const TreeCommand& options) {
  if (options.distances && values.rows() == values.cols() + 1) {
    lode::detail::fail("there is one row more than there are columns; expected ", header_hint);
  }
  if (options.distances) {
    return lode::linkage_from_distances(values, {method_of(options), options.threads});
  }
  if (!options.points && values.rows() > 2 && values.rows() == values.cols() &&
      values.diagonal().isZero(0) && values.isApprox(values.transpose(), 1e-6)) {
    throw lode::Error("this looks like a matrix of distances; say --distances, or else --points");
  }
  return lode::linkage(values, {method_of(options), options.metric, options.threads});
}

std::vector<std::string> leaf_names(const Points& points, const TreeCommand& options) {
  if (!options.names.empty()) return points.names;
  if (options.distances && points.columns.back() != formatted("column {}", points.columns.size())) {
    return points.columns;
  }
  return kept_row_names(points.dropped_rows, static_cast<std::size_t>(points.values.rows()));
}

void write_merges(const lode::Dendrogram& tree, const std::string& path) {
  write_output(path, [&](std::ostream& out) {
    if (std::filesystem::path(path).extension() == ".npy") {
      return lode::write_npy(tree.matrix(), out);
    }
    lode::detail::TextWriter text(out);
    text.put("first,second,height,size\n");
    for (const auto [first, second, height, size] : tree.merges) {
      text.put(first, ',', second, ',', height, ',', size, '\n');
    }
    text.flush();
  });
}

void describe_top(const lode::Dendrogram& tree, Report& report) {
  Report::Records top{{"clusters_left", "height", "first_size", "second_size"}};
  for (std::size_t left = 1; left <= std::min<std::size_t>(tree.merges.size(), 10); ++left) {
    const lode::ClusterMerge& merge = tree.merges[tree.merges.size() - left];
    top.rows.push_back({std::uint64_t{left}, merge.height, std::uint64_t{tree.size_of(merge.first)},
                        std::uint64_t{tree.size_of(merge.second)}});
  }
  if (!top.rows.empty()) report.table(top);
  report.set("last_merges", top);
  report.set("monotone", tree.monotone());
}

Points read_points(const TreeCommand& options, Report& report) {
  try {
    return {options, report};
  } catch (const lode::Error& error) {
    const std::string_view message = error.what();
    if (!options.distances || !message.contains("is a missing value")) throw;
    lode::detail::fail(message.substr(0, message.rfind(';')), "; expected a full matrix, and ",
                       header_hint);
  }
}

void run_tree(const TreeCommand& options) {
  check_tree_options(options);
  Report report;
  const Points points = read_points(options, report);
  const lode::Dendrogram tree = points.naming([&] { return grow(points.values, options); });
  const std::string& method = method_words[static_cast<std::size_t>(method_of(options))];
  report.line("linkage: " + method);
  report.set("method", method);
  if (!tree.monotone()) report.note(points.source, {"some merges are lower than earlier ones"});
  describe_top(tree, report);

  std::vector<int> labels;
  if (options.cuts()) {
    labels = options.height == no_height ? tree.cut(options.clusters)
                                         : tree.cut_at_height(options.height);
    ClusterOptions unplotted = static_cast<const ClusterOptions&>(options);
    unplotted.plot = {};
    const Clustering clustering = points.grouped(unplotted, labels);
    report.set("clusters", std::uint64_t{clustering.counts().size()});
    points.score(labels, report);
    clustering.write({}, points.dropped_rows);
    clustering.describe(clustering.counts(), report);
  }
  write_merges(tree, options.merges);
  write_output(options.newick, [&](std::ostream& out) {
    lode::write_newick(tree, out, leaf_names(points, options));
  });
  write_output(options.plot, [&](std::ostream& out) {
    write_tree_plot(plot_title(points.source, method + " linkage"), tree,
                    leaf_names(points, options), labels, out);
  });
  report.print(options);
}

}  // namespace

void add_tree(Command& program) {
  auto [command, options] = program.subcommand(
      "tree", "Merge the closest clusters until one is left, and cut the tree",
      "lode-cluster tree cities.csv --names city -k 4 --plot tree.svg --newick tree.nwk", run_tree);
  command.inputs("FILE", 0, 1, "A table or .npy file, gzipped or not (default: standard input)");
  command.choice("--method", options.method, method_words,
                 "The distance between clusters (default: ward if Euclidean, else average)");
  options.add_metric(command);
  command.flag("--distances", options.distances, "The input is a square matrix of distances");
  command.flag("--points", options.points, "It is points, though it looks like one");
  command.optional("-k,--clusters", &options.clusters, "Cut into this many clusters");
  command.optional("--height", &options.height, "Cut at this height");
  command.option("--names", &options.names, "The column that names the rows");
  command.output("--newick", options.newick, "Write the tree in the Newick format");
  command.output("--merges", options.merges, "Write SciPy's linkage matrix, as CSV or .npy");
  options.add_scores(command);
  options.add_to(command);
}

}  // namespace programs
