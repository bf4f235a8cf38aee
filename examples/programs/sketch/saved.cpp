// merge and info: the subcommands that work on saved sketches of any kind.
#include "common/input.hpp"
#include "common/output.hpp"
#include "sketch/commands.hpp"
#include "sketch/describe.hpp"

#include <format>

namespace programs {
namespace {

struct SavedCommand : CommonOptions {
  Description wanted;
  bool intersection = false;
  std::string save;

  void add_to(Command& command) {
    command.option("--confidence", &wanted.confidence, "Of the bounds");
    command.option("-n,--top", &wanted.items, "How many frequent items or largest entries to list");
    command.numbers("-q,--quantiles", wanted.shares, "The quantiles to list");
  }
};

std::string type_name(const AnySketch& sketch) {
  const lode::SavedType type =
      std::visit([](const auto& held) { return held.saved_type(); }, sketch);
  return std::format("{} ({}{}{})", type.kind, type.scalar, type.label, type.hasher);
}

void merge_into(AnySketch& total, const AnySketch& part) {
  if (part.index() != total.index()) {
    lode::detail::fail("this holds a ", type_name(part), "; expected a ", type_name(total),
                       " like the first");
  }
  std::visit([&]<class Sketch>(Sketch& held) { held.merge(std::get<Sketch>(part)); }, total);
}

void run_merge(const SavedCommand& options) {
  std::vector<AnySketch> total;
  std::vector<lode::HyperLogLog> counts;
  for (const std::string& path : options.inputs) {
    read_input(path, [&](Input& input) {
      for (AnySketch& sketch : load_sketches(lode::detail::read_rest(input.stream()))) {
        if (options.intersection) {
          if (!std::holds_alternative<lode::HyperLogLog>(sketch)) {
            throw lode::Error("--intersection is for the sketches of distinct");
          }
          counts.push_back(std::get<lode::HyperLogLog>(sketch));
        }
        total.empty() ? total.push_back(std::move(sketch)) : merge_into(total.front(), sketch);
      }
    });
  }
  Report report;
  describe(total.front(), options.wanted, report);
  if (options.intersection) {
    const lode::Estimate shared = lode::intersection(counts, options.wanted.confidence);
    report.set("intersection", shared);
    report.line("in every sketch: " + describe_count(shared, options.wanted.confidence));
  }
  write_output(options.save, [&](std::ostream& out) {
    std::visit([&](const auto& held) { lode::save(held, out); }, total.front());
  });
  report.print(options);
}

void run_info(const SavedCommand& options) {
  const auto sketches = read_input(options.inputs.front(), [](Input& input) {
    return load_sketches(lode::detail::read_rest(input.stream()));
  });
  for (const AnySketch& sketch : sketches) {
    Report report;
    if (&sketch != sketches.data()) report.line("");
    describe(sketch, options.wanted, report);
    report.print(options);
  }
}

}  // namespace

void add_merge(Command& program) {
  auto [command, options] =
      program.subcommand("merge", "Combine saved sketches into the sketch of all their data",
                         "lode-sketch merge monday.lode tuesday.lode --save week.lode", run_merge);
  command.inputs("SKETCH", 1, -1, "Saved sketches of one kind and seed");
  command.flag("--intersection", options.intersection,
               "Also count what is in every sketch of distinct");
  command.output("--save,-o,--output", options.save, "Save the merged sketch",
                 /*may_replace_input=*/true);
  options.add_to(command);
}

void add_info(Command& program) {
  auto [command, options] = program.subcommand("info", "Show each sketch in a saved file",
                                               "lode-sketch info week.lode", run_info);
  command.inputs("SKETCH", 1, 1, "A saved file");
  options.add_to(command);
}

}  // namespace programs
