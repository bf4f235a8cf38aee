// Small, awkward graphs, and their dense matrices to check answers against.
#pragma once

#include <lode/core/random.hpp>
#include <lode/graph/graph.hpp>
#include <lode/linalg/matrix.hpp>

#include <span>
#include <vector>

namespace test {

/// The seed chooses the size and density, and whether there are directions and weights. Loops,
/// repeats, isolated nodes and weights of 0 all occur.
inline lode::Graph awkward_graph(std::uint64_t seed, std::size_t most_nodes = 30) {
  lode::Random random(seed);
  const std::size_t nodes = 1 + random.below(most_nodes);
  std::vector<lode::WeightedEdge> weighted(random.below(nodes * (1 + random.below(5))));
  std::vector<lode::Edge> plain;
  for (lode::WeightedEdge& edge : weighted) {
    edge = {random.below(nodes), random.below(nodes), static_cast<double>(random.below(12)) / 4};
    plain.emplace_back(edge.from, edge.to);
  }
  const auto build = [&](const auto& edges) {
    return seed % 2 == 0 ? lode::Graph::directed(nodes, edges)
                         : lode::Graph::undirected(nodes, edges);
  };
  return seed % 4 < 2 ? build(plain) : build(weighted);
}

/// An undirected loop counts twice.
inline Eigen::MatrixXd adjacency_of(const lode::Graph& graph) {
  const auto nodes = static_cast<Eigen::Index>(graph.node_count());
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(nodes, nodes);
  graph.for_each_edge([&](lode::WeightedEdge edge) {
    matrix(edge.from, edge.to) += edge.weight;
    if (!graph.is_directed()) matrix(edge.to, edge.from) += edge.weight;
  });
  return matrix;
}

inline Eigen::VectorXd vector_of(std::span<const double> values) {
  return Eigen::Map<const Eigen::VectorXd>(values.data(), std::ssize(values));
}

inline lode::Graph grid(int side) {
  std::vector<lode::Edge> edges;
  for (int node = 0; node < side * side; ++node) {
    if (node % side > 0) edges.emplace_back(node - 1, node);
    if (node >= side) edges.emplace_back(node - side, node);
  }
  return lode::Graph::undirected(side * side, edges);
}

}  // namespace test
