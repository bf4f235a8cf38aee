#include <lode/graph/hodge_rank.hpp>
#include <lode/io/comparisons.hpp>

#include "common/input.hpp"
#include "common/output.hpp"
#include "common/plot.hpp"
#include "common/readers.hpp"
#include "common/text.hpp"
#include "graph/commands.hpp"
#include "graph/graph_files.hpp"

namespace programs {
namespace {

struct RankCommand : CommonOptions {
  bool ratings = false;
  bool wins = false;
  std::int64_t least = 0;
  std::int64_t top = 10;
  std::int64_t triangles = 5;
  lode::TableOptions table;
  std::string output;
  std::string plot;
};

struct Ranked {
  lode::HodgeRanking ranking;
  std::vector<std::string> names;
  std::vector<std::size_t> counts;  ///< Each item's matches or ratings.
};

Ranked rank_file(Input& input, const RankCommand& options, Report& report) {
  const lode::HodgeOptions hodge{.worst_triangles = options.triangles,
                                 .threads = options.threads,
                                 .progress = iteration_status("HodgeRank")};
  if (options.ratings) {
    if (options.wins) throw lode::Error("--wins is for matches, and not for --ratings");
    lode::RatingFile file = read_rating_file(input, options.table);
    report.note(input.name(), file.notes);
    std::vector<std::size_t> counts(file.names.size());
    for (const lode::Rating& rating : file.ratings) ++counts[rating.item];
    report.set("ratings", std::uint64_t{file.ratings.size()});
    return {lode::hodge_rank_ratings(counts.size(), file.ratings, hodge), std::move(file.names),
            counts};
  }
  lode::ComparisonFile file = read_comparison_file(input, options.table);
  report.note(input.name(), file.notes);
  std::vector<std::size_t> counts(file.names.size());
  for (lode::Comparison& match : file.comparisons) {
    if (options.wins && match.margin != 0) match.margin = std::copysign(1.0, match.margin);
    ++counts[match.first];
    ++counts[match.second];
  }
  report.set("matches", std::uint64_t{file.comparisons.size()});
  return {lode::hodge_rank(counts.size(), file.comparisons, hodge), std::move(file.names), counts};
}

void describe_flow(const Ranked& ranked, Report& report) {
  const lode::HodgeRanking& ranking = ranked.ranking;
  report.set("gradient_share", ranking.gradient_share);
  report.set("curl_share", ranking.curl_share);
  report.set("harmonic_share", ranking.harmonic_share);
  report.line(formatted(
      "The scores explain {:.1f}% of the margins; {:.1f}% goes round triangles, and {:.1f}% round "
      "longer cycles",
      100 * ranking.gradient_share, 100 * ranking.curl_share, 100 * ranking.harmonic_share));
  Report::Records worst{{"sum", "first", "second", "third"}};
  for (const auto& [items, sum] : ranking.triangles) {
    worst.rows.push_back(
        {sum, ranked.names[items[0]], ranked.names[items[1]], ranked.names[items[2]]});
  }
  report.set("triangles", worst);
  if (!worst.rows.empty()) {
    report.line("The most inconsistent triangles, in which each leads the next:");
  }
  report.table(worst);
}

void run_rank(const RankCommand& options) {
  Report report;
  const Ranked ranked = read_input(options.inputs[0],
                                   [&](Input& input) { return rank_file(input, options, report); });
  const lode::HodgeRanking& ranking = ranked.ranking;
  const lode::Partition& pieces = ranking.components;
  if (ranking.pairs.empty()) throw lode::Error("no two items are compared");
  report.set("items", std::uint64_t{ranked.names.size()});
  report.set("components", std::uint64_t{pieces.count()});
  report.line(formatted("{} items, of which {} pairs are compared", ranked.names.size(),
                        ranking.pairs.size()));
  describe_residual(ranking.convergence, report);
  if (pieces.count() > 1) {
    report.line(formatted(
        "They form {} groups whose scores cannot be compared. The largest, of {}, is shown",
        pieces.count(), pieces.sizes[0]));
  }

  std::vector<double> keys = ranking.scores;
  std::int64_t shown = 0;
  LinePlot plot{"Scores", options.ratings ? "ratings" : "matches", "score", false, {{"", true}}};
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (pieces.labels[i] == 0 && std::cmp_greater_equal(ranked.counts[i], options.least)) {
      ++shown;
      plot.series[0].points.push_back({static_cast<double>(ranked.counts[i]), keys[i]});
    } else {
      keys[i] = std::numeric_limits<double>::lowest();
    }
  }
  NodeTable table{"item", ranked.names, {{"score", ranking.scores}, {plot.x_label, ranked.counts}}};
  const Report::Records top = table.top(keys, std::min(shown, options.top));
  report.set("top", top);
  report.table(top);
  describe_flow(ranked, report);

  table.columns.push_back({"component", pieces.labels});
  table.write(options.output);
  write_output(options.plot, [&](std::ostream& out) { write_svg(std::vector{plot}, out); });
  report.print(options);
}

}  // namespace

void add_rank(Command& program) {
  auto [command, options] = program.subcommand(
      "rank", "Rank competitors from match results, or items from ratings, by HodgeRank",
      "lode-graph rank results.csv --at-least 100", run_rank);
  command.inputs("file", 0, 1, "A table with a row for each match or rating");
  command.columns(
      options.table,
      "Winner,loser; or two sides, then their margin or their scores; or rater,item,rating");
  command.flag("--ratings", options.ratings, "The rows are ratings");
  command.flag("--wins", options.wins, "Count every win as a margin of 1");
  command.option("--at-least", &options.least, "Show only items with this many matches or ratings");
  command.option("-n,--top", &options.top, "How many items to show");
  command.option("--triangles", &options.triangles, "How many inconsistent triangles to show");
  command.output("-o,--output", options.output, "Write every item's score as CSV");
  command.output("--plot", options.plot, "Draw scores against matches played, as SVG");
  command.table_layout(options.table);
  command.seed_and_threads();
}

}  // namespace programs
