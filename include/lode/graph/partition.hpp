// A division of the nodes into groups.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/graph/edge.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

/// Groups are numbered from 0, largest first. Of equal ones, that with the lowest node is first.
struct Partition {
  [[nodiscard]] std::size_t count() const { return sizes.size(); }

  /// The nodes of one group, in order.
  [[nodiscard]] std::vector<Node> members(Integer group) const {
    detail::checked("group", group, 0, std::ssize(sizes) - 1);
    std::vector<Node> nodes;
    for (Node node = 0; node < labels.size(); ++node) {
      if (labels[node] == group) nodes.push_back(node);
    }
    return nodes;
  }

  bool operator==(const Partition&) const = default;

  std::vector<int> labels = {};
  std::vector<std::size_t> sizes = {};
};

namespace detail {

/// Renumbers labels, each below their count, in order of first appearance. Returns how many differ.
inline std::size_t renumber(std::span<Node> labels) {
  std::vector<Node> numbers(labels.size(), no_node);
  Node count = 0;
  for (Node& label : labels) {
    if (numbers[label] == no_node) numbers[label] = count++;
    label = numbers[label];
  }
  return count;
}

/// The nodes with each label, in order.
class Groups {
 public:
  Groups(std::span<const Node> labels, std::size_t count)
      : starts_(count + 2), members_(labels.size()) {
    for (const Node label : labels) ++starts_[label + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (Node node = 0; node < labels.size(); ++node) members_[starts_[labels[node] + 1]++] = node;
  }

  [[nodiscard]] std::size_t count() const { return starts_.size() - 2; }
  [[nodiscard]] std::span<const Node> all() const { return members_; }
  [[nodiscard]] std::size_t start(std::size_t group) const { return starts_[group]; }
  std::span<Node> operator[](std::size_t group) { return members({group, 1}); }
  std::span<Node> members(IndexRange groups) {
    return {members_.data() + starts_[groups.first], members_.data() + starts_[groups.end()]};
  }

 private:
  std::vector<Node> starts_;
  std::vector<Node> members_;
};

inline Partition to_partition(std::vector<Node> labels) {
  std::vector<Node> sizes(renumber(labels));
  for (const Node label : labels) ++sizes[label];
  const Node largest = sizes.empty() ? 0 : std::ranges::max(sizes);
  for (Node& size : sizes) size = largest - size;
  const Groups by_size(sizes, largest);

  Partition partition{std::vector<int>(labels.size()), std::vector<std::size_t>(sizes.size())};
  std::vector<int> ranks(sizes.size());
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    ranks[by_size.all()[rank]] = static_cast<int>(rank);
    partition.sizes[rank] = largest - sizes[by_size.all()[rank]];
  }
  std::ranges::transform(labels, partition.labels.begin(),
                         [&](Node label) { return ranks[label]; });
  return partition;
}

}  // namespace detail

}  // namespace lode::inline LODE_ISA
