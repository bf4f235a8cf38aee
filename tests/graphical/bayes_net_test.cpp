#include <lode/graphical/independence.hpp>
#include <lode/graphical/inference.hpp>
#include <lode/graphical/structure_learning.hpp>
#include <lode/io/bif.hpp>
#include <lode/io/graphviz.hpp>
#include <lode/io/uai.hpp>

#include "support/models.hpp"
#include "support/test.hpp"

#include <set>

namespace {

lode::BayesNet lawn() {
  return {{"wet", {"no", "yes"}, {"rain", "hose"}, {0.99, 0.01, 0.1, 0.9, 0.2, 0.8, 0.02, 0.98}},
          {"rain", {"no", "yes"}, {}, {0.7, 0.3}},
          {"hose", {"off", "on"}, {}, {0.6, 0.4}},
          {"path", {"dry", "damp", "slick"}, {"wet"}, {0.9, 0.09, 0.01, 0.1, 0.5, 0.4}},
          {"moon", {"new", "full"}, {}, {0.5, 0.5}}};
}

using Links = std::set<std::pair<lode::Node, lode::Node>>;

Links links_of(const lode::Cases& cases, const std::vector<lode::Arrow>& arrows) {
  Links links;
  for (const auto& [parent, child] : arrows) {
    links.emplace(cases.variables.index(parent), cases.variables.index(child));
  }
  return links;
}

double tables_apart(const lode::BayesNet& a, const lode::BayesNet& b) {
  double widest = 0;
  for (std::size_t v = 0; v < a.factor_count(); ++v) {
    widest = std::max(widest, test::widest_gap(a.factor_values(v), b.factor_values(v)));
  }
  return widest;
}

lode::BayesNet bif_of(const std::string& text) {
  std::istringstream in(text);
  return lode::read_bif(in);
}

lode::FactorGraph uai_of(const std::string& text) {
  std::istringstream in(text);
  return lode::read_uai(in);
}

}  // namespace

TEST_CASE("P5: tables are addressed by state, and checked on construction") {
  CHECK(lawn().probability("wet", "yes", {{"hose", "on"}, {"rain", "no"}}) == 0.9);
  CHECK_ERROR("has 2 parents", lawn().probability("wet", "yes", {{"hose", "on"}, {"moon", "new"}}));
  STATIC_REQUIRE(std::constructible_from<lode::NameOrNumber, int>);
  STATIC_REQUIRE(!std::constructible_from<lode::NameOrNumber, bool>);
  const lode::BayesNode coin{"coin", {"h", "t"}, {}, {0.5, 0.5}};
  CHECK_ERROR(R"(the table of "x" has 2 entries; expected 4)",
              lode::BayesNet{coin, {"x", {"a", "b"}, {"coin"}, {0.5, 0.5}}});
  CHECK_ERROR(R"(the row for ("t") of "x" sums to 0.75)",
              lode::BayesNet{coin, {"x", {"a", "b"}, {"coin"}, {1, 0, 0.5, 0.25}}});
  CHECK_ERROR(R"("die" is not a variable)", lode::BayesNet{coin, {"x", {"a"}, {"die"}, {1}}});
  CHECK_ERROR("is given twice", lode::BayesNet{coin, coin});
  CHECK_ERROR("listed twice", lode::BayesNet{{"x", {"a"}, {"x"}, {1}}});
  CHECK_ERROR("holds -1", lode::BayesNet{{"x", {"a", "b"}, {}, {2, -1}}});
  CHECK_ERROR("its own ancestor",
              lode::BayesNet{{"x", {"a"}, {"y"}, {1}}, {"y", {"a"}, {"x"}, {1}}});
  CHECK(lode::BayesNet{{"x", {"a", "b", "c"}, {}, {0.33, 0.33, 0.33}}}.probability("x", "a") ==
        Approx(1. / 3));
}

TEST_CASE("d-separation holds just where the variables are independent") {
  lode::Random random(1);
  int separated = 0;
  for (int round = 0; round < 150; ++round) {
    const lode::BayesNet net = test::random_network(6, random, 0);
    std::vector order{0, 1, 2, 3, 4, 5};
    random.shuffle(order);
    const std::vector given(order.begin() + 2, order.begin() + 2 + round % 4);
    lode::Evidence evidence;
    for (const int v : given) evidence.emplace_back(v, 0);
    const std::vector<double> before = lode::marginals(net, evidence)[order[0]];
    evidence.emplace_back(order[1], 0);
    const bool independent =
        test::widest_gap(before, lode::marginals(net, evidence)[order[0]]) < 1e-13;
    CHECK(lode::d_separated(net, {order[0]}, {order[1]}, given) == independent);
    separated += independent ? 1 : 0;
  }
  CHECK(separated > 20);
  CHECK(lode::markov_blanket(lawn(), "rain") == std::vector<lode::Node>{0, 2});
}

TEST_CASE("tables are learned from whole cases, and from cases with holes") {
  const std::vector<lode::Arrow> arrows{{"rain", "wet"}, {"hose", "wet"}, {"wet", "path"}};
  lode::Cases cases = lawn().sample(20'000, 1);
  const lode::BayesNetFit whole = lode::fit_bayes_net(cases, arrows);
  CHECK(tables_apart(whole.network, lawn()) < 0.02);
  CHECK(whole.network.probability("rain", "yes") ==
        Approx(cases.states.col(1).cast<double>().mean()).epsilon(1e-12));

  // Holes that depend on what is seen would bias a count of the whole cases alone.
  lode::Random random(2);
  for (auto row : cases.states.rowwise()) {
    for (const int v : {0, 1, 2}) {
      row[v] = random.uniform() < (row[3] > 0 ? 0.5 : 0.1) ? -1 : row[v];
    }
  }
  const lode::BayesNetFit holey = lode::fit_bayes_net(cases, arrows, {.threads = 2});
  CHECK(tables_apart(holey.network, lawn()) < 0.03);
  CHECK(std::ranges::is_sorted(holey.log_likelihoods));
  CHECK(holey.network == lode::fit_bayes_net(cases, arrows, {.threads = 1}).network);

  cases.states.conservativeResize(50, 5);
  double total = 0;
  for (const auto row : cases.states.rowwise()) {
    lode::Evidence seen;
    for (int v = 0; v < 5; ++v) {
      if (row[v] >= 0) seen.emplace_back(v, row[v]);
    }
    total += lode::log_evidence(lawn(), seen);
  }
  CHECK(lode::fit_bayes_net_from(cases, lawn(), {.max_iterations = 0}).log_likelihoods[0] ==
        Approx(total).epsilon(1e-12));

  const lode::Cases few{{{"RAIN", {"yes"}}}, lode::Matrix<int>::Zero(2, 1)};
  CHECK(lode::fit_bayes_net_from(few, lawn(), {.pseudocount = 1})
            .network.probability("rain", "yes") == Approx(0.75));
  cases.states(3, 4) = 2;
  CHECK_ERROR(R"(in case 3, the state of "moon" is 2)", lode::fit_bayes_net(cases, arrows));
}

TEST_CASE("P7: structure search finds the arrows, whatever the names, and keeps lone variables") {
  lode::Cases cases = lawn().sample(5000, 3);
  const lode::ClimbedStructure climbed = lode::hill_climb(cases);
  CHECK(climbed.convergence.converged);
  CHECK(lode::fit_bayes_net(cases, climbed.arrows).network.variable_count() == 5);
  const Links found = links_of(cases, climbed.arrows);
  const double bic = lode::fit_bayes_net(cases, climbed.arrows).bic;
  for (lode::Node a = 0; a < 5; ++a) {
    for (lode::Node b = 0; b < 5; ++b) {
      if (a == b) continue;
      std::vector<lode::Arrow> changed = climbed.arrows;
      std::erase_if(changed, [&](const lode::Arrow& arrow) {
        return std::set{*arrow.parent.number, *arrow.child.number} == std::set<std::int64_t>{a, b};
      });
      if (!found.contains({a, b})) changed.push_back({a, b});
      double other = 1e300;
      const std::string error =
          test::error_of([&] { other = lode::fit_bayes_net(cases, changed).bic; });
      CHECK((other > bic - 1e-6 && (other < 1e300 || error.contains("ancestor"))));
    }
  }
  CHECK(std::ranges::none_of(found,
                             [](const auto& link) { return link.first == 4 || link.second == 4; }));

  Links tree = links_of(cases, lode::chow_liu(cases, {.root = "path"}));
  std::erase_if(tree, [](const auto& link) { return link.second == 4; });
  CHECK(tree == Links{{3, 0}, {0, 1}, {0, 2}});
  cases.variables = lode::Variables::of_sizes(cases.variables.sizes());
  CHECK(links_of(cases, lode::hill_climb(cases, {.threads = 1}).arrows) == found);

  const lode::Cases mirrored{lode::Variables::of_sizes({2, 3, 2, 2, 2}),
                             cases.states.rowwise().reverse()};
  Links back;
  for (const auto& [parent, child] : links_of(mirrored, lode::hill_climb(mirrored).arrows)) {
    back.emplace(4 - parent, 4 - child);
  }
  CHECK(back == found);

  const lode::Cases copies{lode::Variables::of_sizes({2, 2, 2, 2}),
                           lode::Matrix<int>{{0, 0, 0, 1}, {1, 1, 1, 1}}.replicate(20, 1)};
  CHECK(links_of(copies, lode::chow_liu(copies)) == Links{{0, 1}, {0, 2}});
  CHECK(links_of(copies, lode::hill_climb(copies).arrows) == Links{{0, 1}, {0, 2}});
}

TEST_CASE("hill climbing ends, however many cells are missing", "[data]") {
  const lode::BayesNet net = bif_of(test::contents(test::data_path("bayesnets/hepar2.bif")));
  for (int seed = 0; seed < 4; ++seed) {
    lode::Cases cases = net.sample(1000, seed);
    lode::Random random(seed, 1);
    for (int& state : cases.states.reshaped()) state = random.uniform() < 0.4 ? -1 : state;
    CHECK(lode::hill_climb(cases, {.max_iterations = 300}).convergence.converged);
  }
}

TEST_CASE("BIF is read in each of its forms, and bad files name the line") {
  const std::string start =
      "\xEF\xBB\xBFnetwork \"a b\" { property \"x; y\" ; } // note\r\n"
      "variable \"is it\" { type discrete[2] { \"y\" \"n\" }; property position = (1, 2) ; }\r\n"
      "/* a\r\nb */ variable B { type discrete [ 3 ] { <5, 5-9, a/b }; }\r\n"
      "probability ( \"is it\" ) { table 0.25 0.75 ; }\r\n";
  const lode::BayesNet rows =
      bif_of(start + "probability (B | \"is it\") { (n) 0.5, 0.5, 0; (y) .25, 0.25, 5e-1; }");
  CHECK(rows.probability("B", "a/b", {{"is it", "y"}}) == 0.5);
  CHECK(bif_of(start + "PROBABILITY (B \"is it\") { table .25 .5 .25 .5 .5 0; }") == rows);
  CHECK(bif_of(start + "probability (B | \"is it\") { default .5 .5 0; (y) .25 .25 .5; }") == rows);
  std::stringstream text;
  lode::write_bif(rows, text);
  CHECK(lode::read_bif(text) == rows);

  const auto with_rows = [&](const std::string& body) {
    return bif_of(start + "probability (B | \"is it\") {\r\n" + body);
  };
  CHECK_ERROR(R"(line 6: the row for ("n") of "B" is missing)", with_rows("(y) 1 0 0; }"));
  CHECK_ERROR("line 7: the row for (\"y\") of \"B\" is given twice",
              with_rows("(y) 1 0 0; (y) 1 0 0; }"));
  CHECK_ERROR("line 7: there are 2 probabilities; expected 3", with_rows("(y) 1 0; }"));
  CHECK_ERROR("line 7: \"z\" is not a state", with_rows("(z) 1 0 0; }"));
  CHECK_ERROR("sums to 2", with_rows("default 1 1 0; }"));
  CHECK_ERROR("found the end of the file", with_rows("(y) 1 0 0;"));
  CHECK_ERROR("\"B\" has no probability block", bif_of(start));
  CHECK_ERROR("the file is empty", bif_of(" "));
}

TEST_CASE("UAI is read and written, and Graphviz labels stay text") {
  const lode::FactorGraph model = uai_of("markov # note\n2 2\n3 1 2 1 0 6 1 2 3\r\n4 5 6e0\n");
  CHECK(model.log_weight({1, 0}) == Approx(std::log(2)));
  std::stringstream text;
  lode::write_uai(model, text);
  CHECK(lode::read_uai(text) == model);
  std::stringstream directed;
  lode::write_uai(lawn(), directed);
  CHECK(directed.str().starts_with("BAYES"));
  CHECK(test::widest_gap(lode::marginals(lode::read_uai(directed))[3],
                         lode::marginals(lawn())["path"]) < 1e-15);
  CHECK_ERROR("line 3: factor 0 has 3 entries; expected 2", uai_of("MARKOV 1 2\n1 1 0\n3 1 1 1"));
  CHECK_ERROR("ends early", uai_of("MARKOV 2000000000 2"));
  CHECK_ERROR("left over", uai_of("MARKOV 0 0 7"));
  for (const char* form : {"1 1 2", "1\n1 1 2\n"}) {
    std::istringstream in(form);
    CHECK(lode::marginals(model, lode::read_uai_evidence(in)).probability(0, 0) == Approx(5. / 11));
  }

  std::ostringstream dot;
  lode::write_graphviz({{"a\"\\&", {"x"}, {}, {1}}, {"b", {"x"}, {0}, {1}}}, dot);
  CHECK(dot.str() ==
        "digraph network {\n  0 [label=\"a\\\"\\\\&amp;\"];\n  1 [label=\"b\"];\n  0 -> 1;\n}\n");
}
