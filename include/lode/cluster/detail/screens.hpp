// Three ways to score a panel of rows against all centres, from the fastest to the most accurate.
//
// Each finds a row's two lowest scores and bounds its own rounding error, so it can prove which
// centre is nearest or admit that the call is too close.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/simd.hpp>
#include <lode/linalg/detail/panel.hpp>
#include <lode/linalg/detail/rows.hpp>
#include <lode/linalg/detail/tile.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// For each row of a panel: the best centre, and bounds on two squared distances.
template <Real Word>
struct TwoNearest {
  using Batch = simd::Batch<Word>;

  PanelBatches<Word> label;   ///< Whole numbers, which float holds exactly up to 2^24.
  PanelBatches<Word> best;    ///< At least the squared distance to that centre.
  PanelBatches<Word> second;  ///< At most the squared distance to any other.

  [[gnu::always_inline]] TwoNearest() {
    LODE_UNROLL
    for (std::size_t b = 0; b < panel_batches; ++b) {
      label[b] = Batch(0);
      best[b] = second[b] = Batch(Word{1e30F});
    }
  }

  [[gnu::always_inline]] void offer(std::size_t center, std::size_t b, Batch score) {
    const Batch candidate(static_cast<Word>(static_cast<std::int32_t>(center)));
    label[b] = simd::select(score < best[b], candidate, label[b]);
    second[b] = xsimd::min(second[b], xsimd::max(best[b], score));
    best[b] = xsimd::min(best[b], score);
  }
};

/// Covers what underflow loses.
template <Real Word>
inline constexpr Word underflow_allowance = std::numeric_limits<Word>::min() * Word{0x1p24};

/// The relative error of a sum of this many products, with room for the roundings around it.
template <Real Word>
Word rounding_error(std::size_t columns) {
  return static_cast<Word>(columns + 16) * std::numeric_limits<Word>::epsilon() / 2;
}

template <Real Scalar>
struct ScreenWorkspace {
  Panel<std::int32_t> integers;
  Panel<float> floats;
  Panel<Scalar> scalars;
  Panel<float> scores;
  Buffer<float> rows;
};

/// Sums squared differences in the data's own precision. Nothing cancels, so only ties defeat it.
template <Real Scalar>
class DirectScreen {
 public:
  using Word = Scalar;

  DirectScreen(Rows<Scalar> centers, Scalar scale)
      : frame_{std::vector<Scalar>(centers.columns), scale}, count_(centers.count) {
    centers_.resize(count_ * centers.columns);
    for (std::size_t c = 0; c < count_; ++c) {
      for (std::size_t j = 0; j < centers.columns; ++j) {
        centers_[c * centers.columns + j] = centers[c][j] * scale;
      }
    }
  }

  template <class Meanwhile>
  [[gnu::always_inline]] TwoNearest<Word> score(Rows<Scalar> rows, const std::uint32_t* chosen,
                                                std::size_t count, Meanwhile meanwhile,
                                                ScreenWorkspace<Scalar>& work) const {
    using Batch = simd::Batch<Word>;
    work.scalars.pack(rows, chosen, count, frame_);
    TwoNearest<Word> found;
    for_each_pair<SquaredDifference>(
        work.scalars, centers_.data(), count_, meanwhile,
        [&](std::size_t c, std::size_t b, Batch sum) { found.offer(c, b, sum); });
    const Word error = rounding_error<Word>(rows.columns);
    LODE_UNROLL
    for (std::size_t b = 0; b < panel_batches; ++b) {
      found.best[b] = found.best[b] * Batch(1 + error) + Batch(underflow_allowance<Word>);
      found.second[b] = found.second[b] * Batch(1 - error);
    }
    return found;
  }

 private:
  Frame<Scalar> frame_;
  std::size_t count_;
  Buffer<Scalar> centers_;
};

/// Expands |x - c|^2 as |x|^2 + |c|^2 - 2 x.c in float, around an origin among the centres.
template <Real Scalar>
class ProductScreen {
 public:
  using Word = float;
  using Batch = simd::Batch<float>;

  ProductScreen(Rows<Scalar> centers, const Frame<Scalar>& frame)
      : frame_(frame), columns_(centers.columns), norms_(centers.count) {
    centers_.resize(centers.count * columns_);
    for (std::size_t c = 0; c < centers.count; ++c) {
      for (std::size_t j = 0; j < columns_; ++j) {
        centers_[c * columns_ + j] = -2 * static_cast<float>(frame_(centers[c][j], j));
      }
      const double norm = squared_distance(centers[c], frame_.origin.data(), columns_);
      norms_[c] = static_cast<float>(norm * frame.scale * frame.scale);
    }
    largest_norm_ = std::ranges::max(norms_);
  }

  template <class Meanwhile>
  [[gnu::always_inline]] TwoNearest<Word> score(Rows<Scalar> rows, const std::uint32_t* chosen,
                                                std::size_t count, Meanwhile meanwhile,
                                                ScreenWorkspace<Scalar>& work) const {
    const PanelBatches<float> row_norms = pack(rows, chosen, count, work.floats);
    TwoNearest<float> found;
    const float* const norms = norms_.data();
    for_each_pair<Product>(
        work.floats, centers_.data(), norms_.size(), meanwhile,
        [&](std::size_t c, std::size_t b, Batch sum) { found.offer(c, b, sum + Batch(norms[c])); });
    widen(found, row_norms, 0);
    return found;
  }

  /// Packs the rows and returns their squared norms.
  [[gnu::always_inline]] PanelBatches<float> pack(Rows<Scalar> rows, const std::uint32_t* chosen,
                                                  std::size_t count, Panel<float>& panel) const {
    panel.pack(rows, chosen, count, frame_);
    PanelBatches<float> norms;
    norms.fill(Batch(0));
    for (std::size_t j = 0; j < columns_; ++j) {
      LODE_UNROLL
      for (std::size_t b = 0; b < panel_batches; ++b) {
        norms[b] = Product::add(norms[b], panel.load(j, b), panel.load(j, b));
      }
    }
    return norms;
  }

  void place(const Scalar* row, float* to) const {
    using Values = Eigen::Map<const Eigen::ArrayX<Scalar>>;
    const Eigen::Index size = signed_size(columns_);
    Eigen::ArrayXf::Map(to, size) =
        (Values(row, size) * frame_.scale - Values(frame_.origin.data(), size) * frame_.scale)
            .template cast<float>();
  }

  /// Of a row that is placed in the frame.
  [[nodiscard]] float score_one(const float* row, std::size_t center) const {
    const Eigen::Index size = signed_size(columns_);
    return norms_[center] +
           Eigen::VectorXf::Map(row, size).dot(Eigen::VectorXf::Map(minus_twice(center), size));
  }

  /// Turns scores into bounds, when x.c may be wrong by a further `product_error` |x| |c|.
  [[gnu::always_inline]] void widen(TwoNearest<float>& found, const PanelBatches<float>& row_norms,
                                    float product_error) const {
    const Batch relative(2 * rounding_error<float>(columns_));
    LODE_UNROLL
    for (std::size_t b = 0; b < panel_batches; ++b) {
      const Batch row_norm = row_norms[b];
      const Batch second = xsimd::max(found.second[b] + row_norm, Batch(0));
      // Only centres about as near as the second matter, and that limits their norms.
      const Batch center_norm =
          xsimd::min(Batch(largest_norm_), Batch(2.25F) * (row_norm + second));
      Batch error = relative * (row_norm + center_norm) + Batch(underflow_allowance<float>);
      if (product_error > 0) {
        error += Batch(2 * product_error) * xsimd::sqrt(row_norm) * xsimd::sqrt(center_norm);
      }
      found.best[b] = xsimd::max(found.best[b] + row_norm, Batch(0)) + error;
      found.second[b] = xsimd::max(second - error, Batch(0));
    }
  }

  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::span<const float> norms() const { return norms_; }
  [[nodiscard]] const float* minus_twice(std::size_t center) const {
    return &centers_[center * columns_];
  }

 private:
  Frame<Scalar> frame_;
  std::size_t columns_;
  Buffer<float> centers_;
  std::vector<float> norms_;
  float largest_norm_ = 0;
};

/// The same expansion with x.c in 16-bit integers, two columns an instruction. Every vector is
/// scaled to one length, so that no product overflows and the error is relative to |x| |c|.
template <Real Scalar>
class IntegerScreen {
 public:
  using Word = float;
  using Batch = simd::Batch<float>;

  /// Beyond this, rounding could lengthen a vector past 2^15.
  static constexpr std::size_t most_columns = 1U << 16U;

  explicit IntegerScreen(const ProductScreen<Scalar>& floats)
      : floats_(&floats), depth_(divide_up(floats.columns(), 2)), steps_(floats.norms().size()) {
    centers_.resize(steps_.size() * depth_);
    for (std::size_t c = 0; c < steps_.size(); ++c) {
      steps_[c] = 2 * std::sqrt(floats.norms()[c] + underflow_allowance<float>) / length;
      const float* const center = floats.minus_twice(c);
      const float factor = 1 / steps_[c];
      const auto rounded = [&](std::size_t j) {
        const float value = j < floats.columns() ? center[j] * factor : 0;
        return static_cast<std::int32_t>(value + std::copysign(0.5F, value));
      };
      for (std::size_t j = 0; j < depth_; ++j) {
        centers_[c * depth_ + j] = (rounded(2 * j) & 0xFFFF) | rounded(2 * j + 1) << 16;
      }
    }
  }

  template <class Meanwhile>
  [[gnu::always_inline]] TwoNearest<Word> score(Rows<Scalar> rows, const std::uint32_t* chosen,
                                                std::size_t count, Meanwhile meanwhile,
                                                ScreenWorkspace<Scalar>& work) const {
    const ProductScreen<Scalar>& floats = *floats_;
    const PanelBatches<float> row_norms = floats.pack(rows, chosen, count, work.floats);
    const PanelBatches<float> row_steps = round_panel(row_norms, work);
    TwoNearest<float> found;
    const float* const norms = floats.norms().data();
    const float* const steps = steps_.data();
    for_each_pair<PairProduct>(work.integers, centers_.data(), steps_.size(), meanwhile,
                               [&](std::size_t c, std::size_t b, simd::Batch<std::int32_t> sum) {
                                 found.offer(c, b,
                                             xsimd::fma(xsimd::to_float(sum) * row_steps[b],
                                                        Batch(steps[c]), Batch(norms[c])));
                               });
    // Rounding moves each of the two vectors by at most half a step in every column.
    floats.widen(found, row_norms, 1.02F * std::sqrt(static_cast<float>(rows.columns)) / length);
    return found;
  }

 private:
  static constexpr float length = 32'000;

  /// Fills the integer panel, and returns what one integer step is worth in each row.
  PanelBatches<float> round_panel(const PanelBatches<float>& row_norms,
                                  ScreenWorkspace<Scalar>& work) const {
    using Words = simd::Batch<std::int32_t>;
    const std::size_t columns = work.floats.depth();
    work.integers.set_depth(depth_);
    PanelBatches<float> steps;
    for (std::size_t b = 0; b < panel_batches; ++b) {
      steps[b] = xsimd::sqrt(row_norms[b] + Batch(underflow_allowance<float>)) * Batch(1 / length);
      const Batch factor = Batch(1) / steps[b];
      // Adding 1.5 * 2^23 leaves the nearest integer in the low bits of a float.
      const auto rounded = [&](std::size_t j) {
        return std::bit_cast<Words>(xsimd::fma(work.floats.load(j, b), factor, Batch(0x1.8p23F)));
      };
      for (std::size_t j = 0; j < columns / 2; ++j) {
        work.integers.store(j, b, (rounded(2 * j) & Words(0xFFFF)) | rounded(2 * j + 1) << 16);
      }
      if (columns % 2 == 1)
        work.integers.store(depth_ - 1, b, rounded(columns - 1) & Words(0xFFFF));
    }
    return steps;
  }

  const ProductScreen<Scalar>* floats_;
  std::size_t depth_;
  std::vector<float> steps_;
  Buffer<std::int32_t> centers_;
};

}  // namespace lode::inline LODE_ISA::detail
