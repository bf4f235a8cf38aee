// Clusters the rows of many files, which are dealt to the ranks in order.
#include <lode/mpi/all_reduce.hpp>
#include <lode/mpi/cluster.hpp>

#include "common/command.hpp"
#include "common/output.hpp"
#include "common/report.hpp"
#include "common/text.hpp"
#include "mpi/shard_files.hpp"

#include <chrono>
#include <iostream>
#include <sstream>

namespace programs {
namespace {

struct FitCommand : CommonOptions {
  lode::TableOptions table;
  std::int64_t groups = 0;
  lode::Covariance covariance = lode::Covariance::full;
  std::int64_t max_iterations = 300;
  double tolerance = 1e-4;
  bool stream = false;
  std::string resume;
  std::string save;
};

void describe(const lode::KMeans<double>& model, Report& report) {
  report.line(formatted("inertia: {:.8g}", model.inertia));
  report.line("sizes: " + joined(model.sizes, ", ", "{:.0f}"));
  report.set("inertia", model.inertia);
  report.set("sizes", model.sizes);
}

void describe(const lode::GaussianMixture& model, Report& report) {
  report.line(formatted("log-likelihood: {:.8g}", model.log_likelihoods.back()));
  report.line("weights: " + joined(model.weights(), ", ", "{:.4g}"));
  report.set("log_likelihood", model.log_likelihoods.back());
  report.set("weights", model.weights());
}

/// `fit(ranks, rows, the saved model if any)` takes a matrix or a stream.
template <class Model, class Fit>
void run_on_shards(const FitCommand& options, const Fit& fit) {
  if ((options.groups == 0) == options.resume.empty())
    throw lode::Error("give either -k or --resume");
  lode::mpi::Communicator ranks;
  Report report;
  ranks.together([&] {
    const auto first_file = [&](int rank) {
      return options.inputs.begin() + std::ssize(options.inputs) * rank / ranks.size();
    };
    ShardFiles files({first_file(ranks.rank()), first_file(ranks.rank() + 1)}, options.table);
    lode::Matrix<double> held;
    if (!options.stream) held = lode::collect_rows(files);
    std::optional<Model> saved;
    if (!options.resume.empty())
      saved = lode::mpi::broadcast(ranks, [&] { return lode::load<Model>(options.resume); });
    const std::string columns = lode::mpi::all_reduce(ranks, files.columns()).names;

    const auto start = std::chrono::steady_clock::now();
    Model model = options.stream ? fit(ranks, files, saved) : fit(ranks, held, saved);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    model.labels = {};
    report.line("columns: " + columns);
    report.line(formatted("ranks: {}; the fit took {:.3g} s, and rank 0 sent {} bytes",
                          ranks.size(), taken.count(),
                          with_commas(static_cast<double>(ranks.bytes_sent()))));
    report.set("seconds", taken.count());
    report.set("bytes_sent", ranks.bytes_sent());
    describe(model, report);
    describe_convergence(model.convergence, report);
    for (const auto& [source, notes] : lode::mpi::all_reduce(ranks, files.notes()).by_file)
      report.note(source, notes);
    if (ranks.rank() == 0)
      write_output(options.save, [&](std::ostream& out) { lode::save(model, out); });
  });
  report.print(options);
}

void run_kmeans(const FitCommand& options) {
  run_on_shards<lode::KMeans<double>>(options, [&](auto& ranks, auto& rows, const auto& saved) {
    if (saved)
      return lode::mpi::fit_kmeans_from(
          ranks, rows, saved->centers,
          {options.max_iterations, options.tolerance, options.threads});
    return lode::mpi::fit_kmeans(ranks, rows,
                                 {.clusters = options.groups,
                                  .max_iterations = options.max_iterations,
                                  .tolerance = options.tolerance,
                                  .seed = options.seed,
                                  .threads = options.threads});
  });
}

void run_mixture(const FitCommand& options) {
  run_on_shards<lode::GaussianMixture>(options, [&](auto& ranks, auto& rows, const auto& saved) {
    if (saved) {
      return lode::mpi::fit_gaussian_mixture_from(ranks, rows, *saved,
                                                  {.max_iterations = options.max_iterations,
                                                   .tolerance = options.tolerance,
                                                   .threads = options.threads});
    }
    return lode::mpi::fit_gaussian_mixture(ranks, rows,
                                           {.components = options.groups,
                                            .covariance = options.covariance,
                                            .max_iterations = options.max_iterations,
                                            .tolerance = options.tolerance,
                                            .seed = options.seed,
                                            .threads = options.threads});
  });
}

void add_shared_options(Command& command, FitCommand& options) {
  command.inputs("FILES", 1, -1, "Tables or .npy files with the same columns, gzipped or not");
  command.optional("-k", &options.groups, "How many clusters, unless you resume");
  command.option("--max-iterations", &options.max_iterations, "The most steps");
  command.option("--tolerance", &options.tolerance,
                 "Stop when a step changes less; 0 runs every step");
  command.flag("--stream", options.stream,
               "Read the files again for each step, and hold none in memory");
  command.option("--resume", &options.resume, "Go on from a saved model");
  command.output("--save", options.save, "Save the model, for --resume or lode-cluster predict");
  command.table_numbers(options.table);
  command.seed_and_threads();
}

void add_kmeans(Command& program) {
  auto [command, options] = program.subcommand(
      "kmeans", "Split the rows into k clusters around their means",
      "mpirun -n 4 lode-mpi kmeans part-*.csv -k 20 --save centres.lode", run_kmeans);
  add_shared_options(command, options);
}

void add_mixture(Command& program) {
  auto [command, options] = program.subcommand(
      "mixture", "Fit a mixture of k Gaussians",
      "mpirun -n 4 lode-mpi mixture part-*.csv -k 5 --save mixture.lode", run_mixture);
  command.choice("--covariance", options.covariance, {"full", "diagonal", "spherical", "tied"},
                 "Their form (default: full)");
  add_shared_options(command, options);
}

}  // namespace
}  // namespace programs

int main(int argc, char** argv) {
  const lode::mpi::Session session;
  // Every rank ends with the same result or error, so one speaks for all.
  if (lode::mpi::Communicator().rank() > 0) {
    static auto* const unheard = new std::stringbuf;  // The streams are flushed after statics go.
    std::cout.rdbuf(unheard);
    std::cerr.rdbuf(unheard);
  }
  return programs::run_program("lode-mpi", "Cluster the rows of many files on many machines.",
                               {programs::add_kmeans, programs::add_mixture}, argc, argv);
}
