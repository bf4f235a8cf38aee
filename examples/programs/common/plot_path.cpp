// A long sequence is drawn a pixel at a time: the shares of the groups, and the range of the
// values.
#include "common/svg.hpp"
#include "common/text.hpp"

#include <map>

namespace programs {
namespace {

constexpr double plot_top = svg::top + 22;

void write_shares(std::span<const int> path, double from, double to, std::ostream& out) {
  std::map<int, double> heights;
  for (const int group : path) {
    heights[group] += (svg::bottom - plot_top) / static_cast<double>(path.size());
  }
  double y = plot_top;
  for (const auto& [group, height] : heights) {
    out << formatted("<rect x='{:.2f}' y='{:.1f}' width='{:.2f}' height='{:.1f}' fill='{}'/>\n",
                     from, y, to - from + 0.5, height,
                     svg::palette[static_cast<std::size_t>(group) % svg::palette.size()]);
    y += height;
  }
}

}  // namespace

void write_svg(const PathPlot& plot, std::ostream& out) {
  const std::size_t steps = plot.path.size();
  const std::vector<PlotPoint> ends{{0.5, 0}, {static_cast<double>(steps) + 0.5, 1}};
  const svg::Axis x({&ends}, &PlotPoint::x, svg::left, svg::right);
  svg::write_start(plot.title, "step", x, out);

  std::vector<PlotPoint> curve;
  const std::size_t each = steps / 800 + 1;
  out << "<g opacity='0.45' shape-rendering='crispEdges'>\n";
  for (std::size_t first = 0; first < steps; first += each) {
    const std::size_t end = std::min(first + each, steps);
    write_shares(std::span(plot.path).subspan(first, end - first),
                 x.pixel(static_cast<double>(first) + 0.5), x.pixel(static_cast<double>(end) + 0.5),
                 out);
    std::vector<PlotPoint> known;
    for (std::size_t t = first; t < std::min(end, plot.values.size()); ++t) {
      if (!std::isnan(plot.values[t])) {
        known.push_back({static_cast<double>(t + 1), plot.values[t]});
      }
    }
    if (known.empty()) continue;
    const auto [low, high] = std::ranges::minmax(known, {}, &PlotPoint::y);
    curve.push_back(low.x < high.x ? low : high);
    curve.push_back(low.x < high.x ? high : low);
  }
  out << "</g>\n";
  if (!curve.empty()) {
    const svg::Axis y({&curve}, &PlotPoint::y, svg::bottom, plot_top);
    svg::write_vertical_axis(plot.y_label, y, out);
    out << formatted("<polyline points='{}' fill='none' stroke='#222' stroke-linejoin='round'/>\n",
                     svg::pixel_list(curve, x, y));
  }
  const std::size_t shown = std::min(plot.groups.size(), svg::palette.size());
  for (std::size_t group = 0; group < shown; ++group) {
    const double place =
        svg::left + 34 +
        static_cast<double>(group) * std::min(720 / static_cast<double>(shown), 130.0);
    out << svg::disc_at(place, svg::top + 6, 5, svg::palette[group])
        << svg::text_at(place + 9, svg::top + 10, shortened(plot.groups[group], shown > 6 ? 7 : 16),
                        "text-anchor='start'");
  }
  out << "</svg>\n";
}

}  // namespace programs
