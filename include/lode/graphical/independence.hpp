// The independences that a Bayesian network's arrows imply, whatever its tables.
//
// D-separation is by Bayes ball (Shachter 1998), in time linear in the size of the network.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graphical/bayes_net.hpp>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

/// Whether every path between the two sets is blocked. The three sets have no variable in common.
inline bool d_separated(const BayesNet& net, const NamesOrNumbers& first,
                        const NamesOrNumbers& second, const NamesOrNumbers& given = {}) {
  NamesOrNumbers all = first;
  all.insert(all.end(), second.begin(), second.end());
  all.insert(all.end(), given.begin(), given.end());
  const std::vector<Node> listed = net.variables().indices(all);
  std::vector<bool> observed(net.variable_count());
  for (const Node v : std::span(listed).last(given.size())) observed[v] = true;

  std::vector<bool> from_child(net.variable_count());
  std::vector<bool> from_parent(net.variable_count());
  std::vector<std::pair<Node, bool>> balls;
  const auto send = [&](std::span<const Node> targets, bool upward) {
    for (const Node target : targets) {
      auto reached = upward ? from_child[target] : from_parent[target];
      if (!reached) balls.emplace_back(target, upward);
      reached = true;
    }
  };
  send(std::span(listed).first(first.size()), /*upward=*/true);
  while (!balls.empty()) {
    const auto [v, upward] = balls.back();
    balls.pop_back();
    if (observed[v] != upward) send(net.parents(v), /*upward=*/true);
    if (!observed[v]) send(net.children(v), /*upward=*/false);
  }
  return std::ranges::none_of(std::span(listed).subspan(first.size(), second.size()),
                              [&](Node v) { return from_child[v] || from_parent[v]; });
}

/// The variables that share a factor with this one, in order. In a network, these are its parents,
/// its children and their other parents.
inline std::vector<Node> markov_blanket(const DiscreteModel& model, const NameOrNumber& variable) {
  const Node own = model.variables().index(variable);
  std::vector<Node> blanket;
  for (const detail::FactorTable& factor : model.tables()->factors) {
    if (std::ranges::count(factor.scope, own) > 0) {
      std::ranges::remove_copy(factor.scope, std::back_inserter(blanket), own);
    }
  }
  std::ranges::sort(blanket);
  blanket.erase(std::ranges::unique(blanket).begin(), blanket.end());
  return blanket;
}

}  // namespace lode::inline LODE_ISA
