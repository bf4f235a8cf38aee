#include <lode/learn/splits.hpp>

#include "common/output.hpp"
#include "common/plot.hpp"
#include "common/text.hpp"
#include "learn/commands.hpp"
#include "learn/pipeline.hpp"
#include "learn/train_options.hpp"

namespace programs {
namespace {

/// Scaling and vocabulary come from the training rows alone.
struct Trial {
  Trial(const Dataset& data, const TrainOptions& options, const Recipe& recipe)
      : threads(options.threads), truth(truth_of(data, recipe.regression)) {
    if (!truth.labels.empty() &&
        std::ranges::adjacent_find(truth.labels, std::not_equal_to{}) == truth.labels.end()) {
      lode::detail::fail("every training row has the label ",
                         lode::detail::excerpt(truth.labels[0]), "; expected two classes",
                         options.folds != 0 || options.holdout != 0
                             ? ", each with enough rows to hold some out"
                             : "");
    }
    pipeline.encoder =
        Encoder::fit(data, !options.unscaled,
                     {.ngrams = options.ngrams, .hashing_bits = options.hashing_bits}, threads);
    features = encode(data);
    auto* fit = recipe.method <= Method::ridge ? fit_linear : fit_kernel;
    if (recipe.method == Method::mlp) fit = fit_network;
    pipeline.learner = fit(features, truth, recipe);
  }

  [[nodiscard]] Features encode(const Dataset& data) const {
    std::vector<std::string> notes;
    return pipeline.encoder.encode(data, threads, notes);
  }

  [[nodiscard]] double quality_on(const Dataset& data) const {
    const Learner& learner = *pipeline.learner;
    return quality_of(truth_of(data, pipeline.is_regression()),
                      learner.answers(learner.scores(encode(data), threads)));
  }

  lode::Integer threads;
  Answers truth;
  Features features;
  Pipeline pipeline;
};

lode::Split split_rows(const Dataset& data, const Recipe& recipe, double test_share) {
  const lode::SplitOptions options{test_share, recipe.seed};
  return recipe.regression ? lode::random_split(data.rows, options)
                           : lode::stratified_split(data.labels, options);
}

const char* measure_name(const Recipe& recipe) { return recipe.regression ? "R^2" : "accuracy"; }

void cross_validate(const Dataset& data, const TrainOptions& options, const Recipe& recipe,
                    Report& report) {
  const lode::FoldOptions folding{options.folds, options.seed};
  std::vector<double> scores;
  for (const auto& [train, test] : recipe.regression
                                       ? lode::random_folds(data.rows, folding)
                                       : lode::stratified_folds(data.labels, folding)) {
    scores.push_back(Trial(data.take(train), options, recipe).quality_on(data.take(test)));
  }
  const double mean =
      std::accumulate(scores.begin(), scores.end(), 0.0) / static_cast<double>(scores.size());
  report.set("fold_scores", scores);
  report.set("cross_validation", mean);
  report.line(formatted("Over {} folds, the mean {} is {:.4f}, from {:.4f} to {:.4f}",
                        scores.size(), measure_name(recipe), mean, std::ranges::min(scores),
                        std::ranges::max(scores)));
}

LinePlot curve_by_epoch(const Learner& learner) {
  LinePlot plot{"Learning curve", "epoch", "loss"};
  for (const auto& [name, losses] :
       {std::pair("training", &learner.losses), {"validation", &learner.validation_losses}}) {
    if (losses->empty()) continue;
    PlotSeries& series = plot.series.emplace_back(PlotSeries{name, losses->size() == 1});
    for (const double loss : *losses) {
      series.points.push_back({static_cast<double>(series.points.size() + 1), loss});
    }
  }
  return plot;
}

LinePlot curve_by_rows(const Dataset& data, const TrainOptions& options, const Recipe& recipe) {
  LinePlot plot{
      "Learning curve", "training rows", measure_name(recipe), false, {{"training"}, {"held out"}}};
  const lode::Split split = split_rows(data, recipe, options.holdout > 0 ? options.holdout : 0.2);
  const Dataset train = data.take(split.train);
  const Dataset test = data.take(split.test);
  for (const double share : {0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0}) {
    const Dataset part = share < 1 ? train.take(split_rows(train, recipe, share).test) : train;
    if (std::ranges::adjacent_find(part.labels, std::not_equal_to{}) == part.labels.end()) continue;
    const Trial trial(part, options, recipe);
    plot.series[0].points.push_back({static_cast<double>(part.rows), trial.quality_on(part)});
    plot.series[1].points.push_back({static_cast<double>(part.rows), trial.quality_on(test)});
  }
  return plot;
}

void describe_fit(const Trial& trial, const Recipe& recipe, std::size_t rows, Report& report) {
  const Learner& learner = *trial.pipeline.learner;
  const lode::FitReport& fit = learner.report;
  if (fit.convergence.reason == lode::StopReason::diverged) {
    lode::detail::fail("training diverged in epoch ", fit.convergence.iterations, "; ", fit.hint());
  }
  const auto columns = std::visit(
      [](const auto& all) { return static_cast<std::uint64_t>(all.cols()); }, trial.features);
  const std::string method = method_names.at(static_cast<std::size_t>(recipe.method));
  const std::vector<std::string> label = trial.pipeline.layout.names_with(Role::label);
  report.set("model", method);
  report.set("rows", std::uint64_t{rows});
  report.set("features", columns);
  if (!label.empty()) report.set("label", label[0]);
  report.set("classes", learner.classes);
  report.set("objective", fit.objective);
  report.set("iterations", static_cast<std::uint64_t>(fit.convergence.iterations));
  report.set("converged", fit.convergence.converged);
  std::string summary = formatted(
      "Fitted {} to {} rows of {} features, to predict {}{}", method,
      with_commas(static_cast<double>(rows)), with_commas(static_cast<double>(columns)),
      recipe.regression ? "the value" : formatted("the {} classes", learner.classes.size()),
      label.empty() ? "" : formatted(" of {}", label[0]));
  report.line(summary);
  const bool is_svm = recipe.method == Method::svm || recipe.method == Method::linear_svm;
  if (learner.support > 0) report.set("support_vectors", std::uint64_t{learner.support});
  if (is_svm) {
    report.set("duality_gap", fit.duality_gap);
    report.line(formatted(
        "Objective {:.7g}, within {:.2g} of the least{}", fit.objective, fit.duality_gap,
        learner.support > 0 ? formatted(", with {} support vectors", learner.support) : ""));
  }
  if (!fit.convergence.converged &&
      (is_svm || recipe.method == Method::logistic || recipe.method == Method::ridge)) {
    report.line(formatted("Not converged; {}", fit.hint()));
  }
}

void run(const TrainOptions& options) {
  Report report;
  Layout layout;
  Dataset data = options.read(options.inputs[0], Purpose::train, layout, report);
  if (const std::size_t changed = unify_spellings(data.labels); changed > 0) {
    report.note("labels", {formatted("cells joined to a class that differs only in letter case: {}",
                                     changed)});
  }
  const Recipe recipe = options.recipe_for(data);
  const bool holds_out = options.holdout != 0;
  const lode::Split split =
      holds_out
          ? split_rows(data, recipe, lode::detail::checked_fraction("--holdout", options.holdout))
          : lode::Split();
  Trial trial =
      holds_out ? Trial(data.take(split.train), options, recipe) : Trial(data, options, recipe);
  trial.pipeline.layout = layout;
  describe_fit(trial, recipe, data.rows - split.test.size(), report);
  if (holds_out) {
    const Dataset test = data.take(split.test);
    trial.features = trial.encode(test);
    trial.truth = truth_of(test, recipe.regression);
  }
  report.set("held_out_rows", std::uint64_t{split.test.size()});
  report.line(holds_out ? formatted("On the {} rows held out:", split.test.size())
                        : "On the training rows, which flatters it (see --holdout):");
  const Learner& learner = *trial.pipeline.learner;
  describe_quality(trial.truth, learner, learner.scores(trial.features, options.threads), report);
  write_output(options.save, [&](std::ostream& out) { trial.pipeline.save(out); });

  if (options.folds != 0) cross_validate(data, options, recipe, report);
  write_plot(options.plot, trial.pipeline, trial.features, trial.truth, options.threads);
  if (!options.curve.empty()) {
    const std::vector plots{recipe.method == Method::mlp ? curve_by_epoch(learner)
                                                         : curve_by_rows(data, options, recipe)};
    write_output(options.curve, [&](std::ostream& out) { write_svg(plots, out); });
  }
  report.print(options);
}

}  // namespace

void add_train(Command& program) {
  auto [command, options] = program.subcommand(
      "train", "Fit a model to labelled rows",
      "lode-learn train iris.csv --holdout 0.2 --save model.lode --plot boundary.svg", run);
  options.add_to(command);
}

}  // namespace programs
