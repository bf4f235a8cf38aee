// Plans the one operation of exact inference: the product of some tables, summed onto others.
//
// Small inputs are multiplied among themselves first, and small outputs are taken from a table of
// their union, so that few tables meet the whole scope. A large scope is shared among threads by
// the states of a few variables.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/graphical/detail/tile_contraction.hpp>

#include <algorithm>
#include <cstddef>
#include <deque>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

inline Scope united(const Scope& a, const Scope& b) {
  Scope both;
  both.reserve(a.size() + b.size());
  std::ranges::set_union(a, b, std::back_inserter(both));
  return both;
}

template <class Table>
struct TableGroup {
  Scope scope;
  double entries;
  std::vector<Table*> members;
};

/// Joins the smallest group to its nearest, again and again, into unions of at most `most` entries.
template <class Table>
std::vector<TableGroup<Table>> grouped_tables(std::span<Table* const> tables, StateCounts sizes,
                                              double most) {
  std::vector<TableGroup<Table>> open;
  std::vector<TableGroup<Table>> closed;
  open.reserve(tables.size());
  for (Table* table : tables) {
    open.push_back({table->scope, joint_states(table->scope, sizes), {table}});
  }
  while (!open.empty()) {
    std::iter_swap(std::ranges::min_element(open, {}, &TableGroup<Table>::entries), open.end() - 1);
    TableGroup<Table> smallest = std::move(open.back());
    open.pop_back();
    const auto joined_entries = [&](const TableGroup<Table>& other) {
      return joint_states(united(smallest.scope, other.scope), sizes);
    };
    const auto nearest = std::ranges::min_element(open, {}, joined_entries);
    if (nearest == open.end() || joined_entries(*nearest) > most) {
      closed.push_back(std::move(smallest));
      continue;
    }
    nearest->entries = joined_entries(*nearest);
    nearest->scope = united(smallest.scope, nearest->scope);
    nearest->members.insert(nearest->members.end(), smallest.members.begin(),
                            smallest.members.end());
  }
  return closed;
}

template <class Semiring>
class Contraction {
 public:
  using Inputs = std::span<const FactorTable* const>;
  using Outputs = std::span<FactorTable* const>;

  Contraction(StateCounts sizes, Integer threads) : sizes_(sizes), threads_(threads), workers_(1) {}

  /// Fills the outputs, which have their scopes. Every scope is an ascending part of `scope`.
  void run(const Scope& scope, Inputs inputs, Outputs outputs) {  // NOLINT(misc-no-recursion)
    const double entries = joint_states(scope, sizes_);
    if (entries < 2048) return run_in_parts(scope, inputs, outputs, {});

    std::deque<FactorTable> made;
    std::vector<const FactorTable*> factors;
    for (const auto& group : grouped_tables(inputs, sizes_, entries / 3)) {
      if (group.members.size() > 1) {
        run(group.scope, group.members, std::array{&made.emplace_back(FactorTable{group.scope})});
      }
      factors.push_back(group.members.size() > 1 ? &made.back() : group.members[0]);
    }
    const auto groups = grouped_tables(outputs, sizes_, entries / 3);
    const Scope split = entries < 1e5 ? Scope() : split_variables(scope, groups, entries);
    std::vector<FactorTable*> sums;
    for (const auto& group : groups) {
      Scope wider = united(group.scope, split);
      const bool direct = group.members.size() == 1 && wider == group.scope;
      sums.push_back(direct ? group.members[0] : &made.emplace_back(FactorTable{std::move(wider)}));
    }
    run_in_parts(scope, factors, sums, split);
    for (std::size_t g = 0; g < groups.size(); ++g) {
      if (sums[g] != groups[g].members[0]) {
        run(sums[g]->scope, std::array<const FactorTable*, 1>{sums[g]}, groups[g].members);
      }
    }
  }

 private:
  /// Each part needs its own copy of an output that lacks these variables, so few may.
  [[nodiscard]] Scope split_variables(const Scope& scope,
                                      const std::vector<TableGroup<FactorTable>>& groups,
                                      double entries) const {
    const std::span outer =
        std::span(scope).first(TileContraction<Semiring>::outer_count(scope, sizes_));
    Scope split;
    const auto copied_entries = [&](Node v) {
      const Scope tried = united(split, {v});
      double total = tried == split ? entries : 0;
      for (const auto& group : groups) {
        const Scope wider = united(group.scope, tried);
        if (wider != group.scope) total += joint_states(wider, sizes_);
      }
      return total;
    };
    while (!outer.empty() && joint_states(split, sizes_) < std::clamp(entries / 1e6, 4.0, 32.0)) {
      const Node best = std::ranges::min(outer, {}, copied_entries);
      if (copied_entries(best) > entries / 6) break;
      split = united(split, {best});
    }
    return split;
  }

  void run_in_parts(const Scope& scope, Inputs inputs, Outputs outputs, const Scope& split) {
    const std::size_t parts = entry_count(split, sizes_);
    workers_.resize(std::max(workers_.size(), choose_threads(threads_, parts)));
    for (FactorTable* output : outputs) {
      output->values.resize(entry_count(output->scope, sizes_));
      const Blocks pages{output->values.size(), std::size_t{1} << 18U};
      parallel_for(pages.count(), workers_.size(), [&](std::size_t p, std::size_t /*worker*/) {
        std::fill_n(&output->values[pages[p].first], pages[p].size, Semiring::zero);
      });
    }
    parallel_for(parts, workers_.size(), [&](std::size_t part, std::size_t worker) {
      workers_[worker].run(scope, sizes_, inputs, outputs, split, part);
    });
  }

  StateCounts sizes_;
  Integer threads_;
  std::vector<TileContraction<Semiring>> workers_;
};

}  // namespace lode::inline LODE_ISA::detail
