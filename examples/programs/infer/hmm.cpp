// hmm train, decode and score.
#include <lode/graphical/categorical_hmm.hpp>
#include <lode/graphical/gaussian_hmm.hpp>
#include <lode/graphical/poisson_hmm.hpp>

#include "common/output.hpp"
#include "common/text.hpp"
#include "infer/commands.hpp"
#include "infer/sequence_model.hpp"

namespace programs {
namespace {

struct ApplyCommand : SeriesOptions {
  void add_results(Command& command) {
    command.output("-o,--output", output, "Write the likeliest state of each step");
    command.flag("--probabilities", probabilities, "Add the probability of each state to that");
    command.output("--plot", plot, "Draw the states behind the data, as SVG");
  }

  bool probabilities = false;
};

struct TrainCommand : ApplyCommand {
  Emits emits = Emits::detect;
  std::int64_t states = 0;
  std::int64_t components = 1;
  lode::Covariance covariance = lode::Covariance::full;
  std::int64_t restarts = 3;
  double pseudocount = 0.01;
  std::int64_t max_iterations = lode::HmmStepOptions{}.max_iterations;
  double tolerance = lode::HmmStepOptions{}.tolerance;
  bool keep_missing = false;
  std::string save;
};

template <class Options>
Options settings_for(const Series& series, const TrainCommand& given, Options options = {}) {
  options.states = given.states != 0 ? given.states
                                     : std::max<std::int64_t>(std::ssize(series.format.states), 2);
  if (options.states < std::ssize(series.format.states)) {
    lode::detail::fail("the labels name ", series.format.states.size(),
                       " states; expected at most ", given.states);
  }
  options.restarts = given.restarts;
  options.pseudocount = given.pseudocount;
  options.labels = series.sequences_of(series.labels);
  options.max_iterations = given.max_iterations;
  options.tolerance = given.tolerance;
  options.seed = given.seed;
  options.threads = given.threads;
  options.progress = iteration_status("Baum-Welch");
  return options;
}

SequenceModel trained(const Series& series, const TrainCommand& options) {
  if (series.format.emits == Emits::gaussian) {
    const lode::GaussianHmmOptions own{.components = options.components,
                                       .covariance = options.covariance,
                                       .missing_values = options.keep_missing};
    return {lode::fit_gaussian_hmm(series.numeric_sequences(), settings_for(series, options, own)),
            series.format};
  }
  if (options.keep_missing || options.components != 1) {
    throw lode::Error("--keep-missing and --components need Gaussian emissions");
  }
  if (series.format.emits == Emits::poisson) {
    return {lode::fit_poisson_hmm(series.numeric_sequences(),
                                  settings_for<lode::PoissonHmmOptions>(series, options)),
            series.format};
  }
  return {lode::fit_categorical_hmm(series.sequences_of(series.symbols),
                                    settings_for<lode::CategoricalHmmOptions>(series, options)),
          series.format};
}

Series training_series(const TrainCommand& options, Report& report) {
  try {
    return {options, {options.emits}, report};
  } catch (const lode::Error& error) {
    if (options.emits != Emits::detect || !std::string_view(error.what()).contains("number")) {
      throw;
    }
    lode::detail::fail(error.what(), " (--emits reads symbols, letters or words)");
  }
}

void run_train(const TrainCommand& given) {
  TrainCommand options = given;
  if (options.keep_missing && options.table.missing == lode::Missing::refuse) {
    options.table.missing = lode::Missing::nan;
  }
  Report report;
  const Series series = training_series(options, report);
  const SequenceModel model =
      lode::detail::naming_source({series.source}, [&] { return trained(series, options); });
  model.describe(series, report);
  write_output(options.save, [&](std::ostream& out) { model.save(out); });
  model.decode(series, options, options.probabilities, report);
  report.print(options);
}

Series series_for(const SequenceModel& model, SeriesOptions options, Report& report) {
  const auto* const gaussian = std::get_if<lode::GaussianHmm>(&model.hmm);
  if (gaussian != nullptr && gaussian->emission().components().form().missing_values &&
      options.table.missing == lode::Missing::refuse) {
    options.table.missing = lode::Missing::nan;
  }
  if (options.inputs.size() == 1) options.inputs.emplace_back("-");
  Series series(options, model.format, report);
  if (series.format.symbols.size() > model.format.symbols.size()) {
    lode::detail::fail(series.source, ": ",
                       lode::detail::excerpt(series.format.symbols[model.format.symbols.size()]),
                       " is not among the symbols that the model was trained on");
  }
  return series;
}

void run_decode(const ApplyCommand& options) {
  Report report;
  const SequenceModel model = SequenceModel::load(options.inputs.front());
  model.decode(series_for(model, options, report), options, options.probabilities, report);
  report.print(options);
}

void run_score(const SeriesOptions& options) {
  Report report;
  const SequenceModel model = SequenceModel::load(options.inputs.front());
  const Series series = series_for(model, options, report);
  Report::Records scores{{"sequence", "steps", "log_likelihood"}};
  double total = 0;
  model.with(series, [&](const auto& hmm, const auto& all) {
    for (std::size_t s = 0; s < all.size(); ++s) {
      const double own = hmm.log_likelihood(all[s]);
      scores.rows.push_back(
          {series.names[s], std::uint64_t{lode::detail::steps_of(series.ends, s).size}, own});
      if (std::isinf(own) && !std::isinf(total)) {
        report.note(series.source, {formatted("sequence {} has probability zero from its step {}",
                                              lode::detail::excerpt(series.names[s]),
                                              hmm.first_impossible(all[s]).value_or(0) + 1)});
      }
      total += own;
    }
  });
  report.line(formatted("log-likelihood: {:.10g} ({:.6g} a step)", total,
                        total / static_cast<double>(series.ends.back())));
  report.set("log_likelihood", total);
  report.set("sequences", scores);
  write_output(options.output, [&](std::ostream& out) { write_csv(scores, out); });
  report.print(options);
}

void add_train(Command& group) {
  auto [command, options] = group.subcommand(
      "train", "Fit a hidden Markov model, and find the likeliest states",
      "lode-infer hmm train prices.csv -c return -k 3 --save model.lode --plot states.svg",
      run_train);
  command.inputs(
      "FILE", 0, 1,
      "A table, .npy file, FASTA file or text, gzipped or not (default: standard input)");
  command.optional("-k,--states", &options.states,
                   "How many hidden states (default: 2, or as many as the labels name)");
  command.choice("--emits", options.emits, {"gaussian", "poisson", "symbols", "letters", "words"},
                 "Rows of numbers, rows of counts, one column of symbols, or lines of letters or "
                 "of words (default: gaussian, or letters for FASTA)");
  command.optional("--labels", &options.labels, "A column of known states, which may have gaps");
  command.option("--components", &options.components, "Gaussians in the mixture of each state");
  command.choice("--covariance", options.covariance, {"full", "diagonal", "spherical", "tied"},
                 "Their form (default: full)");
  command.option("--restarts", &options.restarts, "Runs from different starts; the best is kept");
  command.option("--pseudocount", &options.pseudocount,
                 "Added to every count, so that new data stays possible");
  command.option("--max-iterations", &options.max_iterations, "Steps in each run");
  command.option("--tolerance", &options.tolerance,
                 "Stop when the log-likelihood gains less for each step");
  command.flag("--keep-missing", options.keep_missing, "Use the rest of a row with a missing cell");
  command.output("--save", options.save, "Save the model, for decode and score");
  options.add_results(command);
  options.add_to(command);
}

}  // namespace

void add_hmm(Command& program) {
  Command group = program.group("hmm", "Hidden Markov models: train, decode or score");
  add_train(group);
  const std::string files =
      "The model, then data like that which it was trained on (default: standard input)";
  auto [decode, decoding] =
      group.subcommand("decode", "Find the likeliest states under a saved model",
                       "lode-infer hmm decode model.lode new.csv --output states.csv", run_decode);
  decode.inputs("FILES", 1, 2, files);
  decoding.add_results(decode);
  decoding.add_to(decode);
  auto [score, scoring] = group.subcommand(
      "score", "Give the log-likelihood of sequences under a saved model",
      "lode-infer hmm score model.lode new.csv --by patient --output scores.csv", run_score);
  score.inputs("FILES", 1, 2, files);
  score.output("-o,--output", scoring.output, "Write that of each sequence");
  scoring.add_to(score);
}

}  // namespace programs
