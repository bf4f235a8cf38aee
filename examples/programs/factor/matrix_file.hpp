// A matrix to factorise, dense or sparse, and how nmf and svd show its components.
#pragma once

#include <lode/linalg/samples.hpp>

#include "common/input.hpp"
#include "common/plot.hpp"
#include "common/report.hpp"
#include "factor/commands.hpp"

#include <string>
#include <variant>
#include <vector>

namespace programs {

bool is_matrix_market(Input& input);

struct MatrixOptions : FactorOptions {
  void add_to(Command& command, const std::string& row_results);

  std::string names;
  std::string components;
};

class MatrixFile {
 public:
  MatrixFile(const MatrixOptions& options, lode::Missing missing, Report& report);

  /// Calls `work(matrix)`, and names the file in any error.
  template <class Work>
  [[nodiscard]] auto with_values(const Work& work) const {
    return lode::detail::naming_source({source}, [&] { return std::visit(work, values_); });
  }

  /// Puts the columns in a saved model's order.
  void match(const std::vector<std::string>& wanted);
  void refuse_negative() const;

  /// The columns that weigh most in each component, with their loadings.
  [[nodiscard]] std::vector<std::string> summaries(const lode::Matrix<double>& components) const;
  /// Writes the rows' results and the components, where the options ask.
  void write(const lode::Matrix<double>& by_row, const lode::Matrix<double>& components) const;
  void plot_loadings(const lode::Matrix<double>& components, const std::string& what,
                     std::ostream& out) const;

  std::string source;
  std::vector<std::string> columns;
  Eigen::Index rows = 0;

 private:
  const MatrixOptions* options_;
  std::variant<lode::Matrix<double>, lode::SparseRows<double>> values_;
  std::vector<std::string> row_names_;
  std::vector<std::size_t> dropped_rows_;
};

/// A line for each row of `loadings`, against the column's number from 1.
LinePlot loading_lines(const lode::Matrix<double>& loadings, const std::string& title,
                       const std::string& x_label);

}  // namespace programs
