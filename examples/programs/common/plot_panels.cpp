#include "common/svg.hpp"
#include "common/text.hpp"

namespace programs {

void write_svg(const PanelPlot& plot, std::ostream& out) {
  constexpr double panel_width = 240;
  constexpr double label_width = 120;
  constexpr double pitch = 17;
  const std::size_t across = std::clamp<std::size_t>(plot.panels.size(), 3, 5);
  const auto place = [&](std::size_t panel) {
    const auto [line, column] = std::div(static_cast<long>(panel), static_cast<long>(across));
    return std::pair(static_cast<double>(column), static_cast<double>(line));
  };
  std::size_t most_bars = 0;
  for (const PanelPlot::Panel& panel : plot.panels)
    most_bars = std::max(most_bars, panel.bars.size());
  const double panel_height = pitch * static_cast<double>(most_bars) + 44;
  const double whole_width = panel_width * static_cast<double>(across) + 16;
  svg::open_picture(out, whole_width,
                    svg::top + panel_height * place(plot.panels.size() + across - 1).second);
  out << svg::text_at(whole_width / 2, 30, plot.title, "font-size='17'");
  for (std::size_t i = 0; i < plot.panels.size(); ++i) {
    const auto& [caption, bars] = plot.panels[i];
    const double x = panel_width * place(i).first + label_width;
    double y = svg::top + panel_height * place(i).second + 14;
    out << svg::text_at(x, y, caption, "font-weight='bold'");
    double longest = std::numeric_limits<double>::min();
    for (const auto& bar : bars) longest = std::max(longest, std::abs(bar.second));
    for (const auto& [label, value] : bars) {
      y += pitch;
      out << svg::text_at(x - 6, y + 4, shortened(label, 17), "text-anchor='end'")
          << formatted("<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='12' fill='{}'/>\n", x,
                       y - 6, (panel_width - label_width) * std::abs(value) / longest,
                       svg::palette[i % svg::palette.size()]);
    }
  }
  out << "</svg>\n";
}

}  // namespace programs
