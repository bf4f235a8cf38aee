#include "topology/bars.hpp"

#include "common/output.hpp"
#include "common/svg.hpp"
#include "common/text.hpp"

namespace programs {

void BarOptions::add_to(Command& command, std::string& output, std::string& plot) {
  command.option("--top", &top, "How many of each dimension's longest bars to show");
  command.output("-o,--output", output, "Write every bar as CSV (-: standard output)");
  command.output("--plot", plot, "Draw the diagram and the barcode as SVG");
}

void Bars::describe(const BarOptions& options, Report& report) const {
  const std::size_t most = lode::detail::checked("--top", options.top, 0);
  Report::Records counts{{"dimension", "bars", "infinite"}};
  Report::Records longest{{"dimension", "birth", "death", "born_at", "dies_at"}};
  for (std::uint64_t k = 0; const std::vector<lode::Interval>& bars : intervals_) {
    counts.rows.push_back(
        {k, std::uint64_t{bars.size()},
         std::ssize(bars) - std::ranges::count_if(bars, &lode::Interval::is_finite)});
    for (std::size_t i = 0; i < std::min(most, bars.size()); ++i) {
      const auto [born, dies] = where_(k, i);
      longest.rows.push_back({k, bars[i].birth, bars[i].death, born, dies});
    }
    ++k;
  }
  report.set("dimensions", counts);
  report.set("longest", longest);
  report.table(counts);
  report.table(longest);
}

void Bars::write(const std::string& path) const {
  write_output(path, [&](std::ostream& out) {
    out << "dimension,birth,death,born_at,dies_at\n";
    for (std::size_t k = 0; k < intervals_.size(); ++k) {
      for (std::size_t i = 0; const auto [birth, death] : intervals_[k]) {
        const auto [born, dies] = where_(k, i++);
        out << lode::detail::concat(k, ',', birth, ',', death, ',', csv_cell(born), ',',
                                    csv_cell(dies), '\n');
      }
    }
  });
}

void Bars::plot(const std::string& path, const std::string& source) const {
  write_output(path, [&](std::ostream& out) {
    using namespace svg;
    std::vector<PlotPoint> ends;
    for (const lode::Interval& bar : intervals_ | std::views::join) {
      ends.push_back({bar.birth});
      if (bar.is_finite()) ends.push_back({bar.death});
    }
    const auto [low, high] = std::ranges::minmax(ends | std::views::transform(&PlotPoint::x));
    const double beyond = high > low ? (high - low) / 12 : 1;
    const double forever = intervals_[0][0].death > 0 ? high + beyond : low - beyond;
    const auto drawn_death = [&](const lode::Interval& bar) {
      return bar.is_finite() ? bar.death : forever;
    };
    ends = {{low}, {high}, {forever}};
    const Axis x({&ends}, &PlotPoint::x, left, right);
    const Axis y({&ends}, &PlotPoint::x, bottom, top);
    const auto colour = [](std::size_t k) { return palette[k % palette.size()]; };

    open_picture(out, 2 * width, height);
    write_start(plot_title(source, "persistence diagram"), "birth", x, out);
    write_vertical_axis("death", y, out);
    out << formatted(
               "<polyline points='{}' stroke='#888'/>\n<path d='M{} {:.1f}H{}' stroke='#888' "
               "stroke-dasharray='5'/>\n",
               pixel_list({{low, low}, {high, high}}, x, y), left, y.pixel(forever), right)
        << text_at(right - 20, y.pixel(forever) - 5, "never");
    for (std::size_t k = 0; k < intervals_.size(); ++k) {
      for (const lode::Interval& bar : intervals_[k] | std::views::take(3000))
        out << disc_at(x.pixel(bar.birth), y.pixel(drawn_death(bar)), 3, colour(k));
    }
    out << formatted("</svg>\n<g transform='translate({})'>\n", width);
    write_start("the longest bars", "", x, out);
    const auto shown =
        static_cast<std::ptrdiff_t>(std::max<std::size_t>(120 / intervals_.size(), 3));
    double rows = 0;
    for (const auto& bars : intervals_)
      rows += bars.empty() ? 0 : static_cast<double>(std::min(std::ssize(bars), shown) + 3);
    const double pitch = std::min((bottom - top) / rows, 14.0);
    double level = top;
    for (std::size_t k = 0; k < intervals_.size(); ++k) {
      if (intervals_[k].empty()) continue;
      out << text_at(left - 30, level + pitch + 8, formatted("H{}", k),
                     formatted("font-size='17' fill='{}'", colour(k)));
      for (const lode::Interval& bar : intervals_[k] | std::views::take(shown)) {
        out << formatted("<path d='M{:.1f} {:.1f}H{:.1f}' stroke='{}' stroke-width='{:.1f}'/>\n",
                         x.pixel(bar.birth), level += pitch, x.pixel(drawn_death(bar)), colour(k),
                         0.6 * pitch);
      }
      level += 3 * pitch;
    }
    out << "</svg>\n</g>\n</svg>\n";
  });
}

}  // namespace programs
