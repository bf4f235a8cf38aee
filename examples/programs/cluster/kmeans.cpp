// kmeans, in memory or over a stream.
#include <lode/cluster/kmeans.hpp>
#include <lode/cluster/minibatch_kmeans.hpp>
#include <lode/cluster/streamed_kmeans.hpp>

#include "cluster/clustering.hpp"
#include "cluster/commands.hpp"
#include "cluster/points.hpp"
#include "common/matrix_input.hpp"
#include "common/output.hpp"
#include "common/status.hpp"
#include "common/text.hpp"

#include <numeric>

namespace programs {
namespace {

using Model = lode::KMeans<double>;

struct KMeansCommand : PointOptions {
  std::int64_t clusters = 0;
  std::int64_t restarts = lode::KMeansOptions{}.restarts;
  std::int64_t max_iterations = lode::KMeansOptions{}.max_iterations;
  double tolerance = lode::KMeansOptions{}.tolerance;

  bool stream = false;
  bool exact = false;
  std::int64_t passes = lode::MiniBatchOptions{}.max_iterations;
  std::string save;
};

struct Fit {
  Model model;
  Clustering clustering;
  double rows;
};

Clustering label_stream(const Model& model, MatrixInput& rows, const ClusterOptions& options) {
  Clustering clustering(options, model.centers, rows.names());
  const std::size_t block_rows = 16 + (std::size_t{1} << 20U) / rows.names().size();
  while (true) {
    const lode::MatrixView<double> block = rows.next(block_rows);
    clustering.add(block, model.predict(block, {.threads = options.threads}));
    if (block.rows() == 0) return clustering;
  }
}

std::string title(const std::string& source, const Model& model) {
  return plot_title(source, formatted("k-means, k = {}", model.centers.rows()));
}

void finish(const Fit& fit, const std::string& source, const std::vector<std::size_t>& dropped_rows,
            const KMeansCommand& options, Report& report) {
  const Model& model = fit.model;
  fit.clustering.write(title(source, model), dropped_rows);
  write_output(options.save, [&](std::ostream& out) { lode::save(model, out); });
  note_few_distinct(source, model.centers.rows(), options.clusters, report);
  if (options.stream) describe_shape(fit.rows, model.centers.cols(), report);
  report.line(formatted("inertia: {:.8g}", model.inertia));
  report.set("clusters", static_cast<std::uint64_t>(model.centers.rows()));
  report.set("inertia", model.inertia);
  describe_convergence(model.convergence, report);
  fit.clustering.describe(model.sizes, report);
}

lode::KMeansOptions settings_of(const KMeansCommand& options) {
  return {.clusters = options.clusters,
          .restarts = options.restarts,
          .max_iterations = options.max_iterations,
          .tolerance = options.tolerance,
          .seed = options.seed,
          .threads = options.threads,
          .progress = iteration_status("k-means")};
}

void fit_in_memory(const KMeansCommand& options, Report& report) {
  const Points points(options, report);
  const lode::KMeansOptions settings = settings_of(options);
  Model model = points.naming([&] {
    return options.weights.empty() ? lode::fit_kmeans(points.values, settings)
                                   : lode::fit_kmeans(points.values, points.weights, settings);
  });
  Clustering clustering(options, model.centers, points.columns);
  clustering.add(points.view(), model.labels);
  const std::vector<int> labels = std::exchange(model.labels, {});
  points.score(labels, report);
  finish({std::move(model), std::move(clustering), static_cast<double>(labels.size())},
         points.source, points.dropped_rows, options, report);
}

Fit fit_to_stream(MatrixInput& input, const KMeansCommand& options) {
  const bool needs_labels = !options.output.empty() || !options.plot.empty();
  if (needs_labels && !input.can_rewind()) {
    throw lode::Error("--stream reads a pipe once, and cannot label it; use --save, then predict");
  }
  if (!options.weights.empty() || (options.restarts != 1 && !options.exact) || options.silhouette ||
      !options.compare.empty()) {
    throw lode::Error("--stream takes none of --weights, --restarts, --silhouette and --compare");
  }
  Model model = options.exact ? lode::fit_kmeans(input, settings_of(options))
                              : lode::fit_minibatch_kmeans(input, {.clusters = options.clusters,
                                                                   .max_iterations = options.passes,
                                                                   .tolerance = options.tolerance,
                                                                   .seed = options.seed,
                                                                   .threads = options.threads});
  if (needs_labels) input.rewind();
  Clustering clustering = label_stream(model, input, options);
  const double rows = std::round(std::accumulate(model.sizes.begin(), model.sizes.end(), 0.0));
  return {std::move(model), std::move(clustering), rows};
}

void run_kmeans(const KMeansCommand& options) {
  Report report;
  if (options.stream) {
    Input input(options.inputs.front());
    auto rows = input.naming([&] { return MatrixInput(input, options.table); });
    const Fit fit = input.naming([&] { return fit_to_stream(rows, options); });
    report.note(input.name(), rows.notes());
    finish(fit, input.name(), rows.dropped_rows(), options, report);
  } else {
    fit_in_memory(options, report);
  }
  report.print(options);
}

}  // namespace

void apply_kmeans(std::istream& saved, const PredictCommand& options) {
  const Model model = lode::detail::naming_source({options.inputs.front()}, [&] {
    if (lode::peek(saved) != lode::KMeans<float>::saved_type()) return lode::load<Model>(saved);
    return Model{.centers = lode::load<lode::KMeans<float>>(saved).centers.cast<double>()};
  });
  Input input(options.data_path());
  auto rows = input.naming([&] { return MatrixInput(input, options.table); });
  const Clustering clustering = input.naming([&] { return label_stream(model, rows, options); });
  clustering.write(title(input.name(), model), rows.dropped_rows());
  Report report;
  report.note(input.name(), rows.notes());
  clustering.describe(clustering.counts(), report);
  report.print(options);
}

void add_kmeans(Command& program) {
  auto [command, options] = program.subcommand(
      "kmeans", "Split the rows into k clusters around their means",
      "lode-cluster kmeans iris.csv -k 3 --output labels.csv --plot iris.svg", run_kmeans);
  command.inputs("FILE", 0, 1, "A table or .npy file, gzipped or not (default: standard input)");
  command.required("-k,--clusters", &options.clusters, "How many clusters");
  command.option("--restarts", &options.restarts, "Runs from different starts; the best is kept");
  command.option("--max-iterations", &options.max_iterations, "Steps in each run");
  command.option("--tolerance", &options.tolerance,
                 "Stop when the centres move less; 0 runs every step");
  options.add_weights(command);
  command.flag("--stream", options.stream, "Use mini-batches, for data larger than memory");
  command.flag("--exact", options.exact,
               "With --stream, take exact steps, each of which reads the file");
  command.option("--passes", &options.passes, "Passes of updates with --stream");
  command.output("--save", options.save, "Save the model, for predict");
  options.add_scores(command);
  options.add_to(command);
}

}  // namespace programs
