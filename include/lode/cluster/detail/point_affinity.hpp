// The Gaussian kernel exp(-d^2 / (s^2 + t^2)) between points of bandwidths s and t, kept where one
// of the two has the other within its reach.
//
// Equal rows are one node, with their number as its mass. So no local bandwidth is 0, and a new row
// that equals an old one gets exactly its links. Local bandwidths: Zelnik-Manor and Perona (2004).
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/serial_values.hpp>
#include <lode/core/simd_math.hpp>
#include <lode/graph/detail/adjacency.hpp>
#include <lode/linalg/detail/distinct_rows.hpp>
#include <lode/linalg/detail/seekers.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

struct AffinitySettings {
  Integer neighbors = 0;  ///< 0: all.
  double bandwidth = 0;   ///< 0: the distance to the seventh neighbour.
  bool for_cuts = false;  ///< Whether to narrow that, as spectral clustering needs.
  Metric metric = Metric::euclidean;
};

class PointAffinity {
 public:
  static constexpr const char* saved_name = "points";

  PointAffinity() = default;

  template <Real Scalar>
  PointAffinity(Rows<Scalar> rows, const AffinitySettings& settings, Integer threads)
      : settings_(settings), frame_(rows, settings.metric, threads) {
    checked("neighbors", settings.neighbors, 0);
    if (settings.bandwidth != 0) checked_positive("bandwidth", settings.bandwidth);
    Matrix<double> points = frame_.place("data", rows, threads);
    const DistinctRows distinct = keep_distinct(points);
    tree_ = {rows_in_place(points), settings.metric, threads};
    const std::vector<std::uint32_t> places = tree_.places();
    nodes_.resize(rows.count);
    std::ranges::transform(distinct.numbers, nodes_.begin(), [&](auto i) { return places[i]; });
    if (settings.metric != Metric::cosine) return;
    // Normalising twice would change the last bits, so a saved map holds the rows as given.
    originals_.resize(signed_size(rows.count), signed_size(rows.columns));
    for (std::size_t i = 0; i < rows.count; ++i) {
      std::copy_n(rows[i], rows.columns, row_of(originals_, i));
    }
  }

  [[nodiscard]] std::size_t node_count() const { return tree_.size(); }
  [[nodiscard]] const std::vector<std::uint32_t>& nodes_of_rows() const { return nodes_; }

  /// Of each row, once the kernel is built.
  [[nodiscard]] std::vector<double> bandwidths() const {
    std::vector<double> all(nodes_.size());
    std::ranges::transform(nodes_, all.begin(), [&](auto node) { return bandwidths_[node]; });
    return all;
  }

  /// The kernel among the nodes, with 1 on its diagonal.
  Adjacency build_kernel(Integer threads) {
    std::vector<List> lists = list_own_links(threads);
    if (settings_.for_cuts && settings_.bandwidth == 0) narrow_bandwidths();
    const auto is_one_way = [&](const Link& link) {
      return link.gap >= reaches_.of_places[link.place];
    };
    Adjacency kernel{.weighted = true, .offsets = Buffer<std::uint64_t>(node_count() + 1, 0)};
    for (std::size_t node = 0; node < node_count(); ++node) {
      kernel.offsets[node] += lists[node].size();
      for (const Link& link : lists[node]) kernel.offsets[link.place] += is_one_way(link) ? 1U : 0U;
    }
    std::partial_sum(kernel.offsets.begin(), kernel.offsets.end(), kernel.offsets.begin());
    kernel.allocate_arcs(kernel.arcs());
    const auto add = [&](Node from, Node to, double gap) {
      kernel.targets[--kernel.offsets[from]] = to;
      kernel.weights[kernel.offsets[from]] = gap;
    };
    for (Node node = 0; node < node_count(); ++node) {
      for (const Link& link : std::exchange(lists[node], {})) {
        add(node, link.place, link.gap);
        if (is_one_way(link)) add(link.place, node, link.gap);
      }
    }
    NodeBlocks(kernel, threads).for_each_node([&](Node node, std::size_t /*worker*/) {
      weigh(bandwidths_[node], kernel.row(node), &kernel.weights[kernel.offsets[node]]);
    });
    return kernel;
  }

  /// Calls `start(rows)`, then `use(row, nodes, weights)` for each. Weights have any common factor.
  template <DenseRows Data, class Start, class Use>
  void link(const Data& data, Integer threads, const Start& start, const Use& use) const {
    const Matrix<double> placed = frame_.place(
        "data", query_samples<ScalarOf<Data>>(data, tree_.points().columns(), threads), threads);
    const Rows<double> rows = rows_in_place(placed);
    start(rows.count);
    const std::vector<std::uint32_t> queries = in_leaf_order(tree_, rows);
    std::vector<Extent> extents(rows.count);
    find_nearest(tree_, rows, queries, ranks_needed(), threads,
                 [&](std::size_t query, const auto& nearest) { extents[query] = extent(nearest); });
    find_within(
        tree_, rows, queries, [&](std::size_t query) { return extents[query].reach; }, reaches_,
        threads,
        [&](std::size_t query, List& list) {
          drop_mass_tie(list, extents[query].reach, &reaches_.of_places);
          std::vector<Node> nodes(list.size());
          std::vector<double> weights(list.size());
          std::ranges::transform(list, nodes.begin(), &Link::place);
          std::ranges::transform(list, weights.begin(), &Link::gap);
          weigh(extents[query].bandwidth, nodes, weights.data());
          use(query, nodes, weights);
        });
  }

  void write(ByteWriter& out) const {
    write_values(out, std::int64_t{settings_.neighbors}, settings_.bandwidth);
    out.put(static_cast<std::uint8_t>(settings_.metric));
    if (settings_.metric == Metric::cosine) return write_matrix(out, originals_);
    Matrix<double> rows(nodes_.size(), tree_.points().columns());
    for (std::size_t i = 0; i < nodes_.size(); ++i) tree_.points().get(nodes_[i], row_of(rows, i));
    rows /= frame_.scale();
    write_matrix(out, rows);
  }

  static PointAffinity read(ByteReader& in) {
    AffinitySettings settings{read_value<std::int64_t>(in), read_value<double>(in)};
    settings.metric = static_cast<Metric>(in.get<std::uint8_t>());
    const Matrix<double> rows = read_matrix<double>(in);
    return {rows_in_place(rows), settings, 0};
  }

 private:
  using Link = Found<double>;
  using List = std::vector<Link>;
  static constexpr std::size_t bandwidth_rank = 7;
  static constexpr double tie_width = 1e-11;  ///< Gaps that differ by this share are equal.

  struct Extent {
    double bandwidth = 0;
    double reach = 0;  ///< Gaps below this are links.
  };

  /// A point is its own neighbour of rank 0. One more rank shows whether there is a tie at the end.
  [[nodiscard]] std::size_t ranks_needed() const {
    const auto neighbors = static_cast<std::size_t>(settings_.neighbors);
    return std::min(std::max(neighbors + 2, bandwidth_rank + 1), node_count());
  }

  template <class Nearest>
  [[nodiscard]] Extent extent(const Nearest& nearest) const {
    const auto gap_at = [&](std::size_t rank) {
      return nearest(std::min(rank, node_count() - 1)).gap;
    };
    const auto beyond = [](double gap) {
      return std::max(std::nextafter(gap, unbounded<double>), std::numeric_limits<double>::min());
    };
    double bandwidth = settings_.bandwidth;
    if (bandwidth == 0) {
      bandwidth = std::max(frame_.distance(gap_at(bandwidth_rank)), 1e-300);
    }
    // At nine bandwidths the kernel is below 1e-17.
    double reach = frame_.gap_beyond(9 * bandwidth);
    if (settings_.neighbors > 0) {
      reach = std::min(
          reach, beyond(gap_at(static_cast<std::size_t>(settings_.neighbors)) * (1 + tie_width)));
    }
    return {bandwidth, std::max(reach, beyond(gap_at(0)))};
  }

  /// Rounding puts a wild outlier equally far from all rows, and it would be a short cut between
  /// them. So a tie among most rows links none, unless nothing is nearer. Returns the reach left.
  double drop_mass_tie(List& list, double reach,
                       const std::vector<double>* others = nullptr) const {
    const double before = reach * (1 - 3 * tie_width);
    const auto is_tied = [&](const Link& link) {
      return link.gap >= before && (others == nullptr || link.gap >= (*others)[link.place]);
    };
    const auto tied = static_cast<std::size_t>(std::ranges::count_if(list, is_tied));
    if (tied <= std::max(node_count() / 2, 4 * ranks_needed()) || tied == list.size()) return reach;
    std::erase_if(list, is_tied);
    return before;
  }

  /// A narrow kernel parts thin, close clusters. Its lower limit keeps chance gaps in dense regions
  /// from passing for cuts.
  void narrow_bandwidths() {
    std::vector<double> sorted = bandwidths_;
    const auto high = sorted.begin() + std::ssize(sorted) * 19 / 20;
    std::ranges::nth_element(sorted, high);
    for (double& bandwidth : bandwidths_) bandwidth = std::max(0.3 * bandwidth, 0.22 * *high);
  }

  /// For each node, those within its own reach.
  std::vector<List> list_own_links(Integer threads) {
    const std::size_t ranks = ranks_needed();
    std::vector<List> lists(node_count());
    bandwidths_.resize(node_count());
    std::vector<double>& reaches = reaches_.of_places;
    reaches.assign(tree_.padded_size(), 0);
    std::vector<std::uint32_t> nodes = row_numbers(node_count());
    require_memory("listing the neighbours", 40 * static_cast<double>(node_count() * ranks));
    find_nearest(tree_, {}, nodes, ranks, threads, [&](std::size_t node, const auto& nearest) {
      const Extent own = extent(nearest);
      bandwidths_[node] = own.bandwidth;
      reaches[node] = own.reach;
      if (nearest(ranks - 1).gap < own.reach) return;
      lists[node].reserve(ranks - 1);
      for (std::size_t i = 0; nearest(i).gap < own.reach; ++i) lists[node].push_back(nearest(i));
    });
    std::erase_if(nodes, [&](std::size_t node) { return !lists[node].empty(); });
    find_within(
        tree_, {}, nodes, [&](std::size_t node) { return reaches[node]; }, {}, threads,
        [&](std::size_t node, List& list) {
          reaches[node] = drop_mass_tie(list, reaches[node]);
          lists[node] = std::move(list);
        });
    reaches_.of_nodes = tree_.summarize(reaches, simd::Maximum{});
    return lists;
  }

  /// Turns gaps into kernel values, over the largest of them.
  void weigh(double bandwidth, std::span<const Node> nodes, double* gaps) const {
    using Batch = simd::Batch<double>;
    double least = unbounded<double>;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const double larger = std::max(bandwidth, bandwidths_[nodes[i]]);
      const double ratio = std::min(bandwidth, bandwidths_[nodes[i]]) / larger;
      const double far = std::min(frame_.distance(gaps[i]) / larger, 1e140);
      least = std::min(least, gaps[i] = far * far / (1 + ratio * ratio));
    }
    for_each_batch<double>(nodes.size(), [&](std::size_t i) {
      const std::size_t count = std::min(Batch::size, nodes.size() - i);
      const Batch values = simd::decay(Batch(least) - simd::load_first(gaps + i, count));
      std::copy_n(simd::to_array(values).begin(), count, gaps + i);
    });
  }

  AffinitySettings settings_;
  MetricFrame<double> frame_;
  KdTree<double> tree_;
  std::vector<std::uint32_t> nodes_;
  std::vector<double> bandwidths_;
  PointReaches<double> reaches_;
  Matrix<double> originals_;
};

}  // namespace lode::inline LODE_ISA::detail
