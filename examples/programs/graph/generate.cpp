#include <lode/graph/configuration_model.hpp>
#include <lode/graph/degrees.hpp>
#include <lode/graph/erdos_renyi.hpp>
#include <lode/graph/preferential_attachment.hpp>
#include <lode/graph/rmat.hpp>
#include <lode/graph/watts_strogatz.hpp>
#include <lode/io/dimacs.hpp>

#include "common/output.hpp"
#include "common/text.hpp"
#include "graph/commands.hpp"
#include "graph/graph_files.hpp"

#include <map>

namespace programs {
namespace {

enum class Model : std::uint8_t {
  gnp,
  gnm,
  preferential,
  configuration,
  blocks,
  small_world,
  rmat,
  sat
};

constexpr int unset = -1;

struct GenerateCommand : CommonOptions {
  Model model = Model::gnp;
  std::int64_t nodes = unset;
  std::int64_t edges = unset;
  double degree = unset;
  double probability = unset;
  std::int64_t blocks = unset;
  double mixing = unset;
  std::int64_t k = unset;
  std::string like;
  lode::Pairing pairing = lode::Pairing::simple;
  bool directed = false;
  std::string output;
};

/// Hands out the model's parameters, and refuses any that it did not ask for.
class Parameters {
 public:
  explicit Parameters(const GenerateCommand& options)
      : unused_{{"--nodes", options.nodes},
                {"--edges", options.edges},
                {"--degree", options.degree},
                {"-p", options.probability},
                {"--blocks", options.blocks},
                {"--mixing", options.mixing},
                {"-k", options.k},
                {"--like", options.like.empty() ? unset : 1},
                {"--directed", options.directed ? 1 : unset}} {
    std::erase_if(unused_, [](const auto& entry) { return entry.second == unset; });
  }

  [[nodiscard]] bool has(const std::string& name) const { return unused_.contains(name); }

  double real(const std::string& name, double otherwise = unset) {
    const auto entry = unused_.extract(name);
    if (!entry && otherwise == unset) lode::detail::fail("this model needs ", name);
    return entry ? lode::detail::checked_non_negative(name, entry.mapped()) : otherwise;
  }

  std::int64_t whole(const std::string& name, double otherwise = unset) {
    const double value = real(name, otherwise);
    if (value != std::floor(value)) {
      lode::detail::fail(name, " is ", value, "; expected a whole number");
    }
    return lode::detail::to_integer(value);
  }

  void require_all_used() const {
    if (!unused_.empty()) lode::detail::fail("this model has no use for ", unused_.begin()->first);
  }

 private:
  std::map<std::string, double> unused_;
};

lode::Graph planted_blocks(std::int64_t nodes, Parameters& given,
                           const lode::RandomGraphOptions& random) {
  const std::int64_t blocks = given.whole("--blocks");
  lode::detail::checked("--blocks", blocks, 2, std::min<std::int64_t>(nodes / 2, 10'000));
  const double degree = given.real("--degree");
  const double mixing = lode::detail::checked_probability("--mixing", given.real("--mixing", 0.2));
  const double size = static_cast<double>(nodes) / static_cast<double>(blocks);
  const double inside = degree * (1 - mixing) / (size - 1);
  const double outside = degree * mixing / (static_cast<double>(nodes) - size);
  if (std::max(inside, outside) > 1) {
    lode::detail::fail("a node would need more neighbours ", inside > 1 ? "in" : "outside",
                       " its block than exist; lower --degree");
  }
  std::vector<std::int64_t> sizes(static_cast<std::size_t>(blocks), nodes / blocks);
  std::fill_n(sizes.begin(), nodes % blocks, nodes / blocks + 1);
  Eigen::MatrixXd probabilities = Eigen::MatrixXd::Constant(blocks, blocks, outside);
  probabilities.diagonal().setConstant(inside);
  return lode::stochastic_block_model(sizes, probabilities, random);
}

lode::Graph with_given_degrees(const GenerateCommand& options, Parameters& given) {
  std::vector<std::size_t> degrees;
  if (given.whole("--like", 0) == 1) {
    GraphInput original;
    original.inputs = {options.like};
    original.undirected = true;
    Report unused;
    degrees = lode::degrees(original.read(unused).graph);
  } else {
    const std::size_t nodes = lode::detail::checked("--nodes", given.whole("--nodes"), 0);
    lode::detail::require_graph_memory(2 * nodes, 0);
    degrees.assign(nodes, static_cast<std::size_t>(given.whole("--degree")));
  }
  return lode::configuration_model(degrees, {options.pairing, options.seed, options.threads});
}

lode::Graph make_graph(const GenerateCommand& options, Parameters& given) {
  if (options.model == Model::configuration) return with_given_degrees(options, given);
  const lode::RandomGraphOptions random{given.whole("--directed", 0) == 1, options.seed,
                                        options.threads};
  const std::int64_t nodes = given.whole("--nodes");
  const auto edges = [&] {
    if (!given.has("--degree")) return given.whole("--edges");
    return +lode::detail::to_integer(given.real("--degree") * static_cast<double>(nodes) /
                                     (random.directed ? 1 : 2));
  };
  switch (options.model) {
    case Model::gnp:
      return lode::erdos_renyi(nodes,
                               given.has("--degree")
                                   ? given.real("--degree") / static_cast<double>(nodes - 1)
                                   : given.real("-p"),
                               random);
    case Model::gnm:
      return lode::erdos_renyi_edges(nodes, edges(), random);
    case Model::preferential: {
      const std::int64_t degree = given.whole("--degree");
      if (!random.directed && degree % 2 != 0) {
        lode::detail::fail("--degree is ", degree, "; expected an even number");
      }
      return lode::preferential_attachment(nodes, random.directed ? degree : degree / 2, random);
    }
    case Model::blocks:
      return planted_blocks(nodes, given, random);
    case Model::small_world:
      return lode::watts_strogatz(nodes, given.whole("--degree") * (random.directed ? 2 : 1),
                                  given.real("-p", 0.1), random);
    default:
      const auto count = static_cast<std::uint64_t>(nodes);
      if (!std::has_single_bit(count)) {
        lode::detail::fail("--nodes is ", nodes, "; expected a power of two");
      }
      return lode::rmat(
          std::countr_zero(count), edges(),
          {.directed = random.directed, .seed = options.seed, .threads = options.threads});
  }
}

void generate_graph(const GenerateCommand& options, Parameters& given, Report& report) {
  const lode::Graph graph = make_graph(options, given);
  given.require_all_used();
  describe_graph(graph, report);
  const auto edges = static_cast<double>(graph.edge_count());
  const double degree = edges * (graph.is_directed() ? 1 : 2) /
                        std::max(1.0, static_cast<double>(graph.node_count()));
  report.set("mean_degree", degree);
  report.line(formatted("Mean degree {:.4g}", degree));
  if (options.model == Model::blocks) {
    const auto block_of = [&, size = options.nodes / options.blocks,
                           larger = options.nodes % options.blocks](std::int64_t node) {
      return std::max(node / (size + 1), (node - larger) / size);
    };
    double between = 0;
    graph.for_each_edge([&](lode::WeightedEdge edge) {
      between += block_of(edge.from) != block_of(edge.to) ? 1 : 0;
    });
    report.set("mixing", between / std::max(edges, 1.0));
    report.line(formatted("Share of edges between blocks {:.4g}", between / std::max(edges, 1.0)));
  }
  write_graph(graph, options.output);
}

void generate_formula(const GenerateCommand& options, Parameters& given, Report& report) {
  const std::int64_t variables = given.whole("--nodes");
  const lode::Formula formula =
      lode::random_sat(variables, given.whole("--edges"), {given.whole("-k", 3), options.seed});
  given.require_all_used();
  report.set("variables", std::uint64_t{formula.variable_count()});
  report.set("clauses", std::uint64_t{formula.clause_count()});
  report.line(formatted("{} variables and {} clauses", variables, formula.clause_count()));
  write_output(options.output, [&](std::ostream& out) { lode::write_dimacs(formula, out); });
}

void run_generate(const GenerateCommand& asked) {
  GenerateCommand options = asked;
  if (options.output.empty()) options.output.push_back('-');
  options.result_on_standard_output = options.output == "-";
  Parameters given(options);
  Report report;
  (options.model == Model::sat ? generate_formula : generate_graph)(options, given, report);
  report.print(options);
}

}  // namespace

void add_generate(Command& program) {
  auto [command, options] = program.subcommand(
      "generate", "Make a random graph, or a random k-SAT formula",
      "lode-graph generate blocks -n 1000 --blocks 5 --degree 12 -o planted.txt", run_generate);
  command.choice(
      "model", options.model,
      {"gnp", "gnm", "preferential", "configuration", "blocks", "small-world", "rmat", "sat"}, "");
  command.optional("-n,--nodes", &options.nodes, "Nodes, or for sat variables");
  command.optional("--degree", &options.degree, "The mean degree, or out-degree if directed");
  command.optional("-m,--edges", &options.edges,
                   "gnm, rmat: edges, in place of --degree. sat: clauses");
  command.optional(
      "-p", &options.probability,
      "gnp: the chance of an edge, in place of --degree. small-world: of rewiring (0.1)");
  command.optional("--blocks", &options.blocks, "blocks: how many, each a run of nodes");
  command.optional("--mixing", &options.mixing, "blocks: the share of edges between them (0.2)");
  command.input("--like", options.like, "configuration: take the degrees of this graph");
  command.choice("--pairing", options.pairing, {"multigraph", "erased", "simple"},
                 "configuration: simple by default");
  command.optional("-k", &options.k, "sat: literals a clause (3)");
  command.flag("--directed", options.directed, "Make arcs");
  command.output("-o,--output", options.output,
                 "An edge list, .mtx or .lode; DIMACS for sat (default: standard output)");
  command.seed_and_threads();
}

}  // namespace programs
