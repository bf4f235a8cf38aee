// The configuration model: a random graph with given degrees, made by pairing half-edges at random.
//
// The half-edges are dealt into random buckets, and each bucket is shuffled in cache (Sanders
// 1998). The time is linear in the edges.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/parallel.hpp>
#include <lode/core/random.hpp>
#include <lode/graph/detail/edge_switching.hpp>
#include <lode/graph/graph.hpp>
#include <lode/linalg/vector.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

/// What becomes of the loops and repeated edges that random pairing makes.
enum class Pairing : std::uint8_t {
  multigraph,  ///< They stay. Degrees are exact, and every pairing is equally likely.
  erased,      ///< They are removed, so some degrees fall.
  simple,      ///< They are switched away. Degrees are exact, and graphs are nearly uniform.
};

struct ConfigurationOptions {
  Pairing pairing = Pairing::multigraph;
  Seed seed = 0;
  Integer threads = 0;
};

namespace detail {

/// Each node as many times as its degree, in a uniformly random order.
inline Buffer<Node> shuffled_stubs(std::span<const std::int64_t> degrees, std::size_t stubs,
                                   const ConfigurationOptions& options) {
  const std::size_t buckets = std::min<std::size_t>(std::bit_ceil(stubs >> 16U), 256);
  const Blocks parts{degrees.size(),
                     divide_up(degrees.size() + 1, std::min<std::size_t>(buckets, 64))};
  const std::size_t threads = choose_threads(options.threads, buckets);
  Buffer<std::size_t> cursors(parts.count() * buckets, 0);
  const auto deal = [&](auto place) {
    parallel_for(parts.count(), threads, [&](std::size_t part, std::size_t /*worker*/) {
      Random random(options.seed, buckets + part);
      std::size_t* const own = &cursors[part * buckets];
      const std::size_t mask = buckets - 1;
      for (auto node = static_cast<Node>(parts[part].first); node < parts[part].end(); ++node) {
        for (std::int64_t left = degrees[node]; left > 0; --left) {
          place(own[random.bits() & mask]++, node);
        }
      }
    });
  };
  deal([](std::size_t /*position*/, Node /*node*/) {});
  std::vector<std::size_t> starts(buckets + 1);
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    std::size_t& next = starts[bucket + 1] = starts[bucket];
    for (std::size_t part = 0; part < parts.count(); ++part) {
      next += std::exchange(cursors[part * buckets + bucket], next);
    }
  }
  Buffer<Node> order(stubs);
  deal([all = order.data()](std::size_t position, Node node) {
    all[position] = node;
    simd::prefetch(all + position, cache_line);
  });
  parallel_for(buckets, threads, [&](std::size_t bucket, std::size_t /*worker*/) {
    Random(options.seed, bucket)
        .shuffle(std::span(order.data() + starts[bucket], order.data() + starts[bucket + 1]));
  });
  return order;
}

inline void pair_up(std::span<const Node> stubs, Buffer<Edge>& edges) {
  edges.resize(stubs.size() / 2);
  for (std::size_t i = 0; i < edges.size(); ++i) edges[i] = {stubs[2 * i], stubs[2 * i + 1]};
}

inline Buffer<Edge> simple_pairing(std::span<const std::int64_t> degrees, std::size_t stubs,
                                   const ConfigurationOptions& options) {
  require_graphical(degrees);
  require_graph_memory(degrees.size(), 1.5 * static_cast<double>(stubs));
  Buffer<Edge> edges;
  pair_up(shuffled_stubs(degrees, stubs, options), edges);
  const Random random(options.seed, ~std::uint64_t{0});
  const std::size_t thorough = 10 * edges.size() + 100;
  if (EdgeSwitcher switcher(edges, random); switcher.repair()) {
    // Only the repairs are biased, so few faults need little mixing.
    switcher.mix(std::min(thorough, 100 * switcher.faults()));
    return edges;
  }
  edges = havel_hakimi(degrees);
  EdgeSwitcher(edges, random).mix(thorough);
  return edges;
}

}  // namespace detail

/// An undirected graph in which node i has `degrees[i]`.
inline Graph configuration_model(const Integers& degrees,
                                 const ConfigurationOptions& options = {}) {
  using namespace detail;
  const std::size_t nodes = checked("nodes", Integer(degrees.size()), 0);
  std::size_t stubs = 0;
  for (const std::int64_t degree : degrees) stubs += checked("a degree", degree, 0);
  if (stubs % 2 != 0) fail("the degrees sum to ", stubs, "; expected an even sum");
  const double edges = static_cast<double>(stubs) / 2;
  require_graph_memory(nodes, 2 * edges);

  if (options.pairing == Pairing::simple) {
    const Buffer<Edge> all = simple_pairing(degrees, stubs, options);
    return Graph::undirected(nodes, all, {.threads = options.threads});
  }
  const Buffer<Node> order = shuffled_stubs(degrees, stubs, options);
  const Blocks blocks{stubs, 2 * edges_a_block};
  const auto read = [&](std::size_t block, EdgeBuffer& buffer) -> EdgeBlock {
    pair_up({&order[blocks[block].first], blocks[block].size}, buffer.edges);
    return buffer;
  };
  const bool erase = options.pairing == Pairing::erased;
  return build_graph({nodes, edges, blocks.count(), read}, /*directed=*/false,
                     {erase, erase, options.threads});
}

}  // namespace lode::inline LODE_ISA
