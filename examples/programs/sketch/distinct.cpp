
#include <lode/sketch/hyperloglog.hpp>

#include "common/output.hpp"
#include "common/text.hpp"
#include "sketch/commands.hpp"
#include "sketch/describe.hpp"
#include "sketch/items.hpp"

namespace programs {
namespace {

struct DistinctCommand : ItemOptions {
  std::int64_t precision = lode::HyperLogLogOptions{}.precision;
  double error = 0;
};

void run_distinct(const DistinctCommand& options) {
  lode::HyperLogLog total =
      options.error != 0
          ? lode::HyperLogLog::with_error(options.error, options.seed)
          : lode::HyperLogLog({.precision = options.precision, .seed = options.seed});
  Report report;
  const std::uint64_t items =
      sketch_files(total, options, report, [&](Input& input, lode::HyperLogLog& sketch) {
        return read_items(input, options, [&](std::span<const std::string_view> some) {
          insert_some(sketch, some);
        });
      });
  write_output(options.save, [&](std::ostream& out) { lode::save(total, out); });

  describe(total, {.confidence = options.confidence}, report);
  report.set("items", items);
  report.line(formatted("{}: {}", options.column.empty() ? "lines" : "values",
                        with_commas(static_cast<double>(items))));
  report.print(options);
}

}  // namespace

void add_distinct(Command& program) {
  auto [command, options] = program.subcommand(
      "distinct", "Count the distinct lines, or the distinct values of a column",
      "lode-sketch distinct visits.csv.gz --column user --save monday.lode", run_distinct);
  options.add_to(command);
  command.option("-p,--precision", &options.precision, "Use 2^precision bytes, from 4 to 21");
  command.option("--confidence", &options.confidence, "Of the bounds");
  command.option("--error", &options.error,
                 "Or choose the precision from a relative standard error, such as 0.001");
}

}  // namespace programs
