// The subcommands of lode-cluster.
#pragma once

#include "cluster/clustering.hpp"
#include "common/command.hpp"

#include <istream>
#include <string>

namespace programs {

void add_kmeans(Command& program);
void add_mixture(Command& program);
void add_tree(Command& program);
void add_spectral(Command& program);
void add_embed(Command& program);
void add_predict(Command& program);

struct PredictCommand : ClusterOptions {
  [[nodiscard]] std::string data_path() const { return inputs.size() > 1 ? inputs[1] : "-"; }

  std::string probabilities;
};

/// What `predict` does with each kind of model.
void apply_kmeans(std::istream& saved, const PredictCommand& options);
void apply_mixture(std::istream& saved, const PredictCommand& options);
void apply_embedding(std::istream& saved, const PredictCommand& options);

}  // namespace programs
