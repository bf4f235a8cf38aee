// The likeliest path of states (Viterbi 1967), in O(states^2) a step with target states in lanes.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/graphical/detail/likelihood_rows.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct StatePath {
  std::vector<int> states = {};
  /// Of the states and the observations together.
  double log_probability = 0;
  /// If the sequence has probability zero, the first step that makes it so. The logarithm is then
  /// minus infinity, and the path passes over each such step as if it had not been observed.
  std::optional<std::size_t> first_impossible = {};
};

namespace detail {

class Viterbi {
 public:
  Viterbi(const Chain& chain, const Observed& observed)
      : moves_(&chain.forward),
        observed_(&observed),
        width_(chain.width()),
        predicted_(chain.start.logs.begin(), chain.start.logs.end()),
        scores_(2 * width_),
        log_scale_(chain.start.offset) {
    require_memory("the path", static_cast<double>(observed.steps * (2 * width_ + 4)));
    pointers_.resize(observed.steps * width_);
  }

  StatePath run() && {
    if (observed_->steps == 0) return {};
    LikelihoodRows likelihoods;
    const Blocks parts{observed_->steps, std::max<std::size_t>(2048 / width_, 256)};
    for (std::size_t p = 0; p < parts.count(); ++p) {
      likelihoods.load(*observed_, parts[p], moves_->states);
      const double* const rows = likelihoods.logs()[0];
      width_ == lanes ? sweep<true>(parts[p], rows) : sweep<false>(parts[p], rows);
      log_scale_ += likelihoods.shift({0, parts[p].size});
    }
    const double* const scores = scores_at(observed_->steps - 1);
    auto state = static_cast<std::size_t>(std::max_element(scores, scores + width_) - scores);
    path_.log_probability =
        shown_log(path_.first_impossible ? log_of_zero : log_scale_ + scores[state]);
    path_.states.resize(observed_->steps);
    for (std::size_t t = observed_->steps - 1;; --t) {
      path_.states[t] = static_cast<int>(state);
      if (t == 0) return std::move(path_);
      state = pointers_[t * width_ + state];
    }
  }

 private:
  static constexpr std::size_t lanes = StateBatch::size;
  /// Scores are shifted back to 0 before they get large enough to round away a step's gain.
  static constexpr double lowest_best = -4096;

  double* scores_at(std::size_t step) { return &scores_[step % 2 * width_]; }

  template <bool Narrow>
  void sweep(IndexRange steps, const double* likelihoods) {
    const std::size_t width = Narrow ? lanes : width_;
    for (std::size_t t = steps.first; t < steps.end(); ++t, likelihoods += width) {
      double* const to = scores_at(t);
      std::uint64_t high = 0;
      if (t == 0) {
        for (std::size_t j = 0; j < width; ++j) to[j] = predicted_[j] + likelihoods[j];
      } else {
        std::size_t j = 0;
        if constexpr (!Narrow) {
          for (; j + 4 * lanes <= width; j += 4 * lanes) high |= relax<4>(t, j, width, likelihoods);
          for (; j + 2 * lanes <= width; j += 2 * lanes) high |= relax<2>(t, j, width, likelihoods);
        }
        if (j < width) high |= relax<1>(t, j, width, likelihoods);
      }
      if (high == 0) [[unlikely]] {
        shift_scores(t);
      }
    }
  }

  /// Scores some batches of states at step t, and says which are high. Ties go to the lowest state.
  template <std::size_t Batches>
  [[gnu::always_inline]] std::uint64_t relax(std::size_t t, std::size_t first, std::size_t width,
                                             const double* likelihoods) {
    const double* const from = &scores_[(t - 1) % 2 * width];
    const double* const column = &moves_->logs[first];
    const IndexRange* const sources = &moves_->sources[first / lanes];
    std::size_t begin = moves_->states;
    std::size_t end = 0;
    std::array<StateBatch, Batches> best;
    std::array<StateBatch, Batches> which;
    LODE_UNROLL
    for (std::size_t b = 0; b < Batches; ++b) {
      begin = std::min(begin, sources[b].first);
      end = std::max(end, sources[b].end());
      best[b] = StateBatch(log_of_zero);
      which[b] = StateBatch(0.0);
    }
    for (std::size_t i = begin; i < end; ++i) {
      const StateBatch score(from[i]);
      const auto number = std::bit_cast<StateBatch>(simd::Batch<std::uint64_t>(i));
      LODE_UNROLL
      for (std::size_t b = 0; b < Batches; ++b) {
        const StateBatch own = score + simd::load(column + i * width + b * lanes);
        which[b] = simd::select(own > best[b], number, which[b]);
        best[b] = xsimd::max(best[b], own);
      }
    }
    std::uint64_t high = 0;
    LODE_UNROLL
    for (std::size_t b = 0; b < Batches; ++b) {
      const std::size_t j = first + b * lanes;
      const StateBatch score = best[b] + simd::load(likelihoods + j);
      score.store_aligned(&scores_[t % 2 * width + j]);
      best[b].store_aligned(&predicted_[j]);
      simd::store_as(&pointers_[t * width + j],
                     std::bit_cast<simd::Batch<std::uint64_t>>(which[b]));
      high |= simd::to_bits(score > StateBatch(lowest_best));
    }
    return high;
  }

  [[gnu::noinline]] void shift_scores(std::size_t t) {
    const double shift = shift_row(scores_at(t), width_);
    if (!is_log_of_zero(shift)) {
      log_scale_ += shift;
      return;
    }
    if (!path_.first_impossible) path_.first_impossible = t;
    std::ranges::copy(predicted_, scores_at(t));
  }

  const Moves* moves_;
  const Observed* observed_;
  std::size_t width_;
  Buffer<double> predicted_;  ///< The latest scores, without that step's observation.
  Buffer<double> scores_;
  Buffer<std::uint16_t> pointers_;
  double log_scale_;
  StatePath path_;
};

}  // namespace detail
}  // namespace lode::inline LODE_ISA
