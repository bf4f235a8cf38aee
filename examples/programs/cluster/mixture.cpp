// mixture, which fits Gaussians and can choose how many.
#include <lode/cluster/mixture_choice.hpp>
#include <lode/cluster/streamed_mixture.hpp>

#include "cluster/commands.hpp"
#include "cluster/points.hpp"
#include "common/matrix_input.hpp"
#include "common/output.hpp"
#include "common/status.hpp"
#include "common/text.hpp"

namespace programs {
namespace {

const std::vector<std::string> covariance_words{"full", "diagonal", "spherical", "tied", "best"};

struct MixtureCommand : PointOptions {
  std::int64_t components = 0;
  std::int64_t max_components = lode::MixtureChoiceOptions{}.max_components;
  std::size_t covariance = 0;
  lode::Criterion criterion = lode::Criterion::bic;
  std::int64_t restarts = lode::MixtureOptions{}.restarts;
  double floor = lode::MixtureOptions{}.covariance_floor;
  std::int64_t max_iterations = lode::MixtureOptions{}.max_iterations;
  double tolerance = lode::MixtureOptions{}.tolerance;
  bool keep_missing = false;
  bool stream = false;
  std::string probabilities;
  std::string save;
};

const std::string& word_for(lode::Covariance covariance) {
  return covariance_words[static_cast<std::size_t>(covariance)];
}

lode::MixtureOptions settings_of(const MixtureCommand& options) {
  return {.restarts = options.restarts,
          .covariance_floor = options.floor,
          .missing_values = options.keep_missing,
          .max_iterations = options.max_iterations,
          .tolerance = options.tolerance,
          .seed = options.seed,
          .threads = options.threads,
          .progress = iteration_status("EM")};
}

lode::MixtureChoice fit_mixture(const Points& points, const MixtureCommand& options) {
  lode::MixtureChoiceOptions settings{.max_components = options.max_components,
                                      .criterion = options.criterion,
                                      .fit = settings_of(options)};
  if (options.components != 0) {
    settings.min_components = settings.max_components =
        lode::detail::checked("components", options.components, 1, points.values.rows());
  }
  for (std::size_t kind = 0; kind < 4; ++kind) {
    if (options.covariance == kind || covariance_words[options.covariance] == "best") {
      settings.covariances.push_back(static_cast<lode::Covariance>(kind));
    }
  }
  return options.weights.empty()
             ? lode::choose_gaussian_mixture(points.values, settings)
             : lode::choose_gaussian_mixture(points.values, points.weights, settings);
}

void describe_choice(const lode::MixtureChoice& choice, Report& report) {
  const lode::GaussianMixture& model = choice.model;
  Report::Records tried{{"components", "covariance", "log_likelihood", "bic", "aic"}};
  for (const lode::MixtureCandidate& one : choice.candidates) {
    tried.rows.push_back({std::uint64_t{one.components}, word_for(one.covariance),
                          one.log_likelihood, one.bic, one.aic});
  }
  if (tried.rows.size() > 1) report.table(tried);
  report.set("candidates", tried);
  const lode::MixtureCandidate& best =
      *std::ranges::min_element(choice.candidates, {}, &lode::MixtureCandidate::score);
  report.line(
      formatted("components: {}, with {} covariances", best.components, word_for(best.covariance)));
  report.line(formatted("log-likelihood: {:.8g} (BIC {:.8g}, AIC {:.8g})", best.log_likelihood,
                        best.bic, best.aic));
  report.line("weights: " + joined(model.weights(), ", ", "{:.4g}"));
  report.set("components", std::uint64_t{best.components});
  report.set("covariance", word_for(best.covariance));
  report.set("log_likelihood", best.log_likelihood);
  report.set("bic", best.bic);
  report.set("aic", best.aic);
  report.set("weights", model.weights());
  std::vector<Report::Numbers> covariances;
  for (std::size_t c = 0; c < model.components(); ++c) {
    const lode::Matrix<double> own = lode::detail::is_diagonal(best.covariance)
                                         ? lode::Matrix<double>(model.variances(c))
                                         : model.covariance(c);
    covariances.emplace_back(own.data(), own.data() + own.size());
  }
  report.set("covariances", covariances);
  describe_convergence(model.convergence, report);
}

void show_mixture(const lode::GaussianMixture& model, const Points& points,
                  const std::vector<int>& labels, const ClusterOptions& options,
                  const std::string& probabilities, Report& report) {
  Clustering clustering(options, model.means(), points.columns);
  clustering.add(points.view(), labels);
  clustering.show_covariances([&](int component) { return model.covariance(component); });
  clustering.write(
      plot_title(points.source, formatted("mixture of {}, with {} covariances", model.components(),
                                          word_for(model.form().covariance))),
      points.dropped_rows);
  if (!probabilities.empty()) {
    points.write_rows(probabilities, model.probabilities(points.values, {options.threads}),
                      "cluster", 0);
  }
  clustering.describe(clustering.counts(), report);
}

void run_on_stream(const MixtureCommand& options) {
  if (options.components == 0 || covariance_words[options.covariance] == "best") {
    throw lode::Error("--stream needs -k and one form of covariance");
  }
  if (options.silhouette ||
      !(options.weights + options.compare + options.output + options.plot + options.probabilities)
           .empty()) {
    throw lode::Error("--stream gives only the model: use --save, then predict");
  }
  lode::MixtureOptions settings = settings_of(options);
  settings.components = options.components;
  settings.covariance = static_cast<lode::Covariance>(options.covariance);
  Report report;
  const lode::GaussianMixture model = read_input(options.inputs.front(), [&](Input& input) {
    MatrixInput rows(input, options.table);
    lode::GaussianMixture fitted = lode::fit_gaussian_mixture(rows, settings);
    report.note(input.name(), rows.notes());
    return fitted;
  });
  report.line(formatted("log-likelihood: {:.8g}", model.log_likelihoods.back()));
  report.line("weights: " + joined(model.weights(), ", ", "{:.4g}"));
  report.set("log_likelihood", model.log_likelihoods.back());
  report.set("weights", model.weights());
  describe_convergence(model.convergence, report);
  write_output(options.save, [&](std::ostream& out) { lode::save(model, out); });
  report.print(options);
}

void run_mixture(const MixtureCommand& given) {
  MixtureCommand options = given;
  if (options.keep_missing) {
    if (options.table.missing == lode::Missing::drop_row || options.silhouette) {
      throw lode::Error("--keep-missing goes with neither --drop-missing nor --silhouette");
    }
    options.table.missing = lode::Missing::nan;
  }
  if (options.stream) return run_on_stream(options);
  Report report;
  const Points points(options, report);
  lode::MixtureChoice choice = points.naming([&] { return fit_mixture(points, options); });
  lode::GaussianMixture& model = choice.model;
  const std::vector<int> labels = std::exchange(model.labels, {});
  note_few_distinct(points.source, std::ssize(model.weights()), options.components, report);
  if (!model.floored.empty()) {
    report.note(points.source,
                {formatted("the rows of these components are flat in some direction, so "
                           "their covariances are at the floor: {}",
                           joined(model.floored, ", "))});
  }
  if (options.components == 0 && std::ssize(model.weights()) == options.max_components) {
    report.note(points.source,
                {"the most components tried were best; --max-components tries more"});
  }
  describe_choice(choice, report);
  points.score(labels, report);
  show_mixture(model, points, labels, options, options.probabilities, report);
  write_output(options.save, [&](std::ostream& out) { lode::save(model, out); });
  report.print(options);
}

}  // namespace

void apply_mixture(std::istream& saved, const PredictCommand& options) {
  const auto model = lode::detail::naming_source(
      {options.inputs.front()}, [&] { return lode::load<lode::GaussianMixture>(saved); });
  PointOptions reading = options_for_new_rows(options, options.data_path());
  if (model.form().missing_values && reading.table.missing == lode::Missing::refuse) {
    reading.table.missing = lode::Missing::nan;
  }
  Report report;
  const Points points(reading, report);
  const double total =
      points.naming([&] { return model.log_likelihood(points.values, {options.threads}); });
  report.line(formatted("log-likelihood: {:.8g}", total));
  report.set("log_likelihood", total);
  show_mixture(model, points, model.predict(points.values, {options.threads}), options,
               options.probabilities, report);
  report.print(options);
}

void add_mixture(Command& program) {
  auto [command, options] = program.subcommand(
      "mixture", "Fit a mixture of Gaussians, and choose how many unless told",
      "lode-cluster mixture geyser.csv --output labels.csv --plot geyser.svg", run_mixture);
  command.inputs("FILE", 0, 1, "A table or .npy file, gzipped or not (default: standard input)");
  command.optional("-k,--components", &options.components, "How many Gaussians (default: choose)");
  command.option("--max-components", &options.max_components, "The most to try when choosing");
  command.choice("--covariance", options.covariance, covariance_words,
                 "Their form; best tries all four (default: full)");
  command.choice("--criterion", options.criterion, {"bic", "aic"},
                 "What to choose by (default: bic)");
  command.option("--restarts", &options.restarts, "Runs from different starts; the best is kept");
  command.option("--floor", &options.floor, "The least variance, over a column's squared scale");
  command.option("--max-iterations", &options.max_iterations, "Steps in each run");
  command.option("--tolerance", &options.tolerance,
                 "Stop when the mean log-likelihood gains less; 0 runs every step");
  command.flag("--keep-missing", options.keep_missing, "Use the rest of a row with a missing cell");
  command.flag("--stream", options.stream,
               "Read the file again for each step, for data larger than memory");
  options.add_weights(command);
  command.output("--probabilities", options.probabilities,
                 "Write each row's probability of each component");
  command.output("--save", options.save, "Save the model, for predict");
  options.add_scores(command);
  options.add_to(command);
}

}  // namespace programs
