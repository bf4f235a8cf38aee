#include "common/command.hpp"
#include "factor/commands.hpp"

int main(int argc, char** argv) {
  using namespace programs;
  return run_program("lode-factor",
                     "Find the few parts that make up texts, tables, ratings and tensors.",
                     {add_topics, add_nmf, add_svd, add_recommend, add_tensor}, argc, argv);
}
