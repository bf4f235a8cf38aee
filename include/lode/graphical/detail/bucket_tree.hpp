// The junction tree of an elimination order, with a clique for each variable (Dechter 1999).
//
// Variables are renumbered in that order. Bucket i multiplies the factors and messages whose first
// variable is i, sums that variable out, and sends the rest to the bucket of its own first
// variable. A last bucket holds the variables that are kept, and joins the pieces of a forest.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graphical/detail/conditioned.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

struct Bucket {
  Scope scope = {};
  std::vector<std::size_t> factors = {};
  std::vector<std::size_t> children = {};
};

struct BucketTree {
  /// `order` may also list variables that are kept or not free.
  BucketTree(const Conditioned& model, const Scope& order, const Scope& kept)
      : ranks(model.sizes.size(), no_node) {
    for (const Node v : order) {
      if (model.is_free(v) && std::ranges::count(kept, v) == 0) variables.push_back(v);
    }
    buckets.resize(variables.size() + 1);
    variables.insert(variables.end(), kept.begin(), kept.end());
    for (Node rank = 0; rank < variables.size(); ++rank) {
      ranks[variables[rank]] = rank;
      sizes.push_back(model.sizes[variables[rank]]);
      buckets[std::min<std::size_t>(rank, root())].scope.push_back(rank);
    }
    for (std::size_t f = 0; f < model.factors.size(); ++f) {
      const Scope scope = ranked(model.factors[f].scope);
      join(scope).factors.push_back(f);
    }
    for (std::size_t b = 0; b < buckets.size(); ++b) {
      Scope& scope = buckets[b].scope;
      std::ranges::sort(scope);
      scope.erase(std::ranges::unique(scope).begin(), scope.end());
      entries += joint_states(scope, sizes);
      if (b == root()) break;
      message_entries += joint_states(separator(b), sizes);
      if (scope.size() > 1) join(separator(b)).children.push_back(b);
    }
  }

  [[nodiscard]] std::size_t root() const { return buckets.size() - 1; }
  [[nodiscard]] std::span<const Node> separator(std::size_t bucket) const {
    return std::span(buckets[bucket].scope).subspan(1);
  }

  [[nodiscard]] Scope ranked(Scope scope) const {
    for (Node& v : scope) v = ranks[v];
    std::ranges::sort(scope);
    return scope;
  }

  /// A table of the model, laid out for the tree.
  [[nodiscard]] FactorTable taken_in(const FactorTable& table, StateCounts model_sizes) const {
    Scope scope = table.scope;
    std::ranges::sort(scope, {}, [&](Node v) { return ranks[v]; });
    FactorTable laid_out = rearranged(table, std::move(scope), model_sizes);
    for (Node& v : laid_out.scope) v = ranks[v];
    return laid_out;
  }

  /// The reverse.
  [[nodiscard]] FactorTable given_back(FactorTable table, const Scope& scope,
                                       StateCounts model_sizes) const {
    for (Node& rank : table.scope) rank = variables[rank];
    return table.scope == scope ? std::move(table) : rearranged(table, scope, model_sizes);
  }

  Scope variables;  ///< By rank.
  Scope ranks;
  std::vector<std::size_t> sizes;  ///< By rank.
  std::vector<Bucket> buckets;
  double entries = 0;
  double message_entries = 0;

 private:
  Bucket& join(std::span<const Node> scope) {
    Bucket& bucket = buckets[std::min<std::size_t>(scope[0], root())];
    bucket.scope.insert(bucket.scope.end(), scope.begin(), scope.end());
    return bucket;
  }
};

}  // namespace lode::inline LODE_ISA::detail
