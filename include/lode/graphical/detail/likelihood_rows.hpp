// The likelihood of each state at each step, which is all that the recursions see of an emission.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/graphical/detail/chain.hpp>
#include <lode/graphical/detail/distributions.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>

namespace lode::inline LODE_ISA::detail {

/// Rows of states, with a spare row before the first and after the last for sweeps to run into.
class StepRows {
 public:
  void resize(std::size_t rows, std::size_t width) {
    width_ = width;
    if (values_.size() < (rows + 2) * width) values_ = Buffer<double>((rows + 2) * width);
    std::fill_n(values_.data(), width, 0.0);
    std::fill_n((*this)[rows], width, 0.0);
  }

  double* operator[](std::size_t row) { return values_.data() + (row + 1) * width_; }
  const double* operator[](std::size_t row) const { return values_.data() + (row + 1) * width_; }

 private:
  Buffer<double> values_;
  std::size_t width_ = 0;
};

class LikelihoodRows;

/// A sequence, or several end to end, under one emission.
struct Observed {
  std::size_t steps = 0;
  /// Writes the log-likelihoods of some steps, in rows of the chain's width.
  std::function<void(IndexRange, double*)> write_logs = {};
  /// If there is a table, step t has its row `symbols[t]`.
  const LikelihoodRows* table = nullptr;
  const int* symbols = nullptr;
  std::span<const int> labels = {};  ///< If any, the state at each step, or -1.
};

/// Each row is relative to its likeliest state. The two forms are filled when first asked for.
class LikelihoodRows {
 public:
  /// `observed` must outlive the calls of `logs` and `factors`.
  void load(const Observed& observed, IndexRange steps, std::size_t states) {
    observed_ = &observed;
    steps_ = steps;
    states_ = states;
    width_ = state_width(states);
    has_logs_ = has_factors_ = false;
    shifts_.resize(steps.size);
  }

  const StepRows& logs() {
    if (std::exchange(has_logs_, true)) return logs_;
    logs_.resize(steps_.size, width_);
    if (observed_->table != nullptr) {
      look_up(observed_->table->logs_, logs_);
    } else {
      compute_logs();
    }
    rule_out_unlabelled(logs_, log_of_zero);
    return logs_;
  }

  const StepRows& factors() {
    if (std::exchange(has_factors_, true)) return factors_;
    factors_.resize(steps_.size, width_);
    if (observed_->table != nullptr) {
      look_up(observed_->table->factors_, factors_);
      rule_out_unlabelled(factors_, 0);
    } else {
      write_factors(logs()[0], steps_.size * width_, factors_[0]);
    }
    return factors_;
  }

  /// What the rows leave out of the log-likelihood. After `logs` or `factors`.
  [[nodiscard]] double shift(IndexRange rows) const {
    return sum_of(std::span(shifts_).subspan(rows.first, rows.size));
  }

 private:
  void look_up(const StepRows& table, StepRows& rows) {
    const int* const symbols = observed_->symbols + steps_.first;
    const double* const shifts = observed_->table->shifts_.data();
    const double* const from = table[0];
    const std::size_t width = width_;
    double* to = rows[0];
    double* const own_shifts = shifts_.data();
    for (std::size_t t = 0, count = steps_.size; t < count; ++t, to += width) {
      const auto symbol = static_cast<std::size_t>(symbols[t]);
      const double* const row = from + symbol * width;
      own_shifts[t] = shifts[symbol];
      simd::load(row).store_aligned(to);
      for (std::size_t j = StateBatch::size; j < width; j += StateBatch::size) {
        simd::load(row + j).store_aligned(to + j);
      }
    }
  }

  void compute_logs() {
    std::fill_n(logs_[0], steps_.size * width_, log_of_zero);
    observed_->write_logs(steps_, logs_[0]);
    for (std::size_t t = 0; t < steps_.size; ++t) {
      double* const row = logs_[t];
      for_each_batch<double>(width_, [&](std::size_t j) {
        if (simd::count(simd::load(row + j) <= StateBatch(largest_value)) == StateBatch::size) {
          return;
        }
        fail("the emission gives NaN or an infinite density at position ", steps_.first + t);
      });
      const double shift = shift_row(row, width_);
      shifts_[t] = is_log_of_zero(shift) ? 0 : shift;
    }
  }

  void rule_out_unlabelled(StepRows& rows, double zero) const {
    for (std::size_t t = 0; t < steps_.size && !observed_->labels.empty(); ++t) {
      const int label = observed_->labels[steps_.first + t];
      if (label < 0) continue;
      const double kept = rows[t][label];
      std::fill_n(rows[t], states_, zero);
      rows[t][label] = kept;
    }
  }

  const Observed* observed_ = nullptr;
  IndexRange steps_;
  std::size_t states_ = 0;
  std::size_t width_ = 0;
  bool has_logs_ = false;
  bool has_factors_ = false;
  StepRows logs_;
  StepRows factors_;
  Buffer<double> shifts_;
};

/// As many steps as keep a few arrays of rows in a core's cache.
inline std::size_t cached_steps(std::size_t width) {
  return std::max<std::size_t>((std::size_t{1} << 13U) / width, 256);
}

}  // namespace lode::inline LODE_ISA::detail
