// The two steps of Leiden that move single nodes.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/core/random.hpp>
#include <lode/graph/detail/network.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

struct Choice {
  Node label;
  double lead;  ///< The node's weight to that community, less its weight to its own.
};

/// The label in `met` whose group gains most from a node of this mass, if above `best_gain`.
template <class Weight>
[[gnu::always_inline]] inline Choice choose(std::span<const Node> met, Weight* sums, Mass mass,
                                            const Masses& totals, const Objective& objective,
                                            Choice best, double best_gain) {
  const Mass price{mass.out * objective.price(), mass.in * objective.price()};
  for (const Node label : met) {
    const auto weight = static_cast<double>(std::exchange(sums[label], 0));
    const Mass total = totals[label];
    const double gain = weight - (price.out * total.in + price.in * total.out);
    if (gain > best_gain && weight > 0) [[unlikely]] {
      best = {label, weight};
      best_gain = gain;
    }
  }
  return best;
}

/// Moves nodes to the neighbouring community that gains most.
///
/// Threads work out the wishes of a batch of nodes against frozen labels. One thread then grants
/// them in order, each checked against the present totals, and worked out anew if a neighbour has
/// just moved. So every move is a true gain, and none depends on the number of threads.
template <class Weights>
class LocalMoving {
  using Weight = typename Network<Weights>::Weight;

 public:
  LocalMoving(const Network<Weights>& network, const Objective& objective, std::span<Node> labels,
              std::span<Tally<Weight>> tallies)
      : network_(network),
        objective_(&objective),
        labels_(labels),
        tallies_(tallies),
        totals_(network.masses->summed_by(labels, labels.size())),
        pending_(labels.size(), 1),
        batch_size_(
            network.arcs < 1U << 16U ? 1 : std::clamp<std::size_t>(labels.size() / 32, 1, 2048)) {}

  /// Visits the nodes whose neighbours have moved, and returns the modularity gained.
  double sweep(std::span<const Node> order) {
    gained_ = 0;
    std::vector<Node> batch(batch_size_);
    std::vector<Choice> wishes(batch_size_);
    for (std::size_t next = 0; next < order.size();) {
      std::size_t count = 0;
      for (; next < order.size() && count < batch_size_; ++next) {
        batch[count] = order[next];
        count += std::exchange(pending_[order[next]], 0);
      }
      const std::span<const Node> nodes(batch.data(), count);
      const Blocks parts{count, std::max<std::size_t>(8, count / (4 * tallies_.size()) + 1)};
      parallel_for(parts.count(), tallies_.size(), [&](std::size_t part, std::size_t worker) {
        for (std::size_t i = parts[part].first; i < parts[part].end(); ++i) {
          network_.look_ahead(nodes, i);
          wishes[i] = wish(nodes[i], tallies_[worker]);
        }
      });
      for (std::size_t i = 0; i < count; ++i) {
        if (wishes[i].label != no_node) grant(nodes[i], wishes[i]);
      }
    }
    return objective_->share(gained_);
  }

 private:
  [[gnu::always_inline]] Choice wish(Node node, Tally<Weight>& tally) const {
    const std::span<const Node> row = network_.row(node);
    const Node* const labels = labels_.data();
    const std::size_t first = network_.starts[node];
    const Node own = labels[node];
    Node* const met = tally.room_for(row.size());
    Weight within = 0;
    Weight all = 0;
    for (std::size_t i = 0; i < row.size(); ++i) {
      met[i] = labels[row[i]];
      within += network_.weights[first + i] * (met[i] == own ? 1 : 0);
      all += network_.weights[first + i];
    }
    const Mass mass = (*network_.masses)[node];
    const double staying =
        static_cast<double>(within) - objective_->expected(mass, totals_[own] - mass);
    if (staying >= static_cast<double>(all - within)) return {no_node, 0};

    Weight* const sums = tally.sums.data();
    for (std::size_t i = 0; i < row.size(); ++i) sums[met[i]] += network_.weights[first + i];
    sums[own] = 0;
    const Choice best =
        choose({met, row.size()}, sums, mass, totals_, *objective_, {no_node, 0}, staying);
    return {best.label, best.lead - static_cast<double>(within)};
  }

  void grant(Node node, Choice choice) {
    if (pending_[node] != 0) {
      pending_[node] = 0;
      choice = wish(node, tallies_[0]);
      if (choice.label == no_node) return;
    }
    const Mass mass = (*network_.masses)[node];
    const Mass left = totals_[labels_[node]] - mass;
    const double cost = objective_->expected(mass, totals_[choice.label]);
    const double gain = choice.lead - cost + objective_->expected(mass, left);
    if (gain <= 1e-12 * (std::abs(choice.lead) + cost)) {
      pending_[node] = 1;
      return;
    }
    gained_ += gain;
    totals_.set(labels_[node], left);
    totals_.add(labels_[node] = choice.label, mass);
    std::uint8_t* const pending = pending_.data();
    for (const Node neighbor : network_.row(node)) pending[neighbor] = 1;
  }

  Network<Weights> network_;
  const Objective* objective_;
  std::span<Node> labels_;
  std::span<Tally<Weight>> tallies_;
  Masses totals_;
  Buffer<std::uint8_t> pending_;
  std::size_t batch_size_;
  double gained_ = 0;
};

/// Splits each community into connected parts: a node that is still alone joins the neighbouring
/// part of its community that gains most. A part is named after one of its nodes.
template <class Weights, class Weight>
std::vector<Node> refine(const Network<Weights> network, const Objective& objective,
                         std::span<const Node> labels, Groups& communities, Seed seed,
                         std::span<Tally<Weight>> tallies) {
  std::vector<Node> parts(labels.size());
  std::iota(parts.begin(), parts.end(), 0);
  Masses totals = *network.masses;
  std::vector<std::uint8_t> joined(labels.size());
  const Blocks blocks{communities.count(), communities.count() / 256 + 1};
  parallel_for(blocks.count(), tallies.size(), [&](std::size_t block, std::size_t worker) {
    Random random(seed, block);
    for (std::size_t c = blocks[block].first; c < blocks[block].end(); ++c)
      random.shuffle(communities[c]);
    const std::span<const Node> order = communities.all()
                                            .first(communities.start(blocks[block].end()))
                                            .subspan(communities.start(blocks[block].first));
    Weight* const sums = tallies[worker].sums.data();
    for (std::size_t i = 0; i < order.size(); ++i) {
      network.look_ahead(order, i);
      const Node node = order[i];
      if (joined[node] != 0) continue;
      const std::span<const Node> row = network.row(node);
      Node* const met = tallies[worker].room_for(row.size());
      const Node own = labels[node];
      const std::size_t first = network.starts[node];
      std::size_t count = 0;
      for (std::uint32_t j = 0; j < row.size(); ++j) {
        met[count] = j;
        count += labels[row[j]] == own ? 1U : 0U;
      }
      for (Node& entry : std::span(met, count)) {
        const Weight weight = network.weights[first + entry];
        entry = parts[row[entry]];
        sums[entry] += weight;
      }
      const Mass mass = totals[node];
      const Node best = choose({met, count}, sums, mass, totals, objective, {node, 0}, 0).label;
      if (best == node) continue;
      parts[node] = best;
      joined[best] = 1;
      totals.add(best, mass);
    }
  });
  return parts;
}

}  // namespace lode::inline LODE_ISA::detail
