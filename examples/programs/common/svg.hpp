// The parts that plots are drawn from: the frame, colours, axes and text.
#pragma once

#include "common/plot.hpp"
#include "common/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>

namespace programs::svg {

inline constexpr double width = 880;
inline constexpr double height = 660;
inline constexpr double left = 96;
inline constexpr double right = width - 32;
inline constexpr double top = 52;
inline constexpr double bottom = height - 60;

inline constexpr std::array palette{"#2f6fb7", "#e8862a", "#2e9e5b", "#d2414b",
                                    "#8a5cc2", "#17a9b8", "#e06fb0", "#9a6640",
                                    "#a6b022", "#65737e", "#203a78", "#efc022"};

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
    const double margin = half_span() > 1e-305
                              ? std::max(0.08 * half_span(), 1e-12 * std::abs(low_))
                              : std::max(1.0, 0.1 * std::abs(low_));
    low_ = std::max(low_ - margin, std::numeric_limits<double>::lowest());
    high_ = std::min(high_ + margin, std::numeric_limits<double>::max());
  }

  [[nodiscard]] double pixel(double value) const {
    return std::lerp(first_pixel_, last_pixel_, (value / 2 - low_ / 2) / half_span());
  }

  /// The axis then holds logarithms, and its ticks show their powers.
  void show_powers() { powers_ = true; }

  /// Multiples of 1, 2 or 5 times a power of ten, with labels just precise enough to differ.
  [[nodiscard]] std::vector<std::pair<double, std::string>> ticks() const {
    if (powers_) return power_ticks();
    const double rough = half_span() / 4;
    double step = std::pow(10.0, std::floor(std::log10(rough)));
    step *= *std::ranges::lower_bound(multiples, std::min(rough / step, multiples.back()));
    const int digits = std::max(7, static_cast<int>(std::log10(std::max(-low_, high_) / step)) + 2);
    std::vector<std::pair<double, std::string>> all;
    for (auto i = std::llround(std::ceil(low_ / step)); static_cast<double>(i) * step <= high_;
         ++i) {
      const double value = static_cast<double>(i) * step;
      all.emplace_back(pixel(value), formatted("{:.{}g}", value, digits));
    }
    return all;
  }

 private:
  static constexpr std::array multiples{1.0, 2.0, 5.0, 10.0};

  /// The whole span may overflow.
  [[nodiscard]] double half_span() const { return high_ / 2 - low_ / 2; }

  [[nodiscard]] std::vector<std::pair<double, std::string>> power_ticks() const {
    std::vector<std::pair<double, std::string>> all;
    for (auto power = std::lround(std::floor(low_)); static_cast<double>(power) <= high_; ++power) {
      for (const double multiple : std::span(multiples).first(high_ - low_ < 3 ? 3 : 1)) {
        const double place = static_cast<double>(power) + std::log10(multiple);
        if (place < low_ || place > high_) continue;
        all.emplace_back(pixel(place), formatted("{:g}", std::pow(10, place)));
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

inline std::string text_at(double x, double y, const std::string& text,
                           const std::string& attributes = {}) {
  return formatted("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes, xml_text(text));
}

inline std::string disc_at(double x, double y, double radius, const char* colour) {
  return formatted("<circle cx='{:.1f}' cy='{:.1f}' r='{:.1f}' fill='{}'/>\n", x, y, radius,
                   colour);
}

inline void open_picture(std::ostream& out, double across = width, double down = height) {
  out << formatted(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' font-size='12' text-anchor='middle' fill='#222'>\n"
      "<rect width='{0}' height='{1}' fill='white'/>\n",
      across, down);
}

/// Opens the picture, and draws its title and its horizontal axis.
inline void write_start(const std::string& title, const std::string& x_label, const Axis& x,
                        std::ostream& out) {
  open_picture(out);
  for (const auto& [pixel, label] : x.ticks()) {
    out << formatted("<path d='M{:.1f} {}V{}' stroke='#e6e6e6'/>\n", pixel, top, bottom)
        << text_at(pixel, bottom + 18, label);
  }
  out << text_at(width / 2, 30, title, "font-size='17'")
      << text_at((left + right) / 2, height - 16, x_label, "font-size='14'");
}

inline void write_vertical_axis(const std::string& y_label, const Axis& y, std::ostream& out) {
  for (const auto& [pixel, label] : y.ticks()) {
    out << formatted("<path d='M{} {:.1f}H{}' stroke='#e6e6e6'/>\n", left, pixel, right)
        << text_at(left - 8, pixel + 4, label, "text-anchor='end'");
  }
  out << formatted("<path d='M{} {}V{}H{}' fill='none' stroke='#888'/>\n", left, top, bottom, right)
      << text_at(-(top + bottom) / 2, 22, y_label, "font-size='14' transform='rotate(-90)'");
}

inline std::string pixel_list(const std::vector<PlotPoint>& points, const Axis& x, const Axis& y) {
  std::string list;
  for (const PlotPoint& point : points) {
    list += formatted("{:.1f},{:.1f} ", x.pixel(point.x), y.pixel(point.y));
  }
  return list;
}

}  // namespace programs::svg
