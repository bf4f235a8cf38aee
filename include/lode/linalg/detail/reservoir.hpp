// A uniform sample of the rows of a stream, in one pass. Gaps between the rows that are taken are
// drawn directly, so skipped rows cost nothing (Li 1994, algorithm L).
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/random.hpp>
#include <lode/linalg/detail/rows.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace lode::inline LODE_ISA::detail {

template <Real Scalar>
class Reservoir {
 public:
  Reservoir(std::size_t capacity, Random random)
      : capacity_(capacity), random_(random), next_taken_(capacity - 1) {
    skip_ahead();
  }

  [[nodiscard]] std::size_t seen() const { return seen_; }
  [[nodiscard]] Rows<Scalar> rows() const {
    return {values_.data(), std::min(seen_, capacity_), columns_, columns_};
  }

  void add(Rows<Scalar> block) {
    columns_ = block.columns;
    if (seen_ == 0) {
      require_memory("the sample of rows",
                     static_cast<double>(capacity_ * columns_ * sizeof(Scalar)));
    }
    const std::size_t end = seen_ + block.count;
    values_.resize(std::min(end, capacity_) * columns_);
    for (std::size_t row = seen_; row < std::min(end, capacity_); ++row) {
      std::copy_n(block[row - seen_], columns_, &values_[row * columns_]);
    }
    for (; next_taken_ < end; skip_ahead()) {
      std::copy_n(block[next_taken_ - seen_], columns_,
                  &values_[random_.below(capacity_) * columns_]);
    }
    seen_ = end;
  }

 private:
  void skip_ahead() {
    chance_ *= std::pow(1 - random_.uniform(), 1 / static_cast<double>(capacity_));
    const double gap = std::log(1 - random_.uniform()) / std::log1p(-std::min(chance_, 1 - 1e-15));
    next_taken_ += 1 + static_cast<std::size_t>(std::min(gap, 1e18));
  }

  std::size_t capacity_;
  Random random_;
  std::size_t next_taken_;
  double chance_ = 1;
  std::size_t seen_ = 0;
  std::size_t columns_ = 0;
  Buffer<Scalar> values_;
};

}  // namespace lode::inline LODE_ISA::detail
