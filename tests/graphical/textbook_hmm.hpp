// Small hidden Markov models, and the textbook's recursions to check them against.
#pragma once

#include <lode/graphical/categorical_hmm.hpp>
#include <lode/graphical/gaussian_hmm.hpp>
#include <lode/graphical/hmm_filter.hpp>
#include <lode/graphical/poisson_hmm.hpp>

#include "support/models.hpp"
#include "support/test.hpp"

namespace test::hmm {

using Rows = lode::Matrix<double>;
inline constexpr double never = -std::numeric_limits<double>::infinity();

inline double rows_apart(const Rows& a, const Rows& b) {
  return test::widest_gap(test::flattened(a), test::flattened(b));
}

inline double log_add(double a, double b) {
  return std::max(a, b) == never ? never : std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

/// The textbook recursions in logarithms, on a table of log-likelihoods.
struct Textbook {
  template <class Model>
  Textbook(const Model& model, const Rows& logs) : counts(Rows::Zero(logs.cols(), logs.cols())) {
    const Rows moves = model.transitions().unaryExpr([](double p) { return std::log(p); });
    const Eigen::Index steps = logs.rows();
    const Eigen::Index states = logs.cols();
    Rows ahead = Rows::Constant(steps, states, never);
    Rows behind = ahead;
    Rows best = ahead;
    behind.row(steps - 1).setZero();
    for (Eigen::Index j = 0; j < states; ++j) {
      best(0, j) = ahead(0, j) = std::log(model.start()[static_cast<std::size_t>(j)]) + logs(0, j);
    }
    for (Eigen::Index t = 1; t < steps; ++t) {
      for (Eigen::Index k = 0; k < states * states; ++k) {
        const auto [i, j] = std::div(k, states);
        ahead(t, j) = log_add(ahead(t, j), ahead(t - 1, i) + moves(i, j) + logs(t, j));
        best(t, j) = std::max(best(t, j), best(t - 1, i) + moves(i, j) + logs(t, j));
        const Eigen::Index u = steps - t;
        behind(u - 1, i) = log_add(behind(u - 1, i), moves(i, j) + logs(u, j) + behind(u, j));
      }
    }
    for (const double own : ahead.row(steps - 1)) log_likelihood = log_add(log_likelihood, own);
    best_path = best.row(steps - 1).maxCoeff();
    filtered = shares(ahead);
    smoothed = shares(ahead + behind);
    for (Eigen::Index t = 1; t < steps; ++t) {
      for (Eigen::Index k = 0; k < states * states; ++k) {
        const auto [i, j] = std::div(k, states);
        counts(i, j) +=
            std::exp(ahead(t - 1, i) + moves(i, j) + logs(t, j) + behind(t, j) - log_likelihood);
      }
    }
  }

  static Rows shares(Rows logs) {
    for (auto row : logs.rowwise()) {
      row = row.unaryExpr([top = row.maxCoeff()](double own) { return std::exp(own - top); });
      row /= row.sum();
    }
    return logs;
  }

  double log_likelihood = never;
  double best_path = 0;
  Rows filtered;
  Rows smoothed;
  Rows counts;
};

inline lode::CategoricalHmm random_hmm(Eigen::Index states, lode::Random& random,
                                       double zeros = 0) {
  return {test::flattened(test::random_rows(1, states, random, zeros)),
          test::random_rows(states, states, random, zeros),
          lode::CategoricalEmission(test::random_rows(states, 5, random, zeros))};
}

inline Rows symbol_logs(const lode::CategoricalHmm& model, const std::vector<int>& symbols) {
  return model.emission()
      .probabilities()(Eigen::seqN(0, model.states()), symbols)
      .transpose()
      .unaryExpr([](double p) { return std::log(p); });
}

inline lode::GaussianEmission unit_gaussians(const Eigen::VectorXd& means) {
  return {means, {Rows::Identity(1, 1)}};
}

inline Rows unit_logs(const Eigen::VectorXd& means, const std::vector<double>& values) {
  Rows logs(values.size(), means.size());
  for (std::size_t t = 0; t < values.size(); ++t) {
    logs.row(static_cast<Eigen::Index>(t)) =
        -(means.array() - values[t]).square() / 2 - 0.91893853320467274;
  }
  return logs;
}

template <class Model>
double path_weight(const Model& model, const Rows& logs, const std::vector<int>& path) {
  double total = std::log(model.start()[static_cast<std::size_t>(path[0])]);
  for (std::size_t t = 0; t < path.size(); ++t) {
    total += logs(static_cast<Eigen::Index>(t), path[t]) +
             (t > 0 ? std::log(model.transitions()(path[t - 1], path[t])) : 0);
  }
  return total;
}

template <class Model, class Values>
void check_against_textbook(const Model& model, const Values& values, const Rows& logs,
                            double tolerance) {
  const Textbook wanted(model, logs);
  CHECK(model.log_likelihood(values) == Approx(wanted.log_likelihood).epsilon(1e-10).margin(1e-12));
  CHECK(rows_apart(model.filter(values), wanted.filtered) < tolerance);
  CHECK(rows_apart(model.smooth(values), wanted.smoothed) < tolerance);
  const lode::StatePath path = model.viterbi(values);
  CHECK(path.log_probability == Approx(wanted.best_path).epsilon(1e-10).margin(1e-12));
  CHECK(path_weight(model, logs, path.states) ==
        Approx(wanted.best_path).epsilon(1e-10).margin(1e-12));

  const Model next =
      lode::fit_hmm_from(values, model, {.frozen = {.emissions = true}, .max_iterations = 1});
  CHECK(next.log_likelihoods[0] == Approx(wanted.log_likelihood).epsilon(1e-10).margin(1e-12));
  CHECK(test::widest_gap(next.start(), test::flattened(wanted.smoothed.topRows(1))) < tolerance);
  for (Eigen::Index i = 0; i < logs.cols(); ++i) {
    const double total = wanted.counts.row(i).sum();
    if (total > 1e-3) {
      CHECK(rows_apart(next.transitions().row(i), wanted.counts.row(i) / total) < tolerance);
    }
  }
}

template <class Model>
bool never_falls(const Model& model) {
  return std::ranges::adjacent_find(model.log_likelihoods, [](double before, double after) {
           return after < before - 1e-11 * std::abs(before);
         }) == model.log_likelihoods.end();
}

inline const Rows& sticky_pair() {
  static const Rows transitions{{0.95, 0.05}, {0.1, 0.9}};
  return transitions;
}

}  // namespace test::hmm
