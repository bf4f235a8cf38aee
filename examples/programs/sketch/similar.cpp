#include <lode/core/parallel.hpp>
#include <lode/io/lines.hpp>
#include <lode/sketch/lsh.hpp>
#include <lode/sketch/shingles.hpp>

#include "common/documents.hpp"
#include "common/input.hpp"
#include "common/output.hpp"
#include "common/report.hpp"
#include "common/text.hpp"
#include "sketch/commands.hpp"

#include <map>

namespace programs {
namespace {

struct SimilarCommand : CommonOptions {
  bool lines = false;
  double threshold = lode::LshOptions{}.threshold;
  std::int64_t words = 3;
  std::int64_t characters = 0;
  std::int64_t slots = lode::LshOptions{}.slots;
  std::string output;
  std::string save;
};

/// The documents in an index: files, or the lines of files.
class Documents {
 public:
  explicit Documents(const SimilarCommand& options)
      : options_(&options),
        index_({.threshold = options.threshold, .slots = options.slots, .seed = options.seed}) {}

  [[nodiscard]] const lode::LshIndex& index() const { return index_; }
  [[nodiscard]] std::size_t empty_count() const { return empty_count_; }

  void add_files(std::span<const std::string> paths) {
    const lode::detail::Blocks waves{paths.size(), 1024};
    for (std::size_t wave = 0; wave < waves.count(); ++wave) {
      add(waves[wave].size, 1,
          [&](std::size_t i) { return read_input(paths[waves[wave].first + i], read_text); });
    }
    for (const std::string& path : paths) files_.emplace(files_.size(), path);
  }

  void add_lines(Input& input) {
    by_lines_ = true;
    files_[index_.size()] = input.name();
    lode::LineReader reader(input.stream(), {.keep_blank = true});
    for (auto lines = reader.next(); !lines.empty(); lines = reader.next()) {
      add(lines.size(), 16, [&](std::size_t i) { return lines[i]; });
    }
  }

  /// The file's name, and the line's number from 1.
  [[nodiscard]] std::string name_of(std::size_t id) const {
    const auto& [first_id, file] = *std::prev(files_.upper_bound(id));
    return by_lines_ ? formatted("{}:{}", file, id - first_id + 1) : file;
  }

 private:
  template <class TextOf>
  void add(std::size_t count, std::size_t texts_a_task, const TextOf& text_of) {
    std::vector<lode::MinHash> sketches(
        count, lode::MinHash({.slots = options_->slots, .seed = options_->seed}));
    const lode::detail::Blocks tasks{count, texts_a_task};
    lode::detail::parallel_for(
        tasks.count(), lode::detail::choose_threads(options_->threads, tasks.count()),
        [&](std::size_t task, std::size_t) {
          for (std::size_t i = tasks[task].first; i < tasks[task].end(); ++i) {
            const auto text = text_of(i);
            sketches[i].insert_all(options_->characters != 0
                                       ? lode::character_shingles(text, options_->characters)
                                       : lode::word_shingles(text, options_->words));
          }
        });
    index_.insert_all(sketches);
    empty_count_ +=
        static_cast<std::size_t>(std::ranges::count_if(sketches, &lode::MinHash::empty));
  }

  const SimilarCommand* options_;
  lode::LshIndex index_;
  std::map<std::size_t, std::string> files_;  ///< By the id of their first document.
  bool by_lines_ = false;
  std::size_t empty_count_ = 0;
};

/// The members of each group of two or more, each with its similarity to the first.
Report::Records list_groups(const Documents& documents) {
  const std::vector<std::size_t> first_of = documents.index().groups();
  std::map<std::size_t, std::vector<std::size_t>> later_members;
  for (std::size_t id = 0; id < first_of.size(); ++id) {
    if (first_of[id] != id) later_members[first_of[id]].push_back(id);
  }
  Report::Records records{{"group", "similarity", "document"}};
  std::uint64_t group = 0;
  for (const auto& [first, others] : later_members) {
    records.rows.push_back({++group, 1.0, documents.name_of(first)});
    for (const std::size_t id : others) {
      records.rows.push_back(
          {group, documents.index().similarity(first, id).value, documents.name_of(id)});
    }
  }
  return records;
}

void run_similar(const SimilarCommand& options) {
  const std::vector<std::string> files = files_under(options.inputs);
  Documents documents(options);
  if (options.lines || (options.inputs.size() == 1 && files == options.inputs)) {
    for (const std::string& file : files) {
      read_input(file, [&](Input& input) { documents.add_lines(input); });
    }
  } else {
    documents.add_files(files);
  }
  Report::Records members = list_groups(documents);
  write_output(options.output, [&](std::ostream& out) { write_csv(members, out); });
  write_output(options.save, [&](std::ostream& out) { lode::save(documents.index(), out); });

  Report report;
  const std::uint64_t groups =
      members.rows.empty() ? 0 : std::get<std::uint64_t>(members.rows.back().front());
  if (documents.empty_count() > 0) {
    report.note("input", {formatted("documents without text, which match nothing: {}",
                                    documents.empty_count())});
  }
  report.set("documents", std::uint64_t{documents.index().size()});
  report.set("groups", groups);
  if (options.json) report.set("members", members);
  report.line("documents: " + with_commas(static_cast<double>(documents.index().size())));
  report.line(formatted("groups at similarity {} or more: {}, with {} documents", options.threshold,
                        with_commas(static_cast<double>(groups)),
                        with_commas(static_cast<double>(members.rows.size()))));
  constexpr std::size_t most_shown = 40;
  const bool cut = members.rows.size() > most_shown;
  if (cut) members.rows.resize(most_shown);
  report.table(members);
  if (cut) report.line("  (--output and --json list them all)");
  report.print(options);
}

}  // namespace

void add_similar(Command& program) {
  auto [command, options] = program.subcommand(
      "similar", "Group near-duplicate files, or the near-duplicate lines of one file",
      "lode-sketch similar articles/ --threshold 0.7 --output groups.csv", run_similar);
  command.inputs("PATH", 0, -1,
                 "Files or folders. Of one file, or standard input, the lines are compared");
  command.flag("--lines", options.lines, "Compare lines, however many files there are");
  command.option("-t,--threshold", &options.threshold,
                 "The least Jaccard similarity of the shingles");
  command.option("--words", &options.words, "The words in a shingle");
  command.option("--characters", &options.characters,
                 "Or shingles of this many characters, for short texts");
  command.option("--slots", &options.slots, "More make similarities more exact");
  command.output("-o,--output", options.output, "Write the groups as CSV");
  command.output("--save", options.save, "Save the index");
  command.seed_and_threads();
}

}  // namespace programs
