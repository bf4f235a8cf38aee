#include <lode/cluster.hpp>
#include <lode/io/newick.hpp>
#include <lode/io/npy.hpp>
#include <lode/io/table.hpp>
#include <lode/linalg/neighbors.hpp>
#include <lode/sketch/minhash.hpp>

#include <fstream>
#include <iostream>

namespace {

/// The share of some rows that come from the first of two known densities.
struct Blend {
  struct Statistics {
    double first;
    double log_likelihood;
    double weight;
    void merge(const Statistics& other) {
      first += other.first;
      log_likelihood += other.log_likelihood;
      weight += other.weight;
    }
  };

  [[nodiscard]] std::size_t block_count() const { return densities.size(); }
  [[nodiscard]] Statistics expect(std::size_t block) const {
    const double first = share * densities[block].first;
    const double both = first + (1 - share) * densities[block].second;
    return {first / both, std::log(both), 1};
  }
  void maximize(const Statistics& total) { share = total.first / total.weight; }

  std::vector<std::pair<double, double>> densities;
  double share = 0.5;
};

bool mixtures_are_right(const lode::Matrix<double>& data) {
  const auto mixture = lode::fit_gaussian_mixture(data, {.components = 2});  // .labels .means()
  const lode::Matrix<double> shares = mixture.probabilities(data);
  const auto choice = lode::choose_gaussian_mixture(data, {.max_components = 4});  // .model

  Blend blend{{{1, 0}, {1, 0}, {1, 0}, {0, 1}}};
  const lode::EmResult run = lode::expectation_maximization(blend);  // blend.share is 0.75

  return shares(0, mixture.labels[0]) > 0.99 && choice.model.components() == 2 &&
         run.convergence.converged && blend.share == 0.75;
}

bool groups_are_right(const lode::Matrix<double>& data) {
  const lode::Dendrogram tree = lode::linkage(data, {.method = lode::Linkage::ward});
  const std::vector<int> two = tree.cut(2);
  lode::write_newick(tree, "tree.nwk");

  std::vector<lode::MinHash> texts(3);
  texts[0].insert_all(std::array{"red", "green", "blue"});
  texts[1].insert_all(std::array{"cat", "dog"});
  texts[2].insert_all(std::array{"red", "green"});
  const auto unlike = [](const lode::MinHash& a, const lode::MinHash& b) {
    return 1 - lode::jaccard(a, b).value;
  };
  const std::vector<int> topics = lode::linkage(texts, unlike).cut_at_height(0.5);

  const auto shapes = lode::spectral_clustering(data, {.clusters = 2});  // or of a lode::Graph
  const double agreement = lode::adjusted_rand_index(two, shapes.labels);
  const double separation = lode::silhouette(data, two).mean;

  return topics == std::vector{0, 1, 0} && agreement == 1 && separation > 0.7;
}

bool geometry_is_right(const lode::Matrix<double>& data) {
  const auto own = lode::nearest_neighbors(data, 5);  // .indices .distances, a row for each row
  const lode::NeighborIndex index(data, {.metric = lode::Metric::manhattan});
  const auto three = index.nearest(Eigen::Vector2d(1, 1), 3);  // or a matrix of queries
  const auto close = index.within(data, 0.5);                  // close[i][j].index, .distance

  const auto map = lode::fit_diffusion_map(data, {.dimensions = 2, .neighbors = 15});
  const lode::Matrix<double> placed = map.transform(data.topRows(3));  // as in map.coordinates
  const std::vector<double> smooth = map.diffuse(data.col(0), 10);

  const auto alike = [](double a, double b) { return std::exp(std::cos(a - b)); };
  const auto ring = lode::fit_diffusion_map(std::vector{0.0, 1.5, 3.0, 4.5}, alike);

  return own.indices.cols() == 5 && three.distances.maxCoeff() < 1 && close[7][0].index == 7 &&
         placed.isApprox(map.coordinates.topRows(3), 1e-4) &&
         std::ranges::max(smooth) < data.col(0).maxCoeff() && ring.components.count() == 1;
}

}  // namespace

int main() {
  std::ofstream("trees.csv") << "name;height;girth\nash;20,5;1\nbox;2;0,2\nelm;22;1,4\nyew;3;0,5\n";

  const auto trees = lode::read_table("trees.csv", {.columns = {"height", "girth"}});
  for (const std::string& note : trees.notes) std::cerr << note << '\n';
  lode::write_npy(trees.values, "trees.npy");

  const Eigen::MatrixXd points{{0, 0}, {0, 1}, {9, 9}, {9, 8}};
  const auto model = lode::fit_kmeans(points, {.clusters = 2});  // .centers .labels .inertia
  const int label = model.predict(Eigen::Vector2d(8, 8));        // a matrix gives a vector

  const std::vector<double> weights{3, 1, 1, 1};
  const auto weighted = lode::fit_kmeans(points, weights, {.clusters = 2, .restarts = 5});
  const auto resumed = lode::fit_kmeans_from(points, model.centers, {.max_iterations = 20});

  std::ifstream file("trees.csv");
  const auto streamed = lode::fit_minibatch_kmeans(lode::TableRows<float>(file), {.clusters = 2});

  const lode::GaussianMixture truth({0.3, 0.7}, Eigen::MatrixXd{{0, 0}, {9, 9}},
                                    {Eigen::MatrixXd{{2, 1}, {1, 1}}});
  const lode::Matrix<double> data = truth.sample(200).rows;

  const bool right = label == model.labels[2] && weighted.inertia == 1.25 && resumed.inertia == 1 &&
                     streamed.centers.col(0).maxCoeff() == 21.25F;
  return right && mixtures_are_right(data) && groups_are_right(data) && geometry_is_right(data) ? 0
                                                                                                : 1;
}
