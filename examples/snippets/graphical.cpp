#include <lode/graph/maximum_flow.hpp>
#include <lode/graphical.hpp>
#include <lode/io/pgm.hpp>

namespace {

struct Waits {
  using Value = double;

  [[nodiscard]] std::size_t states() const { return static_cast<std::size_t>(rates.size()); }
  static std::size_t dimensions() { return 1; }
  void log_probabilities(std::span<const double> waits, lode::StateTable to) const {
    for (Eigen::Index t = 0; const double wait : waits) to.row(t++) = rates.log() - rates * wait;
  }

  Eigen::ArrayXd rates;
};

bool near(double a, double b, double margin) { return std::abs(a - b) < margin; }

bool sequences() {
  const lode::CategoricalHmm casino({0.5, 0.5}, {{0.95, 0.05}, {0.1, 0.9}},
                                    lode::CategoricalEmission({{0.5, 0.5}, {0.1, 0.9}}));
  const std::vector<int> tosses = casino.sample(5000).values;

  const auto hmm = lode::fit_categorical_hmm(tosses, {.states = 2});
  const lode::StatePath path = hmm.viterbi(tosses);  // .states .log_probability
  const lode::Matrix<double> shares = hmm.smooth(tosses);

  lode::HmmFilter filter(casino, {.lag = 10});
  for (const int toss : tosses) filter.observe(toss);
  const double heads_next = filter.predict()[1];
  const std::optional<int> earlier = filter.decoded();  // the likeliest state 10 steps ago

  const lode::Hmm queue({0.5, 0.5}, {{0.9, 0.1}, {0.1, 0.9}}, Waits{Eigen::ArrayXd{{10, 0.1}}});
  return path.states.size() == 5000 && near(shares.sum(), 5000, 1e-6) && heads_next > 0.5 &&
         earlier && queue.viterbi({0.1, 0.05, 8, 20}).states == std::vector{0, 0, 1, 1};
}

bool networks() {
  const lode::BayesNet net{{.name = "smoke", .states = {"yes", "no"}, .table = {0.3, 0.7}},
                           {.name = "lung",
                            .states = {"yes", "no"},
                            .parents = {"smoke"},
                            .table = {0.1, 0.9, 0.01, 0.99}}};
  const auto post = lode::marginals(net, {{"lung", "yes"}});
  const double smokes = post.probability("smoke", "yes");

  const lode::Cases cases = net.sample(5000);
  const auto arrows = lode::hill_climb(cases).arrows;  // or lode::chow_liu(cases)
  const lode::BayesNetFit fit =
      lode::fit_bayes_net(cases, arrows, {.pseudocount = 1});  // .network .bic
  return near(smokes, 30.0 / 37, 1e-12) && fit.network.parents("lung").size() == 1;
}

bool fields() {
  const lode::PairwiseField magnet =
      lode::ising_model(lode::grid_graph(32, 32, {.periodic = true}));
  lode::FieldSampler sampler(magnet, {.start = std::vector(1024, 1)});
  for (int sweep = 0; sweep < 100; ++sweep) sampler.sweep(2.0);
  const double order = lode::magnetization(sampler.labels());  // near onsager_magnetization(2.0)

  lode::write_pgm({lode::Matrix<double>{{0, 0, 0}, {0, 255, 0}, {0, 0, 0}}}, "scan.pgm");
  lode::GrayImage image = lode::read_pgm("scan.pgm");
  image.pixels = lode::restore_image(image.pixels).pixels;
  lode::write_pgm(image, "clean.pgm");

  const auto pipes = lode::Graph::directed(3, {{0, 1, 5.0}, {1, 2, 3.0}, {0, 2, 1.0}});
  const lode::MaximumFlow flow = lode::maximum_flow(pipes, 0, 2);  // .value .source_side .flows
  return near(order, 0.91, 0.1) && image.pixels.isZero() && flow.value == 4;
}

}  // namespace

int main() { return sequences() && networks() && fields() ? 0 : 1; }
