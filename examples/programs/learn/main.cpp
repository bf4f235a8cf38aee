#include "common/command.hpp"
#include "learn/commands.hpp"

int main(int argc, char** argv) {
  using namespace programs;
  return run_program(
      "lode-learn", "Learn to predict a class or a value from tables, sparse data, images or text.",
      {add_train, add_predict, add_evaluate}, argc, argv);
}
