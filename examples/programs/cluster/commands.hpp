// The subcommands of lode-cluster.
#pragma once

#include "common/command.hpp"

namespace programs {

void add_kmeans(Command& program);
void add_predict(Command& program);

}  // namespace programs
