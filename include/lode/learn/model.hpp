// A machine turns samples into scores. A classifier or a regressor is a machine that also predicts.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/core/save.hpp>
#include <lode/core/serial_values.hpp>
#include <lode/learn/labels.hpp>
#include <lode/linalg/matrix.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA {

/// How a fit went. For several two-class problems, these are the sums and the worst convergence.
struct FitReport {
  /// What to try if the fit did not converge, and otherwise nothing.
  [[nodiscard]] std::string_view hint() const {
    if (convergence.reason == StopReason::diverged) return "lower the learning rate";
    if (convergence.converged || convergence.reason == StopReason::cancelled) return {};
    return "scale the columns, regularise more, or allow more iterations";
  }

  void write(ByteWriter& out) const {
    detail::write_values(out, objective, duality_gap);
    convergence.write(out);
  }
  void read_report(ByteReader& in) {
    detail::read_values(in, objective, duality_gap);
    convergence = Convergence::read(in);
  }

  double objective = 0;
  double duality_gap = 0;  ///< Of an SVM: the most by which the objective can exceed its minimum.
  Convergence convergence = {};
};

template <class T>
concept Machine = std::derived_from<T, FitReport> && Savable<T> && requires(const T machine) {
  { machine.outputs() } -> std::convertible_to<std::size_t>;
};

namespace detail {

/// The number of the class that each row of scores puts first.
inline std::vector<std::uint32_t> winners_of(const Matrix<double>& scores) {
  std::vector<std::uint32_t> winners;
  winners.reserve(static_cast<std::size_t>(scores.rows()));
  for (const auto row : scores.rowwise()) {
    const double* const first = row.data();
    const std::ptrdiff_t side = *first > 0 ? 1 : 0;
    winners.push_back(static_cast<std::uint32_t>(
        row.size() == 1 ? side : std::max_element(first, first + row.size()) - first));
  }
  return winners;
}

template <ClassLabel Label>
std::vector<Label> labels_of(const std::vector<std::uint32_t>& winners,
                             const std::vector<Label>& classes) {
  std::vector<Label> labels;
  labels.reserve(winners.size());
  for (const std::uint32_t winner : winners) labels.push_back(classes[winner]);
  return labels;
}

}  // namespace detail

/// `scores` has a column for each class; or for two classes one, positive for the second.
template <ClassLabel Label, Machine Scorer>
struct Classifier : Scorer {
  /// A label for one sample, or a vector of labels for many. Ties go to the first class.
  template <class Data = std::initializer_list<double>>
  [[nodiscard]] auto predict(const Data& data, const PredictOptions& options = {}) const {
    std::vector<Label> labels;
    if constexpr (!Scorer::template is_one<Data> &&
                  requires { requires std::same_as<Scorer, typename Scorer::Screened>; }) {
      labels = detail::labels_of(this->winners(data, options), classes);
    } else {
      labels = detail::labels_of(detail::winners_of(this->scores(data, options)), classes);
    }
    if constexpr (Scorer::template is_one<Data>) {
      return Label(labels[0]);
    } else {
      return labels;
    }
  }

  static SavedType saved_type() {
    SavedType type = Scorer::saved_type();
    type.kind += "-classifier";
    type.label = detail::label_name<Label>;
    return type;
  }

  void write(ByteWriter& out) const {
    Scorer::write(out);
    detail::write_value(out, classes);
  }

  template <class... Callable>
  static Classifier read(ByteReader& in, std::uint16_t version, const Callable&... kernel) {
    Classifier model{Scorer::read(in, version, kernel...),
                     detail::read_value<std::vector<Label>>(in)};
    const std::size_t count = model.classes.size();
    detail::require_saved(count >= 2 && model.outputs() == (count == 2 ? 1 : count));
    return model;
  }

  std::vector<Label> classes = {};
};

template <Machine Scorer>
struct Regressor : Scorer {
  [[nodiscard]] bool has_probabilities() const { return false; }
  void probabilities() const = delete;

  /// A number for one sample, or an `Eigen::VectorXd` for many.
  template <class Data = std::initializer_list<double>>
  [[nodiscard]] auto predict(const Data& data, const PredictOptions& options = {}) const {
    const Matrix<double> all = this->scores(data, options);
    if constexpr (Scorer::template is_one<Data>) {
      return all(0, 0);
    } else {
      return Eigen::VectorXd(all.col(0));
    }
  }

  static SavedType saved_type() {
    SavedType type = Scorer::saved_type();
    type.kind += "-regressor";
    return type;
  }

  template <class... Callable>
  static Regressor read(ByteReader& in, std::uint16_t version, const Callable&... kernel) {
    Regressor model{Scorer::read(in, version, kernel...)};
    detail::require_saved(model.outputs() == 1);
    return model;
  }
};

namespace detail {

/// Calls `fit(targets)` for the machine.
template <LabelVector Labels, class Options, class Fit>
auto fit_classifier(const Labels& labels, std::size_t rows, const Options& options, Fit fit) {
  std::vector<LabelOf<Labels>> classes;
  auto machine = fit(class_targets(labels, rows, options, classes));
  return Classifier<LabelOf<Labels>, decltype(machine)>{std::move(machine), std::move(classes)};
}

/// Scores become a probability for each class.
inline Matrix<double> softmax(Matrix<double> scores) {
  if (scores.cols() == 1) scores = (scores * Eigen::RowVector2d(0, 1)).eval();
  scores.colwise() -= scores.rowwise().maxCoeff().eval();
  scores = scores.array().exp();
  scores.array().colwise() /= scores.rowwise().sum().eval().array();
  return scores;
}

}  // namespace detail
}  // namespace lode::inline LODE_ISA
