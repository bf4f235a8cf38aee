// Pictures go into SVG as grey PNG images, in base 64.
#include "common/svg.hpp"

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

/// Of every `step`th pixel each way.
std::string png_of(const std::vector<double>& greys, std::size_t columns, std::size_t step) {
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
  const std::string eight_bit_grey("\x08\0\0\0\0", 5);
  return std::format("\x89PNG\r\n\x1a\n{}{}{}",
                     png_chunk("IHDR", big_endian((columns + step - 1) / step)
                                           .append(big_endian((rows + step - 1) / step))
                                           .append(eight_bit_grey)),
                     png_chunk("IDAT", packed), png_chunk("IEND", {}));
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
    out << std::format(
               "<image x='{:.1f}' y='{}' width='{:.1f}' height='{:.1f}' preserveAspectRatio='none' "
               "image-rendering='optimizeSpeed' style='image-rendering:pixelated' "
               "href='data:image/png;base64,{}'/>\n",
               middle - across / 2, svg::top, across, down,
               base64(png_of(greys, plot.columns, (longer + 1023) / 1024)))
        << svg::text_at(middle, svg::top + down + gap + 2, caption, "font-size='14'");
    middle += side + gap;
  }
  out << "</svg>\n";
}

}  // namespace programs
