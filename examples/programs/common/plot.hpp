// Plots as SVG.
#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace programs {

struct PlotPoint {
  double x = 0;
  double y = 0;
  int group = 0;
};

struct ScatterPlot {
  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<PlotPoint> points;   ///< Coloured by group.
  std::vector<PlotPoint> markers;  ///< One for each group, in order. Drawn on top, with its number.
};

void write_svg(const ScatterPlot& plot, std::ostream& out);

}  // namespace programs
