// Loopy belief propagation (Pearl 1988), with Bethe's estimate of log Z (Yedidia, Freeman and Weiss
// 2005). It is exact on trees. Factors are visited in turn, forwards and then backwards, and a
// sweep costs their entries times their variables.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graphical/detail/conditioned.hpp>
#include <lode/graphical/detail/distributions.hpp>
#include <lode/graphical/inference_results.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class LoopyPropagation {
 public:
  /// If it `maximizes`, beliefs are those of the best joint state, and not of the sum.
  LoopyPropagation(Conditioned model, double damping, bool maximizes)
      : model_(std::move(model)),
        damping_(damping),
        maximizes_(maximizes),
        beliefs_(model_.sizes.size()) {
    for (Node v = 0; v < beliefs_.size(); ++v) beliefs_[v].resize(model_.sizes[v]);
    for (FactorTable& factor : model_.factors) {
      const double most = std::ranges::max(factor.values);
      if (most == 0) fail_on_zero_probability();
      for (double& value : factor.values) value = value > 0 ? std::max(value / most, least) : 0;
      model_.log_scale += std::log(most);
      starts_.push_back(messages_.size());
      for (const Node v : factor.scope) {
        const double even = 1 / static_cast<double>(model_.sizes[v]);
        messages_.resize(messages_.size() + model_.sizes[v], {even, 0});
      }
    }
  }

  Approximation run(IterationMonitor monitor) && {
    const std::size_t count = model_.factors.size();
    for (bool forwards = true; monitor.running(); forwards = !forwards) {
      double change = 0;
      for (std::size_t i = 0; i < count; ++i) {
        change = std::max(change, update(forwards ? i : count - 1 - i));
      }
      monitor.record(change);
    }
    Approximation found{.convergence = monitor.convergence()};
    for (const std::vector<Belief>& belief : beliefs_) {
      std::vector<double>& own = found.distributions.emplace_back();
      for (const Belief state : belief) {
        own.push_back(state.zeros > 0 ? log_of_zero : state.log_product);
      }
      if (is_log_of_zero(std::ranges::max(own))) fail_on_zero_probability();
      to_distribution(own);
    }
    if (maximizes_) {
      found.best_states = decode(found.distributions);
    } else {
      found.log_total = bethe_estimate(found.distributions);
    }
    return found;
  }

 private:
  /// Positive numbers are held above this, so that a zero is always a true one.
  static constexpr double least = 1e-150;

  /// The product of the messages into one state. Zeros are counted apart, so that they can be taken
  /// out again.
  struct Belief {
    double log_product = 0;
    int zeros = 0;
  };

  struct Sent {
    double value;
    double logarithm;  ///< What it has added to the belief.
  };

  /// Sets `incoming_` to what each variable of the factor hears from its other factors.
  void listen(std::size_t f) {
    incoming_.clear();
    firsts_.clear();
    const Sent* own = &messages_[starts_[f]];
    for (const Node v : model_.factors[f].scope) {
      firsts_.push_back(incoming_.size());
      for (const Belief belief : beliefs_[v]) {
        const bool ruled_out = belief.zeros > (own->value == 0 ? 1 : 0);
        incoming_.push_back(ruled_out ? log_of_zero : belief.log_product - own->logarithm);
        ++own;
      }
      const std::span heard = std::span(incoming_).subspan(firsts_.back());
      const double most = std::ranges::max(heard);
      for (double& value : heard) {
        if (value == most) {
          value = is_log_of_zero(value) ? 0 : 1;
        } else {
          value = is_log_of_zero(value) ? 0 : std::max(std::exp(value - most), least);
        }
      }
    }
  }

  /// After `listen`, calls `visit(value)` on each positive entry, with `places_` at its states.
  template <class Visit>
  void for_each_entry(const FactorTable& factor, Visit visit) {
    places_ = firsts_;
    for (const double value : factor.values) {
      if (value > 0) visit(value);
      for (std::size_t i = places_.size(); i-- > 0;) {
        if (++places_[i] < firsts_[i] + model_.sizes[factor.scope[i]]) break;
        places_[i] = firsts_[i];
      }
    }
  }

  static double times(double a, double b) { return a > 0 && b > 0 ? std::max(a * b, least) : 0; }

  /// Returns the largest change in the factor's messages, before damping.
  double update(std::size_t f) {
    const FactorTable& factor = model_.factors[f];
    const std::size_t arity = factor.scope.size();
    listen(f);
    outgoing_.assign(incoming_.size(), 0);
    before_.resize(arity);
    for_each_entry(factor, [&](double value) {
      for (std::size_t i = 0; i < arity; ++i) {
        before_[i] = std::exchange(value, times(value, incoming_[places_[i]]));
      }
      double after = 1;
      for (std::size_t i = arity; i-- > 0; after = times(after, incoming_[places_[i]])) {
        double& total = outgoing_[places_[i]];
        total = maximizes_ ? std::max(total, before_[i] * after) : total + before_[i] * after;
      }
    });
    double change = 0;
    for (std::size_t i = 0; i < arity; ++i) change = std::max(change, send(f, i));
    return change;
  }

  double send(std::size_t f, std::size_t i) {
    const Scope& scope = model_.factors[f].scope;
    std::vector<Belief>& belief = beliefs_[scope[i]];
    const std::span fresh(&outgoing_[firsts_[i]], belief.size());
    const double total = sum_of(fresh);
    if (total == 0) fail_on_zero_probability();
    double change = 0;
    for (std::size_t s = 0; s < belief.size(); ++s) {
      Sent& sent = messages_[starts_[f] + firsts_[i] + s];
      if (sent.value == 0) continue;
      const double target = fresh[s] / total;
      // Relative, since a small message matters where the others that it meets are small too.
      change = std::max(change, std::abs(target - sent.value) / std::max(target, sent.value));
      belief[s].log_product -= sent.logarithm;
      belief[s].zeros += target == 0 ? 1 : 0;
      sent.logarithm = target == 0 ? 0
                                   : std::lerp(std::log(target), sent.logarithm,
                                               scope.size() > 1 ? damping_ : 0);
      sent.value = target == 0 ? 0 : std::exp(sent.logarithm);
      belief[s].log_product += sent.logarithm;
    }
    return change;
  }

  double bethe_estimate(const std::vector<std::vector<double>>& distributions) {
    const auto entropy = [&](Node v) {
      double total = 0;
      for (const double p : distributions[v]) total -= p > 0 ? p * std::log(p) : 0;
      return total;
    };
    double estimate = model_.log_scale;
    for (Node v = 0; v < beliefs_.size(); ++v) estimate += model_.is_free(v) ? entropy(v) : 0;
    for (std::size_t f = 0; f < model_.factors.size(); ++f) {
      listen(f);
      double total = 0;
      double heard = 0;
      for_each_entry(model_.factors[f], [&](double value) {
        double weight = 1;
        for (const std::size_t place : places_) weight = times(weight, incoming_[place]);
        total += weight * value;
        heard += weight > 0 ? weight * value * std::log(weight) : 0;
      });
      if (total == 0) fail_on_zero_probability();
      estimate += std::log(total) - heard / total;
      for (const Node v : model_.factors[f].scope) estimate -= entropy(v);
    }
    return estimate;
  }

  /// Spreads out from one variable at a time, and lets each factor choose its remaining states
  /// together, so that ties are broken in agreement.
  std::vector<int> decode(const std::vector<std::vector<double>>& distributions) {
    std::vector<std::vector<std::size_t>> factors_of(beliefs_.size());
    for (std::size_t f = 0; f < model_.factors.size(); ++f) {
      for (const Node v : model_.factors[f].scope) factors_of[v].push_back(f);
    }
    std::vector<int> states = model_.states;
    for (Node origin = 0; origin < states.size(); ++origin) {
      if (states[origin] >= 0) continue;
      states[origin] = static_cast<int>(std::ranges::max_element(distributions[origin]) -
                                        distributions[origin].begin());
      Scope reached{origin};
      for (std::size_t next = 0; next < reached.size(); ++next) {
        for (const std::size_t f : factors_of[reached[next]]) choose_rest(f, states, reached);
      }
    }
    return states;
  }

  void choose_rest(std::size_t f, std::vector<int>& states, Scope& reached) {
    const Scope& scope = model_.factors[f].scope;
    listen(f);
    double best = -1;
    std::vector<std::size_t> chosen = firsts_;
    for_each_entry(model_.factors[f], [&](double value) {
      for (std::size_t i = 0; i < scope.size(); ++i) {
        if (states[scope[i]] < 0) value = times(value, incoming_[places_[i]]);
        if (states[scope[i]] >= 0 &&
            std::cmp_not_equal(states[scope[i]], places_[i] - firsts_[i])) {
          return;
        }
      }
      if (value > best) std::tie(best, chosen) = std::tie(value, places_);
    });
    for (std::size_t i = 0; i < scope.size(); ++i) {
      if (states[scope[i]] >= 0) continue;
      states[scope[i]] = static_cast<int>(chosen[i] - firsts_[i]);
      reached.push_back(scope[i]);
    }
  }

  Conditioned model_;
  double damping_;
  bool maximizes_;
  std::vector<std::vector<Belief>> beliefs_;
  std::vector<Sent> messages_;       ///< From each factor to each of its variables.
  std::vector<std::size_t> starts_;  ///< Of each factor's messages.
  std::vector<double> incoming_;
  std::vector<double> outgoing_;
  std::vector<std::size_t> firsts_;  ///< Of each variable, in those two.
  std::vector<std::size_t> places_;
  std::vector<double> before_;
};

}  // namespace lode::inline LODE_ISA::detail
