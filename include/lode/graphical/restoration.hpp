// Restores a noisy grey image, as the most probable labelling of a field on its grid.
//
// Neighbours pay for the difference of their greys, which is total variation. That energy is
// convex, so one cut decides one bit of every pixel, from the top, and goes on from the flow of the
// cut before: 8 cuts give the exact minimum over 256 greys (Hochbaum 2001; Chambolle and Darbon
// 2009). With a list of levels, neighbours pay for any difference at all, and alpha-expansion is
// used.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graph/grid.hpp>
#include <lode/graphical/graph_cuts.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

/// Gaussian noise costs half the square of a change, and impulses (flipped or stuck pixels) its
/// size.
enum class Noise : std::uint8_t { gaussian, impulse };

struct RestoreOptions {
  /// By default impulses if there are only two greys, and else Gaussian.
  std::optional<Noise> noise = {};
  /// The weight of the neighbours' cost. By default, from the noise.
  std::optional<double> smoothness = {};
  Numbers levels = {};  ///< If any, the only greys allowed.
  Integer threads = 0;
};

struct RestoredImage {
  Matrix<double> pixels = {};
  Noise noise = Noise::gaussian;
  double smoothness = 0;
};

namespace detail {

/// From the median of the finest diagonal wavelet detail (Donoho and Johnstone 1994). Flat
/// margins are left out, unless so much is flat that the rest is only the edges of a clean drawing.
inline double noise_deviation(const Matrix<double>& image) {
  std::vector<double> details;
  std::size_t flat = 0;
  const Eigen::Index down = image.rows() > 1 ? 1 : 0;
  const Eigen::Index across = image.cols() > 1 ? 1 : 0;
  for (Eigen::Index i = down; i < image.rows(); i += 2) {
    for (Eigen::Index j = across; j < image.cols(); j += 2) {
      const double step = image(i, j) - image(i - down, j - across * (1 - down));
      const double beside = down + across == 2 ? image(i, j - 1) - image(i - 1, j - 1) : 0;
      if (!is_finite(step - beside)) continue;
      if (step == 0 && beside == 0 && image(i, j) == image(i, j - across)) {
        ++flat;
      } else {
        details.push_back(std::abs(step - beside));
      }
    }
  }
  if (details.size() * 7 <= flat) return 0;
  const auto median = details.begin() + std::ssize(details) / 2;
  std::ranges::nth_element(details, median);
  return *median / 0.6745 / std::sqrt(down + across == 2 ? 4 : 2);
}

class Restoration {
 public:
  Restoration(const Matrix<double>& image, std::optional<Noise> noise, Integer threads)
      : threads_(threads),
        image_(&image),
        seen_(image.data(), static_cast<std::size_t>(image.size())) {
    for (std::size_t v = 0; v < seen_.size(); ++v) {
      if (is_nan(seen_[v])) continue;
      require_usable("image", v / static_cast<std::size_t>(image.cols()),
                     v % static_cast<std::size_t>(image.cols()), seen_[v]);
      darkest_ = std::min(darkest_, seen_[v]);
      lightest_ = std::max(lightest_, seen_[v]);
    }
    if (darkest_ > lightest_) fail("the image has no known pixel; expected at least one");
    const auto all = [&](auto holds) {
      return std::ranges::all_of(seen_, [&](double grey) { return is_nan(grey) || holds(grey); });
    };
    const bool two_greys = all([&](double grey) { return grey == darkest_ || grey == lightest_; });
    const double range = lightest_ - darkest_;
    const bool whole = range < 65536 && all([](double grey) { return grey == std::floor(grey); });
    noise_ = noise.value_or(two_greys ? Noise::impulse : Noise::gaussian);
    step_ = whole || range == 0 ? 1 : range / 4095;
    if (two_greys && noise_ == Noise::impulse && range > 0) step_ = range;
  }

  [[nodiscard]] Noise noise() const { return noise_; }

  /// With levels, it is what a pixel's noise would pay for a move between the nearest two.
  [[nodiscard]] double usual_smoothness(Numbers levels) const {
    const double each_grey = noise_ == Noise::impulse ? 0.75 : 0.6 * noise_deviation(*image_);
    std::ranges::sort(levels);
    double gap = levels.empty() ? 1 : levels.back() - levels.front();
    for (std::size_t i = 1; i < levels.size(); ++i) {
      if (levels[i] > levels[i - 1]) gap = std::min(gap, levels[i] - levels[i - 1]);
    }
    return each_grey * gap;
  }

  [[nodiscard]] Matrix<double> by_total_variation(double smoothness) const {
    // Unknown pixels must follow their neighbours, however little that is worth.
    CutSolver solver =
        cut_solver(GraphRows::out(grid()),
                   std::max(smoothness, 1e-9 * (noise_ == Noise::impulse ? 1 : step_)), threads_);
    std::vector<std::uint32_t> greys(seen_.size());
    std::vector<double> slopes(seen_.size());
    const auto top = static_cast<std::uint32_t>(std::lround((lightest_ - darkest_) / step_));
    for (std::uint32_t bit = std::bit_floor(top); bit > 0; bit /= 2) {
      for (Node v = 0; v < seen_.size(); ++v) {
        const double slope =
            is_nan(seen_[v]) ? 0 : slope_at(grey_of(greys[v] + bit) - step_ / 2 - seen_[v]);
        solver.network.excess[v] += std::exchange(slopes[v], slope) - slope;
      }
      solver.solve();
      for (Node v = 0; v < seen_.size(); ++v) {
        if (solver.on_source_side(v)) continue;
        for (FlowArc& arc : solver.network.arcs_of(v)) {
          arc.residual = solver.on_source_side(arc.head) ? 0 : arc.residual;
        }
      }
      for (Node v = 0; v < seen_.size(); ++v) greys[v] += solver.on_source_side(v) ? bit : 0;
    }
    return painted([&](std::size_t v) { return greys[v] >= top ? lightest_ : grey_of(greys[v]); });
  }

  [[nodiscard]] Matrix<double> by_expansion(const Numbers& levels, double smoothness) const {
    require_memory("the costs", 16 * static_cast<double>(seen_.size() * levels.size()));
    Matrix<double> costs(seen_.size(), levels.size());
    for (std::size_t v = 0; v < seen_.size(); ++v) {
      for (std::size_t k = 0; k < levels.size(); ++k) {
        const double change = is_nan(seen_[v]) ? 0 : std::abs(levels[k] - seen_[v]);
        row_of(costs, v)[k] = noise_ == Noise::impulse ? change : change * change / 2;
      }
    }
    const PairwiseField field(grid(), costs, {.coupling = std::max(smoothness, 1e-9 * step_)});
    const std::vector<int> labels = levels.size() == 2
                                        ? graph_cut(field, {threads_}).labels
                                        : alpha_expansion(field, {.threads = threads_}).labels;
    return painted([&](std::size_t v) { return levels[static_cast<std::size_t>(labels[v])]; });
  }

 private:
  [[nodiscard]] Graph grid() const {
    return grid_graph(image_->rows(), image_->cols(), {.threads = threads_});
  }
  [[nodiscard]] double grey_of(std::uint32_t level) const { return darkest_ + level * step_; }

  /// Of the noise's cost, over the step that is centred on this change.
  [[nodiscard]] double slope_at(double change) const {
    return noise_ == Noise::impulse ? std::clamp(2 * change / step_, -1.0, 1.0) : change;
  }

  template <class GreyAt>
  [[nodiscard]] Matrix<double> painted(GreyAt grey_at) const {
    Matrix<double> pixels(image_->rows(), image_->cols());
    for (std::size_t v = 0; v < seen_.size(); ++v) pixels.data()[v] = grey_at(v);
    return pixels;
  }

  Integer threads_;
  const Matrix<double>* image_;
  std::span<const double> seen_;
  double darkest_ = largest_value;
  double lightest_ = -largest_value;
  double step_ = 1;
  Noise noise_ = Noise::gaussian;
};

}  // namespace detail

/// NaN marks an unknown pixel, which is filled in. An image of integers that span less than 65,536
/// stays one; any other is resolved to 4,096 greys.
inline RestoredImage restore_image(const NumberRows& image, const RestoreOptions& options = {}) {
  detail::require_values("levels", options.levels, options.levels.size());
  const detail::Restoration problem(image, options.noise, options.threads);
  const double smoothness = options.smoothness
                                ? detail::checked_non_negative("smoothness", *options.smoothness)
                                : problem.usual_smoothness(options.levels);
  return {options.levels.empty() ? problem.by_total_variation(smoothness)
                                 : problem.by_expansion(options.levels, smoothness),
          problem.noise(), smoothness};
}

}  // namespace lode::inline LODE_ISA
