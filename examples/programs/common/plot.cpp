#include "common/plot.hpp"

#include "common/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>

namespace programs {
namespace {

constexpr double width = 880;
constexpr double height = 660;
constexpr double left = 96;
constexpr double right = width - 32;
constexpr double top = 52;
constexpr double bottom = height - 60;

constexpr std::array palette{"#2f6fb7", "#e8862a", "#2e9e5b", "#d2414b", "#8a5cc2", "#17a9b8",
                             "#e06fb0", "#9a6640", "#a6b022", "#65737e", "#203a78", "#efc022"};

/// Maps a range of data to a range of pixels.
class Axis {
 public:
  Axis(std::initializer_list<const std::vector<PlotPoint>*> lists, double PlotPoint::* coordinate,
       double first_pixel, double last_pixel)
      : first_pixel_(first_pixel), last_pixel_(last_pixel) {
    for (const auto* list : lists) {
      for (const PlotPoint& point : *list) {
        low_ = std::min(low_, point.*coordinate);
        high_ = std::max(high_, point.*coordinate);
      }
    }
    const double margin = high_ > low_ ? std::max(0.04 * (high_ - low_), 1e-12 * std::abs(low_))
                                       : std::max(1.0, 0.1 * std::abs(low_));
    low_ -= margin;
    high_ += margin;
  }

  [[nodiscard]] double pixel(double value) const {
    return std::lerp(first_pixel_, last_pixel_, (value - low_) / (high_ - low_));
  }

  /// The axis then holds logarithms, and its ticks show their powers.
  void show_powers() { powers_ = true; }

  /// Multiples of 1, 2 or 5 times a power of ten, with labels just precise enough to differ.
  [[nodiscard]] std::vector<std::pair<double, std::string>> ticks() const {
    if (powers_) return power_ticks();
    const double rough = (high_ - low_) / 8;
    double step = std::pow(10.0, std::floor(std::log10(rough)));
    step *= *std::ranges::lower_bound(multiples, std::min(rough / step, multiples.back()));
    const int digits = std::max(7, static_cast<int>(std::log10(std::max(-low_, high_) / step)) + 2);
    std::vector<std::pair<double, std::string>> all;
    for (auto i = std::llround(std::ceil(low_ / step)); static_cast<double>(i) * step <= high_;
         ++i) {
      const double value = static_cast<double>(i) * step;
      all.emplace_back(pixel(value), fmt::format("{:.{}g}", value, digits));
    }
    return all;
  }

 private:
  static constexpr std::array multiples{1.0, 2.0, 5.0, 10.0};

  [[nodiscard]] std::vector<std::pair<double, std::string>> power_ticks() const {
    std::vector<std::pair<double, std::string>> all;
    for (auto power = std::lround(std::floor(low_)); static_cast<double>(power) <= high_; ++power) {
      for (const double multiple : std::span(multiples).first(high_ - low_ < 3 ? 3 : 1)) {
        const double place = static_cast<double>(power) + std::log10(multiple);
        if (place < low_ || place > high_) continue;
        all.emplace_back(pixel(place), fmt::format("{:g}", std::pow(10, place)));
      }
    }
    return all;
  }

  bool powers_ = false;
  double first_pixel_;
  double last_pixel_;
  double low_ = std::numeric_limits<double>::max();
  double high_ = std::numeric_limits<double>::lowest();
};

std::string text_at(double x, double y, const std::string& text,
                    const std::string& attributes = {}) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes,
                     xml_text(text));
}

std::string disc_at(double x, double y, double radius, const char* colour) {
  return fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='{:.1f}' fill='{}'/>\n", x, y, radius,
                     colour);
}

void open_picture(std::ostream& out, double across = width, double down = height) {
  out << fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' font-size='12' text-anchor='middle' fill='#222'>\n"
      "<rect width='{0}' height='{1}' fill='white'/>\n",
      across, down);
}

/// Opens the picture, and draws its title and its horizontal axis.
void write_start(const std::string& title, const std::string& x_label, const Axis& x,
                 std::ostream& out) {
  open_picture(out);
  for (const auto& [pixel, label] : x.ticks()) {
    out << fmt::format("<path d='M{:.1f} {}V{}' stroke='#e6e6e6'/>\n", pixel, top, bottom)
        << text_at(pixel, bottom + 18, label);
  }
  out << text_at(width / 2, 30, title, "font-size='17'")
      << text_at((left + right) / 2, height - 16, x_label, "font-size='14'");
}

void write_vertical_axis(const std::string& y_label, const Axis& y, std::ostream& out) {
  for (const auto& [pixel, label] : y.ticks()) {
    out << fmt::format("<path d='M{} {:.1f}H{}' stroke='#e6e6e6'/>\n", left, pixel, right)
        << text_at(left - 8, pixel + 4, label, "text-anchor='end'");
  }
  out << fmt::format("<path d='M{} {}V{}H{}' fill='none' stroke='#888'/>\n", left, top, bottom,
                     right)
      << text_at(-(top + bottom) / 2, 22, y_label, "font-size='14' transform='rotate(-90)'");
}

std::string pixel_list(const std::vector<PlotPoint>& points, const Axis& x, const Axis& y) {
  std::string list;
  for (const PlotPoint& point : points) {
    list += fmt::format("{:.1f},{:.1f} ", x.pixel(point.x), y.pixel(point.y));
  }
  return list;
}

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
      out << fmt::format("<polyline points='{}' fill='none' stroke='{}' stroke-width='2'/>\n",
                         pixel_list(points, x, y), colour);
    }
    out << text_at(
        rises ? left + 16 : right - 16, top + 24 + 22 * static_cast<double>(i), name,
        fmt::format("font-size='15' fill='{}' text-anchor='{}'", colour, rises ? "start" : "end"));
  }
  out << "</svg>\n";
}

}  // namespace

void write_svg(const std::vector<LinePlot>& plots, std::ostream& out) {
  if (plots.size() == 1) return write_panel(plots[0], out);
  open_picture(out, 2 * width, height * std::ceil(static_cast<double>(plots.size()) / 2));
  for (std::size_t i = 0; i < plots.size(); ++i) {
    out << fmt::format("<g transform='translate({} {})'>\n", i % 2 == 0 ? 0 : width,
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
      << fmt::format("<g stroke='#667' stroke-opacity='{}'>\n",
                     plot.lines.size() > 2000 ? 0.08 : 0.3);
  for (const auto& [from, to, thickness] : plot.lines) {
    out << fmt::format("<path d='M{}' stroke-width='{:.1f}'/>\n",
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
    out << fmt::format("<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' fill='{}'/>\n",
                       x.pixel(cell.x) - cell_width / 2, y.pixel(cell.y) - cell_height / 2,
                       cell_width * static_cast<double>(end - first) + 0.3, cell_height + 0.3,
                       colour(cell.group));
  }
  out << "</g>\n";
  for (const PlotPoint& point : plot.points) {
    out << disc_at(x.pixel(point.x), y.pixel(point.y), plot.points.size() > 500 ? 2 : 4,
                   colour(point.group));
  }
  for (std::size_t i = 0; i < std::min(plot.groups.size(), palette.size()); ++i) {
    out << text_at(
        right - 40, top + 44 + 20 * static_cast<double>(i), shortened(plot.groups[i], 30),
        fmt::format("font-size='15' font-weight='bold' fill='{}' text-anchor='end'", colour(i)));
  }
  out << "</svg>\n";
}

void write_svg(const BandPlot& plot, std::ostream& out) {
  std::vector<PlotPoint> outline = plot.one_edge;
  outline.insert(outline.end(), plot.other_edge.rbegin(), plot.other_edge.rend());
  const Axis x({&outline}, &PlotPoint::x, left, right);
  const Axis y({&outline}, &PlotPoint::y, bottom, top);
  write_start(plot.title, plot.x_label, x, out);
  write_vertical_axis(plot.y_label, y, out);
  out << fmt::format("<polygon points='{}' fill='{}' fill-opacity='0.25'/>\n",
                     pixel_list(outline, x, y), palette[0])
      << fmt::format("<polyline points='{}' fill='none' stroke='{}' stroke-width='2'/>\n</svg>\n",
                     pixel_list(plot.curve, x, y), palette[0]);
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
      out << fmt::format(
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
  const Axis x({&plot.points, &plot.markers}, &PlotPoint::x, left, right);
  const Axis y({&plot.points, &plot.markers}, &PlotPoint::y, bottom, top);
  write_start(plot.title, plot.x_label, x, out);
  write_vertical_axis(plot.y_label, y, out);

  const std::vector<std::size_t> colours = choose_colours(plot, x, y);
  const double radius =
      std::clamp(110 / std::sqrt(static_cast<double>(plot.points.size())), 1.4, 4.0);
  out << "<g fill-opacity='0.65'>\n";
  for (const PlotPoint& point : plot.points) {
    out << disc_at(x.pixel(point.x), y.pixel(point.y), radius,
                   palette[colours.at(static_cast<std::size_t>(point.group))]);
  }
  out << "</g>\n";
  const bool numbered = plot.markers.size() <= 60;
  for (const PlotPoint& marker : plot.markers) {
    out << fmt::format(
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
