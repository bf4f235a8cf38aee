// A libFuzzer target for each use of a program, from the file's bytes to the summary and the plot.
// The program may refuse the file, but only in its own words, and may show no NaN.
#include <lode/core/error.hpp>
#include <lode/core/folded_text.hpp>

#include "fuzz/command_lines.hpp"
#include "fuzz/targets.hpp"

#include <filesystem>
#include <ranges>
#include <sstream>
#include <stdexcept>
#include <string_view>
#include <utility>

/// The program's `main`, under the name that the build gives it.
int program_main(int argc, char** argv);

namespace {

test::ProgramUse use;

struct Outcome {
  int status;
  std::string shown;
};

Outcome run(const std::string& command) {
  auto words =
      std::views::split("lode " + command, ' ') | std::ranges::to<std::vector<std::string>>();
  std::vector<char*> arguments;
  arguments.reserve(words.size());
  for (std::string& word : words) arguments.push_back(word.data());
  std::ostringstream shown;
  std::streambuf* const output = std::cout.rdbuf(shown.rdbuf());
  std::streambuf* const errors = std::cerr.rdbuf(shown.rdbuf());
  const int status = program_main(static_cast<int>(arguments.size()), arguments.data());
  std::cout.rdbuf(output);
  std::cerr.rdbuf(errors);
  shown << '\n' << std::ifstream("plot.svg").rdbuf();
  std::filesystem::remove("plot.svg");
  return {status, std::move(shown).str()};
}

void check(const Outcome& outcome, std::string_view input) {
  const std::string given = lode::detail::folded_words(input);
  // A NaN as it is printed, and the words of other libraries' exceptions.
  for (const std::string_view sign :
       {" nan", "-nan", "'nan", ",nan", ">nan",
        "std::", "string::", "vector::", "map::", "bad optional", "[json", "out of memory"}) {
    if (outcome.shown.contains(sign) && !given.contains(lode::detail::folded_words(sign))) {
      throw std::logic_error(
          lode::detail::concat("the program shows ", sign, " in\n", outcome.shown));
    }
  }
}

/// Returns the outcome of the last command that ran. The files lie beside the corpus.
Outcome run_on(std::string_view input) {
  const std::filesystem::path corpus = std::filesystem::current_path();
  std::filesystem::current_path("..");
  std::ofstream("input", std::ios::binary) << input;
  Outcome outcome{};
  for (const std::string& command : use.commands) {
    check(outcome = run(command), input);
    if (outcome.status != 0) break;
  }
  std::filesystem::current_path(corpus);
  return outcome;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** arguments) {
  const std::string_view program = **arguments;
  std::vector<test::ProgramUse> uses = test::every_use();
  std::erase_if(uses, [&](const test::ProgramUse& other) {
    return !program.ends_with(other.name.substr(0, other.name.find('-')));
  });
  use = test::choose_target(uses);
  for (const std::string& sample : use.samples) {
    if (const auto [status, shown] = run_on(sample); status != 0) throw std::logic_error(shown);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  run_on({bytes, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
