// predict, which applies a saved model of any kind.
#include <lode/core/save.hpp>

#include "cluster/commands.hpp"
#include "common/input.hpp"

#include <sstream>

namespace programs {
namespace {

void run_predict(const PredictCommand& options) {
  std::stringstream saved;
  const std::string kind = read_input(options.inputs.front(), [&](Input& input) {
    saved << input.stream().rdbuf();
    saved.clear();
    return lode::peek(saved).kind;
  });
  if (kind == "gaussian-mixture") return apply_mixture(saved, options);
  if (!options.probabilities.empty()) throw lode::Error("--probabilities needs a mixture");
  if (kind == "diffusion-map") return apply_embedding(saved, options);
  apply_kmeans(saved, options);
}

}  // namespace

void add_predict(Command& program) {
  auto [command, options] = program.subcommand(
      "predict", "Label new rows by a saved k-means or mixture, or place them in a saved embedding",
      "lode-cluster predict model.lode new.csv --output labels.csv", run_predict);
  command.inputs("FILES", 1, 2,
                 "The model, then a table or .npy file with its columns in the same order");
  command.output("--probabilities", options.probabilities,
                 "Write each row's probability of each component of a mixture");
  options.add_to(command);
}

}  // namespace programs
