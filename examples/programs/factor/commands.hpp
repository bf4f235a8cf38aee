// The subcommands of lode-factor, and the options that they share.
#pragma once

#include "common/command.hpp"

#include <string>

namespace programs {

void add_topics(Command& program);
void add_nmf(Command& program);
void add_svd(Command& program);
void add_recommend(Command& program);
void add_tensor(Command& program);

struct FactorOptions : CommonOptions {
  void add_saving(Command& command) {
    command.output("--save", save, "Save the model");
    command.input("--model", model, "Apply a saved model, and fit nothing");
  }

  lode::TableOptions table;
  std::string output;
  std::string plot;
  std::string save;
  std::string model;
};

}  // namespace programs
