#include <lode/linalg/pca.hpp>

#include "common/status.hpp"
#include "factor/matrix_file.hpp"
#include "factor/named_model.hpp"

#include <format>

namespace programs {
namespace {

struct SvdCommand : MatrixOptions {
  std::int64_t rank = 0;
  bool center = false;
  bool standardize = false;
};

/// Without centring, this is the SVD in the form of a PCA about the origin.
lode::Pca<double> fit_axes(const MatrixFile& file, const SvdCommand& options) {
  const std::int64_t most = std::min(file.rows, std::ssize(file.columns));
  const lode::SvdOptions solver{
      .rank = options.rank == 0 ? std::min<std::int64_t>(most, 5) : options.rank,
      .seed = options.seed,
      .threads = options.threads,
      .progress = iteration_status("SVD")};
  return file.with_values([&](const auto& values) -> lode::Pca<double> {
    lode::detail::checked("--rank", solver.rank, 1, most);
    if (options.center || options.standardize) {
      return lode::fit_pca(values, {.components = solver.rank,
                                    .standardize = options.standardize,
                                    .seed = solver.seed,
                                    .threads = solver.threads,
                                    .progress = solver.progress});
    }
    lode::Svd<double> svd = lode::truncated_svd(values, solver);
    const double divisor = std::max(static_cast<double>(file.rows - 1), 1.0);
    for (double& value : svd.values) value *= value / divisor;
    return {svd.v.transpose(),
            svd.values,
            values.squaredNorm() / divisor,
            std::vector<double>(file.columns.size(), 0),
            std::vector<double>(file.columns.size(), 1),
            svd.convergence};
  });
}

void run_svd(const SvdCommand& options) {
  if (!options.model.empty() && (options.rank != 0 || options.center || options.standardize)) {
    throw lode::Error("--rank, --center and --standardize are for fitting, and not for --model");
  }
  Report report;
  MatrixFile file(options, lode::Missing::refuse, report);
  using Saved = NamedModel<lode::Pca<double>>;
  const Saved saved = options.model.empty() ? Saved{fit_axes(file, options), file.columns}
                                            : Saved::from_file(options.model);
  file.match(saved.columns);
  const lode::Pca<double>& pca = saved.model;
  const lode::Matrix<double> scores = file.with_values(
      [&](const auto& values) { return pca.transform(values, {options.threads}); });

  if (options.model.empty()) {
    if (!pca.convergence.converged) describe_convergence(pca.convergence, report);
    const double divisor = std::max(static_cast<double>(file.rows - 1), 1.0);
    Report::Records records{{"component", "singular_value", "share", "largest"}};
    for (const auto& [j, summary] : std::views::enumerate(file.summaries(pca.components))) {
      records.rows.push_back({std::int64_t{j + 1}, std::sqrt(pca.variances.begin()[j] * divisor),
                              pca.share(j), summary});
    }
    report.set("components", records);
    report.table(records);
  } else if (options.output.empty()) {
    report.line("--output writes the scores");
  }
  file.write(scores, pca.components);
  write_output(options.plot,
               [&](std::ostream& out) { file.plot_loadings(pca.components, "loadings", out); });
  saved.to_file(options.save);
  report.print(options);
}

}  // namespace

void add_svd(Command& program) {
  auto [command, options] = program.subcommand(
      "svd", "Find the largest singular values and vectors, or the principal components",
      "lode-factor svd iris.csv -k 2 --standardize --output scores.csv --plot loadings.svg",
      run_svd);
  command.optional("-k,--rank", &options.rank, "How many components (default: up to 5)");
  command.flag("--center", options.center, "Take each column's mean off first, which gives PCA");
  command.flag("--standardize", options.standardize, "Also divide it by its standard deviation");
  options.add_to(command, "scores");
}

}  // namespace programs
