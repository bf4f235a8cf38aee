// The weights of classes, and the numbered form in which the solvers take their targets.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/linalg/detail/rows.hpp>
#include <lode/linalg/label_vector.hpp>
#include <lode/linalg/vector.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

/// A factor for each class, in ascending order of the labels. Empty: all 1.
struct ClassWeights : Numbers {
  using Numbers::Numbers;

  /// Gives every class the same total weight.
  static ClassWeights balanced() {
    ClassWeights weights;
    weights.balance = true;
    return weights;
  }

  bool balance = false;
};

namespace detail {

template <ClassLabel Label>
std::string label_text(const Label& label) {
  if constexpr (std::same_as<Label, std::string>) {
    return excerpt(label);
  } else {
    return concat(+label);
  }
}

template <ClassLabel Label>
inline constexpr const char* label_name = std::integral<Label> ? "integer" : "float64";

template <>
inline constexpr const char* label_name<std::string> = "string";

/// What a model is fitted to: a class or a value for each row.
struct Targets {
  /// Two classes share one score, which is positive for the second.
  [[nodiscard]] std::size_t outputs() const { return classes > 2 ? classes : 1; }
  [[nodiscard]] double sign(std::size_t row, std::size_t output) const {
    return codes[row] == (classes > 2 ? output : 1) ? 1 : -1;
  }
  [[nodiscard]] double total_weight() const {
    return std::accumulate(weights.begin(), weights.end(), 0.0);
  }
  [[nodiscard]] std::vector<std::uint32_t> rows_with_weight() const {
    std::vector<std::uint32_t> rows;
    for (std::uint32_t row = 0; row < weights.size(); ++row) {
      if (weights[row] > 0) rows.push_back(row);
    }
    return rows;
  }

  std::size_t classes = 0;  ///< 0 for regression.
  std::vector<std::uint32_t> codes = {};
  std::vector<double> values = {};
  std::vector<double> weights = {};
};

inline std::vector<double> row_weights(std::size_t targets, std::size_t rows,
                                       const Numbers& given) {
  if (targets != rows) {
    fail("there are ", rows, " rows and ", targets, " targets; expected one target for each row");
  }
  if (rows == 0) fail("there are no rows; expected at least one");
  if (given.empty()) return std::vector<double>(rows, 1);
  std::vector<double> weights = checked_weights(given, rows);
  if (std::ranges::max(weights) == 0) fail("all weights are 0; expected a positive one");
  return weights;
}

inline Targets value_targets(const Numbers& values, std::size_t rows, const Numbers& weights) {
  Targets targets{.values = values, .weights = row_weights(values.size(), rows, weights)};
  require_values("targets", values, rows);
  require_sizable("targets", largest_magnitude<double>(values));
  return targets;
}

/// Returns each class's total weight.
inline std::vector<double> weigh_classes(Targets& targets, const ClassWeights& given) {
  std::vector<double> totals(targets.classes);
  for (std::size_t row = 0; row < targets.codes.size(); ++row) {
    totals[targets.codes[row]] += targets.weights[row];
  }
  if (given.empty() && !given.balance) return totals;
  std::vector<double> factors = given;
  if (given.balance) {
    const double share = targets.total_weight() /
                         static_cast<double>(std::ssize(totals) - std::ranges::count(totals, 0));
    for (const double total : totals) factors.push_back(total > 0 ? share / total : 0);
  }
  require_values("class_weights", factors, targets.classes, 0);
  for (std::size_t row = 0; row < targets.codes.size(); ++row) {
    targets.weights[row] *= factors[targets.codes[row]];
  }
  std::ranges::transform(totals, factors, totals.begin(), std::multiplies{});
  return totals;
}

/// If `classes` is empty, it becomes those that have any weight. Otherwise it holds every label.
template <ClassLabel Label, LabelVector Labels, class Options>
Targets class_targets(const Labels& labels, std::size_t rows, const Options& options,
                      std::vector<Label>& classes) {
  auto [found, codes] = number_labels(label_list(labels));
  if (classes.empty() && found.size() > 100 && 2 * found.size() > rows) {
    fail("there are ", found.size(), " classes among ", rows,
         " rows; expected fewer, or else a regression");
  }
  Targets targets{.classes = classes.empty() ? found.size() : classes.size(),
                  .weights = row_weights(codes.size(), rows, options.weights)};
  targets.codes = std::move(codes);
  std::vector<std::uint32_t> numbers(found.size());
  const auto label = [&](std::size_t i) {
    return exactly<Label>("a label", std::as_const(found)[i]);
  };
  const auto renumber = [&] {
    for (std::uint32_t& code : targets.codes) code = numbers[code];
  };
  if (classes.empty()) {
    const std::vector<double> totals = weigh_classes(targets, options.class_weights);
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (totals[i] == 0) continue;
      numbers[i] = static_cast<std::uint32_t>(classes.size());
      classes.push_back(label(i));
    }
    renumber();
  } else {
    for (std::size_t i = 0; i < found.size(); ++i) {
      numbers[i] =
          static_cast<std::uint32_t>(std::ranges::find(classes, label(i)) - classes.begin());
      if (numbers[i] == classes.size()) {
        fail("the label ", label_text(label(i)), " is not one of the model's classes");
      }
    }
    renumber();
    if (std::ranges::max(weigh_classes(targets, options.class_weights)) == 0) {
      fail("all weights are 0; expected a positive one");
    }
  }
  targets.classes = classes.size();
  if (classes.size() < 2) {
    fail("the number of classes with any weight is ", classes.size(), "; expected two or more");
  }
  return targets;
}

}  // namespace detail

/// The type in which a model fitted to these labels answers.
template <LabelVector Labels>
using LabelOf = typename decltype(detail::label_list(std::declval<Labels>()))::value_type;

}  // namespace lode::inline LODE_ISA
