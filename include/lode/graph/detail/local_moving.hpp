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
/// just moved. So no move depends on the number of threads, and outside hasty sweeps each is a
/// true gain.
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

  /// Visits the nodes whose neighbours have moved, and returns the modularity gained. Where most
  /// will move, a `hasty` sweep tells no neighbours, so a few wishes are stale, and the next sweep
  /// visits all.
  double sweep(std::span<const Node> order, bool hasty) {
    gained_ = 0;
    hasty_ = hasty && batch_size_ > 1;
    if (batch_size_ == 1) {
      for (const Node node : order) {
        if (pending_[node] != 0) grant(node, {no_node, 0});
      }
      return objective_->share(gained_);
    }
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
        const auto [first, size] = parts[part];
        network_.for_each_row(nodes.subspan(first, size), labels_.data(), tallies_[worker].labels,
                              [&, start = first](std::size_t i, std::span<const Node> met) {
                                const Node soon = nodes[std::min(start + i + 4, nodes.size() - 1)];
                                __builtin_prefetch(totals_.address(labels_[soon]));
                                wishes[start + i] =
                                    wish(nodes[start + i], met, tallies_[worker].sums.data());
                              });
      });
      std::size_t wishing = 0;
      for (std::size_t i = 0; i < count; ++i) {
        batch[wishing] = batch[i];
        wishes[wishing] = wishes[i];
        wishing += wishes[i].label != no_node ? 1U : 0U;
      }
      for (std::size_t i = 0; i < wishing; ++i) {
        if (!hasty_) network_.look_ahead(nodes.first(wishing), i);
        const std::size_t soon = std::min(i + 8, wishing - 1);
        __builtin_prefetch(totals_.address(wishes[soon].label), 1);
        __builtin_prefetch(totals_.address(labels_[nodes[soon]]), 1);
        __builtin_prefetch(network_.masses->address(nodes[soon]));
        grant(nodes[i], wishes[i]);
      }
    }
    if (hasty_) std::ranges::fill(pending_, 1);
    return objective_->share(gained_);
  }

 private:
  [[gnu::always_inline]] Choice wish(Node node, std::span<const Node> met, Weight* sums) const {
    const std::size_t first = network_.starts[node];
    const Node own = labels_[node];
    Weight within = 0;
    Weight all = 0;
    for (std::size_t i = 0; i < met.size(); ++i) {
      within += network_.weights[first + i] * (met[i] == own ? 1 : 0);
      all += network_.weights[first + i];
    }
    const Mass mass = (*network_.masses)[node];
    const double staying =
        static_cast<double>(within) - objective_->expected(mass, totals_[own] - mass);
    if (staying >= static_cast<double>(all - within)) return {no_node, 0};

    for (std::size_t i = 0; i < met.size(); ++i) {
      __builtin_prefetch(totals_.address(met[i]));
      sums[met[i]] += network_.weights[first + i];
    }
    sums[own] = 0;
    const Choice best = choose(met, sums, mass, totals_, *objective_, {no_node, 0}, staying);
    return {best.label, best.lead - static_cast<double>(within)};
  }

  void grant(Node node, Choice choice) {
    if (pending_[node] != 0) {
      pending_[node] = 0;
      network_.for_each_row({&node, 1}, labels_.data(), tallies_[0].labels,
                            [&](std::size_t, std::span<const Node> met) {
                              choice = wish(node, met, tallies_[0].sums.data());
                            });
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
    if (hasty_) return;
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
  bool hasty_ = false;
};

/// Splits each community into connected parts: a node that is still alone joins the neighbouring
/// part of its community that gains most. Parts are numbered community by community, which keeps
/// the next level local in memory. `labels` become those of the parts.
template <class Weights, class Weight>
std::vector<Node> refine(const Network<Weights> network, const Objective& objective,
                         std::vector<Node>& labels, Seed seed, std::span<Tally<Weight>> tallies) {
  Groups communities(labels, renumber(labels));
  const Blocks blocks{communities.count(), communities.count() / 256 + 1};
  parallel_for(blocks.count(), tallies.size(), [&](std::size_t block, std::size_t /*worker*/) {
    Random random(seed, block);
    for (std::size_t c = blocks[block].first; c < blocks[block].end(); ++c) {
      random.shuffle(communities[c]);
    }
  });
  // Nodes go by their places in the list of all members, in which a community is a range.
  const std::span<const Node> order = communities.all();
  std::vector<Node> places(order.size());
  std::vector<Node> leaders(order.size());
  Masses totals(order.size(), network.masses->two_sided());
  for (Node place = 0; place < order.size(); ++place) {
    places[order[place]] = leaders[place] = place;
    totals.set(place, (*network.masses)[order[place]]);
  }
  std::vector<std::uint8_t> followed(order.size());
  parallel_for(blocks.count(), tallies.size(), [&](std::size_t block, std::size_t worker) {
    Weight* const sums = tallies[worker].sums.data();
    std::size_t community = blocks[block].first;
    const std::size_t start = communities.start(community);
    network.for_each_row(
        communities.members(blocks[block]), places.data(), tallies[worker].labels,
        [&](std::size_t i, std::span<Node> met) {
          const auto place = static_cast<Node>(start + i);
          if (place == communities.start(community + 1)) ++community;
          if (followed[place] != 0) return;
          const std::size_t lowest = communities.start(community);
          const std::size_t size = communities[community].size();
          std::size_t arc = network.starts[order[place]];
          std::size_t count = 0;
          for (const Node neighbor : met) {
            const bool inside = neighbor - lowest < size;
            const Node leader = met[count] = leaders[inside ? neighbor : place];
            sums[leader] += network.weights[arc++];
            count += inside ? 1U : 0U;
          }
          sums[place] = 0;
          const Mass mass = totals[place];
          const Node best =
              choose(met.first(count), sums, mass, totals, objective, {place, 0}, 0).label;
          if (best == place) return;
          leaders[place] = best;
          followed[best] = 1;
          totals.add(best, mass);
        });
  });
  labels.clear();
  std::vector<Node> numbers(order.size());
  for (Node community = 0, place = 0; place < order.size(); ++place) {
    if (place == communities.start(community + 1)) ++community;
    numbers[place] = static_cast<Node>(labels.size());
    if (leaders[place] == place) labels.push_back(community);
  }
  for (Node& place : places) place = numbers[leaders[place]];
  return places;
}

}  // namespace lode::inline LODE_ISA::detail
