// A function in a kernel's Hilbert space: the sum of coefficient * K(support sample, x), plus an
// intercept. A score costs one kernel value for each support sample.
#pragma once

#include <lode/core/config.hpp>
#include <lode/learn/model.hpp>
#include <lode/linalg/kernel_basis.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

namespace detail {

/// Cuts the columns of a source into runs, and calls `visit(run, columns)` with each made ready.
template <Real Scalar, class Visit>
void for_each_query_run(const KernelSource<Scalar>& source, std::size_t rows, std::size_t outputs,
                        Integer threads, Visit visit) {
  constexpr std::size_t strip = block_columns<Scalar>;
  const Blocks runs{source.columns, strip * std::clamp<std::size_t>(source.columns / (32 * strip),
                                                                    1, outputs > 1000 ? 1 : 8)};
  parallel_for(runs.count(), choose_threads(threads, rows * source.columns >> 15U),
               [&](std::size_t run, std::size_t /*worker*/) {
                 visit(runs[run], source.choose(row_numbers(runs[run].size, runs[run].first), 1));
               });
}

}  // namespace detail

template <class Basis>
struct KernelMachine : FitReport {
  using Scalar = typename Basis::Scalar;
  template <class Data>
  static constexpr bool is_one = Basis::template is_one<Data>;

  [[nodiscard]] std::size_t outputs() const { return static_cast<std::size_t>(intercepts.size()); }

  template <class Data = std::initializer_list<double>>
  [[nodiscard]] Matrix<double> scores(const Data& data, const PredictOptions& options = {}) const {
    return evaluate<double>(basis.against(data, options.threads), options.threads);
  }

  template <Real Result>
  [[nodiscard]] Matrix<Result> evaluate(const detail::KernelSource<Scalar>& source,
                                        Integer threads) const {
    using namespace detail;
    require_memory("the result", static_cast<double>(source.columns * outputs()) * sizeof(Result));
    Matrix<Result> all(source.columns, outputs());
    prefer_huge_pages(all.data(), source.columns * outputs() * sizeof(Result));
    const std::vector<std::uint32_t> rows = row_numbers(basis.size());
    for_each_query_run(source, rows.size(), outputs(), threads,
                       [&](IndexRange run, const KernelColumns<Scalar>& columns) {
                         Matrix<double> sums =
                             intercepts.transpose().replicate(signed_size(run.size), 1);
                         columns.add_expansion(rows, {coefficients.data(), outputs()}, outputs(),
                                               {sums.data(), outputs()});
                         all.middleRows(signed_size(run.first), sums.rows()) = sums.cast<Result>();
                       });
    return all;
  }

  static SavedType saved_type() { return {.kind = "kernel", .scalar = Basis::saved_name}; }

  void write(ByteWriter& out) const {
    FitReport::write(out);
    basis.write(out);
    detail::write_values(out, support, intercepts, coefficients.cols());
    out.put_all(std::span(coefficients.data(), static_cast<std::size_t>(coefficients.size())));
  }

  template <class... Callable>
  static KernelMachine read(ByteReader& in, std::uint16_t /*version*/, const Callable&... kernel) {
    KernelMachine machine = read_terms(in, kernel...);
    detail::require_saved(machine.intercepts.size() == machine.coefficients.cols());
    return machine;
  }

  template <class... Callable>
  static KernelMachine read_terms(ByteReader& in, const Callable&... kernel) {
    KernelMachine machine;
    machine.read_report(in);
    machine.basis = Basis::read(in, kernel...);
    detail::read_values(in, machine.support, machine.intercepts);
    const auto columns = in.get_within<std::uint64_t>("column count", 1, detail::largest_count);
    const std::size_t rows = machine.basis.size();
    machine.coefficients = as_matrix(in.get_all<Scalar>(rows * columns).data(), rows, columns);
    detail::require_saved(machine.support.size() == rows);
    return machine;
  }

  Basis basis = {};                         ///< The kernel, and a copy of the support samples.
  std::vector<std::uint32_t> support = {};  ///< Their rows in the training data.
  Matrix<Scalar> coefficients = {};         ///< A row for each of them.
  Eigen::VectorXd intercepts = {};
};

/// `Sample` is the data's scalar type, or with a kernel of your own, the type that it takes.
template <ClassLabel Label, class Sample = double, class Kernel = StandardKernel>
using KernelClassifier = Classifier<Label, KernelMachine<KernelBasis<Sample, Kernel>>>;

template <class Sample = double, class Kernel = StandardKernel>
using KernelRegressor = Regressor<KernelMachine<KernelBasis<Sample, Kernel>>>;

namespace detail {

/// A fit in terms of all the training rows.
struct Expansion {
  FitReport report;
  Matrix<double> coefficients;
  Eigen::VectorXd intercepts;
};

/// Keeps the rows that have a coefficient, in the order given.
template <class Basis>
KernelMachine<Basis> kernel_machine(const Basis& all, const Expansion& fit, RowList order) {
  KernelMachine<Basis> machine{fit.report};
  for (const std::uint32_t row : order) {
    if (!fit.coefficients.row(row).isZero(0)) machine.support.push_back(row);
  }
  machine.basis = all.take(machine.support);
  machine.coefficients.resize(std::ssize(machine.support), fit.coefficients.cols());
  for (Eigen::Index i = 0; const std::uint32_t row : machine.support) {
    machine.coefficients.row(i++) = fit.coefficients.row(row).cast<typename Basis::Scalar>();
  }
  machine.intercepts = fit.intercepts;
  return machine;
}

template <class Basis>
KernelMachine<Basis> kernel_machine(const Basis& all, const Expansion& fit) {
  return kernel_machine(all, fit, row_numbers(all.size()));
}

}  // namespace detail
}  // namespace lode::inline LODE_ISA
