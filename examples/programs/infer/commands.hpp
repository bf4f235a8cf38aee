// The subcommands of lode-infer.
#pragma once

#include "common/command.hpp"

namespace programs {

void add_hmm(Command& program);
void add_query(Command& program);
void add_learn(Command& program);
void add_sample(Command& program);
void add_uai(Command& program);
void add_ising(Command& program);
void add_restore(Command& program);

}  // namespace programs
