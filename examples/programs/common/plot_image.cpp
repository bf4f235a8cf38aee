// Pictures go into SVG as PNG images, in base 64.
#include "common/svg.hpp"
#include "common/text.hpp"

#include <zlib.h>

#include <cstdint>
#include <new>

namespace programs {
namespace {

std::string big_endian(std::size_t number) {
  std::string bytes;
  for (const unsigned shift : {24U, 16U, 8U, 0U}) bytes += static_cast<char>(number >> shift);
  return bytes;
}

const Bytef* bytes_of(const std::string& text) {
  return reinterpret_cast<const Bytef*>(text.data());
}

std::string png_chunk(std::string kind, const std::string& data) {
  kind += data;
  return big_endian(data.size())
      .append(kind)
      .append(big_endian(crc32_z(0, bytes_of(kind), kind.size())));
}

/// 256 colours that run evenly through these.
std::string ramp_of(const std::vector<std::array<double, 3>>& stops) {
  std::string colours;
  for (int i = 0; i < 256; ++i) {
    const double place = i * static_cast<double>(stops.size() - 1) / 255.001;
    const auto stop = static_cast<std::size_t>(place);
    for (std::size_t c = 0; c < 3; ++c) {
      colours += static_cast<char>(
          std::lround(std::lerp(stops[stop][c], stops[stop + 1][c], place - std::floor(place))));
    }
  }
  return colours;
}

/// Of every `step`th pixel each way.
std::string png_of(const std::vector<double>& greys, std::size_t columns, std::size_t step,
                   const std::string& ramp) {
  const std::size_t rows = greys.size() / columns;
  std::string lines;
  for (std::size_t i = 0; i < rows; i += step) {
    lines += '\0';
    for (std::size_t j = 0; j < columns; j += step) {
      const double grey = greys[i * columns + j];
      lines +=
          static_cast<char>(std::isnan(grey) ? 0 : std::lround(255 * std::clamp(grey, 0.0, 1.0)));
    }
  }
  uLongf size = compressBound(lines.size());
  std::string packed(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, bytes_of(lines), lines.size()) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  packed.resize(size);
  const std::string eight_bit_palette("\x08\x03\0\0\0", 5);
  return formatted("\x89PNG\r\n\x1a\n{}{}{}{}",
                   png_chunk("IHDR", big_endian((columns + step - 1) / step)
                                         .append(big_endian((rows + step - 1) / step))
                                         .append(eight_bit_palette)),
                   png_chunk("PLTE", ramp), png_chunk("IDAT", packed), png_chunk("IEND", {}));
}

std::string base64(const std::string& bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    std::uint32_t group = 0;
    for (std::size_t k = i; k < i + 3; ++k) {
      group = group << 8U | (k < bytes.size() ? bytes_of(bytes)[k] : 0U);
    }
    for (std::size_t k = 0; k < 4; ++k) {
      text += i + k <= bytes.size() ? digits[group >> (18 - 6 * k) & 63U] : '=';
    }
  }
  return text;
}

}  // namespace

void write_svg(const HeatPlot& plot, std::ostream& out) {
  const auto logarithmic = [](std::vector<PlotPoint> points) {
    for (PlotPoint& point : points) point.y = std::log10(point.y);
    return points;
  };
  const std::vector<PlotPoint> corners = logarithmic({plot.bottom_left, plot.top_right});
  const svg::Axis x({&corners}, &PlotPoint::x, svg::left, svg::right);
  svg::Axis y({&corners}, &PlotPoint::y, svg::bottom, svg::top);
  y.show_powers();
  svg::write_start(plot.title, plot.x_label, x, out);
  svg::write_vertical_axis(plot.y_label, y, out);
  const std::string ramp =
      ramp_of({{16, 18, 58}, {47, 111, 183}, {46, 178, 140}, {239, 210, 60}, {255, 252, 225}});
  out << formatted(
      "<image x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' preserveAspectRatio='none' "
      "href='data:image/png;base64,{}'/>\n"
      "<polyline points='{}' fill='none' stroke='white' stroke-dasharray='5'/>\n</svg>\n",
      x.pixel(corners[0].x), y.pixel(corners[1].y), x.pixel(corners[1].x) - x.pixel(corners[0].x),
      y.pixel(corners[0].y) - y.pixel(corners[1].y),
      base64(png_of(plot.shades, plot.columns, 1, ramp)),
      svg::pixel_list(logarithmic(plot.outline), x, y));
}

void write_svg(const ImagePlot& plot, std::ostream& out) {
  constexpr double side = 512;
  constexpr double gap = 20;
  const std::size_t rows = plot.pictures.front().greys.size() / plot.columns;
  const std::size_t longer = std::max(rows, plot.columns);
  const double across = side * static_cast<double>(plot.columns) / static_cast<double>(longer);
  const double down = side * static_cast<double>(rows) / static_cast<double>(longer);
  const double total = static_cast<double>(plot.pictures.size()) * (side + gap) + gap;
  svg::open_picture(out, total, svg::top + down + 2 * gap);
  out << svg::text_at(total / 2, 30, plot.title, "font-size='17'");
  double middle = gap + side / 2;
  for (const auto& [caption, greys] : plot.pictures) {
    out << formatted(
               "<image x='{:.1f}' y='{}' width='{:.1f}' height='{:.1f}' preserveAspectRatio='none' "
               "image-rendering='optimizeSpeed' style='image-rendering:pixelated' "
               "href='data:image/png;base64,{}'/>\n",
               middle - across / 2, svg::top, across, down,
               base64(png_of(greys, plot.columns, (longer + 1023) / 1024,
                             ramp_of({{0, 0, 0}, {255, 255, 255}}))))
        << svg::text_at(middle, svg::top + down + gap + 2, caption, "font-size='14'");
    middle += side + gap;
  }
  out << "</svg>\n";
}

}  // namespace programs
