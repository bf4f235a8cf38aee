#include "common/command.hpp"
#include "graph/commands.hpp"

int main(int argc, char** argv) {
  using namespace programs;
  return run_program(
      "lode-graph", "Measure, rank, divide and generate graphs.",
      {add_stats, add_pagerank, add_hits, add_communities, add_rank, add_generate, add_threshold},
      argc, argv);
}
