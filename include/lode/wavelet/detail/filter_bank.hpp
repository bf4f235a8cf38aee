// One level of the decimated transform, down the columns of a matrix. A signal is one column.
//
// Long rows are themselves the kernel's arrays. Short rows are first dealt, a chunk at a time, into
// even and odd ones, whose shifts are the arrays.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/core/shuffle.hpp>
#include <lode/linalg/detail/rows.hpp>
#include <lode/wavelet/boundary.hpp>
#include <lode/wavelet/detail/filter_kernel.hpp>
#include <lode/wavelet/wavelet.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

namespace lode::inline LODE_ISA::detail {

inline std::size_t band_length(std::size_t samples, std::size_t filter_length, Boundary mode) {
  return (samples + (mode == Boundary::periodization ? 1 : filter_length - 1)) / 2;
}

/// Allocates nothing, and serves one thread.
template <Real Scalar>
class FilterBank {
 public:
  FilterBank(const Wavelet& wavelet, Boundary mode)
      : analysis_(&wavelet.analysis()),
        synthesis_(&wavelet.synthesis()),
        mode_(mode),
        half_(wavelet.length() / 2),
        advance_(mode == Boundary::periodization ? half_ : 1) {}

  /// Writes rows `wanted` of both bands, without gaps, from `low` and `high`.
  void split(Rows<Scalar> samples, IndexRange wanted, Scalar* low, Scalar* high) {
    const std::size_t width = samples.columns;
    const bool dealt = is_narrow(width);
    const std::size_t step = dealt ? chunk / width : 1;
    for (std::size_t done = 0; done < wanted.size; done += step) {
      const std::size_t count = std::min(step, wanted.size - done);
      const auto earliest =
          signed_size(2 * (wanted.first + done) + advance_ + 1) - signed_size(2 * half_);
      if (dealt) deal(samples, earliest, count + half_ - 1);
      if (!dealt || done == 0) kernel_.clear();
      for (std::size_t k = 0; k < 2 * half_ && (!dealt || done == 0); ++k) {
        const double to_low = analysis_->low[2 * half_ - 1 - k];
        const double to_high = analysis_->high[2 * half_ - 1 - k];
        if (dealt) {
          kernel_.add(&buffers_[k % 2][k / 2 * width], to_low, to_high);
          continue;
        }
        for_each_term(mode_, earliest + signed_size(k), signed_size(samples.count),
                      [&](std::ptrdiff_t row, std::ptrdiff_t times) {
                        const auto weight = static_cast<double>(times);
                        kernel_.add(samples[static_cast<std::size_t>(row)], weight * to_low,
                                    weight * to_high);
                      });
      }
      kernel_.template apply<Outputs::apart>(count * width, low + done * width,
                                             high + done * width);
    }
  }

  /// Rebuilds rows `wanted`, of which the first is even. `high` is laid out like `low`, without
  /// gaps.
  void merge(Rows<Scalar> low, const Scalar* high, IndexRange wanted, Scalar* samples) {
    const std::size_t width = low.columns;
    const std::size_t step = is_narrow(width) ? chunk / width : 1;
    const std::size_t pairs = wanted.size / 2;
    for (std::size_t done = 0, count = 0; done < pairs; done += count) {
      count = aim_at_bands(low, high, wanted.first / 2 + done, std::min(step, pairs - done));
      Scalar* const to = samples + 2 * done * width;
      if (width == 1) {
        kernel_.template apply<Outputs::interleaved>(count, to);
      } else if (count == 1) {
        kernel_.template apply<Outputs::apart>(width, to, to + width);
      } else {
        kernel_.template apply<Outputs::apart>(count * width, buffers_[0].data(),
                                               buffers_[1].data());
        for (std::size_t j = 0; j < width; ++j) {
          for (std::size_t i = 0; i < count; ++i) {
            to[2 * i * width + j] = buffers_[0][i * width + j];
            to[(2 * i + 1) * width + j] = buffers_[1][i * width + j];
          }
        }
      }
    }
    if (wanted.size % 2 == 0) return;
    aim_at_bands(low, high, wanted.first / 2 + pairs, 1);
    kernel_.template apply<Outputs::first_only>(width, samples + 2 * pairs * width);
  }

  [[nodiscard]] bool stayed_finite() const { return kernel_.stayed_finite(); }

 private:
  static constexpr std::size_t chunk = 4096 / sizeof(Scalar);

  [[nodiscard]] bool is_narrow(std::size_t width) const {
    return width < 4 * simd::lanes<Scalar> && width * half_ <= chunk;
  }

  /// Puts rows first, first + 2, ... in one buffer and the rows after those in the other.
  void deal(Rows<Scalar> samples, std::ptrdiff_t first, std::size_t pairs) {
    const std::size_t width = samples.columns;
    const std::ptrdiff_t length = signed_size(samples.count);
    const auto pair_at = [&](std::ptrdiff_t row) {
      return static_cast<std::size_t>(std::clamp((row - first) / 2, {}, signed_size(pairs)));
    };
    const std::size_t inside_first = pair_at(1);
    const std::size_t inside_end = std::max(inside_first, pair_at(length));
    const auto continued = [&](std::size_t from, std::size_t to) {
      for (std::size_t j = 0; j < width; ++j) {
        for (std::size_t k = 2 * from; k < 2 * to; ++k) {
          Scalar sum = 0;
          for_each_term(
              mode_, first + signed_size(k), length, [&](std::ptrdiff_t row, std::ptrdiff_t times) {
                sum += static_cast<Scalar>(times) * samples[static_cast<std::size_t>(row)][j];
              });
          buffers_[k % 2][k / 2 * width + j] = sum;
        }
      }
    };
    continued(0, inside_first);
    continued(inside_end, pairs);
    if (inside_first == inside_end) return;
    deal_inside(samples.from(static_cast<std::size_t>(first + signed_size(2 * inside_first))),
                inside_end - inside_first, &buffers_[0][inside_first * width],
                &buffers_[1][inside_first * width]);
  }

  static void deal_inside(Rows<Scalar> samples, std::size_t pairs, Scalar* evens, Scalar* odds) {
    constexpr std::size_t lanes = simd::lanes<Scalar>;
    if (samples.stride == 1 && pairs >= lanes) {
      const auto deal_batch = [&](std::size_t i) {
        const auto a = simd::load(samples.values + 2 * i);
        const auto b = simd::load(samples.values + 2 * i + lanes);
        simd::every_other<0>(a, b).store_unaligned(evens + i);
        simd::every_other<1>(a, b).store_unaligned(odds + i);
      };
      for (std::size_t i = 0; i + lanes < pairs; i += lanes) deal_batch(i);
      return deal_batch(pairs - lanes);
    }
    for (std::size_t j = 0; j < samples.columns; ++j) {
      for (std::size_t i = 0; i < pairs; ++i) {
        evens[i * samples.columns + j] = samples[2 * i][j];
        odds[i * samples.columns + j] = samples[2 * i + 1][j];
      }
    }
  }

  /// Sets the taps for samples 2 pair and 2 pair + 1. Returns how many pairs, up to `most`, they
  /// serve before one of them wraps round.
  std::size_t aim_at_bands(Rows<Scalar> low, const Scalar* high, std::size_t pair,
                           std::size_t most) {
    const std::size_t delay = 2 * half_ - 1 - advance_;
    kernel_.clear();
    // The even sample takes tap k - 1 and the odd one tap k. There is no tap -1 or 2 half.
    for (std::size_t k = 1 - delay % 2; k <= 2 * half_; k += 2) {
      const auto row = static_cast<std::size_t>(
          wrapped(signed_size(pair) + (signed_size(delay + 1) - signed_size(k)) / 2,
                  signed_size(low.count)));
      most = std::min(most, low.count - row);
      const auto add = [&](const Scalar* band, const std::vector<double>& filter) {
        kernel_.add(band + row * low.columns, k > 0 ? filter[k - 1] : 0,
                    k < 2 * half_ ? filter[k] : 0);
      };
      add(low.values, synthesis_->low);
      add(high, synthesis_->high);
    }
    return most;
  }

  FilterKernel<Scalar> kernel_;
  alignas(cache_line) std::array<std::array<Scalar, 2 * chunk + 3 * cache_line>, 2> buffers_;
  const FilterPair* analysis_;
  const FilterPair* synthesis_;
  Boundary mode_;
  std::size_t half_;
  std::size_t advance_;  ///< The last sample that coefficient 0 sees.
};

}  // namespace lode::inline LODE_ISA::detail
