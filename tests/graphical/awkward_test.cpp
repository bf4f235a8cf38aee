#include "support/awkward.hpp"

#include <lode/graphical.hpp>

using test::as_row;
using test::drive;
using test::Table;

namespace {

/// A ring of binary variables, each row of x being the table of one link.
lode::FactorGraph ring_of_factors(const Table& x) {
  std::vector<lode::Factor> factors;
  factors.reserve(static_cast<std::size_t>(x.rows()));
  for (Eigen::Index i = 0; i < x.rows(); ++i)
    factors.push_back({{i, (i + 1) % x.rows()}, test::entries(x.row(i))});
  return {lode::Variables::of_sizes(std::vector<int>(static_cast<std::size_t>(x.rows()), 2)),
          factors};
}

lode::PairwiseField field_of(const Table& costs, double unit) {
  std::vector<lode::WeightedEdge> links;
  for (Eigen::Index i = 1; i < costs.rows(); ++i) links.emplace_back(i - 1, i, unit);
  return {lode::Graph::undirected(costs.rows(), links), costs};
}

}  // namespace

TEST_CASE("awkward data: hidden Markov models") {
  drive("Gaussian HMM", [](const Table& x, double) {
    const auto hmm = lode::fit_gaussian_hmm(x, {.states = 2});
    CHECK(std::isfinite(hmm.viterbi(x).log_probability));
    return hmm.smooth(x);
  });
  drive("Poisson HMM",
        [](const Table& x, double) {
          const Table counts = x.array().floor();
          return lode::fit_poisson_hmm(counts, {.states = 2}).smooth(counts);
        },
        {.ignores_units = false});
  drive("categorical HMM",
        [](const Table& x, double) {
          const std::vector<double> symbols = test::entries(x.array().floor());
          return lode::fit_categorical_hmm(symbols, {.states = 2, .max_iterations = 20})
              .smooth(symbols);
        },
        {.ignores_units = false});
}

TEST_CASE("awkward data: factor graphs and fields", "[long]") {
  for (const lode::Inference method :
       {lode::Inference::exact, lode::Inference::loopy, lode::Inference::gibbs}) {
    drive("marginals", [&](const Table& x, double) {
      const auto found =
          lode::marginals(ring_of_factors(x), {}, {.method = method, .max_iterations = 20});
      const Table first = as_row(std::array{found.probability(0, 0), found.probability(0, 1)});
      CHECK(first.sum() == Approx(1));
      return first;
    });
  }
  drive("likeliest state", [](const Table& x, double) {
    return as_row(lode::most_probable_assignment(ring_of_factors(x)).states);
  });
  drive("alpha-expansion", [](const Table& x, double unit) {
    return as_row(std::array{lode::alpha_expansion(field_of(x, unit)).energy}, unit);
  });
  drive("graph cut", [](const Table& x, double unit) {
    return as_row(std::array{lode::graph_cut(field_of(x.leftCols(x.cols() / 2), unit)).energy},
                  unit);
  });
  drive("annealing", [](const Table& x, double unit) {
    return as_row(std::array{lode::anneal(field_of(x, unit), {.sweeps = 200}).energy}, unit);
  });
  // Whole numbers stay whole, so the unit matters.
  drive("restoration",
        [](const Table& x, double unit) { return as_row(lode::restore_image(x).pixels, unit); },
        {.ignores_units = false, .refuses_nan = false});
}

TEST_CASE("threads may share an HMM or a junction tree") {
  lode::Random random(1);
  const Table x = test::positive_table(300, 4, random);
  const auto hmm = lode::fit_gaussian_hmm(x, {.states = 3});
  const lode::JunctionTree tree(ring_of_factors(x));
  CHECK(test::is_safe_to_share([&] { return hmm.smooth(x); }));
  CHECK(test::is_safe_to_share([&] { return as_row(hmm.viterbi(x).states); }));
  CHECK(test::is_safe_to_share(
      [&] { return as_row(std::array{tree.marginals().probability(7, 1)}); }));
}
