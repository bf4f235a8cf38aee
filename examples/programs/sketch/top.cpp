#include <lode/sketch/frequent_items.hpp>

#include "common/output.hpp"
#include "common/plot.hpp"
#include "common/readers.hpp"
#include "sketch/commands.hpp"
#include "sketch/describe.hpp"
#include "sketch/items.hpp"

namespace programs {
namespace {

using ItemSketch = lode::FrequentItems<std::string>;

struct TopCommand : ItemOptions {
  std::int64_t count = 10;
  std::int64_t capacity = 16'384;
  std::string weights;
  std::string output;
  std::string plot;
};

ItemsRead read_weighted(Input& input, const TopCommand& options, ItemSketch& sketch) {
  lode::TableReader reader = open_table(input.stream(), options.table);
  const std::size_t weights = reader.find_column(options.weights);
  return read_cells(
      reader, reader.find_column(options.column), options, [&](std::string_view item) {
        const double weight = required_number(reader, weights);
        if (weight < 0 || weight > 0x1p53 || weight != std::floor(weight)) {
          lode::detail::fail("line ", reader.line(), ", ", reader.describe_column(weights), " is ",
                             weight, "; expected a whole number from 0 to 2^53");
        }
        sketch.insert(item, static_cast<std::int64_t>(weight));
      });
}

void run_top(const TopCommand& options) {
  if (!options.weights.empty() && options.column.empty()) {
    throw lode::Error("--weights needs --column");
  }
  lode::detail::checked("--top", options.count, 1, 1 << 24);
  ItemSketch total({.capacity = std::max(options.capacity, 4 * options.count)});
  Report report;
  sketch_files(total, options, report, [&](Input& input, ItemSketch& sketch) {
    if (!options.weights.empty()) return read_weighted(input, options, sketch);
    return read_items(input, options,
                      [&](std::span<const std::string_view> some) { insert_some(sketch, some); });
  });
  const Report::Records items = describe(total, {.items = options.count}, report);
  write_output(options.save, [&](std::ostream& out) { lode::save(total, out); });
  write_output(options.output, [&](std::ostream& out) { write_csv(items, out); });
  write_output(options.plot, [&](std::ostream& out) {
    BarPlot plot{.title = "The most frequent items",
                 .x_label = options.weights.empty() ? "count" : options.weights};
    for (const auto& [item, count] : total.top(std::min<std::int64_t>(options.count, 40))) {
      plot.bars.emplace_back(item, count);
    }
    write_svg(plot, out);
  });
  report.print(options);
}

}  // namespace

void add_top(Command& program) {
  auto [command, options] = program.subcommand(
      "top", "List the most frequent lines or values, with certain bounds on their counts",
      "lode-sketch top requests.csv --column url --weights bytes -n 20", run_top);
  options.add_to(command);
  command.option("-n,--top", &options.count, "How many to list");
  command.option("--capacity", &options.capacity,
                 "How many to count at once, and at least four times --top");
  command.option("--weights", &options.weights, "The column that holds each row's weight");
  command.output("-o,--output", options.output, "Write the list as CSV");
  command.output("--plot", options.plot, "Draw the first 40 as SVG");
}

}  // namespace programs
