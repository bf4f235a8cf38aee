// The subcommands that apply a saved model to a file.
#include <lode/io/detail/text_writer.hpp>

#include "common/output.hpp"
#include "common/text.hpp"
#include "learn/commands.hpp"
#include "learn/pipeline.hpp"

namespace programs {
namespace {

struct ApplyCommand : DataOptions {
  bool probabilities = false;
  std::string output;
  std::string plot;
};

struct Applied {
  Applied(const ApplyCommand& options, Purpose purpose)
      : pipeline(Pipeline::load(options.inputs[0])) {
    const std::string path = options.inputs.size() > 1 ? options.inputs[1] : "-";
    data = options.read(path, purpose, pipeline.layout, report);
    std::vector<std::string> notes;
    features = pipeline.encoder.encode(data, options.threads, notes);
    report.note(path, notes);
    report.set("rows", std::uint64_t{data.rows});
    scores = pipeline.learner->scores(features, options.threads);
  }

  Pipeline pipeline;
  Report report;
  Dataset data;
  Features features;
  lode::Matrix<double> scores;
};

/// A dropped row keeps its number, and has empty cells.
void write_predictions(const Applied& applied, const lode::Matrix<double>& chances,
                       std::ostream& out) {
  const Learner& learner = *applied.pipeline.learner;
  const Answers answers = learner.answers(applied.scores);
  lode::detail::TextWriter text(out);
  text.put("row,prediction");
  for (Eigen::Index k = 0; k < chances.cols(); ++k) {
    text.put(',', csv_cell(formatted("p({})", learner.classes.begin()[k])));
  }
  const std::vector<std::size_t>& dropped = applied.data.dropped_rows;
  for (std::size_t row = 0, i = 0; row < applied.data.rows + dropped.size(); ++row) {
    text.put('\n', row + 1, ',');
    if (row - i < dropped.size() && dropped[row - i] == row) {
      text.put(std::string(static_cast<std::size_t>(chances.cols()), ','));
      continue;
    }
    learner.classes.empty() ? text.put(answers.values[i]) : text.put(csv_cell(answers.labels[i]));
    for (Eigen::Index k = 0; k < chances.cols(); ++k) {
      text.put(',', static_cast<float>(chances(lode::detail::signed_size(i), k)));
    }
    ++i;
  }
  text.put('\n');
  text.flush();
}

void run_predict(const ApplyCommand& asked) {
  ApplyCommand options = asked;
  if (options.output.empty() && !options.json) options.output.push_back('-');
  options.result_on_standard_output = options.output == "-";
  Applied applied(options, Purpose::predict);
  const Learner& learner = *applied.pipeline.learner;
  lode::Matrix<double> chances;
  if (options.probabilities) {
    chances = learner.probabilities(applied.features, options.threads);
    if (chances.size() == 0) {
      throw lode::Error("this model gives no probabilities; train it with --probabilities");
    }
  }
  write_output(options.output,
               [&](std::ostream& out) { write_predictions(applied, chances, out); });
  if (options.output.empty()) {
    Answers answers = learner.answers(applied.scores);
    applied.report.set("predictions", learner.classes.empty()
                                          ? Report::Value(std::move(answers.values))
                                          : Report::Value(std::move(answers.labels)));
    applied.report.set("dropped_rows", Report::Numbers(applied.data.dropped_rows.begin(),
                                                       applied.data.dropped_rows.end()));
    std::vector<Report::Numbers> rows;
    for (const auto row : chances.rowwise()) rows.emplace_back(row.begin(), row.end());
    if (options.probabilities) applied.report.set("classes", learner.classes);
    if (options.probabilities) applied.report.set("probabilities", std::move(rows));
  }
  if (options.output != "-") {
    applied.report.line(formatted("Predicted {} rows", applied.data.rows));
  }
  applied.report.print(options);
}

void run_evaluate(const ApplyCommand& options) {
  Applied applied(options, Purpose::evaluate);
  const Learner& learner = *applied.pipeline.learner;
  unify_spellings(applied.data.labels, learner.classes);
  const Answers truth = truth_of(applied.data, learner.classes.empty());
  if (!learner.classes.empty() &&
      std::ranges::find_first_of(truth.labels, learner.classes) == truth.labels.end()) {
    lode::detail::fail("no label is one of the model's: the file has ",
                       lode::detail::excerpt(truth.labels[0]), " and the model ",
                       lode::detail::excerpt(learner.classes[0]));
  }
  describe_quality(truth, learner, applied.scores, applied.report);
  write_plot(options.plot, applied.pipeline, applied.features, truth, options.threads);
  applied.report.print(options);
}

}  // namespace

void add_predict(Command& program) {
  auto [command, options] = program.subcommand(
      "predict", "Apply a saved model to new rows",
      "lode-learn predict model.lode new.csv --output predictions.csv", run_predict);
  command.inputs("files", 1, 2, "The model, then the data");
  command.flag("--probabilities", options.probabilities, "Add the probability of each class");
  command.output("-o,--output", options.output,
                 "Write the predictions as CSV (default: standard output)");
  options.add_to(command, Purpose::predict);
}

void add_evaluate(Command& program) {
  auto [command, options] =
      program.subcommand("evaluate", "Measure a saved model on labelled rows",
                         "lode-learn evaluate model.lode test.csv", run_evaluate);
  command.inputs("files", 1, 2, "The model, then the data");
  command.output("--plot", options.plot,
                 "Draw the decision boundary, or a regression's predictions, as SVG");
  options.add_to(command, Purpose::evaluate);
}

}  // namespace programs
