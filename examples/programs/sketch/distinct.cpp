#include <lode/core/parallel.hpp>
#include <lode/sketch/hyperloglog.hpp>

#include "common/output.hpp"
#include "common/text.hpp"
#include "sketch/commands.hpp"
#include "sketch/items.hpp"

#include <fmt/format.h>

namespace programs {
namespace {

struct Options : ItemOptions {
  std::int64_t precision = lode::HyperLogLogOptions{}.precision;
  double error = 0;
  double confidence = lode::default_confidence;
  std::string save;
};

void run(const Options& options) {
  lode::HyperLogLog total =
      options.error != 0
          ? lode::HyperLogLog::with_error(options.error, options.seed)
          : lode::HyperLogLog({.precision = options.precision, .seed = options.seed});
  lode::detail::checked_fraction("--confidence", options.confidence);
  const std::size_t files = options.inputs.size();
  std::vector<lode::HyperLogLog> sketches(lode::detail::choose_threads(options.threads, files),
                                          total);
  std::vector<ItemsRead> reads(files);
  lode::detail::parallel_for(files, sketches.size(), [&](std::size_t file, std::size_t worker) {
    lode::HyperLogLog& sketch = sketches[worker];
    reads[file] = read_input(options.inputs[file], [&](Input& input) {
      return read_items(input, options, [&](std::span<const std::string_view> items) {
        items.size() == 1 ? sketch.insert(items[0]) : sketch.insert_all(items);
      });
    });
  });
  for (const lode::HyperLogLog& sketch : sketches) total.merge(sketch);
  write_output(options.save, [&](std::ostream& out) { lode::save(total, out); });

  Report report;
  std::uint64_t items = 0;
  for (std::size_t file = 0; file < files; ++file) {
    items += reads[file].count;
    report.note(options.inputs[file], reads[file].notes);
  }
  describe(total, options.confidence, report);
  report.set("items", items);
  report.line(fmt::format("{}: {}", options.column.empty() ? "lines" : "values",
                          with_commas(static_cast<double>(items))));
  report.print(options);
}

}  // namespace

void describe(const lode::HyperLogLog& sketch, double confidence, Report& report) {
  report.set("kind", lode::HyperLogLog::saved_type().kind);
  report.set("distinct", sketch.estimate(confidence));
  report.set("confidence", confidence);
  report.set("precision", static_cast<std::uint64_t>(sketch.precision()));
  report.set("seed", sketch.seed());
  report.line("distinct: " + describe_count(sketch.estimate(confidence), confidence));
  report.line(
      fmt::format("sketch: HyperLogLog, precision {}, seed {}", sketch.precision(), sketch.seed()));
}

void add_distinct(Command& program) {
  auto [command, options] = program.subcommand(
      "distinct", "Count the distinct lines, or the distinct values of a column",
      "lode-sketch distinct visits.csv.gz --column user --save monday.lode", run);
  options.add_to(command);
  command.option("-p,--precision", &options.precision, "Use 2^precision bytes, from 4 to 21");
  command.option("--error", &options.error,
                 "Or choose the precision from a relative standard error, such as 0.001");
  command.option("--confidence", &options.confidence, "Of the bounds");
  command.output("--save", options.save, "Save the sketch, for merge and info");
  command.seed_and_threads();
}

}  // namespace programs
