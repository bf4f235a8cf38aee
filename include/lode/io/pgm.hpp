// Grey images in Netpbm's PGM format, binary or plain, of 8 or 16 bits.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/io/detail/numbers.hpp>
#include <lode/linalg/detail/rows.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <istream>
#include <ostream>
#include <string>
#include <string_view>

namespace lode::inline LODE_ISA {

struct GrayImage {
  Matrix<double> pixels = {};  ///< From 0, which is black.
  Integer white = 255;
};

namespace detail {

/// Takes a number, after any blanks and comments.
inline std::int64_t take_pgm_number(std::string_view& rest, std::string_view what,
                                    std::int64_t lowest, std::int64_t highest) {
  while (!rest.empty() && (rest[0] == '#' || static_cast<unsigned char>(rest[0]) <= ' ')) {
    rest.remove_prefix(rest[0] == '#' ? std::min(rest.find_first_of("\r\n"), rest.size()) : 1);
  }
  std::int64_t value = 0;
  const auto [end, code] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
  if (code != std::errc()) {
    fail("found ", rest.empty() ? "the end of the file" : excerpt(rest.substr(0, 12)),
         "; expected ", what);
  }
  rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
  checked(what, value, lowest, highest);
  return value;
}

}  // namespace detail

/// Of a file with several images, the first.
inline GrayImage read_pgm(std::istream& in) {
  using namespace detail;
  const std::string bytes = read_rest(in);
  std::string_view rest = bytes;
  const bool binary = rest.starts_with("P5");
  if (!remove_prefix(rest, {"P5", "P2"})) {
    fail("this is not a PGM image: it does not start with P5 or P2");
  }
  const std::int64_t columns = take_pgm_number(rest, "the width", 1, largest_count);
  const std::int64_t rows = take_pgm_number(rest, "the height", 1, largest_count);
  const std::int64_t white = take_pgm_number(rest, "the largest grey", 1, 65535);
  if (rest.starts_with('#')) rest.remove_prefix(std::min(rest.find_first_of("\r\n"), rest.size()));
  const std::size_t each = binary && white > 255 ? 2 : 1;
  const std::size_t size = static_cast<std::size_t>(rows * columns) * each;
  if (rest.size() <= size) {
    fail("the image is cut short; expected ", columns, " x ", rows, " pixels");
  }
  // The format has one blank before the pixels, but some programs on Windows end the line with two.
  rest.remove_prefix(rest.starts_with("\r\n") && rest.size() >= size + 2 ? 2 : 1);

  GrayImage image{Matrix<double>(rows, columns), white};
  for (double& pixel : std::span(image.pixels.data(), size / each)) {
    std::int64_t grey = binary ? 0 : take_pgm_number(rest, "a pixel", 0, white);
    for (std::size_t i = 0; i < each && binary; ++i, rest.remove_prefix(1)) {
      grey = grey * 256 + static_cast<unsigned char>(rest[0]);
    }
    pixel = static_cast<double>(checked("a pixel", grey, 0, white));
  }
  return image;
}

inline GrayImage read_pgm(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& in) { return read_pgm(in); });
}

/// In the binary form. Pixels are rounded, and held between black and white.
inline void write_pgm(const GrayImage& image, std::ostream& out) {
  using namespace detail;
  const std::size_t white = checked("white", image.white, 1, 65535);
  if (image.pixels.size() == 0) fail("the image is empty; expected at least one pixel");
  checked_magnitude("pixels", rows_in_place(image.pixels), 1);
  std::string bytes =
      concat("P5\n", image.pixels.cols(), ' ', image.pixels.rows(), '\n', white, '\n');
  for (const double pixel : image.pixels.reshaped<Eigen::RowMajor>()) {
    const auto grey =
        static_cast<unsigned>(std::lround(std::clamp(pixel, 0.0, static_cast<double>(white))));
    if (white > 255) bytes += static_cast<char>(grey >> 8U);
    bytes += static_cast<char>(grey);
  }
  write_all<char>(out, bytes);
}

inline void write_pgm(const GrayImage& image, const std::filesystem::path& path) {
  write_file(path, [&](std::ostream& out) { write_pgm(image, out); });
}

}  // namespace lode::inline LODE_ISA
