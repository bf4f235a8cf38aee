// Reading a Bayesian network, and the options of inference that query and uai share.
#pragma once

#include <lode/graphical/bayes_net.hpp>
#include <lode/graphical/inference_results.hpp>

#include "common/command.hpp"
#include "common/report.hpp"

#include <cstdint>
#include <string>

namespace programs {

/// From BIF, or as lode saved it.
lode::BayesNet read_network(const std::string& path);

struct InferenceCommand : CommonOptions {
  void add_to(Command& command);
  [[nodiscard]] lode::InferenceOptions settings() const;

  lode::Inference method = lode::Inference::exact;
  double max_entries = lode::InferenceOptions{}.max_entries;
  double damping = lode::InferenceOptions{}.damping;
  std::int64_t max_iterations = lode::InferenceOptions{}.max_iterations;
  double tolerance = -1;
  std::string output;
};

/// Says whether the answer is approximate, and whether it settled.
void describe_accuracy(const lode::InferenceResult& result, Report& report);

}  // namespace programs
