// HLL and KLL sketches in the binary form of Apache DataSketches, as Spark, Druid and BigQuery keep
// them.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/core/murmur3.hpp>
#include <lode/io/detail/hll_image.hpp>
#include <lode/io/detail/kll_image.hpp>
#include <lode/sketch/hyperloglog.hpp>
#include <lode/sketch/quantiles.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <istream>
#include <ostream>
#include <string>
#include <string_view>
#include <variant>

namespace lode::inline LODE_ISA {

/// With `datasketches_seed`, this hashes integers, doubles and strings as DataSketches does.
using DataSketchesHll = BasicHyperLogLog<Murmur3>;
inline constexpr std::uint64_t datasketches_seed = 9001;

using DataSketchesImage =
    std::variant<DataSketchesHll, QuantileSketch<float>, QuantileSketch<double>>;

namespace detail {

/// A sketch from the payload of lode's own format, version 1.
template <class Sketch>
Sketch from_payload(const ByteWriter& payload) {
  ByteReader in(payload.bytes());
  return Sketch::read(in, 1);
}

inline DataSketchesImage read_image(std::string_view bytes, bool widen) {
  constexpr std::array<std::string_view, 22> families{"",
                                                      "Theta",
                                                      "Theta",
                                                      "Theta",
                                                      "Theta",
                                                      "Theta",
                                                      "Theta",
                                                      "HLL",
                                                      "classic quantiles",
                                                      "Tuple",
                                                      "frequent items",
                                                      "reservoir",
                                                      "reservoir",
                                                      "VarOpt",
                                                      "VarOpt",
                                                      "KLL",
                                                      "CPC",
                                                      "REQ",
                                                      "Count-Min",
                                                      "EBPPS",
                                                      "t-digest",
                                                      "Bloom filter"};
  const std::size_t family = bytes.size() < 8 ? 0 : static_cast<unsigned char>(bytes[2]);
  if (family == 0 || family >= families.size())
    fail("this is not an image from Apache DataSketches");
  if (family == hll_family)
    return from_payload<DataSketchesHll>(hll_payload(bytes, datasketches_seed));
  if (family != kll_family)
    fail("this is a ", families[family], " sketch from DataSketches; expected HLL or KLL");
  const KllImage image(bytes);
  if (image.holds_floats() && !widen)
    return from_payload<QuantileSketch<float>>(image.payload<float>());
  return from_payload<QuantileSketch<double>>(image.payload<double>());
}

}  // namespace detail

/// Reads the stream to its end. A KLL image's length tells floats from doubles; an empty one gives
/// doubles.
inline DataSketchesImage read_datasketches(std::istream& in) {
  return detail::read_image(detail::read_rest(in), false);
}

/// One of the types that an image can hold.
template <class T>
concept ImageSketch = std::constructible_from<DataSketchesImage, std::in_place_type_t<T>>;

/// A KLL image of floats may also be read as doubles, and an empty one as either.
template <ImageSketch Sketch>
Sketch read_datasketches(std::istream& in) {
  DataSketchesImage image =
      detail::read_image(detail::read_rest(in), std::same_as<Sketch, QuantileSketch<double>>);
  if (auto* const wanted = std::get_if<Sketch>(&image)) return std::move(*wanted);
  if constexpr (std::same_as<Sketch, QuantileSketch<float>>) {
    if (const auto* other = std::get_if<2>(&image); other && other->empty())
      return Sketch({.k = other->k()});
  }
  constexpr std::array names{"HLL", "KLL of floats", "KLL of doubles"};
  detail::fail("the image holds ", names[image.index()], "; expected ",
               names[DataSketchesImage(Sketch()).index()]);
}

inline DataSketchesImage read_datasketches(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& in) { return read_datasketches(in); });
}

template <ImageSketch Sketch>
Sketch read_datasketches(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& in) { return read_datasketches<Sketch>(in); });
}

/// As a compact HLL_8 sketch.
inline void write_datasketches(const DataSketchesHll& sketch, std::ostream& out) {
  if (sketch.seed() != datasketches_seed)
    detail::fail("the seed is ", sketch.seed(), "; expected datasketches_seed, 9001");
  detail::write_all<char>(out, detail::hll_image(sketch).bytes());
}

template <Real T>
void write_datasketches(const QuantileSketch<T>& sketch, std::ostream& out) {
  detail::write_all<char>(out, detail::kll_image(sketch).bytes());
}

/// Replaces the file whole, or leaves it as it was.
template <ImageSketch Sketch>
void write_datasketches(const Sketch& sketch, const std::filesystem::path& path) {
  write_file(path, [&](std::ostream& out) { write_datasketches(sketch, out); });
}

}  // namespace lode::inline LODE_ISA
