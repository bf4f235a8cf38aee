#include <lode/graph/grid.hpp>
#include <lode/graphical/inference.hpp>
#include <lode/graphical/junction_tree.hpp>
#include <lode/graphical/spin_models.hpp>
#include <lode/io/bif.hpp>
#include <lode/io/uai.hpp>

#include "support/models.hpp"
#include "support/test.hpp"

#include <fstream>

namespace {

/// Every joint state with its log-weight under the evidence, which is by numbers.
struct Enumeration {
  Enumeration(const lode::DiscreteModel& model, const lode::Evidence& evidence)
      : sizes(model.variables().sizes()) {
    test::for_each_state(sizes, [&](const std::vector<int>& states) {
      double weight = model.log_weight(states);
      for (const lode::Finding& finding : evidence) {
        const int own = states[model.variables().index(finding.variable)];
        const double agrees = finding.state && finding.state->number == own ? 1 : 0;
        weight +=
            std::log(finding.state ? agrees : finding.likelihoods[static_cast<std::size_t>(own)]);
      }
      weights.push_back(weight);
    });
    best = std::ranges::max(weights);
    for (double& weight : weights) total += weight = std::exp(weight - best);
  }

  [[nodiscard]] std::vector<double> joint(const std::vector<std::size_t>& scope) const {
    std::size_t entries = 1;
    for (const std::size_t v : scope) entries *= sizes[v];
    std::vector<double> table(entries);
    test::for_each_state(sizes,
                         [&, weight = weights.begin()](const std::vector<int>& states) mutable {
                           std::size_t entry = 0;
                           for (const std::size_t v : scope) {
                             entry = entry * sizes[v] + static_cast<std::size_t>(states[v]);
                           }
                           table[entry] += *weight++ / total;
                         });
    return table;
  }

  [[nodiscard]] double gap_to(const lode::Marginals& found) const {
    double widest = 0;
    for (std::size_t v = 0; v < sizes.size(); ++v) {
      widest = std::max(widest, test::widest_gap(found[v], joint({v})));
    }
    return widest;
  }

  std::vector<std::size_t> sizes;
  std::vector<double> weights;
  double best = 0;
  double total = 0;
};

lode::Evidence random_evidence(const lode::DiscreteModel& model, lode::Random& random) {
  lode::Evidence evidence;
  for (std::size_t v = 0; v < model.variable_count(); ++v) {
    const std::size_t size = model.variables().sizes()[v];
    if (random.uniform() < 0.15) evidence.emplace_back(v, random.below(size));
    if (random.uniform() < 0.15) {
      evidence.emplace_back(
          v, test::flattened(test::random_rows(1, static_cast<Eigen::Index>(size), random)));
    }
  }
  return evidence;
}

/// Returns whether the evidence was possible.
bool check_against_enumeration(const lode::DiscreteModel& model, const lode::Evidence& evidence,
                               lode::Random& random) {
  const Enumeration all(model, evidence);
  std::vector<std::size_t> asked(model.variable_count());
  std::ranges::iota(asked, 0);
  random.shuffle(asked);
  asked.resize(random.below(std::min<std::size_t>(asked.size(), 3) + 1));
  if (std::isinf(all.best)) {
    CHECK(std::isinf(lode::log_evidence(model, evidence)));
    CHECK_ERROR("probability zero", lode::marginals(model, evidence));
    CHECK_ERROR("probability zero", lode::joint_distribution(model, asked, evidence));
    CHECK_ERROR("probability zero", lode::most_probable_assignment(model, evidence));
    return false;
  }
  const auto log_total = Approx(all.best + std::log(all.total)).epsilon(1e-12).margin(1e-11);
  const lode::JunctionTree tree(model);
  for (const lode::Marginals& found :
       {lode::marginals(model, evidence), tree.marginals(evidence)}) {
    CHECK(all.gap_to(found) < 1e-10);
    CHECK(found.log_evidence.value_or(1e9) == log_total);
  }
  CHECK(lode::log_evidence(model, evidence) == log_total);
  CHECK(tree.log_evidence(evidence) == log_total);
  const std::vector<double> joint = all.joint(asked);
  for (const auto& found : {lode::joint_distribution(model, asked, evidence),
                            tree.joint_distribution(asked, evidence)}) {
    CHECK(test::widest_gap(found.probabilities, joint) < 1e-10);
    CHECK(found.log_evidence == log_total);
  }
  CHECK(tree.marginal_map(asked, evidence).log_weight - std::log(std::ranges::max(joint)) ==
        log_total);
  const lode::Assignment best = lode::most_probable_assignment(model, evidence);
  CHECK(best.log_weight == Approx(all.best).epsilon(1e-12).margin(1e-11));
  std::size_t entry = 0;
  for (std::size_t v = 0; v < all.sizes.size(); ++v) {
    entry = entry * all.sizes[v] + static_cast<std::size_t>(best.state(v));
  }
  CHECK(all.weights[entry] == Approx(1));
  return true;
}

/// A factor for each pair, so that the first clique holds every variable.
lode::FactorGraph all_pairs(const std::vector<std::size_t>& sizes, lode::Random& random,
                            double spread) {
  std::vector<lode::Factor> factors;
  for (std::size_t a = 0; a < sizes.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      factors.push_back({{a, b}, std::vector<double>(sizes[a] * sizes[b])});
      for (double& value : factors.back().values) value = std::exp(spread * random.normal());
    }
  }
  return {lode::Variables::of_sizes(sizes), factors};
}

lode::BayesNet either_network() {
  return {{"A", {"no", "yes"}, {}, {0.7, 0.3}},
          {"B", {"no", "yes"}, {}, {0.8, 0.2}},
          {"C", {"no", "yes"}, {"A", "B"}, {1, 0, 0, 1, 0, 1, 0, 1}},
          {"D", {"no", "yes"}, {}, {0.5, 0.5}}};
}

lode::BayesNet public_network(const std::string& file) {
  std::istringstream in(test::contents(test::data_path("bayesnets/" + file)));
  return lode::read_bif(in);
}

}  // namespace

TEST_CASE("P4: exact inference equals enumeration on random forests and networks") {
  lode::Random random(1);
  int possible = 0;
  for (std::size_t round = 0; round < 240; ++round) {
    CAPTURE(round);
    const lode::DiscreteModel model =
        round % 3 == 0 ? lode::DiscreteModel(test::random_network(1 + round % 7, random, 0.3))
                       : test::random_factors(round % 8, random.below(12), random,
                                              round % 3 == 1 ? 1 : 250, round % 2 == 0 ? 0.15 : 0);
    possible += check_against_enumeration(model, random_evidence(model, random), random) ? 1 : 0;
  }
  CHECK(possible > 150);
  CHECK(possible < 235);
}

TEST_CASE("cliques large enough for tiles, groups and threads equal enumeration") {
  lode::Random random(2);
  for (const double spread : {1.0, 60.0}) {
    const lode::FactorGraph model = all_pairs({3, 2, 5, 2, 9, 2, 3, 2, 2, 4, 3}, random, spread);
    check_against_enumeration(model, {}, random);
    CHECK(lode::marginals(model, {}, {.threads = 1}).distributions ==
          lode::marginals(model, {}, {.threads = 2}).distributions);
  }
}

TEST_CASE("P1: impossible evidence is an error, even where pruning would drop it") {
  const lode::BayesNet net = either_network();
  const lode::Evidence impossible{{"C", "yes"}, {"A", "no"}, {"B", "no"}};
  CHECK_ERROR("evidence has probability zero", lode::joint_distribution(net, {"D"}, impossible));
  for (const auto method :
       {lode::Inference::exact, lode::Inference::loopy, lode::Inference::gibbs}) {
    CHECK_ERROR("evidence has probability zero", lode::marginals(net, impossible, {method}));
    CHECK_ERROR("evidence has probability zero",
                lode::marginals(net, {{"C", "no"}, {"A", {0, 1}}},
                                {.method = method, .max_iterations = 2}));
  }
  CHECK_ERROR("probability zero", lode::marginals(net, {{"A", "no"}, {"A", "yes"}}));
  CHECK_ERROR(R"("maybe" is not a state of "A"; expected one of "no", "yes")",
              lode::marginals(net, {{"A", "maybe"}}));
  CHECK_ERROR(R"("E" is not a variable)", lode::marginals(net).probability("E", "yes"));
  CHECK_ERROR("has 3 entries; expected 2", lode::marginals(net, {{"A", {1, 2, 3}}}));
  CHECK(lode::marginals(net, {{"c", "YES"}}).probability("A", "yes") == Approx(0.3 / 0.44));
}

TEST_CASE("P2: thousands of observations do not underflow, in any order") {
  for (const int children : {2000, 6000}) {
    std::vector<lode::BayesNode> nodes{{"class", {"a", "b"}, {}, {0.5, 0.5}}};
    lode::Evidence evidence;
    for (int i = 0; i < children; ++i) {
      nodes.push_back({std::to_string(i), {"seen", "not"}, {"class"}, {0.1, 0.9, 0.2, 0.8}});
      if (i >= children / 2) nodes.back().table = {0.2, 0.8, 0.1, 0.9};
      evidence.emplace_back(nodes.back().name, "seen");
    }
    const lode::BayesNet net(nodes);
    for (const auto method : {lode::Inference::exact, lode::Inference::loopy}) {
      const lode::Marginals found = lode::marginals(net, evidence, {method});
      CHECK(found.probability("class", "a") == Approx(0.5));
      CHECK(found.log_evidence.value_or(0) == Approx(children * std::log(0.02) / 2));
    }
    CHECK(lode::marginals(net).probability("7", "seen") == Approx(0.15));
  }
}

TEST_CASE("P3: the best joint state is not the best of each variable") {
  const lode::FactorGraph model({{"A", {"0", "1"}}, {"B", {"0", "1"}}},
                                {{{"A", "B"}, {0.4, 0, 0.3, 0.3}}});
  CHECK(lode::most_probable_assignment(model).states == std::vector{0, 0});
  CHECK(lode::marginal_map(model, {"A"}).state_name("A") == "1");
  CHECK_ERROR("was not asked for", lode::marginal_map(model, {"A"}).state("B"));
  CHECK(lode::joint_distribution(model, {"B", "A"}).probability({"0", "1"}) == Approx(0.3));
}

TEST_CASE("P6: many marginals need no joint table, and a wide model is refused with its size") {
  const lode::FactorGraph chain =
      lode::potts_model(lode::grid_graph(1, 20), {.labels = 5}).factor_graph();
  CHECK(lode::marginals(chain).probability(19, 4) == Approx(0.2));
  std::vector<int> all(20);
  std::ranges::iota(all, 0);
  CHECK_ERROR("needs 9.5e+13 table entries", lode::joint_distribution(chain, all));
  const lode::FactorGraph wide = lode::ising_model(lode::grid_graph(60, 60)).factor_graph();
  CHECK_ERROR("loopy or gibbs", lode::marginals(wide));
  CHECK_ERROR("exact inference needs more than", lode::JunctionTree(wide));
  CHECK_ERROR("no approximate method", lode::log_evidence(wide, {}, {lode::Inference::gibbs}));
}

TEST_CASE("P8: Z does not overflow, and loopy propagation says when it has not settled") {
  const lode::FactorGraph chain = lode::ising_model(lode::grid_graph(1, 1000)).factor_graph();
  CHECK(lode::log_evidence(chain) == Approx(1126.494).margin(1e-3));
  CHECK(!lode::marginals(chain).approximate);

  lode::Random random(3);
  const lode::Graph grid = lode::grid_graph(6, 6, {.periodic = true});
  lode::IsingOptions glass{.couplings = std::vector<double>(grid.edge_count()), .field = 0.1};
  for (double& coupling : glass.couplings) coupling = 4 * random.normal();
  const lode::Marginals frustrated =
      lode::marginals(lode::ising_model(grid, glass).factor_graph(), {},
                      {.method = lode::Inference::loopy, .damping = 0, .max_iterations = 100});
  CHECK(frustrated.approximate);
  CHECK(!frustrated.convergence.converged);
  const lode::FactorGraph warm = lode::ising_model(grid, glass).factor_graph(16);
  const lode::Marginals settled = lode::marginals(warm, {}, {lode::Inference::loopy});
  CHECK(settled.convergence.converged);
  CHECK(test::widest_gap(settled[0], lode::marginals(warm)[0]) < 0.01);
}

TEST_CASE("loopy propagation is exact on trees") {
  lode::Random random(4);
  for (int round = 0; round < 40; ++round) {
    const lode::BayesNet tree = test::random_network(7, random, 0.2, 1);
    const lode::Evidence evidence = random_evidence(tree, random);
    const Enumeration all(tree, evidence);
    if (std::isinf(all.best)) continue;
    const lode::Marginals found = lode::marginals(tree, evidence, {lode::Inference::loopy});
    CHECK(all.gap_to(found) < 1e-7);
    CHECK(found.log_evidence.value_or(1e9) == Approx(all.best + std::log(all.total)).margin(1e-7));
    CHECK(lode::most_probable_assignment(tree, evidence, {lode::Inference::loopy}).log_weight ==
          Approx(all.best));
  }
  const lode::FactorGraph differ(lode::Variables::of_sizes({2, 2}), {{{0, 1}, {0, 1, 1, 0}}});
  CHECK(lode::most_probable_assignment(differ, {}, {lode::Inference::loopy}).log_weight == 0);
}

TEST_CASE("Gibbs sampling crosses the zeros of a table, and admits to being stuck", "[long]") {
  const lode::BayesNet net = either_network();
  const lode::Evidence evidence{{3, 1}, {2, {0.3, 0.9}}};
  const lode::Marginals found = lode::marginals(net, evidence, {lode::Inference::gibbs});
  CHECK((found.approximate && found.convergence.converged && !found.log_evidence));
  CHECK(Enumeration(net, evidence).gap_to(found) < 0.01);
  CHECK(found.distributions ==
        lode::marginals(net, evidence, {.method = lode::Inference::gibbs, .threads = 1})
            .distributions);
  CHECK(lode::most_probable_assignment(net, evidence, {lode::Inference::gibbs}).states ==
        lode::most_probable_assignment(net, evidence).states);

  std::vector<lode::BayesNode> nodes(31, {"class", {"a", "b"}, {}, {0.5, 0.5}});
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    nodes[i] = {std::to_string(i), {"a", "b"}, {0}, {1, 0, 0.2, 0.8}};
  }
  CHECK(!lode::marginals(lode::BayesNet(nodes), {},
                         {.method = lode::Inference::gibbs, .max_iterations = 10})
             .convergence.converged);

  const lode::FactorGraph frozen = lode::ising_model(lode::grid_graph(4, 4)).factor_graph(0.5);
  CHECK(!lode::marginals(frozen, {}, {.method = lode::Inference::gibbs, .max_iterations = 11})
             .convergence.converged);
}

TEST_CASE("the UAI models have their published marginals and log Z", "[data]") {
  const std::string name =
      GENERATE("Grids_11", "Grids_12", "Promedus_24", "Promedus_26", "Pedigree_11",
               "Segmentation_11", "CSP_12", "DBN_11", "ObjectDetection_11");
  CAPTURE(name);
  const std::string path = test::data_path("uai/" + name + ".uai").string();
  const lode::Marginals found =
      lode::marginals(lode::read_uai(path), lode::read_uai_evidence(path + ".evid"));
  std::ifstream published(path + ".MAR");
  std::string heading;
  std::size_t count = 0;
  published >> heading >> count;
  REQUIRE(count == found.distributions.size());
  double widest = 0;
  for (const std::vector<double>& ours : found.distributions) {
    published >> count;
    std::vector<double> theirs(count);
    for (double& value : theirs) published >> value;
    widest = std::max(widest, test::widest_gap(ours, theirs));
  }
  CHECK(widest < 1e-6);
  double log10_z = 0;
  std::ifstream(path + ".PR") >> heading >> log10_z;
  CHECK(found.log_evidence.value_or(0) / std::numbers::ln10 ==
        Approx(log10_z).epsilon(0).margin(5e-4));
}

TEST_CASE("every public network opens, is written back, and answers queries", "[data]") {
  const std::string file =
      GENERATE("cancer.bif", "survey.bif", "asia.bif", "sachs.bif", "child.bif", "insurance.bif",
               "water.bif.gz", "alarm.bif", "hepar2.bif", "win95pts.bif", "munin1.bif.gz",
               "andes.bif", "pigs.bif", "link.bif.gz");
  CAPTURE(file);
  const lode::BayesNet net = public_network(file);
  std::stringstream text;
  lode::write_bif(net, text);
  CHECK(lode::read_bif(text) == net);

  const lode::Cases drawn = net.sample(1, 1);
  lode::Evidence evidence;
  for (lode::Node v = 0; v < net.variable_count(); v += 7) {
    evidence.emplace_back(v, drawn.states(0, v));
  }
  const lode::Marginals found = lode::marginals(net, evidence);
  for (const std::size_t v : {std::size_t{1}, net.variable_count() - 1}) {
    CHECK(test::widest_gap(found[v], lode::joint_distribution(net, {v}, evidence).probabilities) <
          1e-10);
  }
}

TEST_CASE("asia has the marginals of its paper, and link a narrow tree", "[data]") {
  const lode::BayesNet asia = public_network("asia.bif");
  CHECK(lode::marginals(asia).probability("dysp", "yes") == Approx(0.436).margin(5e-4));
  CHECK(lode::marginals(asia, {{"smoke", "yes"}}).probability("lung", "yes") == Approx(0.1));
  const lode::JunctionTree link(public_network("link.bif.gz"));
  CHECK(link.entries() < 5e7);
  CHECK(link.marginals().log_evidence.value_or(1) == Approx(0).margin(1e-9));
}
