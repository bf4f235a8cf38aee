// merge and info: the subcommands that work on saved sketches of any kind.
#include "common/input.hpp"
#include "common/output.hpp"
#include "common/text.hpp"
#include "sketch/commands.hpp"
#include "sketch/describe.hpp"

#include <ranges>

namespace programs {
namespace {

struct SavedCommand : CommonOptions {
  Description wanted;
  bool intersection = false;
  std::string save;
  std::string image;

  void add_to(Command& command) {
    command.option("--confidence", &wanted.confidence, "Of the bounds");
    command.option("-n,--top", &wanted.items, "How many frequent items or largest entries to list");
    command.numbers("-q,--quantiles", wanted.shares, "The quantiles to list");
  }
};

std::string type_name(const AnySketch& sketch) {
  const lode::SavedType type =
      std::visit([](const auto& held) { return held.saved_type(); }, sketch);
  return formatted("{} ({}{}{})", type.kind, type.scalar, type.label, type.hasher);
}

/// An empty KLL image does not say whether it is of floats, and reads as one of doubles.
bool is_blank_beside(const AnySketch& sketch, const AnySketch& other) {
  const auto* const doubles = std::get_if<lode::QuantileSketch<double>>(&sketch);
  return doubles != nullptr && doubles->empty() &&
         std::holds_alternative<lode::QuantileSketch<float>>(other);
}

void merge_into(AnySketch& total, const AnySketch& part) {
  if (is_blank_beside(part, total)) return;
  if (is_blank_beside(total, part)) return static_cast<void>(total = part);
  if (part.index() != total.index()) {
    lode::detail::fail("this holds a ", type_name(part), "; expected a ", type_name(total),
                       " like the first");
  }
  std::visit([&]<class Sketch>(Sketch& held) { held.merge(std::get<Sketch>(part)); }, total);
}

lode::Estimate intersection_of(const std::vector<AnySketch>& parts, double confidence) {
  return std::visit(
      [&]<class Sketch>(const Sketch&) -> lode::Estimate {
        if constexpr (std::same_as<Sketch, lode::HyperLogLog> ||
                      std::same_as<Sketch, lode::DataSketchesHll>) {
          return lode::intersection(
              parts | std::views::transform([](const AnySketch& part) -> const Sketch& {
                return std::get<Sketch>(part);
              }),
              confidence);
        }
        throw lode::Error("--intersection is for the sketches of distinct");
      },
      parts.front());
}

void write_image(const AnySketch& sketch, std::ostream& out) {
  std::visit(
      [&]<class Sketch>(const Sketch& held) {
        if constexpr (std::constructible_from<lode::DataSketchesImage,
                                              std::in_place_type_t<Sketch>>) {
          lode::write_datasketches(held, out);
        } else {
          lode::detail::fail("DataSketches cannot read a ", type_name(sketch),
                             "; expected quantiles, or distinct counts that came from it");
        }
      },
      sketch);
}

void run_merge(const SavedCommand& options) {
  std::vector<AnySketch> total;
  std::vector<AnySketch> parts;
  for (const std::string& path : options.inputs) {
    read_input(path, [&](Input& input) {
      for (AnySketch& sketch : load_sketches(lode::detail::read_rest(input.stream()))) {
        if (options.intersection) parts.push_back(sketch);
        total.empty() ? total.push_back(std::move(sketch)) : merge_into(total.front(), sketch);
      }
    });
  }
  Report report;
  describe(total.front(), options.wanted, report);
  if (options.intersection) {
    const lode::Estimate shared = intersection_of(parts, options.wanted.confidence);
    report.set("intersection", shared);
    report.line("in every sketch: " + describe_count(shared, options.wanted.confidence));
  }
  write_output(options.image, [&](std::ostream& out) { write_image(total.front(), out); });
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
  command.inputs("SKETCH", 1, -1,
                 "Saved sketches of one kind and seed, or HLL or KLL images from DataSketches");
  command.flag("--intersection", options.intersection,
               "Also count what is in every sketch of distinct");
  command.output("--save,-o,--output", options.save, "Save the merged sketch",
                 /*may_replace_input=*/true);
  command.output("--datasketches", options.image, "Write it as an image for DataSketches",
                 /*may_replace_input=*/true);
  options.add_to(command);
}

void add_info(Command& program) {
  auto [command, options] = program.subcommand("info", "Show each sketch in a saved file",
                                               "lode-sketch info week.lode", run_info);
  command.inputs("SKETCH", 1, 1, "A saved file, or an HLL or KLL image from DataSketches");
  options.add_to(command);
}

}  // namespace programs
