// The shape of a multilevel transform, and the transform between the caller's own buffers.
//
// Mallat's (1989) pyramid: about two multiply-adds for each sample and tap, along each axis.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/parallel.hpp>
#include <lode/core/serial_values.hpp>
#include <lode/linalg/detail/signal_input.hpp>
#include <lode/wavelet/boundary.hpp>
#include <lode/wavelet/detail/level_pass.hpp>
#include <lode/wavelet/wavelet.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>

namespace lode::inline LODE_ISA {

struct DwtOptions {
  Boundary mode = Boundary::symmetric;
  Integer levels = 0;  ///< 0: until the filter no longer fits, and at least 1.
  Integer threads = 0;
};

namespace detail {

inline constexpr std::int64_t most_samples = std::int64_t{1} << 40;

inline std::size_t checked_levels(Integer levels, std::size_t shortest, std::size_t longest,
                                  const Wavelet& wavelet) {
  const auto at_least_one = [](std::size_t size) {
    return static_cast<std::size_t>(std::bit_width(std::max<std::size_t>(size, 1)));
  };
  if (levels == 0) return at_least_one(shortest / (wavelet.length() - 1) / 2);
  return checked("levels", levels, 1, Integer(at_least_one(longest - 1)));
}

}  // namespace detail

class DwtPlan {
 public:
  DwtPlan(Integer length, Wavelet wavelet, const DwtOptions& options = {})
      : DwtPlan(length, 1, Axes::each_column, std::move(wavelet), options) {}

  DwtPlan(Integer rows, Integer columns, Axes axes, Wavelet wavelet, const DwtOptions& options = {})
      : wavelet_(std::move(wavelet)),
        mode_(options.mode),
        axes_(axes),
        shape_{detail::checked("the number of rows", rows, 1, detail::most_samples),
               detail::checked("the number of columns", columns, 1, detail::most_samples / rows)} {
    using namespace detail;
    checked("mode", std::to_underlying(mode_), 0, Integer(boundary_names.size() - 1));
    checked("axes", std::to_underlying(axes_), 0, 2);
    const std::size_t down = axes == Axes::each_row ? shape_.columns : shape_.rows;
    const std::size_t across = axes == Axes::each_column ? shape_.rows : shape_.columns;
    levels_ =
        checked_levels(options.levels, std::min(down, across), std::max(down, across), wavelet_);
    threads_ = choose_threads(options.threads, shape_.size() >> 15U);
    BandShape band = shape_;
    for (std::size_t level = 1; level <= levels_; ++level) {
      band = halved(band);
      size_ += details_a_level() * band.size();
      if (level < levels_)
        scratch_[level % 2] = std::max(scratch_[level % 2], round_up(band.size(), cache_line));
      if (axes == Axes::both) lines_ = std::max(lines_, round_up(4 * band.columns, cache_line));
    }
    size_ += band.size();
  }

  [[nodiscard]] const Wavelet& wavelet() const { return wavelet_; }
  [[nodiscard]] Boundary mode() const { return mode_; }
  [[nodiscard]] Axes axes() const { return axes_; }
  [[nodiscard]] std::size_t levels() const { return levels_; }
  [[nodiscard]] std::size_t details_a_level() const { return axes_ == Axes::both ? 3 : 1; }
  /// The shape of each band of a level. Level 0 is the data, and level 1 the finest details.
  [[nodiscard]] std::size_t rows(Integer level = 0) const { return shape_of(level).rows; }
  [[nodiscard]] std::size_t columns(Integer level = 0) const { return shape_of(level).columns; }
  /// The number of coefficients: the approximation, then the details from the coarsest, each by
  /// rows.
  [[nodiscard]] std::size_t size() const { return size_; }
  /// Where the details of a level start among the coefficients.
  [[nodiscard]] std::size_t offset(Integer level) const {
    std::size_t start = size_;
    detail::BandShape band = shape_;
    for (std::size_t left = detail::checked("level", level, 1, Integer(levels_)); left > 0;
         --left) {
      band = halved(band);
      start -= details_a_level() * band.size();
    }
    return start;
  }
  [[nodiscard]] std::size_t workspace_size() const {
    return scratch_[0] + scratch_[1] + threads_ * lines_;
  }

  template <Real Scalar>
  using Input = std::span<const std::type_identity_t<Scalar>>;

  /// This and `inverse` allocate nothing. After an error, the output holds no result.
  template <std::ranges::contiguous_range Output, Real Scalar = std::ranges::range_value_t<Output>>
  void forward(Input<Scalar> samples, Output&& coefficients,
               std::span<std::type_identity_t<Scalar>> workspace) const {
    require_buffers<Scalar>(samples, coefficients, workspace);
    decompose<Scalar>({samples.data(), shape_.rows, shape_.columns, shape_.columns},
                      std::ranges::data(coefficients), workspace.data());
  }

  template <std::ranges::contiguous_range Output, Real Scalar = std::ranges::range_value_t<Output>>
  void inverse(Input<Scalar> coefficients, Output&& samples,
               std::span<std::type_identity_t<Scalar>> workspace) const {
    require_buffers<Scalar>(samples, coefficients, workspace);
    recompose<Scalar>(coefficients.data(), std::ranges::data(samples), workspace.data());
  }

  static SavedType saved_type() { return {.kind = "dwt-plan"}; }

  void write(ByteWriter& out) const {
    detail::write_values(out, wavelet_, std::to_underlying(mode_), std::to_underlying(axes_),
                         shape_.rows, shape_.columns, levels_);
  }

  static DwtPlan read(ByteReader& in, std::uint16_t /*version*/) {
    auto wavelet = detail::read_value<Wavelet>(in);
    std::uint8_t mode = 0;
    std::uint8_t axes = 0;
    detail::BandShape shape;
    std::size_t levels = 0;
    detail::read_values(in, mode, axes, shape.rows, shape.columns, levels);
    return {shape.rows, shape.columns, Axes{axes}, std::move(wavelet), {Boundary{mode}, levels}};
  }

 private:
  template <Real, int>
  friend class WaveletCoefficients;

  [[nodiscard]] detail::BandShape halved(detail::BandShape shape) const {
    const auto half = [&](std::size_t size) {
      return detail::band_length(size, wavelet_.length(), mode_);
    };
    return {axes_ == Axes::each_row ? shape.rows : half(shape.rows),
            axes_ == Axes::each_column ? shape.columns : half(shape.columns)};
  }

  [[nodiscard]] detail::BandShape shape_of(Integer level) const {
    detail::BandShape band = shape_;
    for (std::size_t left = detail::checked("level", level, 0, Integer(levels_)); left > 0; --left)
      band = halved(band);
    return band;
  }

  template <Real Scalar>
  void require_buffers(Input<Scalar> samples, Input<Scalar> coefficients,
                       Input<Scalar> workspace) const {
    if (samples.size() != shape_.size() || coefficients.size() != size_ ||
        workspace.size() < workspace_size()) {
      detail::fail("the samples, coefficients and workspace have ", samples.size(), ", ",
                   coefficients.size(), " and ", workspace.size(), " entries; expected ",
                   shape_.size(), ", ", size_, " and at least ", workspace_size());
    }
    const auto overlap = [](Input<Scalar> a, Input<Scalar> b) {
      return !b.empty() && std::less()(a.data(), b.data() + b.size()) &&
             std::less()(b.data(), a.data() + a.size());
    };
    if (overlap(samples, coefficients) || overlap(samples, workspace) ||
        overlap(coefficients, workspace)) {
      detail::fail(
          "the samples, coefficients and workspace overlap; expected three separate buffers");
    }
  }

  template <Real Scalar>
  [[nodiscard]] detail::LevelPass<Scalar> level_pass(Scalar* workspace) const {
    return {&wavelet_,
            mode_,
            axes_,
            detail::choose_threads(threads_, threads_),
            workspace + scratch_[0] + scratch_[1],
            lines_};
  }

  /// Approximations between the levels take turns in two parts of the workspace.
  template <Real Scalar>
  [[nodiscard]] Scalar* scratch_of(std::size_t level, Scalar* workspace) const {
    return workspace + level % 2 * scratch_[0];
  }

  template <Real Scalar>
  void decompose(detail::Rows<Scalar> samples, Scalar* coefficients, Scalar* workspace) const {
    detail::LevelPass<Scalar> pass = level_pass(workspace);
    detail::Rows<Scalar> finer = samples;
    Scalar* details = coefficients + size_;
    for (std::size_t level = 1; level <= levels_; ++level) {
      pass.whole = {finer.count, finer.columns};
      pass.band = halved(pass.whole);
      details -= details_a_level() * pass.band.size();
      Scalar* const coarser = level == levels_ ? coefficients : scratch_of(level, workspace);
      pass.split(finer, coarser, details);
      finer = {coarser, pass.band.rows, pass.band.columns, pass.band.columns};
    }
    if (!pass.stayed_finite)
      detail::explain_overflow<Scalar>("the data", samples, {coefficients, size_});
  }

  template <Real Scalar>
  void recompose(const Scalar* coefficients, Scalar* samples, Scalar* workspace) const {
    detail::LevelPass<Scalar> pass = level_pass(workspace);
    pass.whole = shape_of(levels_);
    const Scalar* coarser = coefficients;
    const Scalar* details = coefficients + pass.whole.size();
    for (std::size_t level = levels_; level-- > 0;) {
      pass.band = std::exchange(pass.whole, shape_of(level));
      Scalar* const finer = level == 0 ? samples : scratch_of(level, workspace);
      pass.merge(coarser, details, finer);
      coarser = finer;
      details += details_a_level() * pass.band.size();
    }
    if (pass.stayed_finite) return;
    detail::explain_overflow<Scalar>("the coefficients", {coefficients, size_, 1, 1},
                                     {samples, shape_.size()});
  }

  Wavelet wavelet_;
  Boundary mode_;
  Axes axes_;
  detail::BandShape shape_;
  std::size_t levels_ = 0;
  std::size_t threads_ = 1;
  std::size_t size_ = 0;
  std::array<std::size_t, 2> scratch_{};
  std::size_t lines_ = 0;
};

}  // namespace lode::inline LODE_ISA
