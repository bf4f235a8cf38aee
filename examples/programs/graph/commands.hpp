// The subcommands of lode-graph.
#pragma once

#include "common/command.hpp"

namespace programs {

void add_stats(Command& program);
void add_pagerank(Command& program);
void add_hits(Command& program);
void add_communities(Command& program);
void add_rank(Command& program);
void add_generate(Command& program);
void add_threshold(Command& program);

}  // namespace programs
