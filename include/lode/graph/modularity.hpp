// The modularity of Girvan and Newman: the share of edge weight inside communities, less
// `resolution` times the share that a random graph would put there. Directed graphs follow Leicht
// and Newman (2008). A graph with no weight has modularity 0. The time is linear in the edges.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/graph/graph.hpp>
#include <lode/graph/partition.hpp>
#include <lode/linalg/vector.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

enum class NullModel : std::uint8_t {
  configuration,  ///< Every node keeps its total weight, out and in.
  erdos_renyi,    ///< Every pair of distinct nodes is alike.
};

struct ModularityOptions {
  double resolution = 1;  ///< Higher values favour smaller communities.
  NullModel null_model = NullModel::configuration;
};

struct Communities : Partition {
  bool operator==(const Communities&) const = default;

  double modularity = 0;
};

namespace detail {

/// What the null model knows of a node or a group.
struct Mass {
  Mass operator+(Mass other) const { return {out + other.out, in + other.in}; }
  Mass operator-(Mass other) const { return {out - other.out, in - other.in}; }

  double out = 0;
  double in = 0;
};

/// One number each where out and in are equal.
class Masses {
 public:
  Masses(std::size_t count, bool two_sided)
      : shift_(two_sided ? 1 : 0), values_(count << shift_, 0) {}

  [[nodiscard]] std::size_t size() const { return values_.size() >> shift_; }
  [[nodiscard]] bool two_sided() const { return shift_ == 1; }
  [[nodiscard]] const double* address(std::size_t i) const { return &values_[i << shift_]; }
  Mass operator[](std::size_t i) const { return {address(i)[0], address(i)[shift_]}; }

  void set(std::size_t i, Mass mass) {
    values_[i << shift_] = mass.out;
    values_[(i << shift_) + shift_] = mass.in;
  }
  void add(std::size_t i, Mass mass) { set(i, (*this)[i] + mass); }

  [[nodiscard]] Masses summed_by(std::span<const Node> labels, std::size_t count) const {
    Masses sums(count, two_sided());
    for (std::size_t i = 0; i < labels.size(); ++i) sums.add(labels[i], (*this)[i]);
    return sums;
  }

 private:
  std::size_t shift_;
  Buffer<double> values_;
};

/// Modularity in terms of the weight that joins two groups, whichever way its arcs point.
class Objective {
 public:
  template <class Options>
  Objective(const Graph& graph, const Options& options)
      : uniform_(options.null_model == NullModel::erdos_renyi),
        masses_(graph.node_count(), graph.is_directed() && !uniform_) {
    for (std::size_t node = 0; node < masses_.size(); ++node) {
      const double out = GraphRows::out(graph).strength(node);
      const double in = graph.is_directed() ? GraphRows::in(graph).strength(node) : out;
      masses_.set(node, uniform_ ? Mass{1, 1} : Mass{out, in});
      weight_ += graph.is_directed() ? out : out / 2;
    }
    const double resolution = checked_non_negative("resolution", options.resolution);
    if (resolution > 1e12) fail("resolution is ", resolution, "; expected at most 1e12");
    const auto nodes = static_cast<double>(masses_.size());
    if (uniform_ && nodes > 1) price_ = resolution * weight_ / (nodes * (nodes - 1));
    if (!uniform_ && weight_ > 0) {
      price_ = resolution / (graph.is_directed() ? weight_ : 4 * weight_);
    }
  }

  [[nodiscard]] const Masses& node_masses() const { return masses_; }
  [[nodiscard]] double price() const { return price_; }

  /// The weight that the null model expects between two groups, times the resolution.
  [[nodiscard]] double expected(Mass a, Mass b) const {
    return price_ * (a.out * b.in + a.in * b.out);
  }

  /// A weight as a change in modularity.
  [[nodiscard]] double share(double weight) const { return weight_ == 0 ? 0 : weight / weight_; }

  [[nodiscard]] double modularity(double weight_inside, const Masses& groups) const {
    double squares = uniform_ ? -static_cast<double>(masses_.size()) : 0;
    for (std::size_t i = 0; i < groups.size(); ++i) squares += groups[i].out * groups[i].in;
    return share(weight_inside - price_ * squares);
  }

 private:
  bool uniform_;
  Masses masses_;
  double weight_ = 0;
  double price_ = 0;
};

}  // namespace detail

/// `labels` has an integer for each node.
inline double modularity(const Graph& graph, const Integers& labels,
                         const ModularityOptions& options = {}) {
  using namespace detail;
  if (labels.size() != graph.node_count()) {
    fail("labels has ", labels.size(), " entries; expected one for each of the ",
         graph.node_count(), " nodes");
  }
  std::vector<std::int64_t> distinct;
  if (std::ranges::any_of(labels,
                          [&](auto label) { return label < 0 || label >= std::ssize(labels); })) {
    distinct = labels;
    std::ranges::sort(distinct);
  }
  std::vector<Node> groups(labels.size());
  std::ranges::transform(labels, groups.begin(), [&](std::int64_t label) {
    return static_cast<Node>(
        distinct.empty() ? label : std::ranges::lower_bound(distinct, label) - distinct.begin());
  });
  const Adjacency& rows = GraphRows::out(graph);
  double inside = 0;
  with_weights(rows, [&](auto weights) {
    for (Node node = 0; node < groups.size(); ++node) {
      decltype(weights[0] + 0) own = 0;
      for (std::size_t arc = rows.offsets[node]; arc < rows.offsets[node + 1]; ++arc) {
        own += weights[arc] * (groups[rows.targets[arc]] == groups[node] ? 1 : 0);
      }
      inside += static_cast<double>(own);
    }
  });
  const Objective objective(graph, options);
  return objective.modularity(graph.is_directed() ? inside : inside / 2,
                              objective.node_masses().summed_by(groups, groups.size()));
}

}  // namespace lode::inline LODE_ISA
