#include "common/svg.hpp"
#include "common/text.hpp"

namespace programs {

void write_svg(const StackPlot& plot, std::ostream& out) {
  const svg::Axis x({&plot.rows.front().points}, &PlotPoint::x, svg::left, svg::right);
  svg::write_start(plot.title, plot.x_label, x, out);
  const double pitch = (svg::bottom - svg::top) / static_cast<double>(plot.rows.size());
  for (double ceiling = svg::top; const PlotSeries& row : plot.rows) {
    const svg::Axis y({&row.points}, &PlotPoint::y, ceiling + pitch, ceiling);
    const auto [low, high] = std::ranges::minmax(row.points, {}, &PlotPoint::y);
    out << formatted("<polyline points='{}' fill='none' stroke='{}' stroke-linejoin='round'/>\n",
                     svg::pixel_list(row.points, x, y), svg::palette[ceiling == svg::top ? 9 : 0])
        << svg::text_at(svg::left + 16, ceiling + pitch / 2 - 2, shortened(row.name, 16),
                        "text-anchor='end'")
        << svg::text_at(svg::left + 16, ceiling + pitch / 2 + 11,
                        formatted("{:.3g} to {:.3g}", low.y, high.y),
                        "text-anchor='end' font-size='10' fill='#777'");
    ceiling += pitch;
  }
  out << "</svg>\n";
}

}  // namespace programs
