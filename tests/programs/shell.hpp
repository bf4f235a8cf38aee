// Runs the programs as a user would, in a scratch folder.
#pragma once

#include "support/test.hpp"

#include <nlohmann/json.hpp>

#include <cstdlib>

namespace test {

class Shell : public ScratchFolder {
 public:
  /// The standard output of a command that must succeed.
  [[nodiscard]] std::string output_of(const std::string& command) const {
    const int status = status_of(command);
    INFO(command << '\n' << read("stderr"));
    REQUIRE(status == 0);
    return read("stdout");
  }

  void run(const std::string& command) const { static_cast<void>(output_of(command)); }

  [[nodiscard]] nlohmann::json json_of(const std::string& command) const {
    return nlohmann::json::parse(output_of(command + " --json"));
  }

  /// The standard error of a command that must fail without crashing, and print no result.
  [[nodiscard]] std::string complaint_of(const std::string& command) const {
    const int status = status_of(command);
    INFO(command << '\n' << read("stderr"));
    CHECK((status == 1 || status == 2));
    CHECK(read("stdout").empty());
    return read("stderr");
  }

  [[nodiscard]] std::string read(const std::string& name) const { return contents(path() / name); }

  [[nodiscard]] int status_of(const std::string& command) const {
    const std::string script = "cd '" + path().string() + "' && PATH='" +
                               program_folder().string() + "':$PATH && (" + command +
                               ") </dev/null >stdout 2>stderr";
    // NOLINTNEXTLINE(bugprone-command-processor): the tests are shell commands.
    return WEXITSTATUS(std::system(script.c_str()));
  }
};

}  // namespace test
