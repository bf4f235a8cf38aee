// What every linear fit returns: scores are weights . x + intercept.
#pragma once

#include <lode/core/config.hpp>
#include <lode/learn/detail/row_products.hpp>
#include <lode/learn/model.hpp>
#include <lode/linalg/samples.hpp>

#include <cstddef>
#include <cstdint>

namespace lode::inline LODE_ISA {

struct LinearMachine : FitReport {
  template <class Data>
  static constexpr bool is_one = SampleVector<Data>;

  [[nodiscard]] std::size_t outputs() const { return static_cast<std::size_t>(weights.rows()); }

  [[nodiscard]] bool has_probabilities() const { return logistic; }

  template <VectorData Data = std::initializer_list<double>>
  [[nodiscard]] Matrix<double> scores(const Data& data, const PredictOptions& options = {}) const {
    using namespace detail;
    const auto columns = static_cast<std::size_t>(weights.cols());
    const auto samples = query_samples<ScalarOf<Data>>(data, columns, options.threads);
    Matrix<double> all(samples.count, outputs());
    linear_scores(samples, {weights.data(), columns}, {intercepts.data(), 1}, outputs(),
                  options.threads, all.data());
    if (!is_usable(largest_magnitude<double>({all.data(), samples.count * outputs()}))) {
      samples.check("data", 1);
    }
    return all;
  }

  /// A column for each class.
  template <VectorData Data = std::initializer_list<double>>
  [[nodiscard]] Matrix<double> probabilities(const Data& data,
                                             const PredictOptions& options = {}) const {
    if (!logistic) {
      detail::fail("this model gives no probabilities; logistic regression does");
    }
    return detail::softmax(scores(data, options));
  }

  static SavedType saved_type() { return {.kind = "linear"}; }

  void write(ByteWriter& out) const {
    FitReport::write(out);
    detail::write_matrix(out, weights);
    detail::write_values(out, intercepts, logistic);
  }

  static LinearMachine read(ByteReader& in, std::uint16_t /*version*/) {
    LinearMachine machine;
    machine.read_report(in);
    machine.weights = detail::read_matrix<double>(in);
    detail::read_values(in, machine.intercepts, machine.logistic);
    detail::require_saved(machine.intercepts.size() == machine.weights.rows());
    return machine;
  }

  Matrix<double> weights = {};  ///< A row for each score.
  Eigen::VectorXd intercepts = {};
  bool logistic = false;  ///< Whether the scores are logarithms of odds.
};

template <ClassLabel Label>
using LinearClassifier = Classifier<Label, LinearMachine>;
using LinearRegressor = Regressor<LinearMachine>;

namespace detail {

/// From rows of weights that each end in an intercept.
inline LinearMachine linear_machine(const FitReport& report, const Matrix<double>& rows) {
  return {report, rows.leftCols(rows.cols() - 1), rows.col(rows.cols() - 1)};
}

}  // namespace detail
}  // namespace lode::inline LODE_ISA
