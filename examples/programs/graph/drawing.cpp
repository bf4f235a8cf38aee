#include "graph/drawing.hpp"

#include "common/text.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <map>

namespace programs {
namespace {

using Point = std::complex<double>;

/// Point i of a sunflower, whose points are about 1 apart.
Point spiral(std::size_t i) {
  constexpr double golden_angle = 2.39996;
  return std::polar(0.6 * std::sqrt(static_cast<double>(i)), golden_angle * static_cast<double>(i));
}

/// Discs repel and lines pull (Fruchterman and Reingold 1991), the harder within a community.
void lay_out(NetworkPlot& plot) {
  constexpr int steps = 150;
  const std::size_t count = plot.discs.size();
  const double spread = std::sqrt(static_cast<double>(count));
  std::vector<Point> places(count);
  std::vector<double> loads(count, 1);
  for (std::size_t i = 0; i < count; ++i) {
    places[i] =
        spread / 3 * spiral(static_cast<std::size_t>(plot.discs[i].place.group)) + 0.3 * spiral(i);
  }
  for (const auto& [from, to, width] : plot.lines) {
    loads[from] += width;
    loads[to] += width;
  }
  for (int step = steps; step > 0; --step) {
    std::vector<Point> forces(count);
    for (std::size_t i = 0; i < count; ++i) {
      forces[i] -= places[i];
      for (std::size_t j = 0; j < i; ++j) {
        const Point gap = places[i] - places[j];
        const Point push = gap * (1 / (gap.real() * gap.real() + gap.imag() * gap.imag() + 1e-3));
        forces[i] += push;
        forces[j] -= push;
      }
    }
    for (const auto& [from, to, width] : plot.lines) {
      const bool together = plot.discs[from].place.group == plot.discs[to].place.group;
      const Point pull =
          (places[to] - places[from]) *
          ((together ? 8 : 1.5) * width / std::sqrt(std::min(loads[from], loads[to])));
      forces[from] += pull;
      forces[to] -= pull;
    }
    const double stride = 0.1 * spread * step * step / (steps * steps);
    for (std::size_t i = 0; i < count; ++i) {
      places[i] += forces[i] * std::min(0.2, stride / (std::abs(forces[i]) + 1e-9));
    }
  }
  for (std::size_t i = 0; i < count; ++i) {
    plot.discs[i].place = {places[i].real(), places[i].imag(), plot.discs[i].place.group};
  }
}

NetworkPlot every_node(const lode::GraphFile& file, const lode::Partition& communities) {
  NetworkPlot plot{formatted("{} communities", communities.count())};
  const std::size_t nodes = file.names.size();
  const double radius = std::clamp(100 / std::sqrt(static_cast<double>(nodes)), 2.5, 8.0);
  for (std::size_t node = 0; node < nodes; ++node) {
    plot.discs.push_back(
        {{.group = communities.labels[node]}, radius, nodes <= 150 ? file.names[node] : ""});
  }
  file.graph.for_each_edge(
      [&](lode::WeightedEdge edge) { plot.lines.push_back({edge.from, edge.to, 1}); });
  return plot;
}

NetworkPlot largest_communities(const lode::Graph& graph, const lode::Partition& communities) {
  const std::size_t shown = std::min<std::size_t>(communities.count(), 50);
  NetworkPlot plot{formatted("The {} largest of {} communities, and their strongest links", shown,
                             communities.count())};
  for (std::size_t i = 0; i < shown; ++i) {
    const double share =
        static_cast<double>(communities.sizes[i]) / static_cast<double>(communities.sizes[0]);
    plot.discs.push_back({{.group = static_cast<int>(i)},
                          3 + 21 * std::sqrt(share),
                          formatted("{}: {}", i, communities.sizes[i])});
  }
  std::map<std::pair<std::size_t, std::size_t>, double> between;
  graph.for_each_edge([&](lode::WeightedEdge edge) {
    const auto [low, high] =
        std::minmax(communities.labels[edge.from], communities.labels[edge.to]);
    if (low != high && std::cmp_less(high, shown) && edge.weight > 0) {
      between[{low, high}] += edge.weight;
    }
  });
  for (const auto& [ends, weight] : between) {
    plot.lines.push_back({ends.first, ends.second, weight});
  }
  std::ranges::sort(plot.lines, std::greater{}, &NetworkPlot::Line::width);
  plot.lines.resize(std::min(plot.lines.size(), 4 * shown));
  const double heaviest = plot.lines.empty() ? 1 : plot.lines[0].width;
  for (NetworkPlot::Line& line : plot.lines) line.width = 0.3 + 5 * line.width / heaviest;
  return plot;
}

}  // namespace

NetworkPlot draw_communities(const lode::GraphFile& file, const lode::Partition& communities) {
  const bool small = file.graph.node_count() <= 1500 && file.graph.edge_count() <= 30'000;
  NetworkPlot plot =
      small ? every_node(file, communities) : largest_communities(file.graph, communities);
  lay_out(plot);
  return plot;
}

}  // namespace programs
