// Turns edges into sorted compressed rows, in parallel, with two spare bytes an arc.
//
// A plain counting sort would miss the cache on every arc. Arcs are first dealt into buckets of
// consecutive nodes, which already lie where their rows will, and each bucket is then sorted in
// cache.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/parallel.hpp>
#include <lode/core/simd.hpp>
#include <lode/core/sorting_network.hpp>
#include <lode/graph/detail/adjacency.hpp>
#include <lode/graph/edge.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

struct EdgeBlock {
  std::span<const Edge> edges;
  std::span<const double> weights = {};
};

struct EdgeBuffer {
  operator EdgeBlock() const { return {edges, weights}; }

  Buffer<Edge> edges = {};
  Buffer<double> weights = {};
};

inline constexpr std::size_t edges_a_block = 1U << 14U;

/// Edges in blocks, each of which is asked for twice. A generator writes a block into the empty
/// buffer that it is given, so the whole list never exists.
struct EdgeSource {
  std::size_t nodes;
  double expected_edges;
  std::size_t blocks;
  std::function<EdgeBlock(std::size_t block, EdgeBuffer& buffer)> read;
  bool weighted = false;
};

inline EdgeSource edges_in_memory(std::size_t nodes, EdgeBlock all, bool weighted) {
  const Blocks blocks{all.edges.size(), edges_a_block};
  const auto read = [=](std::size_t block, EdgeBuffer& /*buffer*/) {
    const auto [first, size] = blocks[block];
    return EdgeBlock{all.edges.subspan(first, size),
                     weighted ? all.weights.subspan(first, size) : all.weights};
  };
  return {nodes, static_cast<double>(blocks.items), blocks.count(), read, weighted};
}

inline void require_graph_memory(std::size_t nodes, double edges, bool weighted = false) {
  require_memory(concat("a graph of ", nodes, " nodes and ", std::round(edges), " edges"),
                 16 * static_cast<double>(nodes) + (weighted ? 28 : 12) * edges);
}

/// Orders rows by target, and repeated arcs by weight.
class RowSorter {
 public:
  void sort(std::span<Node> row) {
    if (std::ranges::is_sorted(row)) return;
    std::ranges::copy(row, padded(narrow_, row.size()));
    sort_block(std::span(narrow_));
    std::copy_n(narrow_.begin(), row.size(), row.begin());
  }

  void sort(std::span<Node> row, double* weights) {
    if (std::ranges::adjacent_find(row, std::greater_equal{}) == row.end()) return;
    std::int64_t* const keys = padded(wide_, row.size());
    for (std::uint32_t i = 0; i < row.size(); ++i) keys[i] = std::int64_t{row[i]} << 32U | i;
    sort_block(std::span(wide_));
    weights_.assign(weights, weights + row.size());
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] = static_cast<Node>(keys[i] >> 32U);
      weights[i] = weights_[static_cast<std::uint32_t>(keys[i])];
    }
    for (std::size_t first = 0, end = 1; first < row.size(); first = end++) {
      while (end < row.size() && row[end] == row[first]) ++end;
      if (end > first + 1) std::sort(weights + first, weights + end);
    }
  }

 private:
  template <class Key>
  static Key* padded(Buffer<Key>& keys, std::size_t size) {
    keys.resize(std::bit_ceil(std::max(size, simd::lanes<Key>)));
    const simd::Batch<Key> last(std::numeric_limits<Key>::max());
    for (std::size_t i = size - size % last.size; i < keys.size(); i += last.size) {
      last.store_aligned(&keys[i]);
    }
    return keys.data();
  }

  Buffer<std::int32_t> narrow_;
  Buffer<std::int64_t> wide_;
  Buffer<double> weights_;
};

class RowBuilder {
 public:
  /// With `both_ways`, an edge gives an arc from each end.
  static Adjacency build(const EdgeSource& source, bool both_ways, Integer threads) {
    require_graph_memory(source.nodes, source.expected_edges, source.weighted);
    RowBuilder builder(source, both_ways, threads);
    builder.count_buckets();
    builder.fill_buckets();
    builder.sort_buckets();
    return std::move(builder.rows_);
  }

 private:
  struct alignas(cache_line) Workspace {
    EdgeBuffer edges;
    Buffer<Node> targets;
    Buffer<double> weights;
    RowSorter sorter;
  };

  RowBuilder(const EdgeSource& source, bool both_ways, Integer threads)
      : source_(&source),
        both_ways_(both_ways),
        threads_(choose_threads(threads, source.blocks / 2)),
        parts_{source.blocks, divide_up(source.blocks + 1, threads_ == 1 ? 1 : 8 * threads_)},
        workspaces_(threads_),
        rows_{.weighted = source.weighted} {
    const auto wanted = static_cast<std::size_t>(std::min(source.expected_edges / 0x1p14, 255.0));
    shift_ = std::min(16U, static_cast<unsigned>(std::bit_width(source.nodes / (wanted + 1))));
    buckets_ = {source.nodes, std::size_t{1} << shift_};
    stride_ = round_up(buckets_.count() + 1, cache_line);
    cursors_.assign(parts_.count() * stride_, 0);
  }

  /// Calls `visit(block, cursors)`, with the cursors of the part that the block is in.
  template <class Visit>
  void for_each_block(const Visit& visit) {
    parallel_for(parts_.count(), threads_, [&](std::size_t part, std::size_t worker) {
      EdgeBuffer& buffer = workspaces_[worker].edges;
      for (std::size_t block = parts_[part].first; block < parts_[part].end(); ++block) {
        buffer.edges.clear();
        buffer.weights.clear();
        visit(source_->read(block, buffer), &cursors_[part * stride_]);
      }
    });
  }

  void count_buckets() {
    for_each_block([nodes = source_->nodes, shift = shift_, both_ways = both_ways_](
                       EdgeBlock block, std::uint64_t* counts) {
      for (const auto [from, to] : block.edges) {
        if (std::max(from, to) >= nodes) {
          fail("an edge joins nodes ", from, " and ", to, "; expected nodes below ", nodes);
        }
        ++counts[from >> shift];
        if (both_ways) ++counts[to >> shift];
      }
    });
    std::uint64_t arcs = 0;
    for (std::size_t bucket = 0; bucket <= buckets_.count(); ++bucket) {
      bucket_starts_.push_back(arcs);
      for (std::size_t part = 0; part < parts_.count(); ++part) {
        arcs += std::exchange(cursors_[part * stride_ + bucket], arcs);
      }
    }
  }

  void fill_buckets() {
    rows_.allocate_arcs(bucket_starts_.back());
    places_.resize(bucket_starts_.back());
    for_each_block([&](EdgeBlock block, std::uint64_t* cursors) {
      const auto deal = [&, shift = shift_, targets = rows_.targets.data(), places = places_.data(),
                         weights = rows_.weights.data()](Node from, Node to, std::size_t edge) {
        const std::uint64_t arc = cursors[from >> shift]++;
        targets[arc] = to;
        places[arc] = static_cast<std::uint16_t>(from & ((1U << shift) - 1));
        simd::prefetch(targets + arc, cache_line);
        simd::prefetch(places + arc, cache_line);
        if (!block.weights.empty()) {
          weights[arc] = block.weights[edge];
          simd::prefetch(weights + arc, cache_line);
        }
      };
      const bool both_ways = both_ways_;
      for (std::size_t i = 0; i < block.edges.size(); ++i) {
        const auto [from, to] = block.edges[i];
        deal(from, to, i);
        if (both_ways) deal(to, from, i);
      }
    });
  }

  void sort_buckets() {
    rows_.offsets.resize(source_->nodes + 1);
    rows_.offsets[0] = 0;
    parallel_for(buckets_.count(), threads_, [&](std::size_t bucket, std::size_t worker) {
      sort_bucket(bucket, workspaces_[worker]);
    });
  }

  void sort_bucket(std::size_t bucket, Workspace& space) {
    const std::uint64_t start = bucket_starts_[bucket];
    const std::span places(places_.data() + start, bucket_starts_[bucket + 1] - start);
    const std::span ends(&rows_.offsets[buckets_[bucket].first + 1], buckets_[bucket].size);
    std::ranges::fill(ends, 0);
    for (const std::uint16_t place : places) ++ends[place];
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), start);

    Node* const targets = rows_.targets.data();
    double* const weights = rows_.weights.data();
    const bool weighted = rows_.weighted;
    space.targets.resize(places.size());
    space.weights.resize(weighted ? places.size() : 0);
    std::copy_n(targets + start, places.size(), space.targets.data());
    if (weighted) std::copy_n(weights + start, places.size(), space.weights.data());
    for (std::size_t i = 0; i < places.size(); ++i) {
      const std::uint64_t arc = ends[places[i]]++;
      targets[arc] = space.targets[i];
      if (weighted) weights[arc] = space.weights[i];
    }
    std::uint64_t first = start;
    for (const std::uint64_t end : ends) {
      const std::span row(targets + first, targets + end);
      weighted ? space.sorter.sort(row, weights + first) : space.sorter.sort(row);
      first = end;
    }
  }

  const EdgeSource* source_;
  bool both_ways_;
  std::size_t threads_;
  Blocks parts_;
  std::vector<Workspace> workspaces_;
  Adjacency rows_;
  unsigned shift_ = 0;
  Blocks buckets_;
  std::size_t stride_ = 0;
  Buffer<std::uint64_t> cursors_;  ///< For each part and bucket, where its next arc goes.
  std::vector<std::uint64_t> bucket_starts_;
  Buffer<std::uint16_t> places_;  ///< For each arc, the place of its node in the bucket.
};

inline Adjacency transposed(const Adjacency& rows, Integer threads) {
  const NodeBlocks blocks(rows, threads, edges_a_block);
  const auto read = [&](std::size_t block, EdgeBuffer& buffer) {
    const IndexRange nodes = blocks[block];
    const std::size_t first = rows.offsets[nodes.first];
    const std::size_t size = rows.offsets[nodes.end()] - first;
    buffer.edges.resize(size);
    Edge* next = buffer.edges.data();
    for (auto node = static_cast<Node>(nodes.first); node < nodes.end(); ++node) {
      for (const Node target : rows.row(node)) *next++ = {target, node};
    }
    const std::span<const double> weights = rows.weights;
    return EdgeBlock{buffer.edges, rows.weighted ? weights.subspan(first, size) : weights};
  };
  return RowBuilder::build(
      {rows.nodes(), static_cast<double>(rows.arcs()), blocks.count(), read, rows.weighted},
      /*both_ways=*/false, threads);
}

}  // namespace lode::inline LODE_ISA::detail
