// Removes white noise from a signal or an image by shrinking its wavelet details (Donoho and
// Johnstone 1994), averaged over a few shifts of the data (Coifman and Donoho 1995). Each shift
// costs a transform and its inverse.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/linalg/detail/signal_input.hpp>
#include <lode/linalg/vector.hpp>
#include <lode/wavelet/detail/bands.hpp>
#include <lode/wavelet/dwt.hpp>
#include <lode/wavelet/threshold.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

struct DenoiseOptions {
  Wavelet wavelet = Wavelet::named("sym4");
  ThresholdRule rule = ThresholdRule::bayes;
  Shrinkage shrinkage = Shrinkage::soft;
  std::optional<double> noise = {};  ///< Its standard deviation. By default it is estimated.
  Numbers thresholds = {};           ///< In place of the rule: one for each level, from the finest.
  Integer shifts = 4;
  Boundary mode = Boundary::symmetric;
  Integer levels = 0;
  Integer threads = 0;
};

template <Real Scalar, int Dimensions>
struct Denoised {
  Sampled<Scalar, Dimensions> values;
  double noise = 0;
  std::vector<double> thresholds = {};  ///< Of each band of details, from the finest, unshifted.
};

namespace detail {

/// The data, continued above it and to its left.
template <Real Scalar>
void continue_backwards(Rows<Scalar> data, BandShape margin, Boundary mode, Scalar* to) {
  const std::size_t width = data.columns + margin.columns;
  const auto fill = [mode](std::size_t count, std::size_t length, std::size_t stride,
                           Scalar* line) {
    for (std::size_t k = 0; k < count; ++k) {
      line[k * stride] = 0;
      for_each_term(mode, signed_size(k) - signed_size(count), signed_size(length),
                    [&](std::ptrdiff_t i, std::ptrdiff_t times) {
                      line[k * stride] += static_cast<Scalar>(times) *
                                          line[(count + static_cast<std::size_t>(i)) * stride];
                    });
    }
  };
  if (width == data.stride && margin.columns == 0) {
    std::copy_n(data.values, data.count * width, to + margin.rows * width);
  } else {
    for (std::size_t i = 0; i < data.count; ++i) {
      Scalar* const row = to + (margin.rows + i) * width;
      std::copy_n(data[i], data.columns, row + margin.columns);
      fill(margin.columns, data.columns, 1, row);
    }
  }
  for (std::size_t j = 0; j < width; ++j) fill(margin.rows, data.count, width, to + j);
}

template <Real Scalar, int Dimensions>
class Denoiser {
 public:
  Denoiser(Rows<Scalar> data, const DenoiseOptions& options)
      : data_(data), options_(&options), axes_(axes_of_shape(data.count, data.columns)) {}

  Denoised<Scalar, Dimensions> run() && {
    const std::size_t shifts = checked("shifts", options_->shifts, 1, 1024);
    const bool by_hand = !options_->thresholds.empty() && options_->levels == 0;
    levels_ = by_hand ? Integer(options_->thresholds.size()) : options_->levels;
    levels_ = plan_for({}).levels();
    if (!options_->thresholds.empty()) {
      require_values("thresholds", options_->thresholds, static_cast<std::size_t>(+levels_), 0);
    }
    const DwtPlan largest = plan_for(margin_of(shifts));
    const std::size_t area = largest.rows() * largest.columns();
    require_memory("denoising",
                   static_cast<double>((2 * area + largest.size() + largest.workspace_size()) *
                                       sizeof(Scalar)));
    samples_.resize(area);
    coefficients_.resize(largest.size());
    workspace_.resize(largest.workspace_size());
    result_.values = unset<Sampled<Scalar, Dimensions>>(data_.count, data_.columns);
    for (std::size_t shift = 0; shift < shifts; ++shift)
      add_shift(shift, 1 / static_cast<Scalar>(shifts));
    return std::move(result_);
  }

 private:
  /// An image moves along its diagonal.
  [[nodiscard]] BandShape margin_of(std::size_t shift) const {
    return {axes_ == Axes::each_row ? 0 : shift, axes_ == Axes::each_column ? 0 : shift};
  }

  [[nodiscard]] DwtPlan plan_for(BandShape margin) const {
    return {data_.count + margin.rows,
            data_.columns + margin.columns,
            axes_,
            options_->wavelet,
            {options_->mode, levels_, options_->threads}};
  }

  void add_shift(std::size_t shift, Scalar share) {
    const BandShape margin = margin_of(shift);
    const DwtPlan plan = plan_for(margin);
    const auto samples = std::span(samples_).first(plan.rows() * plan.columns());
    const auto coefficients = std::span(coefficients_).first(plan.size());
    continue_backwards(data_, margin, options_->mode, samples.data());
    plan.forward(samples, coefficients, workspace_);
    shrink_details(plan, shift == 0);
    plan.inverse(coefficients, samples, workspace_);
    const Rows<Scalar> cleaned{&samples[margin.rows * plan.columns() + margin.columns], data_.count,
                               data_.columns, plan.columns()};
    cleaned.for_each_run({0, cleaned.count}, [&](std::size_t row, std::span<const Scalar> run) {
      simd::combine<Scalar>(
          {result_.values.data() + row * data_.columns, run.size()}, run,
          [&]<class T>(T sum, T value) { return (shift == 0 ? T(0) : sum) + value * T(share); });
    });
  }

  void shrink_details(const DwtPlan& plan, bool unshifted) {
    std::vector<WeighedBand> bands = weighed_bands(plan, plan.wavelet().analysis());
    bands.pop_back();
    const auto values_of = [&](const WeighedBand& band) {
      return std::span(coefficients_).subspan(band.places.first, band.places.size);
    };
    if (unshifted) {
      const WeighedBand& finest = bands[plan.details_a_level() - 1];
      result_.noise = options_->noise ? checked_non_negative("noise", *options_->noise)
                                      : median_deviation<Scalar>(values_of(finest)) / finest.norm;
    }
    std::vector<double> thresholds(bands.size());
    parallel_for(bands.size(), choose_threads(options_->threads, plan.size() >> 16U),
                 [&](std::size_t i, std::size_t) {
                   thresholds[i] = options_->thresholds.empty()
                                       ? by_rule(values_of(bands[i]), result_.noise * bands[i].norm)
                                       : options_->thresholds[i / plan.details_a_level()];
                   shrink(values_of(bands[i]), thresholds[i], options_->shrinkage);
                 });
    if (unshifted) result_.thresholds = std::move(thresholds);
  }

  [[nodiscard]] double by_rule(std::span<const Scalar> band, double noise) const {
    if (noise == 0) return 0;
    const std::size_t samples = data_.count * data_.columns;
    const double soft = rule_threshold(options_->rule, band, noise, samples);
    // A hard threshold does the work of a soft one that is half as high (Marron et al. 1998).
    return noise * (options_->shrinkage == Shrinkage::soft
                        ? soft
                        : std::min(2 * soft, universal_threshold(samples)));
  }

  Rows<Scalar> data_;
  const DenoiseOptions* options_;
  Axes axes_;
  Integer levels_ = 0;
  Buffer<Scalar> samples_;
  Buffer<Scalar> coefficients_;
  Buffer<Scalar> workspace_;
  Denoised<Scalar, Dimensions> result_;
};

}  // namespace detail

/// A vector is a signal, and a matrix is an image.
template <DenseRows Data>
auto denoise(const Data& data, const DenoiseOptions& options = {}) {
  using namespace detail;
  const SignalInput<SignalScalar<Data>> input(data, options.threads);
  return Denoiser<SignalScalar<Data>, signal_dimensions<Data>>(input.rows(), options).run();
}

/// The standard deviation of white noise in the data, from the median of its finest details.
template <DenseRows Data>
double estimate_noise(const Data& data, const Wavelet& wavelet = Wavelet::named("sym4")) {
  using namespace detail;
  using Scalar = SignalScalar<Data>;
  const SignalInput<Scalar> input(data, 0);
  const Rows<Scalar> rows = input.rows();
  const WaveletCoefficients<Scalar, 2> coefficients(
      {rows.count, rows.columns, axes_of_shape(rows.count, rows.columns), wavelet, {.levels = 1}},
      rows);
  const WeighedBand finest = weighed_bands(coefficients.plan(), wavelet.analysis()).end()[-2];
  return median_deviation(coefficients.values().last(finest.places.size)) / finest.norm;
}

}  // namespace lode::inline LODE_ISA
