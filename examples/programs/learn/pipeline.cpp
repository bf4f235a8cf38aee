#include "learn/pipeline.hpp"

#include <lode/io/detail/numbers.hpp>
#include <lode/learn/metrics.hpp>

#include "common/text.hpp"

#include <sstream>

namespace programs {
namespace {

void describe_classes(const lode::ConfusionMatrix<std::string>& confusion, Report& report) {
  Report::Records measures{{"precision", "recall", "f1", "rows", "class"}};
  std::vector<Report::Strings> rows{{"precision", "recall", "rows", "class"}};
  std::vector<Report::Strings> grid{{"true \\ predicted"}};
  std::vector<Report::Numbers> counts;
  for (Eigen::Index i = 0; const std::string& label : confusion.classes) {
    const auto own = confusion.counts.row(i++);
    measures.rows.push_back({confusion.precision(label), confusion.recall(label),
                             confusion.f1(label), own.sum(), label});
    rows.push_back({formatted("{:.4f}", confusion.precision(label)),
                    formatted("{:.4f}", confusion.recall(label)), std::to_string(own.sum()),
                    label});
    grid[0].push_back(shortened(label, 12));
    grid.push_back({shortened(label, 24)});
    for (const std::int64_t count : own) grid.back().push_back(std::to_string(count));
    counts.emplace_back(own.begin(), own.end());
  }
  report.set("per_class", measures);
  report.set("confusion", counts);
  report.table(rows, 3);
  if (confusion.classes.size() <= 12) report.table(grid);
}

}  // namespace

Answers Learner::answers(const lode::Matrix<double>& scores) const {
  if (classes.empty()) return {{}, {scores.data(), scores.data() + scores.size()}};
  return {lode::detail::labels_of(lode::detail::winners_of(scores), classes), {}};
}

void Preparation::write(lode::ByteWriter& out) const {
  out.put(static_cast<std::uint8_t>(layout.format));
  lode::detail::write_values(out, layout.width, layout.names);
  for (const Role role : layout.roles) out.put(static_cast<std::uint8_t>(role));
  lode::detail::write_values(out, encoder.scaling, encoder.categories, encoder.text);
}

Preparation Preparation::read(lode::ByteReader& in, std::uint16_t /*version*/) {
  Preparation saved;
  saved.layout.format = static_cast<Format>(in.get_within<std::uint8_t>("format", 0, 3));
  lode::detail::read_values(in, saved.layout.width, saved.layout.names);
  saved.layout.roles.resize(saved.layout.names.size());
  for (Role& role : saved.layout.roles) {
    role = static_cast<Role>(in.get_within<std::uint8_t>("role", 0, 4));
  }
  lode::detail::read_values(in, saved.encoder.scaling, saved.encoder.categories,
                            saved.encoder.text);
  return saved;
}

Pipeline Pipeline::load(const std::string& path) {
  return read_input(path, [](Input& input) {
    std::istringstream in(lode::detail::read_rest(input.stream()));
    Pipeline pipeline{lode::load<Preparation>(in), nullptr};
    const lode::SavedType type = lode::peek(in);
    for (const auto load_family : {load_linear, load_kernel, load_network}) {
      if (!pipeline.learner) pipeline.learner = load_family(type, in);
    }
    if (!pipeline.learner) {
      lode::detail::fail("this release has no model of the kind ",
                         lode::detail::excerpt(type.kind));
    }
    return pipeline;
  });
}

void Pipeline::save(std::ostream& out) const {
  lode::save<Preparation>(*this, out);
  learner->save(out);
}

Answers truth_of(const Dataset& data, bool regression) {
  if (!regression) return {data.labels, {}};
  Answers truth;
  for (const std::string& label : data.labels) {
    const auto value = lode::detail::parse_standard(label);
    if (!value) {
      lode::detail::fail("the label ", lode::detail::excerpt(label),
                         " is not a number, as a regression needs");
    }
    truth.values.push_back(*value);
  }
  return truth;
}

double quality_of(const Answers& truth, const Answers& predicted) {
  return truth.labels.empty() ? lode::r_squared(truth.values, predicted.values)
                              : lode::accuracy(truth.labels, predicted.labels);
}

void describe_quality(const Answers& truth, const Learner& learner,
                      const lode::Matrix<double>& scores, Report& report) {
  const Answers predicted = learner.answers(scores);
  const double quality = quality_of(truth, predicted);
  if (learner.classes.empty()) {
    const double error = std::sqrt(lode::mean_squared_error(truth.values, predicted.values));
    report.set("r_squared", quality);
    report.set("rms_error", error);
    return report.line(
        formatted("R^2 {:.4f}, with a root-mean-square error of {:.6g}", quality, error));
  }
  const auto confusion = lode::confusion_matrix(truth.labels, predicted.labels);
  report.set("accuracy", quality);
  std::string summary = formatted("Accuracy {:.2f}% ({} of {})", 100 * quality,
                                  confusion.counts.trace(), truth.labels.size());
  if (scores.cols() == 1 && confusion.classes == learner.classes &&
      confusion.counts.rowwise().sum().minCoeff() > 0) {
    const double area = lode::auc(truth.labels, scores.col(0));
    report.set("auc", area);
    summary += formatted(", and AUC {:.4f}", area);
  }
  report.line(summary);
  describe_classes(confusion, report);
}

}  // namespace programs
