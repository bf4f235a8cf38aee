// The curl part of a flow: the least flow, in the weighted norm, with the same sum around every
// triangle.
//
// Conjugate gradients solve B'B c = B'B flow, where B sums around triangles, with the inverse
// weights as preconditioner. A dense graph has far more triangles than it takes to fix c, so only a
// few for each edge are kept, and any that the answer then breaks are added.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/core/random.hpp>
#include <lode/graph/detail/edge_flow.hpp>
#include <lode/graph/detail/triangle_finder.hpp>
#include <lode/graph/graph.hpp>
#include <lode/linalg/conjugate_gradients.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// The pairs a-b, b-c and a-c of items a < b < c.
using PairTriangle = std::array<std::uint32_t, 3>;

inline double sum_around(const PairTriangle& pairs, std::span<const double> flow) {
  return flow[pairs[0]] + flow[pairs[1]] - flow[pairs[2]];
}

class PairTriangles {
 public:
  PairTriangles(const Adjacency& rows, const PairFlows& flows, Integer threads)
      : oriented_(oriented_by_degree(rows, threads)), pair_of_(oriented_.arcs()) {
    // Pairs are in order, so they meet each row's arcs in order too.
    std::vector<std::uint64_t> next(oriented_.offsets.begin(), oriented_.offsets.end());
    for (std::uint32_t pair = 0; pair < flows.size(); ++pair) {
      const Node first = flows[pair].first;
      const bool forward = next[first] < oriented_.offsets[first + 1] &&
                           oriented_.targets[next[first]] == flows[pair].second;
      pair_of_[next[forward ? first : flows[pair].second]++] = pair;
    }
  }

  template <class Visit>
  void for_each(Visit visit) const {
    TriangleFinder finder;
    for (Node node = 0; node < oriented_.nodes(); ++node) {
      finder.for_each_at(oriented_, node, [&](std::size_t i, std::size_t j, std::size_t k) {
        const std::uint32_t x = pair_of_[i];
        const std::uint32_t y = pair_of_[j];
        const std::uint32_t z = pair_of_[k];
        const std::uint32_t ab = std::min({x, y, z});
        const std::uint32_t bc = std::max({x, y, z});
        visit(PairTriangle{ab, bc, x ^ y ^ z ^ ab ^ bc});
      });
    }
  }

 private:
  Adjacency oriented_;
  Buffer<std::uint32_t> pair_of_;
};

/// B'B for some triangles. It acts on their pairs alone, which in a sparse graph are few.
class TriangleSystem {
 public:
  TriangleSystem(std::vector<PairTriangle> triangles, std::size_t all_pairs)
      : triangles_(std::move(triangles)) {
    std::vector<std::uint32_t> places(all_pairs);
    for (const PairTriangle& triangle : triangles_) {
      for (const std::uint32_t pair : triangle) places[pair] = 1;
    }
    for (std::uint32_t pair = 0; pair < all_pairs; ++pair) {
      const bool used = std::exchange(places[pair], static_cast<std::uint32_t>(size())) != 0;
      if (used) pairs_.push_back(pair);
    }
    for (PairTriangle& triangle : triangles_) {
      for (std::uint32_t& pair : triangle) pair = places[pair];
    }
  }

  [[nodiscard]] std::size_t size() const { return pairs_.size(); }

  void apply(std::span<const double> x, std::span<double> y) const {
    std::ranges::fill(y, 0);
    for (const PairTriangle& pairs : triangles_) {
      const double sum = sum_around(pairs, x);
      y[pairs[0]] += sum;
      y[pairs[1]] += sum;
      y[pairs[2]] -= sum;
    }
  }

  /// Of all the pairs.
  [[nodiscard]] Solution curl_of(std::span<const double> flow, const PairFlows& flows,
                                 const SolverOptions& options) const {
    std::vector<double> own(size());
    std::vector<double> weights(size());
    for (std::size_t i = 0; i < size(); ++i) {
      own[i] = flow[pairs_[i]];
      weights[i] = flows[pairs_[i]].weight;
    }
    const auto unweight = [&](std::span<const double> x, std::span<double> y) {
      for (std::size_t i = 0; i < size(); ++i) y[i] = x[i] / weights[i];
    };
    std::vector<double> sums(size());
    apply(own, sums);
    Solution curl = solve_by_gradients(*this, as_operator(size(), unweight), sums, options);
    own = std::exchange(curl.values, std::vector<double>(flow.size()));
    for (std::size_t i = 0; i < size(); ++i) curl.values[pairs_[i]] = own[i];
    return curl;
  }

 private:
  std::vector<PairTriangle> triangles_;  ///< By places in `pairs_`.
  std::vector<std::uint32_t> pairs_;
};

class CurlProjection {
 public:
  CurlProjection(const PairTriangles& triangles, const PairFlows& flows)
      : triangles_(&triangles), flows_(&flows) {}

  /// Sums around triangles that are below `negligible` count as 0.
  Solution project(std::span<const double> flow, double negligible, const SolverOptions& options) {
    std::vector<double> rest(flow.begin(), flow.end());
    const bool left_some_out = keep_more(rest, -1);
    while (true) {
      Solution curl = TriangleSystem(kept_, flow.size()).curl_of(flow, *flows_, options);
      if (!left_some_out || !curl.convergence.converged) return curl;
      std::ranges::transform(flow, curl.values, rest.begin(), std::minus{});
      double allowed = negligible;
      for (const PairTriangle& kept : kept_) {
        allowed = std::max(allowed, 100 * std::abs(sum_around(kept, rest)));
      }
      const std::size_t had = kept_.size();
      keep_more(rest, allowed);
      if (kept_.size() == had) return curl;
    }
  }

 private:
  /// Keeps a few more triangles at each pair, of those with a sum above `allowed`. They are chosen
  /// at random, which keeps the system well conditioned. Returns whether there were others.
  bool keep_more(std::span<const double> flow, double allowed) {
    struct Quota {
      std::uint32_t wanted = 6;
      std::uint32_t unseen = 0;
    };
    std::vector<Quota> quotas(flow.size());
    bool any = false;
    triangles_->for_each([&](const PairTriangle& pairs) {
      if (std::abs(sum_around(pairs, flow)) <= allowed) return;
      for (const std::uint32_t pair : pairs) ++quotas[pair].unseen;
      any = true;
    });
    if (!any) return false;
    Random random(kept_.size());
    bool others = false;
    triangles_->for_each([&](const PairTriangle& pairs) {
      if (std::abs(sum_around(pairs, flow)) <= allowed) return;
      const std::uint64_t draw = random.bits() >> 32U;
      bool chosen = false;
      for (const std::uint32_t pair : pairs) {
        chosen |= draw * quotas[pair].unseen-- >> 32U < quotas[pair].wanted;
      }
      others |= !chosen;
      if (!chosen) return;
      for (const std::uint32_t pair : pairs) {
        quotas[pair].wanted -= quotas[pair].wanted > 0 ? 1U : 0U;
      }
      kept_.push_back(pairs);
    });
    return others;
  }

  const PairTriangles* triangles_;
  const PairFlows* flows_;
  std::vector<PairTriangle> kept_;
};

}  // namespace lode::inline LODE_ISA::detail
