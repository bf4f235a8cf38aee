// A hidden Markov model and its sequences, as the EM loop takes them (Baum and others 1970).
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/expectation_maximization.hpp>
#include <lode/core/team.hpp>
#include <lode/graphical/hmm.hpp>

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// Lends work arrays to tasks, so that no iteration touches fresh pages.
class TrellisPool {
 public:
  Trellis take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return {};
    Trellis taken = std::move(idle_.back());
    idle_.pop_back();
    return taken;
  }

  void give_back(Trellis trellis) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(trellis));
  }

 private:
  std::mutex mutex_;
  std::vector<Trellis> idle_;
};

template <TrainableEmission Emitter>
class BaumWelch {
 public:
  using Data = Observations<typename Emitter::Value>;

  struct Statistics {
    void merge(const Statistics& other) {
      chain += other.chain;
      emission.merge(other.emission);
      log_likelihood += other.log_likelihood;
      weight += other.weight;
    }

    void for_each_sum(const auto& visit) {
      visit(entries_of(chain));
      emission.for_each_sum(visit);
      visit(std::span(&log_likelihood, 1));
      visit(std::span(&weight, 1));
    }

    Matrix<double> chain;  ///< A square of transitions, and then a row of first states.
    decltype(std::declval<const Emitter>().statistics()) emission;
    double log_likelihood = 0;
    double weight = 0;
  };

  /// The data and the labels have been checked, and outlive this.
  BaumWelch(Hmm<Emitter> start, const Data& data, std::span<const int> labels,
            EmissionUpdate update, Integer threads)
      : model_(std::move(start)),
        data_(&data),
        labels_(labels),
        update_(update),
        threads_(threads),
        smoother_(data.ends, model_.states()) {
    model_.unvisited.clear();
    const std::size_t width = model_.chain_.width();
    const std::size_t numbers = model_.parameter_count() + width * width;
    const std::size_t most = std::clamp<std::size_t>((std::size_t{1} << 20U) / numbers, 2, 64);
    const std::size_t worth = std::max<std::size_t>(data.steps() * width >> 14U, 1);
    blocks_ = {smoother_.task_count(),
               std::max<std::size_t>(divide_up(smoother_.task_count(), std::min(most, worth)), 1)};
  }

  [[nodiscard]] std::size_t block_count() const {
    return std::max<std::size_t>(blocks_.count(), 1);
  }

  [[nodiscard]] Statistics expect(std::size_t block) const {
    const auto width = signed_size(model_.chain_.width());
    Statistics sums{Matrix<double>::Zero(width + 1, width), model_.emission_.statistics()};
    Trellis trellis = pool_.take();
    for (std::size_t task = blocks_[block].first; task < blocks_[block].end(); ++task) {
      const auto [steps, log_likelihood] =
          smoother_.run(task, trellis, sums.chain.row(width).data(), sums.chain.data());
      sums.log_likelihood += log_likelihood;
      sums.weight += static_cast<double>(steps.size);
      if (update_.frozen.emissions || steps.size == 0) continue;
      model_.emission_.collect(
          data_->values_at(steps),
          state_table(trellis.posterior(0), steps.size, model_.states(), model_.chain_.width()),
          sums.emission);
    }
    pool_.give_back(std::move(trellis));
    return sums;
  }

  void maximize(const Statistics& sums) {
    const auto learn = [&](std::span<double> row, std::size_t counts) {
      reestimate(row, update_.pseudocount,
                 [&](std::size_t state) { return span_of_row(sums.chain, counts)[state]; });
    };
    if (!update_.frozen.start) learn(model_.start_, model_.chain_.width());
    model_.unvisited.clear();
    for (std::size_t state = 0; state < model_.states(); ++state) {
      if (!update_.frozen.transitions) learn(span_of_row(model_.transitions_, state), state);
      if (sums.chain.col(signed_size(state)).sum() >= least_count) continue;
      model_.unvisited.push_back(static_cast<int>(state));
    }
    if (!update_.frozen.emissions) model_.emission_.maximize(sums.emission, update_);
    model_.chain_ = {model_.start_, model_.transitions_};
  }

  Hmm<Emitter> run(IterationMonitor monitor, const Team& team = {}) && {
    EmResult result = run_em(*this, monitor, [&] {
      Observed observed = data_->under(model_.emission_);
      observed.labels = labels_;
      Statistics sums = smoother_.under(model_.chain_, observed, threads_,
                                        [&] { return expect_blocks(*this, threads_); });
      if constexpr (PlainSums<decltype(sums.emission)>) team.add_up("the expected counts", sums);
      return sums;
    });
    model_.log_likelihoods = std::move(result.log_likelihoods);
    model_.convergence = result.convergence;
    return std::move(model_);
  }

 private:
  Hmm<Emitter> model_;
  const Data* data_;
  std::span<const int> labels_;
  EmissionUpdate update_;
  Integer threads_;
  Smoother smoother_;
  Blocks blocks_;
  mutable TrellisPool pool_;
};

}  // namespace lode::inline LODE_ISA::detail
