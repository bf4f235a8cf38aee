// merge and info: the subcommands that work on saved sketches.
#include <lode/core/save.hpp>
#include <lode/sketch/hyperloglog.hpp>

#include "common/input.hpp"
#include "common/output.hpp"
#include "sketch/commands.hpp"

#include <optional>

namespace programs {
namespace {

struct Options : CommonOptions {
  double confidence = lode::default_confidence;
  bool intersection = false;
  std::string save;
};

void run(const Options& options) {
  std::optional<lode::HyperLogLog> total;
  std::vector<lode::HyperLogLog> parts;
  for (const std::string& path : options.inputs) {
    read_input(path, [&](Input& input) {
      // A file may hold several sketches in a row, as `cat` leaves them.
      do {
        const auto sketch = lode::load<lode::HyperLogLog>(input.stream());
        if (!total) total = sketch;
        total->merge(sketch);
        if (options.intersection) parts.push_back(sketch);
      } while (input.stream().rdbuf()->sgetc() != std::istream::traits_type::eof());
    });
  }
  if (!total) return;
  Report report;
  describe(*total, options.confidence, report);
  if (options.intersection) {
    const lode::Estimate shared = lode::intersection(parts, options.confidence);
    report.set("intersection", shared);
    report.line("in every sketch: " + describe_count(shared, options.confidence));
  }
  write_output(options.save, [&](std::ostream& out) { lode::save(*total, out); });
  report.print(options);
}

}  // namespace

void add_merge(Command& program) {
  auto [command, options] =
      program.subcommand("merge", "Combine saved sketches into the sketch of all their data",
                         "lode-sketch merge monday.lode tuesday.lode --save week.lode", run);
  command.inputs("SKETCH", 1, -1, "Saved sketches of one kind and seed");
  command.flag("--intersection", options.intersection, "Also count what is in every one of them");
  command.option("--confidence", &options.confidence, "Of the bounds");
  command.output("--save,-o,--output", options.save, "Save the merged sketch",
                 /*may_replace_input=*/true);
}

void add_info(Command& program) {
  auto [command, options] =
      program.subcommand("info", "Show a saved sketch", "lode-sketch info week.lode", run);
  command.inputs("SKETCH", 1, 1, "A saved sketch");
  command.option("--confidence", &options.confidence, "Of the bounds");
}

}  // namespace programs
