#include <lode/sketch/ams.hpp>
#include <lode/sketch/count_sketch.hpp>
#include <lode/sketch/norm_sketch.hpp>

#include "common/output.hpp"
#include "common/readers.hpp"
#include "sketch/commands.hpp"
#include "sketch/describe.hpp"
#include "sketch/items.hpp"

#include <charconv>

namespace programs {
namespace {

struct NormCommand : ItemOptions {
  std::string change;
  double p = 2;
  double error = 0.05;
  std::int64_t largest = 0;
};

/// Count Sketch can give back an index only if it is an integer. The others hash its text.
template <class Sketch>
auto index_for(std::string_view text, const lode::TableReader& reader) {
  if constexpr (std::same_as<Sketch, lode::CountSketch>) {
    std::int64_t index = 0;
    const auto [end, code] = std::from_chars(text.data(), text.data() + text.size(), index);
    if (code != std::errc{} || end != text.data() + text.size()) {
      lode::detail::fail("line ", reader.line(), " has the index ", lode::detail::excerpt(text),
                         "; --largest needs integers");
    }
    return index;
  } else {
    return lode::hash(text);
  }
}

template <class Sketch>
ItemsRead read_updates(Input& input, const NormCommand& options, Sketch& sketch) {
  lode::TableReader reader = open_table(input.stream(), options.table);
  const std::size_t width = reader.columns().size();
  if (width == 0) return {};
  if (options.column.empty() && (width > 2 || !options.change.empty())) {
    lode::detail::fail("the table has ", width,
                       " columns; expected --column for the index, and --change");
  }
  const std::size_t index = options.column.empty() ? 0 : reader.find_column(options.column);
  const bool has_change =
      !options.change.empty() ||
      (width == 2 && reader.columns()[1 - index].kind == lode::ColumnKind::numbers) ||
      (width == 2 && options.column.empty());
  const std::size_t change =
      options.change.empty() ? 1 - index : reader.find_column(options.change);
  std::vector<std::pair<decltype(index_for<Sketch>({}, reader)), double>> updates;
  ItemsRead read = read_cells(reader, index, options, [&](std::string_view text) {
    updates.emplace_back(index_for<Sketch>(text, reader),
                         has_change ? required_number(reader, change) : 1);
    if (updates.size() < 1U << 20U) return;
    sketch.update_all(updates);
    updates.clear();
  });
  sketch.update_all(updates);
  return read;
}

template <class Sketch>
void run_with(Sketch total, const NormCommand& options) {
  Report report;
  const std::uint64_t updates = sketch_files(
      total, options, report,
      [&](Input& input, Sketch& sketch) { return read_updates(input, options, sketch); });
  describe(total, {.confidence = options.confidence, .items = options.largest}, report);
  report.set("updates", updates);
  write_output(options.save, [&](std::ostream& out) { lode::save(total, out); });
  report.print(options);
}

void run_norm(const NormCommand& options) {
  const double delta = 1 - lode::detail::checked_fraction("--confidence", options.confidence);
  if (options.largest != 0) {
    if (options.p != 2) {
      throw lode::Error("--largest gives entries and not a norm, so it takes no -p");
    }
    const std::int64_t recover = 32 + 8 * static_cast<std::int64_t>(lode::detail::checked(
                                              "--largest", options.largest, 1, 10'000));
    run_with(lode::CountSketch({.width = 128 * recover, .recover = recover, .seed = options.seed}),
             options);
  } else if (options.p == 2) {
    run_with(lode::AmsSketch({.epsilon = options.error, .delta = delta, .seed = options.seed}),
             options);
  } else {
    run_with(lode::NormSketch(
                 {.p = options.p, .epsilon = options.error, .delta = delta, .seed = options.seed}),
             options);
  }
}

}  // namespace

void add_norm(Command& program) {
  auto [command, options] = program.subcommand(
      "norm", "Measure a vector that arrives as rows of an index and a signed change",
      "lode-sketch norm ledger.csv --column account --change amount -p 1", run_norm);
  options.add_to(command, "The column of indices (default: the first of one or two)");
  command.option("--change", &options.change,
                 "The column of changes (default: the other of two, or 1 for each row)");
  command.option("-p", &options.p, "Which norm: above 0 and at most 2");
  command.option("--error", &options.error, "The relative error to allow");
  command.option("--confidence", &options.confidence, "Of the bounds");
  command.option("--largest", &options.largest,
                 "List this many of the largest entries, in place of the norm");
}

}  // namespace programs
