// The likeliest path of states (Viterbi 1967), in O(states^2) a step with target states in lanes.
//
// Each candidate score carries its source state in its last few bits, so that a plain maximum finds
// both. Scores are kept small, and those bits are worth less than the rounding of a running total.
// Where every move is likely enough, all sums can be made exact, and the moves carry those bits.
// A long sequence is swept from both ends at once, and the halves meet in the middle.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/graphical/detail/likelihood_rows.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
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

class alignas(cache_line) ViterbiSweep {
 public:
  ViterbiSweep(const ChainTables& chain, Heading heading)
      : moves_(heading == Heading::forward ? &chain.forward : &chain.backward),
        from_(heading == Heading::forward ? &chain.start : &chain.finish),
        forward_(heading == Heading::forward),
        width_(chain.width()),
        source_bits_(std::bit_ceil(chain.states()) - 1) {}

  /// Over one or more steps.
  void run(const Observed& observed, IndexRange steps) {
    size_ = steps.size;
    if (pointers_.size() < size_ * width_) pointers_ = Buffer<std::uint16_t>(size_ * width_);
    rows_.resize(4 * width_);
    const bool tagged = size_ >= 16 && can_tag_moves();
    for (std::size_t j = 0; j < width_; ++j) predicted()[j] = from_->logs[j] + highest;
    log_scale = from_->offset - highest;
    first_impossible.reset();
    const Blocks parts{size_, std::max<std::size_t>(2048 / width_, 256)};
    for (std::size_t p = 0; p < parts.count(); ++p) {
      const IndexRange part = parts[p];
      likelihoods_.load(observed,
                        {forward_ ? steps.first + part.first : steps.end() - part.end(), part.size},
                        moves_->states);
      const double* const first = likelihoods_.logs()[forward_ ? 0 : part.size - 1];
      if (width_ == lanes) {
        sweep<true, false>(part, first);
      } else {
        tagged ? sweep<false, true>(part, first) : sweep<false, false>(part, first);
      }
      log_scale += likelihoods_.shift({0, part.size});
    }
  }

  /// Of the best path to each state at the last step swept, less `log_scale`.
  [[nodiscard]] std::span<const double> scores() const {
    return {&rows_[(size_ - 1) % 2 * width_], moves_->states};
  }

  /// Writes the path that ends in this state, in the order of the sequence.
  void trace(std::size_t state, int* path) const {
    const std::ptrdiff_t step = forward_ ? -1 : 1;
    const std::uint16_t* pointers = &pointers_[(size_ - 1) * width_];
    int* to = forward_ ? path + size_ - 1 : path;
    for (std::size_t left = size_ - 1; left > 0; --left, to += step, pointers -= width_) {
      *to = static_cast<int>(state);
      state = pointers[state];
    }
    *to = static_cast<int>(state);
  }

  double log_scale = 0;
  std::optional<std::size_t> first_impossible;  ///< Counted along the sweep.

 private:
  using Words = simd::Batch<std::uint64_t>;
  static constexpr std::size_t lanes = StateBatch::size;
  /// The best score stays between these. Away from 0, its last bits are worth next to nothing.
  static constexpr double highest = -1;
  static constexpr double lowest = -512;

  /// With tagged moves, a source's score is held above `hopeless` and lowered by `depth`. It then
  /// stays between two powers of two after any move, so the last bits of a sum are the move's.
  static constexpr double least_tagged_move = -200;
  static constexpr double hopeless = -800;
  static constexpr double depth = 1024;

  /// What a step reads and writes.
  struct Step {
    const double* moves;
    const double* from;
    const double* likelihoods;
    double* scores;
    double* predicted;
    std::uint16_t* pointers;
    std::size_t width;
    Words source_bits;
  };

  /// The latest scores, without that step's observation.
  double* predicted() { return &rows_[2 * width_]; }

  /// Lowers a logarithm by `depth`, and rounds it so that the bits for a source are 0.
  [[gnu::always_inline]] static Words sunk(StateBatch logs, Words source_bits) {
    return (std::bit_cast<Words>(logs - StateBatch(depth)) + (source_bits >> 1)) & ~source_bits;
  }

  bool can_tag_moves() {
    if (width_ == lanes || width_ > 128 || moves_->least_log < least_tagged_move) return false;
    if (!tagged_moves_.empty()) return true;
    tagged_moves_.resize(moves_->logs.size());
    for_each_batch<double>(tagged_moves_.size(), [&](std::size_t i) {
      const Words move = sunk(simd::load(&moves_->logs[i]), Words(source_bits_));
      (std::bit_cast<StateBatch>(move | Words(i / width_ & source_bits_)) + StateBatch(depth))
          .store_aligned(&tagged_moves_[i]);
    });
    return true;
  }

  template <bool Narrow, bool Tagged>
  void sweep(IndexRange steps, const double* likelihoods) {
    const std::size_t width = Narrow ? lanes : width_;
    const std::ptrdiff_t stride = signed_size(width) * (forward_ ? 1 : -1);
    const IndexRange* const sources = moves_->sources.data();
    const IndexRange all{0, moves_->states};
    double* other = &rows_[(steps.first + 1) % 2 * width];
    Step step{Tagged ? tagged_moves_.data() : moves_->logs.data(),
              other,
              likelihoods,
              &rows_[steps.first % 2 * width],
              predicted(),
              &pointers_[steps.first * width],
              width,
              Words(source_bits_)};
    for (std::size_t t = steps.first; t < steps.end(); ++t) {
      std::uint64_t high = 0;
      if (t == 0) {
        for (std::size_t j = 0; j < width; ++j) step.scores[j] = step.predicted[j] + likelihoods[j];
      } else if constexpr (Narrow) {
        high = relax<1, false>(step, 0, &all);
      } else {
        if constexpr (Tagged) {
          double* const lowered = step.predicted + width;
          for_each_batch<double>(width, [&](std::size_t j) {
            const StateBatch held = xsimd::max(simd::load(step.from + j), StateBatch(hopeless));
            std::bit_cast<StateBatch>(sunk(held, step.source_bits)).store_aligned(lowered + j);
          });
          step.from = lowered;
        }
        std::size_t j = 0;
        for (; j + 4 * lanes <= width; j += 4 * lanes) high |= relax<4, Tagged>(step, j, sources);
        for (; j + 2 * lanes <= width; j += 2 * lanes) high |= relax<2, Tagged>(step, j, sources);
        if (j < width) high |= relax<1, Tagged>(step, j, sources);
      }
      // Shifting now and then also keeps log 0 from growing without bound.
      if (high == 0 || t % 4096 == 0) [[unlikely]] {
        shift_scores(t, step.scores);
      }
      std::swap(other, step.scores);
      step.from = other;
      step.likelihoods += stride;
      step.pointers += width;
    }
  }

  /// Scores some batches of states, and says which are high. Even and odd sources are taken apart,
  /// to halve the wait.
  template <std::size_t Batches, bool Tagged>
  [[gnu::always_inline]] static std::uint64_t relax(const Step& step, std::size_t first,
                                                    const IndexRange* sources) {
    std::size_t begin = step.width;
    std::size_t end = 0;
    LODE_UNROLL
    for (std::size_t b = 0; b < Batches; ++b) {
      begin = std::min(begin, sources[first / lanes + b].first & ~std::size_t{1});
      end = std::max(end, sources[first / lanes + b].end());
    }
    std::array<StateBatch, 2 * Batches> best;
    std::array<Words, 2> numbers{Words(begin), Words(begin + 1)};
    const auto candidate = [&](std::size_t i, std::size_t k) {
      const std::size_t source = i + k / Batches;
      const StateBatch own =
          StateBatch(step.from[source]) +
          simd::load(step.moves + source * step.width + first + k % Batches * lanes);
      if constexpr (Tagged) return own;
      return std::bit_cast<StateBatch>((std::bit_cast<Words>(own) & ~step.source_bits) |
                                       numbers[k / Batches]);
    };
    LODE_UNROLL
    for (std::size_t k = 0; k < 2 * Batches; ++k) best[k] = candidate(begin, k);
    for (std::size_t i = begin + 2; i < end; i += 2) {
      numbers = {numbers[0] + Words(2), numbers[1] + Words(2)};
      LODE_UNROLL
      for (std::size_t k = 0; k < 2 * Batches; ++k) best[k] = xsimd::max(best[k], candidate(i, k));
    }
    std::uint64_t high = 0;
    LODE_UNROLL
    for (std::size_t b = 0; b < Batches; ++b) {
      const std::size_t j = first + b * lanes;
      StateBatch own = xsimd::max(best[b], best[Batches + b]);
      const Words source = std::bit_cast<Words>(own) & step.source_bits;
      if constexpr (Tagged)
        own = std::bit_cast<StateBatch>(std::bit_cast<Words>(own) ^ source) + StateBatch(depth);
      const StateBatch score = own + simd::load(step.likelihoods + j);
      score.store_aligned(step.scores + j);
      own.store_aligned(step.predicted + j);
      simd::store_low_bits(step.pointers + j, source);
      high |= simd::to_bits(score > StateBatch(lowest));
    }
    return high;
  }

  [[gnu::noinline]] void shift_scores(std::size_t t, double* scores) {
    double shift = shift_row(scores, width_);
    if (is_log_of_zero(shift)) {
      first_impossible = first_impossible.value_or(t);
      std::copy_n(predicted(), width_, scores);
      shift = shift_row(scores, width_);
    }
    for (std::size_t j = 0; j < width_; ++j) scores[j] += highest;
    log_scale += shift - highest;
  }

  const Moves* moves_;
  const Message* from_;
  bool forward_;
  std::size_t width_;
  std::uint64_t source_bits_;
  std::size_t size_ = 0;
  LikelihoodRows likelihoods_;
  Buffer<double> tagged_moves_;
  Buffer<double>
      rows_;  ///< The scores of even steps and of odd ones, `predicted`, and lowered scores.
  Buffer<std::uint16_t> pointers_;
};

class Viterbi {
 public:
  explicit Viterbi(const ChainTables& chain)
      : chain_(&chain), halves_{{{chain, Heading::forward}, {chain, Heading::backward}}} {}

  StatePath decode(const Observed& observed, IndexRange steps, Integer threads) {
    require_memory("the path", static_cast<double>(steps.size * (2 * chain_->width() + 4)));
    StatePath path{std::vector<int>(steps.size)};
    if (steps.size == 0) return path;
    const bool is_long =
        steps.size >= 64 && steps.size * (chain_->width() * chain_->states() + 100) > 700'000;
    if (is_long && meet_in_the_middle(observed, steps, threads, path)) return path;
    ViterbiSweep& whole = halves_[0];
    whole.run(observed, steps);
    const std::span<const double> scores = whole.scores();
    const auto best = std::ranges::max_element(scores);
    whole.trace(static_cast<std::size_t>(best - scores.begin()), path.states.data());
    path.first_impossible = whole.first_impossible;
    path.log_probability =
        shown_log(whole.first_impossible ? log_of_zero : whole.log_scale + *best);
    return path;
  }

 private:
  /// False if the sequence is impossible.
  bool meet_in_the_middle(const Observed& observed, IndexRange steps, Integer threads,
                          StatePath& path) {
    const Blocks halves{steps.size, divide_up(steps.size, 2)};
    parallel_for(2, choose_threads(threads, 2), [&](std::size_t half, std::size_t /*worker*/) {
      halves_[half].run(observed, {steps.first + halves[half].first, halves[half].size});
    });
    double best = log_of_zero;
    std::array<std::size_t, 2> ends{};
    for (std::size_t i = 0; i < chain_->states(); ++i) {
      for (std::size_t j = 0; j < chain_->states(); ++j) {
        const double own = halves_[0].scores()[i] + chain_->forward.logs[i * chain_->width() + j] +
                           halves_[1].scores()[j];
        if (own <= best) continue;
        best = own;
        ends = {i, j};
      }
    }
    if (is_log_of_zero(best) || halves_[0].first_impossible || halves_[1].first_impossible) {
      return false;
    }
    parallel_for(2, choose_threads(threads, steps.size >> 12U),
                 [&](std::size_t half, std::size_t /*worker*/) {
                   halves_[half].trace(ends[half], &path.states[halves[half].first]);
                 });
    path.log_probability = halves_[0].log_scale + halves_[1].log_scale + best;
    return true;
  }

  const ChainTables* chain_;
  std::array<ViterbiSweep, 2> halves_;
};

}  // namespace detail
}  // namespace lode::inline LODE_ISA
