#include "infer/networks.hpp"

#include <lode/io/bif.hpp>

#include "common/input.hpp"
#include "common/status.hpp"
#include "common/text.hpp"

namespace programs {

lode::BayesNet read_network(const std::string& path) {
  return read_input(path, [](Input& input) {
    return input.starts_with("LODE") ? lode::load<lode::BayesNet>(input.stream())
                                     : lode::read_bif(input.stream());
  });
}

void InferenceCommand::add_to(Command& command) {
  command.choice("--method", method, {"exact", "loopy", "gibbs"},
                 "The last two are approximate (default: exact)");
  command.option("--max-entries", &max_entries,
                 "The most table entries that exact inference may go through");
  command.option("--damping", &damping, "The share of its old value that a loopy message keeps");
  command.option("--max-iterations", &max_iterations, "Loopy sweeps, or rounds of Gibbs sweeps");
  command.optional(
      "--tolerance", &tolerance,
      "On a message's change (default: 1e-8), or a probability's standard error (0.002)");
  command.seed_and_threads();
}

lode::InferenceOptions InferenceCommand::settings() const {
  return {method,
          max_entries,
          damping,
          max_iterations,
          tolerance == -1 ? std::nullopt : std::optional(tolerance),
          seed,
          threads,
          iteration_status("inference")};
}

void describe_accuracy(const lode::InferenceResult& result, Report& report) {
  report.set("approximate", result.approximate);
  report.set("converged", result.convergence.converged);
  if (!result.approximate) return;
  report.line(formatted("approximate: {} after {} iterations, with a residual of {:.2g}",
                        result.convergence.converged ? "converged" : "NOT converged",
                        result.convergence.iterations, result.convergence.residual));
}

}  // namespace programs
