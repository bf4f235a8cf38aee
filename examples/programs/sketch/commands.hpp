// The subcommands of lode-sketch.
#pragma once

#include "common/command.hpp"

namespace programs {

void add_distinct(Command& program);
void add_top(Command& program);
void add_quantiles(Command& program);
void add_norm(Command& program);
void add_similar(Command& program);
void add_genomes(Command& program);
void add_merge(Command& program);
void add_info(Command& program);

}  // namespace programs
