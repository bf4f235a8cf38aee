// A Markov random field on a graph, given by its energy. At temperature T a labelling x has a
// probability in proportion to exp(-energy / T), where
//
//   energy = offset + sum over nodes of cost(v, x_v)
//                   + sum over edges of coupling distance(x_u, x_v).
#pragma once

#include <lode/core/config.hpp>
#include <lode/graph/graph.hpp>
#include <lode/graphical/factor_graph.hpp>
#include <lode/linalg/detail/rows.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct FieldOptions {
  double coupling = 1;     ///< Multiplies that of every edge. Above 0, neighbours tend to agree.
  Numbers couplings = {};  ///< Of any sign, in the order of `for_each_edge`. Empty: the weights.
  /// Between labels: symmetric, not negative and 0 on the diagonal. By default 1 for any two.
  std::optional<NumberRows> distances = {};
  double offset = 0;
};

/// A label for each node.
struct Labelling {
  std::vector<int> labels = {};
  double energy = 0;
};

class PairwiseField {
 public:
  /// `costs` has a row for each node and a column for each label. An arc counts as an edge.
  PairwiseField(const Graph& graph, NumberRows costs, const FieldOptions& options = {})
      : costs_(std::move(costs).release()), offset_(options.offset) {
    if (std::cmp_not_equal(costs_.rows(), graph.node_count())) {
      detail::fail("costs has ", costs_.rows(), " rows; expected one for each of the ",
                   graph.node_count(), " nodes");
    }
    detail::checked("the number of labels", costs_.cols(), 2, Variables::most_states);
    detail::checked_magnitude("costs", detail::rows_in_place(costs_), 1);
    detail::require_values("coupling and offset", std::array{options.coupling, offset_}, 2);
    if (!options.couplings.empty()) {
      detail::require_values("couplings", options.couplings, graph.edge_count());
    }
    if (options.distances) set_distances(*options.distances);
    set_edges(graph, options);
  }

  [[nodiscard]] std::size_t node_count() const { return edges_.nodes(); }
  [[nodiscard]] std::size_t label_count() const { return static_cast<std::size_t>(costs_.cols()); }
  [[nodiscard]] const Matrix<double>& costs() const { return costs_; }
  /// Empty if any two labels are 1 apart.
  [[nodiscard]] const Matrix<double>& distances() const { return distances_; }
  /// For lode's own algorithms, of labels that are known to fit.
  [[nodiscard]] double distance(int a, int b) const {
    if (distances_.size() > 0) return distances_(a, b);
    return a == b ? 0 : 1;
  }
  /// For lode's own algorithms: each edge both ways, with its coupling as the weight, and no loops.
  [[nodiscard]] const detail::Adjacency& edges() const { return edges_; }

  [[nodiscard]] std::vector<int> checked_labels(const Integers& labels) const {
    require_labels(labels);
    return detail::to_vector<int>(labels);
  }

  [[nodiscard]] double energy(const Integers& labels) const {
    return labelling(checked_labels(labels)).energy;
  }

  /// The labels with their energy.
  [[nodiscard]] Labelling labelling(std::vector<int> labels) const {
    require_labels(labels);
    double total = offset_;
    for (Node v = 0; v < node_count(); ++v) {
      double own = 0;
      edges_.for_each_arc(
          v, [&](Node u, double coupling) { own += coupling * distance(labels[v], labels[u]); });
      total += own / 2 + costs_(v, labels[v]);
    }
    return {std::move(labels), total};
  }

  /// For exact inference. The weight of each labelling is exp(-energy / temperature).
  [[nodiscard]] FactorGraph factor_graph(double temperature = 1) const {
    detail::checked_positive("temperature", temperature);
    std::vector<Factor> factors;
    const auto add = [&](NamesOrNumbers scope, std::size_t entries, auto energy_at) {
      Numbers values(std::vector<double>(entries, 0));
      for (std::size_t i = 0; i < entries; ++i) {
        const double exponent = -energy_at(static_cast<int>(i)) / temperature;
        if (std::abs(exponent) > 700) {
          detail::fail("a factor would hold exp(", exponent, "); expected a higher temperature");
        }
        values[i] = std::exp(exponent);
      }
      factors.push_back({std::move(scope), std::move(values)});
    };
    const std::size_t size = label_count();
    const double share = 2 * offset_ / static_cast<double>(2 * node_count() + edges_.arcs());
    detail::require_memory("the factors", 8 * static_cast<double>(edges_.arcs() * size * size));
    for (Node v = 0; v < node_count(); ++v) {
      add({v}, size, [&](int label) { return share + costs_(v, label); });
      edges_.for_each_arc(v, [&, count = static_cast<int>(size)](Node u, double coupling) {
        if (u > v) {
          add({v, u}, size * size,
              [&](int i) { return share + coupling * distance(i / count, i % count); });
        }
      });
    }
    return {Variables::of_sizes(std::vector(node_count(), size)), factors};
  }

 private:
  template <class Labels>
  void require_labels(const Labels& labels) const {
    if (labels.size() != node_count()) {
      detail::fail("there are ", labels.size(), " labels; expected ", node_count());
    }
    for (const std::int64_t label : labels) detail::checked("a label", label, 0, costs_.cols() - 1);
  }

  void set_distances(const Matrix<double>& distances) {
    detail::checked_magnitude("distances", detail::rows_in_place(distances), 1);
    if (distances.rows() != costs_.cols() || distances.cols() != costs_.cols() ||
        distances != distances.transpose() || distances.minCoeff() < 0 ||
        !distances.diagonal().isZero(0)) {
      detail::fail("distances must be ", costs_.cols(), " x ", costs_.cols(),
                   ", symmetric, not negative, and 0 on the diagonal");
    }
    distances_ = distances;
  }

  void set_edges(const Graph& graph, const FieldOptions& options) {
    struct Link {
      Node low;
      Node high;
      double coupling;
    };
    std::vector<Link> links;
    links.reserve(graph.edge_count());
    edges_.offsets.assign(graph.node_count() + 1, 0);
    graph.for_each_edge([&, e = std::size_t{0}](WeightedEdge edge) mutable {
      const double own = options.couplings.empty() ? edge.weight : options.couplings[e++];
      if (edge.from == edge.to) return;
      links.push_back(
          {std::min(edge.from, edge.to), std::max(edge.from, edge.to), options.coupling * own});
      ++edges_.offsets[edge.from];
      ++edges_.offsets[edge.to];
    });
    if (graph.is_directed()) {
      std::ranges::sort(links, {},
                        [](Link link) { return std::tuple(link.low, link.high, link.coupling); });
    }
    std::partial_sum(edges_.offsets.begin(), edges_.offsets.end(), edges_.offsets.begin());
    edges_.allocate_arcs(
        detail::checked("twice the number of edges", Integer(2 * links.size()), 0));
    // Filling each row from its end leaves the offsets at the starts.
    std::ranges::reverse(links);
    for (const Link link : links) {
      for (const auto& [from, to] :
           {std::pair(link.low, link.high), std::pair(link.high, link.low)}) {
        edges_.targets[--edges_.offsets[from]] = to;
        edges_.weights[edges_.offsets[from]] = link.coupling;
      }
    }
  }

  Matrix<double> costs_;
  Matrix<double> distances_;
  double offset_;
  detail::Adjacency edges_{.weighted = true};
};

}  // namespace lode::inline LODE_ISA
