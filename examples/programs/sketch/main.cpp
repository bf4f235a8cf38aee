#include "common/command.hpp"
#include "sketch/commands.hpp"

int main(int argc, char** argv) {
  using namespace programs;
  return run_program("lode-sketch", "Summarise large files in a few kilobytes.",
                     {add_distinct, add_top, add_quantiles, add_norm, add_similar, add_genomes,
                      add_merge, add_info},
                     argc, argv);
}
