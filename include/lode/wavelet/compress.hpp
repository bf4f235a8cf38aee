// Keeps the wavelet coefficients that matter most: a given number, or the fewest that meet a bound
// on the error. The error is always measured on the inverse transform, so a bound holds for every
// wavelet and mode. Meeting one takes a search of about ten inverses.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/magnitude.hpp>
#include <lode/linalg/detail/signal_input.hpp>
#include <lode/wavelet/detail/bands.hpp>
#include <lode/wavelet/dwt.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

/// Give `coefficients`, or bounds on the error. With none of these, `relative_error` is 0.01.
struct CompressOptions {
  Wavelet wavelet = Wavelet::named("cdf9/7");
  std::optional<Integer> coefficients = {};
  std::optional<double> relative_error = {};
  std::optional<double> max_error = {};
  Boundary mode = Boundary::periodization;
  Integer levels = 0;
  Integer threads = 0;
};

struct CompressionError {
  /// The root mean square error, over the standard deviation of the data.
  double relative_error = 0;
  double rms_error = 0;
  double max_error = 0;
};

template <Real Scalar, int Dimensions>
struct Compressed : CompressionError {
  WaveletCoefficients<Scalar, Dimensions> coefficients;
  std::size_t kept = 0;  ///< Those that are not 0.
};

namespace detail {

template <Real Scalar, int Dimensions>
class Compressor {
 public:
  Compressor(Rows<Scalar> data, const CompressOptions& options)
      : data_(data),
        whole_({data.count,
                data.columns,
                axes_of_shape(data.count, data.columns),
                options.wavelet,
                {options.mode, options.levels, options.threads}},
               data),
        result_{{}, whole_},
        bands_(weighed_bands(whole_.plan(), options.wavelet.synthesis())),
        ranked_(whole_.plan().size()),
        rebuilt_(data.count * data.columns),
        workspace_(whole_.plan().workspace_size()) {
    for (const WeighedBand& band : bands_) {
      for (std::size_t i = band.places.first; i < band.places.end(); ++i)
        ranked_[i] = weight_of(whole_.values()[i], band);
    }
    const auto all = samples().array().template cast<double>();
    unit_ = std::max(all.abs().maxCoeff(), 1e-300);
    const double deviation = std::sqrt((all / unit_ - (all / unit_).mean()).square().mean());
    // Constant data is measured against its size.
    spread_ = all.minCoeff() < all.maxCoeff() && deviation > 0 ? deviation : 1;
  }

  Compressed<Scalar, Dimensions> to_count(std::size_t count) && {
    keep(std::min(count, ranked_.size()));
    return std::move(result_);
  }

  Compressed<Scalar, Dimensions> to_bounds(double relative_error, double max_error) && {
    const auto is_enough = [&](std::size_t count) {
      keep(count);
      return result_.relative_error <= relative_error && result_.max_error <= max_error;
    };
    std::size_t enough = ranked_.size();
    if (!is_enough(enough)) {
      fail("with every coefficient, rounding leaves a relative error of ", result_.relative_error,
           " and a largest error of ", result_.max_error, "; expected a bound above that");
    }
    // The search is geometric, and ends within a 200th of the count.
    for (std::size_t least = 0; least + enough / 200 < enough;) {
      const auto middle = static_cast<std::size_t>(
          std::sqrt(static_cast<double>(least + 1) * static_cast<double>(enough)));
      const std::size_t count = std::min(middle, enough - 1);
      if (is_enough(count)) {
        enough = count;
      } else {
        least = count + 1;
      }
    }
    return std::move(*this).to_count(enough);
  }

 private:
  static Scalar weight_of(Scalar value, const WeighedBand& band) {
    return std::abs(value) * static_cast<Scalar>(band.norm);
  }

  [[nodiscard]] auto samples() const {
    return Eigen::Map<const Matrix<Scalar>, 0, Eigen::OuterStride<>>(
        data_.values, signed_size(data_.count), signed_size(data_.columns),
        {signed_size(data_.stride)});
  }

  /// The largest weight that is not among the first `count`. Earlier answers narrow the search.
  Scalar first_dropped(std::size_t count) {
    if (count == ranked_.size()) return 0;
    const auto [split, is_new] = splits_.insert(signed_size(count));
    if (is_new) {
      std::nth_element(
          ranked_.begin() + *std::prev(split) + 1, ranked_.begin() + *split,
          std::next(split) == splits_.end() ? ranked_.end() : ranked_.begin() + *std::next(split),
          std::greater());
    }
    return ranked_[count];
  }

  void keep(std::size_t count) {
    const Scalar limit = first_dropped(count);
    const Scalar* const from = whole_.values().data();
    Scalar* const to = result_.coefficients.values().data();
    std::size_t kept = 0;
    for (const WeighedBand band : bands_) {
      for (std::size_t i = band.places.first; i < band.places.end(); ++i) {
        const bool stays = weight_of(from[i], band) > limit;
        to[i] = stays ? from[i] : 0;
        kept += stays ? 1 : 0;
      }
    }
    for (const WeighedBand& band : bands_ | std::views::reverse) {
      for (std::size_t i = band.places.first; i < band.places.end() && kept < count && limit > 0;
           ++i) {
        if (weight_of(from[i], band) != limit) continue;
        to[i] = from[i];
        ++kept;
      }
    }
    result_.kept = kept;
    measure();
  }

  void measure() {
    whole_.plan().inverse(result_.coefficients.values(), rebuilt_, workspace_);
    const simd::Batch<double> scale(1 / unit_);
    simd::Batch<double> squares(0);
    simd::Batch<double> largest(0);
    data_.for_each_run({0, data_.count}, [&](std::size_t row, std::span<const Scalar> run) {
      for_each_difference(run.data(), &rebuilt_[row * data_.columns], run.size(),
                          [&](std::size_t, simd::Batch<double> error) {
                            squares = xsimd::fma(error * scale, error * scale, squares);
                            largest = xsimd::max(largest, xsimd::abs(error));
                          });
    });
    const double rms = std::sqrt(simd::sum(squares) / static_cast<double>(rebuilt_.size()));
    static_cast<CompressionError&>(result_) = {rms / spread_, rms * unit_,
                                               simd::fold(largest, simd::Maximum())};
  }

  Rows<Scalar> data_;
  WaveletCoefficients<Scalar, Dimensions> whole_;
  Compressed<Scalar, Dimensions> result_;
  std::vector<WeighedBand> bands_;
  Buffer<Scalar> ranked_;
  std::set<std::ptrdiff_t> splits_{-1};
  Buffer<Scalar> rebuilt_;
  Buffer<Scalar> workspace_;
  double unit_ = 1;
  double spread_ = 1;
};

}  // namespace detail

/// A vector is a signal, and a matrix is an image. `inverse_dwt` of the coefficients restores it.
template <DenseRows Data>
auto compress(const Data& data, const CompressOptions& options = {}) {
  using namespace detail;
  const bool bounded = options.relative_error || options.max_error;
  if (options.coefficients && bounded)
    fail("there is both a number of coefficients and a bound on the error; expected one");
  const SignalInput<SignalScalar<Data>> input(data, options.threads);
  Compressor<SignalScalar<Data>, signal_dimensions<Data>> compressor(input.rows(), options);
  if (options.coefficients) {
    return std::move(compressor)
        .to_count(checked("coefficients", *options.coefficients, 0, largest_total));
  }
  constexpr double any = std::numeric_limits<double>::max();
  return std::move(compressor)
      .to_bounds(checked_non_negative("relative_error",
                                      options.relative_error.value_or(bounded ? any : 0.01)),
                 checked_non_negative("max_error", options.max_error.value_or(any)));
}

}  // namespace lode::inline LODE_ISA
