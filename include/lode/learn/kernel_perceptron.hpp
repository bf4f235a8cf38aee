// The perceptron in a kernel's feature space: each mistake adds its sample's K(x, .) + 1 to the
// function. Every row's score is kept current, so a mistake costs one kernel value for each row.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/random.hpp>
#include <lode/learn/detail/mistakes.hpp>
#include <lode/learn/kernel_model.hpp>
#include <lode/learn/perceptron.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace lode::inline LODE_ISA {

namespace detail {

template <Real Scalar>
class KernelPerceptron {
 public:
  KernelPerceptron(const KernelSource<Scalar>& source, const Targets& targets, Integer threads)
      : source_(&source),
        targets_(&targets),
        outputs_(targets.outputs()),
        columns_(source.choose(row_numbers(source.columns),
                               choose_threads(threads, source.columns / 256))),
        scores_(Matrix<double>::Zero(signed_size(source.columns), signed_size(outputs_))),
        running_(scores_),
        timed_(scores_) {}

  Expansion fit(const PerceptronOptions& options) {
    IterationMonitor monitor(options);
    std::vector<std::uint32_t> order = targets_->rows_with_weight();
    Random random(options.seed);
    const Blocks runs{order.size(), 2 * block_columns<Scalar>};
    while (monitor.running()) {
      if (options.shuffle) random.shuffle(order);
      const double before = mistakes_;
      for (std::size_t run = 0; run < runs.count(); ++run) {
        visit(std::span(order).subspan(runs[run].first, runs[run].size));
      }
      monitor.record((mistakes_ - before) / static_cast<double>(order.size()));
    }
    if (options.averaged && rows_seen_ > 0) running_ -= timed_ / rows_seen_;
    return {{mistakes_, 0, monitor.convergence()}, running_, running_.colwise().sum()};
  }

 private:
  /// A mistake corrects the scores of this run at once, and those of all rows when the run ends.
  void visit(RowList rows) {
    std::vector<std::uint32_t> sorted(rows.begin(), rows.end());
    std::ranges::sort(sorted);
    Matrix<double> local(sorted.size(), outputs_);
    for (std::size_t i = 0; i < sorted.size(); ++i) {
      local.row(signed_size(i)) = scores_.row(sorted[i]);
    }
    KernelColumns<Scalar> near;
    std::vector<std::uint32_t> moved;
    std::vector<Scalar> moves;
    for (const std::uint32_t row : rows) {
      const auto move = [&](std::size_t k, double amount) {
        if (moved.empty() || moved.back() != row) moved.push_back(row);
        moves.resize(moved.size() * outputs_);
        moves[(moved.size() - 1) * outputs_ + k] = static_cast<Scalar>(amount);
        row_of(running_, row)[k] += amount;
        row_of(timed_, row)[k] += amount * rows_seen_;
      };
      if (correct_mistake(*targets_, row,
                          local.row(std::ranges::lower_bound(sorted, row) - sorted.begin()).data(),
                          move)) {
        if (!near.fill) near = source_->choose(sorted, 1);
        add_moves(near, {&row, 1}, std::span(moves).last(outputs_), local);
        ++mistakes_;
      }
      ++rows_seen_;
    }
    if (!moved.empty()) add_moves(columns_, moved, moves, scores_);
  }

  void add_moves(const KernelColumns<Scalar>& columns, RowList rows, std::span<const Scalar> moves,
                 Matrix<double>& scores) const {
    columns.add_expansion(rows, {moves.data(), outputs_}, outputs_, {scores.data(), outputs_});
    scores.rowwise() += as_matrix(moves.data(), rows.size(), outputs_)
                            .template cast<double>()
                            .colwise()
                            .sum()
                            .eval();
  }

  const KernelSource<Scalar>* source_;
  const Targets* targets_;
  std::size_t outputs_;
  KernelColumns<Scalar> columns_;
  Matrix<double> scores_;
  Matrix<double> running_;
  Matrix<double> timed_;  ///< The sum of the moves, each times the rows seen before it.
  double rows_seen_ = 0;
  double mistakes_ = 0;
};

}  // namespace detail

/// Returns a `KernelClassifier`.
template <class Data, LabelVector Labels, KernelFor<Data> Kernel = GaussianKernel>
auto fit_kernel_perceptron(const Data& data, const Labels& labels, const Kernel& kernel = {},
                           const PerceptronOptions& options = {}) {
  using namespace detail;
  return fit_classifier(labels, sample_count(data), options, [&](const Targets& targets) {
    const BasisFor<Data, Kernel> basis(data, kernel, targets.weights, options.threads);
    const auto source = basis.against_itself();
    return kernel_machine(basis, KernelPerceptron(source, targets, options.threads).fit(options));
  });
}

}  // namespace lode::inline LODE_ISA
