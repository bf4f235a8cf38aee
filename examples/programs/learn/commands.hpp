// The subcommands of lode-learn.
#pragma once

#include "common/command.hpp"

namespace programs {

void add_train(Command& program);
void add_predict(Command& program);
void add_evaluate(Command& program);

}  // namespace programs
