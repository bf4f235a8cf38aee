// A screen for many centres: products of bytes, four columns an instruction, give a lower bound on
// every score, and the few centres that this leaves in doubt are scored in float.
//
// The bound comes from what rounding really took from each vector, by Cauchy and Schwarz.
#pragma once

#include <lode/cluster/detail/screens.hpp>
#include <lode/core/bits.hpp>
#include <lode/core/config.hpp>
#include <lode/core/simd.hpp>
#include <lode/core/simd_products.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA::detail {

template <Real Scalar>
class ByteScreen {
 public:
  using Word = float;

  /// With fewer columns or centres the products are not the cost. With more columns, bytes are too
  /// coarse.
  static bool pays(Rows<Scalar> centers) {
    return simd::byte_products_pay && centers.columns >= 64 && centers.columns <= most_columns &&
           centers.count >= 256 && centers.count <= 1U << 16U;
  }

  explicit ByteScreen(const ProductScreen<Scalar>& floats)
      : floats_(&floats),
        depth_(divide_up(floats.columns(), 4)),
        lengths_(floats.norms().size()),
        offsets_(lengths_.size()),
        centers_(lengths_.size() * depth_, 0) {
    for (std::size_t c = 0; c < lengths_.size(); ++c) {
      lengths_[c] = 2 * std::sqrt(floats.norms()[c] + underflow_allowance<float>);
      const float factor = center_length / lengths_[c];
      auto* const bytes = reinterpret_cast<std::int8_t*>(&centers_[c * depth_]);
      float lost = 0;
      for (std::size_t j = 0; j < floats.columns(); ++j) {
        const float value = floats.minus_twice(c)[j] * factor;
        bytes[j] =
            static_cast<std::int8_t>(std::clamp(value + std::copysign(0.5F, value), -63.F, 63.F));
        lost += (value - bytes[j]) * (value - bytes[j]);
        offsets_[c] += static_cast<std::uint32_t>(bytes[j] * row_offset) << 16U;
      }
      center_error_ = std::max(center_error_, std::sqrt(lost) / center_length);
    }
  }

  template <class Meanwhile>
  [[gnu::always_inline]] TwoNearest<Word> score(Rows<Scalar> rows, const std::uint32_t* chosen,
                                                std::size_t count, Meanwhile meanwhile,
                                                ScreenWorkspace<Scalar>& work) const {
    const PanelBatches<float> row_norms = floats_->pack(rows, chosen, count, work.floats);
    const PanelBatches<float> likeliest = bound_scores(row_norms, meanwhile, work);
    work.rows.resize(width * rows.columns);
    std::array<float, width> limits;
    limits.fill(-1e30F);
    for (std::size_t i = 0; i < count; ++i) {
      floats_->place(rows[chosen[i]], &work.rows[i * rows.columns]);
      const float center = simd::to_array(likeliest[i / Batch::size])[i % Batch::size];
      limits[i] =
          floats_->score_one(&work.rows[i * rows.columns], static_cast<std::size_t>(center));
    }
    TwoNearest<float> found = settle_doubts(limits, work);
    floats_->widen(found, row_norms, 0);
    return found;
  }

 private:
  using Batch = simd::Batch<float>;
  using Words = simd::Batch<std::int32_t>;
  static constexpr std::size_t width = panel_width<float>;

  /// Rounding adds at most 8 to a length, so that no product reaches 2^15.
  static constexpr std::size_t most_columns = 256;
  static constexpr float center_length = 140;
  static constexpr float row_length = 213;
  static constexpr int row_offset = 128;  ///< Makes a row's bytes unsigned.

  /// Fills `work.scores` with lower bounds, and returns the centre with the least for each row.
  template <class Meanwhile>
  [[gnu::always_inline]] PanelBatches<float> bound_scores(const PanelBatches<float>& row_norms,
                                                          Meanwhile meanwhile,
                                                          ScreenWorkspace<Scalar>& work) const {
    PanelBatches<float> units;
    PanelBatches<float> errors;
    work.integers.set_depth(depth_);
    for (std::size_t b = 0; b < panel_batches; ++b) {
      const Batch length = xsimd::sqrt(row_norms[b] + Batch(underflow_allowance<float>));
      const Batch row_error = round_rows(b, Batch(row_length) / length, work);
      units[b] = length * Batch(0x1p-16F / (row_length * center_length));
      // The constant covers the low half of the sum, and the roundings in float.
      errors[b] =
          length * (row_error + (Batch(1) + row_error) * Batch(center_error_) + Batch(2e-4F));
    }
    work.scores.set_depth(lengths_.size());
    TwoNearest<float> least;
    for_each_pair<ByteProduct>(
        work.integers, centers_.data(), lengths_.size(), meanwhile,
        [&, norms = floats_->norms().data(), lengths = lengths_.data(), offsets = offsets_.data(),
         scores = work.scores.data()](std::size_t c, std::size_t b, ByteProduct::Halves sums) {
          const auto halves = std::bit_cast<Words>(sums);
          const Words product =
              halves + (halves << 16) - Words(static_cast<std::int32_t>(offsets[c]));
          const Batch bound = xsimd::fma(xsimd::fms(xsimd::to_float(product), units[b], errors[b]),
                                         Batch(lengths[c]), Batch(norms[c]));
          bound.store_aligned(scores + c * width + b * Batch::size);
          least.offer(c, b, bound);
        });
    return least.label;
  }

  /// Turns a batch of rows into bytes, and returns the share of their lengths that was lost.
  static Batch round_rows(std::size_t b, Batch factor, ScreenWorkspace<Scalar>& work) {
    Batch lost(0);
    for (std::size_t word = 0; word < work.integers.depth(); ++word) {
      Words bytes(0);
      for (std::size_t j = std::min(4 * word + 4, work.floats.depth()); j-- > 4 * word;) {
        const Batch value = work.floats.load(j, b) * factor;
        const Batch rounded = xsimd::nearbyint(xsimd::clip(value, Batch(-127), Batch(127)));
        lost = SquaredDifference::add(lost, value, rounded);
        bytes = bytes << 8 | (xsimd::to_int(rounded) + Words(row_offset));
      }
      work.integers.store(word, b, bytes);
    }
    return xsimd::sqrt(lost) * Batch(1 / row_length);
  }

  /// Replaces each bound that is within its row's limit by the score. If there are many, it gives
  /// up, and proves nothing.
  [[gnu::always_inline]] TwoNearest<float> settle_doubts(const std::array<float, width>& limits,
                                                         ScreenWorkspace<Scalar>& work) const {
    TwoNearest<float> found;
    float* scores = work.scores.data();
    std::size_t doubts = 0;
    for (std::size_t c = 0; c < lengths_.size(); ++c, scores += width) {
      std::uint64_t doubtful = 0;
      LODE_UNROLL
      for (std::size_t i = 0; i < width; i += Batch::size) {
        doubtful |= simd::to_bits(simd::load(scores + i) <= simd::load(&limits[i])) << i;
      }
      if (doubtful != 0) [[unlikely]] {
        doubts += static_cast<std::size_t>(std::popcount(doubtful));
        if (doubts > width * lengths_.size() / 16) {
          found.second.fill(Batch(-1e30F));
          break;
        }
        for_each_bit(doubtful, [&](std::size_t i) {
          scores[i] = floats_->score_one(&work.rows[i * floats_->columns()], c);
        });
      }
      LODE_UNROLL
      for (std::size_t b = 0; b < panel_batches; ++b) {
        found.offer(c, b, simd::load(scores + b * Batch::size));
      }
    }
    return found;
  }

  const ProductScreen<Scalar>* floats_;
  std::size_t depth_;
  std::vector<float> lengths_;          ///< Twice each centre's.
  std::vector<std::uint32_t> offsets_;  ///< What `row_offset` adds to a centre's products.
  Buffer<std::int32_t> centers_;
  float center_error_ = 0;  ///< The largest share of a centre's length that rounding lost.
};

}  // namespace lode::inline LODE_ISA::detail
