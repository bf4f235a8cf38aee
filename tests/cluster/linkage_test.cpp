#include <lode/cluster/linkage.hpp>
#include <lode/io/newick.hpp>

#include "support/points.hpp"
#include "support/test.hpp"

#include <queue>

namespace {

using lode::Linkage;

constexpr std::array every_linkage{Linkage::single,   Linkage::complete, Linkage::average,
                                   Linkage::weighted, Linkage::ward,     Linkage::centroid,
                                   Linkage::median};

/// Clusters by the definitions, with no update formula. Each is a distribution over the leaves.
class NaiveClusters {
 public:
  NaiveClusters(const lode::Matrix<double>& distances, Linkage method)
      : distances_(&distances), method_(method) {
    for (Eigen::Index leaf = 0; leaf < distances.rows(); ++leaf) nodes_.push_back({{leaf, 1}});
  }

  [[nodiscard]] double between(std::size_t a, std::size_t b) const {
    double least = 1e300;
    double most = 0;
    double mean = 0;
    for (const auto& [i, p] : nodes_[a]) {
      for (const auto& [j, q] : nodes_[b]) {
        least = std::min(least, (*distances_)(i, j));
        most = std::max(most, (*distances_)(i, j));
        mean += p * q * (*distances_)(i, j);
      }
    }
    if (method_ == Linkage::single) return least;
    if (method_ == Linkage::complete) return most;
    if (method_ == Linkage::average || method_ == Linkage::weighted) return mean;
    const double squared = mean_square(a, b) - (spreads_[a] + spreads_[b]) / 2;
    const double factor = method_ == Linkage::ward ? 2 / (1 / size(a) + 1 / size(b)) : 1;
    return std::sqrt(std::max(factor * squared, 0.0));
  }

  /// The worst amount by which a merge's height is off, or exceeds that of a closest pair.
  double replay(const lode::Dendrogram& tree) {
    using Pair = std::tuple<double, std::size_t, std::size_t>;
    std::priority_queue<Pair, std::vector<Pair>, std::greater<>> pairs;
    const auto is_gone = [&](const auto& pair) {
      return nodes_[std::get<1>(pair)].empty() || nodes_[std::get<2>(pair)].empty();
    };
    double worst = 0;
    std::size_t entered = 0;
    for (const lode::ClusterMerge& merge : tree.merges) {
      for (; entered < nodes_.size(); ++entered) {
        spreads_.push_back(mean_square(entered, entered));
        for (std::size_t other = 0; other < entered; ++other) {
          if (!nodes_[other].empty()) pairs.emplace(between(other, entered), other, entered);
        }
      }
      while (is_gone(pairs.top())) pairs.pop();
      worst = std::max({worst, std::abs(merge.height - between(merge.first, merge.second)),
                        merge.height - std::get<0>(pairs.top())});
      const double total = size(merge.first) + size(merge.second);
      const bool halves = method_ == Linkage::weighted || method_ == Linkage::median;
      Node joined;
      for (const std::size_t part : {merge.first, merge.second}) {
        const double share = halves ? 0.5 : size(part) / total;
        for (const auto& [leaf, p] : std::exchange(nodes_[part], {})) {
          joined.emplace_back(leaf, p * share);
        }
      }
      nodes_.push_back(joined);
    }
    return worst;
  }

 private:
  using Node = std::vector<std::pair<Eigen::Index, double>>;

  [[nodiscard]] double size(std::size_t node) const {
    return static_cast<double>(nodes_[node].size());
  }

  [[nodiscard]] double mean_square(std::size_t a, std::size_t b) const {
    double mean = 0;
    for (const auto& [i, p] : nodes_[a]) {
      for (const auto& [j, q] : nodes_[b]) {
        mean += p * q * (*distances_)(i, j) * (*distances_)(i, j);
      }
    }
    return mean;
  }

  const lode::Matrix<double>* distances_;
  Linkage method_;
  std::vector<Node> nodes_;
  std::vector<double> spreads_;
};

void check_tree(const lode::Dendrogram& tree, const lode::Matrix<double>& distances,
                Linkage method) {
  REQUIRE(std::cmp_equal(tree.leaf_count(), distances.rows()));
  tree.require_tree();
  CHECK(NaiveClusters(distances, method).replay(tree) < 1e-6);
  CHECK((tree.monotone() || method == Linkage::centroid || method == Linkage::median));
}

std::string newick_of(const lode::Dendrogram& tree, const std::vector<std::string>& names = {}) {
  std::ostringstream out;
  lode::write_newick(tree, out, names);
  return out.str();
}

}  // namespace

TEST_CASE("each merge of every linkage joins a closest pair, with ties or without", "[long]") {
  for (const auto& [rows, columns] :
       {std::pair(1, 3), {2, 1}, {40, 37}, {200, 1}, {230, 2}, {510, 4}}) {
    for (const bool ties : {false, true}) {
      lode::Matrix<double> points = test::blobs<double>(rows, columns, 3, 3, rows);
      if (ties) points = points.array().round();
      const lode::Matrix<double> distances = test::distances(points, points);
      for (const Linkage method : every_linkage) {
        CAPTURE(rows, columns, ties, method);
        check_tree(lode::linkage(points, {.method = method}), distances, method);
        check_tree(lode::linkage_from_distances(distances, {.method = method}), distances, method);
      }
    }
  }
}

TEST_CASE("the tree searches agree with stored distances on larger data, on any threads",
          "[long]") {
  for (const auto& [columns, groups] : {std::pair(2, 40), {9, 1}, {40, 12}}) {
    const lode::Matrix<double> points = test::blobs<double>(1200, columns, groups, 20, 5);
    const lode::Matrix<double> distances = test::distances(points, points);
    for (const Linkage method :
         {Linkage::single, Linkage::average, Linkage::ward, Linkage::centroid}) {
      CAPTURE(columns, method);
      const lode::Dendrogram tree = lode::linkage(points, {.method = method, .threads = 3});
      CHECK(test::largest_difference(
                tree.matrix(),
                lode::linkage_from_distances(distances, {.method = method}).matrix()) < 1e-8);
      CHECK((tree == lode::linkage(points, {.method = method, .threads = 1})));
    }
  }
}

TEST_CASE("Ward is right where gaps grow steadily, and few pairs are mutual neighbours") {
  const lode::Matrix<double> line = Eigen::VectorXd::LinSpaced(600, 1, 2).array().cube();
  check_tree(lode::linkage(line), test::distances(line, line), Linkage::ward);
}

TEST_CASE("other metrics, condensed distances and a user's metric give the same trees") {
  const lode::Matrix<double> points = test::blobs<float>(70, 4, 3, 2, 6).cast<double>();
  const auto manhattan = [](const Eigen::VectorXd& a, const Eigen::VectorXd& b) {
    return (a - b).cwiseAbs().sum();
  };
  const lode::Matrix<double> distances = test::distances(points, points, lode::Metric::manhattan);
  std::vector<double> condensed;
  for (Eigen::Index i = 0; i < 70; ++i) {
    condensed.insert(condensed.end(), distances.row(i).begin() + i + 1, distances.row(i).end());
  }
  for (const Linkage method : {Linkage::single, Linkage::average}) {
    check_tree(
        lode::linkage(Eigen::MatrixXf(points.cast<float>()), {method, lode::Metric::manhattan}),
        distances, method);
    check_tree(lode::linkage(points, manhattan, {method}), distances, method);
    check_tree(lode::linkage_from_distances(condensed, {method}), distances, method);
    check_tree(lode::linkage(points, {method, lode::Metric::cosine}),
               test::distances(points, points, lode::Metric::cosine), method);
  }
  CHECK_ERROR("need the Euclidean metric", lode::linkage(points, {.metric = lode::Metric::cosine}));
}

TEST_CASE("K5: a cut gives exactly k clusters") {
  const lode::Dendrogram tree = lode::linkage(lode::Matrix<double>{{1}, {4}, {5}});
  CHECK(test::largest_difference(tree.matrix(),
                                 lode::Matrix<double>{{1, 2, 1, 2}, {0, 3, 4.04145, 3}}) < 1e-5);
  CHECK(tree.cut(3) == std::vector{0, 1, 2});
  CHECK(tree.cut(2) == std::vector{0, 1, 1});
  CHECK(tree.cut_at_height(1) == tree.cut(2));
  CHECK(tree.cut_at_height(0.99) == tree.cut(3));
  CHECK_ERROR("clusters is 0", tree.cut(0));
  CHECK_ERROR("clusters is 4", tree.cut(4));
  for (const Linkage method : every_linkage) {
    const lode::Dendrogram tied = lode::linkage(lode::Matrix<double>::Ones(40, 2), {method});
    for (int k = 1; k <= 40; ++k) REQUIRE(std::ranges::max(tied.cut(k)) == k - 1);
  }
}

TEST_CASE("K6: an inversion keeps its place, and is flagged") {
  const lode::Dendrogram tree = lode::linkage(
      lode::Matrix<double>{{0, 0}, {1, 0}, {0.5, std::sqrt(0.75)}}, {Linkage::centroid});
  CHECK(tree.merges[0].height == Approx(1));
  CHECK(tree.merges[1].height == Approx(std::sqrt(0.75)));
  CHECK_FALSE(tree.monotone());
  CHECK(std::ranges::max(tree.cut(2)) == 1);
  CHECK(tree.cut_at_height(0.9) == tree.cut(3));
}

TEST_CASE("K7: single and Ward take 70,000 points, and other methods state their need", "[long]") {
  lode::Matrix<double> line = test::blobs<double>(70'000, 1, 1, 0, 7);
  double length = 0;
  for (const lode::ClusterMerge& merge : lode::linkage(line, {Linkage::single}).merges) {
    length += merge.height;
  }
  CHECK(length == Approx(line.maxCoeff() - line.minCoeff()));
  // Ward's squared heights add up to twice the sum of squares about the mean.
  const double squares = (line.array() - line.mean()).square().sum();
  CHECK(lode::linkage(line).matrix().col(2).squaredNorm() == Approx(2 * squares));
  line.setZero(2'000'000, 1);
  CHECK_ERROR("among 2000000 items needs 16000", lode::linkage(line, {Linkage::average}));
}

TEST_CASE("K8: bad distances are refused by pair") {
  lode::Matrix<double> distances{{0, 1, 2}, {1, 0, 3}, {2, 3, 0}};
  CHECK_ERROR("expected a square matrix",
              lode::linkage_from_distances(lode::Matrix<double>(distances.topRows(2))));
  CHECK_ERROR("there are 4 distances", lode::linkage_from_distances({1, 2, 3, 4}));
  CHECK_ERROR("between 1 and 2 is -3", lode::linkage_from_distances({1, 2, -3}));
  distances(1, 1) = 1;
  CHECK_ERROR("distances(1, 1) is 1", lode::linkage_from_distances(distances));
  distances(2, 1) = 4;
  CHECK_ERROR("expected a symmetric matrix", lode::linkage_from_distances(distances));
  distances(0, 2) = std::numeric_limits<double>::quiet_NaN();
  CHECK_ERROR("between 0 and 2 is nan", lode::linkage_from_distances(distances));
  CHECK_ERROR("data(0, 2) is nan", lode::linkage(distances));
  const auto signed_gap = [](int a, int b) { return a - b; };
  CHECK_ERROR("between 0 and 1 is -1", lode::linkage(std::vector{1, 2}, signed_gap));
  CHECK_ERROR("the number of items is 0", lode::linkage(std::vector<int>{}, signed_gap));
}

TEST_CASE("a huge offset or a tiny scale leaves the tree as it is") {
  const lode::Matrix<double> points = (1024 * test::blobs<double>(200, 2, 3, 3, 8)).array().round();
  for (const Linkage method : {Linkage::single, Linkage::ward}) {
    const lode::Matrix<double> heights = lode::linkage(points, {method}).matrix().col(2);
    const auto heights_of = [&](const lode::Matrix<double>& moved) {
      return lode::Matrix<double>(lode::linkage(moved, {method}).matrix().col(2));
    };
    CHECK(test::largest_difference(heights, heights_of(points.array() + 1e15)) < 1e-8);
    CHECK(test::largest_difference(heights, 1e200 * heights_of(points * 1e-200)) < 1e-8);
  }
}

TEST_CASE("Newick output quotes names, and takes a deep tree") {
  const lode::Dendrogram tree =
      lode::linkage(lode::Matrix<double>{{4}, {0}, {5}}, {Linkage::single});
  CHECK(tree.leaf_order() == std::vector{1, 0, 2});
  CHECK(newick_of(tree) == "(1:4,(0:1,2:1):3);\n");
  CHECK(newick_of(tree, {"it's", "a_b", "x:(y)"}) == "('a_b':4,('it''s':1,'x:(y)':1):3);\n");
  CHECK(newick_of({}, {"alone"}) == "alone;\n");
  CHECK_ERROR("names has 1 entries", newick_of(tree, {"a"}));
  CHECK_ERROR("merge 0 is (0, 5", newick_of({{{0, 5, 1, 2}}}));
  const std::string deep = newick_of(lode::linkage(lode::Matrix<double>::Zero(200'000, 1)));
  CHECK(std::ranges::count(deep, '(') == 199'999);
}
