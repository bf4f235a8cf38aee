// The command line that every program shares. CLI11 stays behind this header, and compiles once.
#pragma once

#include <lode/io/table_options.hpp>

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace programs {

struct CommonOptions {
  std::vector<std::string> inputs;
  std::vector<std::string> other_inputs;
  std::set<std::string> outputs;
  std::vector<lode::TableOptions*> tables;  ///< These get `threads` too.
  bool result_on_standard_output = false;   ///< Then the summary goes to standard error.
  bool json = false;
  std::uint64_t seed = 0;
  std::int64_t threads = 0;
};

/// The value of a number option that has no default, until it is given.
inline constexpr double not_given = std::numeric_limits<double>::lowest();

inline std::optional<double> if_given(double value) {
  return value == not_given ? std::nullopt : std::optional(value);
}

class Command {
 public:
  using Value =
      std::variant<std::int64_t*, std::uint64_t*, double*, std::string*, std::vector<std::string>*>;

  explicit Command(CLI::App& app) : app_(&app) {}

  /// Adds a subcommand, whose options live as long as the program. It takes `--json`.
  template <class Options>
  std::pair<Command, Options&> subcommand(const std::string& name, const std::string& summary,
                                          const std::string& example, void (*run)(const Options&)) {
    auto options = std::make_shared<Options>();
    return {add_subcommand(name, summary, example, *options, [options, run] { run(*options); }),
            *options};
  }

  /// A word that leads to subcommands of its own.
  Command group(const std::string& name, const std::string& summary);

  /// The files to read. If `most` is -1 there may be any number.
  void inputs(const std::string& name, int least, int most, const std::string& help);
  void option(const std::string& names, Value value, const std::string& help);
  /// An option with no default to show.
  void optional(const std::string& names, Value value, const std::string& help);
  /// An option that takes one value each time that it is given.
  void repeated(const std::string& names, std::vector<std::string>& values,
                const std::string& help);
  /// One of a few words. The value is its place among them.
  template <class Enum>
  void choice(const std::string& names, Enum& value, std::vector<std::string> words,
              const std::string& help) {
    add_choice(names, std::move(words), help,
               [&value](std::ptrdiff_t place) { value = static_cast<Enum>(place); });
  }
  /// A list with commas.
  void numbers(const std::string& names, std::vector<double>& values, const std::string& help);
  void required(const std::string& names, Value value, const std::string& help);
  void flag(const std::string& names, bool& value, const std::string& help);
  /// A file to write. Before any work, its folder must exist and it must not be one of the inputs.
  void output(const std::string& names, std::string& path, const std::string& help,
              bool may_replace_input = false);
  /// A file to read, besides the positional ones.
  void input(const std::string& names, std::string& path, const std::string& help);
  void seed_and_threads();
  /// The options that say how a table is laid out.
  void table_layout(lode::TableOptions& table);
  void columns(lode::TableOptions& table, const std::string& help);
  void drop_missing(lode::TableOptions& table);
  /// `--columns` and `--drop-missing`, for commands that read a matrix.
  void table_numbers(lode::TableOptions& table);

 private:
  Command add_subcommand(const std::string& name, const std::string& summary,
                         const std::string& example, CommonOptions& common,
                         std::function<void()> run);

  void add_choice(const std::string& names, std::vector<std::string> words, const std::string& help,
                  std::function<void(std::ptrdiff_t)> choose);

  CLI::App* app_;
  CommonOptions* common_ = nullptr;
};

/// Parses and runs. Errors go to standard error, and give exit status 1, or 2 for a wrong command.
int run_program(const std::string& name, const std::string& summary,
                std::initializer_list<void (*)(Command&)> subcommands, int argc, char** argv);

}  // namespace programs
