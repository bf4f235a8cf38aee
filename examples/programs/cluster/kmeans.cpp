// kmeans, which fits a model, and predict, which applies a saved one.
#include <lode/cluster/kmeans.hpp>
#include <lode/cluster/minibatch_kmeans.hpp>

#include "cluster/clustering.hpp"
#include "cluster/commands.hpp"
#include "common/matrix_input.hpp"
#include "common/output.hpp"
#include "common/status.hpp"
#include "common/text.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <numeric>
#include <sstream>

namespace programs {
namespace {

using Model = lode::KMeans<double>;

struct Options : ClusterOptions {
  std::int64_t clusters = 0;
  std::int64_t restarts = lode::KMeansOptions{}.restarts;
  std::int64_t max_iterations = lode::KMeansOptions{}.max_iterations;
  double tolerance = lode::KMeansOptions{}.tolerance;
  std::string weights;
  bool stream = false;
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

Fit fit_in_memory(MatrixInput& input, const Options& options) {
  const lode::KMeansOptions settings{.clusters = options.clusters,
                                     .restarts = options.restarts,
                                     .max_iterations = options.max_iterations,
                                     .tolerance = options.tolerance,
                                     .seed = options.seed,
                                     .threads = options.threads,
                                     .progress = iteration_status("k-means")};
  std::vector<std::string> names = input.names();
  lode::Matrix<double> data = input.rest();
  Model model;
  if (options.weights.empty()) {
    model = lode::fit_kmeans(data, settings);
  } else {
    const auto column = static_cast<Eigen::Index>(input.position_of(options.weights));
    const Eigen::VectorXd weights = data.col(column);
    for (Eigen::Index j = column; j + 1 < data.cols(); ++j) data.col(j) = data.col(j + 1);
    data.conservativeResize(Eigen::NoChange, data.cols() - 1);
    names.erase(names.begin() + column);
    model = lode::fit_kmeans(data, weights, settings);
  }
  Clustering clustering(options, model.centers, names);
  clustering.add(lode::as_matrix(data.data(), data.rows(), data.cols()), model.labels);
  return {std::move(model), std::move(clustering), static_cast<double>(data.rows())};
}

Fit fit_to_stream(MatrixInput& input, const Options& options) {
  const bool needs_labels = !options.output.empty() || !options.plot.empty();
  if (needs_labels && !input.can_rewind()) {
    throw lode::Error("--stream reads a pipe once, and cannot label it; use --save, then predict");
  }
  if (!options.weights.empty() || options.restarts != 1) {
    throw lode::Error("--stream takes neither --weights nor --restarts");
  }
  Model model = lode::fit_minibatch_kmeans(input, {.clusters = options.clusters,
                                                   .max_iterations = options.passes,
                                                   .tolerance = options.tolerance,
                                                   .seed = options.seed,
                                                   .threads = options.threads});
  if (needs_labels) input.rewind();
  Clustering clustering = label_stream(model, input, options);
  const double rows = std::round(std::accumulate(model.sizes.begin(), model.sizes.end(), 0.0));
  return {std::move(model), std::move(clustering), rows};
}

std::string title(const Input& input, const Model& model) {
  return fmt::format("{}: k-means, k = {}", std::filesystem::path(input.name()).filename().string(),
                     model.centers.rows());
}

void describe(const Fit& fit, Report& report) {
  const Model& model = fit.model;
  const lode::Convergence& convergence = model.convergence;
  report.line(fmt::format("data: {} x {}", with_commas(fit.rows), model.centers.cols()));
  report.line(fmt::format("inertia: {:.8g}", model.inertia));
  report.line(fmt::format("iterations: {} ({})", convergence.iterations,
                          convergence.converged ? "converged" : "stopped at the limit"));
  report.set("rows", static_cast<std::uint64_t>(fit.rows));
  report.set("clusters", static_cast<std::uint64_t>(model.centers.rows()));
  report.set("inertia", model.inertia);
  report.set("iterations", static_cast<std::uint64_t>(convergence.iterations));
  report.set("converged", convergence.converged);
  fit.clustering.describe(model.sizes, report);
}

void run_kmeans(const Options& options) {
  lode::TableOptions table = options.table;
  if (!options.weights.empty() && !table.columns.empty()) table.columns.push_back(options.weights);
  Input input(options.inputs.front());
  auto rows = input.naming([&] { return MatrixInput(input, table); });
  Fit fit = input.naming(
      [&] { return options.stream ? fit_to_stream(rows, options) : fit_in_memory(rows, options); });

  fit.clustering.write(title(input, fit.model), rows.dropped_rows());
  fit.model.labels = {};
  write_output(options.save, [&](std::ostream& out) { lode::save(fit.model, out); });
  Report report;
  report.note(input.name(), rows.notes());
  if (fit.model.centers.rows() < options.clusters) {
    report.note(input.name(),
                {fmt::format("only {} rows are distinct, so there are that many clusters",
                             fit.model.centers.rows())});
  }
  describe(fit, report);
  report.print(options);
}

void run_predict(const ClusterOptions& options) {
  const Model model = read_input(options.inputs.front(), [](Input& input) {
    std::stringstream saved;
    saved << input.stream().rdbuf();
    saved.clear();
    if (lode::peek(saved) != lode::KMeans<float>::saved_type()) return lode::load<Model>(saved);
    return Model{.centers = lode::load<lode::KMeans<float>>(saved).centers.cast<double>()};
  });
  Input input(options.inputs.size() > 1 ? options.inputs[1] : "-");
  auto rows = input.naming([&] { return MatrixInput(input, options.table); });
  const Clustering clustering = input.naming([&] { return label_stream(model, rows, options); });
  clustering.write(title(input, model), rows.dropped_rows());
  Report report;
  report.note(input.name(), rows.notes());
  clustering.describe(clustering.counts(), report);
  report.print(options);
}

}  // namespace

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
  command.option("--weights", &options.weights, "The column that holds each row's weight");
  command.flag("--stream", options.stream, "Use mini-batches, for data larger than memory");
  command.option("--passes", &options.passes, "Passes of updates with --stream");
  command.output("--save", options.save, "Save the model, for predict");
  options.add_to(command);
}

void add_predict(Command& program) {
  auto [command, options] = program.subcommand(
      "predict", "Give each row the nearest centre of a saved model",
      "lode-cluster predict model.lode new.csv --output labels.csv", run_predict);
  command.inputs("FILES", 1, 2,
                 "The model, then a table or .npy file with its columns in the same order");
  options.add_to(command);
}

}  // namespace programs
