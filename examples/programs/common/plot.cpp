#include "common/plot.hpp"

#include "common/svg.hpp"
#include "common/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

namespace programs {
namespace {

using namespace svg;

/// A colour for each marker's group: the one whose other users are farthest away.
std::vector<std::size_t> choose_colours(const ScatterPlot& plot, const Axis& x, const Axis& y) {
  std::vector<std::size_t> colours;
  for (const PlotPoint& marker : plot.markers) {
    std::array<double, palette.size()> nearest{};
    nearest.fill(width + height);
    for (std::size_t i = 0; i < colours.size(); ++i) {
      const PlotPoint& other = plot.markers[i];
      const double distance =
          std::hypot(x.pixel(marker.x) - x.pixel(other.x), y.pixel(marker.y) - y.pixel(other.y));
      nearest[colours[i]] = std::min(nearest[colours[i]], distance);
    }
    colours.push_back(
        static_cast<std::size_t>(std::ranges::max_element(nearest) - nearest.begin()));
  }
  return colours;
}

void write_legend(const std::vector<std::string>& groups, std::ostream& out) {
  for (std::size_t i = 0; i < std::min(groups.size(), palette.size()); ++i) {
    out << text_at(
        right - 40, top + 44 + 20 * static_cast<double>(i), shortened(groups[i], 30),
        formatted("font-size='15' font-weight='bold' fill='{}' text-anchor='end'", palette[i]));
  }
}

void write_panel(LinePlot plot, std::ostream& out) {
  std::vector<PlotPoint> all;
  for (PlotSeries& series : plot.series) {
    for (PlotPoint& point : series.points) {
      if (plot.logarithmic) point = {std::log10(point.x), std::log10(point.y)};
      all.push_back(point);
    }
  }
  if (all.empty()) all.emplace_back();
  Axis x({&all}, &PlotPoint::x, left, right);
  Axis y({&all}, &PlotPoint::y, bottom, top);
  if (plot.logarithmic) {
    x.show_powers();
    y.show_powers();
  }
  write_start(plot.title, plot.x_label, x, out);
  write_vertical_axis(plot.y_label, y, out);
  const bool rises = all.back().y > all.front().y;
  for (std::size_t i = 0; i < plot.series.size(); ++i) {
    const auto& [name, dots, points] = plot.series[i];
    const char* const colour = palette[i % palette.size()];
    if (dots) {
      for (const PlotPoint& point : points) {
        out << disc_at(x.pixel(point.x), y.pixel(point.y), 4, colour);
      }
    } else {
      out << formatted("<polyline points='{}' fill='none' stroke='{}' stroke-width='2'/>\n",
                       pixel_list(points, x, y), colour);
    }
    out << text_at(
        rises ? left + 16 : right - 16, top + 24 + 22 * static_cast<double>(i), name,
        formatted("font-size='15' fill='{}' text-anchor='{}'", colour, rises ? "start" : "end"));
  }
  out << "</svg>\n";
}

}  // namespace

void write_svg(const std::vector<LinePlot>& plots, std::ostream& out) {
  if (plots.size() == 1) return write_panel(plots[0], out);
  open_picture(out, 2 * width, height * std::ceil(static_cast<double>(plots.size()) / 2));
  for (std::size_t i = 0; i < plots.size(); ++i) {
    out << formatted("<g transform='translate({} {})'>\n", i % 2 == 0 ? 0 : width,
                     height * std::floor(static_cast<double>(i) / 2));
    write_panel(plots[i], out);
    out << "</g>\n";
  }
  out << "</svg>\n";
}

void write_svg(const NetworkPlot& plot, std::ostream& out) {
  std::vector<PlotPoint> places(plot.discs.size());
  std::ranges::transform(plot.discs, places.begin(), &NetworkPlot::Disc::place);
  const Axis x({&places}, &PlotPoint::x, 40, width - 40);
  const Axis y({&places}, &PlotPoint::y, height - 30, top + 20);
  open_picture(out);
  out << text_at(width / 2, 30, plot.title, "font-size='17'")
      << formatted("<g stroke='#667' stroke-opacity='{}'>\n",
                   plot.lines.size() > 2000 ? 0.08 : 0.3);
  for (const auto& [from, to, thickness] : plot.lines) {
    out << formatted("<path d='M{}' stroke-width='{:.1f}'/>\n",
                     pixel_list({places[from], places[to]}, x, y), thickness);
  }
  out << "</g>\n";
  for (const auto& [place, radius, name] : plot.discs) {
    out << disc_at(x.pixel(place.x), y.pixel(place.y), radius,
                   palette[static_cast<std::size_t>(place.group) % palette.size()]);
  }
  struct Label {
    double x;
    double y;
    double half_width;
  };
  std::vector<Label> written;
  for (const auto& [place, radius, name] : plot.discs) {
    const std::string text = shortened(name, 24);
    const Label label{x.pixel(place.x), y.pixel(place.y) - radius - 3,
                      3 * static_cast<double>(text.size())};
    const auto overlaps = [&](const Label& other) {
      return std::abs(label.x - other.x) < label.half_width + other.half_width &&
             std::abs(label.y - other.y) < 10;
    };
    if (text.empty() || std::ranges::any_of(written, overlaps)) continue;
    written.push_back(label);
    out << text_at(label.x, label.y, text, "font-size='10'");
  }
  out << "</svg>\n";
}

void write_svg(const RegionPlot& plot, std::ostream& out) {
  const Axis x({&plot.cells}, &PlotPoint::x, left, right);
  const Axis y({&plot.cells}, &PlotPoint::y, bottom, top);
  write_start(plot.title, plot.x_label, x, out);
  write_vertical_axis(plot.y_label, y, out);
  const auto colour = [](std::integral auto group) {
    return palette[static_cast<std::size_t>(group) % palette.size()];
  };
  const double cell_width = x.pixel(plot.cells[1].x) - x.pixel(plot.cells[0].x);
  const double cell_height = y.pixel(plot.cells[0].y) - y.pixel(plot.cells[plot.cells_across].y);
  out << "<g opacity='0.2' shape-rendering='crispEdges'>\n";
  for (std::size_t first = 0, end = 1; first < plot.cells.size(); first = end++) {
    const PlotPoint& cell = plot.cells[first];
    while (end % plot.cells_across != 0 && plot.cells[end].group == cell.group) ++end;
    out << formatted("<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' fill='{}'/>\n",
                     x.pixel(cell.x) - cell_width / 2, y.pixel(cell.y) - cell_height / 2,
                     cell_width * static_cast<double>(end - first) + 0.3, cell_height + 0.3,
                     colour(cell.group));
  }
  out << "</g>\n";
  for (const PlotPoint& point : plot.points) {
    out << disc_at(x.pixel(point.x), y.pixel(point.y), plot.points.size() > 500 ? 2 : 4,
                   colour(point.group));
  }
  write_legend(plot.groups, out);
  out << "</svg>\n";
}

void write_svg(const BandPlot& plot, std::ostream& out) {
  std::vector<PlotPoint> outline = plot.one_edge;
  outline.insert(outline.end(), plot.other_edge.rbegin(), plot.other_edge.rend());
  const Axis x({&outline}, &PlotPoint::x, left, right);
  const Axis y({&outline}, &PlotPoint::y, bottom, top);
  write_start(plot.title, plot.x_label, x, out);
  write_vertical_axis(plot.y_label, y, out);
  out << formatted("<polygon points='{}' fill='{}' fill-opacity='0.25'/>\n",
                   pixel_list(outline, x, y), palette[0])
      << formatted("<polyline points='{}' fill='none' stroke='{}' stroke-width='2'/>\n</svg>\n",
                   pixel_list(plot.curve, x, y), palette[0]);
}

std::string plot_title(const std::string& source, const std::string& what) {
  return formatted("{}: {}", std::filesystem::path(source).filename().string(), what);
}

void write_svg(const BarPlot& plot, std::ostream& out) {
  constexpr double label_width = 220;
  std::vector<PlotPoint> ends(1);
  for (const auto& bar : plot.bars) ends.push_back({.x = bar.second.upper});
  const Axis x({&ends}, &PlotPoint::x, label_width, right);
  write_start(plot.title, plot.x_label, x, out);
  const double pitch =
      (bottom - top) / static_cast<double>(std::max<std::size_t>(plot.bars.size(), 8));
  double y = top;
  for (const auto& [label, count] : plot.bars) {
    for (const auto& [end, opacity] : {std::pair(count.upper, 0.3), std::pair(count.lower, 1.0)}) {
      out << formatted(
          "<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' fill='{}' "
          "fill-opacity='{}'/>\n",
          x.pixel(0), y + 0.15 * pitch, x.pixel(end) - x.pixel(0), 0.7 * pitch, palette[0],
          opacity);
    }
    out << text_at(x.pixel(0) - 8, y + pitch / 2 + 4, shortened(label, 30), "text-anchor='end'");
    y += pitch;
  }
  out << "</svg>\n";
}

void write_svg(const ScatterPlot& plot, std::ostream& out) {
  std::vector<PlotPoint> edges;
  for (const auto& curve : plot.outlines) edges.insert(edges.end(), curve.begin(), curve.end());
  const Axis x({&plot.points, &plot.markers, &edges}, &PlotPoint::x, left, right);
  const Axis y({&plot.points, &plot.markers, &edges}, &PlotPoint::y, bottom, top);
  write_start(plot.title, plot.x_label, x, out);
  write_vertical_axis(plot.y_label, y, out);

  const std::vector<std::size_t> colours = choose_colours(plot, x, y);
  const auto colour = [&](const PlotPoint& point) {
    const auto group = static_cast<std::size_t>(point.group);
    return palette[colours.empty() ? group % palette.size() : colours.at(group)];
  };
  const double radius =
      std::clamp(110 / std::sqrt(static_cast<double>(plot.points.size())), 1.4, 4.0);
  out << "<g fill-opacity='0.65'>\n";
  for (const PlotPoint& point : plot.points) {
    out << disc_at(x.pixel(point.x), y.pixel(point.y), radius, colour(point));
  }
  out << "</g>\n";
  for (const auto& curve : plot.outlines) {
    out << formatted("<polygon points='{}' fill='none' stroke='{}' stroke-width='2'/>\n",
                     pixel_list(curve, x, y), colour(curve.at(0)));
  }
  write_legend(plot.groups, out);
  const bool numbered = plot.markers.size() <= 60;
  for (const PlotPoint& marker : plot.markers) {
    out << formatted(
        "<circle cx='{:.1f}' cy='{:.1f}' r='{}' fill='white' fill-opacity='0.85' stroke='#222'/>\n",
        x.pixel(marker.x), y.pixel(marker.y), numbered ? 9 : 3);
    if (numbered) {
      out << text_at(x.pixel(marker.x), y.pixel(marker.y) + 4, std::to_string(marker.group),
                     "font-size='10'");
    }
  }
  out << "</svg>\n";
}

}  // namespace programs
