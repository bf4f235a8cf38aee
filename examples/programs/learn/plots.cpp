#include <lode/learn/splits.hpp>

#include "common/output.hpp"
#include "common/plot_plane.hpp"
#include "learn/pipeline.hpp"

#include <algorithm>
#include <format>

namespace programs {
namespace {

constexpr std::size_t most_points = 2000;

int group_of(std::vector<std::string>& groups, const std::string& label) {
  const auto place = std::ranges::find(groups, label) - groups.begin();
  if (place == std::ssize(groups)) groups.push_back(label);
  return static_cast<int>(place);
}

/// A grid that covers the points.
void add_cells(RegionPlot& plot) {
  constexpr int across = 160;
  constexpr int down = 120;
  const auto along = [&](double PlotPoint::* coordinate) {
    const auto [low, high] = std::ranges::minmax(plot.points, {}, coordinate);
    const double span = high.*coordinate > low.*coordinate ? high.*coordinate - low.*coordinate : 1;
    return [=, middle = (low.*coordinate + high.*coordinate) / 2](int i, int count) {
      return middle + 1.1 * span * ((i + 0.5) / count - 0.5);
    };
  };
  const auto x = along(&PlotPoint::x);
  const auto y = along(&PlotPoint::y);
  plot.cells_across = across;
  for (int cell = 0; cell < across * down; ++cell) {
    plot.cells.push_back({x(cell % across, across), y(cell / across, down)});
  }
}

RegionPlot regions(const Pipeline& pipeline, const Features& features, const Answers& truth,
                   std::span<const std::uint32_t> shown, lode::Integer threads) {
  const lode::Matrix<double> rows = std::visit(
      [&](const auto& all) -> lode::Matrix<double> {
        if (all.cols() > 2000) {
          lode::detail::fail("--plot draws up to 2000 features, and there are ", all.cols());
        }
        return lode::take_rows(all, shown).template cast<double>();
      },
      features);
  const lode::Standardizer& scaling = pipeline.encoder.scaling;
  const bool own_units = rows.cols() <= 2 && rows.cols() == scaling.scales.size() &&
                         pipeline.layout.format == Format::table;
  const PlotPlane plane(rows, own_units ? pipeline.layout.names_with(Role::number)
                                        : std::vector<std::string>{"feature 1", "feature 2"});
  RegionPlot plot{
      rows.cols() > 2 ? "The classes predicted on the principal plane" : "The classes predicted",
      plane.x_label, plane.y_label, pipeline.learner->classes};
  for (Eigen::Index i = 0; const std::uint32_t row : shown) {
    plot.points.push_back(plane.place(rows.row(i++), group_of(plot.groups, truth.labels[row])));
  }
  add_cells(plot);

  lode::Matrix<float> probes(plot.cells.size(), rows.cols());
  for (Eigen::Index i = 0; const PlotPoint& cell : plot.cells) {
    probes.row(i++) = (plane.origin + cell.x * plane.across.transpose() +
                       (rows.cols() > 1 ? cell.y : 0) * plane.up.transpose())
                          .cast<float>();
  }
  const Answers predicted = pipeline.learner->answers(pipeline.learner->scores(probes, threads));
  for (std::size_t i = 0; i < plot.cells.size(); ++i) {
    plot.cells[i].group = group_of(plot.groups, predicted.labels[i]);
  }
  for (auto* list : {&plot.points, &plot.cells}) {
    for (PlotPoint& point : std::span(*list).first(own_units ? list->size() : 0)) {
      point.x = point.x / scaling.scales[0] + scaling.centers[0];
      point.y = point.y / scaling.scales[rows.cols() - 1] + scaling.centers[rows.cols() - 1];
    }
  }
  return plot;
}

}  // namespace

void write_plot(const std::string& path, const Pipeline& pipeline, const Features& features,
                const Answers& truth, lode::Integer threads) {
  if (path.empty()) return;
  std::vector<std::uint32_t> shown =
      lode::detail::row_numbers(truth.labels.size() + truth.values.size());
  lode::Random().shuffle(shown);
  shown.resize(std::min(shown.size(), most_points));
  if (!pipeline.is_regression()) {
    const RegionPlot plot = regions(pipeline, features, truth, shown, threads);
    return write_output(path, [&](std::ostream& out) { write_svg(plot, out); });
  }
  const lode::Matrix<double> predicted = pipeline.learner->scores(features, threads);
  const auto [low, high] = std::ranges::minmax(truth.values);
  LinePlot plot{"Predictions",
                "true value",
                "predicted value",
                false,
                {{"rows", true}, {"exact", false, {{low, low}, {high, high}}}}};
  for (const std::uint32_t row : shown) {
    plot.series[0].points.push_back({truth.values[row], predicted(row, 0)});
  }
  write_output(path, [&](std::ostream& out) { write_svg(std::vector{plot}, out); });
}

}  // namespace programs
