#include <lode/factor/nmf.hpp>

#include "common/status.hpp"
#include "common/text.hpp"
#include "factor/matrix_file.hpp"
#include "factor/named_model.hpp"

namespace programs {
namespace {

struct NmfCommand : MatrixOptions {
  std::int64_t rank = 0;
  lode::NmfOptions fit;
  double l2 = -1;
  std::int64_t max_iterations = fit.max_iterations;
};

lode::Nmf<double> fit_and_describe(const MatrixFile& file, const NmfCommand& options,
                                   Report& report) {
  lode::NmfOptions fit = options.fit;
  fit.rank = options.rank;
  if (options.l2 != -1) fit.l2 = options.l2;
  fit.max_iterations = options.max_iterations;
  fit.seed = options.seed;
  fit.threads = options.threads;
  fit.progress = iteration_status("NMF");
  auto nmf = file.with_values([&](const auto& values) { return lode::fit_nmf(values, fit); });
  describe_convergence(nmf.convergence, report);
  report.line(formatted("loss: {:.6g}, relative error: {:.4g}", nmf.loss, nmf.relative_error));
  report.set("loss", nmf.loss);
  report.set("relative_error", nmf.relative_error);
  if (const std::size_t dead = nmf.dead_components().size(); dead > 0) {
    report.note(file.source, {formatted("components that are not used: {}", dead)});
  }
  return nmf;
}

void run_nmf(const NmfCommand& options) {
  if (options.rank == 0 && options.model.empty())
    throw lode::Error("--rank or --model is required");
  Report report;
  MatrixFile file(options, lode::Missing::nan, report);
  using Saved = NamedModel<lode::Nmf<double>>;
  Saved saved =
      options.model.empty() ? Saved{.columns = file.columns} : Saved::from_file(options.model);
  file.match(saved.columns);
  file.refuse_negative();
  if (options.model.empty()) saved.model = fit_and_describe(file, options, report);
  const lode::Nmf<double>& nmf = saved.model;
  const lode::Matrix<double> weights =
      options.model.empty() ? nmf.w : file.with_values([&](const auto& values) {
        return nmf.transform(values, {options.threads});
      });

  const Eigen::ArrayXd totals =
      weights.colwise().sum().transpose().array() * nmf.h.rowwise().sum().array();
  Report::Records records{{"component", "share", "largest"}};
  for (const auto& [j, summary] : std::views::enumerate(file.summaries(nmf.h))) {
    records.rows.push_back(
        {std::int64_t{j + 1}, totals[j] > 0 ? totals[j] / totals.sum() : 0, summary});
  }
  report.set("components", records);
  report.table(records);
  file.write(weights, nmf.h);
  write_output(options.plot, [&](std::ostream& out) { file.plot_loadings(nmf.h, "NMF", out); });
  saved.to_file(options.save);
  report.print(options);
}

}  // namespace

void add_nmf(Command& program) {
  auto [command, options] = program.subcommand(
      "nmf", "Write each row as a sum of a few non-negative components. Empty cells are missing",
      "lode-factor nmf spectra.csv -k 3 --output weights.csv --plot components.svg", run_nmf);
  command.optional("-k,--rank", &options.rank, "How many components");
  command.choice("--loss", options.fit.loss, {"frobenius", "kl"},
                 "The squared error, or for counts Kullback-Leibler (default: frobenius)");
  command.choice("--start", options.fit.start, {"nndsvd", "random"}, "(default: nndsvd)");
  command.option("--l1", &options.fit.l1, "Makes the factors sparser; 1 is strong");
  command.optional(
      "--l2", &options.l2,
      "Shrinks the components; 1 is strong (default: 0, or a little with missing cells)");
  command.option("--max-iterations", &options.max_iterations, "Stop after so many");
  command.option("--tolerance", &options.fit.tolerance, "Stop at this relative change of the loss");
  options.add_to(command, "weights");
}

}  // namespace programs
