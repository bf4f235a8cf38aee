#include "cluster/commands.hpp"
#include "common/command.hpp"

int main(int argc, char** argv) {
  using namespace programs;
  return run_program("lode-cluster", "Find groups and shapes among the rows of a table.",
                     {add_kmeans, add_mixture, add_tree, add_spectral, add_embed, add_predict},
                     argc, argv);
}
