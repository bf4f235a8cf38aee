#include "common/command.hpp"
#include "infer/commands.hpp"

int main(int argc, char** argv) {
  using namespace programs;
  return run_program(
      "lode-infer", "Infer what is hidden: in sequences, Bayesian networks, magnets and images.",
      {add_hmm, add_query, add_learn, add_sample, add_uai, add_ising, add_restore}, argc, argv);
}
