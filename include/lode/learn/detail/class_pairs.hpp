// The scores of a machine for each pair of classes, where all share their support samples.
#pragma once

#include <lode/core/config.hpp>
#include <lode/learn/kernel_model.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// Calls `visit(pair, a, b)` for the classes a < b, in order.
template <class Visit>
void for_each_class_pair(std::size_t classes, Visit visit) {
  for (std::size_t a = 0, pair = 0; a < classes; ++a) {
    for (std::size_t b = a + 1; b < classes; ++b) visit(pair++, a, b);
  }
}

/// Support samples are grouped by class. Each has a coefficient against every other class, and each
/// pair has an intercept. One more coefficient gives each class a sum of its own, after the scores
/// of the pairs, and then needs an intercept for each.
template <Real Scalar>
struct PairTerms {
  using Summary = std::function<Matrix<double>(Matrix<double>& pair_scores)>;

  /// Joins the summaries, each `width` wide, of the scores of runs of the source's columns.
  [[nodiscard]] Matrix<double> summarise(const KernelSource<Scalar>& source, std::size_t width,
                                         Integer threads, const Summary& summary) const {
    const std::vector<std::uint32_t> rows =
        row_numbers(static_cast<std::size_t>(coefficients->rows()));
    Matrix<double> all(source.columns, width);
    for_each_query_run(source, rows.size(), static_cast<std::size_t>(intercepts->size()), threads,
                       [&](IndexRange run, const KernelColumns<Scalar>& columns) {
                         Matrix<double> pairs = scores(rows, columns);
                         all.middleRows(signed_size(run.first), pairs.rows()) = summary(pairs);
                       });
    return all;
  }

  std::span<const std::uint32_t> counts;  ///< For each class.
  const Matrix<Scalar>* coefficients;
  const Eigen::VectorXd* intercepts;

  [[nodiscard]] Matrix<double> scores(RowList rows, const KernelColumns<Scalar>& columns) const {
    const std::size_t rivals = counts.size() - 1;
    const auto terms = static_cast<std::size_t>(coefficients->cols());
    Matrix<double> pairs = intercepts->transpose().replicate(signed_size(columns.count), 1);
    Matrix<double> sums(columns.count, terms);
    for (std::size_t k = 0, first = 0; k <= rivals; first += counts[k++]) {
      columns.add_expansion(rows.subspan(first, counts[k]),
                            {coefficients->data() + first * terms, terms}, terms,
                            {sums.setZero().data(), terms});
      for (std::size_t j = 0; j < terms; ++j) {
        const std::size_t a = std::min(j, k);
        const std::size_t b = j < k ? k : j + 1;
        const std::size_t pair = a * (2 * rivals - a - 1) / 2 + b - 1;
        pairs.col(signed_size(j < rivals ? pair : counts.size() * rivals / 2 + k)) +=
            sums.col(signed_size(j));
      }
    }
    return pairs;
  }
};

}  // namespace lode::inline LODE_ISA::detail
