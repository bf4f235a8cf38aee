// The minimum spanning tree of points, whose edges are the merges of single linkage.
//
// In each of Boruvka's rounds, every piece takes its shortest edge out. Lists of nearest neighbours
// supply most of these. The rest come from searches of a k-d tree that skip nodes within the piece
// (March, Ram and Gray 2010).
#pragma once

#include <lode/cluster/dendrogram.hpp>
#include <lode/core/config.hpp>
#include <lode/core/union_find.hpp>
#include <lode/linalg/detail/seekers.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class SpanningTree {
 public:
  /// The heights are gaps, in no order.
  static std::vector<Join> of(const KdTree<double>& tree, Integer threads) {
    SpanningTree forest(tree, threads);
    while (forest.joins_.size() + 1 < tree.size()) forest.run_round();
    return std::move(forest.joins_);
  }

 private:
  using Batch = simd::Batch<double>;
  using Edge = Found<double>;
  static constexpr std::uint32_t unknown = ~std::uint32_t{0};
  static constexpr double mixed = -1;

  /// Seeks, for each piece among the queries, an edge out that is shorter than its bound.
  struct Seeker {
    [[nodiscard]] Batch reach(std::size_t node, std::size_t query) const {
      return simd::select(simd::load(&pieces[query]) == Batch(forest->node_pieces_[node]),
                          Batch(0.0), simd::load(&bounds[query]));
    }

    void take(std::size_t query, std::size_t first, const double* gaps, std::uint64_t real) {
      const Batch piece(pieces[query]);
      real &= PointBlocks<double>::lanes_where([&](std::size_t lane) {
        return (simd::load(gaps + lane) < Batch(bounds[query])) &
               (simd::load(&forest->pieces_[first + lane]) != piece);
      });
      if (real == 0) return;
      for_each_bit(real, [&](std::size_t lane) {
        if (gaps[lane] >= bounds[query]) return;
        bounds[query] = gaps[lane];
        found[query] = {gaps[lane], static_cast<std::uint32_t>(first + lane)};
      });
      const Batch bound(bounds[query]);
      for_each_batch<double>(most_in_group, [&](std::size_t i) {
        const Batch own = simd::load(&bounds[i]);
        simd::select(simd::load(&pieces[i]) == piece, bound, own).store_unaligned(&bounds[i]);
      });
    }

    const SpanningTree* forest;
    GroupArray<double> pieces = {};
    GroupArray<double> bounds = {};
    GroupArray<Edge> found = {};
  };

  SpanningTree(const KdTree<double>& tree, Integer threads)
      : tree_(&tree),
        threads_(threads),
        listed_(std::min<std::size_t>(tree.size(), tree.points().columns() <= 3 ? 5 : 8)),
        lists_(tree.size() * listed_),
        ranks_(tree.size(), 0),
        edges_(tree.size()),
        sets_(tree.size()),
        pieces_(tree.padded_size()),
        shortest_(tree.size()) {
    joins_.reserve(tree.size());
    find_nearest(tree, {}, row_numbers(tree.size()), listed_, threads,
                 [&](std::size_t place, const auto& nearest) {
                   for (std::size_t i = 0; i < listed_; ++i) {
                     lists_[place * listed_ + i] = nearest(i);
                   }
                   edges_[place] = nearest(0);
                 });
  }

  [[nodiscard]] std::size_t piece_of(std::size_t place) const {
    return static_cast<std::uint32_t>(pieces_[place]);
  }

  void offer(std::uint32_t place) {
    Edge& shortest = shortest_[piece_of(place)];
    if (edges_[place].place != unknown && edges_[place].gap < shortest.gap) {
      shortest = {edges_[place].gap, place};
    }
  }

  void run_round() {
    const std::size_t largest = label_pieces();
    for (std::uint32_t place = 0; place < tree_->size(); ++place) {
      Edge& edge = edges_[place];
      while (edge.place != unknown && pieces_[edge.place] == pieces_[place]) {
        edge = ranks_[place] + 1U < listed_ ? lists_[place * listed_ + ++ranks_[place]]
                                            : Edge{edge.gap, unknown};
      }
      offer(place);
    }
    // Each sparse wave of searches tightens the bounds of the next. The largest piece can wait.
    std::vector<std::uint32_t> open;
    for (std::uint32_t place = 0; place < tree_->size(); ++place) {
      if (piece_of(place) != largest && may_improve(place)) open.push_back(place);
    }
    for (const std::size_t stride : {4099U, 61U, 1U}) search(open, stride);
    for (std::size_t piece = 0; piece < tree_->size(); ++piece) {
      if (piece_of(piece) != piece || piece == largest) continue;
      const auto [gap, from] = shortest_[piece];
      const std::uint32_t to = edges_[from].place;
      if (sets_.root(from) == sets_.root(to)) continue;
      sets_.unite(from, to);
      joins_.push_back({tree_->order()[from], tree_->order()[to], gap});
    }
  }

  /// Returns the largest.
  std::size_t label_pieces() {
    std::vector<std::uint32_t> sizes(tree_->size());
    for (std::uint32_t place = 0; place < tree_->size(); ++place) {
      pieces_[place] = sets_.root(place);
      ++sizes[piece_of(place)];
      shortest_[place].gap = unbounded<double>;
    }
    node_pieces_ = tree_->summarize(pieces_, [](double a, double b) { return a == b ? a : mixed; });
    return static_cast<std::size_t>(std::ranges::max_element(sizes) - sizes.begin());
  }

  [[nodiscard]] bool may_improve(std::size_t place) const {
    return edges_[place].place == unknown && edges_[place].gap < shortest_[piece_of(place)].gap;
  }

  void search(RowList open, std::size_t stride) {
    std::vector<std::uint32_t> queries;
    for (std::size_t i = 0; i < open.size(); i += stride) {
      if (may_improve(open[i])) queries.push_back(open[i]);
    }
    for_each_group(*tree_, queries, threads_, [&](RowList group, TreeSearch<double>& walk) {
      Seeker seeker{this};
      for (std::size_t i = 0; i < group.size(); ++i) {
        seeker.pieces[i] = pieces_[group[i]];
        seeker.bounds[i] = shortest_[piece_of(group[i])].gap;
        seeker.found[i].gap = unbounded<double>;
      }
      walk.run({}, group, seeker);
      for (std::size_t i = 0; i < group.size(); ++i) {
        const double bound = seeker.bounds[i];
        Edge& edge = edges_[group[i]];
        edge = seeker.found[i].gap == bound ? seeker.found[i]
                                            : Edge{std::max(edge.gap, bound), unknown};
      }
    });
    for (const std::uint32_t place : queries) offer(place);
  }

  const KdTree<double>* tree_;
  Integer threads_;
  std::size_t listed_;
  Buffer<Edge> lists_;
  std::vector<std::uint8_t> ranks_;  ///< How far each list has been used up.
  /// Each point's shortest edge out of its piece or, if that is unknown, a lower bound on it.
  Buffer<Edge> edges_;
  UnionFind sets_;
  std::vector<double> pieces_;  ///< In double, to be compared in the lanes of the gaps.
  std::vector<double> node_pieces_;
  Buffer<Edge> shortest_;  ///< For each piece, its shortest edge so far and where that starts.
  std::vector<Join> joins_;
};

/// The same from any distances, by Prim's method: each pair is measured once, and none is stored.
template <class Distance>
std::vector<Join> spanning_tree_by_prim(std::size_t size, const Distance& distance,
                                        Integer threads) {
  struct alignas(cache_line) Block {
    std::vector<Join> outside;  ///< The shortest link so far to each item that is not yet in.
    std::size_t nearest = 0;
    double least = 0;
  };
  constexpr std::size_t block_size = 1024;
  std::vector<Block> blocks(divide_up(size, block_size));
  for (std::uint32_t i = 1; i < size; ++i) {
    blocks[i / block_size].outside.push_back({0, i, unbounded<double>});
  }
  std::vector<Join> joins;
  joins.reserve(size - 1);
  for (std::uint32_t newest = 0; joins.size() + 1 < size; newest = joins.back().other) {
    parallel_for(blocks.size(), choose_threads(threads, (size - joins.size()) / 256),
                 [&](std::size_t block, std::size_t /*worker*/) {
                   const std::span<Join> links = blocks[block].outside;
                   double least = unbounded<double>;
                   std::size_t nearest = 0;
                   for (std::size_t i = 0; i < links.size(); ++i) {
                     if constexpr (requires { distance.prefetch(i, i); }) {
                       distance.prefetch(newest, links[std::min(i + 32, links.size() - 1)].other);
                     }
                     Join& link = links[i];
                     const double height = distance(newest, link.other);
                     if (height < link.height) link = {newest, link.other, height};
                     if (link.height < least) least = links[nearest = i].height;
                   }
                   blocks[block].nearest = nearest;
                   blocks[block].least = least;
                 });
    Block& best = *std::ranges::min_element(blocks, {}, &Block::least);
    joins.push_back(best.outside[best.nearest]);
    best.outside.erase(best.outside.begin() + signed_size(best.nearest));
  }
  return joins;
}

}  // namespace lode::inline LODE_ISA::detail
