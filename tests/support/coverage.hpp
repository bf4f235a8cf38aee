// How a method's estimates and bounds compare with the truth, over many seeds.
#pragma once

#include <lode/core/estimate.hpp>

#include <cmath>

namespace test {

class Coverage {
 public:
  void add(const lode::Estimate& estimate, double truth) {
    ++trials_;
    covered_ += estimate.lower <= truth && truth <= estimate.upper ? 1 : 0;
    disordered_ += estimate.lower <= estimate.value && estimate.value <= estimate.upper ? 0 : 1;
    error_ += estimate.value - truth;
    squared_error_ += (estimate.value - truth) * (estimate.value - truth);
    width_ += estimate.upper - estimate.lower;
  }

  /// Whether the bounds hold as often as `confidence` says, within three standard errors.
  [[nodiscard]] bool honest(double confidence = lode::default_confidence) const {
    return disordered_ == 0 &&
           share_covered() >= confidence - 3 * std::sqrt(confidence * (1 - confidence) / trials_);
  }

  [[nodiscard]] double share_covered() const { return covered_ / trials_; }
  [[nodiscard]] double bias() const { return error_ / trials_; }
  [[nodiscard]] double rms_error() const { return std::sqrt(squared_error_ / trials_); }
  [[nodiscard]] double half_width() const { return width_ / trials_ / 2; }

 private:
  double trials_ = 0;
  double covered_ = 0;
  double disordered_ = 0;
  double error_ = 0;
  double squared_error_ = 0;
  double width_ = 0;
};

}  // namespace test
