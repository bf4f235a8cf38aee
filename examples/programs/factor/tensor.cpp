#include <lode/factor/core_consistency.hpp>
#include <lode/factor/cp.hpp>
#include <lode/factor/tucker.hpp>
#include <lode/io/npy_tensor.hpp>

#include "common/input.hpp"
#include "common/output.hpp"
#include "common/status.hpp"
#include "common/text.hpp"
#include "factor/matrix_file.hpp"

namespace programs {
namespace {

struct TensorCommand : FactorOptions {
  std::int64_t rank = 0;
  std::vector<double> tucker;
  bool non_negative = false;
  bool scan = false;
  double l2 = -1;
  std::int64_t restarts = 1;
  std::int64_t max_iterations = lode::CpOptions{}.max_iterations;
  std::string fitted;
};

template <class Model>
void write_model(const Model& model, const std::string& title, const TensorCommand& options,
                 Report& report) {
  describe_convergence(model.convergence, report);
  report.line(formatted("relative error: {:.4g}", model.relative_error));
  report.set("relative_error", model.relative_error);
  write_output(options.output, [&](std::ostream& out) {
    Report::Records records{{"mode", "index", "component", "loading"}};
    for (const auto& [mode, factor] : std::views::enumerate(model.factors)) {
      for (std::int64_t i = 0; i < factor.size(); ++i) {
        records.rows.push_back({std::int64_t{mode + 1}, i / factor.cols() + 1,
                                i % factor.cols() + 1, factor.data()[i]});
      }
    }
    write_csv(records, out);
  });
  write_output(options.plot, [&](std::ostream& out) {
    std::vector<LinePlot> plots(model.factors.size());
    for (auto&& [mode, plot] : std::views::enumerate(plots)) {
      plot = loading_lines(model.factors.begin()[mode].transpose(),
                           formatted("{}, mode {}", title, mode + 1), "index");
    }
    write_svg(plots, out);
  });
  write_output(options.fitted, [&](std::ostream& out) {
    lode::write_npy(model.reconstruct({options.threads}), out);
  });
  write_output(options.save, [&](std::ostream& out) { lode::save(model, out); });
}

void run_cp(const lode::Tensor<double>& tensor, const std::string& source,
            const TensorCommand& options, Report& report) {
  Report::Records ranks{{"rank", "relative_error", "core_consistency", "cancelling"}};
  lode::Cp<double> cp;
  for (std::int64_t rank = options.scan ? std::min<std::int64_t>(options.rank, 1) : options.rank;
       rank <= options.rank; ++rank) {
    cp = lode::fit_cp(tensor, {.rank = rank,
                               .non_negative = options.non_negative,
                               .l2 = options.l2 == -1 ? std::nullopt : std::optional(options.l2),
                               .restarts = options.restarts,
                               .max_iterations = options.max_iterations,
                               .seed = options.seed,
                               .threads = options.threads,
                               .progress = iteration_status("CP")});
    if (options.scan) {
      ranks.rows.push_back({rank, cp.relative_error,
                            lode::core_consistency(tensor, cp, {options.threads}),
                            std::uint64_t{cp.cancelling_components().size()}});
    }
  }
  if (options.scan) report.set("ranks", ranks);
  report.table(ranks);
  write_model(cp, plot_title(source, "CP"), options, report);
  report.line("weights: " + joined(cp.weights, ", ", "{:.5g}"));
  report.set("weights", cp.weights);
  Report::Numbers cancelling = lode::detail::to_vector<double>(cp.cancelling_components());
  for (double& component : cancelling) ++component;
  report.set("cancelling", cancelling);
  if (!cancelling.empty()) {
    report.note(
        source,
        {formatted(
            "these components are largely cancelled by others, so their loadings mean little: "
            "{}. Try a lower rank, --non-negative or --l2 0.01",
            joined(cancelling, ", "))});
  }
}

void run_tucker(const lode::Tensor<double>& tensor, const std::string& source,
                const TensorCommand& options, Report& report) {
  if (options.non_negative || options.scan || options.l2 != -1 || options.restarts != 1) {
    throw lode::Error(
        "--non-negative, --scan, --l2 and --restarts are for CP, and not for --tucker");
  }
  lode::TuckerOptions fit{.max_iterations = options.max_iterations,
                          .seed = options.seed,
                          .threads = options.threads,
                          .progress = iteration_status("Tucker")};
  for (const auto& [rank, size] : std::views::zip(options.tucker, tensor.shape())) {
    if (rank != std::floor(rank) || rank < 1 || rank > static_cast<double>(size)) {
      lode::detail::fail("--tucker has ", rank, "; expected a whole number from 1 to ", size,
                         ", the size of that mode");
    }
    fit.ranks.push_back(lode::detail::to_integer(rank));
  }
  fit.ranks.resize(options.tucker.size());
  write_model(lode::fit_tucker(tensor, fit), plot_title(source, "Tucker"), options, report);
}

void run_tensor(const TensorCommand& options) {
  if ((options.rank == 0) == options.tucker.empty())
    throw lode::Error("either --rank or --tucker is required");
  Report report;
  read_input(options.inputs[0], [&](Input& input) {
    const lode::Tensor<double> tensor = lode::read_npy_tensor(input.stream());
    const auto missing = std::ranges::count_if(std::span(tensor.data(), tensor.size()),
                                               lode::detail::is_nan<double>);
    report.line(formatted("data: {}, with {} missing", joined(tensor.shape(), " x "),
                          with_commas(static_cast<double>(missing))));
    report.set("shape", lode::detail::to_vector<double>(tensor.shape()));
    report.set("missing", static_cast<std::uint64_t>(missing));
    (options.tucker.empty() ? run_cp : run_tucker)(tensor, input.name(), options, report);
  });
  report.print(options);
}

}  // namespace

void add_tensor(Command& program) {
  auto [command, options] = program.subcommand(
      "tensor", "Decompose an array of any order, by CP or Tucker. For CP, NaN is missing",
      "lode-factor tensor amino.npy -k 3 --non-negative --output loadings.csv --plot loadings.svg",
      run_tensor);
  command.inputs("FILE", 0, 1, "A .npy file, gzipped or not (default: standard input)");
  command.optional("-k,--rank", &options.rank, "How many components of CP");
  command.flag("--non-negative", options.non_negative, "Keep the loadings at 0 or more");
  command.optional(
      "--l2", &options.l2,
      "Shrinks the components, so that none cancel (default: 0, or a little with NaNs)");
  command.flag("--scan", options.scan, "Fit every rank up to that, and give its core consistency");
  command.option("--restarts", &options.restarts, "Keep the best of so many runs");
  command.numbers("--tucker", options.tucker, "Or the shape of a Tucker core, such as 3,4,4");
  command.option("--max-iterations", &options.max_iterations, "Stop after so many");
  command.output("-o,--output", options.output, "Write the loadings as CSV (-: standard output)");
  command.output("--fitted", options.fitted, "Write the model's value at every entry, as .npy");
  command.output("--plot", options.plot, "Draw the loadings as SVG");
  command.output("--save", options.save, "Save the model, for lode::load");
  command.seed_and_threads();
}

}  // namespace programs
