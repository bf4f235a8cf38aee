// Follows a hidden Markov model one observation at a time, in memory that does not grow.
//
// A step costs O(states^2). Looking back costs as much for each step of the lag.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graphical/hmm.hpp>

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct HmmFilterOptions {
  Integer lag = 0;  ///< How many steps back `decoded` looks.
};

template <Emission Emitter>
class HmmFilter {
 public:
  using Value = Emitter::Value;

  explicit HmmFilter(Hmm<Emitter> model, const HmmFilterOptions& options = {})
      : model_(std::move(model)),
        lag_(detail::checked("lag", options.lag, 0, 1'000'000)),
        present_(model_.states()),
        next_(model_.chain_.start) {
    model_.require_fitted();
  }

  /// An observation of probability zero is an Error, and leaves the filter as it was.
  template <class Given>
    requires std::is_arithmetic_v<Given>
  void observe(Given value) {
    observe(std::span(&value, 1));
  }

  /// One step of several values.
  template <NumberVector Given = std::initializer_list<Value>>
  void observe(const Given& values) {
    step_.assign_step(values);
    step_.check(model_.emission_);
    const detail::Observed observed = step_.under(model_.emission_);
    trellis_.load(model_.chain_, observed, {0, 1});
    spare_ = next_;
    if (trellis_.advance(detail::Heading::forward, next_)) {
      detail::fail_as_impossible("the stream", steps_);
    }
    trellis_.write_filtered(0, present_);
    if (recent_.size() <= lag_) recent_.emplace_back();
    Recent& slot = recent_[steps_++ % (lag_ + 1)];
    std::swap(slot.before, spare_);
    std::swap(slot.values, step_.values);
  }

  [[nodiscard]] std::size_t steps() const { return steps_; }
  [[nodiscard]] double log_likelihood() const { return steps_ == 0 ? 0 : next_.log_total(); }

  /// The distribution of the latest state.
  [[nodiscard]] const std::vector<double>& state() const {
    if (steps_ == 0) detail::fail("the filter has seen nothing; expected an observation first");
    return present_;
  }

  [[nodiscard]] std::vector<double> next_state() const {
    std::vector<double> shares = next_.logs;
    shares.resize(model_.states());
    detail::to_distribution(shares);
    return shares;
  }

  /// The probability of each symbol coming next, or the mean of the next values.
  [[nodiscard]] std::vector<double> predict() const
    requires requires(const Emitter emission) { emission.expectations(); }
  {
    const std::vector<double> shares = next_state();
    return detail::to_vector<double>(Eigen::RowVectorXd::Map(shares.data(), std::ssize(shares))
                                         .lazyProduct(model_.emission_.expectations()));
  }

  /// The distributions of the last `lag` + 1 states, or of all if there are fewer, given every step
  /// so far. The oldest is first.
  [[nodiscard]] Matrix<double> recent_states() const {
    const std::size_t count = recent_.size();
    Matrix<double> rows(count, model_.states());
    if (count == 0) return rows;
    detail::Observations<Value> window;
    window.dimensions = model_.emission_.dimensions();
    window.ends = {count};
    for (std::size_t t = steps_ - count; t < steps_; ++t) {
      std::ranges::copy(recent_[t % (lag_ + 1)].values, std::back_inserter(window.values));
    }
    const detail::Observed observed = window.under(model_.emission_);
    detail::Trellis trellis;
    trellis.load(model_.chain_, observed, {0, count});
    trellis.start_smoothing(nullptr);
    trellis.smooth({0, count}, recent_[(steps_ - count) % (lag_ + 1)].before, model_.chain_.finish);
    rows = detail::state_table(trellis.posterior(0), count, model_.states(), model_.chain_.width());
    return rows;
  }

  /// The likeliest state `lag` steps before the latest, once there have been that many.
  [[nodiscard]] std::optional<int> decoded() const {
    if (steps_ <= lag_) return std::nullopt;
    int state = 0;
    recent_states().row(0).maxCoeff(&state);
    return state;
  }

 private:
  struct Recent {
    detail::Message before;
    detail::Buffer<Value> values;
  };

  Hmm<Emitter> model_;
  std::size_t lag_;
  std::size_t steps_ = 0;
  std::vector<double> present_;
  detail::Message next_;
  std::vector<Recent> recent_;  ///< A ring.
  detail::Message spare_;
  detail::Observations<Value> step_;
  detail::Trellis trellis_;
};

}  // namespace lode::inline LODE_ISA
