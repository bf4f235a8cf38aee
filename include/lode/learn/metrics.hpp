// How well predictions match the truth, which is always the first argument.
#pragma once

#include <lode/core/config.hpp>
#include <lode/learn/labels.hpp>
#include <lode/linalg/linear_operator.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA {

namespace detail {

inline void require_paired(std::size_t truths, std::size_t predictions) {
  if (truths != predictions || truths == 0) {
    fail("there are ", truths, " true values and ", predictions,
         " predictions; expected as many, and at least one");
  }
}

}  // namespace detail

/// Classes are those of either list, ascending. A ratio with nothing to count is 0.
template <ClassLabel Label>
struct ConfusionMatrix {
  [[nodiscard]] double accuracy() const { return ratio(counts.trace(), counts.sum()); }
  /// The share of the rows predicted to be of this class that are.
  [[nodiscard]] double precision(const Label& label) const {
    return ratio(hits(label), counts.col(place(label)).sum());
  }
  /// The share of the rows of this class that are predicted to be.
  [[nodiscard]] double recall(const Label& label) const {
    return ratio(hits(label), counts.row(place(label)).sum());
  }
  [[nodiscard]] double f1(const Label& label) const {
    return ratio(2 * hits(label), counts.row(place(label)).sum() + counts.col(place(label)).sum());
  }

  std::vector<Label> classes = {};
  /// A row for each true class, and a column for each predicted.
  Matrix<std::int64_t> counts = {};

 private:
  static double ratio(std::int64_t part, std::int64_t whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
  }
  [[nodiscard]] Eigen::Index place(const Label& label) const {
    const auto found = std::ranges::find(classes, label);
    if (found == classes.end()) {
      detail::fail("the label ", detail::label_text(label), " is in neither list");
    }
    return found - classes.begin();
  }
  [[nodiscard]] std::int64_t hits(const Label& label) const {
    return counts(place(label), place(label));
  }
};

template <LabelVector Truth, LabelVector Predicted>
ConfusionMatrix<LabelOf<Truth>> confusion_matrix(const Truth& truth, const Predicted& predicted) {
  using namespace detail;
  auto both = label_list(truth);
  const std::size_t rows = both.size();
  for (const auto& label : label_list(predicted)) {
    both.push_back(exactly<LabelOf<Truth>, LabelOf<Predicted>>("a predicted label", label));
  }
  require_paired(rows, both.size() - rows);
  const auto [classes, codes] = number_labels(both);
  const Eigen::Index count =
      signed_size(checked("the number of classes", std::ssize(classes), 1, 20'000));
  ConfusionMatrix<LabelOf<Truth>> matrix{classes, Matrix<std::int64_t>::Zero(count, count)};
  for (std::size_t i = 0; i < rows; ++i) ++matrix.counts(codes[i], codes[rows + i]);
  return matrix;
}

template <LabelVector Truth, LabelVector Predicted>
double accuracy(const Truth& truth, const Predicted& predicted) {
  const auto wanted = detail::label_list(truth);
  const auto given = detail::label_list(predicted);
  detail::require_paired(wanted.size(), given.size());
  double right = 0;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    right += wanted[i] == detail::exactly<LabelOf<Truth>, LabelOf<Predicted>>("a predicted label",
                                                                              given[i])
                 ? 1
                 : 0;
  }
  return right / static_cast<double>(wanted.size());
}

/// The area under the ROC curve: the chance that a row of the greater of two classes outscores one
/// of the lesser, with ties counting half.
template <LabelVector Truth>
double auc(const Truth& truth, const Numbers& scores) {
  using namespace detail;
  const auto [classes, codes] = number_labels(label_list(truth));
  require_paired(codes.size(), scores.size());
  require_values("scores", scores, codes.size());
  if (classes.size() != 2) fail("the number of classes is ", classes.size(), "; expected two");
  std::array<std::vector<double>, 2> sides;
  for (std::size_t i = 0; i < codes.size(); ++i) sides[codes[i]].push_back(scores[i]);
  for (std::vector<double>& side : sides) std::ranges::sort(side);
  double halves = 0;
  std::size_t below = 0;
  std::size_t not_above = 0;
  for (const double score : sides[1]) {
    while (below < sides[0].size() && sides[0][below] < score) ++below;
    while (not_above < sides[0].size() && sides[0][not_above] <= score) ++not_above;
    halves += static_cast<double>(below + not_above);
  }
  return halves / static_cast<double>(2 * sides[0].size() * sides[1].size());
}

inline double mean_squared_error(const Numbers& truth, const Numbers& predicted) {
  using namespace detail;
  require_paired(truth.size(), predicted.size());
  require_values("truth", truth, truth.size());
  require_values("predicted", predicted, truth.size());
  return (as_vector(truth) - as_vector(predicted)).squaredNorm() /
         static_cast<double>(truth.size());
}

/// The share of the variance that is explained. For a constant truth it is 1 if exact, and else 0.
inline double r_squared(const Numbers& truth, const Numbers& predicted) {
  const double error = mean_squared_error(truth, predicted);
  detail::require_sizable("truth", detail::largest_magnitude<double>(truth));
  const Eigen::ArrayXd gaps = detail::as_vector(truth).array() - truth[0];
  const double variance = (gaps - gaps.mean()).square().mean();
  if (variance == 0) return error == 0 ? 1 : 0;
  return 1 - error / variance;
}

}  // namespace lode::inline LODE_ISA
