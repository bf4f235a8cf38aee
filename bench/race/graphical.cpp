#include <lode/graphical/bayes_net_fit.hpp>
#include <lode/graphical/categorical_hmm.hpp>
#include <lode/graphical/gaussian_emission.hpp>
#include <lode/graphical/inference.hpp>
#include <lode/graphical/poisson_emission.hpp>
#include <lode/graphical/structure_learning.hpp>
#include <lode/io/bif.hpp>

#include "entry.hpp"

#include <sstream>

namespace {

enum Task : std::uint8_t { five_steps, viterbi, likelihood, smooth, viterbi_one_by_one };

/// `shape` is sequences, steps in each, states, and symbols or columns.
template <class Emitter, class Sequence>
double run_task(const double* start, const double* transitions, const std::int64_t* shape,
                Emitter emission, std::int64_t task, const Sequence& sequence_at) {
  const lode::Hmm model(Eigen::VectorXd::Map(start, shape[2]),
                        lode::as_matrix(transitions, shape[2], shape[2]), std::move(emission));
  std::vector<decltype(sequence_at(0))> sequences;
  sequences.reserve(static_cast<std::size_t>(shape[0]));
  for (std::int64_t s = 0; s < shape[0]; ++s) sequences.push_back(sequence_at(s * shape[1]));
  if (task == five_steps) {
    return lode::fit_hmm_from(sequences, model, {.max_iterations = 5, .tolerance = 0})
        .log_likelihoods[4];
  }
  if (task == likelihood) return model.log_likelihood(sequences);
  double total = 0;
  if (task == viterbi) {
    for (const lode::StatePath& path : model.viterbi(sequences)) total += path.log_probability;
  } else {
    for (const auto& sequence : sequences) {
      total +=
          task == smooth ? model.smooth(sequence)(0, 0) : model.viterbi(sequence).log_probability;
    }
  }
  return total;
}

lode::BayesNet& network() {
  static lode::BayesNet latest;
  return latest;
}

}  // namespace

LODE_RACE_ENTRY categorical_hmm(const int* symbols, const std::int64_t* shape, const double* start,
                                const double* transitions, const double* emissions,
                                std::int64_t task) {
  return run_task(start, transitions, shape,
                  lode::CategoricalEmission(lode::as_matrix(emissions, shape[2], shape[3])), task,
                  [&](std::int64_t first) {
                    return std::span(symbols + first, static_cast<std::size_t>(shape[1]));
                  });
}

/// `kind` is 0 for full covariances and 1 for diagonal ones, which start as the identity, or 2 for
/// Poisson rates.
LODE_RACE_ENTRY numeric_hmm(const double* values, const std::int64_t* shape, const double* start,
                            const double* transitions, const double* means, std::int64_t task,
                            std::int64_t kind) {
  const auto rows_at = [&](std::int64_t first) {
    return lode::as_matrix(values + first * shape[3], shape[1], shape[3]);
  };
  const auto centres = lode::as_matrix(means, shape[2], shape[3]);
  if (kind == 2) {
    return run_task(start, transitions, shape, lode::PoissonEmission(centres), task, rows_at);
  }
  return run_task(start, transitions, shape,
                  lode::GaussianEmission(centres, {Eigen::MatrixXd::Identity(shape[3], shape[3])},
                                         {static_cast<lode::Covariance>(kind)}),
                  task, rows_at);
}

LODE_RACE_ENTRY read_network(const char* text) {
  std::istringstream in(text);
  network() = lode::read_bif(in);
  return static_cast<double>(network().variable_count());
}

/// The sum of each variable's probability of its first state. `states` has -1 where there is no
/// evidence.
LODE_RACE_ENTRY all_marginals(const int* states) {
  lode::Evidence evidence;
  for (std::size_t v = 0; v < network().variable_count(); ++v) {
    if (states[v] >= 0) evidence.emplace_back(v, states[v]);
  }
  double total = 0;
  for (const std::vector<double>& own : lode::marginals(network(), evidence).distributions) {
    total += own[0];
  }
  return total;
}

LODE_RACE_ENTRY sample_network(int* to, std::int64_t count) {
  const lode::Cases cases = network().sample(count);
  std::ranges::copy(cases.states.reshaped<Eigen::RowMajor>(), to);
  return 0;
}

/// The BIC of the network that hill climbing finds or, with `task` 1, of the given one.
LODE_RACE_ENTRY learn_network(const int* states, std::int64_t count, std::int64_t task) {
  const lode::Cases cases{
      network().variables(),
      lode::Matrix<int>::Map(states, count, static_cast<Eigen::Index>(network().variable_count()))};
  if (task == 1) return lode::fit_bayes_net_from(cases, network(), {.max_iterations = 1}).bic;
  return lode::fit_bayes_net(cases, lode::hill_climb(cases).arrows).bic;
}
