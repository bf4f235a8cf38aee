#include <lode/sketch/quantiles.hpp>

#include "common/output.hpp"
#include "common/plot.hpp"
#include "common/readers.hpp"
#include "common/text.hpp"
#include "sketch/commands.hpp"
#include "sketch/describe.hpp"
#include "sketch/items.hpp"

namespace programs {
namespace {

using NumberSketch = lode::QuantileSketch<double>;

struct QuantilesCommand : ItemOptions {
  std::vector<double> shares = Description{}.shares;
  std::int64_t k = 2000;
  std::string output;
  std::string plot;
};

std::size_t only_column_of_numbers(const lode::TableReader& reader) {
  const auto& columns = reader.columns();
  const auto count =
      std::ranges::count(columns, lode::ColumnKind::numbers, &lode::TableColumn::kind);
  if (columns.size() == 1) return 0;
  if (count != 1) {
    lode::detail::fail("the table has ", count, " columns of numbers; expected one, or --column");
  }
  return static_cast<std::size_t>(
      std::ranges::find(columns, lode::ColumnKind::numbers, &lode::TableColumn::kind) -
      columns.begin());
}

ItemsRead read_numbers(Input& input, const QuantilesCommand& options, NumberSketch& sketch) {
  lode::TableReader reader = open_table(input.stream(), options.table);
  const std::size_t column =
      options.column.empty() ? only_column_of_numbers(reader) : reader.find_column(options.column);
  std::size_t missing = 0;
  while (reader.next_row()) {
    const std::optional<double> value = reader.number(column);
    value ? sketch.insert(*value) : static_cast<void>(++missing);
  }
  ItemsRead read{sketch.total(), reader.notes()};
  if (missing > 0) read.notes.push_back(formatted("missing cells skipped: {}", missing));
  return read;
}

void write_plot(const NumberSketch& sketch, const QuantilesCommand& options, std::ostream& out) {
  constexpr int steps = 400;
  BandPlot plot{.title = formatted("Distribution, with {:g}% bounds", 100 * options.confidence),
                .x_label = options.column.empty() ? "value" : options.column,
                .y_label = "share at or below"};
  for (int step = 0; step <= steps; ++step) {
    const double share = static_cast<double>(step) / steps;
    const lode::Estimate value = sketch.quantile_estimate(share, options.confidence);
    plot.curve.push_back({value.value, share});
    plot.one_edge.push_back({value.lower, share});
    plot.other_edge.push_back({value.upper, share});
  }
  write_svg(plot, out);
}

void run_quantiles(const QuantilesCommand& options) {
  NumberSketch total({.k = options.k, .seed = options.seed});
  Report report;
  sketch_files(total, options, report, [&](Input& input, NumberSketch& sketch) {
    return read_numbers(input, options, sketch);
  });
  if (total.empty()) throw lode::Error("the input has no numbers");
  const Report::Records quantiles =
      describe(total, {.confidence = options.confidence, .shares = options.shares}, report);
  write_output(options.save, [&](std::ostream& out) { lode::save(total, out); });
  write_output(options.output, [&](std::ostream& out) { write_csv(quantiles, out); });
  write_output(options.plot, [&](std::ostream& out) { write_plot(total, options, out); });
  report.print(options);
}

}  // namespace

void add_quantiles(Command& program) {
  auto [command, options] = program.subcommand(
      "quantiles", "Find the median and other quantiles of a column of numbers",
      "lode-sketch quantiles requests.csv --column latency -q 0.5,0.99", run_quantiles);
  options.add_to(command,
                 "The column, by name or number from 1 (default: the only one of numbers)");
  command.numbers("-q,--quantiles", options.shares, "Shares from 0 to 1");
  command.option("-k", &options.k, "Ranks are off by about 1.5 / k");
  command.option("--confidence", &options.confidence, "Of the bounds");
  command.output("-o,--output", options.output, "Write the quantiles as CSV");
  command.output("--plot", options.plot, "Draw the distribution as SVG");
}

}  // namespace programs
