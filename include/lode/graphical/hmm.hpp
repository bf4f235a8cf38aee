// A hidden Markov model: likelihood, filtering, smoothing, the likeliest path, and sampling.
//
// Each costs O(states^2) a step (Rabiner 1989). Only the likeliest path and the results themselves
// take memory in proportion to the length.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/core/save.hpp>
#include <lode/core/serial_values.hpp>
#include <lode/graphical/detail/smoother.hpp>
#include <lode/graphical/detail/viterbi.hpp>
#include <lode/graphical/markov_chain.hpp>
#include <lode/graphical/sequences.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

template <class Value>
struct HmmSample {
  std::vector<int> states = {};
  std::vector<Value> values = {};  ///< Step after step.
};

namespace detail {

template <TrainableEmission Emitter>
class BaumWelch;

/// Runs of sequences that are worth a task each.
inline Blocks sequence_blocks(const ChainTables& chain, const Observed& observed,
                              std::size_t sequences) {
  const std::size_t tasks = std::clamp<std::size_t>(observed.steps * chain.width() >> 16U, 1, 64);
  return {sequences, std::max<std::size_t>(divide_up(sequences, tasks), 1)};
}

inline double total_log_likelihood(const ChainTables& chain, const Observed& observed,
                                   std::span<const std::size_t> ends, Integer threads) {
  const Blocks blocks = sequence_blocks(chain, observed, ends.size());
  std::vector<double> totals(blocks.count());
  parallel_for(totals.size(), choose_threads(threads, totals.size()),
               [&](std::size_t block, std::size_t /*worker*/) {
                 Trellis trellis;
                 Message message;
                 double total = 0;
                 for (std::size_t s = blocks[block].first;
                      s < blocks[block].end() && !is_log_of_zero(total); ++s) {
                   if (steps_of(ends, s).size == 0) continue;
                   message = chain.start;
                   total += carry(chain, observed, steps_of(ends, s), message, trellis)
                                ? log_of_zero
                                : message.log_total();
                 }
                 totals[block] = total;
               });
  return shown_log(sum_of(totals));
}

inline std::vector<StatePath> likeliest_paths(const ChainTables& chain, const Observed& observed,
                                              std::span<const std::size_t> ends, Integer threads) {
  const Blocks blocks = sequence_blocks(chain, observed, ends.size());
  std::vector<StatePath> paths(ends.size());
  std::vector workers(choose_threads(threads, blocks.count()), Viterbi(chain));
  parallel_for(blocks.count(), workers.size(), [&](std::size_t block, std::size_t worker) {
    for (std::size_t s = blocks[block].first; s < blocks[block].end(); ++s) {
      paths[s] = workers[worker].decode(observed, steps_of(ends, s),
                                        workers.size() > 1 ? Integer(1) : threads);
    }
  });
  return paths;
}

inline Matrix<double> state_rows(const ChainTables& chain, const Observed& observed) {
  require_memory("the probabilities", 8 * static_cast<double>(observed.steps * chain.states()));
  Matrix<double> rows(observed.steps, chain.states());
  prefer_huge_pages(rows.data(), 8 * observed.steps * chain.states());
  return rows;
}

inline Matrix<double> filtered_states(const ChainTables& chain, const Observed& observed) {
  Matrix<double> rows = state_rows(chain, observed);
  Trellis trellis;
  Message message = chain.start;
  const auto impossible =
      carry(chain, observed, {0, observed.steps}, message, trellis, [&](IndexRange steps) {
        for (std::size_t t = 0; t < steps.size; ++t) {
          trellis.write_filtered(t, span_of_row(rows, steps.first + t));
        }
      });
  if (impossible) fail_as_impossible("the sequence", *impossible);
  return rows;
}

inline Matrix<double> smoothed_states(const ChainTables& chain, const Observed& observed,
                                      Integer threads) {
  Smoother smoother({&observed.steps, 1}, chain.states());
  std::vector<Trellis> trellises(choose_threads(threads, smoother.task_count()));
  return smoother.under(chain, observed, threads, [&] {
    Matrix<double> rows = state_rows(chain, observed);
    parallel_for(smoother.task_count(), trellises.size(),
                 [&](std::size_t task, std::size_t worker) {
                   const IndexRange steps = smoother.run(task, trellises[worker]).steps;
                   if (steps.size == 0) return;
                   rows.middleRows(signed_size(steps.first), signed_size(steps.size)) = state_table(
                       trellises[worker].posterior(0), steps.size, chain.states(), chain.width());
                 });
    return rows;
  });
}

}  // namespace detail

template <Emission Emitter>
class Hmm {
 public:
  using Value = Emitter::Value;

  Hmm() = default;

  /// `transitions(i, j)` is the probability that state j follows state i.
  Hmm(Numbers start, const NumberRows& transitions, Emitter emission)
      : start_(std::move(start)),
        transitions_(detail::checked_transitions(transitions)),
        emission_(std::move(emission)) {
    detail::check_start(start_, transitions_);
    if (emission_.states() != states()) {
      detail::fail("the emission has ", emission_.states(), " states; expected ", states());
    }
    chain_ = {start_, transitions_};
  }

  [[nodiscard]] std::size_t states() const { return start_.size(); }
  [[nodiscard]] const std::vector<double>& start() const { return start_; }
  [[nodiscard]] const Matrix<double>& transitions() const { return transitions_; }
  [[nodiscard]] const Emitter& emission() const { return emission_; }

  /// The free parameters, as information criteria count them.
  [[nodiscard]] std::size_t parameter_count() const
    requires TrainableEmission<Emitter>
  {
    return states() * states() - 1 + emission_.parameter_count();
  }

  /// The share of a long run that is spent in each state.
  [[nodiscard]] std::vector<double> stationary_distribution() const {
    return lode::stationary_distribution(transitions_, start_);
  }

  /// Of one sequence, or the total of several. Minus infinity if one is impossible.
  template <Sequences Given = std::initializer_list<Value>>
  [[nodiscard]] double log_likelihood(const Given& sequences,
                                      const PredictOptions& options = {}) const {
    const auto data = checked(sequences);
    return detail::total_log_likelihood(chain_, data.under(emission_), data.ends, options.threads);
  }

  /// If the sequence has probability zero, the first step that makes it so.
  template <Sequence Given = std::initializer_list<Value>>
  [[nodiscard]] std::optional<std::size_t> first_impossible(const Given& sequence) const {
    const auto data = checked(sequence);
    detail::Trellis trellis;
    detail::Message message = chain_.start;
    return detail::carry(chain_, data.under(emission_), {0, data.steps()}, message, trellis);
  }

  /// Row t is the distribution of the state at step t, given the steps up to t.
  template <Sequence Given = std::initializer_list<Value>>
  [[nodiscard]] Matrix<double> filter(const Given& sequence) const {
    return detail::filtered_states(chain_, checked(sequence).under(emission_));
  }

  /// The same, given the whole sequence.
  template <Sequence Given = std::initializer_list<Value>>
  [[nodiscard]] Matrix<double> smooth(const Given& sequence,
                                      const PredictOptions& options = {}) const {
    return detail::smoothed_states(chain_, checked(sequence).under(emission_), options.threads);
  }

  /// The `StatePath` of one sequence, or a vector of those of several.
  template <Sequences Given = std::initializer_list<Value>>
  [[nodiscard]] auto viterbi(const Given& sequences, const PredictOptions& options = {}) const {
    const auto data = checked(sequences);
    if constexpr (Sequence<Given>) {
      return detail::Viterbi(chain_).decode(data.under(emission_), {0, data.steps()},
                                            options.threads);
    } else {
      return detail::likeliest_paths(chain_, data.under(emission_), data.ends, options.threads);
    }
  }

  [[nodiscard]] HmmSample<Value> sample(Integer steps, Seed seed = 0) const
    requires DrawableEmission<Emitter>
  {
    require_fitted();
    const std::size_t count = detail::checked("steps", steps, 0);
    const std::size_t each = emission_.dimensions();
    detail::require_memory("the sample", static_cast<double>(count * (each * sizeof(Value) + 4)));
    HmmSample<Value> drawn{std::vector<int>(count), std::vector<Value>(count * each)};
    Random random(seed);
    std::span<const double> next = start_;
    for (std::size_t t = 0; t < count; ++t) {
      const std::size_t state = detail::draw_index(next, random);
      drawn.states[t] = static_cast<int>(state);
      emission_.draw(state, random, std::span(&drawn.values[t * each], each));
      next = detail::span_of_row(transitions_, state);
    }
    return drawn;
  }

  static SavedType saved_type()
    requires Savable<Emitter>
  {
    return {.kind = Emitter::saved_type().kind + "-hmm"};
  }

  void write(ByteWriter& out) const
    requires Savable<Emitter>
  {
    require_fitted();
    detail::write_value(out, start_);
    detail::write_matrix(out, transitions_);
    detail::write_values(out, emission_, unvisited, log_likelihoods);
    convergence.write(out);
  }

  static Hmm read(ByteReader& in, std::uint16_t /*version*/)
    requires Savable<Emitter>
  {
    auto start = detail::read_value<std::vector<double>>(in);
    const Matrix<double> transitions = detail::read_matrix<double>(in);
    Hmm model(std::move(start), transitions, detail::read_value<Emitter>(in));
    detail::read_values(in, model.unvisited, model.log_likelihoods);
    for (const int state : model.unvisited) {
      detail::checked("saved state", state, 0, transitions.rows() - 1);
    }
    model.convergence = Convergence::read(in);
    return model;
  }

  /// The states that the training data never reached, which kept their earlier parameters.
  std::vector<int> unvisited = {};
  /// Of the training sequences: at the start, and after each iteration.
  std::vector<double> log_likelihoods = {};
  Convergence convergence = {};

 private:
  template <TrainableEmission>
  friend class detail::BaumWelch;
  template <Emission>
  friend class HmmFilter;

  void require_fitted() const { detail::require_fitted(states() > 0); }

  template <class Given>
  [[nodiscard]] detail::Observations<Value> checked(const Given& given) const {
    require_fitted();
    detail::Observations<Value> data(given);
    data.check(emission_);
    return data;
  }

  std::vector<double> start_;
  Matrix<double> transitions_;
  Emitter emission_;
  detail::ChainTables chain_;
};

}  // namespace lode::inline LODE_ISA
