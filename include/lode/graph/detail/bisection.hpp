// Cuts one connected group in two. Its nodes are ordered by the leading eigenvector of its
// modularity matrix (Newman 2006), the best place to cut that order is found, and single nodes and
// stray pieces then cross over.
//
// The matrix is scaled by degree plus a quarter of the mean degree. Unscaled, its eigenvector
// gathers on hubs; scaled by degree alone, on dangling chains.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/union_find.hpp>
#include <lode/graph/detail/breadth_first.hpp>
#include <lode/graph/detail/row_sums.hpp>
#include <lode/graph/modularity.hpp>
#include <lode/linalg/symmetric_eigen.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class Bisection {
 public:
  /// `rows` are symmetric, without loops, and have two nodes or more.
  Bisection(const Adjacency& rows, std::span<const Mass> masses, const Objective& objective,
            Seed seed, Integer threads)
      : rows_(&rows), masses_(masses), objective_(&objective), sides_(rows.nodes(), 0) {
    totals_[0] = std::accumulate(masses.begin(), masses.end(), Mass{});
    cut_order(leading_vector(seed, threads));
    settle();
    const double least_gain = std::max(gain_, 0.0) * 0.8;
    for (int round = 0; round < 4 && cross_fragments(least_gain); ++round) settle();
  }

  /// The weight that the cut gains, which may be negative.
  [[nodiscard]] double gain() const { return gain_; }
  [[nodiscard]] std::span<const std::uint8_t> sides() const { return sides_; }

 private:
  [[nodiscard]] Eigen::VectorXd leading_vector(Seed seed, Integer threads) const {
    const Eigen::Index size = signed_size(sides_.size());
    Eigen::VectorXd strengths(size);
    Eigen::VectorXd out(size);
    Eigen::VectorXd in(size);
    for (Node node = 0; node < size; ++node) {
      strengths[node] = rows_->strength(node);
      out[node] = masses_[node].out;
      in[node] = masses_[node].in;
    }
    const double price = objective_->price();
    const Eigen::VectorXd row_sums = strengths - price * in.sum() * out - price * out.sum() * in;
    const Eigen::VectorXd scales = (strengths.array() + strengths.mean() / 4).rsqrt();
    // The uncut group is an eigenvector too, of value 0, and is pushed out of the way.
    const Eigen::VectorXd whole = scales.cwiseInverse().normalized();
    const NodeBlocks blocks(*rows_, threads);
    Eigen::VectorXd scaled(size);
    const auto product = [&](std::span<const double> x, std::span<double> y) {
      scaled = scales.cwiseProduct(as_vector(x));
      const double to_in = price * in.dot(scaled);
      const double to_out = price * out.dot(scaled);
      const double push = 2 * whole.dot(as_vector(x));
      multiply(*rows_, blocks, scaled.data(), [&](Node node, double sum) {
        const double expected = to_in * out[node] + to_out * in[node];
        y[node] =
            scales[node] * (sum - expected - row_sums[node] * scaled[node]) - push * whole[node];
      });
    };
    const EigenOptions search{.start = smooth_start(seed, threads).cwiseQuotient(scales),
                              .basis_size = 16,
                              .max_iterations = 200,
                              .tolerance = 1e-3,
                              .seed = seed,
                              .threads = threads};
    return scales.cwiseProduct(symmetric_eigen(as_operator(size, product), search).vectors.col(0));
  }

  /// The distances from an outlying node. From noise alone, a mesh would take thousands of
  /// products.
  [[nodiscard]] Eigen::VectorXd smooth_start(Seed seed, Integer threads) const {
    Random random(seed);
    BreadthFirst search(*rows_, *rows_, threads);
    search.search(static_cast<Node>(random.below(sides_.size())));
    search.search(search.reached().back());
    Eigen::VectorXd start(sides_.size());
    for (Node node = 0; node < sides_.size(); ++node) {
      start[node] = search.distances()[node] + random.uniform();
    }
    return start.array() - start.mean();
  }

  [[nodiscard]] double gain_of_crossing(Node node) const {
    const std::size_t own = sides_[node];
    double pull = 0;
    rows_->for_each_arc(node, [&](Node target, double weight) {
      pull += weight * (2 * (sides_[target] ^ sides_[node]) - 1);
    });
    return pull -
           objective_->expected(masses_[node], totals_[1 - own] - totals_[own] + masses_[node]);
  }

  void cross(Node node, double gain) {
    totals_[sides_[node]] = totals_[sides_[node]] - masses_[node];
    sides_[node] ^= 1U;
    totals_[sides_[node]] = totals_[sides_[node]] + masses_[node];
    crossed_ += sides_[node] == 1 ? 1 : -1;
    gain_ += gain;
  }

  void cut_order(const Eigen::VectorXd& positions) {
    std::vector<std::pair<double, Node>> order(sides_.size());
    for (Node node = 0; node < order.size(); ++node) order[node] = {positions[node], node};
    std::ranges::sort(order);
    std::size_t best = 0;
    double best_gain = 0;
    for (std::size_t i = 0; i + 1 < order.size(); ++i) {
      cross(order[i].second, gain_of_crossing(order[i].second));
      if (i > 0 && gain_ <= best_gain) continue;
      best = i;
      best_gain = gain_;
    }
    for (std::size_t i = best + 1; i + 1 < order.size(); ++i) cross(order[i].second, 0);
    gain_ = best_gain;
  }

  void settle() {
    for (int sweep = 0; sweep < 20 && cross_over(); ++sweep) {
    }
  }

  bool cross_over() {
    bool any = false;
    for (Node node = 0; node < sides_.size(); ++node) {
      const double gain = gain_of_crossing(node);
      if (count_on(sides_[node]) == 1 || objective_->share(gain) < 1e-14) continue;
      cross(node, gain);
      any = true;
    }
    return any;
  }

  /// Moves the pieces that a side falls into, if they are too small to be communities: if they
  /// would gain by joining a neighbour of their own size.
  bool cross_fragments(double least_gain) {
    UnionFind sets(sides_.size());
    for (Node node = 0; node < sides_.size(); ++node) {
      for (const Node target : rows_->row(node)) {
        if (target < node && sides_[target] == sides_[node]) sets.unite(node, target);
      }
    }
    std::vector<Node> roots(sides_.size());
    for (Node node = 0; node < roots.size(); ++node) roots[node] = sets.root(node);
    Groups pieces(roots, renumber(roots));
    bool any = false;
    for (std::size_t piece = 0; pieces.count() > 2 && piece < pieces.count(); ++piece) {
      const std::size_t own = sides_[pieces[piece][0]];
      if (std::cmp_equal(pieces[piece].size(), count_on(own))) continue;
      Mass mass;
      double pull = 0;
      for (const Node node : pieces[piece]) {
        mass = mass + masses_[node];
        rows_->for_each_arc(node, [&](Node target, double weight) {
          if (roots[target] != piece) pull += sides_[target] == own ? -weight : weight;
        });
      }
      const double gain = pull - objective_->expected(mass, totals_[1 - own] - totals_[own] + mass);
      if (pull <= objective_->expected(mass, mass) || gain_ + gain < least_gain) continue;
      for (const Node node : pieces[piece]) cross(node, gain_of_crossing(node));
      any = true;
    }
    return any;
  }

  [[nodiscard]] std::ptrdiff_t count_on(std::size_t side) const {
    return side == 1 ? crossed_ : std::ssize(sides_) - crossed_;
  }

  const Adjacency* rows_;
  std::span<const Mass> masses_;
  const Objective* objective_;
  std::vector<std::uint8_t> sides_;
  std::array<Mass, 2> totals_{};
  std::ptrdiff_t crossed_ = 0;
  double gain_ = 0;
};

}  // namespace lode::inline LODE_ISA::detail
