// The continuous wavelet transform, W(s, b) = sum of x[n] conj(psi((n - b) / s)) / sqrt(s), with x
// taken as 0 past its ends. The wavelet is sampled afresh for each scale, and each costs
// O(n log s).
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/linalg/detail/signal_input.hpp>
#include <lode/linalg/vector.hpp>
#include <lode/wavelet/detail/correlator.hpp>
#include <lode/wavelet/detail/octaves.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <concepts>
#include <cstddef>
#include <numbers>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

/// A real or complex function that is negligible beyond `reach()` either side of 0. Below
/// `smallest_scale()`, samples no longer resolve it. It may have a `bandwidth()`, an angular
/// frequency at which its spectrum has faded to rounding error, and which is twice that of its peak
/// or more.
template <class T>
concept ContinuousWavelet = requires(const T wavelet, double x) {
  { wavelet(x) } -> std::convertible_to<std::complex<double>>;
  { wavelet.reach() } -> std::convertible_to<double>;
  { wavelet.smallest_scale() } -> std::convertible_to<double>;
};

/// exp(i omega t - t^2 / 2), with unit energy.
struct Morlet {
  double omega = 6;

  std::complex<double> operator()(double t) const {
    return std::polar(std::sqrt(std::numbers::inv_sqrtpi) * std::exp(-t * t / 2), omega * t);
  }
  static double reach() { return 8; }
  [[nodiscard]] double bandwidth() const { return 2 * omega + 3; }
  [[nodiscard]] double smallest_scale() const {
    if (detail::checked_positive("omega", omega) < 5) {
      detail::fail("omega is ", omega, "; expected 5 or more, for a wavelet whose mean is near 0");
    }
    return omega / std::numbers::pi;
  }
  /// The period of the sine whose power peaks at this scale (Torrence and Compo 1998).
  [[nodiscard]] double period(double scale) const {
    return 4 * std::numbers::pi * scale / (omega + std::sqrt(2 + omega * omega));
  }
};

/// (1 - t^2) exp(-t^2 / 2), with unit energy.
struct MexicanHat {
  double operator()(double t) const {
    return 2 * std::sqrt(std::numbers::inv_sqrtpi / 3) * (1 - t * t) * std::exp(-t * t / 2);
  }
  static double reach() { return 8.5; }
  static double bandwidth() { return 8.5; }
  static double smallest_scale() { return 1; }
  static double period(double scale) { return 2 * std::numbers::pi * scale / std::sqrt(2.5); }
};

struct CwtOptions {
  Integer threads = 0;
};

/// Scales in geometric steps from `smallest`, up to `largest`.
inline std::vector<double> geometric_scales(double smallest, double largest,
                                            Integer each_octave = 8) {
  const auto steps = static_cast<double>(detail::checked("each_octave", each_octave, 1, 1024));
  const double octaves = std::log2(detail::checked_positive("largest", largest) /
                                   detail::checked_positive("smallest", smallest));
  if (octaves < 0) detail::fail("largest is ", largest, "; expected at least ", smallest);
  std::vector<double> scales(static_cast<std::size_t>(octaves * steps + 1e-9) + 1);
  for (double step = 0; double& scale : scales) scale = smallest * std::exp2(step++ / steps);
  return scales;
}

namespace detail {

/// How many times the rate can be halved at this scale.
template <ContinuousWavelet Mother>
std::size_t octaves_to_spare(const Mother& wavelet, double scale, std::size_t length) {
  if constexpr (requires { wavelet.bandwidth(); }) {
    const double spare =
        std::numbers::pi / 2 * scale / checked_positive("bandwidth", wavelet.bandwidth());
    const double most = std::min(spare, static_cast<double>(length) / octave_margin);
    return static_cast<std::size_t>(std::ilogb(std::max(most, 1.0)));
  } else {
    return 0;
  }
}

/// Fills the `rows` of the result whose scales work at one rate, that of `samples`.
template <Real Scalar, class Value, ContinuousWavelet Mother>
void transform_octave(std::span<const Scalar> samples, std::size_t octave,
                      std::span<const std::size_t> rows, const Numbers& scales,
                      const Mother& wavelet, Integer threads, Matrix<Value>& result) {
  const auto length = static_cast<std::size_t>(result.cols());
  const double stride = std::ldexp(1, static_cast<int>(octave));
  const double reach = checked_positive("reach", wavelet.reach()) / stride;
  std::vector<std::size_t> radii(rows.size());
  std::ranges::transform(rows, radii.begin(), [&](std::size_t row) {
    return static_cast<std::size_t>(
        std::min(reach * scales[row], static_cast<double>(samples.size() - 1)));
  });
  const std::size_t workers =
      choose_threads(threads, std::min(rows.size(), rows.size() * length >> 11U));
  Correlator<Scalar, Value> correlator(samples, radii, workers);
  std::vector<std::array<std::vector<Value>, 2>> stages(workers);
  parallel_for(rows.size(), workers, [&](std::size_t i, std::size_t worker) {
    const double scale = scales[rows[i]];
    std::vector<Value> filter(2 * radii[i] + 1);
    for (double offset = -static_cast<double>(radii[i]); Value& tap : filter) {
      tap = static_cast<Value>(Eigen::numext::conj(wavelet(offset++ * stride / scale)) /
                               std::sqrt(scale));
    }
    const auto stage = [&](std::size_t level) {
      if (level == 0) return std::span(row_of(result, rows[i]), length);
      const std::size_t count = divide_up(length, std::size_t{1} << level) + 2 * octave_margin;
      std::vector<Value>& values = stages[worker][level % 2];
      values.resize(std::max(values.size(), count));
      return std::span(values).first(count);
    };
    correlator.correlate(filter, stage(octave).data(), worker);
    for (std::size_t level = octave; level > 0; --level) {
      at_double_rate<Scalar>(&stage(level)[octave_margin / (level == 1 ? 1 : 2)], stage(level - 1));
    }
    if (!is_finite(largest_magnitude<Scalar>({reinterpret_cast<const Scalar*>(stage(0).data()),
                                              stage(0).size_bytes() / sizeof(Scalar)}))) {
      fail("the result at scale ", scale, " overflows ", scalar_name<Scalar>,
           "; expected smaller values");
    }
  });
}

}  // namespace detail

/// A row for each scale, in samples, and a column for each sample. It is complex if the wavelet is.
template <NumberVector Signal, ContinuousWavelet Mother = Morlet>
auto cwt(const Signal& signal, const Numbers& scales, const Mother& wavelet = {},
         const CwtOptions& options = {}) {
  using namespace detail;
  using Scalar = SignalScalar<Signal>;
  using Value =
      std::conditional_t<std::floating_point<decltype(wavelet(0.0))>, Scalar, std::complex<Scalar>>;
  const SignalInput<Scalar> input(signal, options.threads);
  const std::size_t length = input.rows().count;
  require_finite_samples("the signal", input.rows());
  if (scales.empty()) fail("there are no scales; expected at least one");
  require_values("scales", scales, scales.size(), wavelet.smallest_scale());
  std::vector<std::vector<std::size_t>> rows_by_octave;
  for (std::size_t row = 0; row < scales.size(); ++row) {
    const std::size_t octave = octaves_to_spare(wavelet, scales[row], length);
    rows_by_octave.resize(std::max(rows_by_octave.size(), octave + 1));
    rows_by_octave[octave].push_back(row);
  }

  auto result = unset<Matrix<Value>>(scales.size(), length);
  std::span samples(input.rows().values, length);
  std::vector<Scalar> slower;
  for (std::size_t octave = 0; octave < rows_by_octave.size(); ++octave) {
    if (octave > 0)
      samples = slower = at_half_rate(samples, divide_up(length, std::size_t{1} << (octave - 1)));
    transform_octave(samples, octave, rows_by_octave[octave], scales, wavelet, options.threads,
                     result);
  }
  return result;
}

}  // namespace lode::inline LODE_ISA
