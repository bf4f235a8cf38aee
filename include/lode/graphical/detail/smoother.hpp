// Cuts sequences into tasks that can be smoothed apart, each in a core's cache.
//
// Short sequences share a task. A long one is cut into pieces that overlap by a step, so memory
// hardly grows with length. Most chains soon forget, so the messages at a cut are first guessed
// from the steps near it. The pieces on both sides then confirm the guess, from the sequence's ends
// inwards by induction. If one does not, a sweep each way finds the true messages.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/graphical/detail/trellis.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class Smoother {
 public:
  /// What a task found. The posteriors of its `steps`, if any, are the first rows of the trellis.
  struct Smoothed {
    IndexRange steps;
    double log_likelihood = 0;  ///< Its share of the total.
  };

  /// `ends` says where each sequence ends among the steps.
  Smoother(std::span<const std::size_t> ends, std::size_t states)
      : several_(ends.size() > 1),
        piece_size_(std::clamp<std::size_t>((1U << 16U) / state_width(states), 256, 2048)) {
    const std::size_t cached = cached_steps(state_width(states));
    const std::size_t longest_whole =
        std::max((std::size_t{1} << 19U) / state_width(states), cached);
    std::size_t first = 0;
    std::size_t in_task = cached;
    for (std::size_t s = 0; s < ends.size(); first = ends[s++]) {
      const std::size_t length = ends[s] - first;
      if (length > longest_whole) {
        cut({first, length}, s);
        in_task = cached;
      } else if (length > 0) {
        if (in_task + length > cached) {
          tasks_.push_back({pieces_.size(), 0});
          in_task = 0;
        }
        in_task += length;
        ++tasks_.back().size;
        pieces_.push_back({{first, length}, s, first});
      }
    }
  }

  [[nodiscard]] std::size_t task_count() const { return tasks_.size(); }

  /// Returns `pass()`, which runs every task. It is called again if a guess was wrong.
  template <std::invocable Pass>
  auto under(const ChainTables& chain, const Observed& observed, Integer threads,
             const Pass& pass) {
    chain_ = &chain;
    observed_ = &observed;
    if (!cuts_.empty() && passes_++ >= next_guess_) {
      guessing_ = true;
      try {
        guess_cuts(threads);
        if (auto result = pass(); !refuted_) return result;
      } catch (const Error&) {
        refuted_ = true;  // The sweeps will meet the first fault, which this may not be.
      }
      next_guess_ = 2 * passes_;
    }
    guessing_ = false;
    link_cuts(threads);
    return pass();
  }

  /// Adds the expected first states and transitions to arrays of the chain's width, if given.
  Smoothed run(std::size_t task, Trellis& trellis, double* starts = nullptr,
               double* transitions = nullptr) const {
    const std::span<const Piece> pieces = pieces_in(tasks_[task]);
    const std::size_t first = pieces.front().steps.first;
    const bool guessed =
        guessing_ && (pieces.front().before != uncut || pieces.front().after != uncut);
    if (guessed && refuted_) return {};
    Smoothed found{{first, pieces.back().steps.end() - first}};
    trellis.load(*chain_, *observed_, found.steps);
    trellis.start_smoothing(transitions);
    for (const Piece& piece : pieces) {
      const IndexRange rows{piece.steps.first - first, piece.steps.size};
      const auto log_likelihood =
          trellis.smooth(rows, piece.before == uncut ? chain_->start : cuts_[piece.before].before,
                         piece.after == uncut ? chain_->finish : cuts_[piece.after].after);
      if (guessed && !(log_likelihood && confirms(piece, trellis))) {
        refuted_ = true;
        return {};
      }
      if (!log_likelihood) refuse(piece, first + trellis.impossible_row());
      if (guessed || piece.after == uncut) found.log_likelihood += *log_likelihood;
      if (piece.after != uncut) --found.steps.size;
      if (piece.before != uncut || starts == nullptr) continue;
      for (std::size_t j = 0; j < chain_->width(); ++j) {
        starts[j] += trellis.posterior(rows.first)[j];
      }
    }
    if (transitions != nullptr) trellis.count_transitions();
    return found;
  }

 private:
  static constexpr std::size_t uncut = ~std::size_t{0};

  struct Piece {
    IndexRange steps;
    std::size_t sequence = 0;
    std::size_t origin = 0;  ///< The sequence's first step.
    std::size_t before = uncut;
    std::size_t after = uncut;
  };

  struct Cut {
    Message before;
    Message after;
    std::vector<double> posterior;  ///< Under the guess.
  };

  [[nodiscard]] std::span<const Piece> pieces_in(IndexRange range) const {
    return std::span(pieces_).subspan(range.first, range.size);
  }

  void cut(IndexRange steps, std::size_t sequence) {
    const Blocks parts{steps.size - 1, piece_size_ - 1};
    if (cuts_.empty()) first_cut_task_ = tasks_.size();
    long_ones_.push_back({pieces_.size(), parts.count()});
    for (std::size_t p = 0; p < parts.count(); ++p) {
      Piece piece{{steps.first + parts[p].first, parts[p].size + 1}, sequence, steps.first};
      if (p > 0) piece.before = cuts_.size() - 1;
      if (p + 1 < parts.count()) {
        piece.after = cuts_.size();
        cuts_.emplace_back();
      }
      tasks_.push_back({pieces_.size(), 1});
      pieces_.push_back(piece);
    }
  }

  /// A chain that remembers usually shows it at the first cut, so that is tried before the rest.
  void guess_cuts(Integer threads) {
    std::vector<Trellis> trellises(choose_threads(threads, cuts_.size() / 16));
    const std::size_t probe = long_ones_[0].first + 1;
    refuted_ = !guess_start(pieces_[probe], trellises[0]);
    run(first_cut_task_, trellises[0]);
    parallel_for(pieces_.size(), trellises.size(), [&](std::size_t p, std::size_t worker) {
      if (pieces_[p].before == uncut || p == probe || refuted_) return;
      if (!guess_start(pieces_[p], trellises[worker])) refuted_ = true;
    });
  }

  /// The messages are scaled so that the piece's log-likelihood is what it adds to the total.
  bool guess_start(const Piece& piece, Trellis& trellis) {
    const std::size_t step = piece.steps.first;
    const std::size_t reach = piece_size_ / 4;
    auto& [before, after, posterior] = cuts_[piece.before];
    before = after = chain_->finish;
    trellis.load(*chain_, *observed_, {step - reach, reach});
    if (trellis.advance(Heading::forward, before)) return false;
    trellis.load(*chain_, *observed_, {step + 1, std::min(reach, piece.steps.size - 1)});
    if (trellis.advance(Heading::backward, after)) return false;
    trellis.load(*chain_, *observed_, {step, 1});
    trellis.start_smoothing(nullptr);
    const std::optional<double> so_far = trellis.smooth({0, 1}, before, after);
    if (!so_far || trellis.in_logs()) return false;
    before.offset -= *so_far;
    posterior.assign(trellis.posterior(0), trellis.posterior(0) + chain_->states());
    // The posterior could not confirm the share of a state that leads nowhere.
    return !std::ranges::contains(std::span(after.factors).first(chain_->states()), 0.0);
  }

  /// At each end, a piece has one message of its own and one guess. If the posterior is the same as
  /// under two guesses, then its own is the other guess. Logarithms would hide the faintest states.
  [[nodiscard]] bool confirms(const Piece& piece, Trellis& trellis) const {
    const auto agrees = [&](std::size_t cut, std::size_t row) {
      return cut == uncut ||
             std::ranges::equal(
                 cuts_[cut].posterior, std::span(trellis.posterior(row), chain_->states()),
                 [](double guess, double own) { return std::abs(own - guess) <= 1e-13 * guess; });
    };
    return !trellis.in_logs() && agrees(piece.before, 0) &&
           agrees(piece.after, piece.steps.size - 1);
  }

  void link_cuts(Integer threads) {
    parallel_for(2 * long_ones_.size(), choose_threads(threads, 2 * long_ones_.size()),
                 [&](std::size_t task, std::size_t /*worker*/) {
                   const auto pieces = pieces_in(long_ones_[task / 2]);
                   task % 2 == 0 ? link_forward(pieces) : link_backward(pieces);
                 });
  }

  void link_forward(std::span<const Piece> pieces) {
    Trellis trellis;
    Message message = chain_->start;
    for (const Piece& piece : pieces) {
      trellis.load(*chain_, *observed_,
                   {piece.steps.first, piece.steps.size - (piece.after == uncut ? 0 : 1)});
      if (const auto row = trellis.advance(Heading::forward, message)) {
        refuse(piece, piece.steps.first + *row);
      }
      if (piece.after != uncut) cuts_[piece.after].before = message;
    }
  }

  /// An impossible sequence is left for the forward sweep to report.
  void link_backward(std::span<const Piece> pieces) {
    Trellis trellis;
    Message message = chain_->finish;
    for (std::size_t p = pieces.size() - 1; p > 0; --p) {
      trellis.load(*chain_, *observed_, {pieces[p].steps.first + 1, pieces[p].steps.size - 1});
      if (trellis.advance(Heading::backward, message)) return;
      cuts_[pieces[p].before].after = message;
    }
  }

  [[noreturn]] void refuse(const Piece& piece, std::size_t step) const {
    fail_as_impossible(several_ ? concat("sequence ", piece.sequence) : "the sequence",
                       step - piece.origin);
  }

  bool several_;
  std::size_t piece_size_;
  std::size_t first_cut_task_ = 0;
  std::vector<Piece> pieces_;
  std::vector<IndexRange> tasks_;      ///< Of pieces.
  std::vector<IndexRange> long_ones_;  ///< The pieces of each sequence that is cut.
  std::vector<Cut> cuts_;
  const ChainTables* chain_ = nullptr;
  const Observed* observed_ = nullptr;
  std::size_t passes_ = 0;
  std::size_t next_guess_ = 0;
  bool guessing_ = false;
  mutable std::atomic<bool> refuted_ = false;
};

}  // namespace lode::inline LODE_ISA::detail
