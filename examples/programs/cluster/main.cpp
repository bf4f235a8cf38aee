#include "cluster/commands.hpp"
#include "common/command.hpp"

int main(int argc, char** argv) {
  using namespace programs;
  return run_program("lode-cluster", "Find groups among the rows of a table.",
                     {add_kmeans, add_predict}, argc, argv);
}
