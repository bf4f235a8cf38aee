#include "common/command.hpp"

#include <lode/core/build_info.hpp>
#include <lode/core/error.hpp>

#include "common/status.hpp"
#include "common/text.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <map>
#include <new>

namespace programs {
namespace {

namespace fs = std::filesystem;

CLI::Option* add_value(CLI::App& app, const std::string& names, Command::Value value,
                       const std::string& help) {
  return std::visit([&](auto* target) { return app.add_option(names, *target, help); }, value);
}

char separator_named(const std::string& name) {
  static const std::map<std::string, char> named{{"tab", '\t'},  {"\\t", '\t'},
                                                 {"comma", ','}, {"semicolon", ';'},
                                                 {"blank", ' '}, {"none", '\n'}};
  if (named.contains(name)) return named.at(name);
  if (name.size() == 1) return name[0];
  throw CLI::ValidationError("--separator",
                             "expected one character, tab, comma, semicolon, blank or none");
}

/// The library's messages name a remedy in words; this adds the flag for it.
std::string with_flag(const std::string& message) {
  static const std::map<std::string, std::string> flags{
      {"set the decimal mark", "--decimal"},
      {"set the separator", "--separator"},
      {"whether it is a header", "--header or --no-header"},
      {"skip it", "--skip-lines"},
      {"drop the rows", "--drop-missing, --columns"},
      {"ignore the weights", "--unweighted"},
      {"choose the columns", "--columns"},
      {"choose the label", "--label"},
      {"allow extra columns", "--ignore-extra"},
      {"method loopy or gibbs", "--method, --max-entries"},
      {"saved hasher", "--hasher"}};
  for (const auto& [remedy, flag] : flags) {
    if (message.contains(remedy)) return formatted("{} ({})", message, flag);
  }
  return message;
}

}  // namespace

Command Command::add_subcommand(const std::string& name, const std::string& summary,
                                const std::string& example, CommonOptions& common,
                                std::function<void()> run) {
  Command command(*app_->add_subcommand(name, summary));
  command.common_ = &common;
  command.app_->footer("Example:\n  " + example)->callback([&common, run = std::move(run)] {
    for (lode::TableOptions* table : common.tables) table->threads = common.threads;
    run();
  });
  command.flag("--json", common.json, "Print the summary as JSON");
  return command;
}

Command Command::group(const std::string& name, const std::string& summary) {
  return Command(*app_->add_subcommand(name, summary)->require_subcommand(1));
}

void Command::inputs(const std::string& name, int least, int most, const std::string& help) {
  if (least == 0) common_->inputs = {"-"};
  app_->add_option(name, common_->inputs, help)
      ->type_name("")
      ->expected(std::max(least, 1), most)
      ->required(least > 0);
}

void Command::option(const std::string& names, Value value, const std::string& help) {
  add_value(*app_, names, value, help)->capture_default_str();
}

void Command::optional(const std::string& names, Value value, const std::string& help) {
  add_value(*app_, names, value, help);
}

void Command::repeated(const std::string& names, std::vector<std::string>& values,
                       const std::string& help) {
  app_->add_option(names, values, help)->allow_extra_args(false);
}

void Command::add_choice(const std::string& names, std::vector<std::string> words,
                         const std::string& help, std::function<void(std::ptrdiff_t)> choose) {
  const auto take = [words, choose = std::move(choose)](const std::string& word) {
    choose(std::ranges::find(words, word) - words.begin());
  };
  app_->add_option_function<std::string>(names, take, help)
      ->transform(CLI::IsMember(std::move(words), CLI::ignore_case))
      ->required(!names.starts_with('-'));
}

void Command::numbers(const std::string& names, std::vector<double>& values,
                      const std::string& help) {
  app_->add_option(names, values, help)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->capture_default_str();
}

void Command::input(const std::string& names, std::string& path, const std::string& help) {
  app_->add_option(names, path, help)
      ->type_name("FILE")
      ->each(
          [common = common_](const std::string& given) { common->other_inputs.push_back(given); });
}

void Command::required(const std::string& names, Value value, const std::string& help) {
  add_value(*app_, names, value, help)->required();
}

void Command::flag(const std::string& names, bool& value, const std::string& help) {
  app_->add_flag(names, value, help);
}

void Command::output(const std::string& names, std::string& path, const std::string& help,
                     bool may_replace_input) {
  const auto check = [common = common_,
                      may_replace_input](const std::string& given) -> std::string {
    std::error_code ignored;
    if (!fs::is_directory(fs::absolute(given, ignored).parent_path(), ignored)) {
      return "there is no folder for " + given;
    }
    if (fs::is_directory(given, ignored)) return given + " is a folder";
    const auto is_given = [&](const std::string& input) {
      return fs::equivalent(input, given, ignored);
    };
    if (!may_replace_input && (std::ranges::any_of(common->inputs, is_given) ||
                               std::ranges::any_of(common->other_inputs, is_given))) {
      return given + " is also an input";
    }
    if (given != "-" &&
        !common->outputs.insert(fs::weakly_canonical(fs::absolute(given), ignored).string())
             .second) {
      return given + " is named for two outputs";
    }
    common->result_on_standard_output |= given == "-";
    return {};
  };
  app_->add_option(names, path, help)->type_name("FILE")->check(check);
}

void Command::seed_and_threads() {
  option("--seed", &common_->seed, "The same seed gives the same result");
  option("--threads", &common_->threads, "0 uses every core");
}

void Command::table_layout(lode::TableOptions& table) {
  common_->tables.push_back(&table);
  const std::string group = "Table layout (detected by default)";
  app_->add_option_function<std::string>(
          "--separator",
          [&table](const std::string& name) { table.separator = separator_named(name); },
          "A character, or tab, comma, semicolon, blank or none")
      ->group(group);
  app_->add_flag_function(
          "--header,!--no-header",
          [&table](std::int64_t votes) {
            table.header = votes > 0 ? lode::Header::present : lode::Header::absent;
          },
          "Whether the table starts with column names")
      ->group(group);
  app_->add_option_function<std::int64_t>(
          "--skip-lines", [&table](std::int64_t lines) { table.skip_lines = lines; },
          "Lines to ignore at the top")
      ->group(group);
  app_->add_option_function<std::string>(
          "--decimal", [&table](const std::string& mark) { table.decimal_mark = mark[0]; },
          "The decimal mark: . or ,")
      ->check(CLI::IsMember({".", ","}).description(""))
      ->group(group);
  app_->add_flag("--keep-totals", table.keep_totals, "Read a last row labelled Total as data")
      ->group(group);
}

void Command::columns(lode::TableOptions& table, const std::string& help) {
  app_->add_option("-c,--columns", static_cast<std::vector<std::string>&>(table.columns), help)
      ->delimiter(',')
      ->allow_extra_args(false);
}

void Command::table_numbers(lode::TableOptions& table) {
  columns(table,
          "Names, numbers from 1 or ranges, as in age,3,5-7 (default: all that hold numbers)");
  drop_missing(table);
  table_layout(table);
}

void Command::drop_missing(lode::TableOptions& table) {
  app_->add_flag_callback(
      "--drop-missing", [&table] { table.missing = lode::Missing::drop_row; },
      "Leave out rows with a missing cell");
}

int run_program(const std::string& name, const std::string& summary,
                std::initializer_list<void (*)(Command&)> subcommands, int argc, char** argv) {
  const auto complain = [&](const std::string& message) {
    clear_status();
    std::cerr << name << ": " << printable(message) << '\n';
    return 1;
  };
  try {
    CLI::App app(summary, name);
    const lode::BuildInfo build = lode::build_info();
    app.set_version_flag("--version", formatted("{} {} ({}, threads: {})", name, build.version,
                                                build.instruction_set, build.threads));
    app.require_subcommand(1);
    Command program(app);
    for (const auto add : subcommands) add(program);
    try {
      app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      if (argc == 1) std::cerr << app.help();
      return app.exit(error) == 0 ? 0 : 2;
    }
    return std::cout.flush() ? 0 : complain("cannot write to standard output");
  } catch (const std::bad_alloc&) {
    return complain("out of memory");
  } catch (const std::exception& error) {
    return complain(with_flag(error.what()));
  }
}

}  // namespace programs
