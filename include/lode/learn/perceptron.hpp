// The perceptron: from w = 0, add y (x, 1) for each row with y w . (x, 1) <= 0 (Rosenblatt 1958).
//
// With more than two classes, a mistake moves the right class and its strongest rival. The averaged
// form (Freund and Schapire 1999) is far steadier where no plane separates the classes. A pass
// costs O(entries * classes).
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/random.hpp>
#include <lode/learn/detail/mistakes.hpp>
#include <lode/learn/linear_model.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA {

struct PerceptronOptions {
  bool averaged = false;  ///< Whether the model is the mean of the weights after each row.
  bool shuffle = true;
  Numbers weights = {};
  ClassWeights class_weights = {};
  Integer max_iterations = 50;  ///< Passes over the data.
  double tolerance = 1e-12;     ///< On the share of rows that were mistakes in a pass.
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

/// A linear machine that can go on learning. Its objective is the number of mistakes so far.
class PerceptronMachine : public LinearMachine {
 public:
  template <Real Scalar>
  void learn(const detail::Samples<Scalar>& samples, const detail::Targets& targets,
             const PerceptronOptions& options, bool once) {
    using namespace detail;
    IterationMonitor monitor(options);
    if (rows_seen_ == 0) {
      running_ = timed_ =
          Matrix<double>::Zero(signed_size(targets.outputs()), signed_size(samples.columns + 1));
    }
    std::vector<std::uint32_t> order = targets.rows_with_weight();
    Random random(options.seed);
    while (monitor.running()) {
      if (options.shuffle && !once) random.shuffle(order);
      monitor.record(pass(samples, targets, order) / static_cast<double>(order.size()));
      if (once) break;
    }
    const double lag = options.averaged && rows_seen_ > 0 ? 1 / static_cast<double>(rows_seen_) : 0;
    static_cast<LinearMachine&>(*this) =
        linear_machine({objective, 0, monitor.convergence()}, running_ - lag * timed_);
  }

  static SavedType saved_type() { return {.kind = "perceptron"}; }

  void write(ByteWriter& out) const {
    LinearMachine::write(out);
    detail::write_matrix(out, running_);
    detail::write_matrix(out, timed_);
    out.put(rows_seen_);
  }

  static PerceptronMachine read(ByteReader& in, std::uint16_t version) {
    PerceptronMachine machine;
    static_cast<LinearMachine&>(machine) = LinearMachine::read(in, version);
    for (Matrix<double>* state : {&machine.running_, &machine.timed_}) {
      *state = detail::read_matrix<double>(in);
      detail::require_saved(state->rows() == machine.weights.rows() &&
                            state->cols() == machine.weights.cols() + 1);
    }
    machine.rows_seen_ = in.get<std::uint64_t>();
    return machine;
  }

 private:
  template <Real Scalar>
  double pass(const detail::Samples<Scalar>& samples, const detail::Targets& targets,
              detail::RowList order) {
    using namespace detail;
    std::vector<double> current(targets.outputs());
    double mistakes = 0;
    for (std::size_t i = 0; i < order.size(); ++i, ++rows_seen_) {
      look_ahead(samples, order, i);
      for (std::size_t k = 0; k < current.size(); ++k) {
        current[k] =
            row_dot(samples, order[i], row_of(running_, k)) + row_of(running_, k)[samples.columns];
      }
      const auto add = [&](double* to, double amount) {
        add_row(samples, order[i], amount, to);
        to[samples.columns] += amount;
      };
      const auto move = [&](std::size_t k, double amount) {
        add(row_of(running_, k), amount);
        add(row_of(timed_, k), amount * static_cast<double>(rows_seen_));
      };
      if (correct_mistake(targets, order[i], current.data(), move)) ++mistakes;
    }
    objective += mistakes;
    return mistakes;
  }

  Matrix<double> running_;  ///< Each row ends in its intercept.
  Matrix<double> timed_;    ///< The sum of the moves, each times the rows seen before it.
  std::uint64_t rows_seen_ = 0;
};

template <ClassLabel Label>
using Perceptron = Classifier<Label, PerceptronMachine>;

template <SampleMatrix Data, LabelVector Labels>
Perceptron<LabelOf<Labels>> fit_perceptron(const Data& data, const Labels& labels,
                                           const PerceptronOptions& options = {}) {
  using namespace detail;
  const auto samples = training_samples<ScalarOf<Data>>(data, options.threads);
  return fit_classifier(labels, samples.count, options, [&](const Targets& targets) {
    PerceptronMachine machine;
    machine.learn(samples, targets, options, /*once=*/false);
    return machine;
  });
}

/// One pass over the next rows of a stream, in their order. Set a new model's `classes` first,
/// unless the first rows show them all.
template <ClassLabel Label, SampleMatrix Data, LabelVector Labels>
void partial_fit(Perceptron<Label>& model, const Data& data, const Labels& labels,
                 const PerceptronOptions& options = {}) {
  using namespace detail;
  const auto samples = training_samples<ScalarOf<Data>>(data, options.threads);
  if (model.outputs() > 0) require_columns(samples, static_cast<std::size_t>(model.weights.cols()));
  std::vector<Label> classes = model.classes;
  const Targets targets = class_targets(labels, samples.count, options, classes);
  if (model.outputs() > 0 && model.outputs() != targets.outputs()) {
    fail("the model's classes have changed since it was fitted");
  }
  model.learn(samples, targets, options, /*once=*/true);
  model.classes = std::move(classes);
}

}  // namespace lode::inline LODE_ISA
