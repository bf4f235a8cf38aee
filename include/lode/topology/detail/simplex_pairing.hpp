// The barcode of a simplicial filtration, one dimension at a time from 0, and a cycle for each bar.
//
// A filtration lists only its critical simplices. Each of the others is matched with a face or a
// coface of the same value (Forman 1998), and is never made unless a boundary leads to it.
#pragma once

#include <lode/core/config.hpp>
#include <lode/topology/barcode.hpp>
#include <lode/topology/detail/annotations.hpp>
#include <lode/topology/detail/simplex_table.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <queue>
#include <span>
#include <tuple>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// Simplices of one dimension, in the order in which they enter. A face's time is never later.
struct TimedSimplices {
  [[nodiscard]] std::size_t size() const { return times.size(); }
  std::span<const Node> operator[](std::size_t i) const {
    const std::size_t width = vertices.size() / size();
    return {&vertices[i * width], width};
  }

  std::vector<std::uint32_t> times;
  std::vector<Node> vertices;
};

/// The vertex that makes a simplex into the coface that it is matched with, if any.
struct MatchedCoface {
  Node vertex = no_node;
  std::uint32_t time = 0;
};

struct MorseFiltration {
  std::vector<TimedSimplices> critical;  ///< Up to one dimension above the last that is wanted.
  std::function<double(std::uint32_t time)> value;
  std::function<MatchedCoface(std::span<const Node>)> coface;
};

/// The classes of one dimension, and the simplices one higher that end them.
class DimensionPairing {
 public:
  /// `births` are places among the critical simplices of this dimension.
  DimensionPairing(const MorseFiltration& filtration, std::size_t dimension,
                   std::vector<std::uint32_t> births, PrimeField field)
      : filtration_(&filtration),
        cells_(&filtration.critical[dimension]),
        cofaces_(&filtration.critical[dimension + 1]),
        field_(field),
        table_(dimension),
        births_(std::move(births)),
        deaths_(births_.size(), no_node) {
    for (const std::uint32_t birth : births_) table_.insert((*cells_)[birth]);
  }

  /// Returns the cofaces that end nothing, which are the next dimension's births.
  std::vector<std::uint32_t> pair() {
    Annotations annotations(births_.size(), field_);
    std::vector<std::uint32_t> unused;
    std::vector<CellTerm> faces;
    std::size_t born = 0;
    for (std::uint32_t i = 0; i < cofaces_->size(); ++i) {
      while (born < births_.size() && birth_time(born) <= cofaces_->times[i]) ++born;
      std::optional<std::uint32_t> ended;
      if (born + unused.size() > i) {
        faces.clear();
        simplex_.assign_range((*cofaces_)[i]);
        append_faces(simplex_, faces);
        ended = annotations.fill(faces, [&](std::uint32_t cell, std::vector<CellTerm>& terms) {
          if (const Node vertex = filtration_->coface(table_[cell]).vertex; vertex != no_node) {
            append_equivalent(cell, vertex, terms);
          }
        });
      }
      if (ended) {
        deaths_[*ended] = i;
      } else {
        unused.push_back(i);
      }
    }
    return unused;
  }

  /// In the order of their births.
  [[nodiscard]] std::vector<Bar> bars() {
    std::vector<Bar> all;
    for (std::size_t i = 0; i < births_.size(); ++i) {
      const bool dies = deaths_[i] != no_node;
      Bar bar{{filtration_->value(birth_time(i)),
               dies ? filtration_->value(cofaces_->times[deaths_[i]]) : infinity<double>()}};
      if (dies && bar.birth == bar.death) continue;
      bar.birth_simplex.assign_range(table_[i]);
      if (dies) bar.death_simplex.assign_range((*cofaces_)[deaths_[i]]);
      if (!cycles_.empty()) {
        bar.cycle = dies ? chain_of(cycles_[i].cycle, table_) : std::move(cycles_[i].lasting);
        if (bar.cycle.empty()) bar.cycle.add(bar.birth_simplex);
      }
      all.push_back(std::move(bar));
    }
    return all;
  }

  /// Reduces the boundaries of the cofaces that end a class, which gives that class's cycle. What
  /// reduces the boundary of a lasting class of the `next` dimension to nothing is its cycle.
  void find_cycles(DimensionPairing* next) {
    cycles_.resize(births_.size());
    std::map<std::uint32_t, std::uint32_t> wanted;
    if (next) {
      next->cycles_.resize(next->births_.size());
      for (std::uint32_t i = 0; i < next->births_.size(); ++i) {
        if (next->deaths_[i] == no_node) wanted[next->births_[i]] = i;
      }
    }
    SimplexTable* const fillers = wanted.empty() ? nullptr : &next->table_;
    for (const std::uint32_t death : deaths_) {
      if (death != no_node) wanted[death] = no_node;
    }
    for (const auto& [coface, lasting] : wanted) {
      Reduced reduced = reduce(coface, fillers);
      if (lasting != no_node) {
        next->cycles_[lasting].lasting = chain_of(reduced.filling, next->table_);
      } else {
        const std::uint32_t pivot = reduced.pivot.cell;
        cycles_[pivot] = std::move(reduced);
      }
    }
  }

 private:
  using SparseChain = std::map<std::uint32_t, std::uint32_t>;

  /// The boundary of the filling is the cycle, whose last cell is the pivot.
  struct Reduced {
    SparseChain cycle;
    SparseChain filling;
    CellTerm pivot{no_node, 0};
    Chain lasting;
  };

  [[nodiscard]] std::uint32_t birth_time(std::size_t birth) const {
    return cells_->times[births_[birth]];
  }

  void append_faces(std::span<Node> simplex, std::vector<CellTerm>& terms,
                    std::size_t skipped = no_node, bool negated = false) {
    for_each_face(simplex, [&](std::size_t i, std::span<const Node> face) {
      if (i != skipped)
        terms.push_back({table_.insert(face), field_.sign((i % 2 == 1) != negated)});
    });
  }

  /// Puts the coface in `simplex_`, and returns the new vertex's place.
  std::size_t make_coface(std::uint32_t cell, Node vertex) {
    simplex_.assign_range(table_[cell]);
    const auto place = simplex_.insert(std::ranges::lower_bound(simplex_, vertex), vertex);
    return static_cast<std::size_t>(place - simplex_.begin());
  }

  /// The other faces of the coface, signed so that they stand for the cell.
  void append_equivalent(std::uint32_t cell, Node vertex, std::vector<CellTerm>& terms) {
    const std::size_t place = make_coface(cell, vertex);
    append_faces(simplex_, terms, place, place % 2 == 0);
  }

  Reduced reduce(std::uint32_t coface, SimplexTable* fillers) {
    Reduced reduced;
    // At one time, matched cells go before births, since they may lead to them.
    std::priority_queue<std::tuple<std::uint32_t, std::uint32_t, Node>> latest;
    const auto add = [&](std::uint32_t cell, std::uint32_t coefficient) {
      if (!add_term(reduced.cycle, cell, coefficient)) return;
      if (cell < births_.size()) return latest.emplace(birth_time(cell), cell, no_node);
      const auto [vertex, time] = filtration_->coface(table_[cell]);
      if (vertex != no_node) latest.emplace(time, cell, vertex);
    };
    const auto add_boundary = [&](std::uint32_t factor) {
      if (fillers) add_term(reduced.filling, fillers->insert(simplex_), factor);
      std::vector<CellTerm> faces;
      append_faces(simplex_, faces);
      for (const CellTerm face : faces) add(face.cell, field_.product(factor, face.coefficient));
    };
    simplex_.assign_range((*cofaces_)[coface]);
    add_boundary(1);
    while (!latest.empty()) {
      const auto [time, cell, vertex] = latest.top();
      latest.pop();
      const auto found = reduced.cycle.find(cell);
      if (found == reduced.cycle.end()) continue;
      if (vertex != no_node) {
        add_boundary(
            field_.product(found->second, field_.sign(make_coface(cell, vertex) % 2 == 0)));
        continue;
      }
      if (deaths_[cell] == coface) {
        reduced.pivot = {cell, found->second};
        break;
      }
      const Reduced& earlier = cycles_[cell];
      const std::uint32_t factor =
          field_.product(found->second, field_.cancelling(earlier.pivot.coefficient));
      for (const auto& [other, coefficient] : earlier.cycle)
        add(other, field_.product(factor, coefficient));
      for (const auto& [other, coefficient] : earlier.filling)
        add_term(reduced.filling, other, field_.product(factor, coefficient));
    }
    return reduced;
  }

  /// Whether the cell is new to the chain.
  bool add_term(SparseChain& chain, std::uint32_t cell, std::uint32_t coefficient) const {
    const auto [place, is_new] = chain.try_emplace(cell, 0);
    place->second = field_.sum(place->second, coefficient);
    if (place->second == 0) chain.erase(place);
    return is_new;
  }

  [[nodiscard]] Chain chain_of(const SparseChain& terms, const SimplexTable& table) const {
    Chain chain;
    for (const auto& [cell, coefficient] : terms) chain.add(table[cell], coefficient);
    return chain.modulo(field_.prime());
  }

  const MorseFiltration* filtration_;
  const TimedSimplices* cells_;
  const TimedSimplices* cofaces_;
  PrimeField field_;
  SimplexTable table_;
  std::vector<std::uint32_t> births_;
  std::vector<std::uint32_t> deaths_;
  std::vector<Reduced> cycles_;
  std::vector<Node> simplex_;
};

inline Barcode<> pair_simplices(const MorseFiltration& filtration, PrimeField field, bool cycles) {
  std::vector<DimensionPairing> pairings;
  std::vector<std::uint32_t> births(filtration.critical[0].size());
  std::ranges::iota(births, 0);
  for (std::size_t dimension = 0; dimension + 1 < filtration.critical.size(); ++dimension) {
    births = pairings.emplace_back(filtration, dimension, std::move(births), field).pair();
  }
  Barcode<> barcode;
  for (DimensionPairing& pairing : pairings) {
    if (cycles) pairing.find_cycles(&pairing == &pairings.back() ? nullptr : &pairing + 1);
    std::ranges::stable_sort(barcode.dimensions.emplace_back(pairing.bars()), {}, longest_first);
  }
  return barcode;
}

}  // namespace lode::inline LODE_ISA::detail
