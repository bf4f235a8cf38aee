// Where the missing entries lie, seen from one mode of a matrix or tensor. Each row lists its
// missing places or its observed ones, whichever are fewer.
#pragma once

#include <lode/core/config.hpp>
#include <lode/linalg/tensor.hpp>

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// A place counts through the other modes in C order.
class Gaps {
 public:
  Gaps() = default;

  /// `missing` ascends through the whole tensor.
  Gaps(std::span<const std::size_t> shape, std::size_t mode, std::span<const std::size_t> missing) {
    if (missing.empty()) return;
    const std::size_t rows = shape[mode];
    const std::size_t after = volume(shape.subspan(mode + 1));
    const std::size_t length = checked("the size of a slice with missing entries",
                                       Integer(volume(shape) / rows), 1, largest_count);
    std::vector<std::size_t> ends(rows + 1);
    for (const std::size_t entry : missing) ++ends[entry / after % rows + 1];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<std::uint32_t> all(missing.size());
    for (const std::size_t entry : missing) {
      all[ends[entry / after % rows]++] =
          static_cast<std::uint32_t>(entry / after / rows * after + entry % after);
    }
    starts_.push_back(0);
    for (std::size_t row = 0, first = 0; row < rows; first = ends[row++]) {
      add_row(std::span(all).subspan(first, ends[row] - first), length);
    }
  }

  [[nodiscard]] bool any() const { return !starts_.empty(); }
  [[nodiscard]] bool in_row(std::size_t row) const {
    return any() && (lists_observed_[row] || !places(row).empty());
  }
  [[nodiscard]] bool lists_observed(std::size_t row) const { return lists_observed_[row]; }
  [[nodiscard]] std::span<const std::uint32_t> places(std::size_t row) const {
    return std::span(places_).subspan(starts_[row], starts_[row + 1] - starts_[row]);
  }

 private:
  void add_row(std::span<const std::uint32_t> missing, std::size_t length) {
    lists_observed_.push_back(2 * missing.size() > length);
    if (!lists_observed_.back()) places_.append_range(missing);
    for (std::uint32_t place = 0; lists_observed_.back() && place < length; ++place) {
      if (!missing.empty() && missing.front() == place) {
        missing = missing.subspan(1);
      } else {
        places_.push_back(place);
      }
    }
    starts_.push_back(places_.size());
  }

  std::vector<std::size_t> starts_;
  std::vector<std::uint32_t> places_;
  std::vector<bool> lists_observed_;
};

}  // namespace lode::inline LODE_ISA::detail
