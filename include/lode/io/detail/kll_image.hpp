// DataSketches' KLL images, to and from the payload of lode's QuantileSketch.
//
// An image starts with its preamble's length in words, a version, family 15, flags, k and the least
// level size. One value may follow alone. Otherwise come the count, the least k merged, the number
// of levels, where each starts in an array that is filled from its end, the extremes, and the
// values.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/serial.hpp>
#include <lode/core/serial_values.hpp>
#include <lode/sketch/quantiles.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA::detail {

inline constexpr std::uint8_t kll_family = 15;

struct KllPreamble {
  enum Flags : std::uint8_t { empty = 1, sorted = 2, single = 4 };

  std::uint8_t words = 2;
  std::uint8_t version = 1;
  std::uint8_t family = kll_family;
  std::uint8_t flags = 0;
  std::uint16_t k = 0;
  std::uint8_t least_level = 8;
  std::uint8_t unused = 0;
};

class KllImage {
 public:
  explicit KllImage(std::string_view image) {
    ByteReader in(image);
    const auto head = std::bit_cast<KllPreamble>(in.get<std::uint64_t>());
    if (head.version != 1 && head.version != 2)
      fail("the KLL image is version ", +head.version, "; expected the compact form, 1 or 2");
    least_k_ = k_ = head.k;
    has_extremes_ = (head.flags & (KllPreamble::empty | KllPreamble::single)) == 0;
    count_ = (head.flags & KllPreamble::single) != 0 ? 1 : 0;
    sizes_ = {count_};
    if (has_extremes_) read_sizes(in);
    values_ = image.substr(image.size() - in.bytes_left());
    const std::size_t held = std::reduce(sizes_.begin(), sizes_.end()) + (has_extremes_ ? 2 : 0);
    floats_ = held > 0 && values_.size() == held * sizeof(float);
    if (!floats_ && values_.size() != held * sizeof(double)) {
      fail("the KLL image has ", values_.size(), " bytes for ", held,
           " values; expected floats or doubles");
    }
  }

  [[nodiscard]] bool holds_floats() const { return floats_; }

  template <Real T>
  [[nodiscard]] ByteWriter payload() const {
    ByteReader in(values_);
    const auto next = [&] {
      const double least =
          floats_ ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
      const double value = floats_ ? in.get<float>() : in.get<double>();
      // Those are the bits of small integers, whose images are as long as those of reals.
      if (is_nan(value) ||
          (magnitude_bits(value) > 0 && magnitude_bits(value) < magnitude_bits(least))) {
        fail("the KLL image holds ", value,
             ", as one of integers would seem to; expected floats or doubles");
      }
      return static_cast<T>(value);
    };
    T lowest = has_extremes_ ? next() : infinity<T>();
    T highest = has_extremes_ ? next() : -infinity<T>();
    // DataSketches states this rank error at 99%, which is 2.576 deviations.
    const double deviation = sizes_.size() == 1 ? 0
                                                : 2.296 / std::pow(least_k_, 0.9723) / 2.576 *
                                                      static_cast<double>(count_);
    ByteWriter out;
    out.put(k_);
    out.put<std::uint64_t>(0);
    out.put(deviation * deviation);
    out.put(static_cast<std::uint8_t>(sizes_.size()));
    for (const std::size_t size : sizes_) {
      std::vector<T> level(size);
      std::ranges::generate(level, next);
      std::ranges::sort(level);
      out.put_counted<T>(level);
      if (level.empty()) continue;
      require_saved(!has_extremes_ || (level.front() >= lowest && level.back() <= highest));
      lowest = std::min(lowest, level.front());
      highest = std::max(highest, level.back());
    }
    out.put(lowest);
    out.put(highest);
    out.put_counted<T>({});
    return out;
  }

 private:
  /// The top level holds the weight that is left.
  void read_sizes(ByteReader& in) {
    std::uint64_t left = count_ = in.get_within<std::uint64_t>("count", 1, largest_total - 1);
    least_k_ = in.get_within<std::uint16_t>("least k", 2, k_);
    const std::size_t height = in.get_within<std::uint8_t>("height", 1, 61);
    in.get<std::uint8_t>();
    const std::vector<std::uint32_t> starts = in.get_all<std::uint32_t>(height);
    sizes_.clear();
    for (std::size_t h = 0; h < height; ++h) {
      sizes_.push_back(h + 1 < height ? starts[h + 1] - starts[h] : left >> h);
      require_saved(sizes_[h] <= std::min<std::uint64_t>(left >> h, in.bytes_left()));
      left -= sizes_[h] << h;
    }
    require_saved(left == 0);
  }

  std::uint16_t k_ = 0;
  std::uint16_t least_k_ = 0;
  std::uint64_t count_ = 0;
  bool has_extremes_ = false;
  bool floats_ = false;
  std::vector<std::size_t> sizes_;
  std::string_view values_;
};

template <Real T>
ByteWriter kll_image(const QuantileSketch<T>& sketch) {
  KllPreamble head{.k = static_cast<std::uint16_t>(sketch.k())};
  ByteWriter out;
  if (sketch.total() <= 1) {
    head.flags = sketch.empty() ? KllPreamble::empty : KllPreamble::single;
    head.version = sketch.empty() ? 1 : 2;
    out.put(std::bit_cast<std::uint64_t>(head));
    if (!sketch.empty()) out.put(sketch.min());
    return out;
  }
  ByteWriter payload;
  sketch.write(payload);
  ByteReader in(payload.bytes());
  KllLevels<T> levels = KllLevels<T>::read(in);
  in.get_all<T>(2);
  std::vector<T> pending = in.get_counted<T>();
  std::ranges::sort(pending);
  levels.add_sorted(0, pending);
  levels.compress();

  head.words = 5;
  head.flags = KllPreamble::sorted;
  out.put(std::bit_cast<std::uint64_t>(head));
  out.put(sketch.total());
  out.put(head.k);
  out.put(
      static_cast<std::uint16_t>(checked("the number of levels", Integer(levels.height()), 1, 60)));
  std::size_t start = 0;
  for (std::size_t h = 0; h < levels.height(); ++h)
    start += kll_capacity(levels.k(), h) - levels.level(h).size();
  for (std::size_t h = 0; h < levels.height(); start += levels.level(h++).size())
    out.put(static_cast<std::uint32_t>(start));
  out.put(sketch.min());
  out.put(sketch.max());
  for (std::size_t h = 0; h < levels.height(); ++h) out.put_all(levels.level(h));
  return out;
}

}  // namespace lode::inline LODE_ISA::detail
